//! Says whose a failure is, by running the same test on the reference device.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::compile::is_optimized;
use super::{Session, SessionOptions, tools};
use crate::Problem;
use crate::session::compilers::Compiler;
use crate::test::{Code, Shader, Test};

/// The party that is at fault.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    Driver,
    Shader,
    Compiler,
    Expectation,
    CompilerOrExpectation,
    CompilerOrShader,
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Triage {
    pub blame: Blame,
    pub reason: String,
}

impl Triage {
    pub fn new(blame: Blame, reason: impl Into<String>) -> Triage {
        Triage { blame, reason: reason.into() }
    }

    /// For a failure on the device, until the test has run again.
    pub fn pending() -> Triage {
        Triage::new(Blame::Unknown, "the reference device has not run the test")
    }
}

impl fmt::Display for Triage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whose = match self.blame {
            Blame::Driver => "the driver's fault",
            Blame::Shader => "the shader's fault",
            Blame::Compiler => "the compiler's fault",
            Blame::Expectation => "the expectation's fault",
            Blame::CompilerOrExpectation => "the compiler's or the expectation's fault",
            Blame::CompilerOrShader => "the compiler's or the shader's fault",
            Blame::Unknown => "no verdict",
        };
        write!(out, "triage: {whose}, since {}", self.reason)
    }
}

/// What a session remembers of its last test.
#[derive(Default)]
pub(super) struct LastTest {
    /// The device ran it, and the validation layer did not object.
    pub is_from_device: bool,
    pub has_sources: bool,
    /// Its modules did what their sources say, step by step: neither an optimizer nor another compiler made them.
    pub is_literal: bool,
    pub has_undefined_behaviour: bool,
    /// Kept only on the reference device.
    pub modules: Vec<Vec<u32>>,
}

impl LastTest {
    pub fn new(test: &Test, options: &SessionOptions) -> LastTest {
        let is_compiled = |shader: &Shader| matches!(shader.code, Code::Source(_)) && !shader.is_passthrough();
        let has_sources = test.shaders.iter().any(is_compiled);
        let is_plain = options.compilers.is_empty() && !options.optimize && !test.shaders.iter().any(is_optimized);
        LastTest { has_sources, is_literal: !has_sources || is_plain, ..LastTest::default() }
    }
}

type Work<'a> = &'a dyn Fn(&mut Session) -> Result<(), Problem>;

impl Session {
    /// For a test that has just failed: the verdict as far as it is known without another run. `None` if the device had
    /// no part in the failure.
    pub(crate) fn first_verdict(&mut self) -> Option<Triage> {
        let last = std::mem::take(&mut self.last);
        let verdict = match last.has_undefined_behaviour && last.is_literal {
            true => Triage::new(Blame::Shader, "it has undefined behaviour"),
            false => Triage::pending(),
        };
        last.is_from_device.then_some(verdict)
    }

    /// `work` has failed on this session's device. Compilers are repeatable, so doing it again gives the same modules.
    pub(crate) fn triage(&mut self, work: Work) -> Triage {
        let mut twin = self.twin(self.options.compilers.clone());
        twin.hook = self.hook.take();
        let outcome = work(&mut twin);
        self.hook = twin.hook.take();
        match outcome {
            Ok(()) if self.is_reference() => Triage::new(Blame::Unknown, "it passed when it ran again"),
            Ok(()) => twin.refused_module().unwrap_or_else(|| {
                Triage::new(Blame::Driver, "the same modules pass on the reference device, without undefined behaviour")
            }),
            Err(problem) if twin.last.has_undefined_behaviour => self.undefined(work, &problem, twin.last.is_literal),
            Err(Problem::Fail(_)) if twin.last.is_from_device => self.second_opinion(work, twin.last.has_sources),
            Err(problem) => {
                let cause = problem.to_string();
                Triage::new(Blame::Unknown, format!("the reference device cannot run the test: {}", first_line(&cause)))
            }
        }
    }

    fn twin(&self, compilers: Vec<Compiler>) -> Session {
        Session::on_reference(&self.options.twin(&self.info, compilers))
    }

    /// The reference device forgives much that a driver need not, so a verdict against a driver asks `spirv-val` too.
    fn refused_module(&self) -> Option<Triage> {
        let cause = self.last.modules.iter().find_map(|words| tools::objection(words))?;
        let blame = if self.last.has_sources { Blame::Compiler } else { Blame::Shader };
        Some(Triage::new(blame, format!("spirv-val refuses a module: {}", first_line(&cause))))
    }

    /// A compiler can put undefined behaviour into a module, so the source is blamed only if shaderproof's unoptimized
    /// modules do not clear it.
    fn undefined(&self, work: Work, problem: &Problem, is_literal: bool) -> Triage {
        let plain = SessionOptions { optimize: false, unoptimized: true, ..self.options.twin(&self.info, Vec::new()) };
        let finding = match self.is_reference() {
            true => "the modules have undefined behaviour".to_owned(),
            false => format!("the reference device finds {problem}"),
        };
        if is_literal || work(&mut Session::on_reference(&plain)).is_err() {
            return Triage::new(Blame::Shader, finding);
        }
        // shaderproof defines a little more than the languages do, which another compiler need not.
        let blame = if self.options.compilers.is_empty() { Blame::Compiler } else { Blame::CompilerOrShader };
        Triage::new(blame, format!("shaderproof's unoptimized modules pass, and {finding}"))
    }

    fn second_opinion(&self, work: Work, has_sources: bool) -> Triage {
        let fails = if self.is_reference() {
            "the test fails without undefined behaviour"
        } else {
            "the reference device fails the test too"
        };
        if !has_sources {
            return Triage::new(Blame::Expectation, format!("{fails}, and no compiler took part"));
        }
        let Some(compilers) = self.options.second_compilers.clone() else {
            let advice = "a second compiler tells them apart, as with `--compiler shaderproof --compiler glslang`";
            return Triage::new(Blame::CompilerOrExpectation, format!("{fails}; {advice}"));
        };
        let names: Vec<_> = compilers.iter().map(ToString::to_string).collect();
        let name = if names.is_empty() { "shaderproof".to_owned() } else { names.join(" or ") };
        let mut twin = self.twin(compilers);
        match work(&mut twin) {
            Ok(()) => {
                Triage::new(Blame::Compiler, format!("{fails}, and the modules of {name} pass on the reference device"))
            }
            Err(Problem::Fail(_)) if twin.last.is_from_device && !twin.last.has_undefined_behaviour => {
                Triage::new(Blame::Expectation, format!("{fails}, also with the modules of {name}"))
            }
            Err(problem) => {
                let reason = format!("{fails}, and {name} gives no answer: {}", first_line(&problem.to_string()));
                Triage::new(Blame::CompilerOrExpectation, reason)
            }
        }
    }

    /// Adds a verdict to the failure of `work`, where no runner does that.
    pub(crate) fn with_triage<T>(&mut self, work: impl Fn(&mut Session) -> Result<T, Problem>) -> Result<T, Problem> {
        let mut outcome = work(self);
        if let (Err(Problem::Fail(failure)), true) = (&mut outcome, self.options.triages)
            && let Some(first) = self.first_verdict()
        {
            let is_open = first.blame == Blame::Unknown;
            let verdict = if is_open { self.triage(&|twin| work(twin).map(drop)) } else { first };
            failure.message += &format!("\n{verdict}");
        }
        outcome
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
