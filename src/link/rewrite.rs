//! Replaces each duplicate variable, prototype and structure with the one that stands for it.

use crate::base::{HashMap, HashSet, IndexSet};
use crate::hir::{Context, ExprKind, FunctionId, StmtKind, Unit, VariableId};
use crate::types::{StructId, Type, TypeId, Types};

#[derive(Default)]
pub struct Rewrites {
    pub variables: HashMap<VariableId, VariableId>,
    pub functions: HashMap<FunctionId, FunctionId>,
    structures: HashMap<StructId, Replacement>,
}

struct Replacement {
    by: StructId,
    /// Where each member went, if any moved.
    positions: Option<Vec<u32>>,
}

impl Rewrites {
    pub fn replace_structure(&mut self, old: StructId, by: StructId, positions: Option<Vec<u32>>) {
        let by = self.structure(by);
        if old != by {
            self.structures.insert(old, Replacement { by, positions });
        }
    }

    pub fn variable(&self, id: VariableId) -> VariableId {
        self.variables.get(&id).copied().unwrap_or(id)
    }

    pub fn structure(&self, mut id: StructId) -> StructId {
        while let Some(replacement) = self.structures.get(&id) {
            id = replacement.by;
        }
        id
    }

    /// A duplicate is named only by its own unit, so rewriting whole arenas changes nothing else.
    pub fn apply(&self, cx: &mut Context, stages: &mut [Unit]) {
        if !(self.variables.is_empty() && self.functions.is_empty() && self.structures.is_empty()) {
            self.rewrite_names(cx, stages);
            self.rewrite_types(cx);
        }
    }

    fn rewrite_names(&self, cx: &mut Context, stages: &mut [Unit]) {
        for id in cx.exprs.ids() {
            let mut kind = cx.exprs[id].kind;
            match &mut kind {
                ExprKind::Variable(variable) => *variable = self.variable(*variable),
                ExprKind::Call { function, .. } => *function = *self.functions.get(function).unwrap_or(function),
                ExprKind::Member { base, index } => *index = self.member(cx.types[cx.exprs[*base].ty], *index),
                _ => {}
            }
            cx.exprs[id].kind = kind;
        }
        for stmt in cx.stmts.values_mut() {
            if let StmtKind::Declare(declarators) = &mut stmt.kind {
                declarators.iter_mut().for_each(|it| it.variable = self.variable(it.variable));
            }
        }
        for entry in stages.iter_mut().flat_map(|unit| &mut unit.entry_points) {
            entry.modes.workgroup_size = entry.modes.workgroup_size.map(|id| self.variable(id));
            let interface: IndexSet<_> = entry.interface.iter().map(|&id| self.variable(id)).collect();
            entry.interface = interface.into_iter().collect();
        }
    }

    fn member(&self, base: Type, mut index: u32) -> u32 {
        let Type::Struct(mut id) = base else { return index };
        while let Some(Replacement { by, positions }) = self.structures.get(&id) {
            index = positions.as_ref().and_then(|positions| positions.get(index as usize).copied()).unwrap_or(index);
            id = *by;
        }
        index
    }

    fn rewrite_types(&self, cx: &mut Context) {
        let mut seen = HashSet::default();
        let Context { types, exprs, variables, functions, .. } = cx;
        let slots = (exprs.values_mut().map(|expr| &mut expr.ty))
            .chain(variables.values_mut().map(|variable| &mut variable.ty))
            .chain(functions.values_mut().map(|function| &mut function.result));
        for ty in slots {
            *ty = self.ty(types, *ty, &mut seen);
        }
    }

    fn ty(&self, types: &mut Types, ty: TypeId, seen: &mut HashSet<StructId>) -> TypeId {
        let mut changed = types[ty];
        match &mut changed {
            Type::Array { element, .. } => *element = self.ty(types, *element, seen),
            Type::Struct(id) | Type::Reference(id) | Type::Handle { block: id, .. } => {
                *id = self.structure(*id);
                for index in 0..if seen.insert(*id) { types[*id].members.len() } else { 0 } {
                    types[*id].members[index].ty = self.ty(types, types[*id].members[index].ty, seen);
                }
            }
            _ => return ty,
        }
        types.intern(changed)
    }
}
