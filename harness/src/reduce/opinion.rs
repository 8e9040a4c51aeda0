//! The reference device with one way of compiling. Together, such opinions say whose a failure is.

use super::bench;
use crate::backend::reference::trace::{Noise, Tracing};
use crate::backend::reference::{self, Kind};
use crate::report::Symptom;
use crate::session::compilers::Compiler;
use crate::session::{Tracer, unoptimized};
use crate::test::{Code, ResourceId, Test};
use crate::{DeviceInfo, Problem, Session, SessionOptions};

/// A version may run this many times as long as the first, and this much longer, before its loops count as endless.
const BUDGET_FACTOR: u64 = 4;
const LEAST_BUDGET: u64 = 1 << 17;

const ROUGH_RUNS: u64 = 4;

/// The relative error that a device may have in each operation.
const ROUGHNESS: f64 = 4e-6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modules {
    /// shaderproof's without optimization, which would hide an unset variable.
    Plain,
    /// Those that failed.
    Same,
    /// A second compiler's.
    Second,
}

pub struct Opinion {
    pub modules: Modules,
    /// Of the test before it shrinks.
    pub symptom: Symptom,
    /// With the user's budget.
    pub options: SessionOptions,
    session: Session,
}

impl Opinion {
    /// In the order in which they are trusted.
    pub fn all(test: &Test, device: &DeviceInfo, options: &SessionOptions) -> Result<Vec<Opinion>, String> {
        let has_sources = test.shaders.iter().any(|it| matches!(it.code, Code::Source(_)) && !it.is_passthrough());
        let is_plain = options.compilers.is_empty() && unoptimized(test).shaders == test.shaders;
        let second = options.second_compilers.clone().filter(|it| has_sources && !it.is_empty());
        let ways = [
            (has_sources && !is_plain).then(|| (Modules::Plain, Vec::new())),
            Some((Modules::Same, options.compilers.clone())),
            second.map(|compilers| (Modules::Second, compilers)),
        ];
        let opinion =
            |(modules, compilers): (_, Vec<Compiler>)| Opinion::new(test, modules, options.twin(device, compilers));
        ways.into_iter().flatten().map(opinion).collect()
    }

    fn new(test: &Test, modules: Modules, options: SessionOptions) -> Result<Opinion, String> {
        let mut opinion = Opinion { modules, symptom: Symptom::Pass, session: Session::new(&options)?, options };
        opinion.symptom = opinion.judge(test);
        let seen = opinion.session.observations();
        let is_endless = seen.and_then(|it| it.undefined.as_ref()).is_some_and(|it| it.kind == Kind::EndlessLoop);
        let used = seen.filter(|_| !is_endless).map_or(0, |it| it.instructions);
        let budget = used.saturating_mul(BUDGET_FACTOR).saturating_add(LEAST_BUDGET).min(opinion.options.budget);
        opinion.session = Session::new(&SessionOptions { budget, ..opinion.options.clone() })?;
        Ok(opinion)
    }

    /// Whether the test ran to its end, so that undefined behaviour would have shown.
    pub fn is_complete(&self) -> bool {
        matches!(self.symptom, Symptom::Pass | Symptom::Wrong(_))
    }

    pub fn describe(&self) -> String {
        let names: Vec<_> = self.options.compilers.iter().map(ToString::to_string).collect();
        match self.modules {
            Modules::Plain => "shaderproof's unoptimized modules".to_owned(),
            Modules::Same => "the same modules".to_owned(),
            Modules::Second => format!("the modules of {}", names.join(" and ")),
        }
    }

    /// The test as this opinion runs it.
    pub fn adapt(&self, test: &Test) -> Test {
        if self.modules == Modules::Same { test.clone() } else { unoptimized(test) }
    }

    pub fn judge(&mut self, test: &Test) -> Symptom {
        let test = self.adapt(test);
        Symptom::of(&bench::play(&mut self.session, &test))
    }

    /// What some resources hold at the end, unless the test has undefined behaviour or fails otherwise.
    pub fn read(&mut self, test: &Test, resources: &[ResourceId]) -> Option<Vec<Vec<u8>>> {
        let results = self.session.play_and_read(&self.adapt(test)).ok()?;
        Some(resources.iter().map(|&id| results[id].to_vec()).collect())
    }

    /// Whether a test fails if floats are as imprecise as a GPU's may be.
    pub fn depends_on_rounding(&self, test: &Test) -> bool {
        let (mut test, settings) = (self.adapt(test), self.options.reference_settings());
        for shader in &mut test.shaders {
            shader.code = self.session.compile(shader).map_or(shader.code.clone(), |it| Code::Words(it.words));
        }
        let Ok(tracer) = Tracer::new(&test, settings.subgroup_size) else { return false };
        (0..ROUGH_RUNS).any(|seed| {
            let noise = Some(Noise { seed, roughness: Some(ROUGHNESS), doubts_non_finite: true });
            let settings = reference::Settings { tracing: Some(Tracing { salt: 0, noise }), ..settings };
            matches!(tracer.run(&test, settings, self.options.timeout, |_| false).0, Err(Problem::Fail(_)))
        })
    }
}
