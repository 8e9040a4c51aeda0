//! Shows what each qualifier, attribute and flag does to the module, at every level of optimization.
//!
//! A table is a list of templates, each followed by its rows:
//!
//! ```text
//! == a.frag -V                      the file's name, and the flags
//! layout(location = 0) @ in float v;  the source. `@` stands for a row's words, here or among the flags
//! without: smooth                   what `@` is for comparison, if not nothing
//! flat => OpDecorate %v Flat        a line that only these words give; `*` is any text, and `;` joins several
//! ```
//!
//! A pattern that ends in `$` must reach the end of its line.
//! A row may also say `not PATTERN`, `error`, `warning`, or `nothing: REASON` for words that leave the module as it is.

use libtest_mimic::Trial;

use crate::support::{self, Folder, matches};

const TABLES: [(&str, &str); 3] =
    [("glsl", include_str!("glsl.txt")), ("hlsl", include_str!("hlsl.txt")), ("flags", include_str!("flags.txt"))];

#[derive(Default)]
struct Template {
    file: &'static str,
    flags: &'static str,
    source: String,
    without: &'static str,
    /// The words, and what they do.
    rows: Vec<(&'static str, &'static str)>,
}

struct Compiled {
    /// `None` after an error.
    assembly: Option<String>,
    messages: String,
}

pub fn tests() -> Vec<Trial> {
    let mut tests = Vec::new();
    for (table, text) in TABLES {
        for (line, template) in templates(text) {
            tests.push(Trial::test(format!("effects::{table}.txt:{line}"), move || Ok(template.test()?)));
        }
    }
    tests
}

/// Each template, with the number of its first line.
fn templates(table: &'static str) -> Vec<(usize, Template)> {
    let mut templates: Vec<(usize, Template)> = Vec::new();
    for (number, line) in (1..).zip(table.lines()) {
        if let Some((file, flags)) = line.strip_prefix("== ").and_then(|header| header.split_once(' ')) {
            templates.push((number, Template { file, flags, ..Template::default() }));
        } else if let Some((_, template)) = templates.last_mut() {
            match (line.strip_prefix("without: "), line.split_once(" => ")) {
                (Some(words), _) => template.without = words,
                (_, Some(row)) => template.rows.push(row),
                _ => template.source.extend([line, "\n"]),
            }
        }
    }
    templates
}

impl Template {
    fn is_dxc(&self) -> bool {
        self.flags.starts_with("dxc")
    }

    fn levels(&self) -> &'static [&'static str] {
        match self.flags.split(' ').any(|flag| flag.starts_with("-O")) {
            true => &[""],
            false if self.is_dxc() => &["-Od", "-O3"],
            false => &["", "-O"],
        }
    }

    fn compile(&self, words: &str, level: &str) -> Result<Compiled, String> {
        let folder = Folder::with(&[(self.file, &self.source.replace('@', words))]);
        let (flags, output) = (self.flags.replace('@', words), if self.is_dxc() { "-spirv -Fo" } else { "-o" });
        let run = folder.run(&format!("{flags} {level} {output} out.spv {}", self.file));
        let messages = run.stdout + &run.stderr;
        if run.status != 0 {
            let is_refusal = (1..=3).contains(&run.status) && !messages.contains("internal error");
            return if is_refusal { Ok(Compiled { assembly: None, messages }) } else { Err(messages) };
        }
        let environment = match () {
            () if flags.contains("-G") => "opengl4.5",
            () if self.source.contains("export ") => "spv1.6",
            () => "vulkan1.4",
        };
        support::validate(&folder.read("out.spv"), &["--target-env", environment, "--scalar-block-layout"])?;
        Ok(Compiled { assembly: Some(folder.assembly("out.spv")), messages })
    }

    fn test(&self) -> Result<(), String> {
        let mut failures = Vec::new();
        for level in self.levels() {
            let without = self.compile(self.without, level)?;
            for &(words, effects) in &self.rows {
                let outcome = self.compile(words, level).and_then(|with| {
                    let Some(missing) = effects.split("; ").find(|effect| !has_effect(&with, &without, effect)) else {
                        return Ok(());
                    };
                    Err(format!("expected `{missing}`\n{}{}", with.messages, with.assembly.unwrap_or_default()))
                });
                failures.extend(outcome.err().map(|problem| format!("`{words}` {level}: {problem}")));
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
    }
}

fn has_effect(with: &Compiled, without: &Compiled, effect: &str) -> bool {
    let holds = |module: &Compiled, pattern| {
        module.assembly.iter().flat_map(|text| text.lines()).any(|line| matches(&format!("{line}$"), pattern))
    };
    let warns = |module: &Compiled| module.messages.to_lowercase().contains("warning");
    match effect {
        "error" => with.assembly.is_none() && without.assembly.is_some(),
        _ if with.assembly.is_none() => false,
        "warning" => warns(with) && !warns(without),
        _ if effect.starts_with("nothing: ") => with.assembly == without.assembly,
        _ if let Some(pattern) = effect.strip_prefix("not ") => !holds(with, pattern) && holds(without, pattern),
        pattern => holds(with, pattern) && !holds(without, pattern),
    }
}
