//! A wheel's second constraint, against a lighter body in its way. It is a rigid contact without friction, along the ground, and
//! pushes no harder than the wheel could without climbing.

use super::{Mounted, Tyre, WheelConstraint, WheelOutcome, rest_on, rows_at};
use crate::constants::{CHOCK_FIRMNESS, MAX_WHEEL_IMPULSE};
use crate::math::{Fx, quick};
use crate::narrowphase::Chock;
use crate::object::Mount;
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock};

impl WheelConstraint {
    /// The chock is marked with its body.
    pub fn against(clock: &Clock, bodies: &[Body], mounted: Mounted, chock: &Chock<Option<u32>>) -> Option<Self> {
        let Mounted { axes, mount: Mount { wheel, position }, last, .. } = mounted;
        let (a, b, foothold) = (&bodies[mounted.body as usize], &bodies[chock.met.mark? as usize], chock.met.foothold);
        let (share, compression) =
            (a.share_with(b).max(Fx::EPSILON), foothold.compression.clamp(Fx::ZERO, wheel.travel));
        let touch = quick::outward(axes, foothold.normal * -wheel.radius) + axes.y * compression;
        let (lever, normal) = (quick::outward(&a.axes, *position) + touch, quick::outward(axes, chock.level));
        let [along, across] = quick::tangents(normal);
        let mut rows = rows_at(a, lever, [normal, along, across], share);
        rest_on(&mut rows, clock, [a, b], lever, share);

        let borne = Scaled::of(last.map_or(Fx::ZERO, |last| last.forces[0])) * Scaled::of(a.mass);
        let load = (Scaled::of(wheel.stiffness) * Scaled::of(compression)).max(borne);
        let depth = (chock.overlap * clock.rate).clamp(-MAX_WHEEL_IMPULSE, MAX_WHEEL_IMPULSE);
        Some(Self {
            state: mounted.state,
            a: mounted.body,
            b: chock.met.mark,
            share,
            firmness: Scaled::of(CHOCK_FIRMNESS),
            springiness: Fx::ZERO,
            most: (load * clock.substep / a.reduced_mass(b)).times(chock.tangent).min(MAX_WHEEL_IMPULSE),
            cosine: Fx::ONE,
            stop: MAX_WHEEL_IMPULSE * 4,
            tyre: Tyre::new(Fx::ZERO, [Fx::ZERO; 2], Fx::ZERO, &rows),
            outcome: WheelOutcome { depth, ..WheelOutcome::default() },
            rows,
        })
    }
}
