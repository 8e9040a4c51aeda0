//! The text form of a function, for the reports of internal errors and for the tests of the passes.

use std::fmt::{self, Display, Formatter};

use spirv::Op;

use super::{Block, Exit, InstFlags, Module, Node, Operand, Value};
use crate::base::{HashMap, Id};

pub(super) const TYPES: [(Value, &str); 5] =
    [(Value::VOID, "void"), (Value::BOOL, "bool"), (Value::U32, "u32"), (Value::I32, "i32"), (Value::F32, "f32")];
/// The exits that have an edge.
pub(super) const EXITS: [(Exit, &str); 4] = [
    (Exit::Next, "next"),
    (Exit::LeaveSwitch, "leave_switch"),
    (Exit::LeaveLoop, "break"),
    (Exit::Continue, "continue"),
];

pub struct FunctionText<'a> {
    module: &'a Module,
    function: Value,
    names: Option<&'a HashMap<Value, String>>,
}

#[cfg(test)]
impl<'a> FunctionText<'a> {
    pub fn with_names(self, names: &'a HashMap<Value, String>) -> Self {
        Self { names: Some(names), ..self }
    }
}

impl Module {
    pub fn function_text(&self, function: Value) -> FunctionText<'_> {
        FunctionText { module: self, function, names: None }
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
        write!(f, "function")?;
        [self.function, function.result].into_iter().try_for_each(|value| self.value(f, value))?;
        let declarations = [&function.parameters[..], &function.locals].concat();
        function.body.iter().try_for_each(|body| self.block(f, &declarations, body, 0))?;
        writeln!(f)
    }
}

impl FunctionText<'_> {
    /// From `{` to `}`, with `first` before the block's own content.
    fn block(&self, f: &mut Formatter<'_>, first: &[Value], block: &Block, outer: usize) -> fmt::Result {
        let indent = outer + 2;
        writeln!(f, " {{")?;
        for node in first.iter().map(|&inst| Node::Inst(inst)).collect::<Vec<_>>().iter().chain(&block.nodes) {
            write!(f, "{:indent$}", "")?;
            self.node(f, node, indent)?;
            writeln!(f)?;
        }
        write!(f, "{:indent$}", "")?;
        match (block.exit, EXITS.iter().find(|row| row.0 == block.exit)) {
            (Exit::End(end), _) => self.inst(f, end)?,
            (_, Some((_, word))) => write!(f, "{word} @{}", block.edge.0)?,
            (_, None) => write!(f, "unreachable")?,
        }
        write!(f, "\n{:outer$}}}", "")
    }

    fn node(&self, f: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
        let control = |bits| if bits == 0 { String::new() } else { format!(" control {bits}") };
        match node {
            Node::Inst(inst) => self.inst(f, *inst),
            Node::Note(note) => {
                write!(f, "note ${}{:?}", note.variable.index(), note.path)?;
                note.value().into_iter().try_for_each(|value| self.value(f, value))
            }
            Node::If(branch) => {
                write!(f, "if")?;
                self.value(f, branch.condition)?;
                write!(f, "{}", control(branch.control.bits()))?;
                self.block(f, &[], &branch.accept, indent)?;
                write!(f, " else")?;
                self.block(f, &[], &branch.reject, indent)
            }
            Node::Loop(looped) => {
                write!(f, "loop @{}{}", looped.entry.0, control(looped.control.bits()))?;
                self.block(f, &looped.phis, &looped.body, indent)?;
                if looped.repeats() {
                    write!(f, " continuing")?;
                    self.block(f, &[], &looped.continuing, indent)?;
                }
                looped.repeat_if.into_iter().try_for_each(|condition| write!(f, " while").and(self.value(f, condition)))
            }
            Node::Switch(switch) => {
                write!(f, "switch")?;
                self.value(f, switch.selector)?;
                write!(f, " @{}{}", switch.entry.0, control(switch.control.bits()))?;
                switch.cases.iter().try_for_each(|case| {
                    let labels = String::from_iter(case.labels.iter().map(|label| format!(" {label}")));
                    write!(f, " case{labels}{}", if case.default { " default" } else { "" })?;
                    self.block(f, &[], &case.body, indent)
                })
            }
        }
    }

    fn inst(&self, f: &mut Formatter<'_>, inst: Value) -> fmt::Result {
        if self.module[inst].ty.is_some() {
            write!(f, "{} = ", self.name(inst))?;
        }
        self.operation(f, inst)?;
        let flags = self.module[inst].flags & (InstFlags::DECORATIONS | InstFlags::VOLATILE);
        flags.iter_names().try_for_each(|(name, _)| write!(f, " !{name}"))
    }

    fn operation(&self, f: &mut Formatter<'_>, inst: Value) -> fmt::Result {
        let op = self.module.op_of(inst);
        write!(f, "{}", op.entry().name())?;
        self.module[inst].ty.into_iter().try_for_each(|ty| self.value(f, ty))?;
        self.module.operands(inst).iter().try_for_each(|&operand| match operand {
            Operand::Literal(edge) if op == Op::Phi => write!(f, " @{edge}"),
            Operand::Literal(literal) => write!(f, " {literal}"),
            Operand::Id(value) => self.value(f, value),
        })
    }

    fn name(&self, value: Value) -> String {
        self.names.and_then(|names| names.get(&value).cloned()).unwrap_or_else(|| format!("%{}", value.index()))
    }

    /// Writes a space first. A structure keeps its number, since it may be huge or lead back to itself.
    fn value(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let (module, is_named) = (self.module, self.names.is_some_and(|names| names.contains_key(&value)));
        let is_declared = matches!(module.op_of(value), Op::Variable | Op::Function | Op::TypeStruct)
            || module.op_of(module.type_of(value)) == Op::TypeStruct && module.op_of(value) != Op::Undef;
        match (module.type_of(value), module.constant_bits(value)) {
            _ if let Some((_, word)) = TYPES.iter().find(|row| row.0 == value) => write!(f, " {word}"),
            (Value::BOOL, Some(bits)) => write!(f, " {}", bits != 0),
            (Value::U32, Some(bits)) => write!(f, " {bits}u"),
            (Value::I32, Some(bits)) => write!(f, " {}i", bits as i32),
            (Value::F32, Some(bits)) => write!(f, " {:?}", f32::from_bits(bits as u32)),
            _ if is_named || is_declared || !module.has(value, InstFlags::GLOBAL | InstFlags::FLOATING) => {
                write!(f, " {}", self.name(value))
            }
            _ => write!(f, " (").and(self.operation(f, value)).and(write!(f, ")")),
        }
    }
}
