//! Changes shaders by whole tokens and lines, since changed bytes seldom get past the parser.

use fastrand::Rng;

/// Words that can stand for one another. GLSL's are a syntax error in HLSL and the reverse, which costs little.
const FAMILIES: [&str; 8] = [
    "float int uint bool double void vec2 vec3 vec4 ivec2 ivec4 uvec3 bvec2 dvec3 mat2 mat4 mat4x3 float16_t int64_t",
    "float int uint bool double half float1 float2 float3 float4 int2 uint3 bool2 float2x2 float4x4 int2x3 uint64_t",
    "in out inout const flat uniform shared buffer readonly writeonly coherent precise invariant patch mediump",
    "in out inout const static uniform groupshared row_major nointerpolation precise globallycoherent",
    "0 1 2 3 4 5 7 16 33 255 65536 -1 1u 0x7fffffff 0xffffffff 0.0 1.5 true",
    "+ - * / % & | ^ < > = , << >> && || == += *=",
    "x y w xy yx xx xyz xyzw",
    "break continue return discard",
];

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let text = String::from_utf8_lossy(&data[..size]).into_owned();
    let changed = match rng.u8(..10) {
        _ if text.is_empty() => None,
        0 => None,
        1 | 2 => Some(move_line(&text, &mut rng)),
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

fn change_token(text: &str, rng: &mut Rng) -> Option<String> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let pieces = text.as_bytes().chunk_by(|first, second| is_word(first) && is_word(second));
    let mut tokens: Vec<&str> = pieces.filter_map(|piece| str::from_utf8(piece).ok()).collect();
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
