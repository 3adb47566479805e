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

mod patch;

pub(super) use self::patch::{Footprint, Patch};
use crate::collide::Manifold;
use crate::constants::{BOUNCE_RATE, BOUNCE_SPEED, CONTACT_TOLERANCES};
use crate::math::fine::each;
use crate::math::quick;
use crate::math::{Fx, Mat3, Vec3};
use crate::object::{BodyKind, Definition};
use crate::range::no_longer;
use crate::solver::num::format::{Coefficient, Format, SpeedUnit};
use crate::solver::num::lanes::{ONE, Octet, narrow};
use crate::solver::{Body, Clock};
use crate::state::{Impulses, Reference};

const POINT: u32 = Coefficient::BITS;
/// The largest coefficient.
const LARGEST: Fx = Fx::from_ratio(255, 32);
/// Metres a second in a substep. With less friction than this, rounding hides whether a contact slides.
const LEAST_GRIP: Fx = Fx::from_ratio(1, 4096);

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
}

/// A cache: all of it follows from the two definitions and `reference`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContactJacobian {
    pub reference: Reference,
    /// Both definitions' stamps in full.
    pub stamps: [u64; 2],
    pub count: u8,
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

/// Whether it can roll where its surface has this normal, in its own frame.
#[inline]
fn is_round(definition: &Definition, normal: Vec3) -> bool {
    definition.sweep == Fx::ZERO || definition.axial && normal.y.abs() < Fx::ONE - Fx::ONE / 32
}

impl ContactJacobian {
    pub fn build(&mut self, a: &Definition, b: &Definition, reference: Reference, manifold: &Manifold) {
        let points = manifold.points();
        (self.reference, self.stamps, self.count) = (reference, [a.stamp, b.stamp], points.len() as u8);
        if points.is_empty() {
            return;
        }
        // A face that yields also tilts what is stacked on it, so it is allowed less.
        let thinnest = a.inverse_thickness.max(if b.is_dynamic() { b.inverse_thickness } else { Fx::ZERO });
        let (divisor, range) = &CONTACT_TOLERANCES[usize::from(points.len() > 2 && b.is_dynamic())];
        let fine = (thinnest * *divisor).to_int().clamp(*range.start(), *range.end());
        self.fineness = [fine, (thinnest * CONTACT_TOLERANCES[0].0).to_int().min(fine)].map(|it| it as u16);
        let (origin, axes) = (reference.offset, quick::axes(reference.pose().rotation));
        let normal = manifold.normal;
        let [first, second] = quick::tangents(normal);
        let in_a = [quick::inward(&axes, normal), quick::inward(&axes, first), quick::inward(&axes, second)];
        self.follows_a = b.is_dynamic() && is_round(b, normal) && !is_round(a, in_a[0]);
        let directions = if self.follows_a { in_a } else { [normal, first, second] };
        (self.normal, self.directions) = (coefficients(normal), each!(|at| coefficients(directions[at])));
        self.share = if b.is_dynamic() { coefficient(b.mass / (a.mass + b.mass)) } else { ONE };
        // A kinematic B stands in the solver as its motion at A's origin, with A's reach for a radius of gyration.
        let (per_a, per_b) = match b.kind {
            BodyKind::Dynamic => (a.inertia.inverse_gyration, b.inertia.inverse_gyration),
            BodyKind::Kinematic => (a.inertia.inverse_gyration, Vec3::splat(a.inverse_reach)),
            BodyKind::Static => (a.inertia.inverse_gyration, Vec3::ZERO),
        };
        let jacobian = |[lever_a, lever_b]: [Vec3; 2], in_a: Vec3, in_b: Vec3| {
            row(quick::scale(quick::cross(lever_a, in_a), per_a), quick::scale(quick::cross(lever_b, in_b), per_b))
        };
        let mut levers = [[Vec3::ZERO; 2]; 4];
        (self.points, self.gaps, self.spots) = Default::default();
        for (index, point) in points.iter().enumerate() {
            let from_a = quick::sub(point.on_a, origin);
            let on_b = || quick::add(quick::sub(point.on_a, quick::times(normal, point.gap)), manifold.shift);
            let lever_b = match b.kind {
                BodyKind::Dynamic => on_b(),
                BodyKind::Kinematic if manifold.shift != Vec3::ZERO => quick::sub(on_b(), origin),
                _ => from_a,
            };
            levers[index] = [quick::inward(&axes, from_a), lever_b];
            let row = &mut self.points[index];
            *row = jacobian(levers[index], in_a[0], normal);
            row[6] = inverse(i64::from(ONE) + coupling(self.share, row, row));
            self.gaps[index] = point.gap;
            let (lever, small) = if b.is_dynamic() && b.reach < a.reach { (lever_b, b) } else { (levers[index][0], a) };
            self.spots[index] = coefficients(quick::times(lever, small.inverse_reach)).map(|part| (part >> 22) as i8);
        }

        let weights = self.nearness(a.recycle_distance.min(b.recycle_distance));
        let centre = centre(&levers[..points.len()], weights);
        let (mut along, mut across) = (jacobian(centre, in_a[1], first), jacobian(centre, in_a[2], second));
        // One response for both tangents, so that sliding friction opposes the slip and not some skew of it.
        let stiffest = coupling(self.share, &along, &along).max(coupling(self.share, &across, &across));
        let response = i64::from(ONE) + stiffest + coupling(self.share, &along, &across).abs();
        along[6] = inverse(response);
        across[6] = along[6];
        self.friction_rows = [along, across, Octet::default()];
        if points.len() > 1 {
            // The twist is a force at whatever arm makes its largest coefficient 1.
            let (on_a, on_b) = (quick::scale(in_a[0], per_a), quick::scale(normal, per_b));
            let per_arm = on_a.abs().max(on_b.abs()).max_element();
            let arm = quick::inverse(per_arm);
            let mut twist = row(quick::times(on_a, arm), quick::times(on_b, arm));
            twist[6] = inverse(coupling(self.share, &twist, &twist));
            self.friction_rows[2] = twist;
            let moment = |tangent: Vec3| quick::times(quick::cross(tangent, in_a[0]), per_arm);
            let (moments, mut arms) = ([moment(in_a[1]), moment(in_a[2])], [[Fx::ZERO; 2]; 4]);
            for (arms, [lever, _]) in arms.iter_mut().zip(&levers[..points.len()]) {
                let offset = quick::sub(*lever, centre[0]);
                *arms = [quick::dot(offset, moments[0]), quick::dot(offset, moments[1])];
            }
            let is_disc = |radius: Fx| {
                let radius = quick::mul(radius, arm);
                patch::has_cap(a, in_a[0], radius) || patch::has_cap(b, normal, radius)
            };
            self.set_footprint(&arms[..points.len()], weights, manifold.scattered, is_disc, response);
        }
    }

    /// A weight for each point, which leaves out by degrees those that cannot touch before the pair has moved by `distance`.
    /// They add up to 1.
    fn nearness(&self, distance: Fx) -> [Fx; 4] {
        let (gaps, mut weights) = (&self.gaps[..self.count.into()], [Fx::ONE, Fx::ZERO, Fx::ZERO, Fx::ZERO]);
        if self.count > 1 {
            let least = gaps.iter().copied().fold(Fx::MAX, Fx::min).max(Fx::ZERO);
            for (weight, &gap) in weights.iter_mut().zip(gaps) {
                *weight = (distance - (gap - least)).clamp(Fx::ZERO, distance / 2) * 256;
            }
            let per_total = quick::inverse(weights.iter().copied().sum());
            weights.iter_mut().for_each(|weight| *weight = quick::mul(*weight, per_total));
        }
        weights
    }
}

/// Where friction's rows are.
#[inline]
fn centre(levers: &[[Vec3; 2]], weights: [Fx; 4]) -> [Vec3; 2] {
    if let [only] = levers {
        return *only;
    }
    let [mut on_a, mut on_b] = [Vec3::ZERO; 2];
    for (&[a, b], weight) in levers.iter().zip(weights) {
        (on_a, on_b) = (quick::add(on_a, quick::times(a, weight)), quick::add(on_b, quick::times(b, weight)));
    }
    [on_a, on_b]
}

#[inline]
pub(super) fn row(on_a: Vec3, on_b: Vec3) -> Octet {
    let ([a, b, c], [d, e, f]) = (coefficients(on_a), coefficients(on_b));
    [a, b, c, d, e, f, 0, 0]
}

/// How much an impulse on one row changes the other's speed by turning the bodies, as a coefficient.
#[inline]
fn coupling(share: i32, one: &Octet, other: &Octet) -> i64 {
    let dot =
        |from: usize| (from..from + 3).map(|at| (i64::from(one[at]) * i64::from(other[at])) >> 2).sum::<i64>() >> POINT;
    (dot(0) * i64::from(share) + dot(3) * i64::from(ONE - share)) >> (POINT - 2)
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
        }
    }
}

impl ContactConstraint {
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
