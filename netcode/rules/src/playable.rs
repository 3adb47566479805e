//! The types in which a program sees a session.

use std::any::Any;
use std::sync::Arc;

use crate::erased::{AnyEvent, Checkpoint};
use crate::game::Game;
use crate::rules::GameState;
use crate::storable::{self, Unstorable};
use crate::typed::{Running, Stored};

/// What a host, a client or a [`Tick`](crate::Tick) is of: any [`Game`], in its own types, or `dyn GameState`, in bytes.
/// Code that is generic over this serves both. It is sealed.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Playable: Sealed + 'static {
    /// As [`Game::Input`].
    type Input;
    /// As [`Game::Command`].
    type Command;
    /// As [`Game::Config`].
    type Config: ?Sized;
    /// As [`Game::Event`].
    type Event;

    #[doc(hidden)]
    fn write_input(input: Self::Input) -> Arc<[u8]>;
    #[doc(hidden)]
    fn write_command(command: &Self::Command) -> Result<Vec<u8>, Unstorable>;
    #[doc(hidden)]
    fn show<'a>(state: &'a dyn GameState, config: &'a [u8]) -> (&'a Self, &'a Self::Config);
    #[doc(hidden)]
    fn show_checkpoint(checkpoint: &dyn Checkpoint) -> Option<&Self>;
    #[doc(hidden)]
    fn show_event(event: AnyEvent) -> Self::Event;
}

trait Sealed {}

impl<G: Game> Sealed for G {}

impl Sealed for dyn GameState {}

impl<G: Game> Playable for G {
    type Input = G::Input;
    type Command = G::Command;
    type Config = G::Config;
    type Event = G::Event;

    fn write_input(input: G::Input) -> Arc<[u8]> {
        storable::assert_written("input", &input).into()
    }

    fn write_command(command: &G::Command) -> Result<Vec<u8>, Unstorable> {
        storable::write("command", command)
    }

    fn show<'a>(state: &'a dyn GameState, _: &'a [u8]) -> (&'a G, &'a G::Config) {
        let state: &dyn Any = state.wrapped().unwrap_or(state);
        let Running::<G> { state, config } = state.downcast_ref().expect("the rules were made from this game");
        (&state.game, config)
    }

    fn show_checkpoint(checkpoint: &dyn Checkpoint) -> Option<&G> {
        (checkpoint as &dyn Any).downcast_ref().map(|state: &Stored<G>| &state.game)
    }

    fn show_event(event: AnyEvent) -> G::Event {
        event.downcast().expect("the rules were made from this game")
    }
}

impl Playable for dyn GameState {
    type Input = Arc<[u8]>;
    type Command = Vec<u8>;
    type Config = [u8];
    type Event = AnyEvent;

    fn write_input(input: Arc<[u8]>) -> Arc<[u8]> {
        input
    }

    fn write_command(command: &Vec<u8>) -> Result<Vec<u8>, Unstorable> {
        Ok(command.clone())
    }

    fn show<'a>(state: &'a dyn GameState, config: &'a [u8]) -> (&'a Self, &'a [u8]) {
        (state, config)
    }

    fn show_checkpoint(_: &dyn Checkpoint) -> Option<&Self> {
        None
    }

    fn show_event(event: AnyEvent) -> AnyEvent {
        event
    }
}
