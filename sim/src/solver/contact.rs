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

use crate::collide::Manifold;
use crate::constants::{CONTACT_TOLERANCES, SLOP};
use crate::math::{Fx, Mat3, Vec3};
use crate::object::{BodyKind, Definition};
use crate::solver::num::fine::each;
use crate::solver::num::format::{Coefficient, Format, SpeedUnit};
use crate::solver::num::lanes::{ONE, Octet, narrow};
use crate::solver::num::quick;
use crate::solver::{Body, Clock};
use crate::state::{Impulses, Reference};

const POINT: u32 = Coefficient::BITS;
/// Radians a second, in bits. A body that turns more slowly moves what is on it along nearly straight lines.
const TURNTABLE_SPIN: u64 = 1 << 27;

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
    /// Its tangents in B's frame, its count and its share, so that most passes need not read the Jacobian.
    pub(super) tangents: [[i32; 3]; 2],
    pub count: u8,
    /// One over the metres that iteration may let it yield: in a small island, and in any.
    pub(super) fineness: [u16; 2],
    pub(super) share: i32,
    /// As a [`Coefficient`], which it may be too large for.
    pub(super) friction: i64,
    pub(super) restitution: i32,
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
    /// The normal and two tangents, in B's frame.
    pub directions: [[i32; 3]; 3],
    /// The kernel's coefficients for each point, and for the two tangents and the twist.
    pub points: [Octet; 4],
    pub friction_rows: [Octet; 3],
}

/// Rounds a number of less than 8 to a coefficient.
#[inline]
fn coefficient(value: Fx) -> i32 {
    const LARGEST: Fx = Fx::from_ratio(255, 32);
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
        self.directions = [coefficients(normal), coefficients(first), coefficients(second)];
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
            let lever_b = if b.is_dynamic() { quick::sub(point.on_a, quick::times(normal, point.gap)) } else { from_a };
            levers[index] = [quick::inward(&axes, from_a), lever_b];
            let row = &mut self.points[index];
            *row = jacobian(levers[index], in_a[0], normal);
            row[6] = inverse(i64::from(ONE) + coupling(self.share, row, row));
            self.gaps[index] = point.gap;
            let (lever, small) = if b.is_dynamic() && b.reach < a.reach { (lever_b, b) } else { (levers[index][0], a) };
            self.spots[index] = coefficients(quick::times(lever, small.inverse_reach)).map(|part| (part >> 22) as i8);
        }

        let centre = self.centre(&levers);
        let (mut along, mut across) = (jacobian(centre, in_a[1], first), jacobian(centre, in_a[2], second));
        // One response for both tangents, so that sliding friction opposes the slip and not some skew of it.
        let stiffest = coupling(self.share, &along, &along).max(coupling(self.share, &across, &across));
        along[6] = inverse(i64::from(ONE) + stiffest + coupling(self.share, &along, &across).abs());
        across[6] = along[6];
        self.friction_rows = [along, across, Octet::default()];
        if points.len() > 1 {
            // The twist is a force at whatever arm makes its largest coefficient 1.
            let (on_a, on_b) = (quick::scale(in_a[0], per_a), quick::scale(normal, per_b));
            let per_arm = on_a.abs().max(on_b.abs()).max_element();
            let mut twist = row(quick::times(on_a, per_arm.recip()), quick::times(on_b, per_arm.recip()));
            twist[6] = inverse(coupling(self.share, &twist, &twist));
            self.friction_rows[2] = twist;
            for (row, [lever, _]) in self.points.iter_mut().zip(&levers[..points.len()]) {
                row[7] = coefficient(quick::sub(*lever, centre[0]).length() * per_arm);
            }
        }
    }

    /// Where friction acts: the mean of the points, leaving out by degrees those that are well clear of the rest.
    fn centre(&self, levers: &[[Vec3; 2]; 4]) -> [Vec3; 2] {
        if self.count == 1 {
            return levers[0];
        }
        let gaps = &self.gaps[..self.count.into()];
        let least = gaps.iter().copied().fold(Fx::MAX, Fx::min).max(Fx::ZERO);
        let (mut sums, mut total) = ([Vec3::ZERO; 2], Fx::ZERO);
        for (levers, &gap) in levers.iter().zip(gaps) {
            let weight = (SLOP * 2 - (gap - least)).clamp(Fx::ZERO, SLOP) * 256;
            sums = [0, 1].map(|side| quick::add(sums[side], quick::times(levers[side], weight)));
            total += weight;
        }
        sums.map(|sum| quick::times(sum, total.recip()))
    }
}

#[inline]
fn row(on_a: Vec3, on_b: Vec3) -> Octet {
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
fn inverse(response: i64) -> i32 {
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
    /// way that A has `moved` in B's frame, and turned about its own axes, since. `axes` are B's, unless it is not turned.
    #[inline]
    pub fn constraint(
        &self,
        [a, b]: [&Definition; 2],
        axes: Option<&Mat3>,
        moved: Vec3,
        turn: Vec3,
    ) -> ContactConstraint {
        let normal = Vec3::from_array(each!(|axis| Coefficient::to_fx(self.directions[0][axis].into())));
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

    /// Two bodies that turn as one move along arcs, and rows that are fixed for a tick would send them along tangents: a
    /// box would creep off a turntable. So friction aims for the speeds that the chord adds along each tangent.
    #[inline]
    pub(super) fn slip(&self, clock: &Clock, bodies: &[Body]) -> Option<[Fx; 2]> {
        let b = self.b.map(|b| &bodies[b as usize]).filter(|b| quick::size(b.spin) > TURNTABLE_SPIN)?;
        let (a, spin) = (&bodies[self.a as usize], quick::outward(&b.axes, b.spin));
        // What touches at one or two points may be rolling, and then does not turn with the other.
        if self.count <= 2 && quick::spread(quick::outward(&a.axes, a.spin) - spin) * 4 > quick::spread(spin) {
            return None;
        }
        let lever = a.centre.position - b.centre.position;
        let chord = quick::cross(quick::times(spin, clock.tick_seconds * Fx::HALF), quick::cross(spin, lever));
        Some([1, 2].map(|at| {
            quick::dot(chord, Vec3::from_array(self.directions[at].map(|part| Coefficient::to_fx(part.into()))))
        }))
    }

    /// What to keep of its last impulses, which count in `unit`. Friction's are along each tangent and about the normal.
    #[inline]
    pub(super) fn carry_over(&self, unit: SpeedUnit, normal: [i32; 4], friction: [i32; 3], total: i32) -> Impulses {
        let ([first, second], [along, across, twist]) = (self.tangents, friction);
        let friction = each!(|axis| project([first[axis], second[axis], 0], [along, across, 0]));
        Impulses { shift: unit.0 as u8, stiffness: None, backoff: 0, normal, friction, twist, total }
    }
}
