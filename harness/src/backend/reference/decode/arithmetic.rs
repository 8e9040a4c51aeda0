//! Operations on each component alone, and those of integers that give several results or take whole vectors.

use spirv::{Decoration, FPRoundingMode, GlslStd450Op as Extended, Op as Opcode};

use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::kernels::{Kernel, float, integer};
use crate::backend::reference::number::Width;
use crate::backend::reference::value::Slot;

impl Decoder<'_> {
    pub(super) fn arithmetic(&mut self, op: Opcode) -> Decoded {
        use Opcode::*;
        let rounding =
            self.module.decoration((self.id, None), Decoration::FPRoundingMode).and_then(FPRoundingMode::from_u32);
        self.watch_operation(op)?;
        match (op, rounding) {
            (FConvert, Some(mode)) => self.componentwise(float::rounded(mode)),
            (Bitcast, _) => self.bitcast().inspect(|result| self.watch_address(result)),
            (ConvertUToPtr, _) => self.componentwise(integer::ZERO_EXTEND).inspect(|result| self.watch_address(result)),
            (Any | All, _) => {
                let [vector] = self.operands()?;
                let combine = |total, &next| {
                    self.watch_both(total, next);
                    self.apply(if op == Any { integer::OR } else { integer::AND }, [total, next])
                };
                Ok(vec![vector[1..].iter().fold(vector[0], combine)])
            }
            (IAddCarry | ISubBorrow | UMulExtended | SMulExtended, _) => self.extended_precision(op),
            (SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat, _) => self.integer_dot(op),
            _ => match integer::core(op, self.setting.has("maintenance8")).or_else(|| float::core(op)) {
                Some(kernel) => self.componentwise(kernel),
                None => Err(unsupported(format_args!("Op{op:?}"))),
            },
        }
    }

    /// An instruction of `GLSL.std.450`.
    pub(super) fn extended(&mut self) -> Decoded {
        use Extended::*;
        let op = Extended::from_u32(self.word(1)?).ok_or_else(|| self.invalid())?;
        self.words = &self.words[2..];
        self.watch_extended(op)?;
        match op {
            Modf | ModfStruct | Frexp | FrexpStruct => self.split(op),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => self.interpolate(op),
            Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract => self.geometric(op),
            Determinant | MatrixInverse => self.square(op),
            _ => match integer::extended(op).or_else(|| float::extended(op)) {
                Some(kernel) => self.componentwise(kernel),
                None => self.packing(op),
            },
        }
    }

    /// A scalar operand goes with every component.
    fn componentwise(&mut self, kernel: Kernel) -> Decoded {
        let widths = self.scalars(self.ty)?;
        let operands = (0..self.words.len().min(4)).map(|at| self.operand(at)).collect::<Decoded<Vec<_>>>()?;
        if operands.iter().any(|it| it.len() != 1 && it.len() != widths.len()) {
            return Err(self.invalid());
        }
        let component = |(at, &width): (usize, &Width)| {
            self.emit(kernel, width, &operands.iter().map(|it| it[at % it.len()]).collect::<Vec<_>>())
        };
        Ok(widths.iter().enumerate().map(component).collect())
    }

    /// `slots` is not empty.
    pub(super) fn fold(&mut self, kernel: Kernel, slots: &[Slot]) -> Slot {
        slots[1..].iter().fold(slots[0], |total, &next| self.apply(kernel, [total, next]))
    }

    pub(super) fn zip(&mut self, kernel: Kernel, a: &[Slot], b: &[Slot]) -> Vec<Slot> {
        a.iter().zip(b).map(|(&a, &b)| self.apply(kernel, [a, b])).collect()
    }

    fn extended_precision(&mut self, op: Opcode) -> Decoded {
        let [a, b] = self.operands()?;
        let (low, high) = match op {
            Opcode::IAddCarry => {
                let sum = self.zip(integer::ADD, &a, &b);
                let carry = self.zip(integer::LESS, &sum, &a);
                (sum, carry)
            }
            Opcode::ISubBorrow => (self.zip(integer::SUBTRACT, &a, &b), self.zip(integer::LESS, &a, &b)),
            Opcode::UMulExtended => {
                (self.zip(integer::MULTIPLY, &a, &b), self.zip(integer::UNSIGNED_HIGH_PRODUCT, &a, &b))
            }
            _ => (self.zip(integer::MULTIPLY, &a, &b), self.zip(integer::SIGNED_HIGH_PRODUCT, &a, &b)),
        };
        Ok([low, high].concat())
    }

    fn integer_dot(&mut self, op: Opcode) -> Decoded {
        use Opcode::{SDot, SDotAccSat, SUDotAccSat, UDot, UDotAccSat};
        let ([a, b], widths) = (self.operands()?, self.scalars(self.ty)?);
        let &[width] = &widths[..] else { return Err(self.invalid()) };
        let signs = [!matches!(op, UDot | UDotAccSat), matches!(op, SDot | SDotAccSat)];
        let [a, b] = [(a, signs[0]), (b, signs[1])].map(|(vector, is_signed)| {
            let parts = if let [packed] = vector[..] { self.cut(packed, 8) } else { vector.to_vec() };
            let extend = if is_signed { integer::SIGN_EXTEND } else { integer::ZERO_EXTEND };
            parts.into_iter().map(|part| self.emit(extend, width, &[part])).collect::<Vec<_>>()
        });
        let products = self.zip(integer::MULTIPLY, &a, &b);
        if products.is_empty() {
            return Err(self.invalid());
        }
        let sum = self.fold(integer::ADD, &products);
        let add = match op {
            UDotAccSat => integer::UNSIGNED_SATURATING_ADD,
            SDotAccSat | SUDotAccSat => integer::SIGNED_SATURATING_ADD,
            _ => return Ok(vec![sum]),
        };
        self.scalar(2).map(|accumulator| vec![self.apply(add, [sum, accumulator])])
    }

    /// `modf` and `frexp`, whose second result is a member, or goes through a pointer.
    fn split(&mut self, op: Extended) -> Decoded {
        let [value] = self.operands()?;
        let is_struct = matches!(op, Extended::ModfStruct | Extended::FrexpStruct);
        let second_type = if is_struct { self.ty } else { self.pointer(self.word(1)?)?.ty };
        let width = self.scalars(second_type)?.last().copied().ok_or_else(|| self.invalid())?;
        let [first, second] = match op {
            Extended::Modf | Extended::ModfStruct => [float::FRACTION, float::TRUNCATE],
            _ => [float::SIGNIFICAND, float::EXPONENT],
        };
        let first: Vec<_> = value.iter().map(|&it| self.apply(first, [it])).collect();
        let second: Vec<_> = value.iter().map(|&it| self.emit(second, width, &[it])).collect();
        if is_struct {
            Ok([first, second].concat())
        } else {
            self.store(self.word(1)?, second.into(), &[]).map(|()| first)
        }
    }
}
