//! Members, swizzles and `.length()`.

use crate::base::{List, Name};
use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::syntax as ast;
use crate::hir::{Expr, ExprFlags, ExprId, ExprKind, Swizzle};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::{ArrayLength, Extent, Scalar, StructId, Type, TypeId};

const COMPONENT_LETTERS: &[u8; 12] = b"xyzwrgbastpq";
/// Structures with more members are searched through a table.
const FEW_MEMBERS: usize = 16;

impl Checker<'_> {
    pub(super) fn field(&mut self, base: ast::ExprId, name: Name, span: Span) -> ExprId {
        let base = self.expression(base);
        let base = self.dereferenced(base);
        let help = match self.cx.type_of(base) {
            Type::Error => return base,
            Type::Struct(id) => return self.member(base, id, name, span),
            _ if self.cx.names.bytes(name) == b"length" => Some("call it: `.length()`"),
            Type::Scalar(_) => {
                self.require_420pack(span, "a swizzle of a scalar");
                return self.swizzle(base, 1, name, span);
            }
            Type::Vector(_, size) => return self.swizzle(base, size.into(), name, span),
            Type::LongVector { .. } => Some("select a component with `[]`"),
            Type::Array { .. } | Type::Matrix { .. } => Some("index it first"),
            _ => None,
        };
        let message = format!("{} has no member `{}`", self.quoted_type(base), self.text(name));
        self.fault(&[base], span, Code::UnknownMember, message).help = help.map(String::from);
        self.poisoned(base)
    }

    pub(super) fn require_420pack(&mut self, span: Span, feature: &str) {
        self.require(
            span,
            feature,
            420,
            0,
            if self.is_es() { &[] } else { &[Extension::GL_ARB_shading_language_420pack] },
        );
    }

    fn member(&mut self, base: ExprId, id: StructId, name: Name, span: Span) -> ExprId {
        if let Some(index) = self.member_index(id, name) {
            if self.is_builtin_name(name) {
                self.check_builtin_use(name, span);
            }
            let member = sema::member(self.cx, base, index, span);
            if self.cx.types.innermost(self.cx.ty(member)) == TypeId::ERROR {
                return self.poisoned(member);
            }
            return self.with_builtin_precision(name, member);
        }
        let message = format!("{} has no member `{}`", self.quoted_type(base), self.text(name));
        let help = self.did_you_mean(name, self.cx.types[id].members.iter().map(|member| self.text(member.name)));
        self.fault(&[base], span, Code::UnknownMember, message).help = help;
        self.poisoned(base)
    }

    fn member_index(&mut self, id: StructId, name: Name) -> Option<u32> {
        let members = &self.cx.types[id].members;
        if members.len() <= FEW_MEMBERS {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        let table = || members.iter().map(|member| member.name).zip(0..).collect();
        self.body.member_indices.entry(id).or_insert_with(table).get(&name).copied()
    }

    fn swizzle(&mut self, base: ExprId, size: u32, name: Name, span: Span) -> ExprId {
        let (components, fault) = parse_swizzle(self.cx.names.bytes(name), size);
        let base = match fault {
            Some(fault) => {
                let message = format!("`.{}` is no swizzle of {}: {fault}", self.text(name), self.quoted_type(base));
                self.fault(&[base], span, Code::BadSwizzle, message);
                self.poisoned(base)
            }
            None => base,
        };
        match (components.as_slice().len(), self.cx.type_of(base)) {
            (1, Type::Scalar(_)) => return base,
            (1, _) => {}
            _ => self.require_arithmetic(span, "a swizzle of several components", self.cx.ty(base)),
        }
        sema::swizzle(self.cx, base, components, span)
    }

    pub(super) fn method(&mut self, base: ast::ExprId, name: Name, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        let base = self.expression(base);
        let arguments = self.arguments(arguments);
        let result = match self.text(name) {
            method @ ("length" | "length64") if !arguments.is_empty() => {
                Err(format!("`.{method}()` takes no arguments"))
            }
            "length" => self.length(base, Scalar::I32, span),
            "length64" => {
                self.require_extension(span, "`.length64()`", &[Extension::GL_EXT_shader_64bit_indexing]);
                self.length(base, Scalar::I64, span)
            }
            method => Err(format!("{} has no method `{method}`", self.quoted_type(base))),
        };
        result.unwrap_or_else(|message| {
            if !self.any_untyped(&[base]) {
                self.fault(&[base], span, Code::UnknownMethod, message);
            }
            let one = self.cx.int(1, span);
            self.poisoned(one)
        })
    }

    fn length(&mut self, base: ExprId, scalar: Scalar, span: Span) -> Result<ExprId, String> {
        let result = self.cx.types.scalar(scalar);
        let ty = self.completed_type(self.cx.ty(base));
        let extent = match self.cx.types[ty] {
            Type::Array { length, .. } => {
                self.require_array_values(span, "`.length()`");
                match length {
                    ArrayLength::Sized(extent) => Some(extent),
                    _ if self.is_es() && self.builtin_of(base) == Some(spirv::BuiltIn::SampleMask) => {
                        self.builtin_array_limit(base).map(Extent::Fixed)
                    }
                    _ if let Some(sema::Root::Deref(block)) = sema::place_root(self.cx, base)
                        && matches!(self.cx.type_of(block), Type::Reference(_)) =>
                    {
                        return Err(
                            "an array behind a buffer reference has no length: pass the length beside the reference"
                                .into(),
                        );
                    }
                    _ if length == ArrayLength::Runtime || self.is_runtime_array(base) => None,
                    _ => return Err(format!("{} has no size yet, so its length is unknown", self.place_name(base))),
                }
            }
            Type::Vector(_, size) | Type::Matrix { columns: size, .. } => {
                self.require_420pack(span, "`.length()` of a vector or a matrix");
                Some(Extent::Fixed(size.into()))
            }
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. } => Some(length),
            Type::CooperativeMatrix { .. } if self.body.sizing => {
                let length = Expr::new(ExprKind::Length(base), result, span);
                return Ok(self.cx.add_expr(Expr { flags: ExprFlags::SPECIALIZED, ..length }));
            }
            Type::CooperativeMatrix { .. } => None,
            _ => return Err(format!("{} has no length", self.quoted_type(base))),
        };
        Ok(match extent {
            Some(Extent::Fixed(length)) => self.cx.scalar(Value::Int(length.into()), scalar, span),
            Some(Extent::Specialized { expr, .. }) => sema::convert(self.cx, expr, scalar, span),
            None => self.cx.expr(ExprKind::Length(base), result, span),
        })
    }
}

/// The components that are right, at least one, and what is wrong with the rest.
fn parse_swizzle(text: &[u8], size: u32) -> (Swizzle, Option<String>) {
    let (mut components, mut count, mut first_set) = ([0; 4], 0, None);
    let fault = text.iter().find_map(|&letter| {
        match COMPONENT_LETTERS.iter().position(|&known| known == letter).map(|at| (at / 4, at % 4)) {
            _ if count == 4 => Some("a swizzle has at most four components".into()),
            Some((set, _)) if *first_set.get_or_insert(set) != set => {
                Some("it mixes the sets `xyzw`, `rgba` and `stpq`".into())
            }
            Some((_, at)) if at < size as usize => {
                components[count] = at as u8;
                count += 1;
                None
            }
            _ => Some(format!("there is no component `{}`", char::from(letter))),
        }
    });
    (Swizzle::new(components[..count.max(1)].iter().copied()), fault)
}
