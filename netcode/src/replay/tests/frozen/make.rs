//! How the frozen files were made.

use std::fs::File;
use std::io::Write;

use lockjoint_sim::{Joint, Object, Shape, World, fx, vec3};

use super::script::{self, CRATE, FIRST_TICK, GAP, REPAIR_TICK};
use super::{REPLAYS, SNAPSHOT, furnished, path};
use crate::log::History;
use crate::player::PlayerId;
use crate::replay::{Buffer, GameId, Level, Origin, RecordedBy, Recorder, Recording};
use crate::rules::State;

/// It has sleepers, contacts, a touch that has just begun, a joint that has just broken, and loads for the next step.
fn start() -> World {
    let mut world = furnished();
    (1..FIRST_TICK).for_each(|_| world.step());
    let mut fragile = Joint::weld();
    fragile.break_force = Some(fx!(1));
    world.spawn(Object::new(Shape::sphere(fx!(1))).at(vec3!(-9, 5, 0)).joint(fragile)).unwrap();
    world.spawn(Object::new(Shape::sphere(fx!(1))).at(vec3!(-19, 1, 0)).dynamic()).unwrap();
    world.step();
    world.apply_force(CRATE, vec3!(1, 0, 0)).unwrap();
    world.apply_torque(CRATE, vec3!(0, 1, 0)).unwrap();
    assert!(world.objects().any(|object| object.is_asleep()));
    world
}

fn record(level: Level) -> Vec<u8> {
    let (mut world, file, mut history) = (start(), Buffer::new(), History::new(FIRST_TICK));
    let state = |world: &World| State { world: world.save(), game: script::game(world.tick()) };
    let origin = Origin {
        tick_rate: 20,
        session: Some(0x0123_4567_89ab_cdef),
        recorded_by: RecordedBy::Client,
        players: vec![PlayerId::new(0), PlayerId::new(5)],
        game: Some(GameId { id: "frozen".into(), rules_version: 3 }),
        config: b"config".to_vec(),
    };
    let recording = Recording::new(file.clone()).level(level).metadata("map", "Tür");
    let mut recorder = Recorder::start_at(recording, origin, &state(&world)).unwrap();
    for tick in script::ticks() {
        if tick == REPAIR_TICK {
            recorder.record_host_check(history.issue(1).unwrap()).unwrap();
            world.apply_impulse(CRATE, vec3!(0, 0, 1)).unwrap();
            recorder.record_repair(&state(&world)).unwrap();
        }
        if tick == GAP[1] {
            (GAP[0]..GAP[1]).for_each(|_| world.step());
            recorder.record_reconnect(&state(&world)).unwrap();
        }
        let edits = script::edits(tick);
        edits.iter().for_each(|edit| drop(world.apply(edit).unwrap()));
        world.step();
        history.push(state(&world).hashes());
        recorder.record(&script::entry(tick), &edits, &state(&world)).unwrap();
    }
    recorder.finish().unwrap();
    file.bytes()
}

/// It never replaces a file.
#[test]
#[ignore = "the files are frozen"]
fn write_those_that_are_missing() {
    let replays = REPLAYS.map(|(level, frozen)| (frozen.name, record(level)));
    for (name, bytes) in replays.into_iter().chain([(SNAPSHOT.name, start().save().to_bytes())]) {
        if !path(name).exists() {
            File::create_new(path(name)).and_then(|mut file| file.write_all(&bytes)).unwrap();
        }
    }
}
