//! `verify`, `diff` and `inspect` on recorded runs and snapshots.

use serde_json::json;

use crate::desk::{DRIFT, Desk, Said};

/// Records 100 ticks of the drift scene as `base`, and variants of it, each as a replay and as a snapshot.
fn variants() -> Desk {
    let desk = Desk::new();
    let event = r#""events": [{ "tick": 40, "object": "ball", "set": { "mass": 21 } }]"#;
    desk.write("start.json", DRIFT.replace(r#""slider""#, r#""slider", "max": 3"#));
    desk.write("edit.json", DRIFT.replace(r#""events": []"#, event));
    for (scene, ticks, name) in
        [("drift", 100, "base"), ("drift", 64, "short"), ("start", 100, "start"), ("edit", 100, "edit")]
    {
        desk.ok(&format!("run {scene}.json --ticks {ticks} --record {name}.ljr --save {name}.ljs"));
    }
    desk
}

#[test]
fn the_output_reads_well() {
    let text = variants().transcript(&[
        "verify base.ljr edit.ljr",
        "verify base.ljr --json",
        "diff base.ljr base.ljr",
        "diff base.ljr start.ljr",
        "diff base.ljr edit.ljr",
        "diff base.ljr edit.ljr --json",
        "diff base.ljr short.ljr",
        "diff base.ljs base.ljs",
        "diff base.ljs edit.ljs",
        "inspect edit.ljr",
        "inspect base.ljs",
        "inspect base.ljr --tick 32",
        "inspect base.ljr --tick 101",
    ]);
    let follows_the_format = |line: &&str| line.starts_with("  bytes") || line.contains(" version ");
    insta::assert_snapshot!(text.lines().filter(|line| !follows_the_format(line)).collect::<Vec<_>>().join("\n"));
}

#[test]
fn diff_tells_a_different_start_from_a_different_edit_and_a_different_length() {
    let desk = variants();
    let cases = [
        ("start", 0, "start", json!("joint.max")),
        ("edit", 40, "edit", json!("mass")),
        ("short", 64, "length", json!(null)),
    ];
    for (other, tick, cause, property) in cases {
        let found = desk.exits(1, &format!("diff base.ljr {other}.ljr --json")).last();
        let got = json!([found["same"], found["tick"], found["cause"], found["changes"][0]["property"]]);
        assert_eq!(got, json!([false, tick, cause, property]));
    }
}

#[test]
fn diff_shows_two_long_texts_where_they_differ() {
    let (desk, lead) = (Desk::new(), "é".repeat(100));
    for word in ["open", "shut"] {
        let keys = format!(r#""mass": 2, "data": {{ "note": "{lead} {word}" }},"#);
        desk.write("noted.json", DRIFT.replace(r#""mass": 2,"#, &keys));
        desk.ok(&format!("run noted.json --ticks 0 --save {word}.ljs"));
    }
    let said = desk.exits(1, "diff open.ljs shut.ljs").out;
    assert!(said.contains("é open\"") && said.contains("é shut\""), "{said}");
}

#[test]
fn inspect_seeks_to_any_tick_at_either_level() {
    let desk = Desk::new();
    for level in ["", "--full"] {
        for state in
            desk.ok(&format!("run pendulum.json --ticks 2000 --every 950 --record run.ljr {level} --json")).lines()
        {
            assert_eq!(desk.json(&format!("inspect run.ljr --tick {}", state["tick"])), state);
        }
        desk.ok("verify run.ljr");
    }
}

#[test]
fn a_damaged_replay_never_passes() {
    let desk = Desk::new();
    desk.ok("run playground.json --ticks 200 --record good.ljr");
    desk.ok("verify good.ljr");
    let good = desk.read("good.ljr");
    for place in (0..good.len()).step_by(good.len() / 40).chain([good.len() - 1]) {
        let mut bad = good.clone();
        bad[place] ^= 0x10;
        desk.write("bad.ljr", bad);
        for words in ["verify bad.ljr", "diff good.ljr bad.ljr"] {
            let said = Said::by(&mut desk.command(words));
            assert!((1..=3).contains(&said.code), "{words} with byte {place} changed: {}{}", said.out, said.err);
        }
    }
}

#[test]
fn a_damaged_snapshot_is_refused() {
    let desk = variants();
    let good = desk.read("base.ljs");
    for length in [0, 3, good.len() / 2, good.len() - 1] {
        desk.write("bad.ljs", &good[..length]);
        for words in ["inspect bad.ljs", "diff base.ljs bad.ljs", "run drift.json --ticks 1 --from bad.ljs"] {
            assert!(desk.exits(2, words).err.contains("bad.ljs"));
        }
    }
}

#[test]
fn a_cut_replay_still_gives_what_it_holds() {
    let desk = Desk::new();
    let states = desk.ok("run pendulum.json --ticks 3000 --every 500 --record run.ljr --json").lines();
    let whole = desk.read("run.ljr");
    desk.write("run.ljr", &whole[..whole.len() * 2 / 3]);
    assert_eq!(desk.json("inspect run.ljr --tick 500"), states[0]);
    let facts = desk.json("inspect run.ljr");
    assert_eq!(facts["ending"], "cut");
    assert!(desk.exits(2, "verify run.ljr").err.contains(&format!("tick {}", facts["last_tick"])));
}

#[test]
fn verify_searches_folders_takes_each_file_once_and_goes_on_past_a_bad_one() {
    let desk = variants();
    desk.write("all/notes.txt", "not a replay");
    desk.exits(4, "verify all");
    desk.write("all/deep/er/Z.LJR", desk.read("base.ljr"));
    assert_eq!(desk.json("verify all all/deep")["agreed"], 1);
    desk.write("all/broken.ljr", "not a replay");
    let summary = desk.exits(2, "verify missing all --json").last();
    assert_eq!(summary, json!({ "ok": false, "agreed": 1, "diverged": 0, "unchecked": 2 }));
}

#[test]
#[cfg(unix)]
fn a_pipe_is_refused_as_a_pipe_and_not_waited_for() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 5 --record run.ljr");
    desk.write("all/good.ljr", desk.read("run.ljr"));
    assert!(std::process::Command::new("mkfifo").arg(desk.path("all/pipe.ljr")).status().unwrap().success());
    for words in ["verify all", "diff run.ljr all/pipe.ljr", "inspect all/pipe.ljr"] {
        assert!(desk.exits(2, words).err.contains("this is a pipe"), "{words}");
    }
}
