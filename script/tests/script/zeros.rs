//! Which zero a joint takes when a script reads it back, changes it and sets it again.

use lockjoint_sim::{Vec3, vec3};

use crate::rig::{IT, passes};

/// The zero that the panel ends with. It is hinged to the world two turns from its zero, and `j` is that joint.
fn zero_after(source: &str) -> (Vec3, i32) {
    let start = "assert(me:set{ position = { 0, 1, 0 } }) assert(me:set_joint{ type = 'hinge', turns = 2 })";
    let rig = passes(&format!("{start} local j = me:joint() {source}"));
    let joint = rig.world.joint((IT, "arm")).or(rig.world.joint(IT)).unwrap();
    (joint.zero.unwrap().position, joint.turns)
}

#[test]
fn a_joint_read_back_and_tied_to_another_takes_a_new_zero_however_it_is_set() {
    for source in [
        "j.to = 2 assert(me:set_joint(j))",
        "j.to = 'rafter' assert(me:set_joint(j, 'arm'))",
        "j.to = objects:named('rafter')[1] assert(me:set{ joint = j })",
        "j.to = 2 assert(me:set{ joints = { arm = j } })",
        "local copy = table.clone(j) copy.to = 2 assert(me:clear_joint()) assert(me:set('joint', copy))",
    ] {
        assert_eq!(zero_after(source), (vec3!(-9, -8, -9), 0), "{source}");
    }
    let back = "assert(me:set_joint{ type = 'weld', to = 2 }) j = me:joint() j.to = nil assert(me:set_joint(j))";
    assert_eq!(zero_after(back), (Vec3::Y, 0));
}

#[test]
fn a_joint_that_is_put_back_as_it_was_keeps_its_zero() {
    let away = "assert(me:set{ position = { 5, 5, 5 } }) assert(me:set_joint{ type = 'weld', to = 2 })";
    assert_eq!(zero_after(&format!("{away} assert(me:set_joint(j))")), (Vec3::Y, 2));
    let by_name = "j = me:joint() j.to = 'rafter' assert(me:set{ position = { 0, 0, 0 } }) assert(me:set_joint(j))";
    assert_eq!(zero_after(&format!("{away} {by_name}")), (vec3!(-4, -4, -4), 0));
}

#[test]
fn a_zero_given_on_purpose_is_kept_even_if_it_is_the_old_one() {
    for (source, wanted) in [
        ("j.zero = { position = { 1, 2, 3 } }", vec3!(1, 2, 3)),
        ("j.zero.position = vec(1, 2, 3)", vec3!(1, 2, 3)),
        ("j.zero = table.clone(j.zero)", Vec3::Y),
        ("j = { type = 'weld', zero = j.zero }", Vec3::Y),
    ] {
        assert_eq!(zero_after(&format!("{source} j.to = 2 assert(me:set_joint(j))")).0, wanted, "{source}");
    }
}
