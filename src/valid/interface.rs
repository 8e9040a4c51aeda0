//! The variables of an entry point, and the rules for those that it shares with other stages.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Kind, Op, StorageClass};

use super::decorations::Decorated;
use super::fault::{Checked, Env, Fault};
use super::feedback::Feedback;
use super::needs::Needs;
use super::stages::{self, Stages};
use super::survey::Survey;
use super::types::{Contents, Summaries};
use super::typing::Numeric;
use super::{builtins, modes};
use crate::base::{HashMap, IndexSet};
use crate::diag::Code;
use crate::ir::{EntryPoint, InstFlags, Value};
use crate::source::Span;
use crate::target::SpirvVersion;
use crate::types::{Claim, Flags, Locations, Storage};

/// The entry point with all its modes and with the variables that its `OpEntryPoint` lists, and the variables and
/// functions that its code uses.
pub fn complete(survey: &mut Survey, entry: &EntryPoint) -> (EntryPoint, IndexSet<Value>) {
    let (env, mut entry) = (survey.env, entry.clone());
    survey.span = env.functions[&entry.function].span;
    let used = stages::check(env, &survey.functions, &mut entry, &mut survey.faults);
    let has_banks = survey.needs.declares(Capability::PushConstantBanksNV);
    survey.note(check_single_variables(env, used.iter().copied(), has_banks, "OpEntryPoint-06674"));
    let mut variables: IndexSet<_> = used.iter().copied().filter(|&it| env.op_of(it) != Op::Function).collect();
    variables.extend(&entry.interface);
    if env.entry_points.len() == 1 {
        // A file may declare push constants for each of its functions, and an interface has room for one block.
        let is_push_constant = |value| env.storage_class(value) == Some(StorageClass::PushConstant);
        let has_choice = env.kept.iter().filter(|&&value| is_push_constant(value)).count() > 1;
        let belongs = |value| env.op_of(value) == Op::Variable && !(has_choice && is_push_constant(value));
        variables.extend(env.kept.iter().filter(|&&value| belongs(value)));
    }
    let is_listed = |&variable: &Value| stage_class(env, variable).is_some() || !env.is_before(SpirvVersion::V1_4);
    entry.interface = variables.into_iter().filter(is_listed).collect();
    entry.interface.iter().for_each(|&variable| survey.global(variable));
    for (mode, operands) in &entry.modes {
        survey.needs.enumerant(Kind::ExecutionMode, *mode, survey.span);
        if operands.iter().any(|operand| operand.id().is_some()) {
            survey.needs.version(SpirvVersion::V1_2, "an execution mode that takes a constant", survey.span);
        }
    }
    (entry, used)
}

fn stage_class(env: Env, variable: Value) -> Option<StorageClass> {
    env.storage_class(variable).filter(|class| matches!(class, StorageClass::Input | StorageClass::Output))
}

/// Some storage classes have room for only one variable in each entry point.
fn check_single_variables(
    env: Env,
    variables: impl Iterator<Item = Value>,
    has_banks: bool,
    of_push_constants: &str,
) -> Checked {
    let mut firsts = HashMap::default();
    for variable in variables {
        let class = env.storage_class(variable);
        let (what, vuid) = match class {
            // That extension gives each bank of push constants a block.
            Some(StorageClass::PushConstant) if !has_banks => ("block of push constants", Some(of_push_constants)),
            Some(StorageClass::HitAttributeKHR) => ("type of hit attributes", Some("HitAttributeKHR-04702")),
            Some(StorageClass::IncomingRayPayloadKHR) => ("incoming ray payload", Some("IncomingRayPayloadKHR-04700")),
            Some(StorageClass::IncomingCallableDataKHR) => {
                ("incoming callable data", Some("IncomingCallableDataKHR-04706"))
            }
            Some(StorageClass::TaskPayloadWorkgroupEXT) => ("task payload", None),
            _ => continue,
        };
        if let Some(first) = firsts.insert(class, variable) {
            let fault = Fault::new(Code::NotExpressible, format!("an entry point can use only one {what}"));
            let fault = fault.or_at(env[variable].span).label(env[first].span, "it also uses this one");
            return Err(vuid.into_iter().fold(fault, |fault, vuid| env.cite(fault, vuid)));
        }
    }
    Ok(())
}

pub fn check(env: Env, types: &Summaries, needs: &Needs, entry: &EntryPoint, used: &IndexSet<Value>) -> Checked {
    let has_banks = needs.declares(Capability::PushConstantBanksNV);
    check_single_variables(env, entry.interface.iter().copied(), has_banks, "OpVariable-06673")?;
    let (locations, builtins, feedback) = Default::default();
    let mut interface = Interface { env, types, entry, locations, builtins, feedback };
    for &variable in &entry.interface {
        if let Some(class) = stage_class(env, variable) {
            interface
                .variable(variable, class, used.contains(&variable))
                .map_err(|fault| fault.or_at(env[variable].span))?;
        }
    }
    interface.feedback.check_overlaps(env)
}

struct Interface<'a> {
    env: Env<'a>,
    types: &'a Summaries,
    entry: &'a EntryPoint,
    locations: Locations,
    builtins: HashMap<(StorageClass, BuiltIn), Span>,
    feedback: Feedback,
}

/// A variable that is no block, or a member of one that is.
struct Part<'a> {
    class: StorageClass,
    /// Code names the variable.
    is_used: bool,
    variable: &'a Decorated<'a>,
    /// The variable again, if it is no block.
    own: &'a Decorated<'a>,
    /// Without the dimension that counts vertices or primitives.
    ty: Value,
}

impl Part<'_> {
    fn has(&self, decoration: Decoration) -> bool {
        self.own.has(decoration) || self.variable.has(decoration)
    }

    fn number(&self, decoration: Decoration) -> Option<u32> {
        self.own.number(decoration).or(self.variable.number(decoration))
    }
}

impl Interface<'_> {
    /// Whether the outermost dimension of a variable counts vertices or primitives.
    fn is_arrayed(&self, class: StorageClass, has: impl Fn(Decoration) -> bool) -> bool {
        use ExecutionModel::*;
        match (self.entry.model, class) {
            (Geometry, StorageClass::Input) => true,
            (TessellationControl, _) | (TessellationEvaluation, StorageClass::Input) => !has(Decoration::Patch),
            (Fragment, StorageClass::Input) => has(Decoration::PerVertexKHR),
            (MeshNV | MeshEXT, StorageClass::Output) => !has(Decoration::PerTaskNV),
            _ => false,
        }
    }

    fn variable(&mut self, id: Value, class: StorageClass, is_used: bool) -> Checked {
        let (env, variable) = (self.env, Decorated::whole(self.env.module, id));
        let structure = Some(env.innermost(variable.ty)).filter(|&ty| env.op_of(ty) == Op::TypeStruct);
        let members = structure.map(|structure| Decorated::members(env.module, structure)).unwrap_or_default();
        let has = |decoration| variable.has(decoration) || members.iter().any(|member| member.has(decoration));
        let is_array = env.op_of(variable.ty) == Op::TypeArray;
        let ty = if is_array && self.is_arrayed(class, has) { env.part_type(variable.ty, 0) } else { variable.ty };
        if has(Decoration::PerVertexKHR) {
            let is_fragment_input = (self.entry.model, class) == (ExecutionModel::Fragment, StorageClass::Input);
            env.vulkan(is_fragment_input, "PerVertexKHR-06777", "only a fragment shader's input can be per vertex")?;
            env.vulkan(
                is_array || !variable.has(Decoration::PerVertexKHR),
                "Input-06778",
                "a per-vertex input must be an array",
            )?;
        }
        if has(Decoration::PerTaskNV) {
            return Ok(());
        }
        let (is_block, is_located) =
            (structure.is_some_and(|it| env.has(it, InstFlags::BLOCK)), variable.has(Decoration::Location));
        if !has(Decoration::BuiltIn) {
            let located = members.iter().filter(|member| member.has(Decoration::Location)).count();
            env.vulkan(is_block || is_located, "Location-04917", "this variable has no location")?;
            env.vulkan(!is_located || located == 0, "Location-04918", "this has a location, so its members cannot")?;
            env.vulkan(
                is_located || located == members.len(),
                "Location-04919",
                "a member of this block has no location",
            )?;
        }
        let whole = Part { class, is_used, variable: &variable, own: &variable, ty };
        if is_located {
            self.claim_locations(&whole)?;
        }
        if !is_block && members.iter().all(|member| !member.has(Decoration::BuiltIn)) {
            return self.part(&whole);
        }
        if class == StorageClass::Output {
            Feedback::check_block(env, self.types, &variable, &members)?;
        }
        for member in &members {
            let part = Part { own: member, ty: member.ty, ..whole };
            let checked = if is_located { Ok(()) } else { self.claim_locations(&part) };
            checked.and_then(|()| self.part(&part)).map_err(|fault| fault.or_at(member.span))?;
        }
        Ok(())
    }

    fn part(&mut self, part: &Part) -> Checked {
        let (env, is_input) = (self.env, part.class == StorageClass::Input);
        let is_interpolated = part.own.is_interpolated_somehow() || part.variable.is_interpolated_somehow();
        match (self.entry.model, is_input) {
            (ExecutionModel::Vertex, true) => {
                env.vulkan(!is_interpolated, "Flat-06202", "a vertex shader's input is not interpolated")?
            }
            (ExecutionModel::Fragment, false) => {
                env.vulkan(!is_interpolated, "Flat-06201", "a fragment shader's output is not interpolated")?;
            }
            (ExecutionModel::Fragment, true) => {
                let is_flat = [Decoration::Flat, Decoration::PerVertexKHR].into_iter().any(|it| part.has(it));
                // A structure that is no block may say this of its members.
                let is_flat = is_flat || env.is_decorated(env.innermost(part.ty), Decoration::Flat);
                let message = "an integer or a double that comes into a fragment shader must be flat";
                env.vulkan(is_flat || !self.types.holds(part.ty, Contents::NOT_INTERPOLATED), "Flat-04744", message)?;
            }
            _ => {}
        }
        let has_index = self.entry.model == ExecutionModel::Fragment || !part.has(Decoration::Index);
        env.spirv(has_index, "only a fragment shader's output has a blend index")?;
        if let Some(builtin) = part.own.number(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            self.builtin(part, builtin)?;
        }
        self.component(part)?;
        if part.has(Decoration::ViewportRelativeNV) {
            let is_layer = part.own.number(Decoration::BuiltIn) == Some(BuiltIn::Layer as u32);
            // Vulkan leaves out the control stage, which GL_NV_viewport_array2 has.
            let has_viewports = (Stages::VERTEX | Stages::TESSELLATION | Stages::GEOMETRY).has(self.entry.model);
            let message = "only the layer of a vertex, tessellation or geometry shader can be relative to the viewport";
            env.vulkan(is_layer && has_viewports, "ViewportRelativeNV-04672", message)?;
        }
        if is_input { Ok(()) } else { self.feedback.capture(env, part.variable, part.own, self.types.of(part.ty)) }
    }

    fn component(&self, part: &Part) -> Checked {
        use ExecutionModel::{Geometry, MeshNV, TessellationControl};
        let env = self.env;
        let is_array = |ty| env.op_of(ty) == Op::TypeArray;
        let is_nested = is_array(part.own.ty) && is_array(env.part_type(part.own.ty, 0));
        let (may_nest, vuid) = match part.class {
            StorageClass::Input => (matches!(self.entry.model, TessellationControl | Geometry), "Execution-10584"),
            _ => (self.entry.model == MeshNV, "Execution-10585"),
        };
        let message = "here, an array of arrays cannot have a component";
        env.vulkan(may_nest || !is_nested || !part.own.has(Decoration::Component), vuid, message)
    }

    fn builtin(&mut self, part: &Part, builtin: BuiltIn) -> Checked {
        use BuiltIn::*;
        let (env, entry) = (self.env, self.entry);
        builtins::check(env, builtin, part.is_used.then_some(entry.model), part.class, &[part.own.ty, part.ty])?;
        if let Some(first) = self.builtins.insert((part.class, builtin), part.own.span) {
            let vuid = if part.class == StorageClass::Input { "OpEntryPoint-09658" } else { "OpEntryPoint-09659" };
            let fault =
                Fault::new(Code::NotExpressible, format!("the entry point has the built-in `{builtin:?}` twice"));
            return Err(env.cite(fault.label(first, "its other declaration"), vuid));
        }
        let topology = match builtin {
            TessLevelInner | TessLevelOuter => {
                return env.vulkan(
                    part.has(Decoration::Patch),
                    "TessLevelInner-10880",
                    "a tessellation level belongs to a patch",
                );
            }
            _ if !Stages::MESH_EXT.has(entry.model) || part.class == StorageClass::Input => return Ok(()),
            PrimitivePointIndicesEXT => Some(ExecutionMode::OutputPoints),
            PrimitiveLineIndicesEXT => Some(ExecutionMode::OutputLinesEXT),
            PrimitiveTriangleIndicesEXT => Some(ExecutionMode::OutputTrianglesEXT),
            PrimitiveId | Layer | ViewportIndex | CullPrimitiveEXT | PrimitiveShadingRateKHR => None,
            _ => return Ok(()),
        };
        env.spirv(
            topology.is_none_or(|mode| modes::has(entry, mode)),
            "these indices are for another kind of primitive",
        )?;
        env.spirv(
            topology.is_some() || part.has(Decoration::PerPrimitiveEXT),
            "a mesh shader has this built-in for each primitive, not each vertex",
        )?;
        let has_room = env
            .part_count(part.variable.ty)
            .is_none_or(|length| Some(length) == modes::number(entry, ExecutionMode::OutputPrimitivesEXT));
        env.spirv(has_room, "the length of this array is not the mesh shader's number of primitives")
    }

    fn claim_locations(&mut self, part: &Part) -> Checked {
        let (env, is_input) = (self.env, part.class == StorageClass::Input);
        // Desktop OpenGL lets vertex attributes alias.
        let may_alias = !env.is_vulkan() && is_input && self.entry.model == ExecutionModel::Vertex;
        let Some(first) = part.own.number(Decoration::Location).filter(|_| !may_alias) else { return Ok(()) };
        // The views of a per-view output share its locations.
        let is_per_view =
            part.has(Decoration::PerViewNV) || env.is_decorated(env.innermost(part.ty), Decoration::PerViewNV);
        let count = if is_per_view { 1 } else { self.types.of(part.ty).locations };
        let element = env.innermost(part.ty);
        let size = Numeric::of(env.module, element).and_then(Numeric::components);
        let interpolations = [
            (Decoration::Flat, Flags::FLAT),
            (Decoration::NoPerspective, Flags::NOPERSPECTIVE),
            (Decoration::Centroid, Flags::CENTROID),
            (Decoration::Sample, Flags::SAMPLE),
            (Decoration::PerVertexKHR, Flags::PER_VERTEX),
        ];
        let claim = Claim {
            space: if is_input { Storage::Input } else { Storage::Output },
            index: part.number(Decoration::Index).unwrap_or(0),
            first,
            count,
            component: part.own.number(Decoration::Component).unwrap_or(0),
            vector: env.scalar_of(element).zip(size),
            interpolation: interpolations.into_iter().filter(|row| part.has(row.0)).map(|row| row.1).collect(),
            span: part.own.span,
        };
        self.locations.claim(claim).map_err(|clash| {
            let fault = Fault::new(Code::Overlap, clash.message).label(clash.earlier, "used by this declaration");
            env.cite(fault, if is_input { "OpEntryPoint-08721" } else { "OpEntryPoint-08722" })
        })
    }
}
