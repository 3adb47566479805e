//! A blow on a jointed body is a blow on all that holds it.

use lockjoint_sim::{Joint, Rng, Vec3};

use crate::rig::*;
use crate::support::*;

/// How far a dropped body rises above its resting height after it first comes within 2 cm of it.
fn rebound(path: &[Body], rest: f64) -> f64 {
    let landed = path.iter().position(|body| body.position.y < rest + 0.02).expect("it never landed");
    highest(&path[landed..], |body| body.position.y - rest)
}

#[test]
fn a_lift_on_its_lower_stop_is_as_dead_as_a_floor() {
    for mass in [100, 1000] {
        let lift = block(2, 0.1, 2).mass(n(10)).at(v(0, -0.05, 0)).joint(Joint::slider().limits(n(0), n(3)));
        let path = world([cube(0.5).mass(n(mass)).at(v(0, 1.25, 0)), lift]).track(90);
        at_most(rebound(&path, 0.25), 0.03, &format!("rebound of {mass} kg from a drop of 1 m"));
        near(path[89].position.y, 0.25, 0.005, "resting height");
    }
}

#[test]
fn a_heavy_table_dropped_on_its_light_welded_feet_stays_down() {
    let foot = |(x, z): (f64, f64)| cube(0.2).mass(n(1)).at(v(x, 1.1, z)).joint(Joint::weld().to(IT));
    let feet = [(-0.8, -0.8), (-0.8, 0.8), (0.8, -0.8), (0.8, 0.8)].map(foot);
    let top = block(2, 0.2, 2).dynamic().mass(n(200)).at(v(0, 1.3, 0));
    let path = world([top, ground()].into_iter().chain(feet)).track(90);
    at_most(rebound(&path, 0.3), 0.03, "rebound from a drop of 1 m");
    near(path[89].position.y, 0.3, 0.005, "resting height");
}

#[test]
fn a_board_welded_to_the_world_returns_a_ball_as_a_wall_does_whatever_it_weighs() {
    for mass in [0.2, 1.0, 5.0] {
        let shot = ball(0.1).mass(n(1)).restitution(n(0.8)).at(-Vec3::X).velocity(v(10, 0, 0));
        let end = weightless([shot, block(0.1, 1, 1).mass(n(mass)).joint(Joint::weld())]).after(20);
        near(end.velocity.x, -8, 0.4, &format!("speed off a board of {mass} kg"));
    }
}

#[test]
fn a_heavy_crate_that_lands_on_a_light_one_neither_bounces_nor_shoots_it_out() {
    let mut world = world([cube(1).mass(n(60)).at(v(0, 2.5, 0)), cube(1).mass(n(1)).at(v(0, 0.5, 0)), ground()]);
    at_most(highest(&world.track(120), |top| top.velocity.y), 0.5, "speed of rebound from 4.4 m/s");
    near_vector(world.body(OTHER).position, [0.0, 0.5, 0.0], 0.02, "the light crate");
}

#[test]
fn ten_crates_that_start_in_one_place_come_apart_gently() {
    let mut rng = Rng::new(1);
    let crates = (0..10).map(|_| {
        let jitter = v(0.2, 0.1, 0.2).map(|reach| rng.between(-reach, reach));
        cube(1).at(v(0, 0.6, 0) + jitter)
    });
    let mut world = world(crates.chain([ground()]));
    at_most(most((0..480).map(|_| top_speed(&bodies(world.run(1))))), 8, "top speed");
    let ends = bodies(&world);
    for (i, a) in ends.iter().enumerate() {
        ends[..i].iter().for_each(|b| at_most(0.98, a.position.distance(b.position), "the room that two crates need"));
    }
}
