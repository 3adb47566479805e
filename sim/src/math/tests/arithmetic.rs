use super::{any, cases};
use crate::fx;
use crate::math::Fx;

/// The number nearest to `top / bottom` least bits, halves away from zero, saturating.
fn nearest(top: i128, bottom: i128) -> Fx {
    let bits = match top.checked_div(bottom) {
        Some(whole) if 2 * (top % bottom).abs() >= bottom.abs() => whole + top.signum() * bottom.signum(),
        Some(whole) => whole,
        None => top.signum() * i128::MAX,
    };
    Fx::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

#[test]
fn every_operator_gives_the_nearest_number_or_saturates() {
    cases(200_000, |rng| {
        let (a, b, whole) = (any(rng), any(rng), rng.next_u64() as i32 >> rng.below(32));
        let (x, y) = (i128::from(a.to_bits()), i128::from(b.to_bits()));
        assert_eq!(a + b, nearest(x + y, 1), "{a} + {b}");
        assert_eq!(a - b, nearest(x - y, 1), "{a} - {b}");
        assert_eq!(a * b, nearest(x * y, 1 << 32), "{a} * {b}");
        assert_eq!(a / b, nearest(x << 32, y), "{a} / {b}");
        assert_eq!(a * whole, nearest(x * i128::from(whole), 1), "{a} * {whole}");
        assert_eq!(a / whole, nearest(x, whole.into()), "{a} / {whole}");
        assert_eq!((-a, a.abs()), (nearest(-x, 1), nearest(x.abs(), 1)));
    });
}

#[test]
fn rounding_does_not_depend_on_sign() {
    assert_eq!((Fx::EPSILON * Fx::HALF, -Fx::EPSILON * Fx::HALF), (Fx::EPSILON, -Fx::EPSILON));
    cases(50_000, |rng| {
        let (a, b) = (any(rng) / 65_536, any(rng) / 65_536);
        assert_eq!(-a * b, -(a * b));
        assert_eq!(-b / (a.abs() + Fx::ONE), -(b / (a.abs() + Fx::ONE)));
        assert_eq!((-a).to_radians(), -a.to_radians());
    });
}

#[test]
fn a_sum_of_products_rounds_once_and_saturates_by_its_sign() {
    let half_a_bit = Fx::EPSILON.mul_wide(Fx::HALF);
    assert_eq!(Fx::sum_wide([half_a_bit, half_a_bit]), Fx::EPSILON);
    assert_eq!(Fx::sum_wide([Fx::MIN.mul_wide(Fx::MIN); 4]), Fx::MAX);
    assert_eq!(Fx::sum_wide([Fx::MIN.mul_wide(Fx::MAX); 4]), Fx::MIN);
    assert_eq!((Fx::from_wide(i128::MAX), Fx::from_wide(i128::MIN)), (Fx::MAX, Fx::MIN));
}

#[test]
fn whole_parts_round_the_way_their_names_say() {
    let parts = |x: Fx| (x.floor(), x.ceil(), x.round(), x.to_int());
    assert_eq!(parts(fx!(2.5)), (fx!(2), fx!(3), fx!(3), 2));
    assert_eq!(parts(fx!(-2.5)), (fx!(-3), fx!(-2), fx!(-3), -2));
    assert_eq!(parts(Fx::MAX), (Fx::from_int(i32::MAX), Fx::MAX, Fx::MAX, i32::MAX));
}
