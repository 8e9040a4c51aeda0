//! The `shaderc_compile_options_*` functions that set something.

use std::ffi::{c_char, c_int, c_void};

use shaderproof::cli::embedded::shaderc_limits;

use super::include::{Callbacks, Release, Resolve};
use super::kinds::{Kind, PROFILES, UNIFORM_KINDS, row};
use super::options::{CompileOptions, Flags, Subject};
use crate::raw;

/// Exports each setter with the options as its first parameter. Null options are left alone.
macro_rules! setters {
    ($(fn $name:ident($options:ident $(, $parameter:ident: $type:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(options: Option<&mut CompileOptions> $(, $parameter: $type)*) {
            if let Some($options) = options $body
        }
    )*};
}

macro_rules! switches {
    ($($name:ident => $flag:literal,)*) => {
        setters! { $(fn $name(options, on: bool) { options.switch($flag, on) })* }
    };
}

switches! {
    shaderc_compile_options_set_auto_bind_uniforms => "-fauto-bind-uniforms",
    shaderc_compile_options_set_auto_combined_image_sampler => "-fauto-combined-image-sampler",
    shaderc_compile_options_set_auto_map_locations => "-fauto-map-locations",
    shaderc_compile_options_set_hlsl_16bit_types => "-fhlsl-16bit-types",
    shaderc_compile_options_set_hlsl_functionality1 => "-fhlsl-functionality1",
    shaderc_compile_options_set_hlsl_io_mapping => "-fhlsl-iomap",
    shaderc_compile_options_set_hlsl_offsets => "-fhlsl-offsets",
    shaderc_compile_options_set_invert_y => "-finvert-y",
    shaderc_compile_options_set_nan_clamp => "-fnan-clamp",
    shaderc_compile_options_set_preserve_bindings => "-fpreserve-bindings",
}

setters! {
    fn shaderc_compile_options_set_generate_debug_info(options) { options.switch("-g", true) }
    fn shaderc_compile_options_set_suppress_warnings(options) { options.switch("-w", true) }
    fn shaderc_compile_options_set_warnings_as_errors(options) { options.switch("-Werror", true) }
    fn shaderc_compile_options_set_vulkan_rules_relaxed(options, on: bool) { options.relaxed_rules = on }
    fn shaderc_compile_options_set_max_id_bound(options, bound: u32) { options.max_id_bound = Some(bound) }

    fn shaderc_compile_options_add_macro_definition(
        options, name: *const c_char, name_length: usize, value: *const c_char, value_length: usize
    ) {
        let text = |start: *const c_char, length| String::from_utf8_lossy(unsafe { raw::slice(start.cast(), length) });
        let (name, value) = (text(name, name_length), text(value, value_length));
        options.set(Subject::Macro(name.to_string()), Ok(vec![format!("-D{name}={value}")]));
    }

    fn shaderc_compile_options_set_source_language(options, language: c_int) {
        options.is_hlsl = language == 1;
        options.set(Subject::Flag("-x"), known(&[(), ()], language, "source language").map(|()| Vec::new()));
    }

    fn shaderc_compile_options_set_optimization_level(options, level: c_int) {
        let flag = known(&["-O0", "-Os", "-O"], level, "optimization level");
        options.set(Subject::Flag("-O"), flag.map(|flag| vec![flag.into()]));
    }

    fn shaderc_compile_options_set_forced_version_profile(options, version: c_int, profile: c_int) {
        options.choose("-std", known(&PROFILES, profile, "profile").map(|profile| format!("{version}{profile}")));
    }

    fn shaderc_compile_options_set_target_env(options, target: c_int, version: u32) {
        options.choose("--target-env", target_env(target, version));
    }

    fn shaderc_compile_options_set_target_spirv(options, version: u32) {
        let name = match version.to_be_bytes() {
            [0, major, minor, 0] => Ok(format!("spv{major}.{minor}")),
            _ => Err(format!("{version:#x} is not a version of SPIR-V")),
        };
        options.choose("--target-spv", name);
    }

    fn shaderc_compile_options_set_limit(options, limit: c_int, value: c_int) {
        let name = known(&shaderc_limits().collect::<Vec<_>>(), limit, "limit");
        options.set(Subject::Limit(limit), name.map(|name| vec![format!("-flimit={name} {value}")]));
    }

    fn shaderc_compile_options_set_include_callbacks(
        options, resolve: Option<Resolve>, release: Option<Release>, user_data: *mut c_void
    ) {
        options.callbacks = Callbacks { resolve, release, user_data };
    }

    fn shaderc_compile_options_set_binding_base(options, kind: c_int, base: u32) {
        options.set(Subject::BindingBase(None, kind), binding_base(None, kind, base));
    }

    fn shaderc_compile_options_set_binding_base_for_stage(options, shader: c_int, kind: c_int, base: u32) {
        options.set(Subject::BindingBase(Some(shader), kind), binding_base(Some(shader), kind, base));
    }

    fn shaderc_compile_options_set_hlsl_register_set_and_binding(
        options, register: *const c_char, set: *const c_char, binding: *const c_char
    ) {
        map_register(options, None, [register, set, binding].map(|text| unsafe { raw::string(text) }));
    }

    fn shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
        options, shader: c_int, register: *const c_char, set: *const c_char, binding: *const c_char
    ) {
        map_register(options, Some(shader), [register, set, binding].map(|text| unsafe { raw::string(text) }));
    }
}

fn known<T: Copy>(table: &[T], value: c_int, what: &str) -> Result<T, String> {
    row(table, value).ok_or_else(|| format!("{value} is not a known {what}"))
}

fn target_env(target: c_int, version: u32) -> Result<String, String> {
    match (target, version) {
        (0, 0) => Ok("vulkan1.0".into()),
        // As `VK_MAKE_API_VERSION` packs it. The patch plays no part.
        (0, 0x40_0000..) => Ok(format!("vulkan{}.{}", version >> 22, version >> 12 & 0x3ff)),
        (1, 0 | 450 | 460) => Ok("opengl".into()),
        (0 | 1, _) => Err(format!("{version} is not a version of {}", if target == 0 { "Vulkan" } else { "OpenGL" })),
        (2, _) => Err("SPIR-V cannot be made for OpenGL's compatibility profile".into()),
        (3, _) => Err("WebGPU takes no SPIR-V of its own: use a Vulkan target".into()),
        _ => Err(format!("{target} is not a known target environment")),
    }
}

/// `flag [STAGE] values...`
fn for_stage(flag: String, shader: Option<c_int>, values: impl IntoIterator<Item = String>) -> Flags {
    let stage = |kind| Kind::from_c(kind).and_then(Kind::stage).ok_or(format!("the shader kind {kind} names no stage"));
    let stage = shader.map(stage).transpose()?.map(|stage| stage.suffix().into());
    Ok(std::iter::once(flag).chain(stage).chain(values).collect())
}

fn binding_base(shader: Option<c_int>, kind: c_int, base: u32) -> Flags {
    for_stage(format!("-f{}-binding-base", known(&UNIFORM_KINDS, kind, "uniform kind")?), shader, [base.to_string()])
}

fn map_register(options: &mut CompileOptions, shader: Option<c_int>, words: [String; 3]) {
    let [register, set, binding] = &words;
    let index = register.strip_prefix(|letter: char| "bstuBSTU".contains(letter)).unwrap_or_default();
    let flags = if [index, set, binding].iter().all(|number| number.parse::<u32>().is_ok()) {
        for_stage("-fresource-set-binding".into(), shader, words.clone())
    } else {
        Err(format!("`{register}`, `{set}` and `{binding}` are not a register such as t0, a set and a binding"))
    };
    options.set(Subject::Register(shader, register.clone()), flags);
}
