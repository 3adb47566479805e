//! A changed engine: how `verify` and `diff` name what moved, and how `accept` records it again.

use std::fs::File;

use lockjoint_netcode::replay::{Level, Recorder, Recording};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Property, vec3};
use serde_json::json;

use crate::desk::{DRIFT, Desk, Said};

/// 2000 ticks of the drift scene as another engine played them: its step at tick 40 left the ball 1 m/s faster.
/// It differs again just after the keyframe, where a second thread comes upon it first.
fn record_by_another_engine(desk: &Desk, name: &str, level: Level) {
    let mut world = DRIFT.parse::<Scene>().unwrap().world();
    let ball = world.named("ball").next().unwrap().id();
    let recording = Recording::new(File::create(desk.path(name)).unwrap()).level(level).metadata("map", "drift");
    let mut recorder = Recorder::start(recording, &world).unwrap();
    for tick in 0..2000 {
        world.step();
        if tick == 40 {
            world.set(ball, Property::Velocity(vec3!(3, 0, 0))).unwrap();
        }
        if tick == 1921 {
            world.set(ball, Property::CanSleep(false)).unwrap();
        }
        recorder.record_tick(&[], &world).unwrap();
    }
    recorder.finish().unwrap();
}

#[test]
fn a_changed_engine_is_named_from_full_data_or_else_the_next_keyframe_and_the_output_says_which() {
    let cases = [
        (Level::Full, "full", json!(null), json!(["velocity.x"]), "from the --full data"),
        (Level::Edits, "keyframe", json!(1920), json!(["position.x", "velocity.x"]), "from the next keyframe"),
    ];
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 2000 --record new.ljr");
    for (level, evidence, at, properties, words) in cases {
        record_by_another_engine(&desk, "old.ljr", level);
        let verified = desk.exits(1, "verify old.ljr --json").lines()[0]["divergence"].clone();
        for found in [verified, desk.exits(1, "diff old.ljr new.ljr --json").last()] {
            let changes = found["changes"].as_array().unwrap();
            let named = Vec::from_iter(changes.iter().map(|change| &change["property"]));
            let got = json!([found["tick"], found["cause"], found["evidence"], found["changes_at"], named]);
            assert_eq!(got, json!([40, "physics", evidence, at, properties]));
            assert!(changes.iter().all(|change| change["name"] == "ball"));
        }
        for command in ["verify old.ljr", "diff old.ljr new.ljr"] {
            assert!(desk.exits(1, command).out.contains(words), "{command}");
        }
    }
}

#[test]
fn accept_records_again_only_what_fails_and_keeps_its_level_and_metadata() {
    let desk = Desk::new();
    desk.write("g/notes.txt", "");
    desk.ok("run drift.json --ticks 2000 --record g/good.ljr");
    record_by_another_engine(&desk, "g/old.ljr", Level::Full);
    let [good, old] = ["g/good.ljr", "g/old.ljr"].map(|name| desk.read(name));

    let tried = desk.ok("accept g --dry-run --json").lines();
    assert_eq!(desk.read("g/old.ljr"), old);
    // 1959 ticks at 1 m/s and 64 ticks a second.
    assert_eq!(tried[1]["moved"], json!([{ "id": 2, "name": "ball", "metres": 1959.0 / 64.0 }]));
    assert_eq!(desk.json("accept g"), json!({ "changed": 1, "unchanged": 1, "refused": 0, "written": true }));

    assert_eq!((desk.read("g/good.ljr"), desk.read("g/old.ljr.1.old"), desk.list("g").len()), (good, old, 4));
    desk.ok("verify g");
    desk.ok("diff g/good.ljr g/old.ljr");
    let facts = desk.json("inspect g/old.ljr");
    assert_eq!(json!([facts["level"], facts["metadata"]]), json!(["full", { "map": "drift" }]));
}

#[test]
fn accept_keeps_every_match_that_it_replaces_where_verify_does_not_look() {
    let desk = Desk::new();
    desk.write("g/old.ljr.2.old", "someone else's");
    let originals = [(Level::Edits, "g/old.ljr.1.old"), (Level::Full, "g/old.ljr.3.old")].map(|(level, kept)| {
        record_by_another_engine(&desk, "g/old.ljr", level);
        let original = desk.read("g/old.ljr");
        let said = desk.ok("accept g --json").lines();
        assert_eq!(said[0]["original"].as_str().unwrap().replace('\\', "/"), kept);
        (kept, original)
    });
    assert!(originals.iter().all(|(kept, original)| desk.read(kept) == *original));
    assert_eq!((desk.read("g/old.ljr.2.old"), desk.list("g").len()), (b"someone else's".into(), 4));
    assert_eq!(desk.json("verify g")["agreed"], 1);
}

#[test]
fn a_replay_that_does_not_play_here_is_viewed_from_its_track() {
    let desk = Desk::new();
    record_by_another_engine(&desk, "old.ljr", Level::Edits);
    let said = desk.ok("view old.ljr --out page.html --json");
    assert!(
        said.last()["states"] == 2001 && said.err.contains("tick 40 does not play here"),
        "{}{}",
        said.out,
        said.err
    );
}

#[test]
fn accept_changes_a_replays_level_and_four_players_keep_to_40_mb_an_hour_or_10_of_inputs() {
    let desk = Desk::new();
    desk.ok("netsim playground.json --ticks 1800 --players 4 --out s");
    let edits = desk.read("s/player-0.ljr").len();
    desk.ok("accept s/player-0.ljr --level inputs");
    assert_eq!(desk.json("inspect s/player-0.ljr")["level"], "inputs");
    assert_eq!(desk.json("diff s/player-0.ljr s/player-1.ljr")["same"], true);
    let inputs = desk.read("s/player-0.ljr").len();
    assert!(edits * 120 <= 40_000_000 && inputs * 120 <= 10_000_000, "half a minute takes {edits} and {inputs} bytes");
    desk.exits(2, "accept missing.ljr");
    desk.ok("run drift.json --ticks 5 --record run.ljr");
    desk.exits(2, "accept run.ljr --level inputs");
}

#[test]
fn accept_refuses_to_write_under_ci() {
    let desk = Desk::new();
    record_by_another_engine(&desk, "old.ljr", Level::Edits);
    let old = desk.read("old.ljr");
    for (name, value) in [("CI", "true"), ("CI", "1"), ("TF_BUILD", "True")] {
        let said = Said::by(desk.command("accept old.ljr").env(name, value));
        assert!(said.code == 2 && said.err.contains("under CI"), "{}", said.err);
    }
    assert_eq!(Said::by(desk.command("accept old.ljr --dry-run").env("CI", "true")).code, 0);
    assert_eq!(desk.read("old.ljr"), old);
    assert_eq!(Said::by(desk.command("accept old.ljr").env("CI", "false")).code, 0);
    assert_ne!(desk.read("old.ljr"), old);
}

#[test]
fn accept_leaves_a_cut_replay_and_a_desync_as_they_are() {
    let desk = Desk::new();
    desk.exits(1, "netsim drift.json --ticks 200 --players 2 --out s --fault 1@2:ball");
    let whole = desk.read("s/player-0.ljr");
    desk.write("cut.ljr", &whole[..whole.len() - 40]);
    for (name, code, words) in [("cut.ljr", 2, "cut short"), ("s/player-1.ljr", 1, "holds a desync")] {
        let before = desk.read(name);
        assert!(desk.exits(code, &format!("accept {name}")).err.contains(words));
        assert_eq!(desk.read(name), before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    desk.write("g/report.xml", "<testsuites/>");
    record_by_another_engine(&desk, "g/old.ljr", Level::Edits);
    let old = desk.read("g/old.ljr");
    let commands = [
        (2, "accept g"),
        (2, "run drift.json --ticks 2000 --record g/old.ljr"),
        (0, "run drift.json --ticks 1 --save g/new.ljs"),
        (0, "verify g --junit g/report.xml"),
    ];
    for (blocks, words) in commands {
        // A limit on the size of files fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {words}");
        let mut shell = desk.prepared(std::process::Command::new("sh"));
        let said = Said::by(shell.args(["-c", &script, env!("CARGO_BIN_EXE_lockjoint")]));
        assert!(said.code == 2 && said.err.contains("too large"), "{words}: {}", said.err);
        assert!(desk.read("g/old.ljr") == old && desk.read("g/report.xml") == b"<testsuites/>", "{words}");
        assert_eq!(desk.list("g"), ["old.ljr", "report.xml"]);
    }
}

#[test]
fn the_output_reads_well() {
    let desk = Desk::new();
    record_by_another_engine(&desk, "old.ljr", Level::Edits);
    record_by_another_engine(&desk, "full.ljr", Level::Full);
    insta::assert_snapshot!(desk.transcript(&["verify old.ljr full.ljr", "accept old.ljr", "accept old.ljr"]));
}
