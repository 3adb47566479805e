//! Makes a manifold's Jacobian.
//!
//! Directions are in Q30 here, and a body's levers count in whatever unit holds them in 31 bits, so that nearly every product
//! fits 64.

use super::{ContactJacobian, LARGEST, POINT, coefficient, inverse, patch, row};
use crate::collide::Manifold;
use crate::constants::CONTACT_TOLERANCES;
use crate::math::fine::{Triple, bits, each, high, round, vector};
use crate::math::{Fx, Vec3, quick};
use crate::object::{BodyKind, Definition};
use crate::solver::num::format::{Format, Public};
use crate::solver::num::lanes::{ONE, Octet};
use crate::state::Reference;

/// The fraction bits of a direction or a weight.
const UNIT: u32 = 30;

/// How one body's levers turn it.
struct Leverage {
    /// The least bits that are dropped from a lever.
    dropped: u32,
    /// One over each radius of gyration, in that unit.
    per: Triple,
}

impl Leverage {
    /// For levers that have this [`quick::size`].
    #[inline(always)]
    fn new(size: u64, per: Vec3) -> Self {
        let dropped = (size | 1).ilog2().saturating_sub(UNIT);
        Self { dropped, per: each!(|axis| raised(bits(per)[axis], dropped)) }
    }

    #[inline(always)]
    fn lever(&self, lever: Vec3) -> Triple {
        each!(|axis| bits(lever)[axis] >> self.dropped)
    }

    /// A length in its unit with [`UNIT`] more bits, times a factor that is not below zero.
    #[inline(always)]
    fn times(&self, length: i64, factor: Fx) -> Fx {
        Fx::from_bits(high(length, raised(factor.to_bits(), self.dropped + 2)))
    }

    /// The coefficients of a row along this direction.
    #[inline(always)]
    fn turning(&self, [x, y, z]: &Triple, [u, v, w]: &Triple) -> [i32; 3] {
        const MOST: i64 = LARGEST.to_bits() >> (Public::BITS - POINT);
        let moment = [y * w - z * v, z * u - x * w, x * v - y * u];
        each!(|axis| round(high(moment[axis], self.per[axis]), UNIT - POINT).clamp(-MOST, MOST) as i32)
    }
}

/// What a manifold's rows share. Each pair is A's and then B's.
struct Rows {
    sides: [Leverage; 2],
    /// The normal and two tangents, in each body's frame.
    directions: [[Triple; 3]; 2],
    turns_b: bool,
}

impl Rows {
    /// The row at these levers, along one of the directions.
    #[inline(always)]
    fn at(&self, [on_a, on_b]: &[Triple; 2], direction: usize) -> Octet {
        let [x, y, z] = self.sides[0].turning(on_a, &self.directions[0][direction]);
        let [u, v, w] = if self.turns_b { self.sides[1].turning(on_b, &self.directions[1][direction]) } else { [0; 3] };
        [x, y, z, u, v, w, 0, 0]
    }
}

/// Shifts up a number that is not below zero, and saturates.
#[inline(always)]
fn raised(value: i64, by: u32) -> i64 {
    value.min(i64::MAX >> by) << by
}

#[inline(always)]
fn dot(a: &Triple, b: &Triple) -> i64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn direction(unit: Vec3) -> Triple {
    each!(|axis| round(bits(unit)[axis], Public::BITS - UNIT))
}

#[inline(always)]
fn to_vector(direction: &Triple) -> Vec3 {
    vector(each!(|axis| direction[axis] << (Public::BITS - UNIT)))
}

#[inline(always)]
fn to_coefficients(direction: &Triple) -> [i32; 3] {
    each!(|axis| round(direction[axis], UNIT - POINT) as i32)
}

/// The axes of a [`Reference::turn`].
#[inline(always)]
fn axes(turn: [i32; 4]) -> [Triple; 3] {
    let [x, y, z, w] = turn.map(i64::from);
    let twice = |a: i64, b: i64| round(a + b, UNIT - 1);
    let diagonal = |a: i64, b: i64| twice((1 << (2 * UNIT - 1)) - a * a, -b * b);
    [
        [diagonal(y, z), twice(x * y, w * z), twice(z * x, -w * y)],
        [twice(x * y, -w * z), diagonal(z, x), twice(y * z, w * x)],
        [twice(z * x, w * y), twice(y * z, -w * x), diagonal(x, y)],
    ]
}

/// Whether it can roll where its surface has this normal, in its own frame.
#[inline(always)]
fn is_round(definition: &Definition, normal: &Triple) -> bool {
    definition.sweep == Fx::ZERO || definition.axial && normal[1].abs() < 31 << (UNIT - 5)
}

/// How much an impulse on one row changes the other's speed by turning the bodies, as a coefficient.
#[inline(always)]
fn coupling(share: i32, one: &Octet, other: &Octet) -> i64 {
    let product = |at: usize| (i64::from(one[at]) * i64::from(other[at])) >> 2;
    let dot = |from: usize| (product(from) + product(from + 1) + product(from + 2)) >> POINT;
    (dot(0) * i64::from(share) + dot(3) * i64::from(ONE - share)) >> (POINT - 2)
}

/// A weight for each point, which leaves out by degrees those that cannot touch before the pair has moved by `distance`.
/// They add up to 1.
#[inline(always)]
fn nearness(gaps: &[Fx], distance: Fx) -> [Fx; 4] {
    let (least, distance) = (gaps.iter().copied().fold(Fx::MAX, Fx::min).max(Fx::ZERO), distance.to_bits());
    let mut weights = [0; 4];
    for (weight, &gap) in weights.iter_mut().zip(gaps) {
        *weight = (distance - (gap - least).to_bits().max(0)).max(0).min(distance / 2);
    }
    let per_total = (1_u64 << 62) / weights.iter().sum::<i64>().max(1) as u64;
    weights.map(|weight| Fx::from_bits(round(weight * per_total as i64, 62 - Public::BITS)))
}

/// Where friction's rows are.
#[inline(always)]
fn centre(levers: &[[Triple; 2]], weights: [Fx; 4]) -> [Triple; 2] {
    let mut sums = [[0; 3]; 2];
    for (levers, weight) in levers.iter().zip(weights) {
        let weight = round(weight.to_bits(), Public::BITS - UNIT);
        sums = [0, 1].map(|side| each!(|axis| sums[side][axis] + levers[side][axis] * weight));
    }
    [each!(|axis| round(sums[0][axis], UNIT)), each!(|axis| round(sums[1][axis], UNIT))]
}

impl ContactJacobian {
    pub fn build(&mut self, a: &Definition, b: &Definition, reference: Reference, manifold: &Manifold) {
        let points = manifold.points();
        (self.reference, self.stamps, self.count) = (reference, [a.stamp, b.stamp], points.len() as u8);
        if points.is_empty() {
            return;
        }
        self.set_pair(a, b);
        self.finishes = manifold.finishes;
        let (axes, [first, second]) = (axes(reference.turn), quick::tangents(manifold.normal));
        let inward = |v: &Triple| each!(|axis| round(dot(&axes[axis], v), UNIT));
        let in_b = [direction(manifold.normal), direction(first), direction(second)];
        let in_a = each!(|at| inward(&in_b[at]));
        self.follows_a = b.is_dynamic() && is_round(b, &in_b[0]) && !is_round(a, &in_a[0]);
        let directions = if self.follows_a { &in_a } else { &in_b };
        (self.normal, self.directions) = (to_coefficients(&in_b[0]), each!(|at| to_coefficients(&directions[at])));

        // A kinematic B stands in the solver as its motion at A's origin, with A's reach for a radius of gyration.
        let (per_a, per_b) = match b.kind {
            BodyKind::Dynamic => (a.inertia.inverse_gyration, b.inertia.inverse_gyration),
            BodyKind::Kinematic => (a.inertia.inverse_gyration, Vec3::splat(a.inverse_reach)),
            BodyKind::Static => (a.inertia.inverse_gyration, Vec3::ZERO),
        };
        let (mut reaches, mut sizes) = ([[Vec3::ZERO; 2]; 4], [0; 2]);
        for (reach, point) in reaches.iter_mut().zip(points) {
            let from_a = quick::sub(point.on_a, reference.offset);
            let on_b = || quick::add(quick::sub(point.on_a, quick::times(manifold.normal, point.gap)), manifold.shift);
            let from_b = match b.kind {
                BodyKind::Dynamic => on_b(),
                BodyKind::Kinematic if manifold.shift != Vec3::ZERO => quick::sub(on_b(), reference.offset),
                _ => from_a,
            };
            (*reach, sizes) = ([from_a, from_b], [sizes[0] | quick::size(from_a), sizes[1] | quick::size(from_b)]);
        }
        let sides = [Leverage::new(sizes[0], per_a), Leverage::new(sizes[1], per_b)];
        let rows = Rows { sides, directions: [in_a, in_b], turns_b: b.kind != BodyKind::Static };
        let sides = &rows.sides;
        let (side, small) = if b.is_dynamic() && b.reach < a.reach { (1, b) } else { (0, a) };
        let per_reach = raised(small.inverse_reach.to_bits(), sides[side].dropped + 6);
        let mut levers = [[[0; 3]; 2]; 4];
        (self.points, self.gaps, self.spots) = Default::default();
        for (index, (point, [from_a, from_b])) in points.iter().zip(reaches).enumerate() {
            levers[index] = [inward(&sides[0].lever(from_a)), sides[1].lever(from_b)];
            let row = rows.at(&levers[index], 0);
            (self.points[index], self.gaps[index]) = (row, point.gap);
            self.points[index][6] = inverse(i64::from(ONE) + coupling(self.share, &row, &row));
            // In 64ths of the smaller body's reach. Rounding at a finer step first keeps a point on an axis from flickering.
            self.spots[index] = each!(|axis| (round(high(levers[index][side][axis] << 24, per_reach), 8) >> 16) as i8);
        }

        let levers = &levers[..points.len()];
        let distance = a.recycle_distance.min(b.recycle_distance);
        let weights = (levers.len() > 1).then(|| nearness(&self.gaps[..levers.len()], distance));
        let centre = weights.map_or(levers[0], |weights| centre(levers, weights));
        let (along, across) = (rows.at(&centre, 1), rows.at(&centre, 2));
        // One response for both tangents, so that sliding friction opposes the slip and not some skew of it.
        let stiffest = coupling(self.share, &along, &along).max(coupling(self.share, &across, &across));
        let response = i64::from(ONE) + stiffest + coupling(self.share, &along, &across).abs();
        self.friction_rows = [along, across, Octet::default()];
        [self.friction_rows[0][6], self.friction_rows[1][6]] = [inverse(response); 2];
        let Some(weights) = weights else { return };

        // The twist is a force at whatever arm makes its largest coefficient 1.
        let normal_in_a = to_vector(&in_a[0]);
        let (on_a, on_b) = (quick::scale(normal_in_a, per_a), quick::scale(manifold.normal, per_b));
        let per_arm = quick::abs(on_a).max(quick::abs(on_b)).max_element();
        let arm = quick::inverse(per_arm);
        let twist = row(quick::times(on_a, arm), quick::times(on_b, arm));
        self.friction_rows[2] = twist;
        self.friction_rows[2][6] = inverse(coupling(self.share, &twist, &twist));
        // Each tangent crossed with the normal is the other tangent, or its opposite.
        let (hand, mut arms) = (if manifold.normal.y < Fx::ZERO { -1 } else { 1 }, [[Fx::ZERO; 2]; 4]);
        for (arms, [lever, _]) in arms.iter_mut().zip(levers) {
            let offset = each!(|axis| (lever[axis] - centre[0][axis]) * hand);
            *arms = [sides[0].times(dot(&offset, &in_a[2]), per_arm), sides[0].times(-dot(&offset, &in_a[1]), per_arm)];
        }
        let is_disc = |radius: Fx| {
            let radius = quick::mul(radius, arm);
            a.axial && patch::has_cap(a, normal_in_a, radius) || b.axial && patch::has_cap(b, manifold.normal, radius)
        };
        self.set_footprint(&arms[..levers.len()], weights, manifold.scattered, is_disc, response);
    }

    /// Its fineness and its share.
    #[inline(always)]
    fn set_pair(&mut self, a: &Definition, b: &Definition) {
        // A face that yields also tilts what is stacked on it, so it is allowed less.
        let thinnest = a.inverse_thickness.max(if b.is_dynamic() { b.inverse_thickness } else { Fx::ZERO });
        let (divisor, range) = &CONTACT_TOLERANCES[usize::from(self.count > 2 && b.is_dynamic())];
        let fine = (thinnest * *divisor).to_int().clamp(*range.start(), *range.end());
        self.fineness = [fine, (thinnest * CONTACT_TOLERANCES[0].0).to_int().min(fine)].map(|it| it as u16);
        self.share = match b.kind {
            BodyKind::Dynamic if a.mass == b.mass => ONE / 2,
            BodyKind::Dynamic => coefficient(b.mass / (a.mass + b.mass)),
            _ => ONE,
        };
    }
}
