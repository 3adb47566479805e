//! Decides which islands may fall asleep.
//!
//! A body may sleep only if it would have stayed where it is, so how slow it has to be depends on what holds it:
//!
//! | Held by | Limit |
//! |---|---|
//! | Friction on a firm footing, a heap, or the drag of a fallen ragdoll's limbs | [`SLEEP_SPEED`] |
//! | Any other load, joint or wheel, on which it might roll, swing, glide or topple | [`REST_SPEED`] |
//! | Nothing | What damping would stop within a second's travel at that |

use alloc::vec::Vec;

use crate::constants::{
    DAMPED_REST, HEAP_LOADS, HEAP_SPIN, LIMB_DRAG, REST_SPEED, ROUNDING_SPEED, SLEEP_SPEED, STRAINED_SPEED,
};
use crate::math::{Fx, Vec3, quick};
use crate::range::no_longer;
use crate::settings::Settings;
use crate::solver::{Body, ContactConstraint, JointConstraint, WheelConstraint};
use crate::state::{Contact, Frame, TouchKind};

/// After the solve: notes what holds each body.
#[inline(never)]
pub(crate) fn note_support(
    bodies: &mut [Body],
    constraints: &[ContactConstraint],
    contacts: &[Contact],
    joints: &[JointConstraint],
    wheels: &[WheelConstraint],
) {
    bodies.iter_mut().for_each(|body| body.support = Default::default());
    constraints.iter().for_each(|constraint| note_contact(bodies, constraint, &contacts[constraint.contact as usize]));
    wheels.iter().for_each(|wheel| note_wheel(bodies, wheel));
    note_joints(bodies, joints);
}

/// Counts how long each body has been calm, and marks the islands that cannot sleep yet.
#[inline(never)]
pub(crate) fn watch_calm(bodies: &mut [Body], settings: &Settings, frame: &Frame, restless: &mut Vec<bool>) {
    let (enough, two_ticks) = (settings.sleep_ticks(), settings.tick_seconds() * 2);
    restless.clear();
    restless.resize(bodies.len(), !settings.sleep);
    if !settings.sleep {
        return;
    }
    // A body that has just lost a support has had no time to start falling.
    let ended =
        frame.touches.iter().filter(|touch| touch.kind == TouchKind::Ended).flat_map(|touch| [touch.a, touch.b]);
    for id in ended.chain(frame.broken.iter().map(|joint| joint.object)) {
        if let Ok(at) = bodies.binary_search_by_key(&id, |body| body.id) {
            bodies[at].driven = true;
        }
    }
    for at in 0..bodies.len() {
        let (body, island) = (&bodies[at], bodies[at].island as usize);
        if body.is_reused() {
            restless[island] = true;
            continue;
        }
        let is_slow = || {
            let [speed, turning] = limits(body, &bodies[island]);
            // Joints that strain against each other can leave a body a speed at which it goes nowhere.
            let stuck = || {
                body.has_joints
                    && no_longer(body.motion.velocity, speed * STRAINED_SPEED)
                    && no_longer(body.moved, speed * two_ticks / STRAINED_SPEED)
            };
            // Pushing out of overlap moves a body and leaves it no speed, so the distance counts too.
            (no_longer(body.motion.velocity, speed) || stuck())
                && no_longer(body.spin * body.definition.reach, turning)
                && no_longer(body.moved, at_its_size(SLEEP_SPEED, body) * two_ticks)
        };
        let calm = body.definition.can_sleep && body.dynamic && !body.driven && is_slow();
        bodies[at].habit.calm = if calm { body.habit.calm.saturating_add(1).min(enough) } else { 0 };
        restless[island] |= bodies[at].habit.calm < enough;
    }
}

/// The lesser of a speed and so many of its bounding radii a second.
fn at_its_size([speed, radii]: [Fx; 2], body: &Body) -> Fx {
    speed.min(quick::mul(radii, body.definition.reach)).max(ROUNDING_SPEED)
}

/// The most speed that its travel, and its turning, may give any point of a calm body. `first` is the first of its island.
fn limits(body: &Body, first: &Body) -> [Fx; 2] {
    let (own, island, definition) = (&body.support, &first.support, &body.definition);
    let [loose, strict] = [SLEEP_SPEED, REST_SPEED].map(|limit| at_its_size(limit, body));
    if !(island.grounded || island.tied) {
        let rounding = if island.constrained { ROUNDING_SPEED } else { Fx::ZERO };
        let stopped = |damping: Fx| (strict * damping + rounding).min(strict);
        return [stopped(definition.linear_damping), stopped(definition.angular_damping)];
    }
    let heaped = own.loaded && island.all_loads.iter().zip(HEAP_LOADS).all(|(&loads, least)| loads >= least);
    let [linear, angular] = [definition.linear_damping, definition.angular_damping];
    let damped = |damping: Fx| (strict + strict * damping * DAMPED_REST).min(strict * DAMPED_REST);
    let [speed, turning] = if own.firm || heaped || own.limb[1] && island.grounded {
        [loose; 2]
    } else {
        [damped(if own.rough { linear + angular } else { linear }), damped(linear + angular)]
    };
    // A ball that turns on a rough surface and goes nowhere is spinning on the spot, which no contact resists.
    let spins = own.rough && definition.sweep == Fx::ZERO;
    [speed, if spins { loose * if heaped { HEAP_SPIN } else { 1 } } else { turning }]
}

#[inline]
fn note_contact(bodies: &mut [Body], constraint: &ContactConstraint, contact: &Contact) {
    let (partner, impulses) = (constraint.dynamic_partner(bodies), &contact.impulses);
    let island = &mut bodies[bodies[constraint.a as usize].island as usize].support;
    island.constrained = true;
    if impulses.total <= 0 {
        return;
    }
    island.grounded |= partner.is_none();
    let [all, inner] = island.all_loads;
    island.all_loads = [all.saturating_add(1), inner.saturating_add(partner.is_some().into())];
    bodies[constraint.a as usize].driven |= constraint.is_conveyed();
    let points = impulses.normal.iter().filter(|&&impulse| impulse > 0).count() as u8;
    for (body, normal) in [(Some(constraint.a), constraint.normal()), (partner, -constraint.normal())] {
        let Some(Body { support, push, .. }) = body.map(|body| &mut bodies[body as usize]) else { continue };
        support.loaded = true;
        support.rough |= constraint.has_friction();
        // What presses from above does not count, or a roller under a plank would.
        if !support.firm && points > 0 && quick::dot(normal, *push) < Fx::ZERO && constraint.sticks(impulses) {
            support.firm = if support.feet == 0 { points > 2 && is_face(contact) } else { support.feet + points > 2 };
            support.feet += points;
        }
    }
}

/// Whether the points that bear its load are well out of line. A log on a mesh can have several along one.
fn is_face(contact: &Contact) -> bool {
    let loaded = contact.spots.iter().zip(contact.impulses.normal).filter(|&(_, impulse)| impulse > 0);
    let mut spots = loaded.map(|(spot, _)| Vec3::from_array(spot.map(|part| Fx::from_int(part.into()))));
    let (Some(first), Some(second)) = (spots.next(), spots.next()) else { return false };
    let side = quick::sub(second, first);
    spots.map(|spot| quick::sub(spot, first)).any(|other| {
        // Each spot may be a step from where it should be.
        quick::spread(quick::cross(side, other)) > (quick::spread(side) + quick::spread(other)) * 2
    })
}

/// A vehicle can roll, and sways on its springs, so its footing is never firm.
fn note_wheel(bodies: &mut [Body], wheel: &WheelConstraint) {
    let island = &mut bodies[bodies[wheel.a as usize].island as usize].support;
    island.constrained = true;
    if wheel.is_loaded() {
        island.grounded |= wheel.b.is_none();
        [wheel.a].into_iter().chain(wheel.b).for_each(|body| bodies[body as usize].support.loaded = true);
    }
}

fn note_joints(bodies: &mut [Body], joints: &[JointConstraint]) {
    let ends =
        |joint: &JointConstraint| [joint.body, joint.dynamic_partner().unwrap_or(joint.body)].map(|at| at as usize);
    for joint in joints {
        let def = joint.def(bodies);
        // A lock holds a body only if something presses it against that.
        let holds = def.locks.is_none() || bodies[joint.body as usize].support.loaded;
        let (ties, drags) = (joint.dynamic_partner().is_none() && holds, def.drag >= LIMB_DRAG / 2);
        let island = &mut bodies[bodies[joint.body as usize].island as usize].support;
        (island.constrained, island.tied) = (true, island.tied || ties);
        ends(joint).into_iter().for_each(|end| bodies[end].support.limb[0] |= drags);
    }
    // An elbow has no drag of its own.
    for ends in joints.iter().map(ends) {
        let limb = ends.iter().any(|&end| bodies[end].support.limb[0]);
        ends.into_iter().for_each(|end| bodies[end].support.limb[1] |= limb);
    }
}
