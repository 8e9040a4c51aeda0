//! Declarations.

use super::ast::*;
use super::attributes::Places;
use super::{Checked, Gathered, Keyword, Meaning, Parser, ScopeKind, Within};
use crate::base::{List, Name};
use crate::diag::Code;
use crate::pp::{Punct, TokenKind};
use crate::target::HlslFlavor;

pub(super) const NO_POINTERS: &str = "HLSL has no references or pointers";

impl Parser<'_> {
    /// Declarations up to a `}` or the end of the file.
    pub(super) fn items(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        while !self.at_end() && !self.sees(Punct::RightBrace) {
            let start = self.at;
            let item = if self.eat(Punct::Semicolon) {
                Ok(None)
            } else if self.sees_effect() {
                self.skip_effect().map(|()| None)
            } else {
                self.attributes().and_then(|attributes| self.item(attributes)).map(Some)
            };
            match item {
                Ok(item) => items.extend(item),
                Err(_) => self.recover(start),
            }
        }
        items
    }

    pub(super) fn braced_items(&mut self) -> Checked<Vec<Item>> {
        self.expect(Punct::LeftBrace, "`{`")?;
        let items = self.nested(|parser| parser.bracketed(|parser| Ok(parser.items())))?;
        self.expect(Punct::RightBrace, "`}`")?;
        Ok(items)
    }

    pub(super) fn item(&mut self, mut attributes: Vec<Attribute>) -> Checked<Item> {
        match self.keyword() {
            Some(Keyword::Namespace) => return self.namespace(),
            Some(Keyword::Using) => return self.using(attributes),
            Some(Keyword::Template) => return self.nested(|parser| parser.template(attributes)),
            Some(Keyword::StaticAssert) => return self.static_assertion(),
            _ => {}
        }
        let mut modifiers = self.modifiers(&mut attributes)?;
        match self.keyword() {
            Some(Keyword::Cbuffer | Keyword::Tbuffer) => self.buffer(attributes, modifiers),
            Some(Keyword::Typedef) => {
                self.at += 1;
                modifiers |= self.modifiers(&mut attributes)?;
                let specifier = self.type_after(modifiers)?;
                self.variables(attributes, specifier, None, Meaning::Type).map(Item::Typedef)
            }
            Some(Keyword::Operator) => self.conversion_operator(attributes),
            _ => {
                self.refuse_special_member()?;
                let specifier = self.type_after(modifiers)?;
                self.functions_or_variables(attributes, specifier)
            }
        }
    }

    /// Explains what C++ would have begun here.
    fn refuse_special_member(&mut self) -> Checked<()> {
        let named_at = self.at + usize::from(self.sees(Punct::Tilde));
        let is_owner = self.token_at(named_at).kind == TokenKind::Word(self.owner);
        if is_owner && self.is_punct_at(named_at + 1, Punct::LeftParen) {
            return self.fail(self.span(), "HLSL has no constructors or destructors; write a `static` method");
        }
        if self.sees_word("constexpr") && !self.is_type_at(self.at) {
            return self.fail(self.span(), "HLSL has no `constexpr`; write `static const`");
        }
        Ok(())
    }

    /// After a specifier, which prototypes and variables may share.
    fn functions_or_variables(&mut self, attributes: Vec<Attribute>, specifier: TypeSpecifier) -> Checked<Item> {
        let first = self.function_or_variables(attributes, specifier)?;
        if !self.is_punct_at(self.at - 1, Punct::Comma) {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.is_punct_at(self.at - 1, Punct::Comma) {
            if matches!(items[0], Item::Variables(_)) && !matches!(specifier.kind, TypeKind::Named(_)) {
                return self.fail(self.span(), "a function needs a declaration of its own here");
            }

            items.push(self.function_or_variables(Vec::new(), specifier)?);
        }
        Ok(Item::Group(items))
    }

    /// Stops after a comma, where a prototype stands on either side of it.
    fn function_or_variables(&mut self, attributes: Vec<Attribute>, specifier: TypeSpecifier) -> Checked<Item> {
        if self.eat(Punct::Semicolon) {
            let (attributes, declarators) = (self.keep_attributes(attributes), List::EMPTY);
            return Ok(Item::Variables(self.tree.variables.push(Variables { attributes, specifier, declarators })));
        }
        let declarator = self.declared_name()?;
        let is_template = std::mem::take(&mut self.after_template_header);
        let meaning = if is_template { Meaning::ValueTemplate } else { Meaning::Value };
        let is_function = self.sees(Punct::LeftParen);
        // A function is visible in its own body, and joins the templates that `using` has brought in.
        if declarator.owner.is_none() && (is_template || is_function && self.hides_type(declarator.ident)) {
            self.declare(declarator.ident, meaning);
        }
        let owner = declarator.owner.map(|owner| self.scopes.members_at(&self.tree, &self.tree[owner]));
        self.in_owner(owner, |parser| match is_function {
            true => parser.function(attributes, specifier, declarator).map(Item::Function),
            false => parser.variables(attributes, specifier, Some(declarator), meaning).map(Item::Variables),
        })
    }

    fn hides_type(&self, ident: Ident) -> bool {
        self.scopes.meaning(Within::Outward, ident.name).is_some_and(Meaning::is_type)
    }

    fn declared_name(&mut self) -> Checked<Declarator> {
        if self.lone_name_at(self.at).is_some() || self.sees(Punct::Colon) {
            return Ok(Declarator::of(self.optional_ident()));
        } else if self.sees(Punct::Amp) || self.sees(Punct::Star) {
            return self.fail(self.span(), NO_POINTERS);
        }
        let is_path = self.keyword() == Some(Keyword::Operator)
            || self.sees(Punct::ColonColon)
            || self.is_punct_at(self.at + 1, Punct::ColonColon)
            || self.after_angles(self.at + 1).is_some_and(|end| self.is_punct_at(end, Punct::ColonColon))
            || self.path_ahead(self.at).is_some_and(|path| path.end > self.at + 1);
        if !is_path {
            return self.ident("a name").map(Declarator::of);
        }
        let path = self.path(false)?;
        let (owner, last) = (self.tree.owner_of(&path), path.last);
        Ok(Declarator { owner, specialization: last.arguments, ..Declarator::of(last.ident) })
    }

    fn variables(
        &mut self,
        mut attributes: Vec<Attribute>,
        specifier: TypeSpecifier,
        mut first: Option<Declarator>,
        meaning: Meaning,
    ) -> Checked<VariablesId> {
        let mut declarators = Gathered::new();
        loop {
            let mut declarator = first.take().map_or_else(|| self.declared_name(), Ok)?;
            if self.sees(Punct::LeftBracket) && self.is_punct_at(self.at + 1, Punct::LeftBracket) {
                attributes.append(&mut self.attributes()?);
            }
            let has_state = self.declarator_tail(&mut declarator)?;
            match meaning {
                Meaning::Type => self.declare_alias(declarator.ident, &specifier),
                _ => self.declare(declarator.ident, meaning),
            }
            declarators.push(declarator);
            if self.eat(Punct::Comma) {
                if meaning == Meaning::Type || !self.is_punct_at(self.at + 1, Punct::LeftParen) {
                    continue;
                }
            } else if !has_state || self.flavor == HlslFlavor::Dxc {
                self.expect_semicolon()?;
            }
            let (attributes, declarators) =
                (self.keep_attributes(attributes), self.tree.declarators.add_slice(&declarators));
            self.report_misplaced(attributes, Places::VARIABLE);
            return Ok(self.tree.variables.push(Variables { attributes, specifier, declarators }));
        }
    }

    /// What follows a variable's name. Tells whether it ended with a block of sampler states.
    pub(super) fn declarator_tail(&mut self, declarator: &mut Declarator) -> Checked<bool> {
        declarator.dimensions = self.dimensions()?;
        self.annotations(declarator)?;
        if self.eat(Punct::Equal) {
            if !self.sees_word("sampler_state") {
                declarator.initializer = Some(self.node(Self::initializer)?);
                return Ok(false);
            }
            self.at += 1;
        }
        let has_state = self.sees(Punct::LeftBrace);
        if has_state {
            self.skip_state_block()?;
            declarator.initializer = self.eat(Punct::Equal).then(|| self.node(Self::initializer)).transpose()?;
        }
        Ok(has_state)
    }

    fn conversion_operator(&mut self, attributes: Vec<Attribute>) -> Checked<Item> {
        let ident = Ident { name: self.cx.names.intern("operator"), span: self.advance() };
        let result = self.type_specifier()?;
        let function = self.function(attributes, result, Declarator::of(ident))?;
        self.tree.functions[function].is_conversion = true;
        Ok(Item::Function(function))
    }

    fn function(
        &mut self,
        attributes: Vec<Attribute>,
        result: TypeSpecifier,
        mut declarator: Declarator,
    ) -> Checked<FunctionId> {
        let attributes = self.keep_attributes(attributes);
        self.report_misplaced(attributes, Places::FUNCTION);
        self.scoped(|parser| {
            parser.expect(Punct::LeftParen, "`(`")?;
            if parser.sees_word("void") && parser.is_punct_at(parser.at + 1, Punct::RightParen) {
                parser.at += 1;
            }
            let parameters = parser.separated(Punct::RightParen, "`,` or `)`", Self::parameter)?;
            let parameters = parser.tree.parameters.add_slice(&parameters);
            declarator.dimensions = parser.dimensions()?;
            let is_const = parser.sees_word("const");
            parser.at += usize::from(is_const);
            parser.annotations(&mut declarator)?;
            let is_prototype = parser.eat(Punct::Semicolon) || parser.eat(Punct::Comma);
            let body = (!is_prototype).then(|| parser.block()).transpose()?;
            let is_conversion = false;
            Ok(Function { attributes, result, declarator, is_conversion, is_const, parameters, body })
        })
        .map(|function| self.tree.functions.push(function))
    }

    fn parameter(&mut self) -> Checked<Parameter> {
        let mut attributes = Vec::new();
        let modifiers = self.modifiers(&mut attributes)?;
        let specifier = self.type_after(modifiers)?;
        if self.sees(Punct::Amp) || self.sees(Punct::Star) {
            let span = self.span();
            self.diagnostics().error(span, Code::Syntax, NO_POINTERS).help("use `inout`");
            self.at += 1;
        }
        let mut declarator = Declarator::of(self.optional_ident());
        self.declarator_tail(&mut declarator)?;
        self.declare(declarator.ident, Meaning::Value);
        let attributes = self.keep_attributes(attributes);
        self.report_misplaced(attributes, Places::PARAMETER);
        Ok(Parameter { attributes, specifier, declarator })
    }

    fn buffer(&mut self, attributes: Vec<Attribute>, modifiers: Modifiers) -> Checked<Item> {
        let attributes = self.keep_attributes(attributes);
        self.report_misplaced(attributes, Places::VARIABLE);
        let is_texture_buffer = self.keyword() == Some(Keyword::Tbuffer);
        self.at += 1;
        let mut declarator = Declarator::of(self.optional_ident());
        self.annotations(&mut declarator)?;
        let Declarator { ident, annotations, .. } = declarator;
        let members = self.braced_items()?;
        Ok(Item::Buffer(Box::new(Buffer { attributes, modifiers, is_texture_buffer, ident, annotations, members })))
    }

    fn namespace(&mut self) -> Checked<Item> {
        self.at += 1;
        let ident = self.optional_ident();
        if self.eat(Punct::Equal) {
            let path = self.path(true)?;
            self.scopes.declare_qualifier(ident.name, self.scopes.members_at(&self.tree, &path));
            self.expect_semicolon()?;
            return Ok(Item::NamespaceAlias(ident, self.tree.paths.push(path)));
        } else if ident.name == Name::EMPTY {
            return Ok(Item::Namespace(ident, self.braced_items()?));
        }
        let scope = self.scopes.members_of(ident.name);
        let outer = self.scopes.switch_to(scope);
        let items = match self.sees(Punct::ColonColon) {
            true => self.nested(Self::namespace).map(|inner| vec![inner]),
            false => self.braced_items(),
        };
        self.scopes.switch_to(outer);
        Ok(Item::Namespace(ident, items?))
    }

    fn using(&mut self, mut attributes: Vec<Attribute>) -> Checked<Item> {
        self.at += 1;
        let item = if matches!(self.ahead(1), TokenKind::Punct(Punct::Equal | Punct::LeftBracket)) {
            let ident = self.ident("a name")?;
            attributes.append(&mut self.attributes()?);
            self.expect(Punct::Equal, "`=`")?;
            let TypeName { specifier, dimensions } = self.type_name()?;
            self.declare_alias(ident, &specifier);
            let declarators = self.tree.declarators.add([Declarator { dimensions, ..Declarator::of(ident) }]);
            let attributes = self.keep_attributes(attributes);
            Item::Typedef(self.tree.variables.push(Variables { attributes, specifier, declarators }))
        } else if self.eat_keyword(Keyword::Namespace) {
            let path = self.path(true)?;
            self.scopes.import(self.scopes.members_at(&self.tree, &path));
            Item::UsingNamespace(self.tree.paths.push(path))
        } else {
            Item::Using(self.using_declaration()?)
        };
        self.expect_semicolon()?;
        Ok(item)
    }

    /// The `a::b` of `using a::b`.
    fn using_declaration(&mut self) -> Checked<PathId> {
        let is_type = self.eat_keyword(Keyword::Typename);
        let path = self.path(is_type)?;
        let qualifier = self.tree[path.qualifiers].last().map(|segment| segment.ident.name);
        let meaning = self.meaning_at(self.at - 1, self.scopes.home_of(&self.tree, &path), qualifier);
        if is_type || meaning.is_type() {
            self.scopes.declare_qualifier(path.last.ident.name, self.scopes.members_at(&self.tree, &path));
        }
        self.declare(path.last.ident, if is_type { Meaning::Type } else { meaning });
        Ok(self.tree.paths.push(path))
    }

    fn declare_alias(&mut self, ident: Ident, specifier: &TypeSpecifier) {
        let members =
            self.tree.type_path(specifier).map_or(Within::Unknown, |path| self.scopes.members_at(&self.tree, &path));
        self.declare(ident, Meaning::Type);
        self.scopes.declare_qualifier(ident.name, members);
    }

    fn static_assertion(&mut self) -> Checked<Item> {
        self.at += 1;
        self.expect(Punct::LeftParen, "`(`")?;
        let condition = self.node(Self::conditional)?;
        let mut message = None;
        if self.eat(Punct::Comma) {
            let TokenKind::String(_) = self.peek() else { return self.expected("a message") };
            message = Some(self.string());
        }
        self.expect(Punct::RightParen, "`)`")?;
        self.expect_semicolon()?;
        Ok(Item::StaticAssert { condition, message })
    }

    fn template(&mut self, mut attributes: Vec<Attribute>) -> Checked<Item> {
        let span = self.advance();
        if !self.sees(Punct::Less) {
            // Instances are made when they are used, so asking for one changes nothing.
            return self.scoped(|parser| parser.item(attributes)).map(|_| Item::Group(Vec::new()));
        }
        self.in_scope(ScopeKind::Parameters, |parser| {
            let parameters = parser.angled(Self::template_parameter)?.into_vec();
            attributes.append(&mut parser.attributes()?);
            let names_type = matches!(parser.keyword(), Some(Keyword::Struct | Keyword::Using));
            let is_new = !matches!(parser.ahead(2), TokenKind::Punct(Punct::ColonColon | Punct::Less));
            if let (true, TokenKind::Word(name)) = (names_type && is_new, parser.ahead(1)) {
                parser.declare(Ident { name, span }, Meaning::TypeTemplate);
            }
            parser.after_template_header = !names_type;
            let item = parser.item(attributes);
            parser.after_template_header = false;
            Ok(Item::Template(Box::new(Template { parameters, item: item?, span })))
        })
    }

    fn template_parameter(&mut self) -> Checked<TemplateParameter> {
        let is_template = self.eat_keyword(Keyword::Template);
        if is_template {
            self.scoped(|parser| parser.angled(Self::template_parameter))?;
        }
        let is_type = matches!(self.keyword(), Some(Keyword::Typename | Keyword::Struct))
            && (matches!(self.ahead(1), TokenKind::Punct(_))
                || !matches!(self.ahead(2), TokenKind::Punct(Punct::ColonColon | Punct::Less)));
        self.at += usize::from(is_type);
        let (kind, meaning) = match (is_template, is_type) {
            (true, true) => (ParameterKind::Template, Meaning::TypeTemplate),
            (true, false) => return self.expected("`class`"),
            (false, true) => (ParameterKind::Type, Meaning::Type),
            (false, false) => (ParameterKind::Value(self.type_specifier()?), Meaning::Value),
        };
        let ident = self.optional_ident();
        let is_builtin = self.is_builtin_type(ident.name);
        self.scopes.declare_parameter(ident.name, meaning, is_builtin);
        let default = self.eat(Punct::Equal).then(|| self.template_argument()).transpose()?;
        Ok(TemplateParameter { ident, kind, default })
    }

    /// `operator+` and its like, as one name.
    pub(super) fn operator_name(&mut self) -> Checked<Ident> {
        let span = self.advance();
        let (spelling, tokens) = match (self.peek(), self.ahead(1)) {
            (TokenKind::Punct(Punct::LeftParen), TokenKind::Punct(Punct::RightParen)) => (Some("()"), 2),
            (TokenKind::Punct(Punct::LeftBracket), TokenKind::Punct(Punct::RightBracket)) => (Some("[]"), 2),
            (TokenKind::Punct(Punct::Bang), _) => (Some("!"), 1),
            (TokenKind::Punct(Punct::Tilde), _) => (Some("~"), 1),
            (TokenKind::Punct(Punct::Comma), _) => (Some(","), 1),
            (TokenKind::Punct(punct), _) => (super::expr::binary_operator(punct).map(|(op, _)| super::spelling(op)), 1),
            _ => (None, 1),
        };
        let Some(spelling) = spelling else { return self.fail(self.span(), "HLSL cannot overload this operator") };
        self.at += tokens;
        Ok(Ident { name: self.cx.names.intern(&format!("operator{spelling}")), span })
    }
}
