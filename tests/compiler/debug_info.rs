//! What a debugger learns from a module: its scopes, its inlined calls and the values of its variables.

use std::collections::HashMap;

use crate::support::{self, Folder};

crate::tests!(
    each_variable_is_declared_in_its_own_block,
    inlined_code_knows_each_call_that_led_to_it,
    promoted_variables_keep_their_values,
    a_value_that_is_gone_is_not_shown_as_an_older_one,
    a_structure_is_described_member_by_member,
    an_inlined_parameter_follows_its_argument,
    notes_bring_in_no_capability_or_specialization_constant,
);

/// A disassembly, as the result and the other words of each line.
struct Module {
    lines: Vec<(String, Vec<String>)>,
    definitions: HashMap<String, usize>,
}

impl Module {
    fn read(module: &[u8]) -> Module {
        let text = shaderproof::disassemble(&support::words(module)).unwrap();
        let lines = Vec::from_iter(text.lines().filter_map(|line| {
            let (result, rest) =
                line.split_once(" = Op").or_else(|| Some(("", line.strip_prefix("               Op")?)))?;
            Some((result.trim().to_owned(), rest.split(' ').map(String::from).collect()))
        }));
        let definitions = lines.iter().enumerate().map(|(index, line)| (line.0.clone(), index)).collect();
        Module { lines, definitions }
    }

    fn compile(flags: &str, name: &str, source: &str) -> Module {
        let folder = Folder::with(&[(name, source)]);
        folder.succeed(&format!("{flags} {name} {} out.spv", if flags.starts_with("dxc") { "-Fo" } else { "-o" }));
        support::validate(&folder.read("out.spv"), &["--target-env", "vulkan1.0"]).unwrap();
        Module::read(&folder.read("out.spv"))
    }

    fn words(&self, id: &str) -> &[String] {
        &self.lines[self.definitions[id]].1
    }

    /// A constant's number, a string's text, or any other instruction's opcode.
    fn brief(&self, id: &str) -> &str {
        match self.words(id) {
            [op, _, number] if op == "Constant" => number,
            [op, text] if op == "String" => text.trim_matches('"'),
            words => &words[0],
        }
    }

    /// A function's name, and after it the line of each block.
    fn scope(&self, id: &str) -> String {
        match record(self.words(id)) {
            Some(("DebugLexicalBlock", [_, line, _, parent])) => format!("{}/{}", self.scope(parent), self.brief(line)),
            Some(("DebugFunction", [name, ..])) => self.brief(name).into(),
            other => panic!("{other:?} is no scope"),
        }
    }

    /// The operands of a `DebugScope`, as in `inner in outer:7 in main/9:10`.
    fn frames(&self, operands: &[String]) -> String {
        let (mut text, mut call) = (self.scope(&operands[0]), operands.get(1));
        while let Some((_, [line, scope, outer @ ..])) = call.and_then(|call| record(self.words(call))) {
            text += &format!(" in {}:{}", self.scope(scope), self.brief(line));
            call = outer.first();
        }
        text
    }

    /// The scope of each instruction with this opcode.
    fn scopes_of(&self, op: &str) -> Vec<String> {
        let (mut scope, mut found) = (String::new(), Vec::new());
        for (_, words) in &self.lines {
            match record(words) {
                Some(("DebugScope", operands)) => scope = self.frames(operands),
                _ if words[0] == op => found.push(scope.clone()),
                _ => {}
            }
        }
        found
    }

    /// What the module says of the variables with this name, in order, as in `main/3.1 = FAdd`. A run of phis is one.
    fn history(&self, name: &str) -> Vec<String> {
        let notes = self.lines.iter().filter_map(|(_, words)| {
            let ("DebugValue" | "DebugDeclare", [variable, value, _, path @ ..]) = record(words)? else { return None };
            let (_, variable) = record(self.words(variable)).filter(|it| self.brief(&it.1[0]) == name)?;
            let path = String::from_iter(path.iter().map(|index| format!(".{}", self.brief(index))));
            Some(format!("{}{path} = {}", self.scope(&variable[5]), self.brief(value)))
        });
        let mut notes = Vec::from_iter(notes);
        notes.dedup_by(|later, earlier| later == earlier && later.ends_with("Phi"));
        notes
    }
}

/// The name and the operands of a debug instruction.
fn record(words: &[String]) -> Option<(&str, &[String])> {
    match words {
        [op, _, _, name, operands @ ..] if op == "ExtInst" && name.starts_with("Debug") => Some((name, operands)),
        _ => None,
    }
}

/// The capabilities, entry points and functions of a module and then all that they name, with ids numbered by first use.
pub fn executable_code(module: &[u8]) -> Vec<String> {
    let module = Module::read(module);
    let first_function = module.lines.iter().position(|line| line.1[0] == "Function").unwrap_or(module.lines.len());
    let is_code = |&index: &usize| match &module.lines[index].1[..] {
        [op, ..] if index < first_function => op == "Capability" || op == "EntryPoint",
        words => record(words).is_none() && words[0] != "Line",
    };
    let (mut pending, mut numbers) = (Vec::from_iter((0..module.lines.len()).filter(is_code)), HashMap::new());
    let mut code = Vec::new();
    while let Some((result, words)) = pending.get(code.len()).map(|&index| &module.lines[index]) {
        let renumbered = [result].into_iter().chain(words).map(|word| match module.definitions.get(word) {
            Some(&index) if word.starts_with('%') => {
                let next = numbers.len();
                pending.extend((index < first_function && !numbers.contains_key(word)).then_some(index));
                format!("%{}", numbers.entry(word).or_insert(next))
            }
            _ => word.clone(),
        });
        code.push(Vec::from_iter(renumbered).join(" "));
    }
    code.push("the end".into());
    code
}

/// A fragment shader in which `code` begins at line 2.
fn fragment(flags: &str, code: &str) -> Module {
    let head = "layout(location = 0) out vec4 color; layout(location = 0) in vec4 data; layout(binding = 0) uniform Knobs { int n; };";
    Module::compile(flags, "a.frag", &format!("#version 450\n{head} {code}"))
}

fn each_variable_is_declared_in_its_own_block() {
    let code = "void main() { float weight = 2; color = vec4(weight);
        for (int i = 0; i < n; i++)
        { float weight = i; color.x += weight; }
        switch (n) {
            case 1: float weight = data.x; color.y -= weight; } }";
    for flags in ["-V -gV", "glslc -gV", "glslc -gVS -g"] {
        let module = fragment(flags, code);
        assert_eq!(module.history("weight"), ["main = Variable", "main/3/4 = Variable", "main/5 = Variable"]);
        assert_eq!(module.history("i"), ["main/3 = Variable"]);
        assert_eq!([module.scopes_of("FAdd"), module.scopes_of("IAdd")], [["main/3/4"], ["main/3"]]);
    }
}

fn inlined_code_knows_each_call_that_led_to_it() {
    let code = "float inner(float x) { return x * x; }
        float outer(float x) {
            return inner(x) - 1; }
        void main() { color.x = outer(data.x);
            { color.y = inner(data.y); } }";
    let module = fragment("glslc -O -gV", code);
    assert_eq!(module.scopes_of("FMul"), ["inner in outer:4 in main:5", "inner in main/6:6"]);
    assert_eq!(module.scopes_of("FSub"), ["outer in main:5"]);
    assert_eq!(module.history("x"), ["outer = Load", "inner = Load", "inner = Load"]);
}

fn promoted_variables_keep_their_values() {
    let code = "float bias = 3; void main() { float sum = 0;
        for (int i = 0; i < n; i++) sum += data.x;
        if (n > 4) sum = bias;
        color = vec4(sum); }";
    let module = fragment("-V -O -gV", code);
    assert_eq!(module.history("i"), ["main/3 = 0", "main/3 = Phi", "main/3 = IAdd", "main/3 = Phi"]);
    assert_eq!(module.history("bias"), ["main = 3.0"]);
    assert_eq!(module.history("sum"), ["0.0", "Phi", "FAdd", "FAdd", "Phi", "Select"].map(|it| format!("main = {it}")));
}

fn a_value_that_is_gone_is_not_shown_as_an_older_one() {
    let code = "void main() { float last = 1; float count = 2; color = vec4(last, count, 0, 0);
        last = data.x * 5;
        for (int i = 0; i < n; i++) count += 1;
        vec2 half_used = vec2(data.y, data.z * 7) * data.w; color.x = half_used.x; }";
    let module = fragment("-V -O -gV", code);
    assert_eq!(module.history("last"), ["main = 1.0", "main = Undef"]);
    assert_eq!(module.history("count"), ["main = 2.0", "main = Undef"]);
    assert_eq!(module.history("half_used"), ["main = Undef"]);
}

fn a_structure_is_described_member_by_member() {
    let code = "struct Pair { float a, b; }; struct Mixed { float scale; float table[4]; };
        void main() { Pair pair = Pair(data.x + 1, data.y - 1); pair.b = data.z * 3;
            Mixed mixed; mixed.scale = data.w / 3; mixed.table[n] = pair.a;
            color = vec4(pair.b, mixed.scale, mixed.table[n + 1], 0); }";
    let module = fragment("-V -O -gV", code);
    assert_eq!(module.history("pair"), ["main.0 = FAdd", "main.1 = Undef", "main.1 = FMul"]);
    assert_eq!(module.history("mixed"), ["main.1 = Variable", "main.0 = FDiv"]);
}

fn an_inlined_parameter_follows_its_argument() {
    let source = "Texture2D map; SamplerState smooth;
        void shade(Texture2D image, inout float4 light) { light *= image.Sample(smooth, 0); }
        float4 Pixel(float4 tint : COLOR) : SV_Target { float4 total = -tint; shade(map, total); total += 1; return total; }";
    let module = Module::compile("dxc -spirv -T ps_6_0 -E Pixel -fspv-debug=vulkan", "a.hlsl", source);
    assert_eq!(module.history("light"), ["shade = FNegate", "shade = FMul"]);
    assert_eq!(module.history("total"), ["Pixel = FNegate", "Pixel = FMul", "Pixel = FAdd"]);
}

fn notes_bring_in_no_capability_or_specialization_constant() {
    let source = "[[vk::constant_id(3)]] const int LEVEL = 2;
        float4 main() : SV_Target { double wide = 0.5; int level = LEVEL; return 1; }";
    let module = Module::compile("dxc -spirv -T ps_6_0 -fspv-debug=vulkan", "a.hlsl", source);
    assert_eq!([module.history("wide"), module.history("level")], [["main = Undef"]; 2]);
    assert!(!module.lines.iter().flat_map(|line| &line.1).any(|word| word == "Float64" || word == "SpecId"));
}
