//! A joint's `drag`.

use lockjoint_sim::{Error, Joint, JointKind, Snapshot};

use crate::support::*;

#[test]
fn a_top_on_a_ball_joint_slows_at_the_rate_of_its_drag() {
    for drag in [0.0_f64, 1.0] {
        let top = ball(0.5).at(v(0, 0.5, 0)).friction(n(0)).angular_velocity(v(0, 10_f64.to_degrees(), 0));
        let path = world([top.joint(Joint::ball().drag(n(drag))), ground()]).track(60);
        near(path[59].spin.y, 10.0 * (-drag).exp(), 0.15, "spin after a second");
    }
}

#[test]
fn every_kind_but_a_weld_or_a_gear_takes_a_drag_from_0_to_10_000() {
    for &kind in JointKind::ALL.iter().filter(|&&kind| kind != JointKind::Gear) {
        let set = |drag: f64| world([cube(1)]).set_joint(IT, Joint::new(kind).drag(n(drag)));
        for drag in [-0.001, 0.0, 10_000.0, 10_000.001] {
            match set(drag) {
                Ok(()) => assert!(kind != JointKind::Weld && (0.0..=10_000.0).contains(&drag)),
                Err(Error::NoSuchOption { option, .. }) => assert_eq!((kind, option), (JointKind::Weld, "drag")),
                Err(error) => assert!(drag.fract() != 0.0 && error.property() == Some("drag"), "{error}"),
            }
        }
    }
}

#[test]
fn it_is_saved_and_named_in_a_difference() {
    let [plain, slowed] = [Joint::hinge(), Joint::hinge().drag(n(2))].map(|joint| world([cube(1).joint(joint)]).save());
    let loaded = Snapshot::from_bytes(&slowed.to_bytes()).unwrap();
    assert_eq!(Vec::from_iter(plain.differences(&loaded).into_iter().map(|it| it.property)), ["joint.drag"]);
}
