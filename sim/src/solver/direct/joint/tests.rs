//! Joints through slices of a tick, down to the one substep of an impact.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::math::{Pose, Vec3};
use crate::object::{Definition, Motion};
use crate::solver::direct::Direct;
use crate::solver::joint::Prepared;
use crate::solver::{Body, Clock, JointConstraint, Partner, Work};
use crate::state::{Mover, Reaction};
use crate::{Fx, Joint, Motor, Object, ObjectId, Settings, Shape, fx, vec3};

/// A ball on a joint to the world, whose zero is at the origin, after a slice of so many microseconds.
fn after(microseconds: i64, mass: Fx, joint: Joint, [position, velocity]: [Vec3; 2]) -> (Motion, JointConstraint) {
    let (clock, id) = (Clock::slice(&Settings::default(), Fx::from_ratio(microseconds, 1_000_000)), ObjectId::new(1));
    let object = Object::new(Shape::sphere(fx!(0.1))).dynamic().mass(mass).joint(joint.zero(Pose::IDENTITY));
    let (motion, definition) = (Motion::of(&object.clone().at(position).velocity(velocity)), Definition::new(object));
    let (definition, zero) = (Arc::new(definition), Vec3::ZERO);
    let mut bodies = Vec::from([Body::blank(&definition)]);
    bodies[0].take(&Mover { id, motion, habit: Default::default() }, &definition, None, &clock);
    let reaction = Reaction { object: id, key: 0, force: zero, torque: zero, stress: [Fx::ZERO; 2], direct: false };
    let mut joints =
        [JointConstraint::new(0, 0, &definition.held[0].def, Partner::Fixed(Pose::IDENTITY), reaction, &bodies)];
    let mut prepared = Prepared::default();
    prepared.prepare(&clock, &mut bodies, &joints);
    let mut work = Work {
        bodies: &mut bodies,
        contacts: &mut [],
        contact_constraints: &[],
        jacobians: &[],
        joints: &mut joints,
        wheels: &mut [],
    };
    assert!(Direct::default().solve(&clock, &prepared, &mut work, [&[0], &[], &[]], None));
    (bodies[0].motion, joints[0])
}

#[test]
fn a_joint_reports_its_weight_in_a_slice_of_any_length() {
    for microseconds in [0, 100, 3000, 5000, 9100, 13_700, 20_000] {
        let force = after(microseconds, fx!(100), Joint::weld(), [Vec3::ZERO; 2]).1.reaction.force.y;
        assert!((force - fx!(981)).abs() < fx!(0.5), "{force} N in {microseconds} µs");
    }
}

#[test]
fn an_impact_does_not_turn_a_joints_error_into_speed() {
    // The body is already on its way back, so that no check on energy would object to more of that.
    for gap in [fx!(0.0001), fx!(0.001), fx!(0.1)] {
        let speed = after(0, fx!(1), Joint::ball(), [Vec3::X * gap, vec3!(-5, 0, 0)]).0.velocity.length();
        assert!(speed < fx!(0.005), "{speed} m/s from {gap} m");
    }
}

#[test]
fn an_impact_meets_a_limit_that_is_all_but_reached_and_not_one_that_is_further() {
    for joint in [Joint::slider().axis(Vec3::X).max(fx!(1)), Joint::rope().to_anchor(Vec3::ZERO)] {
        for (x, want) in [(fx!(0.9999), fx!(0)), (fx!(0.99), fx!(2))] {
            let speed = after(0, fx!(1), joint.clone(), [Vec3::X * x, vec3!(2, 0, 0)]).0.velocity.x;
            assert!((speed - want).abs() < fx!(0.002), "{speed} m/s at {x} m");
        }
    }
}

#[test]
fn a_blow_breaks_a_joint_by_its_impulse_in_a_slice_of_any_length() {
    for (microseconds, mass) in [0, 700, 4000].into_iter().flat_map(|length| [(length, fx!(1)), (length, fx!(100000))])
    {
        // It takes 10 m/s of the mass.
        let weld = Joint::weld().break_force(mass * 600);
        for (speed, left) in [(fx!(9.5), fx!(0)), (fx!(14), fx!(4))] {
            let (motion, joint) = after(microseconds, mass, weld.clone(), [Vec3::ZERO, Vec3::X * speed]);
            assert_eq!(joint.broken, left > Fx::ZERO, "{mass} kg at {speed} m/s in {microseconds} µs");
            assert!((motion.velocity.x - left).abs() < fx!(0.01), "{} m/s of {mass} kg", motion.velocity.x);
        }
    }
}

#[test]
fn springs_and_motors_give_their_force_for_as_long_as_the_slice_lasts() {
    let rail = Joint::slider().axis(Vec3::X);
    let spring = rail.clone().motor(Motor::target(fx!(1)).spring(fx!(20), fx!(0)));
    for joint in [spring, rail.motor(Motor::target(fx!(1))).force(fx!(20))] {
        for microseconds in [16, 700, 5000, 13_700] {
            let (motion, _) = after(microseconds, fx!(2), joint.clone(), [Vec3::ZERO; 2]);
            let share = motion.velocity.x / Fx::from_ratio(microseconds, 100_000);
            assert!((share - Fx::ONE).abs() < fx!(0.01), "{share} of the speed in {microseconds} µs");
        }
    }
}
