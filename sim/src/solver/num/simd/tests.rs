use core::array::from_fn;

use super::super::lanes::{Eight, LANES, ONE, Octet, Plain};
use super::{Simd, vector};
use crate::Rng;

/// The ends of the range, and factors whose products fall on and beside a rounding tie.
const EDGES: [i32; 15] = {
    let (min, max, half) = (i32::MIN, i32::MAX, ONE / 2);
    [0, 1, -1, 3, -3, half, -half, half - 1, -half - 1, ONE, -ONE, min, min + 1, max, max - 1]
};

fn value(rng: &mut Rng) -> i32 {
    match rng.below(3) {
        0 => EDGES[rng.below(EDGES.len() as u64) as usize],
        1 => rng.next_u64() as i32 >> rng.below(32),
        _ => rng.next_u64() as i32,
    }
}

fn results<L: Eight>(token: L::Token, rows: &[Octet; LANES]) -> ([(&'static str, Octet); 14], u32, [Octet; LANES]) {
    let lanes = rows.map(|row| L::load(token, &row));
    let [a, b, c, d, ..] = lanes;
    let (ab, cd) = (a.mul_wide(b), c.mul_wide(d));
    let each = [
        ("load", a),
        ("splat", L::splat(token, rows[0][0])),
        ("add", a + b),
        ("sub", a - b),
        ("min", a.min(b)),
        ("max", a.max(b)),
        ("times", a.times(b)),
        ("wide add", L::narrow(ab + cd)),
        ("wide sub", L::narrow(ab - cd)),
        ("wide add that wraps", L::narrow(ab + ab + ab + cd)),
        ("wide sub that wraps", L::narrow(cd - ab - ab - ab)),
        ("narrow by few bits", L::narrow_by(ab + cd, 1)),
        ("narrow by many bits", L::narrow_by(ab - cd, 32)),
        ("if_positive", a.if_positive(b, c)),
    ];
    (each.map(|(name, lanes)| (name, lanes.store())), a.positive_lanes(), L::transpose(lanes).map(L::store))
}

#[test]
fn the_target_chooses_its_own_instructions() {
    let expected: &[&str] = cfg_select! {
        target_feature = "simd128" => &["simd128"],
        all(target_arch = "aarch64", target_endian = "little") => &["neon"],
        any(target_arch = "x86", target_arch = "x86_64") => &["avx2", "scalar"],
        _ => &["scalar"],
    };
    assert!(expected.contains(&Simd::best().name()), "{:?}", Simd::best());
}

#[test]
fn every_vector_operation_gives_the_scalar_bits() {
    let Simd::Vector(token) = Simd::best() else { return };
    let mut rng = Rng::new(1);
    for case in 0..10_000 {
        let mut rows: [Octet; LANES] = from_fn(|_| from_fn(|_| value(&mut rng)));
        // Every pair of edge values meets in every lane.
        let (pair, lane) = (case / LANES, case % LANES);
        if let Some(&edge) = EDGES.get(pair / EDGES.len()) {
            (rows[0][lane], rows[1][lane]) = (edge, EDGES[pair % EDGES.len()]);
        }
        assert_eq!(results::<vector::Narrow>(token, &rows), results::<Plain<i32>>((), &rows), "from {rows:?}");
    }
}
