//! A state in pieces. The sender keeps within a window, so a large one neither floods the transport nor holds up the
//! messages behind it for long.

use lockjoint_rules::bytes::{Malformed, require};

use super::message::Payload;
use crate::desync::StateTransfer;
use crate::limits::{PIECE_BYTES, TRANSFER_WINDOW_BYTES};

#[derive(Default)]
pub(super) struct Upload {
    /// The transfer, and how much of it has gone.
    current: Option<(StateTransfer, usize)>,
    sent: u64,
    acknowledged: u64,
}

impl Upload {
    pub fn start(&mut self, transfer: StateTransfer) {
        self.current = Some((transfer, 0));
    }

    pub fn is_busy(&self) -> bool {
        self.current.is_some()
    }

    /// Its share of a state, which others may be sending too.
    pub fn held_bytes(&self) -> usize {
        self.current.as_ref().map_or(0, |(transfer, _)| transfer.shared_bytes())
    }

    pub fn acknowledge(&mut self, received: u64) -> Result<(), Malformed> {
        require(received <= self.sent, "it acknowledges what was never sent")?;
        self.acknowledged = self.acknowledged.max(received);
        Ok(())
    }

    pub fn next_piece(&mut self) -> Option<Payload> {
        let has_room = self.sent - self.acknowledged + PIECE_BYTES as u64 <= TRANSFER_WINDOW_BYTES;
        let (transfer, at) = self.current.take_if(|_| has_room)?;
        let (tick, total) = (transfer.tick, transfer.bytes.len());
        let end = total.min(at + PIECE_BYTES);
        let bytes = transfer.bytes[at..end].to_vec();
        self.sent += bytes.len() as u64;
        self.current = (end < total).then_some((transfer, end));
        Some(Payload::Piece { tick, total: total as u64, bytes })
    }
}

#[derive(Default)]
pub(super) struct Download {
    bytes: Vec<u8>,
    received: u64,
    acknowledged: u64,
}

impl Download {
    /// Gives the transfer once it is whole. Memory grows with what has arrived, never with what is announced.
    pub fn accept(
        &mut self,
        tick: u64,
        total: u64,
        piece: &[u8],
        limit: usize,
    ) -> Result<Option<StateTransfer>, Malformed> {
        require(total <= limit as u64, "the snapshot is over the size limit")?;
        let missing = (total as usize).saturating_sub(self.bytes.len());
        require(missing > 0 && piece.len() == missing.min(PIECE_BYTES), "a piece of a snapshot has the wrong size")?;
        self.bytes.extend_from_slice(piece);
        self.received += piece.len() as u64;
        Ok((piece.len() == missing).then(|| StateTransfer { tick, bytes: std::mem::take(&mut self.bytes).into() }))
    }

    pub fn held_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn acknowledgement(&mut self) -> Option<Payload> {
        let before = std::mem::replace(&mut self.acknowledged, self.received);
        (before < self.received).then_some(Payload::Received(self.received))
    }
}
