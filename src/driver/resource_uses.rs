//! Tells reflection how a finished module uses each resource. Only there does every handle lead to one variable.

use spirv::Op;

use crate::base::{HashMap, IndexSet};
use crate::hir::Unit;
use crate::ir::{Block, InstFlags, Module, Value};
use crate::reflect::{Sampling, Uses};
use crate::spv::opcodes::{self, Traits};

struct Survey<'a> {
    module: &'a Module,
    /// The resource variables and the functions that each function names.
    named: HashMap<Value, IndexSet<Value>>,
    /// By variable or parameter.
    sampling: HashMap<Value, Sampling>,
    /// The variables and parameters that are passed for each parameter.
    arguments: HashMap<Value, Vec<Value>>,
}

pub fn record(module: &Module, unit: &Unit, uses: &mut Uses) {
    let mut survey =
        Survey { module, named: Default::default(), sampling: Default::default(), arguments: Default::default() };
    let stages = unit.entry_points.iter().filter(|entry| entry.function.is_some()).map(|entry| entry.stage);
    let mut reached: IndexSet<_> = stages.zip(module.entry_points.iter().map(|entry| entry.function)).collect();
    let mut next = 0;
    while let Some(&(stage, value)) = reached.get_index(next) {
        if let Some(body) = module.functions.get(&value).and_then(|function| function.body.as_ref()) {
            reached.extend(survey.function(value, body).iter().map(|&named| (stage, named)));
        } else if let Some(&variable) = module.origins.get(&value) {
            uses.entry(variable).or_default().stages.push(stage);
        }
        next += 1;
    }
    survey.follow_arguments();
    for (root, sampling) in survey.sampling {
        if let Some(&variable) = module.origins.get(&root) {
            uses.entry(variable).or_default().sampling |= sampling;
        }
    }
}

impl Survey<'_> {
    fn function(&mut self, function: Value, body: &Block) -> &IndexSet<Value> {
        if !self.named.contains_key(&function) {
            let mut named = IndexSet::default();
            body.each_inst(&mut |inst| self.instruction(inst, &mut named));
            self.named.insert(function, named);
        }
        &self.named[&function]
    }

    fn instruction(&mut self, inst: Value, named: &mut IndexSet<Value>) {
        let (module, op) = (self.module, self.module.op_of(inst));
        let callee = module.id_at(inst, 0).filter(|_| op == Op::FunctionCall).and_then(|id| module.functions.get(&id));
        for (index, operand) in module.id_operands(inst).enumerate() {
            if module.op_of(operand) == Op::Function {
                named.insert(operand);
            } else if module.holds_resource(operand) {
                let parameter = callee.and_then(|callee| callee.parameters.get(index - 1));
                let sampling = (module.op_of(module.type_of(operand)) == Op::TypeSampledImage).then(|| sampling_of(op));
                each_root(module, operand, &mut |root| {
                    named.insert(root);
                    parameter
                        .into_iter()
                        .for_each(|&parameter| self.arguments.entry(parameter).or_default().push(root));
                    sampling.into_iter().for_each(|sampling| *self.sampling.entry(root).or_default() |= sampling);
                });
            }
        }
    }

    /// What a function does with a parameter, it does with every argument.
    fn follow_arguments(&mut self) {
        let mut pending = Vec::from_iter(self.sampling.iter().map(|(&root, &sampling)| (root, sampling)));
        while let Some((parameter, sampling)) = pending.pop() {
            for &argument in self.arguments.get(&parameter).into_iter().flatten() {
                let known = self.sampling.entry(argument).or_default();
                if !known.contains(sampling) {
                    *known |= sampling;
                    pending.push((argument, *known));
                }
            }
        }
    }
}

fn sampling_of(op: Op) -> Sampling {
    match op {
        Op::ImageQueryLod => Sampling::QUERIED,
        _ if opcodes::has(op, Traits::DREF) => Sampling::COMPARED,
        _ => Sampling::PLAIN,
    }
}

/// The variables and parameters that a handle is made from.
fn each_root(module: &Module, handle: Value, visit: &mut dyn FnMut(Value)) {
    if !module.has(handle, InstFlags::FLOATING) {
        return visit(handle);
    }
    module
        .id_operands(handle)
        .filter(|&part| module.holds_resource(part))
        .for_each(|part| each_root(module, part, visit));
}
