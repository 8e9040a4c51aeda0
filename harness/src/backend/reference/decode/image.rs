//! Image instructions. Projection and implicit derivatives become steps of their own.

use spirv::{Dim, ImageOperands as Operands, Op as Opcode};

use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::code::{Handle, ImageAction as Action, ImageOp, Op};
use crate::backend::reference::kernels::{float, integer};
use crate::backend::reference::memory::ordering::Scope;
use crate::backend::reference::value::Slot;
use crate::module::{ImageType, Type};

/// The status of every sparse read, since no image here lacks memory.
const RESIDENT: u64 = 0x5e51;

impl Decoder<'_> {
    pub(super) fn image(&mut self, opcode: Opcode, name: &str) -> Decoded {
        let action = match opcode {
            Opcode::SampledImage => {
                let ([image, sampler], low) = (self.operands()?, self.constant(u32::MAX.into(), 64));
                return Ok(vec![self.apply(integer::BLEND, [image[0], sampler[0], low])]);
            }
            Opcode::Image => {
                let ([both], low) = (self.operands()?, self.constant(u32::MAX.into(), 64));
                return Ok(vec![self.apply(integer::AND, [both[0], low])]);
            }
            Opcode::ImageTexelPointer => return self.texel_pointer(),
            Opcode::ImageSparseTexelsResident => {
                let operands = [self.scalar(0)?, self.constant(RESIDENT, 32)];
                return Ok(vec![self.emit(integer::EQUAL, 1, &operands)]);
            }
            Opcode::ImageGather | Opcode::ImageSparseGather => Action::Gather(self.literal(2)? as usize),
            Opcode::ImageDrefGather | Opcode::ImageSparseDrefGather => Action::Gather(0),
            Opcode::ImageFetch | Opcode::ImageRead | Opcode::ImageSparseFetch | Opcode::ImageSparseRead => Action::Read,
            Opcode::ImageWrite => Action::Write,
            Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod => Action::Size,
            Opcode::ImageQueryLevels => Action::Levels,
            Opcode::ImageQuerySamples => Action::Samples,
            Opcode::ImageQueryLod => Action::Lod,
            _ if name.contains("Sample") && name.ends_with("Lod") => Action::Sample,
            _ => return Err(unsupported(format_args!("Op{name}"))),
        };
        let ty = self.module.image(self.module.type_of(self.word(0)?)).ok_or_else(|| self.invalid())?;
        let action = if ty.dim == Dim::DimSubpassData && action == Action::Read { Action::ReadInput } else { action };
        let mut op = blank(action, self.handle(self.word(0)?)?);
        match action {
            Action::Size if opcode == Opcode::ImageQuerySizeLod => op.level = Some(self.scalar(1)?),
            Action::Size | Action::Levels | Action::Samples => {}
            _ => self.address(&mut op, ty, name)?,
        }
        let (status, texel_type) = match self.module.ty(self.ty) {
            _ if action == Action::Write => (None, self.module.type_of(self.word(2)?)),
            Type::Struct(&[_, texel]) => (Some(self.constant(RESIDENT, 32)), texel),
            _ => (None, self.ty),
        };
        op.is_float = matches!(self.module.component(texel_type), Type::Float { .. });
        op.texel = if action == Action::Write { self.operand(2)? } else { self.allocate_for(texel_type)?.into() };
        let results = status.iter().chain(&*op.texel).copied().collect();
        self.push(Op::Image(Box::new(op)));
        Ok(results)
    }

    /// The coordinates, and all that follows them.
    fn address(&mut self, op: &mut ImageOp, ty: ImageType, name: &str) -> Decoded<()> {
        let (given, is_projective) = (self.operand(1)?, name.contains("Proj"));
        let is_integer = matches!(op.action, Action::Read | Action::Write);
        let axes = match ty.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        };
        let has_layer = ty.arrayed && op.action != Action::Lod && !(is_integer && ty.dim == Dim::DimCube);
        // Components beyond those that count may be anything, even undefined.
        op.coordinates = given.get(..axes + usize::from(has_layer)).ok_or_else(|| self.invalid())?.to_vec();
        op.reference = if name.contains("Dref") { Some(self.scalar(2)?) } else { None };
        if is_projective {
            let divisor = given.get(axes).copied().ok_or_else(|| self.invalid())?;
            for slot in op.coordinates.iter_mut().chain(&mut op.reference) {
                *slot = self.apply(float::DIVIDE, [*slot, divisor]);
            }
        }
        if name.contains("Implicit") || op.action == Action::Lod {
            op.gradients = [1, 2].map(|axis| self.derivative(&op.coordinates[..axes], axis, false)).concat();
        }
        let has_third = op.reference.is_some() || matches!(op.action, Action::Gather(_) | Action::Write);
        self.image_operands(op, 2 + usize::from(has_third))
    }

    fn image_operands(&mut self, op: &mut ImageOp, start: usize) -> Decoded<()> {
        let mask = Operands::from_bits_retain(self.words.get(start).copied().unwrap_or(0));
        let (mut at, mut scope) = (start + 1, None);
        for bit in (0..u32::BITS).map(|bit| Operands::from_bits_retain(1 << bit)).filter(|&bit| mask.contains(bit)) {
            match bit {
                Operands::BIAS => op.bias = Some(self.scalar(at)?),
                Operands::LOD => op.level = Some(self.scalar(at)?),
                Operands::GRAD => {
                    op.gradients = [self.operand(at)?, self.operand(at + 1)?].concat();
                    at += 1;
                }
                Operands::CONST_OFFSET | Operands::OFFSET | Operands::CONST_OFFSETS | Operands::OFFSETS => {
                    op.offsets = self.operand(at)?.to_vec();
                }
                Operands::SAMPLE => op.sample = Some(self.scalar(at)?),
                Operands::MIN_LOD => op.min_level = Some(self.scalar(at)?),
                Operands::MAKE_TEXEL_AVAILABLE | Operands::MAKE_TEXEL_VISIBLE => {
                    scope = Some(self.scope(self.word(at)?)?)
                }
                _ if Operands::all().contains(bit) => continue,
                _ => return Err(unsupported(format_args!("the image operand {:#x}", bit.bits()))),
            }
            at += 1;
        }
        op.coherence = self.model.coherence(false, mask.contains(Operands::NON_PRIVATE_TEXEL), scope);
        Ok(())
    }

    /// The atomic operation that uses the pointer is what must be marked as non-uniform.
    fn texel_pointer(&mut self) -> Decoded {
        let image = self.load(self.word(0)?, &[])?.first().copied().ok_or_else(|| self.invalid())?;
        let mut op = blank(Action::Pointer, Handle { slot: image, is_marked: true });
        let result: Slot = self.register(64);
        (op.coordinates, op.sample, op.texel) = (self.operand(1)?.to_vec(), Some(self.scalar(2)?), [result].into());
        self.push(Op::Image(Box::new(op)));
        Ok(vec![result])
    }
}

fn blank(action: Action, image: Handle) -> ImageOp {
    ImageOp {
        action,
        image,
        texel: [].into(),
        coordinates: Vec::new(),
        reference: None,
        level: None,
        bias: None,
        min_level: None,
        gradients: Vec::new(),
        offsets: Vec::new(),
        sample: None,
        is_float: false,
        coherence: Scope::Invocation,
    }
}
