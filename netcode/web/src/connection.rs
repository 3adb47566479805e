//! What a game holds.

use std::fmt;
use std::time::Duration;

use lockjoint_rules::{Playable, View};
use lockjoint_session::Client;

use crate::dialler::Dialler;
use crate::{BrowserInvite, WebError};

/// Carries the packets of one [`Client`] to the server that made a [`BrowserInvite`].
///
/// If the way to the server breaks, it keeps dialling until the client has its seat back or gives up. It works in a page and
/// in a worker. Dropping it closes the connection without giving up the seat.
pub struct Connection(Dialler);

impl Connection {
    /// Starts the handshake, which goes on whenever the caller returns to the browser's event loop.
    ///
    /// # Errors
    ///
    /// There is no WebTransport here, or the browser refuses the invite's address.
    pub fn open(invite: &BrowserInvite) -> Result<Self, WebError> {
        let dial = cfg_select! {
            all(target_arch = "wasm32", target_os = "unknown") => { crate::browser::dial }
            _ => { |_: &BrowserInvite| Err(WebError::Unsupported) }
        };
        Dialler::open(invite, Box::new(dial)).map(Self)
    }

    /// A client's whole frame: it takes what has arrived, calls [`Client::handle_time`] with `input`, and sends. Call it every
    /// frame, with the time since any fixed moment, such as `performance.now()`, and then drain the client's events. A hidden
    /// tab has no animation frames, so call it from a worker's timer there.
    ///
    /// # Errors
    ///
    /// An error is given once, and has ended the client. A session that ends in any other way, or a host that turns the client
    /// away, is told by the client's events.
    pub fn update<G: Playable + ?Sized>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        input: impl FnMut(&View<'_, G>) -> G::Input,
    ) -> Result<(), WebError> {
        self.0.update(now, client, input)
    }

    /// Leaves the session if it is still running. It returns at once, and the browser has up to 2 s to tell the server.
    pub fn close<G: Playable + ?Sized>(self, client: &mut Client<G>) {
        self.0.close(client);
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("address", &self.0.invite.address()).finish_non_exhaustive()
    }
}
