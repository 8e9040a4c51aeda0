//! The rules for an instruction that hold in every stage.

use spirv::{
    Capability, Decoration, Dim, Field, GroupOperation, ImageFormat, ImageOperands, MemoryAccess, Op, Scope,
    StorageClass,
};

use super::fault::{Checked, Env, Fault};
use super::scopes;
use super::types::{Contents, Summaries, texel_of};
use super::typing::{Class, Numeric};
use crate::diag::Code;
use crate::ir::{self, InstFlags, Module, Value};
use crate::spv::opcodes::{self, Traits};
use crate::target::SpirvVersion;
use crate::types::Scalar;

pub type Rule = fn(Env, &Summaries, Value) -> Checked;

pub fn rule(op: Op) -> Option<Rule> {
    use Op::*;
    let traits = opcodes::row(op).traits;
    Some(match op {
        Load | Store => load_or_store,
        AccessChain => |env, _, inst| access_chain(env, inst),
        ArrayLength => |env, _, inst| array_length(env, inst),
        Select => |env, _, inst| select(env, inst),
        ConvertPtrToU | ConvertUToPtr => |env, _, inst| address_conversion(env, inst),
        PtrAccessChain | UntypedPtrAccessChainKHR => |env, _, inst| pointer_arithmetic(env, inst),
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | FConvert | BitcastExtractEXT => {
            |env, _, inst| conversion(env, inst)
        }
        BitCount | BitReverse | BitFieldInsert | BitFieldSExtract | BitFieldUExtract => |env, _, inst| {
            let has_words = env.scalar_of(env.operand_type(inst, 0)).is_some_and(|scalar| scalar.bits() == 32);
            env.spirv(has_words || !env.is_vulkan(), "Vulkan has this operation on bits only for 32-bit integers")
        },
        ImageTexelPointer => |env, _, inst| texel_pointer(env, inst),
        ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples | ImageQueryLod => {
            |env, _, inst| image_query(env, inst)
        }
        ReadClockKHR => |env, _, inst| {
            let holds = matches!(scopes::scope(env.module, inst, Field::Scope), Some(Scope::Subgroup | Scope::Device));
            env.vulkan(holds, "OpReadClockKHR-04652", "a clock belongs to a subgroup or to the device")
        },
        CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => {
            |env, _, inst| cooperative_memory(env, inst, Field::Pointer).and_then(|()| interleaved_blocks(env, inst))
        }
        CooperativeMatrixLoadNV
        | CooperativeMatrixStoreNV
        | CooperativeMatrixLoadTensorNV
        | CooperativeMatrixStoreTensorNV
        | CooperativeVectorLoadNV
        | CooperativeVectorStoreNV
        | CooperativeVectorOuterProductAccumulateNV
        | CooperativeVectorReduceSumAccumulateNV => |env, _, inst| cooperative_memory(env, inst, Field::Pointer),
        CooperativeVectorMatrixMulNV | CooperativeVectorMatrixMulAddNV => |env, _, inst| {
            [Field::Matrix, Field::Bias].into_iter().try_for_each(|field| cooperative_memory(env, inst, field))
        },
        _ if traits.contains(Traits::TEXELS) => |env, _, inst| image_access(env, inst),
        _ if traits.contains(Traits::ATOMIC) => {
            |env, _, inst| atomic(env, inst).and_then(|()| scopes::check(env, inst))
        }
        _ if traits.contains(Traits::SCOPED) => {
            |env, _, inst| scopes::check(env, inst).and_then(|()| subgroup(env, inst))
        }
        _ => return None,
    })
}

fn array_length(env: Env, inst: Value) -> Checked {
    let is_uniform = env.id_at(inst, 0).is_some_and(|block| is_uniform_block(env.module, block));
    env.vulkan(!is_uniform, "OpArrayLength-11805", "the length of an array in a uniform block cannot be asked for")
}

fn address_conversion(env: Env, inst: Value) -> Checked {
    let integer = if env.op_of(inst) == Op::ConvertPtrToU { env.type_of(inst) } else { env.operand_type(inst, 0) };
    let is_wide = env.scalar_of(integer).is_some_and(|scalar| scalar.bits() == 64);
    env.vulkan(is_wide, "PhysicalStorageBuffer64-04710", "a device address converts only to and from 64 bits")
}

fn is_uniform_block(module: &Module, pointer: Value) -> bool {
    module.storage_class(pointer) == Some(StorageClass::Uniform)
        && module.is_decorated(module.innermost(module.pointee(module.root(pointer))), Decoration::Block)
}

fn check_writable(env: Env, pointer: Value, class: Option<StorageClass>) -> Checked {
    use StorageClass::*;
    match class {
        Some(Uniform) => {
            env.both(!is_uniform_block(env.module, pointer), "Uniform-06925", "a uniform block cannot be written")
        }
        Some(UniformConstant | Input | PushConstant | ShaderRecordBufferKHR) => {
            env.spirv(false, "this memory cannot be written")
        }
        _ => Ok(()),
    }
}

fn load_or_store(env: Env, types: &Summaries, inst: Value) -> Checked {
    let Some(pointer) = env.id_at(inst, 0) else { return Ok(()) };
    let (is_store, class) = (env.op_of(inst) == Op::Store, env.storage_class(pointer));
    let ty = if is_store { env.operand_type(inst, 1) } else { env.type_of(inst) };
    if is_store {
        check_writable(env, pointer, class)?;
    }
    if !matches!(env.op_of(ty), Op::TypeFloat | Op::TypeInt | Op::TypeVector) {
        let contents = types.of(ty).contents;
        env.spirv(!contents.contains(Contents::RUNTIME_ARRAY), "an array without a size cannot be copied")?;
        env.spirv(!contents.contains(Contents::STATEFUL), "a ray query or a hit object cannot be copied")?;
        let stores_resource = is_store && contents.contains(Contents::DESCRIPTOR);
        env.vulkan(!stores_resource, "OpTypeImage-06924", "a resource cannot be stored")?;
    }
    if class != Some(StorageClass::PhysicalStorageBuffer) {
        return Ok(());
    }
    let mask = 1 + usize::from(is_store);
    let is_aligned = env.literal_at(inst, mask).is_some_and(|mask| mask & MemoryAccess::ALIGNED.bits() != 0);
    env.vulkan(is_aligned, "PhysicalStorageBuffer64-04708", "an access through a device address needs an alignment")?;
    let alignment = env.literal_at(inst, mask + 1).filter(|_| is_aligned).unwrap_or(1);
    env.spirv(alignment.is_power_of_two(), "an alignment must be a power of two")?;
    let message = "the alignment of this access is less than the size of its widest scalar";
    env.vulkan(alignment >= types.of(ty).align, "PhysicalStorageBuffer64-06314", message)
}

fn access_chain(env: Env, chain: Value) -> Checked {
    const MAX_INDICES: usize = 255;
    if env.operands(chain).len() > MAX_INDICES + 1 {
        return Err(Fault::new(Code::Limit, format!("this passes SPIR-V's limit of {MAX_INDICES} indices")));
    }
    Ok(())
}

fn select(env: Env, inst: Value) -> Checked {
    let count = |ty| Numeric::of(env.module, ty).map(|numeric| numeric.count);
    let is_pointer = env.op_of(env.type_of(inst)) == Op::TypePointer;
    if !env.is_before(SpirvVersion::V1_4) || is_pointer || count(env.type_of(inst)) == count(env.operand_type(inst, 0))
    {
        return Ok(());
    }
    Err(Fault::internal("before SPIR-V 1.4, OpSelect needs a condition for each component"))
}

fn pointer_arithmetic(env: Env, inst: Value) -> Checked {
    let declares = |capability: Capability| env.capabilities.contains(&(capability as u32));
    let (anywhere, message) = (declares(Capability::VariablePointers), "this pointer cannot be stepped");
    match env.field(inst, Field::Base).and_then(|base| env.storage_class(base)) {
        Some(StorageClass::PhysicalStorageBuffer) => Ok(()),
        Some(StorageClass::Workgroup) => env.vulkan(anywhere, "Base-07651", message),
        Some(StorageClass::StorageBuffer) => {
            env.vulkan(anywhere || declares(Capability::VariablePointersStorageBuffer), "Base-07652", message)
        }
        _ => env.vulkan(false, "Base-07650", message),
    }
}

fn conversion(env: Env, inst: Value) -> Checked {
    use Scalar::*;
    let [from, to] = [env.operand_type(inst, 0), env.type_of(inst)].map(|ty| env.scalar_of(ty));
    let is_packed = |scalar| matches!(scalar, Some(FloatE2M3 | FloatE3M2 | FloatE2M1));
    let is_microscaling = |scalar| is_packed(scalar) || matches!(scalar, Some(FloatUE8M0 | FloatMxInt8));
    match env.op_of(inst) {
        Op::BitcastExtractEXT => {
            env.vulkan(is_packed(to), "Result-12468", "only floats of 4 and 6 bits can be extracted")
        }
        Op::FConvert => env.vulkan(!is_microscaling(to), "OpFConvert-12466", "nothing converts to a microscaling type"),
        _ => {
            let message = "a microscaling type does not convert to or from an integer";
            env.vulkan(!is_microscaling(from) && !is_microscaling(to), "OpConvertFToU-12465", message)
        }
    }
}

fn texel_pointer(env: Env, inst: Value) -> Checked {
    use ImageFormat::*;
    let Some(image) = env.image_of(inst) else { return Ok(()) };
    let is_vector = env.op_of(env.pointee(inst)) == Op::TypeVector;
    let is_in_heap = env
        .id_at(inst, 0)
        .and_then(|image| env.id_at(env.uncopied(image), 0))
        .is_some_and(|it| env.pointer_parts(it).is_none());
    let vuid = if is_in_heap { "OpUntypedImageTexelPointerEXT-11416" } else { "OpImageTexelPointer-04658" };
    let message = "an atomic operation on a texel needs the format r32f, r32i, r32ui, r64i or r64ui";
    env.vulkan(is_vector || matches!(image.format, R32f | R32i | R32ui | R64i | R64ui), vuid, message)
}

/// A texture of weights, or one that blocks are matched in, is stored in a form that only those operations read.
fn ordinary_image(env: Env, inst: Value) -> Checked {
    use Op::*;
    let is_processing = matches!(
        env.op_of(inst),
        ImageSampleWeightedQCOM
            | ImageBoxFilterQCOM
            | ImageBlockMatchSSDQCOM
            | ImageBlockMatchSADQCOM
            | ImageBlockMatchWindowSSDQCOM
            | ImageBlockMatchWindowSADQCOM
            | ImageBlockMatchGatherSSDQCOM
            | ImageBlockMatchGatherSADQCOM
    );
    let is_derived = |value| matches!(env.op_of(value), Image | SampledImage | CopyObject | Load);
    let sources = std::iter::successors(env.id_at(inst, 0), |&value| is_derived(value).then(|| env.id_at(value, 0))?);
    let is_special = sources.last().is_some_and(|pointer| {
        [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM]
            .into_iter()
            .any(|it| env.is_decorated(pointer, it))
    });
    env.spirv(
        is_processing || !is_special,
        "a texture that serves for weights or block matching cannot be used in another way",
    )
}

fn image_query(env: Env, inst: Value) -> Checked {
    ordinary_image(env, inst)?;
    let Some(image) = env.image_of(inst) else { return Ok(()) };
    let asks_for_levels = !matches!(env.op_of(inst), Op::ImageQuerySize | Op::ImageQuerySamples);
    env.vulkan(image.is_sampled || !asks_for_levels, "OpImageQuerySizeLod-04659", "a storage image has no levels")?;
    let pointer = env.id_at(inst, 0).and_then(|image| env.id_at(image, 0));
    let is_tile = pointer.is_some_and(|pointer| env.storage_class(pointer) == Some(StorageClass::TileAttachmentQCOM));
    env.vulkan(!is_tile, "TileAttachmentQCOM-10697", "a tile attachment cannot be queried")
}

fn image_access(env: Env, inst: Value) -> Checked {
    ordinary_image(env, inst)?;
    let Some(image) = env.image_of(inst) else { return Ok(()) };
    let (op, mask) = (env.op_of(inst), env.image_operands(inst));
    let texel = Numeric::of(env.module, image.component).map(|texel| texel.class);
    let is_signed = |class| class == Class::Signed;
    let agrees =
        texel_of(image.format).zip(texel).is_none_or(|((format, _), texel)| is_signed(format) == is_signed(texel));
    let extends = mask.intersects(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND);
    let message = "this accesses an image whose format and element type differ in signedness";
    env.vulkan(agrees || extends, "Image-04965", message)?;
    let has_offset =
        mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS);
    env.vulkan(image.is_sampled || !has_offset, "Offset-04865", "an access to a storage image cannot have an offset")?;
    let compares = opcodes::has(op, Traits::DREF);
    env.vulkan(
        !compares || image.dim != Dim::Dim3D,
        "OpImage-04777",
        "a 3D texture cannot be sampled with a comparison",
    )?;
    let is_constant = env.field(inst, Field::Component).is_none_or(|component| env.is_any_constant(component));
    env.vulkan(is_constant, "OpImageGather-04664", "the component to gather must be a constant")?;
    if matches!(op, Op::ImageRead | Op::ImageSparseRead) {
        let texel = if op == Op::ImageRead { env.type_of(inst) } else { env.part_type(env.type_of(inst), 1) };
        env.vulkan(env.part_count(texel) == Some(4), "Result-04780", "a read of an image must give four components")?;
        let is_here = image.dim != Dim::DimSubpassData
            || env.field(inst, Field::Coordinate).is_some_and(|at| env.is_constant(at));
        env.vulkan(is_here, "SubpassData-04660", "a subpass input can be read only at the fragment's own place")?;
    }
    Ok(())
}

fn atomic(env: Env, inst: Value) -> Checked {
    use StorageClass::*;
    let Some(pointer) = env.id_at(inst, 0) else { return Ok(()) };
    let is_shared = matches!(
        env.storage_class(pointer),
        Some(
            Uniform
                | Workgroup
                | Image
                | StorageBuffer
                | PhysicalStorageBuffer
                | TaskPayloadWorkgroupEXT
                | AtomicCounter
        )
    );
    let message = "an atomic operation needs memory that invocations share: a buffer, an image or a shared variable";
    env.both(is_shared, "None-04686", message)?;
    if env.op_of(inst) != Op::AtomicLoad {
        check_writable(env, pointer, env.storage_class(pointer))?;
    }
    let message = "through a device address, a row-major matrix can only be loaded and stored";
    env.vulkan(!is_in_addressed_rows(env.module, pointer), "PhysicalStorageBuffer64-04709", message)?;
    let is_narrow = env.scalar_of(env.pointee(pointer)).is_some_and(|scalar| scalar.is_integer() && scalar.bits() < 32);
    env.spirv(!is_narrow, "an atomic operation on an integer needs 32 or 64 bits")
}

/// Whether a device address leads into a row-major matrix.
fn is_in_addressed_rows(module: &Module, mut pointer: Value) -> bool {
    while let (Op::AccessChain, Some(base)) = (module.op_of(pointer), module.id_at(pointer, 0))
        && module.storage_class(base) == Some(StorageClass::PhysicalStorageBuffer)
    {
        let mut ty = module.pointee(base);
        for index in module.id_operands(pointer).skip(1).map(|index| module.constant_u32(index)) {
            let is_rows = |it: &ir::Decoration| it.member == index && it.number == Decoration::RowMajor as u32;
            if module.decorations_of(ty).iter().any(is_rows) {
                return true;
            }
            ty = module.part_type(ty, index.unwrap_or(0));
        }
        pointer = module.uncopied(base);
    }
    false
}

fn subgroup(env: Env, inst: Value) -> Checked {
    let is_constant = |field| env.field(inst, field).is_none_or(|operand| env.is_any_constant(operand));
    let operation = env
        .op_of(inst)
        .entry()
        .position(Field::Operation)
        .and_then(|at| GroupOperation::from_u32(env.literal_at(inst, at)?));
    match env.op_of(inst) {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast if env.is_before(SpirvVersion::V1_5) => {
            let is_constant = env.id_at(inst, 2).is_some_and(|lane| env.is_any_constant(lane));
            env.spirv(is_constant, "before SPIR-V 1.5, the invocation to broadcast from must be a constant")
        }
        Op::GroupNonUniformQuadSwap => {
            env.spirv(is_constant(Field::Direction), "the direction of a swap must be a constant")
        }
        Op::GroupNonUniformBallotBitCount => {
            use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
            let exists = matches!(operation, Some(Reduce | InclusiveScan | ExclusiveScan));
            env.vulkan(
                exists,
                "OpGroupNonUniformBallotBitCount-04685",
                "the bits of a ballot cannot be counted in this way",
            )
        }
        op if op == Op::GroupNonUniformRotateKHR || operation == Some(GroupOperation::ClusteredReduce) => {
            let size = env.field(inst, Field::ClusterSize).and_then(|size| env.constant_u32(size));
            let holds = is_constant(Field::ClusterSize) && size.is_none_or(u32::is_power_of_two);
            env.spirv(holds, "the size of a cluster must be a constant power of two")
        }
        _ => Ok(()),
    }
}

/// Arm's layouts have blocks of 4 rows by 16 bytes. Their stride is the number of blocks that are interleaved.
fn interleaved_blocks(env: Env, inst: Value) -> Checked {
    use spirv::CooperativeMatrixLayout::{
        ColumnBlockedInterleavedARM as ByColumns, RowBlockedInterleavedARM as ByRows,
    };
    let layout = env.field(inst, Field::MemoryLayout).and_then(|layout| env.constant_u32(layout));
    let Some(layout @ (ByRows | ByColumns)) = layout.and_then(spirv::CooperativeMatrixLayout::from_u32) else {
        return Ok(());
    };
    let stride = env.field(inst, Field::Stride).filter(|&stride| env.has(stride, InstFlags::GLOBAL));
    // A specialization constant may be any of them.
    let blocks =
        stride.map(|stride| env.constant_u32(stride).unwrap_or(1)).filter(|blocks| matches!(blocks, 1 | 2 | 4));
    env.spirv(blocks.is_some(), "the stride of a blocked, interleaved layout must be a constant 1, 2 or 4")?;
    let matrix = env.type_of(env.field(inst, Field::Object).unwrap_or(inst));
    let bits = env.id_at(matrix, 0).and_then(|component| env.scalar_of(component)).map_or(32, Scalar::bits);
    let (down, across) = if layout == ByRows { (None, blocks) } else { (blocks, None) };
    let (rows, columns) = (4 * down.unwrap_or(1), 128 / bits * across.unwrap_or(1));
    let fits =
        |at, unit| env.id_at(matrix, at).and_then(|size| env.constant_u32(size)).is_none_or(|size| size % unit == 0);
    let message =
        format!("with this layout and stride, a matrix needs a multiple of {rows} rows and of {columns} columns");
    env.spirv(fits(2, rows) && fits(3, columns), &message)
}

fn cooperative_memory(env: Env, inst: Value, field: Field) -> Checked {
    use StorageClass::*;
    let Some(pointer) = env.field(inst, field) else { return Ok(()) };
    let is_shared = matches!(env.storage_class(pointer), Some(Workgroup | StorageBuffer | PhysicalStorageBuffer));
    env.both(is_shared, "Pointer-08973", "a cooperative type needs memory in a storage buffer or a shared variable")?;
    let element = env.innermost(env.pointee(pointer));
    let is_by_tensor =
        matches!(env.op_of(inst), Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV);
    let is_number = Numeric::of(env.module, element).is_some_and(|it| it.class != Class::Bool);
    let is_untyped = env.pointer_parts(pointer).is_none() || env.has(element, InstFlags::BLOCK);
    env.spirv(
        is_number || is_by_tensor || is_untyped,
        "the memory of a cooperative type must be an array of numbers or of their vectors",
    )
}
