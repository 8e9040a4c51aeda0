//! Which words are keywords, or reserved, in each version and with each extension.

use super::{Generic, SpirvQualifier, StorageWord};
use crate::target::Extension::{self, *};
use crate::target::{ExtensionSet, Stage, Version};
use crate::types::{Flags, Precision, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Keyword {
    /// A whole type, by its place in the token list's table.
    Type(u16),
    Generic(Generic),
    Struct,
    SpirvType,
    Storage(StorageWord),
    Precision(Precision),
    /// The number of one bit of [`Flags`].
    Flag(u8),
    Layout,
    Subroutine,
    Spirv(SpirvQualifier),
    SpirvId,
    PrecisionStatement,
    Bool(bool),
    If,
    Else,
    Switch,
    Case,
    Default,
    While,
    Do,
    For,
    Break,
    Continue,
    Return,
    Discard,
    Demote,
    TerminateInvocation,
    TerminateRay,
    IgnoreIntersection,
}

impl Keyword {
    pub const NONUNIFORM: Keyword = flag(Flags::NONUNIFORM);

    pub fn is_qualifier(self) -> bool {
        use Keyword::*;
        matches!(self, Storage(_) | Precision(_) | Flag(_) | Layout | Subroutine | Spirv(_))
    }

    pub fn is_type(self) -> bool {
        matches!(self, Keyword::Type(_) | Keyword::Generic(_) | Keyword::Struct | Keyword::SpirvType)
    }
}

const fn flag(flag: Flags) -> Keyword {
    Keyword::Flag(flag.bits().trailing_zeros() as u8)
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    /// An ordinary identifier.
    Free,
    /// Using it is an error.
    Reserved,
    Keyword,
}

/// What decides the status of a word.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub version: Version,
    pub stage: Stage,
    pub vulkan: bool,
    pub extensions: ExtensionSet,
}

pub fn keyword_if(condition: bool, otherwise: Status) -> Status {
    if condition { Status::Keyword } else { otherwise }
}

impl Dialect {
    pub fn has(&self, extensions: &[Extension]) -> bool {
        self.extensions.contains_any(extensions)
    }

    /// A keyword from these versions on, where zero means never, or with one of the extensions.
    pub fn since(&self, desktop: u32, es: u32, extensions: &[Extension], otherwise: Status) -> Status {
        keyword_if(self.version.at_least(desktop, es) || self.has(extensions), otherwise)
    }

    pub fn with(&self, extensions: &[Extension]) -> Status {
        keyword_if(self.has(extensions), Status::Free)
    }

    pub fn reserved_since(&self, desktop: u32, es: u32) -> Status {
        if self.version.at_least(desktop, es) { Status::Reserved } else { Status::Free }
    }

    /// As [`Self::since`], for the words that ESSL 300 reserved because desktop GLSL had them.
    pub fn since_or_reserved_in_es(&self, desktop: u32, es: u32, extensions: &[Extension]) -> Status {
        self.since(desktop, es, extensions, self.reserved_since(0, 300))
    }

    /// The meaning and status of any word that is not a whole type.
    pub fn keyword(&self, word: &str) -> Option<(Keyword, Status)> {
        self.statement_word(word)
            .or_else(|| self.storage_word(word).map(|(storage, status)| (Keyword::Storage(storage), status)))
            .or_else(|| self.flag_word(word).map(|(bit, status)| (flag(bit), status)))
            .or_else(|| self.declaration_word(word))
    }

    /// Whether a word without a meaning is set aside for the future.
    pub fn is_reserved(&self, word: &str) -> bool {
        match word {
            "active" | "asm" | "cast" | "class" | "common" | "enum" | "extern" | "external" | "filter" | "fixed"
            | "fvec2" | "fvec3" | "fvec4" | "goto" | "half" | "hvec2" | "hvec3" | "hvec4" | "inline" | "input"
            | "interface" | "long" | "namespace" | "noinline" | "output" | "partition" | "public" | "sampler3DRect"
            | "short" | "sizeof" | "static" | "template" | "this" | "typedef" | "union" | "unsigned" | "using" => true,
            "packed" => !self.version.at_least(140, 300),
            "resource" => self.version.at_least(420, 300),
            "superp" => self.version.at_least(130, 100),
            _ => false,
        }
    }

    fn statement_word(&self, word: &str) -> Option<(Keyword, Status)> {
        let always = Status::Keyword;
        Some(match word {
            "true" => (Keyword::Bool(true), always),
            "false" => (Keyword::Bool(false), always),
            "if" => (Keyword::If, always),
            "else" => (Keyword::Else, always),
            "while" => (Keyword::While, always),
            "do" => (Keyword::Do, always),
            "for" => (Keyword::For, always),
            "break" => (Keyword::Break, always),
            "continue" => (Keyword::Continue, always),
            "return" => (Keyword::Return, always),
            "discard" => (Keyword::Discard, always),
            "case" => (Keyword::Case, always),
            "switch" => (Keyword::Switch, self.since(130, 300, &[], Status::Reserved)),
            "default" => (Keyword::Default, self.since(130, 300, &[], Status::Reserved)),
            "demote" => (Keyword::Demote, self.with(&[GL_EXT_demote_to_helper_invocation])),
            "terminateInvocation" => (Keyword::TerminateInvocation, self.with(&[GL_EXT_terminate_invocation])),
            "terminateRayEXT" => (Keyword::TerminateRay, self.with(&[GL_EXT_ray_tracing])),
            "ignoreIntersectionEXT" => (Keyword::IgnoreIntersection, self.with(&[GL_EXT_ray_tracing])),
            _ => return None,
        })
    }

    fn storage_word(&self, word: &str) -> Option<(StorageWord, Status)> {
        use StorageWord::*;
        let always = Status::Keyword;
        let until_es_300 = || keyword_if(!self.version.at_least(0, 300), Status::Reserved);
        let rays = || self.with(&[if word.ends_with("NV") { GL_NV_ray_tracing } else { GL_EXT_ray_tracing }]);
        Some(match word {
            "const" => (Const, always),
            "in" => (In, always),
            "out" => (Out, always),
            "inout" => (InOut, always),
            "uniform" => (Uniform, always),
            "attribute" => (Attribute, until_es_300()),
            "varying" => (Varying, until_es_300()),
            "buffer" => (Buffer, self.since(430, 310, &[GL_ARB_shader_storage_buffer_object], Status::Free)),
            "shared" => (Shared, self.since(140, 300, &[], Status::Free)),
            "taskPayloadSharedEXT" => (TaskPayload, self.with(&[GL_EXT_mesh_shader])),
            "rayPayloadNV" | "rayPayloadEXT" => (RayPayload, rays()),
            "rayPayloadInNV" | "rayPayloadInEXT" => (IncomingRayPayload, rays()),
            "hitAttributeNV" | "hitAttributeEXT" => (HitAttribute, rays()),
            "callableDataNV" | "callableDataEXT" => (CallableData, rays()),
            "callableDataInNV" | "callableDataInEXT" => (IncomingCallableData, rays()),
            "hitObjectAttributeNV" => (HitObjectAttribute, self.with(&[GL_NV_shader_invocation_reorder])),
            "hitObjectAttributeEXT" => (HitObjectAttribute, self.with(&[GL_EXT_shader_invocation_reorder])),
            "tileImageEXT" => (TileImage, self.with(&[GL_EXT_shader_tile_image])),
            "resourceheap" => (ResourceHeap, self.with(&[GL_EXT_structured_descriptor_heap])),
            "samplerheap" => (SamplerHeap, self.with(&[GL_EXT_structured_descriptor_heap])),
            _ => return None,
        })
    }

    fn flag_word(&self, word: &str) -> Option<(Flags, Status)> {
        let images = || self.version.at_least(130, 0) && self.has(&[GL_ARB_shader_image_load_store]);
        let memory = || keyword_if(images(), self.since_or_reserved_in_es(420, 310, &[]));
        let mesh_nv = || self.with(&[GL_NV_mesh_shader]);
        Some(match word {
            "invariant" => (Flags::INVARIANT, self.since(120, 100, &[], Status::Free)),
            "precise" => {
                let extensions = [GL_EXT_gpu_shader5, GL_OES_gpu_shader5, GL_ARB_gpu_shader5, GL_NV_gpu_shader5];
                (Flags::PRECISE, self.since(400, 320, &extensions, self.reserved_since(0, 310)))
            }
            "nonuniformEXT" => (Flags::NONUNIFORM, self.with(&[GL_EXT_nonuniform_qualifier])),
            "smooth" => (Flags::SMOOTH, self.since(130, 300, &[], Status::Free)),
            "flat" => (Flags::FLAT, self.since(130, 300, &[], self.reserved_since(0, 100))),
            "noperspective" => (
                Flags::NOPERSPECTIVE,
                self.since_or_reserved_in_es(130, 0, &[GL_NV_shader_noperspective_interpolation]),
            ),
            "__explicitInterpAMD" => {
                (Flags::EXPLICIT_INTERPOLATION, self.with(&[GL_AMD_shader_explicit_vertex_parameter]))
            }
            "centroid" => (Flags::CENTROID, self.since(120, 300, &[], Status::Free)),
            "sample" => {
                let extensions = [GL_OES_shader_multisample_interpolation, GL_ARB_gpu_shader5, GL_NV_gpu_shader5];
                (Flags::SAMPLE, self.since_or_reserved_in_es(400, 320, &extensions))
            }
            "patch" => {
                let extensions = [GL_EXT_tessellation_shader, GL_OES_tessellation_shader, GL_ARB_tessellation_shader];
                (
                    Flags::PATCH,
                    keyword_if(self.has(&[GL_NV_gpu_shader5]), self.since_or_reserved_in_es(400, 320, &extensions)),
                )
            }
            "pervertexNV" => (Flags::PER_VERTEX, self.with(&[GL_NV_fragment_shader_barycentric])),
            "pervertexEXT" => (Flags::PER_VERTEX, self.with(&[GL_EXT_fragment_shader_barycentric])),
            "perprimitiveNV" => (Flags::PER_PRIMITIVE, mesh_nv()),
            "perprimitiveEXT" => (Flags::PER_PRIMITIVE, self.with(&[GL_EXT_mesh_shader])),
            "perviewNV" => (Flags::PER_VIEW, mesh_nv()),
            "taskNV" => (Flags::PER_TASK, mesh_nv()),
            "coherent" => (Flags::COHERENT, memory()),
            "devicecoherent" => (Flags::DEVICE_COHERENT, memory()),
            "queuefamilycoherent" => (Flags::QUEUE_FAMILY_COHERENT, memory()),
            "workgroupcoherent" => (Flags::WORKGROUP_COHERENT, memory()),
            "subgroupcoherent" => (Flags::SUBGROUP_COHERENT, memory()),
            "shadercallcoherent" => (Flags::SHADER_CALL_COHERENT, memory()),
            "nonprivate" => (Flags::NONPRIVATE, memory()),
            "restrict" => (Flags::RESTRICT, memory()),
            "readonly" => (Flags::READONLY, memory()),
            "writeonly" => (Flags::WRITEONLY, memory()),
            "volatile" => (Flags::VOLATILE, keyword_if(memory() == Status::Keyword, Status::Reserved)),
            "nontemporal" => (Flags::NONTEMPORAL, self.with(&[GL_EXT_nontemporal_keyword])),
            "spirv_by_reference" => (Flags::BY_REFERENCE, self.with(&[GL_EXT_spirv_intrinsics])),
            "spirv_literal" => (Flags::LITERAL, self.with(&[GL_EXT_spirv_intrinsics])),
            _ => return None,
        })
    }

    fn declaration_word(&self, word: &str) -> Option<(Keyword, Status)> {
        let precision = || self.since(130, 100, &[], Status::Free);
        let generic = |generic, extension| (Keyword::Generic(generic), self.with(&[extension]));
        let matrix_nv = |scalar, extension| generic(Generic::CooperativeMatrixNv(scalar), extension);
        let intrinsic = |keyword| (keyword, self.with(&[GL_EXT_spirv_intrinsics]));
        Some(match word {
            "struct" => (Keyword::Struct, Status::Keyword),
            "layout" => {
                let extensions = [GL_ARB_shading_language_420pack, GL_ARB_explicit_attrib_location];
                (Keyword::Layout, self.since(140, 300, &extensions, Status::Free))
            }
            "subroutine" => (Keyword::Subroutine, self.since_or_reserved_in_es(400, 0, &[])),
            "precision" => (Keyword::PrecisionStatement, precision()),
            "lowp" => (Keyword::Precision(Precision::Low), precision()),
            "mediump" => (Keyword::Precision(Precision::Medium), precision()),
            "highp" => (Keyword::Precision(Precision::High), precision()),
            "coopmat" => generic(Generic::CooperativeMatrix, GL_KHR_cooperative_matrix),
            "fcoopmatNV" => matrix_nv(Scalar::F32, GL_NV_cooperative_matrix),
            "icoopmatNV" => matrix_nv(Scalar::I32, GL_NV_integer_cooperative_matrix),
            "ucoopmatNV" => matrix_nv(Scalar::U32, GL_NV_integer_cooperative_matrix),
            "coopvecNV" => generic(Generic::CooperativeVector, GL_NV_cooperative_vector),
            "vector" => generic(Generic::LongVector, GL_EXT_long_vector),
            "tensorLayoutNV" => generic(Generic::TensorLayout, GL_NV_cooperative_matrix2),
            "tensorViewNV" => generic(Generic::TensorView, GL_NV_cooperative_matrix2),
            "tensorARM" => generic(Generic::Tensor, GL_ARM_tensors),
            "spirv_type" => intrinsic(Keyword::SpirvType),
            "spirv_id" => intrinsic(Keyword::SpirvId),
            "spirv_instruction" => intrinsic(Keyword::Spirv(SpirvQualifier::Instruction)),
            "spirv_execution_mode" => intrinsic(Keyword::Spirv(SpirvQualifier::ExecutionMode)),
            "spirv_execution_mode_id" => intrinsic(Keyword::Spirv(SpirvQualifier::ExecutionModeId)),
            "spirv_decorate" => intrinsic(Keyword::Spirv(SpirvQualifier::Decorate)),
            "spirv_decorate_id" => intrinsic(Keyword::Spirv(SpirvQualifier::DecorateId)),
            "spirv_decorate_string" => intrinsic(Keyword::Spirv(SpirvQualifier::DecorateString)),
            "spirv_storage_class" => intrinsic(Keyword::Spirv(SpirvQualifier::StorageClass)),
            _ => return None,
        })
    }
}

/// For a word that is no keyword here: what would make it one.
pub fn how_to_enable(word: &str, version: Version, stage: Stage, vulkan: bool) -> Option<String> {
    let plain = Dialect { version, stage, vulkan, extensions: ExtensionSet::default() };
    if plain.keyword(word).is_none() && plain.type_word(word).is_none() {
        return None;
    }
    let is_keyword = |dialect: Dialect| {
        let status = dialect.keyword(word).map(|(_, status)| status);
        status.or_else(|| Some(dialect.type_word(word)?.1)) == Some(Status::Keyword)
    };
    let versions: &[u32] = if version.is_es() { &[300, 310, 320] } else { &[120, 130, 140, 150, 400, 420, 430, 450] };
    if let Some(number) =
        versions.iter().find(|&&number| is_keyword(Dialect { version: Version { number, ..version }, ..plain }))
    {
        return Some(format!("`{word}` needs `#version {number}{}`", if version.is_es() { " es" } else { "" }));
    }
    if is_keyword(Dialect { vulkan: true, ..plain }) {
        return Some(format!("`{word}` exists in GLSL for Vulkan: compile with `-V`"));
    }
    let enables = |&&extension: &&Extension| {
        let mut dialect = plain;
        dialect.extensions.set(extension, true);
        is_keyword(dialect)
    };
    // The explicit arithmetic types allow the most, and so come before the storage and vendor extensions.
    let rank = |extension: &&Extension| {
        (!extension.name().contains("arithmetic_types_"), !extension.name().starts_with("GL_EXT"))
    };
    let extension = Extension::ALL.iter().filter(enables).min_by_key(rank)?;
    Some(format!("`{word}` needs `#extension {} : require`", extension.name()))
}
