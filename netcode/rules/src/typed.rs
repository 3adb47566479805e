//! A [`Game`] as [`Rules`].
//!
//! Its state's bytes are its `postcard` form. Deferred commands follow, if there are any.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use lockjoint_sim::World;

use crate::bytes::{Malformed, Reader, decode, encode};
use crate::description::Description;
use crate::erased::{AnyEvent, Checkpoint};
use crate::game::Game;
use crate::player::{PlayerCommand, PlayerId, PlayerInput};
use crate::rules::{GameId, GameState, Part, Rules};
use crate::storable;
use crate::tick::Tick;

/// The rules of a game that is written in Rust.
pub fn rules_of<G: Game>() -> Arc<dyn Rules> {
    Arc::new(Typed::<G>(PhantomData))
}

struct Typed<G>(PhantomData<fn() -> G>);

pub(crate) struct Running<G: Game> {
    pub state: Stored<G>,
    pub config: G::Config,
}

/// What is rolled back.
#[derive(Clone)]
pub(crate) struct Stored<G> {
    pub game: G,
    /// Each with its tick, in the order asked.
    deferred: Vec<(u64, Vec<u8>)>,
}

fn read_input<G: Game>(bytes: &[u8]) -> Result<G::Input, Malformed> {
    decode(bytes, "the game cannot read an input")
}

fn read_command<G: Game>(bytes: &[u8]) -> Result<G::Command, Malformed> {
    decode(bytes, "the game cannot read a command")
}

fn read_config<G: Game>(bytes: &[u8]) -> Result<G::Config, Malformed> {
    decode(bytes, "the game cannot read its config")
}

impl<G: Game> Stored<G> {
    fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let (mut reader, unreadable) = (Reader(bytes), Malformed("the game cannot read its state"));
        let game = reader.value().map_err(|_| unreadable)?;
        let deferred: Vec<(u64, Vec<u8>)> =
            if reader.0.is_empty() { Vec::new() } else { decode(reader.0, unreadable.0)? };
        let is_sound = deferred.is_empty() == reader.0.is_empty()
            && deferred.iter().all(|(_, command)| read_command::<G>(command).is_ok());
        if is_sound { Ok(Self { game, deferred }) } else { Err(unreadable) }
    }
}

impl<G: Game> Checkpoint for Stored<G> {
    fn save(&self) -> Vec<u8> {
        let mut bytes = encode(&self.game);
        if !self.deferred.is_empty() {
            bytes.extend(encode(&self.deferred));
        }
        bytes
    }

    fn audit(&self, tick: u64, thorough: bool) {
        storable::assert_state(&self.game, tick, thorough);
    }
}

impl<G: Game> Rules for Typed<G> {
    fn id(&self) -> GameId {
        GameId::new(G::ID, G::RULES_VERSION)
    }

    fn open(&self, state: &[u8], config: &[u8]) -> Result<Box<dyn GameState>, Malformed> {
        Ok(Box::new(Running::<G> { state: Stored::read(state)?, config: read_config::<G>(config)? }))
    }

    fn idle_input(&self) -> Vec<u8> {
        encode(&G::Input::default())
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        read_input::<G>(last).map_or_else(|_| last.into(), |last| storable::assert_written("input", &G::guess(&last)))
    }

    fn check(&self, part: Part, bytes: &[u8]) -> Result<(), Malformed> {
        match part {
            Part::State => Stored::<G>::read(bytes).map(drop),
            Part::Input => read_input::<G>(bytes).map(drop),
            Part::Command => read_command::<G>(bytes).map(drop),
            Part::Config => read_config::<G>(bytes).map(drop),
        }
    }

    fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        let mut description = Description::default();
        self.describe(part, bytes, &mut description);
        description.to_json(part, bytes)
    }

    fn describe(&self, part: Part, bytes: &[u8], description: &mut Description) {
        // What the game cannot read has no names.
        let _ = match part {
            Part::State => Stored::<G>::read(bytes).map(|Stored { game, deferred }| {
                description.add(part, &game);
                deferred.iter().for_each(|(_, command)| self.describe(Part::Command, command, description));
            }),
            Part::Input => read_input::<G>(bytes).map(|input| description.add(part, &input)),
            Part::Command => read_command::<G>(bytes).map(|command| description.add(part, &command)),
            Part::Config => read_config::<G>(bytes).map(|config| description.add(part, &config)),
        };
    }

    fn convert(&self, part: Part, mut bytes: &[u8], description: &Description) -> Result<Vec<u8>, String> {
        let mut new = match part {
            Part::State => description.convert::<G>(part, &mut bytes),
            Part::Input => description.convert::<G::Input>(part, &mut bytes),
            Part::Command => description.convert::<G::Command>(part, &mut bytes),
            Part::Config => description.convert::<G::Config>(part, &mut bytes),
        }?;
        if !bytes.is_empty() {
            let deferred = decode::<Vec<(u64, Vec<u8>)>>(bytes, "").ok().filter(|_| part == Part::State);
            let deferred = deferred.ok_or("it is longer than the game's type")?.into_iter();
            let deferred =
                deferred.map(|(tick, command)| Ok((tick, self.convert(Part::Command, &command, description)?)));
            new.extend(encode(&deferred.collect::<Result<Vec<_>, String>>()?));
        }
        Ok(new)
    }
}

impl<G: Game> GameState for Running<G> {
    fn tick(&mut self, world: &mut World, raw: &mut Tick<'_, dyn GameState>) -> Result<(), Malformed> {
        let (Stored { game, deferred }, number) = (&mut self.state, raw.number);
        let inputs = raw.inputs.iter().map(|&PlayerInput { player, ref input, filled_in }| {
            Ok(PlayerInput { player, input: read_input::<G>(input)?, filled_in })
        });
        let inputs = inputs.collect::<Result<Vec<_>, Malformed>>()?;
        let commands = raw.commands.iter().map(|&PlayerCommand { player, ref command, id }| {
            Ok(PlayerCommand { player, command: read_command::<G>(command)?, id })
        });
        let commands = commands.collect::<Result<Vec<_>, Malformed>>()?;
        let due = deferred.extract_if(.., |(tick, _)| *tick <= number).map(|(_, command)| read_command::<G>(&command));
        let due = due.collect::<Result<Vec<_>, _>>()?;

        let mut tick = Tick {
            number,
            config: &self.config,
            inputs: &inputs,
            commands: &commands,
            joined: raw.joined,
            left: raw.left,
            touches: raw.touches,
            events: Vec::new(),
            failures: Vec::new(),
            due: &due,
            deferred: Vec::new(),
        };
        game.tick(world, &mut tick);
        deferred
            .extend(tick.deferred.iter().map(|(tick, command)| (*tick, storable::assert_written("command", command))));
        raw.events.extend(tick.events.into_iter().map(AnyEvent::new));
        raw.failures.append(&mut tick.failures);
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        self.state.save()
    }

    fn load(&mut self, state: &[u8]) -> Result<(), Malformed> {
        Stored::read(state).map(|state| self.state = state)
    }

    fn veto(&self, world: &World, player: PlayerId, command: &[u8]) -> Option<String> {
        match read_command::<G>(command) {
            Ok(command) => self.state.game.veto(world, &self.config, player, &command),
            Err(Malformed(why)) => Some(why.into()),
        }
    }

    fn awaits_confirmation(&self, tick: u64) -> bool {
        self.state.deferred.iter().any(|(due, _)| *due <= tick)
    }

    fn checkpoint(&self) -> Box<dyn Checkpoint> {
        Box::new(self.state.clone())
    }

    fn restore(&mut self, checkpoint: &dyn Checkpoint) {
        self.state.clone_from((checkpoint as &dyn Any).downcast_ref().expect("a state is given its own checkpoints"));
    }
}
