//! Makes nodes of the typed tree from operands that are known to fit.

use smallvec::SmallVec;

use crate::base::Name;
use crate::consts;
use crate::diag::Code;
use crate::hir::{
    self, ExprId, ExprKind, FunctionId, Item, Node, Opcode, Operand, StmtId, StmtKind, Swizzle, VariableId,
};
use crate::hlsl::check::{Access, Base, Checked, Ident, Reported, Shape, Tree, Ty, TyKind, Value};
use crate::sema;
use crate::sema::WriteFault;
use crate::source::Span;
use crate::types::{Flags, Qualifiers, Scalar, Storage, TypeId};

fn exprs(values: &[Value]) -> SmallVec<[ExprId; 4]> {
    let mut exprs = SmallVec::new();
    values.iter().for_each(|value| exprs.push(value.expr));
    exprs
}

impl<'a> Tree<'a> {
    /// Gives a new node its HLSL type.
    #[inline]
    pub(super) fn made(&mut self, expr: ExprId, ty: Ty) -> Value {
        let expr = if self.cx.constant(expr).is_some() { self.rounded(expr, ty) } else { expr };
        self.typed(expr, ty)
    }

    /// As [`Self::made`], for a node that does no arithmetic.
    #[inline]
    fn typed(&mut self, expr: ExprId, ty: Ty) -> Value {
        self.cx.exprs[expr].precision = self.precision(ty);
        Value { expr, ty: self.plain(ty), access: Access::Computed }
    }

    /// The evaluator carries a `float` in 64 bits, as GLSL allows. HLSL rounds after each step.
    #[inline(never)]
    fn rounded(&mut self, expr: ExprId, ty: Ty) -> ExprId {
        let round = |&value: &consts::Value| consts::convert(value, Scalar::F32);
        match self.cx.constant_values(expr) {
            Some(values)
                if self.numeric(ty).is_some_and(|numeric| numeric.base.scalar() == Scalar::F32)
                    && values.iter().any(|value| round(value).as_f64().to_bits() != value.as_f64().to_bits()) =>
            {
                let values: SmallVec<[_; 16]> = values.iter().map(round).collect();
                self.cx.constant_expr(values, self.shared(ty), self.cx.exprs[expr].span)
            }
            _ => expr,
        }
    }

    pub fn node(&mut self, kind: ExprKind, ty: Ty, span: Span) -> Value {
        let expr = self.cx.expr(kind, self.shared(ty), span);
        self.made(expr, ty)
    }

    /// The value as another type that has the same shared type.
    pub(super) fn retyped(&self, value: Value, ty: Ty) -> Value {
        Value { ty: self.plain(ty), ..value }
    }

    pub fn constant(&mut self, ty: Ty, values: &[consts::Value], span: Span) -> Value {
        let expr = self.cx.constant_expr(values.iter().copied(), self.shared(ty), span);
        self.made(expr, ty)
    }

    /// A constant of a numeric type with this value in each component.
    pub fn filled(&mut self, ty: Ty, value: consts::Value, span: Span) -> Value {
        let Some(numeric) = self.numeric(ty) else { return self.zero(ty, span) };
        let values = std::iter::repeat_n(consts::convert(value, numeric.base.scalar()), numeric.shape.count().into());
        let expr = self.cx.constant_expr(values, self.shared(ty), span);
        self.typed(expr, ty)
    }

    pub fn number(&mut self, ty: Ty, value: f64, span: Span) -> Value {
        self.filled(ty, consts::Value::Float(value), span)
    }

    pub fn uint(&mut self, value: u32, span: Span) -> Value {
        self.constant(Ty::UINT, &[consts::Value::Uint(value.into())], span)
    }

    pub fn int(&mut self, value: i32, span: Span) -> Value {
        self.constant(Ty::INT, &[consts::Value::Int(value.into())], span)
    }

    pub fn boolean(&mut self, value: bool, span: Span) -> Value {
        self.constant(Ty::BOOL, &[consts::Value::Bool(value)], span)
    }

    /// Zero in every scalar. Objects in it are left unset.
    pub fn zero(&mut self, ty: Ty, span: Span) -> Value {
        if let Some(expr) = sema::zero(self.cx, self.shared(ty), span) {
            return self.made(expr, ty);
        }
        let parts: Vec<Value> = match self.kind(ty) {
            _ if !self.holds_opaque(ty) => return self.core(spirv::Op::ConstantNull, &[], ty, span),
            TyKind::Record(id) => self.member_types(id).into_iter().map(|member| self.zero(member, span)).collect(),
            TyKind::Array { element, length } if self.record_of(self.innermost(element)).is_some() => {
                let element = self.zero(element, span);
                let length = self.cx.types.length(length).unwrap_or(0) as usize;
                vec![self.once(element); length.min(crate::base::limits::CONSTANT_COMPONENTS)]
            }
            _ => return Value { access: Access::Computed, ..self.temporary(ty, span) },
        };
        self.construct(ty, &parts, span)
    }

    pub fn constant_of(&self, value: Value) -> Option<&[consts::Value]> {
        self.cx.constant_values(value.expr)
    }

    pub fn integer_of(&self, value: Value) -> Option<i64> {
        self.cx.constant_integer(value.expr)
    }

    /// A variable that is not a function's own is also listed among the unit's globals.
    pub fn add_variable(&mut self, ident: Ident, ty: Ty, mut qualifiers: Qualifiers) -> VariableId {
        use Storage::{Local, ParamIn, ParamInOut, ParamOut};
        let is_global = !matches!(qualifiers.storage, Local | ParamIn | ParamOut | ParamInOut);
        qualifiers.precision = self.precision(ty);
        let (Ident { name, span }, ty) = (ident, self.shared(ty));
        let id = self.cx.variables.push(hir::Variable { name, span, ty, qualifiers, initializer: None });
        if is_global {
            self.unit.globals.push(id);
        }
        id
    }

    pub fn variable(&mut self, id: VariableId, ty: Ty, access: Access, span: Span) -> Value {
        let expr = sema::variable(self.cx, id, span);
        Value { expr, ty: self.plain(ty), access }
    }

    pub fn temporary(&mut self, ty: Ty, span: Span) -> Value {
        let id = self.add_variable(Ident { name: Name::EMPTY, span }, ty, Qualifiers::default());
        self.variable(id, ty, Access::Writable, span)
    }

    pub fn is_place(&self, value: Value) -> bool {
        sema::place_root(self.cx, value.expr).is_some()
    }

    /// The value in a form that is computed only where a statement first uses it.
    pub fn once(&mut self, value: Value) -> Value {
        Value { expr: self.cx.once(value.expr), access: Access::Computed, ..value }
    }

    /// A place in a form whose indices are computed only once. Any other value is computed only once.
    pub fn once_place(&mut self, value: Value) -> Value {
        if self.is_place(value) && !self.cx.is_constant_expression(value.expr) {
            Value { expr: self.cx.once_place(value.expr), ..value }
        } else {
            self.once(value)
        }
    }

    /// Evaluates each in order and gives the last; nothing, if there is none.
    pub fn sequence(&mut self, steps: &[Value], span: Span) -> Value {
        if let [only] = *steps {
            return only;
        }
        let expr = self.cx.sequence(&exprs(steps), span);
        self.made(expr, steps.last().map_or(Ty::VOID, |last| last.ty))
    }

    pub fn instruction(&mut self, opcode: Opcode, operands: Vec<Operand>, ty: Ty, span: Span) -> Value {
        let expr = self.cx.instruction(opcode, operands, self.shared(ty), span);
        self.made(expr, ty)
    }

    fn folded_instruction(&mut self, opcode: Opcode, operands: &[Value], ty: Ty, span: Span) -> Value {
        let operands = exprs(operands);
        let foldable = !operands.is_empty();
        match foldable.then(|| sema::fold_operation(self.cx, opcode, &operands, self.shared(ty), span)).flatten() {
            Some(expr) => self.made(expr, ty),
            None => self.instruction(opcode, operands.into_iter().map(Operand::Value).collect(), ty, span),
        }
    }

    /// A core instruction, or the constant that it gives.
    pub fn core(&mut self, op: spirv::Op, operands: &[Value], ty: Ty, span: Span) -> Value {
        self.folded_instruction(Opcode::Core(op as u32), operands, ty, span)
    }

    /// An instruction of `GLSL.std.450`, or the constant that it gives.
    pub fn glsl(&mut self, op: spirv::GlslStd450Op, operands: &[Value], ty: Ty, span: Span) -> Value {
        self.folded_instruction(Opcode::Glsl(op as u32), operands, ty, span)
    }

    /// See [`ExprKind::Construct`] for what the parts must be.
    pub fn construct(&mut self, ty: Ty, parts: &[Value], span: Span) -> Value {
        match *parts {
            [] => self.zero(ty, span),
            [only] if self.shared(only.ty) == self.shared(ty) => {
                Value { access: Access::Computed, ..self.retyped(only, ty) }
            }
            _ => {
                let expr = sema::construct(self.cx, self.shared(ty), &exprs(parts), span);
                self.made(expr, ty)
            }
        }
    }

    fn part(&mut self, whole: Value, expr: ExprId, ty: Ty) -> Value {
        Value { access: whole.access, ..self.made(expr, ty) }
    }

    /// Components of a scalar or vector, or of a matrix row by row.
    pub fn swizzle(&mut self, value: Value, components: &[u8], span: Span) -> Value {
        let Some(numeric) = self.numeric(value.ty) else { return value };
        let ty = self.vector(numeric.base, components.len() as u8);
        if !numeric.shape.is_true_matrix() && components.iter().copied().eq(0..numeric.shape.count()) {
            return self.retyped(value, ty);
        }
        let expr = sema::swizzle(self.cx, value.expr, Swizzle::new(components.iter().copied()), span);
        self.part(value, expr, ty)
    }

    /// What indexing gives: an array's element, a matrix's row or a vector's component.
    pub fn element_type(&mut self, ty: Ty) -> Option<Ty> {
        match self.kind(ty) {
            TyKind::Array { element, .. } => Some(element),
            TyKind::LongVector { base, .. } => Some(self.scalar(base)),
            TyKind::Numeric(numeric) => match numeric.shape {
                Shape::Scalar => None,
                Shape::Vector(_) => Some(self.scalar(numeric.base)),
                Shape::Matrix { columns, .. } => Some(self.numeric_type(numeric.base, Shape::Vector(columns))),
            },
            _ => None,
        }
    }

    /// `index` is an integer scalar. A scalar is its own only element.
    pub(super) fn element_at(&mut self, value: Value, index: Value, span: Span) -> Value {
        let ty = self.element_type(value.ty).unwrap_or(value.ty);
        if self.shared(ty) == self.shared(value.ty) {
            return self.retyped(value, ty);
        }
        let expr = sema::index(self.cx, value.expr, index.expr, span);
        self.part(value, expr, ty)
    }

    pub fn element(&mut self, value: Value, index: u32, span: Span) -> Value {
        let index = self.int(index as i32, span);
        self.element_at(value, index, span)
    }

    /// A member of the shared structure.
    pub fn member(&mut self, value: Value, index: u32, ty: Ty, span: Span) -> Value {
        let expr = sema::member(self.cx, value.expr, index, span);
        self.part(value, expr, ty)
    }

    /// The same shape with another base.
    pub fn with_base(&mut self, value: Value, base: Base) -> Value {
        let value = match self.kind(value.ty) {
            TyKind::Enum(id) if self.enums[id].is_natural && (base.is_float() || base.scalar().bits() == 64) => {
                self.with_base(value, Base::U32)
            }
            _ => value,
        };
        let Some(from) = self.numeric(value.ty) else { return value };
        let (ty, span) = (self.numeric_type(base, from.shape), self.span_of(value));
        let expr = match self.cx.exprs[value.expr].kind {
            // Converting each side keeps the 64 bits of a literal out of the module.
            ExprKind::Conditional { condition, accept, reject } if from.base.is_literal() && from.base != base => {
                let [accept, reject] = [accept, reject].map(|expr| self.with_base(Value { expr, ..value }, base).expr);
                sema::conditional(self.cx, condition, accept, reject, span)
            }
            _ if from.base.scalar() == base.scalar() => return self.retyped(value, ty),
            _ => sema::convert(self.cx, value.expr, base.scalar(), span),
        };
        self.typed(expr, ty)
    }

    pub fn statement(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.cx.stmt(kind, span)
    }

    pub fn block_of_steps(&mut self, steps: &[Value], span: Span) -> hir::StmtId {
        let statements = steps.iter().map(|step| self.statement(StmtKind::Expr(step.expr), span)).collect();
        self.statement(StmtKind::Block(statements), span)
    }

    /// Repeats the index or swizzle `step` on another base.
    pub fn follow(&mut self, base: ExprId, step: ExprId) -> ExprId {
        let span = self.cx.exprs[step].span;
        match self.cx.exprs[step].kind {
            ExprKind::Index { index, .. } => sema::index(self.cx, base, index, span),
            ExprKind::Swizzle { components, .. } => sema::swizzle(self.cx, base, components, span),
            _ => base,
        }
    }

    pub fn new_shared_function(
        &mut self,
        ident: Ident,
        types: impl Iterator<Item = Ty>,
        result: Ty,
        parameters: Vec<VariableId>,
    ) -> FunctionId {
        let mut text = String::with_capacity(128);
        text.extend([self.text(ident.name), "("]);
        for ty in types {
            self.spell_type(ty, &mut text);
            text.push(';');
        }
        let mut signature = self.cx.names.intern(&text);
        // Types in different scopes can have one name.
        if !self.signatures.insert(signature) {
            signature = self.cx.names.intern(&format!("{text}{}", self.cx.functions.len()));
        }
        self.cx.functions.push(hir::Function {
            name: ident.name,
            signature,
            span: ident.span,
            result: self.shared(result),
            result_precision: self.precision(result),
            result_flags: Flags::empty(),
            parameters,
            body: None,
            control: spirv::FunctionControl::NONE,
            exported: false,
        })
    }

    /// A function that the compiler makes up.
    pub fn add_function(
        &mut self,
        name: &str,
        result: Ty,
        parameters: Vec<VariableId>,
        body: Option<StmtId>,
        span: Span,
    ) -> FunctionId {
        let ident = Ident { name: self.cx.names.intern(name), span };
        let id = self.new_shared_function(ident, std::iter::empty(), result, parameters);
        self.cx.functions[id].body = body;
        self.unit.items.push(hir::Item::Function(id));
        id
    }

    /// The 32 bits of a constant scalar.
    pub fn literal_operand(&mut self, value: Value) -> Checked<u32> {
        let value = self.concrete(value);
        match (self.constant_of(value), self.numeric(value.ty)) {
            (Some(&[only]), Some(numeric)) => Ok(consts::to_bits(only, numeric.base.scalar()) as u32),
            _ => self.fail(self.span_of(value), Code::NotConstant, "this must be a constant scalar"),
        }
    }

    /// Takes a boolean too, and a float without a fraction.
    pub fn require_integer(&mut self, value: Value, span: Span) -> Checked<i64> {
        match self.constant_of(value).filter(|_| self.numeric(value.ty).is_some()) {
            Some(&[consts::Value::Float(number)]) if number.fract() != 0.0 => {
                self.fail(span, Code::NotAnInteger, format!("an integer is needed here, and {number} is not one"))
            }
            Some(&[number]) => Ok(number.as_i64()),
            None if self.cx.is_specialized(value.expr) => {
                self.fail(span, Code::NotConstant, "a specialization constant cannot be used here")
            }
            _ => {
                let is_uniform = sema::write_fault(self.cx, value.expr) == Some(WriteFault::Storage(Storage::Uniform));
                let error =
                    self.error(span, Code::NotConstant, "an integer that is known at compile time is needed here");
                error.help = is_uniform.then(|| "this is a uniform; a global constant needs `static const`".to_owned());
                Err(Reported)
            }
        }
    }

    /// A global with a shared type that no HLSL type stands for.
    pub fn add_global(&mut self, ident: Ident, ty: TypeId, qualifiers: Qualifiers) -> VariableId {
        let variable = hir::Variable { name: ident.name, span: ident.span, ty, qualifiers, initializer: None };
        let id = self.cx.variables.push(variable);
        self.unit.globals.push(id);
        id
    }

    pub fn made_up(&mut self, name: &str, span: Span) -> Ident {
        Ident { name: self.cx.names.intern(name), span }
    }

    /// Each node that has been made for the unit, also those that no statement uses. This is much quicker than a walk.
    pub fn made_exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        (self.first_expr..self.cx.exprs.len()).map(ExprId::at)
    }

    /// Each expression in the unit's functions and initializers.
    pub fn unit_exprs(&self) -> Vec<ExprId> {
        self.unit_exprs_where(|_| true)
    }

    pub fn unit_exprs_where(&self, test: impl Fn(&hir::Expr) -> bool) -> Vec<ExprId> {
        let mut exprs = Vec::new();
        for &item in &self.unit.items {
            let root = match item {
                Item::Function(function) => self.cx.functions[function].body,
                Item::Initialize(statement) => Some(statement),
            };
            if let Some(root) = root {
                self.cx.walk_exprs(Node::Stmt(root), &mut |id, expr| {
                    if test(expr) {
                        exprs.push(id);
                    }
                });
            }
        }
        exprs
    }
}
