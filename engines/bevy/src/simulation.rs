//! The simulated world, for any system to read.

use std::sync::{Mutex, OnceLock, PoisonError};

use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{ObjectId, ObjectRef, Snapshot};

/// The world as predicted, and which entity mirrors which object. With no session it is empty.
///
/// It is a copy, and is up to a tick ahead of the `Transform`s, which are drawn between ticks.
#[derive(Resource)]
pub struct Simulation {
    snapshot: Snapshot,
    /// It is restored only in a frame that asks for it, from the last frame's, so that costs only what changed.
    world: OnceLock<sim::World>,
    stale: Mutex<Option<sim::World>>,
    entities: HashMap<ObjectId, Entity>,
    ids: EntityHashMap<ObjectId>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            snapshot: sim::World::new().save(),
            world: default(),
            stale: default(),
            entities: default(),
            ids: default(),
        }
    }
}

impl Simulation {
    /// The tick that it has reached.
    pub fn tick(&self) -> u64 {
        self.snapshot.tick()
    }

    /// The object that an entity mirrors, with its velocity, data and so on.
    pub fn object(&self, entity: Entity) -> Option<ObjectRef<'_>> {
        self.snapshot.object(self.id(entity)?)
    }

    /// The id of that object.
    pub fn id(&self, entity: Entity) -> Option<ObjectId> {
        self.ids.get(&entity).copied()
    }

    /// The entity that mirrors an object.
    pub fn entity(&self, id: ObjectId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// The whole world, for its joints' readings, contacts and exact queries.
    pub fn world(&self) -> &sim::World {
        self.world.get_or_init(|| {
            let mut world = self.stale.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
            world.restore(&self.snapshot);
            world
        })
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub(crate) fn advance(&mut self, snapshot: Snapshot) {
        self.snapshot = snapshot;
        if let Some(world) = self.world.take() {
            self.stale = Mutex::new(Some(world));
        }
    }

    pub(crate) fn bind(&mut self, id: ObjectId, entity: Entity) {
        self.entities.insert(id, entity);
        self.ids.insert(entity, id);
    }

    pub(crate) fn unbind(&mut self, id: ObjectId) {
        self.entities.remove(&id).map(|entity| self.ids.remove(&entity));
    }
}
