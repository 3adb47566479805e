//! A row's Jacobian, in the scale of the system.

use super::Joint;
use crate::math::fine::each;
use crate::math::{Fx, Vec3};
use crate::solver::direct::body::Mover;
use crate::solver::direct::cholesky::Six;
use crate::solver::direct::row::{NONE, RowScale};
use crate::solver::joint::{Axis, Jacobian};
use crate::solver::num::format::{Public, Root, Unit, product};
use crate::solver::num::real::{Vector, cross, inward};

impl Joint {
    /// The axes of its bodies at the start of the substep.
    #[inline(always)]
    pub(super) fn matrices(&self, movers: &[Mover]) -> [[Vector<Fx>; 3]; 2] {
        let far = movers.get(self.ranks[1] as usize).map_or(&self.far, |b| &b.start);
        [movers[self.ranks[0] as usize].start.matrix(), far.matrix()]
    }

    /// g, and the speed that a kinematic B adds.
    #[inline(always)]
    pub(super) fn aim(&self, axis: usize, matrices: &[[Vector<Fx>; 3]; 2], weights: &[[i64; 4]; 2]) -> ([Six; 2], Fx) {
        let (kind, direction) = (self.form.rows()[axis], self.axes[axis].direction);
        let about = |side: usize| match kind.jacobian {
            Jacobian::Point(index) => cross(&self.levers[side], &matrices[side][usize::from(index % 3)]),
            Jacobian::Linear => cross(&self.levers[side], &inward(&matrices[side], &direction)),
            Jacobian::Angular => inward(&matrices[side], &direction),
        };
        let along = if kind.jacobian == Jacobian::Angular { [Fx::ZERO; 3] } else { direction };
        let mut g = [Six::default(); 2];
        for side in (0..2).filter(|&side| self.ranks[side] != NONE) {
            let (weights, about) = (weights[side].map(|weight| if side == 0 { weight } else { -weight }), about(side));
            [g[side][0], g[side][1], g[side][2]] =
                each!(|at| product::<Public, Root, Unit>(along[at].to_bits(), weights[0]));
            [g[side][3], g[side][4], g[side][5]] =
                each!(|at| product::<Public, Root, Unit>(about[at].to_bits(), weights[at + 1]));
        }
        let carried = |[velocity, spin]: [Vec3; 2]| {
            -(velocity.dot(Vec3::from_array(along)) + spin.dot(Vec3::from_array(about(1))))
        };
        (g, self.carrier.map_or(Fx::ZERO, carried))
    }

    /// The one free motion of a hinge or a slider, which is its last row.
    pub fn free_axis(&self) -> Axis<Fx> {
        self.axes[self.form.rows().len() - 1]
    }

    pub fn free_group(&self) -> usize {
        self.form.rows()[self.form.rows().len() - 1].group()
    }

    /// The g of that motion times a `factor`, in another row's scale, and the speed that a kinematic B adds to the motion.
    pub fn aim_free(&self, movers: &[Mover], scale: RowScale, factor: Fx) -> ([Six; 2], Fx) {
        let weight = |weight: Fx| scale.weight(weight * factor.abs()) * i64::from(factor.signum().to_int());
        let weights =
            self.ranks.map(|rank| movers.get(rank as usize).map_or([0; 4], |mover| mover.weights.map(weight)));
        self.aim(self.form.rows().len() - 1, &self.matrices(movers), &weights)
    }
}
