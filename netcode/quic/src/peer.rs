//! One connection that an endpoint has accepted, from its handshake to its room's host being done with it.

use std::time::{Duration, Instant};

use lockjoint_rules::time::micros;
use lockjoint_session::internal::Budget;
use lockjoint_session::{Channel, Host, PeerId, Role};

use super::RoomId;
use super::invite::Secret;
use super::limits::{ADMISSION_TIME, REFUSAL_BURST};
use super::link::{CloseCode, Link};

pub(super) struct Peer {
    pub link: Link,
    pub state: State,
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

impl Peer {
    pub fn new(now: Instant, link: Link) -> Self {
        Self { link, state: State::Unauthenticated, admit_by: now + ADMISSION_TIME, refusals: Budget::default() }
    }

    /// Reads the stream's first message, which is a room's secret. Gives the room when the peer has just entered it.
    pub fn authenticate(&mut self, now: Instant, room_of: impl FnOnce(&[u8]) -> Option<RoomId>) -> Option<RoomId> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.link.close(now, CloseCode::Done, "no seat was asked for in time");
        }
        if self.state != State::Unauthenticated || self.link.is_closed() {
            return None;
        }
        let room = room_of(&self.link.read_message(now, size_of::<Secret>())?.bytes);
        if room.is_some() {
            self.state = State::Authenticated;
            self.link.trust();
        } else {
            self.link.close(now, CloseCode::WrongSecret, "the secret is wrong");
        }
        room
    }

    /// When it must have asked for a seat.
    pub fn deadline(&self) -> Option<Instant> {
        let is_waiting = matches!(self.state, State::Unauthenticated | State::Authenticated);
        (is_waiting && !self.link.is_closed()).then_some(self.admit_by)
    }

    /// Gives the host what has arrived, and word of the connection's end.
    pub fn deliver<R: Role + ?Sized>(&mut self, now: Duration, instant: Instant, id: PeerId, host: &mut Host<R>) {
        // A request that was given up while it waited would only hold a seat.
        if self.state == State::Authenticated && self.link.is_closed() {
            return;
        }
        while let Some(packet) = self.link.read(instant) {
            if (self.state, packet.channel) == (State::Authenticated, Channel::Reliable) {
                self.state = State::Active;
            }
            let is_taken =
                self.state == State::Active && host.handle_packet(now, id, packet.channel, &packet.bytes).is_ok();
            if !is_taken && !self.refusals.spend_on_packet(micros(now), packet.bytes.len(), micros(REFUSAL_BURST)) {
                self.link.fail(instant, "too many packets were of no use");
                break;
            }
        }
        if self.link.is_closed() && self.state == State::Active {
            self.state = State::Closing;
            host.handle_disconnect(id);
        }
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
