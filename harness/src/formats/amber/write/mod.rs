//! Saves a test as a folder that runs alone: an AmberScript, its modules and its data, with the sources and the wrong
//! output beside them. The script uses the harness's additions only for what AmberScript cannot say.

/// Adds a line to the script.
macro_rules! line {
    ($writer:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $writer.script += &(text + "\n");
    }};
}

mod commands;
mod expect;
mod pipelines;
mod rays;
mod resources;
mod shaders;

use std::collections::BTreeMap;
use std::path::Path;

use crate::device::features;
use crate::device::needs::Enabled;
use crate::test::{Command, PipelineId, ResourceId, Scalar, ShaderId, TargetEnv, Test, Value};
use crate::{DeviceInfo, Problem};

/// What Amber writes before the features that are not in `VkPhysicalDeviceFeatures`.
const FEATURE_PREFIXES: [(&str, &str); 11] = [
    ("VariablePointerFeatures", "variablePointers variablePointersStorageBuffer"),
    ("Float16Int8Features", "shaderFloat16 shaderInt8"),
    ("VulkanMemoryModelFeatures", "vulkanMemoryModel vulkanMemoryModelDeviceScope"),
    ("ZeroInitializeWorkgroupMemoryFeatures", "shaderZeroInitializeWorkgroupMemory"),
    ("Storage8BitFeatures", "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    (
        "Storage16BitFeatures",
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16",
    ),
    ("SubgroupSizeControl", "subgroupSizeControl computeFullSubgroups"),
    ("DepthClampZeroOneFeatures", "depthClampZeroOne"),
    ("RayTracingPipelineFeaturesKHR", "rayTracingPipeline"),
    ("AccelerationStructureFeaturesKHR", "accelerationStructure"),
    ("BufferDeviceAddressFeatures", "bufferDeviceAddress"),
];

type Verdict = Result<(), String>;

/// A test that did not pass, and how it came to that.
pub struct Saved<'a> {
    pub test: &'a Test,
    /// The words of the test's shaders, as far as they compiled.
    pub modules: &'a [Vec<u32>],
    /// For each shader that has a source, the program and flags that compiled it.
    pub commands: &'a [Option<String>],
    /// For each shader that includes files, its text with them.
    pub preprocessed: &'a [Option<String>],
    /// What the modules and pipelines need of a device, beside the test's own requirements.
    pub needed: &'a Enabled,
    /// For shaders that name none of their own.
    pub target: TargetEnv,
    pub device: &'a DeviceInfo,
    /// The name of the API through which the device was used.
    pub api: &'a str,
    pub problem: &'a Problem,
    /// What had been read back when the test failed.
    pub outputs: &'a BTreeMap<ResourceId, Vec<u8>>,
}

struct Writer<'a> {
    test: &'a Test,
    modules: &'a [Vec<u32>],
    folder: &'a Path,
    /// What each resource is declared as.
    types: Vec<resources::Declared>,
    script: String,
}

/// Writes `test.amber` and its files into `folder`.
pub fn save(saved: &Saved, folder: &Path) -> Verdict {
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    write(saved.test, saved.modules, folder, |writer| {
        writer.failure(saved)?;
        writer.requirements(saved.needed);
        writer.shaders(saved.commands, saved.preprocessed, saved.target)
    })
}

/// Writes a test that has not run, with its sources in place of modules.
pub fn write_script(test: &Test, folder: &Path) -> Verdict {
    write(test, &[], folder, |writer| {
        writer.requirements(&Enabled::new());
        writer.shaders(&[], &[], TargetEnv::default())
    })
}

/// Where a source's text is kept with the files that it includes.
pub fn preprocessed_name(source: &str) -> String {
    source.replacen('.', ".preprocessed.", 1)
}

/// `begin` writes all that comes before the resources.
fn write(test: &Test, modules: &[Vec<u32>], folder: &Path, begin: impl FnOnce(&mut Writer) -> Verdict) -> Verdict {
    let test = &with_first_writes_as_data(test);
    let types = resources::declared_types(test);
    let mut writer = Writer { test, modules, folder, types, script: "#!amber\n".to_owned() };
    begin(&mut writer)?;
    line!(writer, "");
    (0..test.resources.len()).try_for_each(|index| writer.resource(ResourceId(index)))?;
    test.samplers.iter().enumerate().for_each(|(index, sampler)| writer.sampler(index, sampler));
    test.structures.iter().enumerate().for_each(|(index, structure)| writer.structure(index, structure));
    let tables = rays::tables(test);
    (0..test.pipelines.len()).for_each(|index| writer.pipeline(PipelineId(index), &tables));
    line!(writer, "");
    writer.commands(&test.commands, &commands::clearing_pipelines(test))?;
    writer.file("test.amber", writer.script.as_bytes())
}

/// VkScript fills its buffers with commands, which AmberScript lacks.
fn with_first_writes_as_data(original: &Test) -> Test {
    let (mut test, mut has_begun) = (original.clone(), false);
    for command in std::mem::take(&mut test.commands) {
        match command {
            Command::Write { resource, offset, bytes } if !has_begun && test[resource].image.is_none() => {
                test[resource].data[offset..][..bytes.len()].copy_from_slice(&bytes);
            }
            _ => {
                has_begun |= !matches!(command, Command::Clear { .. });
                test.commands.push(command);
            }
        }
    }
    test
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
}

/// A name that is unique, and safe in a script and as a file name.
fn identifier(name: &str, index: usize) -> String {
    format!("{}_{index}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// A finite number, as short as reads back the same. Amber knows a float by its point.
fn number(scalar: Scalar, value: Value) -> String {
    let short = scalar.show(value);
    let is_exact = !scalar.is_float() || short.parse().is_ok_and(|read: f64| scalar.round(read.into()) == value);
    let text = if is_exact { short } else { value.to_string() };
    if text.contains('.') { text } else { text.replacen('e', ".0e", 1) }
}

fn float(value: impl Into<f64>) -> String {
    number(Scalar::F64, value.into().into())
}

impl Writer<'_> {
    fn file(&self, name: &str, bytes: &[u8]) -> Verdict {
        let path = self.folder.join(name);
        shaderproof::cli::write_whole(&path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    fn name(&self, id: ResourceId) -> String {
        identifier(&self.test[id].name, id.0)
    }

    fn shader_name(&self, id: ShaderId) -> String {
        identifier(&self.test[id].name, id.0)
    }

    fn comment(&mut self, text: &str) {
        text.split(['\n', '\r']).for_each(|line| line!(self, "{}", format!("# {line}").trim_end()));
    }

    /// Says where and how the test failed, and stores what the device gave.
    fn failure(&mut self, Saved { device, api, problem, outputs, .. }: &Saved) -> Verdict {
        let [major, minor, patch] = device.vulkan;
        let (name, driver) = (&device.name, device.driver_label());
        self.comment(&format!("Device: {name}\nDriver: {driver}, Vulkan {major}.{minor}.{patch}\nAPI: {api}"));
        if let message @ [_, ..] = &problem.to_string().lines().collect::<Vec<_>>()[..] {
            self.comment(&format!("Failure: {}", message.join("\n")));
        }
        for (&id, bytes) in *outputs {
            let file = format!("{}.actual.bin", self.name(id));
            self.file(&file, bytes)?;
            self.comment(&format!("Actual output: {file}"));
        }
        if let Problem::Fail(failure) = problem {
            let files = ["expected.png", "actual.png", "difference.png"];
            for (file, picture) in files.into_iter().zip(failure.pictures.iter().flat_map(|all| all.iter())) {
                self.file(file, &picture.to_png().map_err(|error| format!("cannot make {file}: {error}"))?)?;
                self.comment(&format!("Picture: {file}"));
            }
        }
        Ok(())
    }

    /// Amber enables only what a script names. Of what the harness works out itself, this names all that Amber knows.
    fn requirements(&mut self, needed: &Enabled) {
        let own = &self.test.requirements;
        let prefix = |name: &str| FEATURE_PREFIXES.iter().find(|row| row.1.split(' ').any(|known| known == name));
        let is_known = |name: &&String| name.starts_with("VK_") || prefix(name).is_some() || features::is_basic(name);
        let names: Enabled =
            own.features.iter().chain(&own.extensions).chain(needed.iter().filter(is_known)).cloned().collect();
        for name in &names {
            match prefix(name) {
                _ if name.starts_with("VK_") => line!(self, "DEVICE_EXTENSION {name}"),
                Some((structure, _)) => line!(self, "DEVICE_FEATURE {structure}.{name}"),
                None => line!(self, "DEVICE_FEATURE {name}"),
            }
        }
        own.instance_extensions.iter().for_each(|name| line!(self, "INSTANCE_EXTENSION {name}"));
        own.limits.iter().for_each(|(name, value)| line!(self, "DEVICE_LIMIT {name} {value}"));
        self.test.timeout.iter().for_each(|time| line!(self, "SET ENGINE_DATA fence_timeout_ms {}", time.as_millis()));
    }
}
