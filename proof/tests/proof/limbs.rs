//! Inverse kinematics: limbs by formula, and chains by search.

use lockjoint_sim::ik::{Chain, Limb};
use lockjoint_sim::{Joint, Pose, Rng, Vec3, fx};

use crate::probe::{Probe, any_rotation, vector_within};

fn any_joint(rng: &mut Rng) -> Joint {
    match rng.below(4) {
        0 => Joint::ball(),
        1 => Joint::ball().axis(Vec3::Z).swing(fx!(70)).limits(fx!(-40), fx!(40)),
        2 => Joint::hinge().axis(vector_within(rng, fx!(1))),
        _ => Joint::hinge().axis(Vec3::X).limits(fx!(0), fx!(150)),
    }
}

pub fn probe(probe: &mut Probe) {
    let mut rng = Rng::new(3);
    for _ in 0..300 {
        let limb = Limb::with_bones(rng.between(fx!(0.1), fx!(1)), rng.between(fx!(0.1), fx!(1))).unwrap();
        let [shoulder, target, bend] = [0; 3].map(|_| vector_within(&mut rng, fx!(1)));
        let pose = limb.ease(rng.fraction() / 4).solve(shoulder, target, bend);
        probe.note("ik limbs", (pose.upper, pose.lower, pose.hand, pose.side));
    }
    for bones in (2..8).cycle().take(36) {
        let mut chain = Chain::new(Pose::new(vector_within(&mut rng, fx!(1000)), any_rotation(&mut rng))).unwrap();
        for _ in 0..bones {
            chain.push(&any_joint(&mut rng), Vec3::Z * rng.between(fx!(0.2), fx!(0.6))).unwrap();
        }
        let target = chain.root() + vector_within(&mut rng, fx!(0.25) * bones);
        chain.follow(&chain.limb().unwrap().solve(chain.root(), target, -Vec3::Y));
        probe.note("ik chains", chain.tip());
        let reached = chain.reach(target);
        probe.note("ik chains", (reached, Vec::from_iter(chain.poses()), Vec::from_iter(chain.motors())));
    }
}
