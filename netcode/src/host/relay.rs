//! A host that only orders the log. Its clients vote on what is right, and supply each other's snapshots.

use std::convert::Infallible;

use super::hub::Hub;
use super::peer::{Errand, Peer, Purpose};
use super::role::{Referee, Relay};
use super::vote::Ballots;
use super::{Host, HostSettings};
use crate::desync::Parcel;
use crate::error::{Error, Reason};
use crate::log::Dispute;
use crate::time::{Micros, SECOND};
use crate::wire::Note;

/// A snapshot that is no older than this serves the next joiner too.
const FRESH_SECONDS: u64 = 2;
/// When a client has sent nothing of a snapshot for this long, another is asked as well.
const PATIENCE: Micros = 2 * SECOND;
/// The longest that a joiner waits for somebody to supply one.
const MAX_WAIT: Micros = 120 * SECOND;

#[derive(Default)]
pub(super) struct Jury {
    ballots: Ballots,
    /// The last snapshot that was fetched for a joiner.
    parcel: Option<Parcel>,
}

impl Host<Relay> {
    /// A host for one session of any game. The first client made by [`Client::with_world`](crate::Client::with_world)
    /// settles the game and its starting state, and the session ends at the latest when its last client has gone.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the system gives no random numbers.
    pub fn relay(settings: HostSettings) -> Result<Self, Error> {
        Ok(Self { hub: Hub::new(settings, None)?, referee: Jury::default(), local: Vec::new() })
    }
}

impl Referee<Infallible> for Jury {
    fn fix_tick(&mut self, hub: &mut Hub<Infallible>) {
        let entry = hub.draft(|_| None);
        hub.publish(entry.into());
    }

    fn hear_checks(&mut self, hub: &mut Hub<Infallible>) {
        if !hub.checks.is_empty() {
            std::mem::take(&mut hub.checks).into_iter().for_each(|(id, check)| self.ballots.cast(hub, id, check));
            self.count(hub);
        }
    }

    fn serve(&mut self, hub: &mut Hub<Infallible>) {
        self.count(hub);
        hub.resume_recent();
        for (purpose, parcel) in std::mem::take(&mut hub.answers) {
            match purpose {
                Purpose::Join => hub.hand_out(Some(self.parcel.insert(parcel))),
                Purpose::Repair { .. } => hub.answer(purpose, Some(parcel)),
            }
        }
        self.parcel.take_if(|parcel| !hub.tail.covers(parcel.tick));
        self.serve_joiners(hub);
        for (purpose, dispute) in hub.disputes() {
            if !fetch(hub, purpose, Some(dispute)) {
                hub.answer(purpose, None);
            }
        }
        if hub.identity.is_some() && hub.peers.is_empty() && !hub.has_ended() {
            hub.end();
        }
        // Anyone may yet be needed to vote, or to repair another.
        hub.release(!self.ballots.is_empty() || hub.peers.values().any(|peer| !peer.is_settled(hub.tick())));
    }

    fn finish(&mut self, _: &mut Hub<Infallible>) {}
}

impl Jury {
    fn count(&mut self, hub: &mut Hub<Infallible>) {
        self.ballots.withdraw(|id| hub.peers.get(&id).and_then(Peer::line).is_some_and(|line| line.repairing));
        self.ballots.count(hub);
        self.ballots.reinstate(hub);
    }

    fn serve_joiners(&mut self, hub: &mut Hub<Infallible>) {
        if hub.waiting().is_empty() {
            return;
        }
        let is_fresh = |parcel: &Parcel| parcel.tick + hub.pace.ticks(FRESH_SECONDS) >= hub.tick();
        if self.parcel.as_ref().is_some_and(is_fresh) || !fetch(hub, Purpose::Join, None) {
            hub.hand_out(self.parcel.as_ref());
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
fn fetch(hub: &mut Hub<Infallible>, purpose: Purpose, dispute: Option<Dispute>) -> bool {
    let now = hub.now;
    let mut errands = hub.peers.values().filter_map(|peer| peer.line()?.errand);
    if errands.any(|errand| errand.purpose == purpose && now - errand.moved_at < PATIENCE) {
        return true;
    }
    let witnesses = hub.peers.values_mut().filter(|peer| peer.agrees).filter_map(|peer| {
        let (is_spectator, seniority) = (peer.player().is_none(), peer.seniority);
        let is_too_new = dispute.as_ref().is_some_and(|dispute| peer.remembers_from > dispute.after);
        let line = peer.following_mut().filter(|line| line.ready && !line.repairing && !line.released)?;
        let is_stuck = line.errand.is_some_and(|errand| now - errand.moved_at >= PATIENCE);
        // Joiners are shared out. A dispute's evidence soon expires, so it goes to the connection that has held longest.
        let turn = if dispute.is_some() { line.connection.epoch } else { line.errands_given };
        Some(((is_stuck, is_too_new, line.errand.is_some(), is_spectator, turn, seniority), line))
    });
    let Some((_, line)) = witnesses.min_by_key(|(rank, _)| *rank) else { return false };
    if line.errand.is_none() {
        line.errand = Some(Errand { purpose, moved_at: now });
        line.errands_given += 1;
        line.connection.write_note(&Note::Fetch(dispute));
    }
    true
}
