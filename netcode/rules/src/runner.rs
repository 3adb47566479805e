//! Running one entry of the log. Hosts, clients and replays all do it here, so they cannot do it differently.

use std::sync::Arc;

use lockjoint_sim::{Edit, ObjectId, Snapshot, World};

use crate::bytes::Malformed;
use crate::erased::AnyEvent;
use crate::log::{Command, Entry, Hashes, Item, Slot, hash_bytes};
use crate::playable::Playable;
use crate::player::{CommandId, PlayerCommand, PlayerId, PlayerInput};
use crate::rules::{GameState, Part, Rules};
use crate::tick::{Tick, View};

/// A world and a game's state, in a form that needs no game to hold.
#[derive(Clone)]
pub struct State {
    pub world: Snapshot,
    pub game: Vec<u8>,
}

impl State {
    pub fn hashes(&self) -> Hashes {
        Hashes { world: self.world.hash(), game: hash_bytes(&self.game) }
    }
}

/// What a tick did, besides changing the state.
pub struct Outcome {
    /// Every edit that applied, the host's and then the game's.
    pub edits: Vec<Edit>,
    /// What came of each of the host's edits.
    pub logged: Vec<Result<Vec<ObjectId>, lockjoint_sim::Error>>,
    pub events: Vec<AnyEvent>,
    pub failures: Vec<(PlayerId, CommandId, String)>,
    /// Whether a change of tick rate was undone.
    pub kept_tick_rate: bool,
}

/// A game under way.
pub struct Runner {
    pub rules: Arc<dyn Rules>,
    pub game: Box<dyn GameState>,
    pub config: Vec<u8>,
}

impl Runner {
    pub fn open(rules: &Arc<dyn Rules>, game: &[u8], config: &[u8]) -> Result<Self, Malformed> {
        Ok(Self { rules: rules.clone(), game: rules.open(game, config)?, config: config.into() })
    }

    pub fn state(&self, world: &World) -> State {
        State { world: world.save(), game: self.game.save() }
    }

    pub fn show<G: Playable + ?Sized>(&self) -> (&G, &G::Config) {
        G::show(&*self.game, &self.config)
    }

    pub fn view<'a, G: Playable + ?Sized>(&'a self, world: &'a World, player: PlayerId, tick: u64) -> View<'a, G> {
        let (game, config) = self.show();
        View { player, tick, world, game, config }
    }

    /// Why `command` may not run on this state.
    pub fn veto(&self, world: &World, command: &Command) -> Option<String> {
        match self.rules.check(Part::Command, &command.bytes) {
            Ok(()) => self.game.veto(world, command.player, &command.bytes),
            Err(Malformed(why)) => Some(why.into()),
        }
    }

    /// Does for an entry from a relay what a simulating host does before it logs one, the same on every machine: an
    /// unreadable input becomes the default, and `refused` is given each command that is taken out.
    pub fn screen(&self, world: &World, entry: &Entry, mut refused: impl FnMut(&Command, String)) -> Entry {
        let mut entry = entry.clone();
        for slot in entry.slots.iter_mut().filter(|slot| self.rules.check(Part::Input, &slot.input).is_err()) {
            slot.input = self.rules.idle_input().into();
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

    /// Applies the host's edits and runs the game, up to but not including the step. An input or a command that the game
    /// cannot read gives an error, and changes nothing.
    pub fn play(&mut self, world: &mut World, entry: &Entry) -> Result<Outcome, Malformed> {
        let input = |&Slot { player, filled_in, ref input }: &Slot| {
            self.rules.check(Part::Input, input)?;
            let input = if filled_in { self.rules.guess(input).into() } else { input.clone() };
            Ok(PlayerInput { player, input, filled_in })
        };
        let command = |&Command { player, id, ref bytes }: &Command| {
            self.rules.check(Part::Command, bytes).map(|()| PlayerCommand { player, id, command: bytes.clone() })
        };
        let inputs = entry.slots.iter().map(input).collect::<Result<Vec<_>, Malformed>>()?;
        let commands = entry.commands().map(command).collect::<Result<Vec<_>, _>>()?;
        let (joined, left) = (Vec::from_iter(entry.joined()), Vec::from_iter(entry.left()));
        let (touches, tick_rate) = (world.touches().to_vec(), world.settings().tick_rate);

        world.record_edits(true);
        let logged = entry.edits().map(|edit| world.apply(edit)).collect();
        let mut tick = Tick::<dyn GameState> {
            number: world.tick(),
            config: &self.config,
            inputs: &inputs,
            commands: &commands,
            joined: &joined,
            left: &left,
            touches: &touches,
            events: Vec::new(),
            failures: Vec::new(),
            due: &[],
            deferred: Vec::new(),
        };
        let played = self.game.tick(world, &mut tick);
        // Every machine's clock runs at the rate that the session began with, so another would change the speed of play.
        let settings = world.settings();
        let kept_tick_rate =
            settings.tick_rate != tick_rate && world.apply(&Edit::Settings(settings.tick_rate(tick_rate))).is_ok();
        let edits = world.take_edits();
        world.record_edits(false);
        played.map(|()| Outcome { edits, logged, events: tick.events, failures: tick.failures, kept_tick_rate })
    }
}
