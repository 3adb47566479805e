//! Events for touches that begin and end.

use lockjoint_sim::TouchKind::{Began, Ended};
use lockjoint_sim::{Edit, Property, Snapshot, TouchKind, World};

use crate::scenes::heap;
use crate::support::*;

/// The touches of the next ticks, each with the tick that its step led to.
fn touches(world: &mut World, ticks: u32) -> Vec<(u64, TouchKind)> {
    let mut all = Vec::new();
    for _ in 0..ticks {
        let tick = world.run(1).tick();
        all.extend(world.touches().iter().map(|touch| (tick, touch.kind)));
    }
    all
}

fn kinds(world: &mut World, ticks: u32) -> Vec<TouchKind> {
    touches(world, ticks).into_iter().map(|(_, kind)| kind).collect()
}

#[test]
fn a_touch_begins_on_landing_and_lasts_through_sleep_and_waking() {
    let mut world = world([cube(1).at(v(0, 0.5 + G / 2.0, 0)), ground()]);
    let landing = touches(&mut world, 200);
    assert!(matches!(landing[..], [(60 | 61, Began)]) && world.body(IT).asleep, "{landing:?}");
    world.apply_impulse(IT, v(500, 0, 0)).unwrap();
    assert_eq!(kinds(&mut world, 100), []);
    world.set(IT, Property::Velocity(v(0, 3, 0))).unwrap();
    assert_eq!(kinds(&mut world, 100), [Ended, Began]);
}

#[test]
fn a_bounce_within_one_tick_is_still_a_touch() {
    for distance in [3.0, 3.3, 3.6] {
        let shot = ball(0.1).at(v(0, distance, 0)).velocity(v(0, -50, 0)).restitution(n(1));
        assert_eq!(kinds(&mut weightless([shot, ground()]), 20), [Began, Ended]);
    }
}

#[test]
fn a_near_miss_is_not_a_touch() {
    assert_eq!(kinds(&mut weightless([ball(0.5).at(v(0, 0.515, 0)).velocity(v(20, 0, 0)), ground()]), 30), []);
}

#[test]
fn a_touch_ends_when_either_object_is_removed_or_moved_away() {
    for object in [IT, OTHER] {
        for (ticks, edit) in [
            (5, Edit::Remove(object)),
            (90, Edit::Remove(object)),
            (90, Edit::Set(object, Property::Position(v(0, 90, 0)))),
        ] {
            let mut world = world([cube(1).at(v(0, 0.5, 0)), ground()]);
            world.run(ticks).apply(&edit).unwrap();
            assert_eq!(kinds(&mut world, 5), [Ended], "{edit:?} at tick {ticks}");
        }
    }
}

#[test]
fn touches_come_in_order_and_each_pair_begins_and_ends_in_turn() {
    let mut world = world(heap(27).chain([ground()]));
    let (mut touching, mut events) = (std::collections::BTreeSet::new(), 0);
    for _ in 0..300 {
        let touches = world.run(1).touches();
        assert!(touches.is_sorted_by_key(|touch| (touch.a, touch.b)) && touches.iter().all(|touch| touch.a < touch.b));
        for touch in touches {
            let pair = (touch.a, touch.b);
            assert!(if touch.kind == Began { touching.insert(pair) } else { touching.remove(&pair) }, "{touch:?}");
            events += 1;
        }
    }
    assert!(touching.len() >= 27 && events > touching.len());
}

#[test]
fn the_last_touches_are_part_of_a_snapshot() {
    let mut world = world([cube(1).at(v(0, 0.5, 0)), ground()]);
    let loaded = World::from(&Snapshot::from_bytes(&world.run(1).save().to_bytes()).unwrap());
    assert!(matches!(loaded.touches(), [touch] if (touch.a, touch.b, touch.kind) == (IT, OTHER, Began)));
}
