//! Stops a fast body from passing through things.
//!
//! Contacts look ahead along the path that a body is expected to take, and hold the points of it that lead. But a blow
//! or a joint can send it another way within the tick, and a body that strikes with one end can pivot about that end and
//! carry its middle on. So a ball deep inside it is swept along the way that it really went, and if that meets
//! something, the body is put back there, still moving, for the next tick's contacts to deal with. If they fail too,
//! it loses its speed toward the obstacle. It keeps the part of its way that runs along a static one.

use super::step::Tick;
use crate::broadphase::{Index, Slot};
use crate::collide::{Aabb, overlaps, sweep};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::{BodyKind, Motion};
use crate::shape::Shape;
use crate::solver::{Body, Clock};

/// The swept ball's radius is the body's core's over the first of these that does not start inside the obstacle. A body
/// that is deeper still goes free, or it could never be pushed out.
const BALL_DIVISORS: [i32; 2] = [2, 16];

/// Contacts lose track of a body that spins fast, however slowly its middle moves. So it is also swept if its surface
/// turns by half its core's radius in this time.
const SPIN_SECONDS: Fx = Fx::from_ratio(1, 60);

/// A body slides along what stopped it at a slope of one in this many, so that it does not meet the same face again.
const SLIDE_DIVISOR: i32 = 1024;

impl Tick {
    #[inline(never)]
    pub fn stop_tunnelling(&mut self, index: &Index, clock: &Clock) {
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
                self.stops.extend(self.stopped(index, clock, slot, body).map(|motion| (at, motion)));
            }
        }
        // Only now, so that no body sees whether another was put back.
        for &(at, motion) in &self.stops {
            self.bodies[at].motion = motion;
        }
    }

    /// The body's motion at the first thing in its way, if it went past anything.
    fn stopped(&self, index: &Index, clock: &Clock, slot: &Slot, body: &Body) -> Option<Motion> {
        let [from, to] = core_path(slot, body);
        let (reached, normal, fixed) = self.first_met(index, slot, from, to)?;
        let mut lost = along_axes_of(body.moved, to - from) * (Fx::ONE - reached);
        if fixed {
            // Or a body that skids along a floor would be left behind by whatever it is jointed to.
            let along = lost - normal * lost.dot(normal);
            let slide = along_axes_of(body.moved, along + normal * (along.length() / SLIDE_DIVISOR));
            let met = self.first_met(index, slot, to - lost, to - lost + slide);
            lost -= slide * met.map_or(Fx::ONE, |(fraction, ..)| fraction);
        }
        let mut motion = body.motion;
        motion.pose.position -= lost;
        undo_fall(&mut motion, body, clock, lost);
        if reached == Fx::ZERO {
            let out = along_axes_of(motion.velocity, normal).normalize().unwrap_or(Vec3::ZERO);
            motion.velocity -= out * motion.velocity.dot(out).min(Fx::ZERO);
        }
        Some(motion)
    }

    /// The share of this way at which the ball in a body's core meets something, the normal there, and whether it is static.
    fn first_met(&self, index: &Index, slot: &Slot, from: Vec3, to: Vec3) -> Option<(Fx, Vec3, bool)> {
        let definition = &slot.definition;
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
                    .map(|(fraction, normal)| (fraction, other.id, normal, fixed));
                first = first.into_iter().chain(hit).min_by_key(|&(fraction, id, ..)| (fraction, id));
            }
        });
        first.filter(|&(fraction, ..)| fraction < Fx::ONE).map(|(fraction, _, normal, fixed)| (fraction, normal, fixed))
    }
}

/// Takes back the work that forces did over this `way`, or putting a body back would lift it for nothing. It comes out of
/// the speed of its fall, and if contacts have turned that into spin, out of its spin.
fn undo_fall(motion: &mut Motion, body: &Body, clock: &Clock, way: Vec3) {
    let acceleration = body.push * clock.rate;
    let Some(down) = acceleration.normalize() else { return };
    let speed = motion.velocity.dot(down);
    let left = speed * speed - acceleration.dot(way).max(Fx::ZERO) * 2;
    motion.velocity -= down * (speed - left.max(Fx::ZERO).sqrt() * speed.signum());
    if left < Fx::ZERO {
        let turning = body.spin.scale(body.definition.inertia.gyration);
        motion.angular_velocity *= (Fx::ONE + left / turning.dot(turning).max(-left)).sqrt();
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
