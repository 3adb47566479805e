//! Restitution acts at the point and the time of impact, and passes along a row.

use glam::DVec3;
use lockjoint_sim::{Joint, Object, Settings, TouchKind, Vec3, World};

use crate::solids::*;
use crate::support::*;

const RATES: [u32; 4] = [20, 50, 60, 240];

fn elastic(object: Object) -> Object {
    object.restitution(n(1)).friction(n(0)).mass(n(1))
}

fn afloat(rate: u32, objects: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default().tick_rate(rate).gravity(Vec3::ZERO), objects)
}

#[test]
fn a_blow_runs_along_a_row_and_only_the_last_leaves() {
    let shapes = [ball(0.05), cube(0.1), capsule(0.05, 0.3), cylinder(0.05, 0.1), cube(0.1)];
    for (at, shape) in shapes.into_iter().enumerate() {
        for (gap, speed) in [(0.0, 0.2), (0.0, 3.0), (0.002, 3.0), (0.03, 0.5), (0.05, 15.0)] {
            let (rate, pitch) = (RATES[at % 4], 0.1 + gap);
            let row = (1..7).map(|i| elastic(shape.clone()).at(v(f64::from(i) * pitch, 0, 0)));
            let mut world = afloat(rate, [elastic(shape.clone()).at(v(-0.043, 0, 0))].into_iter().chain(row));
            // They are all asleep when the blow comes.
            world.run(rate).apply_impulse(IT, v(speed, 0, 0)).unwrap();
            let what = format!("shape {at}, gaps of {gap} m, {speed} m/s");
            world.run(rate);
            (1..7).for_each(|i| near_vector(world.body(id(i)).velocity, [0.0; 3], speed / 100.0, &what));
            // The blow crosses each body in no time.
            near(world.body(id(7)).position.x, speed - 0.043 + 0.6, 0.004 + speed / 500.0, &what);
        }
    }
}

#[test]
fn newtons_cradle_sends_off_as_many_balls_as_came() {
    for (gap, count, rate) in [(0.0, 1, 60), (0.001, 1, 20), (0.0, 2, 60), (0.001, 2, 240), (0.001, 3, 50)] {
        let hung = |i: u32| {
            let x = f64::from(i) * (0.2 + gap);
            let ball = elastic(ball(0.1)).at(v(x, 0, 0)).velocity(v(if i < count { 1 } else { 0 }, 0, 0));
            ball.joint(Joint::rope().to_anchor(v(x, 1, 0)))
        };
        let mut world = world_with(Settings::default().tick_rate(rate), (0..5).map(hung));
        world.run(rate / 10);
        for i in 0..5 {
            let speed = if i + count >= 5 { (G.sqrt() / 10.0).cos() } else { 0.0 };
            near(world.body(id(u64::from(i) + 1)).velocity.x, speed, 0.02, &format!("ball {i} after {count} came"));
        }
    }
}

#[test]
fn a_cut_sends_a_ball_along_the_line_of_centres_from_the_time_of_impact() {
    const RADIUS: f64 = 0.0285;
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [0.2, 2.0, 12.0].map(|speed| (rate, speed))) {
        for degrees in [5_f64, 30.0, 60.0, 80.0] {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let cue =
                elastic(ball(RADIUS)).restitution(n(0.9)).at(v(-0.1, 0, 2.0 * RADIUS * sine)).velocity(v(speed, 0, 0));
            let end = afloat(rate, [elastic(ball(RADIUS)).restitution(n(0.9)), cue]).after(rate);
            let velocity = DVec3::new(cosine, 0.0, -sine) * speed * cosine * 0.95;
            let (flight, what) =
                (1.0 - (0.1 - 2.0 * RADIUS * cosine) / speed, format!("{degrees}° at {speed} m/s, {rate} Hz"));
            near_vector(end.velocity, velocity.into(), speed * 0.02, &what);
            near(end.position.length() / end.velocity.length(), flight, 0.003 / speed, &what);
        }
    }
}

#[test]
fn a_ball_between_two_walls_loses_no_time_however_often_it_bounces() {
    let walls = [-1, 1].map(|side| block(0.01, 100, 100).at(v(f64::from(side) * 0.355, 0, 0)));
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [0.47_f64, 7.3, 131.0].map(|speed| (rate, speed))) {
        let it = elastic(ball(0.1)).velocity(v(speed, 0, 5));
        let end = afloat(rate, [it].into_iter().chain(walls.clone())).after(rate);
        let unfolded = ((speed + 0.75) % 1.0 - 0.5).abs() - 0.25;
        near_vector(end.position, [unfolded, 0.0, 5.0], 0.001 + speed / 200.0, &format!("{speed} m/s at {rate} Hz"));
    }
}

#[test]
fn a_dropped_ball_rises_to_the_square_of_its_restitution_and_comes_to_rest() {
    for (rate, floor) in RATES.into_iter().zip([ground(), grid(4), terrain(4, |_, _| 0.0), ground()]) {
        let it = ball(0.05).restitution(n(0.6)).at(v(0.3, 2.05, 0.1));
        let path = world_with(Settings::default().tick_rate(rate), [it, floor]).track(rate * 5);
        let top = highest(&path[rate as usize * 7 / 10..], |it| it.position.y - 0.05);
        near(top, 0.72, 0.015, &format!("height at {rate} Hz"));
        assert!(path.last().unwrap().asleep);
    }
}

#[test]
fn a_break_keeps_its_momentum_and_energy_and_no_two_balls_overlap() {
    let rack =
        (0..5).flat_map(|row| (0..=row).map(move |at| v(f64::from(row) * 0.0495, 0, f64::from(2 * at - row) * 0.0286)));
    let cue = elastic(ball(0.0285)).at(v(-0.5, 0, 0.004)).velocity(v(10, 0, 0));
    let mut world = afloat(60, [cue].into_iter().chain(rack.map(|at| elastic(ball(0.0285)).at(at))));
    for _ in 0..20 {
        let balls: Vec<_> = (1..=16).map(|at| world.body(id(at))).collect();
        near_vector(balls.iter().map(|it| it.velocity).sum(), [10.0, 0.0, 0.0], 0.01, "momentum");
        near(balls.iter().map(|it| it.velocity.length_squared()).sum(), 100, 1, "twice the energy");
        for (at, one) in balls.iter().enumerate() {
            balls[..at]
                .iter()
                .for_each(|other| at_most(0.057 - one.position.distance(other.position), 0.0005, "overlap"));
        }
        world.step();
    }
}

#[test]
fn a_swung_bat_sends_a_ball_off_square_to_its_face() {
    for rate in RATES {
        let bat = block(2, 0.1, 0.1).kinematic().rotated(turn(0, -31, 0)).angular_velocity(v(0, 900, 0));
        let end = afloat(rate, [elastic(ball(0.05)).at(v(0.8, 0, -0.1)), bat]).after(rate / 10);
        near_vector(end.velocity, [0.0, 0.0, -2.0 * 0.8 * 900_f64.to_radians()], 0.15, &format!("at {rate} Hz"));
    }
}

#[test]
fn a_bounce_within_a_tick_is_reported_where_it_was() {
    for rate in RATES {
        let it = elastic(ball(0.1)).mass(n(2)).at(v(0, 1.13, 0)).velocity(v(10, -20, 0));
        let (mut world, mut events) = (afloat(rate, [it, ground()]), Vec::new());
        (0..rate / 2).for_each(|_| events.extend_from_slice(world.run(1).touches()));
        assert_eq!(events.iter().map(|event| event.kind).collect::<Vec<_>>(), [TouchKind::Began, TouchKind::Ended]);
        near_vector(real(events[0].point), [0.515, 0.0, 0.0], 0.002, "point");
        near_vector(real(events[0].normal), [0.0, -1.0, 0.0], 1e-6, "normal");
        near(events[0].impulse.to_f64(), 80, 0.1, "impulse");
    }
}

#[test]
fn a_body_that_is_turned_aside_keeps_the_rest_of_its_tick() {
    // A ramp at 45° leaves it 100 m/s each way, and then a thin wall leaves it only the upward part.
    let ramp = block(4, 0.1, 4).rotated(turn(0, 0, 45)).at(turn(0, 0, 45).rotate(v(0, -0.15, 0)));
    for wall in [block(4, 0.01, 4).at(v(0, -0.005, 0)), grid(4)] {
        let wall = wall.clone().at(turn(0, 0, 90).rotate(wall.position) + v(2.1, 3, 0)).rotated(turn(0, 0, 90));
        let it = ball(0.1).friction(n(0)).at(v(-0.1, 0, 0)).velocity(v(300, 0, 0));
        let end = weightless([it, ramp.clone(), wall]).after(1);
        near_vector(end.position, [2.0, 150.0 * (1.0 / 60.0 - 0.1 / 300.0), 0.0], 0.02, "position");
        near_vector(end.velocity, [0.0, 150.0, 0.0], 0.5, "velocity");
    }
}

#[test]
fn a_blow_that_lands_on_the_stroke_of_a_tick_runs_along_a_row_on_a_floor() {
    for (speed, start) in [(2, -0.7), (1, -0.6), (3, -0.8)] {
        let row = (0..5).map(|i| elastic(ball(0.05)).at(v(f64::from(-i) / 10.0, 0.05, 0)));
        let cue = elastic(ball(0.05)).at(v(start, 0.05, 0)).velocity(v(speed, 0, 0));
        near(world(row.chain([cue, ground()])).after(36).velocity.x, speed, 0.02, "the last ball's speed");
    }
}

#[test]
fn a_ball_that_meets_two_walls_almost_at_once_bounces_off_both() {
    for later in [0.0, 0.00002, 0.00005, 0.0001, 0.0002, 0.001] {
        let it = elastic(ball(0.0135)).restitution(n(0.8)).at(v(-0.91, 0, -0.91 / 3.0 - later)).velocity(v(3, 0, 1));
        let walls = [block(0.1, 1, 4).at(v(0.0635, 0, 0)), block(4, 1, 0.1).at(v(0, 0, 0.0635))];
        near_vector(afloat(60, [it].into_iter().chain(walls)).after(36).velocity, [-2.4, 0.0, -0.8], 0.01, "velocity");
    }
}

#[test]
fn pucks_that_meet_on_a_table_part_by_the_book_and_stay_on_it() {
    for case in 0..400 {
        // Steps of irrational size cover each range evenly.
        let share = |step: f64| (f64::from(case) * step).fract();
        let (speed, aside, ahead) = (1.0 + 14.0 * share(0.819_17), 0.055 * share(0.671_04), 0.1 + 0.2 * share(0.549_7));
        let (rate, height) = ([60, 144][case as usize % 2], [0.01, 0.025][case as usize / 2 % 2]);
        let puck = |x: f64, z: f64| elastic(cylinder(0.03, height)).at(v(x, height / 2.0, z));
        let objects = [puck(ahead, aside), puck(0.0, 0.0).velocity(v(speed, 0, 0)), ground().friction(n(0))];
        let path = world_with(Settings::default().tick_rate(rate), objects).track(rate / 2);
        let what = format!("case {case}");
        at_most(highest(&path, |puck| puck.position.y), height / 2.0 + 0.001, &what);
        let (sine, cosine) = (aside / 0.06, (1.0 - (aside / 0.06).powi(2)).sqrt());
        let along_centres = [speed * cosine * cosine, 0.0, speed * cosine * sine];
        near_vector(path[path.len() - 1].velocity, along_centres, speed / 100.0, &what);
    }
}
