//! Setting, reading, changing and clearing joints, and the calls that are refused.

use lockjoint_sim::{BodyKind, Edit, Error, Joint, JointKind, Motor, Pose, Property, Quat, Vec3, World};

use crate::scenes::{door, wheel};
use crate::support::*;

/// A world built from another's properties alone.
fn rebuilt(original: &World) -> World {
    world_with(original.settings(), original.objects().map(|object| object.to_object()))
}

#[test]
fn a_joint_reads_back_exactly_as_set_with_its_zero() {
    let pose = Pose::new(v(1, 2, 3), turn(10, 20, 30));
    let mut world = world([block(1, 1, 1).at(pose.position).rotated(pose.rotation)]);
    let hinge = Joint::hinge().axis(v(0, 0, 7)).max(n(100)).motor(Motor::speed(n(5))).force(n(-1));
    world.set_joint(IT, hinge.clone()).unwrap();
    assert_eq!(world.run(30).joint(IT), Some(hinge.zero(pose)));
}

#[test]
fn setting_a_joint_makes_the_object_dynamic_and_clearing_it_leaves_it_so() {
    for &kind in JointKind::ALL.iter().filter(|&&kind| kind != JointKind::Gear) {
        let mut world = world([block(1, 1, 1)]);
        world.set_joint(IT, Joint::new(kind)).unwrap();
        assert_eq!(world.object(IT).unwrap().kind(), BodyKind::Dynamic);
        world.clear_joint(IT).unwrap();
        assert!(world.joint(IT).is_none() && world.joint_reading(IT).is_none());
        near(world.after(60).velocity.y, -G, 1e-4, "speed after 1 s");
    }
}

#[test]
fn only_setting_a_joint_again_moves_its_zero() {
    let mut world = weightless([wheel(Joint::hinge().motor(Motor::target(n(400))))]);
    world.run(180).set_motor(IT, None).unwrap();
    world.update_joint(IT, |hinge| hinge.max = Some(n(500))).unwrap();
    world.set(IT, Property::Mass(Some(n(3)))).unwrap();
    near(world.after(10).joint(), 400, 0.5, "angle after other edits");
    assert_eq!(world.joint(IT).map(|hinge| (hinge.max, hinge.motor, hinge.turns)), Some((Some(n(500)), None, 1)));
    world.set_joint(IT, Joint::hinge()).unwrap();
    near(world.body(IT).joint(), 0, 1e-4, "angle after setting it again");
}

#[test]
fn each_verb_can_address_a_named_joint() {
    let mut world = world([cube(1).joint(Joint::rope().length(n(50)))]);
    let (rope, rail) = (world.joint(IT), (IT, "rail"));
    world.set_joint(rail, Joint::slider()).unwrap();
    world.set_motor(rail, Some(Motor::target(n(5)))).unwrap();
    world.update_joint(rail, |slider| slider.max = Some(n(2))).unwrap();
    near(world.run(120).joint_reading(rail).unwrap().position().unwrap().to_f64(), 2, 0.005, "offset");
    world.clear_joint(rail).unwrap();
    assert_eq!((world.joint(rail), world.joint(IT)), (None, rope));
}

#[test]
fn a_wrong_joint_is_refused_with_its_reason_and_changes_nothing() {
    let mut world = world([wheel(Joint::hinge()), block(1, 1, 1).at(v(5, 0, 0))]);
    let before = world.run(3).clone();
    for (joint, word) in [
        (Joint::hinge().limits(n(10), n(5)), "min"),
        (Joint::hinge().to(id(99)), "to"),
        (Joint::hinge().swing(n(10)), "swing"),
        (Joint::hinge().motor(Motor::rotation(Quat::IDENTITY)), "target"),
        (Joint::hinge().motor(Motor::speed(n(1)).spring(n(1), n(1))), "stiffness"),
        (Joint::weld().motor(Motor::speed(n(1))), "motor"),
        (Joint::ball().max(n(181)), "max"),
        (Joint::rope().length(n(-1)), "length"),
        (Joint::rope().stiffness(n(1)), "stiffness"),
        (Joint::spring().damping(n(-1)), "damping"),
        (Joint::slider().anchor(v(1e9, 0, 0)), "anchor"),
    ] {
        for object in [IT, OTHER] {
            let error = world.set_joint(object, joint.clone()).unwrap_err();
            assert!(error.property() == Some(word) && error.to_string().contains(word), "{word}: {error}");
        }
    }
    assert_eq!(world.set_joint(IT, Joint::weld().to(IT)).unwrap_err().property(), Some("to"));
    assert_eq!(world.set_joint(id(99), Joint::weld()), Err(Error::NoSuchObject(id(99))));
    assert_eq!(world.set_motor(OTHER, None), Err(Error::NoSuchJoint(OTHER)));
    assert_eq!(world.update_joint((IT, "other"), |_| ()), Err(Error::NoSuchJoint(IT)));
    assert!(world.update_joint(IT, |hinge| hinge.kind = JointKind::Slider).is_err());
    assert!(world.update_joint(IT, |hinge| hinge.to = Some(OTHER)).is_err());
    assert!(world.set(IT, Property::Kind(BodyKind::Static)).is_err());
    assert_same(&world, &before);
}

#[test]
fn an_axis_of_no_length_is_up() {
    let turned = |axis| weightless([wheel(Joint::hinge().axis(axis).motor(Motor::speed(n(45))))]).after(30);
    assert_eq!(turned(Vec3::ZERO), turned(Vec3::Y));
}

#[test]
fn removing_an_object_removes_the_joints_tied_to_it() {
    let held = cube(1).joint(Joint::weld().to(OTHER)).named_joint("kept", Joint::rope());
    let mut world = world([held.named_joint("lost", Joint::ball().to(OTHER)), block(1, 1, 1).at(v(5, 0, 0))]);
    world.remove(OTHER).unwrap();
    assert!(world.joint(IT).is_none() && world.joint((IT, "lost")).is_none() && world.joint((IT, "kept")).is_some());
}

#[test]
fn a_joint_to_the_world_stays_put_unless_it_is_carried() {
    let mut world = world([door(0.0, Joint::hinge())]);
    world.set(IT, Property::Position(v(0.5, 2, 0))).unwrap();
    near_vector(world.after(120).position, [0.5, 0.0, 0.0], 0.003, "the door, pulled back");

    world.apply(&Edit::Carry(IT, Pose::new(v(10, 3, 0), turn(0, 90, 0)))).unwrap();
    near_vector(world.after(60).point(-0.5, 0.0, 0.0), [10.0, 3.0, 0.5], 0.003, "the hinge, carried");
    near(world.body(IT).joint(), 0, 0.5, "angle");
}

#[test]
fn a_joint_follows_a_static_partner_that_is_moved() {
    let mut world = world([cube(1).joint(Joint::weld().to(OTHER)), block(1, 1, 1).at(v(0, 2, 0))]);
    world.run(100).set(OTHER, Property::Position(v(1, 2, 0))).unwrap();
    near_vector(world.after(120).position, [1.0, 0.0, 0.0], 0.003, "position");
}

#[test]
fn properties_rebuild_the_same_joint_with_the_same_zero() {
    let mut world = world([door(60.0, Joint::hinge().limits(n(0), n(100)))]);
    let before = world.after(60).joint();
    near(before, 60, 1, "angle when saved");
    let swing = rebuilt(&world).track(120);
    near(swing[0].joint(), before + 1.0, 0.1, "angle one tick after loading");
    near(highest(&swing, Body::joint), 100, 1, "widest angle after loading");
}

#[test]
fn properties_carry_a_joint_bit_for_bit_past_a_whole_turn() {
    let hinge = Joint::hinge().axis(v(1, 2, 3)).max(n(720)).motor(Motor::speed(n(225)));
    let mut world = weightless([wheel(hinge).rotated(turn(10, 20, 30))]);
    near(world.after(120).joint(), 450, 2, "angle when saved");
    let again = rebuilt(&world);
    assert_eq!(again.body(IT), world.body(IT));
    assert_eq!(again.object(IT).unwrap().to_object(), world.object(IT).unwrap().to_object());
}
