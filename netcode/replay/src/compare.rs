//! Finding where two replays part. The search reads only logs and hashes; states are rebuilt for that one tick.

use std::ops::RangeInclusive;

use lockjoint_rules::log::Hashes;

use super::cursor::{Cursor, Piece};
use super::divergence::{Cause, Divergence};
use super::error::ReplayError;
use super::explain::{explain, start_alike};
use super::playback::Replay;
use super::record::Record;

/// The most runs that [`Comparison::apart`] lists.
const LISTED_RUNS: usize = 100;

/// What [`Replay::compare`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The first state that was compared.
    pub first_tick: u64,
    /// The last.
    pub last_tick: u64,
    /// How many states were. It is 0, and the two ticks mean nothing, if the replays have no tick in common.
    pub states: u64,
    /// Where they first part. `None` if they agree.
    pub divergence: Option<Divergence>,
    /// The first 100 runs of states that differ. One ends where the difference dies out, or a resync puts it right.
    pub apart: Vec<RangeInclusive<u64>>,
    /// The tick from which the two follow different hosts of one match, if both go on past it. That is no divergence,
    /// and no later state was compared. See [`Replay::handovers`].
    pub fork: Option<u64>,
}

impl Replay {
    /// Finds the first tick at which this replay (side `a`) and `other` differ, and follows both to the end. Replays of
    /// one session, and trimmed ones, are compared where they overlap, so a late join or a gap is no difference, and only as far as they
    /// follow the same host. A cut counts as the end. Damage is an error, unless they part before it.
    pub fn compare(&self, other: &Self) -> Result<Comparison, ReplayError> {
        let mut comparison = walk(self, other)?;
        if let Some(divergence) = &mut comparison.divergence {
            explain([self, other], divergence, comparison.fork)?;
        }
        Ok(comparison)
    }
}

fn walk(ours: &Replay, theirs: &Replay) -> Result<Comparison, ReplayError> {
    let [a, b] = [ours, theirs].map(Replay::header);
    let (one_session, same_config) = (a.session.is_some() && a.session == b.session, a.config == b.config);
    let overlaps = a.overlaps(b);
    let first_tick = ours.summary().first_tick.max(theirs.summary().first_tick);
    let last_shared = ours.summary().last_tick.min(theirs.summary().last_tick);
    let fork = ours.index.lineage.fork(&theirs.index.lineage, first_tick);
    let fork = fork.filter(|&fork| one_session && fork < last_shared);
    let mut found =
        Comparison { first_tick, last_tick: first_tick, states: 0, divergence: None, apart: Vec::new(), fork };
    let same_first_tick = ours.summary().first_tick == theirs.summary().first_tick;
    if !overlaps && !same_first_tick {
        found.divergence = Some(Divergence::new(first_tick, Cause::Start, None, None));
        return Ok(found);
    }
    // Two simulation versions need not hash one state alike.
    let start_is_alike = a.simulation_version != b.simulation_version && same_first_tick && start_alike([ours, theirs]);

    let (mut ours, mut theirs) = (Moments::from(ours, first_tick)?, Moments::from(theirs, first_tick)?);
    let mut was_apart = false;
    loop {
        let [a, b] = match next_shared(&mut ours, &mut theirs) {
            Err(ReplayError::Damaged { .. }) if found.divergence.is_some() => return Ok(found),
            Err(error) => return Err(error),
            Ok(None) => return Ok(found),
            Ok(Some([a, _])) if fork.is_some_and(|fork| a.tick > fork) => return Ok(found),
            Ok(Some(moments)) => moments,
        };
        let tick = a.tick;
        let is_apart = a.hashes != b.hashes && !(start_is_alike && tick == first_tick);
        let cause = match (&a.record, &b.record) {
            _ if is_apart || !same_config => Some(Cause::Start),
            _ if fork == Some(tick) => None,
            (Some(a), Some(b)) => Cause::between(a, b),
            (Some(_), None) | (None, Some(_)) if !overlaps && (ours.has_ended || theirs.has_ended) => {
                Some(Cause::Length)
            }
            _ => None,
        };
        if let Some(cause) = cause.filter(|_| found.divergence.is_none()) {
            let [a, b] = [a.record, b.record].map(|record| record.filter(|_| cause != Cause::Start));
            found.divergence = Some(Divergence::new(tick, cause, a, b));
        }
        let has_room = found.apart.len() < LISTED_RUNS;
        was_apart = match found.apart.last_mut() {
            Some(run) if is_apart && was_apart => {
                *run = *run.start()..=tick;
                true
            }
            _ if is_apart && has_room => {
                found.apart.push(tick..=tick);
                true
            }
            _ => false,
        };
        found.first_tick = if found.states == 0 { tick } else { found.first_tick };
        (found.last_tick, found.states) = (tick, found.states + 1);
        if fork == Some(tick) {
            return Ok(found);
        }
    }
}

/// A state that play went on from or ended in, and the tick that followed it.
struct Moment {
    tick: u64,
    hashes: Hashes,
    /// `None` before a gap and at the end.
    record: Option<Record>,
}

struct Moments {
    cursor: Cursor,
    hashes: Hashes,
    has_ended: bool,
}

impl Moments {
    fn from(replay: &Replay, tick: u64) -> Result<Self, ReplayError> {
        let mut cursor = replay.cursor_before(tick);
        Ok(Self { hashes: cursor.next_state()?.hashes, cursor, has_ended: false })
    }

    fn next(&mut self) -> Result<Option<Moment>, ReplayError> {
        while !self.has_ended {
            let (tick, hashes) = (self.cursor.tick(), self.hashes);
            let record = match self.cursor.next() {
                Ok(Some(Piece::Tick(record))) => {
                    self.hashes = record.after;
                    Some(record)
                }
                Ok(Some(Piece::Resync(_, new))) => {
                    self.hashes = new.hashes;
                    if self.cursor.tick() == tick {
                        continue;
                    }
                    None
                }
                Ok(Some(Piece::Keyframe(_) | Piece::HostChecks(_))) => continue,
                Ok(None) | Err(ReplayError::Cut { .. }) => {
                    self.has_ended = true;
                    None
                }
                Err(error) => return Err(error),
            };
            return Ok(Some(Moment { tick, hashes, record }));
        }
        Ok(None)
    }
}

fn next_shared(ours: &mut Moments, theirs: &mut Moments) -> Result<Option<[Moment; 2]>, ReplayError> {
    let (mut a, mut b) = (ours.next()?, theirs.next()?);
    loop {
        match (&a, &b) {
            (Some(x), Some(y)) if x.tick < y.tick => a = ours.next()?,
            (Some(x), Some(y)) if x.tick > y.tick => b = theirs.next()?,
            _ => return Ok(a.zip(b).map(Into::into)),
        }
    }
}
