//! Parses declarations, qualifiers and types.

use super::keywords::Keyword;
use super::parser::{Failed, Few, Parsed, Parser};
use super::tokens::Kind;
use super::*;
use crate::base::List;
use crate::pp::Punct;
use crate::types::Flags;

impl Parser<'_> {
    pub fn declaration(&mut self, global: bool) -> Parsed<Declaration> {
        if self.keyword() == Some(Keyword::PrecisionStatement) {
            return self.precision_statement();
        }
        let attributes = self.attributes()?;
        let qualifiers = self.qualifiers()?;
        if !qualifiers.is_empty() {
            match (self.peek(), self.peek_ahead(1)) {
                (Kind::Identifier(_), Kind::Punct(Punct::LeftBrace)) => return self.interface_block(qualifiers),
                (Kind::Punct(Punct::Semicolon), _)
                | (Kind::Identifier(_), Kind::Punct(Punct::Semicolon | Punct::Comma)) => {
                    let names = if self.at(Punct::Semicolon) { Few::new() } else { self.separated(Self::identifier)? };
                    self.end_statement()?;
                    return Ok(Declaration::Qualifiers { qualifiers, names: names.into_vec() });
                }
                _ => {}
            }
        }
        let ty = self.type_spec()?;
        if matches!(self.peek(), Kind::Identifier(_)) && self.at_ahead(1, Punct::LeftParen) {
            return self.function(attributes, qualifiers, ty, global);
        }
        if !attributes.is_empty() {
            return self.expected("a function after the attribute");
        }
        // `struct S { .. }, a;` is legal.
        let declarators = if self.eat(Punct::Comma) || !self.at(Punct::Semicolon) {
            self.separated(|parser| parser.declarator(true))?
        } else {
            Few::new()
        };
        self.end_statement()?;
        Ok(Declaration::Variables(Variables { qualifiers, ty, declarators: self.tree.declarators.add(declarators) }))
    }

    fn precision_statement(&mut self) -> Parsed<Declaration> {
        let span = self.advance().span;
        let Some(Keyword::Precision(precision)) = self.keyword() else {
            return self.expected("`lowp`, `mediump` or `highp`");
        };
        self.advance();
        let ty = self.type_spec()?;
        self.end_statement()?;
        Ok(Declaration::Precision { precision, ty, span })
    }

    fn declarator(&mut self, initialized: bool) -> Parsed<Declarator> {
        let (name, dimensions) = (self.identifier()?, self.dimensions()?);
        let initializer =
            if initialized && self.at(Punct::Equal) { Some((self.advance().span, self.initializer()?)) } else { None };
        Ok(Declarator { name, dimensions, initializer })
    }

    fn dimensions(&mut self) -> Parsed<List<Dimension>> {
        let mut dimensions = Few::new();
        while self.at(Punct::LeftBracket) {
            let span = self.advance().span;
            let size = if self.at(Punct::RightBracket) { None } else { Some(self.nested(Self::assignment)?) };
            self.expect(Punct::RightBracket)?;
            dimensions.push(Dimension { size, span });
        }
        Ok(self.tree.dimensions.add(dimensions))
    }

    fn interface_block(&mut self, qualifiers: List<Qualifier>) -> Parsed<Declaration> {
        let name = self.identifier()?;
        let members = self.members()?;
        let instance = if matches!(self.peek(), Kind::Identifier(_)) { Some(self.declarator(false)?) } else { None };
        self.end_statement()?;
        Ok(Declaration::Block(Box::new(Block { qualifiers, name, members, instance })))
    }

    /// The braces of a structure or block with what they hold.
    fn members(&mut self) -> Parsed<Vec<Variables>> {
        self.expect(Punct::LeftBrace)?;
        let mut members = Vec::new();
        loop {
            let start = self.position;
            match self.nested(Self::member) {
                Ok(member) => members.push(member),
                Err(Failed) => self.abandon_statement(start),
            }
            if self.at(Punct::RightBrace) || self.peek() == Kind::End {
                return self.expect(Punct::RightBrace).map(|_| members);
            }
        }
    }

    fn member(&mut self) -> Parsed<Variables> {
        let qualifiers = self.qualifiers()?;
        let ty = match self.tree[qualifiers].last().map(|last| last.word) {
            Some(name) if self.at(Punct::LeftBrace) => {
                let kind = TypeKind::InlineBlock(self.members()?);
                self.tree.types.push(TypeSpec { kind, name, dimensions: List::EMPTY })
            }
            _ => self.type_spec()?,
        };
        let declarators = self.separated(|parser| parser.declarator(false))?;
        self.end_statement()?;
        Ok(Variables { qualifiers, ty, declarators: self.tree.declarators.add(declarators) })
    }

    fn function(
        &mut self,
        leading: List<Attribute>,
        qualifiers: List<Qualifier>,
        result: TypeSpecId,
        global: bool,
    ) -> Parsed<Declaration> {
        let name = self.identifier()?;
        self.advance();
        self.eat_void_list();
        let (mut parameters, mut variadic) = (Vec::new(), None);
        while !self.at(Punct::RightParen) {
            if !parameters.is_empty() && !self.eat(Punct::Comma) {
                return self.expected("`,` or `)`");
            }
            if self.at(Punct::Ellipsis) || (0..3).all(|ahead| self.at_ahead(ahead, Punct::Dot)) {
                variadic = Some(self.span());
                self.position += if self.at(Punct::Dot) { 3 } else { 1 };
                break;
            }
            let (qualifiers, ty) = (self.qualifiers()?, self.type_spec()?);
            let declarator =
                if matches!(self.peek(), Kind::Identifier(_)) { Some(self.declarator(true)?) } else { None };
            parameters.push(Parameter { qualifiers, ty, declarator });
        }
        let end = self.expect(Punct::RightParen)?;
        let trailing = self.attributes()?;
        let attributes = [&self.tree[leading], &self.tree[trailing]].concat();
        let attributes = self.tree.attributes.add(attributes);
        let body = match (self.at(Punct::LeftBrace), global) {
            (true, true) => Some(self.block()?),
            (true, false) => {
                self.report("syntax error: a function cannot be defined inside another".into());
                return Err(Failed);
            }
            (false, _) => self.end_statement().map(|()| None)?,
        };
        let function = Function { attributes, qualifiers, result, name, parameters, variadic, end, body };
        Ok(Declaration::Function(Box::new(function)))
    }

    pub fn qualifiers(&mut self) -> Parsed<List<Qualifier>> {
        let mut qualifiers = Few::new();
        while let Some(keyword) = self.keyword().filter(|keyword| keyword.is_qualifier()) {
            let word = self.word()?;
            let kind = match keyword {
                Keyword::Storage(storage) => QualifierKind::Storage(storage),
                Keyword::Precision(precision) => QualifierKind::Precision(precision),
                Keyword::Flag(bit) => QualifierKind::Flag(Flags::from_bits_retain(1 << bit)),
                Keyword::Layout => QualifierKind::Layout(self.layout_items()?),
                Keyword::Spirv(qualifier) => QualifierKind::Spirv(qualifier, self.nested(Self::spirv_arguments)?),
                _ => {
                    if self.eat(Punct::LeftParen) {
                        self.separated(Self::identifier)?;
                        self.expect(Punct::RightParen)?;
                    }
                    QualifierKind::Subroutine
                }
            };
            qualifiers.push(Qualifier { kind, word });
        }
        Ok(self.tree.qualifiers.add(qualifiers))
    }

    fn layout_items(&mut self) -> Parsed<Vec<LayoutItem>> {
        self.expect(Punct::LeftParen)?;
        let items = self.separated(|parser| {
            let name = parser.word()?;
            let (has_value, start) = (parser.eat(Punct::Equal), parser.position);
            let value = if has_value { Some(parser.nested(Self::assignment)?) } else { None };
            Ok(LayoutItem { name, value, is_one_token: parser.position == start + 1 })
        })?;
        if self.eat(Punct::RightParen) { Ok(items.into_vec()) } else { self.expected("`,` or `)`") }
    }

    fn spirv_arguments(&mut self) -> Parsed<Box<SpirvArguments>> {
        self.expect(Punct::LeftParen)?;
        let mut arguments = SpirvArguments::default();
        self.separated(|parser| {
            if parser.at_ahead(1, Punct::Equal) {
                let name = parser.identifier()?;
                parser.advance();
                let values = if parser.eat(Punct::LeftBracket) {
                    let values = parser.separated(Self::assignment)?;
                    parser.expect(Punct::RightBracket)?;
                    values
                } else {
                    Few::from_elem(parser.assignment()?, 1)
                };
                arguments.named.push((name, parser.tree.expr_lists.add(values)));
            } else if parser.eat_keyword(Keyword::SpirvId) {
                arguments.operands.push(SpirvOperand::Id(parser.assignment()?));
            } else if parser.keyword().is_some_and(Keyword::is_type) && parser.at_declaration() {
                arguments.operands.push(SpirvOperand::Type(parser.type_spec()?));
            } else {
                arguments.operands.push(SpirvOperand::Expr(parser.assignment()?));
            }
            Ok(())
        })?;
        self.expect(Punct::RightParen)?;
        Ok(Box::new(arguments))
    }

    pub fn type_spec(&mut self) -> Parsed<TypeSpecId> {
        let keyword = self.keyword();
        if !keyword.map_or(matches!(self.peek(), Kind::Identifier(_)), Keyword::is_type) {
            return self.expected("a type");
        }
        let name = self.word()?;
        let kind = match keyword {
            Some(Keyword::Type(index)) => TypeKind::Builtin(self.tokens.types[usize::from(index)]),
            Some(Keyword::Generic(generic)) => self.nested(|parser| parser.type_arguments(generic))?,
            Some(Keyword::SpirvType) => TypeKind::Spirv(self.nested(Self::spirv_arguments)?),
            Some(_) => {
                let name = if self.at(Punct::LeftBrace) { None } else { Some(self.identifier()?) };
                TypeKind::Struct(Box::new(StructBody { name, members: self.members()? }))
            }
            None => TypeKind::Named,
        };
        let dimensions = self.dimensions()?;
        Ok(self.tree.types.push(TypeSpec { kind, name, dimensions }))
    }

    fn type_arguments(&mut self, generic: Generic) -> Parsed<TypeKind> {
        let (mut element, mut arguments) = (None, Few::new());
        if self.eat(Punct::Less) {
            let numbers_only =
                matches!(generic, Generic::CooperativeMatrixNv(_) | Generic::TensorLayout | Generic::TensorView);
            if !numbers_only && matches!(self.peek(), Kind::Identifier(_) | Kind::Keyword(..)) {
                element = Some(self.type_spec()?);
            }
            if element.is_none() || self.eat(Punct::Comma) {
                arguments = self.separated(Self::type_argument)?;
            }
            self.expect(Punct::Greater)?;
        }
        Ok(TypeKind::Generic { generic, element, arguments: self.tree.expr_lists.add(arguments) })
    }
}
