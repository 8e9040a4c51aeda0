//! What each type holds and how much room it takes, and the rules for declaring types.

use spirv::{Capability, Decoration, Dim, ImageFormat, Op, Scope};

use super::decorations::number;
use super::fault::{Checked, Env, Fault};
use super::needs::Needs;
use super::stages::Stages;
use super::typing::{Class, Numeric};
use crate::base::HashMap;
use crate::diag::Code;
use crate::ir::{ImageType, InstFlags, Module, Value};
use crate::target::SpirvVersion;

// SPIR-V's universal limits.
const MAX_MEMBERS: usize = 16_383;
const MAX_STRUCT_DEPTH: u32 = 255;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Contents: u16 {
        const BOOL = 1 << 0;
        /// An integer or a double.
        const NOT_INTERPOLATED = 1 << 1;
        const ENCODED_FLOAT = 1 << 2;
        const LONG_VECTOR = 1 << 3;
        const COOPERATIVE_MATRIX = 1 << 4;
        const RUNTIME_ARRAY = 1 << 5;
        const POINTER = 1 << 6;
        /// An image, a sampler, an acceleration structure or a tensor.
        const DESCRIPTOR = 1 << 7;
        /// A ray query or a hit object.
        const STATEFUL = 1 << 8;
        const BLOCK = 1 << 9;
        /// A member without an offset, or an array without a stride.
        const NOT_LAID_OUT = 1 << 10;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub contents: Contents,
    /// As a stage's input or output.
    pub locations: u32,
    /// The bytes from its start to the end of its last scalar, by its decorations. A length that is not known counts as 0.
    pub size: u64,
    /// The bytes of its widest scalar.
    pub align: u32,
    /// The structures within one another.
    depth: u32,
}

pub struct Summaries(HashMap<Value, Summary>);

impl Summaries {
    pub fn new() -> Self {
        Self(HashMap::with_capacity_and_hasher(56, Default::default()))
    }

    pub fn of(&self, ty: Value) -> Summary {
        self.0.get(&ty).copied().unwrap_or_default()
    }

    pub fn holds(&self, ty: Value, contents: Contents) -> bool {
        self.of(ty).contents.intersects(contents)
    }

    /// The parts of the type must have been added.
    pub fn add(&mut self, module: &Module, ty: Value) {
        let leaf = |contents, bytes| Summary { contents, locations: 1, size: u64::from(bytes), align: bytes, depth: 0 };
        let summary = match module.op_of(ty) {
            Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.repeated(module, ty),
            Op::TypeStruct => self.structure(module, ty),
            Op::TypePointer | Op::TypeUntypedPointerKHR => leaf(Contents::POINTER, 8),
            Op::TypeRayQueryKHR | Op::TypeHitObjectNV | Op::TypeHitObjectEXT => leaf(Contents::STATEFUL, 0),
            Op::TypeImage
            | Op::TypeSampler
            | Op::TypeSampledImage
            | Op::TypeAccelerationStructureKHR
            | Op::TypeTensorARM => leaf(Contents::DESCRIPTOR, 0),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => leaf(Contents::COOPERATIVE_MATRIX, 0),
            _ => Numeric::of(module, ty).map_or(leaf(Contents::empty(), 0), summarize_numeric),
        };
        self.0.insert(ty, summary);
    }

    fn repeated(&self, module: &Module, ty: Value) -> Summary {
        let (mut summary, count) = (self.of(module.part_type(ty, 0)), module.part_count(ty));
        let stride = number(module, ty, None, Decoration::ArrayStride);
        summary.locations = summary.locations.saturating_mul(count.unwrap_or(1));
        let steps =
            |count: u32| u64::from(count.saturating_sub(1)).saturating_mul(stride.map_or(summary.size, u64::from));
        summary.size = count.map_or(0, |count| steps(count).saturating_add(summary.size));
        if module.op_of(ty) == Op::TypeRuntimeArray {
            summary.contents |= Contents::RUNTIME_ARRAY;
        }
        if module.op_of(ty) != Op::TypeMatrix && stride.is_none() {
            summary.contents |= Contents::NOT_LAID_OUT;
        }
        summary
    }

    fn structure(&self, module: &Module, ty: Value) -> Summary {
        let mut whole = Summary::default();
        whole.contents.set(Contents::BLOCK, module.has(ty, InstFlags::BLOCK));
        for (member, offset) in module.id_operands(ty).zip(offsets(module, ty)) {
            let part = self.of(member);
            whole.contents |= part.contents;
            whole.contents |= if offset.is_none() { Contents::NOT_LAID_OUT } else { Contents::empty() };
            whole.locations = whole.locations.saturating_add(part.locations);
            whole.size = whole.size.max(offset.map_or(whole.size, u64::from).saturating_add(part.size));
            (whole.align, whole.depth) = (whole.align.max(part.align), whole.depth.max(part.depth));
        }
        Summary { depth: whole.depth + 1, ..whole }
    }
}

fn summarize_numeric(it: Numeric) -> Summary {
    let (count, align) = (it.components().unwrap_or(0), it.bits.div_ceil(8));
    let mut contents = match it.class {
        Class::Bool => Contents::BOOL,
        Class::EncodedFloat => Contents::ENCODED_FLOAT,
        Class::Float if it.bits < 64 => Contents::empty(),
        _ => Contents::NOT_INTERPOLATED,
    };
    contents.set(Contents::LONG_VECTOR, count > 4);
    let size = u64::from(count) * u64::from(align);
    Summary { contents, locations: if size > 16 { 2 } else { 1 }, size, align, depth: 0 }
}

/// The `Offset` of each member of a structure.
pub fn offsets(module: &Module, structure: Value) -> Vec<Option<u32>> {
    let mut offsets = vec![None; module.operands(structure).len()];
    for decoration in module.decorations_of(structure).iter().filter(|it| it.number == Decoration::Offset as u32) {
        if let Some(offset) = decoration.member.and_then(|member| offsets.get_mut(member as usize)) {
            *offset = decoration.operands.first().and_then(|operand| operand.literal());
        }
    }
    offsets
}

/// Does nothing for a global that is no type.
pub fn check(env: Env, types: &Summaries, needs: &Needs, ty: Value) -> Checked {
    match env.op_of(ty) {
        Op::TypeImage => env.image_type(ty).map_or(Ok(()), |image| check_image(env, image)),
        Op::TypeSampledImage => env.image_type(ty).map_or(Ok(()), |image| {
            let message = "a storage image or a subpass input cannot be combined with a sampler";
            env.both(!image.is_storage, "OpTypeSampledImage-06671", message)?;
            let has_sampler = image.dim != Dim::DimBuffer || env.is_before(SpirvVersion::V1_6);
            env.spirv(has_sampler, "from SPIR-V 1.6 on, a texel buffer cannot be combined with a sampler")
        }),
        Op::TypeArray | Op::TypeRuntimeArray => env.vulkan(
            env.op_of(env.part_type(ty, 0)) != Op::TypeRuntimeArray,
            "OpTypeRuntimeArray-04680",
            "only the outermost dimension of an array can be without a size",
        ),
        Op::TypeStruct => check_structure(env, types, needs, ty),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
            let scope = env.id_at(ty, 1).and_then(|scope| env.constant_u32(scope));
            let holds =
                scope.is_none_or(|scope| matches!(Scope::from_u32(scope), Some(Scope::Subgroup | Scope::Workgroup)));
            env.both(holds, "Scope-12243", "the scope of a cooperative matrix must be a subgroup or a workgroup")?;
            let has_workgroups = env.entry_points.iter().all(|entry| Stages::WORKGROUPS.has(entry.model));
            let message = "a cooperative matrix can span a workgroup only in a stage that has one";
            env.spirv(has_workgroups || scope != Some(Scope::Workgroup as u32), message)?;
            env.spirv(env.part_type(ty, 0) != Value::BOOL, "a cooperative matrix cannot hold booleans")
        }
        _ => Ok(()),
    }
}

/// The class and the bits of the scalars that a format gives to a shader.
pub fn texel_of(format: ImageFormat) -> Option<(Class, u32)> {
    let name = format.entry().name();
    let class = match format {
        ImageFormat::Unknown => return None,
        _ if name.ends_with("ui") => Class::Unsigned,
        _ if name.ends_with('i') => Class::Signed,
        _ => Class::Float,
    };
    Some((class, if matches!(format, ImageFormat::R64i | ImageFormat::R64ui) { 64 } else { 32 }))
}

fn check_image(env: Env, image: ImageType) -> Checked {
    let texel = Numeric::of(env.module, image.component).filter(|it| it.is_scalar());
    let has_texel = texel.is_some_and(|it| it.bits == 32 || it.bits == 64 && it.is_integer());
    env.vulkan(has_texel, "OpTypeImage-04656", "a texel must be made of 32-bit numbers or of 64-bit integers")?;
    env.vulkan(
        image.is_sampled || image.is_storage,
        "OpTypeImage-04657",
        "an image must be for sampling or for storage",
    )?;
    env.vulkan(image.dim != Dim::DimRect, "OpTypeImage-09638", "Vulkan has no rectangle textures").map_err(
        |fault| fault.help("use a 2D texture, with `texelFetch` or a sampler that has unnormalized coordinates"),
    )?;
    if image.dim == Dim::DimSubpassData {
        env.vulkan(
            !image.arrayed && image.is_storage,
            "OpTypeImage-06214",
            "a subpass input has no layers and no sampler",
        )?;
        env.spirv(image.format == ImageFormat::Unknown, "a subpass input has no format")?;
    }
    // HLSL may declare a format of the other signedness, which is valid until a texel is read or written.
    let agrees = texel_of(image.format).zip(texel);
    let agrees = agrees.is_none_or(|((class, bits), it)| (class == Class::Float, bits) == (it.is_float(), it.bits));
    env.vulkan(agrees, "Image-04965", "the format of this image does not suit its element type")
}

fn check_structure(env: Env, types: &Summaries, needs: &Needs, ty: Value) -> Checked {
    let count = env.operands(ty).len();
    let over = |limit| Err(Fault::new(Code::Limit, format!("this passes SPIR-V's limit of {limit}")));
    if count > MAX_MEMBERS {
        return over(format!("{MAX_MEMBERS} members in a structure"));
    } else if types.of(ty).depth == MAX_STRUCT_DEPTH + 1 {
        return over(format!("{MAX_STRUCT_DEPTH} structures within one another"));
    }
    let is_in_heap = env.is_decorated(ty, Decoration::OffsetIdEXT);
    for (index, member) in env.id_operands(ty).enumerate() {
        let is_unsized = env.op_of(member) == Op::TypeRuntimeArray;
        let is_descriptor =
            env.op_of(env.innermost(member)) != Op::TypeStruct && types.holds(member, Contents::DESCRIPTOR);
        let check = || {
            let message = "only the last member of a buffer can be an array without a size";
            let is_last = index + 1 == count && (env.has(ty, InstFlags::BLOCK) || is_in_heap);
            env.vulkan(!is_unsized || is_last, "OpTypeRuntimeArray-04680", message)?;
            let may_hold = !is_descriptor || needs.declares(Capability::DescriptorHeapEXT);
            env.vulkan(may_hold, "None-04667", "Vulkan cannot keep a resource in a structure")?;
            let is_nested = env.has(ty, InstFlags::BLOCK) && types.holds(member, Contents::BLOCK);
            env.spirv(!is_nested, "a block cannot hold another block")
        };
        check().map_err(|fault| fault.or_at(super::decorations::member_span(env.module, ty, index as u32)))?;
    }
    Ok(())
}
