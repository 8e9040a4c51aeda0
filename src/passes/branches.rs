//! Gives control flow a plainer shape: a loop that never repeats becomes nested branches, and a small branch becomes
//! selects.

use spirv::{GlslStd450Op, Op, SelectionControl, StorageClass};

use crate::ir::{Block, Builder, Effect, Exit, If, InstFlags, Module, Node, Value, ids};
use crate::target::SpirvVersion;
use crate::types::Scalar;

/// With more exits, nested branches would need more phis than the loop has instructions.
const MAX_EXITS: usize = 4;
const MAX_NESTED_PHIS: usize = 8;
/// The instructions and selects that may run in place of a branch, which takes about as many.
const MAX_SPECULATED: usize = 6;

pub(super) fn run(ir: &mut Builder, version: SpirvVersion) {
    let mut functions = std::mem::take(&mut ir.functions);
    for body in functions.values_mut().filter_map(|function| function.body.as_mut()) {
        reshape(ir, body, &mut nest_exits);
        reshape(ir, body, &mut |ir, node, phis| select(ir, node, phis, version));
    }
    ir.functions = functions;
}

/// Lets `replace` append something in place of each construct, inner ones first. It gets the phis after the construct.
fn reshape(ir: &mut Builder, block: &mut Block, replace: &mut dyn FnMut(&mut Builder, Node, &[Value])) {
    let (outer, mut nodes) = (ir.open(), ir.take_nodes(block).into_iter());
    while let Some(mut node) = nodes.next() {
        if !node.is_construct() {
            ir.append(node);
            continue;
        }
        node.blocks_mut().for_each(|inner| reshape(ir, inner, replace));
        let phis = Vec::from_iter(nodes.as_slice().iter().map_while(|node| ir.as_phi(node)));
        replace(ir, node, &phis);
    }
    block.nodes = ir.close_nodes(outer);
}

fn nest_exits(ir: &mut Builder, node: Node, phis: &[Value]) {
    let is_worthwhile = |exits: usize| (2..=MAX_EXITS).contains(&exits) && (exits - 2) * phis.len() <= MAX_NESTED_PHIS;
    let mut body = match node {
        Node::Loop(looped)
            if !looped.repeats() && exits(ir, &looped.body.nodes, looped.body.exit).is_some_and(is_worthwhile) =>
        {
            looped.body
        }
        node => return ir.append(node),
    };
    nest(ir, &mut body, phis);
    for &phi in phis {
        let input = ir.phi_input(phi, body.edge).expect("all exits have become one");
        ir.reshape(phi, Op::CopyObject, &[input.into()]);
    }
    body.nodes.into_iter().for_each(|node| ir.append(node));
}

/// The number of exits from the loop, if each can be made the last thing in a branch.
fn exits(module: &Module, mut nodes: &[Node], exit: Exit) -> Option<usize> {
    let mut count = usize::from(exit == Exit::LeaveLoop);
    while let Some(at) = nodes.iter().position(|node| node.takes(Exit::LeaveLoop)) {
        let Node::If(branch) = &nodes[at] else { return None };
        for side in [&branch.accept, &branch.reject] {
            // The rest of the block goes into the side that goes on, so that must be the only one.
            count += exits(module, &side.nodes, side.exit).filter(|&inner| inner == 0 || side.exit != Exit::Next)?;
        }
        nodes = &nodes[at + 1..];
        (count <= MAX_EXITS && nodes.first().is_none_or(|next| module.as_phi(next).is_none())).then_some(())?;
    }
    Some(count)
}

/// Makes a block end with `Next` in place of each of its exits, and gives `phis` one input for them all.
fn nest(ir: &mut Builder, block: &mut Block, phis: &[Value]) {
    let Some(at) = block.nodes.iter().position(|node| node.takes(Exit::LeaveLoop)) else {
        block.exit = if block.exit == Exit::LeaveLoop { Exit::Next } else { block.exit };
        return;
    };
    let mut rest = block.nodes.split_off(at + 1);
    let mut edges = Vec::new();
    for side in block.nodes[at].blocks_mut() {
        if side.exit == Exit::Next {
            side.nodes.append(&mut rest);
            (side.exit, side.edge) = (block.exit, block.edge);
        }
        nest(ir, side, phis);
        edges.extend((side.exit == Exit::Next).then_some(side.edge));
    }
    (block.exit, block.edge) = (Exit::Next, ir.new_edge());
    for &phi in phis {
        let (here, mut others): (Vec<_>, Vec<_>) = ir.phi_inputs(phi).partition(|input| edges.contains(&input.0));
        ir.locate_as(phi);
        let (ty, flags) = (ir.type_of(phi), ir[phi].flags);
        let inner = ir.create_phi(ty, &here, flags);
        block.nodes.push(Node::Inst(inner));
        others.push((block.edge, inner));
        ir.set_phi_inputs(phi, &others);
    }
}

fn select(ir: &mut Builder, node: Node, phis: &[Value], version: SpirvVersion) {
    let branch = match node {
        Node::If(branch) if is_small(ir, &branch, phis) => *branch,
        node => return ir.append(node),
    };
    let edges = [branch.accept.edge, branch.reject.edge];
    // A note holds only on its own side.
    branch.accept.code().chain(branch.reject.code()).for_each(|node| ir.append(node.clone()));
    (ir.span, ir.scope) = (branch.span, branch.scope);
    for &phi in phis {
        let [accept, reject] = edges.map(|edge| ir.phi_input(phi, edge).expect("a phi has an input for each side"));
        let (ty, mut condition) = (ir.type_of(phi), branch.condition);
        if version < SpirvVersion::V1_4 && ir.op_of(ty) == Op::TypeVector {
            condition = ir.splat(ty, condition);
        }
        ir.reshape(phi, Op::Select, &ids(&[condition, accept, reject]));
        (ir[phi].span, ir[phi].scope) = (branch.span, branch.scope);
    }
}

fn is_small(module: &Module, branch: &If, phis: &[Value]) -> bool {
    let sides = [&branch.accept, &branch.reject];
    let can_select = |&phi: &Value| {
        let ty = module.type_of(phi);
        matches!(module.op_of(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector)
            && module
                .scalar_of(ty)
                .is_some_and(|scalar| scalar.bits() >= 32 || !scalar.is_float() || scalar == Scalar::F16)
    };
    let can_speculate = |node: &Node| matches!(*node, Node::Inst(inst) if is_cheap_and_safe(module, inst));
    !branch.control.contains(SelectionControl::DONT_FLATTEN)
        && sides.iter().all(|side| side.exit == Exit::Next)
        && sides.iter().map(|side| side.code().count()).sum::<usize>() + phis.len() <= MAX_SPECULATED.max(phis.len())
        && sides.iter().all(|side| side.code().all(can_speculate))
        && phis.iter().all(can_select)
}

/// Whether an instruction costs little, and does no harm whatever its operands are.
fn is_cheap_and_safe(module: &Module, inst: Value) -> bool {
    use GlslStd450Op::*;
    use Op::*;
    let op = module.op_of(inst);
    let is_arithmetic = matches!(op, FAdd | FSub | FMul | FNegate | VectorTimesScalar | IAdd | ISub | IMul | SNegate)
        || matches!(op, BitwiseAnd | BitwiseOr | BitwiseXor | Not | Bitcast | ConvertSToF | ConvertUToF | Select);
    let is_move = matches!(op, CompositeExtract | CompositeConstruct | CompositeInsert | VectorShuffle | CopyObject);
    let is_plain = module.scalar_of(module.type_of(inst)).is_some() && module.effect(inst) == Effect::Pure;
    is_plain
        && match (op, module.glsl_op(inst), module.id_at(inst, 0)) {
            (_, Some(op), _) => matches!(op, FAbs | SAbs | FMin | FMax | NMin | NMax | SMin | SMax | UMin | UMax),
            (Load, _, Some(variable)) => {
                module.has(variable, InstFlags::GLOBAL) && module.storage_class(variable) == Some(StorageClass::Input)
            }
            (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, ..) => {
                module.id_at(inst, 1).is_some_and(|count| module.is_constant(count))
            }
            _ => {
                is_arithmetic
                    || is_move
                    || module.scalar_of(module.type_of(inst)) == Some(Scalar::Bool)
                        && op != VectorExtractDynamic
                        && op != VectorInsertDynamic
            }
        }
}
