//! Writes a program as a compute shader.

use std::fmt::{self, Display, Formatter, Write};

use super::{Call, Condition, Expr, Index, LoopForm, Operator, Place, Program, RUNS, Stmt, Variant};
use crate::test::Scalar;

pub(super) fn shader(variant: Variant, program: &Program) -> String {
    let (uvec3, global) = variant.pick(("uvec3", "uint"), ("uint3", "static uint"));
    let mut text = variant.compute_header(Scalar::U32, Scalar::U32);
    _ = writeln!(text, "struct Node {{ uint tag; {uvec3} lanes; uint grid[2][3]; }};\n{global} g = 7u;");
    text += "uint digest(Node n) {\n    return n.tag + 3u * n.lanes.x + 5u * n.lanes.y + 7u * n.lanes.z + 11u * n.grid[0][0] \
             + 13u * n.grid[0][1] + 17u * n.grid[0][2] + 19u * n.grid[1][0] + 23u * n.grid[1][1] + 29u * n.grid[1][2];\n}\n";
    for (index, body) in program.iter().enumerate() {
        _ = writeln!(text, "uint f{index}(uint v0, inout uint v1) {{\n    uint v2 = 2u, v3 = v0 + v1;");
        _ = writeln!(text, "    Node first = {{ v0, {uvec3}(1u, v1, 3u), {{ {{ 4u, 5u, 6u }}, {{ v1, 8u, 9u }} }} }};");
        text += "    Node nodes[2] = { first, first };\n";
        Printer { variant, text: &mut text, indent: 1, loops: 0 }.statements(body);
        text += "    return v0 + 31u * v2 + 37u * v3 + digest(nodes[0]) + 41u * digest(nodes[1]);\n}\n";
    }
    _ = write!(
        text,
        "{} {{\n    for (uint run = 0u; run < {RUNS}u; ++run) {{\n        uint lent = inputs[2u * run + 1u];\n        \
         outputs[3u * run] = f{}(inputs[2u * run], lent);\n        outputs[3u * run + 1u] = lent;\n        \
         outputs[3u * run + 2u] = g;\n    }}\n}}\n",
        variant.compute_main(),
        program.len() - 1
    );
    text
}

struct Printer<'a> {
    variant: Variant,
    text: &'a mut String,
    indent: usize,
    loops: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: impl Display) {
        _ = writeln!(self.text, "{:width$}{line}", "", width = self.indent * 4);
    }

    fn block(&mut self, opening: impl Display, body: &[Stmt]) {
        self.line(opening);
        self.indent += 1;
        self.statements(body);
        self.indent -= 1;
    }

    fn statements(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Assign(place, None, value) => self.line(format!("{place} = {value};")),
                Stmt::Assign(place, Some(operator), value) => self.line(format!("{place} {operator}= {value};")),
                Stmt::Swizzle(node, value) => {
                    self.line(format!("nodes[{node}].lanes.zx = nodes[{node}].lanes.xy + {value};"))
                }
                Stmt::CopyNode(to, from) => self.line(format!("nodes[{to}] = nodes[{from}];")),
                Stmt::Call(variable, call) => self.line(format!("v{variable} = {call};")),
                Stmt::If(condition, accept, reject) => {
                    self.block(format!("if ({condition}) {{"), accept);
                    self.block("} else {", reject);
                    self.line("}");
                }
                Stmt::Loop(form, count, body) => self.looped(*form, count, body),
                Stmt::Switch { selector, cases, default } => {
                    self.line(format!("switch ({selector}) {{"));
                    for (index, case) in cases.iter().enumerate() {
                        self.block(
                            if *default == Some(index) {
                                "default: {".to_owned()
                            } else {
                                format!("case {index}u: {{")
                            },
                            case,
                        );
                        self.line("}");
                    }
                    self.line("}");
                }
                Stmt::Break => self.line("break;"),
                Stmt::Continue => self.line("continue;"),
                Stmt::Return(value) => self.line(format!("return {value};")),
            }
        }
    }

    /// The count is read once, before the loop. In every form, the counter is 1 in the first iteration.
    fn looped(&mut self, form: LoopForm, count: &Index, body: &[Stmt]) {
        let (i, n) = (format!("i{}", self.loops), format!("n{}", self.loops));
        let hint = if form == LoopForm::Unrolled { self.variant.pick("[[unroll]] ", "[unroll] ") } else { "" };
        let (opening, closing) = match form {
            LoopForm::For | LoopForm::Unrolled => {
                (format!("{hint}for (uint {i} = 1u; {i} <= {n}; {i}++) {{"), String::new())
            }
            LoopForm::While => (format!("uint {i} = 0u; while ({i}++ < {n}) {{"), String::new()),
            LoopForm::DoWhile => (format!("uint {i} = 1u; do {{"), format!(" while (++{i} <= {n});")),
        };
        self.loops += 1;
        self.block(format!("{{ uint {n} = {count}; {opening}"), body);
        self.loops -= 1;
        self.line(format!("}}{closing} }}"));
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Place::Variable(index) => write!(f, "v{index}"),
            Place::Global => write!(f, "g"),
            Place::Tag(node) => write!(f, "nodes[{node}].tag"),
            Place::Lane(node, lane) => write!(f, "nodes[{node}].lanes[{lane}]"),
            Place::Cell(node, row, column) => write!(f, "nodes[{node}].grid[{row}][{column}]"),
        }
    }
}

impl Display for Index {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} % {}u", self.0, self.1)
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Xor => "^",
            Operator::Or => "|",
        })
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Constant(value) => write!(f, "{value}u"),
            Expr::Read(place) => write!(f, "{place}"),
            Expr::Counter(depth) => write!(f, "i{depth}"),
            Expr::Binary(operator, left, right) => write!(f, "({left} {operator} {right})"),
            Expr::Choice(condition, accept, reject) => write!(f, "({condition} ? {accept} : {reject})"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Condition::Less(left, right) => write!(f, "({left} & 3u) < ({right} & 3u)"),
            Condition::Not(inner) => write!(f, "!({inner})"),
            Condition::And(left, right) => write!(f, "({left} && {right})"),
            Condition::Or(left, right) => write!(f, "({left} || {right})"),
            Condition::Even(call) => write!(f, "{call} % 2u == 0u"),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "f{}({}, {})", self.function, self.argument, self.shared)
    }
}
