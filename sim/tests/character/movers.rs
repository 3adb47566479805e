//! Platforms, moving walls, other characters, and starting inside things.

use glam::{DQuat, DVec3};
use lockjoint_sim::{Character, Joint, Motor, Object, Property, Shape};

use crate::rig::*;
use crate::support::*;

fn platform() -> Object {
    block(12, 1, 12).at(v(0, -0.5, 0)).kinematic()
}

#[test]
fn it_rides_a_platform_in_any_direction_and_walks_relative_to_it() {
    let mesh = terrain(Made::Mesh, &[(-6.0, 0.5), (6.0, 0.5)]).remove(0).at(v(0, -0.5, 0)).kinematic();
    for deck in [platform(), mesh] {
        for velocity in [v(3, 0, -2), v(0, 4, 0), v(1, -2.5, 0)] {
            let mut rig = Rig::new(person(0, 0, 0), [deck.clone()]).settled();
            rig.world.set(OTHER, Property::Velocity(velocity)).unwrap();
            let on_deck = |rig: &mut Rig, intent| rig.after(intent, 60).feet - rig.world.body(OTHER).position;
            let start = on_deck(&mut rig, stand());
            near(start.y, 0.5, MM, "height");
            near_vector(on_deck(&mut rig, stand()) - start, [0.0; 3], MM, "standing");
            near_vector(on_deck(&mut rig, walk(0, 1)) - start, [0.0, 0.0, 1.0], MM, "walking");
        }
    }
}

#[test]
fn a_turntable_carries_it_round_without_drift_and_says_how_far_it_turned() {
    let mut rig = Rig::new(person(4, 0, 0), [platform()]).settled();
    rig.world.set(OTHER, Property::AngularVelocity(v(0, 90, 0))).unwrap();
    let start = rig.after(stand(), 30).feet;
    let path = rig.path(stand(), 480);
    for (tick, moment) in (1..).zip(&path) {
        let wanted = DQuat::from_rotation_y((1.5 * f64::from(tick)).to_radians()) * start;
        near_vector(moment.feet, wanted.into(), MM, "place");
    }
    near(path.iter().map(|moment| moment.stride.turn.to_f64()).sum(), 720, MM, "turn");
}

#[test]
fn a_jump_on_a_moving_platform_comes_down_on_the_same_spot() {
    for velocity in [v(5, 0, 0), v(2, 2, 0), v(0, -2, 2)] {
        let mut rig = Rig::new(person(0, 0, 0), [platform().velocity(velocity)]).settled();
        let start = rig.after(stand(), 30).feet - rig.world.body(OTHER).position;
        rig.tick(stand().jump(n(4)));
        let path = rig.path(stand(), 70);
        near(path.iter().position(Moment::stands).unwrap() as f64 / 60.0, 8.0 / G, 0.04, "time aloft");
        near_vector(path[69].feet - rig.world.body(OTHER).position, start.into(), 0.01, "place");
    }
}

#[test]
fn it_rides_a_motors_lift_from_rest_to_its_target() {
    let lift = block(3, 0.2, 3).at(v(0, -0.1, 0)).mass(n(200)).joint(Joint::slider().motor(Motor::speed(n(0))));
    let mut rig = Rig::new(person(0.5, 0, 0), [lift]).settled();
    for speed in [2.0, -2.0] {
        rig.world.set_motor(OTHER, Some(Motor::speed(n(speed)))).unwrap();
        let path = rig.path(stand(), 90);
        near(rig.world.body(OTHER).velocity.y, speed, 0.01, "the lift's speed");
        // It follows a body down a tick behind.
        let height = rig.world.body(OTHER).joint() - f64::min(speed, 0.0) / 60.0;
        near_vector(path[89].feet, [0.5, height, 0.0], 2.0 * MM, "place");
        // The lift turns round at once, and leaves it in the air for 2 · 4 m/s / g, which is 49 ticks.
        let landed = if speed > 0.0 { 30 } else { 52 };
        assert!(path[landed..].iter().all(Moment::stands) && path[45].stands() == (speed > 0.0));
    }
}

#[test]
fn a_moving_wall_pushes_it_and_never_enters_it() {
    for speed in [0.5, 4.0, 30.0] {
        let piston = block(0.1, 3, 9).at(v(-1, 1.5, 0)).kinematic();
        let mut rig = Rig::new(person(0, 0, 0), [piston, ground()]).settled();
        rig.world.set(OTHER, Property::Velocity(v(speed, 0, 0))).unwrap();
        for _ in 0..120 {
            let moment = rig.tick(stand());
            near(moment.feet.x, (rig.world.body(OTHER).position.x + 0.05 + CLEAR).max(0.0), MM, "x");
            assert!(moment.stands() && !moment.stride.squeezed);
        }
    }
}

#[test]
fn a_turning_arm_sweeps_it_aside() {
    let arm = block(8, 3, 0.2).at(v(0, 1.5, 0)).kinematic().angular_velocity(v(0, 60, 0));
    let mut rig = Rig::new(person(2, 0, -2), [arm, ground()]);
    for _ in 0..240 {
        let (feet, arm) = (rig.tick(stand()).feet, rig.world.body(OTHER));
        let local = (arm.rotation.inverse() * feet).with_y(0.0).abs();
        at_most(RADIUS - (local - DVec3::new(4.0, 0.0, 0.1)).max(DVec3::ZERO).length(), 0, "overlap");
    }
    assert!(rig.world.body(IT).position.distance(DVec3::new(2.0, 0.9, -2.0)) > 2.0);
}

#[test]
fn a_crusher_is_reported_and_does_not_force_it_through_the_wall() {
    for made in WITH_RISERS {
        let piston = block(0.5, 3, 9).at(v(0, 1.5, 0)).kinematic().velocity(v(1, 0, 0));
        let path = Rig::new(person(1, 0, 0), [piston].into_iter().chain(ledge(made, 3.0))).path(stand(), 200);
        at_most(most(&path, |moment| moment.feet.x), 2.0 - RADIUS, "x");
        at_most(most(&path, |moment| -moment.feet.y), MM, "depth");
        let first = path.iter().position(|moment| moment.stride.squeezed).unwrap();
        near(first as f64 / 60.0, 2.0 - 2.0 * CLEAR - 0.25, 0.04, "when there is no more room");
    }
}

#[test]
fn it_gets_out_of_what_it_starts_in_by_the_shortest_way() {
    for made in EVERY_WAY {
        let end = Rig::new(person(0, -0.2, 0), hill(made, 0.0)).tick(stand());
        near_vector(end.feet, [0.0; 3], MM, "out of the floor");
        assert!(end.stands() && end.velocity == DVec3::ZERO && !end.stride.squeezed, "{end:?}");
    }
    let cornered = Rig::new(person(2.2, -0.5, 0), [ground(), wall(2.0, 0.0)]).after(stand(), 2);
    near_vector(cornered.feet, [2.0 - CLEAR, 0.0, 0.0], MM, "out of a wall and the floor");
    let buried = Rig::new(person(0, 0, 3), [ground(), block(10, 20, 10)]).after(stand(), 2);
    near_vector(buried.feet, [0.0, 0.0, 5.0 + CLEAR], MM, "out of the middle of a block");
    let boulder = Object::new(Shape::sphere(n(2))).at(v(0, 0.9, 0));
    near(Rig::new(person(1, 0, 0), [ground(), boulder]).after(stand(), 2).feet.x, 2.0 + CLEAR, MM, "out of a ball");
}

#[test]
fn in_a_gap_too_narrow_for_it_it_keeps_still_and_enters_nothing_new() {
    let path = Rig::new(person(0.1, 0, 0), [ground(), wall(0.25, 0.0), wall(-0.25, 180.0)]).path(stand(), 30);
    assert!(path[3..].iter().all(|moment| moment.stride.squeezed && moment.feet == path[3].feet));
    near(path[3].feet.x, CLEAR - 0.25, MM, "x");
}

#[test]
fn two_characters_block_each_other_and_neither_is_pushed() {
    for (own, theirs) in [(5.0, 0.0), (0.0, -5.0), (5.0, -5.0), (5.0, 2.0)] {
        let mut rig = Rig::new(person(0, 0, 0), [person(2, 0, 0), ground()]);
        let (mut before, mut gap) = ([0.0, 2.0], 0.0);
        for _ in 0..120 {
            Character::new().drive(&mut rig.world, OTHER, walk(theirs, 0)).unwrap();
            let now = [rig.tick(walk(own, 0)).feet.x, rig.world.body(OTHER).position.x];
            gap = now[1] - now[0] - 2.0 * RADIUS;
            at_most(-gap, 0, "overlap");
            at_most(before[0] - now[0], MM, "the first's retreat");
            at_most(now[1] - before[1], f64::max(theirs, 0.0) / 60.0 + MM, "the second's retreat");
            before = now;
        }
        // One that follows another is a tick behind.
        near(gap, SKIN + f64::max(theirs, 0.0) / 60.0, MM, "the gap");
    }
}
