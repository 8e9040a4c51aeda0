//! The arrays being written, as Rust text.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

#[derive(Clone, Copy, Default)]
pub struct Run {
    pub start: usize,
    pub len: usize,
}

impl Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Run({}, {})", self.start, self.len)
    }
}

#[derive(Default)]
pub struct Array {
    pub items: Vec<String>,
    shared: HashMap<Vec<String>, Run>,
}

impl Array {
    pub fn push(&mut self, item: String) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    /// Adds `items`, unless the same run was added before.
    pub fn share(&mut self, items: &[String]) -> Run {
        *self.shared.entry(items.to_vec()).or_insert_with(|| {
            self.items.extend_from_slice(items);
            Run { start: self.items.len() - items.len(), len: items.len() }
        })
    }
}

#[derive(Default)]
pub struct Output {
    text: String,
    pub extensions: Array,
    pub gates: Array,
    pub parameters: Array,
    pub rows: Array,
    pub operands: Array,
    pub functions: Array,
    pub values: Array,
    pub variables: Array,
    pub variable_names: Array,
}

impl Output {
    pub fn text(&mut self, text: &str) -> Run {
        let start = self.text.find(text).unwrap_or_else(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        });
        Run { start, len: text.len() }
    }

    pub fn finish(self) -> String {
        let mut rust = format!("pub const TEXT: &str = {:?};\n", self.text);
        for (name, item, array) in [
            ("EXTENSIONS", "Extension", self.extensions),
            ("GATES", "Gate", self.gates),
            ("PARAMETERS", "Formal", self.parameters),
            ("ROWS", "Row", self.rows),
            ("OPERANDS", "Operand", self.operands),
            ("FUNCTIONS", "Function", self.functions),
            ("VALUES", "Number", self.values),
            ("VARIABLES", "Variable", self.variables),
            ("VARIABLE_NAMES", "VariableName", self.variable_names),
        ] {
            let (count, items) = (array.items.len(), array.items.join(",\n"));
            let _ = writeln!(rust, "pub static {name}: [{item}; {count}] = [\n{items}\n];");
        }
        rust
    }
}

/// The union of the named flags of the `bitflags` type `ty`.
pub fn flags(ty: &str, names: &[String]) -> String {
    let mut all = names.iter().map(|name| format!("{ty}::{}", name.to_uppercase()));
    let first = all.next().unwrap_or(format!("{ty}::empty()"));
    all.fold(first, |union, flag| format!("{union}.union({flag})"))
}
