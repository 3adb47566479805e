//! Touches are told once, whatever is rolled back.

use std::collections::BTreeMap;

use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{ClientSettings, Host, HostSettings};
use lockjoint_sim::{Fx, Object, ObjectId, Shape, Touch, TouchKind, Vec3, World, fx, vec3};

use crate::games::{LAMP, Yard, bot, link, open, yard};
use crate::rig::Rig;

type Stories = BTreeMap<[ObjectId; 2], Vec<TouchKind>>;

fn by_pair(touches: &[Touch]) -> Stories {
    let mut stories = Stories::new();
    touches.iter().for_each(|touch| stories.entry([touch.a, touch.b]).or_default().push(touch.kind));
    stories
}

/// The yard, with walls close around the players and lively balls among them.
fn pen() -> World {
    let mut world = yard();
    for side in [fx!(-1), fx!(1)] {
        world.spawn(Object::new(Shape::cuboid(vec3!(1, 9, 4))).at(vec3!(2, 0, 0) + vec3!(3.5, 0, 0) * side)).unwrap();
        world.spawn(Object::new(Shape::cuboid(vec3!(8, 9, 1))).at(vec3!(2, 0, 0) + vec3!(0, 0, 2) * side)).unwrap();
    }
    for x in 0..4 {
        let ball = Object::new(Shape::sphere(fx!(0.3))).dynamic().mass(fx!(1)).restitution(fx!(0.8));
        world.spawn(ball.at(Vec3::new(Fx::from_int(x), fx!(2), fx!(0.9)))).unwrap();
    }
    world
}

/// What the first player is told, and what a straight run of the log gives.
fn told_and_true(players: u8, settings: ClientSettings, seed: u64) -> [Stories; 2] {
    let host = Host::new(pen(), Yard::default(), LAMP, HostSettings::new(players).ticks(900)).unwrap();
    let (mut rig, file) = (Rig::<Yard, Yard>::around(host, bot, link(150, 20, 5), seed), Buffer::new());
    (0..players).for_each(|_| _ = rig.join(settings.clone()));
    rig.stations[0].client.record(Recording::new(file.clone())).unwrap();
    rig.finish();
    let client = &mut rig.stations[0].client;
    assert!(client.statistics().rollbacks > 50 && client.statistics().repairs == 0);
    client.finish_recording().unwrap();

    let (mut replay, mut truth) = (open(&file.bytes()), Vec::new());
    while replay.step().unwrap().is_some() {
        truth.extend(replay.world().touches());
    }
    [by_pair(&Vec::from_iter(std::iter::from_fn(|| client.poll_touch()))), by_pair(&truth)]
}

#[test]
fn ticks_that_are_played_again_tell_nothing_again() {
    let [told, truth] = told_and_true(1, ClientSettings::new().touches(true).sync_test(true), 1);
    assert!(truth.values().flatten().count() > 100);
    assert_eq!(told, truth);
}

#[test]
fn under_wrong_guesses_beginnings_and_ends_alternate_and_finish_as_the_truth_does() {
    for seed in 0..4 {
        let [told, truth] = told_and_true(3, ClientSettings::new().touches(true), seed);
        assert!(truth.len() > 10 && told != truth);
        assert!(truth.keys().all(|pair| told.contains_key(pair)));
        for (pair, story) in &told {
            assert!(
                story.iter().zip([TouchKind::Began, TouchKind::Ended].iter().cycle()).all(|(a, b)| a == b),
                "{story:?}"
            );
            let true_length = truth.get(pair).map_or(0, Vec::len);
            assert!(story.len() >= true_length && story.len() % 2 == true_length % 2, "{pair:?} at seed {seed}");
        }
    }
}

#[test]
fn a_client_keeps_none_unless_it_is_asked() {
    assert_eq!(told_and_true(2, ClientSettings::new(), 1)[0], Stories::new());
}
