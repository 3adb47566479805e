//! What a host tells the program around it.

use lockjoint_sim::ObjectId;

use crate::error::Reason;
use crate::game::Game;
use crate::log::Desync;
use crate::player::PlayerId;
use crate::wire::PeerId;

/// Tells a host's queued edits apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub(super) u64);

/// Something that happened on a [`Host`](crate::Host). `E` is the game's [`Event`](Game::Event).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostEvent<E> {
    /// A peer was given a seat.
    #[non_exhaustive]
    Seated {
        /// The connection.
        peer: PeerId,
        /// Its seat.
        player: PlayerId,
    },
    /// A peer left, was dropped or was turned away. Close the connection once its last packets are delivered.
    #[non_exhaustive]
    Disconnected {
        /// The connection.
        peer: PeerId,
        /// Its seat, if it had one.
        player: Option<PlayerId>,
        /// Why.
        reason: Reason,
    },
    /// The first tick is about to be fixed.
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
    /// A client stopped agreeing with the host. It is not reported again unless it first agrees again.
    Desync(Desync),
    /// Recording stopped, and play goes on. [`Host::finish_recording`](crate::Host::finish_recording) gives the error.
    RecordingFailed,
    /// The log has ended.
    Finished,
}

pub(super) type Events<G> = std::collections::VecDeque<HostEvent<<G as Game>::Event>>;
