use core::f64::consts::PI;

use fixed::types::I4F60;

use super::{BIT, EXTREMES, any, bits_off, cases};
use crate::fx;
use crate::math::{Fx, Rng, rsqrt_mantissa, sqrt_wide};

#[test]
fn a_square_root_is_within_one_bit_over_the_whole_range() {
    cases(200_000, |rng| {
        let x = any(rng).abs();
        let floor = ((x.to_bits() as u128) << 32).isqrt() as i64;
        assert!((floor..=floor + 1).contains(&x.sqrt().to_bits()), "sqrt({x})");

        let square = (u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64())) >> (2 + rng.below(126));
        assert!((sqrt_wide(square).to_bits() as u128).abs_diff(square.isqrt()) <= 1, "sqrt_wide({square})");
    });
    assert_eq!((fx!(-4).sqrt(), sqrt_wide(u128::MAX)), (Fx::ZERO, Fx::MAX));
}

#[test]
fn the_root_of_a_perfect_square_is_exact() {
    for root in (0..46_340).map(Fx::from_int) {
        assert_eq!((root * root).sqrt(), root);
    }
}

#[test]
fn the_reciprocal_root_is_just_below_the_truth_in_every_interval_of_its_table() {
    for mantissa in (1_u64 << 15..1 << 17).map(|top| top << 47).chain([u64::MAX]) {
        let ratio = rsqrt_mantissa(mantissa) as f64 * (mantissa as f64).sqrt() / 2_f64.powi(94);
        assert!((1.0 - BIT / 2.0..=1.0 + 1e-15).contains(&ratio), "{mantissa}: {ratio}");
    }
}

#[test]
fn sine_and_cosine_are_within_one_bit_for_any_angle() {
    cases(50_000, |rng| {
        // An f64 cannot hold all 64 bits, so the model adds the whole part to the fraction by the angle sum rule.
        let angle = any(rng);
        let ((s, c), (t, d)) = (angle.floor().to_f64().sin_cos(), (angle - angle.floor()).to_f64().sin_cos());
        let (sin, cos) = angle.sin_cos();
        assert!(bits_off(sin, s * d + c * t) <= 1.0 && bits_off(cos, c * d - s * t) <= 1.0, "{angle}");
    });
    assert_eq!(Fx::ZERO.sin_cos(), (Fx::ZERO, Fx::ONE));
}

#[test]
fn atan2_is_within_one_bit_for_any_two_numbers() {
    let check = |y: Fx, x: Fx| assert!(bits_off(y.atan2(x), y.to_f64().atan2(x.to_f64())) <= 1.0, "atan2({y}, {x})");
    cases(100_000, |rng| {
        check(any(rng), any(rng));
        check(rng.between(fx!(-1), fx!(1)), rng.between(fx!(-1), fx!(1)));
    });
    EXTREMES.iter().for_each(|&y| EXTREMES.iter().for_each(|&x| check(y, x)));
}

#[test]
fn the_arctangent_table_agrees_with_cordic() {
    for slope in (0..=4096).map(|step| Fx::from_ratio(step, 4096)) {
        let want = cordic::atan(I4F60::from_bits(slope.to_bits() << 28));
        assert!(bits_off(slope.atan2(Fx::ONE), want.to_num()) <= 1.0, "atan({slope})");
    }
}

#[test]
fn atan2_is_right_at_half_a_turn() {
    assert_eq!(Fx::ZERO.atan2(fx!(-1)), Fx::PI);
    assert_eq!(Fx::EPSILON.atan2(fx!(-1)), Fx::PI - Fx::EPSILON);
    assert_eq!((-Fx::EPSILON).atan2(fx!(-1)), Fx::EPSILON - Fx::PI);
    // A quaternion at half a turn has a w of a bit or two, and its angle is twice this.
    for bits in -3..=3 {
        assert!(bits_off(Fx::ONE.atan2(Fx::from_bits(bits)), PI / 2.0 - bits as f64 * BIT) <= 1.0);
    }
}

#[test]
fn asin_and_acos_are_within_one_bit_right_up_to_their_ends() {
    let near_an_end = |rng: &mut Rng| (Fx::ONE - any(rng).abs() / i32::MAX) * [-1, 1][rng.below(2) as usize];
    cases(50_000, |rng| {
        for x in [any(rng), near_an_end(rng), rng.between(fx!(-1), fx!(1))] {
            let clamped = x.to_f64().clamp(-1.0, 1.0);
            assert!(bits_off(x.asin(), clamped.asin()) <= 1.0, "asin({x})");
            assert!(bits_off(x.acos(), clamped.acos()) <= 1.0, "acos({x})");
        }
    });
}

#[test]
fn degrees_and_radians_convert_to_the_nearest_number() {
    cases(50_000, |rng| {
        let x = any(rng) / (1 << 22);
        assert!(bits_off(x.to_radians(), x.to_f64().to_radians()) <= 0.51, "{x}");
        assert!(bits_off(x.to_degrees(), x.to_f64().to_degrees()) <= 0.55, "{x}");
    });
    assert_eq!((fx!(180).to_radians(), Fx::MAX.to_degrees(), Fx::MIN.to_degrees()), (Fx::PI, Fx::MAX, Fx::MIN));
}
