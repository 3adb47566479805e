#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

mod hulls;
mod limits;
mod solids;
mod surfaces;

use core::f64::consts::PI;

use glam::DVec3;

use super::{Shape, ShapeError};
use crate::math::tests::{BIT, any_rotation, cases, real, real_rotation};
use crate::math::{Fx, Mat3, Rng, Vec3};
use crate::{fx, vec3};

/// From 1 cm to 100 m, each power of ten as likely as the next.
fn length(rng: &mut Rng) -> Fx {
    Fx::from_f64(10_f64.powf(rng.between(fx!(-2), fx!(2)).to_f64()))
}

#[track_caller]
fn check(shape: &Shape, volume: f64, gyration_squared: DVec3, within: f64) {
    let mass = shape.mass(fx!(700)).to_f64();
    assert!((mass - 700.0 * volume).abs() <= mass * within + BIT, "{shape:?} weighs {mass}");
    let ratios = real(shape.gyration()) / gyration_squared.powf(0.5);
    assert!(ratios.abs_diff_eq(DVec3::ONE, within), "{shape:?}: {ratios}");
}

#[test]
fn boxes_and_spheres_have_the_textbook_mass_and_inertia_at_any_size() {
    cases(2_000, |rng| {
        let size = Vec3::ZERO.map(|_| length(rng));
        let squares = real(size) * real(size);
        check(&Shape::cuboid(size), real(size).element_product(), (squares.element_sum() - squares) / 12.0, 1e-7);
        let radius = length(rng) / 2;
        let r = radius.to_f64();
        check(&Shape::sphere(radius), 4.0 / 3.0 * PI * r.powi(3), DVec3::splat(0.4 * r * r), 1e-7);
    });
}

#[test]
fn a_capsule_has_the_mass_and_inertia_of_its_slices() {
    cases(200, |rng| {
        let (a, b) = (length(rng), length(rng));
        let (radius, height) = (a.min(b) / 2, a.max(b));
        let (r, spine) = (radius.to_f64(), height.to_f64() / 2.0 - radius.to_f64());
        let (mut volume, mut along, mut across) = (0.0, 0.0, 0.0);
        for (start, span) in [(0.0, spine), (spine, r)] {
            for y in (0..2000).map(|slice| start + span * (f64::from(slice) + 0.5) / 2000.0) {
                let disc = r * r - (y - spine).max(0.0).powi(2);
                let slice = 2.0 * PI * disc * span / 2000.0;
                volume += slice;
                along += slice * disc / 2.0;
                across += slice * (disc / 4.0 + y * y);
            }
        }
        check(&Shape::capsule(radius, height), volume, DVec3::new(across, along, across) / volume, 1e-6);
    });
}

#[test]
fn a_mass_out_of_range_saturates() {
    assert_eq!(Shape::cuboid(vec3!(20000, 20000, 20000)).mass(Fx::MAX), Fx::MAX);
    assert_eq!(Shape::sphere(Fx::EPSILON).mass(Fx::EPSILON), Fx::ZERO);
}

#[test]
fn turned_bounds_reach_exactly_to_the_farthest_point() {
    cases(500, |rng| {
        let rotation = any_rotation(rng);
        let (model, matrix) = (real_rotation(rotation), Mat3::from_quat(rotation));
        let corners = [[1.0, 2.0, 3.0], [-1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [1.0, 2.0, -3.0]].map(DVec3::from_array);
        let farthest = corners.iter().fold(DVec3::ZERO, |most, &corner| most.max((model * corner).abs()));
        assert!(real(Shape::cuboid(vec3!(2, 4, 6)).bounds(&matrix).max).abs_diff_eq(farthest, 1e-8));
        let tip = (model * DVec3::Y * 1.5).abs() + 0.5;
        assert!(real(Shape::capsule(fx!(0.5), fx!(4)).bounds(&matrix).max).abs_diff_eq(tip, 1e-8));
    });
    assert_eq!(Shape::cuboid(vec3!(6, 8, 24)).reach(), fx!(13));
}

#[test]
fn the_ends_of_the_stated_range_are_allowed_and_beyond_them_is_refused() {
    let capsule = Shape::capsule(fx!(0.1), fx!(0.2));
    for shape in [Shape::sphere(fx!(0.005)), Shape::sphere(fx!(50)), Shape::cuboid(vec3!(100, 0.001, 1)), capsule] {
        assert_eq!(shape.check(true), Ok(()), "{shape:?}");
    }
    assert_eq!(Shape::cuboid(vec3!(20000, 0.0001, 20000)).check(false), Ok(()));
    for (shape, dynamic, reason) in [
        (Shape::cuboid(vec3!(1, 0, 1)), false, ShapeError::NotPositive("size")),
        (Shape::sphere(Fx::MIN), false, ShapeError::NotPositive("radius")),
        (Shape::capsule(fx!(1), fx!(-1)), false, ShapeError::NotPositive("height")),
        (Shape::capsule(fx!(1), fx!(1.9)), false, ShapeError::CapsuleTooShort),
        (Shape::sphere(fx!(51)), true, ShapeError::DynamicSize(fx!(102))),
        (Shape::cuboid(vec3!(0.009, 0.009, 0.009)), true, ShapeError::DynamicSize(fx!(0.009))),
        (Shape::cuboid(vec3!(1, 0.0009, 1)), true, ShapeError::TooThin(fx!(0.0009))),
        (Shape::sphere(Fx::MAX), false, ShapeError::TooLarge(Fx::MAX)),
    ] {
        assert_eq!(shape.check(dynamic), Err(reason));
    }
}
