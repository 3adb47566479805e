//! Watching a replay from its track.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use lockjoint_rules::bytes::{Malformed, Reader, require};
use lockjoint_sim::stored::Sections;
use lockjoint_sim::{Fx, Object, ObjectId, Quat, Vec3};

use super::{FIRST_UNKNOWN, OBJECTS, PATHS, TICK, curve};
use crate::chunk::{Flaw, Head, TICKS, TRACK};
use crate::cursor::{Cursor, ReplayFile};
use crate::error::ReplayError;
use crate::index::{Index, Mark};
use crate::playback::Replay;
use crate::splice::Splice;

/// A replay's objects at any tick, with every point of each within 1 cm of where it was. Nothing is simulated, so it
/// works under any simulation version and without the game.
///
/// Each object's other properties are exact, but for its two velocities, which read as zero.
///
/// ```
/// use lockjoint_netcode::replay::{Buffer, Recorder, Recording, Replay};
/// use lockjoint_sim::{Object, Shape, World, fx};
///
/// let (mut world, file) = (World::new(), Buffer::new());
/// let ball = world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic())?;
/// let mut recorder = Recorder::start(Recording::new(file.clone()), &world)?;
/// for _ in 0..100 {
///     world.step();
///     recorder.record_tick(&[], &world)?;
/// }
/// recorder.finish()?;
///
/// let mut track = Replay::from_bytes(file.bytes())?.track()?;
/// track.seek(60)?;
/// assert!((track.object(ball).unwrap().position.y + fx!(4.9)).abs() < fx!(0.1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Track {
    pub(super) file: Arc<ReplayFile>,
    index: Index,
    pub(super) chunks: Vec<Chunk>,
    /// The last chunk that was read: its offset and its contents.
    loaded: (u64, Vec<u8>),
    /// The offset of the keyframe that the objects came from. `None` after a failure, when they are not all of one tick.
    keyframe: Option<u64>,
    tick: u64,
    objects: BTreeMap<ObjectId, Object>,
    /// Each object as the track last gave it since the keyframe.
    pub(super) stored: BTreeMap<ObjectId, Vec<u8>>,
    edited: BTreeSet<ObjectId>,
}

/// A chunk of track, and the ticks that it covers.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub offset: u64,
    pub head: Head,
    pub tick: u64,
    ticks: u16,
}

impl Replay {
    /// Whether it has a track of poses. One at [`Level::Edits`](crate::Level::Edits) does, unless release 0.1.0
    /// recorded it and it has not been upgraded.
    pub fn has_track(&self) -> bool {
        self.index.has_track
    }

    /// Its track of poses, at the first tick.
    ///
    /// # Errors
    ///
    /// It has none, or reading fails.
    pub fn track(&self) -> Result<Track, ReplayError> {
        let (file, index) = (self.setup.file.clone(), self.index.clone());
        let tick = index.summary.first_tick;
        if !index.has_track {
            return Err(ReplayError::NoTrack { tick });
        }
        // The nth chunk of track belongs to the nth chunk of ticks, whether it comes next or was appended.
        let (mut covered, mut found) = (Vec::new(), Vec::new());
        for chunk in index.heads(&file) {
            match chunk? {
                (_, Head { kind: TICKS, tick, ticks, .. }) => covered.push((tick, ticks)),
                (offset, head @ Head { kind: TRACK, .. }) => found.push((offset, head)),
                _ => {}
            }
        }
        let chunks =
            found.into_iter().zip(covered).map(|((offset, head), (tick, ticks))| Chunk { offset, head, tick, ticks });
        let (chunks, (loaded, objects, stored, edited)) = (chunks.collect(), Default::default());
        let mut track = Track { file, index, chunks, loaded, keyframe: None, tick, objects, stored, edited };
        track.seek(tick).map(|()| track)
    }
}

impl Track {
    /// The present tick.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The object with this id, if it exists at the present tick.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(&id)
    }

    /// Every object, in id order.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.iter().map(|(&id, object)| (id, object))
    }

    /// What a renderer has to build again after a seek: the objects that it may have added, removed, or changed in more
    /// than their pose. In id order.
    pub fn edited(&self) -> impl Iterator<Item = ObjectId> {
        self.edited.iter().copied()
    }

    /// Goes to the state at `tick`, from the keyframe before it or from here. Where a
    /// [`Resync`](crate::Resync) replaced the state, this gives the new one.
    ///
    /// # Errors
    ///
    /// The replay does not hold that tick, or its track is damaged or ends before it.
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        self.index.require_tick(tick)?;
        let (mark, keyframe) = (self.index.mark_before(tick), self.keyframe.take());
        if keyframe.is_some() {
            self.edited.clear();
        }
        if keyframe != Some(mark.place.offset) || self.tick > tick {
            self.jump(mark)?;
        }
        while self.tick < tick {
            let next = self.chunks.partition_point(|chunk| chunk.tick + u64::from(chunk.ticks) <= self.tick);
            let chunk = self.chunks.get(next).filter(|chunk| chunk.tick <= self.tick);
            let (chunk, reached) = (*chunk.ok_or(ReplayError::NoTrack { tick })?, self.tick);
            self.play(chunk, tick).map_err(|flaw| flaw.after(Some(reached)))?;
        }
        self.keyframe = Some(mark.place.offset);
        Ok(())
    }

    fn jump(&mut self, mark: Mark) -> Result<(), ReplayError> {
        let world = Cursor::new(&self.file, mark.place).next_state()?.state.world;
        let still = |object: Object| object.velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO);
        let objects = world.objects().map(|object| (object.id(), still(object.to_object()))).collect();
        let old = std::mem::replace(&mut self.objects, objects);
        self.edited.extend(old.keys().chain(self.objects.keys()));
        self.stored.clear();
        self.tick = mark.tick;
        Ok(())
    }

    /// Goes on to `tick`, or to the chunk's end if that is sooner.
    fn play(&mut self, chunk: Chunk, tick: u64) -> Result<(), Flaw> {
        let bytes = match std::mem::take(&mut self.loaded) {
            (offset, bytes) if offset == chunk.offset => bytes,
            _ => self.file.source.contents(chunk.offset, &chunk.head)?,
        };
        let sections = Sections::read(&bytes, FIRST_UNKNOWN)?;
        require(sections.value::<u64>(TICK)? == chunk.tick, "a chunk of its track is missing or out of place")?;
        let [from, to] = [self.tick, tick].map(|tick| (tick - chunk.tick).min(chunk.ticks.into()) as u16);
        self.redefine(Reader(sections.bytes(OBJECTS)), from, to)?;
        self.pose(Reader(sections.bytes(PATHS)), to)?;
        (self.tick, self.loaded) = (chunk.tick + u64::from(to), (chunk.offset, bytes));
        Ok(())
    }

    fn redefine(&mut self, mut reader: Reader<'_>, from: u16, to: u16) -> Result<(), Flaw> {
        let mut redefined = BTreeSet::new();
        while !reader.0.is_empty() {
            let (tick, id, exists): (u16, ObjectId, bool) = reader.value()?;
            let splice = exists.then(|| Splice::read(&mut reader)).transpose()?;
            match splice {
                _ if tick <= from => continue,
                _ if tick > to => break,
                Some(splice) => splice.apply(self.stored.entry(id).or_default())?,
                None => drop(self.stored.remove(&id)),
            }
            redefined.insert(id);
        }
        for id in redefined {
            self.edited.insert(id);
            let old = self.objects.remove(&id);
            if let Some(bytes) = self.stored.get(&id) {
                let mut object = self.file.shapes().object(bytes)?;
                old.inspect(|old| (object.position, object.rotation) = (old.position, old.rotation));
                self.objects.insert(id, object);
            }
        }
        Ok(())
    }

    /// An object's paths come in order of time, so the last that has begun has the last word.
    fn pose(&mut self, mut reader: Reader<'_>, tick: u16) -> Result<(), Malformed> {
        while !reader.0.is_empty() {
            let (id, first, length, shifts): (ObjectId, u16, u16, [u8; 2]) = reader.value()?;
            let mut curves = Reader(reader.sized()?);
            let (Some(at), Some(object)) = (tick.checked_sub(first), self.objects.get_mut(&id)) else { continue };
            let mut numbers = [Fx::ZERO; 7];
            for (place, number) in numbers.iter_mut().enumerate() {
                *number = curve::read(&mut curves, shifts[usize::from(place >= 3)], length, at)?;
            }
            let [x, y, z, i, j, k, w] = numbers;
            object.position = Vec3::new(x, y, z);
            object.rotation = Quat::from_xyzw(i, j, k, w).normalize().ok_or(Malformed("a path has no rotation"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Track").field("tick", &self.tick).field("objects", &self.objects.len()).finish_non_exhaustive()
    }
}
