//! One wrong replacement for each item. It is the nearest neighbour that keeps a module valid and is not also right.

use spirv::{BuiltIn, Decoration, GlslStd450Op, ImageOperands, Op, StorageClass};

use super::change::Change::{self, Becomes, Constant, Dropped, Literal, Null, Other, Skipped, Swapped, Zeroed};
use super::change::zero;
use super::item::Item;
use crate::module::{Editor, Instruction, Module, Type};

/// `A => B` replaces one item by another, and `A: CHANGE` changes it.
macro_rules! rows {
    ($kind:ident $names:ident; $($name:ident $(=> $other:ident)? $(: $change:expr)?),* $(,)?) => {
        &[$((Item::$kind($names::$name), $(Becomes(Item::$kind($names::$other)))? $($change)?)),*]
    };
}

type Rows = &'static [(Item, Change)];

pub fn rows() -> impl Iterator<Item = (Item, Change)> {
    [ARITHMETIC, STRUCTURE, IMAGES, PARALLEL, STAGES, EXTENDED, IMAGE_OPERANDS, DECORATIONS].concat().into_iter()
}

/// What has no wrong replacement in a valid module: the frame of a module, and what only permits or describes.
/// The declarations of descriptor heaps are here too, since only a driver runs them, and a wrong one may crash it.
pub fn is_exempt(item: Item) -> bool {
    use Op::*;
    match item {
        Item::Opcode(op) => {
            let frame = [Capability, Extension, ExtInstImport, MemoryModel, EntryPoint, Function, FunctionParameter];
            let blocks = [FunctionEnd, Label, Branch, Return, Unreachable, SelectionMerge, LoopMerge];
            let others = [Source, SourceExtension, Name, MemberName, TypeForwardPointer, Undef, SampledImage, Image];
            let heaps = [UntypedVariableKHR, BufferPointerEXT, ConstantSizeOfEXT];
            op.is_type() || [&frame[..], &blocks, &others, &heaps].concat().contains(&op)
        }
        Item::Decoration(Decoration::ArrayStrideIdEXT) => true,
        Item::Decoration(decoration) => {
            [Decoration::RelaxedPrecision, Decoration::Restrict, Decoration::RestrictPointer].contains(&decoration)
        }
        Item::Extended(_) | Item::ImageOperand(_) => false,
    }
}

const ARITHMETIC: Rows = rows! { Opcode Op;
    SNegate => Not, FNegate: Skipped(0), IAdd => ISub, FAdd => FSub, ISub: Swapped(0, 1), FSub: Swapped(0, 1),
    IMul => IAdd, FMul => FAdd, UDiv => SDiv, SDiv => SRem, FDiv: Swapped(0, 1), UMod => SRem, SMod => SDiv,
    FRem => FMod, FMod => FRem,
    VectorTimesScalar: Skipped(0), MatrixTimesScalar: Skipped(0), MatrixTimesMatrix: Swapped(0, 1),
    VectorTimesMatrix: Other("from the other side", other_side),
    MatrixTimesVector: Other("from the other side", other_side),
    OuterProduct: Swapped(0, 1), Transpose: Skipped(0), Dot: Zeroed(1),
    IAddCarry => ISubBorrow, ISubBorrow => IAddCarry, UMulExtended => SMulExtended, SMulExtended: Zeroed(1),

    ShiftRightLogical => ShiftRightArithmetic, ShiftRightArithmetic => ShiftRightLogical,
    ShiftLeftLogical => ShiftRightLogical, BitwiseOr => BitwiseXor, BitwiseXor => BitwiseOr, BitwiseAnd => BitwiseOr,
    Not => SNegate, BitFieldInsert: Swapped(2, 3), BitFieldSExtract => BitFieldUExtract,
    BitFieldUExtract => BitFieldSExtract, BitReverse => Not, BitCount => BitReverse,

    Any => All, All => Any, IsNan => IsInf, IsInf => IsNan, LogicalEqual => LogicalAnd, LogicalNotEqual => LogicalOr,
    LogicalOr => LogicalNotEqual, LogicalAnd => LogicalEqual, LogicalNot: Skipped(0), Select: Swapped(1, 2),
    IEqual => ULessThanEqual, INotEqual => ULessThan,
    UGreaterThan => SGreaterThan, SGreaterThan => UGreaterThan, ULessThan => SLessThan, SLessThan => ULessThan,
    UGreaterThanEqual => SGreaterThanEqual, SGreaterThanEqual => UGreaterThanEqual,
    ULessThanEqual => SLessThanEqual, SLessThanEqual => ULessThanEqual,
    FOrdEqual => FUnordEqual, FUnordNotEqual => FOrdNotEqual,
    FOrdLessThan => FUnordLessThan, FOrdGreaterThan => FUnordGreaterThan,
    FOrdLessThanEqual => FUnordLessThanEqual, FOrdGreaterThanEqual => FUnordGreaterThanEqual,

    ConvertFToU => ConvertFToS, ConvertFToS => Bitcast, ConvertSToF => ConvertUToF, ConvertUToF => ConvertSToF,
    UConvert => SConvert, SConvert: Null, FConvert: Null, Bitcast => ConvertUToF,
    ConvertPtrToU: Null, ConvertUToPtr: Zeroed(0),
};

const STRUCTURE: Rows = rows! { Opcode Op;
    VectorExtractDynamic: Zeroed(1), VectorInsertDynamic: Zeroed(2), VectorShuffle: Literal(2, |index| index ^ 1),
    CompositeConstruct: Swapped(0, 1), CompositeExtract: Literal(1, |_| 0), CompositeInsert: Skipped(1),
    CopyObject: Null, CopyLogical: Null,
    ExecutionMode: Other("with a workgroup of half the width", half_the_width),
    Variable: Other("without its first value", without_initializer),
    Load: Null, Store: Dropped, AccessChain: Zeroed(2), ArrayLength: Null,
    Constant: Other("with the other sign, for a float", other_sign),
    ConstantTrue => ConstantFalse, ConstantFalse => ConstantTrue, ConstantComposite: Swapped(0, 1), ConstantNull => Undef,
    SpecConstant: Literal(0, |bits| bits ^ 1), SpecConstantComposite: Swapped(0, 1), SpecConstantOp: Swapped(1, 2),
    SpecConstantTrue => SpecConstantFalse, SpecConstantFalse => SpecConstantTrue,
    Phi: Zeroed(0), BranchConditional: Swapped(1, 2), Switch: Literal(2, |case| case + 100),
    ReturnValue: Zeroed(0), FunctionCall: Swapped(1, 2),
};

const IMAGES: Rows = rows! { Opcode Op;
    ImageSampleImplicitLod: Other("at level 0", at_level_zero), ImageSampleExplicitLod: Zeroed(1),
    ImageSampleDrefImplicitLod: Other("at level 0", at_level_zero), ImageSampleDrefExplicitLod: Zeroed(2),
    ImageSampleProjImplicitLod => ImageSampleImplicitLod, ImageSampleProjExplicitLod => ImageSampleExplicitLod,
    ImageSampleProjDrefImplicitLod => ImageSampleDrefImplicitLod,
    ImageSampleProjDrefExplicitLod => ImageSampleDrefExplicitLod,
    ImageFetch: Zeroed(1), ImageGather: Constant(2, |channel| (channel + 1) % 4), ImageDrefGather: Zeroed(2),
    ImageRead: Zeroed(1), ImageWrite: Zeroed(1), ImageTexelPointer: Zeroed(1),
    ImageQuerySizeLod: Zeroed(1), ImageQuerySize: Null, ImageQueryLod: Zeroed(1), ImageQueryLevels: Null,
    ImageQuerySamples: Null,
    ImageSparseSampleImplicitLod: Zeroed(1), ImageSparseSampleExplicitLod: Zeroed(1),
    ImageSparseSampleDrefImplicitLod: Zeroed(2), ImageSparseSampleDrefExplicitLod: Zeroed(2),
    ImageSparseFetch: Zeroed(1), ImageSparseGather: Constant(2, |channel| (channel + 1) % 4),
    ImageSparseDrefGather: Zeroed(2), ImageSparseRead: Zeroed(1), ImageSparseTexelsResident: Null,
};

const PARALLEL: Rows = rows! { Opcode Op;
    ControlBarrier: Dropped, MemoryBarrier: Dropped,
    AtomicLoad: Null, AtomicStore: Dropped, AtomicExchange => AtomicOr, AtomicCompareExchange: Swapped(4, 5),
    AtomicIAdd => AtomicISub, AtomicISub => AtomicIAdd,
    AtomicSMin => AtomicUMin, AtomicUMin => AtomicSMin, AtomicSMax => AtomicUMax, AtomicUMax => AtomicSMax,
    AtomicAnd => AtomicOr, AtomicOr => AtomicXor, AtomicXor => AtomicOr,
    AtomicFAddEXT => AtomicExchange, AtomicFMinEXT => AtomicFMaxEXT, AtomicFMaxEXT => AtomicFMinEXT,

    GroupNonUniformElect: Null, GroupNonUniformAllEqual: Null, GroupNonUniformBallot: Zeroed(1),
    GroupNonUniformAll => GroupNonUniformAny, GroupNonUniformAny => GroupNonUniformAll,
    GroupNonUniformBroadcast: Zeroed(2), GroupNonUniformBroadcastFirst: Skipped(1),
    GroupNonUniformInverseBallot: Zeroed(1), GroupNonUniformBallotBitExtract: Zeroed(2),
    GroupNonUniformBallotBitCount: Literal(1, |operation| (operation + 1) % 3),
    GroupNonUniformBallotFindLSB => GroupNonUniformBallotFindMSB,
    GroupNonUniformBallotFindMSB => GroupNonUniformBallotFindLSB,
    GroupNonUniformShuffle => GroupNonUniformShuffleXor, GroupNonUniformShuffleXor => GroupNonUniformShuffle,
    GroupNonUniformShuffleUp => GroupNonUniformShuffleDown, GroupNonUniformShuffleDown => GroupNonUniformShuffleUp,
    GroupNonUniformIAdd => GroupNonUniformBitwiseOr, GroupNonUniformIMul => GroupNonUniformIAdd,
    GroupNonUniformFAdd => GroupNonUniformFMul, GroupNonUniformFMul => GroupNonUniformFAdd,
    GroupNonUniformSMin => GroupNonUniformSMax, GroupNonUniformUMin => GroupNonUniformSMin,
    GroupNonUniformSMax => GroupNonUniformSMin, GroupNonUniformUMax => GroupNonUniformSMax,
    GroupNonUniformFMin => GroupNonUniformFMax, GroupNonUniformFMax => GroupNonUniformFMin,
    GroupNonUniformBitwiseAnd => GroupNonUniformBitwiseOr, GroupNonUniformBitwiseOr => GroupNonUniformBitwiseXor,
    GroupNonUniformBitwiseXor => GroupNonUniformBitwiseOr, GroupNonUniformLogicalAnd => GroupNonUniformLogicalOr,
    GroupNonUniformLogicalOr => GroupNonUniformLogicalXor, GroupNonUniformLogicalXor => GroupNonUniformLogicalOr,
    GroupNonUniformQuadBroadcast: Zeroed(2), GroupNonUniformQuadSwap: Constant(2, |direction| (direction + 1) % 3),
    GroupNonUniformRotateKHR: Skipped(1),
    GroupNonUniformQuadAllKHR => GroupNonUniformQuadAnyKHR, GroupNonUniformQuadAnyKHR => GroupNonUniformQuadAllKHR,
    SubgroupBallotKHR: Zeroed(0), SubgroupFirstInvocationKHR: Skipped(0), SubgroupReadInvocationKHR: Zeroed(1),
    SubgroupAllKHR => SubgroupAnyKHR, SubgroupAnyKHR => SubgroupAllKHR, SubgroupAllEqualKHR: Null,
    UntypedAccessChainKHR: Zeroed(2), UntypedImageTexelPointerEXT: Zeroed(2),
};

const STAGES: Rows = rows! { Opcode Op;
    DPdx => DPdy, DPdy => DPdx, Fwidth => DPdx, DPdxFine => DPdxCoarse, DPdyFine => DPdyCoarse,
    FwidthFine => FwidthCoarse, DPdxCoarse => DPdyCoarse, DPdyCoarse => DPdxCoarse, FwidthCoarse => DPdxCoarse,
    Kill => Return, TerminateInvocation => Return, DemoteToHelperInvocation: Dropped, IsHelperInvocationEXT: Null,
    EmitVertex: Dropped, EndPrimitive: Dropped, EmitStreamVertex: Dropped, EndStreamPrimitive: Dropped,
    EmitMeshTasksEXT: Swapped(0, 1), SetMeshOutputsEXT: Zeroed(1),

    TraceRayKHR: Swapped(3, 5), ExecuteCallableKHR: Zeroed(0), ReportIntersectionKHR: Zeroed(1),
    IgnoreIntersectionKHR => TerminateRayKHR, TerminateRayKHR => IgnoreIntersectionKHR,
    RayQueryInitializeKHR: Swapped(2, 3), RayQueryProceedKHR: Null, RayQueryTerminateKHR: Dropped,
    RayQueryGenerateIntersectionKHR: Dropped, RayQueryConfirmIntersectionKHR: Dropped,
    RayQueryGetRayTMinKHR: Null, RayQueryGetRayFlagsKHR: Null, RayQueryGetIntersectionTypeKHR: Null,
    RayQueryGetIntersectionTKHR: Null, RayQueryGetIntersectionBarycentricsKHR: Null,
    RayQueryGetIntersectionFrontFaceKHR: Null, RayQueryGetIntersectionCandidateAABBOpaqueKHR: Null,
    RayQueryGetWorldRayDirectionKHR => RayQueryGetWorldRayOriginKHR,
    RayQueryGetWorldRayOriginKHR => RayQueryGetWorldRayDirectionKHR,
    RayQueryGetIntersectionInstanceCustomIndexKHR => RayQueryGetIntersectionInstanceIdKHR,
    RayQueryGetIntersectionInstanceIdKHR => RayQueryGetIntersectionInstanceCustomIndexKHR,
    RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => RayQueryGetIntersectionInstanceIdKHR,
    RayQueryGetIntersectionGeometryIndexKHR => RayQueryGetIntersectionPrimitiveIndexKHR,
    RayQueryGetIntersectionPrimitiveIndexKHR => RayQueryGetIntersectionGeometryIndexKHR,
    RayQueryGetIntersectionObjectRayDirectionKHR => RayQueryGetIntersectionObjectRayOriginKHR,
    RayQueryGetIntersectionObjectRayOriginKHR => RayQueryGetIntersectionObjectRayDirectionKHR,
    RayQueryGetIntersectionObjectToWorldKHR => RayQueryGetIntersectionWorldToObjectKHR,
    RayQueryGetIntersectionWorldToObjectKHR => RayQueryGetIntersectionObjectToWorldKHR,
};

const EXTENDED: Rows = rows! { Extended GlslStd450Op;
    Round => Trunc, RoundEven => Round, Trunc => Floor, Floor => Trunc, Ceil => Round, Fract => FAbs,
    FAbs => FSign, SAbs => SSign, FSign => Trunc, SSign => SAbs, Radians => Degrees, Degrees => Radians,
    Sin => Cos, Cos => Sin, Tan => Sin, Asin => Atan, Acos => Asin, Atan => Tanh, Atan2: Swapped(0, 1),
    Sinh => Cosh, Cosh => Sinh, Tanh => Atan, Asinh => Sinh, Acosh => Asinh, Atanh => Asin,
    Pow: Swapped(0, 1), Exp => Exp2, Exp2 => Exp, Log => Log2, Log2 => Log, Sqrt => InverseSqrt, InverseSqrt => Sqrt,
    Determinant: Null, MatrixInverse: Skipped(0), ModfStruct: Zeroed(0), FrexpStruct: Zeroed(0), Ldexp: Skipped(0),
    FMin => FMax, FMax => FMin, FClamp: Swapped(0, 2), NMin => NMax, NMax => NMin, NClamp: Swapped(0, 2),
    UMin => SMin, SMin => UMin, UMax => SMax, SMax => UMax, UClamp => SClamp, SClamp => UClamp,
    FMix: Swapped(0, 1), Step: Swapped(0, 1), SmoothStep => FMix, Fma: Swapped(1, 2),
    PackSnorm4x8 => PackUnorm4x8, PackUnorm4x8 => PackSnorm4x8, PackSnorm2x16 => PackUnorm2x16,
    PackUnorm2x16 => PackSnorm2x16, PackHalf2x16 => PackSnorm2x16, PackDouble2x32: Zeroed(0),
    UnpackSnorm4x8 => UnpackUnorm4x8, UnpackUnorm4x8 => UnpackSnorm4x8, UnpackSnorm2x16 => UnpackUnorm2x16,
    UnpackUnorm2x16 => UnpackSnorm2x16, UnpackHalf2x16 => UnpackSnorm2x16, UnpackDouble2x32: Zeroed(0),
    Length: Null, Distance: Zeroed(1), Cross: Swapped(0, 1), Normalize: Skipped(0), FaceForward: Swapped(0, 1),
    Reflect: Swapped(0, 1), Refract: Swapped(0, 1), FindILsb => FindUMsb, FindSMsb => FindUMsb, FindUMsb => FindSMsb,
    InterpolateAtCentroid: Other("as a load", as_load), InterpolateAtSample: Zeroed(1), InterpolateAtOffset: Zeroed(1),
};

const IMAGE_OPERANDS: Rows = rows! { ImageOperand ImageOperands;
    BIAS: Dropped, LOD: Zeroed(0), GRAD: Zeroed(1), CONST_OFFSET: Dropped, OFFSET: Dropped, CONST_OFFSETS: Dropped,
    SAMPLE: Zeroed(0), MIN_LOD: Dropped, MAKE_TEXEL_AVAILABLE: Dropped, MAKE_TEXEL_VISIBLE: Dropped,
    NON_PRIVATE_TEXEL: Dropped, VOLATILE_TEXEL: Dropped, SIGN_EXTEND => ZERO_EXTEND, ZERO_EXTEND => SIGN_EXTEND,
};

const DECORATIONS: Rows = rows! { Decoration Decoration;
    SpecId: Literal(0, |id| id + 1), Binding: Literal(0, |binding| binding + 1), DescriptorSet: Literal(0, |set| set + 1),
    Block => BufferBlock, BufferBlock: Other("as Block", as_uniform_block),
    RowMajor => ColMajor, ColMajor => RowMajor,
    ArrayStride: Literal(0, |stride| 2 * stride), MatrixStride: Literal(0, |stride| 2 * stride),
    Offset: Literal(0, |offset| offset + 16), InputAttachmentIndex: Literal(0, |index| index + 1),
    BuiltIn: Literal(0, other_built_in), Location: Other("one higher, on outputs", next_location), Component: Dropped,
    Index: Other("on the other output", on_other_output), Flat: Dropped, NoPerspective: Dropped, Centroid: Dropped, Sample: Dropped, Patch: Dropped,
    PerPrimitiveEXT: Dropped, Invariant: Dropped, Stream: Dropped, XfbBuffer: Literal(0, |buffer| buffer + 1),
    XfbStride: Literal(0, |stride| 2 * stride),
    Coherent: Dropped, Volatile: Dropped, Aliased => Restrict, AliasedPointer => RestrictPointer,
    NonWritable => NonReadable, NonReadable => NonWritable, NonUniform: Dropped, NoContraction: Dropped,
};

/// Only a square matrix can stand on either side.
fn other_side(it: Instruction, module: &Module, _: &mut Editor) -> Option<Instruction> {
    let op = if it.op() == Op::MatrixTimesVector { Op::VectorTimesMatrix } else { Op::MatrixTimesVector };
    let is_square = it.operands.iter().any(|&id| Some(module.type_of(id)) == it.result_type);
    is_square.then(|| Instruction::new(op, it.result_type, it.result, &[it.operands[1], it.operands[0]]))
}

fn half_the_width(mut it: Instruction, _: &Module, _: &mut Editor) -> Option<Instruction> {
    let [_, mode, width, ..] = &mut it.operands[..] else { return None };
    *width = width.div_ceil(2);
    (*mode == spirv::ExecutionMode::LocalSize as u32).then_some(it)
}

fn without_initializer(mut it: Instruction, _: &Module, _: &mut Editor) -> Option<Instruction> {
    it.operands.truncate(1);
    Some(it)
}

fn other_sign(mut it: Instruction, module: &Module, _: &mut Editor) -> Option<Instruction> {
    it.operands[0] ^= 1 << 31;
    matches!(module.ty(it.result_type?), Type::Float { bits: 32, .. }).then_some(it)
}

/// The opcode with an explicit level is always the next one.
fn at_level_zero(it: Instruction, module: &Module, editor: &mut Editor) -> Option<Instruction> {
    let level = zero(editor.intern(Op::TypeFloat, None, &[32]), module, editor)?;
    let operands = [&it.operands[..], &[ImageOperands::LOD.bits(), level]].concat();
    let explicit = Instruction::new(Op::from_u32(it.op() as u32 + 1)?, it.result_type, it.result, &operands);
    it.image_mask().is_none().then_some(explicit)
}

fn as_load(it: Instruction, _: &Module, _: &mut Editor) -> Option<Instruction> {
    Some(Instruction::new(Op::Load, it.result_type, it.result, &it.operands[2..]))
}

fn other_built_in(number: u32) -> u32 {
    use BuiltIn::*;
    let pairs = [(VertexIndex, InstanceIndex), (GlobalInvocationId, LocalInvocationId), (WorkgroupId, NumWorkgroups)];
    pairs.into_iter().find(|&(right, _)| right as u32 == number).map_or(number, |(_, wrong)| wrong as u32)
}

/// A uniform block cannot end in a run-time array.
fn as_uniform_block(mut it: Instruction, module: &Module, _: &mut Editor) -> Option<Instruction> {
    let Type::Struct(&[.., last]) = module.ty(it.operands[0]) else { return None };
    it.operands[1] = Decoration::Block as u32;
    (!matches!(module.ty(last), Type::Array { length: None, .. })).then_some(it)
}

fn on_other_output(mut it: Instruction, module: &Module, _: &mut Editor) -> Option<Instruction> {
    let mut outputs = module.variables.iter().filter(|port| port.class == StorageClass::Output);
    it.operands[0] = outputs.find(|port| port.id != it.operands[0])?.id;
    Some(it)
}

fn next_location(mut it: Instruction, module: &Module, _: &mut Editor) -> Option<Instruction> {
    *it.operands.last_mut()? += 1;
    module.variables.iter().any(|port| (port.id, port.class) == (it.operands[0], StorageClass::Output)).then_some(it)
}
