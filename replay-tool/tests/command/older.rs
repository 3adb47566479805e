//! Files that the command wrote under simulation 1, held to what it printed of them then.

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, assert_near, fixtures_folder, number};

fn printed(name: &str) -> Value {
    let path = fixtures_folder().join(format!("simulation-1/{name}.state.json"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Another simulation wakes everything, and so has another hash.
fn without_carry_over(mut state: Value) -> Value {
    state["hash"].take();
    state["objects"].as_array_mut().unwrap().iter_mut().for_each(|object| drop(object["asleep"].take()));
    state
}

#[test]
fn each_file_shows_the_state_that_it_showed_when_it_was_written() {
    let desk = Desk::new();
    for name in ["gate-full", "playground", "playground-snapshot", "ragdoll", "repaired", "yard"] {
        let wanted = printed(name);
        desk.thaw(name, "old");
        let shown = desk.json(&format!("inspect old --tick {}", wanted["tick"]));
        assert_eq!(without_carry_over(shown), without_carry_over(wanted), "{name}");
    }
}

#[test]
fn a_session_with_a_repair_keeps_its_facts_and_its_evidence() {
    let desk = Desk::new();
    desk.thaw("repaired", "old.ljr");
    let facts = desk.json("inspect old.ljr");
    let keys = ["format_version", "simulation_version", "last_tick", "edits", "repairs", "recorded_by", "ending"];
    assert_eq!(json!(keys.map(|key| &facts[key])), json!([1, 1, 240, 427, [[30, 30]], "player 1", "finished"]));
    assert!(desk.exits(1, "accept old.ljr").err.contains("holds a desync"));
}

#[test]
fn an_older_replay_is_reported_as_older_and_is_recorded_again_from_the_same_start_and_log() {
    let desk = Desk::new();
    for name in ["gate-full", "playground", "ragdoll", "yard"] {
        ["old.ljr", "new.ljr"].into_iter().for_each(|file| desk.thaw(name, file));
        desk.exits(3, "verify old.ljr");
        desk.ok("accept new.ljr");
        desk.ok("verify new.ljr");
        let [old, new] = ["old.ljr", "new.ljr"].map(|file| {
            let (facts, start) =
                (desk.json(&format!("inspect {file}")), desk.json(&format!("inspect {file} --tick 0")));
            (["level", "last_tick", "metadata", "players"].map(|key| facts[key].clone()), without_carry_over(start))
        });
        assert_eq!(old, new, "{name}");
        assert_eq!(desk.json("inspect new.ljr")["format_version"], 2);
    }
}

#[test]
fn an_older_replay_is_sent_to_upgrade_and_then_shows_any_tick_from_its_track() {
    let desk = Desk::new();
    for name in ["edits", "full"] {
        desk.write(name, fs::read(fixtures_folder().join(format!("format-1/replay-{name}.frozen"))).unwrap());
    }
    for words in ["verify edits", "inspect edits --tick 595"] {
        assert!(desk.exits(3, words).err.lines().nth(1).unwrap().contains("`upgrade`"), "{words}");
    }
    desk.thaw("edits-upgraded", "upgraded");
    assert_eq!(["edits", "upgraded"].map(|file| desk.json(&format!("inspect {file}"))["track"].clone()), [false, true]);
    for tick in [591, 595, 600, 607, 621] {
        let [exact, shown] = ["full", "upgraded"].map(|file| desk.json(&format!("inspect {file} --tick {tick}")));
        assert_eq!((&shown["tick"], shown["from_track"] == true), (&json!(tick), tick != 600));
        let [exact, shown] = [&exact, &shown].map(|state| state["objects"].as_array().unwrap());
        assert_eq!(exact.len(), shown.len());
        for (exact, shown) in exact.iter().zip(shown) {
            assert_eq!([&exact["id"], &exact["name"]], [&shown["id"], &shown["name"]]);
            for (key, at) in [("position", 0..3), ("rotation", 0..4)] {
                at.for_each(|at| assert_near(number(&shown[key][at]), number(&exact[key][at]), 0.005));
            }
        }
    }
    assert!(desk.ok("inspect upgraded --tick 595").out.starts_with("tick 595 (29.75 s), 21 objects, to 1 cm"));
    assert!(desk.exits(2, "inspect upgraded --tick 615").err.contains("was away"));
}

#[test]
fn an_older_snapshot_plays_on_with_a_warning_and_what_slept_stays_put() {
    let desk = Desk::new();
    desk.thaw("playground-snapshot", "old.ljs");
    let said = desk.ok("run playground.json --from old.ljs --ticks 10 --json");
    assert!(said.err.contains("simulation version 1"), "{}", said.err);
    let (before, after) = (printed("playground-snapshot"), said.last());
    let pairs = before["objects"].as_array().unwrap().iter().zip(after["objects"].as_array().unwrap());
    let sleepers = Vec::from_iter(pairs.filter(|(was, _)| was["asleep"] == true));
    assert_eq!(sleepers.len(), 16);
    for (was, is) in sleepers {
        (0..3).for_each(|axis| assert_near(number(&is["position"][axis]), number(&was["position"][axis]), 0.005));
    }
}

#[test]
fn snapshots_of_two_simulation_versions_are_not_reported_as_a_desync() {
    let desk = Desk::new();
    desk.thaw("playground-snapshot", "old.ljs");
    desk.ok("run playground.json --from old.ljs --ticks 1 --save new.ljs");
    let said = desk.exits(3, "diff old.ljs new.ljs").out;
    assert!(said.starts_with("error[version]") && said.contains("position"), "{said}");
    assert!(desk.exits(3, "diff old.ljs new.ljs --json").last()["versions"].is_string());
}
