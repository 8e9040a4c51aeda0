//! Edits that follow a name to all its uses.

use std::collections::HashMap;
use std::ops::Range;

use super::expressions::with_comma;
use super::tokens::{Edit, Text, Token, enclosed, is_name, removal};

/// A definition.
struct Function {
    whole: Range<usize>,
    /// Its parameters follow.
    name: usize,
    body: Range<usize>,
}

impl Text {
    fn functions(&self) -> Vec<Function> {
        let function = |whole: Range<usize>| {
            let braces = self.outer(whole.clone()).last().filter(|&at| &self[at] == "{")?;
            let is_declared =
                |&at: &usize| &self[at + 1] == "(" && (is_name(self.before(at)) || self.before(at) == ">");
            Some(Function { name: self.outer(whole.clone()).find(is_declared)?, whole, body: self.inside(braces) })
        };
        self.statements_in(self.all()).into_iter().filter_map(function).collect()
    }

    /// Where the word at `name` stands in a range, but not as a member.
    fn uses(&self, name: usize, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(move |&at| at != name && self[at] == self[name] && self.before(at) != ".")
    }

    fn list_after(&self, name: usize) -> Vec<Range<usize>> {
        self.split(self.inside(name + 1), &[","])
    }

    /// A part of a function, with the arguments of a call in place of its parameters.
    fn substituted(&self, part: Range<usize>, function: &Function, call: usize) -> Vec<Token> {
        let name = |parameter: Range<usize>| {
            let names = self.outer(parameter).take_while(|&at| !matches!(&self[at], ":" | "="));
            names.filter(|&at| is_name(&self[at])).last().map(|at| &self[at])
        };
        let names = self.list_after(function.name).into_iter().map(name);
        let arguments: HashMap<_, _> = names.zip(self.list_after(call)).collect();
        let token = |at: usize| match arguments.get(&Some(&self[at])).filter(|_| self.before(at) != ".") {
            Some(argument) => self.operand(argument.clone()),
            None => self.copy(at..at + 1),
        };
        part.flat_map(token).collect()
    }
}

/// All functions that nothing calls, at once.
pub fn unused_functions(text: &Text, entry: &str) -> Edit {
    let (functions, mut counts) = (text.functions(), HashMap::<&str, usize>::new());
    text.all().for_each(|at| *counts.entry(&text[at]).or_default() += 1);
    functions.iter().for_each(|function| *counts.entry(&text[function.name]).or_default() -= 1);
    let is_unused = |it: &Function| counts[&text[it.name]] == 0 && ![entry, "main"].contains(&&text[it.name]);
    functions.into_iter().filter(is_unused).flat_map(|function| removal(function.whole)).collect()
}

/// One parameter, and its argument in every call.
pub fn parameters(text: &Text) -> Vec<Edit> {
    let mut edits = Vec::new();
    for Function { name, .. } in text.functions() {
        let calls = text.uses(name, text.all()).filter(|&at| &text[at + 1] == "(");
        let lists: Vec<_> = calls.chain([name]).map(|at| text.list_after(at)).collect();
        let edit = |index| lists.iter().filter_map(|list| with_comma(list, index)).flat_map(removal).collect();
        edits.extend((0..text.list_after(name).len()).rev().map(edit));
    }
    edits
}

/// A function's body takes the place of its calls, if it only returns a value or never returns.
pub fn inlined_functions(text: &Text) -> Vec<Edit> {
    let edit = |function: Function| {
        let Range { start, end } = function.body;
        let replacement = |call: usize| match text.after(call + 1) {
            _ if &text[call + 1] != "(" => None,
            next if &text[start] == "return" && text.expression_from(start + 1).end + 1 == end => {
                Some((call..next, enclosed("(", text.substituted(start + 1..end - 1, &function, call), ")")))
            }
            next if &text[next] == ";" && (start..end).all(|at| &text[at] != "return") => {
                Some((call..next + 1, enclosed("{", text.substituted(start..end, &function, call), "}")))
            }
            _ => None,
        };
        let calls: Edit = text.uses(function.name, text.all()).map(replacement).collect::<Option<_>>()?;
        (!calls.is_empty()).then(|| [calls, removal(function.whole.clone())].concat())
    };
    text.functions().into_iter().filter_map(edit).collect()
}

/// The value that a variable is given takes the place of its later uses.
pub fn inlined_variables(text: &Text) -> Vec<Edit> {
    let edit = |statement: &Range<usize>, scope_end: usize| {
        let equals = text.outer(statement.clone()).find(|&at| &text[at] == "=")?;
        let (name, value) = (equals.checked_sub(1)?, text.expression_from(equals + 1));
        let is_variable = is_name(&text[name]) && (name == statement.start || is_name(text.before(name)));
        let is_plain = is_variable && value.end + 1 == statement.end;
        let uses = text.uses(name, statement.end..scope_end).map(|at| (at..at + 1, text.operand(value.clone())));
        is_plain.then(|| uses.chain(removal(statement.clone())).collect())
    };
    let in_list = |list: Vec<Range<usize>>| {
        let scope_end = list.last().map_or(0, |last| last.end);
        list.iter().rev().filter_map(|statement| edit(statement, scope_end)).collect::<Vec<_>>()
    };
    text.statement_lists().flat_map(in_list).collect()
}
