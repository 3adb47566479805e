//! The roster that every client is told, and the decision to start a round.

use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::time::{Micros, SECOND};
use lockjoint_rules::{Part, Rules};

use super::event::HostEvent;
use super::hub::{Hub, Phase};
use super::peer::Peer;
use crate::limits::MAX_SUCCESSORS;
use crate::wire::{Machine, Member, Note, PeerId, Profile, Roster, Seat, Succession};

/// Changes to the roster go out together, so that one client cannot flood the rest with its own.
const ROSTER_INTERVAL: Micros = SECOND / 10;

/// A relay has no `rules`, and passes on a choice that it cannot read.
pub(super) fn check_profile(profile: &Profile, rules: Option<&dyn Rules>) -> Result<(), Malformed> {
    profile.check()?;
    let mut choices = profile.seats.iter().filter_map(|seat| seat.choice.as_ref());
    choices.try_for_each(|choice| rules.map_or(Ok(()), |rules| rules.check(Part::Command, choice)))
}

impl Hub {
    /// Says whether the round starts now. Its first tick holds the joins and no real input, and is fixed at once so that
    /// nobody has to guess who plays.
    pub fn try_start(&mut self) -> bool {
        let Phase::Lobby { start_anyway, expects_until } = self.phase else { return false };
        let seated = || self.peers.values().filter(|peer| peer.player().is_some());
        let willing: usize = seated().filter(|peer| peer.is_willing()).map(|peer| peer.party.players.len()).sum();
        let is_expected = expects_until.is_some_and(|until| self.now < until);
        let holds_back =
            |peer: &Peer| peer.connection().is_some() && !peer.profile.is_ready || is_expected && !peer.is_ready();
        // A later round goes on with those who are left.
        let present: usize =
            seated().filter(|peer| peer.connection().is_some()).map(|peer| peer.party.players.len()).sum();
        let needed =
            usize::from(self.settings.players).min(if self.lineage.round > 0 { present.max(1) } else { usize::MAX });
        let is_full = willing >= needed && !seated().any(holds_back);
        let starts = self.identity.is_some() && (start_anyway || is_full);
        if starts {
            self.run_after(self.settings.countdown);
            self.events.push_back(HostEvent::Started);
        }
        starts
    }

    /// Tells everyone of any change.
    pub fn update_roster(&mut self) {
        if self.roster_due.is_some_and(|due| self.now < due) || matches!(self.phase, Phase::Gathering) {
            return;
        }
        self.roster_due = Some(self.now + ROSTER_INTERVAL);
        let roster = Roster { members: self.members(), succession: self.succession() };
        if roster != self.roster {
            self.roster = roster;
            Vec::from_iter(self.peers.keys().copied()).into_iter().for_each(|id| self.tell_roster(id));
        }
    }

    pub fn tell_roster(&mut self, id: PeerId) {
        let Some(connection) = self.peers.get_mut(&id).and_then(Peer::following_mut) else { return };
        connection.wire.write_note(&Note::Roster(self.roster.clone()));
        let is_needed = self.roster.succession.is_some();
        if !std::mem::replace(&mut connection.has_commands, is_needed) && is_needed {
            let commands = self.peers.values().flat_map(|peer| peer.party.logged_since(peer.confirmed));
            let note = Note::Commands(commands.collect());
            self.peers.get_mut(&id).into_iter().for_each(|peer| peer.tell(&note));
        }
    }

    fn members(&self) -> Vec<Member> {
        let of_peer = |peer: &Peer| {
            let seats = peer.profile.seats.iter().cloned().chain(std::iter::repeat(Seat::default()));
            let (is_present, is_ready) = (peer.is_ready(), peer.is_willing());
            let member = |(&player, Seat { name, choice })| Member { player, name, is_present, is_ready, choice };
            Vec::from_iter(peer.party.players.iter().zip(seats).map(member))
        };
        let mut members = Vec::from_iter(self.peers.values().flat_map(of_peer));
        members.sort_by_key(|member| member.player);
        members
    }

    /// A host with no player of its own is a server, whose session is not for a player to take.
    fn succession(&self) -> Option<Succession> {
        self.peers.get(&PeerId::LOCAL)?;
        let mut peers = Vec::from_iter(self.peers.range(..PeerId::LOCAL).map(|(_, peer)| peer));
        peers.sort_by_key(|peer| peer.seniority);
        let mut fit = Vec::from_iter(peers.iter().filter_map(|peer| Some((peer, peer.profile.standby.as_ref()?))));
        // One that is away or wrong is still listed last, or the rest would forget the log for as long as that lasts.
        fit.sort_by_key(|(peer, _)| (!peer.is_ready(), !peer.agrees));
        let successors = fit.iter().take(MAX_SUCCESSORS).map(|&(peer, address)| (peer.seniority, address.clone()));
        let machine = |peer: &&Peer| Machine {
            id: peer.seniority,
            players: peer.party.players.clone(),
            ticket_hash: peer.ticket_hash,
            restarted_after: peer.restarted_after,
            joined_at: peer.party.joined_at,
            is_present: peer.following().is_some(),
        };
        (!fit.is_empty()).then(|| Succession {
            successors: successors.collect(),
            machines: peers.iter().map(machine).collect(),
            settings: self.settings.write(),
            first_tick: self.first_tick,
            kept_ticks: self.kept_ticks(),
            epochs: self.epochs,
        })
    }
}
