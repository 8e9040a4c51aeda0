//! The keywords that are whole types. They are read from their parts, not listed one by one.

use super::keywords::{Dialect, Status, keyword_if};
use crate::target::Extension::{self, *};
use crate::target::Stage;
use crate::types::{Dim, Image, ImageKind, Scalar, Type};

/// The usual name of a scalar, and what its vectors and matrices begin with.
fn scalar_spelling(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::I8 => ("int8_t", "i8"),
        Scalar::U8 => ("uint8_t", "u8"),
        Scalar::I16 => ("int16_t", "i16"),
        Scalar::U16 => ("uint16_t", "u16"),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::I64 => ("int64_t", "i64"),
        Scalar::U64 => ("uint64_t", "u64"),
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::F32 => ("float", ""),
        Scalar::F64 => ("double", "d"),
        Scalar::BFloat16 => ("bfloat16_t", "bf16"),
        Scalar::FloatE5M2 => ("floate5m2_t", "fe5m2"),
        Scalar::FloatE4M3 => ("floate4m3_t", "fe4m3"),
        Scalar::FloatE2M1 => ("floate2m1_t", "fe2m1"),
        Scalar::FloatE2M3 => ("floate2m3_t", "fe2m3"),
        Scalar::FloatE3M2 => ("floate3m2_t", "fe3m2"),
        Scalar::FloatUE8M0 => ("floatue8m0_t", "fue8m0"),
        Scalar::FloatMxInt8 => ("floatmxint8_t", "fmxint8"),
    }
}

/// The scalar that a scalar's name or a prefix stands for, and whether it is the sized synonym of a basic type.
fn read_scalar(text: &str, is_prefix: bool) -> Option<(Scalar, bool)> {
    use Scalar::*;
    let synonym = match (text, is_prefix) {
        ("int32_t", false) | ("i32", true) => Some(I32),
        ("uint32_t", false) | ("u32", true) => Some(U32),
        ("float32_t", false) | ("f32", true) => Some(F32),
        ("float64_t", false) | ("f64", true) => Some(F64),
        _ => None,
    };
    let spelled =
        |&scalar: &Scalar| text == if is_prefix { scalar_spelling(scalar).1 } else { scalar_spelling(scalar).0 };
    let all = [F32, I32, U32, Bool, F64, I8, U8, I16, U16, I64, U64, F16, BFloat16, FloatE5M2, FloatE4M3];
    let microscaling = [FloatE2M1, FloatE2M3, FloatE3M2, FloatUE8M0, FloatMxInt8];
    synonym
        .map(|scalar| (scalar, true))
        .or_else(|| all.into_iter().chain(microscaling).find(spelled).map(|scalar| (scalar, false)))
}

/// The name of a scalar (one column, one row), a vector (one column) or a matrix.
pub fn spell_numeric(scalar: Scalar, columns: u8, rows: u8) -> String {
    let (name, prefix) = scalar_spelling(scalar);
    match (columns, rows) {
        (1, 1) => name.into(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("{prefix}mat{columns}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}

pub fn spell_image(image: Image) -> String {
    let prefix = scalar_spelling(image.sampled).1;
    let kind = match image.kind {
        ImageKind::Combined => "sampler",
        ImageKind::Texture => "texture",
        ImageKind::Storage => "image",
    };
    let (kind, dim) = match image.dim {
        Dim::D1 => (kind, "1D"),
        Dim::D2 => (kind, "2D"),
        Dim::D3 => (kind, "3D"),
        Dim::Cube => (kind, "Cube"),
        Dim::Rect => (kind, "2DRect"),
        Dim::Buffer => (kind, "Buffer"),
        Dim::External => (kind, "ExternalOES"),
        Dim::ExternalYuv => ("__sampler", "External2DY2YEXT"),
        Dim::Subpass => ("subpassInput", ""),
        Dim::TileAttachment => ("attachmentEXT", ""),
    };
    let part = |present, text| if present { text } else { "" };
    let suffixes = [part(image.multisampled, "MS"), part(image.arrayed, "Array"), part(image.shadow, "Shadow")];
    format!("{prefix}{kind}{dim}{}", suffixes.concat())
}

fn read_numeric(word: &str) -> Option<(Type, bool)> {
    let size = |digit: &u8| (b'2'..=b'4').contains(digit).then(|| digit - b'0');
    let (prefix, columns, rows) = match word.as_bytes() {
        [prefix @ .., b'v', b'e', b'c', rows] => (prefix, 1, size(rows)?),
        [prefix @ .., b'm', b'a', b't', both] => (prefix, size(both)?, size(both)?),
        [prefix @ .., b'm', b'a', b't', columns, b'x', rows] => (prefix, size(columns)?, size(rows)?),
        _ => return read_scalar(word, false).map(|(scalar, sized)| (Type::Scalar(scalar), sized)),
    };
    let (scalar, sized) = read_scalar(&word[..prefix.len()], true)?;
    match scalar {
        _ if columns == 1 => Some((Type::Vector(scalar, rows), sized)),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => Some((Type::Matrix { scalar, columns, rows }, sized)),
        _ => None,
    }
}

fn read_image(word: &str) -> Option<Image> {
    let mut rest = word;
    let mut take = |text: &str| rest.strip_prefix(text).map(|after| rest = after).is_some();
    let sampled = match () {
        _ if word.starts_with("image") => Scalar::F32,
        _ if take("i64") => Scalar::I64,
        _ if take("u64") => Scalar::U64,
        _ if take("f16") => Scalar::F16,
        _ if take("i") => Scalar::I32,
        _ if take("u") => Scalar::U32,
        _ => Scalar::F32,
    };
    let (kind, dim) = match () {
        _ if take("sampler") => (ImageKind::Combined, None),
        _ if take("texture") => (ImageKind::Texture, None),
        _ if take("image") => (ImageKind::Storage, None),
        _ if take("subpassInput") => (ImageKind::Storage, Some(Dim::Subpass)),
        _ if take("attachmentEXT") => (ImageKind::Storage, Some(Dim::TileAttachment)),
        _ => return None,
    };
    let dim = match dim {
        Some(dim) => dim,
        _ if take("1D") => Dim::D1,
        _ if take("2DRect") => Dim::Rect,
        _ if take("2D") => Dim::D2,
        _ if take("3D") => Dim::D3,
        _ if take("Cube") => Dim::Cube,
        _ if take("Buffer") => Dim::Buffer,
        _ => return None,
    };
    let multisampled = matches!(dim, Dim::D2 | Dim::Subpass) && take("MS");
    let arrayed = matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube) && take("Array");
    let compares = kind == ImageKind::Combined && sampled.is_float() && !matches!(dim, Dim::D3 | Dim::Buffer);
    let shadow = compares && !multisampled && take("Shadow");
    let exists = match sampled.bits() {
        64 => kind == ImageKind::Storage && !matches!(dim, Dim::Subpass | Dim::TileAttachment),
        16 => dim != Dim::TileAttachment,
        _ => true,
    };
    (exists && rest.is_empty()).then_some(Image { arrayed, multisampled, shadow, ..Image::new(kind, dim, sampled) })
}

const TEXTURE_BUFFER: [Extension; 2] = [GL_EXT_texture_buffer, GL_OES_texture_buffer];
const CUBE_MAP_ARRAY: [Extension; 2] = [GL_EXT_texture_cube_map_array, GL_OES_texture_cube_map_array];

impl Dialect {
    /// The type that a word names, and its status.
    pub fn type_word(&self, word: &str) -> Option<(Type, Status)> {
        if let Some((ty, sized)) = read_numeric(word) {
            return Some((ty, self.numeric_status(ty, sized, word)));
        }
        if let Some(image) = read_image(word) {
            return Some((Type::Image(image), self.image_status(image)));
        }
        let external = |dim| Type::Image(Image::new(ImageKind::Combined, dim, Scalar::F32));
        Some(match word {
            "void" => (Type::Void, Status::Keyword),
            "sampler" => (Type::Sampler { shadow: false }, keyword_if(self.vulkan, Status::Free)),
            "samplerShadow" => (Type::Sampler { shadow: true }, keyword_if(self.vulkan, Status::Free)),
            "samplerExternalOES" => {
                (external(Dim::External), self.with(&[GL_OES_EGL_image_external, GL_OES_EGL_image_external_essl3]))
            }
            "__samplerExternal2DY2YEXT" => (external(Dim::ExternalYuv), self.with(&[GL_EXT_YUV_target])),
            "atomic_uint" => {
                (Type::AtomicCounter, self.since_or_reserved_in_es(420, 310, &[GL_ARB_shader_atomic_counters]))
            }
            "accelerationStructureNV" => (Type::AccelerationStructure, self.with(&[GL_NV_ray_tracing])),
            "accelerationStructureEXT" => (
                Type::AccelerationStructure,
                self.with(&[GL_EXT_ray_tracing, GL_EXT_ray_query, GL_NV_displacement_micromap]),
            ),
            "rayQueryEXT" => (Type::RayQuery, self.with(&[GL_EXT_ray_query])),
            "hitObjectNV" => (Type::HitObject { nv: true }, self.with(&[GL_NV_shader_invocation_reorder])),
            "hitObjectEXT" => (Type::HitObject { nv: false }, self.with(&[GL_EXT_shader_invocation_reorder])),
            _ => return None,
        })
    }

    fn numeric_status(&self, ty: Type, sized: bool, word: &str) -> Status {
        let (scalar, is_matrix) = match ty {
            Type::Matrix { scalar, .. } => (scalar, true),
            Type::Scalar(scalar) | Type::Vector(scalar, _) => (scalar, false),
            _ => return Status::Free,
        };
        let explicit = |own: &[Extension]| {
            let general =
                self.has(&[GL_EXT_shader_explicit_arithmetic_types]) || !is_matrix && self.has(&[GL_NV_gpu_shader5]);
            keyword_if(general, self.with(own))
        };
        match scalar {
            Scalar::I32 | Scalar::U32 if sized => explicit(&[GL_EXT_shader_explicit_arithmetic_types_int32]),
            Scalar::F32 if sized => explicit(&[GL_EXT_shader_explicit_arithmetic_types_float32]),
            Scalar::F64 if sized => explicit(&[GL_EXT_shader_explicit_arithmetic_types_float64]),
            Scalar::F32 if word.contains('x') => self.since(120, 300, &[], Status::Free),
            Scalar::Bool | Scalar::I32 | Scalar::F32 => Status::Keyword,
            Scalar::U32 => self.since(130, 300, &[], Status::Free),
            Scalar::F64 => {
                let attribute = self.has(&[GL_ARB_vertex_attrib_64bit]) && (!is_matrix || self.stage == Stage::Vertex);
                let extended = attribute || self.has(&[GL_ARB_gpu_shader_fp64]);
                let otherwise = if is_matrix { self.reserved_since(0, 300) } else { Status::Reserved };
                keyword_if(self.version.at_least(if extended { 150 } else { 400 }, 0), otherwise)
            }
            Scalar::I8 | Scalar::U8 => {
                explicit(&[GL_EXT_shader_explicit_arithmetic_types_int8, GL_EXT_shader_8bit_storage])
            }
            Scalar::I16 | Scalar::U16 => explicit(&[
                GL_EXT_shader_explicit_arithmetic_types_int16,
                GL_EXT_shader_16bit_storage,
                GL_AMD_gpu_shader_int16,
            ]),
            Scalar::I64 | Scalar::U64 => {
                explicit(&[GL_EXT_shader_explicit_arithmetic_types_int64, GL_ARB_gpu_shader_int64])
            }
            Scalar::F16 if !is_matrix && self.has(&[GL_EXT_shader_16bit_storage]) => Status::Keyword,
            Scalar::F16 => explicit(&[GL_EXT_shader_explicit_arithmetic_types_float16, GL_AMD_gpu_shader_half_float]),
            Scalar::BFloat16 => self.with(&[GL_EXT_bfloat16]),
            Scalar::FloatE5M2 => self.with(&[GL_EXT_float_e5m2]),
            Scalar::FloatE4M3 => self.with(&[GL_EXT_float_e4m3]),
            Scalar::FloatE2M1 => self.with(&[GL_EXT_float_e2m1]),
            Scalar::FloatE2M3 => self.with(&[GL_EXT_float_e2m3]),
            Scalar::FloatE3M2 => self.with(&[GL_EXT_float_e3m2]),
            Scalar::FloatUE8M0 => self.with(&[GL_EXT_float_ue8m0]),
            Scalar::FloatMxInt8 => self.with(&[GL_EXT_float_mxint8]),
        }
    }

    fn image_status(&self, image: Image) -> Status {
        match (image.sampled.bits(), image.kind, image.dim) {
            (16, ..) => self.with(&[GL_AMD_gpu_shader_half_float_fetch]),
            (64, ..) => self.with(&[GL_EXT_shader_image_int64]),
            (_, _, Dim::TileAttachment) => self.with(&[GL_EXT_shader_tile_image]),
            (_, ImageKind::Texture, _) | (_, _, Dim::Subpass) => keyword_if(self.vulkan, Status::Free),
            (_, ImageKind::Storage, _) => self.storage_image_status(image),
            (_, ImageKind::Combined, _) => self.sampler_status(image),
        }
    }

    fn storage_image_status(&self, image: Image) -> Status {
        let (early, late) = (self.reserved_since(130, 300), self.reserved_since(0, 310));
        let in_es = match image.dim {
            _ if image.multisampled => late,
            Dim::Cube if image.arrayed => self.since(0, 320, &CUBE_MAP_ARRAY, late),
            Dim::Buffer => self.since(0, 320, &TEXTURE_BUFFER, early),
            Dim::D1 | Dim::Rect => early,
            _ => self.since(0, 310, &[], early),
        };
        keyword_if(!self.version.is_es() && self.has(&[GL_ARB_shader_image_load_store]), self.since(420, 0, &[], in_es))
    }

    fn sampler_status(&self, image: Image) -> Status {
        let Image { dim, arrayed, shadow, multisampled, .. } = image;
        let float = image.sampled.is_float();
        let texture_array: &[Extension] = if float && arrayed { &[GL_EXT_texture_array] } else { &[] };
        match dim {
            _ if multisampled && self.version.at_least(140, 0) && self.has(&[GL_ARB_texture_multisample]) => {
                Status::Keyword
            }
            _ if multisampled && arrayed => {
                self.since_or_reserved_in_es(150, 320, &[GL_OES_texture_storage_multisample_2d_array])
            }
            _ if multisampled => self.since_or_reserved_in_es(150, 310, &[]),
            Dim::Cube if arrayed => self.since(
                400,
                320,
                &CUBE_MAP_ARRAY,
                self.since(
                    0,
                    0,
                    &[GL_ARB_texture_cube_map_array, GL_ARB_gpu_shader5, GL_NV_gpu_shader5],
                    Status::Reserved,
                ),
            ),
            Dim::Buffer => self.since_or_reserved_in_es(if float { 130 } else { 140 }, 320, &TEXTURE_BUFFER),
            Dim::Rect if float => self.since(140, 0, &[GL_ARB_texture_rectangle], Status::Reserved),
            Dim::Rect => self.since_or_reserved_in_es(140, 0, &[]),
            Dim::D1 if float && !arrayed => self.since(110, 0, &[], Status::Reserved),
            Dim::D1 => self.since_or_reserved_in_es(130, 0, texture_array),
            _ if !float || arrayed || dim == Dim::Cube && shadow => self.since(130, 300, texture_array, Status::Free),
            Dim::D3 => self.since(110, 300, &[GL_OES_texture_3D], Status::Reserved),
            _ if shadow => self.since(110, 300, &[GL_EXT_shadow_samplers], Status::Reserved),
            _ => Status::Keyword,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn image_words_are_spelled_as_they_are_read() {
        for word in [
            "sampler2D",
            "image1DArray",
            "iimage2DMSArray",
            "samplerCubeArrayShadow",
            "u64imageBuffer",
            "usubpassInputMS",
        ] {
            assert_eq!(read_image(word).map(spell_image).as_deref(), Some(word));
        }
    }

    #[test]
    fn parts_that_do_not_combine_are_no_type() {
        for word in ["isampler2DShadow", "sampler3DArray", "texture2DShadow", "i64sampler2D", "texture2DLod", "image"] {
            assert_eq!(read_image(word), None, "{word}");
        }
        for word in ["imat2", "vec5", "mat2x1", "fvec2", "vec"] {
            assert_eq!(read_numeric(word), None, "{word}");
        }
    }
}
