//! Hosting from behind a router, through a server.
//!
//! The host and each caller dial out to the server, and keep a [`Tunnel`] to it. Their own QUIC connection runs inside those, so
//! the server's [`Forwarder`] passes on packets that it can neither read nor forge. Meanwhile each tries to punch a direct path.

mod forwarder;
mod message;
mod path;
mod tunnel;

pub(super) use self::forwarder::Forwarder;
pub(super) use self::message::pass_of;
pub(super) use self::tunnel::{Role, Tunnel};

/// Reads the bytes as each thing that another machine may send to a tunnel or a forwarder.
#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    message::fuzz(bytes);
    path::fuzz(bytes);
}
