use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::sim::Motor;

use crate::rig::*;

fn ball(world: &mut World, at: [f32; 3]) -> Entity {
    let body = (RigidBody::Dynamic, Collider::sphere(0.1), Mass(2.0), LinearDamping(4.0));
    world.spawn((body, Transform::from_translation(at.into()))).id()
}

fn post(world: &mut World) -> Entity {
    let at = Transform::from_xyz(0.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
    world.spawn((RigidBody::Static, Collider::sphere(0.01), at)).id()
}

/// Where a ball that starts 1 m from a post comes to rest.
fn rest<B: Bundle>(joint: impl FnOnce(Entity, Entity) -> B) -> Vec3 {
    let (mut app, ball) = baked(|world| {
        let (post, ball) = (post(world), ball(world, [1.0, 5.0, 0.0]));
        world.spawn(joint(post, ball));
        ball
    });
    run_to(&mut app, 400);
    place(&app, ball)
}

#[test]
fn each_kind_holds_a_weight_where_statics_puts_it() {
    let (top, [sin, cos]) = (Vec3::Y * 5.0, [0.5f32.sin(), 0.5f32.cos()]);
    let near = |found, expected| assert_near(found, expected, 0.01);
    near(rest(FixedJoint::new), [1.0, 5.0, 0.0]);
    near(rest(|a, b| RevoluteJoint::new(a, b).with_anchor(top)), [0.0, 4.0, 0.0]);
    near(rest(|a, b| RevoluteJoint::new(a, b).with_anchor(top).with_angle_limits(-0.5, PI)), [cos, 5.0 - sin, 0.0]);
    near(
        rest(|a, b| RevoluteJoint::new(a, b).with_anchor(top).with_motor_target(FRAC_PI_2, f32::INFINITY)),
        [0.0, 6.0, 0.0],
    );
    near(rest(|a, b| PrismaticJoint::new(a, b).with_slider_axis(Vec3::Y).with_limits(-0.75, 0.0)), [1.0, 4.25, 0.0]);
    near(rest(|a, b| PrismaticJoint::new(a, b).with_motor_target(2.0, 100.0)), [3.0, 5.0, 0.0]);
    near(
        rest(|a, b| SphericalJoint::new(a, b).with_anchor(top).with_twist_axis(Vec3::X).with_swing_limit(0.5)),
        [cos, 5.0 - sin, 0.0],
    );
    near(rest(DistanceJoint::new), [0.0, 4.0, 0.0]);
    near(
        rest(|a, b| DistanceJoint::new(a, b).with_length(2.0).with_spring(40.0, 5.0)),
        [0.0, 3.0 - 2.0 * 9.81 / 40.0, 0.0],
    );
    near(rest(|_, b| CustomJoint::new(None, b, Joint::slider().limits(fx!(-2), fx!(0)))), [1.0, 3.0, 0.0]);
}

#[test]
fn ends_that_are_given_apart_are_drawn_together() {
    let joint = |a, b| FixedJoint::new(a, b).with_local_anchor1(Vec3::Y * -0.5).with_local_anchor2(Vec3::X * -0.75);
    assert_near(rest(joint), [0.75, 4.5, 0.0], 0.01);
    let joint = |_, b| SphericalJoint::to_world(b).with_local_anchor1(Vec3::Y * 5.5).with_local_anchor2(Vec3::X * -1.0);
    assert_near(rest(joint), [0.0, 4.5, 0.0], 0.01);
}

#[test]
fn limits_measure_the_second_body_against_the_first_when_only_the_first_is_dynamic() {
    // The post may rise 0.75 m against the ball, so the ball may sink that far.
    assert_near(
        rest(|a, b| PrismaticJoint::new(b, a).with_slider_axis(Vec3::Y).with_limits(-3.0, 0.75)),
        [1.0, 4.25, 0.0],
        0.01,
    );
    let axis = Quat::from_rotation_y(-1.0) * Vec3::Z;
    let found = rest(|a, b| RevoluteJoint::new(b, a).with_hinge_axis(axis).with_angle_limits(-2.0, 0.5));
    assert_near(found, [0.5f32.cos(), 5.0 - 0.5f32.sin(), 0.0], 0.01);
}

#[test]
fn a_joint_breaks_only_under_more_than_its_force() {
    assert!(rest(|a, b| FixedJoint::new(a, b).with_break_force(15.0)).y < 0.0);
    assert!(rest(|a, b| FixedJoint::new(a, b).with_break_force(25.0)).y > 4.99);
}

#[test]
fn a_body_keeps_all_of_its_joints_under_names_that_rules_can_use() {
    let (app, ball) = baked(|world| {
        let ball = ball(world, [0.0; 3]);
        world.spawn_batch([(); 2].map(|()| DistanceJoint::to_world(ball)));
        world.spawn_batch([(); 2].map(|()| (Name::new("tether"), DistanceJoint::to_world(ball))));
        ball
    });
    let ball = object(&app, ball).to_object();
    assert!(ball.joint.is_some());
    assert_eq!(Vec::from_iter(ball.joints.keys()), ["#1", "tether", "tether#2"]);
}

#[test]
fn options_reach_the_joint_in_the_simulations_units() {
    use std::f32::consts::{FRAC_PI_2, PI};
    let (app, ball) = baked(|world| {
        let ball = ball(world, [0.0; 3]);
        world.spawn((Name::new("hinge"), RevoluteJoint::to_world(ball).with_motor_speed(PI, 5.0).with_collision(true)));
        world.spawn((Name::new("slider"), PrismaticJoint::to_world(ball).with_motor_speed(2.0, f32::INFINITY)));
        world.spawn((Name::new("socket"), SphericalJoint::to_world(ball).with_twist_limits(-FRAC_PI_2, PI)));
        ball
    });
    let joints = object(&app, ball).to_object().joints;
    let [hinge, slider, socket] = ["hinge", "slider", "socket"].map(|name| &joints[name]);
    assert_eq!((hinge.motor, hinge.force, hinge.collide), (Some(Motor::speed(fx!(180))), Some(fx!(5)), Some(true)));
    assert_eq!((slider.motor, slider.force), (Some(Motor::speed(fx!(2))), None));
    assert_eq!((socket.min, socket.max), (Some(fx!(-90)), Some(fx!(180))));
}

#[test]
fn a_joint_that_cannot_be_built_is_named() {
    let why = |joint: fn(&mut World, Entity) -> RevoluteJoint| {
        refusal(|world| {
            let post = post(world);
            let joint = joint(world, post);
            world.spawn((Name::new("hinge"), joint));
        })
    };
    for (why, expected) in [
        (why(|_, post| RevoluteJoint::to_world(post)), "no dynamic body"),
        (why(|world, post| RevoluteJoint::new(post, world.spawn_empty().id())), "not a body"),
        (why(|world, post| RevoluteJoint::new(post, ball(world, [0.0; 3])).with_friction(f32::NAN)), "not a number"),
    ] {
        assert!(why.contains("(\"hinge\")") && why.contains(expected), "{why}");
    }
}
