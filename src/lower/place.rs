//! Finds the memory, or the value, that a chain of members, indices and swizzles names.

use spirv::{BuiltIn, Op, StorageClass};

use super::{Form, Lowerer};
use crate::hir::{ExprId, ExprKind, Swizzle, VariableId};
use crate::ir::{InstFlags, Value, Values};
use crate::target::Stage;
use crate::types::{Flags, Qualifiers, Storage, Type, TypeId};

/// The alignment of a device address whose block does not state one.
const DEFAULT_REFERENCE_ALIGNMENT: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub base: Value,
    pub indices: Values,
    /// The type that `base` and `indices` lead to, before any swizzle.
    pub ty: TypeId,
    pub form: Form,
    pub swizzle: Option<Swizzle>,
    /// The place is this column of a matrix that is kept row by row, so it has no pointer of its own.
    pub column: Option<Value>,
    /// Those of the variable and of every member on the way.
    pub flags: Flags,
    /// Behind a device address: a number whose lowest set bit is the alignment.
    pub alignment: Option<u64>,
    /// Holds the position's y, or all of the position, and is kept negated.
    pub inverted: bool,
    /// In a descriptor heap, whose pointers have no type: the type that `base` is taken to point to.
    pub heap_view: Option<Value>,
}

#[derive(Clone, Debug)]
pub(super) enum Access {
    Place(Place),
    Value(Value),
}

impl Place {
    pub fn new(base: Value, ty: TypeId, form: Form) -> Place {
        let (indices, flags, swizzle, column) = (Values::new(), Flags::empty(), None, None);
        Place { base, indices, ty, form, swizzle, column, flags, alignment: None, inverted: false, heap_view: None }
    }

    /// Whether one pointer leads to just this value.
    pub fn has_pointer(&self) -> bool {
        self.swizzle.is_none() && self.column.is_none() && !self.inverted
    }
}

impl Lowerer<'_> {
    /// Where an expression is kept. A mere value is put in a temporary.
    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        match self.access(expr) {
            Access::Place(place) => place,
            Access::Value(value) => self.spill(value, self.cx.ty(expr)),
        }
    }

    pub(super) fn spill(&mut self, value: Value, ty: TypeId) -> Place {
        let pointer = self.temporary(ty);
        self.ir.store(pointer, value);
        Place::new(pointer, ty, Form::default())
    }

    pub(super) fn access(&mut self, expr: ExprId) -> Access {
        self.at_expr(expr, |this| match this.cx.exprs[expr].kind {
            ExprKind::Variable(id) => this.access_variable(id),
            ExprKind::Member { base, index } => match this.access(base) {
                Access::Place(place) => Access::Place(this.member(place, index)),
                Access::Value(value) => Access::Value(this.ir.extract(value, index)),
            },
            ExprKind::Index { base, index } => this.access_element(base, index),
            ExprKind::Swizzle { base, components } => match this.access(base) {
                Access::Place(place) => Access::Place(this.swizzled(place, components)),
                Access::Value(value) => Access::Value(this.swizzle_value(value, this.cx.ty(base), components)),
            },
            ExprKind::Deref(pointer) => Access::Place(this.dereference(pointer)),
            ExprKind::OncePlace(inner) => this.shared(expr, |this| this.access(inner)),
            ExprKind::Once(inner) => this.shared(expr, |this| Access::Value(this.value(inner))),
            ExprKind::Sequence(steps) if !steps.is_empty() => {
                for index in 0..steps.len() - 1 {
                    this.evaluate(this.cx.expr_lists[steps][index]);
                }
                this.access(this.cx.expr_lists[steps][steps.len() - 1])
            }
            _ => Access::Value(this.value(expr)),
        })
    }

    fn shared(&mut self, expr: ExprId, lower: impl FnOnce(&mut Self) -> Access) -> Access {
        if let Some(known) = self.body.shared.get(&expr) {
            return known.clone();
        }
        let access = lower(self);
        self.body.shared.insert(expr, access.clone());
        access
    }

    fn access_variable(&mut self, id: VariableId) -> Access {
        if self.cx.variables[id].qualifiers.storage == Storage::Const {
            Access::Value(self.named_constant(id))
        } else {
            Access::Place(self.variable_place(id))
        }
    }

    pub(super) fn variable_place(&mut self, id: VariableId) -> Place {
        let mut place = match self.cx.variables[id].qualifiers.layout().heap {
            Some(heap) => self.heap_place(id, heap),
            None => Place::new(self.variable(id), self.cx.variables[id].ty, self.variable_form(id)),
        };
        let Qualifiers { flags, builtin, .. } = self.cx.variables[id].qualifiers;
        self.enter(&mut place, flags, builtin);
        place
    }

    /// Notes what a variable or member on the way to a place declares.
    fn enter(&mut self, place: &mut Place, flags: Flags, builtin: Option<BuiltIn>) {
        place.flags |= flags;
        let Some(builtin) = builtin else { return };
        self.use_builtin(builtin);
        if self.is_volatile_builtin(Some(builtin)) {
            place.flags |= Flags::VOLATILE;
        }
        place.inverted = builtin == BuiltIn::Position
            && self.settings.output.invert_y
            && self.stage != Stage::TessControl
            && self.ir.storage_class(place.base) == Some(StorageClass::Output);
    }

    pub(super) fn member(&mut self, mut place: Place, index: u32) -> Place {
        if let Type::Struct(id) = self.cx.types[place.ty]
            && let Some(member) = self.cx.types[id].members.get(index as usize)
        {
            let Qualifiers { flags, builtin, .. } = member.qualifiers;
            if let (Some(alignment), Some(rules)) = (&mut place.alignment, place.form.rules) {
                *alignment |= self.layouts.of_struct(&self.cx.types, id, rules).offsets[index as usize];
            }
            self.enter(&mut place, flags, builtin);
        }
        (place.ty, place.form) = self.part(place.ty, place.form, index);
        place.indices.push(self.ir.int(index as i32));
        place
    }

    fn access_element(&mut self, base: ExprId, index: ExprId) -> Access {
        let (whole, ty) = (self.access(base), self.cx.ty(base));
        let mut index = self.value(index);
        // Handles merge only if their indices have one type.
        let is_resource =
            |ty| matches!(ty, Type::Struct(id) if self.cx.types[id].block.is_some()) || Type::is_opaque(ty);
        if self.unit.requirements.legalize && is_resource(self.cx.types[self.cx.types.innermost(ty)]) {
            index = match self.ir.constant_u32(index) {
                Some(constant) => self.ir.uint(constant),
                None => self.convert_value(index, Value::U32),
            };
        }
        let value = match whole {
            Access::Place(place) => return Access::Place(self.element(place, index)),
            Access::Value(value) => value,
        };
        let lowered = self.ir.type_of(value);
        let in_range = |index: &u32| self.ir.part_count(lowered).is_none_or(|count| *index < count);
        match (self.ir.constant_u32(index).filter(in_range), self.ir.op_of(lowered)) {
            (Some(index), _) => Access::Value(self.ir.extract(value, index)),
            (_, Op::TypeVector | Op::TypeVectorIdEXT) => Access::Value(self.ir.extract_dynamic(value, index)),
            _ if self.ir.holds_resource(value) => Access::Value(self.ir.extract_dynamic(value, index)),
            _ => {
                let place = if self.ir.is_any_constant(value) { self.table(value, ty) } else { self.spill(value, ty) };
                Access::Place(self.element(place, index))
            }
        }
    }

    /// The variable that holds a constant, so that it can be indexed at run time.
    fn table(&mut self, constant: Value, ty: TypeId) -> Place {
        let pointer = *self.tables.entry(constant).or_insert_with(|| {
            let pointee = self.ir.type_of(constant);
            let pointer = self.ir.global_variable(StorageClass::Private as u32, pointee, Some(constant));
            self.ir[pointer].flags |= InstFlags::READ_ONLY;
            pointer
        });
        Place::new(pointer, ty, Form::default())
    }

    pub(super) fn element(&mut self, mut place: Place, index: Value) -> Place {
        let Some(swizzle) = place.swizzle.take() else { return self.step_into(place, index) };
        let components = swizzle.as_slice();
        if let Some(&component) = self.ir.constant_u32(index).and_then(|index| components.get(index as usize)) {
            return self.component(place, component);
        }
        let table: Values = components.iter().map(|&component| self.ir.uint(component.into())).collect();
        let ty = self.ir.vector_type(Value::U32, table.len() as u32);
        let table = self.ir.construct(ty, &table);
        let component = self.ir.extract_dynamic(table, index);
        if let Type::Matrix { rows, .. } = self.cx.types[place.ty] {
            let rows = self.ir.uint(rows.into());
            let [column, row] = [Op::UDiv, Op::UMod].map(|op| self.ir.binary(op, Value::U32, component, rows));
            place = self.step_into(place, column);
            return self.step_into(place, row);
        }
        self.step_into(place, component)
    }

    fn step_into(&mut self, mut place: Place, index: Value) -> Place {
        if matches!(self.cx.types[place.ty], Type::Scalar(_)) {
            return place;
        }
        let constant = self.ir.constant_u32(index);
        if let (Some(alignment), Some(rules)) = (&mut place.alignment, place.form.rules) {
            let scalar_bytes = self.cx.types.scalar_of(place.ty).map(|scalar| u64::from(scalar.bits() / 8));
            let stride = scalar_bytes.unwrap_or_else(|| self.layouts.of_type(&self.cx.types, place.ty, rules).stride);
            *alignment |= stride;
        }
        if place.inverted && matches!(self.cx.types[place.ty], Type::Vector(..)) {
            if constant.is_none() {
                self.unsupported("the position cannot be indexed at run time while its y is inverted");
            }
            place.inverted = constant == Some(1);
        }
        if place.form.transposes(self.cx.types[place.ty]) {
            place.column = Some(index);
        } else {
            place.indices.push(index);
            place.indices.extend(place.column.take());
        }
        (place.ty, place.form) = self.part(place.ty, place.form, 0);
        self.leave_heap_for_buffer(place)
    }

    /// One component of a place that has no swizzle.
    pub(super) fn component(&mut self, mut place: Place, mut component: u8) -> Place {
        if let Type::Matrix { rows, .. } = self.cx.types[place.ty] {
            let column = self.ir.uint((component / rows).into());
            (place, component) = (self.step_into(place, column), component % rows);
        }
        let index = self.ir.uint(component.into());
        self.step_into(place, index)
    }

    fn swizzled(&mut self, mut place: Place, outer: Swizzle) -> Place {
        let swizzle = match place.swizzle.take() {
            Some(inner) => {
                Swizzle::new(outer.as_slice().iter().filter_map(|&at| inner.as_slice().get(usize::from(at))).copied())
            }
            None => outer,
        };
        match *swizzle.as_slice() {
            [only] => self.component(place, only),
            _ => Place { swizzle: Some(swizzle), ..place },
        }
    }

    pub(super) fn swizzle_value(&mut self, value: Value, ty: TypeId, swizzle: Swizzle) -> Value {
        let Type::Matrix { scalar, rows, .. } = self.cx.types[ty] else {
            return self.ir.shuffle(value, swizzle.as_slice());
        };
        let pick = |&component: &u8| {
            let column = self.ir.extract(value, (component / rows).into());
            self.ir.extract(column, (component % rows).into())
        };
        let parts: Values = swizzle.as_slice().iter().map(pick).collect();
        let ty = self.cx.types.vector(scalar, parts.len() as u8);
        let ty = self.ty(ty);
        self.ir.construct(ty, &parts)
    }

    fn dereference(&mut self, pointer: ExprId) -> Place {
        let base = self.value(pointer);
        let (block, form, is_address) = match self.cx.type_of(pointer) {
            Type::Reference(block) => (block, self.referent_form(block), true),
            Type::Handle { block, storage } => (block, self.block_form(block, storage), false),
            _ => return Place::new(base, TypeId::ERROR, Form::default()),
        };
        let mut place = Place::new(base, self.cx.types.intern(Type::Struct(block)), form);
        if let Some(qualifiers) = &self.cx.types[block].block {
            place.flags = qualifiers.flags;
            let alignment = qualifiers.layout().buffer_reference_align.unwrap_or(DEFAULT_REFERENCE_ALIGNMENT);
            place.alignment = is_address.then_some(alignment.into());
        }
        place
    }
}
