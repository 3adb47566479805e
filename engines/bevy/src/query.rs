//! Asking the world what is where, in Bevy's types.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{Filter, Hit, ObjectId, ObjectRef, Pose, Shape};

use crate::convert::{ToBevy, ToFixed};
use crate::simulation::Simulation;

/// Queries on the predicted world, for cameras, cursors and sounds. Rules ask their own world, in fixed point.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    simulation: Res<'w, Simulation>,
}

/// What a query may find. By default that is everything but sensors.
#[derive(Clone, Debug)]
pub struct SpatialQueryFilter {
    mask: u32,
    sensors: bool,
    excluded: Vec<Entity>,
}

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The object's entity.
    pub entity: Entity,
    /// The object.
    pub object: ObjectId,
    /// How far the ray or shape went, or how far the point is.
    pub distance: f32,
    /// On the object's surface.
    pub point: Vec3,
    /// Out of that surface.
    pub normal: Vec3,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::from_mask(u32::MAX)
    }
}

impl SpatialQueryFilter {
    /// Only what is on one of these layers.
    pub fn from_mask(mask: u32) -> Self {
        Self { mask, sensors: false, excluded: Vec::new() }
    }

    /// Passes over these.
    #[must_use]
    pub fn with_excluded_entities(self, entities: impl IntoIterator<Item = Entity>) -> Self {
        Self { excluded: entities.into_iter().collect(), ..self }
    }

    /// Finds sensors too.
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }
}

impl SpatialQuery<'_> {
    /// The first thing along a ray.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        reach: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        let (origin, direction) = (origin.to_fixed(), direction.to_fixed());
        self.hit(self.ask(filter, |world, filter| world.cast_ray(origin, direction, reach.to_fixed(), filter))?)
    }

    /// Everything along a ray, nearest first.
    pub fn ray_hits(&self, origin: Vec3, direction: Dir3, reach: f32, filter: &SpatialQueryFilter) -> Vec<SpatialHit> {
        let (origin, direction) = (origin.to_fixed(), direction.to_fixed());
        let hits = self.ask(filter, |world, filter| world.cast_ray_all(origin, direction, reach.to_fixed(), filter));
        hits.into_iter().filter_map(|hit| self.hit(hit)).collect()
    }

    /// The first thing that a solid meets as it moves from `start`, whose scale is left out.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        start: Transform,
        direction: Dir3,
        reach: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        let (start, direction): (Pose, _) = (start.to_fixed(), direction.to_fixed());
        self.hit(self.ask(filter, |world, filter| world.cast_shape(shape, start, direction, reach.to_fixed(), filter))?)
    }

    /// Everything that a solid overlaps.
    pub fn shape_intersections(&self, shape: &Shape, at: Transform, filter: &SpatialQueryFilter) -> Vec<Entity> {
        let ids = self.ask(filter, |world, filter| world.overlaps(shape, at.to_fixed(), filter));
        ids.into_iter().filter_map(|id| self.simulation.entity(id)).collect()
    }

    /// The nearest point of any object within `reach`.
    pub fn project_point(&self, point: Vec3, reach: f32, filter: &SpatialQueryFilter) -> Option<SpatialHit> {
        self.hit(self.ask(filter, |world, filter| world.closest_point(point.to_fixed(), reach.to_fixed(), filter))?)
    }

    fn ask<T>(&self, filter: &SpatialQueryFilter, ask: impl FnOnce(&sim::World, Filter<'_>) -> T) -> T {
        let is_wanted =
            |it: ObjectRef<'_>| self.simulation.entity(it.id()).is_none_or(|it| !filter.excluded.contains(&it));
        ask(self.simulation.world(), Filter::new().mask(filter.mask).sensors(filter.sensors).only(&is_wanted))
    }

    fn hit(&self, hit: Hit) -> Option<SpatialHit> {
        let (distance, point, normal) = (hit.distance.to_bevy(), hit.point.to_bevy(), hit.normal.to_bevy());
        Some(SpatialHit { entity: self.simulation.entity(hit.object)?, object: hit.object, distance, point, normal })
    }
}
