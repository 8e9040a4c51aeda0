//! Directives: dispatch, conditional groups, `#line`, `#extension` and `#pragma`.

use super::lexer::{Kind, Lexeme, scan};
use super::{Behavior, Directive, Preprocessor, Punct, Token, TokenKind};
use crate::base::Name;
use crate::diag::Code;
use crate::source::{LineMark, LineName, Span};
use crate::target::{Extension, Stage};

/// An open `#if`.
pub struct Conditional {
    pub span: Span,
    /// No later group of it can be chosen.
    decided: bool,
    /// Its current group is being read, not skipped.
    reading: bool,
    seen_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    NotDefined,
}

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` starts, and passes any groups that it skips.
    pub(super) fn directive(&mut self, hash: Lexeme) {
        self.lexicon.in_directive = true;
        // Most directives are this one.
        if hash.is(Punct::Hash) && self.lexer.eat(b"define ") {
            self.define();
        } else {
            let name = if hash.is(Punct::Hash) { self.next_raw() } else { hash };
            self.dispatch(name, hash.span.to(name.span));
        }
        self.finish_line();
        while self.conditionals.last().is_some_and(|conditional| !conditional.reading) && !self.output.abandoned {
            let Some(hash) = self.lexer.skip_to_directive(&mut self.lexicon) else { break };
            let name = self.next_raw();
            self.conditional_directive(name, hash.to(name.span));
            self.finish_line();
        }
        self.lexicon.in_directive = false;
    }

    fn dispatch(&mut self, name: Lexeme, span: Span) {
        let glsl = !self.lexicon.hlsl;
        match self.word(name) {
            Some("define") => self.define(),
            Some("undef") => self.undefine(),
            Some("include") => self.include(span),
            Some("line") => self.line(span),
            Some("pragma") => self.pragma(span),
            Some("version") if glsl => self.version_directive(span),
            Some("extension") if glsl => self.extension(span),
            // Files that are shared with GLSL builds have them.
            Some("extension") if !self.follows_c() => {}
            Some("error") => {
                let message = self.message("#error");
                self.error(span, Code::ErrorDirective, message);
            }
            Some("warning") if !glsl => {
                let message = self.message("#warning");
                self.lexicon.diagnostics.warning(span, Code::WarningDirective, message);
            }
            // The marks that a C preprocessor leaves: `# 12 "file" 2`.
            None if !glsl && matches!(name.kind, Kind::Number(_)) => {
                self.put_back(name);
                self.line_mark(span);
            }
            _ => {
                if name.kind == Kind::End || self.conditional_directive(name, span) {
                    return;
                }
                let mut text = String::new();
                self.spell(&name, &mut text);
                self.error(span, Code::UnknownDirective, format!("`#{text}` is not a directive"));
            }
        }
    }

    fn message(&mut self, directive: &str) -> String {
        let mut text = String::new();
        self.lexer.skip_line(&mut self.lexicon, Some(&mut text));
        if text.trim().is_empty() { directive.into() } else { text.trim().into() }
    }

    /// Drops what is left of the directive.
    pub(super) fn finish_line(&mut self) {
        while !self.expansion.pending.is_empty() && self.next_raw().kind != Kind::End {}
        if !std::mem::take(&mut self.includes.just_opened) {
            self.lexer.skip_line(&mut self.lexicon, None);
        }
        // The call's remainder would only be a syntax error.
        if std::mem::take(&mut self.expansion.call_cut_short)
            && let Some(next_line) = self.lexer.join_next_line()
        {
            self.error(next_line, Code::MacroCall, "this line is taken as the rest of the directive").follow_on(true);
            self.lexer.skip_line(&mut self.lexicon, None);
        }
    }

    pub(super) fn expect_line_end(&mut self, directive: &str) -> bool {
        let next = self.next_raw();
        if next.kind != Kind::End {
            let message = format!("`{directive}` is complete before this");
            if self.follows_c() {
                self.lexicon.diagnostics.warning(next.span, Code::BadDirective, message);
            } else {
                self.lexicon.relaxable_error(next.span, Code::BadDirective, &message);
            }
        }
        next.kind == Kind::End
    }

    pub(super) fn expect_name(&mut self, directive: &str) -> Option<(Name, Span)> {
        let next = self.next_raw();
        let Kind::Word(name) = next.kind else {
            self.error(next.span, Code::BadDirective, format!("`{directive}` must be followed by a name"));
            return None;
        };
        Some((name, next.span))
    }

    /// Handles `#if` and its kin, in a group that is read or skipped. Returns false for any other name.
    fn conditional_directive(&mut self, name: Lexeme, span: Span) -> bool {
        match self.word(name) {
            Some("if") => self.open_conditional(Test::Expression, span),
            Some("ifdef") => self.open_conditional(Test::Defined, span),
            Some("ifndef") => self.open_conditional(Test::NotDefined, span),
            Some("elif") => self.next_group("#elif", span),
            Some("else") => self.next_group("#else", span),
            Some("endif") => {
                if self.in_conditional("#endif", span) {
                    self.conditionals.pop();
                    self.close_guard();
                }
                self.expect_line_end("#endif");
            }
            _ => return false,
        }
        true
    }

    fn open_conditional(&mut self, test: Test, span: Span) {
        if self.check_nesting(self.conditionals.len(), span, "`#if` directives") {
            let skipping = self.conditionals.last().is_some_and(|outer| !outer.reading);
            let reading = !skipping && self.test(test, span);
            self.conditionals.push(Conditional { span, decided: skipping || reading, reading, seen_else: false });
        }
    }

    /// A test with an error counts as true, so that the group's own errors are found.
    fn test(&mut self, test: Test, span: Span) -> bool {
        if test == Test::Expression {
            let value = self.evaluate();
            if value.is_some() {
                self.expect_line_end("#if");
            }
            return value != Some(0);
        }
        let directive = if test == Test::Defined { "#ifdef" } else { "#ifndef" };
        let Some((name, _)) = self.expect_name(directive) else { return true };
        self.expect_line_end(directive);
        if test == Test::NotDefined {
            self.includes.note_ifndef(name, span);
        }
        self.is_defined(name) == (test == Test::Defined)
    }

    fn in_conditional(&mut self, directive: &str, span: Span) -> bool {
        let open = self.conditionals.len() > self.includes.outer_conditionals();
        if !open {
            self.error(span, Code::UnmatchedDirective, format!("this `{directive}` has no `#if`"));
        }
        open
    }

    fn next_group(&mut self, directive: &str, span: Span) {
        if !self.in_conditional(directive, span) {
            return;
        }
        let top = self.conditionals.len() - 1;
        self.includes.end_group(top);
        let Conditional { span: opening, decided, seen_else, .. } = self.conditionals[top];
        if seen_else {
            let message = format!("`{directive}` cannot follow `#else`");
            self.error(span, Code::UnmatchedDirective, message).label(opening, "the conditional starts here");
        }
        let is_else = directive == "#else";
        if is_else {
            self.expect_line_end(directive);
        }
        let reading = !decided && (is_else || self.test(Test::Expression, span));
        self.conditionals[top] =
            Conditional { span: opening, decided: decided || reading, reading, seen_else: seen_else || is_else };
    }

    /// Whether `#line` and `__FILE__` deal in names as well as numbers.
    pub(super) fn has_line_names(&self) -> bool {
        self.lexicon.hlsl
            || self.input.settings.glsl.implicit_includes
            || self.extensions.contains(Extension::GL_GOOGLE_cpp_style_line_directive)
    }

    fn line(&mut self, span: Span) {
        let errors = self.lexicon.diagnostics.error_count();
        self.line_mark(span);
        if errors == self.lexicon.diagnostics.error_count() {
            self.expect_line_end("#line");
        }
    }

    fn line_mark(&mut self, span: Span) {
        self.lexicon.raw_strings = true;
        let mark = self.read_line_mark(span);
        self.lexicon.raw_strings = false;
        if let Some(mark) = mark.filter(|_| !self.input.settings.hlsl.ignore_line_directives) {
            // A comment may carry the directive over several lines, so look for its end.
            let mut ahead = self.lexer.clone();
            ahead.skip_line(&mut self.lexicon, None);
            self.sources.mark_line(LineMark { start: ahead.next_line(), ..mark });
        }
    }

    fn read_line_mark(&mut self, span: Span) -> Option<LineMark> {
        let line = self.evaluate()? as i32;
        // Before GLSL 330 the number is that of the directive's own line.
        let line = line.wrapping_add(i32::from(!self.output.version.at_least(330, 100)));
        let place = self.sources.locate(span)?;
        let mut mark = LineMark { start: 0, line, string: place.string, name: self.sources.line_name(span) };
        let next = self.next_expanded();
        match next.kind {
            Kind::End => {}
            Kind::String(name) => {
                if !self.has_line_names() {
                    self.error(next.span, Code::NeedsExtension, "a file name in `#line` needs an extension")
                        .help("add `#extension GL_GOOGLE_cpp_style_line_directive : enable`");
                }
                mark.name = LineName::Given(self.lexicon.names[name].into());
            }
            _ => {
                self.put_back(next);
                mark.string = self.evaluate()? as i32;
                mark.name = LineName::Number;
            }
        }
        Some(mark)
    }

    fn extension(&mut self, span: Span) {
        let Some((name, name_span)) = self.expect_name("#extension") else { return };
        let (colon, word) = (self.next_raw(), self.next_raw());
        let behavior = Behavior::ALL.into_iter().find(|behavior| Some(behavior.text()) == self.word(word));
        let (true, Some(behavior)) = (colon.is(Punct::Colon), behavior) else {
            let at = if colon.is(Punct::Colon) { word.span } else { colon.span };
            self.error(at, Code::BadDirective, "expected `:` and then `require`, `enable`, `warn` or `disable`");
            return;
        };
        self.expect_line_end("#extension");
        self.note_extension(name, behavior);
        self.hand_over(Directive::Extension { name, behavior, span: name_span }, span);
    }

    fn note_extension(&mut self, name: Name, behavior: Behavior) {
        let (text, on) = (&self.lexicon.names[name], behavior != Behavior::Disable);
        match Extension::from_name(text) {
            Some(extension) => {
                self.extensions.set(extension, on);
                if extension == Extension::GL_GOOGLE_include_directive {
                    self.extensions.set(Extension::GL_GOOGLE_cpp_style_line_directive, on);
                }
            }
            None if text == "all" => Extension::ALL.iter().for_each(|&extension| self.extensions.set(extension, on)),
            None => {}
        }
        self.allow_continuation();
    }

    pub(super) fn allow_continuation(&mut self) {
        self.lexicon.continuation = self.output.version.at_least(420, 300)
            || self.extensions.contains(Extension::GL_ARB_shading_language_420pack);
    }

    fn hand_over(&mut self, directive: Directive, span: Span) {
        self.output.tokens.push(Token { kind: TokenKind::Directive(self.output.directives.len() as u32), span });
        self.output.directives.push(directive);
    }

    fn pragma(&mut self, span: Span) {
        let (mut tokens, mut expands) = (Vec::new(), false);
        loop {
            let lexeme = if expands { self.next_expanded() } else { self.next_raw() };
            match lexeme.kind {
                Kind::End => return self.obey_pragma(tokens, span),
                // The one pragma whose argument may be a macro.
                Kind::Word(name) if tokens.is_empty() && self.lexicon.hlsl => {
                    expands = &self.lexicon.names[name] == "pack_matrix";
                }
                _ => {}
            }
            tokens.extend(lexeme.token());
        }
    }

    /// HLSL's `_Pragma("text")`, after its name.
    pub(super) fn pragma_operator(&mut self, span: Span) {
        let Some(string) = self.operator_argument(span, "a string") else { return };
        let Kind::String(text) = string.kind else {
            self.error(string.span, Code::BadDirective, "`_Pragma` takes a string");
            return;
        };
        let text = self.lexicon.names[text].to_owned();
        let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
        while !rest.is_empty() {
            let (kind, length) = scan(rest, true, self.lexicon.names);
            tokens.extend(Lexeme::new(kind, string.span).token());
            rest = rest[length..].trim_start();
        }
        self.obey_pragma(tokens, span);
    }

    fn obey_pragma(&mut self, tokens: Vec<Token>, span: Span) {
        let word = |index: usize| match tokens.get(index)?.kind {
            TokenKind::Word(name) => Some(&self.lexicon.names[name]),
            _ => None,
        };
        match word(0) {
            Some("once") => {
                self.includes.read_once(self.input.file);
                if self.includes.is_nested() {
                    return;
                }
            }
            Some("shader_stage") => match (word(2).and_then(Stage::from_glslc_name), self.output.pragma_stage) {
                (Some(stage), Some(earlier)) if stage != earlier => {
                    self.error(span, Code::ShaderStage, "an earlier `#pragma shader_stage` names another stage");
                }
                (Some(stage), _) => self.output.pragma_stage = Some(stage),
                (None, _) if self.input.heeds_pragma => {
                    self.error(span, Code::ShaderStage, "expected a stage, as in `#pragma shader_stage(fragment)`");
                }
                (None, _) => {}
            },
            _ => {}
        }
        self.hand_over(Directive::Pragma { tokens, span }, span);
    }
}
