//! Stops a fast body from passing through things.
//!
//! Contacts already look ahead along the path that a body is expected to take. This is for one that a blow or a joint
//! sent another way during the tick: a ball deep inside it is swept along the way that it really went, and if that meets
//! something, the body is put back there with its velocity, for the next tick's contacts to deal with.

use super::index::{Index, Slot};
use super::step::Tick;
use crate::collide::{Aabb, sweep};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::BodyKind;
use crate::shape::Shape;

impl Tick {
    #[inline(never)]
    pub fn stop_tunnelling(&mut self, index: &Index) {
        self.stops.clear();
        for (at, (body, &(_, slot))) in self.bodies.iter().zip(&self.slots).enumerate() {
            let (slot, radius) = (&index.slots[slot as usize], body.definition.core.1);
            if body.is_reused() || !body.definition.is_dynamic() || !body.definition.can_meet() {
                continue;
            }
            if body.moved.abs().max_element() * 2 > radius
                && (body.moved - slot.place.travel).abs().max_element() * 8 > radius
            {
                self.stops.extend(self.shortfall(index, slot, &body.motion.pose).map(|back| (at, back)));
            }
        }
        // Only now, so that no body sees whether another was put back.
        for &(at, back) in &self.stops {
            self.bodies[at].motion.pose.position -= back;
        }
    }

    /// How far the body went past the first thing in its way.
    fn shortfall(&self, index: &Index, slot: &Slot, end: &Pose) -> Option<Vec3> {
        let (definition, (centre, radius)) = (&slot.definition, slot.definition.core);
        let (from, to) = (slot.pose().transform(centre), end.transform(centre));
        let (ball, path) = (Shape::sphere(radius / 2), Aabb { min: from.min(to), max: from.max(to) }.grown(radius));
        let mut reached = Fx::ONE;
        index.each_near(&path, |other| {
            let counts = definition.continuous || other.definition.kind == BodyKind::Static;
            if counts
                && other.id != slot.id
                && other.place.bounds.overlaps(&path)
                && definition.meets(slot.id, &other.definition, other.id)
            {
                let pose = other.pose();
                let theirs = other
                    .body
                    .map_or(Vec3::ZERO, |body| self.bodies[body as usize].motion.pose.position - pose.position);
                let (start, travel) =
                    (Pose::new(pose.untransform(from), Quat::IDENTITY), pose.rotation.unrotate(to - from - theirs));
                let hit = sweep(&ball, other.definition.shape(), &start, travel, radius / 8);
                reached = hit.map_or(reached, |hit| reached.min(hit.fraction));
            }
        });
        // Held at its start, a body that is already that deep in something could never be pushed out.
        (Fx::ZERO < reached && reached < Fx::ONE).then(|| (to - from) * (Fx::ONE - reached))
    }
}
