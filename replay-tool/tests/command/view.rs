//! `view`, as far as it can be checked without a browser. `tests/browser` opens the pages.

mod replays;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::desk::{DRIFT, Desk, fixtures_folder};

fn extent(report: &Value) -> [u64; 3] {
    ["first_tick", "last_tick", "states"].map(|key| report[key].as_u64().unwrap())
}

fn desk_with_replays() -> Desk {
    let desk = Desk::new();
    replays::all().into_iter().for_each(|(name, bytes)| desk.write(name, bytes));
    desk
}

/// `.ci/browser` runs this first.
#[test]
fn the_replays_for_the_browser_part_for_the_reasons_that_it_expects() {
    let desk = desk_with_replays();
    for (pair, cause, tick) in [
        ("quiz.ljr quiz-bonus.ljr", "game", 30),
        ("quiz.ljr quiz-answer.ljr", "input", 25),
        ("crate.ljr crate-pressed.ljr", "physics", 20),
    ] {
        let found = desk.exits(1, &format!("diff {pair} --json")).last();
        assert_eq!((&found["cause"], &found["tick"]), (&json!(cause), &json!(tick)), "{pair}");
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("viewer");
    fs::create_dir_all(&folder).unwrap();
    replays::all().into_iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
}

#[test]
fn a_fork_is_noted_and_is_no_divergence() {
    let desk = desk_with_replays();
    let (said, note) =
        (desk.ok("view crate.ljr crate-forked.ljr --out page.html --json"), "from tick 20 they follow different hosts");
    assert!(said.err.contains(note), "{}", said.err);
    assert!(String::from_utf8(desk.read("page.html")).unwrap().contains(note));
    assert_eq!((extent(&said.last()), &said.last()["divergence"]), ([0, 40, 41], &Value::Null));
}

#[test]
fn two_replays_with_no_step_in_common_are_said_not_to_have_been_compared() {
    let desk = desk_with_replays();
    for (other, shares_none) in [("crate-late", true), ("crate-middle", true), ("crate", false)] {
        let said = desk.ok(&format!("view crate-early.ljr {other}.ljr --out page.html"));
        assert_eq!(said.err.contains("no tick in common"), shares_none, "{other}: {}", said.err);
    }
}

#[test]
fn the_viewer_is_one_page_and_names_stay_text() {
    let (desk, hostile) = (Desk::new(), "</script><!--<img src=x onerror=alert(1)>");
    desk.write("odd.json", DRIFT.replace("ball", hostile));
    desk.ok("run odd.json --ticks 60 --record odd.ljr");
    desk.ok("view odd.ljr --out odd.html");
    let page = String::from_utf8(desk.read("odd.html")).unwrap();
    assert_eq!(
        ["<script", "</script", "<img", "<!--", "<link", "://"].map(|part| page.matches(part).count()),
        [2, 2, 0, 0, 0, 0]
    );
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    assert_eq!(serde_json::from_str::<Value>(data).unwrap()["film"]["catalogue"]["definitions"][1]["name"], hostile);
}

#[test]
fn a_page_never_replaces_a_recording_and_a_failure_leaves_the_old_page() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record a.ljr --save a.ljs");
    desk.ok("view a.ljr --out old.html");
    let contents = || (desk.list("."), ["a.ljr", "a.ljs", "old.html"].map(|name| desk.read(name)));
    let before = contents();
    for (words, reason) in [
        ("a.ljr --out ./a.ljr", "would replace it"),
        ("a.ljr --out a.ljs", "would replace it"),
        ("drift.json --out old.html", "not a replay"),
        ("a.ljr gone --out old.html", "gone"),
        ("a.ljr --out old.html --from 6", "runs from tick 0 to 5"),
        ("a.ljr --out old.html --from 3 --to 2", "--from is after --to"),
        ("a.ljr --out nowhere/new.html", "cannot write"),
    ] {
        assert!(desk.exits(2, &format!("view {words}")).err.contains(reason), "{words}");
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_page_holds_the_ticks_asked_for_and_always_the_divergence() {
    let desk = Desk::new();
    desk.write("pushed.json", DRIFT.replace("[]", r#"[{ "tick": 33, "object": "ball", "impulse": [1, 0, 0] }]"#));
    desk.ok("run drift.json --ticks 95 --record a.ljr");
    desk.ok("run pushed.json --ticks 95 --record b.ljr");
    let view = |words| desk.json(&format!("view a.ljr {words} --out page.html"));
    assert_eq!(extent(&view("")), [0, 95, 96]);
    assert_eq!(extent(&view("--from 10 --to 20")), [10, 20, 11]);
    assert_eq!(extent(&view("--from 5 --to 999 --every 30")), [5, 95, 5]);
    let pair = view("b.ljr --every 30");
    assert_eq!((extent(&pair), &pair["divergence"]), ([0, 95, 7], &json!(33)));
}

#[test]
fn a_cut_replay_is_viewed_up_to_the_cut() {
    let desk = Desk::new();
    desk.ok("run gate.json --ticks 600 --record whole.ljr");
    let whole = desk.read("whole.ljr");
    desk.write("cut.ljr", &whole[..whole.len() / 2]);
    let last = desk.json("inspect cut.ljr")["last_tick"].as_u64().unwrap();
    let said = desk.ok("view cut.ljr --out page.html --json");
    assert!((1..600).contains(&last) && said.err.contains(&format!("cut short after tick {last}")), "{}", said.err);
    assert_eq!(extent(&said.last()), [0, last, last + 1]);
}

#[test]
fn a_replay_of_another_simulation_is_viewed_from_its_track_or_else_at_its_stored_states() {
    // One session of 24 states, of which 6 are keyframes.
    let cases = [
        ("format-1/replay-edits", 6, "until `upgrade` adds the rest"),
        ("simulation-1/edits-upgraded", 24, "from its track of poses"),
        ("format-1/replay-full", 24, ""),
    ];
    for (name, states, warning) in cases {
        let desk = Desk::new();
        fs::copy(fixtures_folder().join(format!("{name}.frozen")), desk.path("old.ljr")).unwrap();
        desk.exits(3, "verify old.ljr");
        let said = desk.ok("view old.ljr --out page.html --json");
        assert_eq!(extent(&said.last()), [590, 622, states], "{name}");
        assert!(said.err.contains(warning) && said.err.is_empty() == warning.is_empty(), "{}", said.err);
    }
}
