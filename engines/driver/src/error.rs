//! Why a session could not start, or did not end well.

use std::path::PathBuf;

use lockjoint_netcode::replay::ReplayError;

/// Why a session could not start, or did not end well.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting, the game's types or the starting state was refused.
    #[error(transparent)]
    Session(#[from] lockjoint_netcode::Error),
    /// A port could not be opened, or an invite or a server's key is not one.
    #[cfg(feature = "quic")]
    #[error(transparent)]
    Network(#[from] lockjoint_netcode::quic::QuicError),
    /// This replay could not be read or written.
    #[error("{}: {error}", .path.display())]
    Replay {
        /// Its file.
        path: PathBuf,
        /// What went wrong.
        error: ReplayError,
    },
    /// The mode [needs a world](crate::Mode::needs_world), and was given none.
    #[error("this kind of session needs a starting world")]
    NoWorld,
    /// Only a player in a live session can do that.
    #[error("the session is a replay, or is closed")]
    NotLive,
    /// Only the host can do that.
    #[error("this machine does not host the session")]
    NotHost,
    /// A command line names no mode.
    #[error(
        "expected `alone`, `sync-test`{} or `replay FILE`",
        if cfg!(feature = "quic") { ", `host [ADDRESS]`, `host-via KEY`, `join INVITE`, `spectate INVITE`, `room INVITE`" } else { "" }
    )]
    UnknownMode,
}
