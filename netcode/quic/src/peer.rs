//! One connection that an endpoint has accepted, from its handshake to its room's host being done with it.

use std::time::{Duration, Instant};

use lockjoint_rules::time::micros;
use lockjoint_session::internal::Budget;
use lockjoint_session::{Channel, PeerId};
use lockjoint_transport::{CloseCode, Secret};

use super::config::Purpose;
use super::limits::{ADMISSION_TIME, REFUSAL_BURST, TUNNEL_SILENCE_TIME};
use super::link::Link;
use super::room::{RoomHost, RoomId};

pub(super) struct Peer {
    pub link: Link,
    pub state: State,
    pub purpose: Purpose,
    /// What its secret opened.
    pub home: Option<Home>,
    pub heard_at: Instant,
    /// Whether a timer has come since it last sent.
    pub is_due: bool,
    admit_by: Instant,
    /// The host limits only the packets that it takes, since on another transport the rest may be the line's doing.
    refusals: Budget,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// It has not shown a secret.
    Unauthenticated,
    /// It has, and the room's host has yet to hear from it.
    Authenticated,
    /// The host knows it.
    Active,
    /// The host is done with it.
    Closing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Room(RoomId),
    Forwarder,
}

impl Peer {
    pub fn new(now: Instant, link: Link, purpose: Purpose) -> Self {
        let (state, admit_by, refusals) = (State::Unauthenticated, now + ADMISSION_TIME, Budget::default());
        Self { link, state, purpose, home: None, heard_at: now, is_due: false, admit_by, refusals }
    }

    /// Reads the stream's first message, which is a secret. Says whether it has just been let in, or turned away.
    pub fn authenticate(&mut self, now: Instant, home_of: impl FnOnce(&[u8]) -> Option<Home>) -> Option<bool> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.link.close(now, CloseCode::Done, "nothing was asked for in time");
        }
        if self.state != State::Unauthenticated || self.link.is_closed() {
            return None;
        }
        self.home = home_of(&self.link.read_message(now, size_of::<Secret>())?.bytes);
        if self.home.is_some() {
            self.state = State::Authenticated;
            self.link.trust();
        } else {
            self.link.close(now, CloseCode::WrongSecret, "the secret is wrong");
        }
        Some(self.home.is_some())
    }

    /// When it must have asked for a seat, or for a tunnel, when it must next be heard from.
    fn deadline(&self) -> Option<Instant> {
        match self.state {
            _ if self.link.is_closed() => None,
            State::Unauthenticated | State::Authenticated => Some(self.admit_by),
            State::Active if self.home == Some(Home::Forwarder) => Some(self.heard_at + TUNNEL_SILENCE_TIME),
            State::Active | State::Closing => None,
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.link.poll_timeout().into_iter().chain(self.deadline()).min()
    }

    /// Gives the host what has arrived, and word of the connection's end. Says whether that was more than datagrams.
    pub fn deliver(&mut self, now: Duration, instant: Instant, id: PeerId, host: &mut impl RoomHost) -> bool {
        // A request that was given up while it waited would only hold a seat.
        if self.state == State::Authenticated && self.link.is_closed() {
            return false;
        }
        let mut is_more = false;
        while let Some(packet) = self.link.read(instant) {
            if (self.state, packet.channel) == (State::Authenticated, Channel::Reliable) {
                self.state = State::Active;
            }
            is_more |= packet.channel == Channel::Reliable;
            let bytes = packet.bytes.len();
            let is_taken = self.state == State::Active && host.take_packet(now, id, packet);
            if !is_taken && !self.refuse(now, instant, bytes) {
                break;
            }
        }
        if self.link.is_closed() && self.state == State::Active {
            (self.state, is_more) = (State::Closing, true);
            host.lose_peer(id);
        }
        is_more
    }

    /// Counts a packet that was of no use, and says whether the connection may go on.
    pub fn refuse(&mut self, now: Duration, instant: Instant, bytes: usize) -> bool {
        let is_allowed = self.refusals.spend_on_packet(micros(now), bytes, micros(REFUSAL_BURST));
        if !is_allowed {
            self.link.fail(instant, "too many packets were of no use");
        }
        is_allowed
    }

    /// Whether `deliver` may have something to tell.
    pub fn has_news(&self) -> bool {
        if self.link.is_closed() { self.state == State::Active } else { self.link.is_readable() }
    }

    /// Whether nothing more will come of it.
    pub fn is_gone(&self) -> bool {
        self.link.is_drained() && self.state != State::Active
    }
}
