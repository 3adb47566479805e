//! A game whose own types are made of the engine's. To a replay they are only bytes, so no format's reader converts them.

use lockjoint_sim::{Edit, Motor, Object, Pose, Quat, Settings, Touch, World, fx, vec3};
use serde::{Deserialize, Serialize};

use super::script;
use lockjoint_rules::{Game, Tick};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Builder {
    pub stock: Vec<Object>,
    pub motor: Motor,
    pub settings: Settings,
    pub pose: Pose,
    pub first_touch: Option<Touch>,
}

impl Builder {
    pub fn new() -> Self {
        Self {
            stock: script::cast(),
            motor: Motor::target(fx!(3)).spring(fx!(5), fx!(7)),
            settings: script::settings(),
            pose: Pose::new(vec3!(1, 2, 3), Quat::IDENTITY),
            first_touch: None,
        }
    }
}

/// One of each kind. They are the config, and are sent as commands too.
pub fn every_edit() -> Vec<Edit> {
    script::ticks().flat_map(script::edits).collect()
}

impl Game for Builder {
    const ID: &'static str = "builder";
    type Input = ();
    type Command = Edit;
    type Config = Vec<Edit>;
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        self.first_touch = self.first_touch.or(tick.touches().first().copied());
        tick.commands().iter().for_each(|sent| drop(world.apply(&sent.command)));
    }
}
