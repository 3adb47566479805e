//! Touches are told once, whatever is rolled back.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{ClientEvent, ClientSettings, CommandOutcome, Host, HostSettings};
use lockjoint_sim::{Edit, Fx, Object, ObjectId, Shape, Touch, TouchKind, Vec3, World, fx, vec3};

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

/// Each of a station's beginnings and ends must be the first for its pair, or follow one of the other kind.
fn follow(rig: &mut Rig<Yard, Yard>, station: usize, open: &mut BTreeSet<[ObjectId; 2]>) {
    while let Some(touch) = rig.stations[station].client.poll_touch() {
        let pair = [touch.a, touch.b];
        let begins = matches!(touch.kind, TouchKind::Began | TouchKind::Entered);
        assert!(if begins { open.insert(pair) } else { open.remove(&pair) }, "{touch:?}");
    }
}

#[test]
fn touches_stay_paired_through_a_late_join_a_long_absence_and_a_new_round() {
    let (settings, mut world) = (ClientSettings::new().touches(true), pen());
    let zone = world.spawn(Object::new(Shape::cuboid(vec3!(3, 4, 9))).sensor(true)).unwrap();
    let start = world.save();
    let host = Host::new(world, Yard::default(), LAMP, HostSettings::new(1).seats(2)).unwrap();
    let (mut rig, mut open) = (Rig::<Yard, Yard>::around(host, bot, link(100, 10, 2), 5), BTreeSet::new());
    rig.join(settings.clone());
    rig.until_tick(300);
    let late = rig.join(settings);
    rig.until_tick(500);
    rig.stations[late].paused = true;
    rig.until_tick(1900);
    rig.stations[late].paused = false;
    rig.redial(late);
    rig.until_tick(2100);
    assert!(rig.stations[late].story().contains(&ClientEvent::Reconnected));

    rig.host.next_round((&start).into(), Yard::default()).unwrap();
    let command = rig.stations[late].client.send_command(&Edit::Remove(zone)).unwrap();
    let ended = rig.host.world();
    let mut truth = BTreeSet::from_iter(ended.contacts().map(|pair| [pair.a(), pair.b()]));
    truth.extend(ended.sensed(zone).iter().map(|&id| [id.min(zone), id.max(zone)]));
    rig.frames(5);
    rig.until(|rig| rig.stations[late].client.world().unwrap().tick() == rig.host.tick());
    follow(&mut rig, late, &mut open);
    assert!(truth.len() > 3 && open == truth, "{open:?} is not {truth:?}");

    rig.until(|rig| rig.stations[late].story().contains(&ClientEvent::NextRound));
    follow(&mut rig, late, &mut open);
    assert_eq!(open, BTreeSet::new());
    let is_refusal =
        |it: &_| matches!(it, ClientEvent::Command { id, outcome: CommandOutcome::Vetoed(_), .. } if *id == command);
    assert!(rig.stations[late].events.iter().any(is_refusal));
}
