//! Source text and line numbers.

use spirv::{DebugInfoOp as DebugOp, Op, SourceLanguage};

use super::debug_scopes::ScopeRecords;
use super::{Emitter, Section, Words};
use crate::base::HashMap;
use crate::ir::{DebugScope, Value, string_words};
use crate::source::Span;
use crate::target::{DebugInfo, Language};

/// The bytes of source text in one instruction.
const CHUNK_BYTES: usize = 0xFFF0 * 4;

#[derive(Default)]
pub(super) struct DebugState {
    /// The `OpString` or `DebugSource` of each file name, with and without its text.
    files: HashMap<(String, bool), Value>,
    /// The line in force in the block being written.
    line: Option<Line>,
    pub unit: Option<Value>,
    /// The scope in force in the block being written.
    pub scope: Option<DebugScope>,
    pub scope_records: ScopeRecords,
    pub records: HashMap<Value, Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Line {
    pub file: Value,
    pub number: u32,
}

impl DebugState {
    pub fn begin_block(&mut self) {
        (self.line, self.scope) = (None, None);
    }
}

impl Emitter<'_> {
    pub(super) fn has_debug_records(&self) -> bool {
        self.settings.output.debug >= DebugInfo::NonSemantic
    }

    pub(super) fn source_language(&self) -> u32 {
        match self.module.source.language {
            Language::Hlsl => SourceLanguage::HLSL as u32,
            _ if self.module.source.version.is_es() => SourceLanguage::ESSL as u32,
            _ => SourceLanguage::GLSL as u32,
        }
    }

    pub(super) fn begin_debug_info(&mut self) {
        let first = self.module.functions.values().map(|function| function.span).find(|span| !span.is_none());
        match self.settings.output.debug {
            DebugInfo::Stripped => return,
            DebugInfo::Lines if first.is_some() => _ = self.line_of(first.unwrap_or_default()),
            _ => self.write(
                Section::Sources,
                Op::Source as u32,
                &[self.source_language(), self.module.source.version.number],
            ),
        }
        for extension in self.module.source.extensions.clone() {
            self.write(Section::Sources, Op::SourceExtension as u32, &string_words(extension).collect::<Words>());
        }
        if self.has_debug_records() {
            self.describe_unit(first.unwrap_or_default());
        }
    }

    pub(super) fn line_of(&mut self, span: Span) -> Line {
        let sources = self.sources;
        let place = sources.locate(span);
        // `#line 0` is allowed, but debug information counts from 1.
        let (name, number) = place.as_ref().map_or(("", 1), |place| (place.name, place.line.max(1) as u32));
        // After `#line`, the numbers no longer fit the text.
        let text = sources.extent(sources.in_file(span)).and_then(|(file, range)| {
            let is_true = file.name == name && file.line_at(range.start).0 + 1 == number as usize;
            (is_true && self.settings.output.debug != DebugInfo::NonSemantic).then_some(file.text.as_str())
        });
        let key = (name.to_owned(), text.is_some());
        let file = self.debug.files.get(&key).copied().unwrap_or_else(|| self.declare_file(name, text));
        self.debug.files.insert(key, file);
        Line { file, number }
    }

    fn declare_file(&mut self, name: &str, text: Option<&str>) -> Value {
        let name = self.module.string(name);
        let text = text.map(|text| text.replace('\0', " "));
        let mut chunks = chunks(text.as_deref().unwrap_or_default());
        if self.has_debug_records() {
            let first = chunks.next().map(|chunk| self.module.string(chunk));
            let source = self.record(DebugOp::DebugSource, &[name].into_iter().chain(first).collect::<Vec<_>>());
            let rest: Vec<Value> = chunks.map(|chunk| self.module.string(chunk)).collect();
            self.id(source);
            for chunk in rest {
                let continued = self.record(DebugOp::DebugSourceContinued, &[chunk]);
                self.id(continued);
            }
            return source;
        }
        let mut words = Words::from_slice(&[self.source_language(), self.module.source.version.number, self.id(name)]);
        words.extend(chunks.next().into_iter().flat_map(string_words));
        self.write(Section::Sources, Op::Source as u32, &words);
        for chunk in chunks {
            self.write(Section::Sources, Op::SourceContinued as u32, &string_words(chunk).collect::<Words>());
        }
        name
    }

    /// Says that the next instructions come from the current span and scope.
    #[inline]
    pub(super) fn mark_line(&mut self) {
        if self.settings.output.debug >= DebugInfo::Lines && !self.span.is_none() {
            self.write_line();
        }
    }

    fn write_line(&mut self) {
        self.scope.into_iter().for_each(|scope| self.mark_scope(scope));
        let line = self.line_of(self.span);
        if self.debug.line.replace(line) == Some(line) {
            return;
        }
        if !self.has_debug_records() {
            let file = self.id(line.file);
            return self.write(Section::Code, Op::Line as u32, &[file, line.number, 0]);
        }
        let (number, column) = (self.module.uint(line.number), self.module.uint(0));
        self.note_in_code(DebugOp::DebugLine, &[line.file, number, number, column, column]);
    }
}

fn chunks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(CHUNK_BYTES));
        text = rest;
        (!chunk.is_empty()).then_some(chunk)
    })
}
