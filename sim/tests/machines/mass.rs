//! A centre of mass, moments of inertia and densities that replace a shape's.

use std::f64::consts::TAU;

use lockjoint_sim::{Joint, Material, Object, Pose, Property, Quat, Shape, World};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_weighted_ball_rocks_with_the_period_of_theory() {
    // It turns about the point of contact, 0.2 m under its centre of mass, and keeps a ball's moment about that.
    let doll = ball(0.5).centre_of_mass(v(0, -0.3, 0)).at(v(0, 0.5, 0)).rotated(turn(0, 0, 4)).friction(n(2));
    for (how, mut world) in both_solvers(sleepless([doll, ground()])) {
        let path = world.track(400);
        near(period(&path, |it| it.spin.z), TAU * ((0.1 + 0.04) / (G * 0.3)).sqrt(), 0.02, how);
        near(highest(&path, |it| (it.position.y - 0.5).abs()), 0, 0.002, how);
    }
}

#[test]
fn a_lopsided_ball_that_rolls_fast_does_not_sink() {
    let thrown = ball(0.5).centre_of_mass(v(0.2, 0, 0)).at(v(0, 0.5, 0)).velocity(v(6, 0, 0));
    let path = world([thrown, ground()]).track(240);
    // A turning body is swept again once it may have strayed by its margin.
    at_most(highest(&path, |it| 0.5 - it.position.y), 0.02, "depth");
}

#[test]
fn a_plank_stays_on_a_ledge_if_its_centre_does() {
    let ledge = block(4, 1, 4).at(v(-2, -0.5, 0));
    for (centre, stays) in [(-0.8, true), (-0.4, false)] {
        let plank = block(2, 0.1, 0.5).dynamic().at(v(0.6, 0.05, 0)).centre_of_mass(v(centre, 0, 0));
        assert_eq!(world([plank, ledge.clone()]).after(120).asleep, stays);
    }
}

#[test]
fn given_moments_set_the_spin_that_a_blow_gives() {
    for shape in [cube(1), ball(0.5), cylinder(0.5, 1.0)] {
        for (blow, spin) in
            [(v(1, 0, 0), [0.5, 0.0, 0.0]), (v(0, 1, 0), [0.0, 0.25, 0.0]), (v(0, 0, 1), [0.0, 0.0, 0.2])]
        {
            let mut world = weightless([shape.clone().dynamic().mass(n(10)).inertia(v(2, 4, 5))]);
            world.apply(&lockjoint_sim::Edit::AngularImpulse(IT, blow)).unwrap();
            near_vector(world.after(10).spin, spin, 1e-4, "spin");
        }
    }
}

#[test]
fn a_hollow_ball_rolls_down_a_slope_at_three_fifths_of_a_slide() {
    let shell = ball(0.5).mass(n(6)).inertia(v(1, 1, 1)).at(v(0, 0.5, 0));
    for (how, mut world) in both_solvers(world_with(at_rate(60).gravity(v(2, -G, 0)), [shell, ground()])) {
        near(world.after(60).velocity.x, 1.2, 0.005, how);
    }
}

#[test]
fn a_cube_with_the_least_or_most_inertia_comes_to_rest_on_a_face() {
    for moment in [0.0101, 0.1, 30.0] {
        let die = cube(1).mass(n(6)).inertia(v(moment, moment, moment)).at(v(0, 1.5, 0)).rotated(turn(20, 0, 30));
        let path = world([die, ground()]).track(1200);
        near(path[1199].position.y, 0.5, 0.004, &format!("height with {moment}"));
        at_most(highest(&path, |it| it.position.y), 1.5, "height");
        assert!(path[1199].asleep, "{moment}");
    }
}

#[test]
fn a_hammer_has_the_mass_centre_and_period_of_its_parts() {
    let part = |y, material| (Shape::sphere(n(0.1)), Pose::new(v(0, y, 0), Quat::IDENTITY), material);
    let shape = Shape::compound_with_materials([
        part(-0.5, Material::default()),
        part(-1.0, Material::default().density(n(6000))),
    ]);
    let hammer = Object::new(shape.unwrap()).density(n(2000)).joint(Joint::hinge().axis(v(0, 0, 1)));
    let hanging = world([hammer.clone()]);
    near(hanging.object(IT).unwrap().mass().to_f64(), 8.0 * TAU * 2.0 / 3.0, 1e-4, "mass");
    near(hanging.object(IT).unwrap().centre_of_mass().y.to_f64(), -0.875, 1e-6, "centre");
    let path = sleepless([hammer.rotated(turn(0, 0, 3))]).track(500);
    near(period(&path, |it| it.spin.z), TAU * ((0.25 * 0.25 + 0.75 + 0.004) / (G * 0.875)).sqrt(), 0.005, "period");
}

#[test]
fn moving_the_centre_of_a_sleeping_crate_past_its_edge_tips_it() {
    let mut world = world([cube(1).at(v(0, 0.5, 0)), ground()]);
    assert!(world.after(60).asleep);
    world.set(IT, Property::CentreOfMass(Some(v(0.7, 0, 0)))).unwrap();
    at_most(world.after(20).spin.z, -0.1, "spin");
}

#[test]
fn what_no_solver_could_follow_is_refused() {
    for (wrong, key) in [
        (cube(1).centre_of_mass(v(9, 0, 0)), "centre_of_mass"),
        (cube(1).inertia(v(100, 0, 100)), "inertia"),
        (cube(1).inertia(v(100, -5, 100)), "inertia"),
        (cube(1).inertia(v(100, 2e9, 100)), "inertia"),
        (cube(1).one_way(v(0, 0, 0)), "one_way"),
    ] {
        assert!(World::new().spawn(wrong).unwrap_err().to_string().contains(key), "{key}");
    }
}
