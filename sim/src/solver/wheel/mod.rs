//! A wheel's rows, which both solvers read: one along the ground's normal n, and two for its [`Tyre`].
//!
//! The wheel has no mass, so the rows join the vehicle straight to the ground, at the point where the tyre touches. With d the
//! direction of a row and r the levers, J = [d, r_a × d, −d, −r_b × d]. As for a contact, J is kept through the step, and an
//! impulse counts as the change that it makes to the pair's relative velocity.
//!
//! The strut leans from n by an angle θ. So along n its spring is compressed by x = compression · cos θ, and has the stiffness
//! and damping k / cos² θ and c / cos² θ. A substep h that ends at the speed u takes it by the backward Euler method:
//!
//! ```text
//! λ = h k (x − h u) + c (x − h u − max(x, 0)) = γ (target − u) ≥ 0        γ = h (h k + c)
//! ```
//!
//! At the end of its travel it meets a stop, which is a contact.

mod chock;
mod spin;
mod tyre;

pub(crate) use self::spin::turn_wheel;
pub(super) use self::tyre::Tyre;
use super::num::scaled::Scaled;
use super::{Body, Clock};
use crate::constants::{MAX_WHEEL_IMPULSE, WHEEL_LEVERAGE, WHEEL_PUSH_OUT, WHEEL_SLOP_DIVISOR};
use crate::math::quick::{self, mul};
use crate::math::{Fx, Mat3, Vec3};
use crate::narrowphase::Foothold;
use crate::object::{Controls, Mount};
use crate::range::clamp_each;
use crate::state::WheelState;

/// One direction at the point where a tyre touches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WheelRow {
    /// In the world.
    pub direction: Vec3,
    /// For the vehicle and a dynamic ground: r × d in the body's own axes, over its radii of gyration.
    pub turning: [Vec3; 2],
    /// The speed that the row has besides, from ground that nothing pushes, and what each substep adds to that.
    pub carried: Fx,
    pub carried_step: Fx,
    /// The speed that a unit impulse gives it.
    pub response: Fx,
}

/// A wheel that is on the ground in this step, or may come to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WheelConstraint {
    /// The indices of its carry-over, its vehicle, and its ground if that is dynamic.
    pub state: u32,
    pub a: u32,
    pub b: Option<u32>,
    /// Along the normal, the way that it rolls, and across that.
    pub(super) rows: [WheelRow; 3],
    /// The vehicle's share of an impulse.
    pub(super) share: Fx,
    /// γ over the pair's reduced mass, and h² k / γ.
    pub(super) firmness: Scaled,
    springiness: Fx,
    /// The most impulse along the normal.
    pub(super) most: Fx,
    cosine: Fx,
    /// The x of its stop, as the speed that covers that in a substep.
    pub(super) stop: Fx,
    pub(super) tyre: Tyre,
    /// What it starts from, until the solve gives it its result.
    pub(super) outcome: WheelOutcome,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WheelOutcome {
    /// x, as the speed that covers that in a substep.
    pub depth: Fx,
    /// In the last substep: each row's impulse, and the speeds of the tyre's two.
    pub impulses: [Fx; 3],
    pub speeds: [Fx; 2],
}

/// A wheel at the start of a step.
#[derive(Clone, Copy)]
pub(crate) struct Mounted<'a> {
    /// Its vehicle's index, and own axes.
    pub body: u32,
    pub axes: &'a Mat3,
    pub mount: &'a Mount,
    /// The way that it rolls, in those axes.
    pub heading: Vec3,
    pub controls: &'a Controls,
    /// The index of its carry-over, and that as the last step left it, if there was one.
    pub state: u32,
    pub last: Option<&'a WheelState>,
}

/// What a tyre finds where it touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    /// Its object's index, if that moves.
    pub body: Option<u32>,
    pub friction: Fx,
    pub rolling_resistance: Fx,
    /// In the world, besides that of its object.
    pub velocity: Vec3,
}

/// The compression that a wheel starts the step with, and the normal of the plane that it rolls on, in its vehicle's axes.
///
/// That is the ground's own plane, if the wheel was on it. Where the ground bends or steps, the plane is tilted to lead from
/// where the wheel was to where it will be. So the vehicle pays for compressing its spring, and the damper feels a kerb.
/// If no tilt is enough, the wheel stays sunk for now.
#[inline]
fn slope(
    clock: &Clock,
    Foothold { ahead, compression, normal, steepest, .. }: &Foothold,
    radius: Fx,
    last: Option<&WheelState>,
) -> (Fx, Vec3) {
    let gradient = quick::times(*normal, quick::inverse(normal.y));
    let start = *compression + quick::dot(gradient, *ahead);
    let was =
        last.map_or(start, |last| if last.compression > Fx::ZERO { last.compression } else { start.min(Fx::ZERO) });
    if (start - was).abs() * WHEEL_SLOP_DIVISOR <= radius {
        return (start, *normal);
    }
    let (slop, way) = (radius / WHEEL_SLOP_DIVISOR, quick::unit(*ahead).unwrap_or_default());
    let (step, run, crawl) = (start - was, quick::dot(way, *ahead), WHEEL_PUSH_OUT * clock.tick_seconds);
    // A steep tilt would turn a slow vehicle back within the step, and then drive it.
    let tilt = ((step.abs() - slop) / run).min(run / crawl);
    let tilted = gradient - way * (tilt * step.signum());
    let normal = quick::unit(tilted).unwrap_or(*normal);
    let normal = if normal.y < *steepest {
        let level = quick::unit(Vec3 { y: Fx::ZERO, ..tilted }).unwrap_or_default();
        level * (Fx::ONE - *steepest * *steepest).sqrt() + Vec3::Y * *steepest
    } else {
        normal
    };
    let unpaid = (crawl - run).max(Fx::ZERO);
    ((*compression + normal.dot(*ahead) / normal.y).min(was + slop + unpaid), normal)
}

#[inline]
fn turning(body: &Body, lever: Vec3, direction: Vec3) -> Vec3 {
    let moment = quick::inward(&body.axes, quick::cross(lever, direction));
    clamp_each(quick::scale(moment, body.definition.inertia.inverse_gyration), WHEEL_LEVERAGE)
}

/// The vehicle's part of three rows.
#[inline]
fn rows_at(a: &Body, lever: Vec3, directions: [Vec3; 3], share: Fx) -> [WheelRow; 3] {
    let mut rows = [WheelRow::default(); 3];
    for (row, direction) in rows.iter_mut().zip(directions) {
        let own = turning(a, lever, direction);
        let response = Fx::ONE + mul(share, quick::dot(own, own));
        (row.direction, row.turning[0], row.response) = (direction, own, response);
    }
    rows
}

impl WheelConstraint {
    pub fn new(clock: &Clock, bodies: &[Body], mounted: Mounted, foothold: &Foothold, surface: &Surface) -> Self {
        let Mounted { axes, mount: Mount { wheel, position }, heading, controls, last, .. } = mounted;
        let (a, ground) = (&bodies[mounted.body as usize], surface.body.map(|b| &bodies[b as usize]));
        let partner = ground.filter(|ground| ground.dynamic);
        let share = partner.map_or(Fx::ONE, |b| a.share_with(b).max(Fx::EPSILON));
        let mass = partner.map_or(Scaled::of(a.mass), |b| a.reduced_mass(b));

        let (compression, normal) = slope(clock, foothold, wheel.radius, last);
        let axle = Vec3::new(heading.z, Fx::ZERO, -heading.x);
        let along = quick::unit(quick::cross(axle, normal)).unwrap_or(heading);
        let [up, along] = [quick::outward(axes, normal), quick::outward(axes, along)];
        let raised = quick::times(axes.y, compression.clamp(Fx::ZERO, wheel.travel));
        let lever = quick::sub(quick::add(quick::outward(&a.axes, *position), raised), quick::times(up, wheel.radius));
        let mut rows = rows_at(a, lever, [up, along, quick::cross(up, along)], share);
        ground.inspect(|b| rest_on(&mut rows, clock, [a, b], lever, share));
        if surface.velocity != Vec3::ZERO {
            rows[1..].iter_mut().for_each(|row| row.carried -= quick::dot(row.direction, surface.velocity));
        }

        let (cosine, per_mass) = (normal.y, clock.substep / mass);
        let spring = clock.substep * Scaled::of(wheel.stiffness);
        let whole = spring + Scaled::of(wheel.damping);
        let per_torque = per_mass / Scaled::of(wheel.radius);
        let [drive, brake] = [if wheel.driven { controls.torque } else { Fx::ZERO }, controls.brake]
            .map(|torque| per_torque.times(torque).clamp(-MAX_WHEEL_IMPULSE, MAX_WHEEL_IMPULSE));
        let rolling = a.definition.rolling_resistance.max(surface.rolling_resistance);
        let per_force = if partner.is_some() { clock.substep_seconds / share } else { clock.substep_seconds };
        let forces = last.map_or([Fx::ZERO; 3], |last| last.forces);
        Self {
            state: mounted.state,
            a: mounted.body,
            b: surface.body.filter(|_| partner.is_some()),
            share,
            firmness: whole * per_mass / Scaled::of(cosine).squared(),
            springiness: (spring / whole).times(Fx::ONE),
            most: MAX_WHEEL_IMPULSE,
            cosine,
            stop: mul(wheel.travel, cosine) * clock.rate,
            tyre: Tyre::new(wheel.grip * surface.friction, [drive, brake], rolling, &rows),
            outcome: WheelOutcome {
                depth: mul(compression, cosine) * clock.rate,
                impulses: forces.map(|force| (force * per_force).clamp(-MAX_WHEEL_IMPULSE, MAX_WHEEL_IMPULSE)),
                speeds: [Fx::ZERO; 2],
            },
            rows,
        }
    }

    /// The speed along the normal at which its spring would not push, at this depth.
    #[inline]
    pub(super) fn spring_target(&self, depth: Fx) -> Fx {
        if depth > Fx::ZERO { mul(depth, self.springiness) } else { depth }
    }

    /// After the solve.
    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.outcome.impulses[0] > Fx::ZERO
    }

    /// After the solve: notes what it came to, apart from how it turned.
    #[inline]
    pub fn carry_over(&self, clock: &Clock, travel: Fx, state: &mut WheelState) {
        let depth = mul(self.outcome.depth, clock.substep_seconds);
        state.compression = mul(depth, quick::inverse(self.cosine)).clamp(Fx::ZERO, travel);
        let per_impulse = self.share * clock.rate;
        (state.normal, state.forces) = (self.rows[0].direction, self.outcome.impulses.map(|it| mul(it, per_impulse)));
    }
}

/// Adds the part of a ground `b` that moves. `lever` is the vehicle's, and `share` its share of an impulse.
fn rest_on(rows: &mut [WheelRow; 3], clock: &Clock, [a, b]: [&Body; 2], lever: Vec3, share: Fx) {
    let (lever, spin) = (a.centre.position - b.centre.position + lever, quick::outward(&b.axes, b.spin));
    // As for a contact: what moves over a turning body meets a surface whose velocity changes.
    let change = spin.cross(a.motion.velocity - b.motion.velocity) * clock.substep_seconds;
    let carries = b.definition.reach >= a.definition.reach;
    for (at, row) in rows.iter_mut().enumerate() {
        if at > 0 && carries {
            row.carried_step = -row.direction.dot(change);
            row.carried = row.carried_step / 2;
        }
        if b.dynamic {
            row.turning[1] = turning(b, lever, row.direction);
            row.response += (Fx::ONE - share) * row.turning[1].dot(row.turning[1]);
        } else {
            row.carried -= row.direction.dot(b.motion.velocity + spin.cross(lever));
        }
    }
}
