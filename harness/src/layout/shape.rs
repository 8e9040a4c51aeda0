//! A type with its offsets and strides, and the numbers by which two layouts are compared.

use std::collections::{BTreeMap, BTreeSet};

use crate::test::Scalar;

/// The most members, counted through nested structures, that a block may have here.
pub const MAX_MEMBERS: usize = 1 << 16;

#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Scalar),
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
        stride: u64,
        row_major: bool,
    },
    /// Without a length, a run-time array.
    Array {
        element: Box<Shape>,
        length: Option<u32>,
        stride: u64,
    },
    Struct(Vec<Field>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub shape: Shape,
}

/// What one source says about one part of a block. `None` is what it cannot tell.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Measure {
    /// From the start of the block.
    pub offset: Option<u64>,
    /// Of an array or a matrix.
    pub stride: Option<u64>,
    pub row_major: Option<bool>,
}

/// By the numbers of the members and elements that lead to each part.
pub type Measures = BTreeMap<Vec<u32>, Measure>;

/// A member, or the first element of an array of arrays or matrices.
pub struct Part<'a> {
    pub steps: Vec<u32>,
    pub offset: u64,
    pub shape: &'a Shape,
}

impl Shape {
    pub fn fields(&self) -> &[Field] {
        if let Shape::Struct(fields) = self { fields } else { &[] }
    }

    /// With every array dimension taken off.
    pub fn innermost(&self) -> &Shape {
        if let Shape::Array { element, .. } = self { element.innermost() } else { self }
    }

    pub fn stride(&self) -> Option<u64> {
        match *self {
            Shape::Matrix { stride, .. } | Shape::Array { stride, .. } => Some(stride),
            _ => None,
        }
    }

    /// Where the last byte ends, with `runtime` elements in a run-time array. Saturates.
    pub fn size(&self, runtime: u32) -> u64 {
        match *self {
            Shape::Scalar(scalar) => scalar.size() as u64,
            Shape::Vector(scalar, count) => scalar.size() as u64 * u64::from(count),
            Shape::Matrix { scalar, columns, rows, stride, row_major } => {
                let (vectors, length) = if row_major { (rows, columns) } else { (columns, rows) };
                u64::from(vectors - 1) * stride + u64::from(length) * scalar.size() as u64
            }
            Shape::Array { ref element, length, stride } => match length.unwrap_or(runtime) {
                0 => 0,
                length => u64::from(length - 1).saturating_mul(stride).saturating_add(element.size(runtime)),
            },
            Shape::Struct(ref fields) => {
                fields.iter().map(|field| field.offset.saturating_add(field.shape.size(runtime))).max().unwrap_or(0)
            }
        }
    }

    /// In the order of declaration, outer parts first.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let (mut parts, mut pending) = (Vec::new(), vec![(Part { steps: Vec::new(), offset: 0, shape: self }, false)]);
        while let Some((part, listed)) = pending.pop() {
            let inner = |step: usize, offset, shape| Part {
                steps: extended(&part.steps, &[step as u32]),
                offset: part.offset.saturating_add(offset),
                shape,
            };
            match part.shape {
                Shape::Array { element, .. } => pending.push((inner(0, 0, element), element.stride().is_some())),
                Shape::Struct(fields) => {
                    pending.extend(
                        fields.iter().enumerate().rev().map(|(step, it)| (inner(step, it.offset, &it.shape), true)),
                    );
                }
                _ => {}
            }
            parts.extend(listed.then_some(part));
        }
        parts
    }

    pub fn measures(&self) -> Measures {
        let measure = |Part { steps, offset, shape }| {
            let row_major = if let Shape::Matrix { row_major, .. } = shape { Some(*row_major) } else { None };
            (steps, Measure { offset: Some(offset), stride: shape.stride(), row_major })
        };
        self.parts().into_iter().map(measure).collect()
    }

    /// The source text that selects a part or a scalar, such as `lights[0].color[2]`.
    pub fn path(&self, steps: &[u32]) -> String {
        let (mut path, mut shape) = (String::new(), self);
        for &step in steps {
            match shape.fields().get(step as usize) {
                Some(field) => {
                    path += &format!("{}{}", if path.is_empty() { "" } else { "." }, field.name);
                    shape = &field.shape;
                }
                None => {
                    path += &format!("[{step}]");
                    shape = if let Shape::Array { element, .. } = shape { element } else { shape };
                }
            }
        }
        path
    }

    /// The steps to the first scalar, its type, and its offset from the start of this value.
    pub fn first_scalar(&self) -> Option<(Vec<u32>, Scalar, u64)> {
        let (inner, offset) = match self {
            Shape::Scalar(scalar) => return Some((Vec::new(), *scalar, 0)),
            Shape::Vector(scalar, _) => return Some((vec![0], *scalar, 0)),
            Shape::Matrix { scalar, .. } => return Some((vec![0, 0], *scalar, 0)),
            Shape::Array { element, .. } => (&**element, 0),
            Shape::Struct(fields) => fields.first().map(|field| (&field.shape, field.offset))?,
        };
        inner.first_scalar().map(|(steps, scalar, within)| (extended(&[0], &steps), scalar, offset + within))
    }

    /// The scalars whose addresses give every offset and stride.
    pub fn telling_scalars(&self) -> BTreeSet<Vec<u32>> {
        self.parts().iter().flat_map(Part::telling_scalars).collect()
    }

    /// Every scalar with its offset, with `runtime` elements in a run-time array.
    pub fn scalars(&self, runtime: u32) -> Vec<(Vec<u32>, u64, Scalar)> {
        let nested = |step: u32, offset: u64, shape: &Shape| {
            shape
                .scalars(runtime)
                .into_iter()
                .map(move |(steps, within, scalar)| (extended(&[step], &steps), offset + within, scalar))
        };
        match *self {
            Shape::Scalar(scalar) => vec![(Vec::new(), 0, scalar)],
            Shape::Vector(scalar, count) => {
                (0..count).map(|at| (vec![at], u64::from(at) * scalar.size() as u64, scalar)).collect()
            }
            Shape::Matrix { scalar, columns, rows, stride, row_major } => {
                let cell = |column: u32, row: u32| {
                    let (vector, within) = if row_major { (row, column) } else { (column, row) };
                    (vec![column, row], u64::from(vector) * stride + u64::from(within) * scalar.size() as u64, scalar)
                };
                (0..columns).flat_map(|column| (0..rows).map(move |row| cell(column, row))).collect()
            }
            Shape::Array { ref element, length, stride } => {
                (0..length.unwrap_or(runtime)).flat_map(|at| nested(at, u64::from(at) * stride, element)).collect()
            }
            Shape::Struct(ref fields) => {
                fields.iter().zip(0..).flat_map(|(it, at)| nested(at, it.offset, &it.shape)).collect()
            }
        }
    }
}

impl Part<'_> {
    /// The first scalar; then that of the second element, or of the second column and of the second row.
    pub fn telling_scalars(&self) -> Vec<Vec<u32>> {
        let Some((first, ..)) = self.shape.first_scalar() else { return Vec::new() };
        let others = match self.shape {
            Shape::Matrix { .. } => vec![vec![1, 0], vec![0, 1]],
            Shape::Array { length, .. } if *length != Some(1) => vec![extended(&[1], &first[1..])],
            _ => Vec::new(),
        };
        [first].into_iter().chain(others).map(|steps| extended(&self.steps, &steps)).collect()
    }
}

fn extended(steps: &[u32], more: &[u32]) -> Vec<u32> {
    [steps, more].concat()
}

/// Counts a member against [`MAX_MEMBERS`].
pub fn count_member(members: &mut usize) -> Result<(), String> {
    *members += 1;
    if *members > MAX_MEMBERS {
        Err(format!("the blocks have over {MAX_MEMBERS} members, which is the limit"))
    } else {
        Ok(())
    }
}
