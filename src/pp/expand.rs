//! Macro expansion. Replacements wait on one stack, last token first, and are read again from there.

use std::ops::Range;

use smallvec::SmallVec;

use super::define::{Macro, Meaning};
use super::lexer::{Kind, Lexeme, TOKEN_BYTES, scan};
use super::{Preprocessor, Punct};
use crate::base::{List, limits};
use crate::diag::Code;
use crate::source::Span;

#[derive(Default)]
pub struct State {
    /// Read, from the back, before the file is.
    pub pending: Vec<Lexeme>,
    spare_buffers: Vec<Vec<Lexeme>>,
    /// Room for the text that `##` makes.
    pasted: String,
    /// How many arguments are being expanded, one inside another.
    depth: usize,
    tokens_made: usize,
    counter: u32,
    /// A directive's line ended inside a macro call.
    pub call_cut_short: bool,
}

impl State {
    #[inline]
    pub fn buffer(&mut self) -> Vec<Lexeme> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    #[inline]
    pub fn recycle(&mut self, mut buffer: Vec<Lexeme>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }
}

#[derive(Clone, Default)]
struct Argument {
    written: Range<usize>,
    /// Made on first use.
    expanded: Option<Range<usize>>,
}

/// One use of a macro.
struct Call {
    index: usize,
    body: List<Lexeme>,
    span: Span,
    /// What the arguments' ranges refer to.
    lexemes: Vec<Lexeme>,
    arguments: SmallVec<[Argument; 6]>,
}

impl Preprocessor<'_> {
    /// The next token, with directives obeyed but macros left alone.
    #[inline]
    pub(super) fn next_raw(&mut self) -> Lexeme {
        while let Some(&lexeme) = self.expansion.pending.last() {
            if matches!(lexeme.kind, Kind::End) {
                return lexeme;
            }
            self.expansion.pending.pop();
            match lexeme.kind {
                Kind::EndOfMacro(index) => self.macros[index as usize].active = false,
                _ => return lexeme,
            }
        }
        self.next_from_file()
    }

    #[inline(never)]
    fn next_from_file(&mut self) -> Lexeme {
        while !self.output.abandoned {
            let lexeme = self.lexer.next(&mut self.lexicon);
            match lexeme.kind {
                _ if self.lexicon.in_directive => return lexeme,
                Kind::Punct(Punct::Hash | Punct::HashHash) if lexeme.starts_line => self.directive(lexeme),
                Kind::End if self.close_file(lexeme.span) => {}
                _ => return lexeme,
            }
        }
        Lexeme::new(Kind::End, Span::NONE)
    }

    /// As [`Self::next_raw`], and quicker where this parenthesis is the file's very next byte.
    #[inline]
    pub(super) fn next_expecting(&mut self, parenthesis: Punct) -> Lexeme {
        if self.expansion.pending.is_empty()
            && !self.output.abandoned
            && let Some(lexeme) = self.lexer.take(parenthesis)
        {
            return lexeme;
        }
        self.next_raw()
    }

    pub(super) fn put_back(&mut self, lexeme: Lexeme) {
        if lexeme.kind != Kind::End {
            self.expansion.pending.push(lexeme);
        }
    }

    pub(super) fn next_expanded(&mut self) -> Lexeme {
        loop {
            let lexeme = self.next_raw();
            if let Some(lexeme) = self.unless_replaced(lexeme) {
                return lexeme;
            }
        }
    }

    /// What a token that was just read stands for, or `None` where its replacement now waits to be read.
    #[inline]
    pub(super) fn unless_replaced(&mut self, lexeme: Lexeme) -> Option<Lexeme> {
        let Kind::Word(name) = lexeme.kind else { return Some(lexeme) };
        match self.meaning(name) {
            Meaning::None => Some(lexeme),
            meaning => self.apply_meaning(lexeme, meaning),
        }
    }

    #[inline(never)]
    fn apply_meaning(&mut self, mut lexeme: Lexeme, meaning: Meaning) -> Option<Lexeme> {
        match meaning {
            Meaning::None => Some(lexeme),
            Meaning::Macro(index) => {
                lexeme.frozen |= self.macros[index as usize].active;
                (lexeme.frozen || !self.expand(index as usize, lexeme)).then_some(lexeme)
            }
            Meaning::HasFeature => Some(Lexeme { kind: self.has_feature(lexeme.span), ..lexeme }),
            Meaning::Pragma => {
                self.pragma_operator(lexeme.span);
                None
            }
            meaning => Some(Lexeme { kind: self.predefined_value(meaning, lexeme.span), ..lexeme }),
        }
    }

    fn predefined_value(&mut self, meaning: Meaning, span: Span) -> Kind {
        let place = || self.sources.locate(span);
        let value = match meaning {
            Meaning::Constant(value) => i64::from(value),
            Meaning::Line => place().map_or(0, |place| place.line.into()),
            Meaning::File => match place() {
                Some(place) if self.follows_c() || self.has_line_names() && place.named => {
                    return Kind::String(self.lexicon.names.intern(place.name));
                }
                place => place.map_or(0, |place| place.string.into()),
            },
            _ => {
                self.expansion.counter += 1;
                i64::from(self.expansion.counter - 1)
            }
        };
        Kind::Number(self.lexicon.names.intern(&value.max(0).to_string()))
    }

    /// DXC's `__has_feature(name)`, after its name.
    fn has_feature(&mut self, span: Span) -> Kind {
        let feature = self.operator_argument(span, "a name");
        let present = feature.is_some_and(|feature| self.word(feature) == Some("hlsl_vk_buffer_pointer"));
        Kind::Number(self.lexicon.names.intern(if present { "1" } else { "0" }))
    }

    /// Reads `(token)`.
    pub(super) fn operator_argument(&mut self, span: Span, what: &str) -> Option<Lexeme> {
        let [open, argument, close] = [(); 3].map(|()| self.next_raw());
        let enclosed = open.is(Punct::LeftParen) && close.is(Punct::RightParen);
        if !enclosed {
            self.error(span, Code::BadDirective, format!("this must be followed by {what} in parentheses"));
        }
        enclosed.then_some(argument)
    }

    /// Replaces a use of a macro. Returns false for a function-like macro's name without arguments.
    fn expand(&mut self, index: usize, name: Lexeme) -> bool {
        let body = self.macros[index].body;
        let Some(parameters) = self.macros[index].parameters else {
            self.replace(
                &mut Call { index, body, span: name.span, lexemes: Vec::new(), arguments: SmallVec::new() },
                name,
            );
            return true;
        };
        let next = self.next_expecting(Punct::LeftParen);
        if !next.is(Punct::LeftParen) {
            self.put_back(next);
            return false;
        }
        let mut call =
            Call { index, body, span: name.span, lexemes: self.expansion.buffer(), arguments: SmallVec::new() };
        if self.collect_arguments(&mut call) {
            // An argument that is dropped must still be well formed.
            for at in 0..parameters.len() {
                if self.parameters[parameters][at].unused {
                    self.expanded_argument(&mut call, at);
                }
            }
            if let Some(shorter) = self.macros[index].body_without_rest
                && self.expanded_argument(&mut call, parameters.len() - 1).is_empty()
            {
                call.body = shorter;
            }
            self.replace(&mut call, name);
        }
        self.expansion.recycle(call.lexemes);
        true
    }

    fn replace(&mut self, call: &mut Call, name: Lexeme) {
        let (&Macro { name: own_name, has_operators, .. }, body) = (&self.macros[call.index], call.body);
        let shift = match (self.bodies[body].first(), self.bodies[body].last()) {
            (Some(first), Some(last)) => self.sources.start_expansion(own_name, first.span.to(last.span), call.span),
            _ => 0,
        };
        let mut replacement = if has_operators { self.expansion.buffer() } else { Vec::new() };
        let length = if has_operators {
            self.substitute(call, shift, &mut replacement);
            replacement.len()
        } else {
            self.expand_arguments(call)
        };
        if self.spend(length.max(body.len()) + call.arguments.len() + 1, call.span) {
            self.macros[call.index].active = true;
            self.expansion.pending.push(Lexeme::new(Kind::EndOfMacro(call.index as u32), Span::NONE));
            if has_operators {
                self.expansion.pending.extend(replacement.iter().rev());
            } else {
                self.put_back_body(call, shift);
            }
            if let Some(first) = self.expansion.pending.last_mut() {
                first.space_before = name.space_before;
            }
        }
        if has_operators {
            self.expansion.recycle(replacement);
        }
    }

    /// Expands the arguments that the body names, in its order, and gives the length of the replacement.
    fn expand_arguments(&mut self, call: &mut Call) -> usize {
        let (mut rest, mut length) = (if call.arguments.is_empty() { List::EMPTY } else { call.body }, call.body.len());
        let parameter = |(at, lexeme): (usize, &Lexeme)| match lexeme.kind {
            Kind::Parameter(index) => Some((at, index as usize)),
            _ => None,
        };
        while let Some((at, index)) = self.bodies[rest].iter().enumerate().find_map(parameter) {
            length = length - 1 + self.expanded_argument(call, index).len();
            rest = rest.slice(at + 1, rest.len());
        }
        length
    }

    /// Puts a body without operators, and the expanded arguments, where they are read next.
    fn put_back_body(&mut self, call: &Call, shift: u32) {
        let pending = &mut self.expansion.pending;
        for lexeme in self.bodies[call.body].iter().rev() {
            let Kind::Parameter(index) = lexeme.kind else {
                pending.push(lexeme.shifted(shift));
                continue;
            };
            let argument = &call.lexemes[call.arguments[index as usize].expanded.clone().unwrap_or_default()];
            pending.extend(argument.iter().rev().copied());
            if let Some(first) = pending.last_mut().filter(|_| !argument.is_empty()) {
                first.space_before = lexeme.space_before;
            }
        }
    }

    /// Counts work against the limits, and says whether to go on.
    #[inline]
    fn spend(&mut self, tokens: usize, span: Span) -> bool {
        self.expansion.tokens_made += tokens;
        if self.expansion.tokens_made > limits::MACRO_TOKENS {
            self.check_limits(tokens, span);
        }
        !self.output.abandoned
    }

    #[cold]
    fn check_limits(&mut self, tokens: usize, span: Span) {
        let bytes = self.sources.bytes_read();
        let held = self.output.tokens.len() + self.expansion.pending.len() + tokens;
        let work = limits::MACRO_TOKENS.saturating_add(bytes.saturating_mul(limits::MACRO_WORK_PER_BYTE));
        if held > limits::MACRO_TOKENS + bytes {
            self.abandon(span, format!("macros expand to more than the limit of {} tokens", limits::MACRO_TOKENS));
        } else if self.expansion.tokens_made > work {
            self.abandon(span, format!("macros expand to more than the limit of {work} tokens for this source"));
        }
    }

    /// Reads up to and including the call's `)`.
    fn collect_arguments(&mut self, call: &mut Call) -> bool {
        let definition = &self.macros[call.index];
        let wanted = definition.parameters.map_or(0, List::len);
        let last_split = if definition.variadic { wanted - 1 } else { usize::MAX };
        let braces_nest = self.lexicon.hlsl && !self.follows_c();
        let (mut parentheses, mut braces, mut start) = (0usize, 0usize, 0);
        loop {
            let mut lexeme = self.next_expecting(Punct::RightParen);
            match lexeme.kind {
                Kind::End => return self.unclosed_call(call),
                Kind::Punct(Punct::LeftParen) => parentheses += 1,
                Kind::Punct(Punct::RightParen) if parentheses > 0 => parentheses -= 1,
                Kind::Punct(Punct::LeftBrace) if braces_nest => braces += 1,
                Kind::Punct(Punct::RightBrace) => braces = braces.saturating_sub(1),
                Kind::Punct(Punct::Comma) if parentheses + braces > 0 || call.arguments.len() == last_split => {}
                Kind::Punct(punct @ (Punct::Comma | Punct::RightParen)) => {
                    call.arguments.push(Argument { written: start..call.lexemes.len(), expanded: None });
                    start = call.lexemes.len();
                    if punct == Punct::Comma {
                        continue;
                    }
                    call.span = call.span.to(lexeme.span);
                    break;
                }
                Kind::Word(name) => {
                    if let Meaning::Macro(index) = self.meaning(name) {
                        lexeme.frozen |= self.macros[index as usize].active;
                    }
                }
                _ => {}
            }
            call.lexemes.push(lexeme);
        }
        self.check_argument_count(call, wanted);
        self.expansion.depth == 0 || self.spend(call.lexemes.len(), call.span)
    }

    fn unclosed_call(&mut self, call: &Call) -> bool {
        if !self.output.abandoned {
            self.expansion.call_cut_short = self.lexicon.in_directive && self.expansion.depth == 0;
            let name = &self.lexicon.names[self.macros[call.index].name];
            self.error(call.span, Code::MacroCall, format!("this call of the macro `{name}` has no closing `)`"));
        }
        false
    }

    fn check_argument_count(&mut self, call: &mut Call, wanted: usize) {
        let (definition, given) = (&self.macros[call.index], call.arguments.len());
        let omits_the_rest = definition.variadic && given + 1 == wanted;
        // The C++ that GLSL refers to leaves an empty argument undefined, and `M()` is read as having none.
        let given = if !self.lexicon.hlsl && given == 1 && call.lexemes.is_empty() { 0 } else { given };
        if given != wanted && !omits_the_rest && !(wanted == 0 && given == 1 && call.lexemes.is_empty()) {
            let (name, plural) = (&self.lexicon.names[definition.name], if wanted == 1 { "" } else { "s" });
            let message = format!("the macro `{name}` takes {wanted} argument{plural}, not {given}");
            self.lexicon
                .diagnostics
                .error(call.span, Code::MacroCall, message)
                .label(definition.span, "its definition");
            self.spend(wanted, call.span);
        }
        if call.arguments.len() != wanted {
            call.arguments.resize(wanted, Argument::default());
        }
    }

    /// The argument with its own macros replaced.
    #[inline]
    fn expanded_argument(&mut self, call: &mut Call, index: usize) -> Range<usize> {
        call.arguments[index].expanded.clone().unwrap_or_else(|| self.expand_argument(call, index))
    }

    fn expand_argument(&mut self, call: &mut Call, index: usize) -> Range<usize> {
        let written = call.arguments[index].written.clone();
        let has_macros = call.lexemes[written.clone()].iter().any(|lexeme| match lexeme.kind {
            Kind::Word(name) => !matches!(self.meaning(name), Meaning::None),
            _ => false,
        });
        let mut expanded = written.clone();
        if has_macros && self.check_nesting(self.expansion.depth, call.span, "macro calls") {
            self.expansion.depth += 1;
            self.expansion.pending.push(Lexeme::new(Kind::End, call.span));
            self.expansion.pending.extend(call.lexemes[written].iter().rev());
            expanded.start = call.lexemes.len();
            loop {
                let lexeme = self.next_raw();
                match self.unless_replaced(lexeme) {
                    Some(Lexeme { kind: Kind::End, .. }) => break,
                    Some(lexeme) => call.lexemes.push(lexeme),
                    None => {}
                }
            }
            expanded.end = call.lexemes.len();
            self.expansion.pending.pop();
            self.expansion.depth -= 1;
        }
        call.arguments[index].expanded = Some(expanded.clone());
        expanded
    }

    /// Makes the replacement of a macro that has `#` or `##`.
    fn substitute(&mut self, call: &mut Call, shift: u32, replacement: &mut Vec<Lexeme>) {
        let length = call.body.len();
        // Where the tokens of the operand to the left of a `##` start.
        let mut left = 0;
        let mut at = 0;
        while at < length && replacement.len() <= limits::MACRO_TOKENS && !self.output.abandoned {
            let lexeme = self.body_lexeme(call, at, shift);
            let start = replacement.len();
            if lexeme.is(Punct::HashHash) {
                if at == 0 {
                    self.error(lexeme.span, Code::MacroSyntax, "`##` cannot start a macro");
                }
                at = self.operand(call, at + 1, shift, replacement);
                self.paste(call, replacement, left..start, at - 1, lexeme.span);
            } else {
                left = start;
                at = self.operand(call, at, shift, replacement);
            }
        }
    }

    fn body_lexeme(&self, call: &Call, at: usize, shift: u32) -> Lexeme {
        self.bodies[call.body][at].shifted(shift)
    }

    /// Appends what the body's token `at` stands for, and returns the index of the next.
    #[inline]
    fn operand(&mut self, call: &mut Call, at: usize, shift: u32, replacement: &mut Vec<Lexeme>) -> usize {
        let lexeme = self.body_lexeme(call, at, shift);
        let body = &self.bodies[call.body];
        let kind_at = |at: usize| body.get(at).map(|next| next.kind);
        match lexeme.kind {
            Kind::Parameter(index) => {
                let is_paste = |at: usize| matches!(kind_at(at), Some(Kind::Punct(Punct::HashHash)));
                let pasted = is_paste(at.wrapping_sub(1)) || is_paste(at + 1);
                // glslang expands the operands of `##` in HLSL, as FXC does.
                let range = if pasted
                    && (!self.lexicon.hlsl || self.follows_c() && !self.input.settings.hlsl.legacy_macro_expansion)
                {
                    call.arguments[index as usize].written.clone()
                } else {
                    self.expanded_argument(call, index as usize)
                };
                let start = replacement.len();
                replacement.extend_from_slice(&call.lexemes[range]);
                if let Some(first) = replacement.get_mut(start) {
                    first.space_before = lexeme.space_before;
                }
            }
            Kind::Punct(Punct::Hash) if let Some(Kind::Parameter(index)) = kind_at(at + 1) => {
                replacement.push(Lexeme { kind: self.stringize(call, index as usize), ..lexeme });
                return at + 2;
            }
            _ => replacement.push(lexeme),
        }
        at + 1
    }

    /// GLSL has no rule for `#`, so there it is glslang's: the argument is expanded, and strings lose their quotes.
    fn stringize(&mut self, call: &mut Call, index: usize) -> Kind {
        let hlsl = self.lexicon.hlsl;
        let range = if hlsl { call.arguments[index].written.clone() } else { self.expanded_argument(call, index) };
        let mut text = String::new();
        for lexeme in &call.lexemes[range] {
            let start = text.len();
            if lexeme.space_before && !text.is_empty() {
                text.push(' ');
            }
            match lexeme.kind {
                Kind::String(name) if !hlsl => text.push_str(&self.lexicon.names[name]),
                _ => self.spell(lexeme, &mut text),
            }
            if !self.spend(text.len() - start, call.span) {
                break;
            }
        }
        Kind::String(self.lexicon.names.intern(&text))
    }

    /// Joins the last token of `left` with the one after it. `right_at` is the right operand's place in the body.
    fn paste(&mut self, call: &Call, replacement: &mut Vec<Lexeme>, left: Range<usize>, right_at: usize, span: Span) {
        let seam = left.end;
        if left.is_empty() {
            return;
        }
        let definition = &self.macros[call.index];
        let rest = Kind::Parameter((call.arguments.len() as u32).wrapping_sub(1));
        if definition.variadic
            && self.bodies[call.body][right_at].kind == rest
            && replacement[seam - 1].is(Punct::Comma)
        {
            // `, ## __VA_ARGS__` drops the comma when nothing follows it.
            if seam == replacement.len() {
                replacement.pop();
            }
            return;
        }
        let Some(right) = replacement.get(seam) else { return };
        let mut text = std::mem::take(&mut self.expansion.pasted);
        text.clear();
        self.spell(&replacement[seam - 1], &mut text);
        self.spell(right, &mut text);
        self.join(&text, replacement, seam, span);
        self.expansion.pasted = text;
    }

    /// Puts the token that `text` spells in the place of the two that meet at `seam`.
    fn join(&mut self, text: &str, replacement: &mut Vec<Lexeme>, seam: usize, span: Span) {
        if !self.spend(text.len() / 8, span) {
            return;
        }
        if text.len() > TOKEN_BYTES {
            self.error(span, Code::Limit, format!("`##` makes a token longer than the limit of {TOKEN_BYTES}"));
            replacement.remove(seam);
            return;
        }
        match scan(text, self.lexicon.hlsl, self.lexicon.names) {
            (kind, length) if length == text.len() => {
                replacement[seam - 1] = Lexeme { kind, frozen: false, span, ..replacement[seam - 1] };
            }
            // Shaders for Direct3D paste freely, as in `object.##member`, and expect the tokens to stay apart.
            _ if self.lexicon.hlsl => return,
            _ => {
                self.error(span, Code::InvalidPaste, format!("`##` makes `{text}`, which is not one token"));
            }
        }
        replacement.remove(seam);
    }
}
