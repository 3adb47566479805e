//! A player's inputs and commands, between their arrival and their tick.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::bytes::{Malformed, encode, require};
use crate::game::Game;
use crate::limits::{MAX_WAITING_COMMAND_BYTES, MAX_WAITING_COMMANDS};
use crate::log::{Command, Entry, Item, Slot};
use crate::player::PlayerId;
use crate::rules::{read_command, read_input};
use crate::wire::PeerId;

pub(super) struct Seat {
    player: PlayerId,
    /// `None` once the player has gone. The seat stays until their commands are in the log.
    pub peer: Option<PeerId>,
    pub announced: bool,
    last_input: Arc<[u8]>,
    inputs: VecDeque<(u64, Arc<[u8]>)>,
    commands: VecDeque<(u64, Command)>,
}

impl Seat {
    pub fn new<G: Game>(player: PlayerId, peer: PeerId) -> Self {
        let last_input = encode(&G::Input::default()).into();
        Self {
            player,
            peer: Some(peer),
            announced: false,
            last_input,
            inputs: VecDeque::new(),
            commands: VecDeque::new(),
        }
    }

    /// Takes the player's part in `tick`, when the log is about to fix `next`.
    pub fn accept<G: Game>(&mut self, tick: u64, next: u64, entry: Entry) -> Result<(), Malformed> {
        let input = match &entry.slots[..] {
            [Slot { player, filled_in: false, input }] if *player == self.player => input.clone(),
            _ => return Err(Malformed("a client may send only its own input")),
        };
        read_input::<G>(&input)?;
        if tick < next {
            self.last_input = input;
        } else {
            self.inputs.push_back((tick, input));
        }
        entry.items.into_iter().try_for_each(|item| match item {
            Item::Command(command) if command.player == self.player => self.accept_command::<G>(tick, command),
            _ => Err(Malformed("a client may send only its own commands")),
        })
    }

    fn accept_command<G: Game>(&mut self, tick: u64, command: Command) -> Result<(), Malformed> {
        let waiting: usize = self.commands.iter().map(|(_, command)| command.bytes.len()).sum();
        require(self.commands.len() < MAX_WAITING_COMMANDS, "over 256 commands are waiting")?;
        require(waiting + command.bytes.len() <= MAX_WAITING_COMMAND_BYTES, "over 256 KiB of commands are waiting")?;
        read_command::<G>(&command)?;
        self.commands.push_back((tick, command));
        Ok(())
    }

    pub fn is_abandoned(&self) -> bool {
        self.peer.is_none() && self.commands.is_empty()
    }

    /// The input for `tick`, or else the newest that came too late for its own.
    pub fn take_input(&mut self, tick: u64) -> Slot {
        let arrived = self.inputs.pop_front_if(|(due, _)| *due == tick);
        let filled_in = arrived.is_none();
        if let Some((_, input)) = arrived {
            self.last_input = input;
        }
        Slot { player: self.player, filled_in, input: self.last_input.clone() }
    }

    pub fn take_command(&mut self, tick: u64) -> Option<Command> {
        self.commands.pop_front_if(|(due, _)| *due <= tick).map(|(_, command)| command)
    }
}
