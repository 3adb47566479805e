//! Deciding by majority which check is right, where the host has no state of its own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lockjoint_rules::log::Check;
use lockjoint_rules::time::{Micros, micros};

use super::hub::Hub;
use super::peer::Peer;
use crate::tail::{Verdict, Weight};
use crate::wire::PeerId;

struct Ballot {
    opened_at: Micros,
    votes: Vec<(PeerId, Check)>,
}

#[derive(Default)]
pub(super) struct Ballots {
    open: BTreeMap<u64, Ballot>,
    /// The tick of the last to close.
    closed: u64,
}

fn weigh<'a>(peers: impl Iterator<Item = &'a Peer>) -> Weight {
    peers.map(Peer::weight).fold((0, 0), |sum, weight| (sum.0 + weight.0, sum.1 + weight.1))
}

impl Ballots {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn cast(&mut self, hub: &mut Hub, id: PeerId, check: Check) {
        let interval = Check::interval(hub.pace);
        // A client that started between two checks has nothing to be compared with.
        if check.after() != ((check.tick - 1) / interval * interval).max(hub.first_tick) {
            return;
        }
        if check.tick > self.closed {
            let ballot = self.open.entry(check.tick).or_insert(Ballot { opened_at: hub.now, votes: Vec::new() });
            ballot.votes.retain(|(voter, _)| *voter != id);
            ballot.votes.push((id, check));
        } else if let Some(&verdict) = hub.tail.verdict(check.tick) {
            hub.judge(id, &check, check == verdict.check);
        }
    }

    /// Takes back the votes of a client whose states are about to be replaced.
    pub fn withdraw(&mut self, is_withdrawn: impl Fn(PeerId) -> bool) {
        self.open.values_mut().for_each(|ballot| ballot.votes.retain(|(voter, _)| !is_withdrawn(*voter)));
    }

    /// Once the last sound client has gone, the states of those who were blamed are all that there is. They get their
    /// say back, or no vote would be decided again and no joiner served.
    pub fn reinstate(&self, hub: &mut Hub) {
        if !hub.peers.values().any(Peer::is_sound) {
            for peer in hub.peers.values_mut() {
                // One that is behind would be blamed again by the verdicts that it has yet to reach.
                peer.agrees |= peer
                    .following()
                    .is_some_and(|connection| !connection.is_repairing() && connection.checked >= self.closed);
            }
        }
    }

    /// Closes each ballot, oldest first, once those who have yet to vote cannot change it or have had their time.
    pub fn count(&mut self, hub: &mut Hub) {
        while let Some(first) = self.open.first_entry() {
            let (tick, ballot) = (*first.key(), first.get());
            let camps = camps(hub, &ballot.votes);
            let [best, second] = [0, 1].map(|place| camps.get(place).map_or((0, 0), |camp| camp.0));
            let is_to_vote =
                |peer: &&Peer| peer.agrees && peer.following().is_some_and(|connection| connection.checked < tick);
            let to_come = weigh(hub.peers.values().filter(is_to_vote));
            let is_decided = to_come == (0, 0) || best > (second.0 + to_come.0, second.1 + to_come.1);
            if !is_decided && hub.now - ballot.opened_at <= micros(hub.settings.timeout) {
                return;
            }
            self.closed = tick;
            let votes = first.remove().votes;
            if let Some(&(_, verdict)) = camps.first() {
                hub.publish_verdict(Verdict { check: verdict, support: if best == second { (0, 0) } else { best } });
                votes.iter().for_each(|(id, check)| hub.judge(*id, check, *check == verdict));
            }
        }
    }
}

/// Each different check, heaviest first, and of equals the one from the longest-standing client. A client that is known
/// to be desynced has no say.
fn camps(hub: &Hub, votes: &[(PeerId, Check)]) -> Vec<(Weight, Check)> {
    let mut camps: Vec<(Check, Vec<&Peer>)> = Vec::new();
    for (id, check) in votes {
        let Some(peer) = hub.peers.get(id).filter(|peer| peer.agrees) else { continue };
        match camps.iter_mut().find(|(other, _)| other == check) {
            Some((_, voters)) => voters.push(peer),
            None => camps.push((*check, vec![peer])),
        }
    }
    camps.sort_by_key(|(_, voters)| {
        (Reverse(weigh(voters.iter().copied())), voters.iter().map(|peer| peer.seniority).min())
    });
    camps.into_iter().map(|(check, voters)| (weigh(voters.into_iter()), check)).collect()
}
