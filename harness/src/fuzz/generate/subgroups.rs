//! Subgroup operations, in expressions that equal their operand whichever other invocations take part. So the result
//! depends neither on the size of a subgroup nor on where control flow converges.

use super::Generator;
use crate::program::Model::Each;
use crate::program::Returns::Like;
use crate::program::{Builtin, Expr, Kind, Type};

const ARITHMETIC: &[&str] = &["GL_KHR_shader_subgroup_arithmetic"];
const BALLOT: &[&str] = &["GL_KHR_shader_subgroup_ballot"];
const VOTE: &[&str] = &["GL_KHR_shader_subgroup_vote"];

const fn identity(glsl: &'static str, hlsl: &'static str, extensions: &'static [&'static str]) -> Builtin {
    Builtin::new(glsl, hlsl, Like(0), Each(|x| Some(x[0]))).requiring(extensions)
}

const OF_NUMBERS: [Builtin; 3] = [
    identity(
        "subgroupShuffle($0, gl_SubgroupInvocationID)",
        "WaveReadLaneAt($0, WaveGetLaneIndex())",
        &["GL_KHR_shader_subgroup_shuffle"],
    ),
    identity("max(subgroupMin($0), $0)", "max(WaveActiveMin($0), $0)", ARITHMETIC),
    identity("min(subgroupInclusiveMax($0), $0)", "min(WaveActiveMax($0), $0)", ARITHMETIC),
];

const OF_WORDS: [Builtin; 3] = [
    identity("(subgroupOr($0) & $0)", "(WaveActiveBitOr($0) & $0)", ARITHMETIC),
    identity("(subgroupAnd($0) | $0)", "(WaveActiveBitAnd($0) | $0)", ARITHMETIC),
    identity("($0 * min(subgroupAdd(1u), 1u))", "($0 * min(WaveActiveSum(1u), 1u))", ARITHMETIC),
];

const OF_CONDITIONS: [Builtin; 3] = [
    identity("(subgroupAny($0) && $0)", "(WaveActiveAnyTrue($0) && $0)", VOTE),
    identity("(subgroupAll($0) || $0)", "(WaveActiveAllTrue($0) || $0)", VOTE),
    identity(
        "subgroupBallotBitExtract(subgroupBallot($0), gl_SubgroupInvocationID)",
        "((WaveActiveBallot($0)[WaveGetLaneIndex() / 32u] >> (WaveGetLaneIndex() % 32u) & 1u) != 0u)",
        BALLOT,
    ),
];

impl Generator<'_> {
    pub(super) fn subgroup_identity(&mut self, ty: &Type) -> Option<Expr> {
        let identities = match ty.kind() {
            _ if *ty == Type::BOOL => OF_CONDITIONS,
            kind if kind == Kind::Bool || kind.stored().size() != 4 || matches!(ty, Type::Matrix(..)) => return None,
            kind if kind == Type::UINT.kind() && self.random.one_in(2) => OF_WORDS,
            _ => OF_NUMBERS,
        };
        Some(self.random.pick(&identities).of([self.expr(ty, 0)]))
    }
}
