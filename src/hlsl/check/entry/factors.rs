//! The `Process*TessFactors*` intrinsics, which clamp and round by the hull shader's partitioning.
//!
//! A function does not know which entry point calls it, so the partitioning is a variable that the entry point sets.

use spirv::GlslStd450Op as Glsl;

use super::StageIo;
use super::interface::Interface;
use crate::hir::{BinaryOp, Spacing};
use crate::hlsl::check::intrinsics::Builder;
use crate::hlsl::check::{Access, Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::source::Span;
use crate::types::{Qualifiers, Storage};

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Partitioning {
    #[default]
    Integer,
    PowerOfTwo,
    FractionalEven,
    FractionalOdd,
}

impl Partitioning {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "integer" => Self::Integer,
            "pow2" => Self::PowerOfTwo,
            "fractional_even" => Self::FractionalEven,
            "fractional_odd" => Self::FractionalOdd,
            _ => return None,
        })
    }

    /// Direct3D's tessellator too takes `pow2` for `integer`; only these intrinsics round further.
    pub fn spacing(self) -> Spacing {
        match self {
            Self::Integer | Self::PowerOfTwo => Spacing::Equal,
            Self::FractionalEven => Spacing::FractionalEven,
            Self::FractionalOdd => Spacing::FractionalOdd,
        }
    }
}

/// Formulas for the partitioning that `mode` holds.
struct Rounding<'r, 'c, 'a> {
    code: &'r Builder<'c, 'a>,
    mode: Value,
}

impl Rounding<'_, '_, '_> {
    fn under(&self, partitioning: Partitioning, then: Value, otherwise: Value) -> Value {
        self.code.select(self.code.with(BinaryOp::Equal, self.mode, (partitioning as u8).into()), then, otherwise)
    }

    /// A NaN becomes the least factor.
    fn clamp(&self, factors: Value) -> Value {
        let number = |value| self.code.like(factors, value);
        let least = self.under(Partitioning::FractionalEven, number(2.0), number(1.0));
        let most = self.under(Partitioning::FractionalOdd, number(63.0), number(64.0));
        self.code.once(self.code.glsl(Glsl::NClamp, &[factors, least, most], factors.ty))
    }

    fn round(&self, clamped: Value) -> Value {
        let code = self.code;
        // Any bit of the mantissa carries into the exponent.
        let carried = code.with(BinaryOp::Add, code.bitcast(clamped, Base::U32), f64::from(0x007f_ffff));
        let power = code.bitcast(code.with(BinaryOp::BitAnd, carried, f64::from(0x7f80_0000)), Base::F32);
        let whole = code.glsl(Glsl::Ceil, &[clamped], clamped.ty);
        self.under(Partitioning::Integer, whole, self.under(Partitioning::PowerOfTwo, power, clamped))
    }
}

/// The least or greatest of `edges`, by `op`, or without one their average.
fn reduce(code: &Builder, op: Option<Glsl>, edges: &[Value]) -> Value {
    match op {
        Some(op) => edges[1..].iter().fold(edges[0], |so_far, &edge| code.glsl(op, &[so_far, edge], edge.ty)),
        None => code.with(BinaryOp::Divide, code.reduce(BinaryOp::Add, edges), edges.len() as f64),
    }
}

impl StageIo<'_, '_> {
    /// `op` reduces the edges' factors to the inside's; without one, they are averaged.
    pub fn factors(&mut self, op: Option<Glsl>, call: &Call) -> Checked<Value> {
        let [edges, scale, rounded_edges, rounded_inside, unrounded_inside] = self.tree.arguments(call)?;
        let (axes, inside_count) = (self.tree.leaf_count(scale.ty) as u8, self.tree.leaf_count(edges.ty) as u8 / 2);
        let mode = self.partitioning(call.span);
        let code = self.tree.code(call.span);
        let rounding = Rounding { code: &code, mode };
        let edges = rounding.clamp(edges);
        let each = code.components(edges);
        let along = |axis: u8| each.iter().skip(axis.into()).step_by(axes.into()).copied().collect::<Vec<_>>();
        let reduced: Vec<_> = (0..axes).map(|axis| reduce(&code, op, &along(axis))).collect();
        let inside = code.multiply(code.join(&reduced), scale);
        let inside = code.once(code.cast(inside, code.vector_type(Base::F32, inside_count)));
        let results = [
            (rounded_edges, rounding.round(edges)),
            (rounded_inside, rounding.round(rounding.clamp(inside))),
            (unrounded_inside, inside),
        ];
        Ok(give(&code, inside, &results))
    }

    /// The number of lines is a whole one in every partitioning.
    pub fn isoline_factors(&mut self, call: &Call) -> Checked<Value> {
        let [detail, density, rounded_detail, rounded_density] = self.tree.arguments(call)?;

        let mode = self.partitioning(call.span);
        let code = self.tree.code(call.span);
        let [own, whole] = [mode, code.uint(Partitioning::Integer as u32)].map(|mode| Rounding { code: &code, mode });
        let (detail, density) = (own.clamp(detail), whole.clamp(density));
        let results = [(rounded_detail, own.round(detail)), (rounded_density, whole.round(density))];
        Ok(give(&code, code.sequence(&[detail, density]), &results))
    }

    fn partitioning(&mut self, span: Span) -> Value {
        let variable = self.state.partitioning.unwrap_or_else(|| {
            let ident = self.tree.made_up("@partitioning", span);
            self.tree.add_variable(ident, Ty::UINT, Qualifiers::new(Storage::Private))
        });
        self.state.partitioning = Some(variable);
        self.tree.variable(variable, Ty::UINT, Access::Writable, span)
    }

    /// The statement that tells these intrinsics a hull shader's partitioning, if any of them is called.
    pub(super) fn announce_partitioning(&mut self, interface: &Interface, span: Span) -> Option<Value> {
        let variable = self.state.partitioning.map(|_| self.partitioning(span))?;
        let code = self.tree.code(span);
        Some(code.assign(variable, code.uint(interface.partitioning as u32)))
    }
}

/// Stores each result in its output. An output may be an input too, so `inputs` is evaluated first.
fn give(code: &Builder, inputs: Value, results: &[(Value, Value)]) -> Value {
    let stores = results.iter().map(|&(output, result)| code.assign(output, result));
    code.sequence(&[inputs].into_iter().chain(stores).chain([code.sequence(&[])]).collect::<Vec<_>>())
}
