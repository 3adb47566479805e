//! The surfaces that a move has met, and the nearest motion that goes into none of them.

use super::SLIDES;
use crate::math::{Fx, Vec3};

/// A deflected move leaves each plane by its length over this, so that rounding cannot make it meet the plane again.
pub(super) const CLEARANCE: i32 = 1 << 14;
/// The squared sine of the angle under which two planes are too near parallel to have a crease.
const PARALLEL: Fx = Fx::from_ratio(1, 10_000);

#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    pub normal: Vec3,
    /// How fast it moves along its normal.
    pub speed: Fx,
}

#[derive(Default)]
pub(super) struct Planes {
    all: [Plane; SLIDES],
    count: usize,
}

impl Planes {
    pub fn add(&mut self, plane: Plane) {
        if let Some(slot) = self.all.get_mut(self.count) {
            *slot = plane;
            self.count += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// What remains of a move.
    pub fn deflect(&self, travel: Vec3) -> Vec3 {
        let clearance = travel.length() / CLEARANCE;
        if self.nearest(travel, |_| Fx::ZERO) == Vec3::ZERO { Vec3::ZERO } else { self.nearest(travel, |_| clearance) }
    }

    /// What remains of a velocity. A plane that draws back can be followed.
    pub fn limit(&self, velocity: Vec3) -> Vec3 {
        self.nearest(velocity, |plane| plane.speed.min(Fx::ZERO))
    }

    /// The vector nearest to `wanted` whose part along each normal is at least `least`: it is `wanted` itself, or lies
    /// in one plane, or along the crease of two, or else is zero.
    fn nearest(&self, wanted: Vec3, least: impl Fn(&Plane) -> Fx) -> Vec3 {
        let (planes, slack) = (&self.all[..self.count], wanted.length() * 3 / CLEARANCE);
        let lack = |plane: &Plane, vector: Vec3| least(plane) - vector.dot(plane.normal);
        if planes.iter().all(|plane| lack(plane, wanted) <= Fx::ZERO) {
            return wanted;
        }
        let blocking = planes.iter().filter(|plane| lack(plane, wanted) > Fx::ZERO);
        let faces = blocking.map(|plane| wanted + plane.normal * lack(plane, wanted));
        let pairs = planes.iter().enumerate().flat_map(|(at, one)| planes[..at].iter().map(move |other| (one, other)));
        let creases = pairs.filter_map(|(one, other)| {
            let (cosine, lacks) = (one.normal.dot(other.normal), [lack(one, wanted), lack(other, wanted)]);
            let (a, b, sine_squared) =
                (lacks[0] - cosine * lacks[1], lacks[1] - cosine * lacks[0], Fx::ONE - cosine * cosine);
            (sine_squared > PARALLEL && a.min(b) >= Fx::ZERO)
                .then(|| wanted + one.normal * (a / sine_squared) + other.normal * (b / sine_squared))
        });
        let found = faces.chain(creases).find(|&vector| planes.iter().all(|plane| lack(plane, vector) <= slack));
        found.filter(|vector| vector.length() > slack).unwrap_or(Vec3::ZERO)
    }
}
