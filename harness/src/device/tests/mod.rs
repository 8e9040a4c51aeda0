//! Tests on made-up devices: one that has everything, with something taken away.

mod interface;
mod needs;

use ash::vk::{self, ComponentTypeKHR as Component};
use shaderproof::Options;

use super::needs::Enabled;
use super::registry::REGISTRY;
use super::{DeviceInfo, FormatSupport, MatrixShape, features};
use crate::Problem;
use crate::formats::{ScriptFormat, Surroundings};
use crate::module::Module;
use crate::test::{Code, Format, Shader, Test};

const PORTABILITY: &str = "VK_KHR_portability_subset";

/// It has every feature, no limit to speak of, subgroups of 32 and matrices of 16 by 16.
fn ideal() -> DeviceInfo {
    let limit = |(name, _): (&'static str, _)| match name {
        "minTexelOffset" | "minTexelGatherOffset" => (name, -32),
        _ if name.starts_with("min") || name.ends_with("Independence") || name.ends_with("Granularity") => (name, 1),
        _ => (name, i64::from(u32::MAX)),
    };
    let all = vk::FormatFeatureFlags2::from_raw(u64::MAX);
    let types = [Component::FLOAT16, Component::FLOAT16, Component::FLOAT32, Component::FLOAT32];
    let scope = vk::ScopeKHR::SUBGROUP;
    DeviceInfo {
        vulkan: [1, 3, 0],
        subgroup_size: 32,
        subgroup_size_range: [32, 64],
        limits: REGISTRY.typed_properties().map(limit).collect(),
        features: features::all().collect(),
        extensions: REGISTRY.extensions.keys().filter(|&&name| name != PORTABILITY).map(|&name| name.into()).collect(),
        formats: Format::all().map(|format| (format.raw(), FormatSupport { image: all, buffer: all })).collect(),
        matrices: vec![MatrixShape {
            size: [16; 3],
            types,
            saturates: false,
            scope,
            is_flexible: false,
            invocations: 0,
        }],
        ..DeviceInfo::default()
    }
}

impl DeviceInfo {
    fn without(mut self, name: &str) -> DeviceInfo {
        assert!(self.features.remove(name) || self.extensions.remove(name), "{name}");
        self
    }

    fn with_limit(mut self, name: &'static str, value: i64) -> DeviceInfo {
        assert!(self.limits.insert(name, value).is_some(), "{name}");
        self
    }
}

/// A script with its shaders compiled.
struct Prepared {
    test: Test,
    modules: Vec<Module>,
}

impl Prepared {
    fn new(script: &str) -> Prepared {
        let parsed = ScriptFormat::Amber.parse(script, Surroundings::default());
        let test = parsed.unwrap_or_else(|error| panic!("{error}\n{script}")).test;
        test.check().unwrap();
        let compile = |shader: &Shader| {
            let Code::Source(source) = &shader.code else { panic!("{} is no source", shader.name) };
            let options = Options::from_glslang_flags(&source.command_line(shader.target.unwrap_or_default())).unwrap();
            let compiled = shaderproof::compile(shaderproof::Source::new("test", source.text.as_str()), &options);
            Module::read(compiled.unwrap_or_else(|error| panic!("{error}\n{script}")).words()).unwrap()
        };
        Prepared { modules: test.shaders.iter().map(compile).collect(), test }
    }

    /// `resources` come before the pipeline, and `binds` go into it. A buffer `data` is at binding 0.
    fn compute(source: &str, resources: &str, binds: &str) -> Prepared {
        Prepared::new(&format!(
            "#!amber\n{}{}\n{resources}\nPIPELINE compute p\nATTACH compute {binds}\n{BIND_DATA}\nEND\nRUN p 1 1 1\n",
            shader("compute", source),
            DATA,
        ))
    }

    /// As [`Prepared::compute`], for stages that are given by their names and sources.
    fn graphics(stages: &[(&str, &str)], resources: &str, binds: &str, run: &str) -> Prepared {
        let shaders: String = stages.iter().map(|(stage, source)| shader(stage, source)).collect();
        let attached: String = stages.iter().map(|(stage, _)| format!("ATTACH {stage}\n")).collect();
        Prepared::new(&format!(
            "#!amber\n{shaders}{DATA}\nBUFFER frame FORMAT R8G8B8A8_UNORM\n{resources}\nPIPELINE graphics p\n{attached}\
             BIND BUFFER frame AS color LOCATION 0\n{BIND_DATA}\n{binds}\nEND\nRUN p {run}\n"
        ))
    }

    /// The error is the reason for a skip.
    fn on(&self, device: &DeviceInfo) -> Result<Enabled, String> {
        super::interface::check(&self.test, &self.modules).unwrap();
        super::needs::resolve(&self.test, &self.modules, device).map_err(|problem| match problem {
            Problem::Skip(reason) => reason,
            other => panic!("{other}"),
        })
    }

    /// It runs on the ideal device, and is a skip on this one.
    #[track_caller]
    fn assert_skips(&self, device: DeviceInfo, reason: &str) {
        self.on(&ideal()).unwrap();
        let found = self.on(&device).unwrap_err();
        assert!(found.contains(reason), "{found}");
    }
}

const DATA: &str = "BUFFER data DATA_TYPE uint32 SIZE 1024 FILL 0";
const BIND_DATA: &str = "BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0";

/// Words of the source that begin with `GL_` are extensions to turn on.
fn shader(stage: &str, source: &str) -> String {
    let (extensions, code): (Vec<_>, Vec<_>) = source.split(' ').partition(|word| word.starts_with("GL_"));
    let extensions: String = extensions.iter().map(|name| format!("#extension {name} : require\n")).collect();
    format!(
        "SHADER {stage} {stage} GLSL TARGET_ENV vulkan1.2\n#version 460\n{extensions}\
         layout(binding = 0) buffer Data {{ uint u; float f; vec4 v; }};\n{}\nEND\n",
        code.join(" ")
    )
}
