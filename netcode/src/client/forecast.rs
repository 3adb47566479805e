//! What a client expects the log to say: its own inputs and commands, and a guess for everyone else.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::bytes::{Malformed, encode};
use crate::error::Error;
use crate::game::Game;
use crate::limits::{MAX_WAITING_COMMAND_BYTES, MAX_WAITING_COMMANDS};
use crate::log::{Command, Entry, Item, Slot};
use crate::player::{CommandId, PlayerId};
use crate::rules::read_input;

pub(super) struct Forecast {
    player: PlayerId,
    /// The first tick that is not in the log.
    next: u64,
    /// The last entry's inputs, as the game guesses they go on.
    guesses: Vec<Slot>,
    /// Sent and not yet confirmed, by tick.
    inputs: VecDeque<(u64, Arc<[u8]>)>,
    /// Not yet settled, each with the tick that it was sent for once it has been sent.
    commands: Vec<(Option<u64>, Command)>,
    commands_made: u64,
}

impl Forecast {
    pub fn new(player: PlayerId, next: u64) -> Self {
        Self { player, next, guesses: Vec::new(), inputs: VecDeque::new(), commands: Vec::new(), commands_made: 0 }
    }

    pub fn add_command(&mut self, bytes: Vec<u8>) -> Result<CommandId, Error> {
        let waiting: usize = self.commands.iter().map(|(_, command)| command.bytes.len()).sum();
        if self.commands.len() == MAX_WAITING_COMMANDS || waiting + bytes.len() > MAX_WAITING_COMMAND_BYTES {
            return Err(Error::TooManyCommands);
        }
        self.commands_made += 1;
        let id = CommandId(self.commands_made);
        self.commands.push((None, Command { player: self.player, id, bytes }));
        Ok(id)
    }

    /// Forgets a command, and says whether it was waiting.
    pub fn settle_command(&mut self, id: CommandId) -> bool {
        self.commands.extract_if(.., |(_, command)| command.id == id).count() > 0
    }

    /// Gives the entry to send for `tick`: this input, and any commands that have not gone yet.
    pub fn add_input(&mut self, tick: u64, input: Arc<[u8]>) -> Entry {
        self.inputs.push_back((tick, input.clone()));
        let mut entry = Entry { slots: vec![Slot { player: self.player, filled_in: false, input }], items: Vec::new() };
        for (sent_for, command) in self.commands.iter_mut().filter(|(sent_for, _)| sent_for.is_none()) {
            *sent_for = Some(tick);
            entry.items.push(Item::Command(command.clone()));
        }
        entry
    }

    /// Takes the next entry of the log. A player who is being filled in is expected to go on being so.
    pub fn learn<G: Game>(&mut self, entry: &Entry) -> Result<(), Malformed> {
        self.inputs.pop_front_if(|(tick, _)| *tick == self.next);
        self.next += 1;
        self.guesses.clone_from(&entry.slots);
        for slot in self.guesses.iter_mut().filter(|slot| !slot.filled_in) {
            slot.input = encode(&G::guess(&read_input::<G>(&slot.input)?)).into();
        }
        Ok(())
    }

    /// A command that missed its tick is expected in the first that is still open.
    pub fn entry(&self, tick: u64) -> Entry {
        let mut slots = self.guesses.clone();
        let own = slots.iter_mut().find(|slot| slot.player == self.player);
        if let (Some(slot), Ok(at)) = (own, self.inputs.binary_search_by_key(&tick, |(tick, _)| *tick)) {
            (slot.filled_in, slot.input) = (false, self.inputs[at].1.clone());
        }
        let due = self.commands.iter().filter(|(sent_for, _)| sent_for.is_some_and(|sent| sent.max(self.next) == tick));
        Entry { slots, items: due.map(|(_, command)| Item::Command(command.clone())).collect() }
    }
}
