//! What a client tells the program around it.

use lockjoint_rules::CommandId;
use lockjoint_rules::log::Desync;

use super::search::Destination;
use crate::desync::Repair;
use crate::error::Reason;

/// Something that happened on a [`Client`](crate::Client). `E` is the game's [`Event`](lockjoint_rules::Game::Event).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent<E> {
    /// The host has let this client in, and the world is loaded.
    Connected,
    /// The log has begun, with this client's players in it.
    Started,
    /// The connection has gone silent or been lost. The world stands still, and the client asks for its seats again.
    Interrupted,
    /// The client is back. Its world may jump, and the game's events of the ticks that it jumps over are not told.
    Reconnected,
    /// The host may be lost, and the transport must now dial this instead. See
    /// [`Client::destination`](crate::Client::destination).
    Redirected(Destination),
    /// The host has begun another round, whose world is loaded, and everyone is back in the lobby. The last round's
    /// recording is finished.
    NextRound,
    /// News of one of the game's events.
    Game(GameEvent<E>),
    /// One of this client's commands is settled. Each gets one such event, unless the session ends first.
    #[non_exhaustive]
    Command {
        /// Which one.
        id: CommandId,
        /// What came of it.
        outcome: CommandOutcome,
    },
    /// The game changed the world's tick rate. A session keeps its rate, so that was undone before the step.
    #[non_exhaustive]
    TickRateKept {
        /// The confirmed tick that tried.
        tick: u64,
    },
    /// This machine's state is wrong, or has lost a [tied](Desync::tied) vote. Play goes on while it fetches the right
    /// one. If [`Reconnected`](Self::Reconnected) brings that, there is no repair.
    Desync(Desync),
    /// This machine's state differed from another's, and a relay's vote was tied. This state is kept and needs no
    /// repair, though it may be the wrong one.
    Contested(Desync),
    /// This machine's state has been put right.
    Repaired(Repair),
    /// Recording stopped, and play goes on. [`Client::finish_recording`](crate::Client::finish_recording) gives the
    /// error.
    RecordingFailed,
    /// The session reached its end. The world is the last confirmed one.
    Finished,
    /// The connection ended before the session did. The world is the last confirmed one.
    Disconnected(Reason),
}

impl<E> ClientEvent<E> {
    pub(super) fn map<T>(self, show: impl FnOnce(E) -> T) -> ClientEvent<T> {
        match self {
            Self::Game(GameEvent { id, tick, status, is_new, event }) => {
                ClientEvent::Game(GameEvent { id, tick, status, is_new, event: show(event) })
            }
            Self::Connected => ClientEvent::Connected,
            Self::Redirected(destination) => ClientEvent::Redirected(destination),
            Self::NextRound => ClientEvent::NextRound,
            Self::Started => ClientEvent::Started,
            Self::Interrupted => ClientEvent::Interrupted,
            Self::Reconnected => ClientEvent::Reconnected,
            Self::Command { id, outcome } => ClientEvent::Command { id, outcome },
            Self::TickRateKept { tick } => ClientEvent::TickRateKept { tick },
            Self::Desync(desync) => ClientEvent::Desync(desync),
            Self::Contested(desync) => ClientEvent::Contested(desync),
            Self::Repaired(repair) => ClientEvent::Repaired(repair),
            Self::RecordingFailed => ClientEvent::RecordingFailed,
            Self::Finished => ClientEvent::Finished,
            Self::Disconnected(reason) => ClientEvent::Disconnected(reason),
        }
    }
}

/// What came of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommandOutcome {
    /// It was carried out in this tick.
    Confirmed(u64),
    /// [`Game::veto`](lockjoint_rules::Game::veto) refused it for this reason, or its round ended first. Its prediction is undone.
    Vetoed(String),
    /// It reached the log, but the game called [`Tick::fail`](lockjoint_rules::Tick::fail) with this reason.
    Failed(String),
    /// It reached the log in this tick, which a reconnection jumped over, so this client did not see what it did.
    Unseen(u64),
}

/// One of the game's events, and how sure it is. A predicted event is later confirmed or cancelled, under the same id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GameEvent<E> {
    /// The same in all news of one event, and never reused by this client.
    pub id: u64,
    /// The tick that emitted it. A rollback may move it.
    pub tick: u64,
    /// How sure it is.
    pub status: EventStatus,
    /// Whether this is the first news of it. Play a sound when this is set, and it plays once.
    pub is_new: bool,
    /// What the game emitted.
    pub event: E,
}

/// How sure a [`GameEvent`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventStatus {
    /// It happened in a tick that may yet be rolled back.
    Predicted,
    /// It happened, on every machine.
    Confirmed,
    /// It was predicted, and did not happen then or in the next quarter of a second.
    Cancelled,
}
