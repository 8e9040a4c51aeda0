//! The arguments of a built-in function or method.

use std::ops::RangeInclusive;

use super::Tree;
use crate::diag::Code;
use crate::hlsl::check::{Call, Checked, Numeric, Shape, TemplateArgument, Ty, Value};

impl Tree<'_> {
    pub fn numeric_argument(&mut self, call: &Call, argument: Value) -> Checked<Numeric> {
        if let Some(numeric) = self.numeric(argument.ty) {
            return Ok(numeric);
        }
        let message = format!("`{}` takes numbers here, not `{}`", self.text(call.name), self.type_name(argument.ty));
        self.fail(self.span_of(argument), Code::BadArgument, message)
    }

    pub fn expect_arguments(&mut self, call: &Call, counts: RangeInclusive<usize>) -> Checked<()> {
        if counts.contains(&call.arguments.len()) {
            return Ok(());
        }
        let wanted = match counts.into_inner() {
            (1, 1) => "1 argument".to_owned(),
            (least, most) if least == most => format!("{least} arguments"),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        let message = format!("`{}` takes {wanted} here, not {}", self.text(call.name), call.arguments.len());
        self.fail(call.span, Code::ArgumentCount, message)
    }

    /// The arguments of a call that takes exactly `N`.
    pub fn arguments<const N: usize>(&mut self, call: &Call) -> Checked<[Value; N]> {
        self.expect_arguments(call, N..=N)?;
        Ok(std::array::from_fn(|at| call.arguments[at]))
    }

    /// The implicit conversion, except that DXC cuts no vector down to a built-in's scalar parameter.
    pub fn convert_argument(&mut self, argument: Value, ty: Ty) -> Checked<Value> {
        let is_scalar = self.numeric(ty).is_some_and(|numeric| numeric.shape == Shape::Scalar);
        if is_scalar && self.is_dxc() && self.leaf_count(argument.ty) > 1 {
            let message = format!("a scalar is needed here, not `{}`", self.type_name(argument.ty));
            return self.fail(self.span_of(argument), Code::BadArgument, message);
        }
        self.convert(argument, ty)
    }

    /// The arguments of a call that takes exactly these types.
    pub fn typed_arguments<const N: usize>(&mut self, call: &Call, types: [Ty; N]) -> Checked<[Value; N]> {
        let mut arguments = self.arguments::<N>(call)?;
        for (argument, ty) in arguments.iter_mut().zip(types) {
            *argument = self.convert_argument(*argument, ty)?;
        }
        Ok(arguments)
    }

    /// The `T` of `f<T>(...)`.
    pub fn type_argument(&self, call: &Call) -> Option<Ty> {
        if let Some(&TemplateArgument::Type(ty)) = call.template_arguments.first() { Some(ty) } else { None }
    }
}
