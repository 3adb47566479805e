//! Getting out of whatever a character starts its tick inside, or too near to.

use alloc::vec::Vec;

use super::walker::Walker;
use super::{GRAIN, SKIN};
use crate::collide::{Manifolds, manifolds};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3};
use crate::object::BodyKind;
use crate::range::clamp_length;
use crate::world::ObjectRef;

/// Times that it looks again after moving, since the way out of one thing may lead into another.
const ROUNDS: u32 = 4;
/// Each halves what is left of two pushes at right angles.
const BLENDS: u32 = 16;
/// Metres. A gap above this is left as it is.
const TOO_NEAR: Fx = Fx::from_bits(SKIN.to_bits() - 3 * GRAIN.to_bits());

pub(super) struct Overlap {
    pub object: ObjectId,
    pub dynamic: bool,
    pub normal: Vec3,
    pub gap: Fx,
}

impl Walker<'_> {
    /// Gives a velocity to add to its own.
    ///
    /// The solver lets no body into a kinematic one, so a motor's lift could never start under a character that only
    /// matched its speed. One that a body has closed on therefore draws away a little faster than that body moves.
    pub fn recover(&mut self) -> Vec3 {
        let (start, mut pressed) = (self.position, false);
        let mut overlaps = self.overlaps();
        for _ in 0..ROUNDS {
            let way_out = way_out(&overlaps);
            let inside: Vec<_> =
                overlaps.iter().filter(|found| found.gap < Fx::ZERO).map(|found| found.object).collect();
            if way_out.length() <= GRAIN || self.slide(way_out, &inside) == Vec3::ZERO {
                break;
            }
            pressed |= overlaps.iter().any(|found| found.dynamic);
            overlaps = self.overlaps();
        }
        self.stride.squeezed = overlaps.iter().any(|found| found.gap < -SKIN);
        if pressed { clamp_length(self.position - start, SKIN) * self.rate } else { Vec3::ZERO }
    }

    pub fn overlaps(&self) -> Vec<Overlap> {
        let mut all = Vec::new();
        for object in self.neighbours(SKIN) {
            self.each_contact(&object, self.position, |normal, gap| {
                if gap < TOO_NEAR
                    && (self.yields_to(&object) || self.is_walkable(normal))
                    && self.is_held_by(&object, normal, gap)
                {
                    all.push(Overlap { object: object.id(), dynamic: object.kind() == BodyKind::Dynamic, normal, gap });
                }
            });
        }
        all
    }

    /// Gives the normal and gap of each place where the object is within its skin, were it at `position`.
    pub fn each_contact(&self, object: &ObjectRef<'_>, position: Vec3, mut give: impl FnMut(Vec3, Fx)) {
        let (pose, mut found) = (object.pose(), Manifolds::default());
        let own = Pose::new(pose.untransform(position), pose.rotation.conjugate() * self.own.rotation());
        manifolds(self.own.shape(), object.shape(), &own, SKIN, &mut found);
        for manifold in found.iter() {
            give(
                pose.rotation.rotate(manifold.normal),
                manifold.points().iter().map(|point| point.gap).min().unwrap_or(SKIN),
            );
        }
    }
}

/// A short move that clears every overlap. Where they oppose each other, it goes to the middle.
pub(super) fn way_out(overlaps: &[Overlap]) -> Vec3 {
    let mut way = Vec3::ZERO;
    for _ in 0..BLENDS {
        let lacks = overlaps.iter().map(|found| (found.normal, SKIN - found.gap - way.dot(found.normal)));
        let pushes = lacks.filter(|(_, lack)| *lack > Fx::ZERO).map(|(normal, lack)| normal * lack);
        let (sum, count) = pushes.fold((Vec3::ZERO, 0), |(sum, count), push| (sum + push, count + 1));
        if count == 0 {
            break;
        }
        way += sum / count;
    }
    way
}
