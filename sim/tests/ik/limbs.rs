//! The two-bone limb.

use glam::DVec3;
use lockjoint_sim::ik::{Limb, LimbPose};
use lockjoint_sim::{Fx, Pose, Vec3};

use crate::random::{cases, real_rotation};
use crate::support::{at_most, n, near, near_vector, real, v};

const DOWN: Vec3 = lockjoint_sim::vec3!(0, -1, 0);

fn axis(frame: Pose, axis: DVec3) -> DVec3 {
    assert!(frame.rotation.is_unit());
    real_rotation(frame.rotation) * axis
}

/// The elbow and the hand, from the shoulder.
fn points(limb: &LimbPose) -> [DVec3; 2] {
    [limb.elbow(), limb.hand()].map(|point| real(point - limb.shoulder()))
}

/// Checks that a frame has +Z along `bone` and +Y as near `up` as it can be.
#[track_caller]
fn check_frame(frame: Pose, bone: DVec3, up: DVec3, slack: f64) {
    let (z, slack) = (bone.normalize(), slack / bone.length());
    near_vector(axis(frame, DVec3::Z), z.into(), slack, "+Z");
    let y = up.normalize().reject_from(z);
    near_vector(axis(frame, DVec3::Y), y.normalize().into(), 2.0 * slack / y.length(), "+Y");
}

#[test]
fn equal_bones_follow_the_formula_at_every_size_and_place() {
    cases(20_000, |dice| {
        let length = n(dice.size(0.01, 40_000.0) / 2.0) * 2;
        let (shoulder, offset) = (dice.point(0.99e9), dice.direction() * (length * n(dice.between(0.001, 1.5))));
        let (bend, up) = (dice.direction() * n(dice.size(0.001, 1e9)), dice.direction());
        let limb = Limb::new(length).unwrap().up(up).solve(shoulder, shoulder + offset, bend);

        let (length, wanted, bend) = (length.to_f64(), real(offset), real(bend).normalize());
        let hand = if wanted.length() > length { wanted.normalize() * 0.99 * length } else { wanted };
        let (side, height) = (bend.reject_from(hand), (length * length - hand.length_squared()).sqrt() / 2.0);
        let elbow = hand / 2.0 + side.normalize() * height;
        // A few least bits, magnified where the limb is nearly straight or the bend nearly along it.
        let rounding = 1e-9 * (1.0 + length);
        let slack = rounding * (length / height).max(1.0 / side.length());
        assert_eq!(limb.shoulder(), shoulder);
        near_vector(points(&limb)[0], elbow.into(), slack, "elbow");
        near_vector(points(&limb)[1], hand.into(), rounding, "hand");
        check_frame(limb.upper, elbow, -bend, 2.0 * slack);
        check_frame(limb.lower, hand - elbow, -bend, 2.0 * slack);
        check_frame(limb.hand, hand - elbow, real(up), 2.0 * slack);
    });
}

#[test]
fn unequal_bones_keep_their_lengths_and_meet_at_the_angle_of_the_law_of_cosines() {
    cases(20_000, |dice| {
        let upper = dice.size(0.01, 2000.0);
        let [a, b] = [upper, upper * dice.size(0.1, 10.0)].map(|bone| n(bone).to_f64());
        let distance = (a - b).abs() + 2.0 * a.min(b) * dice.between(0.01, 0.99);
        let (target, bend) = (dice.direction() * n(distance), dice.direction());
        let limb = Limb::with_bones(n(a), n(b)).unwrap().solve(Vec3::ZERO, target, bend);
        assert_eq!(limb.hand(), target);

        let ([elbow, hand], slack) = (points(&limb), 1e-8 * (1.0 + a + b));
        let d = hand.length();
        let angle = ((a * a + d * d - b * b) / (2.0 * a * d)).acos();
        let side = real(bend).reject_from(hand);
        let wanted = (hand / d * angle.cos() + side.normalize() * angle.sin()) * a;
        near_vector(elbow, wanted.into(), slack / side.length().min(angle.sin()), "elbow");
        near(elbow.length(), a, slack, "upper bone");
        near(elbow.distance(hand), b, slack, "lower bone");
    });
}

#[test]
fn a_target_at_full_reach_is_met_and_one_beyond_it_is_pulled_in() {
    let solve = |z: Fx| Limb::new(n(2)).unwrap().solve(Vec3::ZERO, Vec3::Z * z, DOWN);
    assert_eq!((solve(n(2)).elbow(), solve(n(2)).hand()), (v(0, 0, 1), v(0, 0, 2)));
    for beyond in [n(2) + Fx::EPSILON, n(1e9)] {
        near_vector(real(solve(beyond).hand()), [0.0, 0.0, 1.98], 1e-9, "hand");
    }
}

#[test]
fn an_eased_elbow_never_jumps_and_ends_straight() {
    let path = |limb: Limb| -> Vec<_> {
        (1600..2600).map(|mm| points(&limb.solve(Vec3::ZERO, v(0, 0, f64::from(mm) / 1000.0), DOWN))).collect()
    };
    let moves = |path: &[[DVec3; 2]]| path.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect::<Vec<_>>();
    let longest = |moves: &[DVec3]| moves.iter().map(|step| step.length()).fold(0.0, f64::max);
    for limb in [Limb::new(n(2)).unwrap(), Limb::with_bones(n(1.25), n(0.75)).unwrap()] {
        assert!(longest(&moves(&path(limb))) > 0.1, "without easing it pops");
        let eased = path(limb.ease(n(0.05)));
        let moves = moves(&eased);
        at_most(longest(&moves), 0.002, "the elbow's move for a millimetre of the target's");
        let jerks: Vec<_> = moves.windows(2).map(|pair| pair[1] - pair[0]).collect();
        at_most(longest(&jerks[..600]), 2e-5, "the change in that move");
        // Next to straight, one least bit of reach is sqrt(2^-31) = 2.2e-5 m of height.
        at_most(longest(&jerks[600..]), 2.0 * 2.2e-5, "the change in that move, next to straight");
        near(eased[300][1].z, 1.9, 1e-9, "hand where easing starts");
        near(eased[400][1].z, 2.0 - 0.1 * 0.75_f64.powi(4), 1e-8, "hand with the target at full reach");
        near(eased[700][1].z, 2.0, 1e-9, "hand three shares on");
        assert!(eased.windows(2).all(|pair| pair[0][1].z <= pair[1][1].z));
    }
}

#[test]
fn a_target_that_is_too_close_folds_the_limb_flat() {
    for (upper, lower, elbow) in [(3, 1, 3.0), (1, 3, -1.0)] {
        let limb = Limb::with_bones(n(upper), n(lower)).unwrap().solve(Vec3::ZERO, v(0.5, 0, 0), DOWN);
        assert_eq!((limb.elbow(), limb.hand()), (v(elbow, 0, 0), v(2, 0, 0)));
    }
}

#[test]
fn a_target_on_the_shoulder_counts_as_lying_square_to_the_bend() {
    let at = v(1, 2, 3);
    let equal = Limb::new(n(2)).unwrap().solve(at, at, DOWN);
    assert_eq!((equal.elbow(), equal.hand()), (at + DOWN, at));
    let ahead = Limb::new(n(2)).unwrap().solve(at, at + v(0, 0, 0.001), DOWN);
    near_vector(axis(equal.upper, DVec3::Y), axis(ahead.upper, DVec3::Y).into(), 0.001, "upper +Y");
    near_vector(axis(equal.lower, DVec3::Y), axis(ahead.lower, DVec3::Y).into(), 0.001, "lower +Y");
    let unequal = |bend| Limb::with_bones(n(3), n(1)).unwrap().solve(at, at, bend).hand() - at;
    assert_eq!([DOWN, Vec3::ZERO, Vec3::Z].map(unequal), [v(0, 0, 2), v(0, 0, 2), v(2, 0, 0)]);
}

#[test]
fn a_bend_along_the_limb_is_replaced_by_down_and_then_by_back() {
    let solve = |target, bend| Limb::new(n(10)).unwrap().solve(Vec3::ZERO, target, bend);
    for (target, instead) in [(v(8, 0, 0), DOWN), (v(0, 8, 0), -Vec3::Z), (v(0, -8, 0), -Vec3::Z)] {
        for bend in [Vec3::ZERO, target, -target] {
            assert_eq!(solve(target, bend), solve(target, instead));
            assert_eq!(solve(target, bend).elbow(), target / 2 + instead * 3);
        }
    }
}

#[test]
fn a_hand_that_points_up_takes_the_forearms_roll() {
    let limb = Limb::with_bones(n(3), n(4)).unwrap().solve(Vec3::ZERO, v(3, 4, 0), Vec3::X);
    near_vector(axis(limb.hand, DVec3::Z), [0.0, 1.0, 0.0], 1e-8, "+Z");
    near_vector(axis(limb.hand, DVec3::Y), [-1.0, 0.0, 0.0], 1e-8, "+Y");
}

#[test]
fn moving_a_limb_by_a_million_metres_changes_no_relative_bit() {
    let shift = v(1e6, -1e6, 1e6);
    cases(2000, |dice| {
        let limb = Limb::with_bones(n(dice.between(0.1, 2.0)), n(dice.between(0.1, 2.0))).unwrap();
        let limb = [limb, limb.ease(n(0.1))][dice.below(2)];
        let (shoulder, target, bend) = (dice.point(1.0), dice.point(2.0), dice.direction());
        let mut far = limb.solve(shoulder + shift, target + shift, bend);
        [&mut far.upper, &mut far.lower, &mut far.hand].into_iter().for_each(|frame| frame.position -= shift);
        assert_eq!(far, limb.solve(shoulder, target, bend));
    });
}

#[test]
fn extreme_values_give_true_rotations_and_never_panic() {
    cases(20_000, |dice| {
        let limb = Limb::with_bones(n(dice.size(0.0011, 19_999.0)), n(dice.size(0.0011, 19_999.0))).unwrap();
        let limb = [limb, limb.ease(dice.extreme())][dice.below(2)].up(dice.extremes());
        let limb = limb.solve(dice.extremes(), dice.extremes(), dice.extremes());
        assert!([limb.upper, limb.lower, limb.hand].iter().all(|frame| frame.rotation.is_unit()));
        near(limb.side.length().to_f64(), 1, 1e-8, "side");
    });
}

#[test]
fn a_bone_out_of_range_is_refused_with_the_reason() {
    for length in [Fx::MIN, n(-1), Fx::ZERO, n(0.0019), n(40_001), Fx::MAX] {
        assert_eq!(Limb::new(length).unwrap_err().to_string(), "`length` must be from 1 mm to 20 km for each bone");
    }
}
