//! Why a server could not start, or do as it was asked.

use std::io;
use std::path::PathBuf;

use lockjoint_quic::QuicError;

/// Why a server could not start, or do as it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The UDP port, the key or the advertised address is at fault.
    #[error(transparent)]
    Quic(#[from] QuicError),
    /// A room's settings are out of range.
    #[error(transparent)]
    Session(#[from] lockjoint_session::Error),
    /// The system refused a thread or a socket.
    #[error(transparent)]
    System(#[from] io::Error),
    /// A certificate or its private key could not be read.
    #[error("{}: {}", .0.display(), .1)]
    CertificateFile(PathBuf, String),
    /// A certificate could not be made, or does not go with its private key.
    #[error("the certificate for browsers is unusable: {0}")]
    Certificate(String),
    /// The text is not the origin of a web page.
    #[error("`{}` is not an origin; write it as https://example.com, or * for any", .0.escape_debug())]
    BadOrigin(String),
    /// The admin token could be guessed, or could not be sent in a header.
    #[error("a token needs at least 16 characters, all of them visible ASCII")]
    BadToken,
    /// It holds as many rooms, or as much memory, as it may.
    #[error("the server is full")]
    Full,
    /// It is draining, or has stopped.
    #[error("the server is shutting down")]
    Stopping,
    /// The Agones SDK server did not answer, or refused.
    #[error("Agones: {}", .0.escape_debug())]
    Agones(String),
}
