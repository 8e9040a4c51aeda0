//! The answers that the shaders' questions have had so far, and those that are still to be reached.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::inputs::Inputs;
use super::stages::SUBJECT;
use crate::backend::reference::trace::{Decision, Question, Sighting, Trace};
use crate::suite::random::Random;

/// How often one answer is aimed for.
const MAX_ATTEMPTS: u32 = 5;

/// The side, the instruction, and the question's order within it.
pub(super) type Site = (usize, usize, usize);

/// An answer that no run has given, with a run that came near.
pub(super) struct Goal {
    pub site: Site,
    pub question: Question,
    pub answer: usize,
    /// It leads to new code, and has not been attempted before.
    pub is_first_for_branch: bool,
    pub inputs: Rc<Inputs>,
    /// Its operands depend on some input.
    pub sighting: Sighting,
}

struct Progress {
    question: Question,
    /// For each answer.
    is_reached: Vec<bool>,
    attempts: Vec<u32>,
    examples: Vec<Option<(Rc<Inputs>, Sighting)>>,
}

#[derive(Default)]
pub(super) struct Goals(BTreeMap<Site, Progress>);

impl Goals {
    /// Takes in a run, and says whether it gave a new answer. One that has not ended only serves as an example.
    pub fn note(
        &mut self,
        side: usize,
        trace: &Trace,
        inputs: &Rc<Inputs>,
        has_ended: bool,
        random: &mut Random,
    ) -> bool {
        let mut is_new = false;
        for (&(_, instruction, order), decision) in trace.decisions.iter().filter(|(place, _)| place.0 == SUBJECT) {
            let progress = self.0.entry((side, instruction, order)).or_insert_with(|| Progress::new(decision));
            // Specialization can change the length of a table.
            for (answer, sighting) in decision.sightings.iter().enumerate().take(progress.is_reached.len()) {
                let Some(sighting) = sighting else { continue };
                is_new |= has_ended && !std::mem::replace(&mut progress.is_reached[answer], true);
                let example = &mut progress.examples[answer];
                if sighting.inputs != [None; 2] && (example.is_none() || (has_ended && random.one_in(3))) {
                    *example = Some((inputs.clone(), *sighting));
                }
            }
        }
        is_new
    }

    pub fn is_reached(&self, goal: &Goal) -> bool {
        self.0[&goal.site].is_reached[goal.answer]
    }

    /// One of the most promising. It counts as attempted.
    pub fn next(&mut self, random: &mut Random) -> Option<Goal> {
        let mut best = None;
        for (&site, progress) in self.0.iter().filter(|(_, it)| it.examples.iter().any(Option::is_some)) {
            for (answer, rank) in (0..progress.attempts.len()).filter_map(|it| Some((it, progress.rank(it)?))) {
                let candidate = (rank, random.bits(), site, answer);
                best = Some(best.map_or(candidate, |best| candidate.min(best)));
            }
        }
        let (rank, _, site, answer) = best?;
        let progress = self.0.get_mut(&site)?;
        progress.attempts[answer] += 1;
        let mut examples: Vec<_> = progress.examples.iter().enumerate().filter(|it| it.1.is_some()).collect();
        if progress.question == Question::Both {
            let nearest = examples.iter().map(|(seen, _)| (seen ^ answer).count_ones()).min();
            examples.retain(|(seen, _)| Some((seen ^ answer).count_ones()) == nearest);
        }
        let (inputs, sighting) = random.pick(&examples).1.clone()?;
        Some(Goal {
            site,
            question: progress.question.clone(),
            answer,
            is_first_for_branch: rank == 0,
            inputs,
            sighting,
        })
    }
}

impl Progress {
    fn new(Decision { question, sightings }: &Decision) -> Progress {
        let count = sightings.len();
        let (is_reached, attempts, examples) = (vec![false; count], vec![0; count], vec![None; count]);
        Progress { question: question.clone(), is_reached, attempts, examples }
    }

    /// Lower for an answer that leads to new code than for one that only probes an edge. `None` if it is no goal.
    fn rank(&self, answer: usize) -> Option<u32> {
        let attempts = Some(self.attempts[answer]).filter(|&it| !self.is_reached[answer] && it < MAX_ATTEMPTS)?;
        let rank = match &self.question {
            Question::Comparison(_, holds) if (0..3).any(|it| self.is_reached[it] && holds[it] == holds[answer]) => 3,
            Question::Comparison(_, holds) if answer == 1 && holds[0] != holds[2] => 3,
            Question::Bound(_) if answer == 1 => return None,
            Question::Bound(_) | Question::Class => 1,
            Question::Both if answer == 1 || answer == 2 => 2,
            Question::Cases(cases) if cases.len() > 16 || answer == cases.len() => 2,
            _ => 0,
        };
        Some(rank + 2 * attempts)
    }
}
