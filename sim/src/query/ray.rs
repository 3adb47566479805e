//! Rays against shapes, each primitive in closed form.

use super::triangle::Sight;
use crate::collide::{Aabb, Impact, Nearest};
use crate::math::{Fx, Vec3, sqrt_wide};
use crate::shape::{Convex, Shape};

/// In the frame of the shape or piece that it is cast at.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
}

/// The stretch of a ray's whole line that is within a solid.
#[derive(Clone, Copy)]
struct Chord {
    enter: Fx,
    leave: Fx,
    /// Points out of the solid where the line enters. Of any length.
    outward: Vec3,
}

impl Ray {
    /// The first place where the ray meets `shape`, if that is within `limit`.
    pub fn cast(&self, shape: &Shape, limit: Fx) -> Option<Impact> {
        if let Some(convex) = shape.as_convex() {
            return self.meet(0, &convex).filter(|impact| impact.distance <= limit);
        }
        let (mut nearest, sight) = (Nearest::within(limit), Sight::new(self));
        let from = Aabb { min: self.origin, max: self.origin };
        nearest.search_along(shape, &from, self.direction, |piece, convex, pose, _| match (&convex, pose) {
            (Convex::Triangle(triangle), None) => sight.meet(piece, triangle),
            (_, None) => self.meet(piece, &convex),
            (_, Some(part)) => {
                let ray =
                    Self { origin: part.untransform(self.origin), direction: part.rotation.unrotate(self.direction) };
                ray.meet(piece, &convex).map(|impact| impact.placed(pose))
            }
        });
        nearest.impact
    }

    #[inline]
    pub fn at(&self, distance: Fx) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn meet(&self, piece: u32, convex: &Convex<'_>) -> Option<Impact> {
        let chord = match *convex {
            Convex::Triangle(triangle) => return Sight::new(self).meet(piece, triangle),
            Convex::Sphere { radius } => self.through_ball(Vec3::ZERO, radius),
            Convex::Capsule { radius, half_spine } => self.through_capsule(radius, half_spine),
            Convex::Cylinder { radius, half_height } => self.through_cylinder(radius, half_height),
            Convex::Cuboid { half } => self.through_planes((0..3).flat_map(|axis| self.slab(axis, half[axis]))),
            Convex::Hull(hull) => self.through_planes(hull.faces().iter().map(|face| Plane {
                normal: face.normal,
                height: face.normal.dot(self.origin) - face.offset,
                rise: face.normal.dot(self.direction),
            })),
        };
        let Chord { enter, outward, .. } = chord.filter(|chord| chord.leave > Fx::ZERO)?;
        let (distance, inside) = (enter.max(Fx::ZERO), enter < Fx::ZERO);
        let normal = outward.normalize().filter(|_| !inside).unwrap_or(-self.direction);
        Some(Impact { distance, point: self.at(distance), normal, piece, inside })
    }

    /// Works from the line's nearest point to the centre, which stays exact however far away the ray starts.
    fn through_ball(&self, centre: Vec3, radius: Fx) -> Option<Chord> {
        let middle = (centre - self.origin).dot(self.direction);
        let miss = self.at(middle) - centre;
        let half = sqrt_wide(radius.mul_wide(radius).unsigned_abs().checked_sub(miss.length_squared_wide())?);
        Some(Chord { enter: middle - half, leave: middle + half, outward: miss - self.direction * half })
    }

    fn through_cylinder(&self, radius: Fx, half_height: Fx) -> Option<Chord> {
        let flat = |v: Vec3| Vec3::new(v.x, Fx::ZERO, v.z);
        let (origin, across) = (flat(self.origin), flat(self.direction));
        let side = match across.normalize() {
            Some(direction) => {
                let (disc, speed) = (Self { origin, direction }.through_ball(Vec3::ZERO, radius)?, across.length());
                Chord { enter: disc.enter / speed, leave: disc.leave / speed, ..disc }
            }
            None if origin.length() <= radius => Chord { enter: Fx::MIN, leave: Fx::MAX, outward: origin },
            None => return None,
        };
        let ends = self.through_planes(self.slab(1, half_height).into_iter())?;
        let later = if side.enter > ends.enter { side } else { ends };
        Some(Chord { leave: side.leave.min(ends.leave), ..later }).filter(|chord| chord.enter <= chord.leave)
    }

    /// The union of a cylinder and two balls, which is convex, and so has one chord.
    fn through_capsule(&self, radius: Fx, half_spine: Fx) -> Option<Chord> {
        let [top, bottom] = [half_spine, -half_spine].map(|y| self.through_ball(Vec3::Y * y, radius));
        let parts = [top, bottom, self.through_cylinder(radius, half_spine)];
        let (enter, leave) =
            parts.iter().flatten().map(|c| (c.enter, c.leave)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let point = self.at(enter);
        Some(Chord { enter, leave, outward: point - Vec3::Y * point.y.clamp(-half_spine, half_spine) })
    }

    #[inline]
    fn slab(&self, axis: usize, half: Fx) -> [Plane; 2] {
        let (normal, start, rise) = ([Vec3::X, Vec3::Y, Vec3::Z][axis], self.origin[axis], self.direction[axis]);
        [Plane { normal, height: start - half, rise }, Plane { normal: -normal, height: -start - half, rise: -rise }]
    }

    /// Clips the line to the inside of each plane. Crossings are compared as exact ratios, and only two are divided out.
    #[inline]
    fn through_planes(&self, planes: impl Iterator<Item = Plane>) -> Option<Chord> {
        // Each is a distance and the speed at which it is covered. With no speed, it is endless.
        let (mut enter, mut leave, mut outward) = ((-Fx::ONE, Fx::ZERO), (Fx::ONE, Fx::ZERO), Vec3::ZERO);
        let before = |a: (Fx, Fx), b: (Fx, Fx)| a.0.mul_wide(b.1) < b.0.mul_wide(a.1);
        for Plane { normal, height, rise } in planes {
            if rise < Fx::ZERO {
                if before(enter, (height, -rise)) {
                    (enter, outward) = ((height, -rise), normal);
                }
            } else if height > Fx::ZERO {
                return None;
            } else if before((-height, rise), leave) {
                leave = (-height, rise);
            }
        }
        (!before(leave, enter)).then(|| Chord { enter: enter.0 / enter.1, leave: leave.0 / leave.1, outward })
    }
}

/// A face as a ray sees it: how far above it the ray starts, and how fast it climbs.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    height: Fx,
    rise: Fx,
}
