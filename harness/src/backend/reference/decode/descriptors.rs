//! Makes the regions: what a pipeline binds, as one shader's variables see it.

use std::rc::Rc;

use ash::vk::DescriptorType as Kind;
use spirv::{Capability, Decoration};

use super::memory::Pointer;
use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::memory::ordering::Class;
use crate::backend::reference::memory::regions::{self, Region};
use crate::backend::reference::memory::{FIRST_RESOURCE, PUSH_CONSTANTS, SHARED};
use crate::backend::reference::texture::View;
use crate::device::interface::{descriptor_kinds, push_constant_size};
use crate::module::{Type, Variable};
use crate::test::usage::Use;
use crate::test::{Command, Descriptor};

/// A pointer has room for sixteen times as many.
const MAX_REGIONS: u64 = 1 << 20;

impl Decoder<'_> {
    pub(super) fn fixed_regions(&mut self) {
        let (job, all) = (self.setting.job, &mut self.code.regions);
        all.resize(regions::FIRST_ADDRESSED, Region::default());
        all[regions::SHARED] =
            Region { memory: Some(SHARED), class: Class::Shared, is_writable: true, ..Region::default() };
        let size = push_constant_size(job.test, self.setting.pipeline, job.modules) as usize;
        all[regions::PUSH_CONSTANTS] = Region { memory: Some(PUSH_CONSTANTS), size, ..Region::default() };
        if self.module.has_capability(Capability::PhysicalStorageBufferAddresses) {
            all.resize(regions::FIRST_ADDRESSED + job.test.resources.len(), Region::default());
            for command in job.test.all_commands() {
                if let &Command::WriteAddress { of, .. } = command {
                    let (memory, size) = (Some(FIRST_RESOURCE + of.0), job.test[of].size());
                    all[regions::FIRST_ADDRESSED + of.0] =
                        Region { memory, size, is_writable: true, ..Region::default() };
                }
            }
        }
        self.code.first_descriptor = all.len();
    }

    /// Gives the pointer to a variable's first descriptor.
    pub(super) fn descriptors(&mut self, variable: &Variable, pointer: &mut Pointer) -> Decoded<u64> {
        let slot = self.module.slot(variable.id).ok_or_else(|| unsupported("descriptor heaps"))?;
        let kinds = descriptor_kinds(self.module, variable);
        let bindings = self.setting.pipeline.bindings.iter().filter(|it| (it.set, it.binding) == slot);
        let count = match self.module.ty(variable.ty) {
            Type::Array { element, length: None } => {
                let count = bindings.clone().map(|it| u64::from(it.length())).max().unwrap_or(0);
                pointer.descriptors = Some(count / self.descriptor_count(element).max(1));
                count
            }
            _ => self.descriptor_count(variable.ty),
        };
        let first = self.code.regions.len();
        if count.saturating_add(first as u64) > MAX_REGIONS {
            return Err(unsupported(format_args!("room for more than {MAX_REGIONS} descriptors")));
        }
        let is_array = matches!(self.module.ty(variable.ty), Type::Array { .. });
        let unbound = |index| Region { element: is_array.then_some(index), ..Region::default() };
        self.code.regions.extend((0..count as u32).map(unbound));
        for binding in bindings.filter(|it| kinds.contains(&it.kind)) {
            for (index, descriptor) in binding.elements().filter(|&(index, _)| u64::from(index) < count) {
                let region = self.region(variable, binding.kind, descriptor);
                self.code.regions[first + index as usize] = Region { element: is_array.then_some(index), ..region };
            }
        }
        Ok(regions::pointer(first, 0))
    }

    fn region(&self, variable: &Variable, kind: Kind, descriptor: &Descriptor) -> Region {
        let (test, usage) = (self.setting.job.test, Use::Descriptor(kind));
        let sampler = descriptor.sampler.map(|id| test[id]);
        let Some(id) = descriptor.resource else { return Region { sampler, ..Region::default() } };
        let mut start = (descriptor.offset + u64::from(descriptor.dynamic_offset)) as usize;
        let mut size = test.range_of(descriptor) as usize;
        let view = match (test[id].as_image().filter(|_| usage.is_image()), test[id].format) {
            (Some((format, image)), _) => {
                (start, size) = (0, test[id].device_size());
                let first = descriptor.base_mip_level;
                let has_one_level = usage.writes() || usage.is_in_framebuffer();
                Some(View::new(format, image, first..if has_one_level { first + 1 } else { image.mip_levels }))
            }
            (None, Some(format)) if matches!(kind, Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER) => {
                Some(View::buffer(format, start, size))
            }
            _ => None,
        };
        let robustness: &[_] =
            if usage.is_image() { &["robustImageAccess", "robustImageAccess2"] } else { &["robustBufferAccess"] };
        let is_read_only = self.has_throughout(variable, Decoration::NonWritable);
        Region {
            memory: Some(FIRST_RESOURCE + id.0),
            start,
            size,
            class: if view.is_some() { Class::Image } else { Class::Buffer },
            is_writable: usage.writes() && !is_read_only,
            is_read_only,
            is_write_only: self.has_throughout(variable, Decoration::NonReadable),
            is_robust: robustness.iter().any(|feature| self.setting.has(feature)),
            element: None,
            coherence: self.model.coherence(self.is_coherent((variable.id, None)), false, None),
            view: view.map(Rc::new),
            sampler,
        }
    }

    /// Whether a variable has a decoration, or else each of its members.
    fn has_throughout(&self, variable: &Variable, decoration: Decoration) -> bool {
        let (block, has) = (self.module.innermost(variable.ty), |target| self.module.has(target, decoration));
        has((variable.id, None))
            || matches!(self.module.ty(block), Type::Struct(members) if (0..members.len() as u32).all(|it| has((block, Some(it)))))
    }
}
