//! Linear algebra, by the formulas from which Vulkan derives its precision. A matrix is its columns, one after the other.

use spirv::{GlslStd450Op as Extended, Op as Opcode};

use super::{Decoded, Decoder};
use crate::backend::reference::kernels::float::{ABS, ADD, DIVIDE, LESS, MULTIPLY, NEGATE, SQRT, SUBTRACT};
use crate::backend::reference::kernels::integer::SELECT;
use crate::backend::reference::value::Slot;

impl Decoder<'_> {
    pub(super) fn product(&mut self, op: Opcode) -> Decoded {
        let columns = self.repeated(self.module.type_of(self.word(0)?)).and_then(|it| it.1).unwrap_or(1) as usize;
        if op == Opcode::Transpose {
            let [matrix] = self.operands()?;
            return Ok(transpose(&matrix, columns));
        }
        let [a, b] = self.operands()?;
        // The length of the sums. A vector on the left is a row, except in an outer product.
        let inner = if op == Opcode::OuterProduct { 1 } else { columns };
        let rows = transpose(&a, inner);
        let pairs = b.chunks(inner).flat_map(|column| rows.chunks(inner).map(move |row| (row, column)));
        Ok(pairs.map(|(row, column)| self.dot(row, column)).collect())
    }

    fn dot(&mut self, a: &[Slot], b: &[Slot]) -> Slot {
        let products = self.zip(MULTIPLY, a, b);
        self.fold(ADD, &products)
    }

    fn length(&mut self, vector: &[Slot]) -> Slot {
        if let [scalar] = *vector {
            return self.apply(ABS, [scalar]);
        }
        let square = self.dot(vector, vector);
        self.apply(SQRT, [square])
    }

    fn scale(&mut self, vector: &[Slot], factor: Slot) -> Vec<Slot> {
        self.zip(MULTIPLY, vector, &vec![factor; vector.len()])
    }

    pub(super) fn geometric(&mut self, op: Extended) -> Decoded {
        let [first] = self.operands()?;
        Ok(match op {
            Extended::Length => vec![self.length(&first)],
            Extended::Normalize => {
                let length = self.length(&first);
                self.zip(DIVIDE, &first, &vec![length; first.len()])
            }
            Extended::Distance => {
                let [a, b] = self.operands()?;
                let difference = self.zip(SUBTRACT, &a, &b);
                vec![self.length(&difference)]
            }
            Extended::Cross => {
                let [a, b] = self.operands()?;
                let turn = |vector: &[Slot], by| vector.iter().copied().cycle().skip(by).take(3).collect::<Vec<_>>();
                let [plus, minus] = [(1, 2), (2, 1)].map(|(i, j)| self.zip(MULTIPLY, &turn(&a, i), &turn(&b, j)));
                self.zip(SUBTRACT, &plus, &minus)
            }
            Extended::FaceForward => {
                let [normal, incident, reference] = self.operands()?;
                let cosine = self.dot(&reference, &incident);
                let opposite: Vec<_> = normal.iter().map(|&it| self.apply(NEGATE, [it])).collect();
                self.by_sign(cosine, &normal, &opposite)
            }
            Extended::Reflect => {
                let [incident, normal] = self.operands()?;
                let cosine = self.dot(&normal, &incident);
                let twice = self.apply(ADD, [cosine, cosine]);
                let step = self.scale(&normal, twice);
                self.zip(SUBTRACT, &incident, &step)
            }
            _ => self.refract()?,
        })
    }

    fn by_sign(&mut self, number: Slot, if_negative: &[Slot], otherwise: &[Slot]) -> Vec<Slot> {
        let zero = self.float(0.0, self.width(number));
        let is_negative = self.emit(LESS, 1, &[number, zero]);
        if_negative.iter().zip(otherwise).map(|(&a, &b)| self.apply(SELECT, [is_negative, a, b])).collect()
    }

    fn refract(&mut self) -> Decoded {
        let [incident, normal, eta] = self.operands()?;
        let (eta, cosine) = (eta[0], self.dot(&normal, &incident));
        let [zero, one] = [0.0, 1.0].map(|number| self.float(number, self.width(cosine)));
        let [eta_squared, cosine_squared] = [eta, cosine].map(|it| self.apply(MULTIPLY, [it, it]));
        let sine_squared = self.apply(SUBTRACT, [one, cosine_squared]);
        let bent = self.apply(MULTIPLY, [eta_squared, sine_squared]);
        let k = self.apply(SUBTRACT, [one, bent]);
        let (root, along) = (self.apply(SQRT, [k]), self.apply(MULTIPLY, [eta, cosine]));
        let factor = self.apply(ADD, [along, root]);
        let (forward, back) = (self.scale(&incident, eta), self.scale(&normal, factor));
        let refracted = self.zip(SUBTRACT, &forward, &back);
        Ok(self.by_sign(k, &vec![zero; refracted.len()], &refracted))
    }

    /// The determinant or the inverse, by cofactors.
    pub(super) fn square(&mut self, op: Extended) -> Decoded {
        let [matrix] = self.operands()?;
        let side = (2..=4).find(|side| side * side == matrix.len()).ok_or_else(|| self.invalid())?;
        let determinant = self.determinant(&matrix);
        if op == Extended::Determinant {
            return Ok(vec![determinant]);
        }
        let element = |at: usize| {
            let cofactor = self.cofactor(&matrix, at % side, at / side);
            self.apply(DIVIDE, [cofactor, determinant])
        };
        Ok((0..matrix.len()).map(element).collect())
    }

    fn determinant(&mut self, matrix: &[Slot]) -> Slot {
        if let [only] = *matrix {
            return only;
        }
        let cofactors: Vec<_> = (0..matrix.len().isqrt()).map(|row| self.cofactor(matrix, 0, row)).collect();
        self.dot(matrix, &cofactors)
    }

    fn cofactor(&mut self, matrix: &[Slot], column: usize, row: usize) -> Slot {
        let side = matrix.len().isqrt();
        let kept = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
        let minor = self.determinant(&kept.map(|at| matrix[at]).collect::<Vec<_>>());
        if (column + row).is_multiple_of(2) { minor } else { self.apply(NEGATE, [minor]) }
    }
}

fn transpose(matrix: &[Slot], columns: usize) -> Vec<Slot> {
    let rows = matrix.len() / columns;
    (0..rows * columns).map(|at| matrix[at % columns * rows + at / columns]).collect()
}
