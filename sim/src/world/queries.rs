//! Asking the world what is where.
//!
//! The index only offers candidates. Each one's answer follows from its shape and pose alone, and answers are ranked by
//! distance and id, so nothing about the index's layout can show in a result.

use alloc::vec::Vec;

use super::{Filter, ObjectRef, World};
use crate::broadphase::Slot;
use crate::collide::{Aabb, Impact};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3, quick};
use crate::object::BodyKind;
use crate::query::{Hit, Line, Point, Probe, Volume};
use crate::shape::Shape;

impl World {
    /// The first object that a ray meets within `distance` metres. Of two at the same distance, the lower id.
    ///
    /// `direction` may have any length, and [`Fx::MAX`] is a fine distance. A ray that starts inside a solid hits it at
    /// once. With a zero direction, only the origin is tested.
    ///
    /// ```
    /// use lockjoint_sim::{Filter, Object, Shape, Vec3, World, fx, vec3};
    ///
    /// let mut world = World::new();
    /// let table = world.spawn(Object::new(Shape::cuboid(vec3!(2, 1, 2))))?;
    /// let hit = world.cast_ray(vec3!(0, 3, 0), -Vec3::Y, fx!(10), Filter::new()).unwrap();
    /// assert_eq!((hit.object, hit.distance, hit.normal), (table, fx!(2.5), Vec3::Y));
    /// # Ok::<(), lockjoint_sim::Error>(())
    /// ```
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, distance: Fx, filter: Filter<'_>) -> Option<Hit> {
        self.nearest(&Line::ray(origin, direction, distance)?, filter)
    }

    /// As [`Self::cast_ray`], but the first hit on every object, by distance and then id.
    pub fn cast_ray_all(&self, origin: Vec3, direction: Vec3, distance: Fx, filter: Filter<'_>) -> Vec<Hit> {
        self.all(Line::ray(origin, direction, distance), filter)
    }

    /// The first object that a shape meets when it moves up to `distance` metres from `pose`, without turning.
    ///
    /// An object that it overlaps at the start is hit at once. One that it only touches is hit if it moves into it. A
    /// shape that no object could have finds nothing.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        direction: Vec3,
        distance: Fx,
        filter: Filter<'_>,
    ) -> Option<Hit> {
        self.nearest(&Line::cast(shape, pose, direction, distance)?, filter)
    }

    /// As [`Self::cast_shape`], but the first hit on every object, by distance and then id.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        pose: Pose,
        direction: Vec3,
        distance: Fx,
        filter: Filter<'_>,
    ) -> Vec<Hit> {
        self.all(Line::cast(shape, pose, direction, distance), filter)
    }

    /// How far a shape can move by `travel` and keep `skin` metres clear of everything: a cast for moving things with.
    ///
    /// Whatever it starts too near to, or inside, stops it only if it moves further in. So it can slide along a wall,
    /// and leave one that it is stuck in. Like a body, it passes through the back of a mesh or heightfield.
    pub fn sweep_shape(&self, shape: &Shape, pose: Pose, travel: Vec3, skin: Fx, filter: Filter<'_>) -> Option<Hit> {
        self.nearest(&Line::sweep(shape, pose, travel, skin)?, filter)
    }

    /// The objects that a shape at `pose` overlaps, in id order. Only touching does not count.
    pub fn overlaps(&self, shape: &Shape, pose: Pose, filter: Filter<'_>) -> Vec<ObjectId> {
        let Some(volume) = Volume::new(shape, pose) else { return Vec::new() };
        self.ids_near(&volume.bounds, filter, |slot| volume.overlaps(slot.definition.shape(), slot.pose()))
    }

    /// The closest point of any object to `point`, within `distance` metres and at most 100 km.
    pub fn closest_point(&self, point: Vec3, distance: Fx, filter: Filter<'_>) -> Option<Hit> {
        self.nearest(&Point::new(point, distance)?, filter)
    }

    /// As [`Self::closest_point`], but for every object within reach, by distance and then id.
    pub fn closest_point_all(&self, point: Vec3, distance: Fx, filter: Filter<'_>) -> Vec<Hit> {
        self.all(Point::new(point, distance), filter)
    }

    /// In id order, every object whose bounds overlap `bounds`, with those.
    pub(crate) fn objects_within(&self, bounds: &Aabb, filter: Filter<'_>) -> Vec<(ObjectRef<'_>, Aabb)> {
        let mut found = Vec::new();
        self.store.index.each_near(BodyKind::ALL, bounds, |slot| {
            let own = filter.admits(self, slot).then(|| bounds_of(slot.definition.shape(), slot.pose()));
            found.extend(own.filter(|own| own.overlaps(bounds)).and_then(|own| Some((self.object(slot.id)?, own))));
        });
        found.sort_unstable_by_key(|(object, _)| object.id());
        found
    }

    fn ids_near(&self, bounds: &Aabb, filter: Filter<'_>, test: impl Fn(&Slot) -> bool) -> Vec<ObjectId> {
        let mut ids = Vec::new();
        self.store.index.each_near(BodyKind::ALL, bounds, |slot| {
            ids.extend((filter.admits(self, slot) && test(slot)).then_some(slot.id))
        });
        ids.sort_unstable();
        ids
    }

    fn nearest(&self, probe: &impl Probe, filter: Filter<'_>) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.search(probe, filter, |hit| {
            best.insert(best.filter(|best| rank(best) < rank(&hit)).unwrap_or(hit)).distance
        });
        best
    }

    fn all(&self, probe: Option<impl Probe>, filter: Filter<'_>) -> Vec<Hit> {
        let mut hits = Vec::new();
        if let Some(probe) = probe {
            self.search(&probe, filter, |hit| {
                hits.push(hit);
                probe.limit()
            });
        }
        hits.sort_unstable_by_key(rank);
        hits
    }

    /// `found` takes each hit, and gives the greatest distance that is still of interest.
    #[inline]
    fn search(&self, probe: &impl Probe, filter: Filter<'_>, mut found: impl FnMut(Hit) -> Fx) {
        let mut limit = probe.limit();
        let visit = |slot: &Slot| {
            if filter.admits(self, slot)
                && let Some(impact) = probe.ask(slot.definition.shape(), slot.pose(), limit)
            {
                limit = found(hit_on(slot.id, impact));
            }
            limit
        };
        self.store.index.search(probe.limit(), |bounds| probe.distance_to(bounds), visit);
    }
}

/// As [`World::sweep_shape`] in a world of these objects alone, with only the hits that `counts`.
pub(super) fn sweep_among<'a>(
    objects: impl Iterator<Item = ObjectRef<'a>>,
    shape: &Shape,
    pose: Pose,
    travel: Vec3,
    skin: Fx,
    counts: impl Fn(&ObjectRef<'a>, &Hit) -> bool,
) -> Option<Hit> {
    let mut objects = objects.peekable();
    let line = objects.peek().and_then(|_| Line::sweep(shape, pose, travel, skin))?;
    objects.fold(None, |best: Option<Hit>, object| {
        let impact = line.ask(object.shape(), &object.pose(), best.map_or(line.limit(), |best| best.distance));
        best.into_iter()
            .chain(impact.map(|impact| hit_on(object.id(), impact)).filter(|hit| counts(&object, hit)))
            .min_by_key(rank)
    })
}

#[inline]
fn bounds_of(shape: &Shape, pose: &Pose) -> Aabb {
    shape.bounds(&quick::axes(pose.rotation)).moved(pose.position)
}

#[inline]
fn hit_on(object: ObjectId, Impact { distance, point, normal, piece, inside }: Impact) -> Hit {
    Hit { object, distance, point, normal, piece, inside }
}

fn rank(hit: &Hit) -> (Fx, ObjectId) {
    (hit.distance, hit.object)
}
