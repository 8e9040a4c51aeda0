//! The *language* family: operators, built-in functions, conversions, control flow and indexing, from GLSL and HLSL,
//! with and without optimization.

mod conversions;
mod descriptors;
mod evaluation;
mod geometry;
mod interface;
mod operations;
mod programs;
mod special;
mod spelling;

use super::random::Random;
use crate::Case;
use crate::test::{Shader, Stage, TargetEnv, Test};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Language {
    Glsl,
    Hlsl,
}

/// One way to compile a test.
#[derive(Clone, Copy)]
struct Variant {
    language: Language,
    optimized: bool,
}

impl Variant {
    fn all() -> impl Iterator<Item = Variant> {
        let both = |language| [false, true].map(|optimized| Variant { language, optimized });
        [Language::Glsl, Language::Hlsl].into_iter().flat_map(both)
    }

    fn pick<T>(self, glsl: T, hlsl: T) -> T {
        if self.language == Language::Glsl { glsl } else { hlsl }
    }

    fn case(
        self,
        group: &str,
        name: &str,
        make: impl Fn(Variant, &mut Random) -> Test + Send + Sync + 'static,
    ) -> Case {
        let (language, level) = (self.pick("glsl", "hlsl"), if self.optimized { "optimized" } else { "plain" });
        let subject = format!("language.{group}.{name}");
        Case::with_body(format!("{subject}.{language}.{level}"), move |session| {
            session.play(&make(self, &mut Random::new(&subject)))
        })
    }

    fn shader(self, stage: Stage, text: String) -> Shader {
        let shader = match self.language {
            Language::Glsl => Shader::glsl(stage, text).with_flags(self.optimized.then_some("-O")),
            Language::Hlsl => Shader::hlsl(stage, text)
                .with_flags([if self.optimized { "-O3" } else { "-Od" }, "-enable-16bit-types"]),
        };
        shader.with_target(TargetEnv::vulkan(1))
    }
}

pub(super) fn cases() -> Vec<Case> {
    let groups = [
        operations::cases,
        geometry::cases,
        conversions::cases,
        special::cases,
        programs::cases,
        interface::cases,
        descriptors::cases,
    ];
    Variant::all().flat_map(|variant| groups.into_iter().flat_map(move |cases| cases(variant))).collect()
}
