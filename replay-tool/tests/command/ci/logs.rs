//! What a CI runner makes of the output.

use crate::desk::{DRIFT, Desk, Said, assert_no_command};

const NAME: &str = "::error::x\n::error::y ##[error]x ##vso[a]##teamcity[b] \u{1b}[2J\u{9b}\r";

#[test]
#[cfg(unix)]
fn no_subcommand_lets_a_name_become_a_command() {
    let desk = Desk::new();
    let name = serde_json::to_string(NAME).unwrap();
    let scene = DRIFT.replace(r#""ball""#, &name);
    let script = r#""script": "print('\\n::error::x ##[error]x') error('\\n::error::x ##vso[x]')""#;
    desk.write("##[error].json", &scene);
    desk.write("warns.json", scene.replace(r#""slider""#, r###""slider", "axis": [0, 0, 0] /* ##[error] */"###));
    desk.write("wrong.json", scene.replace(r#""mass""#, r###""##[error]""###));
    desk.write("script.json", scene.replace(r#""mass": 2"#, script));
    let commands = [
        "run ##[error].json --ticks 9 --record ##vso[a].ljr --save ##[a].ljs",
        "run ##[error].json --ticks 5 --save b.ljs",
        "run warns.json --ticks 1",
        "run wrong.json --ticks 1",
        "run script.json --ticks 1",
        "synctest ##[gone].json --ticks 1",
        "bench wrong.json",
        "verify --##[error].ljr",
        "netsim ##[error].json --ticks 100 --players 2 --out ::error::s --fault 1@20:2",
        "verify ::error::s ##vso[a].ljr ##teamcity[gone]",
        "diff ::error::s/player-0.ljr ::error::s/player-1.ljr",
        "diff ##[a].ljs b.ljs",
        "inspect ##vso[a].ljr",
        "inspect ##[a].ljs",
        "accept ::error::s ##vso[a].ljr",
        "view ##vso[a].ljr --out ##teamcity[a].html",
    ];
    for words in commands.iter().flat_map(|words| [words.to_string(), format!("{words} --json")]) {
        let Said { out, err, .. } = Said::by(&mut desk.command(&words));
        assert!(!out.is_empty() || !err.is_empty());
        assert_no_command(&format!("{out}{err}"));
    }
    assert_eq!(desk.json("run ##[error].json --ticks 1")["objects"][1]["name"], NAME);
    assert_eq!(desk.json("inspect ##vso[a].ljr")["metadata"]["scene"], "##[error].json");
}

#[test]
fn failures_past_the_tenth_annotation_are_counted_and_all_are_in_the_summary() {
    let desk = Desk::new();
    let verify = || Said::by(desk.command("verify s --github").env("GITHUB_STEP_SUMMARY", "summary.md")).out;
    let annotations = |out: &str| Vec::from_iter(out.lines().filter(|line| line.starts_with("::")).map(String::from));
    super::faulty_session(&desk);
    (0..8).for_each(|number| desk.write(&format!("s/`{number}`.ljr"), ""));
    let ten = annotations(&verify());
    assert!(ten.len() == 10 && ten.iter().all(|line| line.starts_with("::error file=")), "{ten:?}");

    (8..20).for_each(|number| desk.write(&format!("s/`{number}`.ljr"), ""));
    desk.write("summary.md", "An earlier line.\n");
    let shown = annotations(&verify());
    assert!(shown.len() == 10 && shown[0].contains("diverged at tick 20"), "{shown:?}");
    assert!(shown[9].starts_with("::error title=13 more failures::") && shown[9].contains("`9`.ljr"), "{}", shown[9]);
    let summary = String::from_utf8(desk.read("summary.md")).unwrap();
    let listed = summary.strip_prefix("An earlier line.\n\n### Replays: 22 failures\n\n").unwrap();
    assert!(listed.lines().count() == 22 && listed.lines().all(|line| line.starts_with("    s")), "{listed}");

    desk.write("summary.md", vec![b'\n'; 999_500]);
    verify();
    assert!(desk.read("summary.md").ends_with(b" more.\n") && desk.read("summary.md").len() < 1_000_100);
}

#[test]
fn the_report_gets_its_folder() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record a.ljr");
    desk.ok("verify a.ljr --junit test-results/replays/junit.xml");
    assert_eq!(desk.list("test-results/replays"), ["junit.xml"]);
}
