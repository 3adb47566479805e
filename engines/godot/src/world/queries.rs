//! Asking what is where.

use godot::prelude::*;
use lockjoint_sim::Filter;

use super::LockjointWorld;
use super::records::LockjointHit;
use crate::convert::{self, entries, number, optional, pose, vector};
use crate::guard::Answer;
use crate::shape;

fn read_filter(value: &Variant) -> Answer<Filter<'static>> {
    let mut filter = Filter::new();
    optional(value, |value| {
        entries(value, |key, value| match key {
            "except" => convert::whole(value).map(|id| filter = filter.except(convert::id(id))),
            "mask" => convert::whole(value).map(|mask| filter = filter.mask(mask)),
            "sensors" => convert::flag(value).map(|sensors| filter = filter.sensors(sensors)),
            _ => Err(convert::unknown_key(["except", "mask", "sensors"])),
        })
    })?;
    Ok(filter)
}

type Found = Answer<Option<Gd<LockjointHit>>>;

#[godot_api(secondary)]
impl LockjointWorld {
    /// The first thing along a ray, or null. A filter is a Dictionary of any of `except` (an id), `mask` and `sensors`.
    #[func]
    fn cast_ray(&self, origin: Variant, direction: Variant, distance: Variant, filter: Variant) -> Found {
        let (origin, direction, distance) = (vector(&origin)?, vector(&direction)?, number(&distance)?);
        self.read(|world| {
            Ok(world.cast_ray(origin, direction, distance, read_filter(&filter)?).map(LockjointHit::wrap))
        })
    }

    /// Everything along a ray, nearest first.
    #[func]
    fn cast_ray_all(
        &self,
        origin: Variant,
        direction: Variant,
        distance: Variant,
        filter: Variant,
    ) -> Answer<Array<Gd<LockjointHit>>> {
        let (origin, direction, distance) = (vector(&origin)?, vector(&direction)?, number(&distance)?);
        let hits = self.read(|world| Ok(world.cast_ray_all(origin, direction, distance, read_filter(&filter)?)))?;
        Ok(hits.into_iter().map(LockjointHit::wrap).collect())
    }

    /// The first thing that a shape would meet as it moved by `travel`, or null. A null rotation is no turn.
    #[func]
    fn cast_shape(
        &self,
        shape: Variant,
        position: Variant,
        rotation: Variant,
        travel: Variant,
        filter: Variant,
    ) -> Found {
        let (shape, pose, travel) = (shape::read(&shape)?, pose(&position, &rotation)?, vector(&travel)?);
        let hit =
            self.read(|world| Ok(world.cast_shape(&shape, pose, travel, travel.length(), read_filter(&filter)?)))?;
        Ok(hit.map(LockjointHit::wrap))
    }

    /// The objects that a shape overlaps. A null rotation is no turn.
    #[func]
    fn overlaps(
        &self,
        shape: Variant,
        position: Variant,
        rotation: Variant,
        filter: Variant,
    ) -> Answer<PackedInt64Array> {
        let (shape, pose) = (shape::read(&shape)?, pose(&position, &rotation)?);
        self.read(|world| Ok(convert::id_list(world.overlaps(&shape, pose, read_filter(&filter)?))))
    }

    /// The nearest point of any object within a distance, or null.
    #[func]
    fn closest_point(&self, point: Variant, distance: Variant, filter: Variant) -> Found {
        let (point, distance) = (vector(&point)?, number(&distance)?);
        self.read(|world| Ok(world.closest_point(point, distance, read_filter(&filter)?).map(LockjointHit::wrap)))
    }
}
