//! From the typed tree to the IR. Variables stay in memory, so the result has no phis.

mod builtins;
mod call;
mod constants;
mod convert;
mod debug;
mod decorations;
mod entry;
mod expr;
mod forms;
mod heaps;
mod memory;
mod operations;
mod operators;
mod place;
mod stmt;
mod types;
mod variables;

use place::Place;
use types::Form;

use crate::base::{HashMap, HashSet, IdMap, IndexMap, limits};
use crate::diag::Code;
use crate::hir::{Context, ExprId, Item, Unit, VariableId};
use crate::ir::{self, Builder, Exit, Value};
use crate::source::Span;
use crate::target::{Optimization, Settings, SpirvVersion, Stage};
use crate::types::layout::Layouts;
use crate::types::{Flags, Type, TypeId};

/// Lowers a linked stage. After an error, the module is of no use.
pub fn lower(cx: &mut Context, unit: &Unit, settings: &Settings) -> ir::Module {
    let mut lowerer = Lowerer::new(cx, unit, settings);
    for entry in &unit.entry_points {
        lowerer.entry_point(entry);
    }
    lowerer.keep_declarations();
    lowerer.note_private_globals();
    for (&combined, &sampler) in &unit.requirements.split_samplers {
        if let Some(texture) = lowerer.variables.get(combined) {
            let sampler = sampler.map(|sampler| lowerer.variable(sampler));
            lowerer.ir.split_samplers.push((texture, sampler));
        }
    }
    lowerer.ir.finish()
}

struct Lowerer<'a> {
    cx: &'a mut Context,
    unit: &'a Unit,
    settings: &'a Settings,
    ir: Builder,
    /// Of the entry point being lowered.
    stage: Stage,
    layouts: Layouts,
    types: HashMap<(TypeId, Form), Value>,
    /// The plain forms again, to spare a hash.
    plain_types: IdMap<TypeId, Value>,
    /// The answers of [`Self::is_stateful`].
    stateful_types: HashMap<TypeId, bool>,
    strided_arrays: HashMap<(Value, Option<Value>, u64), Value>,
    /// Large constants, by their expression.
    constants: HashMap<ExprId, Value>,
    /// The variables that hold constants which are indexed at run time.
    tables: HashMap<Value, Value>,
    /// Each global's pointer or constant, and the pointer of each of [`BodyState::locals`].
    variables: IdMap<VariableId, Value>,
    functions: HashMap<call::Instance, Value>,
    pending_functions: Vec<call::Instance>,
    used_builtins: HashSet<spirv::BuiltIn>,
    /// Instructions made by taking aggregates apart.
    expanded: usize,
    heaps: heaps::Heaps,
    /// Functions take resources by value, and are inlined, since a pointer to one has no single type.
    resources_by_value: bool,
    body: BodyState,
}

/// What holds only within one function.
#[derive(Default)]
struct BodyState {
    locals: Vec<VariableId>,
    declared: debug::Declared,
    forms: call::ParameterForms,
    /// The results of `Once` and `OncePlace` nodes in the current statement.
    shared: IndexMap<ExprId, place::Access>,
    /// What `break` does, innermost last.
    breaks: Vec<Exit>,
}

impl<'a> Lowerer<'a> {
    fn new(cx: &'a mut Context, unit: &'a Unit, settings: &'a Settings) -> Self {
        let mut module = ir::Module::new();
        module.reserve(cx.exprs.len() * 5 / 4);
        let requirements = &unit.requirements;
        module.capabilities.extend(&requirements.capabilities);
        module.extensions.extend(requirements.extensions.iter().map(|&name| cx.names[name].to_owned()));
        // SPIR-V allows cooperative matrices only with this model.
        let is_cooperative = |ty| matches!(ty, Type::CooperativeMatrix { usage: Some(_), .. });
        module.vulkan_memory_model = requirements.vulkan_memory_model || cx.types.has_any(is_cooperative);
        module.precise_conditions = requirements.precise_conditions;
        module.has_inline_spirv = requirements.inline_spirv;
        module.constant_offsets_only = requirements.legalize;
        if requirements.variable_pointers {
            module.require(spirv::Capability::VariablePointers);
        }
        let extensions = unit.extensions.iter().map(|extension| extension.name()).collect();
        module.source = ir::SourceInfo { language: unit.language, version: unit.version, extensions };
        let is_elsewhere = |&id: &VariableId| {
            let qualifiers = &cx.variables[id].qualifiers;
            qualifiers.layout().heap.is_some() || qualifiers.flags.contains(Flags::TILE_ATTACHMENT)
        };
        let resources_by_value = requirements.legalize || unit.globals.iter().any(is_elsewhere);
        Self {
            cx,
            unit,
            settings,
            ir: Builder::new(module),
            stage: unit.entry_points.first().map_or(Stage::Compute, |entry| entry.stage),
            layouts: Layouts::default(),
            types: HashMap::default(),
            plain_types: IdMap::default(),
            stateful_types: HashMap::default(),
            strided_arrays: HashMap::default(),
            constants: HashMap::default(),
            tables: HashMap::default(),
            variables: IdMap::default(),
            functions: HashMap::default(),
            pending_functions: Vec::new(),
            used_builtins: HashSet::default(),
            expanded: 0,
            heaps: Default::default(),
            resources_by_value,
            body: BodyState::default(),
        }
    }

    /// Adds what the source declares and no entry point reaches, where that belongs in the module.
    fn keep_declarations(&mut self) {
        for &item in &self.unit.items {
            if let Item::Function(id) = item
                && (self.cx.functions[id].exported || self.settings.keep_uncalled || self.settings.no_link)
            {
                self.keep_function(id);
            }
        }
        self.lower_pending_functions();
        let output = &self.settings.output;
        let keeps_all = !self.unit.requirements.legalize || output.optimization == Optimization::None;
        for &variable in &self.unit.globals {
            let has_binding = self.cx.variables[variable].qualifiers.layout().binding.is_some();
            if keeps_all || output.keep_resources && has_binding {
                self.keep_variable(variable);
            }
        }
    }

    fn spirv_at_least(&self, version: SpirvVersion) -> bool {
        self.settings.spirv >= version
    }

    /// Reports what cannot be expressed, at the expression being lowered.
    fn unsupported(&mut self, message: impl Into<String>) {
        self.cx.diagnostics.error(self.ir.span, Code::NotExpressible, message);
    }

    /// Counts `instructions` against the limit on expansion, and says whether they may be made.
    fn may_expand(&mut self, instructions: usize) -> bool {
        let was_within = self.expanded <= limits::EXPANDED_INSTRUCTIONS;
        self.expanded = self.expanded.saturating_add(instructions);
        let within = self.expanded <= limits::EXPANDED_INSTRUCTIONS;
        if was_within && !within {
            let limit = limits::EXPANDED_INSTRUCTIONS;
            let message = format!("handling this value member by member passes the limit of {limit} instructions");
            self.cx.diagnostics.error(self.ir.span, Code::Limit, message);
        }
        within
    }

    /// Whether `levels` more blocks may be opened. Every pass recurses over them.
    fn may_nest(&mut self, levels: usize) -> bool {
        let limit = limits::CONTROL_NESTING;
        let within = self.ir.depth() + levels <= limit;
        if !within && self.cx.diagnostics.error_count() == 0 {
            let message = format!(
                "control flow nests deeper than the limit of {limit} levels, where each `else if` counts as one"
            );
            self.cx.diagnostics.error(self.ir.span, Code::Limit, message);
        }
        within
    }

    fn locate(&mut self, span: Span) {
        if !span.is_none() {
            self.ir.span = span;
        }
    }
}
