//! JUnit XML, with a suite for each device.

use std::fmt::Write;

use super::{Outcome, Report, Verdict};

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

struct TestCase<'a> {
    name: &'a str,
    seconds: f64,
    /// The element that says how it did not pass.
    element: Option<&'static str>,
    text: String,
}

impl<'a> TestCase<'a> {
    fn new(outcome: &Outcome<'a>) -> TestCase<'a> {
        let element = match outcome.verdict() {
            Verdict::Crash | Verdict::Timeout => Some("error"),
            Verdict::Fail | Verdict::Flake | Verdict::UnexpectedPass => Some("failure"),
            Verdict::KnownFailure | Verdict::Skip => Some("skipped"),
            Verdict::Pass => None,
        };
        TestCase { name: outcome.name(), seconds: outcome.worst().seconds, element, text: outcome.explanation() }
    }
}

/// `gaps` says what is missing of the report.
pub fn render(report: &Report, gaps: &[String]) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shaderproof\">\n".to_owned();
    let outcomes = report.outcomes();
    for device in &report.devices {
        let cases: Vec<_> = outcomes.iter().filter(|it| it.device() == device.id).map(TestCase::new).collect();
        suite(&mut xml, &device.id, &cases);
    }
    // JUnit has no word for a run that was cut short, which would look like a smaller success.
    if !gaps.is_empty() {
        let case =
            TestCase { name: "the results are complete", seconds: 0.0, element: Some("error"), text: gaps.join("\n") };
        suite(&mut xml, "shaderproof", &[case]);
    }
    xml + "</testsuites>\n"
}

fn suite(xml: &mut String, name: &str, cases: &[TestCase]) {
    let [failures, errors, skipped] =
        ["failure", "error", "skipped"].map(|name| cases.iter().filter(|case| case.element == Some(name)).count());
    let (suite, tests, time) = (escape(name), cases.len(), cases.iter().fold(0.0, |sum, case| sum + case.seconds));
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#);
    let _ = writeln!(xml, r#"  <testsuite name="{suite}" {counts} time="{time:.3}">"#);
    for TestCase { name, seconds, element, text } in cases {
        let _ = write!(xml, r#"    <testcase classname="{suite}" name="{}" time="{seconds:.3}">"#, escape(name));
        if let Some(element) = element {
            let (first, all) = (escape(text.lines().next().unwrap_or("")), escape(text));
            let _ = write!(xml, r#"<{element} message="{first}">{all}</{element}>"#);
        }
        *xml += "</testcase>\n";
    }
    *xml += "  </testsuite>\n";
}
