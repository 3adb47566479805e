//! Stops a fast body from passing through things.
//!
//! Contacts look ahead along the path that a body is expected to take, and hold the points of it that lead. But a blow
//! or a joint can send it another way within the tick, and a body that strikes with one end can pivot about that end and
//! carry its middle on. So a ball deep inside it is swept along the way that it really went, and if that meets
//! something, the body is put back there with its velocity, for the next tick's contacts to deal with. If they fail too,
//! it is held where it is, and loses its speed toward the obstacle.

use super::index::{Index, Slot};
use super::step::Tick;
use crate::collide::{Aabb, overlaps, sweep};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::{BodyKind, Motion};
use crate::shape::Shape;
use crate::solver::Body;

/// The swept ball's radius is the body's core's over the first of these that does not start inside the obstacle. A body
/// that is deeper still goes free, or it could never be pushed out.
const BALL_DIVISORS: [i32; 2] = [2, 16];

/// Contacts lose track of a body that spins fast, however slowly its middle moves. So it is also swept if its surface
/// turns by half its core's radius in this time.
const SPIN_SECONDS: Fx = Fx::from_ratio(1, 60);

impl Tick {
    #[inline(never)]
    pub fn stop_tunnelling(&mut self, index: &Index) {
        self.stops.clear();
        for (at, (body, &(_, slot))) in self.bodies.iter().zip(&self.slots).enumerate() {
            let (slot, definition) = (&index.slots[slot as usize], &body.definition);
            if body.is_reused() || !body.dynamic || !body.can_meet {
                continue;
            }
            // A compound's core need not be at its centre of mass, so turning moves it too.
            let [from, to] = if definition.convex { [Vec3::ZERO, body.moved] } else { core_path(slot, body) };
            let [travel, spin] = [to - from, body.spin].map(|vector| vector.abs().max_element());
            if (travel + spin * SPIN_SECONDS * definition.sweep) * 2 > definition.core.1 {
                self.stops.extend(self.stopped(index, slot, body).map(|motion| (at, motion)));
            }
        }
        // Only now, so that no body sees whether another was put back.
        for &(at, motion) in &self.stops {
            self.bodies[at].motion = motion;
        }
    }

    /// The body's motion at the first thing in its way, if it went past anything.
    fn stopped(&self, index: &Index, slot: &Slot, body: &Body) -> Option<Motion> {
        let (definition, [from, to]) = (&slot.definition, core_path(slot, body));
        // The larger ball, with its skin.
        let path =
            Aabb { min: from.min(to), max: from.max(to) }.grown(definition.core.1 * const { Fx::from_ratio(2, 3) });
        let mut first = None;
        index.each_met(slot, &path, |other| {
            let fixed = other.definition.kind == BodyKind::Static;
            if (fixed || definition.continuous) && other.place.bounds.overlaps(&path) {
                let theirs = other
                    .body
                    .map_or(Vec3::ZERO, |body| self.bodies[body as usize].motion.pose.position - other.pose().position);
                // Holding a body still would not keep it from something that moves.
                let hit = meet(other, definition.core.1, from, to - from - theirs)
                    .filter(|&(fraction, _)| fixed || fraction > Fx::ZERO)
                    .map(|(fraction, normal)| (fraction, other.id, normal));
                first = first.into_iter().chain(hit).min_by_key(|&(fraction, id, _)| (fraction, id));
            }
        });
        let (reached, _, normal) = first.filter(|&(fraction, ..)| fraction < Fx::ONE)?;
        let mut motion = body.motion;
        motion.pose.position -= along_axes_of(body.moved, to - from) * (Fx::ONE - reached);
        if reached == Fx::ZERO {
            let out = along_axes_of(motion.velocity, normal).normalize().unwrap_or(Vec3::ZERO);
            motion.velocity -= out * motion.velocity.dot(out).min(Fx::ZERO);
        }
        Some(motion)
    }
}

/// Where the centre of the body's core was at the start of the tick, and where it is now.
fn core_path(slot: &Slot, body: &Body) -> [Vec3; 2] {
    [slot.pose(), &body.motion.pose].map(|pose| pose.transform(body.definition.core.0))
}

/// The share of `travel` at which the ball in a core of radius `core` meets an object, and the normal out of that object.
fn meet(other: &Slot, core: Fx, from: Vec3, travel: Vec3) -> Option<(Fx, Vec3)> {
    let (shape, pose) = (other.definition.shape(), other.pose());
    let (start, travel) = (Pose::new(pose.untransform(from), Quat::IDENTITY), pose.rotation.unrotate(travel));
    for radius in BALL_DIVISORS.map(|divisor| core / divisor) {
        let ball = Shape::sphere(radius);
        let hit = sweep(&ball, shape, &start, travel, radius / 4)?;
        if hit.fraction > Fx::ZERO || !overlaps(&ball, shape, &start) {
            return Some((hit.fraction, pose.rotation.rotate(hit.normal)));
        }
    }
    None
}

/// `vector`, without its parts along the axes on which `motion` is zero. A locked axis is one of those.
fn along_axes_of(motion: Vec3, vector: Vec3) -> Vec3 {
    vector.scale(motion.map(|part| part.signum().abs()))
}
