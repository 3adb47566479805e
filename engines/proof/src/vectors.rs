//! Rust's answers to fixed-point sums, for the other languages to be tested against.

use lockjoint_sim::{Fx, Quat, Rng, Vec3};

const EDGES: [i64; 13] =
    [0, 1, -1, 3, 1 << 31, -(1 << 31), 3 << 31, 1 << 32, -(1 << 32), (1 << 32) - 1, i64::MAX, i64::MIN, i64::MIN + 1];

/// Each line is an operation, its arguments, `=`, and its results. A number is given as its bits, in decimal.
pub fn lines() -> Vec<String> {
    let (mut rng, mut lines) = (Rng::new(1), Vec::new());
    let mut any = |bits: u64| Fx::from_bits(rng.next_u64().cast_signed() >> (63 - rng.below(bits)));
    let mut line = |name: &str, given: &[Fx], results: &[Fx]| {
        let bits = |all: &[Fx]| Vec::from_iter(all.iter().map(|it| it.to_bits().to_string())).join(" ");
        lines.push(format!("{name} {} = {}", bits(given), bits(results)));
    };
    let mut pairs = Vec::from_iter(EDGES.iter().flat_map(|&a| EDGES.map(|b| [a, b].map(Fx::from_bits))));
    pairs.extend((0..400).map(|_| [any(64), any(64)]));
    for [a, b] in pairs {
        for (name, result) in [("add", a + b), ("sub", a - b), ("mul", a * b), ("div", a / b), ("atan2", a.atan2(b))] {
            line(name, &[a, b], &[result]);
        }
        let (sin, cos) = b.sin_cos();
        let unary = [("neg", -b), ("abs", b.abs()), ("floor", b.floor()), ("ceil", b.ceil()), ("round", b.round())];
        let curves = [("sqrt", b.sqrt()), ("sin", sin), ("cos", cos), ("asin", b.asin()), ("acos", b.acos())];
        let angles = [("to_radians", b.to_radians()), ("to_degrees", b.to_degrees())];
        unary.into_iter().chain(curves).chain(angles).for_each(|(name, result)| line(name, &[b], &[result]));
    }
    for round in 0..200 {
        let [u, v] = [(); 2].map(|()| Vec3::from_array([(); 3].map(|()| any(if round % 4 == 0 { 64 } else { 44 }))));
        let (a, b, scale) = (u.to_array(), v.to_array(), [v.x]);
        line("dot", &[a, b].concat(), &[u.dot(v)]);
        line("cross", &[a, b].concat(), &u.cross(v).to_array());
        line("scale", &[&a[..], &scale].concat(), &(u * v.x).to_array());
        line("length", &a, &[u.length()]);
        line("normalize", &a, &u.normalize().unwrap_or(Vec3::ZERO).to_array());
        let (p, q) = (Quat::from_axis_angle(u, v.x), Quat::from_euler(v));
        line("from_axis_angle", &[&a[..], &scale].concat(), &p.to_array());
        line("from_euler", &b, &q.to_array());
        line("quat_mul", &[p.to_array(), q.to_array()].concat(), &(p * q).to_array());
        line("rotate", &[&q.to_array()[..], &a].concat(), &q.rotate(u).to_array());
    }
    lines
}
