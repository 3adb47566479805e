//! Simulating a replay again, against its own hashes and the host's.
//!
//! Each stretch starts from its keyframe, with or without threads. So the result does not depend on them, and a game
//! that leaves something out of its saved state is found out, as a late joiner would find it.

use std::sync::atomic::{AtomicU64, Ordering};

use lockjoint_rules::log::{Desync, Hashes, hash_bytes};
use lockjoint_sim::{Snapshot, World};

use super::audit::{Audit, Correction};
use super::cursor::Piece;
use super::divergence::{Cause, Divergence, Evidence};
use super::error::ReplayError;
use super::index::Mark;
use super::playback::Replay;
use super::player::{Player, PlayerSetup};
use super::record::{Record, hash_edits};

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
    /// Where this machine first parts from the recording. Side `a` is the recording.
    pub divergence: Option<Divergence>,
    /// The ticks at which it parts again, each after a later repair or reconnect.
    pub diverges_again: Vec<u64>,
    /// Where the recording machine first parted from its host.
    pub desync: Option<Desync>,
    /// The first wrong state that the recording machine had replaced.
    pub correction: Option<Correction>,
}

impl Verification {
    /// Whether nothing differed. A desync counts even if it was repaired.
    pub fn agrees(&self) -> bool {
        self.divergence.is_none() && self.desync.is_none() && self.correction.is_none()
    }
}

impl Replay {
    /// Simulates the whole replay: from its inputs if the game is attached, and otherwise from its edits. Every state is
    /// also hashed from scratch. It carries on across repairs and reconnects. `progress` is given the number of ticks
    /// done so far, out of [`Summary::ticks`](super::Summary::ticks).
    ///
    /// A replay that is cut or damaged gives an error, unless a disagreement comes first.
    pub fn verify(&self, progress: impl Fn(u64) + Sync) -> Result<Verification, ReplayError> {
        let setup = &self.setup;
        setup.file.require_same_simulation()?;
        let Audit { host_hashes, desync, correction, sound_states, last_tick, mut flaw } = Audit::of(setup);
        let done = AtomicU64::new(0);
        let count = || progress(done.fetch_add(1, Ordering::Relaxed) + 1);
        let mut found = Verification {
            first_tick: self.summary().first_tick,
            last_tick,
            logic_checked: setup.game.is_some(),
            host_hashes,
            divergence: None,
            diverges_again: Vec::new(),
            desync,
            correction,
        };
        let sound = &self.index.marks[..sound_states.min(self.index.marks.len())];
        // After a divergence the recording has gone its own way, until a resync brings it back.
        for leg in sound.chunk_by(|_, next| next.resync().is_none()) {
            found.last_tick = last_tick;
            match self.find_first(leg, &|mark| check_stretch(setup, *mark, &count).transpose()) {
                None => {}
                Some(Ok(divergence)) => {
                    found.last_tick = divergence.tick;
                    match found.divergence {
                        None => found.divergence = Some(divergence),
                        Some(_) => found.diverges_again.push(divergence.tick),
                    }
                }
                Some(Err(error)) => {
                    if let ReplayError::Damaged { whole_until: Some(tick), .. } = error {
                        found.last_tick = tick;
                    }
                    flaw = Some(error);
                    break;
                }
            }
        }
        match flaw {
            Some(ReplayError::Cut { .. } | ReplayError::Damaged { .. }) if !found.agrees() => Ok(found),
            flaw => flaw.map_or(Ok(found), Err),
        }
    }

    fn find_first<T: Send>(&self, marks: &[Mark], check: &(impl Fn(&Mark) -> Option<T> + Sync)) -> Option<T> {
        #[cfg(feature = "parallel")]
        if self.parallel {
            use rayon::prelude::*;
            return marks.par_iter().with_max_len(1).find_map_first(check);
        }
        marks.iter().find_map(check)
    }
}

/// Checks the ticks from one whole state to the next.
fn check_stretch(setup: &PlayerSetup, mark: Mark, count: &dyn Fn()) -> Result<Option<Divergence>, ReplayError> {
    let mut player = setup.simulator()?;
    player.jump(mark)?;
    loop {
        match player.cursor.next()? {
            Some(Piece::Tick(recorded)) => match check_tick(setup, &mut player, recorded)? {
                Some(mut divergence) => {
                    return match explain_by_keyframe(setup, &mut player, &mut divergence) {
                        Ok(()) | Err(ReplayError::Cut { .. } | ReplayError::Damaged { .. }) => Ok(Some(divergence)),
                        Err(error) => Err(error),
                    };
                }
                None => count(),
            },
            Some(Piece::HostChecks(_)) => {}
            Some(Piece::Keyframe(_) | Piece::Resync(..)) | None => return Ok(None),
        }
    }
}

fn check_tick(setup: &PlayerSetup, player: &mut Player, recorded: Record) -> Result<Option<Divergence>, ReplayError> {
    player.follow_stored(&recorded)?;
    let before = player.world.save();
    let edits = player.edit(&recorded)?;
    let edited = player.world.save();
    player.world.step();

    let game = player.logic.as_ref().map(|logic| logic.game.save());
    let mut world_hashes = [player.world.hash(), player.world.hash_from_scratch()].into_iter();
    let after = Hashes {
        world: world_hashes.find(|&hash| hash != recorded.after.world).unwrap_or(recorded.after.world),
        game: game.as_deref().map_or(recorded.after.game, hash_bytes),
    };
    let (tick, entry, edits_hash) = (recorded.tick, recorded.entry.clone(), hash_edits(&edits));
    let here = Record { tick, entry, edits: Some(edits), edits_hash, after, change: None };
    let Some(cause) = Cause::between(&recorded, &here) else { return Ok(None) };

    let is_full = recorded.change.is_some();
    let changes = match cause {
        Cause::Edit => {
            edited_as_recorded(&before, &recorded).map(|world| (world.differences(&edited), Evidence::Exact))
        }
        Cause::Game => {
            player.cursor.known_game().map(|_| (Vec::new(), if is_full { Evidence::Full } else { Evidence::Exact }))
        }
        _ => is_full.then(|| (player.stored.world.differences(&player.world.save()), Evidence::Full)),
    };
    let mut divergence = Divergence::new(tick, cause, Some(recorded), Some(here));
    if let Some(found) = changes {
        (divergence.changes, divergence.evidence) = found;
    }
    if let Some((recorded, here)) = player.cursor.known_game().zip(game) {
        divergence.game_changes = setup.field_changes([recorded, &here]);
    }
    Ok(Some(divergence))
}

/// If the recording's side is not known yet, plays on to the next state that the replay stores.
fn explain_by_keyframe(
    setup: &PlayerSetup,
    player: &mut Player,
    divergence: &mut Divergence,
) -> Result<(), ReplayError> {
    while divergence.evidence == Evidence::Missing {
        match player.cursor.next()? {
            Some(Piece::Tick(record)) => {
                player.edit(&record)?;
                player.world.step();
                if let Some(recorded) = player.cursor.known_game().filter(|_| divergence.cause == Cause::Game) {
                    divergence.game_changes = setup.field_changes([recorded, &player.latest_game().1]);
                    divergence.evidence = Evidence::Keyframe(player.cursor.tick());
                }
            }
            Some(Piece::Keyframe(keyframe)) => {
                divergence.changes = keyframe.state.world.differences(&player.world.save());
                divergence.game_changes = setup.field_changes([&keyframe.state.game, &player.latest_game().1]);
                divergence.evidence = Evidence::Keyframe(player.cursor.tick());
            }
            Some(Piece::HostChecks(_)) => {}
            Some(Piece::Resync(..)) | None => break,
        }
    }
    Ok(())
}

fn edited_as_recorded(before: &Snapshot, record: &Record) -> Option<Snapshot> {
    let mut world = World::from(before);
    for edit in record.edits()? {
        // One that is refused here shows as a difference.
        let _ = world.apply(edit);
    }
    Some(world.save())
}
