//! Balls that follow curved walls, rollers, tops and flippers: contacts that turn within a step.

use std::f64::consts::{PI, TAU};

use lockjoint_sim::{Joint, Motor, Object, Pose, Settings, Shape};

use crate::solids::cylinder;
use crate::support::*;

fn smooth(object: Object) -> Object {
    object.friction(n(0))
}

/// The inside of a ring about Y with this many flat sides, whose corners are at `radius`: as a mesh, and as boxes.
fn rings(sides: u32, radius: f64) -> [Vec<Object>; 2] {
    let angle = |side: f64| TAU * side / f64::from(sides);
    let corner = |side: u32, y: f64| v(radius * angle(side.into()).cos(), y, radius * angle(side.into()).sin());
    let corners = (0..sides).flat_map(|side| [corner(side, -1.0), corner(side, 1.0)]);
    let faces = (0..sides).map(|side| [2 * side, 2 * ((side + 1) % sides)]);
    let faces = faces.flat_map(|[a, b]| [[a, b, a + 1], [a + 1, b, b + 1]]);
    let mesh = Shape::mesh(corners.collect::<Vec<_>>(), faces.collect::<Vec<_>>()).unwrap();
    let boxes = (0..sides).map(|side| {
        let (middle, out) = (angle(f64::from(side) + 0.5), radius * angle(0.5).cos() + 0.025);
        let wall = block(0.05, 2, 2.1 * radius * angle(0.5).sin()).rotated(turn(0, -middle.to_degrees(), 0));
        smooth(wall.at(v(out * middle.cos(), 0, out * middle.sin())))
    });
    [vec![smooth(Object::new(mesh))], boxes.collect()]
}

#[test]
fn a_ball_that_follows_a_ring_stays_inside_and_loses_what_each_corner_takes() {
    for (sides, ring, radius, speed) in
        [(32, 0.25, 0.0135, 5.0), (64, 1.0, 0.0135, 10.0), (64, 5.0, 0.1, 40.0), (48, 5.0, 0.3, 60.0)]
    {
        for (walls, rate) in rings(sides, ring).into_iter().flat_map(|it| [(it.clone(), 60), (it, 144)]) {
            let (half, what) = (PI / f64::from(sides), format!("{speed} m/s in {} pieces at {rate} Hz", walls.len()));
            let inner = ring * half.cos() - radius;
            let it = smooth(ball(radius)).at(v(inner * half.cos(), 0, inner * half.sin()));
            let it = it.velocity(v(-speed * half.sin(), 0, speed * half.cos()));
            let settings = Settings::default().tick_rate(rate).gravity(v(0, 0, 0));
            let path = world_with(settings, [it].into_iter().chain(walls))
                .track((3.0 * ring / speed * f64::from(rate)) as u32);
            at_most(highest(&path, |it| it.position.length()), inner / half.cos() + radius / 8.0, &what);
            let end = &path[path.len() - 1];
            let corners = (end.position.z.atan2(end.position.x).rem_euclid(TAU) / (2.0 * half)).floor();
            near(end.velocity.length() / speed, (2.0 * half).cos().powf(corners), 0.04, &what);
        }
    }
}

#[test]
fn a_plank_on_rollers_keeps_its_speed() {
    for roller in [cylinder(0.1, 1.0), capsule(0.1, 1)] {
        for speed in [0.0, 0.02] {
            let plank = block(2, 0.1, 1).dynamic().at(v(0.2, 0.25, 0)).velocity(v(speed, 0, 0));
            let rollers = [-0.5, 0.5].map(|x| {
                let roller = roller.clone().at(v(x, 0.1, 0)).rotated(turn(90, 0, 0)).velocity(v(speed / 2.0, 0, 0));
                roller.angular_velocity(v(0, 0, -(speed / 0.2_f64).to_degrees()))
            });
            let end = sleepless([plank].into_iter().chain(rollers).chain([ground()])).after(480);
            near(end.velocity.x, speed, 0.004, "speed");
        }
    }
}

#[test]
fn a_fast_top_stays_up() {
    let parts = [Shape::cylinder(n(0.03), n(0.006)), Shape::capsule(n(0.002), n(0.04))];
    let top = Shape::compound(parts.map(|part| (part, Pose::new(v(0, 0.02, 0), turn(0, 0, 0))))).unwrap();
    for rate in [60, 240] {
        let tilt = turn(0, 0, 5);
        let it = Object::new(top.clone()).dynamic().rotated(tilt).angular_velocity(tilt.rotate(v(0, 9000, 0)));
        let path = world_with(Settings::default().tick_rate(rate), [it, smooth(ground())]).track(2 * rate);
        at_most(highest(&path, |it| (it.rotation * glam::DVec3::Y).y.acos().to_degrees()), 6.5, "degrees of tilt");
    }
}

#[test]
fn a_flipper_that_starts_from_rest_sends_a_ball_off_its_face_as_that_stands_when_they_meet() {
    for (spin, height, rate) in [(1000.0, 0.025, 60), (2000.0, 0.03, 60), (2000.0, 0.02, 240)] {
        let it = smooth(ball(0.0135)).mass(n(0.08)).restitution(n(0.5)).at(v(0.03, height, 0));
        let hinge = Joint::hinge().axis(v(0, 0, 1)).motor(Motor::speed(n(spin)));
        let objects = [it, block(0.08, 0.01, 0.02).mass(n(0.1)).joint(hinge)];
        let end = world_with(Settings::default().tick_rate(rate).gravity(v(0, 0, 0)), objects).after(1);
        // The face is 18.5 mm from the ball's centre when they meet.
        let distance = f64::hypot(0.03, height);
        let (angle, arm) =
            (height.atan2(0.03) - (0.0185 / distance).asin(), (distance.powi(2) - 0.0185_f64.powi(2)).sqrt());
        let speed = 1.5 * arm * f64::to_radians(spin);
        near_vector(end.velocity, [-speed * angle.sin(), speed * angle.cos(), 0.0], speed / 25.0, "velocity");
    }
}

#[test]
fn a_ball_too_small_to_roll_at_its_speed_is_not_braked_to_one_that_it_can() {
    // It slides until it spins at the cap, at which its surface moves at 4.71 m/s. That takes 2/5 as much of its speed.
    let end = world([ball(0.0135).at(v(-50, 0.0135, 0)).velocity(v(10, 0, 0)), ground()]).after(300);
    near(end.velocity.x, 10.0 - 0.4 * 4.71, 0.1, "speed");
    let backspun = ball(0.0135).at(v(0, 0.0135, 0)).velocity(v(5, 0, 0)).angular_velocity(v(0, 0, 20_000));
    near(
        world([backspun, ground()]).after(120).velocity.x,
        (5.0 * 5.0 - 2.0 * 4.71) / 7.0,
        0.05,
        "speed after backspin",
    );
}
