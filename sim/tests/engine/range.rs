//! The solver's narrow integers against closed forms, from the smallest and lightest body to the largest and heaviest.

use glam::DVec3;
use lockjoint_sim::{Joint, Motor, Object, Settings, Vec3};

use crate::support::*;

/// Each corner of the stated range, and its middle: a size in metres and a mass in kilograms.
const BODIES: [(f64, f64); 5] = [(1.0, 10.0), (0.01, 1e-4), (0.01, 1e9), (100.0, 1e-4), (100.0, 1e9)];

fn plain() -> Object {
    block(20_000, 200, 20_000).at(v(0, -100, 0))
}

#[test]
fn any_box_rests_on_the_ground_and_slides_by_the_book() {
    for (size, mass) in BODIES {
        let what = format!("{size} m and {mass} kg");
        let path =
            sleepless([cube(size).mass(n(mass)).at(v(0, size / 2.0, 0)).velocity(v(3, 0, 4)), plain()]).track(180);
        near(path[29].velocity.length(), 5.0 - 0.5 * G * 0.5, 0.03, &format!("speed at {what}"));
        let stop = 25.0 / (2.0 * 0.5 * G);
        near_vector(path[179].position.with_y(0.0), [0.6 * stop, 0.0, 0.8 * stop], 0.05, &format!("stop at {what}"));
        near(path[179].position.y, size / 2.0, 0.001, &format!("height at {what}"));
        at_most(path[179].velocity.length(), 1e-4, &format!("speed at rest at {what}"));
    }
}

#[test]
fn any_ball_rolls_by_the_book() {
    for (size, mass) in BODIES {
        let ball = ball(size / 2.0).mass(n(mass)).at(v(0, size / 2.0, 0));
        let end = world_with(Settings::default().gravity(v(0.7, -9, 0)), [ball, plain()]).after(120);
        near(end.velocity.x, 2.0 * 0.7 * 5.0 / 7.0, 0.01, &format!("speed at {size} m and {mass} kg"));
    }
}

#[test]
fn a_head_on_collision_follows_the_closed_form_at_any_ratio_of_masses_and_any_speed() {
    for (size, a) in BODIES {
        for (b, speed, bounce) in
            [(1e-4, 2.0, 0.0), (10.0, 2.0, 1.0), (1e9, 30.0, 0.5), (a, 390.0, 0.0), (a, 390.0, 1.0)]
        {
            let (a, b) = (n(a).to_f64(), n(b).to_f64());
            let ball = |mass: f64| ball(size / 2.0).mass(n(mass)).restitution(n(bounce));
            let mut world = weightless([ball(a).velocity(v(speed, 0, 0)), ball(b).at(v(size + 0.1, 0, 0))]);
            let exchanged = (1.0 + bounce) * speed / (a + b);
            let what = format!("{size} m, {a} kg into {b} kg at {speed} m/s, restitution {bounce}");
            near_vector(world.after(20).velocity, [speed - exchanged * b, 0.0, 0.0], speed * 2e-3, &what);
            near_vector(world.body(OTHER).velocity, [exchanged * a, 0.0, 0.0], speed * 2e-3, &what);
        }
    }
}

#[test]
fn a_blow_off_centre_follows_the_impulse_formula_at_any_size_and_mass() {
    for (size, mass) in BODIES {
        let (lever, slick) = (0.3 * size, |object: Object| object.mass(n(mass)).friction(n(0)).restitution(n(1)));
        let speed = (size / 2.0).max(1.5);
        let striker = ball(size / 2.0).at(v(-size, lever, 0)).velocity(v(speed, 0, 0));
        let struck = weightless([slick(cube(size)), slick(striker)]).after(1);
        // The impulse per unit mass is (1 + e) v / (1 + 1 + lever² / k²), and a cube's k² is size² / 6.
        let impulse = 2.0 * speed / (2.0 + 0.09 * 6.0);
        let what = format!("{size} m and {mass} kg");
        near_vector(struck.velocity, [impulse, 0.0, 0.0], impulse * 0.02, &what);
        near_vector(struck.spin * size, [0.0, 0.0, -impulse * 0.3 * 6.0], impulse * 0.04, &what);
    }
}

#[test]
fn a_box_holds_a_hundred_times_its_mass_at_any_scale() {
    for (size, mass) in [(1.0, 10.0), (0.1, 1e-4), (100.0, 1e7)] {
        let stacked = |level: f64, mass: f64| cube(size).mass(n(mass)).at(v(0, size * level, 0));
        let top = sleepless([stacked(1.5, mass * 100.0), stacked(0.5, mass), plain()]).after(600);
        near_vector(top.position, [0.0, 1.5 * size, 0.0], 0.01, &format!("the load at {size} m"));
        at_most(top.velocity.length(), 0.01, &format!("its speed at {size} m"));
    }
}

#[test]
fn a_crushing_ratio_of_masses_sags_but_does_not_explode() {
    let mut world = sleepless([cube(1).mass(n(1e9)).at(v(0, 1.5, 0)), cube(1).mass(n(1e-4)).at(v(0, 0.5, 0)), plain()]);
    let path = world.track(300);
    at_most(highest(&path, |load| load.position.y), 1.51, "greatest height");
    at_most(highest(&path, |load| -load.position.y), -0.4, "greatest depth");
    at_most(world.body(OTHER).velocity.length(), 10, "speed of the crushed box");
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_wall() {
    for bullet in [ball(0.005), cube(0.02), capsule(0.01, 0.1)] {
        for distance in [3.0, 10.0, 17.7] {
            let shot = bullet.clone().at(v(-distance, 0, 0)).velocity(v(400, 0, 0));
            let path = weightless([shot, block(0.02, 10, 10)]).track(10);
            at_most(highest(&path, |bullet| bullet.position.x), 0, &format!("{:?} from {distance} m", bullet.shape));
        }
    }
}

#[test]
fn a_fast_ball_that_misses_a_post_is_not_deflected() {
    for speed in [10.0, 50.0, 400.0] {
        let end = weightless([ball(0.1).at(v(-3.3, 0, 0.8)).velocity(v(speed, 0, 0)), block(1, 1, 1)]).after(40);
        near_vector(end.velocity, [speed, 0.0, 0.0], 1e-6, "velocity");
    }
}

#[test]
fn a_motor_reaches_its_target_at_any_mass_and_lever() {
    for (size, mass) in BODIES {
        for lever in [0.0, size / 2.0, 20.0] {
            let hinge = Joint::hinge().axis(Vec3::Z).anchor(v(-lever, 0, 0)).motor(Motor::target(n(40)));
            let path = world([cube(size).mass(n(mass)).joint(hinge)]).track(120);
            let what = format!("{size} m and {mass} kg on {lever} m");
            near(path[119].joint(), 40, 0.5, &what);
            at_most(highest(&path, Body::joint), 40.5, &what);
            at_most(path[119].point(-lever, 0.0, 0.0).distance(DVec3::X * -lever), 0.003, &what);
        }
        let path = world([cube(size).mass(n(mass)).joint(Joint::slider().motor(Motor::target(n(3))))]).track(120);
        near(path[119].joint(), 3, 0.005, "offset of a lift");
        at_most(highest(&path, Body::joint), 3.005, "overshoot of a lift");
    }
}

#[test]
fn runaway_speeds_and_positions_saturate() {
    let mut world = weightless([ball(0.005).mass(n(1e-4)).at(v(999_999_900, 0, 0))]);
    for _ in 0..60 {
        world.apply_force(IT, v(2e9, 0, 0)).unwrap();
        world.apply_torque(IT, v(0, 2e9, 0)).unwrap();
        let ball = world.after(1);
        assert!((0.0..=400.001).contains(&ball.velocity.x) && (1.0..=349.1).contains(&ball.spin.y), "{ball:?}");
    }
    assert_eq!(world.body(IT).position.x, 1e9);
}
