//! Casts between types of different shapes, and swizzles of matrices.

use super::Feature;
use crate::program::{Data, Expr, Type};
use crate::test::Value;

impl Expr {
    /// A scalar fills the result, and a matrix is cut down in each dimension. Anything else gives its first scalars.
    pub fn cast(&self, ty: &Type) -> Expr {
        let sources: Vec<usize> = match (&self.ty, ty) {
            (Type::Scalar(_), _) => vec![0; ty.components()],
            (&Type::Matrix(_, _, from), &Type::Matrix(_, _, to)) => {
                (0..ty.components()).map(|index| index / to * from + index % to).collect()
            }
            _ => (0..ty.components()).collect(),
        };
        let result = ty.clone();
        let model = move |x: &[Data]| {
            let values = x[0].values()?;
            Data::exact(&result, sources.iter().map(|&index| values[index]))
        };
        Feature::new(ty, "(($T)$0)", model).of([self])
    }
}

/// Some components of a matrix, each by its row and its column.
#[derive(Clone)]
pub struct Cells {
    pub cells: Vec<[usize; 2]>,
    /// Whether they are written as `_11`, and not as `_m00`.
    pub count_from_one: bool,
}

impl Cells {
    fn letters(&self) -> String {
        let (prefix, first) = if self.count_from_one { ("_", 1) } else { ("_m", 0) };
        self.cells.iter().map(|[row, column]| format!("{prefix}{}{}", row + first, column + first)).collect()
    }

    fn indices(&self, matrix: &Expr) -> Vec<usize> {
        self.cells.iter().map(|[row, column]| row * matrix.ty.part(0).part_count() + column).collect()
    }

    pub fn read(&self, matrix: &Expr) -> Expr {
        let (indices, ty) = (self.indices(matrix), Type::vector(matrix.ty.kind(), self.cells.len()));
        let result = ty.clone();
        let model = move |x: &[Data]| {
            let values = x[0].values()?;
            Data::exact(&result, indices.iter().map(|&index| values[index]))
        };
        Feature::new(&ty, format!("$0.{}", self.letters()), model).of([matrix])
    }

    /// A statement.
    pub fn write(&self, matrix: &Expr, value: &Expr) -> Expr {
        let (indices, ty) = (self.indices(matrix), matrix.ty.clone());
        let model = move |x: &[Data]| {
            let mut values: Vec<Value> = x[1].values()?;
            indices.iter().zip(x[0].values()?).for_each(|(&index, value)| values[index] = value);
            Data::exact(&ty, values)
        };
        Feature::new(&Type::Void, format!("$1.{} = $0", self.letters()), model).of([value, matrix])
    }
}
