//! What a host knows of one client, and of its present connection.

use lockjoint_rules::PlayerId;
use lockjoint_rules::log::Dispute;
use lockjoint_rules::time::Micros;
use sha2::{Digest, Sha256};

use super::budget::Budget;
use super::party::Party;
use crate::error::Reason;
use crate::tail::Weight;
use crate::wire::{Connection, Note, Profile};

pub(super) struct Peer {
    pub party: Party,
    /// A successor knows only the hash, until the client shows it.
    pub ticket: Option<[u8; 16]>,
    pub ticket_hash: [u8; 32],
    pub profile: Profile,
    /// It has confirmed at least this much of the log.
    pub confirmed: u64,
    /// Whether a host that waits needs its inputs: from when it has caught up until it has been waited for too long.
    pub is_awaited: bool,
    /// Whether a new round has asked it to say hello again, and it has yet to.
    pub is_recalled: bool,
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
    pub stage: Stage,
    /// That of the hello which it answers.
    pub attempt: u64,
    /// What it is allowed for downloading the state that its log starts from.
    pub download_time: Micros,
    pub heard_at: Micros,
    pub next_input: u64,
    /// The greatest lead of session time over the client's clock since the last datagram to it.
    pub lead: Option<u16>,
    /// Where its last check ended.
    pub checked: u64,
    pub repair: RepairStage,
    pub fetch: Option<Fetch>,
    pub fetches_given: u64,
    /// Whether it has been told of the commands that a successor must know.
    pub has_commands: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// There is no state yet for the log to start from.
    Waiting(Waiting),
    /// The log is flowing, and the client has yet to catch up.
    Loading,
    Ready,
    /// It has been told that the session is done.
    Released,
}

pub(super) enum RepairStage {
    None,
    /// Its dispute has had no answer, and may have one from this time on.
    Asked(Dispute, Micros),
    /// It has yet to say that it is repaired.
    Answered,
}

#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub since: Micros,
    /// The tick of a state that the client still has.
    pub have: Option<u64>,
}

/// A state that a relay has asked this client for, or the log that a successor has.
#[derive(Clone, Copy)]
pub(super) struct Fetch {
    pub purpose: Purpose,
    /// When it was asked for, or the last piece came.
    pub moved_at: Micros,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Join,
    Log,
    /// The dispute that starts after this tick, on the connection with this epoch.
    Repair {
        epoch: u64,
        after: u64,
    },
}

impl PeerConnection {
    pub fn new(wire: Connection, now: Micros, attempt: u64, have: Option<u64>) -> Self {
        Self {
            wire,
            stage: Stage::Waiting(Waiting { since: now, have }),
            attempt,
            download_time: 0,
            heard_at: now,
            next_input: 0,
            lead: None,
            checked: 0,
            repair: RepairStage::None,
            fetch: None,
            fetches_given: 0,
            has_commands: false,
        }
    }

    pub fn waiting(&self) -> Option<Waiting> {
        if let Stage::Waiting(waiting) = self.stage { Some(waiting) } else { None }
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.stage, Stage::Ready)
    }

    pub fn is_released(&self) -> bool {
        matches!(self.stage, Stage::Released)
    }

    pub fn is_repairing(&self) -> bool {
        !matches!(self.repair, RepairStage::None)
    }
}

pub(super) fn hash_ticket(ticket: &[u8; 16]) -> [u8; 32] {
    Sha256::digest(ticket).into()
}

impl Peer {
    pub fn new(party: Party, ticket_hash: [u8; 32], seniority: u64, presence: Presence) -> Self {
        Self {
            party,
            ticket: None,
            ticket_hash,
            profile: Profile::default(),
            confirmed: 0,
            is_awaited: false,
            is_recalled: false,
            seniority,
            restarted_after: 0,
            presence,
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
        if let Some(is_ready) = self.following().map(|connection| !matches!(connection.stage, Stage::Loading)) {
            self.loading = if is_ready { 0 } else { self.loading + passed };
        }
    }

    /// Whether it has a state, or is being sent one, that is not known to be wrong. It may be away.
    pub fn is_sound(&self) -> bool {
        self.agrees && self.connection().and_then(PeerConnection::waiting).is_none_or(|waiting| waiting.have.is_some())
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

    /// Its connection, if the log is flowing down it.
    pub fn following(&self) -> Option<&PeerConnection> {
        self.connection().filter(|connection| connection.waiting().is_none())
    }

    pub fn following_mut(&mut self) -> Option<&mut PeerConnection> {
        self.connection_mut().filter(|connection| connection.waiting().is_none())
    }

    /// Does nothing unless the log is flowing.
    pub fn tell(&mut self, note: &Note) {
        self.following_mut().into_iter().for_each(|connection| connection.wire.write_note(note));
    }

    pub fn is_ready(&self) -> bool {
        self.connection().is_some_and(PeerConnection::is_ready)
    }

    /// A game that was restarted has forgotten its names and choices, which then stand.
    pub fn set_profile(&mut self, profile: Profile) {
        let old = std::mem::replace(&mut self.profile, profile);
        if self.profile.seats.is_empty() {
            self.profile.seats = old.seats;
        }
    }

    /// Whether it can be put in the game.
    pub fn is_willing(&self) -> bool {
        self.is_ready() && self.profile.is_ready
    }

    /// Whether it has shown that its state at `tick` is right.
    pub fn is_settled(&self, tick: u64) -> bool {
        self.agrees
            && self.following().is_some_and(|connection| connection.checked == tick && !connection.is_repairing())
    }
}
