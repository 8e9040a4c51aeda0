//! Whether two declarations, in different units or stages, can be one variable.

use super::{Linker, block_of, external_name, is_builtin};
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::hir::{Context, ExprId, ExprKind, VariableId};
use crate::types::{Flags, Qualifiers, Storage, StructId, Type, TypeId};

/// Why two declarations do not match.
pub type Outcome = Result<(), String>;

/// How two declarations meet, which decides how much of them must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meeting {
    /// In two units of one stage.
    Units,
    /// As a uniform or buffer of two stages.
    Resource { precision_matters: bool },
    /// As the output of one stage and the input of the next.
    Varying,
}

impl Linker<'_> {
    /// Compares two variables by the given types, and reports a mismatch at the second.
    pub fn match_variables(&mut self, pair: [(VariableId, TypeId); 2], meeting: Meeting, places: &str) {
        let [(first, first_ty), (second, second_ty)] = pair;
        let mut comparison = Comparison { linker: self, meeting, seen: HashSet::default() };
        if let Err(reason) = comparison.types(first_ty, second_ty).and_then(|()| comparison.variables(first, second)) {
            self.report_mismatch(first, second, places, &reason);
        }
    }

    pub fn report_mismatch(&mut self, first: VariableId, second: VariableId, places: &str, reason: &str) {
        let cx = &mut *self.cx;
        let message = format!("`{}` differs between {places}: {reason}", &cx.names[external_name(cx, second)]);
        let error = cx.diagnostics.error(cx.variables[second].span, Code::DeclarationMismatch, message);
        error.label(cx.variables[first].span, "the other declaration");
    }

    /// Compares types of two units of one stage.
    pub fn match_types(&mut self, first: TypeId, second: TypeId) -> Outcome {
        Comparison { linker: self, meeting: Meeting::Units, seen: HashSet::default() }.types(first, second)
    }

    /// Whether the compiler gathered this block from loose declarations, so that each unit has only some members.
    pub fn is_gathered(&self, block: StructId) -> bool {
        let (name, glsl) = (&self.cx.names[self.cx.types[block].name], &self.settings.glsl);
        let uniforms = glsl.default_uniform_block.as_ref().map_or("gl_DefaultUniformBlock", |block| &block.name);
        let counters = glsl.atomic_counter_block.as_ref().map_or("gl_AtomicCounterBlock", |block| &block.name);
        let is_counters = name.strip_prefix(counters).is_some_and(|binding| binding.starts_with('_'));
        name.starts_with('$') || glsl.relaxed_vulkan && (name == uniforms || is_counters)
    }
}

struct Comparison<'a, 'b> {
    linker: &'a mut Linker<'b>,
    meeting: Meeting,
    seen: HashSet<(StructId, StructId)>,
}

impl Comparison<'_, '_> {
    fn types(&mut self, first: TypeId, second: TypeId) -> Outcome {
        let Linker { cx, lengths, .. } = &mut *self.linker;
        match (cx.types[first], cx.types[second]) {
            _ if first == second => Ok(()),
            (Type::Array { element: a, length: a_length }, Type::Array { element: b, length: b_length }) => {
                lengths.unify(&mut cx.types, a_length, b_length)?;
                self.types(a, b)
            }
            (Type::Struct(a), Type::Struct(b)) | (Type::Reference(a), Type::Reference(b)) => self.structs(a, b),
            (Type::Array { .. }, _) | (_, Type::Array { .. }) => Err("only one is an array".into()),
            _ => Err("the types differ".into()),
        }
    }

    fn structs(&mut self, first: StructId, second: StructId) -> Outcome {
        let (first, second) = (self.linker.rewrites.structure(first), self.linker.rewrites.structure(second));
        if first == second || !self.seen.insert((first, second)) {
            return Ok(());
        }
        let Context { types, names, .. } = &*self.linker.cx;
        let (a, b) = (&types[first], &types[second]);
        if a.name != b.name {
            return Err(format!("one has the type `{}` and the other `{}`", &names[a.name], &names[b.name]));
        }
        let gathered = self.linker.is_gathered(first);
        if gathered || names[a.name].starts_with("gl_") {
            return self.common_members(first, second, gathered || self.meeting == Meeting::Units);
        }
        if let Some((x, y)) = a.members.iter().zip(&b.members).find(|(x, y)| x.name != y.name) {
            return Err(format!("one has the member `{}` where the other has `{}`", &names[x.name], &names[y.name]));
        }
        let count = a.members.len().min(b.members.len());
        if let Some(extra) = a.members.get(count).or(b.members.get(count)) {
            return Err(format!("only one has the member `{}`", &names[extra.name]));
        }
        (0..count).try_for_each(|index| self.members((first, index), (second, index), true))?;
        if self.meeting == Meeting::Units {
            self.linker.rewrites.replace_structure(second, first, None);
        }
        Ok(())
    }

    /// Matches members by name. With `unite`, the first structure gains the rest and stands for both.
    fn common_members(&mut self, first: StructId, second: StructId, unite: bool) -> Outcome {
        let members = self.linker.cx.types[first].members.iter().enumerate();
        let known: HashMap<Name, usize> = members.map(|(index, member)| (member.name, index)).collect();
        let mut positions = Vec::new();
        for index in 0..self.linker.cx.types[second].members.len() {
            let types = &mut self.linker.cx.types;
            let member = &types[second].members[index];
            if let Some(&position) = known.get(&member.name) {
                positions.push(position as u32);
                self.members((first, position), (second, index), false)?;
            } else if unite {
                let mut member = member.clone();
                member.qualifiers.layout_mut().offset = None;
                positions.push(types[first].members.len() as u32);
                types[first].members.push(member);
            }
        }
        if unite {
            self.linker.rewrites.replace_structure(second, first, Some(positions));
        }
        Ok(())
    }

    fn members(&mut self, first: (StructId, usize), second: (StructId, usize), with_qualifiers: bool) -> Outcome {
        let types = &self.linker.cx.types;
        let (a, b) = (&types[first.0].members[first.1], &types[second.0].members[second.1]);
        let (name, a_ty, b_ty) = (a.name, a.ty, b.ty);
        let agreement = if with_qualifiers { qualifiers(&a.qualifiers, &b.qualifiers, self.meeting) } else { Ok(()) };
        let outcome = agreement.and_then(|()| self.types(a_ty, b_ty));
        outcome.map_err(|reason| format!("in the member `{}`, {reason}", &self.linker.cx.names[name]))
    }

    fn variables(&self, first: VariableId, second: VariableId) -> Outcome {
        let cx = &*self.linker.cx;
        let (a, b) = (&cx.variables[first], &cx.variables[second]);
        if self.meeting != Meeting::Varying && a.qualifiers.storage != b.qualifiers.storage {
            return Err("the storage qualifiers differ".into());
        }
        if is_builtin(cx, first) {
            return Ok(());
        }
        let is_resource = matches!(a.qualifiers.storage, Storage::Uniform | Storage::Buffer | Storage::PushConstant);
        if is_resource && block_of(cx, first).is_some() && (a.name == Name::EMPTY) != (b.name == Name::EMPTY) {
            return Err("only one has an instance name".into());
        }
        qualifiers(&a.qualifiers, &b.qualifiers, self.meeting)?;
        a.initializer.zip(b.initializer).map_or(Ok(()), |(a, b)| initializers(cx, a, b))
    }
}

/// Only values that are known can be seen to differ.
pub fn initializers(cx: &Context, first: ExprId, second: ExprId) -> Outcome {
    match (cx.exprs[first].kind, cx.exprs[second].kind) {
        (ExprKind::Constant(a), ExprKind::Constant(b)) if cx.constants[a] != cx.constants[b] => {
            Err("the initial values differ".into())
        }
        _ => Ok(()),
    }
}

fn qualifiers(first: &Qualifiers, second: &Qualifiers, meeting: Meeting) -> Outcome {
    let differing = first.flags ^ second.flags;
    let one_stage = meeting == Meeting::Units;
    let precision_matters = one_stage || meeting == Meeting::Resource { precision_matters: true };
    let (a, b) = (first.layout(), second.layout());
    let conflicts = [
        ("precision", precision_matters && conflict(stated(first), stated(second))),
        ("`invariant`", one_stage && differing.contains(Flags::INVARIANT)),
        ("`precise`", one_stage && differing.contains(Flags::PRECISE)),
        ("interpolation", one_stage && differing.intersects((Flags::INTERPOLATION | Flags::AUXILIARY) - Flags::SMOOTH)),
        ("`patch`", differing.contains(Flags::PATCH)),
        ("memory", differing.intersects(Flags::MEMORY)),
        ("packing", conflict(a.packing, b.packing)),
        ("matrix order", conflict(a.matrix_order, b.matrix_order)),
        ("`location`", conflict(a.location, b.location)),
        ("`component`", a.component.unwrap_or(0) != b.component.unwrap_or(0)),
        ("`index`", a.index.unwrap_or(0) != b.index.unwrap_or(0)),
        ("`binding`", conflict(a.binding, b.binding)),
        ("`set`", one_stage && conflict(a.set, b.set)),
        ("`offset`", conflict(a.offset, b.offset)),
        ("image format", conflict(a.format, b.format)),
        ("`constant_id`", a.constant_id != b.constant_id),
    ];
    match conflicts.iter().find(|(_, differs)| *differs) {
        Some((what, _)) => Err(format!("the {what} qualifiers differ")),
        None => Ok(()),
    }
}

fn stated(qualifiers: &Qualifiers) -> Option<crate::types::Precision> {
    Some(qualifiers.precision).filter(|&precision| precision != Default::default())
}

pub fn conflict<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
    matches!((first, second), (Some(a), Some(b)) if a != b)
}
