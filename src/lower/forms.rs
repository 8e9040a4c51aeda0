//! Converting a value between the forms that its type has in different kinds of memory.

use spirv::Op;

use super::{Form, Lowerer};
use crate::base::{HashMap, HashSet};
use crate::ir::{Operands, Value, Values};
use crate::target::SpirvVersion;
use crate::types::{Scalar, Type, TypeId};

impl Lowerer<'_> {
    /// Spells a value in another form: with another layout, or with booleans as integers.
    pub(super) fn convert_form(&mut self, value: Value, ty: TypeId, from: Form, to: Form) -> Value {
        if from == to || self.ir.holds_resource(value) {
            return value;
        }
        let (source, target) = (self.ir.type_of(value), self.type_in(ty, to));
        if source == target {
            return value;
        }
        match self.cx.types[ty] {
            Type::Scalar(Scalar::F32) | Type::Vector(Scalar::F32, _) => self.ir.unary(Op::Bitcast, target, value),
            matrix if from.transposes(matrix) != to.transposes(matrix) => self.transposed(value, target),
            Type::Struct(_) | Type::Array { .. } | Type::Matrix { .. } => {
                // An array of rows can have the type of an array of columns.
                let is_array = |ty| matches!(ty, Type::Matrix { scalar, .. } if !scalar.is_float());
                let copies = self.spirv_at_least(SpirvVersion::V1_4)
                    && !self.cx.types.contains(ty, &is_array)
                    && self.differ_only_in_layout(source, target, &mut HashSet::default());
                if copies {
                    self.ir.unary(Op::CopyLogical, target, value)
                } else {
                    self.convert_parts(value, ty, from, to)
                }
            }
            _ => self.convert_value(value, target),
        }
    }

    fn differ_only_in_layout(&self, first: Value, second: Value, seen: &mut HashSet<(Value, Value)>) -> bool {
        let shape = |ty| (self.ir.op_of(ty), self.ir.operands(ty).len());
        first == second
            || !seen.insert((first, second))
            || matches!(self.ir.op_of(first), Op::TypeStruct | Op::TypeArray)
                && shape(first) == shape(second)
                && (self.ir.id_operands(first).zip(self.ir.id_operands(second)))
                    .all(|(first, second)| self.differ_only_in_layout(first, second, seen))
    }

    /// An array of vectors as the array `target` of the vectors across them.
    fn transposed(&mut self, value: Value, target: Value) -> Value {
        let across = self.ir.part_type(target, 0);
        let scalar = self.ir.part_type(across, 0);
        let [count, size] = [target, across].map(|ty| self.ir.part_count(ty).unwrap_or(0));
        let vectors: Values = (0..size).map(|index| self.ir.extract(value, index)).collect();
        let gather = |index| {
            let component = |&vector: &Value| {
                let component = self.ir.extract(vector, index);
                self.convert_value(component, scalar)
            };
            let components: Values = vectors.iter().map(component).collect();
            self.ir.construct(across, &components)
        };
        let parts: Values = (0..count).map(gather).collect();
        self.composite(target, &parts)
    }

    fn convert_parts(&mut self, value: Value, ty: TypeId, from: Form, to: Form) -> Value {
        let target = self.type_in(ty, to);
        if self.ir.op_of(target) == Op::TypeArray && self.ir.part_count(target).is_none() {
            return self.convert_in_loop(value, ty, from, to);
        }
        let Some(parts) = self.parts(ty, from) else {
            if self.cx.diagnostics.error_count() == 0 {
                self.unsupported("a value that ends in an array without a size cannot be copied");
            }
            return self.ir.undefined(target);
        };
        let convert = |(index, (part, from)): (usize, (TypeId, Form))| {
            let (piece, (_, to)) = (self.ir.extract(value, index as u32), self.part(ty, to, index as u32));
            self.convert_form(piece, part, from, to)
        };
        let parts: Values = parts.into_iter().enumerate().map(convert).collect();
        self.composite(target, &parts)
    }

    /// For an array whose length is a specialization constant.
    fn convert_in_loop(&mut self, value: Value, ty: TypeId, from: Form, to: Form) -> Value {
        let (source, target) = (self.ir.type_of(value), self.type_in(ty, to));
        // After SPIR-V 1.4, a local's type may have no offsets or strides.
        let bare_locals = self.spirv_at_least(SpirvVersion::V1_5);
        let [original, copy] = [source, target].map(|ty| {
            let ty = if bare_locals { self.without_layout(ty, &mut HashMap::default()) } else { ty };
            self.ir.local(ty)
        });
        self.store_logically(original, value);
        let (element, _) = self.part(ty, from, 0);
        self.for_each_element(target, |this, index| {
            let [from_pointer, to_pointer] = [original, copy].map(|array| this.ir.access(array, &[index]));
            let part = this.load_logically(from_pointer, this.ir.part_type(source, 0));
            let part = this.convert_form(part, element, from, to);
            this.store_logically(to_pointer, part);
        });
        self.load_logically(copy, target)
    }

    fn without_layout(&mut self, ty: Value, known: &mut HashMap<Value, Value>) -> Value {
        let op = self.ir.op_of(ty);
        if !matches!(op, Op::TypeArray | Op::TypeStruct) {
            return ty;
        }
        known.get(&ty).copied().unwrap_or_else(|| {
            let parts: Values = self.ir.id_operands(ty).collect();
            let parts: Operands = parts.into_iter().map(|part| self.without_layout(part, known).into()).collect();
            let bare = self.ir.declare_type(op, &parts);
            *known.entry(ty).or_insert(bare)
        })
    }

    fn load_logically(&mut self, pointer: Value, ty: Value) -> Value {
        let value = self.ir.load(pointer);
        self.copy_logically(value, ty)
    }

    fn store_logically(&mut self, pointer: Value, value: Value) {
        let value = self.copy_logically(value, self.ir.pointee(pointer));
        self.ir.store(pointer, value);
    }

    fn copy_logically(&mut self, value: Value, ty: Value) -> Value {
        if self.ir.type_of(value) == ty { value } else { self.ir.unary(Op::CopyLogical, ty, value) }
    }
}
