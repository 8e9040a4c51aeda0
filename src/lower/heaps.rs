//! Descriptor heaps. A heap is one untyped variable, and each declaration is a way to lay a type over it.
//!
//! Only the device knows the size of a descriptor, so offsets and strides are specialization expressions.

use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};

use super::{Form, Lowerer, Place};
use crate::base::HashMap;
use crate::hir::VariableId;
use crate::ir::{self, InstFlags, Operands, Value, Values};
use crate::types::{ArrayLength, Heap, Storage, StructId, Type, TypeId};

#[derive(Default)]
pub(super) struct Heaps {
    /// The heap of resources, and that of samplers.
    variables: [Option<Value>; 2],
    laid_out: HashMap<(TypeId, Form), LaidOut>,
    /// By element, length and stride.
    arrays: HashMap<(Value, Option<Value>, Value), Value>,
    bytes: Option<Value>,
}

/// A type in a heap, with its size and alignment.
#[derive(Clone, Copy)]
struct LaidOut {
    ty: Value,
    size: Value,
    align: Value,
}

impl Lowerer<'_> {
    /// The place of a variable that lives in a heap.
    pub(super) fn heap_place(&mut self, id: VariableId, heap: Heap) -> Place {
        let (ty, form) = (self.cx.variables[id].ty, self.variable_form(id));
        let (base, view) = match heap {
            Heap::Descriptors { stride } => {
                let element = self.cx.types.innermost(ty);
                let descriptor = self.descriptor(element, form);
                let stride = stride.map_or(descriptor.size, |stride| self.ir.uint(stride));
                let samplers = matches!(self.cx.types[element], Type::Sampler { .. });
                (self.heap_variable(samplers), self.heap_array(descriptor.ty, None, stride))
            }
            Heap::Structured { samplers, offset } => {
                let mut base = self.heap_variable(samplers);
                if let Some(offset) = offset.filter(|&offset| self.cx.constant_integer(offset) != Some(0)) {
                    let (bytes, offset) = (self.byte_array(), self.value(offset));
                    base = self.untyped_access(bytes, base, &[offset]);
                }
                (base, self.lay_out(ty, form).ty)
            }
        };
        Place { heap_view: Some(view), ..Place::new(base, ty, form) }
    }

    fn heap_variable(&mut self, samplers: bool) -> Value {
        if let Some(known) = self.heaps.variables[usize::from(samplers)] {
            return known;
        }
        self.ir.require(Capability::DescriptorHeapEXT);
        self.ir.require(Capability::UntypedPointersKHR);
        self.ir.require_extension("SPV_EXT_descriptor_heap");
        self.ir.require_extension("SPV_KHR_untyped_pointers");
        let (class, ty) = (StorageClass::UniformConstant as u32, self.heap_pointer_type());
        let variable = self.ir.create(Op::UntypedVariableKHR.into(), Some(ty), &[class.into()], InstFlags::GLOBAL);
        let (builtin, name) = if samplers {
            (BuiltIn::SamplerHeapEXT, "sampler_heap")
        } else {
            (BuiltIn::ResourceHeapEXT, "resource_heap")
        };
        self.ir.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
        self.ir.names.insert(variable, self.cx.names.intern(name));
        *self.heaps.variables[usize::from(samplers)].insert(variable)
    }

    fn heap_pointer_type(&mut self) -> Value {
        self.ir.intern_type(Op::TypeUntypedPointerKHR, &[(StorageClass::UniformConstant as u32).into()])
    }

    fn untyped_access(&mut self, view: Value, base: Value, indices: &[Value]) -> Value {
        let ty = self.heap_pointer_type();
        let operands: Operands = [view, base].iter().chain(indices).map(|&value| value.into()).collect();
        self.ir.op(Op::UntypedAccessChainKHR, ty, &operands)
    }

    /// Follows the indices of a place in a heap, and gives the type that is found there.
    pub(super) fn follow_heap_indices(&mut self, place: &mut Place, view: Value) -> Value {
        // Images have no variables of their own here, so the heap takes their qualifiers.
        if let (Type::Image(_), Some(heap)) = (self.cx.types[place.ty], self.heaps.variables[0]) {
            self.ir.qualify(heap, None, place.flags);
        }
        let indices = std::mem::replace(&mut place.indices, Values::new());
        if !indices.is_empty() {
            place.base = self.untyped_access(view, place.base, &indices);
        }
        let part = |ty, &index: &Value| self.ir.part_type(ty, self.ir.constant_u32(index).unwrap_or(0));
        *place.heap_view.insert(indices.iter().fold(view, part))
    }

    /// A pointer to the block whose descriptor is at `place`.
    pub(super) fn heap_buffer(&mut self, place: &mut Place, block: StructId, storage: Storage) -> Value {
        let descriptor = self.pointer(place);
        let handle = self.cx.types.intern(Type::Handle { block, storage });
        let ty = self.ty(handle);
        self.ir.unary(Op::BufferPointerEXT, ty, descriptor)
    }

    /// An element of a heap's array of blocks is a buffer, which has memory of its own.
    pub(super) fn leave_heap_for_buffer(&mut self, mut place: Place) -> Place {
        if let (Some(_), Type::Struct(block), Some(storage)) =
            (place.heap_view, self.cx.types[place.ty], place.form.block)
        {
            place.base = self.heap_buffer(&mut place, block, storage);
            place.heap_view = None;
        }
        place
    }

    fn byte_array(&mut self) -> Value {
        *self.heaps.bytes.get_or_insert_with(|| {
            let byte = self.ir.scalar_type(crate::types::Scalar::U8);
            let array = self.ir.declare_type(Op::TypeRuntimeArray, &[byte.into()]);
            self.ir.decorate(array, Decoration::ArrayStride, &[1]);
            array
        })
    }

    fn heap_array(&mut self, element: Value, length: Option<Value>, stride: Value) -> Value {
        *self.heaps.arrays.entry((element, length, stride)).or_insert_with(|| {
            let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
            let operands: Operands = [element].into_iter().chain(length).map(Into::into).collect();
            let array = self.ir.declare_type(op, &operands);
            self.ir.add_decoration(array, by_id(None, Decoration::ArrayStrideIdEXT, stride));
            array
        })
    }

    /// Of an opaque type, or of a block.
    fn descriptor(&mut self, ty: TypeId, form: Form) -> LaidOut {
        let ty = match (self.cx.types[ty], form.block) {
            (Type::Handle { storage, .. }, _) | (Type::Struct(_), Some(storage)) => {
                let class = self.block_class(storage) as u32;
                self.ir.intern_type(Op::TypeBufferEXT, &[class.into()])
            }
            _ => self.type_in(ty, form),
        };
        let size = self.ir.global(Op::ConstantSizeOfEXT, Value::U32, &[ty.into()]);
        LaidOut { ty, size, align: size }
    }

    fn lay_out(&mut self, ty: TypeId, form: Form) -> LaidOut {
        if let Some(&known) = self.heaps.laid_out.get(&(ty, form)) {
            return known;
        }
        let is_descriptor = |ty: Type| ty.is_opaque() || matches!(ty, Type::Spirv(_));
        let laid_out = match (self.cx.types[ty], form.rules) {
            (_, Some(rules)) if !self.cx.types.contains(ty, &is_descriptor) => {
                let footprint = self.layouts.of_type(&self.cx.types, ty, rules);
                let size = self.ir.uint(footprint.size.try_into().unwrap_or(u32::MAX));
                LaidOut { ty: self.type_in(ty, form), size, align: self.ir.uint(footprint.align) }
            }
            (Type::Array { element, length }, _) => {
                let element = self.lay_out(element, form);
                let stride = self.round_up(element.size, element.align);
                let length = if let ArrayLength::Sized(extent) = length { Some(self.extent(extent)) } else { None };
                let size = length.map_or(stride, |length| self.size_op(Op::IMul, stride, length));
                LaidOut { ty: self.heap_array(element.ty, length, stride), size, align: element.align }
            }
            (Type::Struct(id), _) => self.lay_out_struct(id, form),
            _ => self.descriptor(ty, form),
        };
        *self.heaps.laid_out.entry((ty, form)).or_insert(laid_out)
    }

    fn lay_out_struct(&mut self, id: StructId, form: Form) -> LaidOut {
        let definition = self.cx.types[id].clone();
        let structure = self.ir.declare_type(Op::TypeStruct, &[]);
        self.ir.names.insert(structure, definition.name);
        self.ir.member_names.insert(structure, definition.members.iter().map(|m| (m.name, m.span)).collect());
        if form.block.is_some() {
            self.ir.decorate(structure, Decoration::Block, &[]);
        }
        let (mut end, mut align, mut members) = (self.ir.uint(0), None, Vec::new());
        for (member, index) in definition.members.iter().zip(0..) {
            let form = form.of_member(&member.qualifiers);
            let mut laid_out = self.lay_out(member.ty, form);
            if let Some(size) = member.qualifiers.layout().descriptor_size {
                laid_out = self.with_descriptor_size(laid_out, size);
            }
            let offset = self.round_up(end, laid_out.align);
            self.ir.add_decoration(structure, by_id(Some(index), Decoration::OffsetIdEXT, offset));
            if let Some(rules) = form.rules {
                self.decorate_matrix(structure, index, member.ty, rules);
            }
            end = self.size_op(Op::IAdd, offset, laid_out.size);
            align = Some(align.map_or(laid_out.align, |align| self.larger(align, laid_out.align)));
            members.push(laid_out.ty);
        }
        self.ir.define_struct(structure, &members);
        let align = align.unwrap_or_else(|| self.ir.uint(1));
        LaidOut { ty: structure, size: self.round_up(end, align), align }
    }

    /// A descriptor, or an array of them, where the shader states how large one is.
    fn with_descriptor_size(&mut self, natural: LaidOut, size: u32) -> LaidOut {
        let align = self.ir.uint(size);
        if !matches!(self.ir.op_of(natural.ty), Op::TypeArray | Op::TypeRuntimeArray) {
            return LaidOut { ty: natural.ty, size: align, align };
        }
        let (element, length) = (self.ir.part_type(natural.ty, 0), self.ir.id_at(natural.ty, 1));
        let element = self.with_descriptor_size(LaidOut { ty: element, ..natural }, size);
        let size = length.map_or(element.size, |length| self.size_op(Op::IMul, element.size, length));
        LaidOut { ty: self.heap_array(element.ty, length, element.size), size, align }
    }

    fn size_op(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = if op == Op::UGreaterThan { Value::BOOL } else { Value::U32 };
        self.ir.global(Op::SpecConstantOp, ty, &[(op as u32).into(), left.into(), right.into()])
    }

    fn round_up(&mut self, offset: Value, align: Value) -> Value {
        if offset == align || self.ir.constant_u32(offset) == Some(0) {
            return offset;
        }
        let excess = self.size_op(Op::UMod, offset, align);
        let missing = self.size_op(Op::ISub, align, excess);
        let padding = self.size_op(Op::UMod, missing, align);
        self.size_op(Op::IAdd, offset, padding)
    }

    fn larger(&mut self, first: Value, second: Value) -> Value {
        if first == second {
            return first;
        }
        let is_first = self.size_op(Op::UGreaterThan, first, second);
        self.ir.global(
            Op::SpecConstantOp,
            Value::U32,
            &[(Op::Select as u32).into(), is_first.into(), first.into(), second.into()],
        )
    }
}

fn by_id(member: Option<u32>, decoration: Decoration, value: Value) -> ir::Decoration {
    ir::Decoration { member, number: decoration as u32, operands: [value.into()].into_iter().collect(), strings: false }
}
