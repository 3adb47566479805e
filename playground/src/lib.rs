//! The playground: a small game that can be played in any scene. Each player walks and jumps about, shoves things, and
//! tows them on a spring, so rollbacks cross the making and removing of joints.

mod avatar;
mod bot;

use std::collections::BTreeMap;

use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{BodyKind, Edit, Vec3, World};
use serde::{Deserialize, Serialize};

pub use self::avatar::Avatar;
pub use self::bot::Bots;

/// The state that rolls back with the world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Playground {
    /// One for each player who is present.
    pub avatars: BTreeMap<PlayerId, Avatar>,
}

/// One player's input for one tick: 5 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// The stick along X and Z, each within ±127.
    pub stick: [i8; 2],
    /// Held to keep hold of a thing.
    pub grab: bool,
    /// Pushes the nearest thing away.
    pub shove: bool,
    /// Jumps, if the avatar stands on something.
    pub jump: bool,
}

/// What a session needs to know of its scene, beyond the starting world.
#[derive(Serialize, Deserialize)]
pub struct Level {
    /// The scene's events, in order of tick.
    events: Vec<(u64, Edit)>,
    /// Players arrive around here.
    centre: Vec3,
}

impl Level {
    /// That of a session which starts from the scene's world.
    pub fn of(scene: &Scene) -> Self {
        let world = scene.world();
        let moving: Vec<_> = world.objects().filter(|object| object.kind() == BodyKind::Dynamic).collect();
        let centre = moving.iter().map(|object| object.position() / moving.len() as i32).sum();
        Self { events: scene.events().iter().map(|event| (event.tick(), event.edit().clone())).collect(), centre }
    }
}

impl Game for Playground {
    const ID: &'static str = "lockjoint-playground";
    const RULES_VERSION: u32 = 2;

    type Input = Controls;
    type Command = ();
    type Config = Level;
    type Event = ();

    // An edit that is refused does nothing, the same on every machine, so the game plays on without it.
    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let (now, level) = (tick.number(), tick.config());
        let due = &level.events[level.events.partition_point(|(at, _)| *at < now)..];
        for (_, edit) in due.iter().take_while(|(at, _)| *at == now) {
            let _ = world.apply(edit);
        }
        for avatar in tick.left().iter().filter_map(|player| self.avatars.remove(player)) {
            let _ = world.remove(avatar.body);
        }
        for &player in tick.joined() {
            if let Ok(avatar) = Avatar::arrive(world, player, level.centre) {
                self.avatars.insert(player, avatar);
            }
        }
        for each in tick.inputs() {
            if let Some(avatar) = self.avatars.get_mut(&each.player) {
                let _ = avatar.act(world, each.input);
            }
        }
    }

    /// A shove or a jump happens once, so it is never guessed.
    fn guess(last: &Controls) -> Controls {
        Controls { shove: false, jump: false, ..*last }
    }
}
