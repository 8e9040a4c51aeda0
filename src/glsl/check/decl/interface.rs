//! What the inputs and outputs of each stage may be.

use super::layout_items::Marks;
use super::layout_rules::is_block;
use super::qualifiers::Written;
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Storage, Type, TypeId};

fn forbid_io(env: &mut Env, span: Span, applies: bool, message: &str) {
    if applies {
        env.error(span, Code::BadInterface, message);
    }
}

/// The rules for the qualifiers and type that all variables of one `in` or `out` declaration share.
pub fn check_io_declaration(env: &mut Env, written: &Written, ty: TypeId) {
    let (span, is_input) = (written.span, written.qualifiers.storage == Storage::Input);
    let (contents, element) = (env.contents(ty), env.cx.types[env.cx.types.innermost(ty)]);
    if env.cx.types.scalar_of(env.cx.types.innermost(ty)).is_some_and(|scalar| !scalar.is_float())
        && !contents.contains(Contents::BOOL)
    {
        env.require(span, "an integer input or output", 130, 300, &[]);
    }
    check_io_type(env, written, ty, span);
    if lacks_flat(env, written.qualifiers.storage, written.qualifiers.flags, ty) {
        env.error(span, Code::NeedsQualifier, format!("`{}` cannot be interpolated", type_name(env.cx, ty)))
            .help("add `flat`");
    }
    forbid_io(
        env,
        span,
        written.has(Flags::PATCH) && written.has(Flags::INTERPOLATION),
        "a `patch` variable is not interpolated",
    );
    forbid_io(env, span, written.has(Flags::PER_TASK), "only a block can be `taskNV`");
    let is_struct = matches!(element, Type::Struct(_));
    match (env.stage, is_input) {
        (Stage::Vertex, true) => {
            forbid_io(env, span, is_struct, "a vertex input cannot be a structure");
            if contents.contains(Contents::DOUBLE) {
                env.require_on_desktop(
                    span,
                    "a double-precision vertex input",
                    410,
                    &[GL_ARB_vertex_attrib_64bit, GL_NV_gpu_shader5],
                );
            }
            let further = Flags::AUXILIARY | Flags::INTERPOLATION | Flags::MEMORY | Flags::INVARIANT;
            forbid_io(env, span, written.has(further), "a vertex input can have only a layout and a precision");
        }
        (Stage::Vertex, false) | (Stage::Fragment, true) if is_struct => {
            env.require(span, "a structure between stages", 150, 300, &[]);
            if env.member_contents(ty).intersects(Contents::STRUCT | Contents::ARRAY) {
                env.require_on_es(span, "a structure between stages that holds a structure or an array", 0, &[]);
            }
        }
        (Stage::Fragment, false) => {
            env.require_on_es(span, "a fragment output", 300, &[]);
            let is_aggregate = is_struct || matches!(element, Type::Matrix { .. });
            forbid_io(env, span, is_aggregate, "a fragment output cannot be a structure or a matrix");
            forbid_io(
                env,
                span,
                written.has(Flags::AUXILIARY | Flags::INTERPOLATION),
                "a fragment output is not interpolated",
            );
            forbid_io(
                env,
                span,
                contents.intersects(Contents::DOUBLE | Contents::INT64),
                "a fragment output cannot be 64 bits wide",
            );
        }
        (Stage::TessControl, true) | (Stage::TessEvaluation, false) => {
            forbid_io(
                env,
                span,
                written.has(Flags::PATCH),
                "`patch` is for outputs of the control stage and inputs of the evaluation stage",
            );
        }
        (Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Fragment, _)
        | (Stage::Mesh, false) => {}
        (stage, true) if stage.is_ray_tracing() => {}
        (stage, _) => {
            let kind = if is_input { "`in`" } else { "`out`" };
            env.error(span, Code::BadInterface, format!("{} shaders cannot declare {kind} variables", stage.name()));
        }
    }
}

/// The rules that hold for members of blocks too.
fn check_io_type(env: &mut Env, written: &Written, ty: TypeId, span: Span) {
    let contents = env.contents(ty);
    if contents.contains(Contents::BOOL) && written.qualifiers.builtin.is_none() && !written.has(Flags::PER_TASK) {
        env.error(span, Code::BadInterface, "an input or output cannot be or hold a `bool`").help("pass a `flat uint`");
        return;
    }
    let is_unfit = contents.intersects(Contents::EXOTIC_FLOAT | Contents::COOPERATIVE | Contents::LONG_VECTOR);
    forbid_io(env, span, is_unfit, "this type cannot be an input or output");
    if contents.contains(Contents::REFERENCE) {
        env.error(span, Code::BadInterface, "an input or output cannot be or hold a buffer reference")
            .help("pass it as a `uvec2`");
    }
}

/// Whether this input or output would be interpolated, though its type cannot be.
fn lacks_flat(env: &mut Env, storage: Storage, flags: Flags, ty: TypeId) -> bool {
    let needs_flat = match storage {
        Storage::Input => env.stage == Stage::Fragment,
        _ => env.stage == Stage::Vertex && env.version.number == 300,
    };
    let is_flat =
        flags.intersects(Flags::FLAT | Flags::EXPLICIT_INTERPOLATION | Flags::PER_VERTEX | Flags::PER_PRIMITIVE);
    needs_flat && !is_flat && env.contents(ty).intersects(Contents::INTEGER | Contents::DOUBLE)
}

pub fn check_io_member(env: &mut Env, block: &Written, member: &Written, ty: TypeId, span: Span) {
    let place = if env.contents(ty).contains(Contents::BOOL) { block.span } else { span };
    check_io_type(env, member, ty, place);
    // Only a warning, since shaders in use get away with it.
    if lacks_flat(env, block.qualifiers.storage, block.qualifiers.flags | member.qualifiers.flags, ty) {
        env.warning(span, Code::NeedsQualifier, format!("`{}` cannot be interpolated", type_name(env.cx, ty)))
            .help("add `flat`");
    }
}

/// The rules that depend on the dimensions of one input or output.
pub fn check_io_variable(env: &mut Env, name: ast::Ident, written: &Written, ty: TypeId) {
    let (span, is_input) = (name.span, written.qualifiers.storage == Storage::Input);
    if env.is_es()
        && is_input
        && !is_block(env.cx, ty)
        && env.member_contents(ty).intersects(Contents::STRUCT | Contents::ARRAY)
    {
        env.error(
            span,
            Code::BadInterface,
            "in ESSL, a structure that is an input cannot hold a structure or an array",
        );
    }
    let Type::Array { element, .. } = env.cx.types[ty] else {
        if written.qualifiers.is_arrayed_io(env.stage)
            && !written.marks.contains(Marks::PASSTHROUGH)
            && ty != TypeId::ERROR
        {
            let help = format!("write `{}[]`", env.text(name.name));
            env.error(span, Code::BadInterface, "this must be an array, with one element for each vertex").help(help);
        }
        return;
    };
    match (env.stage, is_input, env.cx.types[element]) {
        _ if is_block(env.cx, ty) || written.has(Flags::PER_VERTEX) => true,
        (Stage::Vertex, true, _) => env.require(span, "an array of vertex inputs", 150, 0, &[]),
        (Stage::Vertex | Stage::Fragment, _, Type::Array { .. }) => {
            env.require_on_es(span, "an input or output array of arrays", 0, &[])
        }
        (Stage::Vertex | Stage::Fragment, _, Type::Struct(_)) => {
            env.require_on_es(span, "an input or output array of structures", 0, &[])
        }
        _ => true,
    };
}
