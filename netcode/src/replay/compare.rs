//! Finding where two replays part. The search reads only logs and hashes; states are rebuilt for that one tick.

use lockjoint_sim::Snapshot;

use super::cursor::Cursor;
use super::divergence::{Cause, Divergence, Evidence, field_changes};
use super::error::ReplayError;
use super::playback::{Method, Replay};
use super::record::{Record, hash_edits};
use crate::log::Hashes;

/// What [`Replay::compare`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The first state that was compared.
    pub first_tick: u64,
    /// The last. It is less than `first_tick` if two replays of one session do not overlap.
    pub last_tick: u64,
    /// `None` if they agree.
    pub divergence: Option<Divergence>,
}

impl Replay {
    /// Finds the first tick at which this replay (side `a`) and `other` differ. Replays of one session are compared
    /// where they overlap. A cut counts as the end.
    pub fn compare(&mut self, other: &mut Self) -> Result<Comparison, ReplayError> {
        (self.cursor, other.cursor) = (None, None);
        let mut comparison = self.find_divergence(other)?;
        if let Some(divergence) = &mut comparison.divergence {
            self.explain(other, divergence)?;
        }
        Ok(comparison)
    }

    fn find_divergence(&mut self, other: &mut Self) -> Result<Comparison, ReplayError> {
        let one_session = self.header.session.is_some() && self.header.session == other.header.session;
        let (ours, theirs) = (self.summary, other.summary);
        let (first_tick, last_tick) = (ours.first_tick.max(theirs.first_tick), ours.last_tick.min(theirs.last_tick));
        let parted = |tick, cause, a, b| {
            Ok(Comparison { first_tick, last_tick: tick, divergence: Some(Divergence::new(tick, cause, a, b)) })
        };
        if !one_session && ours.first_tick != theirs.first_tick {
            return parted(first_tick, Cause::Start, None, None);
        }
        if first_tick > last_tick {
            return Ok(Comparison { first_tick, last_tick, divergence: None });
        }
        let ((mut a, a_start), (mut b, b_start)) = (self.hashes_at(first_tick)?, other.hashes_at(first_tick)?);
        if a_start != b_start || self.header.config != other.header.config {
            return parted(first_tick, Cause::Start, None, None);
        }
        loop {
            let tick = a.tick;
            let (a, b) = (self.record_before_cut(&mut a)?, other.record_before_cut(&mut b)?);
            let cause = match (&a, &b) {
                (Some(a), Some(b)) => Cause::between(a, b),
                (Some(_), None) | (None, Some(_)) if !one_session => Some(Cause::Length),
                _ => return Ok(Comparison { first_tick, last_tick: tick, divergence: None }),
            };
            if let Some(cause) = cause {
                return parted(tick, cause, a, b);
            }
        }
    }

    fn record_before_cut(&mut self, cursor: &mut Cursor) -> Result<Option<Record>, ReplayError> {
        match cursor.next_record(&mut self.source) {
            Err(ReplayError::Cut { .. }) => Ok(None),
            record => record,
        }
    }

    fn hashes_at(&mut self, tick: u64) -> Result<(Cursor, Hashes), ReplayError> {
        let mut cursor = self.keyframe_before(tick)?;
        self.load(&mut cursor)?;
        let mut hashes = self.stored.hashes();
        while cursor.tick < tick
            && let Some(record) = cursor.next_record(&mut self.source)?
        {
            hashes = record.after;
        }
        Ok((cursor, hashes))
    }

    fn explain(&mut self, other: &mut Self, divergence: &mut Divergence) -> Result<(), ReplayError> {
        let Divergence { tick, cause, .. } = *divergence;
        if cause == Cause::Length {
            return Ok(());
        }
        let (a, b) = (divergence.a.as_ref(), divergence.b.as_ref());
        let worlds = if_possible(self.world_at(tick, cause, a))?.zip(if_possible(other.world_at(tick, cause, b))?);
        let game_tick = tick + u64::from(cause != Cause::Start);
        let games = if_possible(self.game_at(game_tick))?.zip(if_possible(other.game_at(game_tick))?);
        let has_logic = self.logic.is_some() || other.logic.is_some();

        let (worlds, games) = match worlds {
            Some(worlds) if games.is_some() || cause != Cause::Game || !has_logic => {
                divergence.evidence = Evidence::Exact;
                (worlds, games)
            }
            _ => {
                let Some(keyframe) = self.load_shared_keyframe(other, game_tick)? else { return Ok(()) };
                divergence.evidence = Evidence::Keyframe(keyframe);
                let (a, b) = (self.stored.clone(), other.stored.clone());
                ((a.world, b.world), Some((a.game, b.game)))
            }
        };
        divergence.changes = worlds.0.differences(&worlds.1);
        if let Some((a, b)) = games {
            divergence.game_changes = field_changes(self.logic.as_deref().or(other.logic.as_deref()), &a, &b);
        }
        Ok(())
    }

    /// The world at the moment that shows `cause`. A start is not aligned, so each side shows its own.
    fn world_at(&mut self, tick: u64, cause: Cause, record: Option<&Record>) -> Result<Snapshot, ReplayError> {
        let method = self.usual_method();
        match record {
            None if self.header.session.is_none() => drop(self.reach(self.summary.first_tick, method)?),
            None => drop(self.reach(tick, method)?),
            Some(_) if cause == Cause::Physics => drop(self.reach(tick + 1, method)?),
            Some(record) => {
                self.reach(tick, method)?;
                if hash_edits(&self.edit(record, method)?) != record.edits_hash {
                    return Err(ReplayError::NotReproduced { tick });
                }
            }
        }
        Ok(self.world.save())
    }

    fn game_at(&mut self, tick: u64) -> Result<Vec<u8>, ReplayError> {
        let method = if self.usual_method() == Method::Stored { Method::Stored } else { Method::Logic };
        self.reach(tick, method)?;
        let logic = self.logic.as_ref().filter(|_| method == Method::Logic);
        Ok(logic.map_or_else(|| self.stored.game.clone(), |logic| logic.save()))
    }

    /// Loads the first keyframe from `tick` on that both have, and gives its tick.
    fn load_shared_keyframe(&mut self, other: &mut Self, tick: u64) -> Result<Option<u64>, ReplayError> {
        let (ours, theirs) = (self.keyframes_from(tick)?, other.keyframes_from(tick)?);
        let shared = |a: Cursor| Some((theirs.iter().find(|b| b.tick == a.tick)?.clone(), a));
        let Some((mut b, mut a)) = ours.into_iter().find_map(shared) else { return Ok(None) };
        self.load(&mut a)?;
        other.load(&mut b)?;
        Ok(Some(a.tick))
    }

    /// Two are enough: only a replay's first and last keyframes are off the common schedule.
    fn keyframes_from(&mut self, tick: u64) -> Result<Vec<Cursor>, ReplayError> {
        let mut found = Vec::new();
        self.start.clone().scan(&mut self.source, |keyframe| {
            if keyframe.tick >= tick && found.len() < 2 {
                found.push(keyframe.clone());
            }
        })?;
        Ok(found)
    }
}

/// `None` if the file is sound, but the state cannot be rebuilt from it here.
fn if_possible<T>(result: Result<T, ReplayError>) -> Result<Option<T>, ReplayError> {
    use ReplayError::{NeedsGame, NoSuchTick, NotReproduced, OtherSimulation};
    match result {
        Err(NeedsGame {} | NoSuchTick { .. } | NotReproduced { .. } | OtherSimulation { .. }) => Ok(None),
        result => result.map(Some),
    }
}
