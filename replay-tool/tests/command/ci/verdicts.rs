//! Nothing that was not compared counts as agreed, and nothing is blamed without evidence.

use std::fs::File;

use lockjoint_netcode::replay::{Level, Recorder, Recording, Replay};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Property, vec3};
use quick_junit::TestCaseStatus;
use serde_json::json;

use super::junit;
use crate::desk::{DRIFT, Desk};

/// The longest start of a replay that does not reach past `tick`.
fn cut_at(whole: &[u8], tick: u64) -> &[u8] {
    let is_short = |&length: &usize| {
        Replay::from_bytes(whole[..length].to_vec()).map_or(true, |replay| replay.summary().last_tick <= tick)
    };
    &whole[..Vec::from_iter(0..whole.len()).partition_point(is_short) - 1]
}

#[test]
fn a_killed_recording_fails_its_folder_and_other_drafts_do_not() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 300 --record run.ljr");
    desk.write("all/good.ljr", desk.read("run.ljr"));
    desk.write("all/video.partial", "a download");
    desk.write("all/good.ljr.original", cut_at(&desk.read("run.ljr"), 200));
    desk.ok("verify all --junit all/junit.xml");
    desk.write("all/.lockjoint-Ab3dEf.partial", cut_at(&desk.read("run.ljr"), 200));
    let said = desk.exits(2, "verify all");
    assert!(said.err.contains("Ab3dEf.partial") && said.err.contains("was killed"), "{}", said.err);
}

#[test]
fn each_path_must_hold_a_replay() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record good.ljr");
    desk.write("renamed/notes.txt", "");
    let said = desk.exits(4, "verify good.ljr renamed");
    assert!(said.err.contains("renamed: found no replay") && said.out.contains("1 could not be checked"));
    assert_eq!(desk.exits(4, "verify renamed good.ljr --json").last()["ok"], false);
}

#[test]
#[cfg(unix)]
fn a_dead_link_is_not_passed_over() {
    let desk = Desk::new();
    desk.write("all/notes.txt", "");
    desk.ok("run drift.json --ticks 5 --record all/good.ljr");
    std::os::unix::fs::symlink(".", desk.path("all/here")).unwrap();
    desk.ok("verify all");
    std::os::unix::fs::symlink("../unmounted", desk.path("all/season-1.2")).unwrap();
    assert!(desk.exits(2, "verify all").err.contains("season-1.2: this link leads nowhere"));
}

#[test]
fn a_cut_replay_is_compared_with_its_session_as_far_as_it_goes() {
    let desk = Desk::new();
    desk.exits(1, "netsim drift.json --ticks 400 --players 3 --out s --fault 2@20:ball");
    desk.write("s/player-1.ljr", cut_at(&desk.read("s/player-1.ljr"), 200));
    let said = desk.exits(2, "verify s/player-0.ljr s/player-1.ljr").out;
    assert!(said.contains("its 2 replays match each other, as far as they can be read"), "{said}");
    let pair = &desk.exits(1, "verify s/player-1.ljr s/player-2.ljr --json").lines()[2];
    assert_eq!(json!([pair["ok"], pair["divergence"]["tick"]]), json!([false, 20]));
}

#[test]
fn diff_does_not_pass_what_a_cut_kept_it_from_comparing() {
    let desk = Desk::new();
    desk.ok("netsim drift.json --ticks 400 --players 2 --out s");
    let whole = desk.read("s/player-1.ljr");
    for (tick, code, words) in [(0, 4, "nothing was compared"), (200, 2, "nothing after tick 128 was compared")] {
        desk.write("cut.ljr", cut_at(&whole, tick));
        for pair in ["cut.ljr s/player-0.ljr", "s/player-0.ljr cut.ljr --json"] {
            let said = desk.exits(code, &format!("diff {pair}"));
            assert!(said.out.is_empty() && said.err.contains(words), "{}", said.err);
        }
    }
    desk.exits(2, "diff cut.ljr cut.ljr");
    // Only the end mark is missing, so every tick of the other is compared.
    desk.write("cut.ljr", &whole[..whole.len() - 1]);
    assert_eq!(desk.json("diff cut.ljr s/player-0.ljr")["last_tick"], 400);
    desk.ok("run drift.json --ticks 0 --record still.ljr");
    desk.ok("diff still.ljr still.ljr");
}

#[test]
fn replays_of_a_session_with_no_tick_in_common_are_not_said_to_match() {
    let desk = Desk::new();
    desk.ok("netsim drift.json --ticks 500 --players 3 --out s --join 2@300");
    desk.write("early.ljr", cut_at(&desk.read("s/player-1.ljr"), 200));
    let words = "verify early.ljr s/player-2.ljr --junit junit.xml";
    let said = desk.exits(2, words).out;
    assert!(said.contains("skip session") && !said.contains("match each other"), "{said}");
    assert!(matches!(junit(&desk)[2].status, TestCaseStatus::Skipped { .. }));
    let pair = &desk.exits(2, &format!("{words} --json")).lines()[2];
    assert!(pair["session"].is_string() && pair["ok"].is_null(), "{pair}");

    desk.write("start.ljr", cut_at(&desk.read("s/player-1.ljr"), 0));
    let said = desk.exits(2, "verify s start.ljr").out;
    assert!(said.contains("3 of its replays match") && said.contains("in common: start.ljr"), "{said}");
}

/// Another engine's step of `tick` sends the striker at a bystander, which has the lower id.
pub fn record_a_stray_blow(desk: &Desk, level: Level, tick: u64) {
    let striker = r#"{ "name": "striker", "shape": { "type": "sphere", "radius": 0.5 }, "dynamic": true,
                       "position": [0, 0, 3], "can_sleep": false }"#;
    let scene = DRIFT.replace("[2, 0, 0] },", &format!("[0, 0, 0] }}, {striker},")).replace("ball", "bystander");
    let mut world = scene.parse::<Scene>().unwrap().world();
    let striker = world.named("striker").next().unwrap().id();
    let recording = Recording::new(File::create(desk.path("old.ljr")).unwrap()).level(level);
    let mut recorder = Recorder::start(recording, &world).unwrap();
    for now in 0..2000 {
        world.step();
        if now == tick {
            world.set(striker, Property::Velocity(vec3!(0, 0, -2))).unwrap();
        }
        recorder.record_tick(&[], &world).unwrap();
    }
    recorder.finish().unwrap();
}

#[test]
fn a_physics_failure_names_what_parted_first_or_says_that_it_is_not_known() {
    let desk = Desk::new();
    // The keyframe is state 1920.
    for (level, tick, is_known) in [(Level::Edits, 40, false), (Level::Full, 40, true), (Level::Edits, 1919, true)] {
        record_a_stray_blow(&desk, level, tick);
        let said = desk.exits(1, "verify old.ljr --github --junit junit.xml").out;
        let title = said.split_once(",title=").unwrap().1.split_once("::").unwrap().0;
        let TestCaseStatus::NonSuccess { message: Some(message), .. } = junit(&desk).remove(0).status else { panic!() };
        let wanted = if is_known { "striker (id 3) velocity.z" } else { "which object parted first is not known" };
        for title in [title, &message] {
            assert!(title.ends_with(wanted) && !title.contains("bystander"), "{title}");
        }
        assert_eq!(desk.exits(1, "verify old.ljr").out.contains("is not known"), !is_known);

        let found = &desk.exits(1, "verify old.ljr --json").lines()[0]["divergence"];
        let first = is_known.then(|| json!({ "id": 3, "name": "striker", "property": "velocity.z" }));
        assert_eq!(found.get("first"), Some(&json!(first)));
        assert_eq!(found["changes"][0]["name"], if is_known { "striker" } else { "bystander" });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn huge_files_are_refused_unread_and_the_others_keep_their_report() {
    let desk = Desk::new();
    desk.write("all/notes.txt", "");
    desk.ok("run drift.json --ticks 5 --record all/good.ljr --save huge.ljs");
    desk.write("all/huge.ljr", &desk.read("all/good.ljr")[..8]);
    // They take no room on the disk.
    for name in ["huge.ljs", "all/huge.ljr"] {
        File::options().write(true).open(desk.path(name)).unwrap().set_len(3 << 30).unwrap();
    }
    for (words, reason) in [
        ("inspect huge.ljs", "limit of 256 MiB"),
        ("diff huge.ljs huge.ljs", "limit of 256 MiB"),
        ("run drift.json --ticks 1 --from huge.ljs", "limit of 256 MiB"),
        ("verify all --junit junit.xml", "huge.ljr"),
    ] {
        let mut shell = desk.prepared(std::process::Command::new("sh"));
        let script = format!("ulimit -v 2000000; RAYON_NUM_THREADS=2 exec \"$0\" {words}");
        let said = crate::desk::Said::by(shell.args(["-c", &script, env!("CARGO_BIN_EXE_lockjoint")]));
        assert!(said.code == 2 && said.err.contains(reason), "{words}: {}", said.err);
    }
    assert!(matches!(junit(&desk)[0].status, TestCaseStatus::Success { .. }));
}
