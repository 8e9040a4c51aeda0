//! What an entry point reaches. A file may hold functions for other stages, so only this is held to a stage's rules.

use spirv::BuiltIn;

use super::EntryPoints;
use super::interface::Interface;
use crate::base::{HashSet, IndexMap};
use crate::diag::Code;
use crate::hir::{Context, ExprKind, FunctionId, ModeFlags, Node, Operation, SubgroupOp, VariableId};
use crate::source::Span;
use crate::target::Stage;
use crate::types::{Flags, Qualifiers, Storage};

/// Calls `visit` on every node of `function` and of the functions that it calls, and gives all those.
pub fn walk_reachable(cx: &Context, function: FunctionId, visit: &mut dyn FnMut(Node)) -> HashSet<FunctionId> {
    let (mut pending, mut seen) = (vec![function], HashSet::default());
    while let Some(function) = pending.pop() {
        let Some(body) = cx.functions[function].body.filter(|_| seen.insert(function)) else { continue };
        cx.walk(Node::Stmt(body), &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Call { function, .. } = cx.exprs[expr].kind
            {
                pending.push(function);
            }
            visit(node);
        });
    }
    seen
}

/// Each variable that `functions` and their callees name, with a place where they do.
fn reached_variables(cx: &Context, functions: impl IntoIterator<Item = FunctionId>) -> IndexMap<VariableId, Span> {
    let mut found = IndexMap::default();
    for function in functions {
        walk_reachable(cx, function, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Variable(variable) = cx.exprs[expr].kind
            {
                found.entry(variable).or_insert(cx.exprs[expr].span);
            }
        });
    }
    found
}

/// Whether `stage` has a variable that an intrinsic or an attribute asks for. Semantics already follow the stage.
fn exists_in(stage: Stage, qualifiers: &Qualifiers) -> bool {
    use BuiltIn::*;
    use Stage::*;
    let (is_input, has_hit) =
        (qualifiers.storage == Storage::Input, matches!(stage, Intersection | AnyHit | ClosestHit));
    match qualifiers.builtin {
        None => qualifiers.storage != Storage::ShaderRecord || stage.is_ray_tracing(),
        Some(LaunchIdKHR | LaunchSizeKHR) => stage.is_ray_tracing(),
        Some(WorldRayOriginKHR | WorldRayDirectionKHR | RayTminKHR | RayTmaxKHR | IncomingRayFlagsKHR) => {
            has_hit || stage == Miss
        }
        Some(ObjectRayOriginKHR | ObjectRayDirectionKHR | ObjectToWorldKHR | WorldToObjectKHR) => has_hit,
        Some(InstanceId | InstanceCustomIndexKHR | RayGeometryIndexKHR) => has_hit,
        Some(HitKindKHR | HitTriangleVertexPositionsKHR | ClusterIDNV) => matches!(stage, AnyHit | ClosestHit),
        Some(PrimitiveId) if is_input => has_hit || matches!(stage, TessControl | TessEvaluation | Geometry | Fragment),
        Some(NumSubgroups | SubgroupId | LocalInvocationIndex) => stage.has_workgroups(),
        // A pixel shader may share a structure with the stage before it. The validator refuses a true use.
        Some(PointSize) if is_input => stage != Vertex,
        Some(PointSize | ViewportMaskNV) => !is_input && (stage < Fragment || stage == Mesh),
        Some(BaseVertex | BaseInstance) => is_input && stage == Vertex,
        Some(DrawIndex) => is_input && matches!(stage, Vertex | Task | Mesh),
        Some(HelperInvocation) => is_input && stage == Fragment,
        Some(DeviceIndex) => is_input,
        Some(PrimitiveCountNV) => stage == Mesh,
        Some(TaskCountNV) => stage == Task,
        Some(_) => true,
    }
}

impl EntryPoints<'_, '_> {
    /// Tells whether an entry point runs a function's body or, for `None`, the initializers of globals.
    pub(super) fn runs(&self, entry_point: FunctionId) -> impl Fn(Option<FunctionId>) -> bool + use<> {
        let reached = walk_reachable(self.checker.tree.cx, entry_point, &mut |_| {});
        move |function| function.is_none_or(|function| reached.contains(&function))
    }

    /// From Shader Model 6.6, a group of even width and height is cut into squares of four threads, also for the quad
    /// intrinsics. Vulkan does that only in this mode.
    pub(super) fn group_into_quads(&mut self, interface: &mut Interface, entry_point: FunctionId) {
        let (tree, [width, height, _]) = (&self.checker.tree, interface.modes.local_size);
        let is_even = |size: Option<u32>| size.is_some_and(|size| size.is_multiple_of(2));
        if !is_even(width) || !is_even(height) || tree.settings.hlsl.shader_model.is_some_and(|model| model < (6, 6)) {
            return;
        }
        walk_reachable(tree.cx, entry_point, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Operation(id) = tree.cx.exprs[expr].kind
                && let Operation::Subgroup { op, .. } = tree.cx.operations[id]
                && matches!(op, SubgroupOp::QuadBroadcast | SubgroupOp::QuadSwap)
                && tree.is_dxc()
            {
                interface.modes.flags |= ModeFlags::DERIVATIVE_GROUP_QUADS;
            }
        });
    }

    /// `-Od` keeps every global, but a payload belongs only to the entry points that reach it.
    pub(super) fn drop_unreached_payloads(&mut self) {
        use Storage::{CallableData, HitAttribute, RayPayload, TaskPayload};
        let cx = &*self.checker.tree.cx;
        let is_payload = |variable: VariableId| {
            let Qualifiers { storage, flags, .. } = cx.variables[variable].qualifiers;
            matches!(
                storage,
                TaskPayload | RayPayload | CallableData | HitAttribute | Storage::HitObjectAttribute { .. }
            ) || flags.contains(Flags::PER_TASK)
        };
        if self.checker.tree.unit.globals.iter().copied().any(is_payload) {
            let reached =
                reached_variables(cx, self.checker.tree.unit.entry_points.iter().filter_map(|entry| entry.function));
            self.checker.tree.unit.globals.retain(|&global| !is_payload(global) || reached.contains_key(&global));
        }
    }

    /// A library's stages share the variables behind the wave intrinsics. A pixel shader needs them flat, which
    /// a vertex shader forbids.
    pub(super) fn flatten_wave_inputs(&mut self) {
        let reached_from = |stage| {
            let entry_points = self.checker.tree.unit.entry_points.iter().filter(|entry| entry.stage == stage);
            let mut found = reached_variables(self.checker.tree.cx, entry_points.filter_map(|entry| entry.function));
            found.retain(|&variable, _| {
                let builtin = self.checker.tree.cx.variables[variable].qualifiers.builtin;
                matches!(builtin, Some(BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId))
            });
            found
        };
        let [in_pixels, in_vertices] = [Stage::Fragment, Stage::Vertex].map(reached_from);
        for (variable, span) in in_pixels {
            self.checker.tree.cx.variables[variable].qualifiers.flags |= Flags::FLAT;
            if in_vertices.contains_key(&variable) {
                self.checker
                    .tree
                    .error(
                        span,
                        Code::WrongStage,
                        "the vertex and pixel shaders of one library cannot both ask for this",
                    )
                    .help("compile each with its own profile");
            }
        }
    }

    pub(super) fn check_stage_variables(&mut self, stage: Stage, entry_point: FunctionId) {
        let cx = &*self.checker.tree.cx;
        let exists = |variable| match self.checker.stage_io.partitioning == Some(variable) {
            true => stage == Stage::TessControl,
            false => exists_in(stage, &cx.variables[variable].qualifiers),
        };
        if self.checker.tree.unit.globals.iter().copied().all(exists) {
            return;
        }
        let mut faults = reached_variables(cx, [entry_point]);
        faults.retain(|&variable, _| !exists(variable));
        for (variable, span) in faults {
            let what = match self.checker.tree.cx.variables[variable].qualifiers.builtin {
                Some(builtin) => format!("the built-in `{builtin:?}`"),
                None if self.checker.stage_io.partitioning == Some(variable) => {
                    "a hull shader's partitioning".to_owned()
                }
                None => "a shader record".to_owned(),
            };
            self.checker.tree.error(
                span,
                Code::WrongStage,
                format!("this needs {what}, which the entry point's stage does not have"),
            );
        }
    }
}
