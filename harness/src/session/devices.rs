//! Which devices a session's options select.

use super::compilers::Compiler;
use super::{Api, Session, SessionOptions};
use crate::backend::reference;
use crate::{DeviceInfo, device};

impl SessionOptions {
    pub(crate) fn wants_reference(&self) -> bool {
        self.device.as_ref().is_some_and(|selector| selector.eq_ignore_ascii_case(device::REFERENCE))
    }

    /// Refuses what the chosen kind of device could not honour.
    pub(super) fn check(&self) -> Result<(), String> {
        let [least, greatest] = reference::SUBGROUP_SIZES;
        let is_odd = |size: u32| !size.is_power_of_two() || !(least..=greatest).contains(&size);
        Err(match self.wants_reference() {
            true if self.api != Api::Vulkan => "the reference device has no API to choose".to_owned(),
            true if self.validate => "the validation layer cannot watch the reference device".to_owned(),
            true if self.subgroup_size.is_some_and(is_odd) => {
                format!("the size of a subgroup must be a power of two from {least} to {greatest}")
            }
            false if self.subgroup_size.is_some() => "only the reference device takes a subgroup size".to_owned(),
            false if self.coverage => "only the reference device reports coverage".to_owned(),
            _ => return Ok(()),
        })
    }

    pub(crate) fn reference_settings(&self) -> reference::Settings {
        let subgroup_size = self.subgroup_size.unwrap_or(reference::Settings::default().subgroup_size);
        reference::Settings { subgroup_size, budget: self.budget, tracing: None }
    }

    /// For the reference device, with subgroups like those of `device`.
    pub(crate) fn twin(&self, device: &DeviceInfo, compilers: Vec<Compiler>) -> SessionOptions {
        let [least, greatest] = reference::SUBGROUP_SIZES;
        SessionOptions {
            api: Api::Vulkan,
            device: Some(device::REFERENCE.to_owned()),
            validate: false,
            subgroup_size: Some(device.subgroup_size.next_power_of_two().clamp(least, greatest)),
            compilers,
            triages: false,
            ..self.clone()
        }
    }

    /// The devices that they select.
    pub(crate) fn devices(&self) -> Result<Vec<DeviceInfo>, String> {
        self.check()?;
        if self.wants_reference() {
            return Ok(vec![reference::describe(self.reference_settings().subgroup_size)]);
        }
        Ok(device::select(&Session::devices()?, self.device.as_deref())?.into_iter().cloned().collect())
    }
}
