//! The rules for using a built-in variable.

use spirv::{BuiltIn, Capability, Op};

use super::require_gate;
use crate::base::Name;
use crate::builtins::{Entry, Words};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::modes::StageModes;
use crate::hir::{ExprId, Opcode, Operand, Primitive, Swizzle};
use crate::sema;
use crate::source::Span;
use crate::target::{Extension, Stage};

/// Asks for the extension that a built-in variable or member needs.
pub fn check_builtin_use(env: &mut Env, modes: &StageModes, name: Name, span: Span) {
    let entry = Entry::all(env.text(name), &env.environment()).next();
    if let Some(entry) = entry {
        require_gate(env, entry.gate(), entry.name(), span);
        check_mesh_indices(env, modes, entry, span);
        if env.stage == Stage::TessControl && matches!(entry.builtin(), Some(BuiltIn::Layer | BuiltIn::ViewportIndex)) {
            env.forbid_in_vulkan(span, format_args!("`{}` in a tessellation control shader", entry.name()));
        }
        // A ray flag is a plain number in the module, so nothing later could tell that it needs a capability.
        if entry.gate().extensions() == [Extension::GL_EXT_opacity_micromap] {
            env.requirements.capabilities.push(Capability::RayTracingOpacityMicromapEXT as u32);
        }
    }
}

fn check_mesh_indices(env: &mut Env, modes: &StageModes, entry: Entry, span: Span) {
    let (primitive, word) = match entry.builtin() {
        Some(BuiltIn::PrimitivePointIndicesEXT) => (Primitive::Points, "points"),
        Some(BuiltIn::PrimitiveLineIndicesEXT) => (Primitive::Lines, "lines"),
        Some(BuiltIn::PrimitiveTriangleIndicesEXT) => (Primitive::Triangles, "triangles"),
        _ => return,
    };
    if env.is_spirv() && modes.declared().output_primitive.is_some_and(|declared| declared != primitive) {
        env.error(span, Code::MissingLayout, format!("`{}` needs `layout({word}) out;`", entry.name()));
    }
}

/// The value that `name` has in GLSL, given that of its variable, whose type in SPIR-V may be another.
pub fn adapt_builtin(env: &mut Env, name: Name, value: ExprId, span: Span) -> ExprId {
    let Some(entry) = builtin_entry(env, name).filter(|entry| is_adapted(env, *entry)) else { return value };
    let ty = entry.ty(None, &env.settings.limits, &mut env.cx.types);
    let (op, operand) = if entry.is(Words::TRANSPOSED) {
        (Op::Transpose, value)
    } else {
        (Op::Bitcast, sema::swizzle(env.cx, value, Swizzle::new([0, 1]), span))
    };
    env.cx.instruction(Opcode::Core(op as u32), vec![Operand::Value(operand)], ty, span)
}

/// Whether `name` is a member that its built-in block is made without. A redeclaration may still list it.
pub fn is_dormant_member(env: &Env, name: Name) -> bool {
    Entry::all(env.text(name), &env.environment()).any(|entry| entry.is_member() && is_dormant(env, entry))
}

/// Merely decorating a member as an extension's built-in would take that extension's capability.
pub fn is_dormant(env: &Env, member: Entry) -> bool {
    let (extensions, (core, _)) = (member.gate().extensions(), member.gate().core_versions());
    env.is_spirv() && !extensions.is_empty() && core == 0 && !env.has_any(extensions)
}

pub fn is_adapted(env: &Env, entry: Entry) -> bool {
    env.is_spirv() && entry.is(Words::TRANSPOSED | Words::MASK)
}

pub fn builtin_entry(env: &Env, name: Name) -> Option<Entry> {
    let text = Some(env.text(name)).filter(|text| text.starts_with("gl_"))?;
    Entry::identifier(text, &env.environment())
}
