//! One self-contained page. The results are data in it, which its script shows as text and never as markup.

use serde_json::json;

use super::Report;

pub fn render(report: &Report) -> String {
    let result = |record: &&super::Record| {
        let column = report.devices.iter().position(|device| device.id == record.device);
        let milliseconds = (record.seconds * 1000.0).round() as u64;
        json!([
            record.name,
            column,
            record.verdict(),
            milliseconds,
            record.explanation(),
            record.sources,
            record.images
        ])
    };
    let data = json!({ "devices": report.devices, "results": report.sorted().iter().map(result).collect::<Vec<_>>() });
    // Without `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    format!(include_str!("page.html"), style = style, data = data, script = script)
}
