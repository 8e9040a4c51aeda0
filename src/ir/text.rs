//! The text form of a function, for the reports of internal errors.

use std::fmt::{self, Display, Formatter};

use super::{Block, Exit, InstFlags, Module, Node, Operand, Value};
use crate::base::Id;

pub struct FunctionText<'a> {
    module: &'a Module,
    function: Value,
}

impl Module {
    pub fn function_text(&self, function: Value) -> FunctionText<'_> {
        FunctionText { module: self, function }
    }

    /// An instruction with the type of its result and of each operand.
    pub fn instruction_text(&self, value: Value) -> String {
        let typed = |value: Value| self[value].ty.map_or(self.type_text(value, 3), |ty| self.type_text(ty, 3));
        let operands = self.operands(value).iter().take(16).map(|operand| match *operand {
            Operand::Id(value) => typed(value),
            Operand::Literal(literal) => literal.to_string(),
        });
        format!("{} = {:?} {}", typed(value), self.op_of(value), Vec::from_iter(operands).join(", "))
    }

    fn type_text(&self, ty: Value, depth: u32) -> String {
        let parts = self.operands(ty).iter().take(if depth == 0 { 0 } else { 8 }).map(|operand| match *operand {
            Operand::Id(part) => self.type_text(part, depth - 1),
            Operand::Literal(literal) => literal.to_string(),
        });
        format!("{}({})", self.op_of(ty).entry().name().trim_start_matches("Type"), Vec::from_iter(parts).join(" "))
    }
}

impl Display for FunctionText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = &self.module.functions[&self.function];
        writeln!(f, "function %{}", self.function.index())?;
        for &value in function.parameters.iter().chain(&function.locals) {
            self.inst(f, value, 2)?;
        }
        function.body.iter().try_for_each(|body| self.block(f, body, 2))
    }
}

impl FunctionText<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: &Block, indent: usize) -> fmt::Result {
        for node in &block.nodes {
            let header = match node {
                Node::Inst(value) => {
                    self.inst(f, *value, indent)?;
                    continue;
                }
                Node::If(_) => "if".to_owned(),
                Node::Loop(looped) => format!("loop from edge {}", looped.entry.0),
                Node::Switch(switch) => format!("switch from edge {}", switch.entry.0),
            };
            write!(f, "{:indent$}{header}", "")?;
            node.condition().into_iter().try_for_each(|condition| self.operand(f, condition.into()))?;
            writeln!(f)?;
            if let Node::Loop(looped) = node {
                looped.phis.iter().try_for_each(|&phi| self.inst(f, phi, indent + 2))?;
            }
            node.blocks().try_for_each(|inner| self.block(f, inner, indent + 2))?;
        }
        match block.exit {
            Exit::End(value) => self.inst(f, value, indent),
            exit => writeln!(f, "{:indent$}{exit:?} by edge {}", "", block.edge.0),
        }
    }

    fn inst(&self, f: &mut Formatter<'_>, value: Value, indent: usize) -> fmt::Result {
        write!(f, "{:indent$}%{} = ", "", value.index())?;
        self.definition(f, value)?;
        writeln!(f)
    }

    fn definition(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        write!(f, "{:?}", self.module.op_of(value))?;
        self.module.operands(value).iter().try_for_each(|&operand| self.operand(f, operand))
    }

    fn operand(&self, f: &mut Formatter<'_>, operand: Operand) -> fmt::Result {
        match operand {
            Operand::Literal(literal) => write!(f, " {literal}"),
            Operand::Id(value) if self.module.is_constant(value) || self.module.has(value, InstFlags::FLOATING) => {
                write!(f, " (")?;
                self.definition(f, value)?;
                write!(f, ")")
            }
            Operand::Id(value) => write!(f, " %{}", value.index()),
        }
    }
}
