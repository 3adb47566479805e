//! The checksum stops accidents. These go past it, to the checks that stop bytes which were written wrong.

use alloc::vec::Vec;

use super::*;
use crate::stored::Deltas;
use crate::stored::{OPTIONAL, put_bytes};
use crate::{Joint, Motor, Object, Rng, Shape, World, fx, vec3};

fn busy_world() -> World {
    let mut world = World::new();
    let block = |x| Object::new(Shape::cuboid(vec3!(1, 1, 1))).at(vec3!(0, 0.5, 0) + crate::Vec3::X * x).dynamic();
    world.spawn(Object::new(Shape::cuboid(vec3!(40, 1, 40))).at(vec3!(0, -0.5, 0)).named("ground")).unwrap();
    world.spawn(block(-6).data("score", 3)).unwrap();
    let base = world.spawn(block(0)).unwrap();
    let hinge = Joint::hinge().to(base).motor(Motor::speed(fx!(90))).force(fx!(5000)).limits(fx!(-10), fx!(400));
    world.spawn(block(2).joint(hinge).named_joint("leash", Joint::rope().length(fx!(2)))).unwrap();
    (0..50).for_each(|_| world.step());
    world.apply_force(base, vec3!(10, 0, 0)).unwrap();
    assert!(world.objects().any(|object| object.is_asleep()));
    world
}

fn resealed(mut body: Vec<u8>) -> Vec<u8> {
    body.extend(hash_bytes(&body).to_le_bytes());
    body
}

fn body_of(world: &World) -> Vec<u8> {
    let bytes = world.save().to_bytes();
    bytes[..bytes.len() - 8].to_vec()
}

/// The byte that holds the simulation version, while both versions are below 128.
const SIMULATION_AT: usize = MAGIC.len() + 1;

#[test]
fn a_contact_between_rotations_that_are_barely_of_unit_length_loads() {
    for error in [-127, 127].map(crate::Fx::from_bits) {
        let rotation = crate::Quat::from_xyzw(fx!(0), fx!(0), fx!(0), fx!(1) + error);
        assert!(rotation.is_unit() && !(rotation * rotation).is_unit());
        let (mut world, block) = (World::new(), Object::new(Shape::cuboid(vec3!(1, 1, 1))).rotated(rotation));
        world.spawn(block.clone()).unwrap();
        world.spawn(block.at(vec3!(0, 1, 0)).dynamic()).unwrap();
        world.step();
        assert_eq!(world.touches().len(), 1);
        assert_eq!(Snapshot::from_bytes(&world.save().to_bytes()).map(|loaded| loaded.hash()), Ok(world.hash()));
    }
}

#[test]
fn whatever_loads_from_altered_bytes_steps_and_saves_again() {
    let (good, mut rng, mut loaded) = (body_of(&busy_world()), Rng::new(5), 0);
    for trial in 0..6000 {
        let mut body = good.clone();
        // Under another simulation version no stored hash stands in the way.
        body[SIMULATION_AT] += u8::from(trial % 2 == 0);
        for _ in 0..=trial % 3 {
            let at = rng.below(body.len() as u64) as usize;
            body[at] = rng.next_u64() as u8;
        }
        if let Ok(snapshot) = Snapshot::from_bytes(&resealed(body)) {
            let mut world = World::from(&snapshot);
            (0..3).for_each(|_| world.step());
            assert_eq!(Snapshot::from_bytes(&world.save().to_bytes()).map(|again| again.hash()), Ok(world.hash()));
            loaded += 1;
        }
    }
    assert!(loaded > 500, "only {loaded} got as far as a step");
}

#[test]
fn a_snapshot_from_a_later_simulation_version_keeps_every_property_and_plays_on() {
    let world = busy_world();
    let mut body = body_of(&world);
    body[SIMULATION_AT] += 1;
    let bytes = resealed(body);
    assert_eq!(Snapshot::simulation_version_of(&bytes), Some(SIMULATION_VERSION + 1));
    let mut loaded = World::from(&Snapshot::from_bytes(&bytes).unwrap());
    assert!(
        loaded.objects().map(|it| (it.id(), it.to_object())).eq(world.objects().map(|it| (it.id(), it.to_object())))
    );
    (0..60).for_each(|_| loaded.step());
    assert!(loaded.objects().skip(1).all(|block| (block.position().y - fx!(0.5)).abs() < fx!(0.01)));
}

#[test]
fn a_later_format_is_refused_as_that() {
    let mut body = body_of(&World::new());
    body[MAGIC.len()] += 1;
    assert_eq!(Snapshot::from_bytes(&resealed(body)).err(), Some(SnapshotError::NewerFormat(FORMAT_VERSION + 1)));
}

#[test]
fn a_section_from_a_later_release_is_skipped_if_optional_and_named_as_newer_if_not() {
    let (world, base) = (busy_world(), World::new().save());
    for (kind, wanted) in [(OPTIONAL | 40, Ok(world.hash())), (40, Err(SnapshotError::NewerFormat(FORMAT_VERSION)))] {
        let [whole, delta] = [world.save().to_bytes(), world.save().delta_from(&base)].map(|mut bytes| {
            bytes.truncate(bytes.len() - 8);
            put_bytes(&mut bytes, kind, b"vehicles");
            resealed(bytes)
        });
        assert_eq!(Snapshot::from_bytes(&whole).map(|loaded| loaded.hash()), wanted);
        assert_eq!(base.apply_delta(&delta).map(|loaded| loaded.hash()), wanted);
    }
}

#[test]
fn an_unknown_tag_anywhere_is_newer_and_bytes_that_stop_short_of_it_are_damaged() {
    const NEW: u8 = 99;
    // A section, and its bytes up to a tag. `1, 1, 0, 1, 2` is one object, its id, and "given as a sphere of radius 1".
    let places: [(&str, u8, &[u8]); 12] = [
        ("setting", 2, &[1, NEW]),
        ("source", 5, &[1, 1, NEW]),
        ("shape", 5, &[1, 1, 0, NEW]),
        ("compound's part", 5, &[1, 1, 0, 5, 1, NEW]),
        ("property", 5, &[1, 1, 0, 1, 2, 1, NEW]),
        ("kind of body", 5, &[1, 1, 0, 1, 2, 1, 4, NEW]),
        ("kind of joint", 5, &[1, 1, 0, 1, 2, 0, 1, 0, NEW]),
        ("joint option", 5, &[1, 1, 0, 1, 2, 0, 1, 0, 0, 1, NEW]),
        ("motor", 5, &[1, 1, 0, 1, 2, 0, 1, 0, 0, 1, 6, 1, NEW]),
        ("load's field", 6, &[1, 1, 1, NEW]),
        ("kind of touch", 8, &[1, 1, 2, NEW]),
        ("touch's field", 8, &[1, 1, 2, 0, 1, NEW]),
    ];
    for (what, kind, bytes) in places {
        let read = |bytes| {
            let mut body = body_of(&World::new())[..=SIMULATION_AT].to_vec();
            put_bytes(&mut body, kind, bytes);
            Snapshot::from_bytes(&resealed(body)).err()
        };
        assert_eq!(read(bytes), Some(SnapshotError::NewerFormat(FORMAT_VERSION)), "{what}");
        assert_eq!(read(&bytes[..bytes.len() - 1]), Some(UNDECODABLE), "{what}");
    }
}

#[test]
fn touches_loads_and_broken_joints_are_stored_whole() {
    let mut world = busy_world();
    let ball = Object::new(Shape::sphere(fx!(1))).dynamic();
    let landed = world.spawn(ball.clone().at(vec3!(9, 1, 9))).unwrap();
    world.spawn(ball.at(vec3!(9, 9, 9)).joint(Joint::weld().break_force(fx!(1)))).unwrap();
    world.step();
    world.apply_force(landed, vec3!(1, 2, 3)).and(world.apply_torque(landed, vec3!(4, 5, 6))).unwrap();
    assert!(world.touches().iter().any(|touch| touch.impulse > fx!(0)) && world.broken_joints().len() == 1);
    assert_eq!(Snapshot::from_bytes(&world.save().to_bytes()).unwrap().differences(&world.save()), []);
}
