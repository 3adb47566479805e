//! Surfaces that move while their objects stay.

use lockjoint_sim::{Joint, Object, Property, Vec3};

use crate::rig::*;
use crate::support::*;

fn belt(velocity: Vec3) -> Object {
    block(200, 1, 200).at(v(0, -0.5, 0)).surface_velocity(velocity)
}

fn parcel() -> Object {
    block(0.5, 0.2, 0.5).dynamic().mass(n(10)).at(v(0, 0.1, 0))
}

#[test]
fn a_belt_brings_a_crate_to_its_speed_as_fast_as_friction_can() {
    for speed in [0.05_f64, 2.0, 30.0] {
        for (how, mut world) in both_solvers(world([parcel(), belt(v(speed * 0.6, 0, speed * 0.8))])) {
            for ticks in [10, 50] {
                let end = world.after(ticks);
                let right = speed.min(0.5 * G * world.tick() as f64 / 60.0);
                near_vector(end.velocity, [right * 0.6, 0.0, right * 0.8], 0.003 * right + 1e-4, how);
                assert!(!end.asleep, "{how}");
            }
        }
    }
}

#[test]
fn the_velocity_turns_with_the_belt_and_lifts_nothing() {
    for (how, mut world) in both_solvers(world([parcel(), belt(v(2, 5, 0)).rotated(turn(0, 90, 0))])) {
        near_vector(world.after(60).velocity, [0.0, 0.0, -2.0], 0.002, how);
    }
}

#[test]
fn a_ball_on_a_belt_rolls_backward_at_two_sevenths_of_its_speed() {
    for (how, mut world) in both_solvers(world([ball(0.25).at(v(0, 0.25, 0)), belt(v(3.5, 0, 0))])) {
        near(world.after(60).velocity.x, 1, 0.005, how);
    }
}

#[test]
fn a_tethered_crate_is_dragged_with_its_sliding_friction() {
    let tether = Joint::rope().length(n(1)).to_anchor(v(-1, 0.1, 0));
    for (how, mut world) in both_solvers(world([parcel().joint(tether), belt(v(2, 0, 0))])) {
        world.run(90);
        near(world.joint_reading(IT).unwrap().force().x.to_f64(), -0.5 * 10.0 * G, 0.5, how);
    }
}

#[test]
fn a_dynamic_body_drives_itself_as_on_tracks() {
    for (how, mut world) in both_solvers(world([parcel().surface_velocity(v(-1, 0, 0)), ground()])) {
        near_vector(world.after(60).velocity, [1.0, 0.0, 0.0], 0.002, how);
    }
}

#[test]
fn a_loose_belt_recoils_from_its_load() {
    let raft = block(20, 0.2, 4).dynamic().mass(n(30)).at(v(0, 0.1, 0)).surface_velocity(v(2, 0, 0));
    for (how, mut world) in both_solvers(world([parcel().at(v(0, 0.3, 0)), raft, ground().friction(n(0))])) {
        near(world.after(90).velocity.x, 1.5, 0.005, how);
        near(world.body(OTHER).velocity.x, -0.5, 0.005, how);
    }
}

#[test]
fn starting_a_belt_wakes_its_load_and_stopping_it_lets_that_sleep() {
    let mut world = world([parcel(), belt(Vec3::ZERO)]);
    assert!(world.after(90).asleep);
    world.set(OTHER, Property::SurfaceVelocity(v(1, 0, 0))).unwrap();
    near(world.after(60).velocity.x, 1, 0.002, "speed");
    world.set(OTHER, Property::SurfaceVelocity(Vec3::ZERO)).unwrap();
    assert!(world.after(120).asleep);
}

#[test]
fn a_crate_passes_from_a_belt_to_a_floor_that_is_flush_with_it() {
    let slab = |x: f64| block(10, 1, 4).at(v(x, -0.5, 0));
    let end = world([parcel().at(v(-3, 0.1, 0)), slab(5.0), slab(-5.0).surface_velocity(v(3, 0, 0))]).after(240);
    // It loses the belt's grip somewhere along its own length.
    near(end.position.x, 9.0 / G, 0.25, "where it stops");
    assert!(end.asleep);
}
