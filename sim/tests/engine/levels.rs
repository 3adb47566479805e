//! Cylinders, hulls and compounds, and bodies on meshes and heightfields.

use glam::DVec3;
use lockjoint_sim::{BodyKind, Fx, Object, Quat, Rng, Settings, Vec3, World};

use crate::solids::*;
use crate::support::*;

fn floors() -> [Object; 3] {
    [ground(), grid(40), terrain(40, |_, _| 0.0)]
}

/// Ten steps of 30 by 20 cm that go down from the origin along X, between two landings.
fn stairs() -> Object {
    let steps = (0..10).map(f64::from).flat_map(|step| [0.0, 1.0].map(|down| [0.3 * step, -0.2 * (step + down)]));
    extruded(&[[-4.0, 0.0]].into_iter().chain(steps).chain([[12.0, -2.0], [12.0, 2.0]]).collect::<Vec<_>>())
}

fn slope(degrees: f64) -> Settings {
    Settings::default().gravity(v(G * degrees.to_radians().sin(), -G * degrees.to_radians().cos(), 0))
}

fn bump(path: &[Body], height: f64) -> f64 {
    highest(path, |body| (body.position.y - height).abs())
}

fn dynamic_bodies(world: &World) -> Vec<Body> {
    world.objects().filter(|object| object.kind() == BodyKind::Dynamic).map(|object| world.body(object.id())).collect()
}

#[test]
fn every_shape_rests_on_every_floor() {
    for (place, floor) in floors().into_iter().enumerate() {
        for (kind, solid) in solids().into_iter().enumerate() {
            let end = world([solid.at(v(0.13, 1, 0.31)), floor.clone()]).after(200);
            near_vector(end.position, [0.13, 0.5, 0.31], 0.01, &format!("shape {kind} on floor {place}"));
            assert!(end.asleep, "shape {kind} never slept on floor {place}");
        }
    }
}

#[test]
fn nothing_trips_on_the_seams_of_a_flat_floor() {
    let tiles = compound((-10..10).map(|x| (block(2, 1, 8), v(2 * x + 1, -0.5, 0))));
    for (place, floor) in [grid(40), terrain(40, |_, _| 0.0), tiles].into_iter().enumerate() {
        for (kind, solid) in solids().into_iter().enumerate() {
            let slider = solid.at(v(-15, 0.5, 0.2)).velocity(v(10, 0, 1)).friction(Fx::ZERO);
            let path = world([slider, floor.clone()]).track(150);
            let what = format!("shape {kind} on floor {place}");
            at_most(bump(&path, 0.5), 0.002, &what);
            near_vector(path[149].velocity, [10.0, 0.0, 1.0], 0.02, &what);
        }
    }
}

#[test]
fn a_cylinder_rolls_by_the_book_on_every_floor() {
    for floor in floors() {
        let path =
            world_with(slope(15.0), [cylinder(0.5, 1.0).at(v(0, 0.5, 0)).rotated(turn(90, 0, 0)), floor]).track(120);
        near_vector(path[119].velocity, [2.0 * G * 15_f64.to_radians().sin() * 2.0 / 3.0, 0.0, 0.0], 0.02, "speed");
        at_most(bump(&path, 0.5), 0.001, "bump");
    }
}

#[test]
fn a_cylinder_stands_still_on_a_slope_and_topples_on_a_steep_one() {
    // It tips where the slope's tangent is its width over its height: 26.6°.
    let post = || cylinder(0.25, 1.0).at(v(0, 0.5, 0)).rotated(turn(0, 40, 0)).friction(n(2));
    for floor in floors() {
        let end = world_with(slope(22.0), [post(), floor.clone()]).after(300);
        near_vector(end.position, [0.0, 0.5, 0.0], 0.02, "place");
        at_most(world_with(slope(31.0), [post(), floor]).after(120).position.y, 0.3, "height when toppled");
    }
}

#[test]
fn a_dropped_coin_settles_flat() {
    for floor in floors() {
        let end = world([cylinder(0.3, 0.05).at(v(0, 0.5, 0)).rotated(turn(20, 0, 10)), floor]).after(400);
        near(end.position.y, 0.025, 0.001, "height");
        assert!(end.asleep);
    }
}

#[test]
fn stacks_of_hulls_and_cylinders_stand_and_sleep() {
    let kinds = [cube_hull(), cylinder(0.5, 1.0), prism(6, 0.6, 1.0), prism(64, 0.6, 1.0), cube(1)];
    for (stack, [first, second]) in [[0, 0], [1, 1], [2, 2], [3, 3], [1, 4], [0, 1], [1, 3]].into_iter().enumerate() {
        let storey = |level: i32| {
            let kind = kinds[if level % 2 == 0 { second } else { first }].clone();
            kind.at(v(0.02 * f64::from(level % 3), f64::from(level) + 0.5, 0)).rotated(turn(0, 17 * level, 0))
        };
        let top = world((0..6).rev().map(storey).chain([grid(8)])).after(240);
        near_vector(top.position, [0.04, 5.5, 0.0], 0.02, &format!("top of stack {stack}"));
        assert!(top.asleep, "stack {stack} never slept");
    }
}

#[test]
fn logs_lie_still_in_a_rack() {
    let log = |x: f64, y: f64| cylinder(0.25, 2.0).at(v(x, y, 0)).rotated(turn(90, 0, 0));
    let rack = extruded(&[[-0.5, 1.0], [-0.5, 0.0], [0.5, 0.0], [0.5, 1.0]]);
    let top = world([log(0.0, 0.7), log(-0.25, 0.25), log(0.25, 0.25), rack]).after(200);
    near_vector(top.position, [0.0, 0.25 + 0.25 * 3_f64.sqrt(), 0.0], 0.003, "top log");
    assert!(top.asleep);
}

#[test]
fn a_compound_turns_about_its_centre_of_mass() {
    let hammer = compound([(cube(1), v(1, 0, 0)), (cube(1), v(3, 0, 0))]).dynamic();
    let end = weightless([hammer.angular_velocity(v(0, 90, 0))]).after(120);
    near_vector(end.position, [4.0, 0.0, 0.0], 0.01, "origin after half a turn");
}

#[test]
fn a_table_bears_a_cup_that_holds_a_ball() {
    let legs = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
        .map(|(x, z)| (cylinder(0.04, 0.7), v(0.7 * f64::from(x), 0.35, 0.4 * f64::from(z))));
    let table = compound(legs.into_iter().chain([(block(1.6, 0.1, 1), v(0, 0.75, 0))])).dynamic();
    let walls = (0..8)
        .map(|side| turn(0, 45 * side, 0))
        .map(|way| (block(0.02, 0.2, 0.13).rotated(way), way.rotate(v(0.15, 0.12, 0))));
    let cup = compound(walls.chain([(cylinder(0.16, 0.02), v(0, 0.01, 0))])).dynamic();
    for floor in floors() {
        let marble = ball(0.06).at(v(0.3, 1.1, 0)).velocity(v(0.6, 0, 0.2)).angular_damping(n(3));
        let mut world = world([marble, cup.clone().at(v(0.3, 0.85, 0)), table.clone().at(v(0, 0.02, 0)), floor]);
        // Damping takes 6/7 of a rolling speed a second, so it may need 8.4 s to come down to 0.5 mm/s.
        let marble = world.after(540);
        near(marble.position.y, 0.88, 0.004, "the ball's height");
        at_most(marble.position.distance(world.body(OTHER).position), 0.125, "the ball's distance from the cup's foot");
        near_vector(world.body(id(3)).position, [0.0; 3], 0.005, "the table");
        assert!(marble.asleep);
    }
}

#[test]
fn a_ball_and_a_box_are_held_in_the_corner_of_a_mesh() {
    let (x, y, z) = (v(4, 0, 0), v(0, 4, 0), v(0, 0, 4));
    let room = quads([[z, x], [x, y], [y, z]].map(|[a, b]| [Vec3::ZERO, a, a + b, b]));
    for solid in [ball(0.5), cube(1), cube_hull(), cylinder(0.5, 1.0)] {
        let settings = Settings::default().gravity(v(-4, -8, -3));
        let end = world_with(settings, [solid.at(v(1, 0.6, 0.8)).friction(Fx::ZERO), room.clone()]).after(200);
        near_vector(end.position, [0.5; 3], 0.002, "place");
        assert!(end.asleep);
    }
}

#[test]
fn a_mesh_has_one_side() {
    let thrown = world([ball(0.5).at(v(0.2, -1, 0.3)).velocity(v(0, 7, 0)), grid(8)]).track(200);
    near(highest(&thrown, |body| body.position.y), 49.0 / (2.0 * G) - 1.0, 0.5, "top of the throw");
    near(thrown[199].position.y, 0.5, 0.002, "where it rests");
}

#[test]
fn stairs_catch_what_is_dropped_on_them() {
    let mut rng = Rng::new(2);
    let drop = |index: i32| {
        let solid = [cube(0.3), capsule(0.1, 0.4), cylinder(0.15, 0.2), rock(&mut rng)][index as usize % 4].clone();
        let place = Vec3::new(rng.between(n(0), n(3)), n(1 + index / 2), rng.between(n(-2), n(2)));
        solid.at(place).angular_damping(n(2))
    };
    let mut world = world((0..20).map(drop).chain([stairs()]));
    for _ in 0..800 {
        for body in dynamic_bodies(world.run(1)).iter().filter(|body| body.position.z.abs() < 3.5) {
            let tread = -0.2 * (body.position.x / 0.3).ceil().clamp(0.0, 10.0);
            at_most(tread + 0.04, body.position.y, "the stairs under a body");
        }
    }
    assert!(dynamic_bodies(&world).iter().filter(|body| body.asleep).count() >= 18);
}

#[test]
fn nothing_trips_as_it_slides_along_the_noses_of_stairs() {
    let angle = (0.2_f64 / 0.3).atan();
    let (down, out) = (DVec3::new(angle.cos(), -angle.sin(), 0.0), DVec3::new(angle.sin(), angle.cos(), 0.0));
    let (start, gravity) = (down * 1.3 + out * 0.1, out * -G);
    for plank in [block(0.2, 1.4, 0.6).dynamic(), cylinder(0.1, 1.4), capsule(0.1, 1.4)] {
        let plank = plank.at(v(start.x, start.y, -3)).rotated(turn(0, 0, 90.0 - angle.to_degrees()));
        let settings = Settings::default().gravity(v(gravity.x, gravity.y, 0));
        let end = world_with(settings, [plank.friction(Fx::ZERO).velocity(v(0, 0, 3)), stairs()]).after(120);
        near_vector(end.position, [start.x, start.y, 3.0], 0.01, "place");
    }
}

#[test]
fn a_plank_slides_down_the_noses_of_stairs_as_down_a_ramp() {
    let angle = (0.2_f64 / 0.3).atan();
    let (down, out) = (DVec3::new(angle.cos(), -angle.sin(), 0.0), DVec3::new(angle.sin(), angle.cos(), 0.0));
    // Its front starts just past a nose, and does not reach the next.
    let start = down * 0.76 + out * 0.1;
    for plank in [block(0.2, 1.4, 1.3).dynamic(), cylinder(0.1, 1.4)] {
        let plank = plank.at(v(start.x, start.y, 0)).rotated(turn(0, 0, 90.0 - angle.to_degrees()));
        let end = world([plank.friction(Fx::ZERO), stairs()]).after(15);
        near_vector(end.velocity, (down * G * angle.sin() / 4.0).into(), 0.02, "velocity");
    }
}

#[test]
fn a_step_stops_a_box_and_does_not_lift_it() {
    for solid in [cube(1), cube_hull(), cylinder(0.5, 1.0)] {
        let slider = solid.at(v(4, -1.5, 0.3)).friction(Fx::ZERO);
        let path = world_with(slope(-10.0), [slider, stairs()]).track(200);
        at_most(bump(&path, -1.5), 0.1, "bump");
        near_vector(path[199].position, [3.2, -1.5, 0.3], 0.01, "place");
    }
}

#[test]
fn a_ball_rolls_over_hills_without_gaining_energy_or_losing_much() {
    let hills = terrain(40, |x, z| 0.3 * (x * 0.4).cos() + 0.1 * (z * 0.5).cos());
    let path = world([ball(0.5).at(v(-15.7, 0.9, 0)).velocity(v(3, 0, 0.3)).friction(Fx::ZERO), hills]).track(400);
    let energy = |body: &Body| body.velocity.length_squared() / 2.0 + G * body.position.y;
    at_most(highest(&path, energy), energy(&path[0]) + 0.05, "energy");
    at_most(5.0, path[399].position.x, "distance");
}

#[test]
fn rocks_come_to_rest_on_bumpy_terrain() {
    let mut rng = Rng::new(5);
    let bumps = terrain(24, |x, z| 0.01 * (x * x + z * z) + rng.between(n(0), n(0.3)).to_f64());
    let toss = |index: i32| {
        let rotation = Quat::from_euler(Vec3::ZERO.map(|_| rng.between(n(0), n(360))));
        rock(&mut rng).at(v(index % 5 - 2, 2 + index / 15, index / 5 % 3 - 1)).rotated(rotation).angular_damping(n(0.5))
    };
    let mut world = world((0..30).map(toss).chain([bumps]));
    for body in dynamic_bodies(world.run(500)) {
        at_most(0.01 * body.position.with_y(0.0).length_squared() + 0.08, body.position.y, "the ground under a rock");
        assert!(body.asleep, "{body:?}");
    }
}
