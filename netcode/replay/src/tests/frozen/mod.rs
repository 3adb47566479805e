//! Files of format 1 must open whole for ever. If one of these tests fails, mend the reader and not the test.
//!
//! Nothing here depends on a value that the present simulation computes, so a new simulation version changes nothing.

mod game;
mod script;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lockjoint_rules::bytes::{decode, encode};
use lockjoint_rules::log::hash_bytes;
use lockjoint_sim::scene::Scene;
use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Edit, Object, Quat, Snapshot, TouchKind, Vec3, World, fx, vec3};

use self::game::{Builder, every_edit};
use self::script::{FIRST_TICK, GAP, LAST_TICK, REPAIR_TICK, SENSOR};
use super::track::assert_shows;
use crate::audit::Audit;
use crate::cursor::Cursor;
use crate::{Buffer, Ending, Level, RecordedBy, Recording, Replay, ReplayError, ResyncKind};

#[derive(Clone, Copy)]
struct Frozen {
    name: &'static str,
    /// The XXH3 of the file, and [`motion`] over the states that it stores, as they were read when it was made.
    pins: [u64; 2],
}

const SNAPSHOT: Frozen = Frozen { name: "snapshot.frozen", pins: [0xc31cdca38ef485f1, 0x158e62dad9a5ff33] };
const DELTA: Frozen = Frozen { name: "delta.frozen", pins: [0x384204c261ae72db, 0x632fd5e34af7f7f4] };
const COMMANDS: Frozen = Frozen { name: "replay-commands.frozen", pins: [0x9bebc6bc4b47776c, 0x5b3e55887486910a] };
const SCENE: Frozen = Frozen { name: "scene.json", pins: [0x7a62b1de125a5954, 0x465ae6690d24fc85] };
const REPLAYS: [(Level, Frozen); 3] = [
    (Level::Inputs, Frozen { name: "replay-inputs.frozen", pins: [0x2015d7e3a12ac9dd, 0xa9f7844f24127ba1] }),
    (Level::Edits, Frozen { name: "replay-edits.frozen", pins: [0x1ff77e306e782973, 0xa9f7844f24127ba1] }),
    (Level::Full, Frozen { name: "replay-full.frozen", pins: [0x5213ce1756150934, 0xaf9fd8a9fe5caa5f] }),
];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1").join(name)
}

impl Frozen {
    fn read(&self) -> Vec<u8> {
        std::fs::read(path(self.name)).unwrap()
    }

    /// What is wrong, if the file or what was read from it has changed.
    fn check(&self, motion: u64) -> Option<String> {
        let pins @ [file, _] = [hash_bytes(&self.read()), motion];
        (pins != self.pins).then(|| format!("{} gives pins: [{file:#018x}, {motion:#018x}]", self.name))
    }
}

/// A hash of the raw bits of every object's motion, which owes nothing to any format.
fn motion(earlier: u64, world: &World) -> u64 {
    let mut words = vec![earlier, world.tick()];
    for object in world.objects() {
        let (Quat { x, y, z, w, .. }, id) = (object.rotation(), object.id().get());
        let vectors = [object.position(), object.velocity(), object.angular_velocity()].map(Vec3::to_array);
        let numbers = vectors.into_iter().flatten().chain([x, y, z, w]);
        words.extend(numbers.map(|number| number.to_bits() as u64).chain([id]));
    }
    hash_bytes(&Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes)))
}

fn furnished() -> World {
    let mut world = World::with_settings(script::settings()).unwrap();
    script::cast().into_iter().for_each(|object| _ = world.spawn(object).unwrap());
    world.apply(&script::furnish()).unwrap();
    world
}

#[track_caller]
fn assert_is_the_start(world: &World) {
    let unmoved = |object: Object| {
        object.at(Vec3::ZERO).rotated(Quat::IDENTITY).velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO)
    };
    for wanted in furnished().objects() {
        assert_eq!(unmoved(world.object(wanted.id()).unwrap().to_object()), unmoved(wanted.to_object()));
    }
    assert_eq!((world.tick(), world.settings(), world.len()), (FIRST_TICK, script::settings(), 18));
    assert_eq!((world.broken_joints().len(), world.sensed(SENSOR)), (1, &[script::CRATE][..]));
    assert!(!world.touches().is_empty());
}

#[test]
fn the_snapshot_opens_whole() {
    let mut world = World::from(&Snapshot::from_bytes(&SNAPSHOT.read()).unwrap());
    assert_is_the_start(&world);
    assert_eq!(SNAPSHOT.check(motion(0, &world)), None);
    world.step();
    assert_eq!(world.hash(), world.hash_from_scratch());
}

#[test]
fn the_delta_applies_to_the_snapshot() {
    let base = Snapshot::from_bytes(&SNAPSHOT.read()).unwrap();
    let (world, mut wanted) = (World::from(&base.apply_delta(&DELTA.read()).unwrap()), World::from(&base));
    wanted.apply(&script::later()).unwrap();
    assert!(world.objects().map(|it| (it.id(), it.shape())).eq(wanted.objects().map(|it| (it.id(), it.shape()))));
    let kinds = BTreeSet::from_iter(world.touches().iter().map(|touch| touch.kind));
    assert!(kinds.into_iter().eq([TouchKind::Began, TouchKind::Ended, TouchKind::Entered, TouchKind::Left]));
    let began = world.touches()[1];
    assert_eq!((began.point, began.normal, began.impulse), (vec3!(4, 0, 0), Vec3::Y, fx!(209.4363144417)));
    assert_eq!(DELTA.check(motion(0, &world)), None);
}

#[test]
fn the_saved_scene_has_the_snapshots_objects_bit_for_bit() {
    let scene = String::from_utf8(SCENE.read()).unwrap().parse::<Scene>().unwrap().world();
    let saved = World::from(&Snapshot::from_bytes(&SNAPSHOT.read()).unwrap());
    assert!(
        scene.objects().map(|it| (it.id(), it.to_object())).eq(saved.objects().map(|it| (it.id(), it.to_object())))
    );
    assert_eq!((scene.settings(), SCENE.check(motion(0, &scene))), (script::settings(), None));
}

/// Writing them again must give the same bytes, or their hashes would differ between an old replay and a new one.
#[test]
fn the_engines_types_in_a_games_own_bytes_read_and_write_as_they_did() {
    let mut replay = Replay::from_bytes(COMMANDS.read()).unwrap();
    let (config, mut commands) = (replay.header().config.clone(), Vec::new());
    for record in replay.records().map(Result::unwrap) {
        commands.extend(record.commands().map(|sent| decode::<Edit>(sent.command, "unreadable").unwrap()));
    }
    assert_eq!((decode(&config, "unreadable"), commands), (Ok(every_edit()), every_edit()));
    assert_eq!(encode(&every_edit()), config);

    let last = Cursor::new(&replay.setup.file, replay.index.marks.last().unwrap().place).next_state().unwrap().state;
    let game: Builder = decode(&last.game, "unreadable").unwrap();
    assert_eq!(Builder { first_touch: None, ..game.clone() }, Builder::new());
    assert_eq!(game.first_touch.map(|it| (it.a, it.b, it.kind)), Some((SENSOR, script::CRATE, TouchKind::Entered)));
    assert_eq!(encode(&game), last.game);
    replay.seek(last.world.tick()).unwrap();
    assert_eq!(COMMANDS.check(motion(0, replay.world())), None);
}

#[test]
fn a_session_whose_commands_are_edits_is_recorded_again_from_its_inputs() {
    let (old, file) = (Replay::from_bytes(COMMANDS.read()).unwrap(), Buffer::new());
    old.rerecord_game::<Builder>(Recording::new(file.clone())).unwrap();
    let mut new = Replay::from_bytes(file.bytes()).unwrap();
    new.attach_game::<Builder>().unwrap();
    assert!(new.verify(|_| ()).unwrap().agrees());
    assert_eq!(Vec::from_iter(new.records().flat_map(|record| record.unwrap().edits.unwrap())), every_edit());
    let hashes = |replay: &Replay| Vec::from_iter(replay.records().map(|record| record.unwrap().edits_hash));
    assert_eq!(hashes(&old), hashes(&new));
}

#[test]
fn the_replays_open_whole() {
    let mut changed = Vec::new();
    for (level, frozen) in REPLAYS {
        let mut replay = Replay::from_bytes(frozen.read()).unwrap();
        assert_has_its_header_and_extent(&replay, level);
        assert_is_the_start(replay.world());

        let records = Vec::from_iter(replay.records().map(Result::unwrap));
        assert!(records.iter().map(|record| record.tick).eq(script::ticks()));
        for record in records {
            let edits = (level != Level::Inputs).then(|| script::edits(record.tick));
            assert_eq!((&record.entry, &record.edits), (&script::entry(record.tick), &edits));
        }
        for &mark in &replay.index.marks {
            let keyframe = Cursor::new(&replay.setup.file, mark.place).next_state().unwrap();
            assert_eq!(keyframe.state.game, script::game(mark.tick));
        }
        let audit = Audit::of(&replay.setup);
        assert!(audit.flaw.is_none() && audit.desync.is_none());
        assert_eq!((audit.host_hashes, audit.correction.map(|correction| correction.tick)), (1, Some(REPAIR_TICK)));

        assert!(matches!(replay.verify(|_| ()), Err(ReplayError::OtherSimulation { recorded: 1, .. })));

        let every_tick = script::ticks().filter(|_| level == Level::Full);
        let stored = BTreeSet::from_iter(replay.keyframes().chain(every_tick));
        changed.extend(frozen.check(stored.into_iter().fold(0, |earlier, tick| {
            replay.seek(tick).unwrap();
            motion(earlier, replay.world())
        })));
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

/// The full replay is of the same session, so it has the states that the track was made from.
#[test]
fn the_track_that_upgrade_added_shows_every_tick() {
    let upgraded = std::fs::read(path("../simulation-1/edits-upgraded.frozen")).unwrap();
    assert!(upgraded.starts_with(&REPLAYS[1].1.read()));
    let mut track = Replay::from_bytes(upgraded).unwrap().track().unwrap();
    let mut full = Replay::from_bytes(REPLAYS[2].1.read()).unwrap();
    for tick in script::ticks().chain([GAP[0], LAST_TICK]) {
        full.seek(tick).unwrap();
        assert_shows(&mut track, &full.world().save());
    }
}

fn assert_has_its_header_and_extent(replay: &Replay, level: Level) {
    let (header, summary) = (replay.header(), replay.summary());
    let game = header.game.as_ref().map(|game| (&*game.id, game.rules_version));
    assert_eq!((header.format_version, header.simulation_version, header.level, header.tick_rate), (1, 1, level, 20));
    assert_eq!(
        (header.session, header.recorded_by, game),
        (Some(0x0123_4567_89ab_cdef), RecordedBy::Client, Some(("frozen", 3)))
    );
    assert!(header.players.iter().map(|player| player.index()).eq([0, 5]));
    assert_eq!((&*header.metadata["map"], &*header.config), ("Tür", &b"config"[..]));
    assert_eq!((summary.first_tick, summary.last_tick, summary.ending), (FIRST_TICK, LAST_TICK, Ending::Finished));
    assert!(replay.keyframes().eq([FIRST_TICK, 600, REPAIR_TICK, GAP[0], GAP[1], LAST_TICK]));
    let resyncs = [(ResyncKind::Repair, [REPAIR_TICK; 2]), (ResyncKind::Reconnect, GAP)];
    assert!(replay.resyncs().map(|resync| (resync.kind, [resync.from, resync.to])).eq(resyncs));
}

#[test]
fn they_hold_every_kind_of_chunk_and_edit() {
    let replay = Replay::from_bytes(REPLAYS[1].1.read()).unwrap();
    let mut offset = 8;
    let kinds = std::iter::from_fn(|| {
        let head = replay.setup.file.source.head(offset).ok()?;
        offset += head.span();
        Some(head.kind)
    });
    assert!(BTreeSet::from_iter(kinds).into_iter().eq([1, 2, 3, 4, 5, 6, 7, 0x81]));
    let edits = replay.records().flat_map(|record| record.unwrap().edits.unwrap());
    assert!(BTreeSet::from_iter(edits.map(|edit| encode(&edit)[0])).into_iter().eq(0..17));
}
