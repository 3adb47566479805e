//! Help, and what a wrong command line is told.

use crate::desk::{DRIFT, Desk, Said};

#[test]
fn help_reads_well() {
    insta::assert_snapshot!(Desk::new().transcript(&["--help", "run --help", "netsim --help"]));
}

#[test]
fn a_mistake_is_told_what_to_do_instead() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 1 --record run.ljr --save run.ljs");
    desk.write("typo.json", r#"{ "objects": [{ "postion": [0, 1, 0] }] }"#);
    insta::assert_snapshot!(desk.transcript(&[
        "run typo.json --ticks 1",
        "run run.ljr --ticks 1",
        "run drift.json --ticks 1 --from run.ljr",
        "run drift.json --ticks 1 --every 0",
        "verify drift.json",
        "diff run.ljr run.ljs",
        "inspect drift.json",
        "inspect run.ljs --tick 5",
        "netsim drift.json --ticks 9 --players 2 --out s --loss 101",
        "netsim drift.json --ticks 9 --players 2 --out s --fault ball",
        "netsim drift.json --ticks 9 --players 2 --out s --fault 2@1:ball",
        "netsim drift.json --ticks 9 --players 2 --out s --fault 1@9:ball",
        "netsim drift.json --ticks 9 --players 2 --out s --fault 1@1:lamp",
    ]));
    assert!(!desk.path("s").exists());
}

#[test]
fn a_missing_file_is_named() {
    let desk = Desk::new();
    for words in ["run gone --ticks 1", "bench gone", "verify gone", "inspect gone", "diff gone gone"] {
        assert!(desk.exits(2, words).err.contains("gone"), "{words}");
    }
}

#[test]
fn a_mistyped_simd_setting_is_refused() {
    let desk = Desk::new();
    assert_eq!(Said::by(desk.command("run drift.json --ticks 1").env("LOCKJOINT_SIMD", "scaler")).code, 2);
}

#[test]
fn warnings_stay_out_of_the_json() {
    let desk = Desk::new();
    desk.write("flat.json", DRIFT.replace(r#""slider""#, r#""slider", "axis": [0, 0, 0]"#));
    let said = desk.ok("run flat.json --ticks 1 --json");
    assert_eq!(said.lines().len(), 1);
    assert!(said.err.starts_with("warning: ") && said.err.contains("flat.json:6:"), "{}", said.err);
}
