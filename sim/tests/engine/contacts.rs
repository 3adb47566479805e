//! Friction, bounce and stacking at everyday sizes.

use glam::DVec3;
use lockjoint_sim::{Object, Settings, Vec3};

use crate::support::*;

/// The body after 2 s on a slope that falls toward `bearing`, and its speed down that slope.
fn on_a_slope(object: Object, degrees: f64, bearing: f64) -> (Body, f64) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let down = DVec3::new(bearing.to_radians().cos(), 0.0, bearing.to_radians().sin());
    let settings = Settings::default().gravity(v(G * sin * down.x, -G * cos, G * sin * down.z));
    let end = world_with(settings, [object.at(v(0, 0.5, 0)), ground()]).after(120);
    (end, end.velocity.dot(down))
}

#[test]
fn friction_holds_slides_and_rolls_by_the_book_in_any_direction() {
    for bearing in [0.0, 45.0, 110.0] {
        let held = on_a_slope(cube(1), 20.0, bearing).0.position;
        at_most(held.x.hypot(held.z), 0.002, "creep on 20°");
        let (sin, cos) = 35_f64.to_radians().sin_cos();
        near(on_a_slope(cube(1), 35.0, bearing).1, 2.0 * G * (sin - 0.5 * cos), 0.07, "sliding speed");
        let rolling = 2.0 * G * 20_f64.to_radians().sin() * 5.0 / 7.0;
        near(on_a_slope(ball(0.5), 20.0, bearing).1, rolling, 0.05, "rolling speed");
    }
}

#[test]
fn friction_is_the_geometric_mean_of_the_pair() {
    for (own, floor) in [(0.0, 1.0), (0.8, 0.05), (0.1, 0.9)] {
        let slider = cube(1).at(v(0, 0.5, 0)).velocity(v(8, 0, 0)).friction(n(own));
        let end = world([slider, ground().friction(n(floor))]).after(60);
        near(end.velocity.x, 8.0 - G * f64::sqrt(own * floor), 0.03, "speed after 1 s");
    }
}

#[test]
fn friction_over_eight_holds_and_slides_by_the_book() {
    // A heavy load on a light sheet needs the direct solver.
    for (friction, loaded) in [(9.0, false), (30.0, false), (300.0, false), (12.0, true), (30.0, true)] {
        let speed = |pull: f64| {
            // It is pulled along the floor at this many times its weight. Being flat and wide, it does not tip.
            let plate = |y: f64| block(40, 0.02, 40).dynamic().at(v(0, y, 0)).friction(n(friction)).can_sleep(false);
            let load = loaded.then(|| plate(0.03).mass(n(1e5)).friction(n(10_000)));
            let objects = [plate(0.01).mass(n(10)), block(2000, 1, 2000).at(v(0, -0.5, 0)).friction(n(friction))];
            let mut world = world_with(Settings::default().gravity(v(0, -1, 0)), objects.into_iter().chain(load));
            world.run(30).apply(&lockjoint_sim::Edit::Settings(Settings::default().gravity(v(pull, -1, 0)))).unwrap();
            world.after(30).velocity.x
        };
        at_most(speed(0.9 * friction).abs(), 0.01, "creep");
        near(speed(1.2 * friction), 0.1 * friction, 0.01 * friction, "sliding speed");
    }
}

#[test]
fn the_greatest_friction_lets_a_heap_come_to_rest() {
    let grippy = |object: Object| object.friction(n(10_000));
    let mut world = world(crate::scenes::heap(20).chain([cube(2).mass(n(1e6)).at(v(0, 9, 0)), ground()]).map(grippy));
    for object in world.run(600).objects() {
        at_most(real(object.velocity()).length(), 3, "speed");
        at_most(real(object.position()).length(), 40, "distance");
    }
}

#[test]
fn a_skidding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let end = world([ball(0.5).at(v(0, 0.5, 0)).velocity(v(7, 0, 0)), ground()]).after(120);
    near(end.velocity.x, 5, 0.03, "speed");
    near(end.spin.z, -10, 0.1, "spin");
}

#[test]
fn a_box_spinning_on_the_ground_is_stopped_by_friction() {
    let path = world([cube(1).at(v(0, 0.5, 0)).angular_velocity(v(0, 360, 0)), ground()]).track(60);
    // Friction acts at a mean radius between a uniform square's 0.383 m and the corners' 0.707 m.
    let slowing = |radius: f64| 0.5 * G * radius * 6.0 / 6.0;
    let lost = std::f64::consts::TAU - path[9].spin.y;
    assert!((slowing(0.37)..slowing(0.72)).contains(&lost), "lost {lost} rad/s in a sixth of a second");
    at_most(path[59].spin.length(), 1e-3, "spin after 1 s");
}

#[test]
fn a_ball_bounces_to_the_square_of_the_greater_restitution() {
    for (own, floor) in [(0.7, 0.0), (0.3, 0.7)] {
        let path = world([ball(0.25).at(v(0, 4.25, 0)).restitution(n(own)), ground().restitution(n(floor))]).track(130);
        near(highest(&path[65..], |ball| ball.position.y - 0.25), 4.0 * 0.49, 0.12, "first bounce");
    }
}

#[test]
fn a_perfect_bounce_gains_no_height_and_a_dead_one_none_at_all() {
    let path = world([ball(0.25).at(v(0, 2.25, 0)).restitution(n(1)), ground()]).track(1200);
    near(highest(&path[1100..], |ball| ball.position.y), 2.0, 0.3, "height after 15 bounces");
    let path = world([cube(0.5).at(v(0, 4.25, 0)), ground()]).track(120);
    near(highest(&path[56..], |cube| cube.position.y), 0.25, 0.005, "height after landing");
}

#[test]
fn a_collision_keeps_momentum() {
    let mut world =
        weightless([cube(1).mass(n(3)).velocity(v(4, 0, 0)), capsule(0.3, 2).mass(n(1)).at(v(3, 0.7, 0.2))]);
    let (a, b) = (world.after(120), world.body(OTHER));
    assert!(b.velocity.x > 1.0, "they never met");
    near_vector(3.0 * a.velocity + b.velocity, [12.0, 0.0, 0.0], 0.002, "momentum");
}

#[test]
fn twenty_boxes_stand_for_a_minute() {
    let top = sleepless((0..20).rev().map(|i| cube(1).at(v(0, 0.5 + f64::from(i), 0))).chain([ground()])).after(3600);
    at_most(top.position.x.hypot(top.position.z), 0.05, "sideways drift");
    near(top.position.y, 19.5, 0.15, "height of the top box");
}

#[test]
fn a_pyramid_stands_and_falls_asleep() {
    let mut world = world(crate::scenes::pyramid(20));
    near(world.after(600).position.y, 19.5, 0.1, "height of the top box");
    assert!(world.objects().take(210).all(|cube| cube.is_asleep()), "still awake after 10 s");
}

#[test]
fn a_box_over_an_edge_tips_only_if_its_centre_is_past_it() {
    let height = |x: f64| world([cube(1).at(v(200.0 + x, 0.5, 0)), ground()]).after(180).position.y;
    near(height(-0.03), 0.5, 0.005, "height just inside the edge");
    at_most(height(0.03), -2, "height just past the edge");
}

#[test]
fn overlapping_bodies_are_eased_apart() {
    let path = world([cube(1).at(v(0, 0.1, 0)), ground()]).track(120);
    at_most(highest(&path, |cube| cube.position.y), 0.52, "greatest height");
    near(path[119].position.y, 0.5, 0.005, "resting height");
}

#[test]
fn a_kinematic_platform_carries_and_lifts_its_load() {
    let platform = block(8, 1, 8).kinematic().at(v(0, -0.5, 0)).velocity(v(1, 0.5, 0));
    let mut world = world([cube(1).at(v(0, 0.5, 0)), platform]);
    let load = world.after(240);
    near_vector(load.velocity, [1.0, 0.5, 0.0], 1e-3, "velocity");
    near(load.position.y, 2.5, 0.005, "height");
    assert_eq!(world.object(OTHER).unwrap().velocity(), v(1, 0.5, 0));
}

#[test]
fn layers_and_masks_must_both_agree() {
    let lands =
        |object: Object| world([object.at(Vec3::Y), ground().layers(0b01).mask(0b10)]).after(60).position.y > 0.0;
    assert!(lands(cube(1).layers(0b110).mask(0b101)));
    assert!(!lands(cube(1).layers(0b001)));
    assert!(!lands(cube(1).layers(0b010).mask(0b110)));
    assert!(!lands(cube(1).layers(0b010).collide(false)));
}

#[test]
fn a_ball_is_stopped_at_whatever_moment_of_the_tick_it_strikes() {
    for gap in (0..20).map(|twentieths| f64::from(twentieths) / 20.0) {
        let end = weightless([ball(0.3).at(v(-0.35 - gap, 0, 0)).velocity(v(60, 0, 0)), block(0.1, 9, 9)]).after(3);
        near(end.position.x, -0.35, 0.005, &format!("position from {gap} m"));
    }
}

#[test]
fn a_fast_tumbling_body_does_not_fall_through_a_thin_floor() {
    let mut rng = lockjoint_sim::Rng::new(4);
    for case in 0..60 {
        let [tilt, spin] = [180, 1500].map(|most| Vec3::ZERO.map(|_| rng.between(n(-most), n(most))));
        let shape = [cube(0.2), block(1, 0.05, 0.3).dynamic(), capsule(0.05, 1)][case % 3].clone();
        let thrown = shape.at(v(0, 3, 0)).rotated(lockjoint_sim::Quat::from_euler(tilt)).angular_velocity(spin);
        let path = world([thrown.velocity(-Vec3::Y * rng.between(n(5), n(60))), block(400, 0.05, 400)]).track(90);
        at_most(highest(&path, |body| -body.position.y), 0, &format!("depth in case {case}"));
    }
}

#[test]
fn ten_boxes_stand_and_sleep_at_any_size_and_tick_rate() {
    for (rate, width, height) in
        [(20, 1.0, 1.0), (240, 1.0, 1.0), (60, 0.05, 0.05), (60, 0.02, 0.01), (60, 0.3, 0.005), (60, 30.0, 30.0)]
    {
        let stack = (0..10).rev().map(|i| {
            block(width, height, width).dynamic().rotated(turn(0, i * 7, 0)).at(v(0, (0.5 + f64::from(i)) * height, 0))
        });
        let top = world_with(Settings::default().tick_rate(rate), stack.chain([ground()])).after(rate * 10);
        let what = format!("the top of {width} by {height} m at {rate} Hz");
        near_vector(top.position, [0.0, 9.5 * height, 0.0], (height / 2.0).min(0.05), &what);
        assert!(top.asleep, "{what}");
    }
}

#[test]
fn a_ball_and_a_log_keep_rolling() {
    for round in [ball(0.25), capsule(0.25, 2).rotated(turn(90, 0, 0))] {
        let rolling = round.at(v(-100, 0.25, 0)).velocity(v(10, 0, 0)).angular_velocity(v(0, 0, -40_f64.to_degrees()));
        let path = world([rolling, ground()]).track(600);
        near_vector(path[599].velocity, [10.0, 0.0, 0.0], 0.1, "velocity after 10 s");
        at_most(highest(&path, |body| (body.position.y - 0.25).abs()), 0.003, "hop");
    }
}
