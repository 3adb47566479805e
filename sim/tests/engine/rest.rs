//! A body sleeps only if it would have stayed where it is.

use lockjoint_sim::{Joint, Object, Settings, Vec3};

use crate::scenes::{heap, ragdoll, wheel};
use crate::solids::*;
use crate::support::*;

/// A body of this radius that rolls along X.
fn rolling(object: Object, radius: f64, speed: f64) -> Object {
    object.at(v(0, radius, 0)).velocity(v(speed, 0, 0)).angular_velocity(v(0, 0, -(speed / radius).to_degrees()))
}

#[test]
fn what_is_going_somewhere_stays_awake() {
    let slope = |degrees: f64| ground().rotated(turn(0, 0, degrees));
    let log = || capsule(0.1, 3).rotated(turn(90, 0, 0));
    let crate_ = || cube(1).at(v(0, 0.5, 0));
    let plank = block(3, 0.1, 1).dynamic().at(v(0.5, 0.25, 0)).velocity(v(0.02, 0, 0));
    let cases = [
        ("a ball put on a slope", vec![ball(0.25).at(v(0, 0.25, 0)), slope(0.2)]),
        ("a ball rolled up one", vec![rolling(ball(0.25), 0.25, 0.04), slope(0.2)]),
        ("a slow ball", vec![rolling(ball(0.25), 0.25, 0.01), ground()]),
        ("a slow log on a mesh", vec![rolling(log(), 0.1, 0.01), grid(8)]),
        (
            "a plank on rollers",
            vec![plank, rolling(log(), 0.1, 0.01), rolling(log(), 0.1, 0.01).at(v(1, 0.1, 0)), ground()],
        ),
        ("a crate on ice", vec![crate_().velocity(v(0.01, 0, 0)).friction(n(0)), ground()]),
        ("a die on ice", vec![cube(0.01).at(v(0, 0.005, 0)).velocity(v(0.0005, 0, 0)).friction(n(0)), ground()]),
        ("a crate that barely slips", vec![crate_().friction(n(0.01)), slope(0.8).friction(n(0.01))]),
        ("a long pendulum", vec![ball(0.2).joint(Joint::rope().to_anchor(v(0.05, 20, 0)))]),
        ("a slow wheel", vec![wheel(Joint::hinge()).angular_velocity(v(0, 0.5, 0))]),
    ];
    for rate in [50, 240] {
        for (what, objects) in cases.clone() {
            let path = world_with(Settings::default().tick_rate(rate), objects).track(6 * rate);
            assert!(path.iter().all(|body| !body.asleep), "{what} at {rate} Hz");
        }
    }
}

#[test]
fn a_pole_that_starts_to_topple_falls() {
    let pole = capsule(0.05, 6).at(v(0, 3, 0)).rotated(turn(0, 0, 0.1));
    at_most(world([pole, ground()]).after(600).position.y, 0.1, "height");
}

#[test]
fn a_drift_in_space_ends_only_where_damping_would_end_it() {
    near(weightless([cube(1).velocity(v(1e-5, 0, 0))]).after(600).position.x, 1e-4, 1e-6, "drift");
    assert!(!weightless([cube(1).angular_velocity(v(0, 1e-3, 0))]).after(600).asleep);
    let end = weightless([cube(1).velocity(v(0.04, 0, 0)).linear_damping(n(0.5))]).after(900);
    assert!(end.asleep);
    near(end.position.x, 0.08, 0.001, "where it stops");
}

#[test]
fn what_has_come_to_rest_sleeps_soon_at_any_size() {
    let held = rolling(ball(0.1), 0.1, 0.3).rolling_resistance(n(0.1));
    for object in [cube(0.01), cube(10), ball(0.005), ball(2), capsule(0.1, 1).rotated(turn(90, 0, 0)), held] {
        assert!(world([object.clone().at(v(0, 5.5, 0)), ground()]).after(240).asleep, "{:?}", object.shape);
    }
    let mut fallen = world(ragdoll(1, v(0, 0.5, 0)).into_iter().map(|part| part.velocity(Vec3::X)).chain([ground()]));
    assert!(fallen.after(300).asleep, "a ragdoll");
    let walls = [(1, 0), (-1, 0), (0, 1), (0, -1)]
        .map(|(x, z)| block(4, 40, 4).at(v(3.5 * f64::from(x), 0, 3.5 * f64::from(z))));
    assert!(world(heap(90).chain(walls).chain([ground()])).after(900).asleep, "a heap");
}

#[test]
fn a_crate_on_the_slickest_ice_glides_as_far_as_its_friction_lets_it() {
    let icy = |object: Object| object.friction(n(0.0003));
    let end = world([icy(cube(1)).at(v(0, 0.5, 0)).velocity(v(0.045, 0, 0)), icy(ground())]).after(1200);
    near(end.position.x, 0.045 * 0.045 / (2.0 * 0.0003 * G), 0.06, "metres");
}
