//! Checks a call against the table, and runs its row's operation.

use super::signature::{self, Misfit, Signature};
use super::table::{self, Intrinsic, LongVectors, Operation, Slot};
use super::{Intrinsics, Values};
use crate::base::Name;
use crate::diag::Code;
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;

/// DXC compiles the intrinsics up to this shader model to SPIR-V under any profile.
const UNGATED: (u8, u8) = (6, 7);

fn takes(row: &Intrinsic, count: usize) -> bool {
    let (least, most) = row.arity();
    (least..=most).contains(&count)
}

impl Intrinsics<'_, '_> {
    fn forms(&mut self, name: Name) -> &'static [Intrinsic] {
        let (text, uses_dx) = (self.tree.text(name), self.tree.uses_dx);
        self.state.forms.entry((name, uses_dx)).or_insert_with(|| match table::find(text) {
            [] if uses_dx => table::find(&format!("dx::{text}")),
            forms => forms,
        })
    }

    fn is_available(&self, row: &Intrinsic) -> bool {
        row.model <= UNGATED || self.tree.has_shader_model(row.model)
    }

    /// Whether the table alone says that an intrinsic takes the call. DXC then prefers it to any function.
    pub fn fits(&mut self, call: &Call) -> bool {
        self.forms(call.name).iter().any(|row| {
            self.is_available(row)
                && takes(row, call.arguments.len())
                && !matches!(row.operation, Operation::Missing)
                && row.slots().take(call.arguments.len()).all(|slot| slot != Slot::Other)
                && signature::fit(self.tree, row, call.arguments, false).is_ok()
        })
    }

    /// `None` if no intrinsic has the call's name.
    pub fn call_intrinsic(&mut self, call: &Call) -> Option<Checked<Value>> {
        let forms = self.forms(call.name);
        (!forms.is_empty()).then(|| self.call_among(forms, call))
    }

    fn call_among(&mut self, forms: &'static [Intrinsic], call: &Call) -> Checked<Value> {
        let (first, name) = (&forms[0], forms[0].name);
        if let Operation::Missing = first.operation {
            return self.tree.fail(call.span, Code::Unsupported, format!("Vulkan has no counterpart of `{name}`"));
        } else if !self.is_available(first) {
            self.tree.require_shader_model(first.model, &format!("`{name}`"), call.span)?;
        } else if !first.takes_template_arguments && !call.template_arguments.is_empty() {
            return self.tree.fail(call.span, Code::NotATemplate, format!("`{name}` takes no template arguments"));
        }
        let mut rows = forms.iter().filter(|row| takes(row, call.arguments.len()));
        let row = rows.next().unwrap_or(first);
        let (least, most) = row.arity();
        self.tree.expect_arguments(call, least..=most)?;
        let is_long = |argument: &Value| self.tree.long_vector(argument.ty).is_some();
        if row.long_vectors != LongVectors::Refused && call.arguments.iter().any(is_long) {
            return self.call_by_pieces(row, call);
        }
        let fits = |other: &&Intrinsic| signature::fit(self.tree, other, call.arguments, false).is_ok();
        let row = if forms.len() > 1 { [row].into_iter().chain(rows).find(fits).unwrap_or(row) } else { row };
        self.call_row(row, call)
    }

    pub(super) fn report<T>(&mut self, call: &Call, Misfit { argument, wanted }: Misfit) -> Checked<T> {
        let (name, given) = (self.tree.text(call.name), self.tree.type_name(argument.ty));
        let message = format!("`{name}` takes {wanted} here, not `{given}`");
        self.tree.fail(self.tree.span_of(argument), Code::BadArgument, message)
    }

    fn call_row(&mut self, row: &Intrinsic, call: &Call) -> Checked<Value> {
        if let Some(literal) = self.fold_literals(row, call) {
            return Ok(literal);
        }
        match signature::fit(self.tree, row, call.arguments, false) {
            Ok(signature) => self.apply(row, &signature, call),
            Err(misfit) => self.report(call, misfit),
        }
    }

    /// In DXC, an intrinsic of literals is a literal too, so `h * sqrt(2.0)` stays `half`.
    fn fold_literals(&mut self, row: &Intrinsic, call: &Call) -> Option<Value> {
        let is_literal = |ty| self.tree.numeric(ty).is_some_and(|numeric| numeric.base.is_literal());
        let applies = self.tree.is_dxc()
            && matches!(row.operation, Operation::Rows(_) | Operation::Whole(_))
            && matches!(row.result, Slot::Generic | Slot::Elements(_))
            && call.arguments.iter().all(|&value| is_literal(value.ty) && self.tree.constant_of(value).is_some());
        let signature = applies.then(|| signature::fit(self.tree, row, call.arguments, true).ok())??;
        self.apply(row, &signature, call).ok().filter(|&result| self.tree.constant_of(result).is_some())
    }

    fn apply(&mut self, row: &Intrinsic, signature: &Signature, call: &Call) -> Checked<Value> {
        let mut arguments = Values::new();
        for (&argument, &ty) in call.arguments.iter().zip(&signature.parameters) {
            arguments.push(ty.map_or(Ok(argument), |ty| self.convert_input(row, argument, ty))?);
        }
        let result = match row.operation {
            Operation::Rows(formula) => {
                let code = self.tree.code(call.span);
                code.by_rows(&arguments, &|row| formula(&code, row))
            }
            Operation::Components(formula) => {
                let code = self.tree.code(call.span);
                code.by_components(&arguments, &|scalars| formula(&code, scalars))
            }
            Operation::Whole(formula) => formula(&self.tree.code(call.span), &arguments),
            Operation::Check(check) => check(self, &Call { arguments: &arguments, ..*call })?,
            Operation::Input(builtin) => {
                self.stage_io().builtin_input(builtin, signature.result.unwrap_or(Ty::UINT), call.span)
            }
            Operation::Missing => self.tree.sequence(&[], call.span),
        };
        signature.result.map_or(Ok(result), |ty| self.tree.cast(result, ty, call.span))
    }

    fn convert_input(&mut self, row: &Intrinsic, argument: Value, ty: Ty) -> Checked<Value> {
        let base = |ty| self.tree.numeric(ty).map(|numeric| numeric.base);
        if base(argument.ty) == Some(Base::F64) && base(ty) == Some(Base::F32) {
            let message = format!("`{}` has no form for `double`, so it computes in `float`", row.name);
            self.tree.warn(self.tree.span_of(argument), Code::Truncation, message);
        }
        self.tree.convert(argument, ty)
    }

    /// Calls the row for each run of four components of its long vectors.
    fn call_by_pieces(&mut self, row: &Intrinsic, call: &Call) -> Checked<Value> {
        let is_output = |at: usize| matches!(row.slots().nth(at), Some(Slot::Out(_)));
        let inputs = (0..call.arguments.len()).take_while(|&at| !is_output(at)).count();
        // The mask of a wave's partition is a short vector, and the same for every piece.
        let whole: Vec<_> = row.slots().take(inputs).map(|slot| matches!(slot, Slot::Fixed(..))).collect();
        let (mut results, mut outputs) = (Vec::new(), vec![Vec::new(); call.arguments.len() - inputs]);
        for mut arguments in self.tree.pieces(&call.arguments[..inputs], &whole, call.span)? {
            let size = self.tree.leaf_count(arguments[0].ty) as u8;
            for (&output, copies) in call.arguments[inputs..].iter().zip(&mut outputs) {
                let Some((base, _)) = self.tree.long_vector(output.ty) else {
                    return self.report(call, Misfit { argument: output, wanted: "a long vector".into() });
                };
                let ty = self.tree.vector(base, size);
                copies.push(self.tree.temporary(ty, call.span));
                arguments.extend(copies.last().copied());
            }
            results.push(self.call_row(row, &Call { arguments: &arguments, ..*call })?);
        }
        let result = match row.long_vectors {
            LongVectors::Reduced(op) => self.tree.code(call.span).reduce(op, &results),
            _ if row.result == Slot::Void => self.tree.sequence(&results, call.span),
            _ => self.tree.join_pieces(&results, call.span)?,
        };
        let mut stores = Vec::new();
        for (&output, copies) in call.arguments[inputs..].iter().zip(&outputs) {
            let value = self.tree.join_pieces(copies, call.span)?;
            stores.push(self.tree.assign(output, value, call.span)?);
        }
        Ok(self.tree.between(Vec::new(), result, stores, call.span))
    }
}
