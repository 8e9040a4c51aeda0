//! The execution modes of an entry point, and the entry points of a module.

use spirv::ExecutionMode::{self, *};
use spirv::{Decoration, Kind};

use super::fault::{Checked, Env, Fault};
use super::stages::Stages;
use super::typing;
use crate::base::HashSet;
use crate::diag::Code;
use crate::ir::{EntryPoint, Operand, Operands, Value};

pub const INTERLOCKS: &[ExecutionMode] = crate::spv::INTERLOCK_MODES;

/// Modes that exclude each other, what they say, and the stages that need one of them.
const CHOICES: &[(&[ExecutionMode], &str, Stages)] = &[
    (&[OriginUpperLeft, OriginLowerLeft], "origin", Stages::FRAGMENT),
    (&[DepthGreater, DepthLess, DepthUnchanged], "promise about its depth", Stages::empty()),
    (
        &[StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD, StencilRefLessFrontAMD],
        "promise about the stencil reference of front faces",
        Stages::empty(),
    ),
    (
        &[StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD, StencilRefLessBackAMD],
        "promise about the stencil reference of back faces",
        Stages::empty(),
    ),
    (INTERLOCKS, "kind of interlock", Stages::empty()),
    (&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd], "vertex spacing", Stages::empty()),
    (&[VertexOrderCw, VertexOrderCcw], "vertex order", Stages::empty()),
    (
        &[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency, Quads, Isolines],
        "input primitive",
        Stages::GEOMETRY,
    ),
    (
        &[OutputPoints, OutputLineStrip, OutputTriangleStrip, OutputLinesEXT, OutputTrianglesEXT],
        "output primitive",
        Stages::GEOMETRY.union(Stages::MESH_EXT),
    ),
    (&[OutputVertices], "number of vertices", Stages::MESH_EXT),
    (&[OutputPrimitivesEXT], "number of primitives", Stages::MESH_EXT),
    (&[DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR], "grouping for derivatives", Stages::empty()),
];

fn operands(entry: &EntryPoint, mode: ExecutionMode) -> Option<&Operands> {
    entry.modes.iter().find(|(number, _)| *number == mode as u32).map(|(_, operands)| operands)
}

pub fn has(entry: &EntryPoint, mode: ExecutionMode) -> bool {
    operands(entry, mode).is_some()
}

pub fn number(entry: &EntryPoint, mode: ExecutionMode) -> Option<u32> {
    operands(entry, mode)?.first()?.literal()
}

/// `None` for an axis that specialization decides.
pub fn workgroup_size(env: Env, entry: &EntryPoint) -> [Option<u32>; 3] {
    let sizes = operands(entry, LocalSize).or(operands(entry, LocalSizeId));
    [0, 1, 2].map(|axis| match *sizes?.get(axis)? {
        Operand::Literal(size) => Some(size),
        Operand::Id(size) => env.constant_u32(size),
    })
}

fn stages_of(mode: ExecutionMode) -> Stages {
    use Stages as S;
    match mode {
        Invocations
        | InputPoints
        | InputLines
        | InputLinesAdjacency
        | InputTrianglesAdjacency
        | OutputLineStrip
        | OutputTriangleStrip => S::GEOMETRY,
        OutputPoints => S::GEOMETRY | S::MESH,
        Triangles => S::GEOMETRY | S::TESSELLATION,
        OutputVertices => S::GEOMETRY | S::TESSELLATION | S::MESH,
        SpacingEqual
        | SpacingFractionalEven
        | SpacingFractionalOdd
        | VertexOrderCw
        | VertexOrderCcw
        | PointMode
        | Quads
        | Isolines => S::TESSELLATION,
        OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT => S::MESH,
        PixelCenterInteger
        | OriginUpperLeft
        | OriginLowerLeft
        | EarlyFragmentTests
        | DepthReplacing
        | DepthGreater
        | DepthLess
        | DepthUnchanged
        | PostDepthCoverage
        | EarlyAndLateFragmentTestsAMD
        | StencilRefReplacingEXT
        | StencilRefUnchangedFrontAMD
        | StencilRefGreaterFrontAMD
        | StencilRefLessFrontAMD
        | StencilRefUnchangedBackAMD
        | StencilRefGreaterBackAMD
        | StencilRefLessBackAMD
        | NonCoherentColorAttachmentReadEXT
        | NonCoherentDepthAttachmentReadEXT
        | NonCoherentStencilAttachmentReadEXT
        | NonCoherentTileAttachmentReadQCOM
        | RequireFullQuadsKHR => S::FRAGMENT,
        _ if INTERLOCKS.contains(&mode) => S::FRAGMENT,
        QuadDerivativesKHR => S::FRAGMENT | S::COMPUTE,
        LocalSize | LocalSizeId | DerivativeGroupQuadsKHR | DerivativeGroupLinearKHR => S::WORKGROUPS,
        TileShadingRateQCOM => S::COMPUTE,
        _ => S::all(),
    }
}

pub fn check(env: Env, entry: &EntryPoint) -> Checked {
    let function = &env.functions[&entry.function];
    let is_plain = function.parameters.is_empty() && function.result == Value::VOID;
    env.both(is_plain, "None-04633", "an entry point can have no parameters and no result")?;
    let mut seen = HashSet::default();
    for (number, operands) in &entry.modes {
        let Some(mode) = ExecutionMode::from_u32(*number) else { continue };
        check_one(env, entry, mode, operands)?;
        // These are given once for each width or type.
        let is_by_type = matches!(
            mode,
            DenormPreserve
                | DenormFlushToZero
                | SignedZeroInfNanPreserve
                | RoundingModeRTE
                | RoundingModeRTZ
                | FPFastMathDefault
        );
        if !seen.insert((mode, operands.first().filter(|_| is_by_type))) {
            return Err(Fault::new(Code::NotExpressible, format!("the entry point has the mode `{mode:?}` twice")));
        }
    }
    for &(modes, what, needed_in) in CHOICES {
        let message = match modes.iter().filter(|&&mode| has(entry, mode)).count() {
            0 if needed_in.has(entry.model) => format!("the entry point does not declare its {what}"),
            0 | 1 => continue,
            _ => format!("an entry point can have only one {what}"),
        };
        return Err(Fault::new(Code::NotExpressible, message));
    }
    if Stages::WORKGROUPS.has(entry.model) { check_workgroup(env, entry) } else { Ok(()) }
}

fn check_one(env: Env, entry: &EntryPoint, mode: ExecutionMode, operands: &[Operand]) -> Checked {
    let fits = Kind::ExecutionMode.entry(mode as u32).is_some_and(|entry| typing::are_parameters(entry, operands));
    if !fits && !env.has_inline_spirv {
        return Err(Fault::internal(format!("the mode `{mode:?}` has the wrong operands")));
    }
    if !stages_of(mode).has(entry.model) {
        let fault = Fault::new(Code::NotExpressible, format!("this stage cannot have the execution mode `{mode:?}`"));
        return Err(match mode {
            NonCoherentTileAttachmentReadQCOM => env.cite(fault, "Execution-10687"),
            TileShadingRateQCOM => env.cite(fault, "Execution-10688"),
            _ => fault,
        });
    }
    let is_empty_mesh = Stages::MESH_EXT.has(entry.model) && number(entry, mode) == Some(0);
    match mode {
        OriginLowerLeft => env.vulkan(false, "OriginLowerLeft-04653", "Vulkan's origin is the upper left corner"),
        PixelCenterInteger => {
            env.vulkan(false, "PixelCenterInteger-04654", "Vulkan's pixels have their centers at halves")
        }
        OutputVertices => env.vulkan(!is_empty_mesh, "MeshEXT-07330", "a mesh shader needs room for a vertex"),
        OutputPrimitivesEXT => env.vulkan(!is_empty_mesh, "MeshEXT-07331", "a mesh shader needs room for a primitive"),
        _ => Ok(()),
    }
}

fn check_workgroup(env: Env, entry: &EntryPoint) -> Checked {
    let (is_sized, is_tiled) = (has(entry, LocalSize) || has(entry, LocalSizeId), has(entry, TileShadingRateQCOM));
    env.vulkan(is_sized || is_tiled, "None-10685", "the entry point does not declare the size of its workgroup")?;
    env.both(
        !(is_sized && is_tiled),
        "TileShadingRateQCOM-10692",
        "a workgroup with a tile's shading rate has no size of its own",
    )?;
    let size = workgroup_size(env, entry);
    env.spirv(!size.contains(&Some(0)), "a workgroup cannot be empty")?;
    // Before SPIR-V 1.6, a specialized size is a constant that overrides the mode.
    if env.kept.iter().any(|&kept| env.is_any_constant(kept) && env.is_decorated(kept, Decoration::BuiltIn)) {
        return Ok(());
    }
    let [x, y, z] = size.map(|size| size.unwrap_or(4));
    let message = "derivatives in quads need a workgroup whose width and height are even";
    env.both(
        !has(entry, DerivativeGroupQuadsKHR) || x % 2 == 0 && y % 2 == 0,
        "DerivativeGroupQuadsKHR-10151",
        message,
    )?;
    let is_whole = x.wrapping_mul(y).wrapping_mul(z) % 4 == 0;
    let message = "derivatives need a workgroup whose size is a multiple of four";
    env.both(!has(entry, DerivativeGroupLinearKHR) || is_whole, "DerivativeGroupLinearKHR-10152", message)
}

pub fn check_entry_points(env: Env) -> Checked {
    let is_for_linking =
        env.settings.no_link || env.kept.iter().any(|&kept| env.is_decorated(kept, Decoration::LinkageAttributes));
    if env.entry_points.is_empty() && !is_for_linking {
        let span = env.functions.values().next().map(|function| function.span).unwrap_or_default();
        let fault = Fault::new(Code::NotExpressible, "the module would have no entry point and export no function");
        return Err(fault.help("mark a function with `[shader(\"...\")]` or `export`").or_at(span));
    }
    let (mut seen, mut stages) = (HashSet::default(), Stages::empty());
    for entry in &env.entry_points {
        stages |= Stages::of(entry.model);
        let mixes = stages.intersects(Stages::TASK_NV | Stages::MESH_NV)
            && stages.intersects(Stages::TASK_EXT | Stages::MESH_EXT);
        env.spirv(seen.insert((entry.model, entry.name)), "two entry points of one stage have this name")
            .and_then(|()| env.vulkan(!mixes, "MeshEXT-07102", "one module cannot have both kinds of mesh shading"))
            .map_err(|fault| fault.or_at(env.functions[&entry.function].span))?;
    }
    Ok(())
}
