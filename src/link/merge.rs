//! Joins the units of one stage into one.

use super::compare::{self, Meeting};
use super::{Linker, block_of, entry_span, external_name, is_builtin, modes, stage_of};
use crate::base::{HashMap, Name};
use crate::diag::Code;
use crate::hir::{Context, ExprId, ExprKind, FunctionId, Item, Requirements, StmtKind, Unit, VariableId};
use crate::target::Stage;
use crate::types::{ArrayLength, Storage, Type};

/// Blocks match by their name within one interface, and other variables by their name alone.
pub type GlobalKey = (Name, Option<Storage>);

pub fn global_key(cx: &Context, variable: VariableId) -> GlobalKey {
    (external_name(cx, variable), block_of(cx, variable).map(|_| cx.variables[variable].qualifiers.storage))
}

/// What the units so far have declared.
#[derive(Default)]
struct Symbols {
    globals: HashMap<GlobalKey, VariableId>,
    /// The variable or nameless block that holds each name of the global scope.
    names: HashMap<Name, VariableId>,
    initial_values: HashMap<VariableId, ExprId>,
    bodies: HashMap<Name, FunctionId>,
}

impl Linker<'_> {
    pub fn check_profiles(&mut self, units: &[Unit]) {
        let Some(first) = units.first() else { return };
        if let Some(other) = units.iter().find(|unit| unit.version.is_es() != first.version.is_es()) {
            let span = entry_span(self.cx, other);
            self.cx.diagnostics.error(span, Code::MixedProfiles, "ESSL shaders cannot be linked with desktop shaders");
        }
    }

    pub fn merge(&mut self, mut units: Vec<Unit>) -> Option<Unit> {
        if units.len() < 2 {
            return units.pop();
        }
        let stage = stage_of(&units[0]);
        let places = stage.map_or("the libraries".into(), |stage| format!("two {} shaders", stage.name()));
        if units.iter().all(|unit| unit.version.is_es()) {
            let (span, message) = (entry_span(self.cx, &units[1]), format!("ESSL cannot link {places}"));
            self.cx.diagnostics.error(span, Code::SeveralEsUnits, message).help("put the whole stage in one file");
        }
        let mut symbols = Symbols::default();
        for unit in &mut units {
            unit.globals.retain(|&variable| self.add_global(&mut symbols, variable, stage, &places));
            unit.items.retain(|&item| self.add_item(&mut symbols, item, &places));
        }
        for unit in &units {
            self.bind_prototypes(&symbols, unit, &places);
        }
        units.into_iter().reduce(|mut merged, unit| {
            self.append(&mut merged, unit);
            merged
        })
    }

    /// Whether the variable is new.
    fn add_global(&mut self, symbols: &mut Symbols, id: VariableId, stage: Option<Stage>, places: &str) -> bool {
        let first = *symbols.globals.entry(global_key(self.cx, id)).or_insert(id);
        if first == id {
            self.claim_names(symbols, id);
            return true;
        }
        if stage == Some(Stage::Geometry) {
            self.check_vertex_counts(first, id, places);
        }
        self.match_variables([first, id].map(|id| (id, self.cx.variables[id].ty)), Meeting::Units, places);
        inherit(self.cx, first, id);
        self.rewrites.variables.insert(id, first);
        false
    }

    /// In a geometry shader without a layout, an input's highest index is its claim about the primitive.
    fn check_vertex_counts(&mut self, first: VariableId, second: VariableId, places: &str) {
        let cx = &*self.cx;
        let claim = |id: VariableId| match cx.types[cx.variables[id].ty] {
            _ if cx.variables[id].qualifiers.storage != Storage::Input || is_builtin(cx, id) => None,
            Type::Array { length: ArrayLength::Implicit(id), .. } => {
                cx.types[id].length.or(Some(cx.types[id].used).filter(|&used| used > 0))
            }
            Type::Array { length, .. } => cx.types.length(length),
            _ => None,
        };
        if compare::conflict(claim(first), claim(second)) {
            self.report_mismatch(first, second, places, "they imply different numbers of vertices");
        }
    }

    /// The members of a nameless block share the global scope with the variables of every unit.
    fn claim_names(&mut self, symbols: &mut Symbols, id: VariableId) {
        let cx = &mut *self.cx;
        let variable = &cx.variables[id];
        let names: Vec<_> = match block_of(cx, id) {
            _ if is_builtin(cx, id) => return,
            Some(block) if variable.name == Name::EMPTY => {
                cx.types[block].members.iter().map(|member| (member.name, member.span)).collect()
            }
            Some(_) => return,
            None => vec![(variable.name, variable.span)],
        };
        for (name, span) in names {
            if let Some(other) = symbols.names.insert(name, id).filter(|&other| other != id) {
                let message = format!("`{}` names two different things in the linked shaders", &cx.names[name]);
                cx.diagnostics
                    .error(span, Code::NameClash, message)
                    .label(cx.variables[other].span, "also declared here");
            }
        }
    }

    /// Whether the item stays.
    fn add_item(&mut self, symbols: &mut Symbols, item: Item, places: &str) -> bool {
        match item {
            Item::Function(id) => {
                let Context { functions, names, diagnostics, .. } = &mut *self.cx;
                let first = *symbols.bodies.entry(functions[id].signature).or_insert(id);
                if first != id {
                    let message = format!("`{}` has a body in {places}", &names[functions[id].name]);
                    let error = diagnostics.error(functions[id].span, Code::Redefinition, message);
                    error.label(functions[first].span, "the other body");
                }
                first == id
            }
            Item::Initialize(stmt) => {
                let StmtKind::Declare(declarators) = self.cx.stmts[stmt].kind.clone() else { return true };
                for declarator in declarators {
                    let Some(value) = declarator.value else { continue };
                    let variable = self.rewrites.variable(declarator.variable);
                    if let Some(earlier) = symbols.initial_values.insert(variable, value)
                        && let Err(reason) = compare::initializers(self.cx, earlier, value)
                    {
                        self.report_mismatch(variable, declarator.variable, places, &reason);
                    }
                }
                true
            }
        }
    }

    fn bind_prototypes(&mut self, symbols: &Symbols, unit: &Unit, places: &str) {
        for prototype in super::usage::callees(self.cx, unit) {
            let declared = &self.cx.functions[prototype];
            let Some(&body) = symbols.bodies.get(&declared.signature).filter(|_| declared.body.is_none()) else {
                continue;
            };
            self.rewrites.functions.insert(prototype, body);
            if let Err(reason) = self.match_functions(body, prototype) {
                let Context { functions, names, diagnostics, .. } = &mut *self.cx;
                let message = format!("`{}` differs between {places}: {reason}", &names[functions[body].name]);
                let error = diagnostics.error(functions[prototype].span, Code::DeclarationMismatch, message);
                error.label(functions[body].span, "the definition");
            }
        }
    }

    fn match_functions(&mut self, body: FunctionId, prototype: FunctionId) -> compare::Outcome {
        let (a, b) = (self.cx.functions[body].clone(), self.cx.functions[prototype].clone());
        self.match_types(a.result, b.result).map_err(|reason| format!("in the result, {reason}"))?;
        for (number, (&a, &b)) in (1..).zip(a.parameters.iter().zip(&b.parameters)) {
            let (a, b) = (&self.cx.variables[a], &self.cx.variables[b]);
            if a.qualifiers.storage != b.qualifiers.storage {
                return Err(format!("parameter {number} has different directions"));
            }
            self.match_types(a.ty, b.ty).map_err(|reason| format!("in parameter {number}, {reason}"))?;
        }
        Ok(())
    }

    fn append(&mut self, merged: &mut Unit, unit: Unit) {
        let span = entry_span(self.cx, &unit);
        merged.version.number = merged.version.number.max(unit.version.number);
        for extension in unit.extensions.iter() {
            merged.extensions.set(extension, true);
        }
        merged.items.extend(unit.items);
        merged.globals.extend(unit.globals);
        merge_requirements(&mut merged.requirements, unit.requirements);
        for entry in unit.entry_points {
            let same = merged.entry_points.iter_mut().find(|it| (it.stage, it.name) == (entry.stage, entry.name));
            let Some(same) = same else {
                merged.entry_points.push(entry);
                continue;
            };
            same.function = same.function.or(entry.function);
            same.interface.extend(entry.interface);
            for pair in same.modes.local_size_exprs.into_iter().zip(entry.modes.local_size_exprs) {
                let kinds = pair.0.zip(pair.1).map(|(first, second)| [first, second].map(|id| self.cx.exprs[id].kind));
                if let Some([ExprKind::Variable(first), ExprKind::Variable(second)]) = kinds {
                    self.rewrites.variables.insert(second, first);
                }
            }
            for what in modes::merge(&mut same.modes, entry.modes) {
                let message = format!("two {} shaders declare different {what}", entry.stage.name());
                self.cx.diagnostics.error(span, Code::ConflictingLayout, message);
            }
        }
    }
}

/// What only one declaration says holds for the merged variable.
fn inherit(cx: &mut Context, first: VariableId, second: VariableId) {
    let other = cx.variables[second].clone();
    let (variable, from) = (&mut cx.variables[first], other.qualifiers.layout());
    variable.initializer = variable.initializer.or(other.initializer);
    variable.qualifiers.flags |= other.qualifiers.flags;
    if from != variable.qualifiers.layout() {
        let layout = variable.qualifiers.layout_mut();
        layout.location = layout.location.or(from.location);
        layout.set = layout.set.or(from.set);
        layout.binding = layout.binding.or(from.binding);
        layout.offset = layout.offset.or(from.offset);
        layout.format = layout.format.or(from.format);
    }
}

fn merge_requirements(merged: &mut Requirements, other: Requirements) {
    merged.inline_spirv |= other.inline_spirv;
    merged.capabilities.extend(other.capabilities);
    merged.extensions.extend(other.extensions);
    merged.vulkan_memory_model |= other.vulkan_memory_model;
    merged.storage_buffer_class |= other.storage_buffer_class;
    merged.variable_pointers |= other.variable_pointers;
    merged.replicated_composites |= other.replicated_composites;
    merged.legalize |= other.legalize;
    merged.discard_demotes |= other.discard_demotes;
    merged.precise_conditions |= other.precise_conditions;
}
