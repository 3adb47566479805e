//! Many objects in one place.

use lockjoint_sim::{Edit, Error, Object, Pose, Property, Quat, Snapshot, TouchKind, World};

use crate::promises::visits;
use crate::support::*;

fn begun(world: &World, with: impl Fn(u64, u64) -> bool) -> usize {
    world.touches().iter().filter(|touch| touch.kind == TouchKind::Began && with(touch.a.get(), touch.b.get())).count()
}

/// The ground has the last id.
fn crowd(count: usize) -> World {
    world(vec![ball(0.5).at(v(0, 0.5, 0)); count].into_iter().chain([ground()]))
}

#[test]
fn a_body_in_a_crowd_takes_128_partners_and_the_ground() {
    assert_eq!(begun(crowd(129).run(1), |_, b| b <= 129), 129 * 128 / 2);
    let mut world = crowd(200);
    assert_eq!(begun(world.run(1), |_, b| b <= 200), 129 * 128 / 2 + 71 * 128);
    assert_eq!(begun(&world, |_, b| b == 201), 200);
}

#[test]
fn a_body_takes_128_of_the_static_objects_that_it_is_inside() {
    let mut world = world([ball(0.2)].into_iter().chain(vec![block(1, 1, 1); 300]));
    assert_eq!(begun(world.run(1), |_, _| true), 128);
}

#[test]
fn a_tray_touches_all_that_it_carries_and_all_that_it_stands_on() {
    let grid = |object: Object, y: f64| (0..225).map(move |at| object.clone().at(v(at % 15 - 7, y, at / 15 - 7)));
    let tray = block(16, 0.2, 16).dynamic().at(v(0, 0.1, 0));
    let mut world = world([tray].into_iter().chain(grid(cube(0.5), 0.45)).chain(grid(block(0.5, 1, 0.5), -0.5)));
    assert_eq!(begun(world.run(1), |a, _| a == 1), 450);
}

#[test]
fn a_crowd_goes_on_alike_after_a_reload_and_after_a_rollback() {
    // The first ball touches 128 others, and so takes the last only once one of those has gone.
    let ring = vec![ball(0.5).at(v(0.99, 0, 0)).layers(2).mask(1); 128];
    let mut world = weightless([ball(0.5)].into_iter().chain(ring).chain([ball(0.5).at(v(-0.9, 0, 0))]));
    let start = world.save();
    for _ in 0..2 {
        world.restore(&start);
        assert_eq!(begun(world.run(1), |_, b| b == 130), 0);
    }
    let mut loaded = World::from(&Snapshot::from_bytes(&world.save().to_bytes()).unwrap());
    assert_same(world.run(2), loaded.run(2));

    world.restore(&start);
    let mut fresh = World::from(&start);
    for world in [&mut world, &mut fresh] {
        world.set(id(2), Property::Position(v(50, 0, 0))).unwrap();
        assert_eq!(begun(world.run(1), |_, b| b == 130), 1);
    }
    assert_same(&world, &fresh);
}

#[test]
fn a_place_that_holds_2048_bodies_refuses_another_by_any_edit() {
    // These do not collide with each other, which keeps the test quick.
    let inmates = vec![ball(0.5).layers(2).mask(1); 2048];
    let mut world = world([cube(1).at(v(9, 0, 0)), cube(1).collide(false), block(1, 1, 1)].into_iter().chain(inmates));
    let before = world.clone();
    let origin = Pose::new(v(0, 0, 0), Quat::IDENTITY);
    assert_eq!(world.spawn(ball(0.5)), Err(Error::Crowded));
    assert_eq!(world.set(id(1), Property::Position(origin.position)), Err(Error::Crowded));
    assert_eq!(world.apply(&Edit::Carry(id(1), origin)), Err(Error::Crowded));
    assert_eq!(world.set(id(2), Property::Collide(true)), Err(Error::Crowded));
    assert_eq!(world.set_joint(id(3), lockjoint_sim::Joint::weld()), Err(Error::Crowded));
    let group = Edit::Insert(vec![(id(5000), ball(0.5).at(v(0, 9, 0))), (id(5001), ball(0.5))]);
    assert_eq!(world.apply(&group), Err(Error::InObject(id(5001), Error::Crowded.into())));
    assert_same(&world, &before);

    world.spawn(ball(0.5).at(v(1.01, 0, 0))).unwrap();
    world.spawn(cube(5)).unwrap();
}

#[test]
fn objects_that_cannot_meet_cost_no_more_at_one_point_than_apart() {
    for object in [block(1, 1, 1), block(1, 1, 1).kinematic(), block(1, 1, 1).sensor(true), cube(1).mask(0)] {
        let work = |spacing: i32| {
            let mut world = world((0..500).map(|at| object.clone().at(v(at * spacing, 0, 0))));
            world.set(id(1), Property::Position(v(0, 0.3, 0))).unwrap();
            visits(world.run(1))
        };
        assert!(work(0) <= work(3), "{} visits at one point, and {} apart", work(0), work(3));
    }
}
