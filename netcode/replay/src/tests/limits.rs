//! What is too large is refused by the reader before it takes the memory, and by the recorder before it is written.

use std::path::Path;

use allocation_counter::measure;
use lockjoint_rules::bytes::{encode, put_sized};
use lockjoint_rules::log::hash_bytes;
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, ObjectId, World};

use super::format::{join, split};
use crate::chunk::{HEADER, MAGIC, TICKS};
use crate::internal::Origin;
use crate::{Buffer, Recorder, Recording, Replay, ReplayError};

/// One of each format.
fn replays() -> [Vec<u8>; 2] {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    ["format-1/replay-edits.frozen", "replays/yard.ljr"].map(|name| std::fs::read(fixtures.join(name)).unwrap())
}

fn read_all(file: Vec<u8>) -> Result<(), ReplayError> {
    Replay::from_bytes(file)?.records().try_for_each(|record| record.map(drop))
}

#[test]
fn a_chunk_of_any_kind_that_inflates_to_a_gibibyte_is_refused_uninflated() {
    // A zero, a match that repeats it, and five more.
    let repeats = (1 << 30) - 6 - 19;
    let block =
        [&[0x1f, 0, 1, 0][..], &vec![255; repeats / 255], &[(repeats % 255) as u8, 0x50, 0, 0, 0, 0, 0]].concat();
    let lengths = [block.len() as u32, 1 << 30].map(u32::to_le_bytes);
    for chunks in replays().map(|file| split(&file)) {
        for (at, (head, _)) in chunks.iter().enumerate() {
            let place = [&[head.kind][..], &head.tick.to_le_bytes(), &head.ticks.to_le_bytes()].concat();
            let mut bloated = [&place, lengths.as_flattened(), &hash_bytes(&block).to_le_bytes()].concat();
            bloated.extend((hash_bytes(&bloated) as u32).to_le_bytes());
            let file = [&join(&chunks[..at]), &bloated, &block, &join(&chunks[at + 1..])[MAGIC.len()..]].concat();
            let mut result = Ok(());
            let memory = measure(|| result = read_all(file)).bytes_max;
            assert!(matches!(result, Err(ReplayError::TooLarge { .. })), "kind {}: {result:?}", head.kind);
            assert!(memory < 2 << 20, "kind {} took {memory} bytes", head.kind);
        }
    }
}

#[test]
fn so_is_a_tick_of_too_many_edits() {
    for mut chunks in replays().map(|file| split(&file)) {
        let (_, ticks) = chunks.iter_mut().find(|(head, _)| head.kind == TICKS).unwrap();
        *ticks = vec![0];
        put_sized(ticks, &encode(&1_000_001_u32));
        assert!(matches!(read_all(join(&chunks)), Err(ReplayError::TooLarge { .. })));
    }
}

#[test]
fn the_largest_header_that_a_recorder_writes_is_read() {
    let record = |config: usize, notes: u32| {
        let (file, state) = (Buffer::new(), State { world: World::new().save(), game: Vec::new() });
        let recording = (0..notes).fold(Recording::new(file.clone()), |it, key| it.metadata(key.to_string(), ""));
        let origin = Origin { tick_rate: 60, config: vec![0; config], ..Origin::default() };
        Recorder::start_at(recording, origin, &state)?.finish().map(|()| file.bytes())
    };
    // The rest of the header takes 13 bytes.
    let most = (64 << 20) - 13;
    let largest = record(most, 0).unwrap();
    assert!(split(&largest).iter().any(|(head, _)| (head.kind, head.plain_bytes) == (HEADER, 64 << 20)));
    [largest, record(0, 65_536).unwrap()].into_iter().for_each(|file| read_all(file).unwrap());
    for refused in [record(most + 1, 0), record(0, 65_537)] {
        assert!(matches!(refused, Err(ReplayError::TooLarge { .. })));
    }
}

#[test]
fn a_tick_that_could_not_be_read_ends_the_recording_after_those_that_can() {
    let (mut world, file) = (World::new(), Buffer::new());
    let mut recorder = Recorder::start(Recording::new(file.clone()), &world).unwrap();
    let edits = vec![Edit::Remove(ObjectId::new(1)); 1_000_001];
    world.step();
    recorder.record_tick(&edits[1..], &world).unwrap();
    world.step();
    recorder.record_tick(&[], &world).unwrap();
    world.step();
    assert!(matches!(recorder.record_tick(&edits, &world), Err(ReplayError::TooLarge { .. })));
    assert!(recorder.finish().is_err());
    assert!(matches!(read_all(file.bytes()), Err(ReplayError::Cut { whole_until: Some(2) })));
}

#[test]
fn converted_line_endings_are_named() {
    let [file, _] = replays();
    let text = String::from_iter(file.into_iter().map(char::from));
    let unix = text.replace("\r\n", "\n");
    for converted in [unix.replace('\n', "\r\n"), text.replace('\n', "\r\n"), unix] {
        let error = read_all(converted.chars().map(|byte| byte as u8).collect()).unwrap_err().to_string();
        assert!(error.contains("line endings") && error.contains("Git"), "{error}");
    }
}
