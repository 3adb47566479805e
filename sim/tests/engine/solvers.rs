//! Ways to have the same body taken by each of the solvers.

use lockjoint_sim::{Joint, Object, Settings, World};

use crate::support::*;

/// A slack rope moves nothing, but it changes which code takes the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solver {
    Lanes,
    JointedLanes,
    /// Lanes cannot reach the end of its rope.
    Direct,
}

/// Each solver, at each of several tick rates.
pub fn every_way() -> impl Iterator<Item = (Solver, u32)> {
    let solvers = [Solver::Lanes, Solver::JointedLanes, Solver::Direct];
    solvers.into_iter().flat_map(|solver| [50, 60, 240].map(|rate| (solver, rate)))
}

impl Solver {
    pub fn takes(self, object: Object) -> Object {
        match self {
            Self::Lanes => object,
            Self::JointedLanes => object.joint(Joint::rope().length(n(1000))),
            Self::Direct => object.joint(Joint::rope().anchor(v(9, 0, 0)).length(n(1000))),
        }
    }

    /// A world in which nothing sleeps, of `it` and one other object.
    pub fn world(self, rate: u32, it: Object, other: Object) -> World {
        self.slope(rate, 0.0, it, other)
    }

    /// The same, with gravity tilted toward +X by the angle that has this tangent.
    pub fn slope(self, rate: u32, tangent: f64, it: Object, other: Object) -> World {
        let (sin, cos) = tangent.atan().sin_cos();
        let settings = Settings::default().tick_rate(rate).sleep(false).gravity(v(G * sin, -G * cos, 0));
        world_with(settings, [self.takes(it), other])
    }
}
