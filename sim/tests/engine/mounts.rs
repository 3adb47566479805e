//! Objects that are mounted on others.

use lockjoint_sim::{Edit, Joint, Object, ObjectId, Pose, Property, TouchKind, World};

use crate::support::*;

fn on(mount: ObjectId, object: Object) -> Object {
    object.joint(Joint::weld().to(mount)).mounted(true)
}

/// A cart, with a mast on it, a lamp on the mast, and a trailer that is only tied to it.
fn cart() -> World {
    let [mast, lamp] = [on(IT, cube(1).at(v(2, 0, 0))), on(OTHER, cube(1).at(v(2, 0, 3)))];
    weightless([cube(1), mast, lamp, cube(1).at(v(-2, 0, 0)).joint(Joint::weld().to(IT))])
}

fn places(world: &World) -> Vec<[f64; 3]> {
    Vec::from_iter(world.objects().map(|it| real(it.position()).to_array().map(|part| (part * 1e6).round() / 1e6)))
}

#[test]
fn what_is_mounted_goes_wherever_its_mount_is_put() {
    let (to, quarter) = (v(100, 0, 0), turn(0, 90, 0));
    let set = [Property::Position(to), Property::Rotation(quarter)].map(|it| Edit::Set(IT, it));
    for edit in [Edit::Batch(set.into()), Edit::Carry(IT, Pose::new(to, quarter))] {
        let mut world = cart();
        world.apply(&edit).unwrap();
        assert_eq!(places(&world), [[100.0, 0.0, 0.0], [100.0, 0.0, -2.0], [103.0, 0.0, -2.0], [-2.0, 0.0, 0.0]]);
    }
}

#[test]
fn a_move_that_would_put_a_part_out_of_range_moves_nothing() {
    let mut world = cart();
    let before = world.hash();
    assert!(world.set(IT, Property::Position(v(1e9 - 1.0, 0, 0))).is_err());
    assert_eq!(world.hash(), before);
}

#[test]
fn what_is_mounted_is_removed_with_its_mount_and_not_the_other_way() {
    let left = |removed, is_ring: bool| {
        let mut world = cart();
        if is_ring {
            world.set_joint(IT, Joint::weld().to(id(3))).unwrap();
            world.set(IT, Property::Mounted(true)).unwrap();
        }
        world.remove(removed).unwrap();
        Vec::from_iter(world.objects().map(|it| it.id().get()))
    };
    assert_eq!([left(IT, false), left(OTHER, false), left(OTHER, true)], [vec![4], vec![1, 4], vec![4]]);
}

#[test]
fn a_mounted_sensor_notices_all_but_its_mount() {
    let mut world = weightless([ball(0.5), on(IT, ball(2).sensor(true)), ball(0.5).at(v(1.5, 0, 0))]);
    world.step();
    assert_eq!(world.sensed(OTHER), [id(3)]);
    world.set(OTHER, Property::Mounted(false)).unwrap();
    world.step();
    assert_eq!(world.sensed(OTHER), [IT, id(3)]);
    assert_eq!(Vec::from_iter(world.touches().iter().map(|it| (it.a, it.kind))), [(IT, TouchKind::Entered)]);
}
