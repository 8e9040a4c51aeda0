//! Image accesses, atomic operations, barriers and subgroup operations, for both languages.

mod atomics;
mod images;
mod subgroups;

pub(super) use atomics::AtomicAccess;

use super::Lowerer;
use crate::hir::{AtomicTarget, Operation};
use crate::ir::{Value, Values};
use crate::types::TypeId;

impl Lowerer<'_> {
    pub(super) fn operation(&mut self, operation: Operation, ty: TypeId) -> Value {
        let ty = self.ty(ty);
        match operation {
            Operation::Image(access) => {
                let access = access.map(|operand| self.value(operand));
                self.access_image(access, ty)
            }
            Operation::Query { query, image } => {
                let (image, query) = (self.value(image), query.map(|operand| self.value(operand)));
                self.query_image(query, image, ty)
            }
            Operation::Atomic { op, scalar, target, value, comparand } => {
                let pointer = self.atomic_target(target);
                let (comparand, value) = (comparand.map(|comparand| self.value(comparand)), Some(self.value(value)));
                let op = atomics::opcode(op, scalar, comparand.is_some());
                let access = AtomicAccess { op, pointer, scope: None, semantics: Values::new(), value, comparand };
                self.access_atomically(access, ty)
            }
            Operation::Barrier(barrier) => self.barrier(barrier),
            Operation::Subgroup { op, value, selector } => {
                let arguments: Values = value.into_iter().chain(selector).map(|operand| self.value(operand)).collect();
                self.subgroup_operation(op, &arguments, ty)
            }
        }
    }

    fn atomic_target(&mut self, target: AtomicTarget) -> Value {
        match target {
            AtomicTarget::Place(place) => {
                let mut place = self.place(place);
                self.atomic_pointer(&mut place)
            }
            AtomicTarget::Texel { image, coordinate, sample } => {
                let (image, coordinate) = (self.value(image), self.value(coordinate));
                let sample = sample.map(|sample| self.value(sample));
                self.texel_pointer(image, coordinate, sample)
            }
        }
    }
}
