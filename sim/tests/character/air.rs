//! Jumps, falls and slides.

use lockjoint_sim::{Property, Settings};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_jump_follows_its_parabola_at_any_tick_rate_and_lands_at_the_speed_that_it_left_with() {
    for (made, rate) in EVERY_WAY.into_iter().zip([20, 60, 240]) {
        let mut rig = Rig::with(Settings::default().tick_rate(rate), person(-10, 0, 0), hill(made, 0.0)).settled();
        let start = rig.after(walk(3, 0), 30).feet;
        let first = rig.tick(walk(3, 0).jump(n(5)));
        assert!(first.stride.jumped);
        let path: Vec<_> = [first].into_iter().chain(rig.path(walk(3, 0), 2 * rate)).collect();
        for (tick, moment) in (1..).zip(&path) {
            let time = f64::from(tick) / f64::from(rate);
            let height = 5.0 * time - G * time * time / 2.0;
            near_vector(moment.feet - start, [3.0 * time, height.max(0.0), 0.0], MM, "the path");
            assert_eq!(moment.stands(), height < 0.0);
        }
        let landings: Vec<_> = path.iter().filter_map(|moment| moment.stride.landed).collect();
        assert_eq!(landings.len(), 1);
        near(landings[0].to_f64(), 5, G / f64::from(rate), "landing speed");
    }
}

#[test]
fn it_cannot_jump_in_the_air_and_steers_there_only_up_to_its_speed() {
    let path = Rig::new(person(0, 50, 0), [ground()]).path(walk(2, 0).jump(n(5)), 60);
    assert!(path.iter().all(|moment| !moment.stride.jumped));
    near_vector(path[5].velocity, [1.0, -G / 10.0, 0.0], MM, "after 0.1 s");
    near_vector(path[59].velocity, [2.0, -G, 0.0], MM, "after 1 s");
}

#[test]
fn a_ceiling_ends_a_jump_at_once() {
    let mut rig = Rig::new(person(0, 0, 0), [block(9, 1, 9).at(v(0, 2.8, 0)), ground()]).settled();
    rig.tick(stand().jump(n(8)));
    let path = rig.path(stand(), 40);
    let bump = path.iter().position(|moment| moment.stride.bumps.iter().any(|hit| hit.object == OTHER)).unwrap();
    let top = 0.5 - 2.0 * SKIN;
    near(path[bump].feet.y, top, MM, "the top");
    let fall = path[bump..].iter().position(Moment::stands).unwrap();
    near(fall as f64 / 60.0, (2.0 * top / G).sqrt(), 1.0 / 60.0, "the time to fall from rest");
}

#[test]
fn it_slides_down_a_steep_slope_as_without_friction_even_if_it_tries_to_climb() {
    let (sin, cos) = 60_f64.to_radians().sin_cos();
    for (made, intent) in EVERY_WAY.into_iter().flat_map(|made| [(made, stand()), (made, walk(5, 0).jump(n(5)))]) {
        let mut rig = Rig::new(person(5.5, 3.5 * tan(60.0) + CLEAR / cos - CLEAR, 0), hill(made, 60.0));
        let path = rig.path(intent, 45);
        assert!(!path.iter().any(Moment::stands), "{made:?}");
        let speed = G * sin * 0.75;
        near_vector(path[44].velocity, [-speed * cos, -speed * sin, 0.0], 0.01, "velocity");
        let end = rig.after(stand(), 90);
        assert!(end.stands() && end.feet.y < MM, "{end:?}");
    }
}

#[test]
fn jumping_at_a_steep_slope_gains_no_more_than_the_height_of_a_jump() {
    for made in EVERY_WAY {
        let path = Rig::new(person(0, 0, 0), hill(made, 55.0)).settled().path(walk(8, 0).jump(n(4)), 300);
        near(most(&path, |moment| moment.feet.y), 16.0 / (2.0 * G), 0.01, "height");
    }
}

#[test]
fn it_stands_in_a_steep_gully_and_can_walk_along_it_and_jump() {
    for made in EVERY_WAY {
        let level = terrain(made, &[(-3.0, 3.0 * tan(60.0)), (0.0, 0.0), (3.0, 3.0 * tan(60.0))]);
        let mut rig = Rig::new(person(0.1, 0.7, 0), level).settled();
        let path = rig.path(walk(0, 1), 60);
        assert!(path.iter().all(Moment::stands), "{made:?}");
        near_vector(path[59].feet, [0.0, CLEAR, 1.0], 2.0 * MM, "the end");
        assert!(rig.tick(stand().jump(n(3))).stride.jumped);
    }
}

#[test]
fn it_jumps_onto_a_ledge_that_it_cannot_step_onto() {
    for made in WITH_RISERS {
        let mut rig = Rig::new(person(1, 0, 0), ledge(made, 1.0)).settled();
        rig.path(walk(2, 0), 40);
        rig.tick(walk(2, 0).jump(n(5)));
        let end = rig.after(walk(2, 0), 90);
        assert!(end.stands() && end.feet.x > 3.0, "{end:?}");
        near(end.feet.y, 1, MM, "height");
    }
}

#[test]
fn setting_its_velocity_throws_it() {
    let mut rig = Rig::new(person(0, 0, 0), [ground()]).settled();
    rig.world.set(IT, Property::Velocity(v(2, 6, 0))).unwrap();
    let path = rig.path(stand(), 60);
    near(most(&path, |moment| moment.feet.y), 36.0 / (2.0 * G), 0.06, "height");
    near(path[59].feet.x, 2, MM, "x");
}
