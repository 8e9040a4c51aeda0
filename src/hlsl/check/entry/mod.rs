//! Entry points. Each is a generated function that moves values between the stage's variables and the source's function.

mod factors;
mod geometry;
mod hull;
mod interface;
mod interpolants;
mod mesh;
mod modes;
mod reach;
mod rules;
mod semantics;
mod transfer;

use interface::{Direction, Interface, VaryingId};
use spirv::{BuiltIn, Op};

use super::resources::ObjectKind;
use super::{Access, Checked, Checker, Declaration, FunctionRef, Tree, Ty, Value};
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::hir::{self, VariableId};
use crate::hlsl::syntax::ast::Modifiers;
use crate::source::Span;
use crate::target::{Extension, SpirvVersion, Stage};
use crate::types::{Flags, Qualifiers, Storage, TypeId};

#[derive(Default)]
pub struct State {
    builtins: HashMap<(BuiltIn, Storage, TypeId, Flags), VariableId>,
    /// What calls of `vk::ext_execution_mode` ask for, and the functions that make them.
    modes: Vec<(Option<hir::FunctionId>, hir::ExecutionMode)>,
    streams: geometry::Streams,

    /// The first argument of each call of `GetAttributeAtVertex`.
    per_vertex_reads: HashSet<hir::ExprId>,
    /// The variable that passes each type of payload from an amplification shader.
    payloads: HashMap<Ty, Value>,

    /// The variable that holds a hull shader's partitioning.
    partitioning: Option<VariableId>,
}

/// Where a parameter's value comes from and goes to.
#[derive(Clone, Copy)]
enum Source {
    /// A local variable, filled from one varying and emptied into another.
    Varyings { input: Option<VaryingId>, output: Option<VaryingId> },
    /// This value or place itself.
    Given(Value),
    /// A local variable that starts with this value.
    Copied(Value),
}

/// A function of the source, joined to the stage's variables.
struct Binding {
    function: FunctionRef,
    parameters: Vec<Source>,
    result: Option<VaryingId>,
}

fn stage_named(name: &str) -> Option<Stage> {
    Some(match name {
        "vertex" => Stage::Vertex,
        "hull" => Stage::TessControl,
        "domain" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "pixel" => Stage::Fragment,
        "compute" => Stage::Compute,
        "amplification" => Stage::Task,
        "mesh" => Stage::Mesh,
        "raygeneration" => Stage::RayGeneration,
        "intersection" => Stage::Intersection,
        "anyhit" => Stage::AnyHit,
        "closesthit" => Stage::ClosestHit,
        "miss" => Stage::Miss,
        "callable" => Stage::Callable,
        _ => return None,
    })
}

/// A stage's built-in variables, and the intrinsics that reach them. These run before any entry point is known.
pub struct StageIo<'c, 'a> {
    tree: &'c mut Tree<'a>,
    state: &'c mut State,
}

impl<'c, 'a> StageIo<'c, 'a> {
    pub fn new(tree: &'c mut Tree<'a>, state: &'c mut State) -> Self {
        Self { tree, state }
    }
}

impl<'a> Checker<'a> {
    pub fn stage_io(&mut self) -> StageIo<'_, 'a> {
        StageIo::new(&mut self.tree, &mut self.stage_io)
    }
}

/// Wraps the source's functions as entry points.
struct EntryPoints<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// The stream functions whose bodies an entry point has written, with that one's number of streams.
    connected_streams: HashMap<hir::FunctionId, usize>,
    /// The calls of `GetAttributeAtVertex` that an entry point has given their inputs.
    resolved_reads: HashSet<hir::ExprId>,
    /// The parameters that stand for a mesh shader's outputs.
    mesh_parameters: HashSet<VariableId>,
}

/// Runs once every item is checked.
pub fn declare_entry_points(checker: &mut Checker) {
    let (connected_streams, resolved_reads, mesh_parameters) = Default::default();
    EntryPoints { checker, connected_streams, resolved_reads, mesh_parameters }.declare_all();
}

impl<'a> EntryPoints<'_, 'a> {
    fn declare_all(&mut self) {
        self.checker.tree.unit.requirements.vulkan_memory_model |= self.checker.tree.settings.hlsl.vulkan_memory_model;
        match self.checker.tree.stage {
            Some(stage) => {
                let name = self.checker.tree.settings.entry_point.as_deref().unwrap_or("main");
                let source_name = self
                    .checker
                    .tree
                    .cx
                    .names
                    .intern(self.checker.tree.settings.source_entry_point.as_deref().unwrap_or(name));
                let function = self.defined_function(source_name);
                let name = self.checker.tree.cx.names.intern(name);
                self.add_entry_point(stage, name, function);
            }
            None => {
                for function in self.checker.functions.ids() {
                    if let Ok(Some(stage)) = self.declared_stage(function) {
                        self.add_entry_point(stage, self.checker.functions[function].result.ident.name, Some(function));
                    }
                }
                self.flatten_wave_inputs();
            }
        }
        self.drop_unreached_payloads();
        self.checker.globals().finish_resources();
    }

    fn defined_function(&mut self, name: Name) -> Option<FunctionRef> {
        self.checker.functions_named(name).into_iter().rfind(|&function| self.checker.functions[function].has_body())
    }

    fn declared_stage(&mut self, function: FunctionRef) -> Checked<Option<Stage>> {
        let attribute = self.checker.tree.attribute(self.checker.functions[function].result.attributes, "", "shader");
        let Some(attribute) = attribute.filter(|_| self.checker.functions[function].has_body()) else {
            return Ok(None);
        };
        self.checker.attribute_choice(attribute, stage_named).map(Some)
    }

    fn add_entry_point(&mut self, stage: Stage, name: Name, function: Option<FunctionRef>) {
        if let Some(method) = function.map(|function| &self.checker.functions[function]).filter(|it| it.this.is_some())
        {
            let span = method.result.ident.span;
            self.checker.tree.error(span, Code::NoObject, "an entry point has no object, so it cannot be a method");
            return;
        }
        let mut interface = Interface::new(stage);
        let wrapper = match function {
            Some(function) => self
                .wrap(&mut interface, name, function)
                .ok()
                .inspect(|&wrapper| self.check_stage_variables(stage, wrapper)),
            None => self.empty_entry_point(&mut interface, name),
        };
        if let Some(wrapper) = wrapper {
            self.group_into_quads(&mut interface, wrapper);
        }
        if self.checker.tree.settings.hlsl.maximal_reconvergence {
            interface.add_mode(spirv::ExecutionMode::MaximallyReconvergesKHR);
        }
        let (variables, mut modes) = (self.kept_variables(&interface), interface.modes);
        if let Some(runs) =
            wrapper.filter(|_| !self.checker.stage_io.modes.is_empty()).map(|wrapper| self.runs(wrapper))
        {
            modes
                .other
                .extend(self.checker.stage_io.modes.iter().filter(|asked| runs(asked.0)).map(|asked| asked.1.clone()));
        }
        self.checker.tree.unit.entry_points.push(hir::EntryPoint {
            stage,
            name,
            function: wrapper,
            modes,
            interface: variables,
        });
    }

    /// glslang only warns of a missing entry point, and builds rely on that to check a file of functions.
    fn empty_entry_point(&mut self, interface: &mut Interface, name: Name) -> Option<hir::FunctionId> {
        let needs_modes = !matches!(interface.stage, Stage::Vertex | Stage::Fragment | Stage::Compute);
        if self.checker.tree.is_dxc()
            || needs_modes
            || self.checker.tree.settings.no_link
            || self.checker.tree.cx.diagnostics.error_count() > 0
        {
            return None;
        }
        let declaration = Declaration::bare(super::Ident { name, span: Span::NONE }, Ty::VOID);
        self.read_modes(interface, &declaration).ok()?;
        let (name, body) = (self.checker.tree.text(name).to_owned(), self.checker.tree.block_of_steps(&[], Span::NONE));
        self.checker.tree.warn(
            Span::NONE,
            Code::MissingEntryPoint,
            format!("no function `{name}` is defined, so the entry point does nothing"),
        );
        Some(self.checker.tree.add_function(&name, Ty::VOID, Vec::new(), Some(body), Span::NONE))
    }

    fn wrap(&mut self, interface: &mut Interface, name: Name, function: FunctionRef) -> Checked<hir::FunctionId> {
        let declaration = self.checker.functions[function].result;
        let span = declaration.ident.span;
        self.read_modes(interface, &declaration)?;
        if self.checker.tree.is_dxc() {
            self.check_attributes(interface, &declaration)?;
        }
        match interface.stage {
            Stage::Task | Stage::Mesh => self.checker.stage_io().prefers_vendor_extension(Extension::GL_NV_mesh_shader),
            stage => {
                stage.is_ray_tracing() && self.checker.stage_io().prefers_vendor_extension(Extension::GL_NV_ray_tracing)
            }
        };
        let per_point = (interface.stage == Stage::TessControl).then_some(interface.modes.vertices).flatten();
        let main = self.bind_function(interface, function, Direction { arrayed: per_point, ..Direction::OUTPUT })?;
        let output_of = |source: &Source| if let Source::Varyings { output, .. } = *source { output } else { None };
        interface.output_point = main.result.or_else(|| main.parameters.iter().find_map(output_of));
        let constants = if per_point.is_some() { self.bind_patch_constants(interface, &declaration)? } else { None };
        self.complete_modes(interface, span)?;
        self.finish_interface(interface, span)?;
        self.resolve_per_vertex_reads(interface, &main);
        self.connect_streams(interface, span)?;
        self.connect_mesh_outputs(interface, function);

        let point = per_point.map(|_| self.checker.stage_io().builtin_input(BuiltIn::InvocationId, Ty::UINT, span));
        let mut steps =
            Vec::from_iter(point.and_then(|_| self.checker.stage_io().announce_partitioning(interface, span)));
        steps.extend(self.run(interface, &main, point, span)?);
        if let Some((constants, point)) = constants.zip(point) {
            self.run_patch_constants(interface, &constants, point, &mut steps)?;
        }
        let ordered = self.checker.intrinsics.ordered_accesses();
        if interface.stage == Stage::Fragment
            && !ordered.is_empty()
            && ordered.iter().copied().any(self.runs(self.checker.functions[function].id))
        {
            self.order_fragments(interface, &mut steps, span);
        }
        let body = self.checker.tree.block_of_steps(&steps, span);
        let name = self.checker.tree.text(name).to_owned();
        Ok(self.checker.tree.add_function(&name, Ty::VOID, Vec::new(), Some(body), span))
    }

    /// Declares the variables for a function's result and parameters. `output` is how its outputs are arranged.
    fn bind_function(
        &mut self,
        interface: &mut Interface,
        function: FunctionRef,
        output: Direction,
    ) -> Checked<Binding> {
        if self.checker.tree.is_dxc() {
            self.check_parameters(interface.stage, function)?;
        }
        interface.semantics.clear();
        let result = self.checker.functions[function].result;
        let name = if output.flags.contains(Flags::PATCH) { "@patchConstantOutput" } else { "@entryPointOutput" };
        let named = Declaration { ident: self.checker.tree.made_up(name, result.ident.span), ..result };
        let result = (self.checker.tree.plain(result.ty) != Ty::VOID)
            .then(|| self.declare_varying(interface, &named, output))
            .transpose()?;
        let mut parameters = Vec::new();
        for at in 0..self.checker.functions[function].parameters.len() {
            let parameter = &self.checker.functions[function].parameters[at];
            let (declaration, variable) = (parameter.declaration, parameter.variable);
            parameters.push(self.bind_parameter(interface, &declaration, variable, output)?);
        }
        Ok(Binding { function, parameters, result })
    }

    fn bind_parameter(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        variable: VariableId,
        output: Direction,
    ) -> Checked<Source> {
        let (modifiers, stage) = (declaration.modifiers, interface.stage);
        let object = self.checker.tree.object(declaration.ty);
        match object.map(|object| (object.kind, object)) {
            Some((ObjectKind::Stream(topology), stream)) => {
                return self.bind_stream(interface, declaration, topology, stream.element);
            }
            Some((ObjectKind::InputPatch | ObjectKind::OutputPatch, patch)) => {
                return self.bind_patch(interface, declaration, patch, output);
            }
            // DXC takes a `uniform` parameter for an input like any other.
            _ if modifiers.contains(Modifiers::UNIFORM) && !self.checker.tree.is_dxc()
                || self.checker.tree.holds_opaque(declaration.ty) =>
            {
                return self.checker.globals().declare_global(declaration).map(Source::Given);
            }
            _ if stage.is_ray_tracing() => return self.bind_ray_data(stage, declaration, variable),
            _ if stage == Stage::Mesh && modifiers.intersects(mesh::PARAMETERS) => {
                return self.bind_mesh_parameter(interface, declaration);
            }
            _ if stage == Stage::Geometry && modifiers.intersects(geometry::PRIMITIVES) => {
                return self.bind_primitive(interface, declaration);
            }
            _ => {}
        }
        let flags = if stage == Stage::TessEvaluation { Flags::PATCH } else { Flags::empty() };
        let is_input = modifiers.contains(Modifiers::IN) || !modifiers.contains(Modifiers::OUT);
        let mut varying = |wanted: bool, direction| {
            wanted.then(|| self.declare_varying(interface, declaration, direction)).transpose()
        };
        let input = varying(is_input, Direction { flags, ..Direction::INPUT })?;
        Ok(Source::Varyings { input, output: varying(modifiers.contains(Modifiers::OUT), output)? })
    }

    /// A payload or attributes. The function works on the variable itself, since `IgnoreHit` never returns.
    fn bind_ray_data(&mut self, stage: Stage, declaration: &Declaration<'a>, parameter: VariableId) -> Checked<Source> {
        let storage = match (stage, declaration.modifiers.contains(Modifiers::OUT)) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, true) => Storage::IncomingRayPayload,
            (Stage::AnyHit | Stage::ClosestHit, false) => Storage::HitAttribute,
            (Stage::Callable, true) => Storage::IncomingCallableData,
            _ => {
                return self.checker.tree.fail(
                    declaration.ident.span,
                    Code::EntryParameter,
                    "this kind of ray-tracing shader has no such parameter",
                );
            }
        };
        if storage != Storage::HitAttribute {
            self.checker.tree.cx.variables[parameter].qualifiers.flags |= Flags::BY_REFERENCE;
        }
        let ty = self.checker.tree.plain(declaration.ty);
        let variable = self.checker.tree.add_variable(declaration.ident, ty, Qualifiers::new(storage));
        Ok(Source::Given(self.checker.tree.variable(variable, ty, Access::Writable, declaration.ident.span)))
    }

    /// The statements that read the inputs, call the function and write its outputs, for `vertex` if they are arrayed.
    fn run(
        &mut self,
        interface: &Interface,
        binding: &Binding,
        vertex: Option<Value>,
        span: Span,
    ) -> Checked<Vec<Value>> {
        let (mut steps, mut arguments, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (at, &source) in binding.parameters.iter().enumerate() {
            let ty = self.checker.tree.plain(self.checker.functions[binding.function].parameters[at].declaration.ty);
            let (initial, output) = match source {
                Source::Given(value) => {
                    arguments.push(value);
                    continue;
                }
                Source::Copied(value) => (Some(value), None),
                Source::Varyings { input, output } => {
                    (input.map(|varying| self.read_varying(interface, varying, None, span)).transpose()?, output)
                }
            };
            let local = self.checker.tree.temporary(ty, span);
            if let Some(initial) = initial {
                steps.push(Value::computed(self.checker.tree.cx.assign(local.expr, initial.expr, span), ty));
            }
            arguments.push(local);
            outputs.extend(output.map(|varying| (varying, local)));
        }
        let mut call = self.checker.call_function(binding.function, None, &arguments, span)?;
        if let Some(varying) = binding.result {
            let result = self.checker.tree.temporary(call.ty, span);
            call = self.checker.tree.assign(result, call, span)?;
            outputs.insert(0, (varying, result));
        }
        steps.push(call);
        for (varying, value) in outputs {
            self.write_varying(interface, varying, vertex, value, &mut steps)?;
        }
        Ok(steps)
    }

    /// Makes the whole shader the critical section of its rasterizer-ordered views.
    fn order_fragments(&mut self, interface: &mut Interface, steps: &mut Vec<Value>, span: Span) {
        use spirv::ExecutionMode::{PixelInterlockOrderedEXT, SampleInterlockOrderedEXT};
        let per_sample = self.runs_per_sample(interface);
        interface.add_mode(if per_sample { SampleInterlockOrderedEXT } else { PixelInterlockOrderedEXT });
        let code = self.checker.tree.code(span);
        steps.insert(0, code.instruction(Op::BeginInvocationInterlockEXT, Vec::new(), Ty::VOID));
        steps.push(code.instruction(Op::EndInvocationInterlockEXT, Vec::new(), Ty::VOID));
    }
}

impl StageIo<'_, '_> {
    /// Whether to use NVIDIA's form of mesh shading or ray tracing. The common form needs SPIR-V 1.4.
    pub fn prefers_vendor_extension(&mut self, extension: Extension) -> bool {
        let (vendor, common) = match extension {
            Extension::GL_NV_mesh_shader => ("SPV_NV_mesh_shader", "SPV_EXT_mesh_shader"),
            _ => ("SPV_NV_ray_tracing", "SPV_KHR_ray_tracing"),
        };
        let lists = |name| self.tree.settings.hlsl.allowed_extensions.iter().flatten().any(|allowed| allowed == name);
        let prefers = !lists(common) && (lists(vendor) || self.tree.settings.spirv < SpirvVersion::V1_4);
        self.tree.unit.extensions.set(extension, prefers);
        prefers
    }
}
