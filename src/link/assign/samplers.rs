//! Declares a separate sampler for each combined one. A pass then moves the code over to the two halves.

use super::slots::Slots;
use crate::base::{HashMap, Name};
use crate::diag::Code;
use crate::hir::{Context, Unit, Variable, VariableId};
use crate::link::external_name;
use crate::source::Span;
use crate::target::{SamplerBindings, Settings};
use crate::types::{Dim, Flags, Image, ImageKind, Qualifiers, Storage, Type, TypeId, Types};

/// A set and a binding.
type Slot = (u32, u32);

/// Call it once all else has its binding.
pub fn split(cx: &mut Context, stages: &mut [Unit], placement: SamplerBindings, settings: &Settings) {
    if !settings.client.is_vulkan() {
        cx.diagnostics.error(
            Span::NONE,
            Code::Usage,
            "samplers cannot be split for OpenGL, which has only combined ones",
        );
        return;
    }
    let globals = Vec::from_iter(stages.iter().flat_map(|unit| &unit.globals).copied());
    let bindings = place(cx, &globals, placement, settings);
    // Stages may share a variable, which must move only once.
    let mut samplers = HashMap::default();
    let slots: HashMap<_, _> = globals.iter().map(|&id| (id, slot_of(cx, id, settings))).collect();
    for unit in stages {
        for id in std::mem::take(&mut unit.globals) {
            unit.globals.push(id);
            let binding = slots[&id].and_then(|slot| bindings.get(&slot).copied());
            if let Some(image) = combined_image(cx, id) {
                let sampler = needs_sampler(image)
                    .then(|| *samplers.entry(id).or_insert_with(|| declare_sampler(cx, id, image, binding)));
                unit.globals.extend(sampler);
                unit.requirements.split_samplers.insert(id, sampler);
            } else if binding.is_some() && matches!(innermost(cx, id), Type::Sampler { .. }) {
                // It named the sampler of the combined descriptor, so it goes where that goes.
                cx.variables[id].qualifiers.layout_mut().binding = binding;
            }
        }
    }
}

/// The binding of the sampler that goes with each combined descriptor.
fn place(
    cx: &mut Context,
    globals: &[VariableId],
    placement: SamplerBindings,
    settings: &Settings,
) -> HashMap<Slot, u32> {
    let placed = Vec::from_iter(globals.iter().filter_map(|&id| Some((slot_of(cx, id, settings)?, id))));
    let owners: HashMap<Slot, VariableId> = placed.iter().copied().collect();
    let mut sets: HashMap<u32, Slots> = HashMap::default();
    owners.keys().for_each(|&(set, binding)| sets.entry(set).or_default().take(binding, 1));

    let mut combined = placed;
    combined.retain(|&(_, id)| combined_image(cx, id).is_some_and(needs_sampler));
    combined.sort_by_key(|&(slot, _)| slot);
    combined.dedup_by_key(|&mut (slot, _)| slot);
    let mut bindings = HashMap::default();
    for ((set, texture), id) in combined {
        let binding = match placement {
            SamplerBindings::Free => Some(sets.entry(set).or_default().take_free(0, 1)),
            SamplerBindings::Offset(offset) => texture.checked_add(offset),
        };
        let Variable { name, span, .. } = cx.variables[id];
        let name = &cx.names[name];
        match binding.map(|binding| (binding, owners.get(&(set, binding)))) {
            Some((binding, None)) => _ = bindings.insert((set, texture), binding),
            Some((binding, Some(&owner))) => {
                let other = &cx.names[external_name(cx, owner)];
                let message =
                    format!("the sampler of `{name}` would take binding {binding} of set {set}, which `{other}` has");
                cx.diagnostics.error(span, Code::Overlap, message).help("split samplers with a larger offset");
            }
            None => {
                let message = format!("the offset moves the binding of the sampler of `{name}` out of range");
                cx.diagnostics.error(span, Code::BindingOutOfRange, message);
            }
        }
    }
    bindings
}

/// `None` for what has no descriptor, and for an unused resource that automatic binding has passed over.
fn slot_of(cx: &Context, id: VariableId, settings: &Settings) -> Option<Slot> {
    let qualifiers = &cx.variables[id].qualifiers;
    let is_passed_over = settings.bindings.auto_bindings && qualifiers.flags.contains(Flags::DEFAULT_BINDING);
    qualifiers.layout().set.zip(qualifiers.layout().binding).filter(|_| !is_passed_over)
}

fn innermost(cx: &Context, id: VariableId) -> Type {
    cx.types[cx.types.innermost(cx.variables[id].ty)]
}

fn combined_image(cx: &Context, id: VariableId) -> Option<Image> {
    match (cx.variables[id].qualifiers.storage, innermost(cx, id)) {
        (Storage::Uniform, Type::Image(image)) if image.kind == ImageKind::Combined => Some(image),
        _ => None,
    }
}

/// The others can only be fetched from.
fn needs_sampler(image: Image) -> bool {
    image.dim != Dim::Buffer && !image.multisampled
}

fn declare_sampler(cx: &mut Context, texture: VariableId, image: Image, binding: Option<u32>) -> VariableId {
    let Variable { name, span, ty, ref qualifiers, .. } = cx.variables[texture];
    let mut own = Qualifiers::new(Storage::Uniform);
    own.flags = qualifiers.flags & (Flags::DEFAULT_BINDING | Flags::NONUNIFORM);
    let layout = own.layout_mut();
    (layout.set, layout.binding) = (qualifiers.layout().set, binding.or(qualifiers.layout().binding));
    let name: Name = cx.names.intern(&format!("{}_sampler", &cx.names[name]));
    let ty = with_element(&mut cx.types, ty, Type::Sampler { shadow: image.shadow });
    cx.variables.push(Variable { name, span, ty, qualifiers: own, initializer: None })
}

fn with_element(types: &mut Types, ty: TypeId, innermost: Type) -> TypeId {
    let Type::Array { element, length } = types[ty] else { return types.intern(innermost) };
    let element = with_element(types, element, innermost);
    types.array(element, length)
}
