//! `var`, `const`, `block` and `struct` lines, and the members under the last two.

use crate::Fault;
use crate::gate::Gate;
use crate::lines::Line;
use crate::output::{Output, Run};
use crate::pattern::{Prefix, lengths, number, single};

#[derive(Default)]
struct Variable {
    kind: &'static str,
    name: String,
    block: String,
    gate: usize,
    pattern: String,
    builtin: Option<String>,
    tree: String,
    storage_word: String,
    values: Run,
    members: Run,
}

#[derive(Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// The consecutive `block` or `struct` lines that share the members being read.
    owners: Vec<usize>,
}

impl Variables {
    pub fn declaration(&mut self, line: &mut Line, section: &Gate, output: &mut Output) -> Result<(), Fault> {
        let keyword = line.take()?;
        let mut prefix = Prefix::parse(line);
        let mut variable = match &keyword[..] {
            "var" => typed("Variable", &prefix, line, output)?,
            "const" => {
                prefix.words.push(keyword);
                let (pattern, name) = (prefix.and_type(line, output)?, line.take()?);
                line.expect("=")?;
                Variable { kind: "Variable", name, pattern, ..Variable::default() }
            }
            "block" => {
                let (block, name) = (line.take()?, line.take_if(|word| word != "{").unwrap_or_default());
                let pattern = prefix.pattern(single("Void"), &lengths(line)?);
                Variable { kind: "Block", name, block, pattern, ..Variable::default() }
            }
            "struct" => {
                let pattern = prefix.pattern(single("Void"), &[]);
                Variable { kind: "Struct", block: line.take()?, pattern, ..Variable::default() }
            }
            _ => return Err(format!("a line cannot begin with `{keyword}`")),
        };
        let values: Vec<_> =
            std::iter::from_fn(|| line.take_if(|word| word != "{")).map(|word| number(&word)).collect();
        variable.values = output.values.share(&values);
        variable.gate = section.and_next(line)?.pack(output);
        if self.all.last().is_none_or(|last| last.block.is_empty()) {
            self.owners.clear();
        }
        self.owners.extend((!variable.block.is_empty()).then_some(self.all.len()));
        self.all.push(variable);
        Ok(())
    }

    pub fn member(&mut self, line: &mut Line, output: &mut Output) -> Result<(), Fault> {
        if self.owners.is_empty() {
            return Err("no `block` or `struct` line before".into());
        }
        let mut member = typed("Member", &Prefix::parse(line), line, output)?;
        member.gate = Gate::ALWAYS.and_next(line)?.pack(output);
        let index = self.all.len();
        for &owner in &self.owners {
            let members = &mut self.all[owner].members;
            *members = Run { start: index - members.len, len: members.len + 1 };
        }
        self.all.push(member);
        Ok(())
    }

    /// Writes the variables, and an index of every name in sorted order.
    pub fn finish(self, output: &mut Output) {
        let mut names = Vec::new();
        for (index, variable) in self.all.iter().enumerate() {
            let Variable { kind, name, block, gate, pattern, builtin, tree, storage_word, values, members } = variable;
            if *kind != "Member" {
                names
                    .extend([name, block].into_iter().filter(|name| !name.is_empty()).map(|name| (name, index, index)));
            }
            if *kind == "Block" {
                names.extend((members.start..members.start + members.len).map(|at| (&self.all[at].name, at, index)));
            }
            let [name, block, tree, storage_word] = [name, block, tree, storage_word].map(|text| output.text(text));
            let builtin = builtin.as_ref().map_or("None".into(), |name| format!("Some(BuiltIn::{name})"));
            output.variables.push(format!(
                "Variable {{ kind: Kind::{kind}, name: {name}, block: {block}, gate: {gate}, pattern: {pattern}, \
                 builtin: {builtin}, tree: {tree}, storage_word: {storage_word}, values: {values}, members: {members} }}"
            ));
        }
        names.sort();
        for (name, variable, owner) in names {
            let name = output.text(name);
            output
                .variable_names
                .push(format!("VariableName {{ name: {name}, variable: {variable}, owner: {owner} }}"));
        }
    }
}

/// `type NAME [= BuiltIn|- ["tree text" ["storage word"]]]`.
fn typed(kind: &'static str, prefix: &Prefix, line: &mut Line, output: &mut Output) -> Result<Variable, Fault> {
    let (pattern, name) = (prefix.and_type(line, output)?, line.take()?);
    let mut variable = Variable { kind, name, pattern, ..Variable::default() };
    if line.eat("=") {
        variable.builtin = Some(line.take()?).filter(|builtin| builtin != "-");
        let usual = variable.builtin.as_deref().unwrap_or(variable.name.trim_start_matches("gl_"));
        variable.tree = line.quoted().unwrap_or(usual.into());
        variable.storage_word = line.quoted().unwrap_or_default();
    }
    Ok(variable)
}
