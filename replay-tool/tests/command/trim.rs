//! Taking a state, some ticks or some objects out of a replay.

use lockjoint_netcode::replay::{Level, Recorder, Recording, Replay};
use lockjoint_sim::{Edit, Object, ObjectId, Property, Shape, Spawner, Vec3, World, fx, vec3};
use serde_json::json;

use crate::desk::{DRIFT, Desk, Said, named};

fn open(desk: &Desk, name: &str) -> Replay {
    Replay::open(desk.path(name)).unwrap()
}

/// Two balls drift, and one is changed at tick 300 in a way that no edit records.
fn record_unsound(desk: &Desk, name: &str, level: Level) {
    let (mut world, file) = (World::new(), std::fs::File::create(desk.path(name)).unwrap());
    let ball = |name, at| {
        Object::new(Shape::sphere(fx!(1))).dynamic().gravity_scale(fx!(0)).velocity(Vec3::X).named(name).at(at)
    };
    let [odd, _] = [ball("odd", Vec3::ZERO), ball("even", vec3!(0, 50, 0))].map(|ball| world.spawn(ball).unwrap());
    let mut recorder = Recorder::start(Recording::new(file).level(level), &world).unwrap();
    for tick in 0..2400 {
        if tick == 300 {
            world.set(odd, Property::Velocity(Vec3::Z)).unwrap();
        }
        world.step();
        recorder.record_tick(&[], &world).unwrap();
    }
    recorder.finish().unwrap();
}

#[test]
fn a_saved_tick_plays_on_as_the_run_did() {
    let desk = Desk::new();
    let end = desk.json("run playground.json --ticks 300 --record a.ljr");
    let middle = desk.json("inspect a.ljr --tick 120 --save a.ljs");
    assert_eq!(desk.json("run playground.json --ticks 180 --from a.ljs"), end);
    desk.ok("inspect a.ljr --tick 120 --save a.json");
    assert_eq!(named(&desk.json("run a.json --ticks 0"), "lamp")["position"], named(&middle, "lamp")["position"]);

    let before = desk.read("a.ljs");
    for words in
        ["a.ljr --save a.ljs", "a.ljr --tick 301 --save a.ljs", "a.ljr --tick 1 --save a.ljr", "a.ljs --save a.ljs"]
    {
        desk.exits(2, &format!("inspect {words}"));
    }
    assert_eq!((desk.read("a.ljs"), desk.exits(0, "verify a.ljr").err), (before, String::new()));
}

#[test]
fn any_ticks_of_a_session_keep_their_records_and_their_poses() {
    let desk = Desk::new();
    desk.ok("netsim drift.json --ticks 2300 --players 2 --outage 1@500-1500 --out s");
    let whole = open(&desk, "s/player-1.ljr");
    let gap = whole.resyncs().next().unwrap();
    for (from, to) in
        [(0, 2300), (1, 2), (130, 131), (77, 77), (128, 256), (333, 1919), (1920, 2001), (900, 2299), (3, 900)]
    {
        let said = desk.json(&format!("trim s/player-1.ljr --from {from} --to {to} --out s/part.ljr"));
        let (first, last) = (if from == 900 { gap.to } else { from }, if to == 900 { gap.from } else { to });
        assert_eq!(json!([said["first_tick"], said["last_tick"]]), json!([first, last]));
        assert!(desk.ok("verify s/part.ljr").out.contains("game logic checked"));
        let mut part = open(&desk, "s/part.ljr");
        let expected = whole.records_from(first).map(Result::unwrap).take_while(|record| record.tick() < last);
        assert!(part.records().map(Result::unwrap).eq(expected), "from {from} to {to}");
        assert_eq!(part.keyframes().last(), Some(last));
        let mut track = part.track();
        while let Some(record) = part.step().unwrap() {
            let track = track.as_mut().unwrap();
            track.seek(record.tick() + 1).unwrap();
            let off =
                part.world().objects().map(|it| (it.position() - track.object(it.id()).unwrap().position).length());
            assert!(off.max().unwrap() < fx!(0.01), "in state {} of {from} to {to}", track.tick());
        }
    }
}

#[test]
fn a_track_keeps_the_shapes_and_changes_of_the_ticks_that_are_copied() {
    let (desk, mut world, id) = (Desk::new(), World::new(), ObjectId::new(1));
    let hull = |size: u64| Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z * size as i32]).unwrap();
    let mut recorder =
        Recorder::start(Recording::new(std::fs::File::create(desk.path("a.ljr")).unwrap()), &world).unwrap();
    for tick in 0..600 {
        let edit = match tick {
            0 => Edit::Spawn(Spawner::SCENE, Object::new(hull(1)).into()),
            _ if tick % 50 == 0 => Edit::Set(id, Property::Shape(hull(tick / 50))),
            _ => Edit::Set(id, Property::Name(Some(format!("rock {}", tick / 7)))),
        };
        world.apply(&edit).unwrap();
        world.step();
        recorder.record_tick(&[edit], &world).unwrap();
    }
    recorder.finish().unwrap();
    desk.ok("trim a.ljr --from 170 --to 555 --out b.ljr");
    let (mut whole, mut track) = (open(&desk, "a.ljr"), open(&desk, "b.ljr").track().unwrap());
    for tick in 170..=555 {
        whole.seek(tick).and(track.seek(tick)).unwrap();
        assert_eq!(track.object(id), Some(&whole.world().object(id).unwrap().to_object()));
    }
}

#[test]
fn a_replay_that_is_cut_anywhere_is_mended_with_all_that_it_holds() {
    let desk = Desk::new();
    desk.ok("run lamp.json --ticks 500 --record a.ljr");
    let bytes = desk.read("a.ljr");
    let cuts = (0..bytes.len())
        .step_by(bytes.len() / 40)
        .filter_map(|cut| Some((cut, Replay::from_bytes(bytes[..cut].into()).ok()?)));
    for (cut, held) in cuts {
        desk.write("cut.ljr", &bytes[..cut]);
        assert!(desk.ok("trim cut.ljr --out whole.ljr").err.contains("cut short"));
        assert_eq!(desk.ok("verify whole.ljr --json").lines()[0]["last_tick"], held.summary().last_tick);
    }
}

#[test]
fn a_replay_that_is_damaged_anywhere_is_mended_with_as_much_as_is_whole() {
    let desk = Desk::new();
    desk.ok("run lamp.json --ticks 2000 --record a.ljr");
    let bytes = desk.read("a.ljr");
    for at in (bytes.len() / 4..bytes.len()).step_by(bytes.len() / 40) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x55;
        desk.write("bad.ljr", &damaged);
        desk.ok("trim bad.ljr --out whole.ljr");
        // Each chunk of ticks takes about the same room.
        let last = desk.ok("verify whole.ljr --json").lines()[0]["last_tick"].as_u64().unwrap();
        assert!(last + 400 >= (2000 * at / bytes.len()) as u64, "byte {at}: {last}");
    }
}

#[test]
fn a_sensor_keeps_what_passes_through_it_and_a_misspelt_name_is_refused() {
    let desk = Desk::new();
    let ball = |name, x| json!({ "name": name, "shape": { "type": "sphere", "radius": 0.2 }, "position": [x, 3, 0], "dynamic": true });
    let goal = json!({ "name": "goal", "shape": { "type": "box", "size": [1, 1, 1] }, "sensor": true });
    desk.write("goal.json", json!({ "objects": [goal, ball("in", 0), ball("wide", 9)] }).to_string().as_bytes());
    desk.ok("run goal.json --ticks 90 --record a.ljr");
    assert_eq!(desk.json("trim a.ljr --object goal --out b.ljr")["objects_kept"], 2);
    desk.ok("diff a.ljr a.ljr --object wide");
    assert!(desk.exits(2, "diff a.ljr a.ljr --object wdie").err.contains("`wdie`"));
}

#[test]
fn another_simulations_replay_is_only_mended() {
    let desk = Desk::new();
    desk.thaw("playground", "a.ljr");
    let bytes = desk.read("a.ljr");
    desk.write("cut.ljr", &bytes[..bytes.len() * 3 / 4]);
    desk.ok("trim cut.ljr --out whole.ljr");
    let [cut, whole] = ["cut.ljr", "whole.ljr"].map(|file| desk.json(&format!("inspect {file}")));
    assert_eq!(
        json!([cut["ending"], whole["ending"], whole["last_tick"]]),
        json!(["cut", "finished", cut["last_tick"]])
    );
    desk.exits(3, "trim a.ljr --from 5 --out whole.ljr");
}

#[test]
fn the_commands_that_a_failure_prints_cut_out_the_same_failure() {
    let desk = Desk::new();
    record_unsound(&desk, "-it's odd.ljr", Level::Edits);
    desk.exits(1, "netsim playground.json --ticks 700 --players 2 --fault 1@400:lamp --out s");
    for (file, cause, tick) in [("-it's odd.ljr", "physics", 300), ("s/player-1.ljr", "edit", 400)] {
        let verify = |file: &str, json: &str| Said::by(desk.command(&format!("verify {json} --")).arg(file));
        let report = &verify(file, "--json").lines()[0];
        for command in report["commands"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()) {
            assert!(verify(file, "").out.contains(command));
            let said = Said::by(desk.command("").args(&shlex::split(command).unwrap()[1..]));
            assert_eq!(said.code, 0, "{command}\n{}", said.err);
        }
        let out = format!("{}-at-{tick}", file.trim_start_matches("s/").trim_end_matches(".ljr"));
        let again = &verify(&format!("{out}.ljr"), "--json").lines()[0];
        assert_eq!(json!([again["divergence"]["cause"], again["divergence"]["tick"]]), json!([cause, tick]));
        assert_eq!(again["divergence"]["changes"], report["divergence"]["changes"]);
        assert_eq!(again["desync"], report["desync"]);
        assert!(again["first_tick"].as_u64() >= Some(tick - 180) && desk.path(&format!("{out}.html")).exists());
    }
}

#[test]
fn a_state_that_cannot_be_rebuilt_gives_way_to_the_keyframe_before_it() {
    let desk = Desk::new();
    record_unsound(&desk, "a.ljr", Level::Edits);
    assert!(desk.ok("trim a.ljr --from 1000 --to 1100 --out b.ljr").err.contains("it starts at tick 0"));
    assert_eq!(desk.json("trim a.ljr --from 1900 --out b.ljr")["first_tick"], 1900);
    assert!(desk.exits(1, "trim a.ljr --object odd --out b.ljr").err.contains("--to 300"));
    assert_eq!(desk.ok("verify b.ljr --json").lines()[0]["first_tick"], 1900);
}

#[test]
fn a_full_replays_fault_goes_with_the_object_that_has_it() {
    let desk = Desk::new();
    record_unsound(&desk, "a.ljr", Level::Full);
    for (name, code) in [("even", 0), ("odd", 1)] {
        assert_eq!(
            desk.json(&format!("trim a.ljr --from 290 --to 310 --object {name} --out b.ljr"))["objects_kept"],
            1
        );
        let report = &desk.exits(code, "verify b.ljr --json").lines()[0];
        assert_eq!(report["divergence"]["first"]["name"], json!((code == 1).then_some("odd")));
    }
}

#[test]
fn an_object_of_a_repaired_session_is_followed_through_the_repair() {
    let desk = Desk::new();
    desk.exits(1, "netsim playground.json --ticks 400 --players 2 --fault 1@100:lamp --out s");
    for (name, code) in [("1", 0), ("lamp", 1)] {
        let said = desk.json(&format!("trim s/player-1.ljr --from 50 --object {name} --out b.ljr"));
        assert!(said["objects_kept"].as_u64() < said["objects"].as_u64());
        desk.exits(code, "verify b.ljr");
        assert_eq!(desk.json(&format!("diff s/player-1.ljr b.ljr --object {name}"))["same"], true);
    }
}

#[test]
fn a_mistake_writes_nothing() {
    let desk = Desk::new();
    desk.ok("run drift.json --ticks 50 --record a.ljr");
    let before = (desk.list("."), desk.read("a.ljr"), desk.read("drift.json"));
    let mistakes = [
        ("--from 51 --out b.ljr", "there is no tick 51"),
        ("--from 9 --to 8 --out b.ljr", "--from is after --to"),
        ("--object bal --out b.ljr", "name or id `bal`"),
        ("--to 9 --out ./a.ljr", "would replace it"),
        ("--out drift.json", "this is a scene"),
    ];
    for (words, reason) in mistakes {
        let said = desk.exits(2, &format!("trim a.ljr {words}")).err;
        assert!(said.contains(reason), "{said}");
    }
    assert_eq!((desk.list("."), desk.read("a.ljr"), desk.read("drift.json")), before);
}

#[test]
fn inspect_and_diff_show_only_the_objects_that_are_asked_for() {
    let desk = Desk::new();
    let with = |events: &str| DRIFT.replace(r#""events": []"#, &format!(r#""events": [{events}]"#));
    let kick = |tick, object| format!(r#"{{ "tick": {tick}, "object": "{object}", "impulse": [1, 1, 1] }}"#);
    desk.write("b.json", with(&format!("{}, {}", kick(10, "ball"), kick(30, "drawer"))));
    desk.ok("run drift.json --ticks 50 --record a.ljr --save a.ljs");
    desk.ok("run b.json --ticks 50 --record b.ljr --save b.ljs");
    let names = |list: &serde_json::Value| {
        let mut names =
            Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_string()));
        names.dedup();
        names.join(" ")
    };
    assert_eq!(names(&desk.json("inspect a.ljr --tick 7 --object 3 --object post")["objects"]), "post drawer");
    assert!(!desk.ok("inspect a.ljs --object ball").out.contains("drawer"));

    for (files, object, at) in
        [("a.ljr b.ljr", "ball", None), ("a.ljr b.ljr", "drawer", Some(31)), ("a.ljs b.ljs", "ball", None)]
    {
        let found = desk.exits(1, &format!("diff {files} --object {object} --json")).last();
        assert_eq!((names(&found["changes"]), found["changes_at"].as_u64()), (object.into(), at));
    }
    assert_eq!(desk.json("diff a.ljr b.ljr --object post")["others_part"], 10);
    desk.ok("diff a.ljs b.ljs --object post");
    for words in ["diff a.ljr b.ljr", "diff a.ljs b.ljs", "inspect a.ljr --tick 3", "inspect a.ljs"] {
        assert!(desk.exits(2, &format!("{words} --object bal")).err.contains("`bal`"), "{words}");
    }
}
