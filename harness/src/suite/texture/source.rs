//! The shader of a texture test.

use super::queries::OffsetList;
use super::{Operation, SIDE, Spec, Stage};
use crate::program::interface::Varying;
use crate::program::sampling::{Level, Lookup};
use crate::program::sparse::{IS_RESIDENT, Read};
use crate::program::texture::{Texture, TextureType, Usage, sampler, sampler_type};
use crate::program::{Access, Binary, Block, Expr, Program, Type, Uniform};
use crate::test::Scalar;

pub fn program(spec: &Spec, constants: OffsetList) -> Program {
    let (floats, integers) = (|size| Type::vector(Scalar::F32, size), Type::vector(Scalar::I32, 4));
    let fields = [("at", floats(4)), ("lod", Type::FLOAT), ("reference", Type::FLOAT), ("step", floats(2))];
    let fields = fields.into_iter().chain([("first", integers.clone()), ("second", integers)]);
    let queries = Type::structure("Query", fields).array(SIDE * SIDE);
    let texel = Type::vector(spec.texels.scalar(), 4);

    let is_compute = spec.stage == Stage::Compute;
    let mut program =
        if is_compute { Program::compute([SIDE as u32, SIDE as u32, 1]) } else { Program::new(spec.stage) };
    let main = &mut program.main;
    let (index, result) = if is_compute {
        (Expr::local_index(), Expr::buffer("results", &texel, 3, Access::ReadWrite).at(Expr::local_index()))
    } else {
        let quad = main.local("quad", Expr::pixel() / 2);
        (quad.part(1) * SIDE as i32 + quad.part(0), Expr::output("result", texel.clone(), Varying::at(0)))
    };
    let query = main.local("query", Expr::declared("queries", queries, Uniform { binding: 0 }).at(index));
    let at = main.local("at", query.member("at"));
    if spec.operation.needs_derivatives() {
        // Only the first pixel of a quad is checked; the others give it its derivatives.
        let axes = &"xy"[..spec.shape.dimensions().min(2)];
        let step = (Expr::pixel() & 1).to(Scalar::F32) * query.member("step");
        main.update(at.swizzle(axes), Binary::Add, step.swizzle(axes));
    }
    let at = at.swizzle(&"xyzw"[..spec.shape.coordinates()]);
    let answer = read(main, spec, &query, at, offsets(spec, &query, constants));
    main.assign(result, answer.convert(&texel));
    program
}

fn offsets(spec: &Spec, query: &Expr, constants: OffsetList) -> Vec<Expr> {
    let offset = |index: usize| match spec.offsets.constant {
        true => Expr::join(constants[index][..spec.shape.dimensions()].iter().copied()),
        false => query.member(["first", "second"][index / 2]).swizzle(["xy", "zw"][index % 2]),
    };
    (0..spec.offsets.count).map(offset).collect()
}

fn read(block: &mut Block, spec: &Spec, query: &Expr, at: Expr, offsets: Vec<Expr>) -> Expr {
    let compares = spec.operation.compares();
    let ty = TextureType::new(spec.shape, spec.texels.scalar(), Usage::Sampled);
    let ty = TextureType { compares, channels: if compares { 1 } else { 4 }, ..ty };
    let texture = ty.bind("image", 1).with_sampler(sampler("lookup", sampler_type(compares), 2));
    let lod = query.member("lod");
    let gradient = |axis: usize| {
        let part = |index| if index == axis { query.member("step").part(axis) } else { 0f32.into() };
        Expr::join((0..spec.shape.dimensions()).map(part))
    };
    let level = match spec.operation {
        Operation::Load => Level::Explicit(lod.to(Scalar::I32)),
        Operation::Bias => Level::Bias(lod.clone()),
        Operation::Level | Operation::Linear => Level::Explicit(lod.clone()),
        Operation::Gradient => Level::Gradients([gradient(0), gradient(1)]),
        Operation::CompareLevelZero => Level::Zero,
        _ => Level::Implicit,
    };
    let at = if spec.operation == Operation::Load { at.to(Scalar::I32) } else { at };
    let lookup = Lookup { reference: compares.then(|| query.member("reference")), offsets, ..Lookup::new(at, level) };
    // The compute shaders try the forms without a channel.
    let red = (spec.stage != Stage::Compute).then_some(0);
    match spec.operation {
        operation if spec.is_sparse => read_sparse(block, operation, &texture, &lookup),
        Operation::Load => texture.load(&lookup.at, Some(lod.to(Scalar::I32)), lookup.offsets.first().cloned()),
        Operation::Gather(0) | Operation::GatherCompare => texture.gather(red, &lookup),
        Operation::Gather(channel) => texture.gather(Some(channel), &lookup),
        Operation::Projected => texture.sample(&Lookup { at: &lookup.at * 2f32, divisor: Some(2f32.into()), ..lookup }),
        _ => texture.sample(&lookup),
    }
}

/// A read that is said to lack memory gives -1.
fn read_sparse(block: &mut Block, operation: Operation, texture: &Texture, lookup: &Lookup) -> Expr {
    let (read, ty) = match operation {
        Operation::Gather(channel) => (Read::Gather(channel), texture.ty.texel()),
        Operation::GatherCompare => (Read::Gather(0), Type::vector(Scalar::F32, 4)),
        Operation::Load => (Read::Load, texture.ty.texel()),
        _ => (Read::Sample, texture.ty.texel()),
    };
    let (texel, status) = (block.unset("texel", &ty), block.unset("status", &Type::UINT));
    block.run(texture.read_sparse(read, lookup, &texel, &status));
    IS_RESIDENT.of([status]).choose(texel, Expr::filled(&ty, -1))
}
