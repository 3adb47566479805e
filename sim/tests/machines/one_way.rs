//! Objects that are solid from one side.

use lockjoint_sim::{BodyKind, Object, Shape, Vec3};

use crate::rig::*;
use crate::support::*;

/// Its top is 2 m up.
fn shelf() -> Object {
    block(4, 0.1, 4).at(v(0, 1.95, 0)).one_way(v(0, 3, 0))
}

#[test]
fn what_comes_from_below_flies_as_if_nothing_were_there_and_lands_on_top() {
    let mesh = Shape::mesh([v(-4, 2, -4), v(0, 2, 4), v(4, 2, -4)], [[0, 1, 2]]).unwrap();
    let upturned = shelf().rotated(turn(180, 0, 0)).one_way(-Vec3::Y);
    for shelf in [shelf(), upturned, shelf().kind(BodyKind::Kinematic), Object::new(mesh).one_way(Vec3::Y)] {
        for (body, speed) in [(ball(0.2), 8), (cube(0.4), 7), (capsule(0.2, 0.4), 12)] {
            let thrown = body.at(v(0, 0.2, 0)).velocity(v(0, speed, 0));
            let (mut free, mut world) = (world([thrown.clone()]), world([thrown, shelf.clone()]));
            near(world.after(40).position.y, free.after(40).position.y, 0.005, "height on the way up");
            let end = world.after(200);
            near(end.position.y, 2.2, 0.003, "height at rest");
            assert!(end.asleep);
        }
    }
}

#[test]
fn what_does_not_clear_it_falls_back() {
    // Its centre gets over the top, and its underside does not.
    let thrown = ball(0.2).at(v(0, 0.2, 0)).velocity(v(0, (2.0 * G * 1.9).sqrt(), 0));
    near(world([thrown, shelf(), ground()]).after(200).position.y, 0.2, 0.003, "height");
}

#[test]
fn what_comes_from_the_side_passes() {
    let mut world = weightless([cube(0.4).at(v(-4, 2, 0)).velocity(v(4, 0, 0)), shelf()]);
    near_vector(world.after(120).position, [4.0, 2.0, 0.0], 1e-4, "place");
    assert_eq!(world.contacts().count(), 0);
}

#[test]
fn a_fast_spinning_body_passes_one_way_and_not_the_other() {
    let dart = |y, speed| {
        block(0.6, 0.05, 0.05).dynamic().at(v(0, y, 0)).velocity(v(0, speed, 0)).angular_velocity(v(0, 0, 5000))
    };
    near(weightless([dart(-3, 200), shelf()]).after(6).position.y, 17, 0.001, "going up");
    assert!(
        weightless([dart(7, -200), shelf()])
            .track(20)
            .iter()
            .all(|it| it.position.y > 1.9 || it.position.x.abs() > 2.0)
    );
}

#[test]
fn it_bears_a_great_load_on_a_light_one() {
    let stack = [cube(0.4).mass(n(1)).at(v(0, 2.2, 0)), cube(0.4).mass(n(2000)).at(v(0, 3.5, 0)), shelf()];
    for (how, mut world) in both_solvers(world(stack)) {
        near(world.after(120).position.y, 2.2, 0.01, how);
    }
}

#[test]
fn a_dynamic_one_is_struck_only_from_its_side() {
    let flap = cube(1).mass(n(1)).one_way(Vec3::X);
    for (from, speed) in [(3, -1.0), (-3, 0.0)] {
        let shot = ball(0.2).mass(n(1)).at(v(from, 0, 0)).velocity(v(-from * 2 / 3, 0, 0));
        near(weightless([flap.clone(), shot.clone()]).after(200).velocity.x, speed, 0.002, "as the first");
        near(weightless([shot, flap.clone()]).run(200).body(OTHER).velocity.x, speed, 0.002, "as the second");
    }
}
