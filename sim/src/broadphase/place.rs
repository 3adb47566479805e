//! Where an object is and how it may move in this tick, in the forms that finding contacts needs.

use crate::collide::{Aabb, Course};
use crate::constants::MAX_PAIR_OFFSET;
use crate::id::ObjectId;
use crate::math::{Fx, Mat3, Pose, Quat, Vec3, fine, quick};
use crate::object::Definition;
use crate::range::clamp_each;

/// The fraction bits of a rough rotation.
const ROUGH_BITS: u32 = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Place {
    /// Around all that it may touch in this tick.
    pub bounds: Aabb,
    /// Of a dynamic body's centre of mass and principal axes, and of any other object's own frame.
    pub centre: Vec3,
    pub axes: Mat3,
    /// The same rotation in Q30.
    pub turn: [i32; 4],
    /// How far its surface may stray from where its course's travel takes it.
    pub swing: Fx,
    /// Whether all of that comes from an even turn, and whether something holds it up.
    pub even: bool,
    pub held: bool,
    /// Whether a motor is about to speed it up.
    pub surges: bool,
    pub course: Course,
    /// The object's own pose, and the box around it there.
    pose: Pose,
    pub tight: Aabb,
    /// For a hull or compound that moves: its stamp and rough rotation, from which alone that box about its origin follows.
    rough: (u64, [i16; 4]),
}

/// One object of a pair whose bounds overlap.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub id: ObjectId,
    pub definition: &'a Definition,
    pub place: &'a Place,
}

impl Place {
    pub fn resting(definition: &Definition, pose: &Pose) -> Self {
        Self::heading(definition, pose, Vec3::ZERO)
    }

    pub fn heading(definition: &Definition, pose: &Pose, travel: Vec3) -> Self {
        let centre = definition.centre_at(pose);
        Self::new(definition, [pose, &centre], quick::axes(centre.rotation), (Course::straight(travel), Fx::ZERO), None)
    }

    /// From its own pose, and that of its centre, which has these `axes`. Given its `last` place, a shape that takes long to
    /// bound is bounded loosely, and not again until it has turned.
    #[inline(always)]
    pub fn new(
        definition: &Definition,
        [pose, centre]: [&Pose; 2],
        axes: Mat3,
        (course, swing): (Course, Fx),
        last: Option<&Self>,
    ) -> Self {
        let mut rough = Default::default();
        let own = match last.filter(|_| definition.shape().is_bulky_solid()) {
            Some(last) => last.rough_bounds(definition, pose.rotation, &mut rough),
            None if definition.centre.is_some() => definition.shape().bounds(&quick::axes(pose.rotation)),
            None => definition.shape().bounds(&axes),
        };
        let tight = shifted(&own, [pose.position; 2], Fx::ZERO);
        let bounds = swept(definition, (&tight, centre.position, &axes), course.travel, swing);
        let turn = centre.rotation.to_array().map(|part| ((part.to_bits() + 2) >> 2) as i32);
        Self {
            bounds,
            centre: centre.position,
            axes,
            turn,
            course,
            swing,
            even: true,
            held: false,
            surges: false,
            pose: *pose,
            tight,
            rough,
        }
    }

    /// A box about its origin that holds it at any rotation which rounds as this one does, and what to know that box by.
    fn rough_bounds(&self, definition: &Definition, rotation: Quat, key: &mut (u64, [i16; 4])) -> Aabb {
        let counts = rotation.to_array().map(|part| fine::round(part.to_bits(), 32 - ROUGH_BITS) as i16);
        *key = (definition.stamp, counts);
        if *key == self.rough {
            return shifted(&self.tight, [-self.pose.position; 2], Fx::ZERO);
        }
        let [x, y, z, w] = counts.map(|count| Fx::from_int(count.into()));
        let axes = quick::axes(Quat::from_xyzw(x, y, z, w).normalize().unwrap_or(rotation));
        // Four parts are each out by half a count at most, so the rotation is out by two counts of a radian.
        let spare = Fx::from_bits(definition.radius().to_bits() >> (ROUGH_BITS - 1));
        definition.shape().bounds(&axes).grown(spare + spare / 64)
    }

    /// The same start, with another course.
    pub fn along(&self, definition: &Definition, course: Course, swing: Fx) -> Self {
        let bounds = swept(definition, (&self.tight, self.centre, &self.axes), course.travel, swing);
        Self { bounds, course, swing, even: false, ..*self }
    }

    /// Of its own frame.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Its axes, unless they are the world's.
    #[inline]
    pub fn turned_axes(&self) -> Option<&Mat3> {
        (self.turn != [0, 0, 0, 1 << 30]).then_some(&self.axes)
    }

    /// A box around the object at another pose, with little to spare if that is near.
    #[inline]
    pub fn bounds_at(&self, definition: &Definition, pose: &Pose) -> Aabb {
        // A point moves by at most twice its distance from the origin times the change in the quaternion.
        let (from, to) = (self.pose.rotation, pose.rotation);
        let change = quick::spread(quick::sub(to.vector(), from.vector())) + (to.w - from.w).abs();
        let moved = clamp_each(pose.position - self.pose.position, MAX_PAIR_OFFSET * 1000);
        shifted(&self.tight, [moved; 2], quick::mul(change, definition.radius() * 2) + Fx::from_bits(1 << 20))
    }
}

/// A vehicle's bounds also hold its wheels.
#[inline(always)]
fn swept(definition: &Definition, (tight, centre, axes): (&Aabb, Vec3, &Mat3), travel: Vec3, swing: Fx) -> Aabb {
    let tight = &definition.chassis().map_or(*tight, |chassis| tight.union(&chassis.bounds(centre, axes)));
    let margin = swing + Fx::from_bits(definition.margin.to_bits() / 2);
    shifted(tight, [travel.min(Vec3::ZERO), travel.max(Vec3::ZERO)], margin)
}

#[inline(always)]
fn shifted(bounds: &Aabb, [low, high]: [Vec3; 2], margin: Fx) -> Aabb {
    let margin = Vec3::splat(margin);
    Aabb { min: quick::sub(quick::add(bounds.min, low), margin), max: quick::add(quick::add(bounds.max, high), margin) }
}
