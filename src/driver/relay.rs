//! Runs work on a larger stack, while the include callback stays on the caller's thread.

use std::sync::mpsc;

use super::stack::Stack;
use crate::source::{IncludeRequest, Includer};

/// Runs `work` on a thread with the `needed` stack, and answers its includes on this one.
pub fn run<T: Send>(needed: Stack, include: Option<Includer>, work: impl FnOnce(Option<Includer>) -> T + Send) -> T {
    let Some(include) = include else { return Stack::Small.run(needed, || work(None)) };
    let mut work = Some(work);
    let pending = &mut work;
    let result = std::thread::scope(|scope| {
        // Both ends that stay here are dropped if the callback panics, so the other thread never waits for ever.
        let (ask, questions) = mpsc::channel();
        let (answer, answers) = mpsc::channel();
        let relayed = move |request: &IncludeRequest| {
            let names = [request.name, request.written_name].map(String::from);
            let asked = ask.send((names, request.kind, request.includers.to_vec()));
            asked.ok().and_then(|()| answers.recv().ok()).unwrap_or_else(|| Err("the callback panicked".into()))
        };
        let builder = std::thread::Builder::new().stack_size(needed.bytes());
        let thread = builder.spawn_scoped(scope, move || pending.take().map(|work| work(Some(&relayed)))).ok()?;
        for ([name, written_name], kind, includers) in questions {
            _ = answer.send(include(&IncludeRequest {
                name: &name,
                written_name: &written_name,
                kind,
                includers: &includers,
            }));
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    result.or_else(|| work.map(|work| work(Some(include)))).expect("the work runs exactly once")
}
