//! `view`, as far as it can be checked without a browser. `tests/browser` opens the pages.

use std::fs::File;

use lockjoint_netcode::replay::{Level, Recorder, Recording};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Property, SIMULATION_VERSION, vec3};
use serde_json::{Value, json};
use twox_hash::XxHash3_64;

use crate::desk::{DRIFT, Desk};

fn extent(report: &Value) -> [u64; 3] {
    ["first_tick", "last_tick", "states"].map(|key| report[key].as_u64().unwrap())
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
    desk.write("old.html", "old");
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

/// Raises the version in a replay's header, and renews that chunk's two checksums.
fn from_the_next_version(mut file: Vec<u8>) -> Vec<u8> {
    let length = u32::from_le_bytes(file[19..23].try_into().unwrap()) as usize;
    // The block opens with literal bytes, and the first two of them are the format's version and the simulation's.
    let version = 40 + file[40..].windows(2).position(|pair| pair == [2, SIMULATION_VERSION as u8]).unwrap() + 1;
    file[version] += 1;
    let block = XxHash3_64::oneshot(&file[39..39 + length]);
    file[27..35].copy_from_slice(&block.to_le_bytes());
    let head = XxHash3_64::oneshot(&file[8..35]) as u32;
    file[35..39].copy_from_slice(&head.to_le_bytes());
    file
}

#[test]
fn a_replay_of_another_simulation_is_viewed_at_its_stored_states() {
    // It has keyframes at 0, 1920 and 2000, and this engine cannot reproduce any of its steps.
    for (level, states) in [(Level::Edits, 3), (Level::Full, 2001)] {
        let (desk, mut world) = (Desk::new(), DRIFT.parse::<Scene>().unwrap().world());
        let ball = world.named("ball").next().unwrap().id();
        let recording = Recording::new(File::create(desk.path("old.ljr")).unwrap()).level(level);
        let mut recorder = Recorder::start(recording, &world).unwrap();
        for tick in 0..2000 {
            world.step();
            world.set(ball, Property::Velocity(vec3!(3, 0, 0) * (tick % 2))).unwrap();
            recorder.record_tick(&[], &world).unwrap();
        }
        recorder.finish().unwrap();
        desk.write("old.ljr", from_the_next_version(desk.read("old.ljr")));
        desk.exits(3, "verify old.ljr");
        let said = desk.ok("view old.ljr --out page.html --json");
        assert_eq!(extent(&said.last()), [0, 2000, states]);
        assert_eq!(said.err.contains("simulation version"), level == Level::Edits, "{}", said.err);
    }
}
