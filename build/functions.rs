//! `fn` lines and the signatures under them.

use crate::Fault;
use crate::gate::Gate;
use crate::lines::Line;
use crate::output::{Output, Run, flags};
use crate::pattern::{Prefix, scalar};

struct Function {
    name: String,
    /// Every field but the rows.
    fields: String,
    rows: Run,
}

#[derive(Default)]
pub struct Functions {
    all: Vec<Function>,
    /// The first of the consecutive `fn` lines that share the signatures being read.
    group: usize,
}

impl Functions {
    /// `NAME ["tree text" | call] = Recipe[(opcodes)] operands flags`.
    pub fn head(&mut self, line: &mut Line, output: &mut Output) -> Result<(), Fault> {
        if self.all.last().is_some_and(|last| last.rows.len > 0) {
            self.group = self.all.len();
        }
        let name = line.take()?;
        let tree = if line.eat("call") { String::new() } else { line.quoted().unwrap_or(name.clone()) };
        line.expect("=")?;
        let recipe = line.take()?;
        let opcodes = opcodes(&recipe, line.enclosed("(", ")")?.unwrap_or_default());
        let (mut operands, mut traits, mut check) = (Vec::new(), Vec::new(), "None".to_owned());
        while let Some(word) = line.take_if(|_| true) {
            if let Some(index) = word.strip_prefix('$') {
                operands.push(format!("Operand::Argument({index})"));
            } else if let Some(value) = word.strip_prefix('#') {
                operands.push(format!("Operand::Number({value})"));
            } else if let Some(name) = word.strip_prefix("check:") {
                check = name.into();
            } else if word.starts_with(char::is_numeric) {
                operands.push(format!("Operand::Literal({word})"));
            } else {
                traits.push(word);
            }
        }
        let fields = format!(
            "name: {}, tree: {}, recipe: Recipe::{recipe}, opcodes: [{opcodes}], operands: {}, traits: {}, \
             check: Check::{check}",
            output.text(&name),
            output.text(&tree),
            output.operands.share(&operands),
            flags("Traits", &traits),
        );
        self.all.push(Function { name, fields, rows: Run::default() });
        Ok(())
    }

    /// `[{gate}] (parameters) result [for T in scalars]`: one row for each arity and each gate among the scalars.
    pub fn row(&mut self, line: &mut Line, section: &Gate, output: &mut Output) -> Result<(), Fault> {
        let gate = section.and_next(line)?;
        let (parameters, arities) = parameters(line, gate, output)?;
        let result = Prefix::parse(line).and_type(line, output)?;
        let uses_t = |text: &String| ["Element::T,", "igned,", "Sampled::T"].iter().any(|mark| text.contains(mark));
        if (line.peek() == "for") != parameters.iter().any(uses_t) {
            return Err("`T` and `for T in` go together".into());
        }
        let start = output.parameters.share(&parameters).start;
        let group = self.all.get_mut(self.group..).filter(|group| !group.is_empty()).ok_or("no `fn` line before")?;
        for (scalar_gate, scalars) in scalar_classes(line)? {
            for (len, gate) in &arities {
                let (gate, parameters) = (gate.and(&scalar_gate).pack(output), Run { start, len: *len });
                let row =
                    format!("Row {{ gate: {gate}, scalars: {scalars}, parameters: {parameters}, result: {result} }}");
                let index = output.rows.push(row);
                for function in &mut *group {
                    function.rows = Run { start: index - function.rows.len, len: function.rows.len + 1 };
                }
            }
        }
        Ok(())
    }

    /// Writes the functions in the order of their names.
    pub fn finish(mut self, output: &mut Output) -> Result<(), Fault> {
        self.all.sort_by(|a, b| a.name.cmp(&b.name));
        for Function { name, fields, rows } in self.all {
            if rows.len == 0 {
                return Err(format!("`{name}` has no signature"));
            }
            output.functions.push(format!("Function {{ {fields}, rows: {rows} }}"));
        }
        Ok(())
    }
}

/// The opcodes for floats, signed integers, unsigned integers and booleans. The last one given fills the rest.
fn opcodes(recipe: &str, mut names: Vec<String>) -> String {
    names.resize(4, names.last().cloned().unwrap_or("0".into()));
    let set = if recipe.starts_with("Glsl") { "GlslStd450Op" } else { "Op" };
    let opcode = |name: &String| match &name[..] {
        "-" => "0".into(),
        _ if name.starts_with(char::is_numeric) => name.clone(),
        _ => format!("{set}::{name} as u16"),
    };
    names.iter().map(opcode).collect::<Vec<_>>().join(", ")
}

/// A number of parameters that a call may have, and where.
type Arity = (usize, Gate);

/// Each is `[{gate}] [Role:] qualifiers type [?]`, where `?` lets the list end before it.
fn parameters(line: &mut Line, mut gate: Gate, output: &mut Output) -> Result<(Vec<String>, Vec<Arity>), Fault> {
    let (mut parameters, mut arities) = (Vec::new(), Vec::new());
    line.expect("(")?;
    while !line.eat(")") {
        if !parameters.is_empty() {
            line.expect(",")?;
        }
        let with_parameter = gate.and_next(line)?;
        let role = line.take_if(|word| word.ends_with(':')).unwrap_or("Value".into());
        let pattern = Prefix::parse(line).and_type(line, output)?;
        if line.eat("?") {
            arities.push((parameters.len(), gate));
        }
        parameters.push(format!("Formal {{ role: Role::{}, pattern: {pattern} }}", role.trim_end_matches(':')));
        gate = with_parameter;
    }
    arities.push((parameters.len(), gate));
    Ok((parameters, arities))
}

/// Masks of the scalars that `T` may be. A gate in the list applies to those after it.
fn scalar_classes(line: &mut Line) -> Result<Vec<(Gate, String)>, Fault> {
    if !line.eat("for") {
        return Ok(vec![(Gate::ALWAYS, "0".into())]);
    }
    line.expect("T")?;
    line.expect("in")?;
    let mut classes = Vec::new();
    while !line.peek().is_empty() {
        let gate = Gate::parse(line)?.unwrap_or_default();
        let mut bits = Vec::new();
        while let Some(word) = line.take_if(|word| word != "{") {
            bits.push(format!("bit({})", scalar(&word).ok_or(format!("`{word}` is not a scalar"))?));
        }
        classes.push((gate, bits.join(" | ")));
    }
    Ok(classes)
}
