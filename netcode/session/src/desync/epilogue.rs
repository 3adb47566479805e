//! What a returning client needs to find out whether its state was right, before a snapshot replaces it.

use std::sync::Arc;

use lockjoint_rules::bytes::{Malformed, Reader, encode, put_sized};
use lockjoint_rules::log::delta::Delta;
use lockjoint_rules::log::{Check, Entry};

use crate::limits::MAX_EDIT_BYTES;

/// The entries' share of a transfer, which must stay well within a client's limit on snapshots.
const MAX_BYTES: usize = 2 * MAX_EDIT_BYTES;

#[derive(Default)]
pub(crate) struct Epilogue {
    /// The right checks up to the first that covers the client's state, each with whether to differ from it is a tie.
    pub verdicts: Vec<(Check, bool)>,
    /// The log from the client's state to the end of that check.
    pub entries: Vec<Arc<Entry>>,
}

impl Epilogue {
    pub fn write(&self) -> Vec<u8> {
        let (mut bytes, mut delta) = (encode(&self.verdicts), Delta::default());
        for entry in &self.entries {
            let written = delta.write(entry);
            if bytes.len() + written.len() > MAX_BYTES {
                break;
            }
            put_sized(&mut bytes, &written);
        }
        bytes
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let (mut reader, mut delta) = (Reader(bytes), Delta::default());
        let mut epilogue = Self { verdicts: reader.value()?, entries: Vec::new() };
        while !reader.0.is_empty() {
            epilogue.entries.push(delta.read(reader.sized()?)?.into());
        }
        Ok(epilogue)
    }
}
