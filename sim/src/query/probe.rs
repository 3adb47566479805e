//! A question as the world asks it: settled once, then put to one object at a time, in that object's frame.
//!
//! Only differences of positions are ever rounded, so an answer is the same wherever in the world it is asked.

use super::closest::{closest, distance_to};
use super::ray::Ray;
use crate::collide::{self, Aabb, Cast, Impact, Path, SLACK, SPAN};
use crate::fx;
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};
use crate::range::{unit, within};
use crate::shape::Shape;

/// How far out a query may start, in metres. Its offset from any object must fit.
const FARTHEST_START: Fx = fx!(1100000000);
/// How far a closest point is looked for, in metres.
const FARTHEST_POINT: Fx = fx!(100000);
/// The thickest skin, in metres.
const THICKEST_SKIN: Fx = fx!(1000);

/// A question whose answers have distances.
pub(crate) trait Probe {
    /// The greatest distance of an answer.
    fn limit(&self) -> Fx;

    /// No more than the distance of any answer within `bounds`, or `None` if there can be none.
    fn distance_to(&self, bounds: &Aabb) -> Option<Fx>;

    /// The answer for one object, in the world's frame. `limit` may only leave out an answer beyond it.
    fn ask(&self, shape: &Shape, pose: &Pose, limit: Fx) -> Option<Impact>;
}

/// A ray or a moving shape.
pub(crate) struct Line<'a> {
    start: Pose,
    shape: Option<&'a Shape>,
    cast: Cast,
    path: Path,
}

/// A search for the closest point.
pub(crate) struct Point {
    point: Vec3,
    limit: Fx,
}

/// A shape that stays where it is.
pub(crate) struct Volume<'a> {
    shape: &'a Shape,
    pose: Pose,
    pub bounds: Aabb,
}

impl<'a> Volume<'a> {
    /// `None` if no object could have this shape, or the pose is out of range.
    pub fn new(shape: &'a Shape, pose: Pose) -> Option<Self> {
        let pose = Pose::new(pose.position, unit(pose.rotation));
        (within(pose.position, FARTHEST_START) && shape.check(false).is_ok()).then(|| {
            let bounds = shape.bounds(&Mat3::from_quat(pose.rotation)).moved(pose.position);
            Self { shape, pose, bounds }
        })
    }

    pub fn overlaps(&self, shape: &Shape, pose: &Pose) -> bool {
        collide::overlaps(self.shape, shape, &self.pose.relative_to(pose))
    }
}

impl<'a> Line<'a> {
    pub fn ray(origin: Vec3, direction: Vec3, distance: Fx) -> Option<Self> {
        let (start, cast) = (Pose::new(origin, Quat::IDENTITY), solid_cast(direction, distance));
        let path = Path::new(&Aabb { min: origin, max: origin }, cast.direction);
        within(origin, FARTHEST_START).then_some(Self { start, shape: None, cast, path })
    }

    pub fn cast(shape: &'a Shape, pose: Pose, direction: Vec3, distance: Fx) -> Option<Self> {
        Self::moving(shape, pose, solid_cast(direction, distance))
    }

    pub fn sweep(shape: &'a Shape, pose: Pose, travel: Vec3, skin: Fx) -> Option<Self> {
        let skin = skin.clamp(Fx::ZERO, THICKEST_SKIN);
        Self::moving(shape, pose, Cast { direction: travel.normalize()?, length: travel.length(), skin, solid: false })
    }

    fn moving(shape: &'a Shape, pose: Pose, cast: Cast) -> Option<Self> {
        let Volume { pose, bounds, .. } = Volume::new(shape, pose)?;
        Some(Self { start: pose, shape: Some(shape), cast, path: Path::new(&bounds.grown(cast.skin), cast.direction) })
    }
}

/// With no direction or no distance, only the start is tested.
fn solid_cast(direction: Vec3, distance: Fx) -> Cast {
    let (direction, length) = direction.normalize().map_or((-Vec3::Y, Fx::ZERO), |unit| (unit, distance.max(Fx::ZERO)));
    Cast { direction, length, skin: Fx::ZERO, solid: true }
}

impl Probe for Line<'_> {
    fn limit(&self) -> Fx {
        self.cast.length
    }

    #[inline]
    fn distance_to(&self, bounds: &Aabb) -> Option<Fx> {
        self.path.entry(bounds)
    }

    fn ask(&self, shape: &Shape, pose: &Pose, limit: Fx) -> Option<Impact> {
        // Turning into the object's frame rounds in proportion to distance, so a far start is first brought near.
        let offset = self.start.position - pose.position;
        let skipped = (-offset.dot(self.cast.direction) - SPAN / 2).max(Fx::ZERO);
        if skipped > limit {
            return None;
        }
        let own = |v: Vec3| if pose.rotation == Quat::IDENTITY { v } else { pose.rotation.unrotate(v) };
        let (start, direction) = (own(offset + self.cast.direction * skipped), own(self.cast.direction));
        let impact = match self.shape {
            None => Ray { origin: start, direction }.cast(shape, limit - skipped),
            Some(moving) => {
                let start = Pose::new(start, pose.rotation.conjugate() * self.start.rotation);
                let cast = Cast { direction, length: self.cast.length.min(SPAN), ..self.cast };
                collide::cast(moving, shape, &start, &cast, limit - skipped)
            }
        }?;
        let distance = skipped + impact.distance;
        Some(match self.shape {
            None => Impact {
                distance,
                point: self.start.position + self.cast.direction * distance,
                normal: if impact.inside { -self.cast.direction } else { pose.rotation.rotate(impact.normal) },
                ..impact
            },
            Some(_) => Impact { distance, ..impact.placed(Some(pose)) },
        })
    }
}

impl Point {
    pub fn new(point: Vec3, distance: Fx) -> Option<Self> {
        within(point, FARTHEST_START).then(|| Self { point, limit: distance.clamp(Fx::ZERO, FARTHEST_POINT) })
    }
}

impl Probe for Point {
    fn limit(&self) -> Fx {
        self.limit
    }

    #[inline]
    fn distance_to(&self, bounds: &Aabb) -> Option<Fx> {
        Some(distance_to(&bounds.grown(SLACK), self.point))
    }

    fn ask(&self, shape: &Shape, pose: &Pose, limit: Fx) -> Option<Impact> {
        let impact = closest(shape, pose.untransform(self.point), limit)?.placed(Some(pose));
        Some(if impact.inside { Impact { point: self.point, ..impact } } else { impact })
    }
}
