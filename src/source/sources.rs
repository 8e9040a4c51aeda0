//! The address space of a compilation: each reading of a file and each macro expansion has a range in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Span;
use crate::base::{Arena, HashMap, Name, define_id};

define_id! {
    /// A file. One that is included many times has one id.
    FileId
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    /// Decoded, with `\n` line ends.
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    pub fn new(name: String, bytes: &[u8]) -> Arc<Self> {
        Arc::new(Self { name, text: super::decode(bytes), line_starts: OnceLock::new() })
    }

    pub fn renamed(&self, name: String) -> Arc<Self> {
        Arc::new(Self { name, text: self.text.clone(), line_starts: OnceLock::new() })
    }

    /// The zero-based line that holds `offset`, and the offset at which that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.bytes().enumerate().filter(|&(_, byte)| byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(at, _)| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset) - 1;
        (line, starts[line] as usize)
    }
}

/// A place as messages and debug information name it, after `#line`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Place<'a> {
    /// The file that really holds the text.
    pub file: FileId,
    /// That file's name, or the one that `#line` gave.
    pub name: &'a str,
    /// Whether the source itself gave the name, by `#include` or `#line`.
    pub named: bool,
    /// Whether `#line` gave a source-string number in place of a name.
    pub numbered: bool,
    /// GLSL's source-string number: 0 unless `#line` set it.
    pub string: i32,
    pub line: i32,
    /// In bytes, from 1.
    pub column: u32,
}

/// What a `#line` directive says about the lines after it.
#[derive(Clone, Debug)]
pub struct LineMark {
    /// The address of the first line that it governs.
    pub start: u32,
    pub line: i32,
    pub string: i32,
    pub name: LineName,
}

/// What messages call a file after `#line`.
#[derive(Clone, Debug)]
pub enum LineName {
    Own,
    Given(Arc<str>),
    /// Its source-string number.
    Number,
}

/// The name of the text made from the caller's macros and preamble.
pub const PREAMBLE: &str = "<command line>";

/// One pass over a file.
#[derive(Debug)]
struct Reading {
    start: u32,
    file: FileId,
    included_at: Span,
    /// The source-string number, which an included file inherits.
    string: i32,
    marks: Vec<LineMark>,
}

/// One use of a macro. Its addresses mirror those of the macro's body.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    start: u32,
    body: u32,
    pub call: Span,
    pub name: Name,
}

/// The outermost call, which is in a file, of the expansions from this address up to the next root's.
#[derive(Clone, Copy, Debug)]
struct Root {
    start: u32,
    call: Span,
}

/// Files lie below this address, and expansions from it on.
const EXPANSIONS: u32 = 1 << 30;

/// Owns the text of every file, and turns spans into places.
#[derive(Default, Debug)]
pub struct Sources {
    files: Arena<FileId, Arc<File>>,
    readings: Vec<Reading>,
    expansions: Vec<Expansion>,
    roots: Vec<Root>,
    bytes_read: u32,
    bytes_expanded: u32,
}

impl Sources {
    pub fn add_file(&mut self, name: String, bytes: Vec<u8>) -> FileId {
        self.add_shared_file(File::new(name, &bytes))
    }

    pub fn add_shared_file(&mut self, file: Arc<File>) -> FileId {
        self.files.push(file)
    }

    pub fn bytes_read(&self) -> usize {
        self.bytes_read as usize
    }

    pub fn file(&self, id: FileId) -> &Arc<File> {
        &self.files[id]
    }

    /// Every file, in the order in which they were first read.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &File)> {
        self.files.iter().map(|(id, file)| (id, &**file))
    }

    /// Gives addresses to one pass over `file` and returns the first, unless that would pass the limit on source size.
    pub fn start_reading(&mut self, file: FileId, included_at: Span) -> Option<u32> {
        let start = self.bytes_read + 1;
        let string = self
            .reading(included_at)
            .map_or(0, |(reading, _)| reading.marks.last().map_or(reading.string, |mark| mark.string));
        let end = start as usize + self.files[file].text.len();
        (end <= crate::base::limits::SOURCE_BYTES).then(|| {
            self.bytes_read = end as u32;
            self.readings.push(Reading { start, file, included_at, string, marks: Vec::new() });
            start
        })
    }

    pub fn mark_line(&mut self, mark: LineMark) {
        let index = self.reading_index(mark.start);
        self.readings[index].marks.push(mark);
    }

    /// The name that the latest `#line` gave to the file being read at `span`.
    pub fn line_name(&self, span: Span) -> LineName {
        self.reading(span).and_then(|(reading, _)| reading.marks.last()).map_or(LineName::Own, |mark| mark.name.clone())
    }

    /// Gives addresses to a use of the macro `name`. Returns what to add to an address in `body` to get its mirror:
    /// zero once the address space is spent.
    pub fn start_expansion(&mut self, name: Name, body: Span, call: Span) -> u32 {
        let start = EXPANSIONS + self.bytes_expanded;
        let Some(end) = start.checked_add(body.end - body.start + 1) else { return 0 };
        self.bytes_expanded = end - EXPANSIONS;
        let root = self.in_file(call);
        if self.roots.last().is_none_or(|last| last.call != root) {
            self.roots.push(Root { start, call: root });
        }
        self.expansions.push(Expansion { start, body: body.start, call, name });
        start - body.start
    }

    /// The expansion that produced the start of `span`, and where that text is in the macro's definition.
    pub fn expansion(&self, span: Span) -> Option<(&Expansion, Span)> {
        if span.start < EXPANSIONS {
            return None;
        }
        let index = self.expansions.partition_point(|expansion| expansion.start <= span.start) - 1;
        let expansion = &self.expansions[index];
        let limit = self.expansions.get(index + 1).map_or(EXPANSIONS + self.bytes_expanded, |next| next.start);
        let unmirror = |address: u32| address - expansion.start + expansion.body;
        Some((expansion, Span { start: unmirror(span.start), end: unmirror(span.end.clamp(span.start, limit - 1)) }))
    }

    /// `span`, with each end that lies in a macro moved to the outermost call.
    #[inline]
    pub fn in_file(&self, span: Span) -> Span {
        let first = if span.start < EXPANSIONS { span } else { self.root(span.start) };
        let end = if span.end < EXPANSIONS { span.end } else { self.root(span.end).end };
        Span { start: first.start, end: end.max(first.start) }
    }

    /// Where `span` starts. Text from a macro is at the outermost call. `None` for [`Span::NONE`].
    pub fn locate(&self, span: Span) -> Option<Place<'_>> {
        let (reading, span) = self.reading(span)?;
        let file = &self.files[reading.file];
        let offset = (span.start - reading.start) as usize;
        let (line, line_start) = file.line_at(offset);
        let mut place = Place {
            file: reading.file,
            name: &file.name,
            named: !reading.included_at.is_none(),
            numbered: false,
            string: reading.string,
            line: line as i32 + 1,
            column: (offset - line_start) as u32 + 1,
        };
        if let Some(mark) = reading.marks[..reading.marks.partition_point(|mark| mark.start <= span.start)].last() {
            let first_line = file.line_at((mark.start - reading.start) as usize).0;
            place.line = mark.line.wrapping_add((line - first_line) as i32);
            place.string = mark.string;
            match &mark.name {
                LineName::Own => {}
                LineName::Given(name) => (place.name, place.named) = (name, true),
                LineName::Number => (place.named, place.numbered) = (false, true),
            }
        }
        Some(place)
    }

    /// The place just after `span`. One that runs into another file ends where it starts.
    pub fn locate_end(&self, span: Span) -> Option<Place<'_>> {
        let ((reading, _), (_, range)) = (self.reading(span)?, self.extent(span)?);
        let end = reading.start + range.end as u32;
        self.locate(Span { start: end, end })
    }

    /// The file that holds the start of `span`, and the bytes of it that the span covers.
    pub fn extent(&self, span: Span) -> Option<(&File, Range<usize>)> {
        let (reading, span) = self.reading(span)?;
        let file = &self.files[reading.file];
        let (start, end) = ((span.start - reading.start) as usize, (span.end - reading.start) as usize);
        let end = if end <= file.text.len() { end } else { start };
        Some((file, file.text.floor_char_boundary(start)..file.text.ceil_char_boundary(end)))
    }

    /// The `#include` lines that led to `span`, innermost first.
    pub fn includers(&self, span: Span) -> impl Iterator<Item = Span> {
        let includer = |&span: &Span| self.reading(span).map(|(reading, _)| reading.included_at);
        std::iter::successors(includer(&span), includer).take_while(|span| !span.is_none())
    }

    /// Each reading of an included file, in order, with the number of files that are open around it.
    pub fn inclusions(&self) -> impl Iterator<Item = (&File, usize)> {
        let included = self.readings.iter().filter(|reading| !reading.included_at.is_none());
        included.map(|reading| (&*self.files[reading.file], self.includers(reading.included_at).count() + 1))
    }

    /// The address of the line that holds `span`. Each reading of a file has its own.
    pub fn line_of(&self, span: Span) -> Option<u32> {
        Some(self.in_file(span).start - self.locate(span)?.column)
    }

    /// Gives keys that sort spans by the order in which their lines are read.
    pub fn line_order(&self) -> impl FnMut(Span) -> Vec<u32> {
        let mut known = HashMap::default();
        move |span| self.lines_leading_to(span, &mut known)
    }

    /// The `#include` lines that led to `span`, outermost first, and then its own.
    fn lines_leading_to(&self, span: Span, known: &mut HashMap<Span, Vec<u32>>) -> Vec<u32> {
        let Some((reading, _)) = self.reading(span) else { return Vec::new() };
        let outer = known.entry(reading.included_at).or_insert_with(|| {
            let mut lines: Vec<u32> = self.includers(span).filter_map(|line| self.line_of(line)).collect();
            lines.reverse();
            lines
        });
        let mut lines = outer.clone();
        lines.extend(self.line_of(span));
        lines
    }

    fn reading(&self, span: Span) -> Option<(&Reading, Span)> {
        let span = self.in_file(span);
        (!span.is_none()).then(|| (&self.readings[self.reading_index(span.start)], span))
    }

    fn reading_index(&self, address: u32) -> usize {
        // The shader itself comes first, and holds most places.
        if self.readings.get(1).is_none_or(|second| address < second.start) {
            return 0;
        }
        self.readings.partition_point(|reading| reading.start <= address) - 1
    }

    #[inline]
    fn root(&self, address: u32) -> Span {
        // While preprocessing, the answer is nearly always the newest.
        match self.roots.last() {
            Some(newest) if newest.start <= address => newest.call,
            _ => self.roots[self.roots.partition_point(|root| root.start <= address) - 1].call,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_a_macro_is_placed_at_its_outermost_call() {
        let (mut sources, body) = (Sources::default(), Span { start: 1, end: 5 });
        let mut expand = |call| {
            let shift = sources.start_expansion(Name::EMPTY, body, call);
            Span { start: body.start + shift, end: body.end + shift }
        };
        let calls = [Span { start: 10, end: 12 }, Span { start: 20, end: 22 }];
        let first = expand(calls[0]);
        let inner = expand(first);
        let second = expand(calls[1]);
        let late = expand(inner);
        let placed = [first, inner, second, late].map(|span| sources.in_file(span));
        assert_eq!(placed, [calls[0], calls[0], calls[1], calls[0]]);
        assert_eq!(sources.expansion(late).map(|(expansion, text)| (expansion.call, text)), Some((inner, body)));
    }
}
