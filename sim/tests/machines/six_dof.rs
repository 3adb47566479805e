//! Six-degree-of-freedom joints, against the joints and the rotations that they should equal.

use glam::{DQuat, DVec3, EulerRot};
use lockjoint_sim::scene::{Scene, to_json};
use lockjoint_sim::{AxisOptions, Joint, JointAxis, Motor, World};

use crate::rig::*;
use crate::support::*;

fn with(axes: impl IntoIterator<Item = (JointAxis, AxisOptions)>) -> Joint {
    axes.into_iter().fold(Joint::six_dof(), |joint, (axis, options)| joint.free(axis, options))
}

fn free() -> AxisOptions {
    AxisOptions::default()
}

fn at(world: &World, axis: JointAxis) -> f64 {
    world.joint_reading(IT).unwrap().axis_position(axis).unwrap().to_f64()
}

#[test]
fn each_axis_alone_is_a_slider_or_a_hinge() {
    for (axis, direction) in JointAxis::ALL.into_iter().zip([v(1, 0, 0), v(0, 1, 0), v(0, 0, 1)].repeat(2)) {
        let (plain, [min, max]) =
            if axis < JointAxis::Rx { (Joint::slider(), [-0.2, 0.4]) } else { (Joint::hinge(), [-40.0, 150.0]) };
        let thrown = |joint: Joint| {
            let body = block(0.4, 0.6, 0.8)
                .rotated(turn(20, 30, 40))
                .velocity(v(1, 2, -1))
                .angular_velocity(v(300, -200, 100));
            world([body.joint(joint.anchor(v(0.1, 0.2, -0.1)))])
        };
        let expected = thrown(plain.axis(direction).limits(n(min), n(max))).after(30);
        for (how, mut world) in both_solvers(thrown(with([(axis, free().limits(n(min), n(max)))]))) {
            near_vector(world.after(30).position, expected.position.into(), 2e-3, how);
            near(at(&world, axis), expected.joint(), (max - min) * 0.004, &format!("{axis:?} {how}"));
        }
    }
}

#[test]
fn motors_reach_the_angles_of_an_objects_rotation() {
    let targets = [0.3, -0.2, 0.1, 50.0, -160.0, 120.0];
    for locked in [None, Some(3), Some(4), Some(5)] {
        let wanted: [f64; 6] = std::array::from_fn(|at| if locked == Some(at) { 0.0 } else { targets[at] });
        let axes = (0..6).filter(|&at| locked != Some(at));
        let joint =
            with(axes.map(|at| (JointAxis::ALL[at], free().motor(Motor::target(n(wanted[at]))).force(n(3000)))));
        for (how, mut world) in both_solvers(world([cube(0.5).mass(n(10)).joint(joint)])) {
            let (end, [x, y, z]) = (world.after(120), [3, 4, 5].map(|at| wanted[at].to_radians()));
            near_vector(end.position, [wanted[0], wanted[1], wanted[2]], 2e-3, how);
            at_most(
                end.rotation.angle_between(DQuat::from_euler(EulerRot::YXZ, y, x, z)),
                3e-3,
                &format!("{locked:?} {how}"),
            );
            JointAxis::ALL.into_iter().zip(wanted).for_each(|(axis, wanted)| near(at(&world, axis), wanted, 0.15, how));
        }
    }
}

#[test]
fn one_joint_makes_a_sprung_wheel_that_steers_and_spins() {
    let joint = with([
        (JointAxis::Y, free().motor(Motor::target(n(0)).spring(n(2000), n(200)))),
        (JointAxis::Ry, free().motor(Motor::target(n(30))).force(n(500))),
        (JointAxis::Rx, free().motor(Motor::speed(n(900))).force(n(100))),
    ]);
    for (how, mut world) in both_solvers(world([ball(0.3).mass(n(20)).joint(joint)])) {
        let (end, axle) = (world.after(150), DQuat::from_rotation_y(30_f64.to_radians()) * DVec3::X);
        near(end.position.y, -20.0 * G / 2000.0, 1e-3, how);
        near_vector(end.spin, (axle * 900_f64.to_radians()).into(), 0.03, how);
        near_vector(end.rotation * DVec3::X, axle.into(), 3e-3, how);
    }
}

#[test]
fn a_tumbling_pair_keeps_its_momentum_its_locks_and_its_limits() {
    let joint = with([
        (JointAxis::X, free().limits(n(-0.3), n(0.3))),
        (JointAxis::Ry, free()),
        (JointAxis::Rz, free().limits(n(-20), n(45))),
    ]);
    let held =
        block(0.3, 0.5, 0.7).mass(n(2)).joint(joint.to(id(2))).velocity(v(3, 1, 0)).angular_velocity(v(0, 400, 300));
    for (how, mut world) in both_solvers(weightless([held, cube(0.5).mass(n(6)).dynamic().at(v(0, 1, 0))])) {
        for _ in 0..90 {
            let momentum = world.after(1).velocity * 2.0 + world.body(id(2)).velocity * 6.0;
            near_vector(momentum, [6.0, 2.0, 0.0], 0.02, how);
            at_most(most([JointAxis::Y, JointAxis::Z].map(|axis| at(&world, axis).abs())), 1e-3, how);
            at_most(at(&world, JointAxis::X).abs(), 0.301, how);
            at_most(most([at(&world, JointAxis::Rx).abs(), (at(&world, JointAxis::Rz) - 12.5).abs() - 32.5]), 0.2, how);
        }
    }
}

#[test]
fn it_is_saved_and_a_wrong_axis_is_refused() {
    let joint = with([(JointAxis::Z, free()), (JointAxis::Rx, free().max(n(9)).motor(Motor::speed(n(1))).force(n(2)))]);
    let mut world = world([cube(1).joint(joint)]);
    assert_same(&to_json(&world).parse::<Scene>().unwrap().world(), &world);
    let locked = crate::support::world([cube(1).joint(Joint::six_dof())]).save();
    assert_eq!(locked.differences(&world.save())[0].property, "joint.axes.z");
    for (options, key) in [
        (free().max(n(181)), "max"),
        (free().limits(n(2), n(1)), "min"),
        (free().motor(Motor::target(n(200))), "target"),
    ] {
        assert_eq!(world.set_joint(IT, with([(JointAxis::Ry, options)])).unwrap_err().property(), Some(key));
    }
}
