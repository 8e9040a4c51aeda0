//! From the spelling of a type to the type.

use super::names::is_template;
use super::scope::Symbol;
use super::{
    Access, Base, Checked, Checker, Declaration, Ident, Modifiers, NO_ANNOTATIONS, Normalization, Numeric, Shape,
    TemplateArgument, Ty, TypeQualifiers, Value, ast, inline_spirv, is_object_name,
};
use crate::base::{List, Name};
use crate::diag::Code;
use crate::hir::ExprKind;
use crate::source::Span;
use crate::types::{ArrayLength, Extent, MatrixOrder};

const LONGEST_VECTOR: i64 = 1024;

impl<'a> Checker<'a> {
    pub(super) fn specified_type(&mut self, specifier: &'a ast::TypeSpecifier) -> Checked<Ty> {
        let ty = self.mentioned_type(specifier)?;
        self.templates().define_instance(ty, specifier.span).map(|()| ty)
    }

    /// As [`Self::specified_type`], where an instance of a template needs no members yet.
    pub(super) fn mentioned_type(&mut self, specifier: &'a ast::TypeSpecifier) -> Checked<Ty> {
        let syntax = self.syntax;
        let ty = self.nested(specifier.span, |checker| match specifier.kind {
            ast::TypeKind::Named(name) => checker.path_type(&syntax.path(name, specifier.span)),
            ast::TypeKind::Of(expr) => checker.declared_type(&syntax[expr]),
            ast::TypeKind::Record(record) => checker.record(&syntax[record]),
            ast::TypeKind::Enum(definition) => checker.enumeration(&syntax[definition]),
        })?;
        self.modified(ty, specifier)
    }

    /// `decltype`. As in C++, that of a constant is `const`, and that of an element or a swizzle is a reference.
    fn declared_type(&mut self, expr: &'a ast::Expr) -> Checked<Ty> {
        let constant = match (self.named_symbol(expr)?, &expr.kind) {
            (Some(Symbol::Variable(_, _, access)), _) => access == Access::ReadOnly,
            (None, kind @ (ast::ExprKind::Index(..) | ast::ExprKind::Member(..))) => {
                let value = self.unevaluated(expr)?;
                let is_swizzle = matches!(self.tree.cx.exprs[value.expr].kind, ExprKind::Swizzle { .. });
                if matches!(kind, ast::ExprKind::Member(..)) && !is_swizzle {
                    return Ok(self.tree.concrete_type(value));
                }
                let (reference, constant) = (value.access != Access::Computed, value.access == Access::ReadOnly);
                let qualifiers = TypeQualifiers { reference, constant, ..Default::default() };
                return Ok(self.tree.with_qualifiers(value.ty, qualifiers));
            }
            _ => false,
        };
        let ty = self.unevaluated_type(expr)?;
        Ok(self.tree.with_qualifiers(ty, TypeQualifiers { constant, ..Default::default() }))
    }

    fn named_symbol(&mut self, expr: &'a ast::Expr) -> Checked<Option<Symbol>> {
        Ok(match expr.kind {
            ast::ExprKind::Name(name) => self.scopes.find(name, Symbol::is_any).map(|found| found.0[0]),
            ast::ExprKind::Path(path) => self.find_path(&self.syntax[path], Symbol::is_any)?.first().copied(),
            _ => None,
        })
    }

    fn unevaluated(&mut self, expr: &'a ast::Expr) -> Checked<Value> {
        let outer = std::mem::replace(&mut self.body.is_unevaluated, true);
        let value = self.expr(expr);
        self.body.is_unevaluated = outer;
        value
    }

    /// The type of the operand of `decltype` or `sizeof`, which needs no object for a member and no body for a call.
    pub(super) fn unevaluated_type(&mut self, expr: &'a ast::Expr) -> Checked<Ty> {
        if let Some(Symbol::Field(record, index)) = self.named_symbol(expr)? {
            return Ok(self.tree.plain(self.tree.records[record].fields[index].declaration.ty));
        }
        self.unevaluated(expr).map(|value| self.tree.concrete_type(value))
    }

    pub(super) fn named_type(&mut self, name: &'a ast::TypeName) -> Checked<Ty> {
        let ty = self.specified_type(&name.specifier)?;
        self.with_dimensions(ty, name.dimensions)
    }

    fn modified(&mut self, mut ty: Ty, specifier: &ast::TypeSpecifier) -> Checked<Ty> {
        let &ast::TypeSpecifier { modifiers, pack_matrix, span, .. } = specifier;
        if modifiers.is_empty() && pack_matrix.is_none() {
            return Ok(ty);
        }
        let (numeric, mut qualifiers) = (self.tree.numeric(self.tree.innermost(ty)), self.tree.type_qualifiers(ty));
        if modifiers.contains(Modifiers::UNSIGNED) {
            let Some((base, shape)) =
                self.tree.numeric(ty).and_then(|numeric| Some((numeric.base.unsigned()?, numeric.shape)))
            else {
                return self.tree.fail(
                    span,
                    Code::MisplacedQualifier,
                    format!("`{}` cannot be unsigned", self.tree.type_name(ty)),
                );
            };
            ty = self.tree.numeric_type(base, shape);
        }
        for pair in [Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR, Modifiers::SNORM | Modifiers::UNORM] {
            if modifiers.contains(pair) {
                return self.tree.fail(
                    span,
                    Code::MisplacedQualifier,
                    "this type has two modifiers that contradict each other",
                );
            }
        }
        if modifiers.intersects(Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR) {
            let by_rows = modifiers.contains(Modifiers::ROW_MAJOR);
            self.check_matrix_order(ty, by_rows, span)?;
            qualifiers.order = Some(if by_rows { MatrixOrder::ColumnMajor } else { MatrixOrder::RowMajor });
        } else if let Some(Numeric { shape: Shape::Matrix { .. }, .. }) = numeric
            // For DXC, an alias of an array has settled the order of its matrices.
            && (!self.tree.is_dxc() || self.tree.innermost(ty) == ty)
        {
            qualifiers.order = qualifiers.order.or(pack_matrix);
        }
        if modifiers.intersects(Modifiers::SNORM | Modifiers::UNORM) {
            if !numeric.is_some_and(|numeric| numeric.base.is_float()) {
                return self.tree.fail(span, Code::MisplacedQualifier, "only floats can be `snorm` or `unorm`");
            }
            let is_signed = modifiers.contains(Modifiers::SNORM);
            qualifiers.normalization = Some(if is_signed { Normalization::Signed } else { Normalization::Unsigned });
        }
        qualifiers.precise |= modifiers.contains(Modifiers::PRECISE);
        qualifiers.coherent |= modifiers.contains(Modifiers::GLOBALLYCOHERENT);
        Ok(self.tree.with_qualifiers(ty, qualifiers))
    }

    fn check_matrix_order(&mut self, ty: Ty, by_rows: bool, span: Span) -> Checked<()> {
        let is_matrix = self.tree.numeric(ty).is_some_and(|numeric| matches!(numeric.shape, Shape::Matrix { .. }));
        let fault = match self.tree.type_qualifiers(ty).order {
            _ if !self.tree.is_dxc() => return Ok(()),
            _ if !is_matrix => "only a matrix can be `row_major` or `column_major`",
            Some(order) if (order == MatrixOrder::ColumnMajor) != by_rows => "this type already has the other order",
            _ => return Ok(()),
        };
        self.tree.fail(span, Code::MisplacedQualifier, fault)
    }

    pub(super) fn path_type(&mut self, path: &ast::Path) -> Checked<Ty> {
        let wanted = if path.last.arguments.is_some() { is_template } else { Symbol::is_type_or_namespace };
        if let Some(&symbol) = self.find_path(path, wanted)?.first() {
            return self.symbol_type(symbol, &path.last);
        }
        let ident = Ident { name: self.joined(path), span: path.last.ident.span };
        self.builtin_type(ident, &path.last)
    }

    /// Whether a built-in template has this name, and is no type without arguments.
    pub(super) fn needs_arguments(&mut self, name: Name) -> bool {
        let text = self.tree.text(name);
        inline_spirv::is_type_name(text)
            || is_object_name(text)
                && self
                    .quietly(|checker| {
                        checker.tree.object_types().object_type(name, &[], Span::NONE).unwrap_or(Ok(Ty::VOID))
                    })
                    .is_none()
    }

    pub(super) fn builtin_type(&mut self, ident: Ident, segment: &ast::Segment) -> Checked<Ty> {
        if let Some(ty) = self.numeric_names.get(ident.name).filter(|_| segment.arguments.is_none()) {
            return Ok(ty);
        }
        let given = self.syntax.arguments_of(segment);
        let mut arguments = self.templates().defined_arguments(given)?;
        for argument in &mut arguments {
            if let TemplateArgument::Type(ty) = argument {
                *ty = self.tree.with_qualifiers(
                    *ty,
                    TypeQualifiers {
                        constant: false,
                        volatile: false,
                        reference: false,
                        precise: false,
                        ..self.tree.type_qualifiers(*ty)
                    },
                );
            }
        }
        let (ty, takes_arguments) = match (self.tree.text(ident.name), Numeric::from_name(self.tree.text(ident.name))) {
            (_, Some(Numeric { base, shape })) => {
                let base = self.available_base(base, ident)?;
                let ty = self.tree.numeric_type(base, shape);
                self.numeric_names.insert(ident.name, ty);
                (ty, false)
            }
            ("void", _) => (Ty::VOID, false),
            ("string", _) => (Ty::STRING, false),
            (text @ ("vector" | "matrix"), _) => {
                (self.spelled_numeric(text == "matrix", &arguments, ident.span)?, true)
            }
            (text, _) if inline_spirv::is_type_name(text) => {
                (self.inline_spirv().inline_spirv_type(ident, arguments)?, true)
            }
            _ => match self.tree.object_types().object_type(ident.name, &arguments, ident.span) {
                Some(ty) => (ty?, true),
                None => return self.undeclared(ident, "type"),
            },
        };
        self.open_builtin_record(ty);
        if segment.arguments.is_some() && !takes_arguments {
            return self.tree.fail(
                ident.span,
                Code::NotATemplate,
                format!("`{}` takes no arguments", self.tree.type_name(ty)),
            );
        }
        Ok(ty)
    }

    fn available_base(&mut self, base: Base, ident: Ident) -> Checked<Base> {
        match base {
            _ if self.tree.settings.hlsl.native_16bit_types => Ok(base.native()),
            Base::F16 | Base::I16 | Base::U16 if self.tree.is_dxc() => self.tree.fail(
                ident.span,
                Code::Needs16bitTypes,
                format!("`{}` needs -enable-16bit-types", base.name()),
            ),
            Base::Half if !self.tree.is_dxc() => Ok(Base::F32),
            _ => Ok(base),
        }
    }

    /// `vector<T, N>` or `matrix<T, R, C>`.
    fn spelled_numeric(&mut self, is_matrix: bool, arguments: &[TemplateArgument], span: Span) -> Checked<Ty> {
        let element = match arguments.first() {
            None => Some(Ty::FLOAT),
            Some(&TemplateArgument::Type(ty)) => Some(ty).filter(|&ty| self.tree.leaf_count(ty) == 1),
            Some(_) => None,
        };
        if let (false, &[_, TemplateArgument::Integer(length @ 5..=LONGEST_VECTOR)]) = (is_matrix, arguments)
            && let Some(numeric) = element.and_then(|ty| self.tree.numeric(ty))
        {
            self.tree.require_shader_model((6, 9), "a vector of more than four components", span)?;
            return Ok(self.tree.any_vector(numeric.base, length as u16));
        }
        let size = |position: usize| match arguments.get(position) {
            None => Some(4),
            Some(&TemplateArgument::Integer(size @ 1..=4)) => Some(size as u8),
            Some(_) => None,
        };
        let shape = match (size(1), size(2)) {
            (Some(rows), Some(columns)) if is_matrix && arguments.len() <= 3 => Some(Shape::Matrix { rows, columns }),
            (Some(size), _) if !is_matrix && arguments.len() <= 2 => Some(Shape::Vector(size)),
            _ => None,
        };
        let (Some(element), Some(numeric), Some(shape)) =
            (element, element.and_then(|ty| self.tree.numeric(ty)), shape)
        else {
            let form = if is_matrix {
                "matrix<scalar, rows, columns>, with sizes from 1 to 4"
            } else {
                "vector<scalar, size>, with a size from 1 to 4, or to 1024 from Shader Model 6.9 on"
            };
            return self.tree.fail(span, Code::BadTypeArgument, format!("write {form}"));
        };
        let ty = self.tree.numeric_type(numeric.base, shape);
        Ok(self.tree.with_qualifiers(ty, self.tree.type_qualifiers(element)))
    }

    pub(super) fn symbol_type(&mut self, symbol: Symbol, segment: &ast::Segment) -> Checked<Ty> {
        let symbol =
            if let Symbol::Template(id) = symbol { self.templates().instantiate_segment(id, segment)? } else { symbol };
        match symbol {
            Symbol::Type(ty) => Ok(ty),
            Symbol::Broken | Symbol::Pattern(_) => Err(super::Reported),
            _ => self.tree.fail(
                segment.ident.span,
                Code::NotAType,
                format!("`{}` is not a type", self.tree.text(segment.ident.name)),
            ),
        }
    }

    pub(super) fn with_dimensions(&mut self, mut ty: Ty, dimensions: List<ast::Dimension>) -> Checked<Ty> {
        for dimension in self.syntax[dimensions].iter().rev() {
            if self.tree.type_qualifiers(ty).reference && self.tree.is_dxc() {
                let message = "the `decltype` of an element is a reference, and there are no arrays of those";
                return self.tree.fail(dimension.span, Code::ElementType, message);
            }
            self.require_complete(ty, dimension.span)?;
            self.tree.require_shallow(self.tree.type_depth(ty), dimension.span)?;
            let length =
                dimension.length.as_ref().map_or(Ok(ArrayLength::Runtime), |length| self.array_length(length))?;
            ty = self.tree.array(ty, length);
        }
        Ok(ty)
    }

    fn array_length(&mut self, expr: &'a ast::Expr) -> Checked<ArrayLength> {
        let value = self.expr(expr)?;
        let is_integer =
            self.tree.numeric(value.ty).is_some_and(|numeric| numeric.base.is_integer() && numeric.shape.count() == 1);
        if self.tree.is_dxc() && self.tree.numeric(value.ty).is_some_and(|numeric| numeric.base.is_float()) {
            return self.tree.fail(expr.span, Code::NotAnInteger, "an array's length must be an integer, not a float");
        }
        let default =
            self.tree.cx.default_value(value.expr).filter(|_| is_integer && self.tree.cx.is_specialized(value.expr));
        let length = match default {
            Some(default) => self.tree.cx.constants[default][0].as_i64(),
            None => self.tree.require_integer(value, expr.span)?,
        };
        let Some(length) = i32::try_from(length).ok().filter(|&length| length > 0).map(i32::cast_unsigned) else {
            return self.tree.fail(expr.span, Code::BadArraySize, format!("an array's length cannot be {length}"));
        };
        let expr = match self.tree.cx.exprs[value.expr].kind {
            _ if default.is_none() => return Ok(ArrayLength::fixed(length)),
            ExprKind::Variable(id) => *self.lengths.entry(id).or_insert(value.expr),
            _ => value.expr,
        };
        Ok(ArrayLength::Sized(Extent::Specialized { expr, default: length }))
    }

    /// Whether a value can have this type, which is first given its members if it is an instance of a template.
    pub fn require_complete(&mut self, ty: Ty, span: Span) -> Checked<()> {
        self.templates().define_instance(ty, span)?;
        self.tree.require_complete(ty, span)
    }

    /// `ty` is the specifier's.
    pub(super) fn declaration(
        &mut self,
        attributes: List<ast::Attribute>,
        specifier: &ast::TypeSpecifier,
        ty: Ty,
        declarator: &'a ast::Declarator,
    ) -> Checked<Declaration<'a>> {
        let (syntax, mut modifiers) = (self.syntax, specifier.modifiers);
        if self.tree.type_qualifiers(ty).constant {
            modifiers |= Modifiers::CONST;
        }
        if self.tree.type_qualifiers(ty).precise {
            modifiers |= Modifiers::PRECISE;
        }
        if self.tree.type_qualifiers(ty).coherent {
            modifiers |= Modifiers::GLOBALLYCOHERENT;
        }
        let ty = match declarator.owner {
            _ if declarator.dimensions.is_empty() => ty,
            // What follows the name of a member that is defined outside its structure sees the other members.
            Some(owner) if let Some(home) = self.quietly(|checker| checker.owner_scope(&syntax[owner])) => {
                let scope = self.member_scope(home);
                self.within(scope, |checker| checker.with_dimensions(ty, declarator.dimensions))?
            }
            _ => self.with_dimensions(ty, declarator.dimensions)?,
        };
        Ok(Declaration {
            ident: declarator.ident,
            ty,
            modifiers,
            attributes: &syntax[attributes],
            annotations: self.annotations(declarator.annotations),
            initializer: declarator.initializer.map(|initializer| &syntax[initializer]),
        })
    }

    pub(super) fn annotations(&self, annotations: Option<ast::AnnotationsId>) -> &'a ast::Annotations {
        annotations.map_or(&NO_ANNOTATIONS, |annotations| &self.syntax[annotations])
    }
}
