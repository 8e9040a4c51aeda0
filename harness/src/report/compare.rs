//! The `compare` command: what changed between two runs. It looks at what each test did, whatever the baselines said.

use std::collections::BTreeMap;
use std::path::Path;

use anstream::{eprintln, println};

use super::{DeviceRecord, Outcome, Report, Status};

/// In the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Regression,
    PassToSkip,
    Missing,
    OtherFailure,
    Repair,
    Added,
}

impl Change {
    fn heading(self) -> &'static str {
        match self {
            Change::Regression => "regressions",
            Change::PassToSkip => "passes that became skips",
            Change::Missing => "missing tests",
            Change::OtherFailure => "failures that changed",
            Change::Repair => "repairs",
            Change::Added => "new tests",
        }
    }

    fn between(old: Option<State>, new: Option<State>) -> Option<Change> {
        use State::Steady;
        use Status::{Pass, Skip};
        Some(match (old, new) {
            _ if old == new => return None,
            (_, None) => Change::Missing,
            (None, Some(Steady(Pass | Skip))) => Change::Added,
            (_, Some(Steady(Pass))) => Change::Repair,
            (Some(Steady(Pass)), Some(Steady(Skip))) => Change::PassToSkip,
            (None | Some(Steady(Pass | Skip)), _) => Change::Regression,
            _ => Change::OtherFailure,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Steady(Status),
    Flake,
}

impl State {
    fn of(outcome: &Outcome) -> State {
        if outcome.is_unsteady() { State::Flake } else { State::Steady(outcome.worst().status) }
    }

    fn name(state: Option<State>) -> &'static str {
        match state {
            Some(State::Steady(status)) => status.name(),
            Some(State::Flake) => "flake",
            None => "absent",
        }
    }
}

/// The value says whether the new run is complete, and nothing became worse.
pub fn compare(old: &Path, new: &Path) -> Result<bool, String> {
    let (before, after) = (Report::read(&[old.to_owned()])?, Report::read(&[new.to_owned()])?);
    let outcomes = [before.outcomes(), after.outcomes()];
    let mut is_success = true;
    for devices in pair(&before.devices, &after.devices) {
        let mut tests = BTreeMap::<_, [Option<&Outcome>; 2]>::new();
        for (side, device) in devices.into_iter().enumerate() {
            for outcome in outcomes[side].iter().filter(|outcome| Some(outcome.device()) == device) {
                tests.entry(outcome.name()).or_default()[side] = Some(outcome);
            }
        }
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (name, sides) in &tests {
            let [was, is] = sides.map(|side| side.map(State::of));
            let cause = sides[1].and_then(|outcome| outcome.worst().message.lines().next());
            let cause = cause.map_or(String::new(), |line| format!(" ({line})"));
            if let Some(change) = Change::between(was, is) {
                changes.entry(change).or_default().push(format!(
                    "{name}: {} -> {}{cause}",
                    State::name(was),
                    State::name(is)
                ));
            }
        }
        let [from, to] = devices.map(|device| device.unwrap_or("no device"));
        let changed: usize = changes.values().map(Vec::len).sum();
        println!("{from} -> {to}: {changed} of {} tests changed", tests.len());
        for (change, lines) in &changes {
            println!("\n{} ({}):\n  {}", change.heading(), lines.len(), lines.join("\n  "));
        }
        is_success &= changes.keys().all(|&change| change >= Change::Repair);
    }
    before.unfinished().iter().for_each(|gap| eprintln!("note: {} is incomplete: {gap}", old.display()));
    let gaps = after.unfinished();
    gaps.iter().for_each(|gap| eprintln!("error: {} is incomplete: {gap}", new.display()));
    after.is_success()?;
    Ok(is_success && gaps.is_empty())
}

/// The `id`s of the old and new devices that are compared: the only one of each run, or else those that are equal,
/// then those that are equal but for the driver's version.
fn pair<'a>(old: &'a [DeviceRecord], new: &'a [DeviceRecord]) -> Vec<[Option<&'a str>; 2]> {
    if let ([old], [new]) = (old, new) {
        return vec![[Some(&old.id), Some(&new.id)]];
    }
    let unversioned = |device: &DeviceRecord| {
        device.id.replace(&device.driver, device.driver.rsplit_once('-').map_or(&*device.driver, |parts| parts.0))
    };
    let mut left: Vec<_> = new.iter().collect();
    let mut pairs: Vec<_> = old.iter().map(|device| [Some(&*device.id), None]).collect();
    for key in [|device: &DeviceRecord| device.id.clone(), unversioned] {
        for (device, pair) in old.iter().zip(&mut pairs).filter(|(_, pair)| pair[1].is_none()) {
            pair[1] = left.iter().position(|other| key(other) == key(device)).map(|at| &*left.remove(at).id);
        }
    }
    pairs.extend(left.into_iter().map(|device| [None, Some(&*device.id)]));
    pairs
}
