//! Giving clients a state to start from or to be repaired by, and letting them go at the end.

use lockjoint_rules::log::Dispute;
use lockjoint_rules::time::{Micros, SECOND, micros};

use super::hub::{Hub, Phase, RESUME_SECONDS};
use super::peer::{Peer, PeerConnection, Presence, Purpose, RepairStage, Stage, Waiting};
use crate::desync::StateTransfer;
use crate::error::Reason;
use crate::limits::MIN_DOWNLOAD_BYTES_PER_SECOND;
use crate::wire::{Note, Payload, PeerId};

/// How long after the end a host waits for the last hashes, for repairs, and for those who are away.
pub(super) const CLOSING_TIME: Micros = 3 * SECOND;

impl Hub {
    /// The clients that have been welcomed, and have no state yet for the log to start from.
    pub fn waiting(&self) -> Vec<(PeerId, Waiting)> {
        self.peers.iter().filter_map(|(&id, peer)| Some((id, peer.connection()?.waiting()?))).collect()
    }

    /// Starts the log for those who have missed little.
    pub fn resume_recent(&mut self) {
        let oldest = self.tick().saturating_sub(self.pace.ticks(RESUME_SECONDS));
        for (id, Waiting { have, .. }) in self.waiting() {
            if let Some(have) = have.filter(|&have| have >= oldest && self.tail.covers(have)) {
                self.start_log(id, have, None);
            }
        }
    }

    /// Starts the log for everyone who waits: from `transfer` or from their own state, whichever is newer.
    pub fn hand_out(&mut self, transfer: Option<&StateTransfer>) {
        let transfer = transfer.filter(|transfer| self.tail.covers(transfer.tick));
        let is_reserved = self.serves_successors_first();
        for (id, Waiting { have, .. }) in self.waiting() {
            match (have.filter(|&have| self.tail.covers(have)), transfer) {
                _ if is_reserved && self.peers[&id].profile.standby.is_none() => {}
                (have, Some(transfer)) if have < Some(transfer.tick) => {
                    self.start_log(id, transfer.tick, Some(transfer))
                }
                (Some(have), _) => self.start_log(id, have, None),
                (None, _) => {}
            }
        }
    }

    fn start_log(&mut self, id: PeerId, start: u64, transfer: Option<&StateTransfer>) {
        let end = self.end_note();
        let Some(peer) = self.peers.get_mut(&id) else { return };
        let weight = peer.weight();
        let Peer { party, agrees, remembers_from, presence: Presence::Here(connection), .. } = peer else { return };
        let have = connection.waiting().and_then(|waiting| waiting.have).filter(|&have| self.tail.covers(have));
        connection.stage = Stage::Loading;
        (connection.next_input, connection.checked) = (start, start);
        if let Some(transfer) = transfer {
            let epilogue = have.map(|have| self.tail.epilogue(have, start.min(have + self.pace.ticks(1)), weight));
            let transfer = epilogue.map_or_else(|| transfer.clone(), |epilogue| transfer.with_epilogue(&epilogue));
            connection.download_time = transfer.bytes.len() as Micros * SECOND / MIN_DOWNLOAD_BYTES_PER_SECOND;
            connection.wire.upload(transfer);
            (*agrees, *remembers_from) = (true, start);
        } else {
            self.packets.push_back((id, connection.wire.carry(Payload::Resume)));
            self.tail.write_verdicts(start, weight, &mut connection.wire);
        }
        self.sent_at = None;
        party.briefing(start).for_each(|note| connection.wire.write_note(&note));
        // The roster comes first, so that a successor keeps all of this log.
        self.tell_roster(id);
        if let Some(connection) = self.peers.get_mut(&id).and_then(Peer::connection_mut) {
            self.tail.write(start, weight, &mut connection.wire);
            end.iter().for_each(|end| connection.wire.write_note(end));
        }
    }

    /// The disputes that may be answered now.
    pub fn disputes(&self) -> Vec<(Purpose, Dispute)> {
        let asked = |connection: &PeerConnection| match &connection.repair {
            RepairStage::Asked(dispute, due) if *due <= self.now => {
                Some((Purpose::Repair { epoch: connection.wire.epoch, after: dispute.after }, dispute.clone()))
            }
            _ => None,
        };
        self.peers.values().filter_map(Peer::connection).filter_map(asked).collect()
    }

    /// Does nothing if the dispute has had its answer, or its client has gone.
    pub fn answer(&mut self, purpose: Purpose, transfer: Option<StateTransfer>) {
        for connection in self.peers.values_mut().filter_map(Peer::connection_mut) {
            if let RepairStage::Asked(dispute, _) = &connection.repair
                && purpose == (Purpose::Repair { epoch: connection.wire.epoch, after: dispute.after })
            {
                connection.repair = RepairStage::Answered;
                match &transfer {
                    Some(transfer) => connection.wire.upload(transfer.clone()),
                    None => connection.wire.write_note(&Note::Declined),
                }
            }
        }
    }

    /// Turns down those who wait for a state that is too large, unless the log can serve them.
    pub fn give_up(&mut self, purpose: Purpose) {
        match purpose {
            Purpose::Join => {
                self.hand_out(None);
                self.waiting().into_iter().for_each(|(id, _)| self.dismiss(id, Reason::TooLarge));
            }
            Purpose::Repair { .. } | Purpose::Log => self.answer(purpose, None),
        }
    }

    /// After the end, lets each client go once its last state is known to be right, unless it is `needed` for others.
    /// One that is told to go and stays is dropped, or it could keep the session open for ever.
    pub fn release(&mut self, needed: bool) {
        let Phase::Ended { at, is_last: true } = self.phase else { return };
        let (tick, is_late) = (self.tick(), self.now - at > CLOSING_TIME);
        let is_overdue = self.now - at > CLOSING_TIME + micros(self.settings.timeout);
        let mut dropped = Vec::new();
        for (&id, peer) in &mut self.peers {
            let may_go = is_late || (!needed && peer.is_settled(tick));
            match peer.following_mut() {
                Some(connection) if may_go && !connection.is_released() => {
                    connection.stage = Stage::Released;
                    connection.wire.write_note(&Note::Done);
                    self.packets.extend(connection.wire.flush().into_iter().map(|packet| (id, packet)));
                }
                Some(_) if is_overdue => dropped.push(id),
                None if is_late => dropped.push(id),
                _ => {}
            }
        }
        dropped.into_iter().for_each(|id| self.dismiss(id, Reason::Ended));
    }
}
