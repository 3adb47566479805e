//! Writing part of a replay as a whole one: some of its ticks, or some of its objects.

mod needs;
mod objects;
mod survey;
mod ticks;
mod whole;

use std::ops::RangeInclusive;

use super::error::ReplayError;
use super::index::Resync;
use super::playback::Replay;
use super::recorder::Recording;

/// Which part of a replay to keep. By default that is all of it that is whole.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Trim {
    from: Option<u64>,
    to: Option<u64>,
    objects: Vec<String>,
}

impl Trim {
    /// Starts with the state at this tick.
    pub fn from(self, tick: u64) -> Self {
        Self { from: Some(tick), ..self }
    }

    /// Ends with the state at this tick.
    pub fn to(self, tick: u64) -> Self {
        Self { to: Some(tick), ..self }
    }

    /// Keeps the objects with this name or id, those of any other call, and what can affect them. The rest is left out.
    pub fn object(mut self, name_or_id: impl Into<String>) -> Self {
        self.objects.push(name_or_id.into());
        self
    }
}

/// What [`Replay::trim`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trimmed {
    /// Its first and last state.
    pub ticks: RangeInclusive<u64>,
    /// If objects were chosen: how many were kept, and out of how many.
    pub objects: Option<[u64; 2]>,
}

impl Replay {
    /// Writes part of this replay as a whole one, with the same level and metadata. This one may be cut short.
    ///
    /// The ticks keep their recorded hashes, so a replay that fails [`verify`](Self::verify) within them fails there still.
    /// The result starts earlier than asked if that state cannot be rebuilt here.
    ///
    /// With [objects](Trim::object), the result is a plain run in which they move bit for bit as they did. Any other object
    /// stays until something that was left out would have met it.
    ///
    /// ```
    /// use lockjoint_netcode::replay::{Buffer, Recorder, Recording, Replay, Trim};
    /// use lockjoint_sim::{Object, Shape, World, fx, vec3};
    ///
    /// let (mut world, whole, part) = (World::new(), Buffer::new(), Buffer::new());
    /// let ball = world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic().named("ball"))?;
    /// world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic().at(vec3!(50, 0, 0)))?;
    /// let mut recorder = Recorder::start(Recording::new(whole.clone()), &world)?;
    /// for _ in 0..100 {
    ///     world.step();
    ///     recorder.record_tick(&[], &world)?;
    /// }
    /// recorder.finish()?;
    ///
    /// Replay::from_bytes(whole.bytes())?.trim(&Trim::default().from(40).object("ball"), Recording::new(part.clone()))?;
    /// let mut part = Replay::from_bytes(part.bytes())?;
    /// part.seek(100)?;
    /// assert_eq!(part.world().len(), 1);
    /// assert_eq!(part.world().object(ball).unwrap().position(), world.object(ball).unwrap().position());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The replay holds none of those ticks, is damaged within them, or writing fails. Objects must exist in those ticks, and
    /// the ticks must then play here as they were recorded, unless the level is `Full`. A replay of another simulation can only
    /// be mended, with all its ticks and objects.
    pub fn trim(&self, trim: &Trim, mut recording: Recording) -> Result<Trimmed, ReplayError> {
        let [from, to] = self.held_ticks(trim)?;
        recording.metadata = self.header().metadata.clone().into_iter().chain(recording.metadata).collect();
        match self.setup.file.require_same_simulation() {
            Ok(()) if trim.objects.is_empty() => ticks::write(self, [from, to], recording),
            Ok(()) => objects::write(self, [from, to], &trim.objects, recording),
            Err(_) if trim.objects.is_empty() && [from, to] == self.held_ticks(&Trim::default())? => {
                ticks::mend(self, recording).map(|()| Trimmed { ticks: from..=to, objects: None })
            }
            Err(error) => Err(error),
        }
    }

    /// The first and last state that it holds of those that are asked for.
    fn held_ticks(&self, trim: &Trim) -> Result<[u64; 2], ReplayError> {
        let (first, last) = (self.summary().first_tick, self.summary().last_tick);
        let [asked_from, asked_to] = [trim.from.unwrap_or(0), trim.to.unwrap_or(u64::MAX)];
        let gap = |tick: u64| self.resyncs().find(|&Resync { from, to, .. }| from < tick && tick < to);
        let from = gap(asked_from).map_or(asked_from.max(first), |gap| gap.to);
        let to = gap(asked_to).map_or(asked_to.min(last), |gap| gap.from);
        if from > to {
            [asked_from.max(first), asked_to].into_iter().try_for_each(|tick| self.index.require_tick(tick))?;
            return Err(ReplayError::NoSuchTick { tick: to, first: from, last });
        }
        Ok([from, to])
    }
}
