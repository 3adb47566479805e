//! `upgrade`, on copies of real files. The ignored tests build simulation 1 from Git history: `.ci/upgrade` runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use lockjoint_netcode::replay::Replay;
use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Geometry, Pose, Shape, Vec3, World, fx, vec3};
use serde_json::json;

use crate::desk::{Desk, Said, fixtures_folder};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixtures_folder().join(format!("{name}.frozen"))).unwrap()
}

fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("engines")
}

#[track_caller]
fn upgrade(desk: &Desk, code: i32, words: &str) -> Said {
    let said = Said::by(desk.command(&format!("upgrade {words} --cache")).arg(cache()));
    assert_eq!(said.code, code, "{}{}", said.out, said.err);
    said
}

#[test]
fn replays_that_need_no_upgrade_or_cannot_have_one_build_nothing() {
    let desk = Desk::new();
    let names = ["simulation-1/gate-full", "simulation-1/edits-upgraded", "format-1/replay-inputs"];
    names.iter().for_each(|name| desk.write(&format!("kept/{name}.ljr"), fixture(name)));
    desk.ok("run drift.json --ticks 5 --record kept/new.ljr");
    let said = desk.exits(3, "upgrade kept --cache cache --json");
    assert_eq!(said.last(), json!({ "changed": 0, "unchanged": 3, "refused": 1, "written": true }));
    assert!(said.err.contains("replay-inputs.ljr: it holds only inputs"), "{}", said.err);
    assert!(names.iter().all(|name| desk.read(&format!("kept/{name}.ljr")) == fixture(name)));
    assert!(!desk.path("cache").exists());
}

#[test]
#[ignore = "needs Git"]
fn without_the_history_or_the_tools_it_says_what_to_do_and_changes_nothing() {
    let desk = Desk::new();
    desk.thaw("yard", "old.ljr");
    assert!(Command::new("git").args(["init", "--quiet"]).arg(desk.path("shallow")).status().unwrap().success());
    for repository in ["shallow", "missing"] {
        let said = desk.exits(2, &format!("upgrade old.ljr --cache cache --repository {repository}")).err;
        assert!(said.contains("git fetch --unshallow") && said.contains("give --repository"), "{said}");
    }
    let said = Said::by(desk.command("upgrade old.ljr --cache cache").env("PATH", desk.path("missing")));
    assert!(said.code == 2 && said.err.contains("needs Git and Rust"), "{}", said.err);
    assert!(desk.read("old.ljr") == fixture("simulation-1/yard") && desk.list("cache").is_empty());
}

/// A point that is far from the shape's origin, and not outside its reach.
fn point_of(shape: &Shape) -> Vec3 {
    match shape.geometry() {
        Geometry::Cuboid { size, .. } => size / 2,
        Geometry::Sphere { radius, .. } => Vec3::X * radius,
        Geometry::Capsule { height, .. } | Geometry::Cylinder { height, .. } => Vec3::Y * (height / 2),
        Geometry::Hull(hull) => hull.vertices()[0],
        _ => vec3!(0.3, 0.3, 0),
    }
}

/// Holds the track to every state that simulation 1 itself gives.
fn assert_shows_every_tick(path: &Path) {
    let engine = fs::read_dir(cache()).unwrap().map(|entry| entry.unwrap().path()).find(|path| path.is_file());
    let (output, replay) = (Command::new(engine.unwrap()).arg(path).output().unwrap(), Replay::open(path).unwrap());
    let (mut rest, mut state, mut track, mut ticks) =
        (&output.stdout[..], World::new().save(), replay.track().unwrap(), 0);
    while let Some((words, after)) = rest.split_first_chunk::<16>() {
        let delta;
        (delta, rest) = after.split_at(u64::from_le_bytes(*words.last_chunk().unwrap()) as usize);
        (state, ticks) = (state.apply_delta(delta).unwrap(), ticks + 1);
        if replay.resyncs().any(|resync| resync.to == state.tick()) {
            continue;
        }
        track.seek(state.tick()).unwrap();
        assert!(track.objects().map(|(id, it)| (id, &it.shape)).eq(state.objects().map(|it| (it.id(), it.shape()))));
        for ((_, shown), object) in track.objects().zip(state.objects()) {
            let [a, b] = [Pose::new(shown.position, shown.rotation), object.pose()]
                .map(|it| it.transform(point_of(object.shape())));
            assert!((a - b).length() <= fx!(0.01), "{}: object {} at tick {ticks}", path.display(), object.id());
        }
    }
    assert_eq!(ticks, replay.summary().ticks);
}

#[test]
#[ignore = "builds simulation 1"]
fn a_folder_keeps_its_bytes_and_gains_every_tick() {
    let desk = Desk::new();
    let names = ["playground", "ragdoll", "repaired", "yard"].map(|name| format!("simulation-1/{name}"));
    let names = Vec::from_iter(names.into_iter().chain(["format-1/replay-edits".into()]));
    let file = |name: &str| format!("kept/{name}.ljr");
    names.iter().for_each(|name| desk.write(&file(name), fixture(name)));
    assert_eq!(upgrade(&desk, 0, "kept --json").last()["changed"], 5);
    for name in &names {
        let (old, new) = (fixture(name), desk.read(&file(name)));
        assert!(new.starts_with(&old) && new.len() <= 4 * old.len(), "{name}");
        assert_shows_every_tick(&desk.path(&file(name)));
        let ticks = Replay::from_bytes(new).unwrap().summary().ticks;
        assert!(desk.json(&format!("view {} --out page.html", file(name)))["states"].as_u64() > Some(ticks));
    }
    assert_eq!(upgrade(&desk, 0, "kept --json").last()["unchanged"], 5);
}

#[test]
#[ignore = "builds simulation 1"]
fn a_cut_replay_gains_what_it_holds_and_one_that_fails_its_hashes_is_left_alone() {
    let (desk, match_) = (Desk::new(), fixture("simulation-1/playground"));
    // The offset of the nth chunk of ticks.
    let ticks_at = |file: &[u8], nth| {
        let next = |&at: &usize| Some(at + 31 + u32::from_le_bytes(*file.get(at + 11..)?.first_chunk()?) as usize);
        std::iter::successors(Some(8), next).filter(|&at| file[at] == 3).nth(nth).unwrap()
    };
    let [yard, ragdoll] = ["simulation-1/yard", "simulation-1/ragdoll"].map(fixture);
    let spliced = [&yard[..ticks_at(&yard, 0)], &ragdoll[ticks_at(&ragdoll, 0)..ticks_at(&ragdoll, 1)]].concat();
    let mut damaged = yard.clone();
    damaged[ticks_at(&yard, 1) + 40] ^= 1;
    let cut = ticks_at(&match_, 2);
    desk.write("kept/cut.ljr", &match_[..cut + 99]);
    desk.write("kept/damaged.ljr", &damaged);
    desk.write("kept/spliced.ljr", &spliced);

    let said = upgrade(&desk, 1, "kept");
    assert!(said.out.contains("1 replay upgraded, 0 unchanged, 2 refused"), "{}", said.out);
    assert!(said.err.contains("tick 0 does not play") && said.err.contains("fails its checksum"), "{}", said.err);
    assert!(desk.read("kept/damaged.ljr") == damaged && desk.read("kept/spliced.ljr") == spliced);
    let new = desk.read("kept/cut.ljr");
    assert!(new.starts_with(&match_[..cut]) && new.ends_with(&match_[cut..cut + 99]) && desk.list("kept").len() == 3);
    assert_shows_every_tick(&desk.path("kept/cut.ljr"));
}
