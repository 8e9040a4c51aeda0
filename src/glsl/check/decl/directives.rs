//! `#extension` and `#pragma`.

use super::heaps::enable_heaps;
use crate::base::Name;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::pp::{Behavior, Directive, Punct, Token, TokenKind};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::target::{SpirvVersion, Stage};

impl Checker<'_> {
    pub fn directive(&mut self, index: u32) {
        let tree = self.tree;
        match tree.directives[index as usize] {
            Directive::Extension { name, behavior, span } => extension_directive(self.env, name, behavior, span),
            Directive::Pragma { ref tokens, span } => self.pragma(tokens, span),
        }
    }

    fn pragma(&mut self, tokens: &[Token], span: Span) {
        let words: Vec<&str> = tokens
            .iter()
            .map(|token| match token.kind {
                TokenKind::Word(name) => &self.env.cx.names[name],
                TokenKind::Punct(Punct::LeftParen) => "(",
                TokenKind::Punct(Punct::RightParen) => ")",
                _ => "",
            })
            .collect();
        let spirv = self.env.is_spirv();
        match words[..] {
            ["optimize" | "debug", "(", "on" | "off", ")"] => {}
            ["optimize" | "debug", "(", _, ")"] => {
                self.env.warning(span, Code::BadDirective, "this pragma is ignored: it takes `on` or `off`");
            }
            [name @ ("optimize" | "debug"), ..] => {
                let message = format!("expected `#pragma {name}(on)` or `#pragma {name}(off)`");
                self.env.error(span, Code::BadDirective, message);
            }
            ["STDGL", "invariant", "(", "all", ")"] => self.globals.make_all_outputs_invariant(self.env.cx),
            ["use_storage_buffer"] if spirv => self.env.requirements.storage_buffer_class = true,
            ["use_vulkan_memory_model"] if spirv => self.env.requirements.vulkan_memory_model = true,
            ["use_replicated_composites"] if spirv => self.env.requirements.replicated_composites = true,
            ["shader_64bit_indexing"] if spirv => {
                self.env.require_extension(span, "this pragma", &[GL_EXT_shader_64bit_indexing]);
                self.modes.add_mode(spirv::ExecutionMode::Shader64BitIndexingEXT);
            }
            ["promote_uint32_indices"] if spirv => self.widens_indices = true,
            ["use_variable_pointers"] if spirv => {
                self.env.require_spirv_version(span, "`#pragma use_variable_pointers`", SpirvVersion::V1_3);
                self.env.requirements.variable_pointers = true;
            }
            [
                "use_storage_buffer"
                | "use_vulkan_memory_model"
                | "use_replicated_composites"
                | "use_variable_pointers",
                ..,
            ] if spirv => {
                self.env.error(span, Code::BadDirective, "nothing may follow the name of this pragma");
            }
            _ => {}
        }
    }
}

fn extension_directive(env: &mut Env, name: Name, behavior: Behavior, span: Span) {
    let (on, warns) = (behavior != Behavior::Disable, behavior == Behavior::Warn);
    let text = env.text(name);
    if text == "all" {
        if on && !warns {
            env.error(span, Code::BadDirective, "`#extension all` takes only `warn` or `disable`");
        } else {
            env.extensions.set(None, on, warns);
        }
    } else if let Some(extension) = Extension::from_name(text) {
        if on {
            check_extension_fits(env, extension, span);
        }
        env.extensions.set(Some(extension), on, warns);
        enable_heaps(env);
    } else {
        let similar = sema::nearest(text, Extension::ALL.iter().map(|extension| extension.name()));
        // Build systems search for these words.
        let message = format!("extension not supported: {text}");
        let diagnostic = match behavior {
            Behavior::Require => env.error(span, Code::UnsupportedExtension, message),
            _ => env.warning(span, Code::UnsupportedExtension, message),
        };
        if let Some(similar) = similar {
            diagnostic.help(format!("did you mean {similar}?"));
        }
    }
}

fn check_extension_fits(env: &mut Env, extension: Extension, span: Span) {
    let name = extension.name();
    if matches!(extension, GL_NV_mesh_shader | GL_EXT_mesh_shader) {
        env.require_stage(span, name, &[Stage::Task, Stage::Mesh, Stage::Fragment]);
        env.require(span, name, 450, 320, &[]);
        if env.has(if extension == GL_NV_mesh_shader { GL_EXT_mesh_shader } else { GL_NV_mesh_shader }) {
            env.error(span, Code::BadDirective, "a shader cannot use both GL_NV_mesh_shader and GL_EXT_mesh_shader");
        }
    }
    if matches!(extension, GL_EXT_ray_tracing | GL_EXT_mesh_shader | GL_NV_ray_tracing_motion_blur)
        && env.require_spirv(span, name)
    {
        env.require_spirv_version(span, name, SpirvVersion::V1_4);
    }
}

/// Some stages came as extensions before they were part of the language.
pub fn require_stage_support(env: &mut Env, span: Span) {
    match env.stage {
        Stage::Geometry => {
            env.require_on_es(span, "a geometry shader", 320, &[GL_EXT_geometry_shader, GL_OES_geometry_shader])
        }
        Stage::TessControl | Stage::TessEvaluation => {
            let es = [GL_EXT_tessellation_shader, GL_OES_tessellation_shader];
            env.require(
                span,
                "a tessellation shader",
                400,
                320,
                if env.is_es() { &es } else { &[GL_ARB_tessellation_shader] },
            )
        }
        Stage::Compute => env.require_on_desktop(span, "a compute shader", 430, &[GL_ARB_compute_shader]),
        Stage::Task | Stage::Mesh => {
            env.require_extension(span, "a task or mesh shader", &[GL_EXT_mesh_shader, GL_NV_mesh_shader])
        }
        _ => true,
    };
}
