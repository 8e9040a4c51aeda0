//! JUnit XML, with a suite for each device.

use std::fmt::Write;

use super::{Record, Report, Status};

/// Text for an attribute or an element. Characters that XML cannot hold become U+FFFD.
pub fn escape(text: &str) -> String {
    text.chars().fold(String::new(), |mut escaped, letter| {
        match letter {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\r' | '\t' => escaped += &format!("&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(letter),
        }
        escaped
    })
}

/// The element that says how a test did not pass.
fn element(record: &Record) -> Option<&'static str> {
    match (record.status, record.is_failure()) {
        (Status::Crash | Status::Timeout, true) => Some("error"),
        (_, true) => Some("failure"),
        (Status::Pass, false) => None,
        (_, false) => Some("skipped"),
    }
}

pub fn render(report: &Report) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shaderproof\">\n".to_owned();
    for device in &report.devices {
        let (mut records, suite) = (report.sorted(), escape(&device.id));
        records.retain(|record| record.device == device.id);
        let [failures, errors, skipped] = ["failure", "error", "skipped"]
            .map(|name| records.iter().filter(|record| element(record) == Some(name)).count());
        let (tests, time) = (records.len(), records.iter().fold(0.0, |sum, record| sum + record.seconds));
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#);
        let _ = writeln!(xml, r#"  <testsuite name="{suite}" {counts} time="{time:.3}">"#);
        for record in records {
            let _ = write!(
                xml,
                r#"    <testcase classname="{suite}" name="{}" time="{:.3}">"#,
                escape(&record.name),
                record.seconds
            );
            if let Some(name) = element(record) {
                let text = record.explanation();
                let _ = write!(
                    xml,
                    r#"<{name} message="{}">{}</{name}>"#,
                    escape(text.lines().next().unwrap_or("")),
                    escape(&text)
                );
            }
            xml += "</testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
