//! What a client expects the log to say: its own inputs and commands, and a guess for everyone else.

use std::collections::VecDeque;

use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::log::{Command, Entry, Item, Slot};
use lockjoint_rules::{CommandId, Part, PlayerId, Rules};

use crate::error::Error;
use crate::limits::{MAX_WAITING_COMMAND_BYTES, MAX_WAITING_COMMANDS};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unsent,
    SentFor(u64),
    /// It reached the host on an earlier connection, so its tick is anyone's guess.
    Delivered,
}

#[derive(Default)]
pub(super) struct Forecast {
    /// The first tick that is not in the log.
    next: u64,
    /// The last entry's inputs, as the game guesses they go on.
    guesses: Vec<Slot>,
    /// Sent and not yet confirmed, by tick.
    inputs: VecDeque<(u64, Vec<Slot>)>,
    /// Not yet settled.
    commands: Vec<(Stage, Command)>,
    commands_made: u64,
}

impl Forecast {
    /// A new connection's log starts at `next`. Commands after `delivered` never reached the host, and go again.
    pub fn restart(&mut self, next: u64, delivered: CommandId) {
        (self.next, self.commands_made) = (next, self.commands_made.max(delivered.0));
        self.guesses.clear();
        self.inputs.clear();
        for (stage, command) in &mut self.commands {
            *stage = if command.id > delivered { Stage::Unsent } else { Stage::Delivered };
        }
    }

    pub fn add_command(&mut self, player: PlayerId, bytes: Vec<u8>) -> Result<CommandId, Error> {
        let waiting: usize = self.commands.iter().map(|(_, command)| command.bytes.len()).sum();
        if self.commands.len() == MAX_WAITING_COMMANDS || waiting + bytes.len() > MAX_WAITING_COMMAND_BYTES {
            return Err(Error::TooManyCommands);
        }
        self.commands_made = self.commands_made.checked_add(1).ok_or(Error::TooManyCommands)?;
        let id = CommandId(self.commands_made);
        self.commands.push((Stage::Unsent, Command { player, id, bytes }));
        Ok(id)
    }

    /// Forgets a command, and says whether it was waiting.
    pub fn settle_command(&mut self, id: CommandId) -> bool {
        self.commands.extract_if(.., |(_, command)| command.id == id).count() > 0
    }

    /// Commands enter the log in order. So one before `logged` that still waits was vetoed by a host that has gone.
    pub fn passed_over(&self, logged: CommandId) -> Vec<CommandId> {
        self.commands.iter().map(|(_, command)| command.id).take_while(|&id| id < logged).collect()
    }

    /// For the next round, in which ids go on rising.
    pub fn emptied(&self) -> Self {
        Self { commands_made: self.commands_made, ..Self::default() }
    }

    pub fn has_unsent_commands(&self) -> bool {
        self.commands.iter().any(|(stage, _)| *stage == Stage::Unsent)
    }

    /// Gives the entry to send for `tick`: these inputs, and any commands that have not gone yet.
    pub fn add_inputs(&mut self, tick: u64, slots: Vec<Slot>) -> Entry {
        self.inputs.push_back((tick, slots.clone()));
        let mut entry = Entry { slots, items: Vec::new() };
        for (stage, command) in self.commands.iter_mut().filter(|(stage, _)| *stage == Stage::Unsent) {
            *stage = Stage::SentFor(tick);
            entry.items.push(Item::Command(command.clone()));
        }
        entry
    }

    /// Takes the next entry of the log. A player who is being filled in is expected to go on being so.
    pub fn learn(&mut self, rules: &dyn Rules, entry: &Entry) -> Result<(), Malformed> {
        self.inputs.pop_front_if(|(tick, _)| *tick == self.next);
        self.next += 1;
        self.guesses.clone_from(&entry.slots);
        for slot in self.guesses.iter_mut().filter(|slot| !slot.filled_in) {
            rules.check(Part::Input, &slot.input)?;
            slot.input = rules.guess(&slot.input).into();
        }
        Ok(())
    }

    /// A command that missed its tick is expected in the first that is still open.
    pub fn entry(&self, tick: u64) -> Entry {
        let mut slots = self.guesses.clone();
        let sent = self.inputs.binary_search_by_key(&tick, |(tick, _)| *tick);
        for own in sent.into_iter().flat_map(|at| &self.inputs[at].1) {
            if let Ok(at) = slots.binary_search_by_key(&own.player, |slot| slot.player) {
                slots[at] = own.clone();
            }
        }
        let is_due = |stage: &Stage| matches!(*stage, Stage::SentFor(sent) if sent.max(self.next) == tick);
        let mut due = Vec::from_iter(self.commands.iter().filter(|(stage, _)| is_due(stage)).map(|(_, sent)| sent));
        due.sort_by_key(|command| command.player);
        Entry { slots, items: due.into_iter().cloned().map(Item::Command).collect() }
    }
}
