//! A joint's drag: a force or torque against its free motion, of the size that takes the wanted share of that motion in
//! a tick if the two bodies have no other load. It acts through the whole tick as any other force does.

use super::{Form, JointConstraint};
use crate::constants::{MAX_SPEED, MAX_SPIN};
use crate::math::{Fx, Vec3, quick};
use crate::range::{clamp_each, clamp_length};
use crate::solver::{Body, Clock};

/// One body of the joint. Masses count in the pair's reduced mass.
#[derive(Clone, Copy)]
struct Side {
    body: u32,
    /// Its inverse mass, which is negative for B and zero unless it is dynamic.
    share: Fx,
    /// In the world's frame.
    lever: Vec3,
    spin: Vec3,
}

pub(crate) fn apply_drag(clock: &Clock, bodies: &mut [Body], joints: &[JointConstraint]) {
    for joint in joints.iter().filter(|joint| joint.drags) {
        let (ends, a) = (joint.ends(bodies), &bodies[joint.body as usize]);
        let share = joint.dynamic_partner().map_or(Fx::ONE, |b| a.share_with(&bodies[b as usize]));
        let side = |body: u32, share: Fx, anchor: Vec3| {
            let Body { axes, spin, .. } = &bodies[body as usize];
            Side { body, share, lever: quick::outward(axes, anchor), spin: quick::outward(axes, *spin) }
        };
        let mut sides = [
            Some(side(joint.body, share, ends.anchors[0])),
            joint.moving_partner().map(|b| side(b, share - Fx::ONE, ends.anchors[1])),
        ];
        // A body may have other joints, so two bodies lose at most half of their motion in a tick.
        let lost = Fx::ONE - clock.decay(joint.def(bodies).drag);
        let strength = if share < Fx::ONE { lost.min(Fx::HALF) } else { lost } / clock.substeps;
        let axis = || quick::outward(&a.axes, ends.frames[0].rotate(Vec3::X));
        let [on_a, on_b] = sides.map(|side| side.map_or(Vec3::ZERO, |side| side.spin));
        let turning = on_a - on_b;
        match joint.form {
            Form::Hinge => {
                let axis = axis();
                sides.iter_mut().flatten().for_each(|side| side.lever -= axis * side.lever.dot(axis));
                resist_turning(bodies, sides, [axis * turning.dot(axis)], strength);
            }
            Form::Ball(_) => {
                // Turning about the lever and across it meet very different inertias.
                let along = sides[0].and_then(|side| side.lever.normalize()).unwrap_or_else(axis);
                let twist = quick::times(along, quick::dot(turning, along));
                resist_turning(bodies, sides, [twist, turning - twist], strength);
            }
            Form::Slider => {
                let (axis, levers) = (axis(), [Vec3::ZERO, clamp_each(ends.offset, crate::constants::MAX_LEVER)]);
                sides.iter_mut().zip(levers).for_each(|(side, lever)| side.iter_mut().for_each(|it| it.lever = lever));
                resist_moving(bodies, sides, Some(axis), strength);
            }
            Form::Distance => resist_moving(bodies, sides, None, strength),
            Form::SixDof(free) => {
                let [moves, turns] = free.counts().map(|count| count > 0);
                // Where it also moves, its centre of mass need not swing with its turning.
                let pivoted =
                    sides.map(|side| side.map(|it| Side { lever: if moves { Vec3::ZERO } else { it.lever }, ..it }));
                resist_turning(bodies, pivoted, [if turns { turning } else { Vec3::ZERO }], strength);
                if moves {
                    resist_moving(bodies, sides, None, strength);
                }
            }
            Form::Weld | Form::Locks | Form::Friction(_) | Form::Gear => {}
        }
    }
}

/// The spin about `axis` that an angular impulse about it gives a body of unit mass.
fn mobility(body: &Body, axis: Vec3) -> Fx {
    let turning = quick::scale(quick::inward(&body.axes, axis), body.definition.inertia.inverse_gyration);
    turning.dot(turning)
}

fn turn(body: &mut Body, impulse: Vec3) {
    let inverse = body.definition.inertia.inverse_gyration;
    body.twist = clamp_length(body.twist + quick::inward(&body.axes, impulse).scale(inverse).scale(inverse), MAX_SPIN);
}

/// Takes the parts of their turning, each of which has an inertia of its own.
fn resist_turning<const N: usize>(bodies: &mut [Body], sides: [Option<Side>; 2], parts: [Vec3; N], strength: Fx) {
    let sides = sides.iter().flatten().filter(|side| side.share != Fx::ZERO);
    let (axes, mut mobilities) = (parts.map(|part| part.normalize().unwrap_or_default()), [Fx::ZERO; N]);
    for side in sides.clone() {
        let (body, square) = (&bodies[side.body as usize], quick::dot(side.lever, side.lever));
        let (lever, share) = (side.lever.normalize().unwrap_or_default(), side.share.abs());
        let twisting = share * mobility(body, lever);
        for (sum, axis) in mobilities.iter_mut().zip(axes) {
            // About the anchor, the part of the turn that is across the lever also swings the centre of mass.
            let cosine = quick::dot(axis, lever);
            let across = quick::sub(axis, quick::times(lever, cosine));
            let free = share * mobility(body, across);
            let swung = Fx::ONE + free * square * quick::inverse(quick::dot(across, across));
            *sum += quick::mul(twisting, quick::mul(cosine, cosine)) + quick::mul(free, quick::inverse(swung));
        }
    }
    let impulse: Vec3 = parts.iter().zip(mobilities).map(|(&part, sum)| part * (strength / sum.max(Fx::EPSILON))).sum();
    sides.for_each(|side| turn(&mut bodies[side.body as usize], quick::times(impulse, -side.share)));
}

/// Slows the two anchors' motion against each other, or only its part along `axis`.
fn resist_moving(bodies: &mut [Body], sides: [Option<Side>; 2], axis: Option<Vec3>, strength: Fx) {
    let velocity = |side: Side| bodies[side.body as usize].motion.velocity + side.spin.cross(side.lever);
    let [on_a, on_b] = sides.map(|side| side.map_or(Vec3::ZERO, velocity));
    let moving = axis.map_or(on_a - on_b, |axis| axis * axis.dot(on_a - on_b));
    let Some(direction) = moving.normalize() else { return };
    let sides = sides.iter().flatten().filter(|side| side.share != Fx::ZERO);
    let turning = |side: &Side| side.share.abs() * mobility(&bodies[side.body as usize], side.lever.cross(direction));
    let impulse = moving * (strength / (Fx::ONE + sides.clone().map(turning).sum::<Fx>()));
    for side in sides {
        let body = &mut bodies[side.body as usize];
        body.push = clamp_length(body.push - impulse * side.share, MAX_SPEED);
        turn(body, side.lever.cross(impulse) * -side.share);
    }
}
