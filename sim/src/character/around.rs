//! What is around a character. The world is asked once, and most of the tick's sweeps then look only at that answer.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::SKIN;
use super::walker::Walker;
use crate::collide::{Aabb, SLACK};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3, quick};
use crate::world::{ObjectRef, sweep_among};
use crate::{Filter, Hit};

/// Metres from which an approaching object is seen. One that comes further in a tick is left to recovery.
pub(super) const LOOKOUT: Fx = Fx::ONE;
/// Metres that a character seldom goes in a tick.
const STRIDE: Fx = Fx::from_ratio(1, 4);

/// The solid objects whose bounds overlap a region, in id order.
#[derive(Default)]
pub(super) struct Around<'a> {
    region: Aabb,
    objects: Vec<(ObjectRef<'a>, Aabb)>,
}

impl<'a> Walker<'a> {
    pub fn look_around(&mut self) {
        let region = self.bounds_at(self.position, LOOKOUT + STRIDE);
        self.around = Around { region, objects: self.solids_within(&region) };
    }

    fn bounds_at(&self, position: Vec3, margin: Fx) -> Aabb {
        Aabb::around(position, quick::times(self.up, self.half_spine).abs() + Vec3::splat(self.radius + margin))
    }

    fn solids_within(&self, bounds: &Aabb) -> Vec<(ObjectRef<'a>, Aabb)> {
        let mut found = self.world.objects_within(bounds, Filter::new().except(self.own.id()));
        found.retain(|&(other, _)| self.is_solid(other));
        found
    }

    /// The solid objects that may be within `margin` of it, in id order.
    pub fn neighbours(&self, margin: Fx) -> Vec<ObjectRef<'a>> {
        let (bounds, Around { region, objects }) = (self.bounds_at(self.position, margin), &self.around);
        let near = if region.contains(&bounds) { Cow::from(objects) } else { self.solids_within(&bounds).into() };
        near.iter().filter(|(_, theirs)| theirs.overlaps(&bounds)).map(|&(object, _)| object).collect()
    }

    /// The first of the solid objects that `counts` to be in the way.
    pub fn sweep(&self, from: Vec3, travel: Vec3, counts: impl Fn(ObjectId) -> bool) -> Option<Hit> {
        let (shape, pose) = (self.own.shape(), Pose::new(from, self.own.rotation()));
        let way = self.way(from, travel);
        if !self.around.region.contains(&way) {
            let test = |other: ObjectRef<'_>| counts(other.id()) && self.is_solid(other);
            return self.world.sweep_shape(shape, pose, travel, SKIN, Filter::new().only(&test));
        }
        let near = self.around.objects.iter().filter(|(other, theirs)| theirs.overlaps(&way) && counts(other.id()));
        sweep_among(near.map(|&(other, _)| other), shape, pose, travel, SKIN)
    }

    /// The same for one of its neighbours alone.
    pub fn sweep_at(&self, neighbour: &ObjectRef<'_>, from: Vec3, travel: Vec3) -> Option<Hit> {
        let (objects, way) = (&self.around.objects, self.way(from, travel));
        let known = objects.binary_search_by_key(&neighbour.id(), |(object, _)| object.id());
        let near = known.ok().is_none_or(|at| objects[at].1.overlaps(&way)).then_some(*neighbour);
        sweep_among(near.into_iter(), self.own.shape(), Pose::new(from, self.own.rotation()), travel, SKIN)
    }

    /// Around all that a sweep can meet.
    fn way(&self, from: Vec3, travel: Vec3) -> Aabb {
        let start = self.bounds_at(from, SKIN + SLACK * 2);
        start.union(&start.moved(travel))
    }
}
