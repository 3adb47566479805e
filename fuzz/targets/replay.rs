//! Replays. An input is a list of chunks in the clear, which is compressed and sealed here. One that begins as a replay
//! does is read as it is.

#![no_main]

use lockjoint_fuzz::{Sandbox, bot, fixtures, in_repository, reseal_snapshot, some_edit, sow};
use lockjoint_netcode::PlayerId;
use lockjoint_netcode::replay::{Buffer, Level, Recorder, Recording, Replay};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_sim::scene::Scene;
use twox_hash::XxHash3_64;

const MAGIC: &[u8] = b"\x89LJR\r\n\x1a\n";
const HEAD_BYTES: usize = 31;
const LEVELS: [Level; 3] = [Level::Inputs, Level::Edits, Level::Full];
/// A longer replay is only slower.
const MOST_TICKS: u64 = 100;

/// The kind, the tick, the number of ticks, and the contents.
type Chunk = (u8, u64, u16, Vec<u8>);

fn opened(replay: &[u8]) -> Vec<u8> {
    let (mut rest, mut clear) = (&replay[MAGIC.len()..], Vec::new());
    while let Some((head, after)) = rest.split_at_checked(HEAD_BYTES) {
        let field = |at: usize, len: usize| head[at..at + len].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let stored;
        (stored, rest) = after.split_at(field(11, 4) as usize);
        let contents = lz4_flex::block::decompress(stored, field(15, 4) as usize).unwrap();
        let chunk: Chunk = (head[0], field(1, 8), field(9, 2) as u16, contents);
        clear = postcard::to_extend(&chunk, clear).unwrap();
    }
    clear
}

fn sealed(mut clear: &[u8]) -> Vec<u8> {
    let mut replay = MAGIC.to_vec();
    while let Ok(((kind, tick, ticks, mut contents), rest)) = postcard::take_from_bytes::<Chunk>(clear) {
        reseal_deltas(&mut contents);
        let stored = lz4_flex::block::compress(&contents);
        let lengths = [stored.len(), contents.len()].map(|length| (length as u32).to_le_bytes());
        let checksum = XxHash3_64::oneshot(&stored).to_le_bytes();
        let head = [&[kind][..], &tick.to_le_bytes(), &ticks.to_le_bytes(), lengths.as_flattened(), &checksum].concat();
        replay.extend([&head[..], &(XxHash3_64::oneshot(&head) as u32).to_le_bytes(), &stored].concat());
        clear = rest;
    }
    replay
}

/// A stored state has a checksum of its own, and comes after its length in one or two bytes.
fn reseal_deltas(contents: &mut [u8]) {
    for at in 2..contents.len() {
        if contents[at..].starts_with(b"LJSD") {
            let (low, high) = (usize::from(contents[at - 2]), usize::from(contents[at - 1]));
            // A length of one byte may follow a hash whose last byte looks like the first of two.
            let is_long = low >= 0x80 && at + (high << 7 | low & 0x7f) <= contents.len();
            let length = if is_long { high << 7 | low & 0x7f } else { high };
            contents.get_mut(at..at + length).map(reseal_snapshot);
        }
    }
}

fn seed() {
    let mut replays = Vec::new();
    for (scene, level) in fixtures().zip(LEVELS[1..].iter().cycle()) {
        let (buffer, mut world) = (Buffer::new(), scene.world());
        let mut recorder = Recorder::start(Recording::new(buffer.clone()).level(*level), &world).unwrap();
        for edit in (0..4).map(some_edit) {
            let edits = Vec::from_iter(world.apply(&edit).is_ok().then_some(edit));
            world.step();
            recorder.record_tick(&edits, &world).unwrap();
        }
        recorder.finish().unwrap();
        replays.push(buffer.bytes());
    }
    for level in LEVELS {
        let (buffer, world) = (Buffer::new(), Scene::load(in_repository("fixtures/scenes/gate.json")).unwrap().world());
        let mut session = Session::new(world, Sandbox::default(), 0, Plan::new(2, 36)).unwrap();
        session.record(PlayerId::new(0), Recording::new(buffer.clone()).level(level).metadata("map", "gate")).unwrap();
        for frame in 0.. {
            if frame % 9 == 0 {
                let _ = (
                    session.client_mut(PlayerId::new(1)).send_command(&some_edit(frame)),
                    session.host_mut().queue_edit(some_edit(frame / 2)),
                );
            }
            if !session.advance(bot) {
                break;
            }
        }
        session.finish().unwrap();
        replays.push(buffer.bytes());
    }
    assert!(replays.iter().all(|replay| sealed(&opened(replay)) == *replay), "the container has changed");
    sow("replay", replays.iter().map(|replay| opened(replay)).chain(replays.last().cloned()));
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let bytes = if Replay::is_replay(bytes) { bytes.to_vec() } else { sealed(bytes) };
    let Ok(mut replay) = Replay::from_bytes(bytes.clone()) else { return };

    // Playing stops at the first hash that is wrong, so the edits are also played without the hashes.
    let (mut world, mut ticks) = (replay.world().clone(), 0);
    for record in replay.records().map_while(Result::ok).take(MOST_TICKS as usize + 1) {
        record.host_edits().chain(record.edits().unwrap_or_default()).for_each(|edit| _ = world.apply(edit));
        std::hint::black_box((record.inputs().count(), record.commands().count()));
        world.step();
        ticks += 1;
    }
    if ticks > MOST_TICKS {
        return;
    }
    let has_game = replay.attach_game::<Sandbox>().is_ok();
    let _ = replay.verify(|_| ());
    for tick in [replay.summary().last_tick, replay.summary().first_tick.saturating_add(1)] {
        let _ = (replay.seek(tick), replay.step());
    }
    let again = Buffer::new();
    let recording = Recording::new(again.clone());
    let recorded = if has_game { replay.rerecord_game::<Sandbox>(recording) } else { replay.rerecord(recording) };
    let other = Replay::from_bytes(if recorded.is_ok() { again.bytes() } else { bytes }).expect("a new recording opens");
    let _ = replay.compare(&other);
});
