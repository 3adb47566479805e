//! A manifold turned into solver rows. It is in the two bodies' own frames, so it serves until they move apart.

use crate::collide::Manifold;
use crate::constants::SLOP;
use crate::math::{Fx, Vec3};
use crate::object::{BodyKind, Definition};
use crate::solver::lanes::{ONE, POINT, Row, narrow};
use crate::solver::quick;
use crate::state::Reference;

/// A cache: all of it follows from the two definitions and `reference`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    pub reference: Reference,
    /// Both definitions' stamps in full.
    pub stamps: [u64; 2],
    pub count: u8,
    pub spots: [[i8; 3]; 4],
    pub gaps: [Fx; 4],
    /// A's share of an impulse.
    pub share: i32,
    /// The normal and two tangents, in B's frame.
    pub directions: [[i32; 3]; 3],
    /// The kernel's coefficients for each point, and for the two tangents and the twist.
    pub points: [Row; 4],
    pub rubs: [Row; 3],
}

/// Rounds a number of less than 8 to a coefficient.
#[inline]
pub(super) fn coefficient(value: Fx) -> i32 {
    const DROPPED: u32 = 32 - POINT;
    ((value.to_bits().clamp(-255 << 27, 255 << 27) + (1 << (DROPPED - 1))) >> DROPPED) as i32
}

#[inline]
fn coefficients(v: Vec3) -> [i32; 3] {
    [coefficient(v.x), coefficient(v.y), coefficient(v.z)]
}

impl Patch {
    pub fn build(&mut self, a: &Definition, b: &Definition, reference: Reference, manifold: &Manifold) {
        let points = manifold.points();
        (self.reference, self.stamps, self.count) = (reference, [a.stamp, b.stamp], points.len() as u8);
        if points.is_empty() {
            return;
        }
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
        self.rubs = [along, across, Row::default()];
        if points.len() > 1 {
            // The twist is a force at whatever arm makes its largest coefficient 1.
            let (on_a, on_b) = (quick::scale(in_a[0], per_a), quick::scale(normal, per_b));
            let per_arm = on_a.abs().max(on_b.abs()).max_element();
            let mut twist = row(quick::times(on_a, per_arm.recip()), quick::times(on_b, per_arm.recip()));
            twist[6] = inverse(coupling(self.share, &twist, &twist));
            self.rubs[2] = twist;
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
fn row(on_a: Vec3, on_b: Vec3) -> Row {
    let ([a, b, c], [d, e, f]) = (coefficients(on_a), coefficients(on_b));
    [a, b, c, d, e, f, 0, 0]
}

/// How much an impulse on one row changes the other's speed by turning the bodies, as a coefficient.
#[inline]
fn coupling(share: i32, one: &Row, other: &Row) -> i64 {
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
