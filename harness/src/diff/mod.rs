//! Runs two modules on the same inputs, and compares all that they write.
//!
//! A [`pair`] of modules shares one [`plan`] of resources. The [`search`] fills them, and the [`judge`] runs both modules
//! on the reference device. What they ask there becomes [`goals`] for later inputs. Some of those then go to a [`device`].

mod bindings;
mod blind;
mod capture;
pub mod command;
mod constants;
mod coverage;
mod device;
mod feeder;
mod goals;
mod guess;
mod inputs;
mod interface;
mod judge;
mod launch;
mod outputs;
mod pair;
mod plan;
mod search;
mod solve;
mod stages;
mod style;
mod summary;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::Duration;

use self::device::Devices;
use self::interface::Interface;
use self::judge::Judge;
use self::pair::Pair;
use self::search::{End, Search};
use self::summary::Summary;
use crate::backend::reference;
use crate::{Session, SessionOptions};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    /// The share of the larger value by which floats may differ.
    pub tolerance: f64,
    /// The least number of workgroups.
    pub groups: u32,
    /// How long to search, where 1 is the usual.
    pub effort: f64,
    /// When the search ends in any case.
    pub time: Duration,
    /// Of the reference device.
    pub subgroup_size: u32,
    pub budget: u64,
}

impl Settings {
    /// The usual ones. The search gets half of the session's time.
    pub fn for_session(options: &SessionOptions) -> Settings {
        let reference::Settings { subgroup_size, budget, .. } = options.reference_settings();
        Settings { seed: 0, tolerance: 1e-4, groups: 1, effort: 1.0, time: options.timeout / 2, subgroup_size, budget }
    }
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// With the evidence.
    Equal(String),
    Different(String),
    Inconclusive(String),
}

/// A module, and the session that it runs in.
pub struct Side<'a> {
    pub name: &'a str,
    pub words: &'a [u32],
    /// The same code with line numbers, for messages.
    pub lined: Option<&'a [u32]>,
    pub session: usize,
}

pub fn compare(sessions: &mut [Session], sides: [Side; 2], settings: Settings) -> Verdict {
    let (Ok(verdict) | Err(verdict)) = investigate(sessions, &sides, settings);
    verdict
}

fn investigate(sessions: &mut [Session], sides: &[Side; 2], settings: Settings) -> Result<Verdict, Verdict> {
    let read = |side: &Side| {
        Interface::read(side.words).map_err(|cause| Verdict::Inconclusive(format!("{}: {cause}", side.name)))
    };
    let interfaces = [read(&sides[0])?, read(&sides[1])?];
    let [first, second] = interfaces.each_ref().map(|it| it.stage);
    if first != second {
        return Ok(Verdict::Different(format!("a {} and a {} shader", first.name(), second.name())));
    }
    let mut pair = Pair::new(interfaces, sides, settings).map_err(Verdict::Inconclusive)?;
    let has_device = !sessions[sides[0].session].is_reference();
    let mut devices = Devices { sessions, sides, settings };
    let searched = Judge::new(&mut pair, sides, settings, settings.subgroup_size, |_| {}).map(|mut judge| {
        let mut search = Search::new(&mut judge, settings);
        (search.run(), search.findings)
    });
    let findings = match searched {
        Ok((End::Different(text), _)) => return Ok(Verdict::Different(text)),
        Ok((End::Exhausted, findings)) => findings,
        Err(problem) | Ok((End::Unsupported(problem), _)) if has_device => {
            return devices.compare_blindly(&mut pair, &problem);
        }
        Err(problem) | Ok((End::Unsupported(problem), _)) => return Ok(Verdict::Inconclusive(problem.to_string())),
    };
    if findings.numbers == 0 {
        return Ok(Verdict::Inconclusive(Summary { pair: &mut pair, sides, settings, findings }.why_nothing()));
    }
    let on_device = match has_device.then(|| devices.confirm(&mut pair, &findings.corpus)).transpose()? {
        Some(Err(cause)) if sides[0].session != sides[1].session => return Ok(Verdict::Inconclusive(cause)),
        Some(Err(cause)) => format!("\n  only the reference device ran them, since {cause}"),
        Some(Ok(count)) => format!("\n  the device agrees on the {count} of them that it ran"),
        None => String::new(),
    };
    let mut summary = Summary { pair: &mut pair, sides, settings, findings };
    Ok(match summary.blind_spot() {
        Some(cause) => Verdict::Inconclusive(cause),
        None => Verdict::Equal(summary.evidence(&on_device)),
    })
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Equal(text) => write!(out, "equal: {text}"),
            Verdict::Different(text) => write!(out, "different: {text}"),
            Verdict::Inconclusive(text) => write!(out, "inconclusive: {text}"),
        }
    }
}
