//! What is around a character. The world is asked once, and most of the tick's sweeps then look only at that answer.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::cell::Cell;

use super::SKIN;
use super::walker::Walker;
use crate::collide::{Aabb, SLACK};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3, quick};
use crate::world::ObjectRef;
use crate::world::queries::sweep_among;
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
    /// Whether any question has reached beyond the region.
    pub looked_further: Cell<bool>,
}

impl<'a> Around<'a> {
    pub fn objects(&self) -> impl ExactSizeIterator<Item = &ObjectRef<'a>> {
        self.objects.iter().map(|(object, _)| object)
    }

    /// Notes a question within `bounds`, and tells whether these objects are all that it needs.
    pub fn covers(&self, bounds: &Aabb) -> bool {
        let covers = self.region.contains(bounds);
        self.looked_further.set(self.looked_further.get() || !covers);
        covers
    }
}

impl<'a> Walker<'a> {
    pub fn look_around(&mut self) {
        // The solver sees to what approaches a dynamic one.
        let region = self.bounds_at(self.position, if self.is_dynamic { LOOKOUT / 2 } else { LOOKOUT } + STRIDE);
        self.around = Around { region, objects: self.solids_within(&region), looked_further: Cell::new(false) };
    }

    fn bounds_at(&self, position: Vec3, margin: Fx) -> Aabb {
        Aabb::around(position, quick::times(self.up, self.half_spine).abs() + Vec3::splat(self.radius + margin))
    }

    fn solids_within(&self, bounds: &Aabb) -> Vec<(ObjectRef<'a>, Aabb)> {
        let mut found = self.world.objects_within(bounds, Filter::new().except(self.own.id()));
        found.retain(|&(other, _)| self.is_solid(other));
        found
    }

    /// At least the solid objects within `bounds`, in id order.
    fn solids_for(&self, bounds: &Aabb) -> Cow<'_, [(ObjectRef<'a>, Aabb)]> {
        if self.around.covers(bounds) { Cow::from(&self.around.objects) } else { self.solids_within(bounds).into() }
    }

    /// The solid objects that may be within `margin` of it, in id order.
    pub fn neighbours(&self, margin: Fx) -> Vec<ObjectRef<'a>> {
        let bounds = self.bounds_at(self.position, margin);
        self.solids_for(&bounds)
            .iter()
            .filter(|(_, theirs)| theirs.overlaps(&bounds))
            .map(|&(object, _)| object)
            .collect()
    }

    /// The first of the solid objects that `counts` to be in the way.
    pub fn sweep(&self, from: Vec3, travel: Vec3, counts: impl Fn(ObjectId) -> bool) -> Option<Hit> {
        let way = self.way(from, travel);
        let objects = self.solids_for(&way);
        let near = objects.iter().filter(|(other, theirs)| theirs.overlaps(&way) && counts(other.id()));
        self.sweep_among(near.map(|&(other, _)| other), from, travel)
    }

    fn sweep_among<'b>(&self, objects: impl Iterator<Item = ObjectRef<'b>>, from: Vec3, travel: Vec3) -> Option<Hit> {
        let pose = Pose::new(from, self.own.rotation());
        sweep_among(objects, self.own.shape(), pose, travel, SKIN, |object, hit| self.is_stopped_by(object, from, hit))
    }

    /// The same for one of its neighbours alone.
    pub fn sweep_at(&self, neighbour: &ObjectRef<'_>, from: Vec3, travel: Vec3) -> Option<Hit> {
        let (objects, way) = (&self.around.objects, self.way(from, travel));
        let known = objects.binary_search_by_key(&neighbour.id(), |(object, _)| object.id());
        let near = known.ok().is_none_or(|at| objects[at].1.overlaps(&way)).then_some(*neighbour);
        self.sweep_among(near.into_iter(), from, travel)
    }

    /// Around all that a sweep can meet.
    fn way(&self, from: Vec3, travel: Vec3) -> Aabb {
        let start = self.bounds_at(from, SKIN + SLACK * 2);
        start.union(&start.moved(travel))
    }
}
