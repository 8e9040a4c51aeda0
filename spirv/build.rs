//! Turns `grammar.txt` into a type for each kind of operand, and into tables without pointers, which cost nothing
//! when a program starts.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use heck::ToShoutySnakeCase;

struct Kind<'a> {
    /// `values`, `bits`, `set` or `word`.
    form: &'a str,
    name: &'a str,
    /// The name that an extended instruction set is imported by.
    import: &'a str,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    value: u32,
    /// The name, and then its aliases.
    names: Vec<&'a str>,
    operands: Vec<&'a str>,
    capabilities: Vec<&'a str>,
    extensions: Vec<&'a str>,
    versions: Vec<&'a str>,
}

fn parse(text: &str) -> Vec<Kind<'_>> {
    let mut kinds: Vec<Kind> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('@') {
            let mut words = heading.split(' ');
            let [form, name, import] = [(); 3].map(|()| words.next().unwrap_or_default());
            kinds.push(Kind { form, name, import, rows: Vec::new() });
            continue;
        }
        let mut columns = line.split('|').map(|column| column.split_whitespace().collect::<Vec<_>>());
        let [mut names, operands, capabilities, extensions, versions] =
            [(); 5].map(|()| columns.next().unwrap_or_default());
        let value = names.remove(0).parse().expect("an entry starts with its value");
        let kind = kinds.last_mut().expect("an entry follows a kind");
        kind.rows.push(Row { value, names, operands, capabilities, extensions, versions });
    }
    kinds
}

fn variant(kind: &Kind, name: &str) -> String {
    // `1D` is no identifier, and its siblings are named alike.
    if kind.name == "Dim" { format!("Dim{name}") } else { name.to_owned() }
}

fn enumeration(kind: &Kind) -> String {
    let (mut variants, mut arms, mut aliases) = (String::new(), String::new(), String::new());
    for Row { value, names, .. } in &kind.rows {
        let name = variant(kind, names[0]);
        _ = writeln!(variants, "{name} = {value},");
        _ = writeln!(arms, "{value} => Self::{name},");
        for alias in &names[1..] {
            _ = writeln!(aliases, "pub const {}: Self = Self::{name};", variant(kind, alias));
        }
    }
    let name = kind.name;
    format!(
        "#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(u32)]
        pub enum {name} {{ {variants} }}
        impl {name} {{
            {aliases}
            pub const fn from_u32(value: u32) -> Option<Self> {{ Some(match value {{ {arms} _ => return None }}) }}
            pub fn entry(self) -> Entry {{ Kind::{name}.entry(self as u32).expect(\"a variant has an entry\") }}
        }}\n"
    )
}

fn mask(kind: &Kind) -> String {
    let mut bits = String::new();
    for row in &kind.rows {
        for name in &row.names {
            let prefix = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
            _ = writeln!(bits, "const {prefix}{} = {};", name.to_shouty_snake_case(), row.value);
        }
    }
    format!(
        "bitflags::bitflags! {{
            #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
            pub struct {}: u32 {{ {bits} }}
        }}\n",
        kind.name
    )
}

#[derive(Default)]
struct Tables {
    text: String,
    kinds: Vec<String>,
    rows: Vec<String>,
    operands: Vec<String>,
    capabilities: Vec<String>,
    fields: BTreeSet<String>,
}

/// Appends to a table, and gives the `Run` of what was added.
fn run(table: &mut Vec<String>, items: impl IntoIterator<Item = String>) -> String {
    let start = table.len();
    table.extend(items);
    format!("Run({start}, {})", table.len())
}

impl Tables {
    fn text(&mut self, text: &str) -> String {
        let start = self.text.find(text).unwrap_or_else(|| {
            self.text += text;
            self.text.len() - text.len()
        });
        format!("Run({start}, {})", start + text.len())
    }

    fn operand(&mut self, text: &str) -> String {
        let quantity = match text.chars().last() {
            Some('?') => "Optional",
            Some('*') => "Any",
            _ => "One",
        };
        let text = text.trim_end_matches(['?', '*']);
        let (kind, field) = text.split_once(':').unwrap_or((text, text));
        self.fields.insert(field.to_owned());
        format!("Operand {{ kind: Kind::{kind}, field: Field::{field}, quantity: Quantity::{quantity} }}")
    }

    fn row(&mut self, row: &Row) -> String {
        let (name, extensions) = (self.text(row.names[0]), self.text(&row.extensions.join(" ")));
        let operands: Vec<String> = row.operands.iter().map(|operand| self.operand(operand)).collect();
        let operands = run(&mut self.operands, operands);
        let capabilities = run(&mut self.capabilities, row.capabilities.iter().map(|it| format!("Capability::{it}")));
        let [first, last] =
            [0, 1].map(|at| row.versions.get(at).and_then(|version| version.strip_prefix("1.")?.parse::<u8>().ok()));
        format!(
            "Row {{ value: {}, name: {name}, operands: {operands}, capabilities: {capabilities}, \
            extensions: {extensions}, first_version: {first:?}, last_version: {last:?} }}",
            row.value
        )
    }

    fn kind(&mut self, kind: &Kind) {
        let rows: Vec<String> = kind.rows.iter().map(|row| self.row(row)).collect();
        let (rows, is_mask) = (run(&mut self.rows, rows), kind.form == "bits");
        self.kinds.push(format!("KindRow {{ rows: {rows}, is_mask: {is_mask} }}"));
    }
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=grammar.txt");
    let text = fs::read_to_string("grammar.txt")?;
    let (kinds, mut tables, mut code, mut sets) = (parse(&text), Tables::default(), String::new(), String::new());
    for kind in &kinds {
        tables.kind(kind);
        match kind.form {
            "bits" => code += &mask(kind),
            "word" => {}
            _ => code += &enumeration(kind),
        }
        if kind.form == "set" {
            _ = writeln!(code, "impl {} {{ pub const SET: &str = {:?}; }}", kind.name, kind.import);
            _ = writeln!(sets, "{0}::SET => Some(Kind::{0}),", kind.name);
        }
    }
    _ = writeln!(code, "fn extended_set(name: &str) -> Option<Kind> {{ match name {{ {sets} _ => None }} }}");
    let names = kinds.iter().map(|kind| kind.name.to_owned()).collect();
    for (name, variants) in [("Kind", names), ("Field", Vec::from_iter(tables.fields))] {
        _ = writeln!(code, "#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]");
        _ = writeln!(code, "pub enum {name} {{ {} }}", variants.join(", "));
    }
    _ = writeln!(code, "const TEXT: &str = {:?};", tables.text);
    for (name, ty, items) in [
        ("KINDS", "KindRow", tables.kinds),
        ("ROWS", "Row", tables.rows),
        ("OPERANDS", "Operand", tables.operands),
        ("CAPABILITIES", "Capability", tables.capabilities),
    ] {
        _ = writeln!(code, "static {name}: [{ty}; {}] = [{}];", items.len(), items.join(",\n"));
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this")).join("grammar.rs"), code)
}
