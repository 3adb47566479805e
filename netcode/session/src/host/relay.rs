//! A host that only orders the log. Its clients vote on what is right, and supply each other's snapshots.

use lockjoint_rules::log::Dispute;
use lockjoint_rules::time::{Micros, SECOND};

use super::hub::Hub;
use super::peer::{Fetch, Peer, Purpose};
use super::role::{Authority, Relay};
use super::vote::Ballots;
use super::{Host, HostSettings};
use crate::desync::StateTransfer;
use crate::error::{Error, Reason};
use crate::wire::Note;

/// A snapshot that is no older than this serves the next joiner too.
const FRESH_SECONDS: u64 = 2;
/// When a client has sent nothing of a snapshot for this long, another is asked as well.
const PATIENCE: Micros = 2 * SECOND;
/// The longest that a joiner waits for somebody to supply one.
const MAX_WAIT: Micros = 120 * SECOND;

#[derive(Default)]
pub(super) struct Quorum {
    ballots: Ballots,
    /// The last snapshot that was fetched for a joiner.
    pub transfer: Option<StateTransfer>,
}

impl Host<Relay> {
    /// A host for one session of any game. The first client made by [`Client::with_world`](crate::Client::with_world)
    /// settles the game and its starting state, and the session ends at the latest when its last client has gone.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the system gives no random numbers.
    pub fn relay(settings: HostSettings) -> Result<Self, Error> {
        Ok(Self::of(Hub::new(settings, None)?, Authority::Quorum(Quorum::default())))
    }
}

impl Quorum {
    pub fn hear_checks(&mut self, hub: &mut Hub) {
        if !hub.checks.is_empty() {
            std::mem::take(&mut hub.checks).into_iter().for_each(|(id, check)| self.ballots.cast(hub, id, check));
            self.count(hub);
        }
    }

    pub fn serve(&mut self, hub: &mut Hub) {
        self.count(hub);
        hub.resume_recent();
        for (_, purpose, transfer) in std::mem::take(&mut hub.answers) {
            match purpose {
                Purpose::Join => hub.hand_out(Some(self.transfer.insert(transfer))),
                Purpose::Repair { .. } | Purpose::Log => hub.answer(purpose, Some(transfer)),
            }
        }
        self.transfer.take_if(|transfer| !hub.tail.covers(transfer.tick));
        self.serve_joiners(hub);
        for (purpose, dispute) in hub.disputes() {
            if !ask_for_state(hub, purpose, Some(dispute)) {
                hub.answer(purpose, None);
            }
        }
        if hub.identity.is_some() && hub.peers.is_empty() && !hub.has_ended() {
            hub.end(true);
        }
        // Anyone may yet be needed to vote, or to repair another.
        hub.release(!self.ballots.is_empty() || hub.peers.values().any(|peer| !peer.is_settled(hub.tick())));
    }

    fn count(&mut self, hub: &mut Hub) {
        self.ballots.withdraw(|id| {
            hub.peers.get(&id).and_then(Peer::connection).is_some_and(|connection| connection.is_repairing())
        });
        self.ballots.count(hub);
        self.ballots.reinstate(hub);
    }

    fn serve_joiners(&mut self, hub: &mut Hub) {
        if hub.waiting().is_empty() {
            return;
        }
        let is_fresh = |transfer: &StateTransfer| transfer.tick + hub.pace.ticks(FRESH_SECONDS) >= hub.tick();
        if self.transfer.as_ref().is_some_and(is_fresh) || !ask_for_state(hub, Purpose::Join, None) {
            hub.hand_out(self.transfer.as_ref());
        }
        let waiting = hub.waiting();
        let is_hopeless = waiting.len() == hub.peers.len();
        for (id, waiting) in waiting {
            if is_hopeless || hub.now - waiting.since > MAX_WAIT {
                hub.dismiss(id, Reason::NoState);
            }
        }
    }
}

/// Sees to it that somebody is being asked for a state. Says whether anyone could supply it.
fn ask_for_state(hub: &mut Hub, purpose: Purpose, dispute: Option<Dispute>) -> bool {
    let now = hub.now;
    let mut fetches = hub.peers.values().filter_map(|peer| peer.connection()?.fetch);
    if fetches.any(|fetch| fetch.purpose == purpose && now - fetch.moved_at < PATIENCE) {
        return true;
    }
    let witnesses = hub.peers.values_mut().filter(|peer| peer.agrees).filter_map(|peer| {
        let (is_spectator, seniority) = (peer.player().is_none(), peer.seniority);
        let is_too_new = dispute.as_ref().is_some_and(|dispute| peer.remembers_from > dispute.after);
        let connection = peer
            .following_mut()
            .filter(|connection| connection.is_ready() && !connection.is_repairing() && !connection.is_released())?;
        let is_stuck = connection.fetch.is_some_and(|fetch| now - fetch.moved_at >= PATIENCE);
        // Joiners are shared out. A dispute's evidence soon expires, so it goes to the connection that has held longest.
        let turn = if dispute.is_some() { connection.wire.epoch } else { connection.fetches_given };
        Some(((is_stuck, is_too_new, connection.fetch.is_some(), is_spectator, turn, seniority), connection))
    });
    let Some((_, connection)) = witnesses.min_by_key(|(rank, _)| *rank) else { return false };
    if connection.fetch.is_none() {
        connection.fetch = Some(Fetch { purpose, moved_at: now });
        connection.fetches_given += 1;
        connection.wire.write_note(&Note::Fetch(dispute));
    }
    true
}
