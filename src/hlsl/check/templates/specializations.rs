//! The partial specializations of a template, indexed so that an instance is tried only against those that may fit.

use super::{Definition, Instance, Templates};
use crate::base::HashMap;
use crate::hlsl::check::TemplateArgument;

#[derive(Debug, Default)]
pub(super) struct Specializations<'a> {
    all: Vec<Definition<'a>>,
    /// How many are in the index. Their patterns are read when an instance first needs them.
    indexed: usize,
    /// By the first argument that a specialization fixes, with its position. `None` has those that fix none.
    index: HashMap<Option<(usize, TemplateArgument)>, Vec<usize>>,
}

impl<'a> Specializations<'a> {
    pub fn push(&mut self, definition: Definition<'a>) {
        self.all.push(definition);
    }

    fn next_to_index(&mut self) -> Option<(usize, Definition<'a>)> {
        let definition = *self.all.get(self.indexed)?;
        self.indexed += 1;
        Some((self.indexed - 1, definition))
    }
}

impl<'a> Templates<'_, 'a> {
    /// In the order of their declarations.
    pub(super) fn likely_specializations(&mut self, instance: &Instance) -> Vec<Definition<'a>> {
        let template = instance.template;
        while let Some((at, definition)) = self.checker.templates.all[template].specializations.next_to_index() {
            let patterns = self.definition_patterns(definition);
            let fixed = |(position, &pattern)| Some((position, self.roughly(self.fixed_argument(pattern)?)));
            let key = patterns.iter().enumerate().find_map(fixed);
            self.checker.templates.all[template].specializations.index.entry(key).or_default().push(at);
        }
        let Specializations { all, index, .. } = &self.checker.templates.all[template].specializations;
        let keys = instance.arguments.iter().map(|&argument| self.roughly(argument)).enumerate().map(Some);
        let mut likely: Vec<_> = keys.chain([None]).filter_map(|key| index.get(&key)).flatten().copied().collect();
        likely.sort_unstable();
        likely.into_iter().map(|at| all[at]).collect()
    }
}
