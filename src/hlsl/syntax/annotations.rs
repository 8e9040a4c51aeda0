//! Attributes before a declaration, and semantics, registers and offsets after its name.

use super::ast::*;
use super::{Checked, Parser};
use crate::base::{List, Name};
use crate::pp::{Punct, TokenKind};
use crate::target::HlslFlavor;

/// The profiles that a register can be for.
const PROFILES: [&str; 6] = ["vs", "hs", "ds", "gs", "ps", "cs"];

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self) -> Checked<Vec<Attribute>> {
        if self.sees(Punct::LeftBracket) { self.bracketed_attributes() } else { Ok(Vec::new()) }
    }

    /// Moves the attributes of a declaration or statement, which may have stood in several places, into the tree.
    #[inline]
    pub(super) fn keep_attributes(&mut self, attributes: Vec<Attribute>) -> List<Attribute> {
        if attributes.is_empty() { List::EMPTY } else { self.tree.attributes.add(attributes) }
    }

    fn bracketed_attributes(&mut self) -> Checked<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat(Punct::LeftBracket) {
            let doubled = self.eat(Punct::LeftBracket);
            let listed = self.separated(Punct::RightBracket, "`]`", Self::attribute)?;
            let needs_two = listed.get(1).or(listed.first().filter(|first| first.namespace.is_some()));
            if let Some(attribute) = needs_two.filter(|_| !doubled && self.flavor == HlslFlavor::Dxc) {
                return self
                    .fail(attribute.span, "single brackets hold one attribute without a namespace; write `[[...]]`");
            }
            attributes.extend(listed);
            if doubled {
                self.expect(Punct::RightBracket, "`]]`")?;
            }
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Checked<Attribute> {
        let (mut namespace, mut ident) = (None, self.any_word("an attribute's name")?);
        if self.eat(Punct::ColonColon) {
            namespace = Some(ident.name);
            ident = self.any_word("an attribute's name")?;
        }
        let arguments = if self.eat(Punct::LeftParen) { self.argument_values()?.into_vec() } else { Vec::new() };
        let attribute = Attribute { namespace, name: self.lower_case(ident.name), arguments, span: ident.span };
        self.look_up_attribute(&attribute);
        self.check_arguments(&attribute);
        Ok(attribute)
    }

    fn lower_case(&mut self, name: Name) -> Name {
        let text = self.cx.names[name].to_ascii_lowercase();
        self.cx.names.intern(&text)
    }

    pub(super) fn sees_layout(&self) -> bool {
        self.is_punct_at(self.at + 1, Punct::LeftParen) && self.sees_word("layout")
    }

    pub(super) fn layout(&mut self, attributes: &mut Vec<Attribute>) -> Checked<()> {
        self.at += 2;
        attributes.extend(self.separated(Punct::RightParen, "`,` or `)`", |parser| {
            let Ident { name, span } = parser.any_word("a layout qualifier")?;
            let value = parser.eat(Punct::Equal).then(|| parser.conditional()).transpose()?;
            let namespace = Some(parser.cx.names.intern("layout"));
            let entry = Attribute { namespace, name: parser.lower_case(name), arguments: Vec::from_iter(value), span };
            parser.look_up_attribute(&entry);
            Ok(entry)
        })?);
        Ok(())
    }

    #[inline]
    pub(super) fn annotations(&mut self, declarator: &mut Declarator) -> Checked<()> {
        loop {
            if self.sees(Punct::Less) {
                self.skip_effect_annotations()?;
            } else if self.eat(Punct::Colon) {
                self.annotation(declarator)?;
            } else {
                return Ok(());
            }
        }
    }

    fn annotation(&mut self, declarator: &mut Declarator) -> Checked<()> {
        let id = *declarator.annotations.get_or_insert_with(|| self.tree.annotations.push(Annotations::default()));
        let mut annotations = std::mem::take(&mut self.tree.annotations[id]);
        let takes_arguments = self.is_punct_at(self.at + 1, Punct::LeftParen);
        if self.sees_word("register") {
            let register = self.register(&mut annotations.subscripts)?;
            annotations.registers.push(register);
        } else if self.sees_word("packoffset") {
            annotations.packoffset = Some(self.packoffset()?);
        } else if self.sees_layout() {
            self.layout(&mut annotations.layout)?;
        } else if takes_arguments && (self.sees_word("read") || self.sees_word("write")) {
            // Which stages use a ray payload's field is only a hint.
            self.at += 1;
            self.skip_balanced(Punct::LeftParen, Punct::RightParen)?;
        } else if self.sees_bit_width() {
            declarator.bit_width = Some(self.node(Self::conditional)?);
        } else {
            annotations.semantic = Some(self.any_word("a semantic, register or packoffset")?);
        }
        self.tree.annotations[id] = annotations;
        Ok(())
    }

    /// A lone name is taken for a semantic, until the checker finds that it is a constant.
    fn sees_bit_width(&self) -> bool {
        use Punct::{ColonColon, LeftParen, Minus, Plus, Slash, Star};
        matches!(self.peek(), TokenKind::Number(_) | TokenKind::Punct(LeftParen))
            || matches!(self.ahead(1), TokenKind::Punct(ColonColon | LeftParen | Minus | Plus | Slash | Star))
    }

    fn register(&mut self, subscripts: &mut Vec<Expr>) -> Checked<Register> {
        let mut register = Register { profile: None, slot: None, subscript: None, space: None };
        self.at += 1;
        self.expect(Punct::LeftParen, "`(`")?;
        loop {
            let ident = self.any_word("a register such as t0, or a space such as space1")?;
            let text = self.cx.names[ident.name].to_ascii_lowercase();
            let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
            let (number, is_first) = (text[stem.len()..].parse::<u32>().ok(), register.slot.is_none());
            let (is_lax, written) = (self.flavor != HlslFlavor::Dxc, &self.cx.names[ident.name]);
            let (is_space, is_profile) =
                (written.starts_with("space"), PROFILES.contains(&written.split('_').next().unwrap_or("")));
            match (stem.as_bytes(), number) {
                _ if register.space.is_some() && !is_lax => return self.fail(ident.span, "the space comes last"),
                (b"space", Some(space)) if is_space || is_lax => register.space = Some(space),
                (&[letter], _) if is_first && (number.is_some() || stem == text) => {
                    register.slot = Some((letter.into(), number.unwrap_or(0)));
                    if self.eat(Punct::LeftBracket) {
                        register.subscript = Some(subscripts.len());
                        subscripts.push(self.bracketed(Self::conditional)?);
                        self.expect(Punct::RightBracket, "`]`")?;
                    }
                }
                _ if is_first && (is_profile || is_lax) && self.sees(Punct::Comma) => register.profile = Some(ident),
                _ => return self.fail(ident.span, "expected a register such as t0, or a space such as space1"),
            }
            if !self.eat(Punct::Comma) {
                self.expect(Punct::RightParen, "`)`")?;
                return Ok(register);
            }
        }
    }

    fn packoffset(&mut self) -> Checked<PackOffset> {
        self.at += 1;
        self.expect(Punct::LeftParen, "`(`")?;
        let ident = self.any_word("a register such as c0")?;
        let number = match self.cx.names[ident.name].strip_prefix(['c', 'C']) {
            Some("") => Some(0),
            digits => digits.and_then(|digits| digits.parse::<u16>().ok()),
        };
        let Some(number) = number else { return self.fail(ident.span, "expected a register from c0 to c65535") };
        let mut component = 0;
        if self.eat(Punct::Dot) {
            let ident = self.any_word("x, y, z or w")?;
            component = match &self.cx.names[ident.name] {
                "x" | "r" => 0,
                "y" | "g" => 1,
                "z" | "b" => 2,
                "w" | "a" => 3,
                _ => return self.fail(ident.span, "expected x, y, z or w"),
            };
        }
        self.expect(Punct::RightParen, "`)`")?;
        Ok(PackOffset { bytes: u32::from(number) * 16 + component * 4 })
    }
}
