//! Moving shapes: speed, skins, grazes and seams.

use lockjoint_sim::{Fx, Object, Shape, Vec3, World};

use crate::model::*;
use crate::support::*;

fn movers() -> [Shape; 4] {
    [Shape::sphere(n(0.5)), Shape::capsule(n(0.3), n(1)), Shape::cuboid(v(1, 1, 1)), Shape::cylinder(n(0.4), n(1))]
}

fn terrain(height: impl Fn(usize) -> Fx) -> [World; 2] {
    let (vertices, triangles) = grid(21, Fx::ONE, &height);
    let shapes = [Shape::mesh(vertices, triangles).unwrap(), field(21, Fx::ONE, (0..441).map(height).collect())];
    shapes.map(|shape| world([Object::new(shape)]))
}

#[test]
fn a_5_mm_ball_at_400_m_a_second_never_passes_through_a_mesh() {
    let (mut dice, ball) = (Dice::new(1), Shape::sphere(n(0.0025)));
    let heights: Vec<_> = (0..441).map(|_| dice.number(-0.1, 0.1) * dice.0.below(2) as i32).collect();
    for world in terrain(|at| heights[at]) {
        for case in 0..3000 {
            // Through faces, edges and corners, from both sides, in the longest tick.
            let mut aim = dice.vector(7.0);
            (0..case % 3).for_each(|axis| {
                aim[axis * 2] = aim[axis * 2].round() + dice.number(-0.003, 0.003) * (case as i32 % 5 / 2)
            });
            let ground = world.cast_ray(Vec3 { y: n(1), ..aim }, -Vec3::Y, n(2), ANY).unwrap().point;
            let travel = (dice.vector(0.6) - Vec3::Y).normalize().unwrap() * [20, -20][case % 2];
            let start = ground - travel * dice.number(0.01, 0.99);
            let hit = world.cast_shape(&ball, at(start), travel, n(20), ANY).expect("it tunnelled");
            let swept = world.sweep_shape(&ball, at(start), travel, Fx::ZERO, ANY);
            assert_eq!(swept, (case % 2 == 0).then_some(hit), "case {case}: a sweep meets only the front");
            let stop = start + travel / 20 * hit.distance;
            assert!(hit.distance < (ground - start).length(), "case {case}");
            near(world.closest_point(stop, n(1), ANY).unwrap().distance.to_f64(), 0.0025, 1e-4, "its height");
        }
    }
}

#[test]
fn a_sweep_stops_a_skin_short_and_then_may_slide_or_leave_but_not_press_on() {
    let [mesh, field] = terrain(|_| Fx::ZERO);
    for (world, shape) in
        [&mesh, &field, &world([ground()])].into_iter().flat_map(|world| movers().map(|shape| (world, shape)))
    {
        let sweep = |y: f64, travel| world.sweep_shape(&shape, at(v(0.3, y, 0.1)), travel, n(0.01), ANY);
        let hit = sweep(3.5, v(4, -3, 0)).unwrap();
        near(hit.distance.to_f64(), 2.99 * 5.0 / 3.0, 1e-5, "the distance");
        near_vector(real(hit.normal), [0.0, 1.0, 0.0], 1e-3, "the normal");
        for y in [0.51, 0.505, 0.5, 0.496] {
            assert_eq!(
                [v(7, 0, 3), v(0, 0, -5), v(1, 1, 0), Vec3::ZERO].map(|travel| sweep(y, travel)),
                [None; 4],
                "{shape:?} at {y}"
            );
            let pressed = sweep(y, v(1, -0.01, 0)).unwrap();
            near(pressed.distance.to_f64(), 0, 1e-4, "pressing on");
            near_vector(real(pressed.normal), [0.0, 1.0, 0.0], 1e-3, "the normal");
        }
    }
}

#[test]
fn a_shape_glides_over_flush_tiles() {
    let world = world((0..8).map(|x| block(1, 1, 4).at(v(x, -0.5, 0))));
    for shape in movers() {
        assert_eq!(world.sweep_shape(&shape, at(v(0, 0.51, 0)), v(7, 0, 1), n(0.01), ANY), None, "{shape:?}");
    }
}

#[test]
fn a_shape_that_slides_along_a_mesh_floor_meets_the_ramp_in_the_same_mesh() {
    for world in terrain(|at| n((at as i32 % 21 - 13).max(0) * 2)) {
        for (shape, y) in movers().iter().flat_map(|shape| [0.51, 0.498].map(|y| (shape, y))) {
            let hit = world.sweep_shape(shape, at(v(-4, y, 0.2)), v(9, 0, 0), n(0.01), ANY).unwrap();
            near_vector(real(hit.normal), [-0.8_f64.sqrt(), 0.2_f64.sqrt(), 0.0], 2e-3, &format!("{shape:?} at {y}"));
            assert!((6.4..6.9).contains(&hit.distance.to_f64()), "{shape:?}: {hit:?}");
        }
    }
}

#[test]
fn a_shape_slides_off_the_top_of_a_mesh_cliff() {
    for world in terrain(|at| n((at as i32 % 21 - 10).max(0) * -9)) {
        for (shape, y) in movers().iter().flat_map(|shape| [0.51, 0.502].map(|y| (shape, y))) {
            assert_eq!(world.sweep_shape(shape, at(v(-3, y, 0.2)), v(9, 0, 1), n(0.01), ANY), None, "{shape:?} at {y}");
        }
    }
}

#[test]
fn a_cast_is_stopped_by_what_it_starts_in_but_not_by_what_it_leaves() {
    let world = world([ground()]);
    for shape in movers() {
        let cast = |y: f64, direction| {
            world
                .cast_shape(&shape, at(v(0, y, 0)), direction, n(2), ANY)
                .map(|hit| (hit.distance.to_f64() < 1e-6, hit.inside))
        };
        assert_eq!([Vec3::Y, Vec3::ZERO].map(|direction| cast(0.4, direction)), [Some((true, true)); 2]);
        assert_eq!(
            [Vec3::Y, Vec3::X, -Vec3::Y].map(|direction| cast(0.5, direction)),
            [None, None, Some((true, false))]
        );
        assert_eq!([0.5, 0.499].map(|y| world.overlaps(&shape, at(v(0, y, 0)), ANY).len()), [0, 1]);
    }
}

#[test]
fn a_shape_that_is_swept_and_slid_over_rough_ground_keeps_its_distance() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let roughness = [0.001, 0.05, 0.5, 2.0][seed as usize % 4];
        let heights: Vec<_> = (0..441).map(|_| dice.number(0.0, roughness) * dice.0.below(2) as i32).collect();
        let (world, mover) = (&terrain(|at| heights[at])[seed as usize / 20], dice.model(seed % 5, 0.0));
        let (mut pose, mut stops) = (lockjoint_sim::Pose { position: v(0, 4, 0), ..mover.pose }, 0);
        for tick in 0..60 {
            let mut travel = dice.vector(0.8) - pose.position / 4 - Vec3::Y;
            for _ in 0..3 {
                let Some(hit) = world.sweep_shape(&mover.shape, pose, travel, n(0.01), ANY) else {
                    pose.position += travel;
                    break;
                };
                let gone = travel.normalize().unwrap() * hit.distance;
                (pose.position, travel, stops) = (pose.position + gone, travel - gone, stops + 1);
                travel -= hit.normal * hit.normal.dot(travel);
            }
            let below = world.cast_shape(&mover.shape, pose, -Vec3::Y, Fx::MAX, ANY);
            assert!(below.is_some_and(|hit| hit.distance > n(0.009)), "seed {seed}, tick {tick}: {below:?}");
        }
        assert!(stops > 30, "seed {seed}");
    }
}
