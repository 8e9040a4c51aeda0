//! Subgroup operations, which HLSL calls wave and quad intrinsics.

use super::Model::Absent;
use super::Returns::{self, Like};
use super::{Builtin, Expr, Kind, Language, Mode, Operation, Printer, Reduction, Type};
use crate::test::Scalar;

const SAME: Returns = Like(0);
const BOOL: Returns = Returns::Vector(Kind::Bool, 1);
const UINT: Returns = Returns::Vector(Kind::Number(Scalar::U32), 1);
const MASK: Returns = Returns::Vector(Kind::Number(Scalar::U32), 4);
const WIDE_MASK: Returns = Returns::Vector(Kind::Number(Scalar::U64), 1);

macro_rules! builtins {
    ($($extension:literal { $($name:ident: $glsl:literal, $hlsl:literal, $returns:expr;)* })*) => {$($(
        pub const $name: Builtin = Builtin::new($glsl, $hlsl, $returns, Absent).requiring(&[$extension]);
    )*)*};
}

builtins! {
    "GL_KHR_shader_subgroup_basic" {
        SIZE: "gl_SubgroupSize", "WaveGetLaneCount()", UINT;
        LANE: "gl_SubgroupInvocationID", "WaveGetLaneIndex()", UINT;
        // In HLSL these two need Shader Model 6.10.
        COUNT: "gl_NumSubgroups", "GetGroupWaveCount()", UINT;
        INDEX: "gl_SubgroupID", "GetGroupWaveIndex()", UINT;
        ELECT: "subgroupElect()", "WaveIsFirstLane()", BOOL;
    }
    "GL_KHR_shader_subgroup_vote" {
        ALL: "subgroupAll($0)", "WaveActiveAllTrue($0)", BOOL;
        ANY: "subgroupAny($0)", "WaveActiveAnyTrue($0)", BOOL;
        ALL_EQUAL: "subgroupAllEqual($0)", "all(WaveActiveAllEqual($0))", BOOL;
        EACH_EQUAL: "", "WaveActiveAllEqual($0)", Returns::Each(Kind::Bool);
    }
    "GL_KHR_shader_subgroup_ballot" {
        EQUAL_MASK: "gl_SubgroupEqMask", "", MASK;
        LESS_MASK: "gl_SubgroupLtMask", "", MASK;
        LESS_EQUAL_MASK: "gl_SubgroupLeMask", "", MASK;
        GREATER_MASK: "gl_SubgroupGtMask", "", MASK;
        GREATER_EQUAL_MASK: "gl_SubgroupGeMask", "", MASK;
        BALLOT: "subgroupBallot($0)", "WaveActiveBallot($0)", MASK;
        COUNT_VOTES: "subgroupBallotBitCount(subgroupBallot($0))", "WaveActiveCountBits($0)", UINT;
        COUNT_EARLIER_VOTES: "subgroupBallotExclusiveBitCount(subgroupBallot($0))", "WavePrefixCountBits($0)", UINT;
        INVERSE_BALLOT: "subgroupInverseBallot($0)", "", BOOL;
        BIT_EXTRACT: "subgroupBallotBitExtract($0, $1)", "", BOOL;
        BIT_COUNT: "subgroupBallotBitCount($0)", "", UINT;
        INCLUSIVE_BIT_COUNT: "subgroupBallotInclusiveBitCount($0)", "", UINT;
        EXCLUSIVE_BIT_COUNT: "subgroupBallotExclusiveBitCount($0)", "", UINT;
        LOWEST_BIT: "subgroupBallotFindLSB($0)", "", UINT;
        HIGHEST_BIT: "subgroupBallotFindMSB($0)", "", UINT;
        BROADCAST: "subgroupBroadcast($0, $1)", "WaveReadLaneAt($0, $1)", SAME;
        BROADCAST_FIRST: "subgroupBroadcastFirst($0)", "WaveReadLaneFirst($0)", SAME;
    }
    "GL_KHR_shader_subgroup_shuffle" {
        SHUFFLE: "subgroupShuffle($0, $1)", "WaveReadLaneAt($0, $1)", SAME;
        SHUFFLE_XOR: "subgroupShuffleXor($0, $1)", "", SAME;
    }
    "GL_KHR_shader_subgroup_shuffle_relative" {
        SHUFFLE_UP: "subgroupShuffleUp($0, $1)", "", SAME;
        SHUFFLE_DOWN: "subgroupShuffleDown($0, $1)", "", SAME;
    }
    "GL_KHR_shader_subgroup_rotate" {
        ROTATE: "subgroupRotate($0, $1)", "", SAME;
        CLUSTERED_ROTATE: "subgroupClusteredRotate($0, $1, $2)", "", SAME;
    }
    "GL_KHR_shader_subgroup_quad" {
        QUAD_BROADCAST: "subgroupQuadBroadcast($0, $1)", "QuadReadLaneAt($0, $1)", SAME;
        SWAP_HORIZONTAL: "subgroupQuadSwapHorizontal($0)", "QuadReadAcrossX($0)", SAME;
        SWAP_VERTICAL: "subgroupQuadSwapVertical($0)", "QuadReadAcrossY($0)", SAME;
        SWAP_DIAGONAL: "subgroupQuadSwapDiagonal($0)", "QuadReadAcrossDiagonal($0)", SAME;
    }
    "GL_EXT_shader_quad_control" {
        QUAD_ALL: "subgroupQuadAll($0)", "QuadAll($0)", BOOL;
        QUAD_ANY: "subgroupQuadAny($0)", "QuadAny($0)", BOOL;
    }
    "GL_ARB_shader_group_vote" {
        ARB_ALL: "allInvocationsARB($0)", "", BOOL;
        ARB_ANY: "anyInvocationARB($0)", "", BOOL;
        ARB_ALL_EQUAL: "allInvocationsEqualARB($0)", "", BOOL;
    }
    "GL_ARB_shader_ballot" {
        ARB_SIZE: "gl_SubGroupSizeARB", "", UINT;
        ARB_LANE: "gl_SubGroupInvocationARB", "", UINT;
        ARB_EQUAL_MASK: "gl_SubGroupEqMaskARB", "", WIDE_MASK;
        ARB_LESS_MASK: "gl_SubGroupLtMaskARB", "", WIDE_MASK;
        ARB_LESS_EQUAL_MASK: "gl_SubGroupLeMaskARB", "", WIDE_MASK;
        ARB_GREATER_MASK: "gl_SubGroupGtMaskARB", "", WIDE_MASK;
        ARB_GREATER_EQUAL_MASK: "gl_SubGroupGeMaskARB", "", WIDE_MASK;
        ARB_BALLOT: "ballotARB($0)", "", WIDE_MASK;
        ARB_BROADCAST: "readInvocationARB($0, $1)", "", SAME;
        ARB_BROADCAST_FIRST: "readFirstInvocationARB($0)", "", SAME;
    }
}

/// The lanes that a reduction or a scan takes in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Span {
    Whole,
    Inclusive,
    Exclusive,
    Clustered(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Arithmetic(pub Reduction, pub Span);

impl Arithmetic {
    /// The function's name, if the language has it for this kind of number.
    pub fn name(self, language: Language, kind: Kind) -> Option<String> {
        use Reduction::{Add, Max, Min, Mul};
        let is_unsigned = kind.is_integer() && !kind.stored().is_signed();
        let word = if self.0 == Add { "Sum" } else { "Product" };
        Some(match (language, self.0, self.1) {
            (Language::Glsl, reduction, Span::Whole) => format!("subgroup{reduction:?}"),
            (Language::Glsl, reduction, Span::Clustered(_)) => format!("subgroupClustered{reduction:?}"),
            (Language::Glsl, reduction, scan) => format!("subgroup{scan:?}{reduction:?}"),
            (_, Add | Mul, Span::Whole) => format!("WaveActive{word}"),
            (_, Add | Mul, Span::Exclusive) => format!("WavePrefix{word}"),
            (_, Min | Max, Span::Whole) => format!("WaveActive{:?}", self.0),
            (_, bitwise, Span::Whole) if is_unsigned => format!("WaveActiveBit{bitwise:?}"),
            _ => return None,
        })
    }
}

impl Operation for Arithmetic {
    fn result(&self, operands: &[Expr]) -> Type {
        operands[0].ty.clone()
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        let name = self.name(printer.language, call.ty.kind()).expect("the language has the operation");
        let (extension, size) = match self.1 {
            Span::Clustered(size) => ("GL_KHR_shader_subgroup_clustered", format!(", {size}u")),
            _ => ("GL_KHR_shader_subgroup_arithmetic", String::new()),
        };
        printer.extension(extension);
        format!("{name}({}{size})", printer.list(&call.operands))
    }
}

impl Mode {
    /// Lets GLSL's subgroup operations take this kind of number.
    pub fn subgroup_type(kind: Kind) -> Mode {
        let extensions: &[_] = match kind.stored() {
            Scalar::I8 | Scalar::U8 => &["GL_EXT_shader_subgroup_extended_types_int8"],
            Scalar::I16 | Scalar::U16 => &["GL_EXT_shader_subgroup_extended_types_int16"],
            Scalar::I64 | Scalar::U64 => &["GL_EXT_shader_subgroup_extended_types_int64"],
            Scalar::F16 => &["GL_EXT_shader_subgroup_extended_types_float16"],
            _ => &[],
        };
        Mode { extensions, ..Mode::default() }
    }

    pub fn maximal_reconvergence() -> Mode {
        Mode {
            glsl: "[[maximally_reconverges]]".to_owned(),
            extensions: &["GL_EXT_maximal_reconvergence"],
            flags: &["-fspv-enable-maximal-reconvergence"],
            ..Mode::default()
        }
    }
}
