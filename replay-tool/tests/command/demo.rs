//! `demo`.

use serde_json::json;

use crate::desk::Desk;

#[test]
fn the_demo_runs_and_leaves_replays() {
    let desk = Desk::new();
    let shown = desk.ok("demo").out;
    for words in
        [" grabs ", "no desync", "game logic checked", "tick 217", "velocity.x", "1 least bit apart", "view.html"]
    {
        assert!(shown.contains(words), "no `{words}` in\n{shown}");
    }
    assert!(desk.read("lockjoint-demo/view.html").starts_with(b"<!doctype html>"));
    assert!(!shown.contains('\u{1b}'), "a pipe got terminal codes");
    assert_eq!(["clean", "faulty"].map(|folder| desk.list(&format!("lockjoint-demo/{folder}")).len()), [4, 4]);
}

#[test]
fn the_demo_speaks_json_and_its_players_make_and_remove_joints() {
    let desk = Desk::new();
    assert_eq!(desk.json("demo --out here"), json!({ "agreed": true, "traced": true }));
    let replay = lockjoint_netcode::replay::Replay::open(desk.path("here/clean/player-0.ljr")).unwrap();
    let edits: Vec<_> = replay.records().flat_map(|record| record.unwrap().edits().unwrap().to_vec()).collect();
    let made = edits.iter().filter(|edit| matches!(edit, lockjoint_sim::Edit::SetJoint(..))).count();
    let removed = edits.iter().filter(|edit| matches!(edit, lockjoint_sim::Edit::ClearJoint(_))).count();
    assert!(made >= 4 && removed >= 2, "{made} joints made, {removed} removed");
}
