//! Reporting each desync once, and saying so when a relay cannot know whose it is.

use lockjoint_rules::log::{Check, Desync};

use super::event::HostEvent;
use super::hub::Hub;
use crate::wire::{Note, PeerId};

impl Hub {
    /// Takes the authority's word on a client's check.
    pub fn judge(&mut self, id: PeerId, check: &Check, is_right: bool) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        if !is_right {
            let desync = check.blame(peer.player());
            self.blame(id, desync);
        } else if peer.connection().is_some_and(|connection| !connection.is_repairing()) {
            peer.agrees = true;
        }
    }

    /// The client's state is wrong. That is news unless it was known to be.
    pub fn blame(&mut self, id: PeerId, desync: Desync) {
        if self.peers.get_mut(&id).is_some_and(|peer| std::mem::replace(&mut peer.agrees, false)) {
            self.report(id, desync);
        }
    }

    /// A client says that it differed from `verdict` on an earlier connection. A snapshot may since have put it right.
    pub fn hear_earlier_desync(&mut self, id: PeerId, verdict: &Check) {
        let Some(peer) = self.peers.get(&id).filter(|peer| verdict.after() >= peer.blamed_until) else { return };
        let desync = verdict.blame(peer.player());
        if verdict.tick <= peer.remembers_from { self.report(id, desync) } else { self.blame(id, desync) }
    }

    fn report(&mut self, id: PeerId, mut desync: Desync) {
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| desync.after >= peer.blamed_until) else { return };
        let tie = self.tail.verdict(desync.by).filter(|verdict| verdict.ties_with(peer.weight()));
        let tied = tie.is_some();
        (peer.blamed_until, peer.was_tied, desync.tied) = (desync.by, tied, tied);
        self.events.push_back(HostEvent::Desync { peer: id, desync, tied });
        if let Some(verdict) = tie {
            self.peers.values_mut().for_each(|peer| peer.tell(&Note::Contested(verdict.check)));
        }
    }
}
