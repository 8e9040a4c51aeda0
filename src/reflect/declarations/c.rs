//! Prints records as a header that is both C11 and C++11.

use std::fmt::{Result, Write};

use super::names::{Reserved, is_among};
use super::{Data, HEADING, Record, Tail};
use crate::reflect::Scalar;

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t \
    char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using \
    virtual void volatile wchar_t while xor xor_eq _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal128 \
    _Decimal32 _Decimal64 _Float128 _Float16 _Float32 _Float64 _Generic _Imaginary _Noreturn _Pragma _Static_assert \
    _Thread_local";
/// From the headers that ours includes, from compilers, and from `windows.h`.
const PREDEFINED: &str = "NULL NDEBUG assert offsetof size_t ptrdiff_t max_align_t nullptr_t std errno linux unix i386 \
    far near interface small";
const LIMIT_PREFIXES: [&str; 7] = ["INT", "UINT", "SIZE_", "PTRDIFF_", "WCHAR_", "WINT_", "SIG_ATOMIC_"];

pub(super) const RESERVED: Reserved = Reserved { types: is_reserved, fields: is_reserved };

fn is_reserved(name: &str) -> bool {
    let is_limit = LIMIT_PREFIXES.iter().any(|start| name.starts_with(start))
        && ["_MIN", "_MAX", "_WIDTH", "_C"].iter().any(|end| name.ends_with(end));
    let is_integer = name.trim_start_matches('u').starts_with("int") && name.ends_with("_t");
    is_among(KEYWORDS, name) || is_among(PREDEFINED, name) || is_limit || is_integer
}

pub(super) fn print(records: &[Record]) -> String {
    let mut text =
        format!("// {HEADING}\n#pragma once\n\n#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n");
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

fn declaration(records: &[Record], data: &Data, name: &str) -> String {
    match *data {
        Data::Scalar(Scalar::F32) => format!("float {name}"),
        Data::Scalar(Scalar::F64) => format!("double {name}"),
        Data::Scalar(scalar) => format!("{}int{}_t {name}", scalar.select("", "", "u"), scalar.bits()),
        Data::Array(ref element, length) => declaration(records, element, &format!("{name}[{length}]")),
        // With `struct`, C++ finds the type even where a member has its name.
        Data::Record(index) => format!("struct {} {name}", records[index].name),
    }
}

fn structure(records: &[Record], record: &Record, text: &mut String) -> Result {
    let Record { name, comment, size, align, fields, .. } = record;
    let [before, after] = match record.is_packed {
        true => [format!("#pragma pack(push, {align})\n"), "#pragma pack(pop)\n".into()],
        false => Default::default(),
    };
    writeln!(text, "\n// {comment}\n{before}typedef struct {name} {{")?;
    for field in fields {
        if !field.comment.is_empty() {
            writeln!(text, "    // {}", field.comment)?;
        }
        writeln!(text, "    {};", declaration(records, &field.data, &field.name))?;
    }
    writeln!(text, "}} {name};\n{after}static_assert(sizeof({name}) == {size}, \"the shader's size\");")?;
    for field in fields {
        writeln!(
            text,
            "static_assert(offsetof({name}, {}) == {}, \"the shader's offset\");",
            field.name, field.offset
        )?;
    }
    Ok(())
}

fn run_time_array(records: &[Record], tail: &Tail, offset: u64, text: &mut String) -> Result {
    let Tail { alias, constant, member, element, stride } = tail;
    writeln!(text, "\n// An element of the run-time array `{member}`, and the byte at which the array starts.")?;
    writeln!(text, "typedef {};\nenum {{ {constant} = {offset} }};", declaration(records, element, alias))?;
    writeln!(text, "static_assert(sizeof({alias}) == {stride}, \"the shader's stride\");")
}
