//! What a host tells the program around it.

use lockjoint_rules::PlayerId;
use lockjoint_rules::log::Desync;
use lockjoint_sim::ObjectId;

use crate::desync::Repair;
use crate::error::Reason;
use crate::wire::PeerId;

/// Tells a host's queued edits apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub(super) u64);

/// Something that happened on a [`Host`](crate::Host). `E` is the game's [`Event`](lockjoint_rules::Game::Event).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostEvent<E> {
    /// A client was let in. Its players join the game once it has loaded the world.
    #[non_exhaustive]
    Connected {
        /// Its connection.
        peer: PeerId,
        /// Its seats. A spectator has none.
        players: Vec<PlayerId>,
    },
    /// A client went silent or lost its connection. Its seats are held, and its players' inputs are the default.
    #[non_exhaustive]
    Interrupted {
        /// Its connection, on which it may yet return.
        peer: PeerId,
        /// Its seats.
        players: Vec<PlayerId>,
    },
    /// A client is back in its seats.
    #[non_exhaustive]
    Reconnected {
        /// Its connection from now on.
        peer: PeerId,
        /// Its seats.
        players: Vec<PlayerId>,
    },
    /// A peer left, was dropped, did not come back, was turned away, or was replaced by a newer connection. Close the
    /// connection, if it is still open, once its last packets are delivered.
    #[non_exhaustive]
    Disconnected {
        /// The connection.
        peer: PeerId,
        /// The seats that this frees.
        players: Vec<PlayerId>,
        /// Why.
        reason: Reason,
    },
    /// The last round's hashes are settled and its recording is finished, and the next round's lobby is open.
    NextRound,
    /// This host has taken the session over, and goes on under a new id.
    #[non_exhaustive]
    TookOver {
        /// The first tick that it fixes.
        tick: u64,
        /// Whether the old host had called [`next_round`](crate::Host::next_round), and its new world was lost with it. The
        /// old round plays on until this host calls that again.
        round_had_ended: bool,
    },
    /// The first tick of a round is about to be fixed.
    Started,
    /// The game emitted an event. A host never predicts, so it is final.
    #[non_exhaustive]
    Game {
        /// The tick that emitted it.
        tick: u64,
        /// The event.
        event: E,
    },
    /// A queued edit reached the log.
    #[non_exhaustive]
    Edited {
        /// Which one.
        edit: EditId,
        /// The ids that it spawned, or why it did nothing.
        result: Result<Vec<ObjectId>, lockjoint_sim::Error>,
    },
    /// The game changed the world's tick rate. A session keeps its rate, so that was undone before the step.
    #[non_exhaustive]
    TickRateKept {
        /// The tick that tried.
        tick: u64,
    },
    /// A client's state is wrong. It is not reported again until it has been repaired, or has agreed again.
    #[non_exhaustive]
    Desync {
        /// Its connection.
        peer: PeerId,
        /// Who, and when.
        desync: Desync,
        /// The same as [`Desync::tied`]. The relay sides with the client that came first, who may be the wrong one.
        tied: bool,
    },
    /// A desynced client has been put right.
    #[non_exhaustive]
    Repaired {
        /// Its connection.
        peer: PeerId,
        /// What it had wrong.
        repair: Repair,
    },
    /// Recording stopped, and play goes on. [`Host::finish_recording`](crate::Host::finish_recording) gives the error.
    RecordingFailed,
    /// The log has ended.
    Finished,
}

impl<E> HostEvent<E> {
    pub(super) fn map<T>(self, show: impl FnOnce(E) -> T) -> HostEvent<T> {
        match self {
            Self::Game { tick, event } => HostEvent::Game { tick, event: show(event) },
            Self::Connected { peer, players } => HostEvent::Connected { peer, players },
            Self::Interrupted { peer, players } => HostEvent::Interrupted { peer, players },
            Self::Reconnected { peer, players } => HostEvent::Reconnected { peer, players },
            Self::Disconnected { peer, players, reason } => HostEvent::Disconnected { peer, players, reason },
            Self::NextRound => HostEvent::NextRound,
            Self::TookOver { tick, round_had_ended } => HostEvent::TookOver { tick, round_had_ended },
            Self::Started => HostEvent::Started,
            Self::Edited { edit, result } => HostEvent::Edited { edit, result },
            Self::TickRateKept { tick } => HostEvent::TickRateKept { tick },
            Self::Desync { peer, desync, tied } => HostEvent::Desync { peer, desync, tied },
            Self::Repaired { peer, repair } => HostEvent::Repaired { peer, repair },
            Self::RecordingFailed => HostEvent::RecordingFailed,
            Self::Finished => HostEvent::Finished,
        }
    }
}
