//! This machine's commands, so that each is settled once.

use std::collections::BTreeSet;

use lockjoint_netcode::{CommandId, CommandOutcome};

use crate::event::Event;

#[derive(Default)]
pub(crate) struct Commands {
    waiting: BTreeSet<CommandId>,
    last: u64,
    /// Added to a client's ids, which start again with each client.
    offset: u64,
}

impl Commands {
    /// Gives the id that the game knows it by.
    pub fn add(&mut self, id: CommandId) -> CommandId {
        self.last = id.0 + self.offset;
        self.waiting.insert(CommandId(self.last));
        CommandId(self.last)
    }

    pub fn settle(&mut self, id: CommandId, outcome: CommandOutcome) -> Option<Event> {
        self.waiting.take(&CommandId(id.0 + self.offset)).map(|id| Event::Command(id, outcome))
    }

    /// Refuses all that wait.
    pub fn give_up(&mut self, reason: &str) -> impl Iterator<Item = Event> {
        std::mem::take(&mut self.waiting)
            .into_iter()
            .map(|id| Event::Command(id, CommandOutcome::Vetoed(reason.into())))
    }

    pub fn change_client(&mut self) {
        self.offset = self.last;
    }
}
