//! What a server tells of its rooms.

use std::fmt;

use lockjoint_quic::{Invite, RoomId};
use lockjoint_transport::BrowserInvite;

/// One open room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomInfo {
    /// It is random, so an old invite never opens a new room.
    pub id: RoomId,
    /// For native players. It opens this room alone.
    pub invite: Invite,
    /// The same for browsers. One that pins the server's own certificates holds for at least six days.
    pub browser_invite: BrowserInvite,
    /// How many have a seat.
    pub players: usize,
    /// The next tick to be fixed.
    pub tick: u64,
}

/// From [`Server::next_event`](crate::Server::next_event).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A room has closed.
    RoomClosed(RoomId, Ending),
    /// The certificate for browsers could not be renewed or read again, for this reason. The last one stays in use.
    CertificateKept(String),
    /// It has drained. This is the last event, unless its thread panics.
    Drained,
}

/// Why a room closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its session ended.
    Finished,
    /// It was closed on request, or by a drain.
    Closed,
    /// Nobody was in it for the idle time.
    Expired,
    /// It held more memory than it may.
    TooLarge,
    /// Its host, or the game's code, panicked.
    Panicked,
}

impl Ending {
    pub(crate) const ALL: [Self; 5] = [Self::Finished, Self::Closed, Self::Expired, Self::TooLarge, Self::Panicked];
}

/// One word, as in the metrics.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finished => "finished",
            Self::Closed => "closed",
            Self::Expired => "expired",
            Self::TooLarge => "too_large",
            Self::Panicked => "panicked",
        })
    }
}
