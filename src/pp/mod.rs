//! The lexer and preprocessor, with a dialect for each language.

mod condition;
mod define;
mod directive;
mod expand;
mod headers;
mod include;
mod lexer;
mod number;
mod predefined;
mod print;
mod token;
mod version;

pub use number::{Number, NumberValue, Suffix, number};
pub use print::print;
pub use token::*;

use self::define::{Macro, Meaning, Parameter};
use self::lexer::{Kind, Lexeme, Lexer, Lexicon};
use self::predefined::may_be_predefined;
use crate::base::{HashMap, Id, Lists, Name, Names, limits};
use crate::diag::{Code, Diagnostic, Diagnostics};
use crate::source::{FileId, Includer, Sources, Span};
use crate::target::{ExtensionSet, HlslFlavor, Language, Settings, Stage};

/// One unit to preprocess.
pub struct Input<'a> {
    pub file: FileId,
    pub language: Language,
    /// `None` where the source may still name it.
    pub stage: Option<Stage>,
    /// Whether `#pragma shader_stage` overrides `stage`, and so has to be right.
    pub heeds_pragma: bool,
    pub settings: &'a Settings,
    pub include: Option<Includer<'a>>,
    /// The limit on nested conditionals, macro calls and operators.
    pub nesting: usize,
}

pub fn preprocess(
    input: Input,
    names: &mut Names,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Preprocessed {
    let lexicon = Lexicon {
        names,
        diagnostics,
        hlsl: input.language == Language::Hlsl,
        continuation: true,
        relaxed: input.settings.glsl.relaxed_errors,
        in_directive: false,
        raw_strings: false,
    };
    let lexer = Lexer::new(sources.file(input.file).clone(), 0);
    let mut preprocessor = Preprocessor {
        input,
        lexicon,
        sources,
        lexer,
        output: Preprocessed::default(),
        includes: include::Includes::default(),
        conditionals: Vec::new(),
        extensions: ExtensionSet::default(),
        meanings: Vec::new(),
        macros: Vec::new(),
        bodies: Lists::default(),
        parameters: Lists::default(),
        parameter_indices: HashMap::default(),
        expansion: expand::State::default(),
    };
    preprocessor.run();
    preprocessor.output
}

struct Preprocessor<'a> {
    input: Input<'a>,
    lexicon: Lexicon<'a>,
    sources: &'a mut Sources,
    /// Reads the innermost file.
    lexer: Lexer,
    output: Preprocessed,
    includes: include::Includes,
    conditionals: Vec<directive::Conditional>,
    /// Those that are on. Only a few change how preprocessing works.
    extensions: ExtensionSet,
    /// Indexed by name, and filled in as names appear.
    meanings: Vec<Meaning>,
    /// Every definition so far. One that is replaced stays, as an expansion may still be using it.
    macros: Vec<Macro>,
    bodies: Lists<Lexeme>,
    parameters: Lists<Parameter>,
    /// Of the macro being defined, if it has many.
    parameter_indices: HashMap<Name, u32>,
    expansion: expand::State,
}

impl Preprocessor<'_> {
    /// Makes room for what a file of this size usually gives, since growing would copy it.
    fn reserve_for(&mut self, file: FileId) {
        let bytes = self.sources.file(file).text.len().min(limits::SOURCE_BYTES / 8);
        self.output.tokens.reserve(bytes / 4);
        if bytes > limits::LONG_INPUT {
            self.lexicon.names.reserve(bytes);
        }
    }

    fn run(&mut self) {
        self.reserve_for(self.input.file);
        if self.open_main_file() {
            self.decide_version();
            self.open_preamble();
        }
        let end = loop {
            let lexeme = self.pass_plain_tokens().unwrap_or_else(|| self.next_raw());
            let Some(lexeme) = self.unless_replaced(lexeme) else { continue };
            match lexeme.token() {
                Some(token) if token.kind == TokenKind::End => break token,
                Some(token) => self.output.tokens.push(token),
                None => self.report_stray(lexeme),
            }
        };
        self.output.tokens.push(end);
        self.check_stage();
    }

    /// Most tokens need no preprocessing, and go straight from a macro's replacement or the file to the output.
    /// Gives the next token if it has already been read.
    fn pass_plain_tokens(&mut self) -> Option<Lexeme> {
        while let Some(lexeme) = self.expansion.pending.last() {
            match (lexeme.kind, lexeme.token()) {
                (Kind::EndOfMacro(index), _) => self.macros[index as usize].active = false,
                (Kind::Word(name), _) if self.meanings.get(name.index()) != Some(&Meaning::None) => return None,
                (_, Some(token)) => self.output.tokens.push(token),
                (_, None) => return None,
            }
            self.expansion.pending.pop();
        }
        if self.output.abandoned {
            return None;
        }
        let is_plain = |name: Name, names: &Names| {
            while self.meanings.len() <= name.index() && !may_be_predefined(names.bytes(Name::new(self.meanings.len())))
            {
                self.meanings.push(Meaning::None);
            }
            matches!(self.meanings.get(name.index()), Some(Meaning::None))
        };
        self.lexer.pass_plain_tokens(&mut self.lexicon, is_plain, &mut self.output.tokens)
    }

    fn report_stray(&mut self, lexeme: Lexeme) {
        let (what, help) = match lexeme.kind {
            Kind::Stray(character) => describe_stray(character),
            _ => ("`#`".into(), Some("a directive must start its line")),
        };
        self.error(lexeme.span, Code::StrayCharacter, format!("{what} cannot appear here")).help =
            help.map(String::from);
    }

    fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.lexicon.diagnostics.error(span, code, message)
    }

    /// Reports a limit that was passed. From here on, the input seems to have ended.
    fn abandon(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.output.abandoned, true) {
            self.error(span, Code::Limit, message);
        }
        self.expansion.pending.clear();
    }

    /// Whether nesting `depth` deep is within the limit.
    fn check_nesting(&mut self, depth: usize, span: Span, what: &str) -> bool {
        if depth >= self.input.nesting {
            self.abandon(span, format!("{what} are nested deeper than the limit of {}", self.input.nesting));
        }
        !self.output.abandoned
    }

    /// Whether the rules are C's, as in DXC, where glslang's differ.
    fn follows_c(&self) -> bool {
        self.lexicon.hlsl && self.input.settings.hlsl.flavor == HlslFlavor::Dxc
    }

    fn spell(&self, lexeme: &Lexeme, text: &mut String) {
        match (lexeme.kind, lexeme.token()) {
            (Kind::Stray(character), _) => text.push(character),
            (Kind::Punct(punct), _) => text.push_str(punct.text()),
            (_, Some(token)) => print::spell(token.kind, self.lexicon.names, text),
            _ => {}
        }
    }

    fn word(&self, lexeme: Lexeme) -> Option<&str> {
        if let Kind::Word(name) = lexeme.kind { Some(&self.lexicon.names[name]) } else { None }
    }
}

fn describe_stray(character: char) -> (String, Option<&'static str>) {
    let (name, help) = match character {
        '\u{2018}' | '\u{2019}' | '\u{201C}' | '\u{201D}' => ("a curly quote", "type a straight quote"),
        '\u{A0}' | '\u{202F}' => ("a no-break space", "type an ordinary space"),
        '\u{2000}'..='\u{200A}' | '\u{3000}' => ("a typographic space", "type an ordinary space"),
        '\u{200B}'..='\u{200F}' | '\u{2060}' => ("an invisible character", "delete it"),
        '\u{FEFF}' => ("a byte-order mark", "delete it; a mark may only start a file"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "type `-`"),
        '\u{FFFD}' => return ("a byte that is not UTF-8".into(), Some("outside comments, use only ASCII")),
        '\0' => return ("a zero byte".into(), Some("save the file as UTF-8, or as UTF-16 with a byte-order mark")),
        '\\' => return ("`\\`".into(), Some("to continue a line, `\\` must be its very last character")),
        _ if character.is_ascii_graphic() => return (format!("`{character}`"), None),
        _ => ("a character", "outside comments, use only printable ASCII"),
    };
    (format!("{name} (U+{:04X})", u32::from(character)), Some(help))
}
