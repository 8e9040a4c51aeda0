//! The `sparse` family's read of a storage image.

use ash::vk::DescriptorType;

use crate::Case;
use crate::program::sampling::{Level, Lookup};
use crate::program::sparse::{IS_RESIDENT, Read};
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Expr, Program, Type};
use crate::suite::variant::Variant;
use crate::test::{Check, Format, Image, Pipeline, Resource, Scalar, Test};

/// The rows of the image.
const TEXELS: [[u32; 3]; 2] = [[11, 12, 13], [21, 22, 23]];

pub(super) fn cases() -> impl Iterator<Item = Case> {
    Variant::all().map(|variant| variant.case("sparse", "storage", |variant, _| test(variant)))
}

/// Each invocation copies one texel, or gives 0 if that is said to lack memory.
fn test(variant: Variant) -> Test {
    let (format, mut program) = (Format::named("R32_UINT"), Program::compute([6, 1, 1]));
    let ty = TextureType::new(Shape::Flat, Scalar::U32, Usage::Storage(Some(format), Access::Read));
    let (main, index) = (&mut program.main, Expr::local_index());
    let (texel, status) = (main.unset("texel", &ty.texel()), main.unset("status", &Type::UINT));
    let lookup = Lookup::new(Expr::join([&index % 3u32, &index / 3u32]).to(Scalar::I32), Level::Implicit);
    main.run(ty.bind("image", 0).read_sparse(Read::Load, &lookup, &texel, &status));
    let result = Expr::buffer("results", &Type::UINT, 1, Access::Write).at(index);
    main.assign(result, IS_RESIDENT.of([status]).choose(texel.part(0), 0u32));

    let mut test = Test::default();
    let image = Resource::image("image", format, Image::flat(3, 2), bytemuck::bytes_of(&TEXELS).into());
    let [image, results] = [image, Resource::buffer("results", &[0u32; 6])].map(|it| test.add_resource(it));
    let pipeline = Pipeline::compute(test.add_shader(variant.shader(&program)));
    let pipeline = pipeline.bind(0, 0, DescriptorType::STORAGE_IMAGE, image);
    test.dispatch(pipeline.bind(0, 1, DescriptorType::STORAGE_BUFFER, results), [1; 3]);
    test.expect(results, Check::equal(Scalar::U32, TEXELS.concat()));
    test
}
