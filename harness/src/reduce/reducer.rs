//! The loop that shrinks a test and each of its shaders in turn, until none gets smaller.

use std::ops::Range;
use std::time::Instant;

use super::judge::Judge;
use super::{module, script, source};
use crate::session::preprocessed;
use crate::test::{Code, ShaderId, TargetEnv, Test};

/// What has become of a smaller version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    Kept,
    Refused,
    OutOfTime,
}

impl Attempt {
    /// Calls `adopt` if it was kept.
    pub fn then(self, adopt: impl FnOnce()) -> Attempt {
        (self == Attempt::Kept).then(adopt);
        self
    }
}

/// Runs of `count` items: all of them, then halves, and so on down to single ones. Each size goes from the end.
pub fn chunks(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(count).filter(|&it| it > 0), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| (1..=count).rev().step_by(size).map(move |end| end.saturating_sub(size)..end))
}

/// Tries each edit that `list` gives. After a success it goes on at the same place in a new list. Says whether it had any.
pub fn shrink<T, E>(
    state: &mut T,
    list: impl Fn(&T) -> Vec<E>,
    mut attempt: impl FnMut(&mut T, &E) -> Attempt,
) -> bool {
    let (mut edits, mut next, mut has_shrunk) = (list(state), 0, false);
    while let Some(edit) = edits.get(next) {
        match attempt(state, edit) {
            Attempt::Kept => (edits, has_shrunk) = (list(state), true),
            Attempt::Refused => next += 1,
            Attempt::OutOfTime => break,
        }
    }
    has_shrunk
}

pub struct Reducer<'a> {
    pub judge: &'a mut Judge,
    /// The smallest so far.
    pub test: Test,
    pub deadline: Instant,
    /// How many versions the judge has seen, and how many it has kept.
    pub tried: usize,
    pub kept: usize,
}

impl Reducer<'_> {
    pub fn run(&mut self) {
        self.shrink_script();
        (0..self.test.shaders.len()).for_each(|index| self.preprocess(ShaderId(index)));
        // The script takes the turn after the last shader.
        let (mut turn, mut finished) = (0, 0);
        while finished <= self.test.shaders.len() && !self.is_out_of_time() {
            let (before, is_script) = (self.kept, turn >= self.test.shaders.len());
            match self.test.shaders.get(turn) {
                Some(shader) if shader.is_passthrough() => {}
                Some(_) => self.shrink_shader(ShaderId(turn)),
                None => self.shrink_script(),
            }
            finished = if self.kept > before { 1 } else { finished + 1 };
            turn = if is_script { 0 } else { turn + 1 };
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() > self.deadline
    }

    fn attempt(&mut self, candidate: Test) -> Attempt {
        if self.is_out_of_time() {
            return Attempt::OutOfTime;
        }
        self.tried += 1;
        let Some(test) = self.judge.accept(candidate) else { return Attempt::Refused };
        (self.test, self.kept) = (test, self.kept + 1);
        Attempt::Kept
    }

    fn shrink_script(&mut self) {
        let list = |reducer: &Reducer| script::edits(&reducer.test);
        while shrink(self, list, |reducer, edit| reducer.attempt(script::edited(&reducer.test, edit))) {}
    }

    fn attempt_text(&mut self, id: ShaderId, text: &str) -> Attempt {
        let mut test = self.test.clone();
        if let Code::Source(source) = &mut test[id].code {
            text.clone_into(&mut source.text);
        }
        self.attempt(test)
    }

    /// Macros hide the syntax that a reduction follows.
    fn preprocess(&mut self, id: ShaderId) {
        if let Some(text) =
            preprocessed(&self.test[id], TargetEnv::default()).filter(|_| !self.test[id].is_passthrough())
        {
            let lines = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("#line"));
            self.attempt_text(id, &lines.collect::<String>());
        }
    }

    fn shrink_shader(&mut self, id: ShaderId) {
        match self.test[id].code.clone() {
            Code::Source(it) => source::reduce(&it.text, &it.entry, |text| self.attempt_text(id, text)),
            Code::Words(words) => module::reduce(&words, self.deadline, |words| {
                let mut test = self.test.clone();
                test[id].code = Code::Words(words.to_vec());
                self.attempt(test)
            }),
            Code::Assembly(_) => {}
        }
    }
}

#[test]
fn chunks_cover_all_items_at_each_size() {
    assert_eq!(chunks(3).collect::<Vec<_>>(), [0..3, 1..3, 0..1, 2..3, 1..2, 0..1]);
    assert_eq!(chunks(0).count(), 0);
}
