//! Why hosting or joining failed.

use std::io;

/// Why hosting or joining failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QuicError {
    /// The text is not an [`Invite`](super::Invite).
    #[error("this is not a usable invite: {0}")]
    BadInvite(&'static str),
    /// The text is not a [`ServerKey`](super::ServerKey).
    #[error("this is not a usable server key: {0}")]
    BadServerKey(&'static str),
    /// The file or stream that was to hold an invite could not be read.
    #[error("cannot read the invite: {0}")]
    UnreadInvite(#[source] io::Error),
    /// The text does not name one machine and a port.
    #[error("`{}` is not an address that players can reach; write it as 203.0.113.7:4000 or play.example.com", .0.escape_debug())]
    BadAddress(String),
    /// The system refused a socket. On a host, the port may be in use, or the address not this machine's.
    #[error("cannot open a UDP socket: {0}")]
    Socket(#[source] io::Error),
    /// The invite's name could not be looked up.
    #[error("cannot look up {0}: {1}")]
    Lookup(String, #[source] io::Error),
    /// Nothing answered at this address before the client's timeout.
    #[error("no host answered at {0}; it may have stopped, or a firewall or router may block that UDP port")]
    NoAnswer(String),
    /// The certificate is not the one in the invite. The secret was not sent.
    #[error("another host answered than the one that made the invite; if it was restarted, ask for its new invite")]
    WrongHost,
    /// The host does not know the invite's secret, or its room is closed.
    #[error("the host refused the invite's secret; its room may have closed")]
    WrongSecret,
    /// The host holds as many connections as it can.
    #[error("the host has no room for another connection")]
    Full,
    /// The server is not the one that made the [`ServerKey`](super::ServerKey), or the invite through it.
    #[error("the server does not know this key; if it was restarted with another, ask for the new one")]
    WrongServer,
    /// The server that the invite leads to forwards for no such host.
    #[error("the host is not at the server that its invite leads to; it may have stopped")]
    NotAtServer,
    /// The server is at a limit, or is shutting down.
    #[error("the server has no room for another host or connection, or is shutting down")]
    ServerFull,
    /// One side broke the protocol or passed a limit.
    #[error("the connection failed: {}", .0.escape_debug())]
    Protocol(String),
    /// Keys could not be made, as when the system has no source of random numbers.
    #[error("encryption could not be set up: {0}")]
    Crypto(String),
}
