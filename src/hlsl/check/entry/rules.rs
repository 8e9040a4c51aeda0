//! What DXC demands of an entry point. glslang passes on whatever it can connect.

use crate::hlsl::check::placement::INTERPOLATING;
use spirv::BuiltIn;

use super::EntryPoints;
use super::interface::{Direction, Interface};
use super::semantics::{Meaning, Semantic};
use crate::diag::Code;
use crate::hir::{ModeFlags, Primitive};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Checked, Declaration, FunctionRef, Modifiers, Reported, Ty};
use crate::hlsl::numeric::{Base, Shape};
use crate::sema;
use crate::source::Span;
use crate::target::Stage;
use crate::types::{Flags, Storage};

const MOST_THREADS: u64 = 1024;

/// What every record of a vertex may hold. `*` stands for the semantics that are no system values.
const VERTEX: &str = "* Position ClipDistance CullDistance RenderTargetArrayIndex ViewportArrayIndex";
const THREAD: &str = "DispatchThreadID GroupID GroupThreadID GroupIndex";

/// The system values, without `SV_`, that a stage may have in this direction.
fn allowed(stage: Stage, direction: Direction) -> [&'static str; 2] {
    use Stage::*;
    let (is_input, is_arrayed) = (direction.storage == Storage::Input, direction.arrayed.is_some());
    match (stage, is_input) {
        (Vertex, true) => [VERTEX, "VertexID InstanceID StartVertexLocation StartInstanceLocation ViewID"],
        (TessControl, true) if !is_arrayed => ["", "PrimitiveID ViewID OutputControlPointID"],
        (TessControl, false) if direction.flags.contains(Flags::PATCH) => [VERTEX, "TessFactor InsideTessFactor"],
        (TessEvaluation, true) if !is_arrayed => {
            [VERTEX, "PrimitiveID ViewID DomainLocation TessFactor InsideTessFactor"]
        }
        (Geometry, true) if !is_arrayed => ["", "PrimitiveID ViewID GSInstanceID"],
        (Geometry, false) => [VERTEX, "InstanceID ShadingRate PrimitiveID IsFrontFace"],
        (Fragment, true) => [
            VERTEX,
            "InstanceID ShadingRate PrimitiveID IsFrontFace CullPrimitive ViewID SampleIndex Coverage InnerCoverage \
             Barycentrics",
        ],
        (Fragment, false) => ["", "Target Depth DepthGreaterEqual DepthLessEqual Coverage StencilRef"],
        (Mesh, false) => [VERTEX, "ShadingRate PrimitiveID CullPrimitive"],
        (Mesh | Task, true) => [THREAD, "ViewID"],
        (Compute, true) => [THREAD, ""],
        (Compute | Task, false) => ["", ""],
        _ => [VERTEX, "InstanceID ShadingRate"],
    }
}

/// One scalar, vector, matrix or array among the inputs and outputs.
pub struct Leaf<'l> {
    pub path: &'l str,
    pub span: Span,
    pub ty: Ty,
    pub direction: Direction,
    pub semantic: Option<&'l Semantic>,
}

impl<'a> EntryPoints<'_, 'a> {
    pub(super) fn check_semantic(&mut self, interface: &mut Interface, leaf: &Leaf, meaning: Meaning) -> Checked<()> {
        let (tree, &Leaf { span, direction, .. }) = (&mut self.checker.tree, leaf);
        let side = if direction.storage == Storage::Input { "input" } else { "output" };
        let Some(semantic) = leaf.semantic else {
            let path = leaf.path.strip_prefix('@').map_or(format!("`{}`", leaf.path), |_| "the result".to_owned());
            return tree.fail(
                span,
                Code::EntryParameter,
                format!("{path} is an {side} of the shader, so it needs a semantic"),
            );
        };
        let names = || allowed(interface.stage, direction).into_iter().flat_map(str::split_whitespace);
        let wanted = semantic.name.strip_prefix("SV_").unwrap_or("*");
        if !names().any(|name| name.eq_ignore_ascii_case(wanted)) {
            let written = semantic.text.get(3..semantic.name.len()).filter(|_| semantic.is_system_value());
            let help = match written.and_then(|written| sema::nearest(written, names())) {
                Some(nearest) => Some(format!("did you mean `SV_{nearest}`?")),
                None => (semantic.name == "COLOR").then(|| "a pixel shader's colour is `SV_Target`".to_owned()),
            };
            let message = format!("`{}` cannot be an {side} of this stage here", semantic.text);
            tree.error(span, Code::EntryParameter, message).help = help;
            return Err(Reported);
        }
        let record =
            (direction.storage, direction.arrayed.is_some(), direction.flags & Flags::PER_PRIMITIVE, direction.stream);
        let may_repeat = interface.stage.has_workgroups() && direction.storage == Storage::Input
            || matches!(meaning, Meaning::Builtin(BuiltIn::ClipDistance | BuiltIn::CullDistance));
        if let Some(first) = interface.semantics.insert((record, semantic.text.clone()), span).filter(|_| !may_repeat) {
            let message = format!("the {side} semantic `{}` is used twice", semantic.text);
            tree.error(span, Code::EntryParameter, message).label(first, "first here");
            return Err(Reported);
        }
        match meaning {
            Meaning::Builtin(builtin) if direction.storage == Storage::Output => {
                self.check_output_type(leaf, semantic, builtin)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_interpolation(
        &mut self,
        stage: Stage,
        declaration: &Declaration,
        direction: Direction,
    ) -> Checked<()> {
        let tree = &mut self.checker.tree;
        let is_integer = tree.numeric(tree.innermost(declaration.ty)).is_some_and(|numeric| !numeric.base.is_float());
        let is_interpolated = declaration.modifiers.intersects(INTERPOLATING - Modifiers::CENTER);
        if tree.is_dxc()
            && is_integer
            && is_interpolated
            && (stage, direction.storage) == (Stage::Fragment, Storage::Input)
        {
            return tree.fail(declaration.ident.span, Code::MisplacedQualifier, "an integer cannot be interpolated");
        }
        Ok(())
    }

    fn check_output_type(&mut self, leaf: &Leaf, semantic: &Semantic, builtin: BuiltIn) -> Checked<()> {
        let tree = &mut self.checker.tree;
        let Some(numeric) = tree.numeric(tree.innermost(leaf.ty)) else { return Ok(()) };
        let (is_float, count) = (numeric.base.is_float() && numeric.base != Base::F64, tree.leaf_count(leaf.ty));
        let (suits, wanted) = match builtin {
            BuiltIn::Position => (is_float && numeric.shape == Shape::Vector(4) && count == 4, "a `float4`"),
            BuiltIn::ClipDistance | BuiltIn::CullDistance => (is_float, "floats"),
            BuiltIn::FragDepth => (is_float && count == 1, "a `float`"),
            BuiltIn::SampleMask | BuiltIn::FragStencilRefEXT | BuiltIn::Layer | BuiltIn::ViewportIndex => {
                (!numeric.base.is_float() && count == 1, "a `uint`")
            }
            _ => return Ok(()),
        };
        if suits {
            return Ok(());
        }
        let message = format!("`{}` must be {wanted}, not `{}`", semantic.text, tree.type_name(leaf.ty));
        tree.fail(leaf.span, Code::EntryParameter, message)
    }

    /// The attributes that the stage needs, once they are read.
    pub(super) fn check_attributes(&mut self, interface: &Interface, function: &Declaration<'a>) -> Checked<()> {
        let (modes, span) = (&interface.modes, function.ident.span);
        if let Some(attribute) = self.checker.tree.attribute(function.attributes, "", "shader")
            && self.checker.attribute_choice(attribute, super::stage_named)? != interface.stage
        {
            return self.checker.tree.fail(attribute.span, Code::BadAttribute, "this is not the stage of the profile");
        }
        let tree = &mut self.checker.tree;
        let needed: &[&str] = match interface.stage {
            Stage::TessControl => &["outputtopology", "patchconstantfunc"],
            stage if stage.has_workgroups() => &["numthreads"],
            _ => &[],
        };
        let threads =
            modes.local_size.iter().flatten().fold(1, |product: u64, &size| product.saturating_mul(size.into()));
        let is_lines = modes.winding.is_none() && !modes.flags.contains(ModeFlags::POINT_MODE);
        let fault = match needed.iter().find(|name| tree.attribute(function.attributes, "", name).is_none()) {
            Some(name) => {
                return tree.fail(
                    span,
                    Code::MissingAttribute,
                    format!("this entry point needs the attribute `{name}`"),
                );
            }
            None if threads > MOST_THREADS => "a thread group has at most 1024 threads",
            None if interface.stage != Stage::TessControl => return Ok(()),
            None => match modes.input_primitive {
                Some(Primitive::Isolines) if modes.winding.is_some() => "the `isoline` domain gives points or lines",
                Some(Primitive::Triangles | Primitive::Quads) if is_lines => {
                    "this domain's topology is `point`, `triangle_cw` or `triangle_ccw`"
                }
                _ => return Ok(()),
            },
        };
        tree.fail(span, Code::BadAttribute, fault)
    }

    pub(super) fn check_parameters(&mut self, stage: Stage, function: FunctionRef) -> Checked<()> {
        let (tree, function) = (&mut self.checker.tree, &self.checker.functions[function]);
        let mut patches = Vec::new();
        for Declaration { ident, ty, modifiers, annotations, .. } in function.parameters.iter().map(|it| it.declaration)
        {
            let (kind, direction) = (tree.object(ty).map(|object| object.kind), modifiers & Modifiers::INOUT);

            let fault = match kind {
                Some(ObjectKind::Stream(_)) if direction != Modifiers::INOUT => "a stream must be `inout`",
                Some(ObjectKind::InputPatch | ObjectKind::OutputPatch) if patches.contains(&kind) => {
                    "a function has only one patch of each kind"
                }
                _ if tree.holds_opaque(ty) && annotations.semantic.is_none() => {
                    "an entry point cannot have a resource as a parameter; make it a global variable"
                }
                _ if modifiers.intersects(super::mesh::OUTPUTS) && !direction.contains(Modifiers::OUT) => {
                    "a mesh shader's output must be `out`"
                }
                _ if stage.is_ray_tracing() && tree.record_of(ty).is_none() => {
                    "a payload or attributes must be a structure"
                }
                _ if stage.is_ray_tracing() && direction == Modifiers::OUT => "a payload must be `inout`",
                _ => {
                    patches.extend(kind.map(Some));
                    continue;
                }
            };
            return tree.fail(ident.span, Code::EntryParameter, fault);
        }
        let is_output =
            |parameter: &crate::hlsl::check::Parameter| parameter.declaration.modifiers.contains(Modifiers::OUT);
        let outputs: Vec<_> = function.parameters.iter().map(is_output).collect();
        let fault = match stage {
            _ if !stage.is_ray_tracing() => return Ok(()),
            _ if tree.plain(function.result.ty) != Ty::VOID => "a ray-tracing shader must be `void`",
            Stage::AnyHit | Stage::ClosestHit if outputs != [true, false] => {
                "this shader takes a payload and then attributes"
            }
            Stage::Miss | Stage::Callable if outputs != [true] => "this shader takes one `inout` structure",
            _ => return Ok(()),
        };
        tree.fail(function.result.ident.span, Code::EntryParameter, fault)
    }
}
