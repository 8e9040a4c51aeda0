//! Runs independent jobs on all cores, and prints what they say in their order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{Result, Transcript};
use crate::driver::pipeline::Outcome;
use crate::driver::stack::Stack;

/// Transcripts that wait for an earlier one.
#[derive(Default)]
struct Queue {
    waiting: BTreeMap<usize, Transcript>,
    printed: usize,
    status: u8,
}

/// Runs `job` for each index below `count`, and returns the highest exit status. `flag_files` are inputs too.
pub fn run(
    count: usize,
    flag_files: &[String],
    job: &(dyn Fn(usize, &mut Transcript) -> Result<Outcome> + Sync),
) -> u8 {
    let (next, queue) = (AtomicUsize::new(0), Mutex::new(Queue::default()));
    let work = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count)
        {
            let mut transcript = Transcript::default();
            let result = job(index, &mut transcript).and_then(|outcome| {
                let sources = outcome.cx.sources.files().map(|(_, file)| &file.name);
                std::mem::take(&mut transcript.files).commit(sources.chain(flag_files).map(String::as_str))?;
                Ok(outcome)
            });
            match result {
                // The process is about to end, which frees it faster.
                Ok(outcome) if count == 1 => std::mem::forget(outcome),
                Ok(_) => {}
                Err(message) => transcript.fail(&message),
            }
            let queue = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            queue.waiting.insert(index, transcript);
            while let Some(transcript) = queue.waiting.remove(&queue.printed) {
                queue.status = queue.status.max(transcript.print());
                queue.printed += 1;
            }
        }
    };
    if count == 1 {
        work();
    } else {
        std::thread::scope(|scope| {
            for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(count) {
                // A helper that cannot start leaves its share to the others.
                let _ = std::thread::Builder::new().stack_size(Stack::Usual.bytes()).spawn_scoped(scope, work);
            }
            work();
        });
    }
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).status
}
