//! When islands fall asleep, and what wakes them.

use lockjoint_sim::{Edit, Joint, Motor, Property, Settings, Shape, Vec3, World};

use crate::scenes::{door, wheel};
use crate::support::*;

const GROUND: lockjoint_sim::ObjectId = id(3);

/// [`IT`] on [`OTHER`] on the ground.
fn sleeping_stack() -> World {
    let mut world = world([cube(1).at(v(0, 1.5, 0)), cube(1).at(v(0, 0.5, 0)), ground()]);
    assert!(world.after(120).asleep, "it never slept");
    world
}

/// [`IT`] hangs from the kinematic [`OTHER`].
fn sleeping_lamp() -> World {
    let mut world =
        world([ball(0.2).joint(Joint::ball().to(OTHER).anchor(Vec3::Y)), cube(0.2).kinematic().at(Vec3::Y)]);
    assert!(world.after(200).asleep, "it never slept");
    world
}

#[test]
fn a_body_sleeps_after_half_a_second_of_rest_and_then_stays_exactly_put() {
    for rate in [20, 60, 240] {
        let mut world = world_with(Settings::default().tick_rate(rate), [cube(1).at(v(0, 0.5, 0)), ground()]);
        assert!(!world.after(rate * 2 / 5).asleep);
        let rest = world.after(rate / 4);
        assert!(rest.asleep && rest.velocity.length() == 0.0 && rest.spin.length() == 0.0);
        assert_eq!(world.after(100), rest);
    }
}

#[test]
fn one_body_that_cannot_sleep_keeps_its_island_awake_and_no_other() {
    let awake = cube(1).at(v(0, 1.5, 0)).can_sleep(false);
    let mut world = world([awake, cube(1).at(v(0, 0.5, 0)), cube(1).at(v(3, 0.5, 0)), ground()]);
    assert_eq!([1, 2, 3].map(|i| world.run(120).body(id(i)).asleep), [false, false, true]);
    assert!(!sleepless([cube(1).at(v(0, 0.5, 0)), ground()]).after(120).asleep);
}

#[test]
fn a_ball_does_not_sleep_at_the_top_of_its_flight_or_while_it_spins() {
    assert!(world([ball(0.5).velocity(v(0, 5, 0))]).track(120).iter().all(|ball| !ball.asleep));
    assert!(!weightless([ball(2).angular_velocity(v(0, 3, 0))]).after(120).asleep);
}

#[test]
fn a_sleeper_falls_when_its_support_goes() {
    let changes = [
        Property::Position(v(900, -1, 0)),
        Property::Collide(false),
        Property::Mask(0),
        Property::Shape(Shape::sphere(n(0.01))),
    ];
    for support in [OTHER, GROUND] {
        for edit in changes.iter().map(|change| Edit::Set(support, change.clone())).chain([Edit::Remove(support)]) {
            let mut world = sleeping_stack();
            world.apply(&edit).unwrap();
            near(world.after(12).velocity.y, -G / 5.0, 0.05, &format!("speed after {edit:?}"));
        }
    }
}

#[test]
fn pushes_and_new_gravity_wake_the_whole_island() {
    for edit in [
        Edit::Impulse(OTHER, v(2000, 0, 0), None),
        Edit::Force(OTHER, v(1e5, 0, 0), None),
        Edit::Torque(OTHER, v(0, 1e5, 0)),
        Edit::Set(OTHER, Property::Velocity(Vec3::X)),
        Edit::Settings(Settings::default().gravity(Vec3::Y)),
        Edit::Settings(Settings::default().sleep(false)),
    ] {
        let mut world = sleeping_stack();
        world.apply(&edit).unwrap();
        assert!(!world.after(1).asleep && !world.body(OTHER).asleep, "{edit:?}");
    }
}

#[test]
fn names_and_data_wake_nothing() {
    let mut world = sleeping_stack();
    for object in [IT, GROUND] {
        world.set(object, Property::Name(Some("crate".into()))).unwrap();
        world.set(object, Property::Data("health".into(), Some(5.into()))).unwrap();
    }
    assert!(world.after(1).asleep);
}

#[test]
fn a_sleeper_is_knocked_over_by_whatever_runs_into_it() {
    for striker in [cube(0.8).mass(n(1e5)).gravity_scale(n(0)), cube(0.8).kinematic()] {
        let mut world = sleeping_stack();
        world.spawn(striker.at(v(-3, 1.5, 0)).velocity(v(5, 0, 0))).unwrap();
        at_most(4.0, world.after(32).velocity.x, "speed of the struck box");
    }
}

#[test]
fn a_static_object_put_into_a_sleeper_pushes_it_out() {
    let mut world = sleeping_stack();
    world.spawn(block(4, 0.4, 4)).unwrap();
    near(world.after(120).position.y, 1.7, 0.01, "height of the top box");
}

#[test]
fn a_sleeper_wakes_when_its_joint_goes() {
    for edit in [Edit::ClearJoint(IT.into()), Edit::Remove(OTHER)] {
        let mut world = sleeping_lamp();
        world.apply(&edit).unwrap();
        near(world.after(60).velocity.y, -G, 0.01, "speed a second later");
    }
}

#[test]
fn a_sleeper_follows_its_kinematic_partner_however_slowly_it_moves() {
    for speed in [1.0, 0.01] {
        let mut world = sleeping_lamp();
        world.set(OTHER, Property::Velocity(v(0, speed, 0))).unwrap();
        near(world.after(180).position.y, 3.0 * speed, 0.02 * speed, "height 3 s later");
    }
}

#[test]
fn a_load_rides_a_very_slow_lift() {
    for speed in [0.02, -0.02] {
        let lift = block(4, 1, 4).kinematic().at(v(0, -0.5, 0)).velocity(v(0, speed, 0));
        near(world([cube(1).at(v(0, 0.5, 0)), lift]).after(600).position.y, 0.5 + 10.0 * speed, 0.005, "height");
    }
}

#[test]
fn only_a_motor_with_somewhere_to_go_prevents_sleep() {
    let run = |hinge: Joint| weightless([wheel(hinge)]).after(600);
    let motor = |motor| Joint::hinge().motor(motor);
    near(run(motor(Motor::speed(n(0.5)))).joint(), 5, 0.05, "angle of a very slow motor");
    for idle in [motor(Motor::speed(n(0))), motor(Motor::target(n(20))), motor(Motor::speed(n(90))).force(n(0))] {
        assert!(run(idle.clone()).asleep, "awake with {idle:?}");
    }
    let stalled = Joint::slider().min(n(0)).motor(Motor::target(n(1))).force(n(5));
    assert!(!world([cube(1).joint(stalled)]).after(300).asleep);
}

#[test]
fn each_joint_verb_wakes_both_ends() {
    let hinge = Joint::hinge().to(OTHER);
    for edit in [
        Edit::SetMotor(IT.into(), Some(Motor::speed(n(30)))),
        Edit::UpdateJoint(IT.into(), Box::new(hinge.clone().min(n(10)))),
        Edit::SetJoint((IT, "second").into(), Box::new(Joint::rope())),
        Edit::ClearJoint(IT.into()),
    ] {
        let mut world = weightless([wheel(hinge.clone()), cube(1).at(v(0, 3, 0))]);
        assert!(world.after(60).asleep);
        world.apply(&edit).unwrap();
        assert!(!world.after(1).asleep && !world.body(OTHER).asleep, "{edit:?}");
    }
}

#[test]
fn slow_acceleration_is_not_mistaken_for_rest() {
    let closer = Joint::hinge().motor(Motor::target(n(90)).spring(n(0.1), n(0.5)));
    near(world([door(0.0, closer).mass(n(200))]).after(7200).joint(), 90, 1, "a heavy door on a weak spring");
    let stretched = Joint::spring().to_anchor(v(-2, 0, 0));
    // A quarter of a period of 2π √(1000 / 50) s brings it to its rest length.
    near(weightless([cube(1).joint(stretched)]).after(424).joint(), 1, 0.02, "a tonne on a default spring");
    let faint = Settings::default().gravity(v(0, -0.05, 0));
    near(world_with(faint, [ball(0.5)]).after(600).position.y, -2.5, 0.01, "a fall in faint gravity");
}
