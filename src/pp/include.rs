//! The stack of open files: the shader, its preamble, and `#include`.

use std::fmt::Write;

use super::lexer::{Kind, Lexer};
use super::{Preprocessor, Punct, headers};
use crate::base::{HashMap, HashSet, IdMap, Name, limits};
use crate::diag::Code;
use crate::source::{FileId, Identity, IncludeKind, IncludeRequest, PREAMBLE, Span};
use crate::target::Extension;

/// `#include` lines obeyed in one unit. Files that each include the next twice would otherwise take for ever.
const INCLUDES: usize = 1 << 20;

struct Frame {
    file: FileId,
    /// Where to go on in the file that included this one.
    outer: Lexer,
    outer_conditionals: usize,
    guard: Guard,
}

/// Whether one `#ifndef` without `#else` encloses a whole file, as far as it has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guard {
    /// It would have to start at this address.
    Awaited(u32),
    Open(Name),
    Absent,
}

#[derive(Default)]
pub struct Includes {
    frames: Vec<Frame>,
    /// The names of the open files, outermost first.
    names: Vec<String>,
    /// Earlier answers of the callback, by includer and request.
    answers: HashMap<(FileId, Name, IncludeKind), FileId>,
    known: HashMap<Identity, FileId>,
    once: HashSet<FileId>,
    /// Files that give nothing while this macro is defined, and so need not be read again.
    guards: IdMap<FileId, Name>,
    count: usize,
    /// The lexer has moved to a new file, so the directive's line is already behind it.
    pub just_opened: bool,
}

impl Includes {
    pub fn is_nested(&self) -> bool {
        !self.frames.is_empty()
    }

    /// How many open `#if`s belong to the files around this one.
    pub fn outer_conditionals(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.outer_conditionals)
    }

    pub fn read_once(&mut self, main: FileId) {
        self.once.insert(self.current(main));
    }

    pub fn note_ifndef(&mut self, name: Name, directive: Span) {
        if let Some(frame) = self.frames.last_mut().filter(|frame| frame.guard == Guard::Awaited(directive.start)) {
            frame.guard = Guard::Open(name);
        }
    }

    /// Gives the guard's macro, if the group that ends inside `conditionals` others is the guard's.
    pub fn end_group(&mut self, conditionals: usize) -> Option<Name> {
        let frame = self.frames.last_mut().filter(|frame| frame.outer_conditionals == conditionals)?;
        if let Guard::Open(name) = std::mem::replace(&mut frame.guard, Guard::Absent) { Some(name) } else { None }
    }

    fn current(&self, main: FileId) -> FileId {
        self.frames.last().map_or(main, |frame| frame.file)
    }
}

impl Preprocessor<'_> {
    pub(super) fn open_main_file(&mut self) -> bool {
        self.includes.names.push(self.sources.file(self.input.file).name.clone());
        self.lexer_for(self.input.file, Span::NONE).map(|lexer| self.lexer = lexer).is_some()
    }

    /// Puts the caller's macros and preamble in front of the shader.
    pub(super) fn open_preamble(&mut self) {
        let settings = self.input.settings;
        let mut text = String::new();
        let mut seen = HashSet::default();
        for (name, value) in &settings.macros {
            // The last definition of a name wins.
            let bare_name = name.split('(').next().unwrap_or_default();
            if !seen.insert(bare_name) || value.is_none() {
                let _ = writeln!(text, "#undef {bare_name}");
            }
            if let Some(value) = value {
                let _ = writeln!(text, "#define {name} {}", value.replace(['\r', '\n'], " "));
            }
        }
        text.push_str(&settings.preamble);
        if !text.is_empty() {
            let file = self.sources.add_file(PREAMBLE.into(), text.into_bytes());
            self.open(file, Span::NONE, self.includes.names[0].clone());
        }
    }

    fn lexer_for(&mut self, file: FileId, at: Span) -> Option<Lexer> {
        let base = self.sources.start_reading(file, at);
        if base.is_none() {
            self.abandon(at, format!("the source is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20));
        }
        Some(Lexer::new(self.sources.file(file).clone(), base?))
    }

    fn open(&mut self, file: FileId, at: Span, name: String) {
        if let Some(lexer) = self.lexer_for(file, at) {
            let guard = lexer.next_token_address(&mut self.lexicon).map_or(Guard::Absent, Guard::Awaited);
            self.reserve_for(file);
            let outer = std::mem::replace(&mut self.lexer, lexer);
            self.includes.frames.push(Frame { file, outer, outer_conditionals: self.conditionals.len(), guard });
            self.includes.names.push(name);
        }
    }

    /// After an `#endif`, notes whether it closes a guard around the whole file.
    pub(super) fn close_guard(&mut self) {
        if let Some(name) = self.includes.end_group(self.conditionals.len())
            && self.lexer.next_token_address(&mut self.lexicon).is_none()
        {
            self.includes.guards.insert(self.includes.current(self.input.file), name);
        }
    }

    /// At the end of a file, goes back to the one around it, if any.
    pub(super) fn close_file(&mut self, end: Span) -> bool {
        let outer_conditionals = self.includes.outer_conditionals();
        if let Some(opening) = self.conditionals[outer_conditionals..].last().map(|conditional| conditional.span) {
            self.error(end, Code::UnmatchedDirective, "the file ends before `#endif`")
                .label(opening, "this is still open");
            self.conditionals.truncate(outer_conditionals);
        }
        let Some(frame) = self.includes.frames.pop() else { return false };
        self.includes.names.pop();
        self.lexer = frame.outer;
        true
    }

    pub(super) fn include(&mut self, span: Span) {
        let extensions = [Extension::GL_GOOGLE_include_directive, Extension::GL_ARB_shading_language_include];
        if !(self.lexicon.hlsl
            || self.input.settings.glsl.implicit_includes
            || self.extensions.contains_any(&extensions))
        {
            self.error(span, Code::NeedsExtension, "`#include` needs an extension")
                .help("add `#extension GL_GOOGLE_include_directive : require`");
            self.output.incomplete = true;
            return;
        }
        let Some((name, angled, name_span)) =
            self.lexer.header_name(&mut self.lexicon).or_else(|| self.computed_name())
        else {
            self.error(span, Code::BadDirective, "`#include` must be followed by \"name\" or <name>");
            return;
        };
        self.expect_line_end("#include");
        self.finish_line();
        self.includes.count += 1;
        if self.includes.frames.len() >= limits::INCLUDE_DEPTH {
            let message = format!("`#include` is nested deeper than the limit of {}", limits::INCLUDE_DEPTH);
            return self.abandon(name_span, message);
        }
        if self.includes.count > INCLUDES {
            return self.abandon(name_span, format!("there are more `#include`s than the limit of {INCLUDES}"));
        }
        let kind = if angled { IncludeKind::Angled } else { IncludeKind::Quoted };
        match self.resolve(&name, kind) {
            Ok(file) if self.includes.once.contains(&file) => {}
            Ok(file) if self.includes.guards.get(file).is_some_and(|guard| self.is_defined(guard)) => {}
            Ok(file) => {
                self.open(file, name_span, self.sources.file(file).name.clone());
                self.includes.just_opened = true;
            }
            Err(reason) => {
                self.error(name_span, Code::IncludeFailed, format!("cannot include `{name}`: {reason}"));
                self.output.incomplete = true;
            }
        }
    }

    /// The name in `#include MACRO`.
    fn computed_name(&mut self) -> Option<(String, bool, Span)> {
        let first = self.next_expanded();
        if let Kind::String(name) = first.kind {
            return Some((self.lexicon.names[name].into(), false, first.span));
        }
        let mut name = String::new();
        loop {
            let next = self.next_expanded();
            match next.kind {
                _ if !first.is(Punct::Less) => return None,
                Kind::End => return None,
                Kind::Punct(Punct::Greater) => return Some((name, true, first.span)),
                _ => self.spell(&next, &mut name),
            }
        }
    }

    pub(super) fn resolve(&mut self, written_name: &str, kind: IncludeKind) -> Result<FileId, String> {
        let name: &str = if written_name.contains('\\') { &written_name.replace('\\', "/") } else { written_name };
        let key = (self.includes.current(self.input.file), self.lexicon.names.intern(name), kind);
        if let Some(&file) = self.includes.answers.get(&key) {
            return Ok(file);
        }
        let request = IncludeRequest { name, written_name, kind, includers: &self.includes.names };
        let answer = self.input.include.ok_or("the options have no include callback".to_owned());
        let answer = answer.and_then(|callback| callback(&request));
        let answer = answer.or_else(|reason| headers::find(name).filter(|_| self.lexicon.hlsl).ok_or(reason))?;
        let file = if answer.file.name == self.includes.names[0] {
            self.input.file
        } else {
            let known = self.includes.known.entry(answer.identity);
            *known.or_insert_with(|| self.sources.add_shared_file(answer.file))
        };
        self.includes.answers.insert(key, file);
        Ok(file)
    }
}
