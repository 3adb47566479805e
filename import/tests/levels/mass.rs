//! A centre of mass and an inertia that the file gives.

use glam::DVec3;
use lockjoint_sim::{BodyKind, Edit, vec3};
use serde_json::{Value, json};

use crate::file::*;

fn ball(motion: Value) -> File {
    let physics = khr(json!({ "motion": motion, "collider": { "geometry": { "shape": 0 } } }));
    File::new(json!([{ "name": "it", "extensions": physics }])).khr_shapes(json!([{ "type": "sphere" }]))
}

#[test]
fn the_centre_of_mass_scales_and_mirrors_with_the_node_and_has_the_velocity() {
    let motion = json!({ "centerOfMass": [0.1, 0.2, 0], "linearVelocity": [0, 0, 1], "angularVelocity": [0, 3, 0], "gravityFactor": 0 });
    let world = stepped(ball(motion).with("nodes/0/scale", json!([2, -2, 2])).world(), 60);
    assert_at(named(&world, "it").centre_of_mass(), [0.2, -0.4, 1.0], 1e-3);
}

#[test]
fn a_body_spins_by_its_moments_about_the_axes_that_the_file_turns_them_to() {
    let turned = turn(DVec3::Z, 90.0);
    for (moments, orientation, spin) in [
        ([1, 2, 2], None, [0.1, 0.05, 0.05]),
        ([1, 2, 2], Some(turned), [0.05, 0.1, 0.05]),
        ([0, 2, 2], Some(turned), [0.05, 0.0, 0.05]),
        ([0, 0, 2], None, [0.0, 0.0, 0.05]),
        ([0, 0, 0], None, [0.0; 3]),
    ] {
        let mut world =
            ball(json!({ "mass": 10, "inertiaDiagonal": moments, "inertiaOrientation": orientation })).world();
        world.apply(&Edit::AngularImpulse(named(&world, "it").id(), vec3!(0.1, 0.1, 0.1))).unwrap();
        assert_at(named(&stepped(world, 1), "it").angular_velocity(), spin.map(f64::to_degrees), 0.02);
    }
}

#[test]
fn what_no_body_can_have_is_named() {
    let slanted = json!({ "mass": 10, "inertiaDiagonal": [1, 2, 2], "inertiaOrientation": turn(DVec3::Z, 30.0) });
    assert_warns(&ball(slanted).level(), &["\"it\"", "slanted"]);
    assert_warns(&ball(json!({ "centerOfMass": [0, 50, 0] })).level(), &["\"it\"", "`centre_of_mass`"]);
    let level = ball(json!({ "mass": 0 })).level();
    assert_warns(&level, &["\"it\"", "infinite"]);
    assert_eq!(named(&level.world, "it").kind(), BodyKind::Kinematic);
}
