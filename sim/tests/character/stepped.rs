//! Characters that the step drives: walking, jumping, riding, sleep and reuse.

use glam::{DQuat, DVec3};
use lockjoint_sim::{BodyKind, Character, Controls, Joint, Motor, Object, Property, Settings, Shape, World};

use crate::rig::*;
use crate::support::*;

fn level(rate: u32, first: Object, rest: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default().tick_rate(rate), [first].into_iter().chain(rest))
}

/// Its feet after each tick, in all of which it has to stand.
#[track_caller]
fn stroll(world: &mut World, ticks: u32) -> Vec<DVec3> {
    let tick = |_| {
        let feet = feet(&world.after(1));
        assert!(Character::is_grounded(&world.object(IT).unwrap()), "in the air at {feet} in tick {}", world.tick());
        feet
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn it_walks_by_its_controls_and_stops_at_a_wall() {
    for (made, rate) in [(Made::Boxes, 20), (Made::Mesh, 60), (Made::Boxes, 240)] {
        let mut world = level(rate, walker(-4, 0, 0).controls(going(3, 0)), ledge(made, 3.0));
        // Gaining 3 m/s at 60 m/s² loses 7.5 cm, less half a step's travel.
        near_vector(stroll(&mut world, rate)[rate as usize - 1], [-1.06, 0.0, 0.0], 0.012, "after a second");
        stroll(&mut world, rate + rate / 10);
        near_vector(feet(&world.body(IT)), [2.0 - CLEAR, 0.0, 0.0], MM, "at the wall");
    }
}

#[test]
fn it_keeps_to_slopes_up_and_down_and_stands_on_them_without_slipping() {
    for (made, degrees) in EVERY_WAY.into_iter().zip([45.0, 30.0, 40.0]) {
        // It starts with no skin between it and the ground.
        let mut world = level(60, walker(1, -SKIN, 0).controls(going(6, 0)), hill(made, degrees));
        near_vector(stroll(&mut world, 62)[61], [6.95, 4.0 * tan(degrees), 0.0], 0.01, "the top");
        steer(&mut world, IT, going(-6, 0));
        stroll(&mut world, 35);
        steer(&mut world, IT, going(0, 0));
        let path = stroll(&mut world, 45);
        assert!(path[44].distance(path[7]) < 1e-6 && (3.0..5.0).contains(&path[44].x) && world.body(IT).asleep);
        steer(&mut world, IT, going(-6, 0));
        near(stroll(&mut world, 40)[39].y, 0, SKIN + MM, "the bottom");
    }
    let mut world = level(60, walker(1, 0, 0).controls(going(4, 0)), hill(Made::Mesh, 50.0));
    at_most(stroll(&mut world, 40)[39].y, MM, "up a slope that is too steep");
}

#[test]
fn it_takes_stairs_both_ways_at_its_speed_with_or_without_a_load() {
    let steps = (0..6).flat_map(|at| [at, at + 1].map(|rise| (1.0 + 0.28 * f64::from(at), 0.2 * f64::from(rise))));
    let outline: Vec<_> = [(-20.0, 0.0)].into_iter().chain(steps).chain([(20.0, 1.2)]).collect();
    for (made, rate, speed, laden) in [
        (Made::Boxes, 60, 4.0, false),
        (Made::Mesh, 20, 8.0, false),
        (Made::Mesh, 240, 4.0, false),
        (Made::Mesh, 60, 2.0, true),
    ] {
        let pack = laden.then(|| cube(0.3).at(v(-0.4, 1.4, 0)).mass(n(5)).joint(Joint::weld().to(IT)));
        let start = walker(0, 0, 0).character(Character::new().acceleration(n(1000)));
        let mut world = level(
            rate,
            start.velocity(v(speed, 0, 0)).controls(going(speed, 0)),
            terrain(made, &outline).into_iter().chain(pack),
        );
        let ticks = (4.0 / speed * f64::from(rate)) as u32;
        let within = if laden { 0.1 } else { 0.01 };
        near_vector(
            *stroll(&mut world, ticks).last().unwrap(),
            [4.0, 1.2, 0.0],
            within,
            &format!("the top at {rate} Hz"),
        );
        steer(&mut world, IT, going(-speed, 0));
        let end = *stroll(&mut world, ticks).last().unwrap();
        assert!(end.x < 0.7 && end.y.abs() < SKIN + MM, "{end} at {rate} Hz");
    }
}

#[test]
fn it_stays_on_rolling_terrain_at_a_steady_speed() {
    let height = |x: f64, z: f64| 0.5 * (x * 0.7).sin() * (z * 0.5).cos();
    let heights: Vec<_> = (-10..=10).flat_map(|z| (-10..=10).map(move |x| n(height(x.into(), z.into())))).collect();
    let field = Object::new(Shape::heightfield(heights, 21, [n(20), n(20)]).unwrap());
    let mut world = level(60, walker(-8, 0.7, -6), [field]);
    steer(world.run(40), IT, going(4, 3));
    for two in stroll(&mut world, 180)[5..].windows(2) {
        near((two[1] - two[0]).with_y(0.0).length() * 60.0, 5, 0.02, "speed");
    }
}

#[test]
fn a_jump_rises_by_its_speed_is_spent_and_waits_for_ground() {
    for rate in [20, 60, 240] {
        let mut world = level(rate, walker(0, 0, 0).controls(going(0, 0).jump(n(4))), [ground()]);
        assert!(world.stride(IT).unwrap().jumped);
        let path = world.track(rate / 2);
        near(highest(&path, |it| feet(it).y), 16.0 / (2.0 * G), 2.0 * MM, "height");
        assert_eq!(world.object(IT).unwrap().to_object().controls, Controls::default());
        steer(&mut world, IT, going(0, 0).jump(n(2)));
        let path = world.track(rate)[rate as usize / 3..].to_vec();
        near(highest(&path, |it| feet(it).y), 4.0 / (2.0 * G), 4.0 * MM, "the second jump");
        near(feet(&world.body(IT)).y, 0, MM, "at rest");
    }
}

#[test]
fn it_rides_a_turntable_and_lifts() {
    let deck = || block(9, 0.2, 9).at(v(0, -0.1, 0));
    let mut world = level(60, walker(3, 0, 0), [deck().kinematic().angular_velocity(v(0, 90, 0))]);
    let path = stroll(&mut world, 70);
    near_vector(path[69], (DQuat::from_rotation_y(90_f64.to_radians()) * path[9]).into(), MM, "a quarter turn on");

    let motor = deck().mass(n(200)).joint(Joint::slider().motor(Motor::speed(n(2))));
    for lift in [deck().kinematic().velocity(v(0, 2, 0)), motor] {
        let mut world = level(60, walker(1, 0, 0), [lift]);
        near_vector(stroll(&mut world, 60)[59], [1.0, 2.0, 0.0], 0.01, "on a lift");
    }
}

#[test]
fn it_sleeps_until_it_is_steered_struck_or_loses_its_floor() {
    for person in [walker(0, 0, 0), massless(0, 0, 0)] {
        let mut world = level(60, person, [ground()]);
        assert!(world.after(35).asleep);
        steer(&mut world, IT, going(0, 0));
        assert!(world.body(IT).asleep);
        steer(&mut world, IT, going(1, 0));
        near(world.after(30).position.x, 0.5, MM, "half a second's walk");
        steer(&mut world, IT, going(0, 0));
        assert!(world.after(35).asleep);
        world.spawn(block(0.2, 2, 2).at(v(-0.9, 1.1, 0)).kinematic().velocity(v(2, 0, 0))).unwrap();
        near(world.after(60).position.x, 1.2 + RADIUS, SKIN + MM, "ahead of a wall");
        world.remove(id(3)).unwrap();
        assert!(world.after(40).asleep);
        world.remove(OTHER).unwrap();
        near(feet(&world.after(30)).y, -G / 8.0, 0.05, "falling");
    }
}

#[test]
fn without_a_mass_it_moves_as_drive_moves_it_and_no_blow_shifts_it() {
    let things = || hill(Made::Mesh, 20.0).into_iter().chain([cube(0.8).at(v(1, 0.4, 0)).mass(n(30))]);
    let (mut driven, mut stepped) = (Rig::new(person(-1, 0.1, 0), things()), level(60, massless(-1, 0.1, 0), things()));
    steer(&mut stepped, IT, going(3, 0));
    for _ in 0..100 {
        stepped.apply_impulse(IT, v(0, 0, 500)).unwrap();
        near_vector(feet(&stepped.after(1)), driven.tick(walk(3, 0)).feet.into(), 0.01, "place");
    }
}

#[test]
fn a_correction_simulates_only_the_player_who_was_mispredicted() {
    let players = (0..16).map(|at| walker(-15, 0, 2 * at - 15).controls(going(3, 0)));
    let mut world = world(players.chain(hill(Made::Mesh, 10.0)));
    let mut afresh = world.run(3).clone();
    let start = world.save();
    let saves: Vec<_> = (0..6).map(|_| world.run(1).save()).collect();
    world.restore(&start);
    [&mut world, &mut afresh].into_iter().for_each(|world| steer(world, IT, going(0, -3)));
    for _ in saves {
        assert_same(world.run(1), afresh.run(1));
        assert_eq!(world.reused_bodies(), 15);
    }
}

#[test]
fn a_correction_that_changes_only_the_ground_ahead_is_noticed() {
    let step = block(4, 0.2, 4).at(v(2.5, -0.3, 0));
    let start = walker(-0.3, 0, 0).velocity(v(8, 0, 0)).controls(going(8, 0));
    let mut world = level(60, start, [block(4, 1, 4).at(v(-2, -0.5, 0)), step]);
    let (mut afresh, start) = (world.clone(), world.save());
    let saves: Vec<_> = (0..10).map(|_| world.run(1).save()).collect();
    world.restore(&start);
    [&mut world, &mut afresh]
        .into_iter()
        .for_each(|world| world.set(id(3), Property::Position(v(2, -0.37, 0))).unwrap());
    saves.iter().for_each(|_| assert_same(world.run(1), afresh.run(1)));
    near(feet(&world.body(IT)).y, -0.27, MM, "on the lower step");
}

#[test]
fn a_character_is_a_dynamic_capsule_with_rules_in_range() {
    let mut world = world([walker(0, 0, 0), ground()]);
    assert_eq!((world.object(IT).unwrap().kind(), world.stride(OTHER)), (BodyKind::Dynamic, None));
    for (object, property, blamed) in [
        (IT, Property::Kind(BodyKind::Static), "dynamic"),
        (IT, Property::Shape(Shape::sphere(n(1))), "shape"),
        (OTHER, Property::Character(Some(Character::new())), "shape"),
        (IT, Property::Character(Some(Character::new().max_slope(n(81)))), "max_slope"),
        (IT, Property::Controls(going(400, 1)), "walk"),
    ] {
        assert_eq!(world.set(object, property).unwrap_err().property(), Some(blamed));
    }
}

#[test]
fn it_jumps_through_a_one_way_shelf_and_stands_on_it_only_if_it_clears_it() {
    let shelf = block(4, 0.1, 4).at(v(0, 1.95, 0)).one_way(v(0, 1, 0));
    for (person, jump, height) in
        [walker, massless].into_iter().flat_map(|it| [(it, 3.0, 0.0), (it, 6.1, 0.0), (it, 7.5, 2.0)])
    {
        let mut world = level(60, person(0, 0, 0), [shelf.clone(), ground()]);
        steer(world.run(2), IT, going(0, 0).jump(n(jump)));
        let path = world.track(90);
        near(highest(&path, |it| feet(it).y), jump * jump / (2.0 * G), 2.0 * MM, "the top of the jump");
        near(feet(&path[89]).y, height, MM, "where it lands");
    }
    let gate = wall(1.0, 0.0).one_way(v(1, 0, 0));
    let mut rig = Rig::new(person(0, 0, 0), [gate, ground()]).settled();
    // The gate turns solid, and pushes it clear, when it is within 2 cm of being through.
    near(rig.after(walk(3, 0), 61).feet.x, 3.012, 0.013, "driven through a gate");
    near(rig.after(walk(-3, 0), 40).feet.x, 2.0 + CLEAR, MM, "on the way back");
}

#[test]
fn a_belt_carries_it_and_it_walks_relative_to_that() {
    let belt = block(20, 1, 20).at(v(0, -0.5, 0)).rotated(turn(0, 90, 0)).surface_velocity(v(0, 5, 2));
    for person in [walker(0, 0, 0), massless(0, 0, 0)] {
        let mut world = level(60, person, [belt.clone()]);
        for walk in [0.0, -2.0] {
            steer(&mut world, IT, going(walk, 0));
            let start = world.after(10).position;
            near_vector(world.after(60).position - start, [2.0 + walk, 0.0, 0.0], MM, "a second's travel");
        }
    }
}

#[cfg(feature = "scene")]
#[test]
fn a_scene_gives_it_its_rules_and_controls_and_saves_them() {
    use lockjoint_sim::scene::{Scene, to_json};
    let text = r#"{ "objects": [
        { "shape": { "type": "capsule", "radius": 0.3, "height": 1.8 }, "position": [0, 0.904, 0], "mass": 70,
          "character": { "acceleration": 6 }, "controls": { "walk": [3, 0, 0] } },
        { "shape": { "type": "box", "size": [40, 1, 40] }, "position": [0, -0.5, 0] }] }"#;
    let mut world = text.parse::<Scene>().unwrap().world();
    near(world.after(60).position.x, 3.0 - 9.0 / 12.0, 0.03, "distance");
    let loaded = to_json(&world).parse::<Scene>().unwrap().world();
    assert_eq!(loaded.object(IT).unwrap().to_object(), world.object(IT).unwrap().to_object());
}

#[test]
fn a_touch_on_a_reused_character_begins_where_it_did() {
    let marble = ball(0.1).at(v(0.4, 1, 1)).mass(n(1)).gravity_scale(n(0)).velocity(v(0, 0, -3));
    let mut world = world([marble, massless(0, 0, 0).controls(going(1.7, 0.1)), ground()]);
    let start = world.save();
    let saves: Vec<_> = (0..20).map(|_| (world.run(1).save(), world.touches().to_vec())).collect();
    assert!(saves.iter().flat_map(|it| &it.1).any(|touch| (touch.a, touch.b) == (IT, OTHER)));
    world.restore(&start);
    saves.iter().for_each(|(_, touches)| assert_eq!(world.run(1).touches(), touches));
}
