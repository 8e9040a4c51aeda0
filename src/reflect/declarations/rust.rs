//! Prints records as Rust items, which can be included anywhere.

use std::fmt::{Result, Write};

use super::names::{Reserved, is_among};
use super::{Data, HEADING, Record, Tail};

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield";
/// What the items and their derived code name without a path.
const TYPES: &str =
    "bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize TypeWithoutPadding";

pub(super) const RESERVED: Reserved = Reserved {
    types: |name| is_among(KEYWORDS, name) || is_among(TYPES, name),
    fields: |name| is_among(KEYWORDS, name),
};

/// The names are the shader's, and an application seldom needs every item.
const ALLOW: &str = "#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]";

pub(super) fn print(records: &[Record]) -> String {
    let mut text = format!("// {HEADING}\n");
    for record in records {
        if record.size > 0 {
            _ = structure(records, record, &mut text);
        }
        if let Some(tail) = &record.tail {
            _ = run_time_array(records, tail, record.size, &mut text);
        }
    }
    text
}

fn spelling(records: &[Record], data: &Data) -> String {
    match *data {
        Data::Scalar(scalar) => format!("{}{}", scalar.select('f', 'i', 'u'), scalar.bits()),
        Data::Array(ref element, length) => format!("[{}; {length}]", spelling(records, element)),
        Data::Record(index) => records[index].name.clone(),
    }
}

fn structure(records: &[Record], record: &Record, text: &mut String) -> Result {
    let Record { name, comment, size, align, fields, .. } = record;
    let packing = if record.is_packed { format!(", packed({align})") } else { String::new() };
    writeln!(text, "\n/// {comment}\n#[repr(C{packing})]")?;
    writeln!(
        text,
        "#[derive(Clone, Copy, Debug, ::bytemuck::Pod, ::bytemuck::Zeroable)]\n{ALLOW}\npub struct {name} {{"
    )?;
    for field in fields {
        if !field.comment.is_empty() {
            writeln!(text, "    /// {}", field.comment)?;
        }
        writeln!(text, "    pub {}: {},", field.name, spelling(records, &field.data))?;
    }
    writeln!(text, "}}\nconst _: () = {{\n    assert!(::core::mem::size_of::<{name}>() == {size});")?;
    for field in fields {
        writeln!(text, "    assert!(::core::mem::offset_of!({name}, {}) == {});", field.name, field.offset)?;
    }
    writeln!(text, "}};")
}

fn run_time_array(records: &[Record], tail: &Tail, offset: u64, text: &mut String) -> Result {
    let Tail { alias, constant, member, element, stride } = tail;
    writeln!(text, "\n/// An element of the run-time array `{member}`.\n{ALLOW}")?;
    writeln!(text, "pub type {alias} = {};", spelling(records, element))?;
    writeln!(text, "/// The byte at which `{member}` starts.\n{ALLOW}\npub const {constant}: usize = {offset};")?;
    writeln!(text, "const _: () = assert!(::core::mem::size_of::<{alias}>() == {stride});")
}
