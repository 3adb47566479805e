//! Simulating a replay again, against its own hashes and the host's.

use lockjoint_sim::{Snapshot, World};

use super::cursor::{Cursor, Piece};
use super::divergence::{Cause, Divergence, Evidence, field_changes};
use super::error::ReplayError;
use super::header::Level;
use super::playback::{Method, Replay};
use super::record::{Record, hash_edits};
use crate::bytes::Malformed;
use crate::log::{Desync, Hashes, History, hash_bytes};

/// What [`Replay::verify`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The starting state's tick.
    pub first_tick: u64,
    /// The last state that was reproduced.
    pub last_tick: u64,
    /// Whether the game's own code ran. If not, only the physics was checked.
    pub logic_checked: bool,
    /// How many of the host's hashes agreed.
    pub host_hashes: u64,
    /// Where this machine parts from the recording. Side `a` is the recording.
    pub divergence: Option<Divergence>,
    /// Where the recording machine first parted from its host.
    pub desync: Option<Desync>,
}

impl Verification {
    /// Whether nothing differed.
    pub fn agrees(&self) -> bool {
        self.divergence.is_none() && self.desync.is_none()
    }
}

impl Replay {
    /// Simulates the whole replay: from its inputs if the game is attached, and otherwise from its edits. Every state is
    /// also hashed from scratch. `progress` is given each tick reached.
    ///
    /// A replay that is cut or damaged gives an error, unless a disagreement comes first.
    pub fn verify(&mut self, progress: impl FnMut(u64)) -> Result<Verification, ReplayError> {
        self.require_same_simulation()?;
        let first_tick = self.summary.first_tick;
        let logic_checked = self.logic.is_some();
        let mut found = Verification {
            first_tick,
            last_tick: first_tick,
            logic_checked,
            host_hashes: 0,
            divergence: None,
            desync: None,
        };
        self.cursor = None;
        match self.check_ticks(&mut found, progress) {
            Err(ReplayError::Cut { .. } | ReplayError::Damaged { .. }) if !found.agrees() => Ok(found),
            outcome => outcome.map(|()| found),
        }
    }

    fn check_ticks(&mut self, found: &mut Verification, mut progress: impl FnMut(u64)) -> Result<(), ReplayError> {
        let mut cursor = self.start.clone();
        self.load(&mut cursor)?;
        let (mut history, mut hashes) = (History::new(cursor.tick), self.stored.hashes());
        while let Some(piece) = cursor.next(&mut self.source)? {
            match piece {
                Piece::Tick(recorded) => {
                    hashes = recorded.after;
                    history.push(hashes);
                    found.divergence = self.check_tick(recorded)?;
                    if let Some(divergence) = &mut found.divergence {
                        return self.explain_by_keyframe(divergence, cursor);
                    }
                    found.last_tick = cursor.tick;
                    progress(cursor.tick);
                }
                Piece::Keyframe(state) if state.hashes() != hashes => {
                    return Err(cursor.damaged(Malformed("a keyframe does not have its recorded hash")));
                }
                Piece::Keyframe(_) => {}
                Piece::HostChecks(checks) => {
                    for check in checks {
                        match history.agrees(&check) {
                            Some(true) => found.host_hashes += 1,
                            Some(false) => found.desync = found.desync.or(Some(check.blame(self.header.player))),
                            None => {}
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn strictest_method(&self) -> Method {
        if self.logic.is_some() { Method::Logic } else { Method::Edits }
    }

    fn check_tick(&mut self, recorded: Record) -> Result<Option<Divergence>, ReplayError> {
        self.follow_stored(&recorded)?;
        let before = self.world.save();
        let edits = self.edit(&recorded, self.strictest_method())?;
        let edited = self.world.save();
        self.world.step();

        let game = self.logic.as_ref().map(|logic| logic.save());
        let mut world_hashes = [self.world.hash(), self.world.hash_from_scratch()].into_iter();
        let after = Hashes {
            world: world_hashes.find(|&hash| hash != recorded.after.world).unwrap_or(recorded.after.world),
            game: game.as_deref().map_or(recorded.after.game, hash_bytes),
        };
        let (tick, entry, edits_hash) = (recorded.tick, recorded.entry.clone(), hash_edits(&edits));
        let here = Record { tick, entry, edits: Some(edits), edits_hash, after, change: None };
        let Some(cause) = Cause::between(&recorded, &here) else { return Ok(None) };

        let is_full = self.header.level == Level::Full;
        let changes = match cause {
            Cause::Edit => edited_as_recorded(&before, &recorded).map(|recorded| recorded.differences(&edited)),
            Cause::Game => is_full.then(Vec::new),
            _ => is_full.then(|| self.stored.world.differences(&self.world.save())),
        };
        let mut divergence = Divergence::new(tick, cause, Some(recorded), Some(here));
        if let Some(changes) = changes {
            (divergence.changes, divergence.evidence) = (changes, Evidence::Exact);
        }
        if let Some(game) = game.filter(|_| is_full) {
            divergence.game_changes = field_changes(self.logic.as_deref(), &self.stored.game, &game);
        }
        Ok(Some(divergence))
    }

    /// If the recording's side is not known yet, plays on to the next state that the replay stores.
    fn explain_by_keyframe(&mut self, divergence: &mut Divergence, mut cursor: Cursor) -> Result<(), ReplayError> {
        while divergence.evidence == Evidence::Missing {
            match cursor.next(&mut self.source)? {
                Some(Piece::Tick(record)) => {
                    self.edit(&record, self.strictest_method())?;
                    self.world.step();
                }
                Some(Piece::Keyframe(state)) => {
                    let game = self.logic.as_ref().map(|logic| logic.save()).unwrap_or_default();
                    divergence.changes = state.world.differences(&self.world.save());
                    divergence.game_changes = field_changes(self.logic.as_deref(), &state.game, &game);
                    divergence.evidence = Evidence::Keyframe(cursor.tick);
                }
                Some(Piece::HostChecks(_)) => {}
                None => break,
            }
        }
        Ok(())
    }
}

fn edited_as_recorded(before: &Snapshot, record: &Record) -> Option<Snapshot> {
    let mut world = World::from(before);
    for edit in record.edits()? {
        // One that is refused here shows as a difference.
        let _ = world.apply(edit);
    }
    Some(world.save())
}
