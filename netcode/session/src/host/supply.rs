//! Giving clients a state to start from or to be repaired by, and letting them go at the end.

use lockjoint_rules::log::Dispute;
use lockjoint_rules::time::{Micros, SECOND, micros};

use super::hub::{Hub, Phase, RESUME_SECONDS};
use super::peer::{Peer, Presence, Purpose, Waiting};
use crate::desync::StateTransfer;
use crate::error::Reason;
use crate::limits::MIN_DOWNLOAD_BYTES_PER_SECOND;
use crate::wire::{Note, Payload, PeerId};

/// How long after the end a host waits for the last hashes, for repairs, and for those who are away.
const CLOSING_TIME: Micros = 3 * SECOND;

impl Hub {
    /// The clients that have been welcomed, and have no state yet for the log to start from.
    pub fn waiting(&self) -> Vec<(PeerId, Waiting)> {
        self.peers.iter().filter_map(|(&id, peer)| Some((id, peer.connection()?.waiting?))).collect()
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
        for (id, Waiting { have, .. }) in self.waiting() {
            match (have.filter(|&have| self.tail.covers(have)), transfer) {
                (have, Some(transfer)) if have < Some(transfer.tick) => {
                    self.start_log(id, transfer.tick, Some(transfer))
                }
                (Some(have), _) => self.start_log(id, have, None),
                (None, _) => {}
            }
        }
    }

    fn start_log(&mut self, id: PeerId, start: u64, transfer: Option<&StateTransfer>) {
        let has_ended = self.has_ended();
        let Some(peer) = self.peers.get_mut(&id) else { return };
        let weight = peer.weight();
        let Peer { party, agrees, remembers_from, presence: Presence::Here(connection), .. } = peer else { return };
        let have = connection.waiting.take().and_then(|waiting| waiting.have).filter(|&have| self.tail.covers(have));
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
        self.tail.write(start, weight, &mut connection.wire);
        if has_ended {
            connection.wire.write_note(&Note::End);
        }
    }

    /// The disputes that may be answered now.
    pub fn disputes(&self) -> Vec<(Purpose, Dispute)> {
        let connections = self.peers.values().filter_map(Peer::connection);
        let open = connections.filter_map(|connection| Some((connection.wire.epoch, connection.dispute.as_ref()?)));
        open.filter(|(_, (_, due))| *due <= self.now)
            .map(|(epoch, (dispute, _))| (Purpose::Repair { epoch, after: dispute.after }, dispute.clone()))
            .collect()
    }

    /// Does nothing if the dispute has had its answer, or its client has gone.
    pub fn answer(&mut self, purpose: Purpose, transfer: Option<StateTransfer>) {
        for connection in self.peers.values_mut().filter_map(Peer::connection_mut) {
            let epoch = connection.wire.epoch;
            if connection
                .dispute
                .take_if(|(dispute, _)| purpose == Purpose::Repair { epoch, after: dispute.after })
                .is_some()
            {
                match &transfer {
                    Some(transfer) => connection.wire.upload(transfer.clone()),
                    None => connection.wire.write_note(&Note::Declined),
                }
            }
        }
    }

    /// Turns down those who wait for a state that is too large. Asking on would get every client dropped in turn.
    pub fn give_up(&mut self, purpose: Purpose) {
        match purpose {
            Purpose::Join => self.waiting().into_iter().for_each(|(id, _)| self.dismiss(id, Reason::NoState)),
            Purpose::Repair { .. } => self.answer(purpose, None),
        }
    }

    /// After the end, lets each client go once its last state is known to be right, unless it is `needed` for others.
    /// One that is told to go and stays is dropped, or it could keep the session open for ever.
    pub fn release(&mut self, needed: bool) {
        let Phase::Ended { at } = self.phase else { return };
        let (tick, is_late) = (self.tick(), self.now - at > CLOSING_TIME);
        let is_overdue = self.now - at > CLOSING_TIME + micros(self.settings.timeout);
        let mut dropped = Vec::new();
        for (&id, peer) in &mut self.peers {
            let may_go = is_late || (!needed && peer.is_settled(tick));
            match peer.following_mut() {
                Some(connection) if may_go && !connection.released => {
                    connection.released = true;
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
