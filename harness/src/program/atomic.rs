//! Atomic operations, and the places that they work on.

use super::ordering::{SCOPES, Semantics};
use super::texture::Texture;
use super::{Block, Expr, Reduction, Spelled, Type};
use crate::test::Scalar;

/// One number in memory.
#[derive(Clone)]
pub enum Cell {
    Place(Expr),
    /// A texel of one channel: the image, the coordinates and the sample.
    Texel(Box<Texture>, Expr, Option<Expr>),
    /// A byte-address buffer of HLSL's, and an offset.
    Bytes(Scalar, Expr, Expr),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Atomic {
    Combine(Reduction),
    Exchange,
    /// Of the value that is expected, and the new one. For floats, HLSL compares the bits.
    CompareExchange,
    /// Only GLSL has this and the next, and only with semantics.
    Load,
    Store,
}

impl Cell {
    pub fn ty(&self) -> Type {
        match self {
            Cell::Place(place) => place.ty.clone(),
            Cell::Texel(texture, ..) => texture.ty.texel(),
            &Cell::Bytes(scalar, ..) => Type::scalar(scalar),
        }
    }

    pub fn load(&self) -> Expr {
        match self {
            Cell::Place(place) => place.clone(),
            Cell::Texel(texture, at, sample) => texture.subscript(at, sample.clone()),
            Cell::Bytes(_, buffer, offset) => {
                let mut call = Spelled::new(self.ty());
                let hlsl = format!("{}.Load<$T>({})", call.operand(buffer), call.operand(offset));
                call.finish(String::new(), hlsl)
            }
        }
    }

    pub fn store(&self, block: &mut Block, value: &Expr) {
        match self {
            Cell::Place(place) => block.assign(place, value),
            Cell::Texel(texture, at, sample) => block.run(texture.store(at, sample.clone(), value)),
            Cell::Bytes(_, buffer, offset) => {
                let mut call = Spelled::new(Type::Void);
                let [buffer, offset, value] = [buffer, offset, value].map(|expr| call.operand(expr));
                block.run(call.finish(String::new(), format!("{buffer}.Store({offset}, {value})")));
            }
        }
    }

    /// A statement, which assigns the earlier value to `old`. Only GLSL takes `semantics`.
    pub fn atomic(&self, atomic: Atomic, operands: &[Expr], old: Option<&Expr>, semantics: Option<Semantics>) -> Expr {
        let (mut call, scalar) = (Spelled::new(Type::Void), self.ty().kind().stored());
        let parts: Vec<_> = match self {
            Cell::Place(place) => vec![place],
            Cell::Texel(texture, at, sample) => [&texture.image, at].into_iter().chain(sample).collect(),
            Cell::Bytes(_, buffer, offset) => vec![buffer, offset],
        };
        let mut patterns = |exprs: Vec<&Expr>| exprs.into_iter().map(|expr| call.operand(expr)).collect::<Vec<_>>();
        let (parts, operands, old) =
            (patterns(parts), patterns(operands.iter().collect()), patterns(old.into_iter().collect()));
        call.extensions.extend(extensions(atomic, scalar).iter().chain(semantics.map(|_| &SCOPES)));

        // A comparison that fails orders nothing.
        let unequal =
            if atomic == Atomic::CompareExchange { ", gl_StorageSemanticsNone, gl_SemanticsRelaxed" } else { "" };
        let explicit = semantics.map(|semantics| semantics.glsl() + unequal);
        let arguments = [&parts[..], &operands, explicit.as_slice()].concat().join(", ");
        let prefix = if matches!(self, Cell::Texel(..)) { "imageAtomic" } else { "atomic" };
        let assignment: String = old.iter().map(|old| format!("{old} = ")).collect();
        let name = if atomic == Atomic::CompareExchange { "CompSwap".to_owned() } else { atomic.name() };
        let glsl = format!("{assignment}{prefix}{name}({arguments})");

        let (name, arguments) = (self.hlsl_name(atomic, !old.is_empty()), [operands, old].concat().join(", "));
        let hlsl = match self {
            Cell::Place(_) => format!("{name}($0, {arguments})"),
            Cell::Texel(..) => format!("{name}($0[$1], {arguments})"),
            Cell::Bytes(..) => format!("$0.{name}($1, {arguments})"),
        };
        call.finish(glsl, hlsl)
    }

    fn hlsl_name(&self, atomic: Atomic, has_result: bool) -> String {
        let (scalar, compares) = (self.ty().kind().stored(), atomic == Atomic::CompareExchange);
        let suffix = match self {
            _ if compares && scalar.is_float() => "FloatBitwise",
            Cell::Bytes(..) if scalar.is_float() => "Float",
            Cell::Bytes(..) if scalar.size() == 8 => "64",
            _ => "",
        };
        format!(
            "Interlocked{}{suffix}",
            if compares && !has_result { "CompareStore".to_owned() } else { atomic.name() }
        )
    }
}

impl Atomic {
    pub fn name(self) -> String {
        if let Atomic::Combine(reduction) = self { format!("{reduction:?}") } else { format!("{self:?}") }
    }
}

fn extensions(atomic: Atomic, scalar: Scalar) -> &'static [&'static str] {
    let is_extreme = matches!(atomic, Atomic::Combine(Reduction::Min | Reduction::Max));
    match scalar {
        Scalar::I64 | Scalar::U64 => &["GL_EXT_shader_atomic_int64"],
        _ if !scalar.is_float() => &[],
        _ if is_extreme || scalar == Scalar::F16 => &["GL_EXT_shader_atomic_float2"],
        _ => &["GL_EXT_shader_atomic_float"],
    }
}
