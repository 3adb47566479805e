//! The points and impulses that `World::contacts` reads back.

use glam::DVec3;
use lockjoint_sim::{ContactPoint, Edit, Fx, ObjectId, Property, Shape, World};

use crate::scenes::heap;
use crate::support::*;

fn read(world: &World) -> Vec<(ObjectId, ObjectId, Fx, Vec<ContactPoint>)> {
    world.contacts().map(|pair| (pair.a(), pair.b(), pair.impulse(), pair.points())).collect()
}

fn total(points: &[ContactPoint]) -> f64 {
    points.iter().map(|point| point.impulse.to_f64()).sum()
}

#[test]
fn each_level_of_a_stack_bears_the_weight_above_it_awake_and_asleep() {
    let [low, high] = [(0.5, 30), (1.5, 10)].map(|(y, kilograms)| cube(1).at(v(0, y, 0)).mass(n(kilograms)));
    let mut world = world([low, ground(), high]);
    for (ticks, asleep) in [(20, false), (200, true)] {
        assert_eq!(world.run(ticks).body(IT).asleep, asleep);
        let pairs = read(&world);
        assert_eq!(Vec::from_iter(pairs.iter().map(|pair| (pair.0, pair.1))), [(IT, OTHER), (IT, id(3))]);
        for ((_, _, impulse, points), (kilograms, y, up)) in pairs.iter().zip([(40.0, 0.0, -1.0), (10.0, 1.0, 1.0)]) {
            near(impulse.to_f64(), kilograms * G / 60.0, 0.01, "the pair's impulse");
            near(total(points), impulse.to_f64(), 1e-6, "its points' sum");
            assert_eq!(points.len(), 4);
            for point in points {
                near_vector(real(point.point).abs(), [0.5, y, 0.5], 0.005, "a corner");
                near_vector(real(point.normal), [0.0, up, 0.0], 0.001, "its normal");
            }
        }
    }
}

#[test]
fn the_centre_of_pressure_is_under_the_centre_of_mass() {
    let plank = block(4, 0.2, 1).dynamic().at(v(0, 0.1, 0)).mass(n(10));
    let mut world = sleepless([plank, ground(), cube(0.5).at(v(1.5, 0.45, 0)).mass(n(20))]);
    let points = &read(world.run(60))[0].3;
    let moment: DVec3 = points.iter().map(|point| real(point.point) * point.impulse.to_f64()).sum();
    near_vector(moment / total(points), [1.0, 0.0, 0.0], 0.01, "the centre of pressure");
}

#[test]
fn a_bounce_has_the_change_of_momentum_at_the_place_that_was_struck() {
    let shot = ball(0.1).at(v(2, 3.3, 0)).velocity(v(0, -50, 0)).restitution(n(1)).mass(n(2));
    let mut world = weightless([shot, ground()]);
    let points = Vec::from_iter((0..20).flat_map(|_| read(world.run(1))).flat_map(|pair| pair.3));
    near(total(&points), 200.0, 0.5, "the impulse");
    points.iter().for_each(|point| near_vector(real(point.point), [2.0, 0.0, 0.0], 0.005, "the place"));
}

#[test]
fn a_rolling_balls_point_stays_under_it_whichever_id_it_has() {
    let raft = block(40, 1, 4).dynamic().at(v(0, 0.5, 0));
    let roller = ball(0.25).at(v(-15, 1.25, 0)).velocity(v(10, 0, 0));
    for (objects, roller, up) in [([raft.clone(), roller.clone()], OTHER, 1.0), ([roller, raft], IT, -1.0)] {
        let mut world = world(objects.into_iter().chain([ground()]));
        let (body, point) = (world.run(90).body(roller), read(&world)[0].3[0]);
        assert!(body.spin.z < -20.0);
        near_vector(real(point.normal), [0.0, up, 0.0], 0.01, "the normal");
        near_vector(real(point.point), [body.position.x, 1.0, 0.0], body.velocity.x / 60.0 + 0.01, "the point");
    }
}

#[test]
fn a_pair_is_listed_after_waking_but_not_once_an_edit_has_outdated_it() {
    let cases = [
        (Edit::Impulse(IT, v(1, 0, 0), None), 1),
        (Edit::Remove(OTHER), 0),
        (Edit::Set(IT, Property::Shape(Shape::sphere(n(0.1)))), 0),
    ];
    for (edit, pairs) in cases {
        let mut world = world([cube(1).at(v(0, 0.5, 0)), ground()]);
        world.run(200).apply(&edit).unwrap();
        assert_eq!(Vec::from_iter(read(&world).iter().map(|pair| pair.3.len())), vec![4; pairs], "{edit:?}");
    }
}

#[test]
fn a_heaps_contacts_agree_with_its_touches_and_survive_a_restore() {
    let (mut world, mut began) = (world(heap(40).chain([ground()])), 0);
    for _ in 0..150 {
        let pairs = read(world.run(1));
        assert_eq!(pairs, read(&World::from(&world.save())));
        pairs.iter().for_each(|pair| near(total(&pair.3), pair.2.to_f64(), 1e-4, "the points' sum"));
        for touch in world.touches().iter().filter(|touch| touch.impulse > Fx::ZERO) {
            let pair = pairs.iter().find(|pair| (pair.0, pair.1) == (touch.a, touch.b));
            assert_eq!(pair.map(|pair| pair.2), Some(touch.impulse));
            began += 1;
        }
    }
    assert!(began > 20, "{began}");
}
