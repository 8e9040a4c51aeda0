//! Descriptor sets and bindings, by glslang's rules or DXC's.

use super::slots::Slots;
use crate::base::HashMap;
use crate::hir::{Context, Unit, VariableId};
use crate::link::{block_of, external_name, stage_of, usage};
use crate::target::{HlslFlavor, Language, ResourceClass, Settings, Stage};
use crate::types::{Dim, Flags, ImageKind, Layout, Storage, Type};

struct Resource {
    variable: VariableId,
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
}

pub fn assign(cx: &mut Context, unit: &Unit, settings: &Settings) {
    let dxc = unit.language == Language::Hlsl && settings.hlsl.flavor == HlslFlavor::Dxc;
    let rules = Rules { settings, stage: stage_of(unit), dxc };
    let mut resources: Vec<_> = unit.globals.iter().filter_map(|&id| rules.resource(cx, id)).collect();
    resources.sort_by_key(|resource| (resource.binding.is_none(), !resource.has_set));
    let automatic = settings.bindings.auto_bindings && resources.iter().any(|resource| resource.binding.is_none());
    let roots = unit.entry_points.iter().filter_map(|entry| entry.function);
    let live = if automatic && !dxc { usage::live_variables(cx, unit, roots) } else { Default::default() };
    let mut sets: HashMap<u32, Slots> = HashMap::default();
    // A descriptor heap is one variable for each type that is read from it, all at one binding.
    let mut heaps = HashMap::default();
    for resource in resources {
        let slots = sets.entry(resource.set).or_default();
        let name = cx.variables[resource.variable].name;
        let mut next_free = || slots.take_free(resource.shift.max(0).unsigned_abs(), resource.count);
        let binding = match resource.binding {
            Some(binding) => Some(shifted(cx, &resource, binding)).inspect(|&at| slots.take(at, resource.count)),
            None if cx.names[name].ends_with("DescriptorHeap") && unit.language == Language::Hlsl => {
                Some(*heaps.entry(name).or_insert_with(next_free))
            }
            None if dxc || live.contains(&resource.variable) => Some(next_free()),
            None => None,
        };
        let vulkan = settings.client.is_vulkan();
        let layout = cx.variables[resource.variable].qualifiers.layout_mut();
        layout.set = (vulkan || resource.has_set).then_some(resource.set);
        layout.binding = binding.or(vulkan.then_some(0));
    }
}

fn shifted(cx: &mut Context, resource: &Resource, binding: u32) -> u32 {
    binding.checked_add_signed(resource.shift).unwrap_or_else(|| {
        let name = &cx.names[external_name(cx, resource.variable)];
        let message = format!("a shift of {} moves binding {binding} of `{name}` out of range", resource.shift);
        cx.diagnostics.error(cx.variables[resource.variable].span, "binding-out-of-range", message);
        binding
    })
}

impl Rules<'_> {
    fn resource(&self, cx: &Context, id: VariableId) -> Option<Resource> {
        let variable = &cx.variables[id];
        let layout = variable.qualifiers.layout();
        let class = self.class(cx, id)?;
        let mapped = self.mapped_register(layout);
        let set = (mapped.map(|mapped| mapped.0).or(layout.set))
            .or(layout.register.and_then(|register| register.space))
            .or_else(|| self.default_set());
        let chosen = mapped.map(|mapped| mapped.1).or(layout.binding);
        let register = layout.register.and_then(|register| register.index);
        let is_shifted = !self.dxc || chosen.is_none() && register.is_some();
        let count = match cx.types[variable.ty] {
            Type::Array { length, .. } if !self.settings.client.is_vulkan() => cx.types.length(length).unwrap_or(1),
            _ => 1,
        };
        Some(Resource {
            variable: id,
            set: set.unwrap_or(0),
            has_set: set.is_some() && !self.dxc || set.is_some_and(|set| set != 0),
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
