//! The golden replays pin every simulated bit. `INSTA_UPDATE=always cargo test --workspace` re-records those that fail.

use std::{env, fs};

use lockjoint_netcode::replay::Replay;

use crate::desk::{Desk, FIXTURES, Said, fixtures_folder};

/// `record` must write `fresh/player-0.ljr`, and each of `checks` must pass for `golden.ljr`.
fn check(name: &str, record: &str, checks: &[&str]) {
    let (desk, golden) = (Desk::new(), fixtures_folder().join(format!("replays/{name}.ljr")));
    fs::create_dir(desk.path("fresh")).unwrap();
    desk.ok(record);
    let failure = || {
        desk.write("golden.ljr", fs::read(&golden).unwrap_or_default());
        checks.iter().map(|words| Said::by(&mut desk.command(words))).find(|said| said.code != 0)
    };
    let has_track = || Replay::open(&golden).is_ok_and(|replay| replay.has_track());
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") && (failure().is_some() || !has_track()) {
        fs::write(&golden, desk.read("fresh/player-0.ljr")).unwrap();
    }
    if let Some(Said { out, err, .. }) = failure() {
        panic!("{name}.ljr\n{out}{err}If the change is meant, run: INSTA_UPDATE=always cargo test --workspace");
    }
    assert!(has_track(), "{name}.ljr has no track of poses");
}

#[test]
fn each_fixture_plays_as_its_golden_replay_did() {
    for name in FIXTURES {
        let record = format!("run {name}.json --ticks 270 --record fresh/player-0.ljr");
        check(name, &record, &["verify golden.ljr", "diff golden.ljr fresh/player-0.ljr"]);
    }
}

#[test]
#[cfg(feature = "lua")]
fn the_scripted_door_plays_as_its_golden_replay_did() {
    let record = "run door.json --ticks 270 --record fresh/player-0.ljr";
    check("door", record, &["verify golden.ljr", "diff golden.ljr fresh/player-0.ljr"]);
}

/// A new session's inputs depend on the netcode's timing, so this one is verified from its own inputs alone.
#[test]
fn the_golden_match_verifies_with_the_games_logic() {
    check("playground", "netsim playground.json --ticks 300 --players 3 --rtt 80 --out fresh", &["verify golden.ljr"]);
}
