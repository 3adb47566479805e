//! Level ground, walls, slopes and steps.

use lockjoint_sim::{Character, Object, Settings, Shape};

use crate::rig::*;
use crate::support::*;

#[test]
fn it_gains_speed_at_its_acceleration_and_crosses_seams_without_a_bump() {
    for made in EVERY_WAY {
        let mut rig = Rig::new(person(0, 0, 0), hill(made, 0.0)).settled();
        let path = rig.path(walk(4, 3), 120);
        for (tick, moment) in (1..).zip(&path) {
            near(moment.velocity.length(), f64::from(tick).min(5.0), MM, "speed");
            near(moment.feet.y, 0, MM / 2.0, "height");
            assert!(moment.stands() && moment.stride.bumps.is_empty(), "{made:?} {moment:?}");
        }
        // It is 4, 3, 2 and 1 m/s short in the first four ticks.
        let distance = 10.0 - 10.0 / 60.0;
        near_vector(path[119].feet, [distance * 0.8, 0.0, distance * 0.6], MM, "end");
    }
}

#[test]
fn standing_still_makes_no_edits_on_the_level_or_on_a_slope() {
    for (made, x) in EVERY_WAY.into_iter().flat_map(|made| [(made, 0.0), (made, 4.0)]) {
        let mut rig = Rig::new(person(x, (x - 2.0_f64).max(0.0) * tan(40.0) + 0.3, 0), hill(made, 40.0)).settled();
        rig.world.record_edits(true);
        near(rig.after(stand(), 60).feet.x, x, MM, "where it fell");
        assert_eq!(rig.world.take_edits(), [], "{made:?}");
    }
}

#[test]
fn it_slides_along_a_wall_at_the_part_of_its_velocity_that_lies_along_it() {
    for made in WITH_RISERS {
        let path = Rig::new(person(0, 0, -10), ledge(made, 3.0)).settled().path(walk(3, 4), 180);
        for moment in &path[120..] {
            near(moment.feet.x, 2.0 - CLEAR, MM / 2.0, "x");
            near_vector(moment.velocity, [0.0, 0.0, 4.0], MM, "velocity");
            near_vector(real(moment.stride.bumps[0].normal), [-1.0, 0.0, 0.0], MM, "normal");
        }
        near(path[179].feet.z - path[119].feet.z, 4, 2.0 * MM, "a second's slide");
    }
}

#[test]
fn it_comes_to_rest_in_a_corner_of_any_angle() {
    for half in [10.0_f64, 30.0, 45.0, 70.0, 85.0] {
        let level = [ground(), wall(5.0, 90.0 - half), wall(5.0, half - 90.0)];
        let path = Rig::new(person(0, 0, 0.2), level).settled().path(walk(5, 0.2), 300);
        near_vector(path[299].feet, [5.0 - CLEAR / half.to_radians().sin(), 0.0, 0.0], 2.0 * MM, "the corner");
        at_most(most(&path[240..], |moment| moment.feet.distance(path[299].feet)), 1e-5, "jitter");
        at_most(most(&path[240..], |moment| moment.velocity.length()), 0, "speed");
    }
}

#[test]
fn it_climbs_and_descends_a_slope_up_to_the_limit_without_leaving_it() {
    for (made, degrees) in EVERY_WAY.into_iter().flat_map(|made| [10.0, 30.0, 45.0].map(|degrees| (made, degrees))) {
        let mut rig = Rig::new(person(0, 0, 0), hill(made, degrees)).settled();
        for (speed, end) in [(6.0, 4.0 * tan(degrees)), (-6.0, 0.0)] {
            let path = rig.path(walk(speed, 0), 100);
            assert!(path.iter().all(Moment::stands), "{made:?} at {degrees}");
            for moment in path.iter().filter(|moment| (2.5..5.5).contains(&moment.feet.x)) {
                let hover = CLEAR / degrees.to_radians().cos() - CLEAR;
                near(moment.feet.y, (moment.feet.x - 2.0) * tan(degrees) + hover, MM, "height");
                near_vector(moment.velocity, [speed, speed * tan(degrees), 0.0], 5.0 * MM, "velocity");
            }
            near(path[99].feet.y, end, MM, "the end");
        }
    }
}

#[test]
fn a_steeper_slope_stops_it_as_a_wall_would_unless_its_limit_is_raised() {
    for made in EVERY_WAY {
        let mut rig = Rig::new(person(0, 0, 0), hill(made, 50.0)).settled();
        let path = rig.path(walk(3, 1), 150);
        assert!(path.iter().all(Moment::stands), "{made:?}");
        at_most(most(&path, |moment| moment.feet.y), MM, "height");
        near(path[149].feet.x, 2.0 - CLEAR * tan(25.0), MM, "the foot");
        near_vector(path[149].velocity, [0.0, 0.0, 1.0], 5.0 * MM, "velocity");
        rig.rules = Character::new().max_slope(n(50));
        near(rig.after(walk(3, 0), 120).feet.y, 4.0 * tan(50.0), MM, "the top");
    }
}

#[test]
fn it_takes_a_step_up_to_its_limit_in_its_stride_at_any_speed_and_tick_rate() {
    for made in WITH_RISERS {
        for (rate, speed, height) in [(60, 4.0, 0.05), (60, 4.0, 0.3), (60, 0.3, 0.3), (20, 8.0, 0.25), (240, 1.0, 0.3)]
        {
            let settings = Settings::default().tick_rate(rate);
            let mut rig = Rig::with(settings, person(1.5, 0, 0), ledge(made, height)).settled();
            rig.rules = rig.rules.acceleration(n(1000));
            let path = rig.path(walk(speed, 0), 2 * rate);
            assert!(path.iter().all(Moment::stands), "{made:?} {rate} {speed} {height}");
            near_vector(path[path.len() - 1].feet, [1.5 + 2.0 * speed, height, 0.0], 2.0 * MM, "the end");
        }
    }
}

#[test]
fn a_higher_step_or_one_under_a_low_ceiling_stops_it() {
    for made in WITH_RISERS {
        let end = Rig::new(person(0, 0, 0), ledge(made, 0.31)).settled().after(walk(6, 0), 60);
        near_vector(end.feet, [2.0 - CLEAR, 0.0, 0.0], MM, "at the step");

        // Lower than the capsule's end is round, so that it meets the edge.
        let mut rig = Rig::new(person(0, 0, 0), ledge(made, 0.2)).settled();
        rig.rules = rig.rules.step_height(n(0.15));
        near_vector(
            rig.after(walk(6, 0), 60).feet,
            [2.0 - (CLEAR.powi(2) - 0.104_f64.powi(2)).sqrt(), 0.0, 0.0],
            MM,
            "edge",
        );

        let roofed = ledge(made, 0.25).into_iter().chain([block(20, 1, 20).at(v(0, 2.4, 0))]);
        let path = Rig::new(person(0, 0, 0), roofed).settled().path(walk(3, 0), 90);
        at_most(most(&path, |moment| moment.feet.y), 0.1 - 2.0 * SKIN + MM, "height");
        at_most(path[89].feet.x, 2, "x");
    }
}

#[test]
fn it_goes_up_and_down_stairs_beside_a_wall_and_never_leaves_them() {
    let steps = (0..10).flat_map(|at| [at, at + 1].map(|rise| (1.0 + 0.28 * f64::from(at), 0.18 * f64::from(rise))));
    let outline: Vec<_> = [(-20.0, 0.0)].into_iter().chain(steps).chain([(20.0, 1.8)]).collect();
    for made in WITH_RISERS {
        let level = terrain(made, &outline).into_iter().chain([block(40, 8, 1).at(v(0, 0, 0.5 + CLEAR))]);
        let mut rig = Rig::new(person(0, 0, 0), level).settled();
        let up = rig.path(walk(4, 1), 90);
        assert!(up.windows(2).all(|two| two[1].stands() && two[1].feet.y > two[0].feet.y - MM), "{made:?}");
        near_vector(up[89].feet - up[9].feet.with_y(0.0), [80.0 / 15.0, 1.8, 0.0], 2.0 * MM, "the top");
        let down = rig.path(walk(-4, 1), 100);
        assert!(down.iter().all(Moment::stands), "{made:?}");
        near(down[99].feet.y, 0, MM, "the bottom");
    }
}

#[test]
fn it_snaps_down_a_step_within_its_limit_and_falls_from_a_deeper_one() {
    for (made, speed) in WITH_RISERS.into_iter().flat_map(|made| [(made, 0.8), (made, 6.0)]) {
        for (depth, falls) in [(0.29, false), (0.35, true), (2.0, true)] {
            let path = Rig::new(person(1.5, 0, 0), ledge(made, -depth)).settled().path(walk(speed, 0), 150);
            let landings = path.iter().filter(|moment| moment.stride.landed.is_some()).count();
            assert_eq!(landings, usize::from(falls), "{made:?} {speed} {depth}");
            near(path[149].feet.y, -depth, MM, "the end");
        }
    }
}

#[test]
fn it_stays_on_rolling_terrain_at_a_steady_speed() {
    let height = |x: f64, z: f64| 0.5 * (x * 0.7).sin() * (z * 0.5).cos();
    let heights: Vec<_> = (-20..=20).flat_map(|z| (-20..=20).map(move |x| n(height(x.into(), z.into())))).collect();
    let field = Object::new(Shape::heightfield(heights, 41, [n(40), n(40)]).unwrap());
    let path = Rig::new(person(-15, 0.7, -11), [field]).settled().path(walk(4, 3), 420);
    for two in path[5..].windows(2) {
        assert!(two[1].stands());
        near((two[1].feet - two[0].feet).with_y(0.0).length() * 60.0, 5, 0.01, "speed");
        near(two[1].feet.y, height(two[1].feet.x, two[1].feet.z), 0.07, "height");
    }
}

#[test]
fn nothing_thin_is_passed_at_any_speed_and_other_layers_are_not_in_the_way() {
    let sheet = |x| block(0.01, 4, 20).at(v(x, 2, 0));
    let level = [ground(), sheet(10).layers(2), sheet(20).mask(2), sheet(30).collide(false), sheet(40)];
    let mut rig = Rig::new(person(0, 0, 0).mask(1), level).settled();
    rig.rules = rig.rules.acceleration(n(10_000));
    near(rig.after(walk(400, 0), 20).feet.x, 40.0 - 0.005 - CLEAR, MM, "x");
}

#[test]
fn up_is_the_capsules_own() {
    let sideways = turn(0, 0, 90);
    let person = Character::capsule(n(RADIUS), n(HEIGHT)).rotated(sideways);
    let mut rig =
        Rig::with(Settings::default().gravity(v(G, 0, 0)), person, [wall(1.0, 0.0).at(v(1.5, 0, 0))]).settled();
    assert!(rig.after(walk(9, 1), 60).stands());
    near_vector(rig.world.body(IT).position, [0.1 - SKIN, 0.0, 1.0], MM, "the end");
}
