//! Expressions.

use super::qualifiers::Look;
use super::types::{constructor_name, precision_word, scalar_name};
use super::{Line, Printer};
use crate::consts::{Constant, Value};
use crate::hir::{BinaryOp, ExprFlags, ExprId, ExprKind, Opcode, Operation, UnaryOp, VariableId};
use crate::target::Profile;
use crate::types::{Precision, Scalar, Type, TypeId};

impl Printer<'_> {
    pub(super) fn expression_line(&self, id: ExprId) -> Line {
        let expr = &self.cx.exprs[id];
        match expr.kind {
            ExprKind::Convert(operand) if !self.is_address_conversion(id, operand) => self.expression_line(operand),
            ExprKind::Construct(parts) if parts.len() == 1 && self.cx.scalar_of(id).is_some() => {
                self.expression_line(self.cx.expr_lists[parts][0])
            }
            ExprKind::Constant(_) | ExprKind::Construct(_) | ExprKind::Call { .. } | ExprKind::Builtin { .. } => {
                self.last_line_of(expr.span)
            }
            _ => self.line_of(expr.span),
        }
    }

    fn is_address_conversion(&self, result: ExprId, operand: ExprId) -> bool {
        self.cx.scalar_of(result).is_none() || self.cx.scalar_of(operand).is_none()
    }

    pub(super) fn expression(&mut self, id: ExprId) {
        let (cx, line) = (self.cx, self.expression_line(id));
        let expr = &cx.exprs[id];
        match expr.kind {
            ExprKind::Constant(constant) => self.node(line, "Constant:", &mut |it| it.values(constant, expr.ty, line)),
            ExprKind::String(text) => self.constant(line, &format!("\"{}\"", &cx.names[text])),
            ExprKind::Variable(variable) => self.symbol_as(variable, &self.expression_look(id), line),
            ExprKind::Deref(reference) => self.expression(reference),
            ExprKind::Once(_) | ExprKind::OncePlace(_) if !self.expanded.insert(id) => {
                self.line(line, format!("evaluated before ({})", self.expression_type(id)));
            }
            kind => {
                let label = format!("{} ({})", self.label(id), self.expression_type(id));
                self.node(line, label, &mut |printer| printer.operands(kind, line));
            }
        }
    }

    fn expression_look(&self, id: ExprId) -> Look {
        self.look_of(id).precise_if(self.precise.nodes.contains(&id))
    }

    fn expression_type(&self, id: ExprId) -> String {
        let (cx, expr) = (self.cx, &self.cx.exprs[id]);
        let text = self.type_text(expr.ty, &self.expression_look(id));
        let ExprKind::Builtin { function, arguments } = expr.kind else { return text };
        match function.operation_precision(cx.expr_lists[arguments].iter().map(|&it| cx.exprs[it].precision)) {
            _ if !self.obeys_precision() => text,
            precision if precision == expr.precision || precision == Precision::None => text,
            precision => format!("{text}, operation at{}", precision_word(precision)),
        }
    }

    fn operands(&mut self, kind: ExprKind, line: Line) {
        let cx = self.cx;
        if let ExprKind::Conditional { condition, accept, reject } = kind {
            for (label, operand) in [("Condition", condition), ("true case", accept), ("false case", reject)] {
                self.line(line, label);
                self.expression(operand);
            }
            return;
        }
        cx.each_operand(kind, &mut |operand| self.expression(operand));
        match kind {
            ExprKind::Member { base, index } => {
                let nameless =
                    matches!(cx.exprs[base].kind, ExprKind::Variable(block) if self.block_numbers.contains_key(&block));
                let index = if nameless { self.original_position(base, index) } else { index };
                self.constant(line, &format!("{index} (const {})", if nameless { "uint" } else { "int" }));
            }
            ExprKind::Swizzle { base, components } if !matches!(cx.type_of(base), Type::Scalar(_)) => {
                let mut indices = |printer: &mut Self| {
                    components.as_slice().iter().for_each(|at| printer.constant(line, &format!("{at} (const int)")));
                };
                if components.as_slice().len() == 1 { indices(self) } else { self.node(line, "Sequence", &mut indices) }
            }
            _ => {}
        }
    }

    /// A member of `gl_PerVertex` keeps its number when a redeclaration leaves out those before it.
    fn original_position(&self, block: ExprId, index: u32) -> u32 {
        let types = &self.cx.types;
        let member = types.innermost_struct(self.cx.ty(block)).map(|id| &types[id].members[index as usize]);
        match member.map(|member| &self.cx.names[member.name]) {
            Some("gl_Position") => 0,
            Some("gl_PointSize") => 1,
            Some("gl_ClipDistance") if !self.unit.version.is_es() => 2,
            Some("gl_CullDistance") if self.unit.version.profile == Profile::Core => 3,
            _ => index,
        }
    }

    fn constant(&mut self, line: Line, value: &str) {
        self.node(line, "Constant:", &mut |printer| printer.line(line, value));
    }

    pub(super) fn symbol(&mut self, id: VariableId, line: Line) {
        self.symbol_as(id, &self.look_of_variable(id), line);
    }

    pub(super) fn symbol_as(&mut self, id: VariableId, look: &Look, line: Line) {
        let (cx, variable) = (self.cx, &self.cx.variables[id]);
        let ty = self.type_text(variable.ty, look);
        match self.block_numbers.get(&id).copied() {
            Some(number) => self.line(line, format_args!("'anon@{number}' ({ty})")),
            None => self.line(line, format_args!("'{}' ({ty})", &cx.names[variable.name])),
        }
        let Some(value) = variable.initializer else { return };
        match cx.constant(value) {
            Some(constant) => self.indented(&mut |printer| printer.values(constant, variable.ty, line)),
            // Definitions that name one another twice over would double the text at each step.
            None if self.expanded.len() < MOST_NESTED_DEFINITIONS || !self.expanded.contains(&value) => {
                self.expanded.insert(value);
                self.indented(&mut |printer| printer.expression(value));
            }
            None => {}
        }
    }

    /// One line for each scalar of a constant.
    fn values(&mut self, mut constant: Constant, ty: TypeId, line: Line) {
        let types = &self.cx.types;
        let element = types.innermost(ty);
        let Type::Struct(id) = types[element] else {
            let scalar = types.scalar_of(element).unwrap_or(Scalar::F32);
            return self.cx.constants[constant].iter().for_each(|&value| self.line(line, value_text(value, scalar)));
        };
        for member in types[id].members.iter().cycle() {
            let count = types.component_count(member.ty);
            if count == 0 || constant.is_empty() {
                break;
            }
            self.values(constant.slice(0, count), member.ty, line);
            constant = constant.slice(count, usize::MAX);
        }
    }

    fn label(&self, id: ExprId) -> String {
        let (cx, expr) = (self.cx, &self.cx.exprs[id]);
        let text = match expr.kind {
            ExprKind::Unary { op, .. } => unary_name(op),
            ExprKind::Binary { op, left, right } => binary_name(op, cx.type_of(left), cx.type_of(right)),
            ExprKind::Assign { op, target, value } => assignment_name(op, cx.type_of(target), cx.type_of(value)),
            ExprKind::Convert(_) if matches!(cx.types[expr.ty], Type::Image(_)) => "packUint2x32",
            ExprKind::Convert(operand) if matches!(cx.type_of(operand), Type::Image(_)) => "unpackUint2x32",
            ExprKind::Convert(operand) => {
                let name = |value| cx.scalar_of(value).map_or("pointer".into(), scalar_name);
                return format!("Convert {} to {}", name(operand), name(id));
            }
            ExprKind::Construct(parts)
                if parts.len() == 1
                    && expr.flags.contains(ExprFlags::NONUNIFORM)
                    && cx.ty(cx.expr_lists[parts][0]) == expr.ty =>
            {
                "copy object"
            }
            ExprKind::Swizzle { base, components } if !matches!(cx.type_of(base), Type::Scalar(_)) => {
                if components.as_slice().len() == 1 { "direct index" } else { "vector swizzle" }
            }
            ExprKind::Construct(_) | ExprKind::Swizzle { .. } => {
                return format!("Construct {}", constructor_name(cx.types[cx.types.innermost(expr.ty)]));
            }
            ExprKind::Index { index, .. } if cx.constant(index).is_some() => "direct index",
            ExprKind::Index { .. } => "indirect index",
            ExprKind::Member { base, index } => {
                let member = cx.types.innermost_struct(cx.ty(base)).map(|id| cx.types[id].members[index as usize].name);
                return format!("{}: direct index for structure", member.map_or("", |name| &cx.names[name]));
            }
            ExprKind::Conditional { .. } => "Test condition and select",
            ExprKind::Sequence(_) => "Comma",
            ExprKind::Call { function, .. } => {
                return format!("Function Call: {}", &cx.names[cx.functions[function].signature]);
            }
            ExprKind::Builtin { function, .. } => match function.tree_name() {
                Some(name) => name,
                None => return format!("Function Call: {}(", function.name()),
            },
            ExprKind::Instruction(instruction) => return self.instruction_name(cx.instructions[instruction].opcode),
            ExprKind::Operation(operation) => match cx.operations[operation] {
                Operation::Image(_) => "image access",
                Operation::Query { .. } => "image query",
                Operation::Atomic { .. } => "atomic operation",
                Operation::Barrier(_) => "Barrier",
                Operation::Subgroup { .. } => "subgroup operation",
            },
            ExprKind::Length(_) => "array length",
            ExprKind::AddressOf(_) => "address of",
            ExprKind::Once(_) | ExprKind::OncePlace(_) => "evaluate once",
            ExprKind::Error
            | ExprKind::Constant(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_)
            | ExprKind::Deref(_) => "invalid expression",
        };
        text.into()
    }

    fn instruction_name(&self, opcode: Opcode) -> String {
        let (set, number) = match opcode {
            Opcode::Core(number) => ("Op", number),
            Opcode::Glsl(number) => ("GLSL.std.450", number),
            Opcode::Extended { set, number } => (&self.cx.names[set], number),
        };
        let kind = if matches!(opcode, Opcode::Core(_)) { Some(spirv::Kind::Op) } else { spirv::Kind::of_set(set) };
        match kind.and_then(|kind| kind.entry(number)) {
            Some(entry) => entry.name().into(),
            None => format!("{set} {number}"),
        }
    }
}

/// After this many, the definition of each specialization constant is shown only once.
const MOST_NESTED_DEFINITIONS: usize = 12;

fn value_text(value: Value, scalar: Scalar) -> String {
    match value {
        Value::Bool(value) => format!("{value} (const bool)"),
        Value::Int(value) => format!("{value} (const {})", scalar_name(scalar)),
        Value::Uint(value) => format!("{value} (const {})", scalar_name(scalar)),
        Value::Float(value) if value.is_nan() => "1.#IND".into(),
        Value::Float(value) if value.is_infinite() => format!("{}1.#INF", if value < 0.0 { '-' } else { '+' }),
        Value::Float(value) if value == 0.0 || (1e-5..=1e12).contains(&value.abs()) => format!("{value:.6}"),
        Value::Float(value) => {
            let text = format!("{value:.13e}");
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
    }
}

fn unary_name(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Negate => "Negate value",
        UnaryOp::Not => "Negate conditional",
        UnaryOp::BitNot => "Bitwise not",
        UnaryOp::PreIncrement => "Pre-Increment",
        UnaryOp::PreDecrement => "Pre-Decrement",
        UnaryOp::PostIncrement => "Post-Increment",
        UnaryOp::PostDecrement => "Post-Decrement",
    }
}

fn is_matrix(ty: Type) -> bool {
    matches!(ty, Type::Matrix { .. } | Type::CooperativeMatrix { .. })
}

/// Whether one operand is a scalar and the other is not.
fn scales(left: Type, right: Type) -> bool {
    matches!(left, Type::Scalar(_)) != matches!(right, Type::Scalar(_))
}

fn binary_name(op: BinaryOp, left: Type, right: Type) -> &'static str {
    match op {
        BinaryOp::Add => "add",
        BinaryOp::Subtract => "subtract",
        BinaryOp::Multiply if !scales(left, right) => "component-wise multiply",
        BinaryOp::Multiply if is_matrix(left) || is_matrix(right) => "matrix-scale",
        BinaryOp::Multiply => "vector-scale",
        BinaryOp::MatrixProduct if !is_matrix(left) => "vector-times-matrix",
        BinaryOp::MatrixProduct if !is_matrix(right) => "matrix-times-vector",
        BinaryOp::MatrixProduct => "matrix-multiply",
        BinaryOp::Divide => "divide",
        BinaryOp::Modulo | BinaryOp::Remainder => "mod",
        BinaryOp::ShiftLeft => "left-shift",
        BinaryOp::ShiftRight => "right-shift",
        BinaryOp::BitAnd => "bitwise and",
        BinaryOp::BitOr => "inclusive-or",
        BinaryOp::BitXor => "exclusive-or",
        BinaryOp::Less => "Compare Less Than",
        BinaryOp::LessEqual => "Compare Less Than or Equal",
        BinaryOp::Greater => "Compare Greater Than",
        BinaryOp::GreaterEqual => "Compare Greater Than or Equal",
        BinaryOp::Equal if !matches!(left, Type::Scalar(_)) => "Equal",
        BinaryOp::NotEqual if !matches!(left, Type::Scalar(_)) => "NotEqual",
        BinaryOp::Equal | BinaryOp::AllEqual => "Compare Equal",
        BinaryOp::NotEqual | BinaryOp::AnyNotEqual => "Compare Not Equal",
        BinaryOp::LogicalAnd => "logical-and",
        BinaryOp::LogicalOr => "logical-or",
        BinaryOp::LogicalXor => "logical-xor",
    }
}

fn assignment_name(op: Option<BinaryOp>, target: Type, value: Type) -> &'static str {
    match op {
        Some(BinaryOp::Add) => "add second child into first child",
        Some(BinaryOp::Subtract) => "subtract second child into first child",
        Some(BinaryOp::Multiply) if !scales(target, value) => "multiply second child into first child",
        Some(BinaryOp::Multiply) if is_matrix(target) => "matrix scale second child into first child",
        Some(BinaryOp::Multiply) => "vector scale second child into first child",
        Some(BinaryOp::MatrixProduct) => "matrix mult second child into first child",
        Some(BinaryOp::Divide) => "divide second child into first child",
        Some(BinaryOp::Modulo | BinaryOp::Remainder) => "mod second child into first child",
        Some(BinaryOp::BitAnd) => "and second child into first child",
        Some(BinaryOp::BitOr) => "or second child into first child",
        Some(BinaryOp::BitXor) => "exclusive or second child into first child",
        Some(BinaryOp::ShiftLeft) => "left shift second child into first child",
        Some(BinaryOp::ShiftRight) => "right shift second child into first child",
        _ => "move second child to first child",
    }
}
