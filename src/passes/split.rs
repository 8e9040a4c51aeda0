//! Splits variables of structures that hold resources into one variable for each member, so that the data beside a
//! resource can be indexed and merged as usual.

use spirv::{Op, StorageClass};

use super::copy::Copies;
use crate::base::{HashMap, limits};
use crate::ir::{Block, Builder, Exit, InstFlags, Node, Value, Values};

struct Splitter<'a> {
    ir: &'a mut Builder,
    /// The variables that stand for each split one's members.
    members: HashMap<Value, Values>,
    copies: Copies,
    /// Each load or store of a whole structure costs one for each member.
    budget: usize,
}

pub(super) fn run(ir: &mut Builder) {
    let mut functions = std::mem::take(&mut ir.functions);
    let mut splitter =
        Splitter { ir, members: HashMap::default(), copies: Copies::default(), budget: limits::EXPANDED_INSTRUCTIONS };
    for function in functions.values_mut() {
        function.body.iter_mut().for_each(|body| splitter.block(body));
        function.locals.append(&mut splitter.ir.locals);
        function.locals.retain(|local| !splitter.members.contains_key(local));
    }
    ir.functions = functions;
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = self.ir.open();
        for mut node in std::mem::take(&mut block.nodes) {
            if let Node::Inst(value) = node {
                self.inst(value);
                continue;
            }
            node.blocks_mut().for_each(|inner| self.block(inner));
            if let Some(condition) = node.condition_mut() {
                *condition = self.copies.get(self.ir, *condition);
            }
            self.ir.push(node);
        }
        match block.exit {
            Exit::End(end) => self.copies.append(self.ir, end),
            exit => self.ir.exit(exit),
        }
        *block = self.ir.close(outer);
    }

    fn inst(&mut self, old: Value) {
        let operands: Values = self.copies.operands(self.ir, old).iter().filter_map(|operand| operand.id()).collect();
        let Some((&pointer, rest)) = operands.split_first().filter(|(pointer, _)| self.is_split(**pointer)) else {
            return self.copies.append(self.ir, old);
        };
        self.ir.span = self.ir[old].span;
        let new = match (self.ir.op_of(old), rest) {
            (Op::AccessChain, indices) => self.access(pointer, indices),
            (Op::Load, _) => self.load(pointer),
            (Op::Store, &[value, ..]) => return self.store(pointer, value),
            _ => return self.copies.append(self.ir, old),
        };
        self.copies.set(old, new);
    }

    fn is_split(&self, pointer: Value) -> bool {
        let pointee = self.ir.pointee(pointer);
        self.ir.op_of(pointer) == Op::Variable
            && self.ir.op_of(pointee) == Op::TypeStruct
            && self.ir.has(pointee, InstFlags::RESOURCE)
            && matches!(self.ir.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    fn members(&mut self, variable: Value) -> Values {
        if let Some(known) = self.members.get(&variable) {
            return known.clone();
        }
        let types: Values = self.ir.id_operands(self.ir.pointee(variable)).collect();
        let declare = |ty| match self.ir.has(variable, InstFlags::GLOBAL) {
            true => self.ir.global_variable(StorageClass::Private as u32, ty, None),
            false => self.ir.local(ty),
        };
        let members: Values = types.into_iter().map(declare).collect();
        self.members.insert(variable, members.clone());
        members
    }

    fn access(&mut self, mut pointer: Value, mut indices: &[Value]) -> Value {
        while let Some((&index, rest)) = indices.split_first().filter(|_| self.is_split(pointer)) {
            let index = self.ir.constant_u32(index).unwrap_or(0);
            (pointer, indices) = (self.members(pointer).get(index as usize).copied().unwrap_or(pointer), rest);
        }
        self.ir.access(pointer, indices)
    }

    /// Whether a whole structure may be taken apart. One that may not is left undefined, which is then reported.
    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(4);
        self.budget > 0
    }

    fn load(&mut self, pointer: Value) -> Value {
        let ty = self.ir.pointee(pointer);
        if !self.is_split(pointer) {
            self.ir.load(pointer)
        } else if self.spend() {
            let parts: Values = self.members(pointer).into_iter().map(|member| self.load(member)).collect();
            self.ir.construct(ty, &parts)
        } else {
            self.ir.undefined(ty)
        }
    }

    fn store(&mut self, pointer: Value, value: Value) {
        if !self.is_split(pointer) {
            self.ir.store(pointer, value);
        } else if self.spend() {
            for (index, member) in self.members(pointer).into_iter().enumerate() {
                let part = self.ir.extract(value, index as u32);
                self.store(member, part);
            }
        }
    }
}
