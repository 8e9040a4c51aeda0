//! Continues an interrupted run.

use std::path::Path;

use crate::report::{Plan, Report};

/// Gives a new `report` the results in a file, which must be of the same run. A file that was never begun has none.
pub fn restore(path: &Path, report: &mut Report) -> Result<(), String> {
    if path.metadata().map_or_else(|error| error.kind() == std::io::ErrorKind::NotFound, |file| file.len() == 0) {
        return Ok(());
    }
    let earlier = Report::read(&[path.to_owned()])?;
    let difference = match (&earlier.plans[..], &report.plans[..]) {
        ([then], [now]) => difference(then, now),
        _ => Some("it does not hold the plan of one run".to_owned()),
    };
    if let Some(difference) = difference {
        return Err(format!("cannot resume {}: {difference}", path.display()));
    }
    report.records = earlier.records;
    Ok(())
}

fn difference(then: &Plan, now: &Plan) -> Option<String> {
    let [settings_then, settings_now] = [then, now].map(|plan| serde_json::json!(plan.settings));
    let mut settings = settings_then.as_object().into_iter().flatten();
    if let Some((name, value)) = settings.find(|&(name, value)| *value != settings_now[name]) {
        Some(format!("it ran with {name} = {value}, not {}", settings_now[name]))
    } else if then.devices != now.devices {
        Some(format!("it ran on {}, not on {}", then.devices.join(", "), now.devices.join(", ")))
    } else if then.shard != now.shard {
        Some(format!("it ran shard {}, not {}", then.shard, now.shard))
    } else {
        (then.selection != now.selection).then(|| "it ran another list of tests".to_owned())
    }
}
