//! The client's end: it dials the invite's address, dials again when the connection is lost, and follows the session to
//! a new host.

use std::fmt;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use lockjoint_rules::{Playable, View};
use lockjoint_session::{Client, Destination};

use super::clock::{Clock, block_on};
use super::dial::{Attempt, Target};
use super::limits::{ATTEMPT_TIME, CLOSE_TIME, REDIAL_PAUSE};
use super::{Invite, QuicError};

/// Carries the packets of one [`Client`] to the host that made an [`Invite`], and to any that takes over from it.
///
/// If the way to the host breaks, it keeps dialling until the client has its seat back or gives up. While the client's
/// [destination](Client::destination) is this machine, it leaves the packets for
/// [`Host::exchange`](lockjoint_session::Host::exchange).
pub struct Connection {
    /// The host that was first dialled. `None` if that is on this machine.
    first: Option<Target>,
    /// `None` while there is nobody to dial.
    route: Option<Route>,
    /// The client's count when `route` was chosen.
    redirections: u64,
    clock: Clock,
    /// Whether any host has answered.
    has_answer: bool,
    /// Whether a server has, on the way to one.
    has_servers_answer: bool,
}

/// The way to the client's present destination.
struct Route {
    target: Target,
    /// `None` while the system refuses a socket.
    attempt: Option<Attempt>,
    dialled_at: Instant,
    heard_at: Instant,
    /// Whether the client's hello has left on one of its attempts.
    is_reached: bool,
}

impl Connection {
    /// Opens a socket. It sends nothing until [`update`](Self::update), and blocks only if the invite holds a name to
    /// look up.
    ///
    /// # Errors
    ///
    /// The invite's name cannot be looked up, the system refuses a socket, or encryption cannot be set up.
    pub fn open(invite: &Invite) -> Result<Self, QuicError> {
        Self::to(Target::look_up(invite)?)
    }

    pub(super) fn to(target: Target) -> Result<Self, QuicError> {
        let clock = Clock::new();
        let attempt = target.dial(clock.instant())?;
        let route = Route::new(clock.instant(), target.clone(), Some(attempt));
        Ok(Self {
            first: Some(target),
            route: Some(route),
            redirections: 0,
            clock,
            has_answer: false,
            has_servers_answer: false,
        })
    }

    /// For a client whose first host is on this machine.
    pub(super) fn local() -> Self {
        Self {
            first: None,
            route: None,
            redirections: 0,
            clock: Clock::new(),
            has_answer: true,
            has_servers_answer: false,
        }
    }

    pub(super) fn time(&self) -> Duration {
        self.clock.time()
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
        self.follow(instant, client);
        let failure = self.receive(now, instant, client);
        client.handle_time(now, input);
        self.follow(instant, client);
        if let Some(route) = self.route.as_mut().filter(|_| !client.is_finished()) {
            route.redial(instant, client);
        }
        // The client may answer a new connection by looking elsewhere.
        self.follow(instant, client);
        self.route.iter_mut().for_each(|route| route.send(instant, client));

        let unanswered = self.first.as_ref().filter(|_| !self.has_answer);
        let silence = |first: &Target| match self.has_servers_answer {
            true => QuicError::NotAtServer,
            false => QuicError::NoAnswer(first.name().into()),
        };
        let failure = failure.or_else(|| unanswered.map(silence));
        failure.filter(|_| was_running && client.is_finished()).map_or(Ok(()), Err)
    }

    /// The time by which [`update`](Self::update) should next be called, if no packet arrives first on the
    /// [`socket`](Self::socket). A game that calls it every frame needs neither.
    pub fn poll_timeout<G: Playable + ?Sized>(&self, client: &Client<G>) -> Option<Duration> {
        let route = self.route.as_ref();
        let link = route.and_then(|route| route.attempt.as_ref()?.poll_timeout(self.clock.instant()));
        let redial = route.filter(|_| !client.is_finished()).and_then(|route| route.redial_at(client));
        [link, redial]
            .into_iter()
            .flatten()
            .map(|instant| self.clock.time_of(instant))
            .chain(client.poll_timeout())
            .min()
    }

    /// The socket to wait on. It changes whenever a host is dialled. Do not read from it.
    pub fn socket(&self) -> Option<&UdpSocket> {
        self.route.as_ref()?.attempt.as_ref()?.socket.port.udp.sockets().next()
    }

    /// Whether its packets go through a server, because the host is behind one and there is no direct path at present.
    pub fn is_forwarded(&self) -> bool {
        let tunnel = self.route.as_ref().and_then(|route| route.attempt.as_ref()?.socket.tunnel.as_ref());
        tunnel.is_some_and(|tunnel| tunnel.direct(tunnel.token()).is_none())
    }

    /// Leaves the session if it is still running, and blocks for up to 2 s while the host hears of it.
    pub fn close<G: Playable + ?Sized>(mut self, client: &mut Client<G>) {
        client.leave();
        block_on(self.clock.time(), CLOSE_TIME, |now| {
            // A client that has left has nothing more to be told.
            let _ = self.update(now, client, |_| unreachable!("it is asked for no input"));
            self.route.as_ref().and_then(|route| route.attempt.as_ref()).is_none_or(|attempt| attempt.link.is_closed())
        });
    }

    /// Gives the client what has arrived, and word of a connection that is lost for good, with the reason if it failed.
    fn receive<G: Playable + ?Sized>(
        &mut self,
        now: Duration,
        instant: Instant,
        client: &mut Client<G>,
    ) -> Option<QuicError> {
        let Route { attempt: Some(attempt), heard_at, is_reached, .. } = self.route.as_mut()? else { return None };
        attempt.receive(instant);
        let link = &mut attempt.link;
        *is_reached |= link.was_established();
        self.has_answer |= *is_reached;
        self.has_servers_answer |= attempt.socket.tunnel.as_ref().is_some_and(|tunnel| tunnel.is_admitted());
        while let Some(packet) = link.read(instant) {
            *heard_at = instant;
            // A packet that the client refuses changes nothing.
            let _ = client.handle_packet(now, packet.channel, &packet.bytes);
            if client.redirections() != self.redirections {
                // The rest is from a host that it has left.
                return None;
            }
        }
        // A host that has been reached may only be dialling its server again.
        let refusal = attempt.socket.tunnel.as_mut().and_then(|tunnel| tunnel.refusal.take()).filter(|_| !*is_reached);
        let failure = link.failure.take().or(refusal).filter(|_| !client.is_finished());
        let has_gone = std::mem::take(&mut link.peer_has_gone);
        if failure.is_some() && link.was_established() {
            client.handle_refusal();
        } else if has_gone || failure.is_some() {
            client.handle_disconnect();
        }
        failure
    }

    /// Drops the connection and dials the client's destination, if that has changed.
    fn follow<G: Playable + ?Sized>(&mut self, now: Instant, client: &Client<G>) {
        if std::mem::replace(&mut self.redirections, client.redirections()) == client.redirections() {
            return;
        }
        self.abandon();
        let target = match client.destination() {
            Destination::Host => self.first.clone(),
            Destination::Successor(address) => Target::of_successor(address, self.first.as_ref()),
            Destination::Own => None,
        };
        // The client passes over a destination that cannot be dialled as it does one that is silent.
        self.route = target.map(|target| {
            let attempt = target.dial(now).ok();
            Route::new(now, target, attempt)
        });
    }

    fn abandon(&mut self) {
        if let Some(mut attempt) = self.route.take().and_then(|route| route.attempt) {
            attempt.link.abandon(self.clock.instant(), &mut attempt.socket.port);
        }
    }
}

impl Route {
    fn new(now: Instant, target: Target, attempt: Option<Attempt>) -> Self {
        Self { target, attempt, dialled_at: now, heard_at: now, is_reached: false }
    }

    /// When to dial again, unless something arrives.
    fn redial_at<G: Playable + ?Sized>(&self, client: &Client<G>) -> Option<Instant> {
        let earliest = self.dialled_at + REDIAL_PAUSE;
        match self.attempt.as_ref().map(|attempt| &attempt.link).filter(|link| !link.is_closed()) {
            Some(link) if link.was_established() && !client.is_interrupted() => None,
            Some(_) => Some(earliest.max(self.heard_at + ATTEMPT_TIME)),
            None => Some(earliest),
        }
    }

    fn redial<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        if self.redial_at(client).is_none_or(|time| now < time) {
            return;
        }
        if !self.attempt.as_ref().is_some_and(|attempt| attempt.link.was_established()) {
            self.target.try_next_address();
        }
        // A machine with no network may refuse a socket. The client's own patience limits the tries.
        self.dialled_at = now;
        if let Ok(attempt) = self.target.dial(now) {
            (self.attempt, self.heard_at) = (Some(attempt), now);
            if self.is_reached {
                client.reconnect();
            }
        }
    }

    fn send<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        let Some(attempt) = &mut self.attempt else { return };
        // Until then the request for a seat waits in the client, where a failed handshake cannot lose it.
        while attempt.link.was_established()
            && let Some(packet) = client.poll_packet()
        {
            attempt.link.write(now, packet);
        }
        if client.is_finished() {
            attempt.link.finish(now);
        }
        attempt.transmit(now);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.abandon();
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.route.as_ref().map(|route| route.target.name());
        f.debug_struct("Connection").field("address", &address).finish_non_exhaustive()
    }
}
