//! One self-contained page. The results are data in it, which its script shows as text and never as markup.

use serde_json::json;

use super::summary::Families;
use super::{Outcome, Report};

/// `gaps` says what is missing of the report.
pub fn render(report: &Report, gaps: &[String]) -> String {
    let families = Families::of(report);
    let result = |outcome: &Outcome| {
        let (record, column) =
            (outcome.worst(), report.devices.iter().position(|device| device.id == outcome.device()));
        let milliseconds = (record.seconds * 1000.0).round() as u64;
        let (verdict, family) = (outcome.verdict().name(), families.name(&record.name));
        json!([
            record.name,
            column,
            verdict,
            milliseconds,
            outcome.explanation(),
            record.sources,
            record.images,
            family
        ])
    };
    let results: Vec<_> = report.outcomes().iter().map(result).collect();
    let data = json!({ "devices": report.devices, "gaps": gaps, "results": results });
    // Without `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    format!(include_str!("page.html"), style = style, data = data, script = script)
}
