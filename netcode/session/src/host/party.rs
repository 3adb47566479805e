//! One client's players: their inputs and commands, between their arrival and their tick.

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::{Command, Entry, Item, Slot};
use lockjoint_rules::time::{Micros, SECOND};
use lockjoint_rules::{CommandId, Part, PlayerId, Rules};

use super::budget::Budget;
use crate::limits::{COMMAND_BYTES_PER_SECOND, MAX_WAITING_COMMAND_BYTES, MAX_WAITING_COMMANDS};
use crate::wire::{LoggedCommand, Note, Seat};

/// What the log adds around a command, at most.
const COMMAND_OVERHEAD_BYTES: usize = 16;
/// Enough for a full set of waiting commands to go at once.
const COMMAND_BURST: Micros = 5 * SECOND;

/// It outlasts a connection, and stays after its client has left until its commands are in the log.
pub(super) struct Party {
    /// In order. A spectator has none.
    pub players: Vec<PlayerId>,
    /// The tick whose entry has the joins.
    pub joined_at: Option<u64>,
    pub last_command: CommandId,
    idle: Arc<[u8]>,
    /// Each player's newest input that is not for the future.
    last: Vec<Slot>,
    inputs: VecDeque<(u64, Vec<Slot>)>,
    commands: VecDeque<(u64, Command)>,
    pacing: Budget,
    /// The tick or the veto of each recent command, for a client that was away when it was settled.
    fates: VecDeque<(CommandId, Result<u64, String>)>,
}

impl Party {
    /// Of the inputs and commands that wait for the log.
    pub fn held_bytes(&self) -> usize {
        let inputs = self.inputs.iter().flat_map(|(_, slots)| slots).map(|slot| size_of::<Slot>() + slot.input.len());
        inputs.chain(self.commands.iter().map(|(_, command)| command.bytes.len())).sum()
    }

    pub fn new(players: Vec<PlayerId>, idle: Arc<[u8]>) -> Self {
        Self {
            last: players.iter().map(|&player| Slot { player, filled_in: false, input: idle.clone() }).collect(),
            players,
            joined_at: None,
            last_command: CommandId(0),
            idle,
            inputs: VecDeque::new(),
            commands: VecDeque::new(),
            pacing: Budget::default(),
            fates: VecDeque::new(),
        }
    }

    /// Takes the party's part in `tick`, when the log is about to fix `next`.
    pub fn accept(&mut self, tick: u64, next: u64, entry: Entry, rules: Option<&dyn Rules>) -> Result<(), Malformed> {
        // A relay has no rules, and passes on what it cannot read.
        let check = |part, bytes: &[u8]| rules.map_or(Ok(()), |rules| rules.check(part, bytes));
        let Entry { slots, items } = entry;
        let senders = slots.iter().map(|slot| (slot.player, slot.filled_in));
        let is_own = self.joined_at.is_some() && senders.eq(self.players.iter().map(|&player| (player, false)));
        require(is_own, "a client may send only its own input")?;
        slots.iter().try_for_each(|slot| check(Part::Input, &slot.input))?;
        if tick < next {
            self.last = slots;
        } else {
            self.inputs.push_back((tick, slots));
        }
        items.into_iter().try_for_each(|item| match item {
            Item::Command(command) if self.players.contains(&command.player) => {
                check(Part::Command, &command.bytes).and_then(|()| self.accept_command(tick, command))
            }
            _ => Err(Malformed("a client may send only its own commands")),
        })
    }

    fn accept_command(&mut self, tick: u64, command: Command) -> Result<(), Malformed> {
        let waiting: usize = self.commands.iter().map(|(_, command)| command.bytes.len()).sum();
        require(self.commands.len() < MAX_WAITING_COMMANDS, "over 256 commands are waiting")?;
        require(waiting + command.bytes.len() <= MAX_WAITING_COMMAND_BYTES, "over 256 KiB of commands are waiting")?;
        require(command.id > self.last_command, "a command came twice")?;
        self.last_command = command.id;
        self.commands.push_back((tick, command));
        Ok(())
    }

    /// The connection has ended, so the players let go of their controls.
    pub fn rest(&mut self) {
        self.inputs.clear();
        self.last.iter_mut().for_each(|slot| slot.input = self.idle.clone());
    }

    /// The same seats in a new round.
    pub fn renewed(&self) -> Self {
        Self { last_command: self.last_command, ..Self::new(self.players.clone(), self.idle.clone()) }
    }

    /// Puts its players in the game, each with their choice as a first command. That has no id, since nobody waits for it.
    pub fn join(&mut self, tick: u64, seats: &[Seat]) {
        self.joined_at = Some(tick);
        for (&player, seat) in self.players.iter().zip(seats) {
            let choice = seat.choice.clone().map(|bytes| Command { player, id: CommandId(0), bytes });
            self.commands.extend(choice.map(|command| (tick, command)));
        }
    }

    /// Whether it has sent its inputs for the next tick, or has passed over that.
    pub fn has_inputs(&self) -> bool {
        !self.inputs.is_empty()
    }

    /// Those of its commands that went into the log from `tick` on.
    pub fn logged_since(&self, tick: u64) -> impl Iterator<Item = LoggedCommand> {
        self.fates.iter().filter_map(move |(id, fate)| {
            Some((*self.players.first()?, *id, fate.clone().ok().filter(|&logged| logged >= tick)?))
        })
    }

    /// Makes every waiting command due by `tick`.
    pub fn hurry(&mut self, tick: u64) {
        self.commands.iter_mut().for_each(|(due, _)| *due = tick.min(*due));
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    /// The inputs for `tick`, or else the newest that came too late for their own.
    pub fn take_inputs(&mut self, tick: u64) -> impl Iterator<Item = Slot> {
        let arrived = self.inputs.pop_front_if(|(due, _)| *due == tick);
        let filled_in = arrived.is_none();
        if let Some((_, slots)) = arrived {
            self.last = slots;
        }
        self.last.iter().map(move |slot| Slot { filled_in, ..slot.clone() })
    }

    /// The next command that is due, unless too many bytes of them have gone lately. `time` is that of `tick`.
    pub fn take_command(&mut self, tick: u64, time: Micros) -> Option<Command> {
        let cost = |command: &Command| {
            (command.bytes.len() + COMMAND_OVERHEAD_BYTES) as Micros * SECOND / COMMAND_BYTES_PER_SECOND
        };
        let goes =
            |(due, command): &mut (u64, Command)| *due <= tick && self.pacing.spend(time, cost(command), COMMAND_BURST);
        self.commands.pop_front_if(goes).map(|(_, command)| command)
    }

    pub fn remember(&mut self, id: CommandId, fate: Result<u64, String>) {
        if self.fates.len() == MAX_WAITING_COMMANDS {
            self.fates.pop_front();
        }
        self.fates.push_back((id, fate));
    }

    /// What a client whose log starts at `start` would not otherwise learn.
    pub fn briefing(&self, start: u64) -> impl Iterator<Item = Note> {
        let fates = self.fates.iter().filter_map(move |(id, fate)| match fate {
            Ok(tick) => (*tick < start).then_some(Note::Logged(*id, *tick)),
            Err(reason) => Some(Note::Vetoed(*id, reason.clone())),
        });
        self.joined_at.map(Note::Seated).into_iter().chain(fates)
    }
}
