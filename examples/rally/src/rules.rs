//! The game itself: all that is rolled back. It knows nothing of windows or sockets.

use std::collections::BTreeMap;

use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::{Error, ObjectId, TouchKind, World};
use serde::{Deserialize, Serialize};

use crate::car::{self, Keys};
use crate::track::Track;

pub const SEATS: u8 = 4;
pub const LAPS: u32 = 2;
/// The least ticks between two rescues.
const RESCUE_TICKS: u64 = 120;

#[derive(Clone, Serialize, Deserialize)]
pub struct Driver {
    pub car: ObjectId,
    /// How many corners it has passed, in order.
    pub passed: u32,
    /// When it passed the last, or was put down.
    pub since: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rally {
    pub track: Track,
    pub drivers: BTreeMap<PlayerId, Driver>,
    /// Who has finished, in order. They may drive on.
    pub results: Vec<PlayerId>,
}

impl Rally {
    /// A race that nobody has joined yet.
    pub fn start() -> Result<(World, Self), Box<dyn std::error::Error>> {
        let (world, track) = Track::load()?;
        Ok((world, Self { track, drivers: BTreeMap::new(), results: Vec::new() }))
    }

    fn play(&mut self, world: &mut World, tick: &Tick<'_, Self>) -> Result<(), Error> {
        let now = tick.number();
        self.track.work_gate(world, now)?;
        self.count_corners(tick);
        for gone in tick.left().iter().filter_map(|player| self.drivers.remove(player)) {
            world.remove(gone.car)?;
        }
        for &player in tick.joined() {
            let car = world.spawn_as(player.spawner(), car::car(self.track.grid(world, 0, player.index() % SEATS)))?;
            self.drivers.insert(player, Driver { car, passed: 0, since: now });
        }
        for held in tick.inputs() {
            let Some(driver) = self.drivers.get_mut(&held.player) else { continue };
            if held.input.rescue && now >= driver.since + RESCUE_TICKS {
                car::put_down(world, driver.car, self.track.grid(world, driver.passed, held.player.index() % SEATS))?;
                driver.since = now;
            }
            car::drive(world, driver.car, held.input)?;
        }
        Ok(())
    }

    fn count_corners(&mut self, tick: &Tick<'_, Self>) {
        for touch in tick.touches().iter().filter(|touch| touch.kind == TouchKind::Entered) {
            for (&player, driver) in &mut self.drivers {
                let corner = self.track.corners[driver.passed as usize % 4];
                if [corner, driver.car].iter().all(|id| [touch.a, touch.b].contains(id)) {
                    (driver.passed, driver.since) = (driver.passed + 1, tick.number());
                    self.results.extend((driver.passed == 4 * LAPS).then_some(player));
                }
            }
        }
    }
}

impl Game for Rally {
    const ID: &'static str = "rally";
    type Input = Keys;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let played = self.play(world, tick);
        // The world refuses an edit alike on every machine, so a release build can play on.
        debug_assert_eq!(played, Ok(()));
    }
}
