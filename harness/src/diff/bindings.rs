//! Binds the plan's resources to one module.

use std::collections::HashMap;

use spirv::{Decoration, Op, StorageClass};

use super::interface::Interface;
use super::plan::Plan;
use crate::device::interface::descriptor_kinds;
use crate::module::Editor;
use crate::test::{Binding, Descriptor, Pipeline};

const MAX_DESCRIPTORS: u32 = 1 << 14;

/// Binds all that the shader uses. Variables get bindings of their own in set 0, since many may share one.
pub(super) fn bind(
    (interfaces, side): (&[Interface; 2], usize),
    plan: &mut Plan,
    editor: &mut Editor,
    pipeline: &mut Pipeline,
) -> Result<(), String> {
    let (module, mut numbers) = (&interfaces[side].module, HashMap::new());
    for variable in &interfaces[side].variables {
        let mut descriptor = |element| {
            let first = module.decoration((variable.id, None), Decoration::InputAttachmentIndex);
            let input_index = first.map_or(0, |first| first.saturating_add(element));
            plan.descriptor((interfaces, side), variable, element).map(|it| Descriptor { input_index, ..it })
        };
        let declared = module.variables.iter().find(|it| it.id == variable.id);
        match (variable.class, declared.and_then(|it| descriptor_kinds(module, it).first())) {
            (StorageClass::PushConstant, _) => {
                pipeline.push_constants = descriptor(0)?.resource;
                plan.push_constants = pipeline.push_constants;
            }
            (_, None) => {}
            _ if module.slot(variable.id).is_none() => return Err(format!("{} has no binding", variable.name)),
            _ if variable.count > MAX_DESCRIPTORS => {
                return Err(format!("{} has over {MAX_DESCRIPTORS} descriptors", variable.name));
            }
            (_, Some(&kind)) => {
                let (binding, descriptors) = (numbers.len() as u32, (0..variable.count).map(descriptor));
                pipeline.set_binding(Binding {
                    set: 0,
                    binding,
                    kind,
                    descriptors: descriptors.collect::<Result<_, _>>()?,
                });
                numbers.insert(variable.id, binding);
            }
        }
    }
    for annotation in &mut editor.annotations {
        if let (Op::Decorate, [id, decoration, number]) = (annotation.op(), &mut annotation.operands[..]) {
            match (Decoration::from_u32(*decoration), numbers.get(id)) {
                (Some(Decoration::DescriptorSet), Some(_)) => *number = 0,
                (Some(Decoration::Binding), Some(&new)) => *number = new,
                // Out of the way of those that are used.
                (Some(Decoration::Binding), None) => *number = number.saturating_add(MAX_DESCRIPTORS),
                _ => {}
            }
        }
    }
    Ok(())
}
