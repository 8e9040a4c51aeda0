//! Types as text: for messages, and for the signatures that tell overloads apart.

use std::fmt::Write;

use super::decl::arrays::dimensions_of;
use crate::base::{Id, Name};
use crate::glsl::syntax as ast;
use crate::hir::Context;
use crate::types::{ArrayLength, Dim, Extent, Image, ImageKind, Scalar, Storage, Type, TypeId, TypeOperand};

/// Past this length a signature names structures without listing their members.
const SIGNATURE_DETAIL: usize = 1000;

pub fn storage_name(storage: Storage) -> &'static str {
    match storage {
        Storage::Local => "local",
        Storage::Private => "global",
        Storage::Const => "`const`",
        Storage::Input | Storage::ParamIn => "`in`",
        Storage::Output | Storage::ParamOut => "`out`",
        Storage::ParamInOut => "`inout`",
        Storage::Uniform => "`uniform`",
        Storage::Buffer => "`buffer`",
        Storage::PushConstant => "push constant",
        Storage::ShaderRecord => "shader record",
        Storage::Shared => "`shared`",
        Storage::TaskPayload => "task payload",
        Storage::RayPayload | Storage::IncomingRayPayload => "ray payload",
        Storage::HitAttribute | Storage::HitObjectAttribute { .. } => "hit attribute",
        Storage::CallableData | Storage::IncomingCallableData => "callable data",
        Storage::TileImage => "tile image",
        Storage::Spirv(_) => "`spirv_storage_class`",
    }
}

fn scalar_code(scalar: Scalar) -> String {
    match scalar {
        Scalar::F32 => "f".into(),
        _ => ast::spell_numeric(scalar, 1, 2).replace("vec2", ""),
    }
}

fn image_code(image: Image) -> String {
    let part = |present, text| if present { text } else { "" };
    let kind = match image.kind {
        _ if matches!(image.dim, Dim::Subpass | Dim::TileAttachment) => "I",
        ImageKind::Combined => "s",
        ImageKind::Texture => "t",
        ImageKind::Storage => "I",
    };
    let dim = match image.dim {
        Dim::D1 => "1",
        Dim::D2 => "2",
        Dim::D3 => "3",
        Dim::Cube => "C",
        Dim::Rect => "R2",
        Dim::Buffer => "B",
        Dim::Subpass => "P",
        Dim::TileAttachment => "T",
        Dim::External => "E2",
        Dim::ExternalYuv => "Y2",
    };
    let sampled = if image.sampled == Scalar::F32 { String::new() } else { scalar_code(image.sampled) };
    [&sampled, kind, part(image.arrayed, "A"), part(image.shadow, "S"), dim, part(image.multisampled, "M")].concat()
}

/// A type as GLSL writes it.
pub fn type_name(cx: &Context, ty: TypeId) -> String {
    let types = &cx.types;
    let generic = |name: &str, scalar, extents: &[Extent]| {
        let numbers: Vec<_> = extents.iter().map(|&extent| extent_name(cx, extent)).collect();
        format!("{name}<{}, {}>", ast::spell_numeric(scalar, 1, 1), numbers.join(", "))
    };
    match types[ty] {
        Type::Scalar(scalar) => ast::spell_numeric(scalar, 1, 1),
        Type::Vector(scalar, size) => ast::spell_numeric(scalar, 1, size),
        Type::Matrix { scalar, columns, rows } => ast::spell_numeric(scalar, columns, rows),
        Type::Image(image) => ast::spell_image(image),
        Type::Array { .. } => {
            let mut text = type_name(cx, types.innermost(ty));
            for length in dimensions_of(cx, ty) {
                let size = match length {
                    ArrayLength::Sized(extent) => extent_name(cx, extent),
                    _ => types.length(length).map(|length| length.to_string()).unwrap_or_default(),
                };
                let _ = write!(text, "[{size}]");
            }
            text
        }
        Type::Struct(id) | Type::Reference(id) | Type::Handle { block: id, .. } => match &cx.names[types[id].name] {
            "" => "struct { .. }".into(),
            name => name.into(),
        },
        Type::CooperativeMatrix { scalar, scope, rows, columns, usage: Some(usage) } => {
            generic("coopmat", scalar, &[scope, rows, columns, usage])
        }
        Type::CooperativeMatrix { scalar, scope, rows, columns, .. } => {
            generic("coopmatNV", scalar, &[scope, rows, columns])
        }
        Type::CooperativeVector { scalar, length } => generic("coopvecNV", scalar, &[length]),
        Type::LongVector { scalar, length } => generic("vector", scalar, &[length]),
        Type::Spirv(id) => {
            let name = match spirv::Op::from_u32(types[id].opcode) {
                Some(spirv::Op::TypeTensorARM) => "tensorARM",
                Some(spirv::Op::TypeTensorLayoutNV) => "tensorLayoutNV",
                Some(spirv::Op::TypeTensorViewNV) => "tensorViewNV",
                _ => return format!("spirv_type(id = {})", types[id].opcode),
            };
            let operands: Vec<_> = types[id].operands.iter().map(|&operand| operand_name(cx, operand)).collect();
            format!("{name}<{}>", operands.join(", "))
        }
        Type::Error => "<error>".into(),
        Type::Void => "void".into(),
        Type::Sampler { shadow } => if shadow { "samplerShadow" } else { "sampler" }.into(),
        Type::AtomicCounter => "atomic_uint".into(),
        Type::AccelerationStructure => "accelerationStructureEXT".into(),
        Type::RayQuery => "rayQueryEXT".into(),
        Type::HitObject { nv } => if nv { "hitObjectNV" } else { "hitObjectEXT" }.into(),
        Type::String => "string".into(),
    }
}

fn operand_name(cx: &Context, operand: TypeOperand) -> String {
    match operand {
        TypeOperand::Type(ty) => type_name(cx, ty),
        TypeOperand::Number(extent) => extent_name(cx, extent),
        TypeOperand::Bool(value) => value.to_string(),
        TypeOperand::Literal(value) => value.to_string(),
        _ => "..".into(),
    }
}

fn extent_name(cx: &Context, extent: Extent) -> String {
    match extent {
        Extent::Fixed(value) => value.to_string(),
        Extent::Specialized { expr, default } => match cx.exprs[expr].kind {
            crate::hir::ExprKind::Variable(variable) => cx.names[cx.variables[variable].name].into(),
            _ => format!("{default} (specialized)"),
        },
    }
}

/// `name(vf4;i1;`.
pub fn signature(cx: &mut Context, name: Name, parameters: &[TypeId]) -> Name {
    let mut text = format!("{}(", &cx.names[name]);
    for &ty in parameters {
        write_code(cx, ty, &mut text);
        text.push(';');
    }
    cx.names.intern(&text)
}

fn write_code(cx: &Context, ty: TypeId, text: &mut String) {
    let types = &cx.types;
    let element = types.innermost(ty);
    let _ = match types[element] {
        Type::Scalar(scalar) => write!(text, "{}1", scalar_code(scalar)),
        Type::Vector(scalar, size) => write!(text, "v{}{size}", scalar_code(scalar)),
        Type::Matrix { scalar, columns, rows } => write!(text, "m{}{columns}{rows}", scalar_code(scalar)),
        Type::Image(image) => write!(text, "{}1", image_code(image)),
        Type::Sampler { shadow } => write!(text, "p{}1", if shadow { "S" } else { "" }),
        Type::AtomicCounter => write!(text, "au1"),
        Type::AccelerationStructure => write!(text, "as1"),
        Type::RayQuery => write!(text, "rq1"),
        Type::Struct(id) => {
            let _ = write!(text, "struct-{}", &cx.names[types[id].name]);
            for member in &types[id].members {
                if text.len() > SIGNATURE_DETAIL {
                    break;
                }
                text.push('-');
                write_code(cx, member.ty, text);
            }
            write!(text, "1")
        }
        Type::Reference(_) => write!(text, "{}", type_name(cx, element)),
        Type::Void => write!(text, "1"),
        _ => write!(text, "{}#{}", type_name(cx, element).replace(' ', ""), element.index()),
    };
    for length in dimensions_of(cx, ty) {
        let _ = match length {
            ArrayLength::Sized(Extent::Specialized { expr, .. }) => write!(text, "[s{}]", expr.index()),
            _ => write!(text, "[{}]", types.length(length).unwrap_or(0)),
        };
    }
}
