//! The rows of the intrinsics that other components carry out: those of one stage, and Direct3D 9's sampling.

use spirv::GlslStd450Op::{FMax, FMin, InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};

use super::table::Operation::Check;
use super::table::Slot;
use super::table::Slot::{Fixed, Out};
use super::table::{FLOAT, FLOAT3, Intrinsic, NUMBER, OTHER, T, UINT, VOID, row};
use crate::hlsl::check::resources::Legacy::{Biased, Explicit, Gradients, Plain, Projected};
use crate::hlsl::numeric::Base;
use crate::types::Dim;

const INT2: Slot = Fixed(Base::I32, 2);
const OUT: Slot = Out(&NUMBER);
const TRIANGLE: &[Slot] = &[FLOAT3, FLOAT, OUT, OUT, OUT];
const QUAD: &[Slot] = &[Fixed(Base::F32, 4), FLOAT, OUT, OUT, OUT];
const QUAD_2D: &[Slot] = &[Fixed(Base::F32, 4), Fixed(Base::F32, 2), OUT, OUT, OUT];
const SAMPLE: &[Slot] = &[OTHER, NUMBER];
const GRADIENTS: &[Slot] = &[OTHER, NUMBER, NUMBER, NUMBER];

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("SetMeshOutputCounts", &[UINT, UINT], VOID,
        Check(|it, call| it.stage_io().set_mesh_output_counts(call))).since(5),
    row("DispatchMesh", &[UINT, UINT, UINT, OTHER], VOID, Check(|it, call| it.stage_io().dispatch_mesh(call))).since(5),
    row("EvaluateAttributeCentroid", &[T], T, Check(|it, call| it.stage_io().evaluate(InterpolateAtCentroid, call))),
    row("EvaluateAttributeAtCentroid", &[T], T, Check(|it, call| it.stage_io().evaluate(InterpolateAtCentroid, call))),
    row("EvaluateAttributeAtSample", &[T, UINT], T,
        Check(|it, call| it.stage_io().evaluate(InterpolateAtSample, call))),
    row("EvaluateAttributeSnapped", &[T, INT2], T, Check(|it, call| it.stage_io().evaluate(InterpolateAtOffset, call))),
    row("GetAttributeAtVertex", &[T, UINT], T, Check(|it, call| Ok(it.stage_io().attribute_at_vertex(call)))).since(1),
    row("ProcessIsolineTessFactors", &[FLOAT, FLOAT, OUT, OUT], VOID,
        Check(|it, call| it.stage_io().isoline_factors(call))),
    row("ProcessTriTessFactorsAvg", TRIANGLE, VOID, Check(|it, call| it.stage_io().factors(None, call))),
    row("ProcessTriTessFactorsMax", TRIANGLE, VOID, Check(|it, call| it.stage_io().factors(Some(FMax), call))),
    row("ProcessTriTessFactorsMin", TRIANGLE, VOID, Check(|it, call| it.stage_io().factors(Some(FMin), call))),
    row("ProcessQuadTessFactorsAvg", QUAD, VOID, Check(|it, call| it.stage_io().factors(None, call))),
    row("ProcessQuadTessFactorsMax", QUAD, VOID, Check(|it, call| it.stage_io().factors(Some(FMax), call))),
    row("ProcessQuadTessFactorsMin", QUAD, VOID, Check(|it, call| it.stage_io().factors(Some(FMin), call))),
    row("Process2DQuadTessFactorsAvg", QUAD_2D, VOID, Check(|it, call| it.stage_io().factors(None, call))),
    row("Process2DQuadTessFactorsMax", QUAD_2D, VOID, Check(|it, call| it.stage_io().factors(Some(FMax), call))),
    row("Process2DQuadTessFactorsMin", QUAD_2D, VOID, Check(|it, call| it.stage_io().factors(Some(FMin), call))),
    row("tex1D", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Plain, call))),
    row("tex1D", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Gradients, call))),
    row("tex1Dgrad", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Gradients, call))),
    row("tex1Dproj", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Projected, call))),
    row("tex1Dbias", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Biased, call))),
    row("tex1Dlod", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D1, Explicit, call))),
    row("tex2D", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Plain, call))),
    row("tex2D", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Gradients, call))),
    row("tex2Dgrad", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Gradients, call))),
    row("tex2Dproj", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Projected, call))),
    row("tex2Dbias", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Biased, call))),
    row("tex2Dlod", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D2, Explicit, call))),
    row("tex3D", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Plain, call))),
    row("tex3D", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Gradients, call))),
    row("tex3Dgrad", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Gradients, call))),
    row("tex3Dproj", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Projected, call))),
    row("tex3Dbias", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Biased, call))),
    row("tex3Dlod", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::D3, Explicit, call))),
    row("texCUBE", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Plain, call))),
    row("texCUBE", GRADIENTS, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Gradients, call))),
    row("texCUBEgrad", GRADIENTS, NUMBER,
        Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Gradients, call))),
    row("texCUBEproj", SAMPLE, NUMBER,
        Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Projected, call))),
    row("texCUBEbias", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Biased, call))),
    row("texCUBElod", SAMPLE, NUMBER, Check(|it, call| it.tree.textures().legacy_sampling(Dim::Cube, Explicit, call))),
];
