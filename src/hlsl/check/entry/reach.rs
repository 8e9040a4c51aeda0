//! What an entry point reaches. A file may hold functions for other stages, so only this is held to a stage's rules.

use spirv::BuiltIn;

use crate::base::{HashSet, IndexMap};
use crate::hir::{Context, ExprKind, FunctionId, Node};
use crate::hlsl::check::Checker;
use crate::target::Stage;
use crate::types::{Flags, Qualifiers, Storage};

/// Calls `visit` on every node of `function` and of the functions that it calls.
pub fn walk_reachable(cx: &Context, function: FunctionId, visit: &mut dyn FnMut(Node)) {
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
        Some(HitKindKHR) => matches!(stage, AnyHit | ClosestHit),
        Some(PrimitiveId) if is_input => has_hit || matches!(stage, TessControl | TessEvaluation | Geometry | Fragment),
        Some(NumSubgroups | SubgroupId | LocalInvocationIndex) => stage.has_workgroups(),
        Some(PointSize) if is_input => matches!(stage, TessControl | TessEvaluation | Geometry),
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

impl Checker<'_> {
    /// A library's stages share the variables behind the wave intrinsics. A pixel shader needs them flat, which
    /// a vertex shader forbids.
    pub(super) fn flatten_wave_inputs(&mut self) {
        let reached_from = |stage| {
            let (cx, mut found) = (&*self.cx, IndexMap::default());
            let entry_points = self.unit.entry_points.iter().filter(|entry| entry.stage == stage);
            for function in entry_points.filter_map(|entry| entry.function) {
                walk_reachable(cx, function, &mut |node| {
                    if let Node::Expr(expr) = node
                        && let ExprKind::Variable(variable) = cx.exprs[expr].kind
                        && let Some(BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId) =
                            cx.variables[variable].qualifiers.builtin
                    {
                        found.entry(variable).or_insert(cx.exprs[expr].span);
                    }
                });
            }
            found
        };
        let [in_pixels, in_vertices] = [Stage::Fragment, Stage::Vertex].map(reached_from);
        for (variable, span) in in_pixels {
            self.cx.variables[variable].qualifiers.flags |= Flags::FLAT;
            if in_vertices.contains_key(&variable) {
                self.error(span, "wrong-stage", "the vertex and pixel shaders of one library cannot both ask for this")
                    .help("compile each with its own profile");
            }
        }
    }

    pub(super) fn check_stage_variables(&mut self, stage: Stage, entry_point: FunctionId) {
        let cx = &*self.cx;
        let exists = |variable| match self.entry.partitioning == Some(variable) {
            true => stage == Stage::TessControl,
            false => exists_in(stage, &cx.variables[variable].qualifiers),
        };
        if self.unit.globals.iter().copied().all(exists) {
            return;
        }
        let (mut faults, mut seen) = (Vec::new(), HashSet::default());
        walk_reachable(cx, entry_point, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Variable(variable) = cx.exprs[expr].kind
                && !exists(variable)
                && seen.insert(variable)
            {
                faults.push((cx.exprs[expr].span, variable));
            }
        });
        for (span, variable) in faults {
            let what = match self.cx.variables[variable].qualifiers.builtin {
                Some(builtin) => format!("the built-in '{builtin:?}'"),
                None if self.entry.partitioning == Some(variable) => "a hull shader's partitioning".to_owned(),
                None => "a shader record".to_owned(),
            };
            self.error(span, "wrong-stage", format!("this needs {what}, which the entry point's stage does not have"));
        }
    }
}
