//! Joints whose carrier is turned to face back, and bodies that change between kinematic and dynamic.

use glam::{DQuat, DVec3};
use lockjoint_sim::{BodyKind, Edit, Joint, Motor, Object, Pose, Property, Shape, Vec3, World, scene};

use crate::rig::*;
use crate::support::*;

#[test]
fn every_joint_follows_a_carrier_that_is_turned_by_half_a_turn_about_any_axis() {
    let mut misses = Misses::default();
    let (hinge, slider) = (Joint::hinge(), Joint::slider());
    // Each with the most degrees that it lets its body twist and swing.
    let joints = [
        ("hinge", hinge.clone(), [180.0, 0.0]),
        ("limited hinge", hinge.clone().limits(n(-20), n(20)), [20.0, 0.0]),
        ("servo", hinge.motor(Motor::target(n(0))), [0.0, 0.0]),
        ("slider", slider.limits(n(0), n(0.01)), [0.0, 0.0]),
        ("weld", Joint::weld(), [0.0, 0.0]),
        ("cone", Joint::ball().swing(n(25)), [180.0, 25.0]),
        ("limb", Joint::ball().swing(n(25)).limits(n(-20), n(20)), [20.0, 25.0]),
        ("turret", Joint::ball().swing(n(25)).limits(n(-20), n(20)).motor(Motor::rotation(turn(0, 0, 0))), [0.0, 0.0]),
    ];
    let axes = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::new(1.0, 1.0, 0.0), DVec3::new(0.3, -0.2, 0.9)];
    for (name, joint, [twist, swing]) in joints {
        for (axis, degrees) in
            axes.into_iter().flat_map(|axis| [180.0, -180.0, 179.9, 180.001, 170.0].map(|it| (axis, it)))
        {
            for (kind, anchor) in [(BodyKind::Static, v(0, 0, 0)), (BodyKind::Kinematic, v(0.1, -0.4, 0))] {
                let mut carrier = block(0.2, 0.2, 0.2).collide(false);
                carrier.kind = kind;
                let held =
                    block(0.5, 0.3, 0.2).dynamic().at(v(0, 0.5, 1)).joint(joint.clone().anchor(anchor).to(OTHER));
                let (mut world, turned) =
                    (weightless([held, carrier]), DQuat::from_axis_angle(axis.normalize(), f64::to_radians(degrees)));
                world.run(2).set(OTHER, Property::Rotation(fixed_turn(turned))).unwrap();
                let (path, what) = (world.track(150), format!("{name} on a {kind:?} carrier, {degrees}° about {axis}"));
                let (end, pivot) = (path[149], real(anchor));
                let own = turned.inverse() * end.rotation;
                let gap = end.point(pivot.x, pivot.y, pivot.z).distance(turned * (pivot + DVec3::new(0.0, 0.5, 1.0)));
                misses.at_most(gap, 0.011, &format!("gap of the {what}"));
                misses.at_most(
                    (own * DVec3::Y).angle_between(DVec3::Y).to_degrees(),
                    swing + 0.3,
                    &format!("swing of the {what}"),
                );
                misses.at_most(
                    2.0 * own.y.abs().atan2(own.w.abs()).to_degrees(),
                    twist + 0.3,
                    &format!("twist of the {what}"),
                );
                misses.at_most(end.spin.length(), 3.0, &format!("spin left to the {what}"));
            }
        }
    }
    misses.assert_none();
}

/// Its centre of mass is 2 m from its origin, which moves at 1 m/s along Y. It turns at a radian a second about Y.
fn arm(kind: BodyKind) -> World {
    let shape = Shape::compound([(Shape::cuboid(v(0.5, 0.5, 0.5)), Pose::new(v(2, 0, 0), turn(0, 0, 0)))]).unwrap();
    let mut arm = Object::new(shape).rotated(turn(0, 90, 0)).angular_velocity(v(0, 1_f64.to_degrees(), 0));
    (arm.kind, arm.velocity) = (kind, if kind == BodyKind::Dynamic { v(-2, 1, 0) } else { Vec3::Y });
    weightless([arm])
}

#[test]
fn a_body_that_changes_its_kind_keeps_the_motion_of_every_point() {
    let (kinematic, dynamic) = (BodyKind::Kinematic, BodyKind::Dynamic);
    let event = |from, json: &str| scene::read_set(&arm(from), IT, json).unwrap();
    let routes = [
        (kinematic, Edit::Set(IT, Property::Kind(dynamic))),
        (kinematic, Edit::SetJoint(IT.into(), Joint::rope().length(n(50)).into())),
        (kinematic, event(kinematic, r#"{"dynamic": true, "friction": 0.1}"#)),
        (dynamic, Edit::Set(IT, Property::Kind(kinematic))),
        (dynamic, event(dynamic, r#"{"kinematic": true}"#)),
        (dynamic, Edit::Set(IT, Property::Kind(dynamic))),
    ];
    for (from, edit) in routes {
        let (mut changed, mut left) = (arm(from), arm(from));
        changed.apply(&edit).unwrap();
        // The two then part only as a circle leaves its tangent.
        let (changed, left) = (changed.after(1), left.after(1));
        for x in [0.0, 2.0] {
            at_most(changed.point(x, 0.0, 0.0).distance(left.point(x, 0.0, 0.0)), 0.0004, &format!("{edit:?}"));
        }
    }
}

#[test]
fn a_velocity_that_is_set_with_the_kind_stands() {
    let (kind, velocity) =
        (Edit::Set(IT, Property::Kind(BodyKind::Dynamic)), Edit::Set(IT, Property::Velocity(Vec3::Z)));
    let event = scene::read_set(&arm(BodyKind::Kinematic), IT, r#"{"velocity": [0, 0, 1], "dynamic": true}"#).unwrap();
    for edit in [Edit::Batch(vec![kind.clone(), velocity.clone()]), Edit::Batch(vec![velocity, kind]), event] {
        let mut world = arm(BodyKind::Kinematic);
        world.apply(&edit).unwrap();
        assert_eq!(world.body(IT).velocity, DVec3::Z, "{edit:?}");
    }
}
