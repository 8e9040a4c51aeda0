//! One program with one compiler, and its name. A worker makes the program again from the name alone.

use std::fmt;

use super::generate::generate;
use super::world::World;
use crate::program::shrink::Edit;
use crate::program::{Language, Program};
use crate::session::compilers::{Choice, Compiler};
use crate::test::Dialect;
use crate::{Case, Problem};

/// Parts a name from the edits that reduce its program.
const EDITS: char = '~';

/// One way to compile programs.
#[derive(Clone)]
pub struct Subject {
    pub language: Language,
    /// The compiler's, with a number if an earlier one has the same.
    pub label: String,
    optimized: bool,
    /// Empty for shaderproof.
    compilers: Vec<Compiler>,
    second_opinion: Option<Vec<Compiler>>,
}

impl Subject {
    /// Each named compiler, or else shaderproof, in each of its languages and at each level.
    pub fn all(choices: &[Choice], only_optimized: bool) -> Vec<Subject> {
        let mut subjects: Vec<Subject> = Vec::new();
        let choices = if choices.is_empty() { &[Choice::Shaderproof] } else { choices };
        for language in Language::ALL {
            let takes = |it: &&Compiler| {
                Compiler::choose(&[Compiler::clone(it)], language.pick(Dialect::Glsl, Dialect::Hlsl)).is_ok()
            };
            let other = choices.iter().filter_map(Choice::other).find(takes);
            let mut names = Vec::new();
            for choice in choices.iter().filter(|choice| choice.other().is_none_or(|it| takes(&it))) {
                let compilers: Vec<_> = choice.other().cloned().into_iter().collect();
                let name = choice.other().map_or("shaderproof".to_owned(), ToString::to_string);
                names.push(name.clone());
                let number = names.iter().filter(|earlier| **earlier == name).count();
                let label = if number == 1 { name } else { format!("{name}{number}") };
                let second_opinion =
                    if compilers.is_empty() { other.map(|it| vec![it.clone()]) } else { Some(Vec::new()) };
                let subject = Subject { language, label, optimized: true, compilers, second_opinion };
                subjects.extend((!only_optimized).then(|| Subject { optimized: false, ..subject.clone() }));
                subjects.push(subject);
            }
        }
        subjects
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.optimized { "optimized" } else { "plain" };
        write!(out, "fuzz.{}.{}.{level}", self.language.name(), self.label)
    }
}

#[derive(Clone)]
pub struct Trial<'a> {
    pub subject: &'a Subject,
    pub seed: u64,
    pub number: u64,
    pub edits: Vec<Edit>,
}

impl<'a> Trial<'a> {
    pub fn parse(name: &str, subjects: &'a [Subject]) -> Option<Trial<'a>> {
        let (name, edits) = name.split_once(EDITS).unwrap_or((name, "[]"));
        let (rest, number) = name.rsplit_once('.')?;
        let (prefix, seed) = rest.rsplit_once('.')?;
        let subject = subjects.iter().find(|subject| subject.to_string() == prefix)?;
        Some(Trial {
            subject,
            seed: seed.parse().ok()?,
            number: number.parse().ok()?,
            edits: serde_json::from_str(edits).ok()?,
        })
    }

    /// What reports call it, however far it has been reduced.
    pub fn name(&self) -> String {
        format!("{}.{}.{}", self.subject, self.seed, self.number)
    }

    /// What [`Trial::parse`] reads.
    pub fn full_name(&self) -> String {
        format!("{}{EDITS}{}", self.name(), serde_json::json!(self.edits))
    }

    pub fn program(&self) -> (Program, World) {
        let (program, world) = generate(&format!("{}.{}", self.seed, self.number), self.subject.language);
        (self.edits.iter().fold(program, |program, edit| edit.apply(&program, &world).unwrap_or(program)), world)
    }

    pub fn case(&self) -> Case {
        let (program, world) = self.program();
        let Subject { language, optimized, compilers, second_opinion, .. } = self.subject.clone();
        let test = world.test(&program, language, optimized).map_err(|cause| Problem::Mistake(cause.to_string()));
        Case::with_body(self.name(), move |session| session.play(test.as_ref().map_err(Problem::clone)?))
            .compiled_by(compilers, second_opinion)
    }
}
