//! The SPIR-V grammar: a type for each kind of operand, and what each opcode and enumerant takes and requires.
//!
//! `build.rs` generates the types from `grammar.txt`. [`Kind`] lists the kinds of operand, with `Op` and the extended
//! instruction sets among them, and [`Field`] lists the names that operands have.

#![allow(non_camel_case_types, non_upper_case_globals, clippy::upper_case_acronyms)]

include!(concat!(env!("OUT_DIR"), "/grammar.rs"));

pub const MAGIC_NUMBER: u32 = 0x0723_0203;

/// The start and end of a part of a table.
#[derive(Clone, Copy)]
struct Run(u16, u16);

impl Run {
    fn range(self) -> std::ops::Range<usize> {
        self.0.into()..self.1.into()
    }
}

struct KindRow {
    /// Ordered by value.
    rows: Run,
    is_mask: bool,
}

struct Row {
    value: u32,
    name: Run,
    operands: Run,
    capabilities: Run,
    /// Names with spaces between.
    extensions: Run,
    first_version: Option<u8>,
    last_version: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kind: Kind,
    /// An operand without a name of its own is named after its kind.
    pub field: Field,
    pub quantity: Quantity,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Quantity {
    One,
    Optional,
    Any,
}

/// What the grammar says of an opcode, an enumerant or a mask's bit.
#[derive(Clone, Copy)]
pub struct Entry(&'static Row);

impl Entry {
    /// An opcode's name lacks the `Op`.
    pub fn name(self) -> &'static str {
        &TEXT[self.0.name.range()]
    }

    /// With the result and its type.
    pub fn words(self) -> &'static [Operand] {
        &OPERANDS[self.0.operands.range()]
    }

    /// Without the result and its type.
    pub fn operands(self) -> &'static [Operand] {
        let words = self.words();
        &words[words.iter().take_while(|word| matches!(word.kind, Kind::IdResultType | Kind::IdResult)).count()..]
    }

    pub fn has_result_type(self) -> bool {
        self.words().first().is_some_and(|word| word.kind == Kind::IdResultType)
    }

    /// Where a field is among [`Self::operands`].
    pub fn position(self, field: Field) -> Option<usize> {
        self.operands().iter().position(|operand| operand.field == field)
    }

    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub fn capabilities(self) -> &'static [Capability] {
        &CAPABILITIES[self.0.capabilities.range()]
    }

    /// Any one of these offers it before [`Self::first_version`].
    pub fn extensions(self) -> impl Iterator<Item = &'static str> + Clone {
        TEXT[self.0.extensions.range()].split_ascii_whitespace()
    }

    /// The minor version of SPIR-V 1 that has it without an extension.
    pub fn first_version(self) -> Option<u8> {
        self.0.first_version
    }

    /// The last minor version that has it, if a later one removed it.
    pub fn last_version(self) -> Option<u8> {
        self.0.last_version
    }
}

impl Kind {
    /// The extended instruction set that is imported by `name`.
    pub fn of_set(name: &str) -> Option<Kind> {
        extended_set(name)
    }

    /// A mask has an entry for each bit.
    pub fn entry(self, value: u32) -> Option<Entry> {
        let rows = &ROWS[KINDS[self as usize].rows.range()];
        rows.binary_search_by_key(&value, |row| row.value).ok().map(|at| Entry(&rows[at]))
    }

    pub fn is_mask(self) -> bool {
        KINDS[self as usize].is_mask
    }

    /// Whether its values have names.
    pub fn is_enumerated(self) -> bool {
        !KINDS[self as usize].rows.range().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opcode_knows_its_operands_and_requirements() {
        let entry = Op::SDot.entry();
        assert_eq!((entry.name(), entry.first_version()), ("SDot", Some(6)));
        assert_eq!(entry.position(Field::Vector2), Some(1));
        assert_eq!(entry.capabilities(), [Capability::DotProduct]);
        assert_eq!(Vec::from_iter(entry.extensions()), ["SPV_KHR_integer_dot_product"]);
        assert_eq!(Decoration::BufferBlock.entry().last_version(), Some(3));
    }

    #[test]
    fn each_kind_is_ordered_for_searching() {
        assert!(KINDS.iter().all(|kind| ROWS[kind.rows.range()].is_sorted_by(|a, b| a.value < b.value)));
        assert_eq!(Kind::of_set("GLSL.std.450").and_then(|set| set.entry(31)).map(Entry::name), Some("Sqrt"));
    }
}
