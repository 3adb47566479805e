//! Which zero a joint takes when it is read back, changed and set again.

use lockjoint_sim::{Edit, Joint, Object, ObjectId, Pose, Quat, Shape, Spawner, Vec3, World, vec3};

const IT: ObjectId = ObjectId::new(1);
const FIRST: ObjectId = ObjectId::new(2);
const SECOND: ObjectId = ObjectId::new(3);

fn block() -> Object {
    Object::new(Shape::cuboid(vec3!(1, 1, 1)))
}

/// A block at the origin that is hinged to the first of two others, two turns from its zero.
fn hinged() -> (World, Joint) {
    let mut world = World::new();
    [Vec3::ZERO, vec3!(2, 0, 0), vec3!(0, 0, -5)].into_iter().for_each(|at| _ = world.spawn(block().at(at)).unwrap());
    world.set_joint(IT, Joint::hinge().to(FIRST).turns(2)).unwrap();
    let read = world.joint(IT).unwrap();
    (world, read)
}

fn zero(world: &World, id: ObjectId) -> (Vec3, i32) {
    world.joint(id).map(|joint| (joint.zero.unwrap().position, joint.turns)).unwrap()
}

#[test]
fn a_joint_read_back_and_tied_to_another_takes_a_new_zero_however_it_is_set() {
    let ways: [fn(&mut World, Joint) -> ObjectId; 4] = [
        |world, joint| world.set_joint(IT, joint).map(|()| IT).unwrap(),
        |world, joint| world.apply(&Edit::SetJoint(IT.into(), joint.into())).map(|_| IT).unwrap(),
        |world, joint| world.spawn(block().joint(joint)).unwrap(),
        |world, joint| {
            let loaded = postcard::from_bytes(&postcard::to_allocvec(&joint).unwrap()).unwrap();
            world.set_joint(IT, loaded).map(|()| IT).unwrap()
        },
    ];
    for set in ways {
        for (to, wanted) in [(Some(SECOND), vec3!(0, 0, 5)), (None, Vec3::ZERO)] {
            let (mut world, mut joint) = hinged();
            joint.to = to;
            let id = set(&mut world, joint);
            assert_eq!(zero(&world, id), (wanted, 0));
        }
    }
}

#[test]
fn a_joint_that_is_put_back_as_it_was_keeps_its_zero_and_leaves_no_trace() {
    let (mut world, saved) = hinged();
    let before = world.save().to_bytes();
    world.set_joint(IT, saved.clone().to(SECOND)).unwrap();
    world.apply(&Edit::SetJoint(IT.into(), saved.clone().into())).unwrap();
    assert_eq!(world.save().to_bytes(), before);

    world.apply(&Edit::Carry(IT, Pose::new(vec3!(0, 9, 0), Quat::IDENTITY))).unwrap();
    world.clear_joint(IT).unwrap();
    world.set_joint(IT, saved).unwrap();
    assert_eq!(zero(&world, IT), (vec3!(-2, 0, 0), 2));
}

#[test]
fn a_zero_given_on_purpose_is_kept_even_if_it_is_the_old_one() {
    let (_, read) = hinged();
    let (old, mut assigned) = (read.zero.unwrap(), read.clone());
    assigned.zero = Some(Pose::new(Vec3::Y, Quat::IDENTITY));
    for (joint, wanted) in
        [(read.zero(old), old.position), (Joint::weld().zero(old), old.position), (assigned, Vec3::Y)]
    {
        let (mut world, _) = hinged();
        world.set_joint(IT, joint.to(SECOND)).unwrap();
        assert_eq!(zero(&world, IT).0, wanted);
    }
}

#[test]
fn a_copy_of_an_assembly_keeps_its_zeros() {
    let (mut world, read) = hinged();
    let group = vec![(IT, block().at(vec3!(0, 9, 0)).joint(read)), (FIRST, block().at(vec3!(0, 20, 0)))];
    let copies = world.apply(&Edit::SpawnGroup(Spawner::AUTHORITY, group)).unwrap();
    assert_eq!((world.joint(copies[0]).unwrap().to, zero(&world, copies[0])), (Some(copies[1]), (vec3!(-2, 0, 0), 2)));
}
