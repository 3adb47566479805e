//! Turns a solved limb into the angles of real joints, whatever their axes and zeros.
//!
//! The limb's points are used and the roll of its frames is not: a hinge at the elbow decides how the upper arm rolls.

use super::bone::{Bone, tip};
use super::frame::{angle_about, facing};
use super::limb::LimbPose;
use crate::math::{Fx, Quat, Vec3};

/// Two poses whose misses differ by less than 2^-12 of the limb's length are equally good.
const TIE: i32 = 1 << 12;
/// In degrees. The angle of a straight elbow is no surer than this.
const SAME_ANGLE: Fx = Fx::from_ratio(1, 10);

/// A limb as seen from its shoulder, in the root's frame.
struct Wish {
    elbow: Vec3,
    hand: Vec3,
    side: Vec3,
}

pub(super) fn follow(bones: &mut [Bone], root: Quat, limb: &LimbPose) {
    let seen = |point| root.unrotate(point - limb.shoulder());
    let wish = Wish { elbow: seen(limb.elbow()), hand: seen(limb.hand()), side: root.unrotate(limb.side) };
    match bones {
        [] => {}
        [only] => only.aim(only.span, wish.hand),
        [upper, lower, rest @ ..] => {
            if lower.is_ball {
                upper.aim(upper.span, wish.elbow);
                lower.aim(lower.span, upper.rotation.unrotate(wish.hand) - upper.span);
            } else {
                [*upper, *lower] = bend_hinge([*upper, *lower], &wish);
            }
            if let Some(hand) = rest.first_mut() {
                turn_hand(hand, (root * upper.rotation * lower.rotation).conjugate() * limb.hand.rotation);
            }
        }
    }
}

/// `frame` is the hand's frame in the forearm's.
fn turn_hand(hand: &mut Bone, frame: Quat) {
    let forward = hand.span.normalize().unwrap_or(Vec3::Z);
    if hand.is_ball {
        hand.set_ball(frame * facing(forward, []).conjugate());
    } else {
        hand.aim(forward, frame.rotate(Vec3::Z));
    }
}

/// The elbow's angle sets the hand's distance, and the shoulder then points the whole limb.
fn bend_hinge([upper, lower]: [Bone; 2], wish: &Wish) -> [Bone; 2] {
    let direction = |bone: Vec3| bone.normalize().unwrap_or_default();
    let (axis, u, v) = (lower.axis(), direction(upper.span), direction(lower.zero().rotate(lower.span)));
    // With the hinge at δ from its straightest, the bones' cosine is (u·n)(v·n) + |u × n| |v × n| cos δ.
    let straightest = angle_about(axis, v, u).unwrap_or(lower.angles.twist);
    let cosine = direction(wish.elbow).dot(direction(wish.hand - wish.elbow));
    let sweep = u.cross(axis).length() * v.cross(axis).length();
    let flex = ((cosine - u.dot(axis) * v.dot(axis)) / sweep).acos().to_degrees();

    let tie = (upper.span.length() + lower.span.length()) / TIE;
    let [forward, backward] = [1, -1].map(|way| {
        let (mut upper, mut lower) = (upper, lower);
        lower.set_hinge(straightest + flex * way);
        let hand = upper.span + lower.rotation.rotate(lower.span);
        if wish.hand.length().min(hand.length()) <= tie {
            // A hand on the shoulder gives no direction to point in.
            upper.aim(u, wish.elbow);
        } else if upper.is_ball {
            // A straight limb has no side of its own, so it takes the one that it is about to bend to.
            let own = facing(hand, [u, u.cross(axis) * way]);
            upper.set_ball(facing(wish.hand, [wish.side]) * own.conjugate());
        } else {
            upper.aim(hand, wish.hand);
        }
        [upper, lower]
    });

    // The hand matters more than the elbow. Of two poses that do as well, take the one that moves the hinge less.
    let misses = |bones: &[Bone; 2]| [(tip(bones) - wish.hand).length(), (tip(&bones[..1]) - wish.elbow).length()];
    let clear = misses(&forward).into_iter().zip(misses(&backward)).find(|&(a, b)| (a - b).abs() > tie);
    let travel = |bones: &[Bone; 2]| (bones[1].angles.twist - lower.angles.twist).abs();
    let room = |limit: Option<Fx>| limit.map_or(Fx::MAX, |limit| (limit - straightest).abs());
    let backward_wins = match clear {
        Some((forward, backward)) => backward < forward,
        None if (travel(&forward) - travel(&backward)).abs() > SAME_ANGLE => travel(&backward) < travel(&forward),
        // It is straight, or was. The side with more room is the one that it is meant to bend to.
        None => room(lower.min) > room(lower.max),
    };
    if backward_wins { backward } else { forward }
}
