//! When one convex piece, moving without turning, comes within a skin of another.
//!
//! The gap between them is a convex function of the distance moved, and its slope is the contact normal along the
//! direction. Newton's method from the near side therefore never steps past the first contact, whatever the speed, and
//! once the slope stops falling there is no contact at all.

use super::{Cast, Impact, Path, bounds_at, seam};
use crate::collide::axis::face_normal;
use crate::collide::placed::Placed;
use crate::collide::tolerance::NOISE;
use crate::collide::{Aabb, Separation, separation};
use crate::math::{Fx, Mat3, Pose, Vec3, quick};
use crate::shape::{Convex, Triangle};

/// 0.06 mm: a gap this near the skin has arrived. Steps aim at half of it, where a normal is still well defined.
const TOLERANCE: Fx = Fx::from_bits(1 << 18);
const AIM: Fx = Fx::from_bits(TOLERANCE.to_bits() / 2);
/// A slope under 2^-12 may be only the rounding in a normal.
const LEVEL: Fx = Fx::from_bits(1 << 20);
/// A contact steeper than 1 in 4 is no graze.
const STEEP: Fx = Fx::from_bits(1 << 30);
/// At a graze each step quarters the gap, so 16 of them cover the whole range.
const STEPS: u32 = 32;

/// A piece of A, in B's frame.
pub(super) struct Mover<'a> {
    convex: Convex<'a>,
    pose: Pose,
    pub bounds: Aabb,
    path: Path,
    cast: &'a Cast,
}

/// A piece of B.
pub(super) struct Target<'a> {
    pub piece: u32,
    pub convex: Convex<'a>,
    pub pose: Option<&'a Pose>,
}

/// Two pieces, in the frame of the one that stays.
struct Pair<'a> {
    a: &'a Convex<'a>,
    b: &'a Convex<'a>,
    start: Pose,
    cast: Cast,
}

impl<'a> Mover<'a> {
    #[inline]
    pub fn new(convex: Convex<'a>, pose: &Pose, cast: &'a Cast) -> Self {
        let bounds = bounds_at(&convex, Some(pose));
        Self { convex, pose: *pose, bounds, path: Path::new(&bounds.grown(cast.skin), cast.direction), cast }
    }

    /// The impact on one piece. It may be left out if it is beyond `limit`, which changes nothing else.
    pub fn meet(&self, target: &Target<'_>, limit: Fx) -> Option<Impact> {
        let clear = self.path.entry(&bounds_at(&target.convex, target.pose)).filter(|&clear| clear <= limit)?;
        let mut pair = Pair { a: &self.convex, b: &target.convex, start: self.pose, cast: *self.cast };
        if let Some(part) = target.pose {
            (pair.start, pair.cast.direction) =
                (self.pose.relative_to(part), part.rotation.unrotate(self.cast.direction));
        }
        let clear = match &target.convex {
            Convex::Triangle(triangle) => clear.max(pair.clear_of_plane(triangle)?),
            _ => clear,
        };
        pair.advance(clear, limit, target.piece).map(|impact| impact.placed(target.pose))
    }
}

impl Pair<'_> {
    #[inline]
    fn position(&self, distance: Fx) -> Vec3 {
        self.start.position + self.cast.direction * distance
    }

    #[inline]
    fn separation(&self, distance: Fx) -> Separation {
        let pose = Pose::new(self.position(distance), self.start.rotation);
        self.over_face(&pose).unwrap_or_else(|| separation(self.a, self.b, &pose))
    }

    /// A capsule that stands on a box, as a character mostly does, is nearest to it at its lower end.
    #[inline]
    fn over_face(&self, pose: &Pose) -> Option<Separation> {
        let (&Convex::Capsule { radius, half_spine }, Convex::Cuboid { half }) = (self.a, self.b) else { return None };
        let spine = quick::rotate(pose.rotation, Vec3::Y);
        (0..3).filter(|&axis| spine[axis].abs() > STEEP).find_map(|axis| {
            let normal = face_normal(axis, pose.position[axis]);
            let end = pose.position - quick::times(spine, half_spine * quick::dot(spine, normal).signum());
            let height = quick::dot(end, normal) - half[axis];
            let is_over = (1..3).map(|next| (axis + next) % 3).all(|other| end[other].abs() <= half[other]);
            (is_over && height > Fx::ZERO)
                .then(|| Separation::new(height - radius, normal, end - quick::times(normal, radius)))
        })
    }

    /// How fast a gap with this normal shrinks, unless it does so too slowly to matter over the whole cast.
    #[inline]
    fn closing(&self, normal: Vec3) -> Option<Fx> {
        let slope = -normal.dot(self.cast.direction);
        (slope > LEVEL || slope * self.cast.length > TOLERANCE).then_some(slope)
    }

    /// How far A can go before it nears the triangle's plane, or `None` if it never closes on it.
    fn clear_of_plane(&self, triangle: &Triangle) -> Option<Fx> {
        let offset = self.start.position - triangle.corners[0];
        let up = if offset.dot(triangle.normal) < Fx::ZERO { -triangle.normal } else { triangle.normal };
        let local = self.start.rotation.unrotate(up);
        let spare = offset.dot(up) + Placed::home(*self.a).extreme(-local).dot(local) - self.cast.skin;
        if spare < -NOISE {
            return Some(Fx::ZERO);
        }
        self.closing(up).map(|slope| (spare - AIM).max(Fx::ZERO) / slope)
    }

    fn advance(&self, mut distance: Fx, limit: Fx, piece: u32) -> Option<Impact> {
        let mut steps = 0;
        let near = loop {
            if distance > limit {
                return None;
            }
            let near = self.separation(distance);
            let spare = near.gap - self.cast.skin;
            if spare <= TOLERANCE || steps == STEPS {
                break near;
            }
            distance += (spare - AIM) / self.closing(near.normal)?;
            steps += 1;
        };
        let inside = distance == Fx::ZERO && near.gap < -NOISE;
        if inside && self.cast.solid {
            return Some(Impact { distance, point: near.on_b, normal: near.normal, piece, inside });
        }
        let normal = match self.b {
            Convex::Triangle(triangle) => {
                let middle =
                    Placed::new(*self.a, self.position(distance), &Mat3::from_quat(self.start.rotation)).centre();
                let in_front = triangle.normal.dot(middle - triangle.corners[0]) >= Fx::ZERO;
                seam::normal(triangle, &near, middle).filter(|_| in_front || self.cast.solid)?
            }
            _ => near.normal,
        };
        let slope = self.closing(normal)?;
        if slope < STEEP && normal == near.normal && self.only_grazes(distance, near) {
            return None;
        }
        // The last step needs no check, but is kept short enough that the point and normal still hold.
        distance += ((near.gap - self.cast.skin).max(Fx::ZERO) / slope).min(TOLERANCE * 2);
        Some(Impact { distance, point: near.on_b, normal, piece, inside })
    }

    /// Whether going on would take A less than the tolerance further into the skin, as when it glides over the rim of
    /// a tile that is flush with the last.
    fn only_grazes(&self, mut distance: Fx, mut near: Separation) -> bool {
        let floor = near.gap.min(self.cast.skin) - TOLERANCE;
        for _ in 0..STEPS {
            let Some(slope) = self.closing(near.normal) else { return true };
            if near.gap <= floor + AIM {
                break;
            }
            distance += (near.gap - floor) / slope;
            near = self.separation(distance);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Quat, Rng};
    use crate::{fx, vec3};

    #[test]
    fn a_capsule_over_a_face_has_the_separation_that_the_general_method_finds() {
        let (a, b) =
            (Convex::Capsule { radius: fx!(0.3), half_spine: fx!(0.6) }, Convex::Cuboid { half: vec3!(2, 0.5, 1) });
        let cast = Cast { direction: Vec3::Y, length: Fx::ONE, skin: Fx::ZERO, solid: false };
        let (pair, mut rng, mut found) = (Pair { a: &a, b: &b, start: Pose::IDENTITY, cast }, Rng::new(5), 0);
        for _ in 0..2000 {
            let mut any = |most: Vec3| most.map(|most| rng.between(-most, most));
            let pose = Pose::new(any(vec3!(3, 2, 2)), Quat::from_euler(any(vec3!(180, 180, 180))));
            let Some(quick) = pair.over_face(&pose) else { continue };
            let general = separation(&a, &b, &pose);
            let misses = [(quick.gap - general.gap).abs(), (quick.on_b - general.on_b).length()];
            assert!(misses.iter().all(|&miss| miss < TOLERANCE), "{quick:?} {general:?}");
            found += 1;
        }
        assert!(found > 300, "{found}");
    }
}
