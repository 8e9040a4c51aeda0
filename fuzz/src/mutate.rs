//! Changes shaders by whole tokens and lines, since changed bytes seldom get past the parser.

use fastrand::Rng;

/// Words that can stand for one another. GLSL's are a syntax error in HLSL and the reverse, which costs little.
const FAMILIES: [&str; 20] = [
    "float int uint bool double void vec2 vec3 vec4 ivec2 ivec4 uvec3 bvec2 dvec3 mat2 mat4 mat4x3 float16_t int64_t",
    "float int uint bool double half float1 float2 float3 float4 int2 uint3 bool2 float2x2 float4x4 int2x3 uint64_t",
    "in out inout const flat uniform shared buffer readonly writeonly coherent precise invariant patch mediump",
    "in out inout const static uniform groupshared row_major nointerpolation precise globallycoherent",
    "0 1 2 3 4 5 7 16 33 255 65536 -1 1u 0x7fffffff 0xffffffff 0.0 1.5 true",
    "+ - * / % & | ^ < > = , << >> && || == += *=",
    "x y w xy yx xx xyz xyzw",
    "break continue return discard",
    "float vec2 vec4 mat2 f16vec2 f16mat2 i8vec4 u16vec2 uint8_t int16_t u64vec2 dmat2 bvec4",
    "float4 half4 min16float min16int2 float16_t2 int16_t uint64_t2 double2 bool2x2 float1x1 float1x4 float4x1 uint3x3",
    "abs sign floor sqrt exp normalize length any all isnan transpose determinant dFdx ddx fwidth saturate findMSB \
     firstbithigh bitCount countbits asuint asfloat floatBitsToInt subgroupAdd WaveActiveSum WaveReadLaneFirst",
    "min max dot pow step mod fmod mul cross distance reflect ldexp modf frexp equal lessThan outerProduct",
    "clamp mix lerp smoothstep fma mad select refract faceforward bitfieldExtract",
    "sampler1D sampler2D sampler3D samplerCube sampler2DArray sampler2DMS sampler2DShadow samplerBuffer isampler2D \
     texture2D image2D uimage2D image2DMS imageBuffer subpassInput",
    "Texture1D Texture2D Texture3D TextureCube Texture2DArray Texture2DMS RWTexture2D RWTexture2DArray Buffer RWBuffer \
     StructuredBuffer RWStructuredBuffer AppendStructuredBuffer ConstantBuffer TextureBuffer",
    "texture textureLod textureProj textureOffset textureGather texelFetch imageLoad Sample SampleLevel Load Gather",
    "std140 std430 scalar row_major column_major push_constant buffer_reference r32f r32ui rgba8",
    "location component index binding set offset align xfb_offset xfb_buffer constant_id",
    "SV_Position SV_Target SV_Target1 SV_Depth SV_ClipDistance SV_CullDistance1 SV_PrimitiveID SV_InstanceID \
     SV_Coverage SV_IsFrontFace SV_SampleIndex SV_RenderTargetArrayIndex SV_GroupIndex SV_GroupID TEXCOORD0 COLOR",
    "cbuffer tbuffer struct class namespace",
];

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let text = String::from_utf8_lossy(&data[..size]).into_owned();
    let changed = match rng.u8(..13) {
        _ if text.is_empty() => None,
        0 => None,
        1 | 2 => Some(move_line(&text, &mut rng)),
        3..=5 => crate::restructure::restructure(&text, &mut rng),
        _ => change_token(&text, &mut rng),
    };
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(changed.as_bytes());
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn move_line(text: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let from = rng.usize(..lines.len());
    let line = if rng.bool() { lines.remove(from) } else { lines[from] };
    if rng.u8(..3) > 0 {
        lines.insert(rng.usize(..=lines.len()), line);
    }
    lines.concat()
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// Words, and each other character alone.
pub fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.as_bytes().chunk_by(|first, second| is_word(first) && is_word(second));
    pieces.filter_map(|piece| str::from_utf8(piece).ok()).collect()
}

fn change_token(text: &str, rng: &mut Rng) -> Option<String> {
    let mut tokens = tokens(text);
    let families = |token| FAMILIES.into_iter().filter(move |family| family.split(' ').any(|word| word == token));
    let is_name = |token: &str| token.bytes().all(|byte| is_word(&byte));
    let at = std::iter::repeat_with(|| rng.usize(..tokens.len()))
        .take(50)
        .find(|&at| is_name(tokens[at]) || families(tokens[at]).next().is_some())?;
    let (old, other) =
        (tokens[at], rng.choice(tokens.iter().copied().filter(|token| is_name(token)).collect::<Vec<_>>())?);
    let family = rng.choice(families(old).collect::<Vec<_>>());
    let mut member = |family: &'static str| rng.choice(family.split(' ').collect::<Vec<_>>()).unwrap_or_default();
    let (relative, qualifier) = (family.map(&mut member), [member(FAMILIES[2]), member(FAMILIES[3])]);
    let new = match rng.u8(..12) {
        0 => String::new(),
        1 => format!("{old}{}", ["[2]", "[]", "[1][2]", "[0]", "++", ".x"][rng.usize(..6)]),
        2 => format!("{} {old}", qualifier[rng.usize(..2)]),
        3 => format!("{old}[{other}]"),
        4 => format!("({other} > 0 ? {old} : {old})"),
        5 => other.into(),
        _ => relative.unwrap_or(other).into(),
    };
    // Changing every use keeps a shader consistent more often.
    let everywhere = relative.is_some() && rng.u8(..4) == 0;
    for (index, token) in tokens.iter_mut().enumerate() {
        if index == at || everywhere && *token == old {
            *token = &new;
        }
    }
    Some(tokens.concat())
}
