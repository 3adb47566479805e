//! Where a pair meets in this tick: its manifolds, each with the relative pose that it is made at.
//!
//! A pair that is still far apart is moved along its path to where it meets. Otherwise a fast body would be stopped by
//! the plane of a face or corner that it is in fact going to pass.

use alloc::vec::Vec;

use crate::broadphase::Side;
use crate::collide::{Manifold, Manifolds, manifold, manifolds, sweep};
use crate::constants::{ADVANCES, MARGIN_STEP, MAX_PAIR_OFFSET, SLOP, SPECULATIVE_MARGIN};
use crate::math::{Fx, Pose, Vec3};
use crate::object::Definition;
use crate::range::clamp_each;
use crate::solver::num::quick;
use crate::state::Reference;

/// Buffers for finding manifolds.
#[derive(Clone, Default)]
pub(crate) struct NarrowPhase {
    pub(super) found: Vec<(Reference, Manifold)>,
    pieces: Manifolds,
}

/// `from`⁻¹ · `to`, for rotations in Q30.
#[inline]
pub(super) fn turn_between(from: [i32; 4], to: [i32; 4]) -> [i32; 4] {
    let ([ax, ay, az, aw], [bx, by, bz, bw]) = (from.map(i64::from), to.map(i64::from));
    let round = |part: i64| ((part + (1 << 29)) >> 30) as i32;
    [
        round(aw * bx - ax * bw - ay * bz + az * by),
        round(aw * by - ay * bw - az * bx + ax * bz),
        round(aw * bz - az * bw - ax * by + ay * bx),
        round(aw * bw + ax * bx + ay * by + az * bz),
    ]
}

fn steps(distance: Fx) -> u16 {
    (distance.to_bits() / MARGIN_STEP.to_bits()).min(u16::MAX.into()) as u16
}

/// How the pair stands now.
#[inline(always)]
pub(super) fn relation(a: Side, b: Side) -> Reference {
    let (from, to) = (b.place, a.place);
    Reference {
        offset: clamp_each(quick::inward(&from.axes, quick::sub(to.centre, from.centre)), MAX_PAIR_OFFSET),
        turn: turn_between(from.turn, to.turn),
        reach: steps(quick::spread(quick::sub(to.travel, from.travel)) + to.swing + from.swing),
        part: 0,
        stamp: (a.definition.stamp ^ b.definition.stamp.rotate_left(1)) as u32,
    }
}

/// A reference counts between centres of mass. This is A's own frame in B's.
#[inline]
fn between_origins(a: &Definition, b: &Definition, reference: &Reference) -> Pose {
    let mut pose = reference.pose();
    if let Some(centre) = a.centre {
        pose = pose.after(&Pose::IDENTITY.relative_to(&centre));
    }
    b.centre.map_or(pose, |centre| centre.after(&pose))
}

impl NarrowPhase {
    /// Adds the manifolds at `reference`, numbering them from its `part`.
    pub(super) fn add_at(&mut self, a: &Definition, b: &Definition, reference: Reference) {
        let (pose, margin) =
            (between_origins(a, b, &reference), SPECULATIVE_MARGIN + MARGIN_STEP * i32::from(reference.reach));
        let mut add = |part, found: Manifold| {
            self.found
                .push((Reference { part, ..reference }, b.centre.map_or(found, |centre| found.seen_from(&centre))));
        };
        if a.convex && b.convex {
            let found = manifold(a.shape(), b.shape(), &pose, margin);
            if !found.points().is_empty() {
                add(reference.part, found);
            }
        } else {
            manifolds(a.shape(), b.shape(), &pose, margin, &mut self.pieces);
            (reference.part..).zip(self.pieces.iter()).for_each(|(part, found)| add(part, *found));
        }
    }

    /// The manifold that a contact was made from, unless the contact was never real.
    pub(crate) fn recall(&mut self, a: &Definition, b: &Definition, reference: &Reference) -> Option<&Manifold> {
        self.found.clear();
        self.add_at(a, b, Reference { part: reference.part / Reference::AHEAD * Reference::AHEAD, ..*reference });
        self.found.iter().find(|found| found.0 == *reference).map(|found| &found.1)
    }

    /// Whether the pair would have contact points in this tick.
    pub(crate) fn would_touch(&mut self, a: Side, b: Side) -> bool {
        self.find(a, b, relation(a, b));
        !self.found.is_empty()
    }

    pub(super) fn find(&mut self, a: Side, b: Side, now: Reference) {
        self.found.clear();
        let swing = a.place.swing + b.place.swing;
        let path = || quick::inward(&b.place.axes, a.place.travel - b.place.travel);
        if a.definition.convex && b.definition.convex {
            self.advance([a.definition, b.definition], now, swing, path);
        } else if quick::spread(a.place.travel - b.place.travel) <= a.definition.core.1.max(SPECULATIVE_MARGIN * 2) {
            self.add_at(a.definition, b.definition, now);
        } else {
            self.look_ahead(
                [a.definition, b.definition],
                Reference { reach: steps(swing).saturating_add(1), ..now },
                path(),
            );
        }
    }

    /// Two convex shapes cannot meet before the plane between them closes, so go that far and look again.
    fn advance(&mut self, [a, b]: [&Definition; 2], mut reference: Reference, swing: Fx, path: impl Fn() -> Vec3) {
        self.add_at(a, b, reference);
        let mut rest = None;
        for _ in 0..ADVANCES {
            let Some((_, found)) = self.found.first() else { break };
            let gap = found.points().iter().fold(Fx::MAX, |least, point| least.min(point.gap));
            let clear = gap - swing - SPECULATIVE_MARGIN;
            if clear <= Fx::ZERO {
                break;
            }
            let left = rest.get_or_insert_with(&path);
            let closing = -quick::dot(found.normal, *left);
            self.found.clear();
            if closing < clear {
                break;
            }
            let advance = *left * ((gap - swing - SLOP) / closing).min(Fx::ONE);
            *left -= advance;
            reference.offset = clamp_each(reference.offset + advance, MAX_PAIR_OFFSET);
            reference.reach = steps(quick::spread(*left) + swing);
            self.add_at(a, b, reference);
        }
    }

    /// A shape of many pieces gets the manifolds here, and those where A first meets another piece as it slides on.
    fn look_ahead(&mut self, [a, b]: [&Definition; 2], here: Reference, mut path: Vec3) {
        self.add_at(a, b, here);
        for (_, found) in &self.found {
            // A hair more than closes, so that rounding leaves it parting.
            let closing = -quick::dot(found.normal, path);
            path += found.normal * if closing > -SLOP / 8 { closing + SLOP / 8 } else { Fx::ZERO };
        }
        let travel = b.centre.map_or(path, |centre| centre.rotation.rotate(path));
        if let Some(hit) = sweep(a.shape(), b.shape(), &between_origins(a, b, &here), travel, SLOP / 2)
            && hit.fraction > Fx::ZERO
        {
            let offset = clamp_each(here.offset + path * hit.fraction, MAX_PAIR_OFFSET);
            let known = self.found.len();
            self.add_at(a, b, Reference { offset, part: Reference::AHEAD, ..here });
            // What it is already sliding on is there too.
            let mut at = 0;
            self.found.retain(|(_, found)| (at < known || quick::dot(found.normal, path) < Fx::ZERO, at += 1).0);
        }
    }
}
