//! Gives a function one `return`, at its end, so that its body can take the place of a call.
//!
//! The body goes into a loop that runs once, and each `return` leaves that loop. One inside the function's own loops
//! sets a flag, and leaves them one by one. Those exits are new edges, so this must come before the function has phis.

use spirv::Op;

use super::Scope;
use crate::ir::{Block, Builder, Exit, Function, Module, Node, Value};

struct Unifier<'a> {
    ir: &'a mut Builder,
    result: Option<Value>,
    /// The variable which says that a `return` is on its way out of loops.
    returning: Option<Value>,
}

/// Unifies the functions other than entry points that have variables in `scope`.
pub(super) fn run(ir: &mut Builder, scope: Scope) {
    let mut functions = std::mem::take(&mut ir.functions);
    for (id, function) in &mut functions {
        let is_entry = ir.entry_points.iter().any(|entry| entry.function == *id);
        if !is_entry
            && (scope == Scope::All || function.locals.iter().any(|&local| scope.has_type(ir, ir.pointee(local))))
        {
            unify(ir, function);
        }
    }
    ir.functions = functions;
}

pub(super) fn is_unified(module: &Module, body: &Block) -> bool {
    let mut returns = 0;
    body.each_exit(&mut |exit| returns += usize::from(as_return(module, exit).is_some()));
    returns == 1 && as_return(module, body.exit).is_some()
}

fn as_return(module: &Module, exit: Exit) -> Option<Value> {
    match exit {
        Exit::End(end) if matches!(module.op_of(end), Op::Return | Op::ReturnValue) => Some(end),
        _ => None,
    }
}

pub(super) fn unify(ir: &mut Builder, function: &mut Function) {
    let Some(mut body) = function.body.take_if(|body| !is_unified(ir, body)) else { return };
    let (outer_locals, outer) = (std::mem::take(&mut ir.locals), ir.open());
    (ir.span, ir.scope) = (function.span, function.scope);
    let result = (function.result != Value::VOID).then(|| ir.local(function.result));
    result.into_iter().for_each(|result| ir.allow_aliasing(result));
    let mut unifier = Unifier { ir, result, returning: None };
    unifier.block(&mut body, false);
    let returning = unifier.returning;
    if let Some(returning) = returning {
        let no = ir.bool(false);
        ir.store(returning, no);
    }
    if body.takes(Exit::LeaveLoop) {
        let looped = ir.loop_once(body);
        ir.append(Node::Loop(Box::new(looped)));
    } else {
        // The function never returns, but the code after a call must still seem reachable until it is removed.
        let (yes, never) = (ir.bool(true), ir.empty_block(Exit::Next));
        ir.push_if(yes, body, never);
    }
    match result.map(|result| ir.load(result)) {
        Some(value) => ir.effect_op(Op::ReturnValue, &[value.into()]),
        None => ir.effect_op(Op::Return, &[]),
    };
    function.body = Some(ir.close(outer));
    function.locals.extend(std::mem::replace(&mut ir.locals, outer_locals));
}

impl Unifier<'_> {
    /// Says whether the block holds a `return`.
    fn block(&mut self, block: &mut Block, in_loop: bool) -> bool {
        let (outer, mut returns) = (self.ir.open(), false);
        for mut node in self.ir.take_nodes(block) {
            let (is_loop, mut inside) = (matches!(node, Node::Loop(_)), false);
            node.blocks_mut().for_each(|inner| inside |= self.block(inner, in_loop || is_loop));
            self.ir.append(node);
            if let Some(returning) = self.returning.filter(|_| is_loop && inside) {
                let returning = self.ir.load(returning);
                let (leave, stay) = (self.ir.empty_block(Exit::LeaveLoop), self.ir.empty_block(Exit::Next));
                self.ir.push_if(returning, leave, stay);
            }
            returns |= inside;
        }
        if let Some(end) = as_return(self.ir, block.exit) {
            self.ir.locate_as(end);
            if let (Some(result), Some(value)) = (self.result, self.ir.id_at(end, 0)) {
                self.ir.store(result, value);
            }
            if in_loop {
                let returning = *self.returning.get_or_insert_with(|| self.ir.local(Value::BOOL));
                let yes = self.ir.bool(true);
                self.ir.store(returning, yes);
            }
            (block.exit, returns) = (Exit::LeaveLoop, true);
        }
        block.nodes = self.ir.close_nodes(outer);
        returns
    }
}
