//! Files that the command wrote under simulation 1, held to what it printed of them then.

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, fixtures_folder};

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
        let printed = fs::read(fixtures_folder().join(format!("simulation-1/{name}.state.json"))).unwrap();
        let wanted: Value = serde_json::from_slice(&printed).unwrap();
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
