//! Chains described by hand, checked by forward kinematics in `f64`.

use glam::{DQuat, DVec3};
use lockjoint_sim::ik::{Chain, Limb};
use lockjoint_sim::{Drive, Joint, JointKind, Motor, Pose, Quat, Vec3};

use crate::random::{Dice, cases, fixed, real_rotation};
use crate::support::{at_most, n, near, near_vector, real, v};

type Bones = Vec<(Joint, Vec3)>;

pub fn chain(root: Pose, bones: &[(Joint, Vec3)]) -> Chain {
    let mut chain = Chain::new(root).unwrap();
    bones.iter().for_each(|(joint, span)| chain.push(joint, *span).unwrap());
    chain
}

/// A hinge or a ball, with limits three times in four.
pub fn any_joint(dice: &mut Dice) -> Joint {
    let joint = [Joint::hinge(), Joint::ball()][dice.below(2)].clone().axis(dice.direction());
    if dice.below(4) == 0 {
        return joint;
    }
    let joint = joint.limits(n(dice.between(-120.0, 0.0)), n(dice.between(10.0, 120.0)));
    if joint.kind == JointKind::Ball { joint.swing(n(dice.between(10.0, 120.0))) } else { joint }
}

pub fn any_bones(dice: &mut Dice, count: usize, size: f64) -> Bones {
    (0..count).map(|_| (any_joint(dice), dice.direction() * n(size * dice.between(0.3, 1.0)))).collect()
}

/// A motor whose target is within the joint's limits.
pub fn any_motor(dice: &mut Dice, joint: &Joint) -> Motor {
    let twist = n(dice.between(joint.min.map_or(-180.0, |min| min.to_f64()), joint.max.map_or(180.0, |m| m.to_f64())));
    let (axis, swing) = (joint.axis.unwrap(), n(dice.between(0.0, joint.swing.map_or(180.0, |cone| cone.to_f64()))));
    let turn = Quat::from_axis_angle(axis.cross(dice.direction()), swing) * Quat::from_axis_angle(axis, twist);
    if joint.kind == JointKind::Hinge { Motor::target(twist) } else { Motor::rotation(turn) }
}

/// Where these motors put the tip, from the root, after checking that each target is within its joint's limits.
pub fn tip_of(root: Pose, bones: &[(Joint, Vec3)], motors: impl IntoIterator<Item = Motor>) -> DVec3 {
    let (mut tip, mut rotation) = (DVec3::ZERO, real_rotation(root.rotation));
    for ((joint, span), motor) in bones.iter().zip(motors) {
        let axis = real(joint.axis.unwrap_or(Vec3::Y)).normalize();
        let (turn, twist) = match motor.drive {
            Drive::Target(angle) => (DQuat::from_axis_angle(axis, angle.to_f64().to_radians()), angle.to_f64()),
            Drive::Rotation(turn) => {
                let turn = real_rotation(turn);
                (turn, 2.0 * (turn.xyz().dot(axis) / turn.w).atan().to_degrees())
            }
            other => panic!("{other:?}"),
        };
        let swing = (turn * axis).angle_between(axis).to_degrees();
        joint.swing.inspect(|cone| at_most(swing, cone.to_f64() + 1e-5, "swing"));
        joint.max.inspect(|max| at_most(twist, max.to_f64() + 1e-5, "twist"));
        joint.min.inspect(|min| at_most(-twist, 1e-5 - min.to_f64(), "negative twist"));
        rotation *= turn;
        tip += rotation * real(*span);
    }
    tip
}

fn angles(chain: &Chain) -> Vec<f64> {
    let angle = |motor: Motor| if let Drive::Target(angle) = motor.drive { angle.to_f64() } else { panic!() };
    chain.motors().map(angle).collect()
}

#[test]
fn random_chains_keep_their_limits_and_reach_nearly_every_target_that_can_be_reached() {
    let mut missed = 0;
    cases(2000, |dice| {
        let (count, size) = (1 + dice.below(8), dice.size(0.01, 10_000.0));
        let (root, bones) = (Pose::new(dice.point(0.9e9), dice.rotation()), any_bones(dice, count, size));
        let target = tip_of(root, &bones, bones.iter().map(|(joint, _)| any_motor(dice, joint)));
        let mut chain = chain(root, &bones);
        let arrived = chain.reach(root.position + fixed(target));

        let (tip, length) =
            (tip_of(root, &bones, chain.motors()), bones.iter().map(|b| real(b.1).length()).sum::<f64>());
        near_vector(real(chain.tip() - root.position), tip.into(), 1e-6 * length, "tip");
        assert_eq!(arrived, tip.distance(target) <= length / 65_536.0);
        missed += u32::from(!arrived);
    });
    at_most(missed.into(), 10, "targets missed");
}

#[test]
fn each_bones_frame_ends_where_the_next_begins() {
    cases(50, |dice| {
        let (root, bones) = (Pose::new(dice.point(5.0), dice.rotation()), any_bones(dice, 32, 1.0));
        let mut chain = chain(root, &bones);
        assert!(chain.reach(root.position + dice.point(3.0)));
        let end = chain.poses().zip(&bones).fold(root.position, |end, (pose, (_, span))| {
            near_vector(real(pose.position), real(end).into(), 1e-6, "joint");
            pose.transform(*span)
        });
        near_vector(real(chain.tip()), real(end).into(), 1e-6, "tip");
    });
}

#[test]
fn two_hinges_find_the_one_answer_that_their_limits_leave() {
    let hinge = Joint::hinge().axis(Vec3::Z);
    let mut arm = chain(Pose::IDENTITY, &[(hinge.clone(), Vec3::X), (hinge.limits(n(0), n(170)), Vec3::X)]);
    // Dead straight, with the target on its line: no joint's first move helps.
    assert!(!arm.clone().retries(0).reach(Vec3::X));
    assert!(arm.reach(Vec3::X));
    near(angles(&arm)[0], -60, 0.01, "shoulder");
    near(angles(&arm)[1], 120, 0.01, "elbow");
}

#[test]
fn a_chain_points_at_a_target_out_of_reach_or_as_nearly_as_its_limits_allow() {
    let mut free = chain(Pose::IDENTITY, &vec![(Joint::ball(), Vec3::Y); 5]);
    assert!(!free.reach(v(300, 0, 400)));
    near_vector(real(free.tip()), [3.0, 0.0, 4.0], 0.001, "tip");

    let mut stiff = chain(Pose::IDENTITY, &vec![(Joint::ball().swing(n(20)), Vec3::Y); 2]);
    assert!(!stiff.reach(v(0, 0, 9)));
    let [first, second] = [20.0_f64, 40.0].map(f64::to_radians);
    near_vector(real(stiff.tip()), [0.0, first.cos() + second.cos(), first.sin() + second.sin()], 0.001, "tip");
}

#[test]
fn a_hinge_at_its_limit_goes_the_long_way_round_unless_retries_are_off() {
    let stuck = Joint::hinge().axis(Vec3::Z).limits(n(-170), n(170)).motor(Motor::target(n(170)));
    for distance in [1, 50] {
        let [mut free, mut steady] =
            [8, 0].map(|retries| chain(Pose::IDENTITY, &[(stuck.clone(), Vec3::X)]).retries(retries));
        assert_eq!((free.reach(-Vec3::Y * distance), steady.reach(-Vec3::Y * distance)), (distance == 1, false));
        near(angles(&free)[0], -90, 0.01, "with retries");
        near(angles(&steady)[0], 170, 0, "without");
    }
}

#[test]
fn a_chain_tracks_a_circling_target_without_a_jump_and_counts_whole_turns() {
    let elbow = Joint::hinge().axis(Vec3::X).limits(n(-100), n(100));
    let bones = [(Joint::hinge(), Vec3::Y), (elbow.clone(), Vec3::Y), (elbow.clone(), Vec3::Y), (elbow, Vec3::Y)];
    let mut crane = chain(Pose::IDENTITY, &bones);
    assert!(crane.reach(v(0, 2, 2)));
    for degrees in 1..=720 {
        let (before, (sin, cos)) = (angles(&crane), f64::from(degrees).to_radians().sin_cos());
        assert!(crane.reach(v(2.0 * sin, 2.0 + sin / 2.0, 2.0 * cos)));
        before.iter().zip(angles(&crane)).for_each(|(before, now)| near(now, *before, 2, "a joint's angle"));
    }
    near(angles(&crane)[0], 720, 0.01, "the turntable");
}

#[test]
fn a_ball_and_a_hinge_of_any_axes_take_a_limbs_points() {
    cases(3000, |dice| {
        let elbow = Joint::hinge().axis(dice.direction());
        let elbow = [elbow, Joint::ball().axis(dice.direction())][dice.below(2)].clone();
        let bones = [Joint::ball().axis(dice.direction()), elbow].map(|joint| (joint, dice.point(1.0)));
        let root = Pose::new(dice.point(100.0), dice.rotation());
        let target = tip_of(root, &bones, bones.iter().map(|(joint, _)| any_motor(dice, joint)));
        let mut arm = chain(root, &bones);
        let limb = arm.limb().unwrap().solve(root.position, root.position + fixed(target), dice.direction());
        arm.follow(&limb);
        near_vector(tip_of(root, &bones, arm.motors()), target.into(), 1e-4, "hand");
        near_vector(tip_of(root, &bones[..1], arm.motors()), real(limb.elbow() - root.position).into(), 1e-4, "elbow");
    });
}

#[test]
fn a_straight_arm_is_rolled_ready_to_bend_the_way_that_its_elbow_can() {
    for (min, max) in [(0, 150), (-150, 0)] {
        let bones = [(Joint::ball(), Vec3::Z), (Joint::hinge().axis(Vec3::X).limits(n(min), n(max)), Vec3::Z)];
        let mut arm = chain(Pose::IDENTITY, &bones);
        let [straight, bent] = [2.0, 1.999].map(|reach| {
            arm.follow(&Limb::new(n(2)).unwrap().solve(Vec3::ZERO, v(reach, 0, 0), -Vec3::Y));
            real_rotation(arm.poses().next().unwrap().rotation)
        });
        at_most(straight.angle_between(bent).to_degrees(), 2, "the upper arm's turn");
    }
}

#[test]
fn two_hinges_bend_to_the_side_that_is_asked_for_and_fold_onto_their_shoulder() {
    let mut leg = chain(Pose::IDENTITY, &vec![(Joint::hinge().axis(Vec3::X), v(0, -5, 0)); 2]);
    for (depth, forward, knee) in [(8, 1, [0.0, -4.0, 3.0]), (8, -1, [0.0, -4.0, -3.0]), (0, 1, [0.0, 0.0, 5.0])] {
        leg.follow(&leg.limb().unwrap().solve(Vec3::ZERO, v(0, -depth, 0), Vec3::Z * forward));
        near_vector(real(leg.poses().nth(1).unwrap().position), knee, 1e-3, "knee");
        near_vector(real(leg.tip()), [0.0, -f64::from(depth), 0.0], 1e-3, "foot");
    }
}

#[test]
fn a_third_bone_takes_the_hands_frame() {
    let bones = [(Joint::ball(), Vec3::Z), (Joint::hinge().axis(Vec3::X), Vec3::Z), (Joint::ball(), v(0, 0, 0.1))];
    cases(100, |dice| {
        let mut arm = chain(Pose::new(Vec3::ZERO, dice.rotation()), &bones);
        let limb = arm.limb().unwrap().solve(Vec3::ZERO, dice.point(1.0), dice.direction());
        arm.follow(&limb);
        let hand = arm.poses().last().unwrap();
        near_vector(real(hand.position), real(limb.hand()).into(), 1e-6, "wrist");
        at_most(real_rotation(hand.rotation).angle_between(real_rotation(limb.hand.rotation)), 1e-6, "hand's turn");
    });
}

#[test]
fn extreme_values_never_panic_and_give_motors_that_a_joint_accepts() {
    cases(1500, |dice| {
        let mut chain = Chain::new(Pose::new(dice.point(1e9), dice.rotation())).unwrap().retries(3);
        let mut joints = Vec::new();
        for _ in 0..dice.below(6) {
            let (a, b) = (dice.extreme(), dice.extreme());
            let hinge = Joint::hinge().motor(Motor::target(dice.extreme()));
            let choices =
                [hinge.clone().limits(a.min(b), a.max(b)), hinge.min(a), any_joint(dice), Joint::ball().swing(a)];
            let joint = choices[dice.below(4)].clone().axis(dice.extremes());
            let span = dice.extremes().map(|part| part.clamp(n(-20_000), n(20_000)));
            joints.extend(chain.push(&joint, span).ok().map(|()| joint));
        }
        chain.reach(dice.extremes());
        chain.follow(&Limb::new(n(1)).unwrap().solve(dice.extremes(), dice.extremes(), dice.extremes()));
        assert_eq!(chain.poses().count(), joints.len());
        joints.into_iter().zip(chain.motors()).for_each(|(joint, motor)| joint.motor(motor).check().unwrap());
    });
}

#[test]
fn a_bone_that_cannot_be_added_is_refused_and_changes_nothing() {
    let refusal = |count, joint: Joint, span| {
        let mut chain = chain(Pose::IDENTITY, &vec![(Joint::ball(), Vec3::Y); count]);
        let before = chain.clone();
        let error = chain.push(&joint, span).unwrap_err();
        assert_eq!(chain, before);
        error.to_string()
    };
    assert_eq!(refusal(32, Joint::ball(), Vec3::Y), "`joints` must be at most 32 in a chain");
    assert_eq!(refusal(1, Joint::slider(), Vec3::Y), "`type` must be a hinge or a ball in a chain");
    assert_eq!(refusal(1, Joint::hinge().limits(n(1), n(0)), Vec3::Y), "`min` must not be above `max`");
    assert_eq!(refusal(1, Joint::ball(), v(0, 20_001, 0)), "`span` must be at most 20 km");
    assert!(Chain::new(Pose::new(v(2e9, 0, 0), Quat::IDENTITY)).is_err());
    assert!(Chain::new(Pose::IDENTITY).unwrap().limb().is_err());
}
