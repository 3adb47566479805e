//! Why a call was refused, and why a connection ended.

use lockjoint_recording::ReplayError;
use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::storable::Unstorable;

use crate::limits::MAX_REASON_CHARS;

/// The reason for a refused call or packet. The session is as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A packet fails its checksum or its layout, or belongs to another session.
    #[error("a packet was ignored: {0}")]
    BadPacket(&'static str),
    /// A setting or an argument is out of range.
    #[error("{0}")]
    Invalid(&'static str),
    /// Too many commands, or too many bytes of them, are still on their way to the log.
    #[error("at most 256 commands, of 256 KiB in all, can wait for the host")]
    TooManyCommands,
    /// The session has ended, or this client has no world yet.
    #[error("the session is not running")]
    NotRunning,
    /// One of the game's types is of a kind that `postcard` cannot both write and read. See [`Game`](lockjoint_rules::Game).
    #[error("the game's {part}, `{type_name}`, cannot be stored with `postcard`: {why}")]
    #[non_exhaustive]
    Unstorable {
        /// `state`, `config`, `input` or `command`.
        part: &'static str,
        /// That part's type.
        type_name: &'static str,
        /// What is wrong, and in which type within it.
        why: String,
    },
    /// The operating system gave no random numbers, which a host needs for its tickets.
    #[error("the system has no source of random numbers")]
    NoRandomness,
    /// A replay could not be written.
    #[error("the replay could not be written: {0}")]
    Recording(#[from] ReplayError),
}

impl From<Unstorable> for Error {
    fn from(Unstorable { part, type_name, why }: Unstorable) -> Self {
        Self::Unstorable { part, type_name, why }
    }
}

impl From<Malformed> for Error {
    fn from(Malformed(why): Malformed) -> Self {
        Self::BadPacket(why)
    }
}

/// For bytes that the caller's own value gave, and not a packet.
pub(crate) fn invalid(Malformed(why): Malformed) -> Error {
    Error::Invalid(why)
}

pub(crate) fn valid(holds: bool, rule: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(rule)) }
}

/// Why a client and its host parted. Text from the other side is shown with control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The client left.
    #[error("the player left")]
    Left,
    /// Nothing was heard for too long.
    #[error("the other side went silent")]
    TimedOut,
    /// The transport reported the connection gone.
    #[error("the connection was lost")]
    Lost,
    /// The two sides use different versions of the protocol.
    #[error("the host uses another version of the protocol")]
    OtherProtocol,
    /// The two sides have different [`Game::ID`](lockjoint_rules::Game::ID)s.
    #[error("the host runs another game")]
    OtherGame,
    /// The two sides have different [`Game::RULES_VERSION`](lockjoint_rules::Game::RULES_VERSION)s.
    #[error("the host runs another version of the game's rules")]
    OtherRules,
    /// The two sides have different versions of the physics.
    #[error("the host runs another simulation version")]
    OtherSimulation,
    /// No seat is free, or not the one asked for.
    #[error("the seat is taken, or the session is full")]
    NoSeat,
    /// The relay has no world yet. A client made by [`Client::with_world`](crate::Client::with_world) gives it one.
    #[error("nobody has opened a session on the relay yet")]
    NotOpen,
    /// The [`Ticket`](crate::Ticket) is of another session, or its seats were given up.
    #[error("the seat is no longer held")]
    NotHeld,
    /// Another connection showed this client's [`Ticket`](crate::Ticket).
    #[error("a newer connection has taken the seat")]
    Replaced,
    /// None of a relay's clients could supply the world.
    #[error("nobody in the session could supply its world")]
    NoState,
    /// The session ended before this client was in it, or while it was away.
    #[error("the session has ended")]
    Ended,
    /// The client did not load the world and catch up within the host's
    /// [`load_timeout`](crate::HostSettings::load_timeout).
    #[error("the world was not loaded in time")]
    NotLoaded,
    /// The world is larger than the relay's [`snapshot_bytes`](crate::HostSettings::snapshot_bytes).
    #[error("the world is too large for the relay to pass on")]
    TooLarge,
    /// The host has [handed the session over](crate::Host::hand_over), and this client cannot follow it.
    #[error("the host has left")]
    HostLeft,
    /// The machine that was dialled has not taken over this client's session.
    #[error("that machine is not hosting this session")]
    NotHosting,
    /// A new host went on from an earlier tick than this client had confirmed. A new client can return to the seats with
    /// the same [`Ticket`](crate::Ticket).
    #[error("the session went on under a new host, without ticks that were confirmed here")]
    Forked,
    /// The host removed the player, with this message.
    #[error("removed by the host: {}", .0.escape_debug())]
    Removed(String),
    /// An intact packet broke the protocol or a limit.
    #[error("the protocol or a limit was broken: {}", .0.escape_debug())]
    Violation(String),
    /// A reason that this version has no name for.
    #[error("{}", .0.escape_debug())]
    Other(String),
}

impl Reason {
    /// The reasons without text. On the wire each is its place here plus 3, so new ones go last.
    const PLAIN: [Self; 18] = [
        Self::Left,
        Self::TimedOut,
        Self::Lost,
        Self::OtherProtocol,
        Self::OtherGame,
        Self::OtherRules,
        Self::OtherSimulation,
        Self::NoSeat,
        Self::NotOpen,
        Self::NotHeld,
        Self::Replaced,
        Self::NoState,
        Self::Ended,
        Self::NotLoaded,
        Self::TooLarge,
        Self::HostLeft,
        Self::NotHosting,
        Self::Forked,
    ];

    /// A code, and text for a peer that does not know the code.
    pub(crate) fn to_wire(&self) -> (u32, String) {
        match self {
            Self::Other(text) => (0, shortened(text)),
            Self::Removed(text) => (1, shortened(text)),
            Self::Violation(text) => (2, shortened(text)),
            plain => (3 + Self::PLAIN.iter().take_while(|&other| other != plain).count() as u32, plain.to_string()),
        }
    }

    pub(crate) fn from_wire(code: u32, text: &str) -> Self {
        match code {
            0 => Self::Other(shortened(text)),
            1 => Self::Removed(shortened(text)),
            2 => Self::Violation(shortened(text)),
            _ => Self::PLAIN.get(code as usize - 3).cloned().unwrap_or_else(|| Self::Other(shortened(text))),
        }
    }

    /// A client's farewell, which must not pass for something that the host decided.
    pub(crate) fn from_client(code: u32, text: &str) -> Self {
        match Self::from_wire(code, text) {
            own @ (Self::Left | Self::TimedOut | Self::Violation(_)) => own,
            _ => Self::Other(shortened(text)),
        }
    }
}

impl From<Malformed> for Reason {
    fn from(Malformed(why): Malformed) -> Self {
        Self::Violation(why.into())
    }
}

/// Cuts text for a peer to the length that it takes.
pub fn shortened(text: &str) -> String {
    text.chars().take(MAX_REASON_CHARS).collect()
}
