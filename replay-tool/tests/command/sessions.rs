//! `netsim`, and `verify` and `diff` on what it records.

use serde_json::{Value, json};

use crate::desk::{Desk, named};

#[test]
fn four_players_agree_over_a_bad_link() {
    let desk = Desk::new();
    let report =
        desk.json("netsim playground.json --ticks 600 --players 4 --out s --rtt 150 --jitter 30 --loss 10 --seed 3");
    let clients = report["clients"].as_array().unwrap();
    assert_eq!((report["desyncs"].as_u64(), clients.len()), (Some(0), 4));
    assert!(clients.iter().all(|client| client["hash"] == report["hash"]), "{report}");
    assert!(clients.iter().map(|client| client["rollbacks"].as_u64().unwrap()).sum::<u64>() > 100, "{report}");
    assert_eq!(desk.list("s"), ["player-0.ljr", "player-1.ljr", "player-2.ljr", "player-3.ljr"]);

    let verified = desk.ok("verify s --json").lines();
    assert!(verified[..4].iter().all(|file| file["logic_checked"] == true && file["last_tick"] == 600));
    assert_eq!(desk.json("diff s/player-0.ljr s/player-3.ljr")["same"], true);
    let end = desk.json("inspect s/player-1.ljr --tick 600");
    assert_eq!(end["hash"], report["hash"]);
    assert!(named(&end, "player 3")["id"].as_u64() > Some(1 << 40), "an avatar's id is in its player's own range");
}

#[test]
fn diff_names_the_tick_object_and_property_of_a_one_bit_fault() {
    let desk = Desk::new();
    let report =
        desk.exits(1, "netsim playground.json --ticks 400 --players 3 --out s --rtt 80 --fault 2@217:lamp --json");
    assert!(report.last()["desyncs"].as_u64() > Some(0));
    desk.exits(1, "verify s");
    desk.exits(1, "verify s/player-2.ljr");
    desk.ok("verify s/player-0.ljr s/player-1.ljr");
    let found = desk.exits(1, "diff s/player-0.ljr s/player-2.ljr --json").last();
    let changes: Vec<_> =
        found["changes"].as_array().unwrap().iter().map(|each| [&each["name"], &each["property"]]).collect();
    assert_eq!(json!([found["tick"], found["cause"], changes]), json!([217, "edit", [["lamp", "velocity.x"]]]));
}

#[track_caller]
fn agreed(report: &Value) -> &[Value] {
    let clients = report["clients"].as_array().unwrap();
    assert!(clients.iter().all(|it| it["hash"] == report["hash"] && it["input_delay"] == 2), "{report}");
    clients
}

#[test]
fn the_playground_on_wifi_never_stalls_and_sends_little() {
    let report = Desk::new().json("netsim gate.json --ticks 1200 --players 4 --out s --rtt 50 --jitter 20 --loss 1");
    for client in agreed(&report) {
        let figure = |key: &str| client[key].as_u64().unwrap();
        assert!(figure("stalls") == 0 && figure("late_inputs") <= 6, "{client}");
        assert!(figure("bytes_sent") + figure("bytes_received") <= 20 * 4096, "{client}");
    }
}

#[test]
fn thirty_two_players_agree() {
    let report = Desk::new().json("netsim gate.json --ticks 60 --players 32 --out s --rtt 100 --jitter 20 --loss 1");
    assert!(agreed(&report).iter().map(|client| &client["stalls"]).eq([&json!(0); 32]));
}

#[test]
fn a_late_joiner_gets_an_avatar_and_reaches_the_same_bits() {
    let desk = Desk::new();
    agreed(&desk.json("netsim playground.json --ticks 300 --players 3 --out s --rtt 100 --loss 10 --join 2@150"));
    desk.ok("verify s");
    desk.ok("diff s/player-0.ljr s/player-2.ljr");
    let has_avatar = |tick| desk.ok(&format!("inspect s/player-0.ljr --tick {tick} --json")).out.contains("player 2");
    assert_eq!([150, 250].map(has_avatar), [false, true]);
}

#[test]
fn a_player_returns_after_twenty_seconds_and_nobody_waited() {
    let desk = Desk::new();
    let report = desk.json("netsim gate.json --ticks 1400 --players 2 --out s --rtt 60 --outage 1@100-1300");
    assert!(agreed(&report).iter().map(|client| client["stalls"] == 0).eq([true, false]));
    desk.ok("verify s");
}

#[test]
fn a_desynced_player_is_repaired() {
    let desk = Desk::new();
    let report =
        desk.exits(1, "netsim playground.json --ticks 200 --players 2 --out s --rtt 60 --fault 1@100:lamp --json");
    let report = report.last();
    agreed(&report);
    let (repair, change) = (&report["repairs"][0], &report["repairs"][0]["changes"][0]);
    let found = json!([report["desyncs"], repair["player"], repair["tick"], change["name"], change["property"]]);
    assert_eq!(found, json!([1, 1, 100, "lamp", "velocity.x"]));
}

#[test]
fn a_join_or_an_outage_that_cannot_happen_is_refused() {
    let desk = Desk::new();
    let cases = [
        ("--join 2@5", "the last player is 1"),
        ("--join 1@60", "the last step is from tick 59"),
        ("--join 1@5 --join 1@6", "player 1 twice"),
        ("--join 1", "as in 3@400"),
        ("--join 1@59 --rtt 200", "leave more time"),
        ("--outage 1@9-9", "end after it starts"),
        ("--outage 1@9-61", "after the session's 60"),
        ("--outage 1@9", "as in 2@200-1400"),
    ];
    for (flags, words) in cases {
        let said = desk.exits(2, &format!("netsim drift.json --ticks 60 --players 2 --out s {flags}"));
        assert!(said.err.contains(words), "{flags}: {}", said.err);
    }
}

#[test]
fn the_output_reads_well() {
    let desk = Desk::new();
    desk.exits(1, "netsim drift.json --ticks 60 --players 2 --out s --fault 1@2:ball");
    let text = desk.transcript(&["diff s/player-0.ljr s/player-1.ljr", "verify s", "inspect s/player-0.ljr"]);
    let follows_the_bots = |line: &&str| ["  bytes", "  edits", "version"].iter().any(|word| line.contains(word));
    insta::assert_snapshot!(text.lines().filter(|line| !follows_the_bots(line)).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_seed_gives_one_session_and_another_seed_gives_other_inputs() {
    let desk = Desk::new();
    for (folder, seed) in [("a", 5), ("b", 5), ("c", 6)] {
        desk.ok(&format!("netsim gate.json --ticks 120 --players 2 --out {folder} --rtt 60 --loss 5 --seed {seed}"));
    }
    assert_eq!(desk.read("a/player-1.ljr"), desk.read("b/player-1.ljr"));
    assert_eq!(desk.exits(1, "diff a/player-1.ljr c/player-1.ljr --json").last()["cause"], "input");
    assert!(desk.exits(1, "diff a/player-1.ljr c/player-1.ljr").out.contains("only b: player "));
    desk.ok("verify a c");
}

#[test]
fn a_scenes_events_happen_in_a_session() {
    let desk = Desk::new();
    desk.ok("netsim spring-platform.json --ticks 181 --players 1 --out s --rtt 100");
    let objects =
        |tick| desk.json(&format!("inspect s/player-0.ljr --tick {tick}"))["objects"].as_array().unwrap().len();
    assert_eq!([objects(0), objects(180), objects(181)], [2, 3, 4]);
}

#[test]
fn an_empty_scene_can_be_played() {
    let desk = Desk::new();
    desk.write("empty.json", r#"{ "objects": [] }"#);
    assert_eq!(desk.json("netsim empty.json --ticks 300 --players 1 --out s")["tick"], 300);
}

#[test]
fn a_link_that_carries_nothing_is_not_a_pass() {
    let said = Desk::new().exits(2, "netsim drift.json --ticks 60 --players 2 --out s --loss 100");
    assert!(said.err.contains("never reached the session"), "{}", said.err);
}

#[test]
fn a_simulated_session_is_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    let [one, four] = ["1", "4"].map(|threads| {
        let mut command =
            desk.command(&format!("netsim playground.json --ticks 120 --players 5 --loss 5 --out {threads} --json"));
        let said = crate::desk::Said::by(command.env("RAYON_NUM_THREADS", threads));
        assert_eq!(said.code, 0, "{}", said.err);
        (said.last()["clients"].clone(), desk.read(&format!("{threads}/player-4.ljr")))
    });
    assert!(one.0[4]["rollbacks"].as_u64() > Some(0) && one == four);
}
