//! Worlds: making and stepping them, and finding the one that a handle stands for.

use lockjoint_sim::{self as sim, World};

use crate::held::Held;
use crate::loan;
use crate::pointer::{In, Out};
use crate::properties::Settings;
use crate::registry::Registry;
use crate::row::{from_sim, to_sim};
use crate::session::{SessionId, no_world};
use crate::status::{Result, Status, give, run};

/// A world: the caller's own, a session's, which is read-only, or one that a callback is lent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WorldId {
    pub bits: u64,
}

pub static WORLDS: Registry<Held<World>> = Registry::new("world");

impl WorldId {
    pub fn new(world: World) -> Self {
        Self { bits: WORLDS.add(Held::Own(world)) }
    }

    pub fn read<R>(self, body: impl FnOnce(&World) -> Result<R>) -> Result<R> {
        Held::read(&WORLDS, self.bits, body)
    }

    pub fn edit<R>(self, body: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        Held::edit(&WORLDS, self.bits, body)
    }

    /// For what a session alone may do to its world.
    pub fn control(self, body: impl FnOnce(&mut World)) -> Result<()> {
        if loan::is_lent(self.bits) {
            self.read(|_| Ok(()))?;
            return Err(Status::WrongCallback.because("a callback may not step or restore the session's world"));
        }
        self.edit(|world| {
            body(world);
            Ok(())
        })
    }

    pub fn apply(self, edit: impl FnOnce() -> Result<sim::Edit>) -> Status {
        run(|| self.edit(|world| Ok(world.apply(&edit()?).map(drop)?)))
    }

    pub fn of_session(session: SessionId) -> Self {
        Self { bits: WORLDS.add(Held::Shown(session, |driver| driver.world().ok_or_else(no_world))) }
    }
}

/// Makes an empty world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_create(settings: In<Settings>, out: Out<WorldId>) -> Status {
    give(out, || Ok(WorldId::new(World::with_settings(to_sim(settings.get("settings")?, "settings")?)?)))
}

/// Frees a world of the caller's own.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_destroy(world: WorldId) -> Status {
    run(|| Held::destroy(&WORLDS, world.bits))
}

/// Advances a world of the caller's own by one tick.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_step(world: WorldId) -> Status {
    run(|| world.control(World::step))
}

/// How many steps it has taken.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_tick(world: WorldId, out: Out<u64>) -> Status {
    give(out, || world.read(|world| Ok(world.tick())))
}

/// A hash of its whole state, which is the same on every machine and in every language.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_hash(world: WorldId, out: Out<u64>) -> Status {
    give(out, || world.read(|world| Ok(world.hash())))
}

/// Its tick rate, its gravity and whether bodies sleep.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_settings(world: WorldId, out: Out<Settings>) -> Status {
    give(out, || world.read(|world| Ok(from_sim(&world.settings()))))
}

/// Replaces those, and wakes everything.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_set_settings(world: WorldId, settings: In<Settings>) -> Status {
    world.apply(|| Ok(sim::Edit::Settings(to_sim(settings.get("settings")?, "settings")?)))
}

/// The version of the simulation. Machines need the same one to share a session.
#[unsafe(no_mangle)]
pub extern "C" fn lj_simulation_version() -> u32 {
    sim::SIMULATION_VERSION
}
