//! The two ends of a stream of bytes whose pieces may be lost, repeated or reordered.

use lockjoint_rules::bytes::{Malformed, require};

/// Bytes that the other side may not have yet.
#[derive(Default)]
pub(super) struct Outbox {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Outbox {
    pub fn written(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// Gives up the bytes before `offset`, which must not be past the end.
    pub fn release(&mut self, offset: u64) -> Vec<u8> {
        let count = offset.saturating_sub(self.offset);
        self.offset += count;
        self.bytes.drain(..count as usize).collect()
    }
}

/// Bytes that have arrived in order and are not yet read.
pub(super) struct Inbox {
    pub received: u64,
    bytes: Vec<u8>,
    read: usize,
    capacity: usize,
}

impl Inbox {
    pub fn new(capacity: usize) -> Self {
        Self { received: 0, bytes: Vec::new(), read: 0, capacity }
    }

    /// Takes what is new. A piece beyond a gap is dropped, since it is sent again until it is acknowledged.
    pub fn accept(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Malformed> {
        let known = self.received.checked_sub(offset).and_then(|known| usize::try_from(known).ok());
        let new = known.and_then(|known| bytes.get(known..)).unwrap_or_default();
        require(self.unread().len() + new.len() <= self.capacity, "more was sent than can be held")?;
        self.bytes.drain(..std::mem::take(&mut self.read));
        self.bytes.extend_from_slice(new);
        self.received += new.len() as u64;
        Ok(())
    }

    pub fn unread(&self) -> &[u8] {
        &self.bytes[self.read..]
    }

    pub fn consume(&mut self, count: usize) {
        self.read += count;
    }
}
