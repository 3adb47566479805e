//! The host's side of each connection: seating, reading what arrives, and parting.

use lockjoint_sim::SIMULATION_VERSION;

use super::seat::Seat;
use super::{Host, HostEvent, Phase};
use crate::bytes::{Malformed, encode, require};
use crate::error::{Error, Reason};
use crate::game::Game;
use crate::limits::MAX_LEAD_TICKS;
use crate::player::PlayerId;
use crate::time::{Micros, stamp};
use crate::wire::{Connection, Frame, Hello, Message, Note, PROTOCOL_VERSION, PeerId, Side, Welcome};

/// The most by which inputs that arrive together count as overdue. A longer run is an outage, not the link's habit.
const MAX_OVERDUE_TICKS: u64 = 8;

pub(super) struct Peer {
    pub player: PlayerId,
    pub connection: Connection,
    /// Whether a datagram has come, which shows that the client has loaded the world.
    pub ready: bool,
    heard_at: Micros,
    next_input: u64,
    /// The greatest lead of session time over the client's clock since the last datagram to it.
    lead: Option<u16>,
    agrees: bool,
}

impl<G: Game> Host<G> {
    pub(super) fn handle_message(&mut self, now: Micros, id: PeerId, bytes: &[u8]) -> Result<(), Error> {
        match (Message::read(bytes)?, self.peers.get_mut(&id)) {
            (Some(Message::Hello(hello)), None) => self.greet(now, id, &hello),
            (Some(Message::Close { code, text }), Some(_)) => self.forget(id, Reason::from_wire(code, &text)),
            (Some(Message::Stream { offset, bytes }), Some(peer)) => {
                peer.heard_at = now;
                if let Err(fault) = peer.connection.accept_backlog(offset, &bytes).and_then(|()| self.read_frames(id)) {
                    self.dismiss(id, fault.into());
                }
            }
            (Some(Message::Hello(_) | Message::Welcome(_)), _) => return Err(Error::BadPacket("it is out of turn")),
            // A newer client's extension, or the last words of one that was dropped.
            (None, _) | (_, None) => {}
        }
        Ok(())
    }

    pub(super) fn handle_datagram(&mut self, now: Micros, id: PeerId, bytes: &[u8]) -> Result<(), Error> {
        let peer = self.peers.get_mut(&id).ok_or(Error::BadPacket("its sender has no seat"))?;
        let sent_at = peer.connection.accept_datagram(bytes)?;
        (peer.ready, peer.heard_at) = (true, now);
        self.excuse_pause(now);
        match self.read_frames(id) {
            Ok(inputs) => self.note_lead(now, id, sent_at, inputs),
            Err(fault) => self.dismiss(id, fault.into()),
        }
        Ok(())
    }

    /// When several new inputs arrive together, the oldest set out that many ticks before this datagram. Counting
    /// that makes one figure cover delay, jitter, loss and slow frames.
    fn note_lead(&mut self, now: Micros, id: PeerId, sent_at: Option<u16>, inputs: u64) {
        let (Phase::Running { origin }, Some(sent_at), Some(peer)) = (self.phase, sent_at, self.peers.get_mut(&id))
        else {
            return;
        };
        let overdue = self.pace.time_of(inputs.saturating_sub(1).min(MAX_OVERDUE_TICKS));
        let lead = stamp(now - origin + overdue).wrapping_sub(sent_at);
        if peer.lead.is_none_or(|known| lead.wrapping_sub(known) as i16 > 0) {
            peer.lead = Some(lead);
        }
    }

    /// Gives the number of inputs read.
    fn read_frames(&mut self, id: PeerId) -> Result<u64, Malformed> {
        let Some(peer) = self.peers.get_mut(&id) else { return Ok(0) };
        let Some(seat) = self.seats.get_mut(&peer.player) else { return Ok(0) };
        let (next, mut inputs) = (self.world.tick(), 0);
        while let Some(frame) = peer.connection.read()? {
            match frame {
                Frame::Entry(entry) => {
                    require(peer.next_input <= next + MAX_LEAD_TICKS, "an input is too far in the future")?;
                    seat.accept::<G>(peer.next_input, next, entry)?;
                    peer.next_input += 1;
                    inputs += 1;
                }
                Frame::Note(Note::SkipTo(tick)) => {
                    require(tick >= peer.next_input, "inputs went back in time")?;
                    peer.next_input = tick;
                }
                Frame::Note(Note::Check(check)) => {
                    let agrees = self.history.agrees(&check).unwrap_or(peer.agrees);
                    if std::mem::replace(&mut peer.agrees, agrees) && !agrees {
                        self.events.push_back(HostEvent::Desync(check.blame(Some(peer.player))));
                    }
                }
                Frame::Note(Note::Vetoed(..) | Note::End) => return Err(Malformed("a client spoke for the host")),
            }
        }
        Ok(inputs)
    }

    fn greet(&mut self, now: Micros, id: PeerId, hello: &Hello) {
        let player = match self.seat_for(hello) {
            Ok(player) => player,
            Err(reason) => {
                self.packets.push_back((id, Message::close(&reason).packet()));
                return self.events.push_back(HostEvent::Disconnected { peer: id, player: None, reason });
            }
        };
        let (session, state) = (self.settings.session, self.rules.state(&self.world));
        let welcome = Welcome {
            session,
            player,
            tick_rate: self.pace.0,
            check_interval: self.check_interval,
            last_tick: self.last_tick,
            config: encode(&self.rules.config),
            world: state.world.to_bytes(),
            game: state.game,
        };
        let connection = Connection::new(Side::Host, session, player, self.settings.packet_bytes);
        let next_input = self.world.tick();
        self.peers
            .insert(id, Peer { player, connection, ready: false, heard_at: now, next_input, lead: None, agrees: true });
        self.seats.insert(player, Seat::new::<G>(player, id));
        self.packets.push_back((id, Message::Welcome(welcome).packet()));
        self.events.push_back(HostEvent::Seated { peer: id, player });
    }

    fn seat_for(&self, hello: &Hello) -> Result<PlayerId, Reason> {
        let refusals = [
            (hello.protocol_version != PROTOCOL_VERSION, Reason::OtherProtocol),
            (hello.game != G::ID, Reason::OtherGame),
            (hello.rules_version != G::RULES_VERSION, Reason::OtherRules),
            (hello.simulation_version != SIMULATION_VERSION, Reason::OtherSimulation),
            (!matches!(self.phase, Phase::Lobby { .. }), Reason::Started),
        ];
        if let Some((_, reason)) = refusals.into_iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }
        let mut free = (0..self.settings.players).map(PlayerId::new).filter(|seat| !self.seats.contains_key(seat));
        free.find(|&seat| hello.seat.is_none_or(|wanted| wanted == seat)).ok_or(Reason::NoSeat)
    }

    pub(super) fn drop_silent_peers(&mut self, now: Micros) {
        let deadline = now - crate::time::micros(self.settings.timeout);
        let silent = self.peers.iter().filter(|(_, peer)| peer.heard_at < deadline).map(|(&id, _)| id);
        for id in Vec::from_iter(silent) {
            self.dismiss(id, Reason::TimedOut);
        }
    }

    pub(super) fn send_datagrams(&mut self) {
        for (&id, peer) in self.peers.iter_mut().filter(|(_, peer)| peer.ready) {
            self.packets.extend(peer.connection.send(peer.lead.take()).map(|packet| (id, packet)));
        }
    }

    /// Ends a connection and tells the peer why.
    pub(super) fn dismiss(&mut self, id: PeerId, reason: Reason) {
        self.packets.push_back((id, Message::close(&reason).packet()));
        self.forget(id, reason);
    }

    pub(super) fn forget(&mut self, id: PeerId, reason: Reason) {
        let Some(Peer { player, .. }) = self.peers.remove(&id) else { return };
        match self.seats.get_mut(&player) {
            Some(seat) if seat.announced => seat.peer = None,
            _ => drop(self.seats.remove(&player)),
        }
        self.events.push_back(HostEvent::Disconnected { peer: id, player: Some(player), reason });
    }
}
