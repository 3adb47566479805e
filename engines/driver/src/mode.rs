//! The kinds of session.

use std::path::PathBuf;

use lockjoint_sim::World;

use crate::error::Error;
use crate::transport::Transport;

/// What kind of session to run. A game's code is the same in all of them.
#[non_exhaustive]
pub enum Mode {
    /// One machine, with no network.
    Alone,
    /// As [`Alone`](Self::Alone), but every tick is also rolled back about eight times, read back from bytes, and compared with a
    /// straight run. Rules that would desync over a network do so here.
    SyncTest,
    /// Hosts on an address, such as `0.0.0.0:4000`, and plays.
    #[cfg(feature = "quic")]
    Host(String),
    /// Hosts from behind a router, through the server that this key is for.
    #[cfg(feature = "quic")]
    HostVia(String),
    /// Plays in the session that this invite leads to.
    #[cfg(feature = "quic")]
    Join(String),
    /// Watches it.
    #[cfg(feature = "quic")]
    Spectate(String),
    /// Plays in a server's room. The first to arrive opens it with their world, and the others are given that one.
    #[cfg(feature = "quic")]
    Room(String),
    /// Hosts over a transport of the game's own.
    HostOver(Box<dyn Transport>),
    /// Joins over one.
    JoinOver(Box<dyn Transport>),
    /// Plays a recorded session.
    Replay(PathBuf),
}

impl Mode {
    /// The mode that a command line asks for, as `std::env::args().skip(1)` gives it. With no words it is [`Alone`](Self::Alone).
    ///
    /// # Errors
    ///
    /// The words are none of `alone`, `sync-test`, `host [ADDRESS]`, `host-via KEY`, `join INVITE`, `spectate INVITE`,
    /// `room INVITE` and `replay FILE`.
    pub fn from_args(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let words = Vec::from_iter(words.into_iter().map(Into::<String>::into));
        Ok(match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [] | ["alone"] => Self::Alone,
            ["sync-test"] => Self::SyncTest,
            ["replay", file] => Self::Replay(file.into()),
            #[cfg(feature = "quic")]
            ["host"] => Self::Host("0.0.0.0:0".into()),
            #[cfg(feature = "quic")]
            ["host", address] => Self::Host(address.into()),
            #[cfg(feature = "quic")]
            ["host-via", key] => Self::HostVia(key.into()),
            #[cfg(feature = "quic")]
            ["join", invite] => Self::Join(invite.into()),
            #[cfg(feature = "quic")]
            ["spectate", invite] => Self::Spectate(invite.into()),
            #[cfg(feature = "quic")]
            ["room", invite] => Self::Room(invite.into()),
            _ => return Err(Error::UnknownMode),
        })
    }

    /// Whether this machine supplies the starting world.
    pub fn needs_world(&self) -> bool {
        match self {
            Self::Alone | Self::SyncTest | Self::HostOver(_) => true,
            Self::JoinOver(_) | Self::Replay(_) => false,
            #[cfg(feature = "quic")]
            Self::Host(_) | Self::HostVia(_) | Self::Room(_) => true,
            #[cfg(feature = "quic")]
            Self::Join(_) | Self::Spectate(_) => false,
        }
    }

    /// Whether this machine may come to host, and so to start another round.
    pub fn may_host(&self) -> bool {
        match self {
            #[cfg(feature = "quic")]
            Self::Join(_) => true,
            _ => self.needs_world(),
        }
    }

    /// Whether other machines take part. If not, the game may pause the session or change its speed.
    pub fn is_networked(&self) -> bool {
        !matches!(self, Self::Alone | Self::SyncTest | Self::Replay(_))
    }
}

/// What a session starts from.
pub struct Start {
    /// The world.
    pub world: World,
    /// The bytes of the game's state.
    pub state: Vec<u8>,
    /// The bytes of the session's config.
    pub config: Vec<u8>,
}
