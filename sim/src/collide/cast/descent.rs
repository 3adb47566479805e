//! Lowers a ball onto a shape, as a wheel on its strut.
//!
//! It differs from a general cast in three ways. It passes what is too steep to stand on. A ball that starts sunk into a
//! surface is told how far to rise. And a triangle is met in closed form, in a frame whose Y is the way that the ball came.

use crate::collide::separation;
use crate::constants::STEEPEST_GROUND;
use crate::math::quick::{self, mul};
use crate::math::{Aabb, Fx, Mat3, Pose, Quat, Vec3};
use crate::shape::{Convex, Shape};

/// 4 µm: a gap this small has closed. One more step is taken unchecked.
const ARRIVED: Fx = Fx::from_bits(1 << 14);
/// Newton's method meets a face in one step, and a curve that is not too steep in five.
const STEPS: u32 = 8;
/// Triangles that are looked at together.
const BATCH: usize = 8;
/// The cosine of 30°.
const LEVEL_ENOUGH: Fx = Fx::from_ratio(87, 100);

/// A ball's way down, in the frame of the shape that it may meet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub start: Vec3,
    /// It goes along their −Y.
    pub axes: Mat3,
    pub radius: Fx,
    pub length: Fx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Landing {
    /// Below zero if the ball has to rise.
    pub distance: Fx,
    /// In the axes of the descent. Its Y is at least [`STEEPEST_GROUND`].
    pub normal: Vec3,
    pub piece: u32,
}

/// The height of the ball's centre over its start when it touches, and the normal.
type Touch = (Fx, Vec3);

#[inline(always)]
fn seen_from(origin: Vec3, &[a, b, c]: &[Vec3; 3]) -> [Vec3; 3] {
    [quick::sub(a, origin), quick::sub(b, origin), quick::sub(c, origin)]
}

/// The plane under a ball that has landed, within 30° of level.
#[derive(Clone, Copy)]
struct Tangent {
    point: Vec3,
    normal: Vec3,
}

impl Tangent {
    /// Whether the ball is sure to have passed a triangle. A point at the height t over the plane, and d from the touch, is
    /// outside the ball if d² ≥ 2 r t. With t ≤ r / 2 it is not above the ball either.
    #[inline]
    fn hides(&self, corners: &[Vec3; 3], radius: Fx) -> bool {
        let [a, b, c] = seen_from(self.point, corners);
        let height = quick::dot(a, self.normal).max(quick::dot(b, self.normal)).max(quick::dot(c, self.normal));
        let gap = a.min(b).min(c).max(Vec3::ZERO).min(a.max(b).max(c));
        height <= ARRIVED || height * 2 <= radius && quick::dot_wide(gap, gap) >= radius.mul_wide(height) * 2
    }
}

impl Descent {
    /// Where it first touches the shape at a point that is no higher than its centre was at the start.
    #[inline]
    pub fn onto(&self, shape: &Shape) -> Option<Landing> {
        let end = quick::sub(self.start, quick::times(self.axes.y, self.length));
        let bounds = Aabb { min: self.start.min(end), max: self.start.max(end) }.grown(self.radius);
        let (mut found, mut batch, mut count) = (None, [(0, [Vec3::ZERO; 3]); BATCH], 0);
        shape.indices(&bounds, |piece| match shape.corners(piece) {
            Some(corners) => {
                batch[count] = (piece, seen_from(self.start, &corners));
                count = (count + 1) % BATCH;
                if count == 0 {
                    self.onto_triangles(&mut batch, &mut found);
                }
            }
            None => {
                let floor = self.floor(&found);
                let touch = shape.piece(piece).and_then(|(convex, part)| self.onto_solid(&convex, part, floor));
                self.keep(touch, piece, &mut found);
            }
        });
        self.onto_triangles(&mut batch[..count], &mut found);
        found
    }

    #[inline]
    fn floor(&self, found: &Option<Landing>) -> Fx {
        -found.map_or(self.length, |found| found.distance)
    }

    #[inline]
    fn keep(&self, touch: Option<Touch>, piece: u32, found: &mut Option<Landing>) {
        if let Some((height, normal)) = touch.filter(|touch| self.counts(touch, self.floor(found))) {
            *found = Some(Landing { distance: -height, normal, piece });
        }
    }

    /// The corners are measured from the start. The likeliest triangle goes first, since its touch rules out most others.
    #[inline(never)]
    fn onto_triangles(&self, triangles: &mut [(u32, [Vec3; 3])], found: &mut Option<Landing>) {
        let aside = |(_, [a, b, c]): &(u32, [Vec3; 3])| {
            let middle = quick::add(*a, quick::add(*b, *c));
            let (x, z) = (quick::dot(self.axes.x, middle), quick::dot(self.axes.z, middle));
            x.mul_wide(x) + z.mul_wide(z)
        };
        let Some(likeliest) = (0..triangles.len()).min_by_key(|&at| aside(&triangles[at])) else { return };
        triangles.swap(0, likeliest);
        let mut tangent = None::<Tangent>;
        for (piece, corners) in triangles {
            if tangent.is_none_or(|tangent| !tangent.hides(corners, self.radius)) {
                self.keep(self.onto_triangle(corners, self.floor(found)), *piece, found);
                tangent = found.filter(|found| found.normal.y >= LEVEL_ENOUGH).map(|found| {
                    let normal = quick::outward(&self.axes, found.normal);
                    let centre = quick::times(self.axes.y, -found.distance);
                    Tangent { normal, point: quick::sub(centre, quick::times(normal, self.radius)) }
                });
            }
        }
    }

    #[inline]
    fn counts(&self, &(height, normal): &Touch, floor: Fx) -> bool {
        height > floor && height <= mul(self.radius, normal.y)
    }

    /// The corners are measured from the start. It may leave out a touch that is no higher than `floor`.
    #[inline]
    fn onto_triangle(&self, corners: &[Vec3; 3], floor: Fx) -> Option<Touch> {
        let seen = |corner: Vec3| quick::inward(&self.axes, corner);
        let [a, b, c] = [seen(corners[0]), seen(corners[1]), seen(corners[2])];
        let normal = quick::unit(quick::cross(quick::sub(b, a), quick::sub(c, a)))?;
        // No edge is met before the plane is.
        let plane = quick::dot(normal, a) + self.radius;
        if normal.y < STEEPEST_GROUND || plane <= mul(floor, normal.y) {
            return None;
        }
        let point = quick::times(normal, -self.radius);
        let (mut inside, mut floor, mut found) = (true, floor, None);
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let (edge, way) = (quick::sub(to, from), quick::sub(point, from));
            if edge.z.mul_wide(way.x) < edge.x.mul_wide(way.z) {
                inside = false;
                if let Some(touch) = self.onto_edge(from, edge, floor).filter(|touch| touch.0 > floor) {
                    (floor, found) = (touch.0, Some(touch));
                }
            }
        }
        if inside { Some((mul(plane, quick::inverse(normal.y)), normal)) } else { found }
    }

    /// The upright plane through the edge cuts the ball in a circle, which rests on the edge or on one of its ends.
    fn onto_edge(&self, from: Vec3, edge: Vec3, floor: Fx) -> Option<Touch> {
        let level = quick::unit(Vec3 { y: Fx::ZERO, ..edge })?;
        let aside = mul(from.x, level.z) - mul(from.z, level.x);
        if aside.abs() >= self.radius {
            return None;
        }
        let square = mul(self.radius - aside, self.radius + aside);
        let circle = quick::sqrt(square);
        if from.y + edge.y.max(Fx::ZERO) + circle <= floor {
            return None;
        }
        let (first, run) = (quick::dot(from, level), quick::dot(edge, level).max(Fx::EPSILON));
        let along = mul(circle, quick::unit(edge)?.y).clamp(first, first + run);
        let rise = quick::sqrt(square - along * along);
        if rise < mul(self.radius, STEEPEST_GROUND) {
            return None;
        }
        let away =
            Vec3::new(-mul(level.x, along) - mul(level.z, aside), rise, mul(level.x, aside) - mul(level.z, along));
        Some((from.y + edge.y * ((along - first) / run) + rise, quick::unit(away)?))
    }

    /// The gap is a convex function of the height, so Newton's method never passes the touch, and the normal only steepens.
    fn onto_solid(&self, convex: &Convex, part: Option<&Pose>, floor: Fx) -> Option<Touch> {
        let start = part.map_or(self.start, |part| part.untransform(self.start));
        let up = part.map_or(self.axes.y, |part| part.rotation.unrotate(self.axes.y));
        let (mut height, mut normal) = (Fx::ZERO, up);
        for _ in 0..STEPS {
            let gap;
            (gap, normal) = self.gap(convex, quick::add(start, quick::times(up, height)))?;
            let slope = Some(quick::dot(normal, up)).filter(|&slope| slope >= STEEPEST_GROUND)?;
            height -= mul(gap, quick::inverse(slope));
            if gap <= ARRIVED || height <= floor {
                break;
            }
        }
        Some((height, quick::inward(&self.axes, part.map_or(normal, |part| part.rotation.rotate(normal)))))
    }

    /// With the normal, unless the ball's centre is inside.
    #[inline]
    fn gap(&self, convex: &Convex, centre: Vec3) -> Option<(Fx, Vec3)> {
        if let Convex::Cuboid { half } = *convex {
            let away = quick::sub(centre, centre.max(-half).min(half));
            return quick::unit(away).map(|normal| (quick::dot(away, normal) - self.radius, normal));
        }
        let near = separation(&Convex::Sphere { radius: self.radius }, convex, &Pose::new(centre, Quat::IDENTITY));
        (near.gap > -self.radius).then_some((near.gap, near.normal))
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::fx;
    use crate::math::tests::{any_rotation, cases, vector_within};
    use crate::shape::Triangle;

    #[test]
    fn a_ball_lands_on_a_triangle_where_the_general_method_has_it() {
        let mut edges = 0;
        cases(6000, |rng| {
            let (axes, corners) = (Mat3::from_quat(any_rotation(rng)), [0; 3].map(|_| vector_within(rng, fx!(1))));
            let descent = Descent { start: axes.y * 3, axes, radius: fx!(0.5), length: fx!(6) };
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize().unwrap();
            if normal.dot(axes.y) < STEEPEST_GROUND {
                return;
            }
            let triangle = Triangle { corners, normal, beyond: [None; 3] };
            let general = descent.onto_solid(&Convex::Triangle(&triangle), None, fx!(-6));
            match (descent.onto_triangle(&corners.map(|it| it - descent.start), fx!(-6)), general) {
                (Some(closed), Some(general)) => {
                    assert!((closed.0 - general.0).abs() < fx!(0.0005), "{closed:?} {general:?}");
                    assert!((closed.1 - general.1).length() < fx!(0.01), "{closed:?} {general:?}");
                    edges += u32::from((axes.apply(closed.1) - normal).length() > fx!(0.01));
                }
                (closed, general) => {
                    let is_marginal = |(height, normal): Touch| height <= fx!(-6) || normal.y < fx!(0.26);
                    assert!(closed.or(general).is_none_or(is_marginal), "{closed:?} {general:?}");
                }
            }
        });
        assert!(edges > 300, "{edges}");
    }

    #[test]
    fn a_ball_lands_on_terrain_where_its_highest_triangle_has_it() {
        cases(3000, |rng| {
            let rough = rng.between(fx!(0), fx!(0.3));
            let heights = Vec::from_iter((0..81).map(|_| rng.between(-rough, rough)));
            let shape = Shape::heightfield(heights, 9, [rng.between(fx!(2), fx!(12)); 2]).unwrap();
            let axes = Mat3::from_quat(Quat::from_euler(vector_within(rng, fx!(25))));
            let descent =
                Descent { start: axes.y + vector_within(rng, fx!(0.4)), axes, radius: fx!(0.4), length: fx!(2) };
            let each = (0..128).map(|piece| shape.corners(piece).unwrap().map(|corner| corner - descent.start));
            let touches = each.filter_map(|corners| descent.onto_triangle(&corners, fx!(-2)));
            let highest = touches.filter(|touch| descent.counts(touch, fx!(-2))).map(|touch| touch.0).max();
            let found = descent.onto(&shape).map(|landing| -landing.distance);
            assert!((found.unwrap_or(fx!(-2)) - highest.unwrap_or(fx!(-2))).abs() < fx!(1e-5), "{found:?} {highest:?}");
        });
    }
}
