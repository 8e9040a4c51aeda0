//! Lifts one block, with the structures and constants that it needs, out of a Vulkan shader into an OpenGL one.

use std::collections::HashSet;

const HEADER: &str = "#version 450
#extension GL_ARB_gpu_shader_int64 : enable
layout(std140) uniform;
layout(std430) buffer;
";

/// The layout qualifiers that affect offsets, and that OpenGL has.
const KEPT: [&str; 6] = ["std140", "std430", "row_major", "column_major", "offset", "align"];

/// Gives a compute shader, and whether the block is a buffer in it.
pub fn shader_for(source: &str, block: &str) -> Result<(String, bool), String> {
    let statements = statements(source);
    let is_block = |it: &Vec<&str>| {
        it.windows(2).any(|pair| pair == [block, "{"]) && it.iter().any(|word| ["uniform", "buffer"].contains(word))
    };
    let position = statements.iter().position(is_block).ok_or("the source does not spell this block out")?;
    let tokens = &statements[position];
    let head = &tokens[..tokens.iter().position(|&token| token == "{").unwrap_or(0)];
    let body = &tokens[head.len()..=tokens.iter().rposition(|&token| token == "}").unwrap_or(head.len())];

    // OpenGL has neither push constants nor std430 uniforms, but a buffer is laid out alike.
    let storage = if head.contains(&"buffer") { "buffer" } else { "uniform" };
    let defaults =
        statements[..position].iter().filter(|it| it.first() == Some(&"layout") && it.ends_with(&[storage, ";"]));
    let stated: Vec<&str> =
        defaults.filter(|_| !head.contains(&"push_constant")).flatten().chain(head).copied().collect();
    let packing = stated.iter().rfind(|word| ["std140", "std430", "scalar"].contains(word)).copied();
    if packing == Some("scalar") {
        return Err("OpenGL has no scalar layout".into());
    }
    let is_buffer = storage == "buffer" || packing == Some("std430") || head.contains(&"push_constant");
    let qualifiers = layouts_only(&stated);

    let mut needed: HashSet<&str> = tokens.iter().copied().collect();
    let mut earlier = Vec::new();
    for statement in statements[..position].iter().rev().filter(|it| it.contains(&"struct") || it.contains(&"const")) {
        let declares = |pair: &[&str]| pair[1] == "{" && statement.contains(&"struct") || pair[1] == "=";
        if statement.windows(2).any(|pair| declares(pair) && is_word(pair[0]) && needed.contains(pair[0])) {
            needed.extend(statement);
            earlier.push(for_opengl(statement));
        }
    }
    earlier.reverse();
    let (earlier, storage, body) = (earlier.join("\n"), if is_buffer { "buffer" } else { "uniform" }, for_opengl(body));
    let main = "layout(local_size_x = 1) in;\nvoid main() {}\n";
    Ok((format!("{HEADER}{earlier}\n{qualifiers} {storage} {block} {body} instance_;\n{main}"), is_buffer))
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphanumeric() || first == '_')
}

/// The tokens of each declaration at the top level, without functions and directives.
fn statements(source: &str) -> Vec<Vec<&str>> {
    let (mut statements, mut current, mut depth, mut in_function) = (Vec::new(), Vec::new(), 0usize, false);
    for token in source.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(tokens) {
        match token {
            "{" if depth == 0 => {
                (depth, in_function) = (1, matches!(current.last(), Some(&")" | &"]")) && !current.contains(&"="))
            }
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        current.push(token);
        if depth == 0 && (token == ";" || in_function) {
            let finished = std::mem::take(&mut current);
            statements.extend(Some(finished).filter(|_| !std::mem::take(&mut in_function)));
        }
    }
    statements
}

fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let continues = |next: char| match first {
            '<' | '>' | '&' | '|' | '=' | '!' => next == first || next == '=',
            _ => is_word(line) && (next.is_alphanumeric() || next == '_' || next == '.' && first.is_ascii_digit()),
        };
        let end = line.char_indices().skip(1).find(|&(_, next)| !continues(next)).map_or(line.len(), |(at, _)| at);
        let (token, rest) = line.split_at(end);
        line = rest;
        Some(token)
    })
}

/// Splits off a leading `layout(...)`, of which it keeps what is in [`KEPT`].
fn split_layout<'a, 'b>(tokens: &'a [&'b str]) -> Option<(String, &'a [&'b str])> {
    let inner = tokens.strip_prefix(&["layout", "("])?;
    let mut depth = 0;
    let end = inner.iter().position(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth < 0
    })?;
    let kept =
        inner[..end].split(|&token| token == ",").filter(|it| it.first().is_some_and(|name| KEPT.contains(name)));
    Some((kept.map(|qualifier| format!("layout({}) ", qualifier.join(" "))).collect(), &inner[end + 1..]))
}

fn layouts_only(tokens: &[&str]) -> String {
    (0..tokens.len()).filter_map(|at| split_layout(&tokens[at..])).map(|(layout, _)| layout).collect()
}

/// Also drops memory qualifiers, which OpenGL allows in fewer places.
fn for_opengl(mut tokens: &[&str]) -> String {
    let mut text = String::new();
    while let Some((&token, rest)) = tokens.split_first() {
        let is_memory = token.ends_with("coherent") || ["nonprivate", "uniform"].contains(&token);
        let (piece, rest) =
            split_layout(tokens).unwrap_or((if is_memory { String::new() } else { format!("{token} ") }, rest));
        text += &piece;
        tokens = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_push_constant_block_becomes_a_buffer_with_only_what_it_needs() {
        let source = "#version 450
            layout(constant_id = 1) const int N = 1 << 2;
            struct Unused { float16_t h; };
            struct S { vec2 v[N]; };
            float f() { return 1.0; }
            layout(push_constant, row_major) uniform P { layout(offset = 16) S s; } p;";
        let (shader, is_buffer) = shader_for(source, "P").unwrap();
        let declarations: Vec<_> = shader.strip_prefix(HEADER).unwrap().lines().take(3).map(str::trim).collect();
        let block = "layout(row_major)  buffer P { layout(offset = 16) S s ; }  instance_;";
        assert_eq!(declarations, ["const int N = 1 << 2 ;", "struct S { vec2 v [ N ] ; } ;", block]);
        assert!(is_buffer);
    }
}
