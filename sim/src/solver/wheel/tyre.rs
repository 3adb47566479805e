//! How a tyre grips. Its impulse x along the way that it rolls, and y across that, lie within a circle of μ times its load N.
//!
//! The wheel has no inertia, so x is within the brake's impulse of the drive's, for as far as the circle allows.
//!
//! | The wheel | Its impulse |
//! |---|---|
//! | Is held by its brake | Is Coulomb's: it holds the tread still, or opposes its slip |
//! | Rolls | Has x at that bound. y = −μ N v_y / (α v_x), which reaches the circle at the slip angle α, and at rest holds |
//! | Spins | Has x on the circle, less what y takes of [`SIDE_GRIP`] |

use super::WheelRow;
use crate::constants::{MAX_WHEEL_IMPULSE, PEAK_SLIP_ANGLE, SIDE_GRIP};
use crate::math::quick::{self, mul};
use crate::math::{Fx, Vec3};

#[derive(Clone, Copy, Debug)]
pub(in crate::solver) struct Tyre {
    friction: Fx,
    /// In a substep.
    drive: Fx,
    brake: Fx,
    /// Rolling resistance, which brakes with this share of the load.
    rolling: Fx,
    /// The response of the row across, and an impulse for each unit of slip that oversteps along neither row.
    across: Fx,
    step: Fx,
}

/// What a circle of this radius leaves for one part of an impulse, beside the other.
#[inline]
fn room(radius: Fx, other: Fx) -> Fx {
    mul(quick::sqrt(radius - other.abs()), quick::sqrt(radius + other.abs()))
}

impl Tyre {
    #[inline]
    pub(super) fn new(friction: Fx, [drive, brake]: [Fx; 2], rolling: Fx, [_, along, across]: &[WheelRow; 3]) -> Self {
        // The two rows' coupling is at most the mean of what turning adds to their responses.
        let coupling = mul(along.response + across.response, Fx::HALF) - Fx::ONE;
        let step = quick::inverse(along.response.max(across.response) + mul(coupling, Fx::HALF));
        Self { friction, drive, brake, rolling, across: across.response, step }
    }

    /// The radius of its circle.
    #[inline]
    pub fn limit(&self, load: Fx) -> Fx {
        (self.friction * load).min(MAX_WHEEL_IMPULSE)
    }

    /// The least and the most x that the drive and the brake allow.
    #[inline]
    pub fn span(&self, load: Fx) -> [Fx; 2] {
        let brake = self.brake + mul(self.rolling, load);
        [self.drive - brake, self.drive + brake]
    }

    /// The speed across at which a wheel that rolls at this speed reaches its circle.
    #[inline]
    pub fn peak_slip(rolling: Fx) -> Fx {
        mul(rolling.abs(), PEAK_SLIP_ANGLE)
    }

    /// One step from its `last` impulses, at which its rows have these `speeds`. It also tells how much of a change in y is
    /// the rest of the vehicle's to answer, and not the tyre's own give.
    #[inline]
    pub fn grip(&self, load: Fx, last: [Fx; 2], speeds: [Fx; 2]) -> ([Fx; 2], Fx) {
        let (limit, [low, high]) = (self.limit(load), self.span(load));
        if limit <= Fx::ZERO {
            return ([Fx::ZERO; 2], Fx::ZERO);
        }
        let mut x = low;
        if low != high {
            let mut held =
                Vec3::new(last[0] - mul(speeds[0], self.step), last[1] - mul(speeds[1], self.step), Fx::ZERO);
            if quick::spread(held) > limit {
                let direction = quick::unit(held).unwrap_or_default();
                held = quick::times(direction, quick::dot(direction, held).min(limit));
            }
            if (low..=high).contains(&held.x) {
                return ([held.x, held.y], Fx::ONE);
            }
            x = held.x.clamp(low, high);
        }
        let firm = mul(self.across, limit);
        let per_whole = quick::inverse(firm + Self::peak_slip(speeds[0]));
        let kept = mul(firm, per_whole);
        let (x, y) = (x.clamp(-limit, limit), mul(last[1], kept) - mul(speeds[1], mul(limit, per_whole)));
        if x.abs() + y.abs() <= limit {
            return ([x, y], kept);
        }
        let side = room(limit, x).max(mul(limit, SIDE_GRIP));
        let y = y.clamp(-side, side);
        let most = room(limit, y);
        ([x.clamp(-most, most), y], kept)
    }

    /// Bounds on x and on y, for a solver that takes each alone. They meet the circle where [`Self::grip`] would go.
    pub fn bounds(&self, load: Fx, last: [Fx; 2], speeds: [Fx; 2]) -> [[Fx; 2]; 2] {
        let (limit, ([x, y], _)) = (self.limit(load), self.grip(load, last, speeds));
        let [along, across] = [room(limit, y), room(limit, x)];
        [self.span(load).map(|end| end.clamp(-along, along)), [-across, across]]
    }
}
