//! What a CI job uses: reports, shards, threads, and text that git can diff.

mod edges;
mod git;
mod logs;
mod pairs;
mod verdicts;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};
use serde_json::json;

use crate::desk::{DRIFT, Desk, Said};

fn junit(desk: &Desk) -> Vec<TestCase> {
    let mut report = Report::deserialize_from_str(&String::from_utf8(desk.read("junit.xml")).unwrap()).unwrap();
    report.test_suites.remove(0).test_cases
}

fn faulty_session(desk: &Desk) {
    desk.exits(1, "netsim drift.json --ticks 100 --players 2 --out s --fault 1@20:ball");
}

#[test]
#[cfg(unix)]
fn verify_writes_junit_and_shards_cover_everything() {
    let desk = Desk::new();
    let names = Vec::from_iter((0..5).map(|number| format!("all/a <b> & c/match <{number}> & é.ljr")));
    for (name, ticks) in names.iter().zip(10..) {
        desk.ok(&format!("run drift.json --ticks {ticks} --record run.ljr"));
        desk.write(name, desk.read("run.ljr"));
    }
    let mut seen = Vec::new();
    for shard in 1..=2 {
        desk.ok(&format!("verify all --junit junit.xml --shard {shard}/2"));
        let cases = junit(&desk);
        assert!(cases.len() >= 2 && cases.iter().all(|case| matches!(case.status, TestCaseStatus::Success { .. })));
        seen.extend(cases.into_iter().map(|case| case.name.into_string()));
    }
    seen.sort();
    assert_eq!(seen, names);
}

#[test]
fn junit_tells_a_divergence_from_a_file_that_cannot_be_checked() {
    let desk = Desk::new();
    faulty_session(&desk);
    desk.write("s/lfs.ljr", "version https://git-lfs.github.com/spec/v1\n");
    desk.exits(1, "verify s --junit junit.xml");
    let told = |case: TestCase| match case.status {
        TestCaseStatus::NonSuccess { kind, description, .. } => Some((kind, description.unwrap().into_string())),
        _ => None,
    };
    let [Some(lfs), None, Some(desync), Some(session)] = &Vec::from_iter(junit(&desk).into_iter().map(told))[..] else {
        panic!("{:?}", junit(&desk));
    };
    assert_eq!([lfs.0, desync.0, session.0], [NonSuccessKind::Error, NonSuccessKind::Failure, NonSuccessKind::Failure]);
    assert!(lfs.1.contains("git lfs pull") && session.1.contains("ball (id 2)  velocity.x"), "{}", session.1);
}

#[test]
fn sharding_cannot_hide_a_desync() {
    let desk = Desk::new();
    faulty_session(&desk);
    let shards = [1, 2, 3].map(|shard| Said::by(&mut desk.command(&format!("verify s --shard {shard}/3"))));
    assert_eq!(shards.each_ref().map(|said| said.code), [1, 0, 0]);
    assert!(shards[0].out.contains("FAIL session") && shards[1].err.contains("this shard is empty"));
    desk.exits(1, "verify s/player-1.ljr");
}

#[test]
fn an_empty_folder_is_not_a_pass_in_any_shard_or_in_the_report() {
    let desk = Desk::new();
    desk.write("empty/notes.txt", "");
    desk.exits(4, "verify empty --shard 2/2 --junit junit.xml");
    assert!(matches!(junit(&desk)[..], [TestCase { status: TestCaseStatus::NonSuccess { .. }, .. }]));
}

#[test]
fn a_report_never_replaces_a_replay() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record a.ljr");
    desk.exits(2, "verify --junit a.ljr a.ljr");
    desk.ok("verify a.ljr");
}

#[test]
fn github_gets_one_annotation_for_each_failure_and_no_command_from_a_name() {
    let desk = Desk::new();
    desk.write("drift.json", DRIFT.replace(r#""ball""#, r#""::add-mask::x\n::warning::100% ##[error]""#));
    desk.exits(1, "netsim drift.json --ticks 100 --players 2 --out a,b --fault 1@20:2");
    assert!(!desk.exits(1, "verify a,b").out.contains("::error"));

    let said = Said::by(desk.command("verify a,b").env("GITHUB_ACTIONS", "true"));
    let commands = Vec::from_iter(said.out.lines().filter(|line| line.trim_start().starts_with("::")));
    assert!(commands.iter().all(|line| line.starts_with("::error file=a%2Cb/player-1.ljr,title=")), "{commands:?}");
    assert_eq!(commands.len(), 2);
    let (head, message) = commands[1][2..].split_once("::").unwrap();
    assert!(head.contains("diverged at tick 20") && message.contains("100%25") && message.contains("%0A"));
    assert!(!said.out.contains("##["));

    let said = desk.exits(1, "verify a,b --github --json");
    assert_eq!((said.lines().len(), said.err.matches("::error file").count()), (4, 2));
}

#[test]
#[cfg(unix)]
fn an_annotation_names_its_file_from_the_repositorys_root() {
    let desk = Desk::new();
    desk.write("goldens/bad.ljr", "");
    desk.write("tools/notes.txt", "");
    let root = desk.path(".").canonicalize().unwrap();
    let mut command = desk.command("verify ../goldens --github");
    let said = Said::by(command.current_dir(root.join("tools")).env("GITHUB_WORKSPACE", &root));
    assert!(said.out.contains("::error file=goldens/bad.ljr,"), "{}", said.out);
}

#[test]
fn threads_change_nothing_in_what_verify_prints() {
    let desk = Desk::new();
    desk.write("drift.json", DRIFT.replace(r#""tick_rate": 64"#, r#""tick_rate": 20"#));
    faulty_session(&desk);
    for (name, ticks) in [("a", 5000), ("b", 3), ("z", 700)] {
        desk.ok(&format!("run drift.json --ticks {ticks} --record s/{name}.ljr"));
    }
    let [one, many] = ["1", "7"].map(|threads| Said::by(desk.command("verify s").env("RAYON_NUM_THREADS", threads)));
    assert!(
        one.code == 1 && one.out.starts_with("ok   s") && one.out.contains("a.ljr: ticks 0 to 5000"),
        "{}",
        one.out
    );
    assert_eq!((one.code, one.out), (many.code, many.out));
}

#[test]
fn diff_tells_what_happened_around_a_difference_and_how_it_spread() {
    let desk = Desk::new();
    let row =
        r#"{ "name": "far", "shape": { "type": "sphere", "radius": 0.5 }, "dynamic": true, "position": [0, 0, 4] },"#;
    let scene = DRIFT.replace(r#""objects": ["#, &format!(r#""objects": [{row}"#)).replace("[2, 0, 0]", "[0, 0, 0]");
    let kick = r#""events": [{ "tick": 10, "object": "ball", "impulse": [0, 0, 4] }]"#;
    desk.write("a.json", &scene);
    desk.write("b.json", scene.replace(r#""events": []"#, kick));
    for name in ["a", "b"] {
        desk.ok(&format!("run {name}.json --ticks 300 --record {name}.ljr"));
    }
    let found = desk.exits(1, "diff a.ljr b.ljr --json").last();
    assert_eq!(found["around"], json!([{ "tick": 10, "side": "b", "what": "impulse on ball: [0, 0, 4]" }]));
    assert_eq!(found["apart"], json!([[11, 300]]));
    // At 2 m/s the ball needs 1.5 s to reach the other.
    let spread = found["spread"].as_array().unwrap().iter().map(|row| json!([row["tick"], row["objects"]]));
    assert_eq!(json!(Vec::from_iter(spread)), json!([[11, 1], [21, 1], [75, 1], [300, 2]]));
    assert_eq!(found["spread"][2]["farthest"], json!({ "id": 3, "name": "ball", "metres": 2.0 * 65.0 / 64.0 }));
}

#[test]
fn verify_diff_and_inspect_carry_on_across_a_repair_and_a_reconnect() {
    let desk = Desk::new();
    let flags = "--ticks 1000 --players 3 --out s --rtt 60 --fault 1@20:ball --outage 2@50-900";
    desk.exits(1, &format!("netsim drift.json {flags}"));
    let verified = desk.exits(1, "verify s --json").lines();
    let (repaired, returned) = (&verified[1], &verified[2]);
    let found = json!([repaired["divergence"]["tick"], repaired["diverges_again"], repaired["last_tick"]]);
    assert_eq!((found, &repaired["correction"]["changes"][0]["name"]), (json!([20, [], 1000]), &json!("ball")));
    assert_eq!(json!([returned["ok"], returned["last_tick"]]), json!([true, 1000]));

    let at = desk.json("inspect s/player-1.ljr")["repairs"][0][0].as_u64().unwrap();
    assert_eq!(desk.exits(1, "diff s/player-0.ljr s/player-1.ljr --json").last()["apart"], json!([[21, at - 1]]));
    assert!(desk.exits(1, "diff s/player-0.ljr s/player-1.ljr").out.contains(&format!("{at}, where b was repaired")));

    assert!(desk.ok("diff s/player-0.ljr s/player-2.ljr").out.contains("that one lacks"));
    assert!(desk.exits(2, "inspect s/player-2.ljr --tick 500").err.contains("was away"));
    let [ours, theirs] = [0, 2].map(|player| desk.json(&format!("inspect s/player-{player}.ljr --tick 990")));
    assert_eq!(ours, theirs);
}

#[test]
fn inspect_gives_text_that_follows_the_contents_alone_and_shows_what_changed() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 400 --record base.ljr");
    desk.write("elsewhere/git-blob-1234", desk.read("base.ljr"));
    desk.write("drift.json", DRIFT.replace("[]", r#"[{ "tick": 100, "object": "ball", "impulse": [2, 0, 0] }]"#));
    desk.ok("run drift.json --ticks 400 --record other.ljr");
    let [base, copy, other] =
        ["base.ljr", "elsewhere/git-blob-1234", "other.ljr"].map(|name| desk.ok(&format!("inspect {name}")).out);
    assert_eq!((&base, base.lines().count()), (&copy, other.lines().count()));

    let changed = base.lines().zip(other.lines()).filter(|(old, new)| old != new && !old.starts_with("  bytes"));
    let first_words = Vec::from_iter(changed.map(|(old, _)| old.split_whitespace().next().unwrap()));
    assert_eq!(first_words, ["edits", "128", "320", "400", "last", "2"]);
}

#[test]
fn a_minute_of_replay_is_small() {
    let desk = Desk::new();
    desk.ok("run playground.json --ticks 3600 --record run.ljr");
    assert!(desk.read("run.ljr").len() <= 200_000);
}

#[test]
fn absurd_input_is_refused() {
    let desk = Desk::new();
    let (far, still) = (DRIFT.replace("[0, -5, 0]", "[1e30, 0, 0]"), DRIFT.replace(": 64", ": 0"));
    for text in [String::new(), "[".repeat(1_000_000), far, still] {
        desk.write("scene.json", text);
        assert!(desk.exits(2, "run scene.json --ticks 1").err.starts_with("error: "));
    }
    desk.exits(2, "verify playground.json");
}

#[test]
fn a_scene_saved_another_way_gives_the_same_bits() {
    let (desk, text) = (Desk::new(), DRIFT.replace("ball", "Tür").replace("0.5", "0.05"));
    let hash = |bytes: Vec<u8>| {
        desk.write("scene.json", bytes);
        desk.json("run scene.json --ticks 30")["hash"].clone()
    };
    let (wanted, marked) = (hash(text.clone().into()), format!("\u{feff}{text}"));
    assert_eq!(hash(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()), wanted);
    let changes = [("\n", "\r\n"), ("\"slider\"", "\"Slider\""), ("0.05", "5e-2"), (": 2,", ": \"2\","), ("[]", "[],")];
    for variant in
        changes.map(|(old, new)| text.replace(old, new)).into_iter().chain([marked, format!("// note\n{text}")])
    {
        assert_eq!(hash(variant.clone().into()), wanted, "{variant}");
    }
}

#[test]
fn each_shell_gets_completions_for_the_commands_and_their_flags() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = desk.ok(&format!("completions {shell}")).out;
        assert!(["lockjoint", "netsim", "accept", "junit"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
