//! The seven promises, as properties of random scenes under random edits.

use std::sync::LazyLock;

use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Edit, Joint, Object, ObjectId, Property, Rng, Snapshot, Vec3, World};
use proptest::prelude::*;

use crate::random::{Stage, Story, config, play, story};
use crate::scenes::{play_until, playground};
use crate::support::*;

fn stage() -> impl Strategy<Value = Stage> {
    prop::bool::weighted(0.25).prop_map(|extreme| Stage { extreme, ..Stage::default() })
}

/// How many objects and tree nodes the world has visited. Only its `Debug` form tells.
pub fn visits(world: &World) -> u64 {
    let text = format!("{world:?}");
    let (_, rest) = text.split_once("visits: ").unwrap();
    rest.split(',').next().unwrap().parse().unwrap()
}

fn reloaded(world: &World) -> Snapshot {
    Snapshot::from_bytes(&world.save().to_bytes()).unwrap()
}

/// A world that has played a story through, so that its caches are full of something else.
fn used(story: &Story) -> World {
    let mut world = story.world(Stage::default());
    story.script(Stage::default()).iter().for_each(|edits| drop(play(&mut world, edits)));
    world
}

/// The stories' ground, with a few or with many objects, static and asleep, in a far corner.
static IDLERS: LazyLock<[World; 2]> = LazyLock::new(|| {
    [8, 64].map(|side: u32| {
        let place = |i: u32| v(9000 + i % side * 2, 0.5, 9000 + i / side * 2);
        let idle = (0..side * side).map(|i| if i % 2 == 0 { cube(1) } else { block(1, 1, 1) }.at(place(i)));
        let mut world = world([Stage::default().ground()]);
        world.apply(&Edit::Insert((1000..).map(id).zip(idle).collect())).unwrap();
        world.run(40).clone()
    })
});

fn properties(world: &World) -> Vec<(ObjectId, Object)> {
    world.objects().map(|object| (object.id(), object.to_object())).collect()
}

/// What can be seen of one object, with its position counted from `origin`.
fn seen(world: &World, id: ObjectId, origin: Vec3) -> impl PartialEq + std::fmt::Debug + use<> {
    let reading = world.joint_reading(id).map(|reading| (reading.position(), reading.force(), reading.torque()));
    let mut touches: Vec<_> = world.touches().iter().filter(|touch| touch.b == id).cloned().collect();
    for touch in touches.iter_mut().filter(|touch| touch.point != Vec3::ZERO || touch.normal != Vec3::ZERO) {
        touch.point -= origin;
    }
    let motion = world
        .object(id)
        .map(|it| (it.position() - origin, it.rotation(), it.velocity(), it.angular_velocity(), it.is_asleep()));
    let mut wheels = world.wheels(id);
    wheels.iter_mut().for_each(|wheel| wheel.pose.position -= origin);
    (id, motion, reading, touches, wheels)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn simd_and_scalar_give_the_same_bits(story in story(), stage in stage()) {
        let (mut wide, mut scalar) = (story.world(stage), story.world(stage));
        scalar.set_simd(false);
        for edits in story.script(stage) {
            assert_eq!(play(&mut wide, &edits), play(&mut scalar, &edits));
            assert_same(&wide, &scalar);
        }
    }

    #[test]
    fn a_world_loaded_from_bytes_continues_exactly(story in story(), other in story(), stage in stage()) {
        let (mut world, mut reused) = (story.world(stage), used(&other));
        for edits in story.script(stage) {
            let (before, mut fresh) = (reloaded(&world), World::from(&reloaded(&world)));
            reused.restore(&before);
            let refused = play(&mut world, &edits);
            for loaded in [&mut fresh, &mut reused] {
                assert_eq!(play(loaded, &edits), refused);
                assert_same(loaded, &world);
            }
            assert_eq!(world.hash(), world.hash_from_scratch());
            assert_eq!(before.apply_delta(&world.save().delta_from(&before)).unwrap().to_bytes(), world.save().to_bytes());
        }
    }

    #[test]
    fn a_wrong_prediction_leaves_no_trace_once_rolled_back(story in story(), guess in story(), depth in 1..9_usize) {
        let stage = Stage::default();
        let (mut straight, mut predicting) = (story.world(stage), story.world(stage));
        let guesses = guess.script(stage).concat();
        for (ticks, wrong) in story.script(stage).chunks(depth).zip(guesses.iter().cycle()) {
            let before = predicting.save();
            let _ = predicting.apply(wrong);
            ticks.iter().for_each(|edits| drop(play(&mut predicting, edits)));
            predicting.restore(&before);
            for edits in ticks {
                assert_eq!(play(&mut predicting, edits), play(&mut straight, edits));
            }
            assert_same(&predicting, &straight);
        }
    }

    #[test]
    fn properties_alone_rebuild_the_same_objects_and_joints(story in story()) {
        let world = used(&story);
        let mut rebuilt = World::new();
        rebuilt.apply(&Edit::Insert(properties(&world))).unwrap();
        assert_eq!(properties(&rebuilt), properties(&world));
        for id in world.objects().map(|object| object.id()) {
            let [a, b] = [&world, &rebuilt].map(|world| world.joint_reading(id).map(|reading| reading.position()));
            assert_eq!(a, b);
        }
    }

    #[test]
    fn creation_order_changes_no_bit(story in story(), seed: u64) {
        let stage = Stage::default();
        let (mut level, mut rng) = (story.level(stage), Rng::new(seed));
        level.sort_by_cached_key(|_| rng.next_u64());

        // One at a time, each in the wrong place at first, and the joints last.
        let mut piecemeal = World::with_settings(story.settings(stage)).unwrap();
        let mut joints: Vec<(lockjoint_sim::JointId, Joint)> = Vec::new();
        for (id, mut object) in level.clone() {
            joints.extend(object.joint.take().map(|joint| (id.into(), joint)));
            joints.extend(std::mem::take(&mut object.joints).into_iter().map(|(name, joint)| ((id, name.as_str()).into(), joint)));
            let jointed = joints.last().is_some_and(|(joint, _)| joint.object == id);
            let object = if jointed { object.dynamic() } else { object };
            piecemeal.apply(&Edit::Insert(vec![(id, object.clone().at(v(50, 0, 0)))])).unwrap();
            piecemeal.set(id, Property::Position(object.position)).unwrap();
        }
        joints.into_iter().rev().for_each(|(id, joint)| piecemeal.set_joint(id, joint).unwrap());

        let (mut ordered, mut shuffled) = (story.world(stage), World::with_settings(story.settings(stage)).unwrap());
        shuffled.apply(&Edit::Insert(level)).unwrap();
        for edits in story.script(stage) {
            assert_same(&ordered, &shuffled);
            assert_same(&ordered, &piecemeal);
            for world in [&mut ordered, &mut shuffled, &mut piecemeal] {
                play(world, &edits);
            }
        }
    }

    #[test]
    fn a_million_metres_away_changes_no_relative_bit(story in story(), bits: [i32; 3], shift in 22..31_u32) {
        let origin = Vec3::from_array(bits.map(|bits| lockjoint_sim::Fx::from_bits((i64::from(bits) << shift) + 1)));
        let (here, there) = (Stage::default(), Stage { origin, ..Stage::default() });
        let (mut near, mut far) = (story.world(here), story.world(there));
        for (near_edits, far_edits) in story.script(here).iter().zip(&story.script(there)) {
            assert_eq!(play(&mut near, near_edits), play(&mut far, far_edits));
            for id in near.objects().map(|object| object.id()) {
                assert_eq!(seen(&near, id, Vec3::ZERO), seen(&far, id, origin), "tick {}", near.tick());
            }
        }
    }

    #[test]
    fn a_distant_scene_on_the_same_ground_changes_no_bit_here(story in story(), other in story()) {
        let (here, there) = (Stage::default(), Stage { origin: v(9000, 0, 9000), lane: 1, extreme: false });
        let (mut alone, mut crowded) = (story.world(here), story.world(here));
        crowded.apply(&Edit::Insert(other.objects(there))).unwrap();
        for (edits, distant) in story.script(here).iter().zip(other.script(there).iter().cycle()) {
            play(&mut alone, edits);
            play(&mut crowded, &[&distant[..], edits].concat());
            for id in alone.objects().map(|object| object.id()) {
                assert_eq!(seen(&alone, id, Vec3::ZERO), seen(&crowded, id, Vec3::ZERO), "tick {}", alone.tick());
            }
        }
    }

    #[test]
    fn static_and_sleeping_objects_cost_nothing(story in story()) {
        let stage = Stage::default();
        let work = |idlers: &World| {
            let mut world = idlers.clone();
            world.apply(&Edit::Insert(story.objects(stage))).unwrap();
            let start = visits(&world);
            for edits in story.script(stage) {
                let before = world.save();
                play(&mut world, &edits);
                world.restore(&before);
                play(&mut world, &edits);
            }
            visits(&world) - start
        };
        // The count includes the broad phase's nodes, and its tree is twice as deep for the square of the objects.
        let [few, many] = IDLERS.each_ref().map(work);
        assert!(many <= 2 * few, "{few} visits among 64 idlers, and {many} among 4,096");
    }

    #[test]
    fn extreme_values_never_panic_or_leave_the_stated_range(story in story()) {
        let stage = Stage { extreme: true, ..Stage::default() };
        let mut world = story.world(stage);
        for edits in story.script(stage) {
            for edit in edits {
                let before = world.clone();
                if world.apply(&edit).is_err() {
                    assert_same(&world, &before);
                }
            }
            for object in world.run(1).objects().map(|object| object.id()).collect::<Vec<_>>() {
                let body = world.body(object);
                assert!(body.position.abs().max_element() <= 1e9 && (body.rotation.length() - 1.0).abs() < 1e-7, "{body:?}");
                assert!(body.velocity.length() <= 400.001 && body.spin.length().to_degrees() <= 20_000.01, "{body:?}");
            }
        }
        assert_same(&World::from(&reloaded(&world)), &world);
    }
}

#[test]
fn the_playground_gives_the_same_bits_on_the_scalar_path() {
    let (mut wide, mut scalar) = (playground(), playground());
    scalar.set_simd(false);
    assert_eq!(scalar.simd(), "scalar");
    assert_same(play_until(&mut wide, 400), play_until(&mut scalar, 400));
}

#[test]
fn a_world_at_rest_does_no_work_at_all() {
    let mut world = world(crate::scenes::pyramid(5));
    let (rest, work) = (world.run(200).save(), visits(&world));
    world.run(10).restore(&rest);
    assert!(work > 0 && visits(&world) == work);
}
