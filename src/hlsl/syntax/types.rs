//! Type specifiers, qualified names and template arguments.

use super::ast::*;
use super::{Checked, Gathered, Keyword, Meaning, Parser, ScopeKind, Within, Word, words};
use crate::base::{List, Name, limits};
use crate::pp::{Punct, Token, TokenKind};

use crate::target::HlslFlavor;
use crate::types::MatrixOrder;

/// A qualified name that was looked at but not parsed.
#[derive(Clone, Copy)]
pub(super) struct PathAhead {
    /// The position after it.
    pub end: usize,
    pub is_type: bool,
}

impl Parser<'_> {
    /// `qualifier` is the name before the `::` in front of it, if there is one.
    #[inline]
    pub(super) fn meaning_at(&self, position: usize, within: Within, qualifier: Option<Name>) -> Meaning {
        let TokenKind::Word(name) = self.kind_at(position) else { return Meaning::Value };
        let is_builtin_space = || qualifier.is_some_and(|name| matches!(&self.cx.names[name], "vk" | "dx" | "hlsl"));
        let declared = self.scopes.meaning(within, name).filter(|_| within != Within::Unknown || !is_builtin_space());
        declared.unwrap_or_else(|| self.vocabulary.meaning(&self.cx.names, qualifier, name))
    }

    #[inline]
    fn is_modifier_at(&self, position: usize) -> bool {
        match self.word_at(position) {
            Some(Word::Modifier) => true,
            Some(Word::ContextualModifier) => {
                self.word_at(position + 1).is_some()
                    && self.meaning_at(position, Within::Outward, None) == Meaning::Value
            }
            _ => false,
        }
    }

    /// Takes the next word, which is a modifier.
    fn modifier(&mut self) -> Checked<Modifiers> {
        let word = self.any_word("a modifier")?;
        Ok(words::modifier(&self.cx.names[word.name]).unwrap_or_default())
    }

    /// Whether a word stands here that can only begin a type.
    #[inline]
    pub(super) fn is_type_keyword_at(&self, position: usize) -> bool {
        self.is_modifier_at(position)
            || matches!(
                self.word_at(position),
                Some(Word::Keyword(
                    Keyword::Struct | Keyword::Interface | Keyword::Enum | Keyword::Typename | Keyword::Decltype
                ))
            )
    }

    #[inline]
    pub(super) fn path_ahead(&self, start: usize) -> Option<PathAhead> {
        match self.lone_name_at(start) {
            Some(_) => {
                Some(PathAhead { end: start + 1, is_type: self.meaning_at(start, Within::Outward, None).is_type() })
            }
            None => self.longer_path_ahead(start),
        }
    }

    fn longer_path_ahead(&self, start: usize) -> Option<PathAhead> {
        let absolute = self.is_punct_at(start, Punct::ColonColon);
        let (mut at, mut qualifier) = (start + usize::from(absolute), None);
        let mut within = if absolute { Within::GLOBAL } else { Within::Outward };
        loop {
            let is_marked = at > start && self.word_at(at) == Some(Word::Keyword(Keyword::Template));
            at += usize::from(is_marked);
            let (true, TokenKind::Word(name)) = (self.is_ident_at(at), self.kind_at(at)) else { return None };
            let meaning = self.meaning_at(at, within, qualifier.replace(name));
            at += 1;
            if self.is_punct_at(at, Punct::Less) && (is_marked || meaning.is_template()) {
                at = self.after_angles(at)?;
            }
            if !self.is_punct_at(at, Punct::ColonColon) {
                return Some(PathAhead { end: at, is_type: meaning.is_type() });
            }
            (within, at) = (self.scopes.qualifier(within, name), at + 1);
        }
    }

    /// The position after the `>` that closes the `<` at `at`, if one stands there.
    pub(super) fn after_angles(&self, mut at: usize) -> Option<usize> {
        self.is_punct_at(at, Punct::Less).then_some(())?;
        let (mut angles, mut parentheses) = (0_usize, 0_usize);
        loop {
            match self.kind_at(at) {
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
    pub(super) fn is_type_at(&self, position: usize) -> bool {
        self.is_type_keyword_at(position)
            || self
                .path_ahead(position)
                .is_some_and(|path| path.is_type && !self.is_punct_at(path.end, Punct::LeftParen))
    }

    /// In a type, every `<` opens template arguments.
    #[inline]
    pub(super) fn path(&mut self, in_type: bool) -> Checked<Path> {
        match self.lone_name_at(self.at) {
            Some(name) => Ok(Path::of(Ident { name, span: self.advance() })),
            None => self.longer_path(in_type),
        }
    }

    fn longer_path(&mut self, in_type: bool) -> Checked<Path> {
        let is_member = self.is_punct_at(self.at.saturating_sub(1), Punct::Dot);
        let absolute = self.eat(Punct::ColonColon);
        let mut within = match () {
            _ if absolute => Within::GLOBAL,
            _ if is_member => Within::Unknown,
            _ => Within::Outward,
        };
        let mut always_template = in_type
            || self.sees_word("vk")
                && self.after_angles(self.at + 3).is_some()
                && self.is_punct_at(self.at + 1, Punct::ColonColon);
        let mut qualifiers = Gathered::<Segment>::new();
        loop {
            always_template |= self.eat_keyword(Keyword::Template);
            let meaning = self.meaning_at(self.at, within, qualifiers.last().map(|segment| segment.ident.name));
            let last = self.segment(meaning, always_template, if in_type { "a type" } else { "a name" })?;
            if !self.eat(Punct::ColonColon) {
                return Ok(Path { absolute, qualifiers: self.tree.segments.add_slice(&qualifiers), last });
            }
            within = self.scopes.qualifier(within, last.ident.name);
            qualifiers.push(last);
        }
    }

    fn segment(&mut self, meaning: Meaning, always_template: bool, what: &str) -> Checked<Segment> {
        let is_member = self.is_punct_at(self.at.saturating_sub(1), Punct::Dot);
        let is_operator = self.keyword() == Some(Keyword::Operator);
        let ident = if is_operator { self.operator_name()? } else { self.ident(what)? };
        let has_arguments = self.sees(Punct::Less)
            && (always_template
                || self.is_type_at(self.at + 1)
                || self.sees_number_then_call()
                || !is_member && &self.cx.names[ident.name] == "slice" && self.sees_plain_arguments_then_call()
                || meaning.is_template()
                    && self.after_angles(self.at).is_some_and(|end| self.may_follow(meaning, is_member, end)));
        Ok(Segment { ident, arguments: has_arguments.then(|| self.template_arguments()).transpose()? })
    }

    /// `<1, N>(`, as after the intrinsic `slice`, whose name is also a common one for a variable.
    fn sees_plain_arguments_then_call(&self) -> bool {
        let is_plain = |distance| {
            matches!(self.ahead(distance), TokenKind::Number(_) | TokenKind::Word(_) | TokenKind::Punct(Punct::Comma))
        };
        let end = self.at + (1..4).take_while(|&distance| is_plain(distance)).count() + 1;
        self.is_punct_at(end, Punct::Greater) && self.is_punct_at(end + 1, Punct::LeftParen)
    }

    /// `<1>(`, as after a method that is declared further down.
    fn sees_number_then_call(&self) -> bool {
        matches!(
            [1, 2, 3].map(|distance| self.ahead(distance)),
            [TokenKind::Number(_), TokenKind::Punct(Punct::Greater), TokenKind::Punct(Punct::LeftParen)]
        ) && self.owner != Name::EMPTY
    }

    /// Tells `f<1>(x)` from `a.f < 1 && b > c`, where a member shares a template's name.
    fn may_follow(&self, template: Meaning, is_member: bool, position: usize) -> bool {
        match self.kind_at(position) {
            TokenKind::Punct(Punct::ColonColon) => true,
            TokenKind::Punct(Punct::LeftParen) => !is_member || template == Meaning::ValueTemplate,
            TokenKind::Word(_) | TokenKind::Number(_) => false,
            _ => !is_member,
        }
    }

    fn template_arguments(&mut self) -> Checked<List<TemplateArgument>> {
        let arguments = self.angled(Self::template_argument)?;
        Ok(self.tree.argument_lists.add_slice(&arguments))
    }

    /// `<item, item>`.
    pub(super) fn angled<T>(&mut self, item: fn(&mut Self) -> Checked<T>) -> Checked<Gathered<T>> {
        self.expect(Punct::Less, "`<`")?;
        let outer = std::mem::replace(&mut self.in_template_arguments, true);
        let items = self.nested(|parser| {
            let mut items = Gathered::new();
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

    #[inline]
    pub(super) fn dimensions(&mut self) -> Checked<List<Dimension>> {
        if self.sees(Punct::LeftBracket) { self.bracketed_dimensions() } else { Ok(List::EMPTY) }
    }

    fn bracketed_dimensions(&mut self) -> Checked<List<Dimension>> {
        let mut dimensions = Gathered::new();
        while self.sees(Punct::LeftBracket) && !self.is_punct_at(self.at + 1, Punct::LeftBracket) {
            let span = self.advance();
            let length = (!self.sees(Punct::RightBracket)).then(|| self.bracketed(Self::conditional)).transpose()?;
            self.expect(Punct::RightBracket, "`]`")?;
            dimensions.push(Dimension { length, span });
        }
        Ok(self.tree.dimensions.add_slice(&dimensions))
    }

    /// Modifiers, among which attributes and glslang's `layout(...)` may stand.
    pub(super) fn modifiers(&mut self, attributes: &mut Vec<Attribute>) -> Checked<Modifiers> {
        let mut modifiers = Modifiers::empty();
        loop {
            if self.is_modifier_at(self.at) {
                modifiers |= self.modifier()?;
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
        let (start, span, order) = (self.at, self.span(), self.matrix_order());
        let kind = match self.keyword() {
            Some(Keyword::Struct | Keyword::Interface) => self.record()?,
            Some(Keyword::Enum) => self.enumeration()?,
            Some(Keyword::Decltype) => {
                self.at += 1;
                self.expect(Punct::LeftParen, "`(`")?;
                let value = self.nested(|parser| parser.bracketed(|parser| parser.node(Self::expression)))?;
                self.expect(Punct::RightParen, "`)`")?;
                TypeKind::Of(value)
            }
            _ if modifiers.intersects(Modifiers::SIGNED | Modifiers::UNSIGNED) && !self.names_type() => {
                let ident = Ident { name: self.cx.names.intern("int"), span: self.previous_span() };
                TypeKind::Named(self.tree.reference(Path::of(ident), span))
            }
            _ => {
                self.eat_keyword(Keyword::Typename);
                let path = self.path(true)?;
                TypeKind::Named(self.tree.reference(path, span))
            }
        };
        while self.word_at(self.at) == Some(Word::Modifier) {
            modifiers |= self.modifier()?;
        }
        // DXC applies the pragma as it reads the type, so not to one that waits for a template's arguments.
        let takes_order = |_: &MatrixOrder| {
            matches!(kind, TypeKind::Named(_)) && (self.flavor == HlslFlavor::Glslang || !self.names_parameter(start))
        };
        Ok(TypeSpecifier { modifiers, pack_matrix: order.filter(takes_order), kind, span })
    }

    /// Whether a template's parameter is among the tokens read since `start`.
    fn names_parameter(&self, start: usize) -> bool {
        let is_parameter =
            |token: &Token| matches!(token.kind, TokenKind::Word(name) if self.scopes.is_parameter(name));
        self.scopes.is_in_template()
            && self.tokens.get(start..self.at).is_some_and(|tokens| tokens.iter().any(is_parameter))
    }

    fn names_type(&self) -> bool {
        self.path_ahead(self.at).is_some_and(|path| path.is_type)
    }

    /// The name after `struct` or `enum`, where that only refers to a type.
    fn elaborated_name(&mut self) -> Checked<TypeKind> {
        let path = self.path(true)?;
        Ok(TypeKind::Named(Reference::Path(self.tree.paths.push(path))))
    }

    fn record(&mut self) -> Checked<TypeKind> {
        let is_interface = self.keyword() == Some(Keyword::Interface);
        self.at += 1;
        // Only hints can stand here, such as `[raypayload]`.
        self.attributes()?;
        let only_named = self.path_ahead(self.at).is_some_and(|path| {
            let after = self.kind_at(path.end);
            path.is_type
                && !matches!(after, TokenKind::Punct(Punct::LeftBrace | Punct::Colon | Punct::Semicolon | Punct::Less))
        });
        if only_named {
            return self.elaborated_name();
        }
        let is_named = self.is_ident_at(self.at) || self.sees(Punct::ColonColon);
        let path = if is_named { self.path(true)? } else { Path::of(self.optional_ident()) };
        let earlier =
            (path.is_qualified() || path.last.arguments.is_some()).then(|| self.scopes.members_at(&self.tree, &path));
        let shared = match earlier {
            Some(Within::Scope(scope)) => scope,
            Some(_) => self.scopes.members_of(Name::EMPTY),
            None => {
                self.declare(path.last.ident, Meaning::Type);
                self.scopes.members_of(path.last.ident.name)
            }
        };
        let home = path.is_qualified().then(|| self.scopes.home_of(&self.tree, &path));
        let (owner, Segment { ident, arguments: specialization }) = (self.tree.owner_of(&path), path.last);
        let (bases, members) = self.in_owner(home, |parser| {
            parser.in_scope(ScopeKind::Members(shared), |parser| parser.bases_and_members(ident))
        })?;
        Ok(TypeKind::Record(self.tree.records.push(Record {
            ident,
            owner,
            specialization,
            is_interface,
            bases,
            members,
        })))
    }

    fn bases_and_members(&mut self, ident: Ident) -> Checked<(Vec<Base>, Option<Vec<Item>>)> {
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { Punct::Colon } else { Punct::Comma }) {
            self.at += usize::from(self.sees_word("public"));
            let start = self.at;
            bases.push(Base { path: self.path(true)?, is_dependent: self.names_parameter(start) });
        }
        for base in &bases {
            self.scopes.inherit(self.scopes.members_at(&self.tree, &base.path), base.is_dependent);
        }
        let outer = std::mem::replace(&mut self.owner, ident.name);
        let members = (self.sees(Punct::LeftBrace) || !bases.is_empty()).then(|| self.braced_items()).transpose();
        self.owner = outer;
        Ok((bases, members?))
    }

    /// Reads the rest of a declaration whose name has a qualifier, with the names of that `owner` in scope.
    pub(super) fn in_owner<T>(&mut self, owner: Option<Within>, parse: impl FnOnce(&mut Self) -> T) -> T {
        let Some(owner) = owner else { return parse(self) };
        self.in_scope(ScopeKind::Block, |parser| {
            parser.scopes.import_with_surroundings(owner);
            parse(parser)
        })
    }

    fn enumeration(&mut self) -> Checked<TypeKind> {
        self.at += 1;
        let scoped = self.eat_keyword(Keyword::Struct);
        let only_named = self.path_ahead(self.at).is_some_and(|path| {
            !matches!(self.kind_at(path.end), TokenKind::Punct(Punct::LeftBrace | Punct::Colon | Punct::Semicolon))
        });
        if only_named {
            return self.elaborated_name();
        }
        let ident = self.optional_ident();
        self.declare(ident, Meaning::Type);
        let underlying = self.eat(Punct::Colon).then(|| self.nested(Self::type_specifier)).transpose()?;
        self.scopes.members_of(ident.name);
        let mut enumerators = Vec::new();
        if !self.sees(Punct::Semicolon) {
            self.expect(Punct::LeftBrace, "`{`")?;
            enumerators = self
                .separated(Punct::RightBrace, "`,` or `}`", |parser| {
                    let ident = parser.ident("an enumerator")?;
                    Ok((ident, parser.eat(Punct::Equal).then(|| parser.conditional()).transpose()?))
                })?
                .into_vec();
        }
        for (enumerator, _) in enumerators.iter().filter(|_| !scoped) {
            self.declare(*enumerator, Meaning::Value);
        }
        Ok(TypeKind::Enum(self.tree.enums.push(Enum { ident, scoped, underlying, enumerators })))
    }
}
