//! Votes, ballots, and the functions of masks.

use super::exchange;
use super::lanes::{Input, Lane, Lanes, first_bits};
use crate::program::subgroup::*;
use crate::program::{Builtin, Expr, Kind, Language, Mode, Type};
use crate::suite::operands;
use crate::test::{Scalar, Value};

/// The subgroups vote in turn: all against, all for, all but one against, all but one for, and at random.
fn votes(lanes: &mut Lanes) -> Input {
    let size = lanes.size;
    lanes.input(&Type::BOOL, |random, subgroup| {
        let odd_one = random.index(size);
        let vote = |lane| {
            if subgroup < 4 { (subgroup % 2 == 1) != (subgroup > 1 && lane == odd_one) } else { random.one_in(2) }
        };
        (0..size).map(vote).map(Value::from).collect()
    })
}

/// The bits of the active lanes that vote for.
fn ballot_of(votes: &Input, lane: Lane) -> u128 {
    lane.peers().map(|row| (votes.number(row) as u128) << (row % lane.size)).sum()
}

fn check<T: Into<Value>>(lanes: &mut Lanes, builtin: Builtin, operands: &[&Input], model: impl Fn(Lane) -> T) {
    lanes.check_scalar(builtin.name(lanes.language()), builtin.of(operands.iter().map(|it| &it.expr)), model);
}

/// For a mask of four words, or of one 64-bit number.
fn check_mask(lanes: &mut Lanes, builtin: Builtin, operands: &[&Input], model: impl Fn(Lane) -> u128) {
    let call = builtin.of(operands.iter().map(|it| &it.expr));
    let (scalar, words) = (call.ty.kind().stored(), call.ty.components());
    lanes.check(builtin.name(lanes.language()), call, |lane| {
        Some((0..words).map(|word| scalar.decode((model(lane) >> (32 * word)) as u64)).collect())
    });
}

fn all_and_any(lanes: &mut Lanes, [all, any]: [Builtin; 2], votes: &Input, cluster: usize) {
    let seen = |lane: Lane| lane.rows(lane.cluster(cluster)).map(|row| votes.number(row));
    check(lanes, all, &[votes], |lane| seen(lane).all(|vote| vote == 1));
    check(lanes, any, &[votes], |lane| seen(lane).any(|vote| vote == 1));
}

pub fn vote(lanes: &mut Lanes) {
    let votes = votes(lanes);
    all_and_any(lanes, [ALL, ANY], &votes, lanes.size);
    check(lanes, ELECT, &[], |lane| lane.index == exchange::first(lane));
}

pub fn quad_vote(lanes: &mut Lanes) {
    let extensions = &["GL_KHR_shader_subgroup_vote"];
    lanes.program.modes.push(Mode { extensions, flags: &["-T cs_6_7"], ..Mode::default() });
    let votes = votes(lanes);
    all_and_any(lanes, [QUAD_ALL, QUAD_ANY], &votes, 4);
}

/// In some components of some subgroups, one lane differs from the others in one bit.
pub fn equal(lanes: &mut Lanes, kind: Kind) {
    let (size, scalar) = (lanes.size, kind.stored());
    for ty in lanes.shapes(kind) {
        let input = lanes.input(&ty, |random, subgroup| {
            let mut values = vec![operands::any(kind, random); size];
            let bit = if kind == Kind::Bool || subgroup % 2 == 0 { 1 } else { 1 << (8 * scalar.size() - 1) };
            if subgroup > 1 && (ty.is_scalar() || random.one_in(2)) {
                values[random.index(size)] = scalar.decode(scalar.to_bits(values[0]) ^ bit);
            }
            values
        });
        let agrees =
            |lane: Lane, at: usize| lane.peers().all(|row| input.values[row][at] == input.values[lane.row][at]);
        check(lanes, ALL_EQUAL, &[&input], |lane| (0..ty.components()).all(|at| agrees(lane, at)));
        if lanes.language() == Language::Hlsl {
            let each = |lane| Some((0..ty.components()).map(|at| agrees(lane, at).into()).collect());
            lanes.check("each component is equal", EACH_EQUAL.of([&input.expr]), each);
        }
    }
}

pub fn ballot(lanes: &mut Lanes) {
    let votes = votes(lanes);
    check_mask(lanes, BALLOT, &[&votes], |lane| ballot_of(&votes, lane));
    let constant = Input { expr: Expr::from(true), values: Vec::new() };
    check_mask(lanes, BALLOT, &[&constant], |lane| lane.active);
    check(lanes, COUNT_VOTES, &[&votes], |lane| ballot_of(&votes, lane).count_ones());
    check(lanes, COUNT_EARLIER_VOTES, &[&votes], |lane| {
        (ballot_of(&votes, lane) & first_bits(lane.index)).count_ones()
    });
}

/// In the order equal, less, less or equal, greater, and greater or equal.
fn lane_masks(lanes: &mut Lanes, builtins: [Builtin; 5]) {
    let models: [fn(Lane) -> u128; 5] = [
        |lane| 1 << lane.index,
        |lane| first_bits(lane.index),
        |lane| first_bits(lane.index + 1),
        |lane| first_bits(lane.size) & !first_bits(lane.index + 1),
        |lane| first_bits(lane.size) & !first_bits(lane.index),
    ];
    builtins.into_iter().zip(models).for_each(|(builtin, model)| check_mask(lanes, builtin, &[], model));
}

/// The masks are no ballots: they have bits beyond the subgroup, which must not count.
pub fn mask(lanes: &mut Lanes) {
    lane_masks(lanes, [EQUAL_MASK, LESS_MASK, LESS_EQUAL_MASK, GREATER_MASK, GREATER_EQUAL_MASK]);
    let (ty, size) = (Type::vector(Scalar::U32, 4), lanes.size);
    let bits = |input: &Input, lane: Lane| {
        input.values[lane.row].iter().rev().fold(0, |high, word| high << 32 | word.to_int() as u128) & first_bits(size)
    };
    let shared = lanes.uniform(&ty, |random| (random.bits() as u32).into());
    check(lanes, INVERSE_BALLOT, &[&shared], |lane| bits(&shared, lane) >> lane.index & 1 == 1);
    let own = lanes.varying(&ty, |random| (random.bits() as u32).into());
    let index = lanes.varying(&Type::UINT, |random| random.below(size as u32).into());
    check(lanes, BIT_EXTRACT, &[&own, &index], |lane| bits(&own, lane) >> index.number(lane.row) & 1 == 1);
    check(lanes, BIT_COUNT, &[&own], |lane| bits(&own, lane).count_ones());
    check(lanes, INCLUSIVE_BIT_COUNT, &[&own], |lane| (bits(&own, lane) & first_bits(lane.index + 1)).count_ones());
    check(lanes, EXCLUSIVE_BIT_COUNT, &[&own], |lane| (bits(&own, lane) & first_bits(lane.index)).count_ones());
    for (builtin, find) in [(LOWEST_BIT, u128::trailing_zeros as fn(u128) -> u32), (HIGHEST_BIT, u128::ilog2)] {
        let model = |lane| Some(bits(&own, lane)).filter(|&bits| bits != 0).map(|bits| vec![find(bits).into()]);
        lanes.check(builtin.name(lanes.language()), builtin.of([&own.expr]), model);
    }
}

/// The extensions from OpenGL, which have instructions of their own. Their masks hold the first 64 lanes.
pub fn arb(lanes: &mut Lanes) {
    let votes = votes(lanes);
    all_and_any(lanes, [ARB_ALL, ARB_ANY], &votes, lanes.size);
    check(lanes, ARB_ALL_EQUAL, &[&votes], |lane| [0, lane.active].contains(&ballot_of(&votes, lane)));
    check(lanes, ARB_SIZE, &[], |lane| lane.size as u32);
    check(lanes, ARB_LANE, &[], |lane| lane.index as u32);
    check_mask(lanes, ARB_BALLOT, &[&votes], |lane| ballot_of(&votes, lane));
    lane_masks(lanes, [ARB_EQUAL_MASK, ARB_LESS_MASK, ARB_LESS_EQUAL_MASK, ARB_GREATER_MASK, ARB_GREATER_EQUAL_MASK]);
    for ty in [Type::INT, Type::vector(Scalar::F32, 3)] {
        let (input, index) = (lanes.varying(&ty, |random| operands::any(ty.kind(), random)), lanes.size / 2);
        exchange::check(lanes, ARB_BROADCAST_FIRST, &input, &[], exchange::first);
        exchange::check(lanes, ARB_BROADCAST, &input, &[(index as u32).into()], |_| index);
    }
}
