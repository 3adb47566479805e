//! Keeps entities in step with the world's objects. Nothing flows the other way.

mod level;
mod shown;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use lockjoint_driver::Frame;
use lockjoint_netcode::render::Smoother;
use lockjoint_sim::{Changes, ObjectId, Shape, Snapshot};

use self::level::Level;
use self::shown::Shown;
use crate::authoring::Site;
use crate::simulation::Simulation;

/// For this many ticks after its removal is confirmed, an object's entity can still be named by a message.
const GRACE_TICKS: u64 = 30;

/// On each entity that mirrors an object. Its translation and rotation are the mirror's to write, and the rest is yours.
///
/// While its object is gone, the entity and its descendants are `Disabled`, since a rollback may bring it back. Once that is
/// settled it is despawned, unless it is one of the level's.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct Mirrored(ObjectId);

impl Mirrored {
    /// The object.
    pub fn id(self) -> ObjectId {
        self.0
    }
}

/// On each entity that the mirror had to spawn, for an object from the rules or from a scene file, or for such a vehicle's wheel.
/// Give it a look when this is added or changed. If the object has a name, the entity has it as its `Name`.
#[derive(Component, Clone, Debug, Deref)]
pub struct ObjectShape(pub(crate) Shape);

#[derive(Resource)]
pub(crate) struct Mirror {
    level: Level,
    shown: HashMap<ObjectId, Shown>,
    /// The objects that are gone, each with the tick at which that was seen.
    gone: HashMap<ObjectId, u64>,
    /// As of the last frame.
    confirmed: Snapshot,
    has_world: bool,
}

impl Mirror {
    pub fn new(world: &mut World, sites: Vec<Site>) -> Self {
        let (level, confirmed) = (Level::new(world, sites), lockjoint_sim::World::new().save());
        Self { level, shown: HashMap::new(), gone: HashMap::new(), confirmed, has_world: false }
    }

    /// Spawns, dresses and removes entities, to match the [`Simulation`]. The game's observers run in here.
    pub fn update(&mut self, world: &mut World, Frame { is_new_world, changes }: &Frame, confirmed: Snapshot) {
        if *is_new_world {
            self.forget(world);
        }
        let state = world.resource::<Simulation>().snapshot().clone();
        for &id in &changes.removed {
            self.shown.get(&id).inspect(|shown| shown.set_enabled(world, false));
            self.gone.insert(id, state.tick());
        }
        let mut claimed = self.level.claim(changes.spawned.iter().filter(|id| !self.shown.contains_key(*id)), &state);
        for object in changes.spawned.iter().chain(&changes.edited).filter_map(|&id| state.object(id)) {
            let id = object.id();
            // A wrong guess can give an id to something else than what turns out to have it.
            if self.confirmed.object(id).is_none() && self.shown.get(&id).is_some_and(|it| it.is_other(&object)) {
                self.drop_object(world, id);
            }
            let is_back = self.gone.remove(&id).is_some();
            let shown = self.shown.entry(id).or_insert_with(|| {
                let shown = claimed.remove(&id).map_or_else(|| Shown::spawn(world), |at| self.level.shown(at));
                world.resource_mut::<Simulation>().bind(id, shown.entity);
                shown
            });
            shown.dress(world, &object, &state, is_back);
        }
        if !std::mem::replace(&mut self.has_world, true) {
            self.level.disable_unclaimed(world);
        }

        let settled = self.gone.iter().filter(|&(_, &tick)| confirmed.tick() >= tick + GRACE_TICKS);
        for id in Vec::from_iter(settled.map(|(&id, _)| id)) {
            self.gone.remove(&id);
            if self.shown.get(&id).is_some_and(Shown::is_spawned) {
                self.drop_object(world, id);
            }
        }
        self.confirmed = confirmed;
    }

    /// Writes the `Transform`s that have changed.
    pub fn place(&self, world: &mut World, changes: &Changes, smoother: &Smoother) {
        let state = world.resource::<Simulation>().snapshot().clone();
        for &id in changes.spawned.iter().chain(&changes.edited).chain(&changes.moved) {
            if let Some(shown) = self.shown.get(&id) {
                shown.place(world, id, smoother, &state);
            }
        }
    }

    fn drop_object(&mut self, world: &mut World, id: ObjectId) {
        self.shown.remove(&id).inspect(|shown| shown.release(world));
        world.resource_mut::<Simulation>().unbind(id);
    }

    fn forget(&mut self, world: &mut World) {
        for id in Vec::from_iter(self.shown.keys().copied()) {
            self.drop_object(world, id);
        }
        self.gone.clear();
        self.level.unclaim();
        (self.confirmed, self.has_world) = (lockjoint_sim::World::new().save(), false);
    }

    /// Puts the entities back as they were before the session.
    pub fn clear(mut self, world: &mut World) {
        self.forget(world);
        self.level.restore(world);
        world.insert_resource(Simulation::default());
    }

    /// Warns, once for each, of entities that a system has moved.
    #[cfg(debug_assertions)]
    pub fn warn_of_writes(&mut self, changed: impl Iterator<Item = (ObjectId, Transform)>, smoother: &Smoother) {
        for (id, transform) in changed {
            let Some((shown, pose)) = self.shown.get_mut(&id).zip(smoother.pose(id)) else { continue };
            if shown.is_first_moved(pose, &transform) {
                warn!(
                    "the `Transform` of entity {} was written, but it only mirrors object {id}, and the simulation did not \
                     change; move the object in the game's `tick`, or move a child entity",
                    shown.entity
                );
            }
        }
    }
}
