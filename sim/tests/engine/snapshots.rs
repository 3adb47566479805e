//! Snapshot bytes, hashes, deltas and comparison.

use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Fx, Joint, Motor, Property, Rng, SIMULATION_VERSION, Snapshot, Value, Vec3, World};

use crate::scenes::{LAMP, LIFT, ROTOR, play_until, playground, wheel};
use crate::support::*;

/// Few bytes, but some of everything: contacts, joints, a sleeper, text and a pending force.
fn small_world() -> World {
    let hinge = Joint::hinge().to(id(4)).motor(Motor::speed(n(500))).min(n(-5));
    let held = wheel(hinge).at(v(4, 2, 0)).named_joint("tether", Joint::rope()).named("mill").data("team", "red");
    let mut world =
        world([held, cube(1).at(v(0, 0.5, 0)), capsule(0.2, 1).at(v(-3, 2, 0)).rotated(turn(0, 0, 60)), ground()]);
    world.run(45).apply_force(IT, Vec3::X).unwrap();
    world
}

#[test]
fn a_snapshot_resumes_exactly() {
    let mut whole = playground();
    play_until(&mut whole, 300);
    for tick in [0, 1, 37, 150, 151, 260] {
        let bytes = play_until(&mut playground(), tick).save().to_bytes();
        assert_same(play_until(&mut World::from(&Snapshot::from_bytes(&bytes).unwrap()), 300), &whole);
    }
}

#[test]
fn rolling_back_eight_ticks_on_every_tick_changes_nothing() {
    let (mut world, mut saved) = (playground(), vec![playground().save()]);
    for tick in 1..=240_usize {
        saved.push(play_until(&mut world, tick as u64).save());
        world.restore(&saved[tick.saturating_sub(8)]);
        assert_eq!(play_until(&mut world, tick as u64).hash(), saved[tick].hash_from_scratch(), "tick {tick}");
    }
}

#[test]
fn the_hash_sees_two_bodies_swapped() {
    let pair = |x: i32| weightless([ball(1).at(v(x, 0, 0)), ball(1).at(v(-x, 0, 0))]).run(1).hash();
    assert_ne!(pair(5), pair(-5));
}

#[test]
fn the_hash_sees_the_tick_the_counters_and_pending_forces() {
    let changes: [fn(&mut World); 5] = [
        |_| (),
        |world| world.step(),
        |world| world.apply_force(IT, Vec3::X).unwrap(),
        |world| world.set(IT, Property::Data("on".into(), Some(true.into()))).unwrap(),
        |world| world.spawn(cube(1)).and_then(|new| world.remove(new)).unwrap(),
    ];
    let hashes = changes.map(|change| {
        let mut world = weightless([cube(1).can_sleep(false)]);
        change(&mut world);
        world.hash()
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn a_snapshot_says_what_it_is() {
    let bytes = small_world().save().to_bytes();
    assert!(Snapshot::is_snapshot(&bytes) && !Snapshot::is_snapshot(b"{}") && !Snapshot::is_snapshot(&[]));
    assert_eq!(Snapshot::simulation_version_of(&bytes), Some(SIMULATION_VERSION));
}

/// Every way to cut `bytes` short or to flip one of their bits, and one way to make them too long.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = (0..bytes.len() * 8).map(|bit| {
        let mut copy = bytes.to_vec();
        copy[bit / 8] ^= 1 << (bit % 8);
        copy
    });
    (0..bytes.len()).map(|length| bytes[..length].to_vec()).chain(flipped).chain([[bytes, &[0]].concat()])
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let mut world = small_world();
    let (base, later) = (world.save(), world.run(1).save());
    assert!(damaged(&base.to_bytes()).all(|bytes| Snapshot::from_bytes(&bytes).is_err()));
    assert!(damaged(&later.delta_from(&base)).all(|bytes| base.apply_delta(&bytes).is_err()));
}

#[test]
fn noise_behind_a_good_start_is_refused() {
    let (good, mut rng) = (small_world().save().to_bytes(), Rng::new(3));
    for kept in 0..good.len() - 8 {
        let noise = (0..64).map(|_| [0xff, rng.next_u64() as u8][kept % 2]);
        assert!(Snapshot::from_bytes(&good[..kept].iter().copied().chain(noise).collect::<Vec<_>>()).is_err());
    }
}

#[test]
fn a_delta_holds_only_what_changed_and_needs_its_own_base() {
    let mut world = world((0..200).map(|i| cube(1).at(v(i * 2 - 199, 0.5, 0))).chain([ground()]));
    let (first, base) = (world.save(), world.run(60).save());
    world.remove(id(9)).unwrap();
    world.spawn(ball(0.3).at(v(0, 3, 9))).unwrap();
    let later = world.run(5).save();
    let delta = later.delta_from(&base);
    assert_eq!(base.apply_delta(&delta).unwrap().to_bytes(), later.to_bytes());
    assert!(delta.len() * 20 < later.to_bytes().len(), "{} bytes", delta.len());
    assert!(first.apply_delta(&delta).is_err());
}

#[test]
fn a_difference_names_the_object_the_property_and_both_values() {
    let mut world = playground();
    let (before, velocity) = (world.run(100).save(), world.object(LAMP).unwrap().velocity());
    assert!(before.differences(&Snapshot::from_bytes(&before.to_bytes()).unwrap()).is_empty());

    world.set(LAMP, Property::Velocity(velocity + Vec3::X * Fx::EPSILON)).unwrap();
    let found = before.differences(&world.save());
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!((only.id, only.name.as_deref(), only.property.as_str()), (Some(LAMP), Some("lamp"), "velocity.x"));
    assert_eq!([&only.a, &only.b], [&Some(Value::Number(velocity.x)), &Some(Value::Number(velocity.x + Fx::EPSILON))]);

    world.set_motor(ROTOR, Some(Motor::speed(n(3)))).unwrap();
    world.remove(LIFT).unwrap();
    let found = before.differences(&world.run(1).save());
    for (id, property) in [(Some(ROTOR), "joint.motor.speed"), (Some(LIFT), "exists"), (None, "tick")] {
        assert!(found.iter().any(|it| it.id == id && it.property == property), "no {property}");
    }
}

#[test]
fn changes_list_what_was_spawned_removed_and_moved_either_way_in_time() {
    let resting = |x: i32| cube(1).at(v(x, 0.5, 0));
    let mut world = world([resting(0), resting(3), resting(6), block(1, 1, 1).at(v(9, 5, 0)), ground()]);
    let earlier = world.run(60).save();
    world.apply_impulse(IT, v(0, 3000, 0)).unwrap();
    world.remove(OTHER).unwrap();
    world.set(id(3), Property::Name(Some("still".into()))).unwrap();
    world.set(id(4), Property::Rotation(turn(0, 5, 0))).unwrap();
    let new = world.spawn(resting(20)).unwrap();
    let later = world.run(3).save();
    let (forward, back) = (later.changes_since(&earlier), earlier.changes_since(&later));
    assert_eq!([forward.spawned, forward.removed, forward.moved], [vec![new], vec![OTHER], vec![IT, id(4)]]);
    let poses = |id| (id, [&earlier, &later].map(|state| state.object(id).unwrap().pose()));
    assert_eq!(later.moves_since(&earlier), [IT, id(4)].map(poses));
    assert_eq!([back.spawned, back.removed, back.moved], [vec![OTHER], vec![new], vec![IT, id(4)]]);
}

#[test]
fn a_falling_body_that_is_put_elsewhere_has_moved_before_any_step() {
    let mut world = world([cube(1).at(v(0, 50, 0)), cube(1).at(v(5, 50, 0))]);
    let earlier = world.run(3).save();
    assert_eq!(world.save().changes_since(&earlier).moved, []);
    world.set(OTHER, Property::Position(v(9, 9, 9))).unwrap();
    let later = world.save();
    assert_eq!([later.changes_since(&earlier).moved, earlier.changes_since(&later).moved], [[OTHER], [OTHER]]);
}

#[test]
fn worlds_and_snapshots_cross_threads() {
    let mut world = small_world();
    let (copy, snapshot) = (world.clone(), world.save());
    let elsewhere = std::thread::scope(|scope| {
        scope.spawn(|| [World::from(&snapshot).run(20).hash(), copy.clone().run(20).hash()]).join().unwrap()
    });
    assert_eq!(elsewhere, [world.run(20).hash(); 2]);
}

#[test]
fn a_snapshot_shows_its_objects_as_they_were() {
    let mut world = world([ball(0.5).at(v(0, 9, 0)), ground()]);
    let (saved, then) = (world.run(10).save(), world.object(IT).unwrap().to_object());
    world.run(10).remove(OTHER).unwrap();
    assert_eq!(saved.object(IT).unwrap().to_object(), then);
    assert_eq!(saved.objects().map(|object| object.id()).collect::<Vec<_>>(), [IT, OTHER]);
    assert!(saved.object(id(3)).is_none());
}

#[test]
fn more_bytes_than_the_limit_are_refused_unread() {
    let mut bytes = vec![0; Snapshot::MAX_BYTES + 1];
    bytes[..4].copy_from_slice(b"LJSN");
    assert_eq!(Snapshot::from_bytes(&bytes).err(), Some(lockjoint_sim::SnapshotError::TooLarge));
}
