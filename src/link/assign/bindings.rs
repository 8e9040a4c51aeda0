//! Descriptor sets and bindings, by glslang's rules or DXC's.

use super::slots::Slots;
use crate::base::{HashMap, Name};
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::link::{block_of, external_name, stage_of, usage};
use crate::target::{HlslFlavor, Language, ResourceClass, Settings, Stage};
use crate::types::{Dim, Flags, ImageKind, Layout, Storage, Type};

struct Resource {
    variable: VariableId,
    /// What other stages know it by.
    name: Name,
    unit: usize,
    class: ResourceClass,
    /// Gets a free binding if it has none.
    wants_binding: bool,
    set: u32,
    /// The source or an option names the set.
    has_set: bool,
    /// What the source or an option says, before the shift.
    binding: Option<u32>,
    shift: i32,
    /// The bindings that it takes.
    count: u32,
}

struct Rules<'a> {
    settings: &'a Settings,
    stage: Option<Stage>,
    /// Every resource gets a binding of its own, and only registers are shifted.
    dxc: bool,
    binding_per_element: bool,
    language: Language,
    unit: usize,
}

/// The units share one numbering, in which a resource that several of them declare has one binding.
pub fn assign(cx: &mut Context, units: &[Unit], settings: &Settings) {
    let mut resources: Vec<_> =
        units.iter().enumerate().flat_map(|(index, unit)| collect(cx, unit, index, settings)).collect();
    resources.sort_by_key(|resource| (resource.binding.is_none(), !resource.wants_binding, !resource.has_set));
    let mut numberings: HashMap<_, Slots> = HashMap::default();
    let mut given = HashMap::default();
    for resource in resources {
        let slots =
            numberings.entry((resource.set, settings.bindings.per_class.then_some(resource.class))).or_default();
        let key = (resource.name, resource.class, resource.set);
        // A descriptor heap is one variable for each type that is read from it, all at one binding.
        let is_heap =
            cx.names[resource.name].ends_with("DescriptorHeap") && units[resource.unit].language == Language::Hlsl;
        let key = if is_heap { (resource.name, ResourceClass::Texture, 0) } else { key };
        let is_view = cx.variables[resource.variable].qualifiers.flags.contains(Flags::SHARES_DESCRIPTOR);
        let binding = match (resource.binding, given.get(&key)) {
            (Some(binding), _) => Some(shifted(cx, &resource, binding)).inspect(|&at| slots.take(at, resource.count)),
            (None, Some(&(unit, binding))) if is_heap || is_view || unit != resource.unit => Some(binding),
            _ => resource.wants_binding.then(|| slots.take_free(resource.shift.max(0).unsigned_abs(), resource.count)),
        };
        if let Some(binding) = binding {
            given.entry(key).or_insert((resource.unit, binding));
        }
        let vulkan = settings.client.is_vulkan();
        let qualifiers = &mut cx.variables[resource.variable].qualifiers;
        qualifiers.flags.set(Flags::DEFAULT_BINDING, binding.is_none());
        let layout = qualifiers.layout_mut();
        layout.set = (vulkan || resource.has_set).then_some(resource.set);
        layout.binding = binding.or(vulkan.then_some(0));
    }
}

/// glslang numbers only the resources that reachable code names, and only when asked; DXC numbers all.
fn collect(cx: &Context, unit: &Unit, index: usize, settings: &Settings) -> Vec<Resource> {
    let dxc = unit.language == Language::Hlsl && settings.hlsl.flavor == HlslFlavor::Dxc;
    let binding_per_element = unit.requirements.binding_per_element || !settings.client.is_vulkan();
    let rules =
        Rules { settings, stage: stage_of(unit), dxc, binding_per_element, language: unit.language, unit: index };
    let mut resources: Vec<_> = unit.globals.iter().filter_map(|&id| rules.resource(cx, id)).collect();
    if !dxc && settings.bindings.auto_bindings && resources.iter().any(|resource| resource.binding.is_none()) {
        let live = usage::live_variables(cx, unit, unit.entry_points.iter().filter_map(|entry| entry.function));
        resources.iter_mut().for_each(|resource| resource.wants_binding = live.contains(&resource.variable));
    }
    resources
}

fn shifted(cx: &mut Context, resource: &Resource, binding: u32) -> u32 {
    binding.checked_add_signed(resource.shift).unwrap_or_else(|| {
        let name = &cx.names[resource.name];
        let message = format!("a shift of {} moves binding {binding} of `{name}` out of range", resource.shift);
        cx.diagnostics.error(cx.variables[resource.variable].span, Code::BindingOutOfRange, message);
        binding
    })
}

impl Rules<'_> {
    fn resource(&self, cx: &Context, id: VariableId) -> Option<Resource> {
        let variable = &cx.variables[id];
        let layout = variable.qualifiers.layout();
        let class = self.class(cx, id).filter(|_| layout.heap.is_none())?;
        let by_instance = self.language == Language::Hlsl && variable.name != Name::EMPTY;
        let name = if by_instance { variable.name } else { external_name(cx, id) };
        let globals = self.settings.bindings.globals.filter(|_| cx.names[name].starts_with("$Global"));
        let mapped = globals.or(self.mapped_register(layout));
        let set = (mapped.map(|mapped| mapped.0).or(layout.set))
            .or(layout.register.and_then(|register| register.space))
            .or_else(|| self.default_set());
        let chosen = mapped.map(|mapped| mapped.1).or(layout.binding);
        let register = layout.register.and_then(|register| register.index);
        let is_shifted =
            !self.dxc || chosen.is_none() && (register.is_some() || self.settings.bindings.shift_unregistered);
        let count = match cx.types[variable.ty] {
            Type::Array { length, .. } if self.binding_per_element => cx.types.length(length).unwrap_or(1),
            _ => 1,
        };
        Some(Resource {
            variable: id,
            name,
            unit: self.unit,
            class,
            wants_binding: self.dxc,
            set: set.unwrap_or(0),
            has_set: set.is_some(),
            binding: chosen.or(register),
            shift: if is_shifted { self.shift(class, set.unwrap_or(0)) } else { 0 },
            count,
        })
    }

    /// `None` for what has no descriptor.
    fn class(&self, cx: &Context, id: VariableId) -> Option<ResourceClass> {
        let variable = &cx.variables[id];
        let qualifiers = &variable.qualifiers;
        let by_type = match (qualifiers.storage, cx.types[cx.types.innermost(variable.ty)]) {
            (Storage::Buffer, _) => ResourceClass::StorageBuffer,
            (Storage::Uniform, Type::Image(image)) => match image.kind {
                ImageKind::Storage if image.dim != Dim::Subpass => ResourceClass::Image,
                ImageKind::Combined => ResourceClass::CombinedSampler,
                _ => ResourceClass::Texture,
            },
            (Storage::Uniform, Type::Sampler { .. }) if qualifiers.flags.contains(Flags::SHARES_DESCRIPTOR) => {
                ResourceClass::CombinedSampler
            }
            (Storage::Uniform, Type::Sampler { .. }) => ResourceClass::Sampler,
            (Storage::Uniform, Type::AccelerationStructure) => ResourceClass::AccelerationStructure,
            (Storage::Uniform, _) if block_of(cx, id).is_some() => ResourceClass::UniformBuffer,
            (Storage::Uniform, Type::Spirv(_) | Type::Struct(_)) if self.settings.client.is_vulkan() => {
                ResourceClass::Texture
            }
            _ => return None,
        };
        if !(self.dxc || self.settings.bindings.hlsl_iomap) {
            return Some(by_type);
        }
        Some(match (qualifiers.layout().register.filter(|_| self.dxc).map(|register| register.kind), by_type) {
            (Some('b'), _) => ResourceClass::UniformBuffer,
            (Some('s'), _) => ResourceClass::Sampler,
            (Some('t'), _) => ResourceClass::Texture,
            (None, ResourceClass::StorageBuffer) if qualifiers.flags.contains(Flags::READONLY) => {
                ResourceClass::Texture
            }
            (Some('u'), _) | (None, ResourceClass::StorageBuffer | ResourceClass::Image) => {
                ResourceClass::UnorderedAccess
            }
            _ => by_type,
        })
    }

    fn applies(&self, stage: Option<Stage>) -> bool {
        stage.is_none() || stage == self.stage
    }

    /// The set and binding that an option gives the variable's register.
    fn mapped_register(&self, layout: &Layout) -> Option<(u32, u32)> {
        let register = layout.register?;
        let mapping = self.settings.bindings.registers.iter().rev().find(|mapping| {
            self.applies(mapping.stage)
                && (mapping.kind, Some(mapping.index)) == (register.kind, register.index)
                && mapping.space.is_none_or(|space| space == register.space.unwrap_or(0))
        })?;
        Some((mapping.set, mapping.binding))
    }

    fn default_set(&self) -> Option<u32> {
        self.settings.bindings.default_sets.iter().rev().find(|(stage, _)| self.applies(*stage)).map(|found| found.1)
    }

    /// A shift for the very set wins over one for all sets; otherwise the last one does.
    fn shift(&self, class: ResourceClass, set: u32) -> i32 {
        let shifts = self.settings.bindings.shifts.iter();
        let fitting =
            shifts.filter(|it| it.class == class && self.applies(it.stage) && it.set.is_none_or(|it| it == set));
        fitting.max_by_key(|shift| shift.set.is_some()).map_or(0, |shift| shift.amount)
    }
}
