use glam::{DMat3, DQuat, EulerRot};

use super::{BIT, any, any_rotation, any_vector, bits_off, cases, real, real_rotation, vector_within};
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};
use crate::{fx, vec3};

#[test]
fn normalising_is_within_one_bit_at_any_length() {
    cases(100_000, |rng| {
        let v = any_vector(rng);
        match (v.normalize(), real(v).try_normalize()) {
            (Some(got), Some(want)) => assert!(real(got).abs_diff_eq(want, BIT), "{v}"),
            (got, want) => assert!(got.is_none() && want.is_none(), "{v}"),
        }
        let q = Quat::from_xyzw(v.x, v.y, v.z, any(rng));
        if let Some(got) = q.normalize() {
            let pairs = got.to_array().into_iter().zip(real_rotation(q).to_array());
            assert!(got.is_unit() && pairs.into_iter().all(|(got, want)| bits_off(got, want) <= 1.0), "{q:?}");
        }
    });
}

#[test]
fn a_vector_along_an_axis_normalises_exactly() {
    cases(20_000, |rng| {
        let length = any(rng).abs().max(Fx::EPSILON);
        assert_eq!((Vec3::Y * -length).normalize(), Some(-Vec3::Y), "{length}");
    });
    assert_eq!(Vec3::ZERO.normalize(), None);
}

#[test]
fn length_is_right_for_tiny_and_huge_vectors() {
    assert_eq!(vec3!(3, 4, 12).map(|part| part * Fx::EPSILON).length(), Fx::from_bits(13));
    assert_eq!(vec3!(3e8, -4e8, 12e8).length(), fx!(13e8));
    assert_eq!(Vec3::splat(Fx::MIN).length(), Fx::MAX);
}

#[test]
fn dot_and_cross_products_round_once() {
    cases(20_000, |rng| {
        let (a, b) = (vector_within(rng, fx!(10)), vector_within(rng, fx!(10)));
        assert!(bits_off(a.dot(b), real(a).dot(real(b))) <= 0.501);
        assert!(real(a.cross(b)).abs_diff_eq(real(a).cross(real(b)), 0.501 * BIT));
        assert_eq!((a.cross(b), (-a).dot(b)), (-b.cross(a), -a.dot(b)));
    });
}

#[test]
fn products_of_extreme_vectors_saturate_with_the_right_sign() {
    cases(50_000, |rng| {
        let (a, b) = (any_vector(rng), any_vector(rng));
        let slack = 1e-15 * real(a).length() * real(b).length() + BIT;
        let close = |got: Fx, want: f64| (got.to_f64() - want.clamp(-2_f64.powi(31), 2_f64.powi(31))).abs() <= slack;
        assert!(close(a.dot(b), real(a).dot(real(b))), "{a} . {b}");
        assert!((0..3).all(|axis| close(a.cross(b)[axis], real(a).cross(real(b))[axis])), "{a} x {b}");
    });
}

#[test]
fn rotations_turn_and_compose_as_glam_does() {
    cases(10_000, |rng| {
        let (p, q, v) = (any_rotation(rng), any_rotation(rng), vector_within(rng, Fx::ONE));
        let (model, matrix) = (real_rotation(q), Mat3::from_quat(q));
        for got in [q.rotate(v), matrix.apply(v)] {
            assert!(real(got).abs_diff_eq(model * real(v), 16.0 * BIT));
        }
        for got in [q.unrotate(v), matrix.apply_transposed(v), q.conjugate().rotate(v)] {
            assert!(real(got).abs_diff_eq(model.inverse() * real(v), 16.0 * BIT));
        }
        assert!(real(matrix.row(1)).abs_diff_eq(DMat3::from_quat(model).row(1), 16.0 * BIT));
        assert!(real_rotation(p * q).abs_diff_eq(real_rotation(p) * model, 2.0 * BIT));
    });
}

#[test]
fn euler_angles_turn_about_z_then_x_then_y() {
    cases(2_000, |rng| {
        let degrees = vector_within(rng, fx!(1000));
        let [x, y, z] = real(degrees).to_array().map(f64::to_radians);
        let want = DQuat::from_euler(EulerRot::ZXYEx, z, x, y);
        assert!(real_rotation(Quat::from_euler(degrees)).abs_diff_eq(want, 4.0 * BIT), "{degrees}");
    });
    assert_eq!(Quat::from_axis_angle(Vec3::Y, fx!(180)).rotate(vec3!(1, 2, 3)), vec3!(-1, 2, -3));
    assert_eq!(Quat::from_axis_angle(Vec3::ZERO, fx!(90)), Quat::IDENTITY);
}

#[test]
fn a_relative_pose_does_not_depend_on_where_the_pair_is() {
    cases(2_000, |rng| {
        let [a, b] = [(); 2].map(|()| Pose::new(vector_within(rng, fx!(10)), any_rotation(rng)));
        let shift = vector_within(rng, fx!(1e9));
        let moved = |pose: Pose| Pose::new(pose.position + shift, pose.rotation);
        assert_eq!(moved(a).relative_to(&moved(b)), a.relative_to(&b));
        assert!((b.transform(a.relative_to(&b).position) - a.position).length() < fx!(1e-7));
    });
}
