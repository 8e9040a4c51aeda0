//! The files that a run writes, and the tools that split a run.

use serde_json::Value;

use crate::support::{Folder, failing, passing, script, skipped};

fn mixed() -> Folder {
    Folder::with(&[
        ("a.amber", passing()),
        ("b.amber", failing()),
        ("c.amber", skipped()),
        ("d.amber", passing()),
        ("e.amber", failing()),
    ])
}

#[test]
fn two_shards_merged_equal_one_whole_run() {
    let folder = mixed();
    folder.run("run . --json whole.json").expect(false, &["2 passed; 2 failed; 1 ignored"]);
    folder.run("run . --shard 1/2 --json one.json").expect(false, &["1 passed; 1 failed; 1 ignored"]);
    folder.run("run . --shard 2/2 --json two.json").expect(false, &["1 passed; 1 failed; 0 ignored"]);
    folder.run("report two.json one.json --json merged.json").expect(false, &["2 fail, 2 pass, 1 skip"]);
    let timeless = |name| {
        let mut results = folder.results(name);
        results.iter_mut().for_each(|result| result["seconds"] = Value::Null);
        results.sort_by_key(|result| result["name"].to_string());
        (folder.header(name)["devices"].clone(), results)
    };
    assert_eq!(timeless("merged.json"), timeless("whole.json"));
}

#[test]
fn a_half_written_line_is_dropped_and_another_version_is_refused() {
    let folder = mixed();
    folder.run("run a.amber d.amber --json out.json").expect(true, &[]);
    let text = folder.read("out.json");
    std::fs::write(folder.path("cut.json"), &text[..text.rfind("\"status\"").unwrap()]).unwrap();
    folder.run("report cut.json").expect(false, &[": 1 pass", "1 of 2 planned tests"]);
    std::fs::write(folder.path("new.json"), text.replace("\"version\":2", "\"version\":3")).unwrap();
    folder.run("report new.json").expect(false, &["new.json:1: this is version 3"]);
}

#[test]
#[cfg(unix)]
fn names_and_sources_stay_text() {
    let (name, comment) = ("<b>&\"é' ]]>.amber", "/* </script><script>alert(1)</script> <!-- \u{1} */");
    let folder = Folder::with(&[(name, script(comment, 1))]);
    folder.run("run . --json out.json --junit out.xml --html out.html").expect(false, &[]);
    assert_eq!(folder.results("out.json")[0]["name"], name);

    let xml = folder.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let case = document.descendants().find(|node| node.has_tag_name("testcase")).unwrap();
    assert_eq!((case.attribute("name"), case.parent().unwrap().attribute("failures")), (Some(name), Some("1")));
    assert!(case.first_element_child().unwrap().text().unwrap().contains("1 of 1 values differ\n"));

    let page = folder.read("out.html");
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<'));
    let result = &serde_json::from_str::<Value>(data).unwrap()["results"][0];
    assert_eq!(result[0], name);
    assert!(result[5][0]["text"].as_str().unwrap().contains(comment));
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_at_once() {
    let outcome = mixed().run("run . --html a.amber/out.html");
    outcome.expect(false, &["cannot write a.amber/out.html"]);
    assert!(!outcome.text.contains("running"));
}

#[test]
fn libtests_flags_list_and_select() {
    let folder = mixed();
    assert_eq!(folder.run("run . --list --format terse --skip c. --shard 2/2").text, "b.amber: test\ne.amber: test\n");
    assert_eq!(folder.run("run . --list --format terse --ignored").text, "");
    folder.run("run . --filter a.amber --exact --nocapture").expect(true, &["1 passed", "4 filtered out"]);
}

#[test]
fn a_case_list_gets_the_output_of_deqp() {
    let folder = mixed();
    std::fs::write(folder.path("list.txt"), "a.amber\nb.amber\nc.amber\n").unwrap();
    let outcome =
        folder.run("run . --deqp-caselist-file=list.txt --deqp-log-filename=log.qpa --deqp-log-flush=disable");
    let lines: Vec<_> = outcome.text.lines().filter(|line| !line.is_empty() && !line.starts_with('|')).collect();
    let starts = [
        "Test case 'a.amber'..",
        "  Pass (",
        "Test case 'b.amber'..",
        "  Fail (",
        "Test case 'c.amber'..",
        "  NotSupported (",
        "DONE!",
    ];
    assert!(
        lines.len() == starts.len() && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{lines:?}"
    );
}
