//! The ways in which a family compiles one test.

use super::random::Random;
use crate::program::{Language, Program};
use crate::test::{Shader, Test};
use crate::{Case, Problem, Session};

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub language: Language,
    pub optimized: bool,
}

impl Variant {
    pub fn all() -> impl Iterator<Item = Variant> {
        Language::ALL.into_iter().flat_map(|language| [false, true].map(|optimized| Variant { language, optimized }))
    }

    /// As in the names of tests.
    pub fn level(self) -> &'static str {
        if self.optimized { "optimized" } else { "plain" }
    }

    pub fn shader(self, program: &Program) -> Shader {
        program.shader(self.language, self.optimized)
    }

    /// The test `FAMILY.LANGUAGE.NAME.LEVEL`. All variants of it get the same random numbers.
    pub fn case(
        self,
        family: &str,
        name: &str,
        make: impl Fn(Variant, &mut Random) -> Test + Send + Sync + 'static,
    ) -> Case {
        self.session_case(family, name, move |variant, random, session| session.play(&make(variant, random)))
    }

    /// As [`Variant::case`], for the test `SUBJECT.LANGUAGE.LEVEL`.
    pub fn case_of(self, subject: String, make: impl Fn(Variant, &mut Random) -> Test + Send + Sync + 'static) -> Case {
        let name = format!("{subject}.{}.{}", self.language.name(), self.level());
        Case::with_body(name, move |session| session.play(&make(self, &mut Random::new(&subject))))
    }

    /// As [`Variant::case`], for a test that depends on the device.
    pub fn session_case(
        self,
        family: &str,
        name: &str,
        run: impl Fn(Variant, &mut Random, &mut Session) -> Result<(), Problem> + Send + Sync + 'static,
    ) -> Case {
        let seed = format!("{family}.{name}");
        let name = format!("{family}.{}.{name}.{}", self.language.name(), self.level());
        Case::with_body(name, move |session| run(self, &mut Random::new(&seed), session))
    }
}
