//! A one-way object is solid to a character only where that is clear of it on its solid side, as it is to the solver.

use super::walker::Walker;
use crate::Hit;
use crate::constants::ONE_WAY_COSINE;
use crate::math::{Fx, Vec3};
use crate::world::ObjectRef;

fn solid_side(object: &ObjectRef<'_>) -> Option<Vec3> {
    let definition = object.definition();
    definition.one_way().map(|side| definition.centre_at(&object.pose()).rotation.rotate(side))
}

impl Walker<'_> {
    /// Whether a contact with this normal and gap counts.
    pub fn is_held_by(&self, object: &ObjectRef<'_>, normal: Vec3, gap: Fx) -> bool {
        let margin = self.own.definition().margin.min(object.definition().margin);
        solid_side(object).is_none_or(|side| normal.dot(side) >= ONE_WAY_COSINE && gap >= -margin)
    }

    /// Whether a hit of a sweep that began at `from` does.
    pub fn is_stopped_by(&self, object: &ObjectRef<'_>, from: Vec3, hit: &Hit) -> bool {
        if object.definition().one_way().is_none() {
            return true;
        }
        let mut least = Fx::ZERO;
        self.each_contact(object, from, |_, gap| least = least.min(gap));
        self.is_held_by(object, hit.normal, least)
    }
}
