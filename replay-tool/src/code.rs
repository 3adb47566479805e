//! The game whose logic the commands can run.

use std::sync::Arc;

use lockjoint_netcode::replay::Replay;
use lockjoint_netcode::{Game, Rules, rules_of};
use lockjoint_playground::Playground;

pub struct Code {
    pub rules: Arc<dyn Rules>,
    /// Whether another game's replay is checked for its physics alone. A game's own binary refuses it instead, since a
    /// changed `Game::ID` would otherwise turn off the check of its logic.
    pub takes_other_games: bool,
    /// What to type to run these commands.
    pub program: String,
}

impl Code {
    pub fn of<G: Game>() -> Self {
        Self { rules: rules_of::<G>(), takes_other_games: false, program: "lockjoint".into() }
    }

    /// That of the `lockjoint` command.
    pub fn stock() -> Self {
        Self { takes_other_games: true, ..Self::of::<Playground>() }
    }

    /// Whether the replay is of this game, under any version of its rules.
    pub fn knows(&self, replay: &Replay) -> bool {
        replay.header().game.as_ref().is_some_and(|game| game.id == self.rules.id().id)
    }
}
