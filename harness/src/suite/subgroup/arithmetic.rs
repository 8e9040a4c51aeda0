//! Reductions and scans.

use super::lanes::{Input, Lane, Lanes};
use crate::program::subgroup::{Arithmetic, Span};
use crate::program::{Expr, Kind, Reduction};
use crate::suite::operands;
use crate::test::Value;

pub fn scans(lanes: &mut Lanes, kind: Kind) {
    check(lanes, kind, |_| vec![Span::Whole, Span::Inclusive, Span::Exclusive]);
}

/// Each reduction takes two sizes of cluster, and together they take all.
pub fn clusters(lanes: &mut Lanes, kind: Kind) {
    let sizes = lanes.size.ilog2() as usize + 1;
    check(lanes, kind, |nth| [1, 2].map(|step| Span::Clustered(1 << ((2 * nth + step) % sizes))).into());
}

/// `spans` gets the number of the reduction.
fn check(lanes: &mut Lanes, kind: Kind, spans: impl Fn(usize) -> Vec<Span>) {
    let ([scalar, vector], size) = (lanes.shapes(kind), lanes.size);
    for (nth, &reduction) in Reduction::all(kind).iter().enumerate() {
        let inputs = [&scalar, &vector]
            .map(|ty| lanes.input(ty, |random, _| operands::to_combine(reduction, kind, size, random)));
        for (at, span) in spans(nth).into_iter().enumerate() {
            let (operation, input) = (Arithmetic(reduction, span), &inputs[(nth + at) % 2]);
            if operation.name(lanes.language(), kind).is_some() {
                let label = format!("{reduction:?} {span:?}");
                lanes.check(&label, Expr::apply(operation, [&input.expr]), |lane| model(operation, input, lane));
            }
        }
    }
}

fn model(Arithmetic(reduction, span): Arithmetic, input: &Input, lane: Lane) -> Option<Vec<Value>> {
    let indices = match span {
        Span::Whole => 0..lane.size,
        Span::Inclusive => 0..lane.index + 1,
        Span::Exclusive => 0..lane.index,
        Span::Clustered(size) => lane.cluster(size as usize),
    };
    let kind = input.expr.ty.kind();
    let component = |component: usize| {
        let values = lane.rows(indices.clone()).map(|row| input.values[row][component]);
        values.reduce(|left, right| reduction.apply(kind, left, right)).or(reduction.identity(kind))
    };
    (0..input.expr.ty.components()).map(component).collect()
}
