//! Changes that seldom make a shader wrong, and lead its values through control flow, aggregates and calls.

use fastrand::Rng;

/// A specialization constant: a value that no step can fold, and yet a constant expression.
const UNKNOWN: &str = "SPEC";

/// `@` is the statement.
const CONTROL_FLOW: [&str; 9] = [
    "if (SPEC > 1) { @ }",
    "if (SPEC > 1) { @ } else { @ }",
    "if (false) { @ }",
    "for (int i_ = 0; i_ < SPEC; i_++) { if (i_ == 1) continue; @ }",
    "for (int i_ = 0; i_ < 2; i_++) { @ }",
    "do { if (SPEC == 3) break; @ } while (SPEC > 2);",
    "while (true) { @ if (SPEC > 0) break; }",
    "switch (SPEC) { case 1: { @ } default: { @ } break; case 2: break; }",
    "for (;;) { switch (SPEC) { case 1: continue; case 2: { @ } } break; }",
];

/// `@` is the value.
const VALUES: [&str; 9] = [
    "(SPEC > 1 ? (@) : (@))",
    "(SPEC, @)",
    "-(@)",
    "(@) * (@)",
    "(@) * SPEC",
    "(@) + (@)[SPEC]",
    "(@) == (@) ? (@) : (@)",
    "(@)[SPEC]",
    "(@).x",
];

/// What takes the place of `$T $x = @;`, and what must be declared before its function.
const DECLARATIONS: [(&str, &str); 8] = [
    ("$T $x_[2] = { @, @ }; $T $x = $x_[SPEC];", ""),
    ("$T $x_[SPEC]; $x_[1] = @; $T $x = $x_[1];", ""),
    ("S_$x $x_ = { 1, @ }; $T $x = $x_.m;", "struct S_$x { int n; $T m; };"),
    ("$T $x = f_$x(@);", "$T f_$x($T a) { return a; }"),
    ("$T $x = f_$x(@, @);", "$T f_$x($T a, $T b) { for (int i = 0; i < SPEC; i++) if (i > 1) return a; return b; }"),
    ("$T $x; f_$x(@, $x);", "void f_$x($T a, out $T b) { b = a; }"),
    ("$T $x = @; f_$x($x);", "void f_$x(inout $T a) { $T b = a; a = b; }"),
    ("const $T $x = @;", ""),
];

pub fn restructure(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let statements = (0..lines.len()).filter(|&at| lines[at].trim_end().ends_with(';'));
    let at = rng.choice(statements.collect::<Vec<_>>())?;
    let (line, mut global) = (lines[at].trim().to_owned(), String::new());
    let assignment = line.trim_end_matches(';').split_once(" = ");
    let changed = match (rng.u8(..4), assignment) {
        (0, _) => specialize(&line, rng)?,
        (1, Some((target, value))) => format!("{target} = {};", rng.choice(VALUES)?.replace('@', value)),
        (2, Some((target, value))) if let Some((ty, name)) = target.rsplit_once(' ') => {
            let fill = |form: &str| form.replace("$T", ty).replace("$x", name).replace('@', value);
            let (statement, declaration) = rng.choice(DECLARATIONS)?;
            global = fill(declaration);
            fill(statement)
        }
        (2, _) => pass_through_function(&line, &lines[..at], &mut global, rng)?,
        _ => rng.choice(CONTROL_FLOW)?.replace('@', &line),
    };
    lines[at] = format!("    {changed}");
    if !global.is_empty() {
        let function = lines[..at].iter().rposition(|line| line.starts_with(char::is_alphabetic))?;
        let attributes = lines[..function].iter().rev().take_while(|line| line.starts_with('[')).count();
        lines.insert(function - attributes, global);
    }
    declare_unknown(&mut lines);
    Some(lines.join("\n"))
}

/// Replaces one integer literal.
fn specialize(line: &str, rng: &mut Rng) -> Option<String> {
    let mut tokens = crate::mutate::tokens(line);
    let integers = (0..tokens.len()).filter(|&at| tokens[at].parse::<u32>().is_ok());
    let at = rng.choice(integers.collect::<Vec<_>>())?;
    tokens[at] = rng.choice([UNKNOWN, "(SPEC + 1)", "(SPEC > 1 ? 2 : 3)", "uint(SPEC)", "int(float(SPEC))"])?;
    Some(tokens.concat())
}

/// Moves a statement into a function that takes one of its globals, a resource perhaps, as a parameter.
fn pass_through_function(line: &str, earlier: &[String], global: &mut String, rng: &mut Rng) -> Option<String> {
    let used = crate::mutate::tokens(line);
    let declarations = earlier.iter().filter_map(|line| {
        let mut words = line.split([':', ';']).next()?.split_whitespace().rev();
        let (declarator, ty) = (words.next()?, words.next()?);
        let name = declarator.split('[').next()?;
        used.contains(&name).then_some((ty, declarator, name))
    });
    let (ty, declarator, name) = rng.choice(declarations.collect::<Vec<_>>())?;
    let (function, direction) = (format!("f_{}", rng.u16(..)), rng.choice(["", "", "inout "])?);
    *global = format!("void {function}({direction}{ty} {declarator}) {{ {line} }}");
    Some(format!("{function}({name});"))
}

fn declare_unknown(lines: &mut Vec<String>) {
    let declaration = format!("const int {UNKNOWN} = 2;");
    if !lines.iter().any(|line| line.ends_with(&declaration)) {
        let version = lines.iter().rposition(|line| line.starts_with("#version") || line.starts_with("#extension"));
        let id = if version.is_some() { "layout(constant_id = 900)" } else { "[[vk::constant_id(900)]]" };
        lines.insert(version.map_or(0, |at| at + 1), format!("{id} {declaration}"));
    }
}
