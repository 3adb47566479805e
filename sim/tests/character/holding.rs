//! Grabbing and letting go, and moving what is jointed as one.

use lockjoint_sim::{BodyKind, Character, Edit, Joint, Motor, Pose};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_character_that_is_grabbed_and_let_go_walks_on() {
    let hand = ball(0.1).kinematic().at(v(0, 2.2, 0)).velocity(v(0, 1, 0));
    let mut world = world([walker(0, 0, 0), hand, ground()]);
    let before = world.object(IT).unwrap().to_object();
    world.set_joint(IT, Joint::ball().to(OTHER).anchor(v(0, 0.9, 0))).unwrap();
    near(feet(&world.after(60)).y, 1, 0.01, "height");
    world.clear_joint(IT).unwrap();
    let after = world.run(45).object(IT).unwrap();
    assert!(Character::is_grounded(&after) && after.to_object().character == before.character);
    steer(&mut world, IT, going(1, 0));
    near_vector(feet(&world.after(60)), [1.0, 0.0, 0.0], 0.005, "a second's walk");
}

#[test]
fn a_ledge_that_is_grabbed_holds_the_character_and_stays_what_it_was() {
    let ledge = block(1, 0.2, 1).at(v(0.9, 1.8, 0)).rotated(turn(0, 90, 0));
    let mesh = terrain(Made::Mesh, &[(-0.5, 0.0), (0.5, 0.0)]).remove(0).at(ledge.position);
    let hoist = Joint::slider().motor(Motor::target(n(-0.5)));
    for (ledge, joint, height) in [
        (ledge.clone(), Joint::ball().anchor(v(0, 0, -0.5)), 0.0),
        (mesh, Joint::weld(), 0.0),
        (ledge.clone().kinematic().velocity(v(0, 1, 0)), Joint::weld(), 1.0),
        (ledge.clone(), Joint::rope().anchor(v(0, 0, -0.9)).to_anchor(v(0, 0, 0)).length(n(1.396)), -0.5),
        (ledge, hoist, 0.5),
    ] {
        let mut world = world([walker(0, 0, 0), ledge.clone()]);
        world.set_joint((OTHER, "hand"), joint.to(IT)).unwrap();
        near_vector(feet(&world.after(60)), [0.0, height, 0.0], 0.005, "hanging");
        world.clear_joint((OTHER, "hand")).unwrap();
        assert!(feet(&world.after(60)).y < -2.0);
        let after = world.object(OTHER).unwrap();
        assert!(after.kind() != BodyKind::Dynamic && after.to_object().at(ledge.position) == ledge);
    }
}

#[test]
fn a_driven_capsule_hangs_from_what_it_grabs_or_is_grabbed_by_and_then_walks_on() {
    let lift = || ball(0.1).kinematic().at(v(0.5, 2.2, 0)).velocity(v(0, 1, 0));
    let grabs = [(IT, Joint::ball().to(OTHER).anchor(v(0.5, 0.9, 0))), (OTHER, Joint::ball().to(IT))];
    for ((holder, joint), is_removed) in grabs.into_iter().flat_map(|grab| [(grab.clone(), false), (grab, true)]) {
        let mut rig = Rig::new(person(0, 0, 0), [ball(0.1).at(v(9, 9, 9)), ground()]).settled();
        rig.world.remove(OTHER).unwrap();
        rig.world.apply(&Edit::Insert(vec![(OTHER, lift())])).unwrap();
        let before = rig.world.object(IT).unwrap().to_object();
        rig.world.set_joint(holder, joint).unwrap();
        for _ in 0..60 {
            rig.rules.drive(&mut rig.world, IT, walk(1, 0)).unwrap();
            rig.world.step();
        }
        near_vector(feet(&rig.world.body(IT)), [0.0, 1.0, 0.0], 0.02, "hanging");
        if is_removed {
            rig.world.remove(OTHER).unwrap();
        } else {
            rig.world.clear_joint(holder).unwrap();
            assert_eq!([IT, OTHER].map(|id| rig.world.object(id).unwrap().kind()), [BodyKind::Kinematic; 2]);
        }
        assert!(rig.after(stand(), 60).stands());
        assert_eq!(rig.world.object(IT).unwrap().to_object().at(before.position), before);
    }
}

#[test]
fn turning_a_character_takes_its_prop_round_and_leaves_its_partner() {
    let prop = cube(0.2).at(v(0.7, 1, 0)).mass(n(2)).joint(Joint::weld().to(IT));
    let partner = walker(0, 0, 3).joint(Joint::rope().to(IT).length(n(9)));
    let mut world = world([walker(0, 0, 0).controls(going(2, 0)), prop, partner, ground()]);
    let position = world.run(30).object(IT).unwrap().position();
    world.apply(&Edit::CarryMechanism(IT, Pose::new(position, turn(0, 90, 0)))).unwrap();
    for _ in 0..3 {
        near_vector(
            (world.body(OTHER).position - world.body(IT).position).with_y(0.0),
            [0.0, 0.0, -0.7],
            MM,
            "the prop",
        );
        near_vector(world.after(1).velocity, [2.0, 0.0, 0.0], 0.01, "velocity");
    }
    near_vector(feet(&world.body(id(3))), [0.0, 0.0, 3.0], SKIN + MM, "the partner");
}

#[test]
fn a_swinging_mechanism_that_is_moved_and_turned_swings_on_as_it_would_have() {
    let link = |x: f64| block(1, 0.1, 0.1).at(v(x, 0, 0)).joint(Joint::hinge().axis(v(0, 0, 1)).anchor(v(-0.5, 0, 0)));
    let mut second = link(1.5);
    second.joint = second.joint.map(|joint| joint.to(OTHER));
    let mut first = link(0.5);
    first.joint = first.joint.map(|joint| joint.to(IT));
    let weight = ball(0.1).at(v(2, 0, 0)).mass(n(3)).joint(Joint::weld().to(id(3)));
    let weight = weight.named_joint("stay", Joint::spring().to_anchor(v(1, 2, 0)));
    let mut left = world([block(0.1, 0.1, 0.1), first, second, weight]);
    let (mut moved, to) = (left.run(20).clone(), Pose::new(v(50, 7, 0), turn(0, 180, 0)));
    moved.apply(&Edit::CarryMechanism(IT, to)).unwrap();
    let expected = to.transform(left.run(30).object(id(4)).unwrap().position());
    near_vector(moved.run(30).body(id(4)).position, real(expected).into(), MM, "the weight");
    near(moved.body(id(3)).joint(), left.body(id(3)).joint(), 0.1, "the second hinge");

    let before = moved.clone();
    let edge = Edit::CarryMechanism(IT, Pose::new(v(1e9, 0, 0), turn(0, 0, 0)));
    assert_eq!(moved.apply(&edge).unwrap_err().property(), Some("to_anchor"));
    assert_same(&moved, &before);
}
