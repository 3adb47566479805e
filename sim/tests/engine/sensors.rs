//! Sensors, and what a touch tells.

use lockjoint_sim::{Edit, ObjectId, Property, Snapshot, TouchKind, Vec3, World};

use crate::support::*;

/// Each event of the next `ticks` steps, with the tick that it was reported at.
fn events(world: &mut World, ticks: u32) -> Vec<(u64, u64, u64, TouchKind)> {
    let step = |_| {
        world.step();
        world.touches().iter().map(|touch| (world.tick(), touch.a.get(), touch.b.get(), touch.kind)).collect::<Vec<_>>()
    };
    (0..ticks).flat_map(step).collect()
}

#[test]
fn a_sensor_lets_bodies_through_and_so_do_layers() {
    for floor in [ground().sensor(true), ground().layers(2)] {
        near(world([ball(0.5).at(v(0, 1, 0)).mask(1), floor]).after(60).velocity.y, -G, 1e-3, "speed after 1 s");
    }
}

#[test]
fn entering_and_leaving_are_reported_at_the_ticks_when_the_shapes_meet_and_part() {
    for visitor in [ball(0.5), ball(0.5).kinematic()] {
        // At 0.1 m a tick from −3.05, its surface reaches x = −1 after 15.5 ticks and leaves x = 1 after 45.5.
        let mut world = weightless([visitor.at(v(-3.05, 0, 0)).velocity(v(6, 0, 0)), block(2, 2, 2).sensor(true)]);
        assert_eq!(events(&mut world, 30), [(16, 1, 2, TouchKind::Entered)]);
        assert_eq!((world.sensed(IT), world.sensed(id(2))), (&[id(2)][..], &[IT][..]));
        assert_eq!(events(&mut world, 30), [(46, 1, 2, TouchKind::Left)]);
    }
}

#[test]
fn a_sensor_notices_edits_to_things_at_rest_without_waking_them() {
    let zone = block(2, 2, 2).sensor(true).at(v(9, 0, 0));
    let mut world = world([cube(1).at(v(0, 0.5, 0)), zone, ground(), cube(1).kinematic().at(v(20, 2, 0))]);
    world.run(60);
    let mut after = |edit: Edit| {
        world.apply(&edit).unwrap();
        // What the edit leaves to be noticed is in the snapshot.
        let mut loaded = World::from(&Snapshot::from_bytes(&world.save().to_bytes()).unwrap());
        let seen = events(&mut world, 1);
        assert_same(&world, loaded.run(1));
        assert!(world.body(IT).asleep);
        seen.into_iter().map(|(_, a, b, kind)| (a, b, kind)).collect::<Vec<_>>()
    };
    assert_eq!(after(Edit::Set(id(2), Property::Position(Vec3::ZERO))), [(1, 2, TouchKind::Entered)]);
    assert_eq!(after(Edit::Set(id(4), Property::Position(v(0, 1.2, 1.2)))), [(2, 4, TouchKind::Entered)]);
    assert_eq!(after(Edit::Set(id(2), Property::Mask(2))), [(1, 2, TouchKind::Left), (2, 4, TouchKind::Left)]);
    assert_eq!(after(Edit::Set(id(2), Property::Mask(1))).len(), 2);
    assert_eq!(after(Edit::Remove(id(2))), [(1, 2, TouchKind::Left), (2, 4, TouchKind::Left)]);
    assert_eq!(world.sensed(IT), [] as [ObjectId; 0]);
}

#[test]
fn a_restore_to_between_an_edit_and_its_step_reports_the_event_again() {
    let mut world = weightless([cube(1).kinematic().at(v(5, 0, 0)), block(2, 2, 2).sensor(true)]);
    world.run(1).set(IT, Property::Position(Vec3::ZERO)).unwrap();
    let edited = world.save();
    for _ in 0..2 {
        assert_eq!(events(&mut world, 2), [(2, 1, 2, TouchKind::Entered)]);
        world.restore(&edited);
    }
}

#[test]
fn a_touch_gives_its_point_its_normal_and_the_momentum_that_it_moved() {
    for (restitution, swapped) in [(0.0, false), (0.5, false), (0.5, true)] {
        let shot = ball(0.5).mass(n(3)).at(v(-2.02, 1, 0)).velocity(v(6, 0, 0)).restitution(n(restitution));
        let mut pair = [shot, cube(2).mass(n(6)).at(v(1, 1, 0))];
        pair.rotate_left(swapped.into());
        let mut world = weightless(pair);
        let touch = (0..60).find_map(|_| world.run(1).touches().first().copied()).unwrap();
        near_vector(real(touch.point), [0.0, 1.0, 0.0], 0.06, "point");
        near_vector(real(touch.normal), [if swapped { -1.0 } else { 1.0 }, 0.0, 0.0], 1e-4, "normal");
        let struck = world.body(id(if swapped { 1 } else { 2 }));
        near(touch.impulse.to_f64(), 6.0 * struck.velocity.x, 1e-3, "impulse against the momentum gained");
        near(touch.impulse.to_f64(), 2.0 * 6.0 * (1.0 + restitution), 0.05, "impulse against (1 + e) μ v");
    }
}

#[test]
fn a_thin_sensor_notices_all_that_cross_it_within_a_tick_and_none_that_pass_by() {
    let gate = || block(0.02, 2, 2).at(v(5, 0, 0)).sensor(true);
    let shot = |start: f64, aside: f64| ball(0.05).at(v(start, 0, aside)).velocity(v(200, 0, 0));
    let mut cases = vec![
        (ball(0.05).at(v(-3, 0, 0)), gate().kinematic().velocity(v(-170, 0, 0)), None, true),
        (cube(0.1).kinematic().velocity(v(130, 0, 0)), gate(), None, true),
        (shot(0.0, 1.06), gate(), None, false),
        // Only its tip goes through.
        (block(0.05, 0.05, 2).dynamic().at(v(4.1, 0, 0)).angular_velocity(v(0, 10_800, 0)), gate(), None, true),
        // It comes back from a wall just behind the gate, or just before it.
        (shot(3.8, 0.0).restitution(n(1)), gate(), Some(block(0.1, 2, 2).at(v(5.3, 0, 0))), true),
        (shot(3.8, 0.0).restitution(n(1)), gate(), Some(block(0.1, 2, 2).at(v(4.9, 0, 0))), false),
    ];
    cases.extend((0..6).map(|at| (shot(f64::from(at) * -0.55, 1.04), gate(), None, true)));
    for (at, (it, gate, wall, crosses)) in cases.into_iter().enumerate() {
        let (mut world, mut kinds) = (weightless([it, gate].into_iter().chain(wall)), Vec::new());
        for _ in 0..if at == 3 { 1 } else { 10 } {
            kinds.extend(world.run(1).touches().iter().filter(|touch| touch.b == OTHER).map(|touch| touch.kind));
        }
        assert_eq!(kinds, if crosses { &[TouchKind::Entered, TouchKind::Left][..] } else { &[] }, "case {at}");
    }
}
