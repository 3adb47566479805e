//! Up to four points of the difference A − B, and the part of their hull that is nearest to the origin.
//!
//! Directions come from exact cross products, never from subtracting nearly equal points, so they are as good for a
//! millimetre's gap beside a 20 km edge as for any other.

use super::axis::greatest_axis;
use super::placed::{Placed, dot_wide};
use crate::math::{Fx, Vec3, quick};

/// A point of the difference of two cores.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub at: Vec3,
    /// The point of A that it came from.
    pub on_a: Vec3,
}

impl Corner {
    /// The point that is lowest along the unit vector `normal`.
    #[inline]
    pub fn lowest(a: &Placed, b: &Placed, normal: Vec3) -> Self {
        let on_a = a.support(-normal);
        Self { at: on_a - b.support(normal), on_a }
    }
}

#[derive(Default)]
pub(super) struct Simplex {
    corners: [Corner; 4],
    len: usize,
}

/// The corners that hold the nearest point, as bits, and the unit vector and distance to it from the origin.
#[derive(Clone, Copy)]
struct Nearest {
    kept: u8,
    normal: Vec3,
    distance: Fx,
}

impl Simplex {
    #[inline]
    pub fn corners(&self) -> &[Corner] {
        &self.corners[..self.len]
    }

    #[inline]
    pub fn push(&mut self, corner: Corner) {
        self.corners[self.len] = corner;
        self.len += 1;
    }

    /// Adds a corner that is nearer than the rest along the last direction, and keeps only those that hold the nearest
    /// point. Gives the direction and distance to that point, or `None` if the simplex surrounds the origin.
    pub fn advance(&mut self, corner: Corner) -> Option<(Vec3, Fx)> {
        self.push(corner);
        let nearest = match self.len {
            1 => self.point(0),
            2 => self.segment(0, 1),
            3 => self.triangle(0, 1, 2),
            _ => self.tetrahedron()?,
        };
        for index in 0..core::mem::take(&mut self.len) {
            if nearest.kept >> index & 1 == 1 {
                self.push(self.corners[index]);
            }
        }
        Some((nearest.normal, nearest.distance))
    }

    fn toward(&self, kept: u8, direction: Vec3) -> Nearest {
        let normal = quick::unit(direction).unwrap_or(Vec3::ZERO);
        Nearest { kept, normal, distance: quick::dot(normal, self.corners[kept.trailing_zeros() as usize].at) }
    }

    fn point(&self, index: usize) -> Nearest {
        self.toward(1 << index, self.corners[index].at)
    }

    fn segment(&self, old: usize, new: usize) -> Nearest {
        let (a, b) = (self.corners[old].at, self.corners[new].at);
        let along = b - a;
        if dot_wide(b, along) <= 0 {
            self.point(new)
        } else if dot_wide(a, along) >= 0 {
            self.point(old)
        } else {
            self.toward(1 << old | 1 << new, across(along, across(a, b)))
        }
    }

    /// The nearest point is known not to be on the edge between the two older corners.
    fn triangle(&self, first: usize, second: usize, new: usize) -> Nearest {
        let [a, b, c] = [first, second, new].map(|index| self.corners[index].at);
        let normal = across(b - a, c - a);
        let outside = |from: Vec3, to: Vec3| dot_wide(across(from, to), normal) <= 0;
        match (outside(c, a), outside(b, c)) {
            (true, true) => nearer(self.segment(first, new), self.segment(second, new)),
            (true, false) => self.segment(first, new),
            (false, true) => self.segment(second, new),
            (false, false) => {
                self.toward(1 << first | 1 << second | 1 << new, if dot_wide(normal, c) < 0 { -normal } else { normal })
            }
        }
    }

    fn tetrahedron(&self) -> Option<Nearest> {
        let apex = self.corners[3].at;
        let edges = [0, 1, 2].map(|index| self.corners[index].at - apex);
        let facing = [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().filter(|&(first, second, opposite)| {
            let normal = across(edges[first], edges[second]);
            dot_wide(normal, apex).signum() * dot_wide(normal, edges[opposite]).signum() > 0
        });
        facing.map(|(first, second, _)| self.triangle(first, second, 3)).reduce(nearer)
    }
}

#[inline]
fn nearer(one: Nearest, other: Nearest) -> Nearest {
    if other.distance < one.distance { other } else { one }
}

/// The point of A that corresponds to `target`, a point within up to three `corners`.
pub(super) fn witness(corners: &[Corner], target: Vec3) -> Vec3 {
    let weights = match corners {
        [a, b] => [-dot_wide(target - b.at, b.at - a.at), dot_wide(target - a.at, b.at - a.at), 0],
        [a, b, c] => {
            let normal = across(b.at - a.at, c.at - a.at);
            let axis = greatest_axis(normal.abs());
            let area = |from: &Corner, to: &Corner| {
                cross_wide(from.at - target, to.at - target)[axis] * i128::from(normal[axis].to_bits().signum())
            };
            [area(b, c), area(c, a), area(a, b)]
        }
        _ => return corners[0].on_a,
    };
    let weights = weights.map(|weight| weight.max(0) >> 2);
    let total: i128 = weights.iter().sum();
    let shift = 66_u32.saturating_sub(total.leading_zeros());
    let share = |weight: i128| Fx::from_ratio((weight >> shift) as i64, (total >> shift) as i64);
    let first = corners[0].on_a;
    corners.iter().zip(weights).skip(1).fold(first, |sum, (corner, weight)| sum + (corner.on_a - first) * share(weight))
}

#[inline]
fn cross_wide(a: Vec3, b: Vec3) -> [i128; 3] {
    let part = |p: Fx, q: Fx, r: Fx, s: Fx| p.mul_wide(q).wrapping_sub(r.mul_wide(s));
    [part(a.y, b.z, a.z, b.y), part(a.z, b.x, a.x, b.z), part(a.x, b.y, a.y, b.x)]
}

/// The direction of the cross product, at whatever scale holds it in 52 bits. Zero only if the two are parallel.
#[inline]
pub(super) fn across(a: Vec3, b: Vec3) -> Vec3 {
    let parts = cross_wide(a, b);
    let size = parts[0].unsigned_abs() | parts[1].unsigned_abs() | parts[2].unsigned_abs();
    let shift = 76_u32.saturating_sub(size.leading_zeros());
    Vec3::from_array(parts.map(|part| Fx::from_bits((part >> shift) as i64)))
}

/// Two unit vectors that make a right-handed frame with the unit vector `normal`.
#[inline]
pub(super) fn tangents(normal: Vec3) -> [Vec3; 2] {
    let first = if normal.z.abs() > Fx::ONE - Fx::HALF / 2 {
        Vec3::new(normal.z, Fx::ZERO, -normal.x)
    } else {
        Vec3::new(normal.y, -normal.x, Fx::ZERO)
    };
    let first = first.normalize().unwrap_or(Vec3::X);
    [first, normal.cross(first)]
}
