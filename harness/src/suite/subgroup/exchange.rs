//! The operations by which a lane gets another lane's value.

use super::lanes::{Input, Lane, Lanes};
use crate::program::subgroup::*;
use crate::program::{Builtin, Expr, Kind, Mode, Type};
use crate::suite::operands;
use crate::test::{Scalar, TargetEnv};

/// The lane that a shuffle reads, from the lane's own index and its operand.
type Source = fn(usize, usize) -> usize;

fn values(lanes: &mut Lanes, kind: Kind) -> [Input; 2] {
    lanes.shapes(kind).map(|ty| lanes.varying(&ty, |random| operands::any(kind, random)))
}

/// `source` gives the lane that is read. If that does not exist or is inactive, the result is undefined.
pub fn check(lanes: &mut Lanes, builtin: Builtin, input: &Input, others: &[Expr], source: impl Fn(Lane) -> usize) {
    let call = builtin.of([&input.expr].into_iter().chain(others));
    lanes.check(builtin.name(lanes.language()), call, |lane| Some(input.values[lane.row_of(source(lane))?].clone()));
}

pub fn first(lane: Lane) -> usize {
    lane.active.trailing_zeros() as usize
}

pub fn broadcast(lanes: &mut Lanes, kind: Kind) {
    for input in values(lanes, kind) {
        check(lanes, BROADCAST_FIRST, &input, &[], first);
        for index in [lanes.random.index(lanes.size), lanes.size - 1] {
            check(lanes, BROADCAST, &input, &[(index as u32).into()], |_| index);
        }
    }
}

/// From SPIR-V 1.5, the lane of a broadcast need only be uniform.
pub fn dynamic_index(lanes: &mut Lanes) {
    lanes.program.modes.push(Mode { target: TargetEnv::vulkan(2), ..Mode::default() });
    lanes.test.requirements.features.push("subgroupBroadcastDynamicId".to_owned());
    let size = lanes.size as u32;
    let [index, corner] = [size, 4].map(|count| lanes.uniform(&Type::UINT, |random| random.below(count).into()));
    for input in values(lanes, Scalar::I32.into()) {
        check(lanes, BROADCAST, &input, &[Expr::from(&index.expr)], |lane| index.number(lane.row));
        let source = |lane: Lane| lane.cluster(4).start + corner.number(lane.row);
        check(lanes, QUAD_BROADCAST, &input, &[Expr::from(&corner.expr)], source);
    }
}

pub fn shuffle(lanes: &mut Lanes, kind: Kind) {
    let size = lanes.size as u32;
    let [far, near] = [size, size.min(4)].map(|count| lanes.varying(&Type::UINT, |random| random.below(count).into()));
    let shuffles: [(_, _, Source); 4] = [
        (SHUFFLE, &far, |_, index| index),
        (SHUFFLE_XOR, &far, |own, mask| own ^ mask),
        (SHUFFLE_UP, &near, usize::wrapping_sub),
        (SHUFFLE_DOWN, &near, usize::wrapping_add),
    ];
    for input in values(lanes, kind) {
        for &(builtin, operand, source) in &shuffles[..lanes.language().pick(4, 1)] {
            let others = [operand.expr.clone()];
            check(lanes, builtin, &input, &others, |lane| source(lane.index, operand.number(lane.row)));
        }
    }
}

pub fn rotate(lanes: &mut Lanes, kind: Kind) {
    let size = lanes.size;
    let delta = lanes.uniform(&Type::UINT, |random| random.below(size as u32).into());
    let source = |lane: Lane, size| lane.cluster(size).start + (lane.index + delta.number(lane.row)) % size;
    for (input, cluster) in values(lanes, kind).iter().zip([size.min(4), size.div_ceil(2)]) {
        check(lanes, ROTATE, input, &[Expr::from(&delta.expr)], |lane| source(lane, size));
        let others = [&delta.expr % cluster as u32, (cluster as u32).into()];
        check(lanes, CLUSTERED_ROTATE, input, &others, |lane| source(lane, cluster));
    }
}

pub fn quad(lanes: &mut Lanes, kind: Kind) {
    for (input, corners) in values(lanes, kind).iter().zip([[0, 3], [1, 2]]) {
        for (builtin, mask) in [(SWAP_HORIZONTAL, 1), (SWAP_VERTICAL, 2), (SWAP_DIAGONAL, 3)] {
            check(lanes, builtin, input, &[], |lane| lane.index ^ mask);
        }
        for corner in corners {
            check(lanes, QUAD_BROADCAST, input, &[(corner as u32).into()], |lane| lane.cluster(4).start + corner);
        }
    }
}
