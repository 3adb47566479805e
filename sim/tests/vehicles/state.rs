//! Vehicles asleep, saved, rolled back, trimmed, drawn and refused.

use lockjoint_sim::{Drawing, Object, Property, Snapshot, Vehicle, Wheel, World, excerpt};

use crate::rig::*;
use crate::support::*;

fn parked(others: impl IntoIterator<Item = Object>) -> World {
    let mut world = world([car(), road()].into_iter().chain(others));
    assert!(world.after(200).asleep);
    world
}

#[test]
fn a_sleeping_car_wakes_when_its_controls_or_its_ground_change() {
    let mut world = parked([]);
    control(&mut world, torque(0.1));
    near(world.after(300).velocity.z, 5.0 * 0.4 / RADIUS / MASS, 2e-4, "speed under the least torque");

    let mut world = parked([]);
    world.remove(OTHER).unwrap();
    near(world.after(30).velocity.y, -G / 2.0, 1e-3, "speed of its fall");

    let mut world = parked([]);
    world.set(OTHER, Property::Position(v(0, -0.95, 0))).unwrap();
    near(world.after(200).position.y, HEIGHT + 0.05, 1e-3, "height on raised ground");
}

#[test]
fn what_slides_under_a_sleeping_wheel_wakes_the_car_and_what_passes_by_does_not() {
    let slat = |x| block(0.3, 0.05, 0.6).kinematic().at(v(x, 0.025, 12)).velocity(v(0, 0, -2));
    let mut world = parked([slat(0.0)]);
    assert!(world.track(300).iter().all(|car| car.asleep));
    let mut world = parked([slat(0.8)]);
    assert!(highest(&world.track(200), |car| car.position.y) > HEIGHT + 0.005);
}

#[test]
fn a_wheel_wakes_what_it_rolls_onto() {
    let mat = block(3, 0.04, 1).dynamic().at(v(0, 0.02, 6));
    let mut world = world([car().velocity(v(0, 0, 3)), road(), mat]);
    assert!(world.run(70).body(id(3)).asleep);
    assert_eq!(world.run(26).wheels(IT)[1].ground, Some(id(3)));
    assert!(!world.body(id(3)).asleep);
}

#[test]
fn wheels_are_saved_hashed_and_compared_awake_and_asleep() {
    let mut driven = world([car().controls(torque(200).steer(n(10))), road()]);
    for mut world in [driven.run(30).clone(), parked([])] {
        let mut loaded = World::from(&Snapshot::from_bytes(&world.save().to_bytes()).unwrap());
        assert_eq!((loaded.wheels(IT), loaded.hash_from_scratch()), (world.wheels(IT), world.hash()));
        [&mut world, &mut loaded].into_iter().for_each(|world| control(world, torque(-100)));
        assert_same(world.run(20), loaded.run(20));
    }
    // These two differ only in how far their wheels have turned.
    let [a, b] = [0, 50].map(|newton_metres| {
        let mut world = weightless([car().controls(torque(newton_metres))]);
        control(world.run(1), torque(0));
        world.save()
    });
    assert_ne!(a.hash(), b.hash());
    assert!(a.differences(&b).iter().any(|found| found.property == "carry.wheel[2].angle"));
}

#[test]
fn a_rollback_simulates_again_only_the_car_that_was_mispredicted() {
    let cars = (0..6).map(|at| car().at(v(10 * at, HEIGHT, 0)).controls(torque(200)));
    let mut world = world(cars.chain([road()]));
    let (before, mut full) = (world.run(5).save(), world.clone());
    for _ in 0..2 {
        world.run(8).restore(&before);
    }
    [&mut world, &mut full].into_iter().for_each(|world| control(world, steer(5)));
    assert_same(world.run(8), full.run(8));
    assert_eq!(world.reused_bodies(), 5);
}

#[test]
fn a_fleet_that_is_solved_in_batches_moves_as_each_car_does_alone() {
    let car = |at: i32| car().at(v(8 * at, HEIGHT, 0)).controls(torque(100 + at).steer(n(at)));
    let raft = |at: i32| block(4, 0.2, 6).dynamic().at(v(8 * at, -0.1, 0));
    let floor = || road().at(v(0, -1.2, 0));
    let crates = || (0..2100).map(|at| cube(0.5).at(v(at % 50, 0.05, 50 + at / 50)));
    // With each raft's id next to its car's, and far from it.
    let near = (0..3).flat_map(|at| [car(at), raft(at)]).chain(crates()).collect();
    let far = (0..3).map(car).chain(crates()).chain((0..3).map(raft)).collect();
    let alone = world([car(2), raft(2), floor()]).after(5);
    for (objects, third) in [(near, 5), (far, 3)] as [(Vec<_>, _); 2] {
        let mut world = world(objects.into_iter().chain([floor()]));
        assert_eq!(world.run(5).body(id(third)), alone);
    }
}

#[test]
fn a_car_needs_what_it_stands_on() {
    let (mut world, mut needs) = (world([car(), road(), block(1, 1, 1).at(v(9, 0, 0))]), Vec::new());
    excerpt::needs(&world.save(), &world.run(1).save(), &mut needs);
    needs.dedup();
    assert_eq!(needs, [(IT, OTHER)]);
}

#[test]
fn wheels_are_drawn_down_to_the_ground() {
    let mut heights = Vec::new();
    parked([]).draw(Drawing::new(), |line| heights.extend((line.object == IT).then(|| line.to.y.to_f64())));
    near(heights.into_iter().fold(f64::MAX, f64::min), 0, 0.004, "the lowest point");
}

#[test]
fn a_wheel_out_of_range_is_refused_by_name() {
    let refusal = |vehicle| World::new().spawn(car().vehicle(vehicle)).unwrap_err().to_string();
    assert!(refusal(wheels(|wheel| wheel.radius(n(0)))).contains("radius"));
    assert!(refusal(wheels(|wheel| wheel.stiffness(n(-1)))).contains("stiffness"));
    assert!(refusal(Vehicle::new([Wheel::default(); 33])).contains("wheels"));
}
