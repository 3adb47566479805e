//! Line segments: a capsule's spine or a box's edge. A place on one is its distance from the centre.

use super::manifold::Manifold;
use super::tolerance::NOISE;
use crate::math::{Fx, Vec3, quick};

/// Below this sine, 2^-20, two directions are parallel.
pub(super) const PARALLEL: Fx = Fx::from_bits(1 << 12);

#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub centre: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    pub half_length: Fx,
}

impl Segment {
    #[inline]
    pub fn at(&self, place: Fx) -> Vec3 {
        self.centre + quick::times(self.direction, place)
    }

    #[inline]
    pub fn ends(&self) -> [Fx; 2] {
        [-self.half_length, self.half_length]
    }

    #[inline]
    pub fn nearest_to_point(&self, point: Vec3) -> Fx {
        quick::dot(self.direction, point - self.centre).clamp(-self.half_length, self.half_length)
    }

    /// The place nearest to another segment.
    pub fn nearest_to_segment(&self, other: &Self) -> Fx {
        // Take the nearest place between the two whole lines, then clamp to each segment in turn.
        let across = quick::cross(self.direction, other.direction);
        let way = quick::dot_wide(quick::cross(other.direction, self.centre - other.centre), across);
        let start = self.at(self.nearest_to_line(way, quick::dot_wide(across, across)));
        self.nearest_to_point(other.at(other.nearest_to_point(start)))
    }

    /// The same, for the spine of a capsule in its own frame.
    #[inline(always)]
    pub fn nearest_to_upright(&self, half_length: Fx) -> Fx {
        let (centre, along) = (self.centre, self.direction);
        let way = -centre.x.mul_wide(along.x) - centre.z.mul_wide(along.z);
        let place = self.nearest_to_line(way, along.x.mul_wide(along.x) + along.z.mul_wide(along.z));
        let height = (centre.y + quick::mul(along.y, place)).clamp(-half_length, half_length);
        self.nearest_to_point(Vec3 { y: height, ..Vec3::ZERO })
    }

    /// The place `way / square`, where `square` is the squared sine of its angle with some line.
    #[inline(always)]
    fn nearest_to_line(&self, way: i128, square: i128) -> Fx {
        if square <= PARALLEL.mul_wide(PARALLEL) {
            return Fx::ZERO;
        }
        // The divisor keeps 32 bits, which the CPU can divide by.
        let dropped = square.ilog2().saturating_sub(31);
        let (size, square) =
            (way.unsigned_abs() << (32 - dropped.min(32)) >> dropped.saturating_sub(32), square >> dropped);
        let most = self.half_length.mul_wide(Fx::from_bits(square as i64)).unsigned_abs();
        let place = match u64::try_from(size.min(most)) {
            Ok(size) => size / square as u64,
            Err(_) => (size.min(most) / square as u128) as u64,
        };
        Fx::from_bits(if way < 0 { -(place as i64) } else { place as i64 })
    }

    /// The place nearest to the box that spans `-half` to `half`.
    pub fn nearest_to_box(&self, half: Vec3) -> Fx {
        // The squared distance has a rising slope that is linear between the places where the segment crosses a face's
        // plane. Narrow the range at each crossing, and the slope's zero is then one interpolation away.
        let probe = |place| {
            let point = self.at(place);
            (place, point, quick::dot(self.direction, beyond_box(point, half)))
        };
        let [mut low, mut high] = self.ends().map(probe);
        if low.2 >= Fx::ZERO {
            return low.0;
        } else if high.2 <= Fx::ZERO {
            return high.0;
        }
        for axis in 0..3 {
            for plane in [-half[axis], half[axis]] {
                if (low.1[axis] < plane) != (high.1[axis] < plane) {
                    let crossing = probe(self.crossing(axis, plane).clamp(low.0, high.0));
                    *(if crossing.2 < Fx::ZERO { &mut low } else { &mut high }) = crossing;
                }
            }
        }
        low.0 + (high.0 - low.0) * (low.2 / (low.2 - high.2))
    }

    #[inline]
    fn crossing(&self, axis: usize, plane: Fx) -> Fx {
        (plane - self.centre[axis]) / self.direction[axis]
    }

    /// Shortens `span`, as far as it can, to where the coordinate on `axis` is from `least` to `most`.
    pub fn trim(&self, span: [Fx; 2], axis: usize, least: Fx, most: Fx) -> [Fx; 2] {
        span.map(|place| {
            let coordinate = self.centre[axis] + quick::mul(self.direction[axis], place);
            let limit = coordinate.clamp(least, most);
            if (limit - coordinate).abs() <= NOISE { place } else { self.crossing(axis, limit).clamp(span[0], span[1]) }
        })
    }

    /// The contact of the capsule around this segment: at both ends of `span`, so that it can lie still, and at the
    /// `nearest` place if that is deeper than both. `gap_at` measures the gap for a point of the segment.
    pub fn contact(
        &self,
        radius: Fx,
        normal: Vec3,
        nearest: Fx,
        span: [Fx; 2],
        margin: Fx,
        gap_at: impl Fn(Vec3) -> Fx,
    ) -> Manifold {
        let mut manifold = Manifold::new(normal);
        let to_surface = quick::times(normal, radius);
        // Past 30°, the point under the higher end is well inside the capsule.
        let lying = quick::dot(self.direction, normal).abs() < Fx::HALF;
        if lying && span[1] - span[0] > radius / 16 {
            for point in span.map(|place| self.at(place)) {
                let gap = gap_at(point);
                if gap <= margin {
                    manifold.push(point - to_surface, gap);
                }
            }
        }
        let point = self.at(nearest);
        let gap = gap_at(point);
        if gap <= margin && gap + NOISE < manifold.least_gap() {
            manifold.push(point - to_surface, gap);
        }
        manifold
    }
}

/// The offset to `point` from the nearest point of the solid box that spans `-half` to `half`.
#[inline]
pub(super) fn beyond_box(point: Vec3, half: Vec3) -> Vec3 {
    point - point.min(half).max(-half)
}

/// Whether `offset` is longer than `limit`, without taking a root.
#[inline]
pub(super) fn exceeds(offset: Vec3, limit: Fx) -> bool {
    offset.length_squared_wide() > limit.mul_wide(limit).unsigned_abs()
}
