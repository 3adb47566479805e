//! One connection to the host, from its welcome to its interruption, and what starts afresh with each.

use lockjoint_rules::CommandId;
use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::time::Pace;

use super::clock::Clock;
use super::lockstep::{JitterBuffer, Metronome};
use super::settings::ClientSettings;
use crate::limits::MAX_PLAYERS;
use crate::wire::{Connection, Note, Side, Welcome};

/// Why a client has said hello.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Join,
    Return,
    NextRound,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// There is no state yet for the log to start from.
    Loading(Purpose),
    CatchingUp,
    /// The host has been told that it can put this client in the log.
    Ready,
}

pub(super) struct HostConnection {
    pub wire: Connection,
    pub clock: Clock,
    pub pace: Pace,
    pub last_command: CommandId,
    pub stage: Stage,
    pub jitter_buffer: JitterBuffer,
    pub metronome: Metronome,
    /// The tick from which this client's seats in the log are its own.
    pub seated_from: Option<u64>,
    /// The tick of the next input. `None` until the log has this client in it.
    pub next_input: Option<u64>,
    pub first_input: Option<u64>,
    /// The tick that the host will take the next input to be for.
    pub host_expects: u64,
    /// The clock's last tick, and where the world stood then.
    pub last_shown: Option<(u64, u64)>,
}

impl HostConnection {
    pub fn new(welcome: &Welcome, purpose: Purpose, settings: &ClientSettings) -> Result<Self, Malformed> {
        let pace = Pace::checked(welcome.tick_rate)?;
        let in_range = welcome.players.iter().all(|player| player.index() < MAX_PLAYERS);
        require(in_range && welcome.players.is_sorted_by(|a, b| a < b), "the seats are out of range")?;
        Ok(Self {
            wire: Connection::new(Side::Client, welcome.lineage.session(), welcome.epoch, settings.packet_bytes),
            clock: Clock::new(pace),
            pace,
            last_command: welcome.last_command,
            stage: Stage::Loading(purpose),
            jitter_buffer: JitterBuffer::default(),
            metronome: Metronome::default(),
            seated_from: None,
            next_input: None,
            first_input: None,
            host_expects: 0,
            last_shown: None,
        })
    }

    pub fn is_loaded(&self) -> bool {
        !matches!(self.stage, Stage::Loading(_))
    }

    pub fn say_ready(&mut self) {
        if std::mem::replace(&mut self.stage, Stage::Ready) != Stage::Ready {
            self.wire.write_note(&Note::Ready);
        }
    }

    /// The ticks that the clock has just passed and the world has not, unless the world is where it should be.
    pub fn count_stalls(&mut self, due: u64, delay: u64, head: u64) -> u64 {
        let (was_due, was_head) = self.last_shown.unwrap_or((due, head));
        self.last_shown = Some((due, if due > was_due { head } else { was_head }));
        let passed = due.saturating_sub(was_due);
        if head + delay < due { passed.saturating_sub(head.saturating_sub(was_head)) } else { 0 }
    }
}
