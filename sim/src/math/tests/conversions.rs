use alloc::format;
use alloc::string::ToString;

use glam::{DQuat, DVec3};

use super::{BIT, any, cases, real_rotation};
use crate::math::{Fx, ParseFxError, Quat, Vec3};
use crate::{fx, vec3};

#[test]
fn a_literal_is_the_nearest_number_to_its_decimal() {
    assert_eq!(fx!(0.1).to_bits(), 429_496_730);
    assert_eq!(fx!(-1e-3).to_bits(), -4_294_967);
    // An f64 would lose the last nine bits of this one.
    assert_eq!(fx!(1000000000.1).to_bits(), (1_000_000_000 << 32) + 429_496_730);
    assert_eq!(fx!(20_000), Fx::from_int(20_000));
}

#[test]
fn text_is_read_to_the_nearest_number() {
    cases(20_000, |rng| {
        let (digits, places) = (rng.next_u64() as i64 >> (3 + rng.below(60)), 9 + rng.below(10) as u32);
        let text = format!("{digits}e-{places}");
        assert_eq!(text.parse(), Ok(Fx::from_ratio(digits, 10_i64.pow(places))), "{text}");
    });
}

#[test]
fn printing_gives_the_shortest_decimal_that_reads_back() {
    cases(50_000, |rng| {
        let x = any(rng);
        let text = x.to_string();
        assert_eq!(text.parse(), Ok(x), "{text}");
        if let Some((_, fraction)) = text.split_once('.') {
            let shorter = format!("{x:.*}", fraction.len() - 1);
            assert_ne!(shorter.parse(), Ok(x), "{shorter} would do for {text}");
        }
    });
    assert_eq!(vec3!(100, -0.1, 9.81).to_string(), "[100, -0.1, 9.81]");
}

#[test]
fn the_neighbours_of_a_short_decimal_are_not_written_as_it() {
    for (thousandths, step) in (-2000..2000).flat_map(|thousandths| (-3..=3).map(move |step| (thousandths, step))) {
        let x = Fx::from_ratio(thousandths, 1000) + Fx::from_bits(step);
        assert_eq!(x.to_string().parse(), Ok(x), "{} bits", x.to_bits());
    }
    assert_eq!(format!("{:>14}", Fx::EPSILON - fx!(0.1)), " -0.0999999999");
}

#[test]
fn printing_to_a_precision_rounds_as_a_float_that_holds_the_same_value() {
    cases(20_000, |rng| {
        let x = Fx::from_bits(any(rng).to_bits() >> 11 << rng.below(8) << (rng.below(4) * 10));
        let places = rng.below(36) as usize;
        assert_eq!(format!("{x:+020.places$}"), format!("{:+020.places$}", x.to_f64()), "{} bits", x.to_bits());
    });
    assert_eq!([0.5, 1.5, 2.5].map(|x| format!("{:.0}", Fx::from_ratio((x * 2.0) as _, 2))), ["0", "2", "2"]);
}

#[test]
fn bad_text_is_refused_with_its_reason() {
    for text in ["", "-", ".", "1.2.3", "NaN", "inf", "1e", "0x10", "1 ", "１"] {
        assert_eq!(text.parse::<Fx>(), Err(ParseFxError::Invalid), "{text:?}");
    }
    for text in ["2147483648", "-2147483648.1", "1e10", "1e2000000000", &"9".repeat(10_000)] {
        assert_eq!(text.parse::<Fx>(), Err(ParseFxError::OutOfRange), "{text:?}");
    }
    assert_eq!("1e-2000000000".parse(), Ok(Fx::ZERO));
    assert_eq!("-2147483648".parse(), Ok(Fx::MIN));
}

#[test]
fn floats_convert_to_the_nearest_number_and_saturate() {
    cases(20_000, |rng| {
        let x = any(rng);
        assert_eq!(x.to_f64(), x.to_bits() as f64 * BIT);
        assert_eq!(x.to_f32(), x.to_bits() as f32 * BIT as f32);
        assert_eq!(Fx::from_f64((x / 2048).to_f64()), x / 2048);
    });
    let odd = [f64::NAN, f64::INFINITY, -1e300, 1e-300, 0.1].map(Fx::from_f64);
    assert_eq!(odd, [Fx::ZERO, Fx::MAX, Fx::MIN, Fx::ZERO, fx!(0.1)]);
}

#[test]
fn mint_carries_vectors_and_rotations_to_and_from_a_graphics_crate() {
    let v = vec3!(1.5, -2, 0.25);
    assert_eq!(DVec3::from(mint::Vector3::<f64>::from(v)), DVec3::new(1.5, -2.0, 0.25));
    assert_eq!(Vec3::from(mint::Vector3::<f32>::from(v)), v);

    let q = Quat::from_euler(vec3!(10, 20, 30));
    assert!(DQuat::from(mint::Quaternion::<f64>::from(q)).abs_diff_eq(real_rotation(q), 4.0 * BIT));
    let back = Quat::from(mint::Quaternion::<f32>::from(q));
    assert!(back.is_unit() && real_rotation(back).abs_diff_eq(real_rotation(q), 1e-7));
    assert_eq!(Quat::from(mint::Quaternion::from([0.0_f32; 4])), Quat::IDENTITY);
}
