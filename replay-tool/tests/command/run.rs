//! `run`, `synctest` and `bench`.

mod overwriting;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::desk::{DRIFT, Desk, Said, assert_near, highest, joint_positions, named, number};

/// A weightless scene of one box named "it".
fn lone_box(keys: &str) -> String {
    let shape = r#""shape": { "type": "box", "size": [1, 2, 0.05] }, "mass": 20"#;
    format!(r#"{{ "world": {{ "gravity": [0, 0, 0] }}, "objects": [{{ "name": "it", {shape}, {keys} }}] }}"#)
}

#[test]
fn the_output_reads_well() {
    insta::assert_snapshot!(Desk::new().transcript(&[
        "run drift.json --ticks 96 --every 64 --save end.ljs --record run.ljr",
        "run drift.json --ticks 1 --json",
        "synctest drift.json --ticks 20",
        "synctest drift.json --ticks 20 --depth 2 --json",
    ]));
}

#[test]
fn states_are_printed_for_each_multiple_and_for_the_last_tick_once() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 7 --save seven.ljs");
    let cases: [(&str, &[u64]); 5] = [
        ("--ticks 0", &[0]),
        ("--ticks 9", &[9]),
        ("--ticks 10 --every 4", &[4, 8, 10]),
        ("--ticks 8 --every 4", &[4, 8]),
        ("--ticks 6 --every 4 --from seven.ljs", &[8, 12, 13]),
    ];
    for (words, wanted) in cases {
        let states = desk.ok(&format!("run drift.json {words} --json")).lines();
        assert_eq!(states.iter().map(|state| state["tick"].as_u64().unwrap()).collect::<Vec<_>>(), wanted, "{words}");
    }
}

#[test]
fn json_numbers_keep_bits_that_a_double_would_lose() {
    let desk = Desk::new();
    desk.write("far.json", lone_box(r#""dynamic": true, "position": [999999999.0000000002, 0.1, 0]"#));
    assert!(desk.ok("run far.json --ticks 0 --json").out.contains("[999999999.0000000002,0.1,0]"));
}

#[test]
fn a_wrong_joint_is_refused_with_its_reason() {
    let desk = Desk::new();
    let cases = [
        (r#""hindge""#, "hinge"),
        (r#""hinge", "min": 10, "max": 5"#, "`min`"),
        (r#""hinge", "motor": { "speed": 1, "target": 1 }"#, "`target`"),
        (r#""hinge", "to": "nobody""#, "`nobody`"),
        (r#""hinge", "achnor": [0, 0, 0]"#, "`anchor`"),
    ];
    for (joint, word) in cases {
        desk.write("wrong.json", lone_box(&format!(r#""joint": {{ "type": {joint} }}"#)));
        let Said { out, err, .. } = desk.exits(2, "run wrong.json --ticks 1");
        assert!(out.is_empty() && err.contains(word) && err.contains("wrong.json:1:"), "{err}");
    }
}

#[test]
fn the_order_of_objects_in_the_file_changes_no_bit() {
    let desk = Desk::new();
    desk.ok("run playground.json --ticks 0 --save with-ids.json");
    let text = String::from_utf8(desk.read("with-ids.json")).unwrap();
    let objects: Vec<_> =
        text.lines().rev().filter(|line| line.contains("\"id\"")).map(|line| line.trim_end_matches(',')).collect();
    desk.write("reversed.json", format!(r#"{{ "objects": [{}] }}"#, objects.join(",")));
    assert_eq!(desk.json("run reversed.json --ticks 200"), desk.json("run with-ids.json --ticks 200"));
}

#[test]
fn the_hash_sees_two_bodies_swapped() {
    let desk = Desk::new();
    let [a, b] = [5, -5].map(|x| {
        let ball = |x| json!({ "shape": { "type": "sphere", "radius": 1 }, "position": [x, 0, 0], "dynamic": true });
        desk.write("pair.json", json!({ "objects": [ball(x), ball(-x)] }).to_string());
        desk.json("run pair.json --ticks 1")["hash"].clone()
    });
    assert_ne!(a, b);
}

#[test]
fn the_scalar_path_gives_the_same_bits() {
    let desk = Desk::new();
    let scalar = |words| Said::by(desk.command(words).env("LOCKJOINT_SIMD", "scalar")).last();
    assert_eq!(scalar("bench drift.json --json")["simd"], "scalar");
    assert_eq!(scalar("run playground.json --ticks 400 --json"), desk.json("run playground.json --ticks 400"));
}

#[test]
fn a_snapshot_resumes_exactly() {
    let desk = Desk::new();
    let whole = desk.json("run playground.json --ticks 300");
    for tick in [1, 37, 150, 151, 260] {
        desk.ok(&format!("run playground.json --ticks {tick} --save state.ljs"));
        assert_eq!(desk.json(&format!("run playground.json --ticks {} --from state.ljs", 300 - tick)), whole);
    }
}

#[test]
fn saved_properties_rebuild_the_same_joint_with_the_same_zero() {
    let desk = Desk::new();
    let swinging = r#""position": [0.5, 0, 0], "angular_velocity": [0, 60, 0], "velocity": [0, 0, -0.523599]"#;
    let hinge = r#""joint": { "type": "hinge", "anchor": [-0.5, 0, 0], "min": 0, "max": 100 }"#;
    desk.write("door.json", lone_box(&format!("{swinging}, {hinge}")));
    let before = number(&named(&desk.json("run door.json --ticks 60 --save saved.json"), "it")["joint_position"]);
    assert_near(before, 60.0, 1.0);
    let swing = joint_positions(&desk.track("saved.json", 120, "it"));
    assert_near(swing[0], before + 1.0, 0.1);
    assert_near(highest(&swing), 100.0, 1.0);
}

#[test]
fn properties_carry_a_joint_bit_for_bit_past_a_whole_turn() {
    let desk = Desk::new();
    let hinge = r#"{ "type": "hinge", "axis": [1, 2, 3], "max": 720, "motor": { "speed": 225 } }"#;
    desk.write("mill.json", lone_box(&format!(r#""rotation": [10, 20, 30], "joint": {hinge}"#)));
    let angle = |words| named(&desk.json(words), "it")["joint_position"].clone();
    let saved = angle("run mill.json --ticks 120 --save first.json");
    assert_near(number(&saved), 450.0, 2.0);
    assert_eq!(angle("run first.json --ticks 0 --save second.json"), saved);
    assert_eq!(desk.read("first.json"), desk.read("second.json"));
    assert_eq!(serde_json::from_slice::<Value>(&desk.read("first.json")).unwrap()["objects"][0]["joint"]["turns"], 1);
}

#[test]
fn a_run_that_fails_leaves_older_files_as_they_were() {
    let desk = Desk::new();
    desk.write("out/run.ljs", "precious");
    desk.exits(2, "run drift.json --ticks 5 --save out/run.ljs --record missing/run.ljr");
    desk.exits(2, "run drift.json --ticks 5 --record drift.json");
    assert_eq!((desk.read("out/run.ljs"), desk.list("out")), (b"precious".into(), vec!["run.ljs".into()]));
    assert_eq!(desk.read("drift.json"), DRIFT.as_bytes());
}

#[test]
#[cfg(unix)]
fn a_file_that_is_replaced_keeps_its_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    desk.write("private.ljr", "");
    fs::set_permissions(desk.path("private.ljr"), Permissions::from_mode(0o600)).unwrap();
    desk.ok("run drift.json --ticks 5 --record private.ljr");
    assert_eq!(fs::metadata(desk.path("private.ljr")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_reader_that_stops_early_still_gets_its_files() {
    let desk = Desk::new();
    let mut command = desk.command("run drift.json --ticks 5000 --every 1 --json --save end.ljs");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(desk.json("inspect end.ljs")["tick"], 5000);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let desk = Desk::new();
    desk.write("odd.json", DRIFT.replace("ball", "\\u001b[2Jball"));
    let table = desk.ok("run odd.json --ticks 1").out;
    assert!(table.contains("[2Jball") && !table.contains('\u{1b}'), "{table:?}");
    assert_eq!(desk.json("run odd.json --ticks 1")["objects"][1]["name"], "\u{1b}[2Jball");
}

#[test]
fn bench_gives_every_figure() {
    let desk = Desk::new();
    let figures = desk.json("bench gate.json");
    for key in ["step_ms", "save_ms", "restore_ms", "hash_ms", "full_frame_ms", "corrected_frame_ms"] {
        assert!(figures[key].is_number(), "{key} in {figures}");
    }
    let [median, mean, worst] = ["step_ms", "mean_step_ms", "worst_step_ms"].map(|key| figures[key].as_f64().unwrap());
    assert!(0.0 < mean && mean <= worst && median <= worst, "{figures}");
    let text = desk.ok("bench gate.json").out;
    assert!(text.contains("mean step") && text.contains("worst step"), "{text}");
    desk.ok("run gate.json --ticks 420 --save end.ljs");
    assert_eq!(figures["snapshot_bytes"], desk.read("end.ljs").len());
}

#[test]
fn bench_runs_on_the_threads_asked_for() {
    let desk = Desk::new();
    let (one, three) = (desk.json("bench gate.json"), desk.json("bench gate.json --threads 3"));
    assert_eq!((&one["threads"], &three["threads"]), (&json!(1), &json!(3)));
    assert_eq!(one["snapshot_bytes"], three["snapshot_bytes"]);
    for wrong in ["0", "257", "many"] {
        assert!(desk.exits(2, &format!("bench gate.json --threads {wrong}")).err.contains("--threads"));
    }
}
