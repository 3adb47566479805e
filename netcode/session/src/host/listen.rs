//! Reading what clients send, and holding them to the protocol.

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::Check;
use lockjoint_rules::time::{Micros, SECOND, micros, stamp};

use super::event::HostEvent;
use super::hub::{Hub, Phase};
use super::lobby::check_profile;
use super::peer::{Peer, Presence, RepairStage, Stage};
use crate::desync::Repair;
use crate::error::{Error, Reason};
use crate::limits::{MAX_LEAD_TICKS, MAX_PACKET_BYTES, SNAPSHOT_INTERVAL};
use crate::wire::{Channel, Frame, Hello, Message, Note, Payload, PeerId};

/// The most by which inputs that arrive together count as overdue. A longer run is an outage, not the link's habit.
const MAX_OVERDUE_TICKS: u64 = 8;
/// Repairs that may come at once.
const REPAIR_BURST: Micros = 4;

impl Hub {
    pub fn handle_packet(&mut self, id: PeerId, channel: Channel, bytes: &[u8]) -> Result<(), Error> {
        require(!self.parted.contains(&id), "its sender is not in the session")?;
        let handled = match channel {
            _ if bytes.len() > MAX_PACKET_BYTES => Err(Malformed("a packet is over 16 KiB")),
            Channel::Reliable => {
                let message = Message::read(bytes)?;
                // Pieces were asked for, and their window sets their pace.
                let is_piece = matches!(message, Some(Message::Carried { payload: Payload::Piece { .. }, .. }));
                self.charge(id, if is_piece { 0 } else { bytes.len() }).and_then(|()| self.handle_message(id, message))
            }
            Channel::Unreliable => {
                let connection = self.peers.get_mut(&id).and_then(Peer::connection_mut);
                let connection = connection.ok_or(Error::BadPacket("its sender is not in the session"))?;
                let sent_at = connection.wire.accept_datagram(self.now, bytes)?;
                connection.heard_at = self.now;
                let read = self.charge(id, bytes.len()).and_then(|()| self.read_frames(id));
                read.map(|inputs| self.note_lead(id, sent_at, inputs))
            }
        };
        handled.unwrap_or_else(|fault| self.turn_away(id, fault.into()));
        Ok(())
    }

    /// A host that has paused reads a whole timeout's packets at once, so that is the burst.
    fn charge(&mut self, id: PeerId, bytes: usize) -> Result<(), Malformed> {
        let burst = micros(self.settings.timeout).max(SECOND);
        let affordable =
            self.peers.get_mut(&id).is_none_or(|peer| peer.packets.spend_on_packet(self.now, bytes, burst));
        require(affordable, "it sent too much, too fast")
    }

    fn handle_message(&mut self, id: PeerId, message: Option<Message>) -> Result<(), Malformed> {
        match message {
            Some(Message::Hello { protocol_version, body }) => match Hello::read(protocol_version, &body)? {
                Some(hello) => self.greet(id, &hello),
                None => self.turn_away(id, Reason::OtherProtocol),
            },
            Some(Message::Close { code, text }) => self.forget(id, Reason::from_client(code, &text)),
            Some(Message::Carried { epoch, payload }) => self.handle_payload(id, epoch, payload)?,
            Some(Message::Welcome(_)) => return Err(Malformed("a client spoke for the host")),
            // A newer client's extension.
            None => {}
        }
        Ok(())
    }

    fn handle_payload(&mut self, id: PeerId, epoch: u64, payload: Payload) -> Result<(), Malformed> {
        let connection = self.peers.get_mut(&id).and_then(Peer::connection_mut);
        // Otherwise these are the last words of a connection that was given up.
        let Some(connection) = connection.filter(|connection| connection.wire.epoch == epoch) else { return Ok(()) };
        connection.heard_at = self.now;
        if let Payload::Piece { total, .. } = payload {
            let fetch = connection.fetch.as_mut().ok_or(Malformed("it sent a snapshot unasked"))?;
            fetch.moved_at = self.now;
            if total > self.settings.snapshot_bytes as u64 {
                let purpose = fetch.purpose;
                self.give_up(purpose);
                return Err(Malformed("the snapshot is over the size limit"));
            }
        }
        if let Some(transfer) = connection.wire.accept_payload(payload, self.settings.snapshot_bytes)? {
            self.answers.extend(connection.fetch.take().map(|fetch| (id, fetch.purpose, transfer)));
        }
        self.read_frames(id).map(drop)
    }

    /// When several new inputs arrive together, the oldest set out that many ticks before this datagram. Counting
    /// that makes one figure cover delay, jitter, loss and slow frames.
    fn note_lead(&mut self, id: PeerId, sent_at: Option<u16>, inputs: u64) {
        let connection = self.peers.get_mut(&id).and_then(Peer::connection_mut);
        let (Phase::Running { origin }, Some(sent_at), Some(connection)) = (self.phase, sent_at, connection) else {
            return;
        };
        let overdue = self.pace.time_of(inputs.saturating_sub(1).min(MAX_OVERDUE_TICKS));
        let lead = stamp(self.now - origin + overdue).wrapping_sub(sent_at);
        if connection.lead.is_none_or(|known| lead.wrapping_sub(known) as i16 > 0) {
            connection.lead = Some(lead);
        }
    }

    /// Gives the number of inputs read.
    fn read_frames(&mut self, id: PeerId) -> Result<u64, Malformed> {
        let (next, mut inputs) = (self.tick(), 0);
        while let Some(Peer { party, presence: Presence::Here(connection), .. }) = self.peers.get_mut(&id)
            && let Some(frame) = connection.wire.read()?
        {
            require(connection.waiting().is_none(), "it played before it had the world")?;
            match frame {
                Frame::Entry(entry) => {
                    require(connection.next_input <= next + MAX_LEAD_TICKS, "an input is too far in the future")?;
                    party.accept(connection.next_input, next, entry, self.rules.as_deref())?;
                    connection.next_input += 1;
                    inputs += 1;
                }
                Frame::Note(note) => self.read_note(id, note)?,
            }
        }
        Ok(inputs)
    }

    fn read_note(&mut self, id: PeerId, note: Note) -> Result<(), Malformed> {
        let (tick, has_ended, interval) = (self.tick(), self.has_ended(), Check::interval(self.pace));
        let Some(peer) = self.peers.get_mut(&id) else { return Ok(()) };
        let player = peer.player();
        let Presence::Here(connection) = &mut peer.presence else { return Ok(()) };
        let is_due = |check: &Check| {
            check.tick <= tick && (check.tick.is_multiple_of(interval) || (has_ended && check.tick == tick))
        };
        match note {
            Note::Ready if matches!(connection.stage, Stage::Loading) => {
                (connection.stage, peer.is_awaited) = (Stage::Ready, true)
            }
            Note::Ready => {}
            Note::Profile(profile) => {
                check_profile(&profile, self.rules.as_deref())?;
                peer.set_profile(profile);
            }
            Note::TooLarge => {
                let fetch = connection.fetch.take().ok_or(Malformed("it refused a snapshot unasked"))?;
                self.give_up(fetch.purpose);
            }
            Note::SkipTo(next) => {
                require(next >= connection.next_input, "inputs went back in time")?;
                connection.next_input = next;
            }
            Note::Check(check) => {
                require(is_due(&check), "it checked the wrong tick")?;
                if check.tick > connection.checked {
                    (connection.checked, peer.confirmed) = (check.tick, check.tick);
                    self.checks.push((id, check));
                }
            }
            Note::Differed(verdict) => {
                // A host that hands over checks its last tick, whichever that is.
                require(verdict.tick <= tick && verdict.after() < verdict.tick, "it checked the wrong tick")?;
                self.hear_earlier_desync(id, &verdict);
            }
            Note::Dispute(dispute) => {
                require(!connection.is_repairing() && dispute.fits(tick), "its dispute is out of turn")?;
                let due = peer.repairs.reserve(self.now, SNAPSHOT_INTERVAL, REPAIR_BURST * SNAPSHOT_INTERVAL);
                let desync = dispute.blame(player);
                connection.repair = RepairStage::Asked(dispute, due);
                // Its check is usually first with the news, but may have been lost with a connection.
                self.blame(id, desync);
            }
            Note::Repaired(repair) => {
                require(matches!(connection.repair, RepairStage::Answered), "its repair is out of turn")?;
                (connection.repair, peer.agrees, peer.remembers_from) = (RepairStage::None, true, connection.checked);
                // Checks from before the repair are of states that it has replaced.
                self.checks.retain(|(sender, _)| *sender != id);
                let repair = repair.map(|repair| Repair { player, tied: peer.was_tied, ..repair }.bounded());
                self.events.extend(repair.map(|repair| HostEvent::Repaired { peer: id, repair }));
            }
            Note::Declined => connection.fetch = None,
            Note::Seated(_)
            | Note::Vetoed(..)
            | Note::Logged(..)
            | Note::Fetch(_)
            | Note::End
            | Note::Done
            | Note::Tied(_)
            | Note::Roster(_)
            | Note::Commands(_)
            | Note::RoundEnd
            | Note::NextRound
            | Note::Contested(_) => {
                return Err(Malformed("a client spoke for the host"));
            }
        }
        Ok(())
    }
}
