//! The macro table: `#define` and `#undef`.

use super::lexer::{Kind, Lexeme};
use super::predefined::may_be_predefined;
use super::{Preprocessor, Punct};
use crate::base::{Id, List, Name};
use crate::diag::Code;
use crate::source::Span;
use crate::target::Extension;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    None,
    /// An index into the definitions.
    Macro(u32),
    /// A predefined number.
    Constant(u32),
    /// `__LINE__`
    Line,
    /// `__FILE__`
    File,
    /// `__COUNTER__`
    Counter,
    /// `__has_feature` and `__has_extension`
    HasFeature,
    /// `_Pragma`
    Pragma,
}

pub struct Macro {
    pub name: Name,
    pub span: Span,
    /// `None` for an object-like macro.
    pub parameters: Option<List<Parameter>>,
    /// The last parameter takes all remaining arguments.
    pub variadic: bool,
    pub body: List<Lexeme>,
    /// If the body has `__VA_OPT__(...)`, what it is when the last parameter gets no tokens.
    pub body_without_rest: Option<List<Lexeme>>,
    /// The body has a `#` or `##` operator.
    pub has_operators: bool,
    /// Its replacement is being read.
    pub active: bool,
}

/// So many parameters are searched one by one.
const FEW: usize = 8;

type Parameters = smallvec::SmallVec<[Parameter; FEW]>;

#[derive(Clone, Copy)]
pub struct Parameter {
    name: Name,
    /// A GLSL body never names it.
    pub unused: bool,
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn meaning(&mut self, name: Name) -> Meaning {
        self.meanings.get(name.index()).copied().unwrap_or_else(|| self.first_meaning(name))
    }

    #[inline(never)]
    fn first_meaning(&mut self, name: Name) -> Meaning {
        while self.meanings.len() <= name.index() {
            let (names, next) = (&self.lexicon.names, Name::new(self.meanings.len()));
            let meaning =
                if may_be_predefined(names.bytes(next)) { self.predefined(&names[next]) } else { Meaning::None };
            self.meanings.push(meaning);
        }
        self.meanings[name.index()]
    }

    /// How a redefinition differs, if it does.
    fn difference(&self, old: &Macro, new: &Macro) -> Option<&'static str> {
        let head = |it: &Macro| (it.parameters.is_some(), it.variadic);
        let names = |it: &Macro| self.parameters[it.parameters.unwrap_or(List::EMPTY)].iter().map(|it| it.name);
        let meaning = |lexeme: &Lexeme| match lexeme.kind {
            Kind::Number(name) => (None, &self.lexicon.names[name], lexeme.space_before),
            kind => (Some(kind), "", lexeme.space_before),
        };
        let text = |it: &Macro| self.bodies[it.body].iter().map(meaning);
        if head(old) != head(new) || names(old).ne(names(new)) {
            Some("parameters")
        } else {
            text(old).ne(text(new)).then_some("text")
        }
    }

    pub(super) fn is_defined(&mut self, name: Name) -> bool {
        self.meaning(name) != Meaning::None || self.lexicon.hlsl && &self.lexicon.names[name] == "__has_include"
    }

    pub(super) fn define(&mut self) {
        let Some((name, span)) = self.macro_name("#define") else { return };
        let (parameters, body) = (None, List::EMPTY);
        let mut definition = Macro {
            name,
            span,
            parameters,
            variadic: false,
            body,
            body_without_rest: None,
            has_operators: false,
            active: false,
        };
        let (mut next, mut well_formed) = (self.next_expecting(Punct::LeftParen), true);
        if next.is(Punct::LeftParen) && !next.space_before {
            let mut parameters = Parameters::new();
            well_formed = self.read_parameters(&mut definition, &mut parameters);
            definition.parameters = Some(self.parameters.add(parameters.iter().copied()));
            next = if well_formed { self.next_raw() } else { next };
        } else if next.kind != Kind::End && !next.space_before {
            self.lexicon.diagnostics.warning(next.span, Code::MacroSyntax, "a space should follow the macro's name");
        }
        let parameters = definition.parameters.unwrap_or(List::EMPTY);
        if well_formed {
            definition.body = self.read_body(Lexeme { space_before: false, ..next }, parameters);
            self.check_operators(&mut definition);
            self.split_optional_parts(&mut definition);
            self.install(definition);
        }
        for parameter in self.parameters[parameters].iter().skip(FEW) {
            self.parameter_indices.remove(&parameter.name);
        }
    }

    /// Makes the two bodies of a macro that uses `__VA_OPT__`: with what its parentheses hold, and without.
    fn split_optional_parts(&mut self, definition: &mut Macro) {
        let Some(marker) = definition.variadic.then(|| self.lexicon.names.find("__VA_OPT__")).flatten() else { return };
        let (mut long, mut short) = (Vec::new(), Vec::<Lexeme>::new());
        let (mut rest, length) = (self.bodies[definition.body].iter().copied().peekable(), definition.body.len());
        while let Some(lexeme) = rest.next() {
            if lexeme.kind != Kind::Word(marker) || rest.next_if(|next| next.is(Punct::LeftParen)).is_none() {
                long.push(lexeme);
                short.push(lexeme);
                continue;
            }
            let mut depth = 1;
            long.extend(rest.by_ref().take_while(|inner| {
                depth += i32::from(inner.is(Punct::LeftParen)) - i32::from(inner.is(Punct::RightParen));
                depth > 0
            }));
            // Pasting with nothing leaves the other operand as it is.
            if short.pop_if(|last| last.is(Punct::HashHash)).is_none() {
                long.extend(rest.next_if(|next| next.is(Punct::HashHash)));
            }
        }
        if long.len() < length {
            long.pop_if(|last| last.is(Punct::HashHash));
            (definition.body, definition.body_without_rest) = (self.bodies.add(long), Some(self.bodies.add(short)));
        }
    }

    fn read_body(&mut self, first: Lexeme, parameters: List<Parameter>) -> List<Lexeme> {
        let (mut body, mut after_paste) = (self.bodies.add([]), false);
        // Taken apart, so that the parts stay in registers.
        let Lexeme { mut kind, mut span, mut space_before, .. } = first;
        while !matches!(kind, Kind::End) {
            if let Kind::Word(word) = kind
                && let Some(index) = self.parameter_index(&self.parameters[parameters], word)
            {
                kind = Kind::Parameter(index);
                self.parameters[parameters][index as usize].unused = false;
            }
            // A run of `##` pastes once.
            if !(std::mem::replace(&mut after_paste, matches!(kind, Kind::Punct(Punct::HashHash))) && after_paste) {
                self.bodies.lengthen(&mut body, Lexeme { space_before, ..Lexeme::new(kind, span) });
            }
            Lexeme { kind, span, space_before, .. } = self.lexer.next(&mut self.lexicon);
        }
        body
    }

    #[inline]
    fn parameter_index(&self, parameters: &[Parameter], name: Name) -> Option<u32> {
        let early = (0..).zip(parameters).take(FEW).find(|(_, parameter)| parameter.name == name);
        early.map(|(index, _)| index).or_else(|| self.parameter_indices.get(&name).copied())
    }

    pub(super) fn undefine(&mut self) {
        if let Some((name, _)) = self.macro_name("#undef") {
            self.meaning(name);
            self.meanings[name.index()] = Meaning::None;
            self.expect_line_end("#undef");
        }
    }

    fn macro_name(&mut self, directive: &str) -> Option<(Name, Span)> {
        let (name, span) = self.expect_name(directive)?;
        let text = &self.lexicon.names[name];
        if text == "defined" {
            self.error(span, Code::ReservedMacro, "`defined` cannot be the name of a macro");
            return None;
        }
        if self.lexicon.hlsl || self.extensions.contains(Extension::GL_EXT_spirv_intrinsics) {
            return Some((name, span));
        }
        let version = self.output.version;
        if text.starts_with("GL_") {
            self.error(span, Code::ReservedMacro, "macro names that start with `GL_` are reserved");
        } else if version.at_least(0, 300) && matches!(text, "__LINE__" | "__FILE__" | "__VERSION__") {
            self.error(span, Code::ReservedMacro, format!("`{directive}` cannot change a predefined macro"));
            return None;
        } else if text.as_bytes().array_windows().any(|pair| pair == b"__") {
            let message = "macro names that contain `__` are reserved";
            if version.is_es() && version.number < 300 {
                self.lexicon.relaxable_error(span, Code::ReservedMacro, message);
            } else {
                self.lexicon.diagnostics.warning(span, Code::ReservedMacro, message);
            }
        }
        Some((name, span))
    }

    /// Reads the list after its `(`.
    fn read_parameters(&mut self, definition: &mut Macro, names: &mut Parameters) -> bool {
        let mut next = self.next_raw();
        while !(names.is_empty() && next.is(Punct::RightParen)) {
            let name = match next.kind {
                Kind::Word(name) => name,
                Kind::Punct(Punct::Ellipsis) if self.lexicon.hlsl => {
                    definition.variadic = true;
                    self.lexicon.names.intern("__VA_ARGS__")
                }
                _ => {
                    let note = next.is(Punct::Ellipsis).then(|| "GLSL has no variadic macros".into());
                    self.error(next.span, Code::MacroSyntax, "expected the name of a macro parameter")
                        .notes
                        .extend(note);
                    return false;
                }
            };
            if self.parameter_index(names, name).is_some() {
                self.error(next.span, Code::MacroSyntax, "the macro already has a parameter of this name");
                return false;
            }
            if names.len() >= FEW {
                self.parameter_indices.insert(name, names.len() as u32);
            }
            names.push(Parameter { name, unused: !self.lexicon.hlsl });
            next = self.next_expecting(Punct::RightParen);
            if next.is(Punct::Ellipsis) && self.lexicon.hlsl && !definition.variadic {
                definition.variadic = true;
                next = self.next_raw();
            }
            if next.is(Punct::RightParen) {
                break;
            }
            if !next.is(Punct::Comma) || definition.variadic {
                self.error(next.span, Code::MacroSyntax, "expected `)` after the macro's parameters");
                return false;
            }
            next = self.next_raw();
        }
        true
    }

    /// Checks where `#` and `##` stand. A misplaced one is dropped, so that uses of the macro give no further errors.
    fn check_operators(&mut self, definition: &mut Macro) {
        let stringizes = definition.parameters.is_some() || !self.lexicon.hlsl;
        let is_operator = |lexeme: &Lexeme| lexeme.is(Punct::HashHash) || stringizes && lexeme.is(Punct::Hash);
        if !self.bodies[definition.body].iter().any(is_operator) {
            return;
        }
        let body = self.bodies[definition.body].to_vec();
        for (index, lexeme) in body.iter().enumerate().filter(|(_, lexeme)| is_operator(lexeme)) {
            definition.has_operators = true;
            if lexeme.is(Punct::HashHash) {
                self.check_operator_version(lexeme.span, "##");
            }
            let next = body.get(index + 1).map(|next| next.kind);
            let fault = match (lexeme.is(Punct::Hash), next) {
                (true, Some(Kind::Parameter(_))) => {
                    self.check_operator_version(lexeme.span, "#");
                    continue;
                }
                (true, _) => "`#` must be followed by a parameter of the macro",
                (false, None) => "`##` cannot end a macro",
                (false, Some(Kind::Punct(Punct::Hash))) if !self.lexicon.hlsl => "`#` cannot directly follow `##`",
                // One at the start is reported where the macro is used.
                (false, _) => continue,
            };
            self.error(lexeme.span, Code::MacroSyntax, fault);
            definition.body = self.bodies.add(body.iter().filter(|lexeme| !is_operator(lexeme)).copied());
            break;
        }
    }

    fn check_operator_version(&mut self, span: Span, operator: &str) {
        if !self.lexicon.hlsl && !self.output.version.at_least(130, 0) {
            self.error(span, Code::NeedsVersion, format!("the `{operator}` operator needs desktop GLSL 130 or later"));
        }
    }

    fn install(&mut self, definition: Macro) {
        if let Meaning::Macro(index) = self.meaning(definition.name) {
            let earlier = &self.macros[index as usize];
            let Some(difference) = self.difference(earlier, &definition) else { return };
            let name = &self.lexicon.names[definition.name];
            let message = format!("the macro `{name}` is defined again with different {difference}");
            let diagnostic = if self.follows_c() {
                self.lexicon.diagnostics.warning(definition.span, Code::MacroRedefined, message)
            } else {
                self.lexicon.diagnostics.error(definition.span, Code::MacroRedefined, message)
            };
            diagnostic.label(earlier.span, "the earlier definition");
        }
        self.meanings[definition.name.index()] = Meaning::Macro(self.macros.len() as u32);
        self.macros.push(definition);
    }
}
