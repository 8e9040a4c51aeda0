//! The counts of a mesh shader, and what may not differ between its views.

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::decorations::number;
use super::fault::{Checked, Env, Fault};
use super::modes;
use crate::base::{HashMap, HashSet, IndexSet};
use crate::diag::Code;
use crate::ir::{Effect, EntryPoint, Module, Value};
use crate::spv::opcodes;

/// `used` has the variables and functions that the entry point reaches.
pub fn check(env: Env, entry: &EntryPoint, used: &IndexSet<Value>) -> Checked {
    if entry.model != ExecutionModel::MeshEXT {
        return Ok(());
    }
    let mut code = Vec::new();
    for body in used.iter().filter_map(|value| env.functions.get(value)?.body.as_ref()) {
        body.each_inst(&mut |inst| code.push(inst));
    }
    let views = used.iter().copied().filter(|&it| builtin(env.module, it) == Some(BuiltIn::ViewIndex));
    let per_view = dependents(env.module, &code, views.collect());
    code.into_iter().try_for_each(|inst| {
        let checked = check_counts(env, entry, inst).and_then(|()| check_views(env, &per_view, inst));
        checked.map_err(|fault| fault.or_at(env[inst].span))
    })
}

fn builtin(module: &Module, variable: Value) -> Option<BuiltIn> {
    BuiltIn::from_u32(number(module, variable, None, Decoration::BuiltIn)?)
}

/// Optimization may have made a count a constant, so the checkers cannot tell this.
fn check_counts(env: Env, entry: &EntryPoint, inst: Value) -> Checked {
    let limits = [(ExecutionMode::OutputVertices, "vertices"), (ExecutionMode::OutputPrimitivesEXT, "primitives")];
    for (count, (limit, what)) in env.id_operands(inst).zip(limits) {
        if env.op_of(inst) == Op::SetMeshOutputsEXT
            && let Some((count, most)) = env.constant_u32(count).zip(modes::number(entry, limit))
            && count > most
        {
            let message = format!("this asks for {count} {what}, and the mesh shader has room for {most}");
            return Err(Fault::new(Code::MeshOutput, message));
        }
    }
    Ok(())
}

/// The values that are surely computed from `found`: by operations, and through variables that are written only once.
fn dependents(module: &Module, code: &[Value], mut found: HashSet<Value>) -> HashSet<Value> {
    if found.is_empty() {
        return found;
    }
    let mut writes = HashMap::<Value, u32>::default();
    for &inst in code.iter().filter(|&&inst| !matches!(module.op_of(inst), Op::Load | Op::AccessChain)) {
        module.id_operands(inst).for_each(|operand| *writes.entry(module.root(operand)).or_default() += 1);
    }
    for &inst in code {
        let (op, mut operands) = (module.op_of(inst), module.id_operands(inst));
        let passes_on = op == Op::Load || opcodes::row(op).effect == Effect::Pure || module.glsl_op(inst).is_some();
        if op == Op::Store
            && let Some((target, value)) = operands.next().zip(operands.next())
        {
            let is_only_value = module.op_of(target) == Op::Variable && writes[&module.root(target)] == 1;
            found.extend((is_only_value && found.contains(&value)).then_some(target));
        } else if passes_on && operands.any(|operand| found.contains(&operand)) {
            found.insert(inst);
        }
    }
    found
}

fn check_views(env: Env, per_view: &HashSet<Value>, inst: Value) -> Checked {
    use BuiltIn::{PrimitiveLineIndicesEXT, PrimitivePointIndicesEXT, PrimitiveTriangleIndicesEXT};
    let differs = |skipped| env.id_operands(inst).skip(skipped).any(|it| per_view.contains(&it));
    let is_of_indices = || {
        let builtin = env.id_at(inst, 0).and_then(|pointer| builtin(env.module, env.root(pointer)));
        matches!(builtin, Some(PrimitivePointIndicesEXT | PrimitiveLineIndicesEXT | PrimitiveTriangleIndicesEXT))
    };
    let (vuid, what) = match env.op_of(inst) {
        Op::SetMeshOutputsEXT if differs(0) => ("MeshEXT-07108", "its numbers of vertices and primitives"),
        Op::Store if differs(1) && is_of_indices() => ("MeshEXT-07110", "the vertices of a primitive"),
        Op::AccessChain if differs(1) => match env.storage_class(inst) {
            Some(StorageClass::Workgroup | StorageClass::Private) => {
                ("MeshEXT-07111", "an index into a shared or global variable")
            }
            _ if is_of_indices() => ("MeshEXT-07109", "which primitive it writes"),
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    env.vulkan(false, vuid, &format!("a mesh shader cannot let the view decide {what}"))
}
