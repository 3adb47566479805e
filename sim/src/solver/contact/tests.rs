//! A Jacobian's rows against the same in floats.

#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

use glam::DVec3;

use super::ContactJacobian;
use crate::collide::{Encounter, Footing};
use crate::math::tests::{any_rotation, cases, real, real_rotation, vector_within};
use crate::math::{Fx, Vec3};
use crate::object::Definition;
use crate::solver::num::lanes::{ONE, Octet};
use crate::state::Reference;
use crate::{Object, Shape, fx};

fn parts(coefficients: &[i32]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|at| f64::from(coefficients[at]) / f64::from(ONE)))
}

#[test]
fn rows_are_levers_crossed_with_directions_over_the_radii_of_gyration_at_any_size() {
    cases(3_000, |rng| {
        let sizes = [0; 2].map(|_| [fx!(0.01), fx!(1), fx!(100)][rng.below(3) as usize]);
        let [a, b] = sizes.map(|size| {
            let shape = Shape::cuboid(Vec3::ZERO.map(|_| rng.between(size / 2, size)));
            Definition::new(Object::new(shape).dynamic())
        });
        let turn = any_rotation(rng).to_array().map(|part| ((part.to_bits() + 2) >> 2) as i32);
        let reference = Reference { offset: vector_within(rng, sizes[0].max(sizes[1])), turn, ..Reference::default() };
        let (pose, margin) = (reference.pose(), fx!(1000));
        let manifold = Encounter { a: a.shape(), b: b.shape(), pose, margin, footing: Footing::Loose }.manifold();
        let mut jacobian = ContactJacobian::default();
        jacobian.build(&a, &b, reference, &manifold);

        let (back, normal) = (real_rotation(pose.rotation).inverse(), real(manifold.normal));
        let check = |row: &Octet, [on_a, on_b]: [DVec3; 2], direction: DVec3| {
            let of_a = back * (on_a - real(pose.position)).cross(direction) / real(a.inertia.gyration);
            let of_b = on_b.cross(direction) / real(b.inertia.gyration);
            let miss = (parts(row) - of_a).abs().max((parts(&row[3..]) - of_b).abs()).max_element();
            assert!(miss < 1e-5 || of_a.abs().max(of_b.abs()).max_element() > 7.9, "{miss}: {manifold:?}");
        };
        let (distance, least) = (a.recycle_distance.min(b.recycle_distance), manifold.least_gap().max(Fx::ZERO));
        let (mut sums, mut total) = ([DVec3::ZERO; 2], 0.0);
        for (point, row) in manifold.points().iter().zip(&jacobian.points) {
            let places = [real(point.on_a), real(point.on_a) - normal * point.gap.to_f64()];
            check(row, places, normal);
            let weight = (distance - (point.gap - least)).clamp(Fx::ZERO, distance / 2).to_f64();
            (sums, total) = ([0, 1].map(|side| sums[side] + places[side] * weight), total + weight);
        }
        for at in (0..2).filter(|_| !manifold.is_empty()) {
            check(&jacobian.friction_rows[at], sums.map(|sum| sum / total), parts(&jacobian.directions[at + 1]));
        }
    });
}
