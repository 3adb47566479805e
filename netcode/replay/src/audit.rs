//! What a replay's hashes say without any simulation: whether it is sound, and whether it kept to its host.

use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::log::{Desync, History};
use lockjoint_sim::Difference;

use super::cursor::{Cursor, Piece};
use super::error::ReplayError;
use super::fields::FieldChange;
use super::keyframe::Keyframe;
use super::player::PlayerSetup;

/// What a [`Resync`](super::Resync) put right. Side `a` is the state of the machine that recorded, and `b` the one
/// that replaced it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Correction {
    /// The tick of both states. The desync began earlier, and may have spread by then.
    pub tick: u64,
    /// What differs in the worlds.
    pub changes: Vec<Difference>,
    /// What differs in the game's own state.
    pub game_changes: Vec<FieldChange>,
}

#[derive(Default)]
pub(crate) struct Audit {
    pub host_hashes: u64,
    pub desync: Option<Desync>,
    pub correction: Option<Correction>,
    /// How many whole states come before `flaw`.
    pub sound_states: usize,
    /// The last state that does.
    pub last_tick: u64,
    pub flaw: Option<ReplayError>,
}

impl Audit {
    pub fn of(setup: &PlayerSetup) -> Self {
        let (mut audit, mut cursor) = (Self::default(), Cursor::new(&setup.file, setup.file.beginning()));
        audit.flaw = audit.read(setup, &mut cursor).err();
        audit.last_tick = cursor.tick();
        audit
    }

    fn read(&mut self, setup: &PlayerSetup, cursor: &mut Cursor) -> Result<(), ReplayError> {
        let (file, mut last) = (&setup.file, setup.file.start.clone());
        let is_native = file.require_same_simulation().is_ok();
        let is_sound = |keyframe: &Keyframe| !is_native || keyframe.state.hashes() == keyframe.hashes;
        let (mut history, mut hashes) = (History::new(cursor.tick()), last.hashes);
        loop {
            let reached = cursor.tick();
            last = match cursor.next()? {
                Some(Piece::Tick(record)) => {
                    hashes = record.after;
                    history.push(hashes);
                    continue;
                }
                Some(Piece::HostChecks(checks)) => {
                    for check in checks {
                        match history.agrees(&check) {
                            Some(true) => self.host_hashes += 1,
                            Some(false) if self.desync.is_none() => {
                                self.desync = Some(check.blame(file.header.players.first().copied()));
                            }
                            _ => {}
                        }
                    }
                    continue;
                }
                Some(Piece::Keyframe(keyframe)) if keyframe.hashes == hashes && is_sound(&keyframe) => keyframe,
                Some(Piece::Resync(_, new)) if last.state.world.tick() == reached && is_sound(&new) => {
                    if cursor.tick() > reached {
                        history = History::new(cursor.tick());
                    } else if new.hashes != hashes && self.correction.is_none() {
                        let changes = last.state.world.differences(&new.state.world);
                        let game_changes = setup.field_changes([&last.state.game, &new.state.game]);
                        self.correction = Some(Correction { tick: reached, changes, game_changes });
                    }
                    hashes = new.hashes;
                    new
                }
                Some(_) => return Err(cursor.damaged(Malformed("a keyframe does not have its recorded hash"))),
                None => return Ok(()),
            };
            self.sound_states += 1;
        }
    }
}
