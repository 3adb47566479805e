//! What a host knows of one client, and of its present connection.

use super::budget::Budget;
use super::party::Party;
use super::verdict::Weight;
use crate::error::Reason;
use crate::log::Dispute;
use crate::player::PlayerId;
use crate::time::Micros;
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
    Here(Box<Line>),
    /// The seats are held. The reason is `Lost` if the transport's connection is gone too.
    Away {
        since: Micros,
        reason: Reason,
    },
}

/// One run of the log to a client, from a welcome to an interruption.
pub(super) struct Line {
    pub connection: Connection,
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
    pub errand: Option<Errand>,
    pub errands_given: u64,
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
pub(super) struct Errand {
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

impl Line {
    pub fn new(connection: Connection, now: Micros, have: Option<u64>) -> Self {
        Self {
            connection,
            waiting: Some(Waiting { since: now, have }),
            ready: false,
            download_time: 0,
            heard_at: now,
            next_input: 0,
            lead: None,
            checked: 0,
            repairing: false,
            dispute: None,
            errand: None,
            errands_given: 0,
            released: false,
        }
    }
}

impl Peer {
    pub fn new(party: Party, ticket: [u8; 16], seniority: u64, line: Line) -> Self {
        Self {
            party,
            ticket,
            seniority,
            restarted_after: 0,
            presence: Presence::Here(line.into()),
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
        if let Some(is_ready) = self.following().map(|line| line.ready) {
            self.loading = if is_ready { 0 } else { self.loading + passed };
        }
    }

    /// Whether it has a state, or is being sent one, that is not known to be wrong. It may be away.
    pub fn is_sound(&self) -> bool {
        self.agrees && self.line().and_then(|line| line.waiting).is_none_or(|waiting| waiting.have.is_some())
    }

    /// Whether the transport can still reach it.
    pub fn is_connected(&self) -> bool {
        !matches!(self.presence, Presence::Away { reason: Reason::Lost, .. })
    }

    pub fn line(&self) -> Option<&Line> {
        if let Presence::Here(line) = &self.presence { Some(line) } else { None }
    }

    pub fn line_mut(&mut self) -> Option<&mut Line> {
        if let Presence::Here(line) = &mut self.presence { Some(line) } else { None }
    }

    /// Its line, if the log is flowing down it.
    pub fn following(&self) -> Option<&Line> {
        self.line().filter(|line| line.waiting.is_none())
    }

    pub fn following_mut(&mut self) -> Option<&mut Line> {
        self.line_mut().filter(|line| line.waiting.is_none())
    }

    /// Does nothing unless the log is flowing.
    pub fn tell(&mut self, note: &Note) {
        self.following_mut().into_iter().for_each(|line| line.connection.write_note(note));
    }

    pub fn is_ready(&self) -> bool {
        self.line().is_some_and(|line| line.ready)
    }

    /// Whether it has shown that its state at `tick` is right.
    pub fn is_settled(&self, tick: u64) -> bool {
        self.agrees && self.following().is_some_and(|line| line.checked == tick && !line.repairing)
    }
}
