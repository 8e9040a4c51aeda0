//! Walks all that the module will hold, once, and hands each instruction to the checks.

use spirv::{Kind, Op};

use super::fault::{Checked, Env, Fault};
use super::needs::{Need, Needs};
use super::stages::{self, Reach, Restricted};
use super::types::Summaries;
use super::{Checks, decorations, instructions, typing};
use crate::base::{Id, IndexMap};
use crate::diag::Code;
use crate::ir::{Block, Exit, Function, InstFlags, Node, Operand, Value, Verifier};
use crate::source::Span;
use crate::spv::opcodes::Shape;

// SPIR-V's universal limits.
const MAX_NESTING: usize = 1023;
const MAX_CASES: usize = 16_383;
const MAX_PARAMETERS: usize = 255;
const MAX_LOCALS: usize = 524_287;
const MAX_GLOBAL_VARIABLES: usize = 65_535;

/// What applies to the instructions with one opcode.
#[derive(Clone, Copy)]
struct Rules<'a> {
    rule: Option<instructions::Rule>,
    need: Option<Need<'a>>,
    restricted: Restricted,
}

pub struct Survey<'a> {
    pub env: Env<'a>,
    checks: Checks,
    pub faults: Vec<Fault>,
    pub needs: Needs<'a>,
    pub types: Summaries,
    /// Each after those that it names, and with its own place or else that of its first use.
    pub globals: Vec<(Value, Span)>,
    pub functions: IndexMap<Value, Reach>,
    /// For each value, the last `user` that named it, or 0.
    marks: Vec<u32>,
    /// Differs for each function.
    user: u32,
    function: Option<&'a Function>,
    reach: Reach,
    pub span: Span,
    variable_count: usize,
    /// Those of the opcodes met so far.
    rules: Vec<Rules<'a>>,
    /// By opcode: its place in `rules` plus one, or 0.
    rule_places: Vec<u16>,
    /// The stack of [`Self::reach_global`]: a value, its user's place, and whether what it names has been declared.
    pending: Vec<(Value, Span, bool)>,
}

impl<'a> Survey<'a> {
    pub fn of(env: Env<'a>, checks: Checks) -> Self {
        let module = env.module;
        let mut survey = Self {
            env,
            checks,
            faults: Vec::new(),
            needs: Needs::new(env),
            types: Summaries::new(),
            globals: Vec::with_capacity(128),
            functions: IndexMap::default(),
            marks: vec![0; module.value_count()],
            user: 1,
            function: None,
            reach: Reach::default(),
            span: Span::NONE,
            variable_count: 0,
            rules: Vec::with_capacity(64),
            rule_places: vec![0; 512],
            pending: Vec::with_capacity(32),
        };
        for entry in &module.entry_points {
            survey.span = module.functions[&entry.function].span;
            survey.needs.enumerant(Kind::ExecutionModel, entry.model as u32, survey.span);
            survey.global(entry.function);
            entry
                .modes
                .iter()
                .flat_map(|(_, operands)| operands)
                .filter_map(|it| it.id())
                .for_each(|it| survey.global(it));
        }
        module.kept.iter().for_each(|&kept| survey.global(kept));
        let (mut verifier, mut next) = ((checks == Checks::All).then(|| Verifier::new(module)), 0);
        while let Some((&id, _)) = survey.functions.get_index(next) {
            let function = &module.functions[&id];
            match verifier.as_mut().map_or(Ok(()), |verifier| verifier.function(function)) {
                Ok(()) => survey.functions[next] = survey.function(function),
                Err(problem) => {
                    let fault = Fault::internal(problem).note(module.function_text(id).to_string());
                    survey.faults.push(fault.or_at(function.span));
                }
            }
            next += 1;
        }
        survey
    }

    #[inline]
    pub fn note(&mut self, checked: Checked) {
        if let Err(fault) = checked {
            self.faults.push(fault.or_at(self.span));
        }
    }

    fn limit(&mut self, count: usize, most: usize, what: &str) {
        if count > most {
            self.note(Err(Fault::new(Code::Limit, format!("this passes SPIR-V's limit of {most} {what}"))));
        }
    }

    fn locate(&mut self, span: Span) {
        if !span.is_none() {
            self.span = span;
        }
    }

    #[inline]
    fn rules(&mut self, op: Op) -> Rules<'a> {
        match self.rule_places.get(op as usize) {
            Some(&place @ 1..) => self.rules[usize::from(place) - 1],
            _ => self.meet(op),
        }
    }

    #[cold]
    fn meet(&mut self, op: Op) -> Rules<'a> {
        let need = self.needs.opcode(op, self.span);
        let rules = Rules { rule: instructions::rule(op), need, restricted: stages::restricted(op) };
        self.rules.push(rules);
        self.rule_places.resize(self.rule_places.len().max(op as usize + 1), 0);
        self.rule_places[op as usize] = self.rules.len() as u16;
        rules
    }

    /// Reaches a global and all that it names.
    #[inline]
    pub fn global(&mut self, value: Value) {
        if self.marks[value.index()] == 0 {
            self.reach_global(value);
        }
    }

    /// Chains of constants and of block addresses may be too long for recursion.
    fn reach_global(&mut self, start: Value) {
        let (module, outer, function) = (self.env.module, self.span, self.function.take());
        let mut pointees = Vec::new();
        self.pending.push((start, outer, false));
        while let Some((value, user, is_ready)) = self.pending.pop().or_else(|| pointees.pop()) {
            self.span = user;
            self.locate(module[value].span);
            if is_ready {
                self.declare(value);
            } else if self.marks[value.index()] == 0 {
                self.marks[value.index()] = 1;
                self.pending.push((value, self.span, true));
                // A block may hold its own address.
                let list = if module.is_block_address(value) { &mut pointees } else { &mut self.pending };
                let mut reach = |named: Value| {
                    if self.marks[named.index()] == 0 {
                        list.push((named, self.span, false));
                    }
                };
                module.id_operands(value).for_each(&mut reach);
                for decoration in module.decorations_of(value) {
                    decoration.operands.iter().filter_map(|operand| operand.id()).for_each(&mut reach);
                }
                module[value].ty.into_iter().for_each(reach);
            }
        }
        (self.span, self.function) = (outer, function);
    }

    fn declare(&mut self, value: Value) {
        let module = self.env.module;
        if !module.has(value, InstFlags::GLOBAL) {
            return self.note(Err(Fault::internal(format!("a global names the local value %{}", value.index()))));
        }
        self.globals.push((value, self.span));
        match module.op_of(value) {
            Op::Function if module.functions.contains_key(&value) => {
                self.functions.insert(value, Reach::default());
                return self.needs.decorations(value, self.span);
            }
            Op::Variable => {
                self.variable_count += 1;
                if self.variable_count == MAX_GLOBAL_VARIABLES + 1 {
                    self.limit(self.variable_count, MAX_GLOBAL_VARIABLES, "global variables");
                }
            }
            _ if module[value].ty.is_none() => self.types.add(module, value),
            _ => {}
        }
        self.check_types(value);
        let need = self.rules(module.op_of(value)).need;
        self.needs.instruction(value, need, self.span);
        self.needs.decorations(value, self.span);
    }

    fn function(&mut self, function: &'a Function) -> Reach {
        (self.function, self.span) = (Some(function), function.span);
        self.user += 1;
        self.limit(function.parameters.len(), MAX_PARAMETERS, "parameters");
        self.limit(function.locals.len(), MAX_LOCALS, "variables in a function");
        self.needs.mask(Kind::FunctionControl, function.control.bits(), self.span);
        self.global(function.result);
        for &variable in function.parameters.iter().chain(&function.locals) {
            self.instruction(variable);
            let checked = super::variables::check(self.env, &self.types, variable);
            self.note(checked.and_then(|()| decorations::check(self.env, &self.types, variable)));
            self.needs.decorations(variable, self.span);
        }
        self.span = function.span;
        function.body.iter().for_each(|body| self.block(body, 0));
        self.function = None;
        std::mem::take(&mut self.reach)
    }

    fn block(&mut self, block: &Block, depth: usize) {
        for node in &block.nodes {
            match node {
                Node::Inst(value) => self.instruction(*value),
                Node::Note(_) => {}
                _ => self.construct(node, depth + 1),
            }
        }
        if let Exit::End(value) = block.exit {
            self.instruction(value);
        }
    }

    fn construct(&mut self, node: &Node, depth: usize) {
        self.locate(node.origin().0);
        match node {
            Node::Inst(_) | Node::Note(_) | Node::If(_) => {}
            Node::Loop(looped) => {
                self.needs.mask(Kind::LoopControl, looped.control.bits(), self.span);
                looped.phis.iter().for_each(|&phi| self.instruction(phi));
            }
            Node::Switch(switch) => {
                self.limit(switch.cases.iter().map(|case| case.labels.len()).sum(), MAX_CASES, "cases in a switch");
                self.needs.compute_with(self.env[self.env.type_of(switch.selector)].flags);
            }
        }
        if depth > MAX_NESTING {
            return self.limit(depth, MAX_NESTING, "levels of control flow, where each `else if` counts as one");
        }
        if let Some(condition) = node.condition() {
            self.used(condition);
            let shape = if matches!(node, Node::Switch(_)) { Shape::Int } else { Shape::Bool };
            if !typing::has_shape(self.env.module, condition, shape) {
                self.note(Err(Fault::internal("a branch has a condition of the wrong type")));
            }
        }
        match node {
            // The continuing block of a loop that never repeats is not emitted.
            Node::Loop(looped) if looped.continuing.exit != Exit::Next => self.block(&looped.body, depth),
            _ => node.blocks().for_each(|block| self.block(block, depth)),
        }
    }

    fn instruction(&mut self, value: Value) {
        let module = self.env.module;
        let inst = &module[value];
        self.locate(inst.span);
        self.marks[value.index()] = self.user;
        if let Some(ty) = inst.ty {
            self.global(ty);
        }
        for operand in module.operands(value) {
            if let Operand::Id(operand) = *operand {
                self.used(operand);
            }
        }
        self.check_types(value);
        let Rules { rule, need, restricted } = self.rules(inst.op());
        if let Some(rule) = rule {
            self.note(rule(self.env, &self.types, value));
        }
        self.needs.instruction(value, need, self.span);
        if inst.flags.intersects(InstFlags::FLOATING | InstFlags::DECORATED) {
            self.needs.decorations(value, self.span);
        }
        let restriction = match restricted {
            Restricted::Never => None,
            Restricted::Always(restriction) => Some(restriction),
            Restricted::ByOperands(find) => find(self.env, value),
        };
        restriction.into_iter().for_each(|restriction| self.reach.restrict(restriction, self.span));
    }

    #[inline]
    fn used(&mut self, value: Value) {
        if self.marks[value.index()] != self.user {
            self.first_use(value);
        }
    }

    fn first_use(&mut self, value: Value) {
        let module = self.env.module;
        if module.has(value, InstFlags::GLOBAL) {
            self.global(value);
            self.marks[value.index()] = self.user;
            self.reach.add_global(self.env, value, self.span);
        } else if module.has(value, InstFlags::FLOATING) {
            self.instruction(value);
        }
    }

    #[inline]
    fn check_types(&mut self, value: Value) {
        // An extension that inline SPIR-V names may widen a rule.
        if self.checks == Checks::All
            && (!self.env.has_inline_spirv || self.env.extensions.is_empty())
            && let Err(problem) = typing::check(self.env.module, value, self.function)
        {
            self.mistyped(value, problem);
        }
    }

    #[cold]
    fn mistyped(&mut self, value: Value, problem: &str) {
        let problem = format!("Op{:?} {problem}", self.env.op_of(value));
        let fault = match self.env.has_inline_spirv {
            true => Fault::new(Code::NotExpressible, problem).help("check the shader's inline SPIR-V"),
            false => Fault::internal(problem),
        };
        self.note(Err(fault.note(self.env.instruction_text(value))));
    }
}
