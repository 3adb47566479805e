//! The client's end: it dials the invite's address, and dials again whenever the connection is lost.

use std::fmt;
use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use lockjoint_rules::{Playable, View};
use lockjoint_session::Client;
use quinn_proto::ClientConfig;

use super::clock::{Clock, block_on};
use super::dial::Attempt;
use super::limits::{ATTEMPT_TIME, CLOSE_TIME, REDIAL_PAUSE};
use super::{Invite, QuicError, config, udp};

/// Carries the packets of one [`Client`] to the host that made an [`Invite`].
///
/// If the way to the host breaks, it keeps dialling until the client has its seat back or gives up.
pub struct Connection {
    invite: Invite,
    config: ClientConfig,
    /// What the invite's address stands for. The first is the one in use.
    addresses: Vec<SocketAddr>,
    clock: Clock,
    attempt: Attempt,
    dialled_at: Instant,
    heard_at: Instant,
    /// Whether any attempt has got through.
    reached: bool,
}

impl Connection {
    /// Opens a socket. It sends nothing until [`update`](Self::update), and blocks only if the invite holds a name to
    /// look up.
    ///
    /// # Errors
    ///
    /// The invite's name cannot be looked up, the system refuses a socket, or encryption cannot be set up.
    pub fn open(invite: &Invite) -> Result<Self, QuicError> {
        let unknown = |error| QuicError::Lookup(invite.address().into(), error);
        let mut addresses: Vec<_> = invite.address().to_socket_addrs().map_err(unknown)?.map(udp::canonical).collect();
        addresses.sort_by_key(SocketAddr::is_ipv6);
        let first = *addresses.first().ok_or_else(|| unknown(ErrorKind::NotFound.into()))?;
        let (config, clock) = (config::client(invite.fingerprint)?, Clock::new());
        let now = clock.instant();
        let attempt = Attempt::dial(now, first, &config, &invite.secret)?;
        Ok(Self {
            invite: invite.clone(),
            config,
            addresses,
            clock,
            attempt,
            dialled_at: now,
            heard_at: now,
            reached: false,
        })
    }

    /// A client's whole frame: it takes what has arrived, calls [`Client::handle_time`] with `input`, and sends. It
    /// never blocks. Call it every frame, with the time since any fixed moment, and then drain the client's events.
    ///
    /// An error is given once, and has ended the client. A session that ends in any other way, or a host that turns
    /// the client away, is told by the client's events.
    pub fn update<G: Playable + ?Sized>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        input: impl FnMut(&View<'_, G>) -> G::Input,
    ) -> Result<(), QuicError> {
        let (instant, was_running) = (self.clock.advance(now), !client.is_finished());
        self.attempt.receive(instant);
        while let Some(packet) = self.attempt.link.read(instant) {
            self.heard_at = instant;
            // A packet that the client refuses changes nothing.
            let _ = client.handle_packet(now, packet.channel, &packet.bytes);
        }
        self.reached |= self.attempt.link.was_established();

        let mut failure = self.attempt.link.failure.take().filter(|_| !client.is_finished());
        if failure.is_some() || self.attempt.link.peer_has_gone {
            client.handle_disconnect();
        }
        client.handle_time(now, input);
        if !client.is_finished() {
            self.redial(instant, client);
        } else if was_running && !self.reached {
            failure.get_or_insert_with(|| QuicError::NoAnswer(self.invite.address().into()));
        }
        self.send(instant, client);
        failure.map_or(Ok(()), Err)
    }

    /// Leaves the session if it is still running, and blocks for up to 2 s while the host hears of it.
    pub fn close<G: Playable + ?Sized>(mut self, client: &mut Client<G>) {
        client.leave();
        block_on(self.clock.time(), CLOSE_TIME, |now| {
            // A client that has left has nothing more to be told.
            let _ = self.update(now, client, |_| unreachable!("it is asked for no input"));
            self.attempt.link.is_closed()
        });
    }

    fn redial<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        let Self { attempt: Attempt { ref link, .. }, dialled_at, heard_at, .. } = *self;
        let is_stuck = (!link.was_established() || client.is_interrupted()) && now - heard_at >= ATTEMPT_TIME;
        if !(is_stuck || link.is_closed()) || now - dialled_at < REDIAL_PAUSE {
            return;
        }
        if !link.was_established() {
            self.addresses.rotate_left(1);
        }
        // A machine with no network may refuse a socket. The client's own patience limits the tries.
        self.dialled_at = now;
        if let Ok(attempt) = Attempt::dial(now, self.addresses[0], &self.config, &self.invite.secret) {
            (self.attempt, self.heard_at) = (attempt, now);
            if self.reached {
                client.reconnect();
            }
        }
    }

    fn send<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        let link = &mut self.attempt.link;
        // Until then the request for a seat waits in the client, where a failed handshake cannot lose it.
        while link.was_established()
            && let Some(packet) = client.poll_packet()
        {
            link.write(now, packet);
        }
        if client.is_finished() {
            link.finish(now);
        }
        self.attempt.transmit(now);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.attempt.link.abandon(self.clock.instant(), &mut self.attempt.socket);
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("address", &self.invite.address()).finish_non_exhaustive()
    }
}
