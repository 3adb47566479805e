//! Tells a touch that arrives from one that a scripted object merely starts with.
//!
//! A world reports a touch as beginning in the first step that finds it, so a gate "begins" to touch the floor that it was
//! built on. Its script is not told of that.

use lockjoint_sim::{BodyKind, Fx, ObjectId, ObjectRef, Touch, TouchKind, World, fx};

/// Metres. Two objects that closed by more than this in a step were apart before it.
const MOST_CLOSING: Fx = fx!(0.005);
/// Metres a second. A faster approach is a blow.
const MOST_APPROACH: Fx = fx!(0.1);

/// Whether `id` entered the last step already against the other object of `touch`, and that is scenery or is under it.
/// `before` is the state that the scripts saw before that step, and `started` says whether `id`'s script was new in it.
pub(crate) fn is_footing(touch: &Touch, id: ObjectId, started: bool, [before, now]: [&World; 2]) -> bool {
    let (other, toward) = if id == touch.a { (touch.b, touch.normal) } else { (touch.a, -touch.normal) };
    let states = |id| before.object(id).zip(now.object(id));
    let (TouchKind::Began, Some((was, is)), Some((other_was, other_is))) = (touch.kind, states(id), states(other))
    else {
        return false;
    };
    let speed = |it: &ObjectRef<'_>| {
        it.velocity() + it.angular_velocity().map(Fx::to_radians).cross(touch.point - it.position())
    };
    let closing = (is.position() - was.position()) - (other_is.position() - other_was.position());
    let was_there =
        closing.dot(toward) <= MOST_CLOSING && (speed(&was) - speed(&other_was)).dot(toward) <= MOST_APPROACH;
    let is_under = now.settings().gravity.normalize().is_some_and(|down| down.dot(toward) > Fx::HALF);
    was_there && (other_is.kind() != BodyKind::Dynamic || is_under) && (started || meets(&was) != meets(&is))
}

/// What decides which objects it can touch.
fn meets(object: &ObjectRef<'_>) -> (BodyKind, bool, bool, u32, u32) {
    let object = object.to_object();
    (object.kind, object.collide, object.sensor, object.layers, object.mask)
}
