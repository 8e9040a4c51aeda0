//! Members, swizzles and `.length()`.

use super::conversions::completed_type;
use super::indexing::{builtin_array_limit, builtin_of, is_runtime_array, storage_of};
use super::operators::require_array_values;
use super::precision::with_builtin_precision;
use super::references::dereferenced;
use super::symbols::{did_you_mean, place_name};
use super::{any_untyped, poison, quoted_type};
use crate::base::{List, Name};
use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::variables::check_builtin_use;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::symbols::is_builtin_name;
use crate::glsl::syntax as ast;
use crate::hir::{Expr, ExprFlags, ExprId, ExprKind, Swizzle};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::{ArrayLength, Extent, Scalar, Storage, StructId, Type, TypeId};

const COMPONENT_LETTERS: &[u8; 12] = b"xyzwrgbastpq";

impl Checker<'_> {
    pub(super) fn field(&mut self, base: ast::ExprId, name: Name, span: Span) -> ExprId {
        let base = self.expression(base);
        let base = dereferenced(self.env.cx, base);
        let help = match self.env.cx.type_of(base) {
            Type::Error => return base,
            Type::Struct(id) => return member(self.env, &self.modes, base, id, name, span),
            _ if self.env.cx.names.bytes(name) == b"length" => Some("call it: `.length()`"),
            Type::Scalar(_) => {
                require_420pack(self.env, span, "a swizzle of a scalar");
                return swizzle(self.env, base, 1, name, span);
            }
            Type::Vector(_, size) => return swizzle(self.env, base, size.into(), name, span),
            Type::LongVector { .. } => Some("select a component with `[]`"),
            Type::Array { .. } | Type::Matrix { .. } => Some("index it first"),
            _ => None,
        };
        let message = format!("{} has no member `{}`", quoted_type(self.env.cx, base), self.env.text(name));
        self.env.fault(&[base], span, Code::UnknownMember, message).help = help.map(String::from);
        poison(self.env.cx, base)
    }

    pub(super) fn method(&mut self, base: ast::ExprId, name: Name, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        let base = self.expression(base);
        let arguments = self.arguments(arguments);
        let result = match self.env.text(name) {
            method @ ("length" | "length64") if !arguments.is_empty() => {
                Err(format!("`.{method}()` takes no arguments"))
            }
            "length" => self.length(base, Scalar::I32, span),
            "length64" => {
                self.env.require_extension(span, "`.length64()`", &[Extension::GL_EXT_shader_64bit_indexing]);
                self.length(base, Scalar::I64, span)
            }
            method => Err(format!("{} has no method `{method}`", quoted_type(self.env.cx, base))),
        };
        result.unwrap_or_else(|message| {
            if !any_untyped(self.env.cx, &[base]) {
                self.env.fault(&[base], span, Code::UnknownMethod, message);
            }
            let one = self.env.cx.int(1, span);
            poison(self.env.cx, one)
        })
    }

    fn length(&mut self, base: ExprId, scalar: Scalar, span: Span) -> Result<ExprId, String> {
        let result = self.env.cx.types.scalar(scalar);
        let ty = completed_type(self.env.cx, self.env.cx.ty(base));
        let extent = match self.env.cx.types[ty] {
            Type::Array { length, .. } => {
                require_array_values(self.env, span, "`.length()`");
                match length {
                    ArrayLength::Sized(extent) => Some(extent),
                    _ if self.env.is_es() && builtin_of(self.env.cx, base) == Some(spirv::BuiltIn::SampleMask) => {
                        builtin_array_limit(self.env, base).map(Extent::Fixed)
                    }
                    _ if let Some(sema::Root::Deref(block)) = sema::place_root(self.env.cx, base)
                        && matches!(self.env.cx.type_of(block), Type::Reference(_)) =>
                    {
                        return Err(
                            "an array behind a buffer reference has no length: pass the length beside the reference"
                                .into(),
                        );
                    }
                    _ if is_runtime_array(self.env, base)
                        && storage_of(self.env.cx, base) == Some(Storage::Uniform) =>
                    {
                        return Err("an array without a size in a uniform block has no length".into());
                    }
                    _ if length == ArrayLength::Runtime || is_runtime_array(self.env, base) => None,
                    _ => {
                        return Err(format!(
                            "{} has no size yet, so its length is unknown",
                            place_name(self.env.cx, base)
                        ));
                    }
                }
            }
            Type::Vector(_, size) | Type::Matrix { columns: size, .. } => {
                require_420pack(self.env, span, "`.length()` of a vector or a matrix");
                Some(Extent::Fixed(size.into()))
            }
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. } => Some(length),
            Type::CooperativeMatrix { .. } if self.sizing => {
                let length = Expr::new(ExprKind::Length(base), result, span);
                return Ok(self.env.cx.add_expr(Expr { flags: ExprFlags::SPECIALIZED, ..length }));
            }
            Type::CooperativeMatrix { .. } => None,
            _ => return Err(format!("{} has no length", quoted_type(self.env.cx, base))),
        };
        Ok(match extent {
            Some(Extent::Fixed(length)) => self.env.cx.scalar(Value::Int(length.into()), scalar, span),
            Some(Extent::Specialized { expr, .. }) => sema::convert(self.env.cx, expr, scalar, span),
            None => self.env.cx.expr(ExprKind::Length(base), result, span),
        })
    }
}

pub fn require_420pack(env: &mut Env, span: Span, feature: &str) {
    env.require(span, feature, 420, 0, if env.is_es() { &[] } else { &[Extension::GL_ARB_shading_language_420pack] });
}

fn member(env: &mut Env, modes: &StageModes, base: ExprId, id: StructId, name: Name, span: Span) -> ExprId {
    if let Some(index) = env.member_index(id, name) {
        if is_builtin_name(env.cx, name) {
            check_builtin_use(env, modes, name, span);
        }
        let member = sema::member(env.cx, base, index, span);
        if env.cx.types.innermost(env.cx.ty(member)) == TypeId::ERROR {
            return poison(env.cx, member);
        }
        return with_builtin_precision(env, name, member);
    }
    let message = format!("{} has no member `{}`", quoted_type(env.cx, base), env.text(name));
    let help = did_you_mean(env.cx, name, env.cx.types[id].members.iter().map(|member| env.text(member.name)));
    env.fault(&[base], span, Code::UnknownMember, message).help = help;
    poison(env.cx, base)
}

fn swizzle(env: &mut Env, base: ExprId, size: u32, name: Name, span: Span) -> ExprId {
    let (components, fault) = parse_swizzle(env.cx.names.bytes(name), size);
    let base = match fault {
        Some(fault) => {
            let message = format!("`.{}` is no swizzle of {}: {fault}", env.text(name), quoted_type(env.cx, base));
            env.fault(&[base], span, Code::BadSwizzle, message);
            poison(env.cx, base)
        }
        None => base,
    };
    match (components.as_slice().len(), env.cx.type_of(base)) {
        (1, Type::Scalar(_)) => return base,
        (1, _) => {}
        _ => env.require_arithmetic(span, "a swizzle of several components", env.cx.ty(base)),
    }
    sema::swizzle(env.cx, base, components, span)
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
