//! The loader and the validation layer.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity};

use super::describe::Physical;
use crate::DeviceInfo;
use crate::device::features;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

const HOW_TO_GET_A_DEVICE: &str = "Install your GPU's Vulkan driver, or a software one: on Debian and Ubuntu, \
    `apt-get install libvulkan1 mesa-vulkan-drivers`. scripts/setup does that for you. If VK_DRIVER_FILES is set, \
    check that its files exist. `--device reference` needs no driver.";

/// What the validation layer is used for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Layer {
    Off,
    Validating,
    /// It also rewrites shaders so that they print, which is slow.
    Printing,
}

/// What the layer has reported.
#[derive(Default)]
struct Messages {
    errors: Vec<String>,
    printed: Vec<String>,
}

/// A Vulkan instance and its devices.
pub struct Instance {
    pub(super) raw: ash::Instance,
    pub(super) physical: Vec<vk::PhysicalDevice>,
    pub devices: Vec<DeviceInfo>,
    extensions: BTreeSet<String>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger holds its address.
    messages: Box<Mutex<Messages>>,
    entry: ash::Entry,
}

impl Instance {
    /// Fails, with advice, when there is no device.
    pub fn new(validate: bool) -> Result<Arc<Instance>, String> {
        Instance::with(if validate { Layer::Validating } else { Layer::Off })
    }

    /// An instance that validates, and collects what shaders print.
    pub(super) fn printing() -> Result<Arc<Instance>, String> {
        Instance::with(Layer::Printing)
    }

    fn with(layer: Layer) -> Result<Arc<Instance>, String> {
        let no_device = |cause: String| format!("no Vulkan device: {cause}.\n{HOW_TO_GET_A_DEVICE}");
        // SAFETY: the system's Vulkan loader is trusted to be one.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| no_device(format!("no loader ({error})")))?;
        let mut instance = Instance::create(entry, layer).map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => format!(
                "the layer {} is not installed: get your system's vulkan-validationlayers package, or set VK_LAYER_PATH",
                VALIDATION_LAYER.to_string_lossy()
            ),
            _ => no_device(format!("the loader returned VK_{error:?}")),
        })?;
        // SAFETY: the instance is live.
        let found = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        for physical in found {
            let device = Physical { entry: &instance.entry, instance: &instance.raw, raw: physical };
            if let Some(info) = device.describe(instance.devices.len()) {
                instance.physical.push(physical);
                instance.devices.push(info);
            }
        }
        if instance.devices.is_empty() {
            return Err(no_device("no driver offers Vulkan 1.1".to_owned()));
        }
        Ok(Arc::new(instance))
    }

    fn create(entry: ash::Entry, layer: Layer) -> Result<Instance, vk::Result> {
        let (validate, prints) = (layer >= Layer::Validating, layer == Layer::Printing);
        // SAFETY: the call has no precondition.
        let extensions = extension_names(&unsafe { entry.enumerate_instance_extension_properties(None) }?);
        let portability = extensions.contains("VK_KHR_portability_enumeration");
        let wanted = [
            (validate, ash::ext::debug_utils::NAME),
            (prints, ash::ext::validation_features::NAME),
            (portability, ash::khr::portability_enumeration::NAME),
        ];
        let wanted: Vec<_> = wanted.iter().filter(|row| row.0).map(|row| row.1.as_ptr()).collect();
        let layers: Vec<_> = validate.then_some(VALIDATION_LAYER.as_ptr()).into_iter().collect();
        let application = vk::ApplicationInfo::default()
            .application_name(c"shaderproof-harness")
            .api_version(vk::make_api_version(0, 1, features::NEWEST_MINOR, 0));
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&wanted)
            .enabled_layer_names(&layers);
        if portability {
            info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let printf = [vk::ValidationFeatureEnableEXT::DEBUG_PRINTF];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&printf);
        if prints {
            info = info.push_next(&mut features);
        }
        // SAFETY: `info` borrows all that it points to.
        let raw = unsafe { entry.create_instance(&info, None) }?;
        let (physical, devices, messages) = Default::default();
        let mut instance = Instance { raw, physical, devices, extensions, messenger: None, messages, entry };
        if validate {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(if prints { Severity::ERROR | Severity::INFO } else { Severity::ERROR })
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(record_message))
                .user_data(std::ptr::from_ref::<Mutex<Messages>>(&instance.messages).cast_mut().cast());
            // SAFETY: the messages outlive the messenger.
            instance.messenger = Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?);
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> ash::ext::debug_utils::Instance {
        ash::ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }

    pub(super) fn validates(&self) -> bool {
        self.messenger.is_some()
    }

    pub(super) fn offers(&self, extension: &str) -> bool {
        self.extensions.contains(extension) || features::is_core(extension, 1)
    }

    pub(super) fn take_errors(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.messages).errors)
    }

    pub(super) fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.messages).printed)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each logical device holds the instance, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn lock(messages: &Mutex<Messages>) -> MutexGuard<'_, Messages> {
    messages.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "system" fn record_message(
    severity: Severity,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the address that the messenger was created with.
    let (id, message, mut messages) = unsafe {
        (text((*data).message_id_name_as_c_str()), text((*data).message_as_c_str()), lock(&*messages.cast()))
    };
    if severity == Severity::ERROR {
        messages.errors.push(format!("{id}: {message}"));
    } else if id.ends_with("DEBUG-PRINTF") {
        // The layer says first which call it was in.
        let printed = message.split_once("DebugPrintf:\n").map_or(&*message, |(_, printed)| printed);
        messages.printed.push(printed.trim_end().to_owned());
    }
    vk::FALSE
}

pub(super) fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn extension_names(list: &[vk::ExtensionProperties]) -> BTreeSet<String> {
    list.iter().map(|extension| text(extension.extension_name_as_c_str().ok())).collect()
}
