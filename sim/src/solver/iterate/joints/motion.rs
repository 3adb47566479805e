//! Jointed bodies in lanes. Their joints are measured again in every substep, so they are moved and turned in each.
//!
//! Contact rows keep the axes that a body had at the start of the tick. So around each sweep of contacts, a jointed
//! body's w is turned into those axes and back. That is a rotation, and changes neither its energy nor its inertia.

use crate::constants::GYROSCOPIC_TURN;
use crate::math::fine::{Rotation, each};
use crate::math::quick;
use crate::math::{Fx, Pose, Quat};
use crate::solver::iterate::bodies::{SPEED_LIMIT, SolverBodies, widen};
use crate::solver::num::format::{Coefficient, Format, Position, PowerOfTwo, Public, SpeedUnit, Unit, Weight, shifted};
use crate::solver::num::lanes::{Eight, LANES, Lanes, ONE, Octet};
use crate::solver::num::real::{Matrix, Quaternion, Vector, add, after, axes, cross, dot, inverse, inward, outward};
use crate::solver::{Body, Clock};

/// Half the most radians that a body may turn about one axis in a substep.
const LARGEST_HALF_TURN: i32 = ONE / 3;
/// A slot's pose: its rotation, then how far it has moved in this tick, wrapping. This is slot 0's.
pub const AT_REST: Octet = [0, 0, 0, ONE, 0, 0, 0, 0];

/// Eight slots in a row.
#[derive(Clone, Copy)]
pub struct Movers<L> {
    first: usize,
    touching: bool,
    /// At the start of the tick, at the start of the substep, and at its end.
    origin: Quaternion<L>,
    rotation: Quaternion<L>,
    next: Quaternion<L>,
    /// Its axes as those at the start of the tick see them.
    turned: Matrix<L>,
    /// A unit of w turns it by twice its stride in a substep, and a unit of v moves it by the last. Each stride is then
    /// multiplied by one of the `powers`.
    strides: [L; 4],
    powers: [L; 2],
    /// See [`Inertia::tumble`](crate::object::Inertia::tumble).
    rates: Vector<L>,
    /// The w that it last moved with. Unlike the present one, that has no contact impulses which its joints are yet to answer.
    spin: Vector<L>,
    /// Half the turn that gyroscopic torque gave w in this substep, and w after that.
    gyroscopic: [Vector<L>; 2],
    /// Above zero in the lanes that went too fast.
    pub fault: L,
}

/// What [`Movers::new`] takes for one lane, unless the body is too thin or too fast.
#[inline]
pub fn stage(clock: &Clock, body: &Body, unit: SpeedUnit) -> Option<[Octet; 2]> {
    let inertia = &body.definition.inertia;
    let inverse = if body.dynamic { inertia.inverse_gyration } else { crate::math::Vec3::splat(Fx::ONE) };
    // A stride is brought up to between 1 and 2, and its power takes that back out.
    let stride = |seconds: Fx| seconds.to_bits().leading_zeros() as i32 - (63 - Public::BITS as i32);
    let turn = quick::times(inverse, clock.substep_seconds * 256);
    let raised = [stride(turn.max_element()), stride(clock.substep_seconds)];
    let power = |raised: i32, bits: u32| {
        let exponent = unit.0 as i32 - Public::BITS as i32 + bits as i32 - raised + PowerOfTwo::BITS as i32;
        (0..31).contains(&exponent).then(|| 1 << exponent)
    };
    let powers = [power(raised[0] + 8 + 1, Coefficient::BITS)?, power(raised[1], Position::BITS)?];
    let coefficient = |value: Fx, raised: i32| {
        shifted(value.to_bits(), raised + Coefficient::BITS as i32 - Public::BITS as i32) as i32
    };
    let ([x, y, z, w], [a, b, c]) = (
        body.centre.rotation.to_array().map(|part| coefficient(part, 0)),
        turn.to_array().map(|part| coefficient(part, raised[0])),
    );
    let [p, q, r] = if body.tumbles { inertia.rates().to_array().map(|rate| coefficient(rate, 0)) } else { [0; 3] };
    (Weight::of(inverse.max_element()) <= i64::from(i32::MAX)).then_some([
        [x, y, z, w, a, b, c, coefficient(clock.substep_seconds, raised[1])],
        [powers[0], powers[1], p, q, r, 0, 0, 0],
    ])
}

#[inline(always)]
fn load<L: Eight>(token: L::Token, octets: &[Octet]) -> [L; LANES] {
    let mut loaded = [L::splat(token, 0); LANES];
    for (lanes, octet) in loaded.iter_mut().zip(&octets[..LANES]) {
        *lanes = L::load(token, octet);
    }
    loaded
}

#[inline(always)]
fn store<L: Eight>(values: [L; LANES], octets: &mut [Octet]) {
    for (octet, lanes) in octets[..LANES].iter_mut().zip(values) {
        *octet = lanes.store();
    }
}

#[inline(always)]
fn sum<L: Eight>(mut a: [L; LANES], b: [L; LANES]) -> [L; LANES] {
    for (a, b) in a.iter_mut().zip(b) {
        *a = *a + b;
    }
    a
}

/// The turn by twice `half`, which is an axis times at most 0.58 radians.
#[inline(always)]
fn by_half<L: Lanes>(half: &Vector<L>) -> Quaternion<L> {
    let square = L::narrow(dot(half, half));
    let (mut cosine, mut sine) = (square.constant(ONE / 40_320), square.constant(ONE / 362_880));
    for [even, odd] in [[720, 5040], [24, 120], [2, 6], [1, 1]] {
        cosine = square.constant(ONE / even) - square.times(cosine);
        sine = square.constant(ONE / odd) - square.times(sine);
    }
    [half[0].times(sine), half[1].times(sine), half[2].times(sine), cosine]
}

impl<L: Eight> Movers<L> {
    #[inline(always)]
    pub fn new(
        token: L::Token,
        first: usize,
        touching: bool,
        staged: &[[Octet; LANES]; 2],
        speeds: &[Octet],
        poses: &mut [Octet],
    ) -> Self {
        let speeds = L::transpose(load::<L>(token, &speeds[first..]));
        let [x, y, z, w, a, b, c, d] = L::transpose(load(token, &staged[0]));
        let [turning, moving, p, q, r, zero, ..] = L::transpose(load(token, &staged[1]));
        let (origin, one) = ([x, y, z, w], zero.constant(ONE));
        store(L::transpose([x, y, z, w, zero, zero, zero, zero]), &mut poses[first..]);
        Self {
            first,
            touching,
            origin,
            rotation: origin,
            next: origin,
            turned: [[one, zero, zero], [zero, one, zero], [zero, zero, one]],
            strides: [a, b, c, d],
            powers: [turning, moving],
            rates: [p, q, r],
            spin: [speeds[3], speeds[4], speeds[5]],
            gyroscopic: [[zero; 3]; 2],
            fault: zero,
        }
    }

    #[inline(always)]
    fn half_turn(&self, w: &Vector<L>) -> Vector<L> {
        each!(|axis| w[axis].times(self.strides[axis]).scaled::<PowerOfTwo>(self.powers[0]))
    }

    /// What gyroscopic torque adds to w, if anything. It turns w about a vector that depends on w. That is taken at the middle
    /// of the substep, and the turn is made exactly, by Cayley's formula, so the energy is kept.
    #[inline(always)]
    fn tumble(&mut self) -> Option<Vector<L>> {
        let (w, zero) = (self.spin, self.fault.constant(0));
        let [p, q, r] = each!(|axis| self.rates[axis].size().min(w[axis].size()));
        self.gyroscopic[0] = [zero; 3];
        if !p.max(q).max(r).any_positive() {
            return None;
        }
        let half = self.half_turn(&w);
        let middle = self.half_turn(&add(&w, &cross(&each!(|axis| half[axis].times(self.rates[axis])), &w)));
        let tangent = each!(|axis| middle[axis].times(self.rates[axis]));
        let (first, square) = (cross(&tangent, &w), L::narrow(dot(&tangent, &tangent)));
        let change = add(&first, &cross(&tangent, &first));
        // 1 / (1 + x) is (1 − x) (1 + x²) (1 + x⁴), to within x⁸.
        let (one, fourth) = (square.constant(ONE), square.times(square));
        let share = (one - square).times(one + fourth).times(one + fourth.times(fourth));
        let change = each!(|axis| change[axis].times(share + share));
        self.gyroscopic = [tangent, add(&w, &change)];
        Some(change)
    }

    /// That took the body as free. For one that spins fast, this adds the torque of what its constraints have changed since,
    /// or holding it would damp its precession. It is above zero in those lanes.
    #[inline(always)]
    pub fn follow_gyroscopes(&self, token: L::Token, bodies: &mut SolverBodies) -> L {
        let [[x, y, z], tumbled] = self.gyroscopic;
        let fast = x.size().max(y.size()).max(z.size()) - x.constant(Coefficient::of(GYROSCOPIC_TURN) as i32);
        if fast.any_positive() {
            let mut columns = L::transpose(load::<L>(token, &bodies.speeds[self.first..]));
            let added = cross(&[x, y, z], &each!(|axis| columns[3 + axis] - tumbled[axis]));
            [columns[3], columns[4], columns[5]] =
                each!(|axis| columns[3 + axis] + fast.if_positive(added[axis], x.constant(0)));
            store(L::transpose(columns), &mut bodies.speeds[self.first..]);
        }
        fast
    }

    /// Brings w to the body's present axes. If that `begins` a substep, it also adds the forces that contacts have not.
    #[inline(always)]
    pub fn face_joints(&mut self, token: L::Token, bodies: &mut SolverBodies, begins: bool) {
        if !self.touching && !begins {
            return;
        }
        let mut speeds = load::<L>(token, &bodies.speeds[self.first..]);
        if self.touching {
            // What joints add is no part of the contacts' warm start.
            for (unpushed, speeds) in bodies.unpushed[self.first..].iter_mut().zip(speeds) {
                *unpushed = (L::load(token, unpushed) - speeds).store();
            }
        } else {
            speeds = sum(speeds, load(token, &bodies.pushes[self.first..]));
        }
        let (tumbled, zero) = (if begins { self.tumble() } else { None }, self.fault.constant(0));
        if self.touching {
            let mut columns = L::transpose(speeds);
            let w = inward(&self.turned, &[columns[3], columns[4], columns[5]]);
            [columns[3], columns[4], columns[5]] = add(&w, &tumbled.unwrap_or([zero; 3]));
            speeds = L::transpose(columns);
        } else if let Some([x, y, z]) = tumbled {
            speeds = sum(speeds, L::transpose([zero, zero, zero, x, y, z, zero, zero]));
        }
        store(speeds, &mut bodies.speeds[self.first..]);
    }

    #[inline(always)]
    pub fn face_contacts(&self, token: L::Token, bodies: &mut SolverBodies) {
        if self.touching {
            let mut columns = L::transpose(load::<L>(token, &bodies.speeds[self.first..]));
            [columns[3], columns[4], columns[5]] = outward(&self.turned, &[columns[3], columns[4], columns[5]]);
            let speeds = L::transpose(columns);
            store(speeds, &mut bodies.speeds[self.first..]);
            store(sum(speeds, load(token, &bodies.unpushed[self.first..])), &mut bodies.unpushed[self.first..]);
        }
    }

    /// Writes the poses that the substep would end in, at the present speeds.
    #[inline(always)]
    pub fn try_substep(&mut self, token: L::Token, bodies: &SolverBodies, poses: &mut [Octet]) {
        let speeds = L::transpose(load::<L>(token, &bodies.speeds[self.first..]));
        let travel = L::transpose(load::<L>(token, &bodies.travel[self.first..]));
        self.spin = [speeds[3], speeds[4], speeds[5]];
        let half = self.half_turn(&self.spin);
        for axis in 0..3 {
            let fastest = speeds[axis].size().max(speeds[3 + axis].size()) - half[0].constant(SPEED_LIMIT / 2);
            self.fault = self.fault.max(fastest).max(half[axis].size() - fastest.constant(LARGEST_HALF_TURN));
        }
        self.next = after(self.rotation, by_half(&half));
        let [a, b, c] =
            each!(|axis| (travel[axis] + speeds[axis]).times(self.strides[3]).scaled::<PowerOfTwo>(self.powers[1]));
        let [x, y, z, w] = self.next;
        store(L::transpose([x, y, z, w, a, b, c, a.constant(0)]), &mut poses[self.first..]);
    }

    /// Keeps the last try.
    #[inline(always)]
    pub fn end_substep(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        self.rotation = self.next;
        if self.touching {
            self.turned = axes(token, after(inverse(self.origin), self.rotation));
            self.face_contacts(token, bodies);
        } else {
            let travel = sum::<L>(load(token, &bodies.travel[self.first..]), load(token, &bodies.speeds[self.first..]));
            store(travel, &mut bodies.travel[self.first..]);
        }
    }
}

/// Ends a jointed body's tick. Its speeds face its joints.
#[inline]
pub fn arrive(clock: &Clock, body: &mut Body, bodies: &SolverBodies, slot: usize, pose: &Octet) {
    let unit = bodies.unit(body.island);
    let ([_, w], [travel, _]) = (widen(unit, &bodies.speeds[slot]), widen(unit, &bodies.travel[slot]));
    let velocity = bodies.velocity(slot, unit, body.motion.velocity);
    let rotation = Rotation(core::array::from_fn(|part| i64::from(pose[part]) << (Unit::BITS - Coefficient::BITS)));
    let rotation: Quat = rotation.to_quat();
    let position = quick::add(body.centre.position, quick::times(travel, clock.substep_seconds));
    let spin = quick::scale(w, body.definition.inertia.inverse_gyration);
    body.arrive_held(Pose::new(position, rotation), velocity, spin, &Rotation::of(rotation).axes());
}
