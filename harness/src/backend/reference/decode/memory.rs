//! Access chains, loads and stores.

use spirv::{BuiltIn, Decoration, MemoryAccess, Op as Opcode, StorageClass};

use super::layout::{Elements, Layout};
use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::code::{Access, Bound, Chain, Handle, Index, Op, Slots, Space};
use crate::backend::reference::kernels::integer;
use crate::backend::reference::memory::regions;
use crate::backend::reference::value::Slot;
use crate::module::{Id, Type};

/// The bytes that a scalar of a shared variable takes, unless the module lays it out.
const SHARED_UNIT: u64 = 8;

/// What is known of a pointer before it runs.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// What it points to.
    pub ty: Id,
    pub class: StorageClass,
    pub space: Space,
    pub layout: Layout,
    /// Its value, if that is always the same.
    pub bits: Option<u64>,
    pub is_coherent: bool,
    /// The length of the run-time array of descriptors that it points to.
    pub descriptors: Option<u64>,
}

impl Decoder<'_> {
    /// What its type tells of a pointer whose variable is not known.
    pub(super) fn pointer(&self, id: Id) -> Decoded<Pointer> {
        use StorageClass::*;
        if let Some(&known) = self.pointers.get(&id) {
            return Ok(known);
        }
        let Type::Pointer { class: Some(class), pointee: Some(ty) } = self.module.ty(self.module.type_of(id)) else {
            return Err(unsupported("untyped pointers"));
        };
        let is_block =
            |ty| [Decoration::Block, Decoration::BufferBlock].iter().any(|&it| self.module.has((ty, None), it));
        let (space, layout) = match class {
            Function | Private | Input | Output => (Space::Registers, Layout::Dense(1)),
            UniformConstant => (Space::Descriptors, Layout::Descriptors),
            Uniform | StorageBuffer if is_block(self.module.innermost(ty)) => (Space::Memory, Layout::Descriptors),
            Workgroup if !self.program.variables.iter().any(|it| it.class == Workgroup && is_block(it.ty)) => {
                (Space::Memory, Layout::Dense(SHARED_UNIT))
            }
            Uniform | StorageBuffer | PushConstant | Workgroup | Image => (Space::Memory, Layout::Explicit(None)),
            PhysicalStorageBuffer => (Space::Physical, Layout::Explicit(None)),
            _ => return Err(unsupported(format_args!("the storage class {class:?}"))),
        };
        let is_coherent = self.model.has_coherent && !is_block(ty) || self.is_coherent((id, None));
        Ok(Pointer { ty, class, space, layout, bits: None, is_coherent, descriptors: None })
    }

    pub(super) fn handle(&mut self, id: Id) -> Decoded<Handle> {
        let slot = self.value(id)?.first().copied().ok_or_else(|| self.invalid())?;
        Ok(Handle { slot, is_marked: self.module.has((id, None), Decoration::NonUniform) })
    }

    pub(super) fn memory(&mut self, op: Opcode) -> Decoded {
        let first = self.word(0)?;
        match op {
            Opcode::Load => self.load(first, &self.words[1..]),
            Opcode::Store => {
                self.operand(1).and_then(|value| self.store(first, value, &self.words[2..])).map(|()| Vec::new())
            }
            Opcode::CopyMemory => {
                let (source, masks) = (self.word(1)?, &self.words[2..]);
                let with_parameters =
                    MemoryAccess::ALIGNED | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
                let length = masks.first().map_or(0, |mask| 1 + (mask & with_parameters.bits()).count_ones() as usize);
                let value = self.load(source, masks.get(length..).filter(|it| !it.is_empty()).unwrap_or(masks))?;
                self.store(first, value.into(), masks).map(|()| Vec::new())
            }
            Opcode::ArrayLength => {
                let Pointer { ty, layout, .. } = self.pointer(first)?;
                let (array, layout, offset) = self.member(ty, layout, self.word(1)? as usize)?;
                let (stride, pointer) = (self.elements(array, layout)?.stride, self.handle(first)?);
                let results = self.allocate_for(self.ty)?;
                results
                    .first()
                    .into_iter()
                    .for_each(|&result| self.push(Op::ArrayLength { result, pointer, offset, stride }));
                Ok(results)
            }
            Opcode::PtrDiff => {
                let ([a, b], stride) = (self.operands()?, self.pointer_stride(first)?);
                let (bytes, stride) = (self.apply(integer::SUBTRACT, [a[0], b[0]]), self.constant(stride, 64));
                Ok(self
                    .scalars(self.ty)?
                    .iter()
                    .map(|&width| self.emit(integer::SIGNED_DIVIDE, width, &[bytes, stride]))
                    .collect())
            }
            _ => self.chain(matches!(op, Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain)),
        }
    }

    /// The distance to the next element of the array that a pointer points into.
    fn pointer_stride(&mut self, id: Id) -> Decoded<u64> {
        let Pointer { ty, layout, .. } = self.pointer(id)?;
        match (layout, self.module.decoration((self.module.type_of(id), None), Decoration::ArrayStride)) {
            (Layout::Dense(unit), _) => Ok(self.scalars(ty)?.len() as u64 * unit),
            (_, Some(stride)) => Ok(stride.into()),
            (_, None) => Err(self.invalid()),
        }
    }

    fn chain(&mut self, has_element: bool) -> Decoded {
        let (base, mut pointer) = (self.scalar(0)?, self.pointer(self.word(0)?)?);
        let (mut offset, mut indices) = (0u64, Vec::new());
        if has_element {
            indices.push(Index {
                slot: self.scalar(1)?,
                stride: self.pointer_stride(self.word(0)?)?,
                bound: Bound::None,
            });
        }
        for at in 1 + usize::from(has_element)..self.words.len() {
            let constant = self.program.constants.signed(self.words[at]).and_then(|it| u64::try_from(it).ok());
            if let Type::Struct(_) = self.module.ty(pointer.ty) {
                let index = constant.ok_or_else(|| self.invalid())?;
                pointer.is_coherent |= self.is_coherent((pointer.ty, Some(index as u32)));
                let (ty, layout, start) = self.member(pointer.ty, pointer.layout, index as usize)?;
                (pointer.ty, pointer.layout, offset) = (ty, layout, offset.wrapping_add(start));
                continue;
            }
            let Elements { ty, stride, count } = self.elements(pointer.ty, pointer.layout)?;
            match (self.bound(&pointer, count)?, constant) {
                (Bound::Length(length), Some(index)) if index < length => {
                    offset = offset.wrapping_add(index.wrapping_mul(stride))
                }
                (bound, _) => {
                    let slot = self.scalar(at)?;
                    if let (Bound::Length(length), Space::Registers | Space::Descriptors) = (bound, pointer.space) {
                        self.watch_index(slot, length);
                    }
                    indices.push(Index { slot, stride, bound });
                }
            }
            pointer.ty = ty;
        }
        pointer.bits = pointer.bits.filter(|_| indices.is_empty()).map(|bits| bits.wrapping_add(offset));
        self.pointers.insert(self.id, pointer);
        if let Some(bits) = pointer.bits {
            return Ok(vec![self.constant(bits, 64)]);
        }
        let result = self.register(64);
        self.push(Op::Chain(Box::new(Chain { result, base, offset, indices })));
        Ok(vec![result])
    }

    fn bound(&self, pointer: &Pointer, count: Option<u64>) -> Decoded<Bound> {
        let is_buffer = matches!(pointer.class, StorageClass::Uniform | StorageClass::StorageBuffer);
        Ok(match count {
            _ if pointer.layout == Layout::Descriptors => Bound::Length(
                count
                    .or(pointer.descriptors)
                    .ok_or_else(|| unsupported("run-time arrays of descriptors as parameters"))?,
            ),
            // Robustness gives an index past an array any value of the buffer, which a trace must not rely on.
            _ if is_buffer && self.code.has_robust_buffers && self.setting.tracing.is_none() => Bound::Buffer,
            Some(count) => Bound::Length(count),
            None if pointer.space == Space::Physical => Bound::None,
            None => Bound::Buffer,
        })
    }

    /// The first register of a variable's part, if it is always the same.
    fn fixed_register(pointer: &Pointer) -> Option<Slot> {
        pointer.bits.filter(|_| pointer.space == Space::Registers).map(|bits| regions::split(bits).1 as Slot)
    }

    pub(super) fn load(&mut self, id: Id, operands: &[u32]) -> Decoded {
        let pointer = self.pointer(id)?;
        let slots = self.allocate_for(pointer.ty)?;
        match (Decoder::fixed_register(&pointer), slots.first()) {
            (_, Some(&to)) if self.follows_demotion(id, operands) => self.push(Op::IsHelper(to)),
            (Some(from), Some(&to)) => self.push(Op::Read { to, from, count: slots.len() as u32 }),
            _ => self.access(id, slots.as_slice().into(), operands).map(|access| self.push(Op::Load(access)))?,
        }
        Ok(slots)
    }

    /// Whether a load is a volatile one of `HelperInvocation`. Any other gives its value at the start.
    fn follows_demotion(&self, id: Id, operands: &[u32]) -> bool {
        let is_volatile = operands.first().is_some_and(|mask| mask & MemoryAccess::VOLATILE.bits() != 0);
        self.module.decoration((id, None), Decoration::BuiltIn) == Some(BuiltIn::HelperInvocation as u32)
            && (is_volatile || self.module.has((id, None), Decoration::Volatile))
    }

    pub(super) fn store(&mut self, id: Id, value: Slots, operands: &[u32]) -> Decoded<()> {
        let pointer = self.pointer(id)?;
        if self.scalars(pointer.ty)?.len() != value.len() {
            return Err(self.invalid());
        }
        match Decoder::fixed_register(&pointer) {
            Some(to) => self.push(Op::Copy { to, from: value }),
            None => self.access(id, value, operands).map(|access| self.push(Op::Store(access)))?,
        }
        Ok(())
    }

    fn access(&mut self, id: Id, slots: Slots, operands: &[u32]) -> Decoded<Box<Access>> {
        let pointer = self.pointer(id)?;
        let leaves = self.leaves(pointer.ty, pointer.layout)?;
        if pointer.space != Space::Registers && !matches!(pointer.layout, Layout::Dense(_)) {
            leaves.iter().for_each(|leaf| self.note_width(leaf.width));
        }
        let mask = MemoryAccess::from_bits_retain(operands.first().copied().unwrap_or(0));
        let mut parameters = operands.iter().skip(1).copied();
        let promised = if mask.contains(MemoryAccess::ALIGNED) { parameters.next() } else { None };
        let natural = leaves.first().map_or(1, |leaf| leaf.width.div_ceil(8));
        let alignment = promised.unwrap_or(1).max(natural.into()).into();
        let has_scope = mask.intersects(MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE);
        let scope = parameters.next().filter(|_| has_scope).map(|id| self.scope(id)).transpose()?;
        let is_coherent =
            pointer.is_coherent || mask.contains(MemoryAccess::VOLATILE) || self.has_coherent_member(pointer.ty);
        let is_shared = pointer.class == StorageClass::Workgroup;
        let coherence =
            self.model.coherence(is_coherent || is_shared, mask.contains(MemoryAccess::NON_PRIVATE_POINTER), scope);
        Ok(Box::new(Access {
            pointer: self.handle(id)?,
            space: pointer.space,
            leaves: leaves.into(),
            slots,
            alignment,
            coherence,
        }))
    }

    pub(super) fn note_width(&mut self, width: u8) {
        let size = usize::from(width.div_ceil(8));
        self.code.narrowest_access = Some(self.code.narrowest_access.map_or(size, |old| old.min(size)));
    }
}
