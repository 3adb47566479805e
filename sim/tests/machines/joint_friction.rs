//! Friction in joints, against Coulomb's law.

use lockjoint_sim::{Joint, Motor};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_slider_holds_up_to_its_friction_and_slips_past_it() {
    for (friction, speed) in [(100.0, 0.0), (60.0, 6.0 - G)] {
        for (how, mut world) in both_solvers(world([cube(1).mass(n(10)).joint(Joint::slider().friction(n(friction)))]))
        {
            let end = world.after(60);
            near(end.velocity.y, speed, 0.005, how);
            near(end.joint(), speed / 2.0, 0.01, how);
            assert_eq!(end.asleep, speed == 0.0, "{how}");
        }
    }
}

#[test]
fn a_spin_runs_down_at_the_friction_over_the_moment_whichever_way_it_points() {
    // A moment of 1 kg·m².
    for (joint, spin) in [(Joint::hinge(), v(0, 300, 0)), (Joint::ball(), v(200, -100, 200))] {
        let wheel = cube(1).mass(n(6)).angular_velocity(spin).joint(joint.friction(n(3)));
        for (how, mut world) in both_solvers(weightless([wheel])) {
            near(world.after(60).spin.length(), 300_f64.to_radians() - 3.0, 0.02, how);
            near(world.after(60).spin.length(), 0, 1e-3, how);
        }
    }
}

#[test]
fn friction_takes_its_share_of_a_motors_force() {
    let kinds = [(Joint::hinge(), 6.0), (Joint::ball(), 6.0), (Joint::slider(), 1.0)];
    for ((joint, mass), (friction, gain)) in
        kinds.into_iter().flat_map(|kind| [(2.0, 3.0), (6.0, 0.0)].map(|case| (kind.clone(), case)))
    {
        let joint = joint.motor(Motor::speed(n(390))).force(n(5)).friction(n(friction));
        for (how, mut world) in both_solvers(weightless([cube(1).mass(n(mass)).joint(joint)])) {
            let (end, reading) = (world.after(60), world.joint_reading(IT).unwrap());
            near(end.spin.y + end.velocity.y, gain, 0.02, how);
            near((reading.force().y + reading.torque().y).to_f64(), gain, 0.05, how);
        }
    }
}

#[test]
fn each_swing_of_a_spring_is_shorter_by_twice_the_friction_over_the_stiffness() {
    // From 1 m: to −0.7, to 0.4, and to −0.1, where 10 N cannot move it.
    let joint = Joint::slider().motor(Motor::target(n(-1)).spring(n(100), n(0))).friction(n(15));
    for (how, mut world) in both_solvers(weightless([cube(1).mass(n(4)).joint(joint)])) {
        let end = world.after(200);
        near(end.joint(), -1.1, 0.01, how);
        assert!(end.asleep, "{how}");
    }
}
