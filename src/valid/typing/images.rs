//! Image instructions.

use spirv::{Dim, ImageOperands, Op, StorageClass};

use super::{Numeric, OPERAND, Operation, RESULT, Typed, memory, numeric, require};
use crate::ir::{ImageType, Value};
use crate::spv::opcodes::{self, Shape, Traits};

const KIND: &str = "does not apply to this kind of image";
const COORDINATE: &str = "has the wrong coordinates";

fn image(it: &Operation, expected: Op) -> Result<ImageType, &'static str> {
    let ty = it.type_at(0)?;
    it.module.image_type(ty).filter(|_| it.module.op_of(ty) == expected).ok_or(OPERAND)
}

fn has_levels(image: ImageType) -> bool {
    matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube) && !image.multisampled
}

/// The coordinates of a texel, where the faces of a cube count as layers.
fn texel_coordinates(image: ImageType) -> u32 {
    image.plane_coordinates() + u32::from(image.arrayed && image.dim != Dim::DimCube)
}

pub fn handle(it: &Operation) -> Typed {
    let (module, result) = (it.module, it.result()?);
    let combines =
        |combined, image| module.op_of(combined) == Op::TypeSampledImage && module.part_type(combined, 0) == image;
    match it.op {
        Op::SampledImage => {
            let [image, sampler] = it.types()?;
            require(combines(result, image) && module.op_of(sampler) == Op::TypeSampler, OPERAND)
        }
        Op::Image => require(combines(it.type_at(0)?, result), OPERAND),
        // The IR names the image itself, and the emitter writes the pointer that it was loaded from.
        _ => {
            let ([_, coordinate, sample], image) = (it.types()?, image(it, Op::TypeImage)?);
            require(module.op_of(module.uncopied(it.id_at(0)?)) == Op::Load && it.fits(sample, Shape::Int), OPERAND)?;
            let coordinate = it.numeric(coordinate)?;
            require(coordinate.is_integer() && coordinate.components() == Some(texel_coordinates(image)), COORDINATE)?;
            let (class, texel) = memory::pointer(it, result)?;
            let is_texel = texel.is_some_and(|ty| ty == image.component || module.op_of(ty) == Op::TypeVector);
            require(class == StorageClass::Image as u32 && is_texel, RESULT)
        }
    }
}

pub fn query(it: &Operation) -> Typed {
    let image = image(it, if it.op == Op::ImageQueryLod { Op::TypeSampledImage } else { Op::TypeImage })?;
    let result = it.numeric(it.result()?)?;
    let extents = if image.dim == Dim::DimCube { 2 } else { image.plane_coordinates() } + u32::from(image.arrayed);
    let (applies, count) = match it.op {
        Op::ImageQuerySize => (!(has_levels(image) && image.is_sampled) && image.dim != Dim::DimSubpassData, extents),
        Op::ImageQuerySizeLod => (has_levels(image) && it.fits(it.type_at(1)?, Shape::Int), extents),
        Op::ImageQueryLevels => (has_levels(image), 1),
        Op::ImageQuerySamples => (image.multisampled && image.dim == Dim::Dim2D, 1),
        _ => {
            let coordinate = it.numeric(it.type_at(1)?)?;
            require(coordinate.is_float() && coordinate.components() >= Some(image.plane_coordinates()), COORDINATE)?;
            (has_levels(image), 2)
        }
    };
    require(applies, KIND)?;
    require(result.components() == Some(count) && result.is_float() == (it.op == Op::ImageQueryLod), RESULT)
}

pub fn access(it: &Operation, inst: Value) -> Typed {
    let has = |traits| opcodes::has(it.op, traits);
    let samples = has(Traits::DERIVATIVE | Traits::EXPLICIT_LOD | Traits::GATHER);
    let fetches = matches!(it.op, Op::ImageFetch | Op::ImageSparseFetch);
    let image = image(it, if samples { Op::TypeSampledImage } else { Op::TypeImage })?;
    let applies = match image.dim {
        _ if samples && image.multisampled => false,
        dim if has(Traits::GATHER) => matches!(dim, Dim::Dim2D | Dim::DimCube | Dim::DimRect),
        dim if has(Traits::PROJECTIVE) => !image.arrayed && !matches!(dim, Dim::DimCube | Dim::DimBuffer),
        dim if samples => dim != Dim::DimBuffer,
        dim if fetches => image.is_sampled && dim != Dim::DimCube,
        Dim::DimSubpassData => it.op == Op::ImageRead,
        _ => !image.is_sampled,
    };
    require(applies, KIND)?;
    let needed = match samples || fetches {
        true => image.plane_coordinates() + u32::from(image.arrayed) + u32::from(has(Traits::PROJECTIVE)),
        false => texel_coordinates(image),
    };
    let coordinate = it.numeric(it.type_at(1)?)?;
    require(coordinate.is_float() == samples && coordinate.components() >= Some(needed), COORDINATE)?;
    if has(Traits::DREF | Traits::GATHER) {
        require(it.fits(it.type_at(2)?, if has(Traits::DREF) { Shape::F32(1) } else { Shape::I32(1) }), OPERAND)?;
    }
    let mut texel = if it.op == Op::ImageWrite { it.type_at(2)? } else { it.result()? };
    if has(Traits::SPARSE) {
        require(it.module.part_count(texel) == Some(2) && it.fits(it.module.part_type(texel, 0), Shape::Int), RESULT)?;
        texel = it.module.part_type(texel, 1);
    }
    let count = if has(Traits::DREF) && !has(Traits::GATHER) { 1 } else { 4 };
    require(!(samples || fetches) || it.numeric(texel)?.components() == Some(count), RESULT)?;
    require(numeric::component(it.module, texel) == image.component, "has the wrong texel type")?;
    optional_operands(it, inst, image, samples)
}

fn optional_operands(it: &Operation, inst: Value, image: ImageType, samples: bool) -> Typed {
    use ImageOperands as O;
    let (module, mask) = (it.module, it.module.image_operands(inst));
    let has = |traits| opcodes::has(it.op, traits);
    let count = |bits: O| (mask & bits).bits().count_ones();
    let combines = count(O::BIAS | O::LOD | O::GRAD) <= 1
        && count(O::OFFSET | O::CONST_OFFSET | O::CONST_OFFSETS | O::OFFSETS) <= 1
        && (!has(Traits::EXPLICIT_LOD) || count(O::LOD | O::GRAD) == 1)
        && mask.contains(O::SAMPLE) == image.multisampled;
    require(combines, "has image operands that do not go together")?;
    for bit in mask.iter() {
        let Some(operand) = module.image_operand(inst, bit) else { continue };
        let given = Numeric::of(module, module.type_of(operand));
        let is =
            |floats: bool, count| given.is_some_and(|it| it.is_float() == floats && it.components() == Some(count));
        let is_offset = image.dim != Dim::DimCube && is(false, image.plane_coordinates());
        let holds = match bit {
            O::BIAS => has(Traits::DERIVATIVE | Traits::GATHER) && has_levels(image) && is(true, 1),
            O::LOD => !has(Traits::DERIVATIVE) && has_levels(image) && is(samples, 1),
            O::GRAD => has(Traits::EXPLICIT_LOD) && is(true, image.plane_coordinates()),
            O::OFFSET => is_offset,
            O::CONST_OFFSET => is_offset && module.is_any_constant(operand),
            O::CONST_OFFSETS => {
                has(Traits::GATHER)
                    && module.is_any_constant(operand)
                    && module.part_count(module.type_of(operand)) == Some(4)
            }
            O::SAMPLE => is(false, 1),
            O::MIN_LOD => (has(Traits::DERIVATIVE) || mask.contains(O::GRAD)) && has_levels(image) && is(true, 1),
            _ => true,
        };
        require(holds, "has an image operand that does not fit")?;
    }
    Ok(())
}
