//! Rust and C declarations of the blocks, with every byte of padding spelled out.

mod c;
mod names;
mod plan;
mod rust;

use super::{LayoutError, Reflection, Scalar};

const HEADING: &str = "Written by shaderproof from a shader's blocks. Do not edit it.";

impl Reflection {
    /// Rust declarations of every block, which derive `bytemuck::Pod` and assert their offsets when they are compiled.
    /// Each name begins with `prefix`. They need bytemuck's features `derive` and `min_const_generics`.
    ///
    /// # Errors
    /// When `prefix` cannot begin a name, or a block has members that overlap or is larger than 2 GiB.
    pub fn to_rust_structs(&self, prefix: &str) -> Result<String, LayoutError> {
        Ok(rust::print(&plan::records(self, prefix, rust::RESERVED)?))
    }

    /// The declarations of [`Self::to_rust_structs`] as a header for C11 and C++11.
    ///
    /// # Errors
    /// As [`Self::to_rust_structs`].
    pub fn to_c_structs(&self, prefix: &str) -> Result<String, LayoutError> {
        Ok(c::print(&plan::records(self, prefix, c::RESERVED)?))
    }
}

/// A type on the CPU.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Data {
    /// An integer, `F32` or `F64`.
    Scalar(Scalar),
    Array(Box<Data>, u64),
    /// An index into the list of records, which has it before any user.
    Record(usize),
}

/// A structure on the CPU. Its fields cover all its bytes.
struct Record {
    name: String,
    comment: String,
    /// 0 for a block that is only a run-time array. No structure is declared for that.
    size: u64,
    align: u64,
    /// Its alignment is less than that of some field.
    is_packed: bool,
    fields: Vec<Field>,
    tail: Option<Tail>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Field {
    name: String,
    /// The name is the shader's, so it comes before any that is made up.
    is_named_by_shader: bool,
    comment: String,
    offset: u64,
    data: Data,
}

/// A run-time array, which starts where its record ends.
struct Tail {
    /// For the type of an element.
    alias: String,
    /// For the array's offset.
    constant: String,
    member: String,
    element: Data,
    stride: u64,
}
