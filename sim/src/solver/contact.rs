//! A manifold's rows, which both solvers read: one along the normal n for each point, and for friction two tangents and a
//! twist about n, at the manifold's centre. For a point at the levers r:
//!
//! ```text
//! C = gap ≥ 0
//! J = [n, r_a × n, −n, −r_b × n]
//! ```
//!
//! J is kept through the tick, and C follows it linearly. It is held in the two bodies' own frames, with the parts for
//! turning divided by the radii of gyration, so it serves until they move apart.

mod build;
mod patch;
#[cfg(test)]
mod tests;

pub(super) use self::patch::{Footprint, Patch};
use crate::constants::{BOUNCE_RATE, BOUNCE_SPEED};
use crate::math::fine::{each, round};
use crate::math::{Fx, Mat3, Vec3, quick};
use crate::object::Definition;
use crate::range::no_longer;
use crate::solver::num::format::{Coefficient, Format, Public, SpeedUnit};
use crate::solver::num::lanes::{ONE, Octet, narrow};
use crate::solver::{Body, Clock};
use crate::state::{Impulses, Reference};

const POINT: u32 = Coefficient::BITS;
/// The largest coefficient.
const LARGEST: Fx = Fx::from_ratio(255, 32);
/// Metres a second in a substep. With less friction than this, rounding hides whether a contact slides.
const LEAST_GRIP: Fx = Fx::from_ratio(1, 4096);

/// Two conveyors at the greatest speed fit 32 bits with this many for the fraction.
const CONVEYED_BITS: u32 = 21;

/// A contact with points, in this tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactConstraint {
    /// The indices of its carry-over, its Jacobian and its bodies. B has none if it does not move.
    pub contact: u32,
    pub jacobian: u32,
    pub a: u32,
    pub b: Option<u32>,
    pub gaps: [Fx; 4],
    /// The Jacobian's directions in the world's frame.
    pub(super) directions: [[i32; 3]; 3],
    /// Its tangents as the Jacobian has them, its count and its share, so that most passes need not read the Jacobian.
    pub(super) tangents: [[i32; 3]; 2],
    pub count: u8,
    /// One over the metres that iteration may let it yield: in a small island, and in any.
    pub(super) fineness: [u16; 2],
    pub(super) share: i32,
    /// As a [`Coefficient`], which it may be too large for.
    pub(super) friction: i64,
    pub restitution: i32,
    pub(super) rolling: Fx,
    /// How fast conveyors would have A slide over B along each tangent, with [`CONVEYED_BITS`] fraction bits.
    pub(super) conveyed: [i32; 2],
}

/// A cache: all of it follows from the two definitions and `reference`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContactJacobian {
    pub reference: Reference,
    /// Both definitions' stamps in full.
    pub stamps: [u64; 2],
    pub count: u8,
    finishes: [u16; 2],
    fineness: [u16; 2],
    pub spots: [[i8; 3]; 4],
    pub gaps: [Fx; 4],
    /// A's share of an impulse.
    pub share: i32,
    /// In B's frame.
    normal: [i32; 3],
    /// The normal and two tangents, in the frame of the body that they turn with. That is B, unless B rolls on a face of A.
    pub follows_a: bool,
    directions: [[i32; 3]; 3],
    /// The kernel's coefficients for each point, and for the two tangents and the twist. The last of each is part of the
    /// [`Footprint`].
    pub points: [Octet; 4],
    pub friction_rows: [Octet; 3],
}

/// Rounds a number of less than 8 to a coefficient.
#[inline]
pub(super) fn coefficient(value: Fx) -> i32 {
    Coefficient::of(value.clamp(-LARGEST, LARGEST)) as i32
}

/// 8, give or take the rounding of two square roots, is kept within 32 bits.
#[inline]
fn friction(mixed: Fx) -> i64 {
    const ABOUT_EIGHT: Fx = Fx::from_ratio(8_000_001, 1_000_000);
    Coefficient::of(mixed).min(if mixed > ABOUT_EIGHT { i64::MAX } else { i32::MAX.into() })
}

#[inline]
fn coefficients(v: Vec3) -> [i32; 3] {
    [coefficient(v.x), coefficient(v.y), coefficient(v.z)]
}

#[inline]
pub(super) fn row(on_a: Vec3, on_b: Vec3) -> Octet {
    let ([a, b, c], [d, e, f]) = (coefficients(on_a), coefficients(on_b));
    [a, b, c, d, e, f, 0, 0]
}

/// At most 2. A smaller inverse only makes a row converge more slowly.
#[inline]
pub(super) fn inverse(response: i64) -> i32 {
    ((1 << (2 * POINT)) / response.max(i64::from(ONE / 2)) as u64) as i32
}

/// The dot product of coefficients with values.
#[inline]
pub(super) fn project(direction: [i32; 3], values: [i32; 3]) -> i32 {
    let product = |axis: usize| i64::from(direction[axis]) * i64::from(values[axis]);
    narrow(product(0) + product(1) + product(2))
}

/// A kinematic B stands in a contact's rows as its motion at A's centre, with A's reach for a radius of gyration.
#[inline]
pub(super) fn kinematic_speeds(a: &Body, b: &Body) -> [Vec3; 2] {
    let lever = a.centre.position - b.centre.position;
    [b.motion.velocity + b.axes.apply(b.spin).cross(lever), b.spin * a.definition.reach]
}

impl ContactJacobian {
    /// Its constraint in this tick, with the indices left to fill in. Each gap is its own, plus the row's J times the small
    /// way that A has `moved` in B's frame, and turned about its own axes, since. `axes` are those of its directions' frame, if that is turned.
    #[inline(always)]
    pub fn constraint(
        &self,
        [a, b]: [&Definition; 2],
        axes: Option<&Mat3>,
        moved: Vec3,
        turn: Vec3,
    ) -> ContactConstraint {
        let normal = Vec3::from_array(each!(|axis| Coefficient::to_fx(self.normal[axis].into())));
        let linear = quick::dot(normal, moved).to_bits();
        let turn = quick::scale(turn, a.inertia.gyration).to_array();
        let turn = each!(|axis| turn[axis].to_bits() as i32);
        let mut gaps = [Fx::ZERO; 4];
        for ((gap, built), row) in gaps.iter_mut().zip(self.gaps).zip(&self.points).take(self.count.into()) {
            *gap = Fx::from_bits(built.to_bits() + linear + i64::from(project([row[0], row[1], row[2]], turn)));
        }
        let mut directions = self.directions;
        if let Some(rows) = axes.map(quick::rows) {
            let rows = each!(|row| each!(|axis| Coefficient::of(rows[row].to_array()[axis]) as i32));
            directions = each!(|direction| each!(|row| project(rows[row], directions[direction])));
        }
        ContactConstraint {
            contact: 0,
            jacobian: 0,
            a: 0,
            b: None,
            gaps,
            directions,
            tangents: [self.directions[1], self.directions[2]],
            count: self.count,
            fineness: self.fineness,
            share: self.share,
            friction: friction(quick::mul(a.friction_root, b.friction_root)),
            restitution: coefficient(a.restitution.max(b.restitution)),
            rolling: a.rolling_resistance.max(b.rolling_resistance),
            conveyed: [0; 2],
        }
    }
}

impl ContactConstraint {
    /// Takes in the materials and conveyors of two objects with these axes.
    #[inline(never)]
    pub fn meet_surfaces(&mut self, jacobian: &ContactJacobian, pair: [&Definition; 2], axes: [&Mat3; 2]) {
        let [[root, bounce], [other_root, other_bounce]] =
            [0, 1].map(|at| pair[at].coefficients(jacobian.finishes[at]));
        (self.friction, self.restitution) =
            (friction(quick::mul(root, other_root)), coefficient(bounce.max(other_bounce)));
        let [own, other] = [0, 1].map(|at| quick::outward(axes[at], pair[at].surface_velocity()));
        let along = |tangent: [i32; 3]| {
            quick::dot(other - own, Vec3::from_array(tangent.map(|part| Coefficient::to_fx(part.into()))))
        };
        self.conveyed =
            [1, 2].map(|at| round(along(self.directions[at]).to_bits(), Public::BITS - CONVEYED_BITS) as i32);
    }

    /// Whether a conveyor drags on it.
    #[inline]
    pub fn is_conveyed(&self) -> bool {
        self.conveyed != [0; 2] && self.has_friction()
    }

    /// The speed along each tangent that conveyors have friction aim for.
    #[inline]
    pub(super) fn conveyed(&self) -> [Fx; 2] {
        self.conveyed.map(|speed| Fx::from_bits(i64::from(speed) << (Public::BITS - CONVEYED_BITS)))
    }

    #[inline]
    pub fn dynamic_partner(&self, bodies: &[Body]) -> Option<u32> {
        self.b.filter(|&b| bodies[b as usize].dynamic)
    }

    /// From B toward A, in the world's frame.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        Vec3::from_array(self.directions[0].map(|part| Coefficient::to_fx(part.into())))
    }

    /// How fast each of its points is closing at the start of the step.
    pub fn approach(&self, jacobian: &ContactJacobian, bodies: &[Body]) -> [Fx; 4] {
        let speeds = |body: &Body| [body.motion.velocity, quick::scale(body.spin, body.definition.inertia.gyration)];
        let (a, b) = (&bodies[self.a as usize], self.b.map(|b| &bodies[b as usize]));
        let [v_a, w_a] = speeds(a);
        let [v_b, w_b] = b.map_or([Vec3::ZERO; 2], |b| if b.dynamic { speeds(b) } else { kinematic_speeds(a, b) });
        let turning =
            |row: &[i32], w: Vec3| quick::dot(Vec3::from_array(each!(|at| Coefficient::to_fx(row[at].into()))), w);
        let linear = quick::dot(self.normal(), quick::sub(v_b, v_a));
        jacobian.points.each_ref().map(|row| linear + turning(&row[3..], w_b) - turning(&row[..3], w_a))
    }

    /// The least approach at which it bounces, given what it bore in its `last` step.
    pub fn bounce_speed(&self, clock: &Clock, bodies: &[Body], last: &Impulses) -> Fx {
        let push = |body: u32| quick::dot(self.normal(), bodies[body as usize].push);
        let (a, b) = (push(self.a), self.b.map_or(Fx::ZERO, push));
        // Either body may be held by something else, and then only the other's forces close the gap.
        let forced = a.abs().max(b.abs()).max((a - b).abs());
        BOUNCE_SPEED + (forced + last.pressure()) * clock.rate / BOUNCE_RATE
    }

    /// Whether friction held it, with some to spare, when it bore these impulses.
    #[inline]
    pub fn sticks(&self, impulses: &Impulses) -> bool {
        let force = Vec3::from_array(each!(|axis| Fx::from_bits(i64::from(impulses.friction[axis]) << impulses.shift)));
        let most = impulses.pressure() * Coefficient::to_fx(self.friction);
        most > LEAST_GRIP && no_longer(force, most - most / 16)
    }

    #[inline]
    pub fn has_friction(&self) -> bool {
        self.friction > 0
    }

    /// Rows are fixed for a tick, but a body that moves at v over one that turns at ω meets a surface whose velocity changes
    /// by ω × v a second. Without that a box would creep off a turntable. This is what it adds along each tangent in a
    /// substep, and friction aims for k + ½ times it in substep k.
    #[inline(always)]
    pub(super) fn slip(&self, clock: &Clock, bodies: &[Body], last: &Impulses) -> Option<[Fx; 2]> {
        // A pair that has yet to meet will not keep its velocities.
        let (a, b) = (&bodies[self.a as usize], &bodies[self.b.filter(|_| last.normal != [0; 4])? as usize]);
        (a.turning || b.turning).then(|| self.slip_between(clock, a, b))?
    }

    fn slip_between(&self, clock: &Clock, a: &Body, b: &Body) -> Option<[Fx; 2]> {
        // The contact travels with the smaller body.
        let [rider, carrier] = if a.definition.reach > b.definition.reach { [b, a] } else { [a, b] };
        if !carrier.turning {
            return None;
        }
        let spin = quick::outward(&carrier.axes, carrier.spin);
        // Between two of like size that roll on each other, it travels with neither.
        let rolls = || quick::spread(quick::outward(&rider.axes, rider.spin) - spin) * 4 > quick::spread(spin);
        if self.count <= 2 && b.dynamic && carrier.definition.reach < rider.definition.reach * 2 && rolls() {
            return None;
        }
        let change = quick::cross(spin, quick::sub(a.motion.velocity, b.motion.velocity));
        // v turns too. It is half a substep old, and its value a third of the way through the tick gives the right travel.
        let ahead = clock.tick_seconds / 3 + clock.substep_seconds / 2;
        let change = quick::add(change, quick::cross(quick::times(spin, ahead), change));
        Some([1, 2].map(|at| {
            let tangent = Vec3::from_array(self.directions[at].map(|part| Coefficient::to_fx(part.into())));
            quick::mul(quick::dot(change, tangent), clock.substep_seconds)
        }))
    }

    /// What to keep of its last impulses, which count in `unit`. Friction's are along each tangent and about the normal.
    #[inline]
    pub(super) fn carry_over(&self, unit: SpeedUnit, normal: [i32; 4], friction: [i32; 3], total: i32) -> Impulses {
        let ([first, second], [along, across, twist]) = (self.tangents, friction);
        let friction = each!(|axis| project([first[axis], second[axis], 0], [along, across, 0]));
        Impulses { shift: unit.0 as u8, normal, friction, twist, total, ..Impulses::default() }
    }
}
