//! The syntax of the effect framework, which has no bearing on a shader and is skipped.

use super::{Checked, Meaning, Parser, Within, Word};
use crate::base::Name;
use crate::diag::Code;
use crate::pp::{Punct, TokenKind};
use crate::target::HlslFlavor;

/// The words that begin a declaration of an effect for glslang alone.
const GLSLANG_EFFECT_WORDS: [&str; 2] = ["fxgroup", "stateblock"];

impl Parser<'_> {
    pub(super) fn sees_effect(&self) -> bool {
        self.word_at(self.at) == Some(Word::Effect)
            && (self.flavor == HlslFlavor::Glslang || !GLSLANG_EFFECT_WORDS.iter().any(|word| self.sees_word(word)))
            && !self.is_punct_at(self.at + 1, Punct::ColonColon)
            && self.meaning_at(self.at, Within::Outward, None) == Meaning::Value
    }

    pub(super) fn skip_effect(&mut self) -> Checked<()> {
        self.ignore_effect_syntax();
        loop {
            match self.peek() {
                TokenKind::End => return self.expected("`;`"),
                TokenKind::Punct(Punct::Semicolon) => return Ok(()),
                TokenKind::Punct(Punct::LeftBrace) => return self.skip_balanced(Punct::LeftBrace, Punct::RightBrace),
                TokenKind::Punct(Punct::Less) => self.skip_balanced(Punct::Less, Punct::Greater)?,
                _ => self.at += 1,
            }
        }
    }

    /// The braces after a variable's name, as in `SamplerState s { Filter = LINEAR; }`.
    pub(super) fn skip_state_block(&mut self) -> Checked<()> {
        let (span, is_member) = (self.span(), self.owner != Name::EMPTY && self.scopes.is_in_members());
        if is_member && self.flavor == HlslFlavor::Dxc {
            return self.fail(span, "a member takes no braces; a method needs its parameters in parentheses");
        }
        let message = "these braces are an effect's state block, and are ignored";
        self.diagnostics().warning(span, Code::EffectSyntax, message).help("to initialize, write `=` before them");
        self.skip_balanced(Punct::LeftBrace, Punct::RightBrace)
    }

    /// `<int a = 1;>` after a name. Anything else in angle brackets is meant as template arguments.
    pub(super) fn skip_effect_annotations(&mut self) -> Checked<()> {
        let start = self.at;
        self.skip_balanced(Punct::Less, Punct::Greater)?;
        let span = self.token_at(start).span;
        if self.at > start + 2 && !self.is_punct_at(self.at - 2, Punct::Semicolon) {
            return self.fail(span, "no template has this name, so it takes no arguments");
        }
        if self.flavor == HlslFlavor::Dxc {
            self.diagnostics().warning(
                span,
                Code::EffectSyntax,
                "these annotations belong to effects, and are ignored",
            );
        }
        Ok(())
    }

    fn ignore_effect_syntax(&mut self) {
        let span = self.span();
        self.diagnostics().warning(span, Code::EffectSyntax, "this belongs to the effect framework, and is ignored");
    }
}
