//! Joints under loads that iteration alone cannot hold.

use glam::DVec3;
use lockjoint_sim::{Joint, JointId, Vec3};

use crate::scenes::{chain, to_previous};
use crate::support::*;

#[test]
fn a_light_chain_holds_a_tonne() {
    for load in [1.0, 100.0, 1000.0] {
        let hook = Joint::ball().to(id(20)).anchor(v(-0.25, 0, 0));
        let weight = ball(0.25).at(v(10.25, 0, 0)).mass(n(load)).collide(false).joint(hook);
        let mut world = sleepless(chain(1, Vec3::ZERO, 20).chain([weight]));
        let (mut worst, mut lowest) = (0.0_f64, 0.0_f64);
        for _ in 0..600 {
            let end = world.run(1).body(id(21));
            let (mut tail, mut moment) = (DVec3::ZERO, load * end.position.y);
            for link in (1..=20).map(|i| world.body(id(i))) {
                worst = worst.max(tail.distance(link.point(0.0, -0.25, 0.0)));
                tail = link.point(0.0, 0.25, 0.0);
                moment += link.position.y;
            }
            (worst, lowest) = (worst.max(tail.distance(end.point(-0.25, 0.0, 0.0))), lowest.min(end.position.y));
            at_most(moment / (20.0 + load), 0.05, "height of the centre of mass, which must gain no energy");
        }
        at_most(lowest, -10, "lowest point of the swing");
        at_most(worst, 0.03, &format!("worst gap under {load} kg"));
    }
}

#[test]
fn a_link_holds_ten_thousand_times_its_mass() {
    for joint in [Joint::ball(), Joint::hinge().axis(Vec3::Z), Joint::weld(), Joint::rope().length(n(0))] {
        let joint = joint.anchor(v(0, 0.5, 0)).collide(false);
        let load = cube(1).mass(n(10_000)).at(v(0, -1.5, 0)).joint(joint.clone().to(OTHER));
        let path = sleepless([load, cube(1).mass(n(1)).at(v(0, -0.5, 0)).joint(joint.clone())]).track(300);
        at_most(highest(&path, |load| (load.position.y + 1.5).abs()), 0.01, &format!("sag of a {}", joint.kind.name()));
    }
}

#[test]
fn a_welded_beam_does_not_sag() {
    let mut world = sleepless((0..10).map(|i| {
        let weld = to_previous(Joint::weld().anchor(v(-0.25, 0, 0)), i + 1, 1);
        cube(0.5).at(v(0.25 + f64::from(i) / 2.0, 0, 0)).mass(n(1)).collide(false).joint(weld)
    }));
    for _ in 0..600 {
        at_most(-world.run(1).body(id(10)).position.y, 0.005, "sag at the tip");
    }
}

#[test]
fn a_joint_breaks_past_its_load_and_not_before() {
    for weld in [Joint::weld().break_force(n(100)), Joint::weld().anchor(v(2, 0, 0)).break_torque(n(200))] {
        let hung = |mass: i32| world([cube(1).mass(n(mass)).joint(weld.clone())]);
        near(hung(8).after(60).position.y, 0, 0.002, "height under 78 N");
        let mut world = hung(12);
        let broken: Vec<JointId> = (0..60).flat_map(|_| world.run(1).broken_joints().to_vec()).collect();
        at_most(world.body(IT).position.y, -4, "height under 118 N");
        assert_eq!((broken, world.joint(IT)), (vec![IT.into()], None));
    }
}

#[test]
fn a_bridge_tied_at_both_ends_carries_a_load() {
    let hinge = |x: f64| Joint::hinge().axis(Vec3::Z).anchor(v(x, 0, 0));
    let planks = (0..11).map(|i| {
        let plank =
            block(1, 0.1, 2).at(v(0.5 + f64::from(i), 0, 0)).mass(n(10)).joint(to_previous(hinge(-0.5), i + 2, 2));
        if i == 10 { plank.named_joint("far", hinge(0.5)) } else { plank }
    });
    let mut world = world([cube(0.6).at(v(5.5, 0.4, 0)).mass(n(80))].into_iter().chain(planks));
    at_most(-world.after(600).position.y, 0.4, "depth of the load");
    near_vector(world.body(id(12)).point(0.5, 0.0, 0.0), [11.0, 0.0, 0.0], 0.03, "the far end");
}

#[test]
fn a_door_on_two_hinges_swings_as_on_one() {
    let lower = Joint::hinge().anchor(v(-0.5, -0.8, 0));
    let end = world([crate::scenes::door(90.0, Joint::hinge()).named_joint("lower", lower)]).after(120);
    near(end.joint(), 180, 1, "angle after 2 s");
}

#[test]
fn joints_that_contradict_each_other_do_not_explode() {
    let pulled = |x: i32| Joint::rope().to_anchor(v(x, 0, 0));
    let path = world([cube(0.5).joint(pulled(-3)).named_joint("right", pulled(3))]).track(300);
    at_most(highest(&path, |cube| cube.position.length()), 2.1, "distance from the middle");
    at_most(highest(&path, |cube| cube.velocity.length()), 10, "speed");
}

#[test]
fn joints_that_cannot_all_hold_come_to_rest() {
    let pulled = |x: f64| Joint::rope().to_anchor(v(x, 0, 0));
    let between = |x: f64| vec![cube(0.5).joint(pulled(-x)).named_joint("right", pulled(x))];
    let tethered = |length: f64| {
        let rope = Joint::rope().to(id(2)).to_anchor(v(0, 0.1, 0)).length(n(length));
        let welded = cube(0.5).at(v(2, 0.25, 0)).joint(Joint::weld().to(id(2))).named_joint("rope", rope);
        vec![welded, cube(0.5).at(v(0, 0.25, 0)), ground()]
    };
    for objects in [between(3.0), between(1.01), between(1.003), tethered(1.0), tethered(1.99)] {
        let path = world(objects).track(300);
        at_most(highest(&path, |cube| cube.velocity.length()), 0.5, "speed");
        assert!(path[299].asleep, "{:?}", path[299]);
    }
}
