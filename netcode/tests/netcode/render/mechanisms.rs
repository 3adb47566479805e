//! Jointed bodies as they are drawn. Gaps are measured from each joint's own options, as a game would draw it.

use std::time::Duration;

use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, Tick};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{
    BodyKind, Fx, Joint, JointKind, Object, ObjectId, Pose, Property, Quat, Settings, Shape, Vec3, World, fx, vec3,
};

use super::{Stage, TICK};
use crate::games::{PLAYERS, Stick, bot, link};

const A: ObjectId = ObjectId::new(1);
const B: ObjectId = ObjectId::new(2);
const C: ObjectId = ObjectId::new(3);

/// The worst of all joints.
#[derive(Clone, Copy, Debug, Default)]
struct Gap {
    metres: f64,
    degrees: f64,
}

impl Gap {
    fn max(self, other: Self) -> Self {
        Self { metres: self.metres.max(other.metres), degrees: self.degrees.max(other.degrees) }
    }

    fn of(joint: &Joint, a: Pose, b: Pose) -> Self {
        let (zero, axis) = (joint.zero.unwrap(), joint.axis.unwrap_or(Vec3::Y));
        let apart = a.transform(joint.anchor) - b.transform(joint.to_anchor.unwrap_or(zero.transform(joint.anchor)));
        let bend = |axis: Vec3| {
            let chord = a.rotation.rotate(axis) - (b.rotation * zero.rotation).rotate(axis);
            2.0 * (chord.length().to_f64() / 2.0).min(1.0).asin().to_degrees()
        };
        let (metres, degrees) = match joint.kind {
            JointKind::Ball => (apart.length(), 0.0),
            JointKind::Rope => (apart.length() - joint.length.unwrap(), 0.0),
            JointKind::Hinge => (apart.length(), bend(axis)),
            JointKind::Slider => (apart.cross(a.rotation.rotate(axis)).length(), bend(Vec3::X).max(bend(Vec3::Y))),
            _ => (apart.length(), bend(Vec3::X).max(bend(Vec3::Y))),
        };
        Self { metres: metres.to_f64(), degrees }
    }

    fn worst(world: &World, pose: impl Fn(ObjectId) -> Pose) -> Self {
        let mut worst = Self::default();
        for (id, object) in world.objects().map(|object| (object.id(), object.to_object())) {
            for joint in object.joint.iter().chain(object.joints.values()) {
                worst = worst.max(Self::of(joint, pose(id), joint.to.map_or(Pose::IDENTITY, &pose)));
            }
        }
        worst
    }
}

impl Stage {
    fn gap(&self) -> Gap {
        Gap::worst(&self.world, |id| self.smoother.pose(id).unwrap())
    }

    fn drawn(&self, id: ObjectId) -> Vec3 {
        self.smoother.pose(id).unwrap().position
    }

    fn error(&self, id: ObjectId) -> f64 {
        (self.drawn(id) - self.world.object(id).unwrap().position()).length().to_f64()
    }
}

fn weightless(objects: impl IntoIterator<Item = Object>) -> Stage {
    let mut world = World::with_settings(Settings::default().tick_rate(50).gravity(Vec3::ZERO)).unwrap();
    for object in objects {
        world.spawn(object.collide(false)).unwrap();
    }
    Stage::of(world, Smoother::new().half_life(2 * TICK))
}

/// A metre long, with its middle at `x`.
fn rod(x: Fx) -> Object {
    Object::new(Shape::cuboid(vec3!(1, 0.1, 0.1))).at(Vec3::X * x).mass(fx!(1)).dynamic()
}

fn at_its_end(joint: Joint) -> Joint {
    joint.anchor(vec3!(-0.5, 0, 0))
}

fn put(world: &mut World, id: ObjectId, position: Vec3, rotation: Quat) {
    world.set(id, Property::Position(position)).unwrap();
    world.set(id, Property::Rotation(rotation)).unwrap();
}

/// Turns the objects about the origin, and then shifts them.
fn carry(world: &mut World, ids: &[ObjectId], degrees: Vec3, shift: Vec3) {
    for &id in ids {
        let (pose, turn) = (world.object(id).unwrap().pose(), Quat::from_euler(degrees));
        put(world, id, turn.rotate(pose.position) + shift, turn * pose.rotation);
    }
}

/// The joints hold in every frame, while `id` glides most of a metre, at no stroke, and arrives.
#[track_caller]
fn assert_glides_joined(mut stage: Stage, id: ObjectId, within_metres: f64) {
    let mut was = stage.drawn(id);
    stage.frame(Duration::ZERO);
    let far = stage.error(id);
    assert!(far > 0.3, "{far}");
    for _ in 0..150 {
        let gap = stage.gap();
        assert!(gap.metres < within_metres && gap.degrees < 0.2, "{gap:?}");
        assert!((stage.drawn(id) - was).length().to_f64() < far / 4.0);
        was = stage.drawn(id);
        stage.frame(TICK / 3);
    }
    assert!(stage.error(id) < 0.002, "{}", stage.error(id));
}

#[test]
fn each_kind_of_joint_holds_while_its_mechanism_is_turned_and_bent() {
    let rope = Joint::rope().to_anchor(Vec3::ZERO).length(fx!(0.5));
    for joint in [Joint::ball(), Joint::hinge(), Joint::weld(), Joint::slider(), rope] {
        // The heavier body leads, so both ends of the joint get to follow.
        for mass in [fx!(0.5), fx!(2)] {
            let stage = weightless([rod(fx!(0)).mass(mass), rod(fx!(1)).joint(at_its_end(joint.clone().to(A)))]);
            let stage = stage.correct(|world| {
                match joint.kind {
                    JointKind::Weld => {}
                    JointKind::Slider => put(world, B, vec3!(1, 0.4, 0), Quat::IDENTITY),
                    _ => put(world, B, vec3!(0.5, 0, -0.5), Quat::from_axis_angle(Vec3::Y, fx!(90))),
                }
                carry(world, &[A, B], vec3!(70, 20, 60), vec3!(0, 0.3, 0));
            });
            assert_glides_joined(stage, B, 0.001);
        }
    }
}

#[test]
fn a_door_swings_about_its_hinge_on_the_world_or_on_a_body_that_is_corrected_too() {
    let door = rod(fx!(0.5)).joint(at_its_end(Joint::hinge()));
    assert_glides_joined(
        weightless([door]).correct(|world| carry(world, &[A], vec3!(0, 120, 0), Vec3::ZERO)),
        A,
        0.001,
    );
    for kind in [BodyKind::Static, BodyKind::Kinematic] {
        let stage = weightless([rod(fx!(0)).kind(kind), rod(fx!(1)).joint(at_its_end(Joint::hinge().to(A)))]);
        assert_glides_joined(stage.correct(|world| carry(world, &[A, B], vec3!(0, 0, 80), vec3!(0, 0, 0.5))), B, 0.001);
    }
}

#[test]
fn a_loop_stays_closed() {
    // A skipping rope of three rods, tied to the world at both ends.
    let side = |x: Fx| rod(x).at(Vec3::new(x, fx!(0.5), Fx::ZERO)).rotated(Quat::from_axis_angle(Vec3::Z, fx!(90)));
    let stage = weightless([
        side(fx!(-0.5)).joint(at_its_end(Joint::ball())),
        side(fx!(0.5)).joint(at_its_end(Joint::ball())),
        rod(fx!(0))
            .at(vec3!(0, 1, 0))
            .joint(at_its_end(Joint::ball().to(A)))
            .named_joint("other", Joint::hinge().to(B).axis(Vec3::Z).anchor(vec3!(0.5, 0, 0))),
    ]);
    assert_glides_joined(stage.correct(|world| carry(world, &[A, B, C], vec3!(100, 0, 0), Vec3::ZERO)), C, 0.002);
}

#[test]
fn a_fast_hinge_holds_between_ticks() {
    let blade = rod(fx!(0.5)).velocity(vec3!(0, 0, -13.09)).angular_velocity(vec3!(0, 1500, 0));
    let mut stage = weightless([blade.joint(at_its_end(Joint::hinge()))]);
    for _ in 0..100 {
        stage.frame(TICK / 4);
        assert!(stage.gap().metres < 0.001, "{:?}", stage.gap());
    }
    assert!(stage.world.object(A).unwrap().angular_velocity().y > fx!(1000));
}

#[test]
fn a_mechanism_snaps_as_one_and_another_on_the_same_post_does_not() {
    let post = Object::new(Shape::sphere(fx!(0.1)));
    let arm = || rod(fx!(0.5)).joint(at_its_end(Joint::hinge().to(A)));
    let other = ObjectId::new(4);
    let pieces = || [post.clone(), arm(), rod(fx!(1.5)).joint(at_its_end(Joint::weld().to(B))), arm()];
    // The far rod moves by 2.6 m, and the near ones by 0.9 m.
    let swing = |world: &mut World| carry(world, &[B, C, other], vec3!(0, 120, 0), Vec3::ZERO);

    let mut rolled_back = weightless(pieces()).correct(swing);
    rolled_back.frame(TICK / 4);
    assert!(rolled_back.error(B) < 0.001 && rolled_back.error(C) < 0.001 && rolled_back.error(other) > 0.5);

    let mut teleported = weightless(pieces());
    (0..43).for_each(|_| drop(teleported.frame(TICK / 4)));
    swing(&mut teleported.world);
    teleported.frame(TICK / 4);
    assert!(teleported.error(B) < 0.001 && teleported.error(C) < 0.001 && teleported.error(other) > 0.5);
}

#[test]
fn a_joint_that_a_rollback_makes_closes_within_its_half_lives_and_one_that_it_breaks_opens() {
    let mut made = weightless([rod(fx!(0)), rod(fx!(2))]).correct(|world| {
        put(world, B, vec3!(1, 0, 0), Quat::IDENTITY);
        world.set_joint(B, at_its_end(Joint::weld().to(A))).unwrap();
    });
    let mut broken = weightless([rod(fx!(0)), rod(fx!(1)).joint(at_its_end(Joint::weld().to(A)))]).correct(|world| {
        world.clear_joint(B).unwrap();
        put(world, B, vec3!(2, 0, 0), Quat::IDENTITY);
    });
    for frame in 1..=30 {
        let left = 0.5f64.powf(f64::from(frame) / 2.0);
        for stage in [&mut made, &mut broken] {
            stage.frame(TICK);
            assert!((stage.error(B) - left).abs() < 0.001 && stage.error(A) < 0.001, "frame {frame}");
        }
    }
}

#[test]
fn a_part_that_is_spawned_on_a_gliding_body_appears_on_it() {
    let mut stage = weightless([rod(fx!(0))]).correct(|world| carry(world, &[A], Vec3::ZERO, vec3!(0, 1, 0)));
    stage.frame(TICK);
    let part = rod(fx!(1)).at(vec3!(1, 1, 0)).mass(fx!(9)).joint(at_its_end(Joint::weld().to(A)));
    stage.world.spawn(part).unwrap();
    stage.frame(TICK);
    assert!((stage.error(A) - 0.5).abs() < 0.001 && stage.gap().metres < 0.001, "{:?}", stage.gap());
}

#[test]
fn a_frame_takes_no_more_memory_for_doors_that_sleep_on_the_same_post() {
    let bytes_beside = |doors: usize| {
        let door = rod(fx!(0.5)).joint(at_its_end(Joint::hinge().to(A)));
        let objects = [Object::new(Shape::sphere(fx!(0.1)))].into_iter().chain(vec![door; 1 + doors]);
        let mut stage = weightless(objects);
        (0..100).for_each(|_| drop(stage.frame(TICK)));
        let saved = stage.world.save();
        carry(&mut stage.world, &[B], vec3!(0, 90, 0), Vec3::ZERO);
        assert_eq!(stage.world.save().changes_since(&saved).moved, [B]);
        let frame = || assert_eq!(stage.smoother.update_from(stage.now + TICK, &stage.world, |_| None).moved, [B]);
        allocation_counter::measure(frame).bytes_total
    };
    assert_eq!(bytes_beside(10), bytes_beside(2000));
}

/// The second player throws a ragdoll about by its chest and its left forearm.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Puppet([ObjectId; 2]);

impl Game for Puppet {
    const ID: &'static str = "puppet";
    type Input = Stick;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let [chest, hand] = self.0;
        for held in tick.inputs().iter().filter(|held| held.player == PLAYERS[1]) {
            let push = Vec3::from_array([held.input.x, 0, held.input.z].map(|part| Fx::from_int(part.into())));
            let home = vec3!(0, 2, 0) - world.object(chest).unwrap().position();
            world.apply_force(chest, push * 900 + home * 700).unwrap();
            world.apply_force(hand, push.cross(Vec3::Y) * 120).unwrap();
        }
    }
}

/// The worst gaps in the first player's world and picture, and the picture's share of the world's jerkiness.
fn watch_ragdoll(round_trip_ms: u64, is_tied: bool) -> (Gap, Gap, f64) {
    let mut world = include_str!("../../../../fixtures/scenes/ragdoll.json").parse::<Scene>().unwrap().world();
    let named = |name| world.objects().find(|object| object.name() == Some(name)).unwrap().id();
    let (chest, hand, foot, other_foot) =
        (named("chest"), named("left forearm"), named("left shin"), named("right shin"));
    if is_tied {
        world.set_joint((foot, "tie"), Joint::ball().to(other_foot).anchor(vec3!(-0.1, -0.2, 0))).unwrap();
    }
    let plan = Plan::new(2, 900).link(link(round_trip_ms, 10, 2));
    let mut session = Session::new(world, Puppet([chest, hand]), (), plan).unwrap();
    let (mut smoother, mut now, mut gaps) = (Smoother::new(), Duration::ZERO, [Gap::default(); 2]);
    let mut paths = [Vec::new(), Vec::new()];
    while session.advance(bot) {
        // Two frames a tick, so that poses between ticks are measured too.
        for _ in 0..2 {
            now += Duration::from_secs(1) / 120;
            let client = session.client(PLAYERS[0]);
            smoother.update(now, client);
            let Some(world) = client.world() else { continue };
            gaps[0] = gaps[0].max(Gap::worst(world, |id| world.object(id).unwrap().pose()));
            gaps[1] = gaps[1].max(Gap::worst(world, |id| smoother.pose(id).unwrap()));
        }
        if let Some(world) = session.client(PLAYERS[0]).world().filter(|world| (60..840).contains(&world.tick())) {
            paths[0].push(world.object(hand).unwrap().position());
            paths[1].push(smoother.pose(hand).unwrap().position);
        }
    }
    assert!(session.client(PLAYERS[0]).statistics().rollbacks > 30);
    let [raw, drawn] =
        paths.map(|path| path.windows(3).map(|at| (at[2] - at[1] * 2 + at[0]).length().to_f64().powi(2)).sum::<f64>());
    (gaps[0], gaps[1], drawn / raw)
}

#[test]
fn a_remote_ragdoll_is_drawn_as_well_joined_as_it_is() {
    let runs = [100, 150, 200].map(|round_trip_ms| [false, true].map(|is_tied| {
        let (real, drawn, jerkiness) = watch_ragdoll(round_trip_ms, is_tied);
        println!("{round_trip_ms} ms, feet tied {is_tied}: {real:.4?} in the world, {drawn:.4?} drawn, jerkiness {jerkiness:.3}");
        (real, drawn, jerkiness)
    }));
    for (real, drawn, jerkiness) in runs.into_iter().flatten() {
        assert!(drawn.metres < real.metres + 0.002 && drawn.degrees < real.degrees + 0.5);
        assert!(jerkiness < 0.25);
    }
}
