//! A whole state as it travels to a joiner, or to a client that needs repair.

use std::sync::Arc;

use lockjoint_rules::bytes::{Malformed, Reader, encode, put_sized};
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Snapshot};

use super::epilogue::Epilogue;
use crate::limits::MAX_TICK;

/// A relay passes it on unread.
#[derive(Clone)]
pub(crate) struct StateTransfer {
    pub tick: u64,
    pub bytes: Arc<[u8]>,
}

pub(crate) struct Contents {
    pub state: State,
    pub config: Vec<u8>,
    /// The edits of the tick that led to the state, if it is known to be the first that the receiver got wrong.
    pub edits: Option<Vec<Edit>>,
    /// Empty unless the receiver has a state of its own, which this one replaces.
    pub epilogue: Epilogue,
}

impl StateTransfer {
    pub fn new(state: &State, config: &[u8], edits: Option<&[Edit]>) -> Self {
        let mut bytes = encode(&edits);
        for part in [&state.world.to_bytes(), &state.game, config] {
            put_sized(&mut bytes, part);
        }
        Self { tick: state.world.tick(), bytes: bytes.into() }
    }

    /// Its size, divided among those who hold it.
    pub fn shared_bytes(&self) -> usize {
        self.bytes.len() / Arc::strong_count(&self.bytes)
    }

    pub fn with_epilogue(&self, epilogue: &Epilogue) -> Self {
        let mut bytes = self.bytes.to_vec();
        put_sized(&mut bytes, &epilogue.write());
        Self { tick: self.tick, bytes: bytes.into() }
    }

    pub fn open(&self) -> Result<Contents, Malformed> {
        let mut reader = Reader(&self.bytes);
        let edits = reader.value()?;
        let world = Snapshot::from_bytes(reader.sized()?).ok();
        let world = world.filter(|world| world.tick() == self.tick && self.tick < MAX_TICK);
        let state = State { world: world.ok_or(Malformed("a snapshot is unreadable"))?, game: reader.sized()?.into() };
        let config = reader.sized()?.into();
        let epilogue = if reader.0.is_empty() { Epilogue::default() } else { Epilogue::read(reader.sized()?)? };
        Ok(Contents { state, config, edits, epilogue })
    }
}
