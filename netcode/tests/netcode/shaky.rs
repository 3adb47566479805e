//! A game that can be made to go wrong on one machine, as a game with a real bug does.

use std::cell::RefCell;
use std::collections::BTreeSet;

use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::{Fx, Object, ObjectId, Property, Rng, Settings, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

use crate::rig::RUNNING;

pub const PUCK: ObjectId = ObjectId::new(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glitch {
    /// An edit that the others do not make.
    Push,
    /// A change to the game's own state.
    Count,
    /// That, in this tick and every later one.
    CountForEver,
}

thread_local! {
    static GLITCHES: RefCell<Vec<(usize, u64, Glitch)>> = RefCell::default();
}

/// Sets which stations go wrong in this thread, and in which tick.
pub fn plant(glitches: Vec<(usize, u64, Glitch)>) {
    GLITCHES.set(glitches);
}

/// Its state, and the path of a puck, depend on everything in the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shaky {
    pub tally: u64,
    pub present: BTreeSet<PlayerId>,
    pub slips: u32,
}

impl Shaky {
    pub fn world(tick_rate: u32) -> World {
        let mut settings = Settings::default().gravity(Vec3::ZERO);
        settings.tick_rate = tick_rate;
        let mut world = World::with_settings(settings).unwrap();
        world.spawn(Object::new(Shape::sphere(fx!(1))).named("puck").mass(fx!(1)).dynamic()).unwrap();
        world
    }

    pub fn is_forbidden(command: u32) -> bool {
        command.is_multiple_of(5)
    }
}

impl Game for Shaky {
    const ID: &'static str = "shaky";
    type Input = [u8; 4];
    type Command = u32;
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        assert!(tick.left().iter().all(|player| self.present.remove(player)));
        assert!(tick.joined().iter().all(|&player| self.present.insert(player)));
        assert!(tick.inputs().iter().map(|held| &held.player).eq(&self.present));
        assert!(tick.commands().iter().all(|sent| self.present.contains(&sent.player)));

        let inputs =
            tick.inputs().iter().map(|held| u64::from(u32::from_le_bytes(held.input)) << u8::from(held.filled_in));
        for value in inputs.chain(tick.commands().iter().map(|sent| sent.command.into())) {
            self.tally = Rng::new(self.tally ^ value).next_u64();
        }
        world.apply_impulse(PUCK, Vec3::X * Fx::from_bits((self.tally as i32).into())).unwrap();

        let is_due = |&&(station, at, glitch): &&(usize, u64, Glitch)| {
            RUNNING.get() == Some(station)
                && (at == tick.number() || (at < tick.number() && glitch == Glitch::CountForEver))
        };
        match GLITCHES.with_borrow(|glitches| glitches.iter().find(is_due).map(|planted| planted.2)) {
            Some(Glitch::Push) => {
                let velocity = world.object(PUCK).unwrap().velocity() + vec3!(0, 0, 1);
                world.set(PUCK, Property::Velocity(velocity)).unwrap();
            }
            Some(Glitch::Count | Glitch::CountForEver) => self.slips += 1,
            None => {}
        }
    }

    fn veto(&self, _: &World, _: &(), _: PlayerId, command: &u32) -> Option<String> {
        Self::is_forbidden(*command).then(|| "forbidden".into())
    }
}
