//! All that a host needs to be reached through a server, as one word of text.

use std::fmt;
use std::str::FromStr;

use lockjoint_transport::word::{self, DAMAGED, Kind};

use super::{Invite, QuicError};

/// A server's address, the fingerprint of its certificate, and the secret by which it lets hosts use it. See
/// [`Listener::via`](super::Listener::via).
///
/// It is written and read as an [`Invite`] is. Whoever has the text can have the server forward their traffic. It opens no room,
/// and does not let anyone pose as the server. `Debug` shows only the address.
#[derive(Clone, PartialEq, Eq)]
pub struct ServerKey(pub(super) Invite);

impl ServerKey {
    /// Where the server is: an IP address or a name, and a port.
    pub fn address(&self) -> &str {
        self.0.address()
    }

    /// The same key by another way to the server, as [`Invite::with_address`] gives.
    ///
    /// # Errors
    ///
    /// The text does not name one machine.
    pub fn with_address(&self, address: &str) -> Result<Self, QuicError> {
        self.0.with_address(address).map(Self)
    }
}

impl fmt::Display for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word::write(Kind::ServerKey, &[&self.0.fingerprint, &self.0.secret], self.address()))
    }
}

impl fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerKey").field("address", &self.address()).finish_non_exhaustive()
    }
}

impl FromStr for ServerKey {
    type Err = QuicError;

    fn from_str(text: &str) -> Result<Self, QuicError> {
        match word::read(text).map_err(QuicError::BadServerKey)? {
            (Kind::ServerKey, bytes) => {
                Invite::from_bytes(&bytes, false).map(Self).ok_or(QuicError::BadServerKey(DAMAGED))
            }
            (other, _) => Err(QuicError::BadServerKey(other.mistaken())),
        }
    }
}
