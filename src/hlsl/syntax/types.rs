//! Type specifiers, qualified names and template arguments.

use super::ast::*;
use super::{Checked, Keyword, Meaning, Parser, Word};
use crate::base::{Name, limits};
use crate::pp::{Punct, TokenKind};
use crate::source::Span;

/// A qualified name that was looked at but not parsed.
#[derive(Clone, Copy)]
pub(super) struct PathAhead {
    /// The position after it.
    pub end: usize,
    pub is_type: bool,
}

impl Parser<'_> {
    /// `owner` is the qualifier before it.
    fn meaning_at(&mut self, position: usize, owner: Option<Name>) -> Meaning {
        match self.token_at(position).kind {
            TokenKind::Word(name) => self.vocabulary.meaning_in(&self.cx.names, owner, name),
            _ => Meaning::Value,
        }
    }

    fn modifier_at(&mut self, position: usize) -> Option<Modifiers> {
        match self.word_at(position)? {
            Word::Modifier(modifier) => Some(modifier),
            Word::ContextualModifier(modifier) if self.meaning_at(position, None) == Meaning::Value => {
                self.word_at(position + 1).map(|_| modifier)
            }
            _ => None,
        }
    }

    /// Whether a word stands here that can only begin a type.
    pub(super) fn is_type_keyword_at(&mut self, position: usize) -> bool {
        self.modifier_at(position).is_some()
            || matches!(
                self.word_at(position),
                Some(Word::Keyword(
                    Keyword::Struct | Keyword::Interface | Keyword::Enum | Keyword::Typename | Keyword::Decltype
                ))
            )
    }

    pub(super) fn path_ahead(&mut self, start: usize) -> Option<PathAhead> {
        let mut at = start + usize::from(self.is_punct_at(start, Punct::ColonColon));
        let mut owner = None;
        loop {
            let (true, TokenKind::Word(name)) = (self.is_ident_at(at), self.token_at(at).kind) else { return None };
            let meaning = self.meaning_at(at, owner.replace(name));
            at += 1;
            if self.is_punct_at(at, Punct::Less) && matches!(meaning, Meaning::TypeTemplate | Meaning::ValueTemplate) {
                at = self.after_angles(at)?;
            }
            if !self.is_punct_at(at, Punct::ColonColon) {
                return Some(PathAhead { end: at, is_type: matches!(meaning, Meaning::Type | Meaning::TypeTemplate) });
            }
            at += 1;
        }
    }

    /// The position after the `>` that closes the `<` at `at`, if one stands there.
    pub(super) fn after_angles(&self, mut at: usize) -> Option<usize> {
        self.is_punct_at(at, Punct::Less).then_some(())?;
        let (mut angles, mut parentheses) = (0_usize, 0_usize);
        loop {
            match self.token_at(at).kind {
                TokenKind::End | TokenKind::Punct(Punct::Semicolon | Punct::LeftBrace) => return None,
                TokenKind::Punct(Punct::LeftParen) => parentheses += 1,
                TokenKind::Punct(Punct::RightParen) => parentheses = parentheses.checked_sub(1)?,
                _ if parentheses > 0 => {}
                TokenKind::Punct(Punct::Less) if angles >= limits::NESTING => return None,
                TokenKind::Punct(Punct::Less) => angles += 1,
                TokenKind::Punct(Punct::Greater) => angles -= 1,
                // Its second half closes a list further out.
                TokenKind::Punct(Punct::ShiftRight) if angles == 1 => return Some(at),
                TokenKind::Punct(Punct::ShiftRight) => angles -= 2,
                _ => {}
            }
            at += 1;
            if angles == 0 {
                return Some(at);
            }
        }
    }

    /// Whether a type stands here, and not a value that a type begins, such as `float(1)`.
    pub(super) fn is_type_at(&mut self, position: usize) -> bool {
        self.is_type_keyword_at(position)
            || self
                .path_ahead(position)
                .is_some_and(|path| path.is_type && !self.is_punct_at(path.end, Punct::LeftParen))
    }

    /// In a type, every `<` opens template arguments.
    pub(super) fn path(&mut self, in_type: bool) -> Checked<Path> {
        let absolute = self.eat(Punct::ColonColon);
        let mut always_template = in_type
            || self.sees_word("vk")
                && self.after_angles(self.at + 3).is_some()
                && self.is_punct_at(self.at + 1, Punct::ColonColon);
        let mut qualifiers: Vec<Segment> = Vec::new();
        loop {
            always_template |= self.eat_keyword(Keyword::Template);
            let owner = qualifiers.last().map(|segment| segment.ident.name);
            let last = self.segment(owner, always_template, if in_type { "a type" } else { "a name" })?;
            if !self.eat(Punct::ColonColon) {
                return Ok(Path { absolute, qualifiers, last });
            }
            qualifiers.push(last);
        }
    }

    fn segment(&mut self, owner: Option<Name>, always_template: bool, what: &str) -> Checked<Segment> {
        let (meaning, is_member) =
            (self.meaning_at(self.at, owner), self.is_punct_at(self.at.saturating_sub(1), Punct::Dot));
        let is_template = matches!(meaning, Meaning::TypeTemplate | Meaning::ValueTemplate);
        let is_operator = self.keyword() == Some(Keyword::Operator);
        let ident = if is_operator { self.operator_name()? } else { self.ident(what)? };
        let has_arguments = self.sees(Punct::Less)
            && (always_template
                || self.is_type_at(self.at + 1)
                || self.sees_number_then_call()
                || is_template
                    && self.after_angles(self.at).is_some_and(|end| self.may_follow(meaning, is_member, end)));
        Ok(Segment { ident, arguments: has_arguments.then(|| self.template_arguments()).transpose()? })
    }

    /// `<1>(`, as after a method that is declared further down.
    fn sees_number_then_call(&self) -> bool {
        matches!(
            [1, 2, 3].map(|distance| self.ahead(distance)),
            [TokenKind::Number(_), TokenKind::Punct(Punct::Greater), TokenKind::Punct(Punct::LeftParen)]
        ) && self.vocabulary.owner != Name::EMPTY
    }

    /// Tells `f<1>(x)` from `a.f < 1 && b > c`, where a member shares a template's name.
    fn may_follow(&self, template: Meaning, is_member: bool, position: usize) -> bool {
        match self.token_at(position).kind {
            TokenKind::Punct(Punct::ColonColon) => true,
            TokenKind::Punct(Punct::LeftParen) => !is_member || template == Meaning::ValueTemplate,
            TokenKind::Word(_) | TokenKind::Number(_) => false,
            _ => !is_member,
        }
    }

    pub(super) fn template_arguments(&mut self) -> Checked<Vec<TemplateArgument>> {
        self.angled(Self::template_argument)
    }

    /// `<item, item>`.
    pub(super) fn angled<T>(&mut self, item: fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        self.expect(Punct::Less, "`<`")?;
        let outer = std::mem::replace(&mut self.in_template_arguments, true);
        let items = self.nested(|parser| {
            let mut items = Vec::new();
            while !parser.eat_closing_angle() {
                if parser.sees(Punct::Dot) || parser.sees(Punct::Ellipsis) {
                    return parser.fail(parser.span(), "HLSL has no variadic templates");
                } else if !items.is_empty() {
                    parser.expect(Punct::Comma, "`,` or `>`")?;
                }
                items.push(item(parser)?);
            }
            Ok(items)
        });
        self.in_template_arguments = outer;
        items
    }

    /// Takes `>`, also from the front of a longer token.
    fn eat_closing_angle(&mut self) -> bool {
        let rest = match self.peek() {
            TokenKind::Punct(Punct::ShiftRight) => Punct::Greater,
            TokenKind::Punct(Punct::GreaterEqual) => Punct::Equal,
            _ => return self.eat(Punct::Greater),
        };
        self.tokens[self.at].kind = TokenKind::Punct(rest);
        true
    }

    pub(super) fn template_argument(&mut self) -> Checked<TemplateArgument> {
        if self.is_type_at(self.at) {
            self.type_name().map(TemplateArgument::Type)
        } else {
            self.conditional().map(TemplateArgument::Value)
        }
    }

    pub(super) fn type_name(&mut self) -> Checked<TypeName> {
        Ok(TypeName { specifier: self.type_specifier()?, dimensions: self.dimensions()? })
    }

    pub(super) fn dimensions(&mut self) -> Checked<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.sees(Punct::LeftBracket) && !self.is_punct_at(self.at + 1, Punct::LeftBracket) {
            let span = self.advance();
            let length = (!self.sees(Punct::RightBracket)).then(|| self.bracketed(Self::conditional)).transpose()?;
            self.expect(Punct::RightBracket, "`]`")?;
            dimensions.push(Dimension { length, span });
        }
        Ok(dimensions)
    }

    /// Modifiers, among which attributes and glslang's `layout(...)` may stand.
    pub(super) fn modifiers(&mut self, attributes: &mut Vec<Attribute>) -> Checked<Modifiers> {
        let mut modifiers = Modifiers::empty();
        loop {
            if let Some(modifier) = self.modifier_at(self.at) {
                modifiers |= modifier;
                self.at += 1;
            } else if self.sees_layout() {
                self.layout(attributes)?;
            } else if self.sees(Punct::LeftBracket) {
                attributes.append(&mut self.attributes()?);
            } else {
                return Ok(modifiers);
            }
        }
    }

    pub(super) fn type_specifier(&mut self) -> Checked<TypeSpecifier> {
        let modifiers = self.modifiers(&mut Vec::new())?;
        self.type_after(modifiers)
    }

    /// The rest of a specifier whose modifiers have been read.
    pub(super) fn type_after(&mut self, mut modifiers: Modifiers) -> Checked<TypeSpecifier> {
        let span = self.span();
        let kind = match self.keyword() {
            Some(Keyword::Struct | Keyword::Interface) => self.record()?,
            Some(Keyword::Enum) => self.enumeration()?,
            Some(Keyword::Decltype) => {
                self.at += 1;
                self.expect(Punct::LeftParen, "`(`")?;
                let value = self.nested(|parser| parser.bracketed(Self::expression))?;
                self.expect(Punct::RightParen, "`)`")?;
                TypeKind::Of(Box::new(value))
            }
            _ if modifiers.intersects(Modifiers::SIGNED | Modifiers::UNSIGNED) && !self.names_type() => {
                let ident = Ident { name: self.cx.names.intern("int"), span: self.previous_span() };
                TypeKind::Named(Path::of(ident))
            }
            _ => {
                self.eat_keyword(Keyword::Typename);
                TypeKind::Named(self.path(true)?)
            }
        };
        while let Some(Word::Modifier(modifier)) = self.word_at(self.at) {
            modifiers |= modifier;
            self.at += 1;
        }
        Ok(TypeSpecifier { modifiers, kind, span })
    }

    fn names_type(&mut self) -> bool {
        self.path_ahead(self.at).is_some_and(|path| path.is_type)
    }

    fn record(&mut self) -> Checked<TypeKind> {
        let is_interface = self.keyword() == Some(Keyword::Interface);
        self.at += 1;
        // Only hints can stand here, such as `[raypayload]`.
        self.attributes()?;
        let only_named = self.path_ahead(self.at).is_some_and(|path| {
            let after = self.token_at(path.end).kind;
            path.is_type
                && !matches!(after, TokenKind::Punct(Punct::LeftBrace | Punct::Colon | Punct::Semicolon | Punct::Less))
        });
        if only_named {
            return self.path(true).map(TypeKind::Named);
        }
        let path = if self.is_ident_at(self.at) { self.path(true)? } else { Path::of(self.optional_ident()) };
        let (owner, Segment { ident, arguments: specialization }) = path.into_owner_and_last();
        if self.vocabulary.meaning(&self.cx.names, ident.name) != Meaning::TypeTemplate {
            self.declare(ident, Meaning::Type);
        }
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { Punct::Colon } else { Punct::Comma }) {
            self.at += usize::from(self.sees_word("public"));
            bases.push(self.path(true)?);
        }
        self.vocabulary.declare_owner(ident.name, bases.is_empty());
        let is_defined = self.sees(Punct::LeftBrace) || !bases.is_empty();
        let members = is_defined.then(|| self.members_of(ident)).transpose()?;
        Ok(TypeKind::Record(Box::new(Record { ident, owner, specialization, is_interface, bases, members })))
    }

    fn enumeration(&mut self) -> Checked<TypeKind> {
        self.at += 1;
        let scoped = self.eat_keyword(Keyword::Struct);
        let only_named = self.path_ahead(self.at).is_some_and(|path| {
            !matches!(
                self.token_at(path.end).kind,
                TokenKind::Punct(Punct::LeftBrace | Punct::Colon | Punct::Semicolon)
            )
        });
        if only_named {
            return self.path(true).map(TypeKind::Named);
        }
        let ident = self.optional_ident();
        self.declare(ident, Meaning::Type);
        let underlying = self.eat(Punct::Colon).then(|| self.nested(Self::type_specifier)).transpose()?;
        self.vocabulary.declare_owner(ident.name, true);
        let mut enumerators = Vec::new();
        if !self.sees(Punct::Semicolon) {
            self.expect(Punct::LeftBrace, "`{`")?;
            enumerators = self.separated(Punct::RightBrace, "`,` or `}`", |parser| {
                let ident = parser.ident("an enumerator")?;
                Ok((ident, parser.eat(Punct::Equal).then(|| parser.conditional()).transpose()?))
            })?;
        }
        Ok(TypeKind::Enum(Box::new(Enum { ident, scoped, underlying, enumerators })))
    }
}

impl TemplateArgument {
    pub fn span(&self) -> Span {
        match self {
            TemplateArgument::Type(name) => name.specifier.span,
            TemplateArgument::Value(value) => value.span,
        }
    }
}

impl TypeName {
    /// The path, if it stands without modifiers and dimensions.
    pub fn bare_path(&self) -> Option<&Path> {
        let is_bare = self.specifier.modifiers.is_empty() && self.dimensions.is_empty();
        if let (TypeKind::Named(path), true) = (&self.specifier.kind, is_bare) { Some(path) } else { None }
    }
}

impl Path {
    pub fn of(ident: Ident) -> Path {
        Path { absolute: false, qualifiers: Vec::new(), last: Segment { ident, arguments: None } }
    }

    pub(super) fn into_owner_and_last(self) -> (Option<Box<Path>>, Segment) {
        let Path { absolute, mut qualifiers, last } = self;
        (qualifiers.pop().map(|last| Box::new(Path { absolute, qualifiers, last })), last)
    }

    pub fn is_qualified(&self) -> bool {
        self.absolute || !self.qualifiers.is_empty()
    }
}
