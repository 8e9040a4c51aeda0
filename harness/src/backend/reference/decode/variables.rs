//! Gives each variable its place.

use spirv::StorageClass;

use super::layout::Layout;
use super::memory::Pointer;
use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::code::{Op, SharedVariable, Space};
use crate::backend::reference::memory::regions;
use crate::module::Variable;

impl Decoder<'_> {
    pub(super) fn global(&mut self, variable: &Variable) -> Decoded<()> {
        self.enter(self.module.definition(variable.id).ok_or_else(|| self.invalid())?);
        let mut pointer = Pointer { is_coherent: self.is_coherent((self.id, None)), ..self.pointer(self.id)? };
        let bits = match variable.class {
            _ if pointer.space == Space::Registers => return self.local().and_then(|slots| self.define(slots)),
            StorageClass::Workgroup => self.shared(&pointer, variable.is_initialized)?,
            StorageClass::PushConstant => regions::pointer(regions::PUSH_CONSTANTS, 0),
            _ if pointer.layout == Layout::Descriptors => self.descriptors(variable, &mut pointer)?,
            class => return Err(unsupported(format_args!("such variables of the storage class {class:?}"))),
        };
        self.pointers.insert(self.id, Pointer { bits: Some(bits), ..pointer });
        let slot = self.constant(bits, 64);
        self.define(vec![slot])
    }

    /// A variable that each invocation has for itself. It begins anew whenever its declaration runs.
    pub(super) fn local(&mut self) -> Decoded {
        let (pointer, first) = (self.pointer(self.id)?, self.code.widths.len() as u32);
        let slots = self.allocate_for(pointer.ty)?;
        if matches!(pointer.class, StorageClass::Input | StorageClass::Output) {
            self.ports(&pointer, first)?;
        }
        if self.words.len() > 1 {
            let initializer = self.operand(1)?;
            self.copy(&slots, initializer)?;
        } else if pointer.class != StorageClass::Input {
            self.push(Op::Unset { first, count: slots.len() as u32 });
        }
        let bits = regions::pointer(regions::REGISTERS, first.into());
        self.pointers.insert(self.id, Pointer { bits: Some(bits), ..pointer });
        Ok(vec![self.constant(bits, 64)])
    }

    /// Blocks share their bytes, and other variables follow each other. Only zeros can initialize one.
    fn shared(&mut self, pointer: &Pointer, is_zeroed: bool) -> Decoded<u64> {
        let leaves = self.leaves(pointer.ty, pointer.layout)?;
        let size = leaves.iter().map(|leaf| leaf.offset as usize + 8).max().unwrap_or(0);
        let region = &mut self.code.regions[regions::SHARED];
        let start = if matches!(pointer.layout, Layout::Dense(_)) { region.size } else { 0 };
        region.size = region.size.max(start + size);
        // Those that are zeroed come last, since they also zero the blocks that they overlap.
        let place = if is_zeroed { self.code.shared.len() } else { 0 };
        self.code.shared.insert(place, SharedVariable { bytes: start..start + size, site: self.site, is_zeroed });
        Ok(regions::pointer(regions::SHARED, start as u64))
    }
}
