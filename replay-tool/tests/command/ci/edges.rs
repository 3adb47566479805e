//! The exit codes and totals of `verify` and `diff` for files that cannot simply be played.

use lockjoint_netcode::replay::Level;
use lockjoint_rules::log::hash_bytes;
use lockjoint_sim::SIMULATION_VERSION;
use serde_json::json;

use super::verdicts::record_a_stray_blow;
use crate::desk::Desk;

/// No later simulation exists to write a replay, so this raises the version in the header and mends its two checksums.
fn from_a_later_simulation(mut file: Vec<u8>) -> Vec<u8> {
    let (head, rest) = file[8..].split_at_mut(31);
    let block = &mut rest[..u32::from_le_bytes(head[11..15].try_into().unwrap()) as usize];
    // LZ4 opens with a count of plain bytes, which takes a second byte from 15 on. The format's version comes next.
    block[if block[0] >> 4 == 15 { 3 } else { 2 }] += 1;
    head[19..27].copy_from_slice(&hash_bytes(block).to_le_bytes());
    let checksum = hash_bytes(&head[..27]) as u32;
    head[27..].copy_from_slice(&checksum.to_le_bytes());
    file
}

#[test]
fn a_replay_of_a_later_simulation_is_of_another_version_and_is_not_held_to_its_session() {
    let desk = Desk::new();
    desk.ok("netsim drift.json --ticks 20 --players 2 --out s");
    desk.write("s/player-1.ljr", from_a_later_simulation(desk.read("s/player-1.ljr")));
    assert_eq!(desk.json("inspect s/player-1.ljr")["simulation_version"], SIMULATION_VERSION + 1);
    let said = desk.exits(3, "verify s");
    assert!(said.err.contains("a later release can check it") && !said.err.contains("`upgrade`"), "{}", said.err);
    assert!(!said.out.contains("session"), "{}", said.out);
}

#[test]
fn a_tick_that_does_not_play_as_recorded_is_a_divergence_wherever_it_is_met() {
    let desk = Desk::new();
    record_a_stray_blow(&desk, Level::Edits, 40);
    desk.ok("inspect old.ljr --tick 40");
    assert!(desk.exits(1, "inspect old.ljr --tick 41").err.contains("`verify` says why"));
}

#[test]
fn the_totals_count_each_replay_once_and_are_left_out_only_if_none_was_found() {
    let desk = Desk::new();
    desk.exits(1, "netsim drift.json --ticks 60 --players 3 --out s --fault 1@2:ball");
    ["x", "y", "z"].into_iter().for_each(|name| desk.write(&format!("s/{name}.ljr"), "not a replay"));
    let totals = |code, paths: &str| desk.exits(code, &format!("verify {paths} --json")).last();
    assert_eq!(totals(1, "s"), json!({ "ok": false, "agreed": 2, "diverged": 1, "unchecked": 3 }));
    assert_eq!(totals(2, "s/x.ljr"), json!({ "ok": false, "agreed": 0, "diverged": 0, "unchecked": 1 }));
    desk.write("empty/notes.txt", "");
    assert_eq!(desk.exits(4, "verify empty").out, "");
}

#[test]
fn diff_names_the_file_that_is_neither_a_replay_nor_a_snapshot() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record run.ljr --save run.ljs");
    for pair in ["drift.json run.ljr", "run.ljs drift.json"] {
        assert!(desk.exits(2, &format!("diff {pair}")).err.contains("drift.json: this is neither"), "{pair}");
    }
}

#[test]
fn snapshots_have_a_cause_only_if_they_differ() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 1 --save a.ljs");
    desk.ok("run drift.json --ticks 2 --save b.ljs");
    for (code, pair, cause) in [(0, "a.ljs a.ljs", json!(null)), (1, "a.ljs b.ljs", json!("start"))] {
        let found = desk.exits(code, &format!("diff {pair} --json")).last();
        assert_eq!(json!([found["same"], found["cause"]]), json!([code == 0, cause]));
    }
    // One object that agrees does not make them the same.
    assert!(desk.ok("diff a.ljs b.ljs --object post").out.starts_with("the same in "));
}

#[test]
fn diff_tells_a_cut_replay_from_a_damaged_one() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record run.ljr");
    let whole = desk.read("run.ljr");
    desk.write("cut.ljr", &whole[..whole.len() - 1]);
    assert!(desk.ok("diff run.ljr cut.ljr").err.contains("cut.ljr is cut short after tick 5"));
    // Damage is an error, unless they part before it.
    desk.write("damaged.ljr", [&whole[..], &[0; 40]].concat());
    desk.ok("run gate.json --ticks 5 --record other.ljr");
    assert!(desk.exits(1, "diff other.ljr damaged.ljr").err.contains("damaged.ljr is damaged after tick 5"));
}
