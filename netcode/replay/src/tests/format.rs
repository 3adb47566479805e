//! Replays with sound checksums that this version did not write.

use lockjoint_sim::stored::put_bytes;
use lockjoint_sim::{Object, Rng, Shape, World, fx, vec3};

use crate::chunk::{self, HEADER, Head, MAGIC, OPTIONAL, Source, TICKS, TRACK};
use crate::{Buffer, Level, Recorder, Recording, Replay, ReplayError, Verification};

pub type Chunks = Vec<(Head, Vec<u8>)>;

/// Header, keyframe, three chunks of ticks, keyframe and end. The track is left out.
fn chunks(level: Level) -> Chunks {
    let (mut world, file) = (World::new(), Buffer::new());
    world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic()).unwrap();
    let mut recorder = Recorder::start(Recording::new(file.clone()).level(level), &world).unwrap();
    for _ in 0..250 {
        world.step();
        recorder.record_tick(&[], &world).unwrap();
    }
    recorder.finish().unwrap();
    split(&file.bytes()).into_iter().filter(|(head, _)| head.kind != TRACK).collect()
}

pub fn split(file: &[u8]) -> Chunks {
    let (source, mut offset) =
        (Source::new(Box::new(std::io::Cursor::new(file.to_vec()))).unwrap(), MAGIC.len() as u64);
    let next = || {
        let head = source.head(offset).ok()?;
        let contents = source.contents(offset, &head).ok()?;
        offset += head.span();
        Some((head, contents))
    };
    std::iter::from_fn(next).collect()
}

pub fn join(chunks: &[(Head, Vec<u8>)]) -> Vec<u8> {
    let mut file = MAGIC.to_vec();
    for (head, plain) in chunks {
        chunk::write(&mut file, head.kind, head.tick, head.ticks, plain).unwrap();
    }
    file
}

pub fn open(chunks: &Chunks) -> Result<Replay, ReplayError> {
    Replay::from_bytes(join(chunks))
}

fn verify(chunks: &Chunks) -> Result<Verification, ReplayError> {
    open(chunks)?.verify(|_| {})
}

#[test]
fn what_a_later_version_adds_is_skipped_if_optional_and_refused_if_not() {
    for place in [3, 7] {
        let mut chunks = chunks(Level::Edits);
        let mut added = chunks[place.min(6)].clone();
        (added.0.kind, added.0.ticks) = (OPTIONAL | 99, 0);
        chunks.insert(place, added);
        assert!(verify(&chunks).unwrap().agrees());
        chunks[place].0.kind = 99;
        assert!(matches!(verify(&chunks), Err(ReplayError::NewerFormat {})));
    }
    let mut newer = chunks(Level::Edits);
    // The header opens with the format's version.
    newer[0].1[0] += 1;
    assert!(matches!(open(&newer), Err(ReplayError::NewerFormat {})));
}

/// The last chunk of ticks, as ten of these.
fn with_ticks(record: &[u8]) -> Chunks {
    let mut chunks = chunks(Level::Edits);
    chunks[4].1 = record.repeat(10);
    chunks
}

fn read_all(chunks: &Chunks) -> Result<usize, ReplayError> {
    let mut replay = open(chunks)?;
    replay.seek(250)?;
    replay.records().try_fold(0, |count, record| record.map(|_| count + 1))
}

#[test]
fn so_is_a_section_of_the_header_of_a_keyframe_or_of_a_tick() {
    for kind in [OPTIONAL | 40, 40] {
        let extended = [0, 1, 5].map(|place| {
            let mut chunks = chunks(Level::Edits);
            put_bytes(&mut chunks[place].1, kind, b"poses");
            chunks
        });
        // No entry, no edits, two hashes, and three bytes of sections.
        let tick = with_ticks(&[&[0, 1, 0][..], &[7; 16], &[3, kind, 1, 9]].concat());
        for chunks in extended.iter().chain([&tick]) {
            match read_all(chunks) {
                Ok(ticks) => assert_eq!((ticks, kind), (250, OPTIONAL | 40)),
                Err(error) => assert!(kind == 40 && matches!(error, ReplayError::NewerFormat {}), "{error}"),
            }
        }
    }
}

#[test]
fn an_unknown_tag_is_newer_and_not_damage() {
    const NEW: u8 = 99;
    let mut level = chunks(Level::Edits);
    level[0].1[4] = NEW;
    let cases = [
        ("level", level),
        ("operation of the log", with_ticks(&[1, 9 << 2 | 3])),
        ("item of the log", with_ticks(&[3, 2 << 2 | 3, 1, NEW])),
        ("edit", with_ticks(&[0, 2, 1, NEW])),
        ("property", with_ticks(&[0, 4, 1, 4, 1, NEW])),
        ("edit in a batch", with_ticks(&[0, 5, 1, 16, 1, 1, NEW])),
    ];
    for (what, chunks) in cases {
        assert!(matches!(verify(&chunks), Err(ReplayError::NewerFormat {})), "{what}");
    }
    assert!(matches!(verify(&with_ticks(&[0, 3, 1, 4, 1])), Err(ReplayError::Damaged { .. })));
}

#[test]
fn a_state_that_needs_a_later_release_makes_its_replay_newer() {
    for place in [1, 2, 5] {
        let mut chunks = chunks(Level::Full);
        let plain = &mut chunks[place].1;
        let at = plain.windows(4).position(|magic| magic == b"LJSD").unwrap();
        let length = usize::from(plain[at - 1]);
        let (body, checksum) = plain[at..at + length].split_last_chunk_mut().unwrap();
        body[4] += 1;
        *checksum = lockjoint_rules::log::hash_bytes(body).to_le_bytes();
        let played = open(&chunks).and_then(|mut replay| replay.seek(1).and(replay.seek(250)));
        assert!(matches!(played, Err(ReplayError::NewerFormat {})), "{place}: {played:?}");
    }
}

#[test]
fn a_chunk_that_is_missing_repeated_or_out_of_place_is_damage() {
    let changes: [fn(&mut Chunks); 4] = [
        |chunks| drop(chunks.remove(3)),
        |chunks| chunks.insert(3, chunks[3].clone()),
        |chunks| chunks.swap(3, 4),
        |chunks| chunks[3].0.kind = HEADER,
    ];
    for change in changes {
        let mut chunks = chunks(Level::Edits);
        change(&mut chunks);
        assert!(matches!(verify(&chunks), Err(ReplayError::Damaged { whole_until: Some(120 | 240), .. })));
    }
}

#[test]
fn a_plain_run_keeps_its_edits_since_nothing_else_could_play_it() {
    assert!(verify(&chunks(Level::Inputs)).unwrap().agrees());
}

#[test]
fn damage_after_a_divergence_does_not_hide_it() {
    let (mut bytes, _) = on_terrain(8, 250, Level::Edits);
    let [sound, other] = [8, 9].map(|cells| Replay::from_bytes(on_terrain(cells, 250, Level::Edits).0).unwrap());
    bytes.iter_mut().rev().take(100).for_each(|byte| *byte = 0);
    let damaged = Replay::from_bytes(bytes).unwrap();
    assert!(matches!(damaged.compare(&sound), Err(ReplayError::Damaged { .. })));
    assert!(damaged.compare(&other).unwrap().divergence.is_some());
}

#[test]
fn nonsense_under_a_sound_checksum_never_passes() {
    let mut rng = Rng::new(1);
    for level in [Level::Edits, Level::Full] {
        let sound = chunks(level);
        for _ in 0..150 {
            let mut chunks = sound.clone();
            let (head, plain) = &mut chunks[1 + rng.below(5) as usize];
            let at = rng.below(plain.len() as u64) as usize;
            plain[at] ^= 1 + rng.below(255) as u8;
            // A plain run has no game to hold a tick's game hash to, so only a comparison shows a change in it.
            let is_ticks = head.kind == TICKS;
            let differs = || open(&chunks)?.compare(&open(&sound)?).map(|compared| compared.divergence.is_some());
            assert!(!verify(&chunks).is_ok_and(|verified| verified.agrees()) || is_ticks && differs().unwrap_or(true));
        }
    }
}

/// A box dropped on rough terrain of `cells` a side: the replay, and the world's hash at each tick.
fn on_terrain(cells: u32, ticks: u64, level: Level) -> (Vec<u8>, Vec<u64>) {
    let (mut world, file, mut rng) = (World::new(), Buffer::new(), Rng::new(1));
    let heights: Vec<_> = (0..(cells + 1).pow(2)).map(|_| rng.between(fx!(0), fx!(0.1))).collect();
    world.spawn(Object::new(Shape::heightfield(heights, cells + 1, [fx!(1) * cells as i32; 2]).unwrap())).unwrap();
    world.spawn(Object::new(Shape::cuboid(vec3!(1, 1, 1))).at(vec3!(0, 1, 0)).dynamic()).unwrap();
    let mut recorder = Recorder::start(Recording::new(file.clone()).level(level), &world).unwrap();
    let mut hashes = vec![world.hash()];
    for _ in 0..ticks {
        world.step();
        recorder.record_tick(&[], &world).unwrap();
        hashes.push(world.hash());
    }
    recorder.finish().unwrap();
    (file.bytes(), hashes)
}

#[test]
fn a_replay_stores_its_terrain_once() {
    for level in [Level::Edits, Level::Full] {
        let [start, minute] = [0, 3600].map(|ticks| [8, 256].map(|cells| on_terrain(cells, ticks, level).0.len()));
        let terrain = start[1] - start[0];
        assert!(terrain > 200_000);
        let allowance = if level == Level::Full { terrain / 2 } else { 20_000 };
        assert!(minute[1] - start[1] <= minute[0] - start[0] + allowance, "{start:?} grew to {minute:?}");
    }
}

#[test]
fn later_keyframes_open_in_any_order_and_in_a_cut_file() {
    let (mut bytes, hashes) = on_terrain(8, 4000, Level::Edits);
    assert!(Replay::from_bytes(bytes.clone()).unwrap().verify(|_| {}).unwrap().agrees());
    bytes.truncate(bytes.len() - 40);
    let mut replay = Replay::from_bytes(bytes).unwrap();
    assert_eq!(replay.keyframes().count(), 3);
    for tick in [3600, 5, 4000, 1800, 0, 1799] {
        replay.seek(tick).unwrap();
        assert_eq!(replay.world().hash(), hashes[tick as usize]);
    }
}
