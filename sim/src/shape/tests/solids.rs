use alloc::vec::Vec;
use core::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::hulls::{lattice, on_sphere, sound_hull};
use super::{check, length};
use crate::fx;
use crate::math::tests::{BIT, any_rotation, cases, real, real_rotation, vector_within};
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::shape::Shape;

fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// The integrals of 1, `p` and `p pᵀ` over a solid.
struct Integrals(f64, DVec3, DMat3);

impl Integrals {
    const NONE: Self = Self(0.0, DVec3::ZERO, DMat3::ZERO);

    /// Adds a symmetric solid, given the mean square of each of its own coordinates.
    fn add(&mut self, volume: f64, squares: DVec3, pose: Pose) {
        let (turn, centre) = (DMat3::from_quat(real_rotation(pose.rotation)), real(pose.position));
        self.0 += volume;
        self.1 += centre * volume;
        self.2 += (turn * DMat3::from_diagonal(squares) * turn.transpose() + outer(centre)) * volume;
    }

    /// Compares the mass, its centre, each principal moment, and that the axes leave no products of inertia.
    #[track_caller]
    fn expect(&self, shape: &Shape) {
        let (frame, centre) = (shape.mass_frame().unwrap_or(Pose::IDENTITY), self.1 / self.0);
        let off = real(frame.position).distance(centre);
        assert!(off <= shape.reach().to_f64() * 1e-6 + 64.0 * BIT, "the centre is {off} m off");
        let axes = DMat3::from_quat(real_rotation(frame.rotation));
        let spread = axes.transpose() * (self.2 / self.0 - outer(centre)) * axes;
        let squares = DVec3::new(spread.x_axis.x, spread.y_axis.y, spread.z_axis.z);
        let moments = squares.element_sum() - squares;
        check(shape, self.0, moments, 1e-5);
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            assert!(spread.col(i)[j].abs() <= 1e-5 * (moments[i] * moments[j]).sqrt(), "{spread}");
        }
    }
}

#[test]
fn a_cylinder_has_the_textbook_mass_inertia_and_bounds_at_any_size() {
    cases(1_000, |rng| {
        let (radius, height, rotation) = (length(rng) / 2, length(rng), any_rotation(rng));
        let (shape, r, h) = (Shape::cylinder(radius, height), radius.to_f64(), height.to_f64());
        let across = (3.0 * r * r + h * h) / 12.0;
        check(&shape, PI * r * r * h, DVec3::new(across, r * r / 2.0, across), 1e-7);
        let axis = real_rotation(rotation) * DVec3::Y;
        let farthest = axis.abs() * h / 2.0 + (1.0 - axis * axis).powf(0.5) * r;
        assert!(real(shape.bounds(&Mat3::from_quat(rotation)).max).abs_diff_eq(farthest, 1e-6));
    });
}

#[test]
fn the_hull_of_a_turned_and_moved_box_has_the_mass_of_that_box() {
    cases(300, |rng| {
        let size = Vec3::ZERO.map(|_| length(rng));
        let pose = Pose::new(vector_within(rng, fx!(20)), any_rotation(rng));
        let corners: Vec<Vec3> = lattice(size, 1).into_iter().map(|corner| pose.transform(corner)).collect();
        let mut model = Integrals::NONE;
        model.add(real(size).element_product(), real(size) * real(size) / 12.0, pose);
        model.expect(&Shape::hull(&corners).unwrap());
    });
}

#[test]
fn a_lopsided_hull_has_the_mass_that_its_faces_enclose() {
    cases(200, |rng| {
        let (radius, count) = (length(rng) / 2, 5 + rng.below(30) as u32);
        let points = on_sphere(rng, radius, count);
        let (hull, shape, mut model) = (sound_hull(&points), Shape::hull(&points).unwrap(), Integrals::NONE);
        for corners in hull.polygons() {
            for pair in corners[1..].windows(2) {
                let [a, b, c] = [corners[0], pair[0], pair[1]].map(|corner| real(hull.vertices()[corner as usize]));
                let volume = a.cross(b).dot(c) / 6.0;
                model.0 += volume;
                model.1 += (a + b + c) * volume / 4.0;
                model.2 += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (volume / 20.0);
            }
        }
        model.expect(&shape);
        let centre = model.1 / model.0;
        assert!(points.iter().all(|&point| real(point).distance(centre) <= shape.reach().to_f64() * 1.0001));
    });
}

#[test]
fn a_compound_adds_up_its_parts_even_when_they_are_nested() {
    cases(300, |rng| {
        let (scale, mut model, mut parts) = (length(rng).min(fx!(40)), Integrals::NONE, Vec::new());
        for _ in 0..=rng.below(6) {
            let size = Vec3::ZERO.map(|_| rng.between(scale / 10, scale));
            let (pose, s) = (Pose::new(vector_within(rng, scale), any_rotation(rng)), real(size));
            let (inner, block) = (Pose::new(vector_within(rng, scale), any_rotation(rng)), s.element_product());
            let both = Pose::new(pose.transform(inner.position), pose.rotation * inner.rotation);
            let corners: Vec<Vec3> = lattice(size, 1).into_iter().map(|corner| inner.transform(corner)).collect();
            let (tube, disc) = (PI * s.x * s.x * s.y, s.x * s.x / 4.0);
            let (part, volume, squares, at) = match rng.below(5) {
                0 => (Shape::cuboid(size), block, s * s / 12.0, pose),
                1 => (Shape::sphere(size.x), 4.0 / 3.0 * PI * s.x.powi(3), DVec3::splat(s.x * s.x / 5.0), pose),
                2 => (Shape::cylinder(size.x, size.y), tube, DVec3::new(disc, s.y * s.y / 12.0, disc), pose),
                3 => (Shape::hull(&corners).unwrap(), block, s * s / 12.0, both),
                _ => (Shape::compound([(Shape::cuboid(size), inner)]).unwrap(), block, s * s / 12.0, both),
            };
            model.add(volume, squares, at);
            parts.push((part, pose));
        }
        model.expect(&Shape::compound(parts).unwrap());
    });
}

#[test]
fn a_symmetric_hull_keeps_its_own_frame() {
    cases(100, |rng| {
        let size = Vec3::ZERO.map(|_| Fx::from_bits(length(rng).to_bits() & !1));
        assert_eq!(Shape::hull(&lattice(size, 1)).unwrap().mass_frame(), None, "{size:?}");
    });
}
