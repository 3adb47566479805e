//! Everything that game code computes with, over the whole range of its numbers.

use lockjoint_sim::{Fx, Pose, Quat, Rng, Vec3, fx};

use crate::probe::{Probe, any_rotation};

const EXTREMES: [Fx; 6] = [Fx::MIN, Fx::from_bits(-1), Fx::ZERO, Fx::EPSILON, Fx::ONE, Fx::MAX];

/// Every length in bits is equally likely.
fn any(rng: &mut Rng) -> Fx {
    match rng.below(12) {
        0 => EXTREMES[rng.below(EXTREMES.len() as u64) as usize],
        _ => Fx::from_bits(rng.next_u64() as i64 >> rng.below(64)),
    }
}

pub fn probe(probe: &mut Probe) {
    let mut rng = Rng::new(1);
    for _ in 0..2000 {
        let (a, b, whole) = (any(&mut rng), any(&mut rng), any(&mut rng).to_int());
        probe.note("arithmetic", [a + b, a - b, -a, a * b, a / b, a * whole, a / whole]);
        probe.note("arithmetic", [a.floor(), a.ceil(), a.round(), a.abs(), a.signum(), a.sqrt(), a.recip()]);
        probe.note("arithmetic", Fx::from_ratio(a.to_bits(), b.to_bits()));
        probe.note("trigonometry", (a.sin_cos(), a.atan2(b), a.asin(), a.acos(), a.to_radians(), a.to_degrees()));

        let scientific = format!("{}.{}e{}", whole, rng.next_u64(), rng.below(24) as i32 - 20);
        probe.note("decimals", (a.to_string(), scientific.parse::<Fx>().ok()));
        probe.note("floats", (a.to_f32().to_bits(), a.to_f64().to_bits(), Fx::from_f64(b.to_f64() / 3.0)));
        probe.note("random numbers", (rng.fraction(), rng.between(a.min(b), a.max(b)), rng.below(a.to_bits() as u64)));

        let [u, v] = [0; 2].map(|_| Vec3::ZERO.map(|_| any(&mut rng)));
        probe.note("vectors", (u + v, u * a, u / a, u.scale(v), u.dot(v), u.cross(v), u.length(), u.normalize()));

        let (p, q) = (any_rotation(&mut rng), Quat::from_axis_angle(u, a * fx!(0.001)));
        let loose = Quat::from_xyzw(u.x, u.y, v.z, a).normalize();
        probe.note("rotations", (p, q, p * q, p.rotate(u), q.unrotate(v), loose));
        probe.note("rotations", (Pose::new(u, p).transform(v), Pose::new(v, q).untransform(u)));
    }
}
