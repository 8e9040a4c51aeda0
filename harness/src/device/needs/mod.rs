//! Works out what must be enabled for a test, or names what the device lacks.

mod matrices;
mod pipelines;
mod resources;
mod shaders;
mod sizes;

use std::collections::BTreeSet;

use ash::vk;

use super::registry::{Choices, REGISTRY};
use super::{DeviceInfo, features};
use crate::Problem;
use crate::module::Module;
use crate::test::{Stage, Test};

/// Features whose need a module does not always show. They change no result, so they are enabled wherever they exist.
const IMPLICIT: &str = "scalarBlockLayout,uniformBufferStandardLayout,subgroupBroadcastDynamicId,maintenance4,\
    fullDrawIndexUint32,shaderStorageImageExtendedFormats,shaderUniformBufferArrayDynamicIndexing,\
    shaderSampledImageArrayDynamicIndexing,shaderStorageBufferArrayDynamicIndexing,\
    shaderStorageImageArrayDynamicIndexing,fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics";

/// Features with those that they build on or that refine them, which the registry does not record. These are enabled
/// beside them wherever they exist.
pub(super) const COMPANIONS: &[(&str, &str)] = &[
    ("descriptorHeap", "maintenance5,bufferDeviceAddress,shaderUntypedPointers"),
    ("geometryStreams", "transformFeedback"),
    ("multiviewGeometryShader", "multiview"),
    ("multiviewMeshShader", "multiview"),
    ("multiviewTessellationShader", "multiview"),
    ("pipelineFragmentShadingRate", "primitiveFragmentShadingRate"),
    ("robustBufferAccess2", "robustBufferAccess"),
    ("shaderImageInt64Atomics", "shaderInt64"),
    ("shaderQuadControl", "vulkanMemoryModel"),
    ("sparseImageFloat32AtomicAdd", "shaderImageFloat32AtomicAdd"),
    ("sparseImageFloat32AtomicMinMax", "shaderImageFloat32AtomicMinMax"),
    ("sparseImageFloat32Atomics", "shaderImageFloat32Atomics"),
    ("sparseImageInt64Atomics", "shaderImageInt64Atomics"),
    ("sparseResidencyImage2D", "sparseBinding"),
    ("variablePointers", "variablePointersStorageBuffer"),
    ("vulkanMemoryModel", "vulkanMemoryModelDeviceScope,vulkanMemoryModelAvailabilityVisibilityChains"),
    ("vulkanMemoryModelDeviceScope", "vulkanMemoryModel"),
    ("workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout"),
    ("workgroupMemoryExplicitLayout16BitAccess", "workgroupMemoryExplicitLayout"),
    ("workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout"),
    ("workgroupMemoryExplicitLayoutScalarBlockLayout", "workgroupMemoryExplicitLayout"),
];

/// A device that lists this extension, such as MoltenVK, has some parts of Vulkan 1.0 only as features.
const PORTABILITY: &str = "VK_KHR_portability_subset";

/// The features and extensions to enable. Only extensions begin with `VK_`.
pub type Enabled = BTreeSet<String>;

/// The error is a skip that names what is missing.
type Verdict = Result<(), Problem>;

struct Needs<'a> {
    device: &'a DeviceInfo,
    test: &'a Test,
    enabled: Enabled,
}

/// What to enable for `test`, whose shaders became `modules`. The error is a skip that names what is missing.
pub fn resolve(test: &Test, modules: &[Module], device: &DeviceInfo) -> Result<Enabled, Problem> {
    let mut needs = Needs { device, test, enabled: declared(test, device)? };
    needs.prefer(IMPLICIT);
    needs.prefer(PORTABILITY);
    test.pipelines.iter().try_for_each(|pipeline| needs.pipeline(pipeline, modules))?;
    needs.resources()?;
    test.all_commands().into_iter().try_for_each(|command| needs.command(command))?;
    Ok(needs.enabled)
}

/// What to enable for the test's own list of requirements.
pub fn declared(test: &Test, device: &DeviceInfo) -> Result<Enabled, Problem> {
    let mut needs = Needs { device, test, enabled: Enabled::new() };
    for name in &test.requirements.features {
        let feature = features::find(name).ok_or_else(|| Problem::fail(format!("'{name}' is no known feature")))?;
        needs.require(feature)?;
    }
    for name in &test.requirements.extensions {
        needs.require(name)?;
        let choices = REGISTRY.extensions.get(&**name).into_iter().flat_map(|extension| &extension.features);
        let optional = choices.flat_map(|choices| choices.split(',')).filter(|it| !features::is_robustness(it));
        optional.for_each(|feature| needs.prefer(feature));
    }
    test.requirements.limits.iter().try_for_each(|(name, value)| needs.limit(name, *value))?;
    Ok(needs.enabled)
}

impl Needs<'_> {
    /// Whether the device has a feature, an extension or a version such as `VK_VERSION_1_2`.
    fn has(&self, name: &str) -> bool {
        match name.strip_prefix("VK_VERSION_1_") {
            Some(minor) => minor.parse().is_ok_and(|minor: u32| minor <= self.device.used_minor()),
            None if name.starts_with("VK_") => self.device.has_extension(name),
            None => self.device.has_feature(name),
        }
    }

    fn require(&mut self, name: &str) -> Verdict {
        if !self.has(name) {
            let kind = if name.starts_with("VK_") { "extension" } else { "feature" };
            return Err(Problem::skip(format!("the device lacks the {kind} {name}")));
        }
        self.enable(name);
        Ok(())
    }

    fn require_if(&mut self, wanted: &[(bool, &str)]) -> Verdict {
        wanted.iter().filter(|row| row.0).try_for_each(|row| self.require(row.1))
    }

    /// For the features of the portability subset, which every other device has without saying so.
    fn require_portable(&mut self, wanted: &[(bool, &str)]) -> Verdict {
        if self.has(PORTABILITY) { self.require_if(wanted) } else { Ok(()) }
    }

    /// Enables the first of the choices that the device has.
    fn require_any(&mut self, choices: Choices, purpose: std::fmt::Arguments) -> Verdict {
        let Some(found) = choices.split(',').find(|choice| self.has(choice)) else {
            let choices = choices.replace(',', " or ").replace("VK_VERSION_1_", "Vulkan 1.");
            return Err(Problem::skip(format!("the device lacks {choices}, for {purpose}")));
        };
        self.enable(found);
        Ok(())
    }

    /// Requires the feature that the specification has for a use, if it has one.
    fn rule(&mut self, usage: &str) -> Verdict {
        REGISTRY.rules.get(usage).map_or(Ok(()), |feature| self.require(feature))
    }

    /// Enables those of some names, separated by commas, that the device has.
    fn prefer(&mut self, names: &str) {
        for name in names.split(',') {
            if self.has(name) {
                self.enable(name);
            }
        }
    }

    fn enable(&mut self, name: &str) {
        if name.starts_with("VK_VERSION_") || !self.enabled.insert(name.to_owned()) {
            return;
        }
        if let Some(extension) = REGISTRY.extensions.get(name) {
            let way = extension.dependencies.split(',').find(|way| way.split('+').all(|other| self.has(other)));
            way.into_iter().flat_map(|way| way.split('+')).for_each(|other| self.enable(other));
            let is_plain = |choices: &&&str| !choices.contains(',') && !features::is_robustness(choices);
            extension.features.iter().filter(is_plain).for_each(|feature| self.prefer(feature));
        } else if let Some(extension) = self.home(name) {
            self.enable(extension);
        }
        COMPANIONS.iter().filter(|row| row.0 == name).for_each(|row| self.prefer(row.1));
    }

    /// The extension that brings a feature or property to this device, unless its version of Vulkan does.
    fn home(&self, feature: &str) -> Option<&'static str> {
        let (minor, is_listed) = (self.device.used_minor(), |name: &str| self.device.extensions.contains(name));
        let is_named = |member: &&str| member.strip_prefix(feature).is_some_and(|ty| matches!(ty, "" | ":bool"));
        let mut structures = REGISTRY.features.iter().chain(&REGISTRY.properties);
        let structure = structures.find(|it| it.members.iter().any(is_named) && it.applies(minor, is_listed))?;
        structure.extensions().find(|name| is_listed(name)).filter(|_| !structure.is_core(minor))
    }

    fn number(&self, name: &str) -> Result<i64, Problem> {
        self.device.limit(name).ok_or_else(|| Problem::fail(format!("'{name}' is no known limit")))
    }

    /// The limit must be at most `wanted` if its name begins with `min`, and otherwise at least that.
    fn limit(&self, name: &str, wanted: impl TryInto<i64>) -> Verdict {
        let (actual, wanted) = (self.number(name)?, wanted.try_into().unwrap_or(i64::MAX));
        if if name.starts_with("min") { actual <= wanted } else { actual >= wanted } {
            return Ok(());
        }
        Err(Problem::skip(format!("the device's limit {name} is {actual}, and the test needs {wanted}")))
    }

    /// Checks three sides against the limit `each`, and their product against `total`.
    fn limit_grid(&self, each: &str, total: Option<&str>, sides: [u64; 3]) -> Verdict {
        (0..3).try_for_each(|axis| self.limit(&format!("{each}[{axis}]"), sides[axis]))?;
        total.map_or(Ok(()), |total| self.limit(total, sides.into_iter().fold(1, u64::saturating_mul)))
    }

    /// `value` must be a multiple of the limit, which is a power of two.
    fn limit_alignment(&self, name: &str, value: u64) -> Verdict {
        if value == 0 { Ok(()) } else { self.limit(name, 1u64 << value.trailing_zeros()) }
    }

    /// A property that is a mask of stages must have `stage`.
    fn require_stage(&self, property: &str, stage: Stage, what: &str) -> Verdict {
        if vk::ShaderStageFlags::from_raw(self.number(property)? as u32).contains(super::stage_flag(stage)) {
            return Ok(());
        }
        Err(Problem::skip(format!("the device lacks {what} in {} shaders", stage.name())))
    }
}
