//! Ragdolls from skeletons, their poses, and the change to and from a character.

use glam::DVec3;
use lockjoint_sim::{Bone, Character, Joint, Pose, Ragdoll, Skeleton, Spawner, World};

use crate::rig::*;
use crate::support::*;

fn human() -> Skeleton {
    Skeleton::new(Skeleton::person()).unwrap()
}

fn spawn(world: &mut World, skeleton: &Skeleton, pose: Pose) -> Ragdoll {
    Ragdoll::spawn(world, Spawner::SCENE, skeleton, pose).unwrap()
}

fn part(world: &World, doll: &Ragdoll, name: &str) -> Body {
    world.body(doll.part(name).unwrap())
}

#[test]
fn a_pose_puts_the_limbs_where_geometry_says_whichever_way_it_faces() {
    let mut world = world([]);
    let doll = spawn(&mut world, &human(), Pose::new(v(5, 0, 0), turn(0, 90, 0)));
    world.set_joint(doll.part("pelvis").unwrap(), Joint::weld()).unwrap();
    let pose = [("left arm", turn(0, 0, 90)), ("left forearm", turn(-90, 0, 0)), ("right thigh", turn(-60, 0, 0))];
    doll.hold(&mut world, &pose, n(150)).unwrap();
    world.run(50);
    // Its left is now −Z, and its front +X.
    near_vector(part(&world, &doll, "left forearm").position, [5.175, 1.5, -0.53], 0.005, "the forearm");
    near_vector(part(&world, &doll, "right shin").position, [5.0 + 0.66 * 0.866, 0.93 - 0.33, 0.1], 0.005, "the shin");
    doll.hold(&mut world, &pose, n(0)).unwrap();
    assert!(part(world.run(40), &doll, "left forearm").position.y < 1.2);
    assert_eq!(doll.hold(&mut world, &[("tail", turn(0, 0, 0))], n(1)).unwrap_err().property(), Some("pose"));
}

#[test]
fn help_keeps_it_standing_through_a_shove_that_fells_it_otherwise() {
    for (help, stands) in [(300, true), (0, false)] {
        let mut world = world([ground()]);
        let doll = spawn(&mut world, &human(), Pose::new(v(0, 0, 0), turn(0, 130, 0)));
        doll.hold(&mut world, &[], n(300)).unwrap();
        doll.keep_upright(&mut world, n(300)).unwrap();
        doll.keep_upright(world.run(5), n(help)).unwrap();
        world.apply_impulse(doll.part("chest").unwrap(), v(40, 0, -30)).unwrap();
        let head = part(world.run(100), &doll, "head").position.y;
        assert!(if stands { head > 1.66 } else { head < 0.6 }, "{head}");
    }
}

#[test]
fn help_rights_it_from_any_side_and_leaves_it_free_to_move() {
    let trunk = Bone::new("trunk", [v(0, 0, -0.4), v(0, 0, 0.4)], n(0.2), n(20));
    let dog = Skeleton::new([
        trunk,
        Bone::new("tail", [v(0, 0, -0.4), v(0, 0.2, -0.6)], n(0.03), n(1)).parent("trunk", Joint::weld()),
    ]);
    for lying in [turn(90, 0, 0), turn(-90, 40, 0), turn(0, 0, 90), turn(10, 70, 170)] {
        let mut world = weightless([]);
        let doll = spawn(&mut world, dog.as_ref().unwrap(), Pose::new(v(0, 0, 0), lying));
        doll.keep_upright(&mut world, n(30)).unwrap();
        world.apply_impulse(doll.part("trunk").unwrap(), v(21, 0, 0)).unwrap();
        near((world.after(120).rotation * DVec3::Y).y, 1, 0.001, "upness");
        near_vector(
            (world.body(IT).velocity * 20.0 + world.body(OTHER).velocity) / 21.0,
            [1.0, 0.0, 0.0],
            0.01,
            "velocity",
        );
    }
}

#[test]
fn a_character_falls_as_a_ragdoll_with_its_momentum_and_gets_up_where_that_lies() {
    let mut world = world([walker(0, 0, 0).mass(n(90)).controls(going(4, 0)), ground()]);
    let doll = Ragdoll::from_character(world.run(10), Spawner::SCENE, &human(), IT).unwrap();
    let momentum = doll.parts().map(|id| world.body(id).velocity * world.object(id).unwrap().mass().to_f64());
    near_vector(momentum.sum(), [360.0, 0.0, 0.0], 0.01, "momentum");
    let pelvis = part(world.run(110), &doll, "pelvis").position;
    assert!(pelvis.x > 2.0 && pelvis.y < 0.4 && world.body(IT).asleep, "{pelvis}");

    assert_eq!((doll.to_character(&mut world), world.len()), (Ok(IT), 2));
    near_vector(feet(&world.body(IT)), [pelvis.x, 0.0, pelvis.z], MM, "its feet");
    steer(world.run(20), IT, going(0, 2));
    near_vector(world.after(10).velocity, [0.0, 0.0, 2.0], MM, "velocity");
    assert!(Character::is_grounded(&world.object(IT).unwrap()) && doll.to_character(&mut world).is_err());
}

#[test]
fn a_wrong_bone_is_refused_with_its_place_and_reason() {
    let bone = |name| Bone::new(name, [v(0, 0, 0), v(0, 1, 0)], n(0.1), n(1));
    let child = |ends, mass| Bone::new("b", ends, n(0.1), n(mass)).parent("a", Joint::ball());
    for (second, property) in [
        (bone("a"), "name"),
        (bone("b"), "parent"),
        (bone("b").parent("b", Joint::ball()), "parent"),
        (bone("b").parent("a", Joint::rope()), "type"),
        (child([v(1, 1, 1); 2], 1), "ends"),
        (child([v(-1e9, 0, 0), v(1e9, 1e9, 1e9)], 1), "shape"),
        (child([v(0, 0, 0), v(1, 0, 0)], 0), "mass"),
    ] {
        let error = Skeleton::new([bone("a"), second]).unwrap_err();
        assert_eq!((error.object(), error.property()), (Some(OTHER), Some(property)));
    }
    assert_eq!(Skeleton::new([]).unwrap_err().property(), Some("bones"));
}
