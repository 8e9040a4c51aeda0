//! What a variable of each storage class may hold.

use spirv::{Decoration, Dim, Op, StorageClass};

use super::fault::{Checked, Env, Fault};
use super::types::{Contents, Summaries};
use crate::ir::{InstFlags, Value};

/// Does nothing for a value that is no variable.
pub fn check(env: Env, types: &Summaries, variable: Value) -> Checked {
    let Some(class) = (env.op_of(variable) == Op::Variable).then(|| env.storage_class(variable)).flatten() else {
        return Ok(());
    };
    let ty = env.pointee(variable);
    check_class(env, variable, class)?;
    check_contents(env, types, ty, class)?;
    match class {
        StorageClass::Input | StorageClass::Output => check_stage_data(env, types, variable),
        StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
            check_buffer(env, types, ty, class)?;
            check_binding(env, variable, class)
        }
        StorageClass::UniformConstant | StorageClass::TileAttachmentQCOM | StorageClass::TileImageEXT => {
            check_descriptor(env, types, ty, class)?;
            check_binding(env, variable, class)
        }
        _ => Ok(()),
    }
}

fn check_class(env: Env, variable: Value, class: StorageClass) -> Checked {
    use StorageClass::*;
    let exists = !matches!(class, AtomicCounter | CrossWorkgroup | Generic);
    env.vulkan(exists, "None-04643", "Vulkan does not have the storage class of this variable")?;
    env.spirv(!matches!(class, PhysicalStorageBuffer | Image), "no variable can have this storage class")?;
    let Some(initializer) = env.id_at(variable, 1) else { return Ok(()) };
    let may_have_one = matches!(class, Output | Private | Function | Workgroup);
    env.vulkan(may_have_one, "OpVariable-04651", "this variable cannot have an initial value")?;
    let is_zero = class != Workgroup || env.op_of(initializer) == Op::ConstantNull;
    env.vulkan(is_zero, "OpVariable-04734", "shared memory can start only as zeros")
}

fn check_contents(env: Env, types: &Summaries, ty: Value, class: StorageClass) -> Checked {
    use StorageClass::*;
    let contents = types.of(ty).contents;
    let is_own = matches!(class, Function | Private);
    let holds_resource = contents.contains(Contents::DESCRIPTOR) || env.has(ty, InstFlags::RESOURCE);
    // Inline SPIR-V may keep a pointer to a buffer, and so may a block keep the descriptors of a heap.
    let may_hold = matches!(class, UniformConstant | TileAttachmentQCOM | TileImageEXT)
        || is_own && !env.has(ty, InstFlags::RESOURCE)
        || is_own && env.has_pointer_values
        || env.has(env.innermost(ty), InstFlags::BLOCK) && matches!(class, Uniform | StorageBuffer);
    env.both(!holds_resource || may_hold, "OpTypeImage-06924", "a resource cannot be kept in this kind of variable")?;
    env.spirv(
        is_own || !contents.contains(Contents::STATEFUL),
        "only a local or static variable can hold a ray query or a hit object",
    )?;
    env.spirv(
        is_own || !contents.contains(Contents::COOPERATIVE_MATRIX),
        "only a local or static variable can hold a cooperative matrix",
    )?;
    let is_buffer = matches!(class, Uniform | StorageBuffer | ShaderRecordBufferKHR);
    let may_be_unsized = is_buffer || matches!(class, UniformConstant | TileAttachmentQCOM);
    let message = "only a buffer or an array of resources can be without a size";
    env.vulkan(may_be_unsized || !contents.contains(Contents::RUNTIME_ARRAY), "OpTypeRuntimeArray-04680", message)?;
    let may_be_long = is_own || is_buffer || matches!(class, Workgroup | PushConstant);
    let message = "this kind of variable cannot hold a vector of more than four components";
    env.vulkan(may_be_long || !contents.contains(Contents::LONG_VECTOR), "Type-12297", message)
}

fn check_stage_data(env: Env, types: &Summaries, variable: Value) -> Checked {
    let ty = env.pointee(variable);
    let is_builtin =
        env.is_decorated(variable, Decoration::BuiltIn) || env.is_decorated(env.innermost(ty), Decoration::BuiltIn);
    let message = "a stage's input or output cannot hold a boolean";
    env.both(is_builtin || !types.holds(ty, Contents::BOOL), "Input-07290", message)?;
    env.vulkan(
        !types.holds(ty, Contents::POINTER),
        "Input-09557",
        "a stage's input or output cannot hold a device address",
    )?;
    let vuid = if types.of(ty).align == 1 { "OpTypeFloat-10823" } else { "OpTypeFloat-10370" };
    env.vulkan(
        !types.holds(ty, Contents::ENCODED_FLOAT),
        vuid,
        "a stage's input or output cannot hold this kind of float",
    )
}

fn check_buffer(env: Env, types: &Summaries, ty: Value, class: StorageClass) -> Checked {
    let is_array = matches!(env.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray);
    let block = if is_array { env.part_type(ty, 0) } else { ty };
    if class == StorageClass::PushConstant {
        env.vulkan(env.op_of(ty) == Op::TypeStruct, "PushConstant-06808", "push constants must be one block")?;
    }
    let message = "a buffer must be a block, or an array of blocks with one dimension";
    env.vulkan(env.op_of(block) == Op::TypeStruct, "Uniform-06807", message)?;
    let is_block = env.is_decorated(block, Decoration::Block);
    match class {
        StorageClass::Uniform => {
            env.vulkan(is_block || env.is_decorated(block, Decoration::BufferBlock), "Uniform-06676", message)?
        }
        _ => env.vulkan(is_block, "PushConstant-06675", message)?,
    }
    env.spirv(!types.holds(block, Contents::BOOL), "a buffer cannot hold a boolean")?;
    let is_laid_out = !types.holds(env.innermost(ty), Contents::NOT_LAID_OUT);
    env.both(is_laid_out, "None-10684", "a member of this buffer has no offset or no stride")
}

fn check_descriptor(env: Env, types: &Summaries, ty: Value, class: StorageClass) -> Checked {
    let is_array = matches!(env.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray);
    let element = if is_array { env.part_type(ty, 0) } else { ty };
    let is_descriptor = types.holds(element, Contents::DESCRIPTOR)
        && !matches!(env.op_of(element), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
    let message = "a uniform outside a block must be a resource, or an array of resources with one dimension";
    env.vulkan(is_descriptor, "UniformConstant-04655", message)?;
    let dim = env.image_type(element).map(|image| image.dim);
    let is_tile = class == StorageClass::TileImageEXT;
    env.both(
        is_tile == (dim == Some(Dim::DimTileImageDataEXT)),
        "None-08724",
        "a tile image needs the storage `tileImageEXT`, which nothing else may have",
    )?;
    let is_flat = class != StorageClass::TileAttachmentQCOM || dim == Some(Dim::Dim2D);
    env.both(is_flat, "OpTypeImage-10693", "a tile attachment must be an image with two dimensions")
}

fn check_binding(env: Env, variable: Value, class: StorageClass) -> Checked {
    let is_bound = [Decoration::DescriptorSet, Decoration::Binding].iter().all(|&it| env.is_decorated(variable, it));
    let vuid = match class {
        StorageClass::PushConstant | StorageClass::TileImageEXT => return Ok(()),
        StorageClass::TileAttachmentQCOM => "TileAttachmentQCOM-10695",
        _ => "UniformConstant-06677",
    };
    env.vulkan(is_bound, vuid, "this resource has no set or no binding")
        .map_err(|fault: Fault| fault.help("give it a binding"))
}
