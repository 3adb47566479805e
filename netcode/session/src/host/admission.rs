//! Clients arriving, going away, coming back and leaving.

use lockjoint_rules::bytes::require;
use lockjoint_rules::time::{Micros, SECOND, micros};
use lockjoint_rules::{AnyEvent, Part, PlayerId};

use super::event::HostEvent;
use super::hub::{Hub, Phase};
use super::lobby::check_profile;
use super::party::Party;
use super::peer::{Fetch, Peer, PeerConnection, Presence, Purpose, hash_ticket};
use crate::error::{Error, Reason};
use crate::limits::{MAX_INPUT_BYTES, MAX_UNREAD_LOG_BYTES, SNAPSHOT_INTERVAL};
use crate::wire::{Connection, Hello, Message, Payload, PeerId, Side, Welcome};

/// Reconnections that may come at once.
const RECONNECTION_BURST: Micros = 10;

impl Hub {
    pub fn greet(&mut self, id: PeerId, hello: &Hello) {
        match self.admit(id, hello) {
            Ok(event) => {
                self.peers.get_mut(&id).into_iter().for_each(|peer| peer.set_profile(hello.profile.clone()));
                self.welcome(id);
                self.roster_due = None;
                self.events.extend(event);
            }
            Err(reason) => self.turn_away(id, reason),
        }
    }

    pub fn turn_away(&mut self, id: PeerId, reason: Reason) {
        if self.peers.contains_key(&id) {
            return self.dismiss(id, reason);
        }
        self.packets.push_back((id, Message::close(&reason).packet()));
        self.part(id, Vec::new(), reason);
    }

    fn admit(&mut self, id: PeerId, hello: &Hello) -> Result<Option<HostEvent<AnyEvent>>, Reason> {
        if let Some(identity) = &self.identity {
            identity.admit(&hello.identity)?;
        }
        check_profile(&hello.profile, self.rules.as_deref())?;
        match hello.ticket {
            // Its earlier hello had no answer in time.
            _ if self.peers.contains_key(&id) => self.readmit(id, id, hello),
            Some(ticket) => {
                let (refusal, hash) =
                    (if self.is_over() { self.refusal.clone() } else { Reason::NotHeld }, hash_ticket(&ticket));
                let refusal = self.have_of(hello).err().unwrap_or(refusal);
                let (&old, holder) = self.peers.iter_mut().find(|(_, peer)| peer.ticket_hash == hash).ok_or(refusal)?;
                match hello.epoch {
                    Some(epoch) if epoch <= holder.restarted_after => return Err(Reason::Replaced),
                    Some(_) => {}
                    None => holder.restarted_after = self.epochs,
                }
                holder.ticket = Some(ticket);
                self.readmit(old, id, hello)
            }
            None if self.is_over() => Err(self.refusal.clone()),
            None => self.seat(id, hello),
        }
    }

    /// The tick of a client's state, if this log can go on from that.
    fn have_of(&self, hello: &Hello) -> Result<Option<u64>, Reason> {
        let Some(((round, session), have)) = hello.session.zip(hello.have) else { return Ok(None) };
        match self.lineage.shared_until(session) {
            _ if round < self.lineage.round => Ok(None),
            Some(until) if have <= until => Ok(Some(have)),
            Some(_) => Err(Reason::Forked),
            None => Err(Reason::NotHosting),
        }
    }

    fn seat(&mut self, id: PeerId, hello: &Hello) -> Result<Option<HostEvent<AnyEvent>>, Reason> {
        require(hello.idle.len() <= MAX_INPUT_BYTES, "an input is over 256 bytes")?;
        self.rules.iter().try_for_each(|rules| rules.check(Part::Input, &hello.idle))?;
        if matches!(self.phase, Phase::Gathering) {
            return Err(Reason::NotHosting);
        }
        let players = self.free_seats(hello).ok_or(Reason::NoSeat)?;
        let mut ticket = [0; 16];
        getrandom::fill(&mut ticket).map_err(|_| Reason::Other(Error::NoRandomness.to_string()))?;
        let opens = self.identity.is_none();
        if opens {
            self.open(hello.identity.clone(), hello.offer.ok_or(Reason::NotOpen)?)?;
        }
        let connection = self.new_connection(hello.attempt, opens.then_some(self.first_tick));
        let party = Party::new(players.clone(), hello.idle.as_slice().into());
        let peer = Peer::new(party, hash_ticket(&ticket), self.epochs, Presence::Here(connection.into()));
        self.peers.insert(id, Peer { ticket: Some(ticket), ..peer });
        Ok(Some(HostEvent::Connected { peer: id, players }))
    }

    fn free_seats(&self, hello: &Hello) -> Option<Vec<PlayerId>> {
        let parties = || self.peers.values().map(|peer| &peer.party).chain(&self.leaving);
        if hello.players == 0 {
            let watching = parties().filter(|party| party.players.is_empty()).count();
            return (watching < usize::from(self.settings.spectators)).then(Vec::new);
        }
        let seats = (hello.seat.map_or(0, PlayerId::index)..self.settings.seats).map(PlayerId::new);
        let free = seats.filter(|seat| !parties().any(|party| party.players.contains(seat)));
        let players = Vec::from_iter(free.take(hello.players.into()));
        (players.len() == usize::from(hello.players) && hello.seat.is_none_or(|seat| seat == players[0]))
            .then_some(players)
    }

    fn readmit(&mut self, old: PeerId, id: PeerId, hello: &Hello) -> Result<Option<HostEvent<AnyEvent>>, Reason> {
        let have = self.have_of(hello)?;
        let mut peer = self.peers.remove(&old).ok_or(Reason::NotHeld)?;
        if old != id && peer.is_connected() {
            self.turn_away(old, Reason::Replaced);
        }
        let was_asked = std::mem::take(&mut peer.is_recalled) && old == id;
        let allowed =
            was_asked || peer.reconnections.spend(self.now, SNAPSHOT_INTERVAL, RECONNECTION_BURST * SNAPSHOT_INTERVAL);
        peer.party.rest();
        peer.presence = Presence::Here(self.new_connection(hello.attempt, have).into());
        let players = peer.party.players.clone();
        self.peers.insert(id, peer);
        require(allowed, "it reconnected too often")?;
        Ok((!was_asked).then_some(HostEvent::Reconnected { peer: id, players }))
    }

    pub fn new_connection(&mut self, attempt: u64, have: Option<u64>) -> PeerConnection {
        self.epochs += 1;
        let wire = Connection::new(Side::Host, self.lineage.session(), self.epochs, self.settings.packet_bytes);
        let mut connection = PeerConnection::new(wire, self.now, attempt, have);
        if matches!(self.phase, Phase::Gathering) && have > Some(self.tick()) {
            connection.fetch = Some(Fetch { purpose: Purpose::Log, moved_at: self.now });
        }
        connection
    }

    pub fn welcome(&mut self, id: PeerId) {
        let peer = &self.peers[&id];
        let (Some(connection), Some(ticket)) = (peer.connection(), peer.ticket) else { return };
        let welcome = Welcome {
            attempt: connection.attempt,
            lineage: self.lineage.clone(),
            machine: peer.seniority,
            epoch: connection.wire.epoch,
            ticket,
            players: peer.party.players.clone(),
            tick_rate: self.pace.0,
            last_tick: self.last_tick,
            relayed: self.relayed,
            last_command: peer.party.last_command,
            waits: self.settings.waits,
            snapshot_bytes: self.settings.snapshot_bytes as u64,
            gathers_from: matches!(self.phase, Phase::Gathering).then(|| self.tick()),
        };
        self.packets.push_back((id, Message::Welcome(welcome).packet()));
    }

    /// Applies the limits on silence, on absence, on loading and on what is queued.
    pub fn watch_peers(&mut self) {
        let silent = self.now - micros(self.settings.timeout);
        let expired = self.now - micros(self.settings.reconnect_window);
        // The host's own pause is not the client's slowness.
        let gap = self.now - std::mem::replace(&mut self.watched_at, self.now);
        let passed = gap.clamp(0, SECOND);
        // Nor is it the silence of the client that runs in the same frames.
        if let Some(local) = self.peers.get_mut(&PeerId::LOCAL).and_then(Peer::connection_mut) {
            local.heard_at = self.now.min(local.heard_at + (gap - passed).max(0));
        }
        self.peers.values_mut().for_each(|peer| peer.count_loading(passed));
        let holding_up = self.holding_up().take_while(|_| self.fixed_at < silent);
        for (id, is_here) in Vec::from_iter(holding_up.map(|(id, peer)| (id, peer.connection().is_some()))) {
            self.peers.entry(id).and_modify(|peer| peer.is_awaited = false);
            if is_here {
                self.suspend(id, Reason::TimedOut);
            }
        }
        for id in Vec::from_iter(self.peers.keys().copied()) {
            let Peer { presence, loading, .. } = &self.peers[&id];
            match presence {
                Presence::Here(connection) if connection.wire.unacknowledged() > MAX_UNREAD_LOG_BYTES as u64 => {
                    self.dismiss(id, Reason::Violation("over 64 MiB of the log is unacknowledged".into()));
                }
                Presence::Here(connection)
                    if connection.heard_at < silent || connection.fetch.is_some_and(|e| e.moved_at < silent) =>
                {
                    self.suspend(id, Reason::TimedOut);
                }
                Presence::Here(connection)
                    if connection.waiting().is_none()
                        && *loading > micros(self.settings.load_timeout) + connection.download_time =>
                {
                    self.dismiss(id, Reason::NotLoaded);
                }
                // A successor would count one that had gone toward its quorum.
                Presence::Away { since, reason } if *since < expired && !matches!(self.phase, Phase::Gathering) => {
                    self.dismiss(id, reason.clone())
                }
                _ => {}
            }
        }
    }

    /// Stops sending the log and holds the seats. The first lobby does not hold them, since others may want them.
    pub fn suspend(&mut self, id: PeerId, reason: Reason) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        (peer.is_awaited, peer.is_recalled) = (peer.is_awaited && reason == Reason::Lost, false);
        let is_first_lobby = self.lineage.round == 0 && matches!(self.phase, Phase::Lobby { .. });
        let since = if let Presence::Away { since, .. } = peer.presence { since } else { self.now };
        let was = std::mem::replace(&mut peer.presence, Presence::Away { since, reason: reason.clone() });
        let Presence::Here(connection) = was else { return };
        if connection.is_released() || is_first_lobby || self.settings.reconnect_window.is_zero() {
            return self.dismiss(id, reason);
        }
        peer.party.rest();
        if peer.is_connected() {
            self.packets.push_back((id, connection.wire.carry(Payload::Suspended)));
        }
        self.events.push_back(HostEvent::Interrupted { peer: id, players: peer.party.players.clone() });
    }

    /// Gives up a client's seats and tells it why.
    pub fn dismiss(&mut self, id: PeerId, reason: Reason) {
        if self.peers.get(&id).is_some_and(Peer::is_connected) {
            self.packets.push_back((id, Message::close(&reason).packet()));
        }
        self.forget(id, reason);
    }

    pub fn forget(&mut self, id: PeerId, reason: Reason) {
        let Some(Peer { mut party, .. }) = self.peers.remove(&id) else { return };
        self.part(id, party.players.clone(), reason);
        if party.joined_at.is_some() {
            // A command for a far tick would keep its players in the game until then, on the inputs sent ahead.
            party.hurry(self.tick() + self.pace.ticks(1));
            self.leaving.push(party);
        }
    }

    fn part(&mut self, id: PeerId, players: Vec<PlayerId>, reason: Reason) {
        // One local client may follow another under the same id.
        if id != PeerId::LOCAL {
            self.parted.insert(id);
        }
        self.events.push_back(HostEvent::Disconnected { peer: id, players, reason });
    }
}
