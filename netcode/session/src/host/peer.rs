//! What a host knows of one client, and of its present connection.

use lockjoint_rules::PlayerId;
use lockjoint_rules::log::Dispute;
use lockjoint_rules::time::Micros;

use super::budget::Budget;
use super::party::Party;
use super::verdict::Weight;
use crate::error::Reason;
use crate::wire::{Connection, Note};

pub(super) struct Peer {
    pub party: Party,
    pub ticket: [u8; 16],
    /// Lower for a client that came earlier.
    pub seniority: u64,
    /// The last epoch before a restarted game showed the ticket. A client from then cannot take the seats back.
    pub restarted_after: u64,
    pub presence: Presence,
    /// Cleared from the finding of a desync until its repair, or until a check agrees again.
    pub agrees: bool,
    /// Where the last desync that was reported ends.
    pub blamed_until: u64,
    /// Whether a relay could not know whose that one was.
    pub was_tied: bool,
    /// The time that it has spent loading and catching up since it was last ready, over all its connections.
    pub loading: Micros,
    /// It may know nothing of the states before this tick, having been sent a snapshot.
    pub remembers_from: u64,
    pub packets: Budget,
    pub reconnections: Budget,
    pub repairs: Budget,
}

pub(super) enum Presence {
    Here(Box<PeerConnection>),
    /// The seats are held. The reason is `Lost` if the transport's connection is gone too.
    Away {
        since: Micros,
        reason: Reason,
    },
}

/// One run of the log to a client, from a welcome to an interruption.
pub(super) struct PeerConnection {
    pub wire: Connection,
    /// Set until there is a state for the log to start from.
    pub waiting: Option<Waiting>,
    /// Whether the client has caught up.
    pub ready: bool,
    /// What it is allowed for downloading the state that its log starts from.
    pub download_time: Micros,
    pub heard_at: Micros,
    pub next_input: u64,
    /// The greatest lead of session time over the client's clock since the last datagram to it.
    pub lead: Option<u16>,
    /// Where its last check ended.
    pub checked: u64,
    /// From its dispute until it says that it is repaired.
    pub repairing: bool,
    /// A dispute that has had no answer, and the time from which it may have one.
    pub dispute: Option<(Dispute, Micros)>,
    pub fetch: Option<Fetch>,
    pub fetches_given: u64,
    /// Whether it has been told that the session is done.
    pub released: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub since: Micros,
    /// The tick of a state that the client still has.
    pub have: Option<u64>,
}

/// A state that a relay has asked this client for.
#[derive(Clone, Copy)]
pub(super) struct Fetch {
    pub purpose: Purpose,
    /// When it was asked for, or the last piece came.
    pub moved_at: Micros,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Join,
    /// The dispute that starts after this tick, on the connection with this epoch.
    Repair {
        epoch: u64,
        after: u64,
    },
}

impl PeerConnection {
    pub fn new(wire: Connection, now: Micros, have: Option<u64>) -> Self {
        Self {
            wire,
            waiting: Some(Waiting { since: now, have }),
            ready: false,
            download_time: 0,
            heard_at: now,
            next_input: 0,
            lead: None,
            checked: 0,
            repairing: false,
            dispute: None,
            fetch: None,
            fetches_given: 0,
            released: false,
        }
    }
}

impl Peer {
    pub fn new(party: Party, ticket: [u8; 16], seniority: u64, connection: PeerConnection) -> Self {
        Self {
            party,
            ticket,
            seniority,
            restarted_after: 0,
            presence: Presence::Here(connection.into()),
            agrees: true,
            blamed_until: 0,
            was_tied: false,
            loading: 0,
            remembers_from: 0,
            packets: Budget::default(),
            reconnections: Budget::default(),
            repairs: Budget::default(),
        }
    }

    pub fn player(&self) -> Option<PlayerId> {
        self.party.players.first().copied()
    }

    pub fn weight(&self) -> Weight {
        if self.player().is_some() { (1, 0) } else { (0, 1) }
    }

    pub fn count_loading(&mut self, passed: Micros) {
        if let Some(is_ready) = self.following().map(|connection| connection.ready) {
            self.loading = if is_ready { 0 } else { self.loading + passed };
        }
    }

    /// Whether it has a state, or is being sent one, that is not known to be wrong. It may be away.
    pub fn is_sound(&self) -> bool {
        self.agrees
            && self.connection().and_then(|connection| connection.waiting).is_none_or(|waiting| waiting.have.is_some())
    }

    /// Whether the transport can still reach it.
    pub fn is_connected(&self) -> bool {
        !matches!(self.presence, Presence::Away { reason: Reason::Lost, .. })
    }

    pub fn connection(&self) -> Option<&PeerConnection> {
        if let Presence::Here(connection) = &self.presence { Some(connection) } else { None }
    }

    pub fn connection_mut(&mut self) -> Option<&mut PeerConnection> {
        if let Presence::Here(connection) = &mut self.presence { Some(connection) } else { None }
    }

    /// Its line, if the log is flowing down it.
    pub fn following(&self) -> Option<&PeerConnection> {
        self.connection().filter(|connection| connection.waiting.is_none())
    }

    pub fn following_mut(&mut self) -> Option<&mut PeerConnection> {
        self.connection_mut().filter(|connection| connection.waiting.is_none())
    }

    /// Does nothing unless the log is flowing.
    pub fn tell(&mut self, note: &Note) {
        self.following_mut().into_iter().for_each(|connection| connection.wire.write_note(note));
    }

    pub fn is_ready(&self) -> bool {
        self.connection().is_some_and(|connection| connection.ready)
    }

    /// Whether it has shown that its state at `tick` is right.
    pub fn is_settled(&self, tick: u64) -> bool {
        self.agrees && self.following().is_some_and(|connection| connection.checked == tick && !connection.repairing)
    }
}
