//! The unchecked forms against the checked ones.

use super::{any, any_rotation, any_vector, cases, real, real_rotation, vector_within};
use crate::math::fine::Rotation;
use crate::math::{Fx, Rng, Vec3, quick};

/// Up to 2^24 along each axis.
fn any_length(rng: &mut Rng) -> Vec3 {
    any_vector(rng).map(|part| Fx::from_bits(part.to_bits() >> 7))
}

fn is_near(got: Fx, want: Fx) -> bool {
    (got - want).abs().to_bits() <= 1 + (want.to_bits() >> 33)
}

#[test]
fn a_quick_unit_vector_is_within_a_bit_of_the_checked_one() {
    cases(50_000, |rng| {
        let v = any_vector(rng);
        assert_eq!(quick::unit(v).is_some(), v.normalize().is_some());
        let miss = quick::unit(v).unwrap_or_default() - v.normalize().unwrap_or_default();
        assert!(miss.abs().max_element() <= Fx::EPSILON, "{v}");
    });
}

#[test]
fn quick_roots_and_lengths_agree_with_the_checked_ones() {
    cases(50_000, |rng| {
        let (value, v) = (any(rng), any_length(rng));
        assert!(is_near(quick::sqrt(value), value.sqrt()), "{value}");
        assert!(is_near(quick::length(v), v.length()), "{v}");
    });
}

#[test]
fn a_bound_on_a_length_is_never_short_and_never_far_over() {
    cases(50_000, |rng| {
        for v in [any_length(rng), vector_within(rng, Fx::ONE)] {
            let (bound, length) = (quick::length_bound(v), v.length());
            assert!(length <= bound && bound <= length * Fx::from_ratio(117, 100) + Fx::from_bits(4), "{v}");
        }
    });
}

#[test]
fn a_fine_rotation_turns_a_vector_as_floats_do() {
    cases(10_000, |rng| {
        let size = Fx::from_bits(1 << (20 + rng.below(34)));
        let (rotation, v) = (any_rotation(rng), vector_within(rng, size));
        let miss = real(Rotation::of(rotation).rotate(v)) - real_rotation(rotation) * real(v);
        assert!(miss.length() < 1e-9 + size.to_f64() * 4e-9, "{v}");
    });
}
