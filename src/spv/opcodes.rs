//! What the grammar does not say of an opcode: its effect, its traits and the types that it takes.

use spirv::{GlslStd450Op, Op};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// The result follows from the operands alone.
    Pure,
    /// The result depends on memory or on other invocations: it may be dropped, but never moved or merged.
    Observes,
    Changes,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u16 {
        /// `OpSpecConstantOp` takes it in a shader.
        const SPECIALIZABLE = 1 << 0;
        /// `NoContraction` applies to it.
        const ARITHMETIC = 1 << 1;
        /// It sums products, so a device may round in several ways.
        const SUMS = 1 << 2;
        const TERMINATOR = 1 << 3;
        const ATOMIC = 1 << 4;
        /// It reads the other invocations of a quad.
        const DERIVATIVE = 1 << 5;
        /// It takes 8- and 16-bit scalars with only a storage capability.
        const MOVES = 1 << 6;
        const INTEGER_DOT = 1 << 7;
        /// It combines the values of a subgroup by a `GroupOperation`.
        const REDUCTION = 1 << 8;
        /// It reads or writes texels. The traits below say how.
        const TEXELS = 1 << 9;
        const EXPLICIT_LOD = 1 << 10;
        const DREF = 1 << 11;
        const PROJECTIVE = 1 << 12;
        const GATHER = 1 << 13;
        const SPARSE = 1 << 14;
        /// It has a scope of execution or of memory.
        const SCOPED = 1 << 15;
    }
}

/// The types that a result or an operand may have. A plural is a scalar, a vector or a cooperative type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// There is no result.
    Nothing,
    Any,
    Literal,
    /// Further operands, as the grammar has them.
    More,
    Bool,
    Bools,
    Int,
    Ints,
    Unsigneds,
    /// IEEE 754's, or any float in a cooperative type.
    Floats,
    /// Also the floats that have no arithmetic.
    AnyFloats,
    /// As `Floats`, of 16 or 32 bits.
    ShortFloats,
    /// A scalar or vector of any kind.
    Plain,
    Matrix,
    /// This many 32-bit components.
    I32(u8),
    F32(u8),
    F64,
    Pointer,
    RayQuery,
    AccelerationStructure,
    /// The type of the result.
    Same,
    /// The type of the first operand.
    First,
    /// The result's scalar.
    Component,
    /// A scalar or vector whose scalar is the result.
    OfResult,
    /// As many integers as the result has components.
    AsManyInts,
    AsManyFloats,
    AsManyOfAnyFloats,
    /// As many integers as the result has, and as wide.
    IntsLikeResult,
    IntsLikeFirst,
}

#[derive(Clone, Copy, Debug)]
pub enum Typing {
    /// The result and the operands.
    Signature(Shape, &'static [Shape]),
    /// The types relate in a way that has a function in the validator.
    Relation,
    /// Only the kinds and number of the operands are known. The tables of built-ins fix their types.
    Grammar,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub effect: Effect,
    pub traits: Traits,
    pub typing: Typing,
}

macro_rules! typing {
    (($($operand:expr),*) -> $result:expr) => { Typing::Signature($result, &[$($operand),*]) };
    ($other:ident) => { Typing::$other };
}

macro_rules! table {
    ($($($op:ident)|+ => $effect:ident [$($trait:ident)*] $typing:tt $(-> $result:expr)?;)*) => {
        const fn find_row(op: Op) -> &'static Row {
            use Shape::*;
            match op {
                $($(Op::$op)|+ => &const {
                    let traits = Traits::empty()$(.union(Traits::$trait))*;
                    Row { effect: Effect::$effect, traits, typing: typing!($typing $(-> $result)?) }
                },)*
                _ => &const { Row { effect: Effect::Changes, traits: Traits::empty(), typing: Typing::Grammar } },
            }
        }
    };
}

/// An opcode that is not listed may do anything.
#[inline]
pub fn row(op: Op) -> &'static Row {
    // The opcodes of core SPIR-V lie close together, and those of extensions far apart.
    static CORE: [&Row; 404] = {
        let (mut rows, mut number) = ([find_row(Op::Nop); _], 0);
        while number < rows.len() {
            if let Some(op) = Op::from_u32(number as u32) {
                rows[number] = find_row(op);
            }
            number += 1;
        }
        rows
    };
    CORE.get(op as usize).copied().unwrap_or_else(|| find_row(op))
}

#[inline]
pub fn has(op: Op, traits: Traits) -> bool {
    row(op).traits.intersects(traits)
}

table! {
    // Memory and calls. The effect of a load or of an extended instruction depends on its operands.
    Load | Store => Changes [MOVES] Relation;
    AccessChain | ArrayLength => Pure [] Relation;
    UntypedAccessChainKHR | BufferPointerEXT => Pure [] Grammar;
    ImageTexelPointer | Phi => Observes [] Relation;
    Variable | FunctionCall | ExtInst => Changes [] Relation;
    Return | ReturnValue => Changes [TERMINATOR] Relation;
    Kill | TerminateInvocation | TerminateRayKHR | IgnoreIntersectionKHR => Changes [TERMINATOR] () -> Nothing;
    EmitMeshTasksEXT => Changes [TERMINATOR] (I32(1), I32(1), I32(1), More) -> Nothing;
    AbortKHR => Changes [TERMINATOR] Grammar;

    // Composites
    CopyObject => Pure [MOVES] (Same) -> Any;
    VectorShuffle | CompositeExtract | CompositeInsert | Select => Pure [SPECIALIZABLE] Relation;
    CompositeConstruct | CompositeConstructReplicateEXT | CopyLogical | Transpose => Pure [] Relation;
    VectorExtractDynamic => Pure [] (OfResult, Int) -> Plain;
    VectorInsertDynamic => Pure [] (Same, Component, Int) -> Plain;
    ConstantComposite | SpecConstantComposite | SpecConstantOp => Pure [] Relation;
    ConstantTrue | ConstantFalse | SpecConstantTrue | SpecConstantFalse => Pure [] () -> Bool;
    Constant | SpecConstant => Pure [] Relation;

    // Conversions
    ConvertFToU => Pure [] (AsManyOfAnyFloats) -> Unsigneds;
    ConvertFToS => Pure [] (AsManyOfAnyFloats) -> Ints;
    ConvertSToF | ConvertUToF => Pure [] (AsManyInts) -> AnyFloats;
    UConvert | SConvert | FConvert => Pure [SPECIALIZABLE MOVES] Relation;
    QuantizeToF16 => Pure [SPECIALIZABLE] (Same) -> Floats;
    ConvertPtrToU => Pure [] (Pointer) -> Unsigneds;
    ConvertUToPtr => Pure [] (Int) -> Pointer;
    ConvertUToAccelerationStructureKHR => Pure [] (Ints) -> AccelerationStructure;
    Bitcast => Pure [] Relation;

    // Arithmetic
    SNegate => Pure [SPECIALIZABLE ARITHMETIC] (IntsLikeResult) -> Ints;
    IAdd | ISub | IMul | SDiv | SRem | SMod => Pure [SPECIALIZABLE ARITHMETIC] (IntsLikeResult, IntsLikeResult) -> Ints;
    UDiv | UMod => Pure [SPECIALIZABLE ARITHMETIC] (Same, Same) -> Unsigneds;
    FNegate => Pure [ARITHMETIC] (Same) -> Floats;
    FAdd | FSub | FMul | FDiv | FRem | FMod => Pure [ARITHMETIC] (Same, Same) -> Floats;
    VectorTimesScalar => Pure [ARITHMETIC] (Same, Component) -> Floats;
    MatrixTimesScalar => Pure [ARITHMETIC] (Same, Component) -> Matrix;
    VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix | OuterProduct | Dot => Pure [ARITHMETIC SUMS] Relation;
    IAddCarry | ISubBorrow | UMulExtended | SMulExtended => Pure [] Relation;
    SDot | UDot | SUDot => Pure [INTEGER_DOT] (Ints, IntsLikeFirst, More) -> Int;
    SDotAccSat | UDotAccSat | SUDotAccSat => Pure [INTEGER_DOT] (Ints, IntsLikeFirst, Same, More) -> Int;
    CooperativeMatrixLengthNV => Changes [SPECIALIZABLE] Grammar;

    // Logic and comparisons
    Any | All => Pure [] (OfResult) -> Bool;
    IsNan | IsInf => Pure [] (AsManyFloats) -> Bools;
    LogicalNot => Pure [SPECIALIZABLE] (Same) -> Bools;
    LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => Pure [SPECIALIZABLE] (Same, Same) -> Bools;
    IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual | ULessThan | SLessThan
        | ULessThanEqual | SLessThanEqual => Pure [SPECIALIZABLE] (AsManyInts, IntsLikeFirst) -> Bools;
    FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual | FOrdLessThan | FUnordLessThan | FOrdGreaterThan
        | FUnordGreaterThan | FOrdLessThanEqual | FUnordLessThanEqual | FOrdGreaterThanEqual
        | FUnordGreaterThanEqual => Pure [] (AsManyFloats, First) -> Bools;

    // Bits
    ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical
        => Pure [SPECIALIZABLE] (IntsLikeResult, AsManyInts) -> Ints;
    BitwiseOr | BitwiseXor | BitwiseAnd => Pure [SPECIALIZABLE] (IntsLikeResult, IntsLikeResult) -> Ints;
    Not => Pure [SPECIALIZABLE] (IntsLikeResult) -> Ints;
    BitFieldInsert => Pure [] (Same, Same, Int, Int) -> Ints;
    BitFieldSExtract | BitFieldUExtract => Pure [] (Same, Int, Int) -> Ints;
    BitReverse => Pure [] (Same) -> Ints;
    BitCount => Pure [] (AsManyInts) -> Ints;
    BitcastExtractEXT => Pure [] (Ints, Int) -> AnyFloats;

    DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse
        => Observes [DERIVATIVE] (Same) -> Floats;

    // Images
    SampledImage | Image => Pure [] Relation;
    ImageSampleImplicitLod => Observes [TEXELS DERIVATIVE] Relation;
    ImageSampleExplicitLod => Observes [TEXELS EXPLICIT_LOD] Relation;
    ImageSampleDrefImplicitLod => Observes [TEXELS DREF DERIVATIVE] Relation;
    ImageSampleDrefExplicitLod => Observes [TEXELS DREF EXPLICIT_LOD] Relation;
    ImageSampleProjImplicitLod => Observes [TEXELS PROJECTIVE DERIVATIVE] Relation;
    ImageSampleProjExplicitLod => Observes [TEXELS PROJECTIVE EXPLICIT_LOD] Relation;
    ImageSampleProjDrefImplicitLod => Observes [TEXELS PROJECTIVE DREF DERIVATIVE] Relation;
    ImageSampleProjDrefExplicitLod => Observes [TEXELS PROJECTIVE DREF EXPLICIT_LOD] Relation;
    ImageFetch | ImageRead => Observes [TEXELS] Relation;
    ImageGather => Observes [TEXELS GATHER] Relation;
    ImageDrefGather => Observes [TEXELS GATHER DREF] Relation;
    ImageWrite => Changes [TEXELS] Relation;
    ImageSparseSampleImplicitLod => Observes [TEXELS SPARSE DERIVATIVE] Relation;
    ImageSparseSampleExplicitLod => Observes [TEXELS SPARSE EXPLICIT_LOD] Relation;
    ImageSparseSampleDrefImplicitLod => Observes [TEXELS SPARSE DREF DERIVATIVE] Relation;
    ImageSparseSampleDrefExplicitLod => Observes [TEXELS SPARSE DREF EXPLICIT_LOD] Relation;
    ImageSparseFetch | ImageSparseRead => Observes [TEXELS SPARSE] Relation;
    ImageSparseGather => Observes [TEXELS SPARSE GATHER] Relation;
    ImageSparseDrefGather => Observes [TEXELS SPARSE GATHER DREF] Relation;
    ImageSparseTexelsResident => Observes [] (Int) -> Bool;
    ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => Observes [] Relation;
    ImageQueryLod => Observes [DERIVATIVE] Relation;

    // Atomics and barriers
    AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange | AtomicIIncrement | AtomicIDecrement | AtomicIAdd
        | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor
        | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => Changes [SCOPED ATOMIC] Relation;
    ControlBarrier | ControlBarrierArriveEXT | ControlBarrierWaitEXT => Changes [SCOPED] (I32(1), I32(1), I32(1)) -> Nothing;
    MemoryBarrier => Changes [SCOPED] (I32(1), I32(1)) -> Nothing;

    // Subgroups
    GroupNonUniformElect => Observes [SCOPED] (I32(1)) -> Bool;
    GroupNonUniformAll | GroupNonUniformAny => Observes [SCOPED] (I32(1), Bool) -> Bool;
    GroupNonUniformAllEqual => Observes [SCOPED] (I32(1), Plain) -> Bool;
    GroupNonUniformBroadcastFirst => Observes [SCOPED] (I32(1), Same) -> Plain;
    GroupNonUniformBroadcast | GroupNonUniformShuffle | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap
        => Observes [SCOPED] (I32(1), Same, Int) -> Plain;
    GroupNonUniformRotateKHR => Changes [SCOPED] (I32(1), Same, Int, More) -> Plain;
    GroupNonUniformBallot => Observes [SCOPED] (I32(1), Bool) -> I32(4);
    GroupNonUniformInverseBallot => Observes [SCOPED] (I32(1), I32(4)) -> Bool;
    GroupNonUniformBallotBitExtract => Observes [SCOPED] (I32(1), I32(4), Int) -> Bool;
    GroupNonUniformBallotBitCount => Observes [SCOPED] (I32(1), Literal, I32(4)) -> Unsigneds;
    GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => Observes [SCOPED] (I32(1), I32(4)) -> Unsigneds;
    GroupNonUniformIAdd | GroupNonUniformIMul | GroupNonUniformSMin | GroupNonUniformSMax | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor
        => Observes [SCOPED REDUCTION] (I32(1), Literal, Same, More) -> Ints;
    GroupNonUniformUMin | GroupNonUniformUMax => Observes [SCOPED REDUCTION] (I32(1), Literal, Same, More) -> Unsigneds;
    GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax
        => Observes [SCOPED REDUCTION] (I32(1), Literal, Same, More) -> Floats;
    GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor
        => Observes [SCOPED REDUCTION] (I32(1), Literal, Same, More) -> Bools;
    GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => Changes [] (Bool) -> Bool;

    // Stages
    EmitStreamVertex | EndStreamPrimitive => Changes [] (Int) -> Nothing;
    IsHelperInvocationEXT => Changes [] () -> Bool;
    SetMeshOutputsEXT => Changes [] (I32(1), I32(1)) -> Nothing;
    TraceRayKHR => Changes [] (
        AccelerationStructure, I32(1), I32(1), I32(1), I32(1), I32(1), F32(3), F32(1), F32(3), F32(1), Pointer
    ) -> Nothing;
    ExecuteCallableKHR => Changes [] (I32(1), Pointer) -> Nothing;
    ReportIntersectionKHR => Changes [] (F32(1), I32(1)) -> Bool;
    RayQueryInitializeKHR => Changes [] (
        RayQuery, AccelerationStructure, I32(1), I32(1), F32(3), F32(1), F32(3), F32(1)
    ) -> Nothing;
    RayQueryTerminateKHR | RayQueryConfirmIntersectionKHR => Changes [] (RayQuery) -> Nothing;
    RayQueryGenerateIntersectionKHR => Changes [] (RayQuery, F32(1)) -> Nothing;
    RayQueryProceedKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR => Changes [] (RayQuery) -> Bool;
    RayQueryGetRayTMinKHR => Changes [] (RayQuery) -> F32(1);
    RayQueryGetRayFlagsKHR => Changes [] (RayQuery) -> I32(1);
    RayQueryGetWorldRayDirectionKHR | RayQueryGetWorldRayOriginKHR => Changes [] (RayQuery) -> F32(3);
    RayQueryGetIntersectionTypeKHR | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionGeometryIndexKHR | RayQueryGetIntersectionPrimitiveIndexKHR
        => Changes [] (RayQuery, I32(1)) -> I32(1);
    RayQueryGetIntersectionTKHR => Changes [] (RayQuery, I32(1)) -> F32(1);
    RayQueryGetIntersectionBarycentricsKHR => Changes [] (RayQuery, I32(1)) -> F32(2);
    RayQueryGetIntersectionFrontFaceKHR => Changes [] (RayQuery, I32(1)) -> Bool;
    RayQueryGetIntersectionObjectRayDirectionKHR | RayQueryGetIntersectionObjectRayOriginKHR
        => Changes [] (RayQuery, I32(1)) -> F32(3);
    RayQueryGetIntersectionObjectToWorldKHR | RayQueryGetIntersectionWorldToObjectKHR
        => Changes [] (RayQuery, I32(1)) -> Matrix;
}

/// The types of an instruction of `GLSL.std.450`.
pub const fn glsl_typing(op: GlslStd450Op) -> Typing {
    use GlslStd450Op::*;
    use Shape::*;
    match op {
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | Normalize => {
            typing!((Same) -> Floats)
        }
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp
        | Log | Exp2 | Log2 => typing!((Same) -> ShortFloats),
        Atan2 | Pow => typing!((Same, Same) -> ShortFloats),
        FMin | FMax | NMin | NMax | Step | Reflect | Cross => typing!((Same, Same) -> Floats),
        FClamp | NClamp | FMix | SmoothStep | Fma | FaceForward => typing!((Same, Same, Same) -> Floats),
        SAbs | SSign | FindILsb | FindSMsb | FindUMsb => typing!((IntsLikeResult) -> Ints),
        UMin | SMin | UMax | SMax => typing!((IntsLikeResult, IntsLikeResult) -> Ints),
        UClamp | SClamp | IMix => typing!((IntsLikeResult, IntsLikeResult, IntsLikeResult) -> Ints),
        Determinant => typing!((Matrix) -> Floats),
        MatrixInverse => typing!((Same) -> Matrix),
        Modf | Frexp => typing!((Same, Pointer) -> Floats),
        ModfStruct | FrexpStruct => typing!((Floats) -> Any),
        Ldexp => typing!((Same, AsManyInts) -> Floats),
        PackSnorm4x8 | PackUnorm4x8 => typing!((F32(4)) -> I32(1)),
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => typing!((F32(2)) -> I32(1)),
        UnpackSnorm4x8 | UnpackUnorm4x8 => typing!((I32(1)) -> F32(4)),
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => typing!((I32(1)) -> F32(2)),
        PackDouble2x32 => typing!((I32(2)) -> F64),
        UnpackDouble2x32 => typing!((F64) -> I32(2)),
        Length => typing!((OfResult) -> Floats),
        Distance => typing!((OfResult, First) -> Floats),
        Refract => typing!((Same, Same, Floats) -> Floats),
        InterpolateAtCentroid => typing!((Pointer) -> ShortFloats),
        InterpolateAtSample => typing!((Pointer, I32(1)) -> ShortFloats),
        InterpolateAtOffset => typing!((Pointer, ShortFloats) -> ShortFloats),
    }
}

#[cfg(test)]
mod tests {
    use spirv::{Field, Quantity};

    use super::*;

    #[test]
    fn the_table_agrees_with_the_grammar() {
        for op in (0..=u16::MAX.into()).filter_map(Op::from_u32) {
            let entry = op.entry();
            if let Typing::Signature(result, operands) = row(op).typing {
                let required = entry.operands().iter().filter(|operand| operand.quantity == Quantity::One).count();
                let has_more = operands.last() == Some(&Shape::More);
                assert_eq!(operands.len() - usize::from(has_more), required, "{op:?}");
                assert_eq!(has_more, required < entry.operands().len(), "{op:?}");
                assert_eq!(result != Shape::Nothing, entry.has_result_type(), "{op:?}");
            }
            if has(op, Traits::SCOPED) {
                assert!(entry.position(Field::Execution).or(entry.position(Field::Memory)).is_some(), "{op:?}");
            }
            if has(op, Traits::TEXELS) {
                assert!(entry.position(Field::ImageOperands).is_some(), "{op:?}");
                assert_eq!(has(op, Traits::SPARSE), entry.name().contains("Sparse"), "{op:?}");
                assert_eq!(has(op, Traits::DREF), entry.name().contains("Dref"), "{op:?}");
            }
        }
    }
}
