//! Which files a command may replace, and what it keeps when it fails.

use crate::desk::{DRIFT, Desk};

/// Each writer, with `FILE` for the file, and the file of that kind in `stocked`.
const WRITERS: [(&str, &str); 4] = [
    ("run drift.json --ticks 3 --record FILE", "old.ljr"),
    ("run drift.json --ticks 3 --save FILE", "old.ljs"),
    ("view good.ljr --out FILE", "old.html"),
    ("verify good.ljr --junit FILE", "old.xml"),
];

fn stocked() -> Desk {
    let desk = Desk::new();
    desk.ok("run gate.json --ticks 5 --record good.ljr --save old.json");
    desk.ok("run gate.json --ticks 9 --record old.ljr --save old.ljs");
    desk.ok("view old.ljr --out old.html");
    desk.ok("verify old.ljr --junit old.xml");
    desk
}

#[track_caller]
fn assert_refused(desk: &Desk, words: &str, file: &str) {
    let before = (desk.read(file), desk.list("."));
    let said = desk.exits(2, words);
    assert!(said.err.contains("would replace it"), "{words}: {}", said.err);
    assert!((desk.read(file), desk.list(".")) == before, "{words}");
}

#[test]
fn each_writer_replaces_its_own_kind_and_no_other() {
    let desk = stocked();
    let theirs = [
        ("notes.txt", "to do"),
        ("package.json", r#"{ "name": "game" }"#),
        ("pom.xml", "<?xml version=\"1.0\"?>\n<project/>"),
        ("index.html", "\u{feff}\n<!doctype html><title>My game</title>"),
        ("home.html", "---\nlayout: home\n---\n<h1>My game</h1>"),
        ("notes.xml", "to do"),
        ("empty.lua", ""),
    ];
    theirs.iter().for_each(|(name, text)| desk.write(name, text));
    desk.write("replay.json", desk.read("old.ljr"));
    let files = theirs.map(|(name, _)| name).into_iter().chain(["yard.obj", "door.lua"]);
    for file in files.chain(WRITERS.map(|(_, own)| own)) {
        for (words, _) in WRITERS.iter().filter(|(_, own)| *own != file) {
            assert_refused(&desk, &words.replace("FILE", file), file);
        }
    }
    assert_refused(&desk, "run drift.json --ticks 3 --save replay.json", "replay.json");
    desk.write("scene.ljr", format!("// A comment.\n{DRIFT}"));
    assert_refused(&desk, "run drift.json --ticks 3 --record scene.ljr", "scene.ljr");

    for (words, own) in WRITERS.into_iter().chain([("run drift.json --ticks 3 --save FILE", "old.json")]) {
        let before = desk.read(own);
        desk.ok(&words.replace("FILE", own));
        assert_ne!(desk.read(own), before);
        desk.write("tmp.x81Kq", "");
        desk.ok(&words.replace("FILE", "tmp.x81Kq"));
    }
}

#[test]
fn a_session_is_refused_before_it_is_played_if_its_replay_has_no_place() {
    let desk = stocked();
    desk.write("s/player-1.ljr", desk.read("old.ljs"));
    assert_refused(&desk, "netsim drift.json --ticks 4000000000 --players 2 --out s", "s/player-1.ljr");
    assert_eq!(desk.list("s"), ["player-1.ljr"]);
    #[cfg(feature = "quic")]
    assert_refused(&desk, "host yard.json --bot --ticks 30 --record yard.obj", "yard.obj");
}

#[test]
fn a_replay_that_is_damaged_or_left_in_git_lfs_can_be_recorded_again() {
    let desk = Desk::new();
    for old in [&b"version https://git-lfs.github.com/spec/v1\n"[..], b"\x89LJR\n\x1a\n", b"\x89L"] {
        desk.write("run.ljr", old);
        desk.ok("run drift.json --ticks 3 --record run.ljr");
        desk.ok("verify run.ljr");
    }
}

#[test]
#[cfg(unix)]
fn a_run_replaces_nothing_that_it_read_under_any_name() {
    let desk = stocked();
    let cases = [
        ("old.json", "json", "run old.json --ticks 3 --save"),
        ("old.ljs", "ljs", "run gate.json --ticks 3 --from old.ljs --save"),
        ("yard.obj", "ljr", "run yard.json --ticks 3 --record"),
    ];
    for (file, ending, words) in cases {
        let [soft, hard] = ["soft", "hard"].map(|link| format!("{link}.{ending}"));
        std::os::unix::fs::symlink(file, desk.path(&soft)).unwrap();
        assert_refused(&desk, &format!("{words} {soft}"), file);
        std::fs::hard_link(desk.path(file), desk.path(&hard)).unwrap();
        [&format!("./{file}"), &hard].iter().for_each(|name| assert_refused(&desk, &format!("{words} {name}"), file));
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("run", desk.path("latest")).unwrap();
    desk.exits(2, "run drift.json --ticks 3 --record latest --save run");
    desk.ok("run drift.json --ticks 3 --record latest");
    assert!(desk.path("latest").is_symlink() && desk.json("inspect run")["last_tick"] == 3);
}

#[test]
#[cfg(feature = "lua")]
fn a_run_that_fails_keeps_the_ticks_before_and_says_where() {
    let desk = Desk::new();
    let script = r#""script": "local n = 0 require('self'):on_tick(function() n += 1 assert(n < 50) end)","#;
    desk.write("brittle.json", DRIFT.replace(r#""mass": 2,"#, script));
    desk.write("out/run.ljr", "");
    let said = desk.exits(2, "run brittle.json --ticks 99 --record out/run.ljr");
    let kept = desk.list("out").remove(0);
    assert!(kept.starts_with(".lockjoint-run.ljr-") && said.err.contains(&kept), "{}", said.err);
    desk.ok("run drift.json --ticks 5 --record out/run.ljr");
    assert_eq!(desk.json(&format!("inspect out/{kept}"))["last_tick"], 49);
}

#[test]
fn the_longest_name_can_be_written_and_a_folders_cannot() {
    let desk = Desk::new();
    desk.exits(2, "run drift.json --ticks 1 --record new/");
    desk.ok(&format!("run drift.json --ticks 1 --record x{}.ljr", "é".repeat(125)));
}
