//! Flattens an entry point's parameters and result into input and output variables, and gives those their locations.

use super::rules::Leaf;
use spirv::{BuiltIn, Op};

use super::factors::Partitioning;
use super::semantics::{self, Meaning, Semantic, Stored};
use super::{EntryPoints, StageIo};
use crate::base::{Arena, HashMap, IndexSet, Name, define_id};
use crate::diag::Code;
use crate::hir::{self, DepthLayout, VariableId};
use crate::hlsl::check::{Access, Checked, Checker, Declaration, Reported, Ty, TyKind, Value};
use crate::hlsl::numeric::Base;
use crate::hlsl::syntax::ast::Modifiers;
use crate::source::Span;
use crate::target::{Optimization, SpirvVersion, Stage};
use crate::types::{
    ArrayLength, Claim, Clash, Decoration, DecorationOperands, Flags, Locations, Qualifiers, Storage, Type,
};

/// The scalars, vectors and matrices in one input or output, for one vertex.
const VARYING_PARTS: usize = 4096;

define_id!(VaryingId);

/// How a value of type `ty` is spread over variables.
pub struct Varying {
    pub ty: Ty,
    pub kind: VaryingKind,
}

pub enum VaryingKind {
    Slot(Slot),
    /// One varying for each member of a structure or element of an array.
    Parts(Vec<VaryingId>),
    /// An array whose element k is this varying at vertex k.
    Vertices(VaryingId),
    /// The stage has no such value: it reads as zero, and what is written goes nowhere.
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub variable: VariableId,
    /// The variable's type, for one vertex.
    pub stored: Ty,
    pub arrayed: bool,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The whole variable, converted where the types differ.
    Whole,
    /// The elements of an array of scalars from this one on.
    Elements(u32),
    /// Each primitive's run of one flat array.
    Packed,
    /// An input that is kept for each vertex of the triangle, and reads as the first.
    FirstVertex,
    Facing,
    /// A position whose `w` is to be inverted.
    ReciprocalW,
    HelperLane,
    /// A number from which this built-in is subtracted.
    RelativeTo(BuiltIn),
}

#[derive(Clone, Copy)]
pub struct Direction {
    pub storage: Storage,
    /// The vertices or primitives, if each variable is an array over them.
    pub arrayed: Option<u32>,
    pub flags: Flags,
    pub stream: Option<u32>,
}

impl Direction {
    pub const INPUT: Direction =
        Direction { storage: Storage::Input, arrayed: None, flags: Flags::empty(), stream: None };
    pub const OUTPUT: Direction = Direction { storage: Storage::Output, ..Direction::INPUT };
}

/// What a member takes from the declarations around it. The numbers run on from one member to the next.
#[derive(Clone)]
struct Inherited {
    direction: Direction,
    path: String,
    span: Span,
    semantic: Option<Semantic>,
    location: Option<u32>,
    index: Option<u32>,
    builtin: Option<BuiltIn>,
    decorations: Qualifiers,
    in_struct: bool,
}

/// A variable that needs a location.
struct Located {
    variable: VariableId,
    /// Its type, for one vertex.
    stored: Ty,
    semantic: Option<Semantic>,
    count: u32,
}

/// One `SV_ClipDistance` or `SV_CullDistance`. All of a kind share one array, in the order of their indices.
struct Distances {
    builtin: BuiltIn,
    direction: Direction,
    index: u32,
    path: Name,
    varying: VaryingId,
}

/// Tells apart the sets of values in which a semantic must be unique: direction, arrayed, per primitive, and stream.
type Record = (Storage, bool, Flags, Option<u32>);

pub struct Interface {
    pub stage: Stage,
    pub modes: hir::Modes,
    pub partitioning: Partitioning,
    pub varyings: Arena<VaryingId, Varying>,
    pub variables: IndexSet<VariableId>,
    /// Where each semantic of the function that is being bound stands.
    pub semantics: HashMap<(Record, String), Span>,
    located: Vec<Located>,
    distances: Vec<Distances>,
    /// The declarations that have had their warning. An array has one for all its elements.
    unconnected: IndexSet<Span>,
    /// A hull shader's input control points.
    pub input_patch: Option<VaryingId>,
    /// A hull shader's result, for one control point.
    pub output_point: Option<VaryingId>,
    /// The vertex of each output stream of a geometry shader.
    pub streams: Vec<VaryingId>,
    /// A mesh shader's outputs for one vertex or primitive, by their parameters' modifiers.
    pub mesh_outputs: Vec<(Modifiers, VaryingId)>,
}

impl Interface {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            modes: hir::Modes::default(),
            partitioning: Partitioning::default(),
            varyings: Arena::default(),
            variables: IndexSet::default(),
            semantics: HashMap::default(),
            located: Vec::new(),
            distances: Vec::new(),
            unconnected: IndexSet::default(),
            input_patch: None,
            output_point: None,
            streams: Vec::new(),
            mesh_outputs: Vec::new(),
        }
    }

    pub fn add_mode(&mut self, mode: spirv::ExecutionMode) {
        let mode = hir::ExecutionMode { mode: mode as u32, literals: Vec::new(), ids: Vec::new() };
        if !self.modes.other.contains(&mode) {
            self.modes.other.push(mode);
        }
    }

    pub fn add_slot(&mut self, ty: Ty, slot: Slot) -> VaryingId {
        self.variables.insert(slot.variable);
        self.varyings.push(Varying { ty, kind: VaryingKind::Slot(slot) })
    }
}

const INTERPOLATION_MODIFIERS: Modifiers = Modifiers::LINEAR
    .union(Modifiers::NOINTERPOLATION)
    .union(Modifiers::NOPERSPECTIVE)
    .union(Modifiers::CENTER)
    .union(Modifiers::CENTROID)
    .union(Modifiers::SAMPLE);

fn qualifying_flags(mut modifiers: Modifiers) -> Flags {
    if modifiers.contains(Modifiers::SAMPLE) {
        modifiers -= Modifiers::CENTROID;
    }
    let flags = [
        (Modifiers::NOINTERPOLATION, Flags::FLAT),
        (Modifiers::NOPERSPECTIVE, Flags::NOPERSPECTIVE),
        (Modifiers::CENTROID, Flags::CENTROID),
        (Modifiers::SAMPLE, Flags::SAMPLE),
        (Modifiers::PRECISE, Flags::PRECISE),
    ];
    flags.into_iter().filter(|&(modifier, _)| modifiers.contains(modifier)).map(|(_, flag)| flag).collect()
}

impl<'a> EntryPoints<'_, 'a> {
    pub(super) fn declare_varying(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        direction: Direction,
    ) -> Checked<VaryingId> {
        let span = declaration.ident.span;
        self.checker.tree.refuse_long_vector(declaration.ty, "an input or output", span)?;
        let is_foreign = |ty: Type| {
            ty.is_opaque()
                || matches!(ty, Type::String | Type::Reference(_) | Type::Array { length: ArrayLength::Runtime, .. })
        };
        if self.checker.tree.cx.types.contains(self.checker.tree.shared(declaration.ty), &is_foreign)
            || self.checker.tree.part_count(declaration.ty) > VARYING_PARTS
        {
            let ty = self.checker.tree.type_name(declaration.ty);
            return self.checker.tree.fail(
                span,
                Code::EntryParameter,
                format!("an input or output is up to {VARYING_PARTS} scalars, vectors or matrices, and `{ty}` is not"),
            );
        }
        let mut outer = Inherited {
            direction,
            path: String::new(),
            span,
            semantic: None,
            location: None,
            index: None,
            builtin: None,
            decorations: Qualifiers::default(),
            in_struct: false,
        };
        self.declare_member(interface, declaration, &mut outer)
    }

    /// A varying for a whole array with one `element` for each vertex.
    pub(super) fn declare_vertices(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        element: Ty,
        direction: Direction,
    ) -> Checked<VaryingId> {
        let vertex = self.declare_varying(interface, &Declaration { ty: element, ..*declaration }, direction)?;
        let ty = self
            .checker
            .tree
            .array(self.checker.tree.plain(element), ArrayLength::fixed(direction.arrayed.unwrap_or(1)));
        Ok(interface.varyings.push(Varying { ty, kind: VaryingKind::Vertices(vertex) }))
    }

    fn declare_member(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        outer: &mut Inherited,
    ) -> Checked<VaryingId> {
        let mut own = Inherited { span: declaration.ident.span, ..outer.clone() };
        own.path += if own.path.is_empty() { "" } else { "." };
        own.path += self.checker.tree.text(declaration.ident.name);
        // The innermost declaration that says anything about interpolation says all.
        if declaration.modifiers.intersects(INTERPOLATION_MODIFIERS) {
            own.direction.flags -= Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE;
        }
        own.direction.flags |= qualifying_flags(declaration.modifiers);
        self.check_interpolation(interface.stage, declaration, own.direction)?;
        // An outer semantic overrides an inner one, though glslang keeps the inner system values.
        let written =
            declaration.annotations.semantic.map(|semantic| Semantic::parse(self.checker.tree.text(semantic.name)));
        let overrides = |outer: &Semantic, inner: &Semantic| {
            self.checker.tree.is_dxc() || outer.name == "SV_TARGET" || !inner.is_system_value()
        };
        let has_semantic =
            written.as_ref().is_some_and(|inner| outer.semantic.as_ref().is_none_or(|outer| !overrides(outer, inner)));
        if has_semantic {
            own.semantic = written;
        }
        let location = self.checker.layout_number(declaration, "location")?;
        own.location = location.or(own.location);
        own.index = self.checker.layout_number(declaration, "index")?.or(own.index);
        if own.index > Some(1) {
            return self.checker.tree.fail(own.span, Code::BadAttribute, "the index of a blend source must be 0 or 1");
        }
        if let Some(attribute) = self.checker.tree.attribute(declaration.attributes, "vk", "builtin") {
            own.builtin = Some(self.checker.attribute_choice(attribute, semantics::builtin_named)?);
        }
        self.checker.inline_spirv().spelled_decorations(declaration.attributes, &mut own.decorations)?;
        let varying = self.declare_typed(interface, self.checker.tree.plain(declaration.ty), &mut own)?;
        if !has_semantic {
            outer.semantic = own.semantic;
        }
        if location.is_none() {
            outer.location = own.location;
        }
        Ok(varying)
    }

    fn declare_typed(&mut self, interface: &mut Interface, ty: Ty, own: &mut Inherited) -> Checked<VaryingId> {
        let (is_input, dx9) = (own.direction.storage == Storage::Input, self.checker.tree.settings.hlsl.dx9_compatible);
        let by_semantic =
            || own.semantic.as_ref().map_or(Meaning::User, |semantic| semantic.meaning(interface.stage, is_input, dx9));
        let meaning = own.builtin.map_or_else(by_semantic, Meaning::Builtin);
        let mut parts = Vec::new();
        match self.checker.tree.kind(ty) {
            TyKind::Record(id) => {
                let mut fields = self.checker.tree.records[id].fields.clone();
                fields.dedup_by_key(|field| field.member);
                own.in_struct = true;
                let types = self.checker.tree.member_types(id);
                for mut field in fields {
                    // Bit-fields pass as the word that holds them.
                    if field.bits.is_some() {
                        field.declaration.ty = types[field.member as usize];
                    }
                    parts.push(self.declare_member(interface, &field.declaration, own)?);
                }
            }
            TyKind::Array { element, length } if self.splits_array(ty, meaning, own) => {
                let path = own.path.clone();
                for at in 0..self.checker.tree.cx.types.length(length).unwrap_or(0) {
                    own.path = format!("{path}[{at}]");
                    parts.push(self.declare_typed(interface, element, own)?);
                }
            }
            _ => return self.declare_leaf(interface, ty, meaning, own),
        }
        Ok(interface.varyings.push(Varying { ty, kind: VaryingKind::Parts(parts) }))
    }

    /// Structures are always taken apart. glslang also takes apart the arrays in them.
    fn splits_array(&self, ty: Ty, meaning: Meaning, own: &Inherited) -> bool {
        let is_plain = matches!(meaning, Meaning::User | Meaning::Target) && own.direction.arrayed.is_none();
        self.checker.tree.record_of(self.checker.tree.innermost(ty)).is_some()
            || is_plain && own.in_struct && !self.checker.tree.is_dxc()
    }

    fn declare_leaf(
        &mut self,
        interface: &mut Interface,
        ty: Ty,
        meaning: Meaning,
        own: &mut Inherited,
    ) -> Checked<VaryingId> {
        let Direction { storage, arrayed, .. } = own.direction;
        if self.checker.tree.is_dxc() && own.builtin.is_none() && own.decorations.layout().decorations.is_empty() {
            let leaf =
                Leaf { path: &own.path, span: own.span, ty, direction: own.direction, semantic: own.semantic.as_ref() };
            self.check_semantic(interface, &leaf, meaning)?;
        }
        let has_vertices = match (interface.stage, storage) {
            (Stage::TessControl, _)
            | (Stage::TessEvaluation | Stage::Geometry, Storage::Input)
            | (Stage::Mesh, Storage::Output) => true,
            (stage, _) => stage.has_workgroups(),
        };
        let lacks_vertex = has_vertices && arrayed.is_none();
        let varying = match meaning {
            Meaning::Builtin(builtin) if !(lacks_vertex && semantics::is_per_vertex(builtin)) => {
                if (interface.stage, storage) == (Stage::Mesh, Storage::Output) {
                    self.check_mesh_builtin(builtin, own.direction, own.span)?;
                }
                self.declare_builtin(interface, ty, builtin, own)
            }
            Meaning::Facing => self.declare_builtin_as(interface, ty, BuiltIn::FrontFacing, Form::Facing, own),
            Meaning::User | Meaning::Target if !lacks_vertex || own.direction.flags.contains(Flags::PATCH) => {
                return Ok(self.declare_located(interface, ty, meaning, own));
            }
            _ => {
                if interface.unconnected.insert(own.span) {
                    let message = format!("this stage has nothing that `{}` could be connected to", own.path);
                    self.checker.tree.warn(own.span, Code::UnconnectedParameter, message);
                }
                interface.varyings.push(Varying { ty, kind: VaryingKind::Nothing })
            }
        };
        if let Some(semantic) = &mut own.semantic {
            semantic.advance(1);
        }
        Ok(varying)
    }

    /// Booleans cross stages as integers.
    fn without_booleans(&mut self, ty: Ty) -> Ty {
        match (self.checker.tree.kind(ty), self.checker.tree.numeric(ty)) {
            (TyKind::Array { element, length }, _) => {
                let element = self.without_booleans(element);
                self.checker.tree.array(element, length)
            }
            (_, Some(numeric)) if numeric.base == Base::Bool => {
                self.checker.tree.numeric_type(Base::U32, numeric.shape)
            }
            _ => ty,
        }
    }

    fn declare_located(
        &mut self,
        interface: &mut Interface,
        ty: Ty,
        meaning: Meaning,
        own: &mut Inherited,
    ) -> VaryingId {
        let Direction { storage, arrayed, flags, stream } = own.direction;
        let stored = self.without_booleans(ty);
        let mut qualifiers = own.decorations.clone();
        (qualifiers.storage, qualifiers.precision, qualifiers.flags) =
            (storage, self.checker.tree.precision(ty), flags);
        let reaches_pixels = (interface.stage == Stage::Fragment) == (storage == Storage::Input);
        let is_smooth = self
            .checker
            .tree
            .numeric(self.checker.tree.innermost(stored))
            .is_some_and(|numeric| numeric.base.is_float() && numeric.base != Base::F64);
        if !reaches_pixels || self.checker.tree.is_dxc() && !matches!(interface.stage, Stage::Fragment | Stage::Mesh) {
            qualifiers.flags -= Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE;
        } else if interface.stage == Stage::Fragment && !is_smooth {
            qualifiers.flags = (qualifiers.flags - Flags::INTERPOLATION) | Flags::FLAT;
        }
        let index = own.index.filter(|_| interface.stage == Stage::Fragment && storage == Storage::Output);
        let target = own.semantic.as_ref().filter(|_| meaning == Meaning::Target).map(|semantic| semantic.index);
        let layout = qualifiers.layout_mut();
        (layout.location, layout.index, layout.stream) = (own.location.or(target), index, stream);
        let is_component = |one: &mut Decoration| one.number == spirv::Decoration::Component as u32;
        if let Some(Decoration { operands: DecorationOperands::Literals(literals), .. }) =
            layout.decorations.extract_if(.., is_component).last()
        {
            layout.component = literals.first().copied();
        }
        let spelled = own.semantic.as_ref().map(|semantic| &semantic.text);
        layout.semantic = spelled.map(|spelled| self.checker.tree.cx.names.intern(spelled));
        if let Some(semantic) = layout.semantic.filter(|_| self.checker.tree.settings.hlsl.reflect_decorations) {
            let operands = DecorationOperands::Strings(vec![semantic]);
            layout.decorations.push(Decoration { number: spirv::Decoration::UserSemantic as u32, operands });
        }
        let name = match spelled.filter(|_| self.checker.tree.is_dxc()) {
            Some(spelled) => format!("{}.var.{spelled}", if storage == Storage::Input { "in" } else { "out" }),
            None => own.path.clone(),
        };
        let (ident, whole) =
            (self.checker.tree.made_up(&name, own.span), self.checker.stage_io().per_vertex_array(stored, arrayed));
        let variable = self.checker.tree.add_variable(ident, whole, qualifiers);
        let count = self.checker.tree.cx.types.location_count(self.checker.tree.shared(stored));
        interface.located.push(Located { variable, stored, semantic: own.semantic.clone(), count });
        own.location = own.location.map(|location| location.saturating_add(count));
        if let Some(semantic) = &mut own.semantic {
            semantic.advance(count);
        }
        interface.add_slot(ty, Slot { variable, stored, arrayed: arrayed.is_some(), form: Form::Whole })
    }

    fn declare_builtin(
        &mut self,
        interface: &mut Interface,
        ty: Ty,
        mut builtin: BuiltIn,
        own: &Inherited,
    ) -> VaryingId {
        let (name, index) = own.semantic.as_ref().map_or(("", 0), |semantic| (semantic.name.as_str(), semantic.index));
        let (mut form, hlsl) = (Form::Whole, &self.checker.tree.settings.hlsl);
        match builtin {
            BuiltIn::ClipDistance | BuiltIn::CullDistance => {
                let varying = interface.varyings.push(Varying { ty, kind: VaryingKind::Nothing });
                let path = self.checker.tree.cx.names.intern(&own.path);
                interface.distances.push(Distances { builtin, direction: own.direction, index, path, varying });
                return varying;
            }
            BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => form = Form::Elements(index),
            BuiltIn::BaryCoordKHR if own.direction.flags.contains(Flags::NOPERSPECTIVE) => {
                builtin = BuiltIn::BaryCoordNoPerspKHR
            }
            BuiltIn::FragCoord if hlsl.dx_position_w => form = Form::ReciprocalW,
            BuiltIn::VertexIndex if hlsl.relative_vertex_id => form = Form::RelativeTo(BuiltIn::BaseVertex),
            BuiltIn::InstanceIndex if hlsl.relative_instance_id => form = Form::RelativeTo(BuiltIn::BaseInstance),
            BuiltIn::HelperInvocation => form = Form::HelperLane,
            BuiltIn::FragDepth if name == "SV_DEPTHGREATEREQUAL" => interface.modes.depth = Some(DepthLayout::Greater),
            BuiltIn::FragDepth if name == "SV_DEPTHLESSEQUAL" => interface.modes.depth = Some(DepthLayout::Less),
            _ => {}
        }
        self.declare_builtin_as(interface, ty, builtin, form, own)
    }

    fn declare_builtin_as(
        &mut self,
        interface: &mut Interface,
        ty: Ty,
        builtin: BuiltIn,
        form: Form,
        own: &Inherited,
    ) -> VaryingId {
        let stored = match semantics::stored_type(builtin) {
            Stored::Vector(base, size) => self.checker.tree.vector(base, size),
            Stored::Array(base, length) => {
                let element = self.checker.tree.scalar(base);
                self.checker.tree.array(element, ArrayLength::fixed(length))
            }
        };
        let slot = self.checker.stage_io().builtin_slot(interface.stage, builtin, stored, own.direction, own.span);
        if !self.checker.tree.is_dxc() {
            self.checker.tree.cx.variables[slot.variable].name = self.checker.tree.cx.names.intern(&own.path);
        }
        interface.add_slot(ty, Slot { form, ..slot })
    }

    pub(super) fn finish_interface(&mut self, interface: &mut Interface, span: Span) -> Checked<()> {
        let mut distances = std::mem::take(&mut interface.distances);
        let kind = |one: &Distances| (one.builtin as u32, one.direction.storage == Storage::Input);
        distances.sort_by_key(|one| (kind(one), one.index));
        for group in distances.chunk_by(|one, next| kind(one) == kind(next)) {
            let total: usize =
                group.iter().map(|one| self.checker.tree.leaf_count(interface.varyings[one.varying].ty)).sum();
            let stored = self.checker.tree.array(Ty::FLOAT, ArrayLength::fixed(total as u32));
            let slot = self.checker.stage_io().builtin_slot(
                interface.stage,
                group[0].builtin,
                stored,
                group[0].direction,
                span,
            );
            interface.variables.insert(slot.variable);
            if !self.checker.tree.is_dxc() {
                self.checker.tree.cx.variables[slot.variable].name = group[0].path;
            }
            let mut first = 0;
            for one in group {
                interface.varyings[one.varying].kind = VaryingKind::Slot(Slot { form: Form::Elements(first), ..slot });
                first += self.checker.tree.leaf_count(interface.varyings[one.varying].ty) as u32;
            }
        }
        self.refuse_repeated_builtins(interface)?;
        self.assign_locations(interface, Storage::Input)?;
        self.assign_locations(interface, Storage::Output)
    }

    /// Equal declarations of a system value share a variable. Vulkan allows no second one.
    fn refuse_repeated_builtins(&mut self, interface: &Interface) -> Checked<()> {
        let mut declared = HashMap::default();
        for &variable in &interface.variables {
            let hir::Variable { ref qualifiers, span, .. } = self.checker.tree.cx.variables[variable];
            if let Some(other) =
                qualifiers.builtin.and_then(|builtin| declared.insert((builtin, qualifiers.storage), span))
            {
                self.checker
                    .tree
                    .error(span, Code::EntryParameter, "this system value is declared twice, in different ways")
                    .label(other, "its other declaration");
                return Err(Reported);
            }
        }
        Ok(())
    }

    fn assign_locations(&mut self, interface: &Interface, storage: Storage) -> Checked<()> {
        let qualifiers = |one: &Located| &self.checker.tree.cx.variables[one.variable].qualifiers;
        let mut located: Vec<_> = interface.located.iter().filter(|one| qualifiers(one).storage == storage).collect();
        // A hull shader and its domain shader declare the same values in different places, and must agree.
        let is_patch = matches!(
            (interface.stage, storage),
            (Stage::TessControl, Storage::Output) | (Stage::TessEvaluation, Storage::Input)
        );
        if self.checker.tree.settings.hlsl.alphabetical_locations || is_patch && self.checker.tree.is_dxc() {
            located.sort_by_cached_key(|one| one.semantic.as_ref().map(|semantic| semantic.text.to_ascii_uppercase()));
        } else if is_patch {
            located.sort_by_key(|one| qualifiers(one).flags.contains(Flags::PATCH));
        }
        located.sort_by_key(|one| qualifiers(one).layout().location.is_none());
        let (mut taken, mut next) = (Locations::default(), 0u32);
        for one in located {
            let hir::Variable { qualifiers, span, .. } = &mut self.checker.tree.cx.variables[one.variable];
            let (layout, span) = (qualifiers.layout_mut(), *span);
            let index = layout.index.unwrap_or(0);
            let claim = |first| Claim::of_whole_locations(storage, index, first, one.count, span);
            if layout.location.is_none() {
                while !taken.is_free(claim(next)) {
                    next += 1;
                }
                layout.location = Some(next);
                next += one.count;
            }
            let (whole, tree) = (claim(layout.location.unwrap_or(0)), &self.checker.tree);
            let exact =
                Claim::of(&tree.cx.types, &tree.cx.variables[one.variable].qualifiers, tree.shared(one.stored), span);
            let claim =
                exact.map_or(whole, |exact| Claim { component: exact.component, vector: exact.vector, ..whole });
            if let Err(Clash { message, earlier }) = taken.claim(claim) {
                self.checker.tree.error(span, Code::Overlap, message).label(earlier, "used by this declaration");
                return Err(Reported);
            }
        }
        Ok(())
    }

    fn is_per_sample(&self, variable: VariableId) -> bool {
        let qualifiers = &self.checker.tree.cx.variables[variable].qualifiers;
        qualifiers.builtin == Some(BuiltIn::SampleId) || qualifiers.flags.contains(Flags::SAMPLE)
    }

    pub(super) fn runs_per_sample(&self, interface: &Interface) -> bool {
        interface.variables.iter().any(|&variable| self.is_per_sample(variable))
    }

    /// What stays in the interface even if unused. An input that asks for per-sample shading has an effect unread.
    pub(super) fn kept_variables(&self, interface: &Interface) -> Vec<VariableId> {
        let keeps_all = self.checker.tree.settings.output.optimization == Optimization::None
            || self.checker.tree.settings.hlsl.preserve_interface;
        let is_output =
            |variable: VariableId| self.checker.tree.cx.variables[variable].qualifiers.storage == Storage::Output;
        interface
            .variables
            .iter()
            .copied()
            .filter(|&variable| keeps_all || is_output(variable) || self.is_per_sample(variable))
            .collect()
    }
}

impl StageIo<'_, '_> {
    fn per_vertex_array(&mut self, ty: Ty, vertices: Option<u32>) -> Ty {
        vertices.map_or(ty, |count| self.tree.array(ty, ArrayLength::fixed(count)))
    }

    pub(super) fn builtin_slot(
        &mut self,
        stage: Stage,
        builtin: BuiltIn,
        stored: Ty,
        direction: Direction,
        span: Span,
    ) -> Slot {
        let Direction { storage, mut arrayed, flags: written, .. } = direction;
        if stage != Stage::Mesh && !semantics::is_per_vertex(builtin) {
            arrayed = None;
        }
        let is_integer =
            self.tree.numeric(self.tree.innermost(stored)).is_some_and(|numeric| numeric.base.is_integer());
        let flags = match builtin {
            BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => Flags::PATCH,
            BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR | BuiltIn::FragCoord => {
                written & (Flags::CENTROID | Flags::SAMPLE)
            }
            BuiltIn::Position if storage == Storage::Output && written.contains(Flags::PRECISE) => {
                Flags::INVARIANT | Flags::PRECISE
            }
            BuiltIn::HelperInvocation if self.tree.settings.spirv >= SpirvVersion::V1_6 => Flags::VOLATILE,
            // A ray-tracing invocation may move to another subgroup.
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId if stage.is_ray_tracing() => Flags::VOLATILE,
            _ if stage == Stage::Fragment && storage == Storage::Input && is_integer => Flags::FLAT,
            _ => written & Flags::PER_PRIMITIVE,
        };
        let whole = self.per_vertex_array(stored, arrayed);
        let key = (builtin, storage, self.tree.shared(whole), flags);
        let variable = self.state.builtins.get(&key).copied().unwrap_or_else(|| {
            let mut qualifiers = Qualifiers::new(storage);
            (qualifiers.builtin, qualifiers.flags) = (Some(builtin), flags);
            let ident = self.tree.made_up(&format!("gl_{builtin:?}"), span);
            self.tree.add_variable(ident, whole, qualifiers)
        });
        self.state.builtins.insert(key, variable);
        Slot { variable, stored, arrayed: arrayed.is_some(), form: Form::Whole }
    }

    pub(super) fn builtin_place(&mut self, builtin: BuiltIn, ty: Ty, direction: Direction, span: Span) -> Value {
        // Most libraries are for ray tracing, and what suits it is valid elsewhere.
        let slot = self.builtin_slot(self.tree.stage.unwrap_or(Stage::RayGeneration), builtin, ty, direction, span);
        self.tree.variable(slot.variable, ty, Access::Writable, span)
    }

    pub fn builtin_input(&mut self, builtin: BuiltIn, ty: Ty, span: Span) -> Value {
        Value { access: Access::ReadOnly, ..self.builtin_place(builtin, ty, Direction::INPUT, span) }
    }

    /// Before SPIR-V 1.6 the built-in variable does not follow `discard`.
    pub fn is_helper_lane(&mut self, span: Span) -> Value {
        match self.tree.stage {
            Some(stage) if stage != Stage::Fragment => self.tree.boolean(false, span),
            _ if self.tree.settings.spirv >= SpirvVersion::V1_6 => {
                self.builtin_input(BuiltIn::HelperInvocation, Ty::BOOL, span)
            }
            _ => self.tree.code(span).instruction(Op::IsHelperInvocationEXT, Vec::new(), Ty::BOOL),
        }
    }
}

impl<'a> Checker<'a> {
    /// A global with `[[vk::ext_builtin_input]]` or `[[vk::ext_builtin_output]]`.
    pub fn declare_spelled_builtin(&mut self, declaration: &Declaration<'a>) -> Checked<Option<Value>> {
        let forms = [
            ("ext_builtin_input", Direction::INPUT, Access::ReadOnly),
            ("ext_builtin_output", Direction::OUTPUT, Access::Writable),
        ];
        for (name, direction, access) in forms {
            let Some(attribute) = self.tree.attribute(declaration.attributes, "vk", name) else { continue };
            let Some(builtin) = BuiltIn::from_u32(self.argument_number(attribute, 0)?) else {
                return self.tree.fail(attribute.span, Code::BadAttribute, "SPIR-V has no built-in of this number");
            };
            self.inline_spirv().require_from_attributes(declaration.attributes)?;
            let (ty, span) = (self.tree.plain(declaration.ty), declaration.ident.span);
            return Ok(Some(Value { access, ..self.stage_io().builtin_place(builtin, ty, direction, span) }));
        }
        Ok(None)
    }
}
