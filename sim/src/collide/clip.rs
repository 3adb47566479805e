//! The contact patch of two boxes: one's face, cut to the outline of the other's as seen along the normal.
//!
//! The work is done in patch coordinates. X and Y are where a point lands on the reference face when it moves against
//! the normal, and Z is how far it moves, which is its gap. An edge contact is then the same problem as a face contact.

use super::axis::{greatest_axis, other_axes, signed};
use super::corners::Corners;
use super::cuboid::Cuboid;
use super::manifold::Manifold;
use crate::math::{Fx, Vec3, quick};

/// A quadrilateral gains at most one corner from each of four cuts.
type Polygon = Corners<8>;

/// The contact along `normal` of `incident` with the reference box, which spans `-half` to `half`.
///
/// A face that overhangs by less than `skin` is left whole, so that stacked boxes keep their four corners.
pub(super) fn patch(incident: &Cuboid, half: Vec3, normal: Vec3, skin: Fx, margin: Fx) -> Manifold {
    let up = greatest_axis(normal.abs());
    let [u, v] = other_axes(up);
    let height = signed(half[up], normal[up]);
    let square_on = normal[up].abs() == Fx::ONE;
    let stretch = if square_on { normal[up] } else { normal[up].recip() };

    let facing = quick::inward(&incident.axes, normal);
    let axis = greatest_axis(facing.abs());
    let mut polygon = Polygon::EMPTY;
    for corner in incident.face(axis, -facing[axis]) {
        let gap = quick::mul(corner[up] - height, stretch);
        polygon.push(Vec3::new(corner[u] - quick::mul(normal[u], gap), corner[v] - quick::mul(normal[v], gap), gap));
    }
    polygon.cut(|corner| corner.x, half[u], skin);
    polygon.cut(|corner| -corner.x, half[u], skin);
    polygon.cut(|corner| corner.y, half[v], skin);
    polygon.cut(|corner| -corner.y, half[v], skin);
    polygon.retain(|_, corner| corner.z <= margin);
    polygon.reduce();

    let mut manifold = Manifold::new(normal);
    for corner in polygon.iter() {
        let mut on_b = Vec3::ZERO;
        (on_b[u], on_b[v], on_b[up]) = (corner.x, corner.y, height);
        manifold.push(quick::add(on_b, quick::times(normal, corner.z)), corner.z);
    }
    manifold
}

impl Polygon {
    /// Cuts away the part where `coordinate` is above `limit` (Sutherland and Hodgman).
    #[inline]
    fn cut(&mut self, coordinate: impl Fn(&Vec3) -> Fx, limit: Fx, skin: Fx) {
        let outer = limit + skin;
        if self.iter().all(|corner| coordinate(corner) <= outer) {
            return;
        }
        let corners = self.take();
        let mut previous = corners[corners.len() - 1];
        for &corner in corners.iter() {
            let kept = coordinate(&corner) <= outer;
            if kept != (coordinate(&previous) <= outer) {
                let (inside, outside) = if kept { (corner, previous) } else { (previous, corner) };
                let room = limit - coordinate(&inside);
                // A corner within the skin of the cut already stands for the crossing.
                if room > Fx::ZERO {
                    let share = room / (coordinate(&outside) - coordinate(&inside));
                    self.push(quick::add(inside, quick::times(quick::sub(outside, inside), share)));
                }
            }
            if kept {
                self.push(corner);
            }
            previous = corner;
        }
    }

    /// Keeps the deepest corner, the one farthest from it, and the two that add the most area.
    #[inline]
    fn reduce(&mut self) {
        if self.len() <= Manifold::CAPACITY {
            return;
        }
        // A slight slope settles which corner of a level patch counts as deepest, so that noise does not.
        let first = self.best(|c| ((c.x / 8192 + c.y / 16384) - c.z).to_bits().into());
        let second = self.best(|c| (c.x - first.x).mul_wide(c.x - first.x) + (c.y - first.y).mul_wide(c.y - first.y));
        let area = |a: Vec3, b: Vec3, c: Vec3| (b.x - a.x).mul_wide(c.y - a.y) - (b.y - a.y).mul_wide(c.x - a.x);
        let third = self.best(|c| area(first, second, c).abs());
        let (a, b) = if area(first, second, third) < 0 { (second, first) } else { (first, second) };
        let fourth = self.best(|c| -area(a, b, c).min(area(b, third, c)).min(area(third, a, c)));
        self.clear();
        for corner in [first, second, third, fourth] {
            if !self.contains(&corner) {
                self.push(corner);
            }
        }
    }

    #[inline]
    fn best(&self, score: impl Fn(Vec3) -> i128) -> Vec3 {
        self.iter().copied().max_by_key(|&corner| score(corner)).unwrap_or_default()
    }
}
