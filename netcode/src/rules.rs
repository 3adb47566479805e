//! Running one entry of the log. Hosts, clients and replays all do it here, so they cannot do it differently.

use lockjoint_sim::{Edit, ObjectId, Snapshot, World};

use crate::bytes::{Malformed, decode, encode};
use crate::game::{Game, Tick};
use crate::log::{Command, Entry, Hashes, Item, Slot, hash_bytes};
use crate::player::{CommandId, PlayerCommand, PlayerId, PlayerInput};

/// A world and a game's state, in a form that needs no game to hold.
#[derive(Clone)]
pub(crate) struct State {
    pub world: Snapshot,
    pub game: Vec<u8>,
}

impl State {
    pub fn hashes(&self) -> Hashes {
        Hashes { world: self.world.hash(), game: hash_bytes(&self.game) }
    }
}

/// What a tick did, besides changing the state.
pub(crate) struct Outcome<E> {
    /// Every edit that applied, the host's and then the game's.
    pub edits: Vec<Edit>,
    /// What came of each of the host's edits.
    pub logged: Vec<Result<Vec<ObjectId>, lockjoint_sim::Error>>,
    pub events: Vec<E>,
    pub failures: Vec<(PlayerId, CommandId, String)>,
    /// Whether a change of tick rate was undone.
    pub kept_tick_rate: bool,
}

pub(crate) struct Rules<G: Game> {
    pub game: G,
    pub config: G::Config,
}

impl<G: Game> Rules<G> {
    pub fn read(game: &[u8], config: &[u8]) -> Result<Self, Malformed> {
        Ok(Self { game: read_game(game)?, config: decode(config, "the game cannot read its config")? })
    }

    pub fn state(&self, world: &World) -> State {
        State { world: world.save(), game: encode(&self.game) }
    }

    /// Why `command` may not run on this state.
    pub fn veto(&self, world: &World, command: &Command) -> Option<String> {
        match read_command::<G>(command) {
            Ok(read) => self.game.veto(world, &self.config, read.player, &read.command),
            Err(Malformed(why)) => Some(why.into()),
        }
    }

    /// Does for an entry from a relay what a simulating host does before it logs one, the same on every machine: an
    /// unreadable input becomes the default, and `refused` is given each command that is taken out.
    pub fn screen(&self, world: &World, entry: &Entry, mut refused: impl FnMut(&Command, String)) -> Entry {
        let mut entry = entry.clone();
        for slot in entry.slots.iter_mut().filter(|slot| read_input::<G>(&slot.input).is_err()) {
            slot.input = encode(&G::Input::default()).into();
        }
        entry.items.retain(|item| {
            let Item::Command(command) = item else { return true };
            self.veto(world, command).map(|reason| refused(command, reason)).is_none()
        });
        entry
    }

    /// Plays a tick that has been played before, step and all, and gives its edits.
    pub fn play_again(&mut self, world: &mut World, entry: &Entry, relayed: bool) -> Result<Vec<Edit>, Malformed> {
        let screened = relayed.then(|| self.screen(world, entry, |_, _| {}));
        let edits = self.play(world, screened.as_ref().unwrap_or(entry))?.edits;
        world.step();
        Ok(edits)
    }

    /// Applies the host's edits and runs the game, up to but not including the step. An error changes nothing.
    pub fn play(&mut self, world: &mut World, entry: &Entry) -> Result<Outcome<G::Event>, Malformed> {
        let inputs = entry.slots.iter().map(input_of::<G>).collect::<Result<Vec<_>, _>>()?;
        let commands = entry.commands().map(read_command::<G>).collect::<Result<Vec<_>, _>>()?;
        let (joined, left) = (Vec::from_iter(entry.joined()), Vec::from_iter(entry.left()));
        let (touches, tick_rate) = (world.touches().to_vec(), world.settings().tick_rate);

        world.record_edits(true);
        let logged = entry.edits().map(|edit| world.apply(edit)).collect();
        let mut tick = Tick {
            number: world.tick(),
            config: &self.config,
            inputs: &inputs,
            commands: &commands,
            joined: &joined,
            left: &left,
            touches: &touches,
            events: Vec::new(),
            failures: Vec::new(),
        };
        self.game.tick(world, &mut tick);
        // Every machine's clock runs at the rate that the session began with, so another would change the speed of play.
        let settings = world.settings();
        let kept_tick_rate =
            settings.tick_rate != tick_rate && world.apply(&Edit::Settings(settings.tick_rate(tick_rate))).is_ok();
        let edits = world.take_edits();
        world.record_edits(false);
        Ok(Outcome { edits, logged, events: tick.events, failures: tick.failures, kept_tick_rate })
    }
}

pub(crate) fn read_game<G: Game>(bytes: &[u8]) -> Result<G, Malformed> {
    decode(bytes, "the game cannot read its state")
}

pub(crate) fn read_input<G: Game>(bytes: &[u8]) -> Result<G::Input, Malformed> {
    decode(bytes, "the game cannot read an input")
}

pub(crate) fn read_command<G: Game>(command: &Command) -> Result<PlayerCommand<G::Command>, Malformed> {
    let Command { player, id, ref bytes } = *command;
    Ok(PlayerCommand { player, id, command: decode(bytes, "the game cannot read a command")? })
}

fn input_of<G: Game>(slot: &Slot) -> Result<PlayerInput<G::Input>, Malformed> {
    let sent = read_input::<G>(&slot.input)?;
    let input = if slot.filled_in { G::guess(&sent) } else { sent };
    Ok(PlayerInput { player: slot.player, input, filled_in: slot.filled_in })
}
