//! GLSL's types, as they lie in a buffer or make a vertex attribute.

use crate::formats::Result;
use crate::formats::element::{Element, Packing};
use crate::formats::tokens::Tokens;
use crate::test::{Format, Scalar};

/// Each scalar with its GLSL name, the prefix of its vectors, and its OpenGL name.
const SCALARS: [(Scalar, &str, &str, &str); 11] = [
    (Scalar::F32, "float", "", "float"),
    (Scalar::F64, "double", "d", "double"),
    (Scalar::F16, "float16_t", "f16", "half"),
    (Scalar::I32, "int", "i", "int"),
    (Scalar::U32, "uint", "u", "uint"),
    (Scalar::I8, "int8_t", "i8", "byte"),
    (Scalar::U8, "uint8_t", "u8", "ubyte"),
    (Scalar::I16, "int16_t", "i16", "short"),
    (Scalar::U16, "uint16_t", "u16", "ushort"),
    (Scalar::I64, "int64_t", "i64", "int64"),
    (Scalar::U64, "uint64_t", "u64", "uint64"),
];

/// How the values of one command are laid out.
#[derive(Clone, Copy)]
pub struct Layout {
    matrices: Packing,
    /// Of several values of a type.
    arrays: Packing,
    row_major: bool,
}

impl Layout {
    pub fn new(packing: Packing) -> Layout {
        Layout { matrices: packing, arrays: packing, row_major: false }
    }

    /// Amber packs a list of values tightly, even in a uniform buffer.
    pub fn with_tight_arrays(self) -> Layout {
        Layout { arrays: Packing::Std430, ..self }
    }

    /// The rest of a `layout` command. What it does not name is as in `default`.
    pub fn read(tokens: &mut Tokens, default: Packing) -> Result<Layout> {
        let (mut packing, mut row_major) = (default, false);
        while let Some(word) = tokens.next() {
            match word {
                "std140" => packing = Packing::Std140,
                "std430" => packing = Packing::Std430,
                "row_major" | "column_major" => row_major = word == "row_major",
                _ => return Err(tokens.unknown("layout", word, ["std140", "std430", "row_major", "column_major"])),
            }
        }
        Ok(Layout { row_major, ..Layout::new(packing) })
    }

    /// Reads the name of a type.
    pub fn element(self, tokens: &mut Tokens) -> Result<Element> {
        let name = tokens.word("a type")?;
        let element = self.glsl_type(name).ok_or_else(|| tokens.unknown("type", name, SCALARS.map(|row| row.1)))?;
        Ok(element.in_array(self.arrays))
    }

    /// A type such as `uint`, `dvec3` or `mat2x3`.
    fn glsl_type(self, name: &str) -> Option<Element> {
        SCALARS.iter().find_map(|&(scalar, scalar_name, prefix, _)| {
            let side = |digit: u8| usize::from(digit - b'0');
            match *name.strip_prefix(prefix).unwrap_or("").as_bytes() {
                _ if name == scalar_name => Some(Element::vector(scalar, 1)),
                [b'v', b'e', b'c', width @ b'2'..=b'4'] => Some(Element::vector(scalar, side(width))),
                [b'm', b'a', b't', both @ b'2'..=b'4'] => self.matrix(scalar, side(both), side(both)),
                [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                    self.matrix(scalar, side(columns), side(rows))
                }
                _ => None,
            }
        })
    }

    /// Scripts list a matrix column by column, however it is stored.
    fn matrix(self, scalar: Scalar, columns: usize, rows: usize) -> Option<Element> {
        let (width, count) = if self.row_major { (columns, rows) } else { (rows, columns) };
        let stored = Element::vector(scalar, width).repeated(count, self.matrices, None).ok()?;
        Some(if self.row_major { stored.transposed() } else { stored })
    }
}

/// A column's header: `location/FORMAT` or `location/GL type/GLSL type`.
pub fn attribute(header: &str) -> Option<(u32, Format)> {
    let (location, rest) = header.split_once('/')?;
    let format = match rest.split_once('/') {
        None => Format::parse(rest)?,
        Some((stored, read)) => {
            let scalar = SCALARS.iter().find(|row| row.3 == stored)?.0;
            Format::of(scalar, Layout::new(Packing::Std430).glsl_type(read)?.width)?
        }
    };
    Some((location.parse().ok()?, format))
}
