//! Objects that are solid from one side only.
//!
//! Such an object takes hold of what is clear of it on that side, and keeps hold however hard that presses. Anything else has
//! no contact with it, so what is passing through goes on until it is clear.

use super::manifolds::NarrowPhase;
use crate::broadphase::Side;
use crate::collide::Manifold;
use crate::constants::{HELD_ONE_WAY_COSINE, ONE_WAY_COSINE};
use crate::math::{Fx, Vec3, quick};
use crate::state::Reference;

impl NarrowPhase {
    /// Drops the manifolds that a one-way object lets pass. `held` is whether the pair pressed on each other in the last step.
    #[cold]
    pub(super) fn let_pass(&mut self, [a, b]: [Side; 2], now: &Reference, held: bool) {
        let (a, b) = (a.definition, b.definition);
        let toward_a = [a.one_way().map(|side| -now.pose().rotation.rotate(side)), b.one_way()];
        let is_solid = |manifold: &Manifold, side: Vec3| {
            quick::dot(manifold.normal, side) >= if held { HELD_ONE_WAY_COSINE } else { ONE_WAY_COSINE }
                && (held || manifold.least_gap() >= -a.margin.min(b.margin))
        };
        let before = self.found.len();
        self.found.retain(|manifold| toward_a.into_iter().flatten().all(|side| is_solid(manifold, side)));
        // The rest could no longer be found again by their places.
        self.lasting &= self.found.len() == before;
    }
}

/// Whether neither lets the other through, as far as their centres and courses show.
pub(crate) fn may_block(one: Side, other: Side) -> bool {
    let blocks = |platform: Side, visitor: Side| {
        platform.definition.one_way().is_none_or(|side| {
            let side = quick::outward(&platform.place.axes, side);
            (visitor.place.centre - platform.place.centre).dot(side) > visitor.definition.core.1
                && (visitor.place.course.travel - platform.place.course.travel).dot(side) < Fx::ZERO
        })
    };
    blocks(one, other) && blocks(other, one)
}
