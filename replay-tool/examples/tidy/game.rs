//! A small game with a real bug. Players shove crates about, and every two seconds the crates are lined up again.

use std::collections::HashMap;
use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use lockjoint_netcode::replay::{Level, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::{BodyKind, Object, ObjectId, Property, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

/// Two maps of this many keys have the same order about once in 10^13 tries.
const CRATES: i32 = 16;
const TIDY_EVERY_TICKS: u64 = 120;

/// `Tidy` has the bug and `Tidy<true>` does not. Version 2 of the rules shoves twice as hard.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tidy<const FIXED: bool = false, const RULES: u32 = 1> {
    shoves: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pad {
    /// The number of the crate to shove.
    shove: Option<u8>,
}

impl<const FIXED: bool, const RULES: u32> Game for Tidy<FIXED, RULES> {
    const ID: &'static str = "tidy";
    const RULES_VERSION: u32 = RULES;
    type Input = Pad;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        for number in tick.inputs().iter().filter_map(|held| held.input.shove) {
            let found = world.named(&format!("crate {number}")).next().map(|object| object.id());
            if found.is_some_and(|id| world.apply_impulse(id, vec3!(0, 0, 30) * RULES as i32).is_ok()) {
                self.shoves += 1;
            }
        }
        if tick.number() > 0 && tick.number().is_multiple_of(TIDY_EVERY_TICKS) {
            let crates = world.objects().filter(|object| object.kind() == BodyKind::Dynamic);
            let heights: HashMap<ObjectId, _> = crates.map(|object| (object.id(), object.position().y)).collect();
            // The bug: each HashMap has an order of its own, so each run gives the crates other places.
            let mut queue = Vec::from_iter(heights);
            if FIXED {
                queue.sort();
            }
            for ((id, y), place) in queue.into_iter().zip(0..) {
                world.set(id, Property::Position(Vec3::new(fx!(2) * place, y, fx!(0)))).ok();
            }
        }
    }

    fn guess(_: &Pad) -> Pad {
        Pad::default()
    }
}

impl<const FIXED: bool, const RULES: u32> Tidy<FIXED, RULES> {
    /// Has two bots play for 200 ticks, and writes `player-0.ljr` and `player-1.ljr`.
    pub fn record(folder: &Path, level: Level) -> Result<(), Box<dyn Error>> {
        let mut world = World::new();
        world.spawn(Object::new(Shape::cuboid(vec3!(100, 1, 100))).named("floor").at(vec3!(0, -0.5, 0)))?;
        for number in 0..CRATES {
            let object = Object::new(Shape::cuboid(vec3!(1, 1, 1))).named(format!("crate {number}")).mass(fx!(10));
            world.spawn(object.at(Vec3::new(fx!(2) * number, fx!(0.5), fx!(0))).dynamic())?;
        }
        let mut session = Session::new(world, Self::default(), (), Plan::new(2, 200))?;
        fs::create_dir_all(folder)?;
        for player in 0..2 {
            let file = File::create(folder.join(format!("player-{player}.ljr")))?;
            session.record(PlayerId::new(player), Recording::new(file).level(level))?;
        }
        session.run(|view| Pad {
            shove: (view.tick % 40 == 39).then(|| view.tick as u8 / 40 + 8 * view.player.index()),
        })?;
        Ok(())
    }
}
