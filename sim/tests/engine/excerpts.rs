//! Islands are independent, so a replay can be cut down to what affects one object.

use lockjoint_recording::{Buffer, Level, Recorder, Recording, Replay, Trim};
use lockjoint_sim::{Edit, Joint, Object, ObjectId, ObjectRef, Property, Shape, Snapshot, Spawner, World};
use proptest::prelude::*;

use crate::random::{Stage, config, play, story};
use crate::support::*;

fn record(mut world: World, script: &[Vec<Edit>], level: Level) -> (Replay, Vec<Snapshot>) {
    let (file, mut states) = (Buffer::new(), vec![world.save()]);
    let mut recorder = Recorder::start(Recording::new(file.clone()).level(level), &world).unwrap();
    world.record_edits(true);
    for edits in script {
        play(&mut world, edits);
        recorder.record_tick(&world.take_edits(), &world).unwrap();
        states.push(world.save());
    }
    recorder.finish().unwrap();
    (Replay::from_bytes(file.bytes()).unwrap(), states)
}

/// Holds the object to the whole world's states in every tick, and gives the ids that are there at the start and at the end.
fn trimmed((replay, states): &(Replay, Vec<Snapshot>), from: u64, id: ObjectId) -> [Vec<u64>; 2] {
    let file = Buffer::new();
    replay.trim(&Trim::default().from(from).object(id.to_string()), Recording::new(file.clone())).unwrap();
    let mut part = Replay::from_bytes(file.bytes()).unwrap();
    assert!(part.verify(|_| {}).unwrap().agrees());
    let ids = |part: &Replay| Vec::from_iter(part.world().objects().map(|object| object.id().get()));
    let first = ids(&part);
    for whole in &states[from as usize..] {
        part.seek(whole.tick()).unwrap();
        let seen = |object: ObjectRef| (object.to_object(), object.is_asleep());
        assert_eq!(part.world().object(id).map(seen), whole.object(id).map(seen), "in state {}", whole.tick());
    }
    [first, ids(&part)]
}

fn marble(x: f64, speed: f64) -> Object {
    Object::new(Shape::sphere(n(0.5)))
        .dynamic()
        .at(v(x, 0, 0))
        .velocity(v(speed, 0, 0))
        .gravity_scale(n(0))
        .restitution(n(1))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_object_moves_in_its_part_as_it_did_in_the_whole(story in story(), from: u8, pick: u8, is_full: bool) {
        let (stage, level) = (Stage::default(), if is_full { Level::Full } else { Level::Edits });
        let whole = record(story.world(stage), &story.script(stage), level);
        let from = usize::from(from) % whole.1.len() / 2;
        let last = Vec::from_iter(whole.1[whole.1.len() - 1].objects().map(|object| object.id()));
        trimmed(&whole, from as u64, last[usize::from(pick) % last.len()]);
    }
}

#[test]
fn what_an_object_does_after_its_blow_is_not_kept() {
    // 2 strikes 1, which is far heavier, comes back, and strikes 3. 4 is never met.
    let world = world([marble(0.0, 0.0).mass(n(1e5)), marble(3.0, -4.0), marble(6.0, 0.0), marble(-90.0, 0.0)]);
    let whole = record(world, &vec![Vec::new(); 180], Level::Edits);
    assert_eq!(trimmed(&whole, 0, id(1)), [vec![1, 2], vec![1]]);
    assert_eq!(trimmed(&whole, 0, id(3)), [vec![1, 2, 3], vec![1, 2, 3]]);
    assert_eq!(trimmed(&whole, 45, id(3)), [vec![2, 3], vec![2, 3]]);
    assert_eq!(trimmed(&whole, 45, id(1)), [vec![1], vec![1]]);
}

#[test]
fn a_spawn_keeps_its_id_when_those_before_it_are_left_out() {
    let spawn = |x| Edit::Spawn(Spawner::SCENE, marble(x, 0.0).into());
    let pair = vec![(id(7), marble(20.0, 1.0)), (id(8), marble(22.0, 0.0).joint(Joint::weld().to(id(7))))];
    let script =
        [vec![spawn(0.0), Edit::Batch(vec![spawn(9.0), Edit::SpawnGroup(Spawner::SCENE, pair)])], vec![], vec![]];
    assert_eq!(trimmed(&record(World::new(), &script, Level::Edits), 0, id(3)), [vec![], vec![3, 4]]);
}

#[test]
fn a_sleeper_keeps_the_support_that_is_taken_from_under_it() {
    let crates = [0, 30].map(|x| [block(4, 1, 4).at(v(x, -0.5, 0)), block(1, 1, 1).dynamic().at(v(x, 0.5, 0))]);
    let mut script = vec![Vec::new(); 200];
    script[180] = vec![Edit::Set(id(1), Property::Position(v(0, -50, 9)))];
    let whole = record(world(crates.concat()), &script, Level::Edits);
    assert!(whole.1[170].object(id(2)).unwrap().is_asleep() && !whole.1[200].object(id(2)).unwrap().is_asleep());
    assert_eq!(trimmed(&whole, 170, id(2)), [vec![1, 2], vec![1, 2]]);
}

/// Bounces are taken in slices, which bodies share that only come near each other. No contact in the state shows that.
#[test]
fn among_many_bouncing_balls_each_needs_only_a_few() {
    let mut rng = lockjoint_sim::Rng::new(3);
    let mut number = |most: f64| rng.between(n(-most), n(most)).to_f64();
    let balls = Vec::from_iter((0..144).map(|at| {
        let ball = Object::new(Shape::sphere(n(0.3))).dynamic().restitution(n(0.9));
        ball.at(v(at % 12 * 3, 2.0 + number(1.0), at / 12 * 3)).velocity(v(number(9.0), number(20.0), number(9.0)))
    }));
    let whole = record(
        world([vec![block(400, 1, 400).at(v(0, -0.5, 0))], balls].concat()),
        &vec![Vec::new(); 60],
        Level::Edits,
    );
    let kept = Vec::from_iter((2..146).step_by(3).map(|ball| trimmed(&whole, 0, id(ball))[0].len()));
    assert!(kept.iter().any(|&count| count > 2) && kept.iter().all(|&count| count < 30), "{kept:?}");
}
