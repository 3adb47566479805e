//! What this machine's players hold down.

use std::ops::{Index, IndexMut};

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use lockjoint_netcode::MAX_PLAYERS;

use crate::session::SyncGame;

/// The schedule for the systems that fill in [`LocalInputs`]. It runs once a frame during a session, before any tick is played.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadInputs;

/// The next input of each player on this machine: `inputs[0]`, unless several share it.
///
/// An input stays until a tick takes it, and then goes back to its default. So `inputs[0].jump |= keys.just_pressed(..)` loses no
/// press, whatever the frame rate. If a frame holds several ticks, the later ones get the game's `guess` from the first.
#[derive(Resource)]
pub struct LocalInputs<G: SyncGame>(Vec<G::Input>);

impl<G: SyncGame> Default for LocalInputs<G> {
    fn default() -> Self {
        Self(vec![G::Input::default(); MAX_PLAYERS.into()])
    }
}

impl<G: SyncGame> Index<usize> for LocalInputs<G> {
    type Output = G::Input;

    fn index(&self, nth: usize) -> &G::Input {
        &self.0[nth]
    }
}

impl<G: SyncGame> IndexMut<usize> for LocalInputs<G> {
    fn index_mut(&mut self, nth: usize) -> &mut G::Input {
        &mut self.0[nth]
    }
}
