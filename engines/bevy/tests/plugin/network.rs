//! The yard, between apps.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use bevy::prelude::*;
use lockjoint_bevy::netcode::HostSettings;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::{Desynced, NetworkStats};
use serde::{Deserialize, Serialize};

use crate::level::{self, Look};
use crate::rig::*;
use crate::rules::{Input, Yard};

thread_local!(static IS_FAULTY: Cell<bool> = const { Cell::new(false) });

/// The first dribbles the ball at the goal. The others walk to the car, and the first to reach it drives.
fn bot(now: Res<Simulation>, session: Res<Session<Yard>>, mut inputs: ResMut<LocalInputs<Yard>>) {
    let place = |name| now.world().named(name).next().map_or(Vec3::ZERO, |it| it.position().to_bevy());
    let (ball, tick) = (place("ball"), now.tick());
    let way = (ball + (ball - place("goal")).with_y(0.0).normalize_or_zero() * 0.7 - place("player 0"))
        .xz()
        .normalize_or_zero()
        * 100.0;
    inputs[0] = match session.player().map_or(0, PlayerId::index) {
        0 => Input { right: way.x as i8, forward: -way.y as i8, ..default() },
        seat => {
            let is_on_foot = now.world().named(&format!("player {seat}")).next().is_some();
            Input { right: 100, forward: 40, jump: tick % 90 == 0, use_car: is_on_foot && tick % 50 == 0 }
        }
    };
}

fn player(start: StartSession<Yard>) -> App {
    let mut app = app::<Yard>();
    app.add_systems(Startup, level::spawn).add_systems(ReadInputs, bot).insert_resource(start);
    keep::<CollisionStart>(&mut app);
    keep::<CollisionEnd>(&mut app);
    keep_as(&mut app, |_: &Effect<Yard>| "goal");
    app
}

/// For each object: its entity's name and hue, and where that is drawn.
fn entities(app: &mut App) -> BTreeMap<ObjectId, (Option<String>, Option<f32>, Vec3)> {
    let mut query = app.world_mut().query::<(&Mirrored, Option<&Name>, Option<&Look>, &Transform)>();
    let all = query.iter(app.world()).map(|(it, name, look, at)| {
        assert!(look.is_none_or(|look| look.0.count_vertices() > 0));
        (it.id(), (name.map(ToString::to_string), look.map(|look| look.1), at.translation))
    });
    all.collect()
}

/// `$LOCKJOINT`, or else the command as `cargo test` in the repository's root has built it.
fn lockjoint(words: &[&str]) -> (Option<i32>, String) {
    let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/debug/lockjoint");
    let program = std::env::var("LOCKJOINT").unwrap_or(built.into());
    let output = Command::new(program).args(words).output().expect("run `cargo build` in the repository's root first");
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Moves the ball by a millimetre, on a faulty machine alone.
#[derive(Clone, Serialize, Deserialize)]
struct Nudge;

impl Game for Nudge {
    const ID: &'static str = "nudge";
    type Input = i8;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        let [ball, gate] = ["ball", "goal"].map(|name| world.named(name).next().unwrap().id());
        for &player in tick.joined() {
            let at = FxVec3::new(Fx::from_int(player.index().into()) * 2, fx!(2), fx!(6));
            world
                .spawn_as(player.spawner(), Object::new(Shape::sphere(fx!(0.4))).named("pawn").dynamic().at(at))
                .unwrap();
        }
        for held in tick.inputs() {
            world.apply_force(ball, FxVec3::X * Fx::from_int(held.input.into())).unwrap();
        }
        if tick.number() == 300 && IS_FAULTY.get() {
            world.set(gate, Property::Friction(fx!(0.75))).unwrap();
        }
    }
}

fn assert_alike<G: lockjoint_bevy::SyncGame>(apps: &mut [App], ticks: u64) {
    let ends = apps.iter().map(|app| (state(app), app.world().resource::<Session<G>>().confirmed_world().unwrap()));
    let ends = Vec::from_iter(ends.map(|(state, world)| (state, world.tick(), world.hash())));
    assert!(ends.iter().all(|&end| end == (SessionState::Ended, ticks, ends[0].2)), "{ends:?}");
    let expected = entities(&mut apps[0]);
    assert_eq!(expected.len(), simulation(&apps[0]).world().len());
    for app in apps {
        let found = entities(app);
        assert!(found.keys().eq(expected.keys()));
        for (found, expected) in found.values().zip(expected.values()) {
            assert_eq!((&found.0, found.1), (&expected.0, expected.1));
            assert_near(found.2, expected.2.into(), 0.001);
        }
    }
}

#[test]
fn with_loss_a_late_join_and_a_repair_two_apps_end_alike_and_the_recording_verifies() {
    let (network, folder) = (network(120, 10.0), tempfile::tempdir().unwrap());
    let files = ["host", "a guest"].map(|name| folder.path().join(name).with_extension("ljr"));
    let mut apps = [app::<Nudge>(), app::<Nudge>()];
    for app in &mut apps {
        let wiggle = |now: Res<Simulation>, mut inputs: ResMut<LocalInputs<Nudge>>| {
            inputs[0] = (now.tick() / 7 % 5) as i8 * 9 - 18
        };
        app.add_systems(Startup, level::spawn).add_systems(ReadInputs, wiggle);
        keep::<Desynced>(app);
    }
    let start =
        |mode, file: &Path| StartSession::new(mode, Nudge).host(HostSettings::new(1).seats(2).ticks(500)).record(file);
    apps[0].insert_resource(start(Mode::HostOver(network.host()), &files[0]));
    run_to(&mut apps[0], 120);
    apps[1].insert_resource(start(Mode::JoinOver(network.connect()), &files[1]));
    let log = logged(|| {
        for _ in 0..600 {
            for (app, is_faulty) in apps.iter_mut().zip([false, true]) {
                IS_FAULTY.set(is_faulty);
                app.update();
            }
        }
    });

    assert_alike::<Nudge>(&mut apps, 500);
    assert_eq!(simulation(&apps[1]).world().named("pawn").count(), 2);
    let stats = apps[1].world().resource::<NetworkStats>();
    assert!(stats.totals.repairs == 1 && stats.totals.rollbacks > 10, "{stats}");

    assert!(
        ["tick 300", "goal", "friction", "lockjoint verify", "lockjoint diff"].iter().all(|it| log.contains(it)),
        "{log}"
    );
    let commands = apps.each_ref().map(|app| kept::<Desynced>(app)[0].command.clone().unwrap());
    drop(apps);

    let (status, said) = lockjoint(&["verify", files[0].to_str().unwrap()]);
    assert_eq!(status, Some(0), "{said}");
    for command in commands {
        let command = command.replace("THEIR_REPLAY", &format!("'{}'", files[1].display()));
        let words = shlex::split(&command).unwrap();
        let (_, said) = lockjoint(&Vec::from_iter(words[1..].iter().map(String::as_str)));
        assert!(["300", "goal", "friction"].iter().all(|it| said.contains(it)), "{command}: {said}");
    }
}

#[test]
fn four_play_the_yard_and_each_hears_every_touch_and_goal_once() {
    let network = network(100, 5.0);
    let modes = [Mode::HostOver(network.host())].into_iter().chain((0..3).map(|_| Mode::JoinOver(network.connect())));
    let start = |mode| StartSession::from_world(mode, Yard::new).host(HostSettings::new(4).ticks(420));
    let mut apps = Vec::from_iter(modes.map(start).map(player));
    (0..620).for_each(|_| apps.iter_mut().for_each(App::update));

    assert_alike::<Yard>(&mut apps, 420);
    for app in &apps {
        let goals = app.world().resource::<Session<Yard>>().game().unwrap().goals;
        assert!(goals > 0 && kept::<&str>(app).len() == goals as usize, "{goals}");
        assert_eq!(
            simulation(app).world().objects().filter(|it| it.name().is_some_and(|it| it.starts_with("player"))).count(),
            3
        );
        assert!(place(app, named(app, "car").unwrap()).distance(Vec3::new(7.0, 1.0, 2.0)) > 1.0);
        let mut open = BTreeMap::new();
        kept::<CollisionStart>(app).iter().for_each(|start| *open.entry(start.objects).or_insert(0) += 1);
        kept::<CollisionEnd>(app).iter().for_each(|end| *open.entry(end.objects).or_insert(0) -= 1);
        assert!(open.len() > 10 && open.values().all(|count| (0..=1).contains(count)), "{open:?}");
    }
}

#[test]
fn the_yard_passes_a_sync_test_and_its_replay_tells_the_same_story() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("yard.ljr");
    let mut live = player(StartSession::from_world(Mode::SyncTest, Yard::new).record(&file));
    run_to(&mut live, 360);
    let totals = live.world().resource::<NetworkStats>().totals;
    assert!(totals.repairs == 0 && totals.rollbacks > 200, "{totals:?}");
    let end = live.world().resource::<Session<Yard>>().confirmed_world().unwrap();
    live.world_mut().write_message(AppExit::Success);
    live.update();

    let mut replay = player(StartSession::from_world(Mode::Replay(file), Yard::new));
    run(&mut replay, 400);
    assert_eq!(state(&replay), SessionState::Ended);
    let mut session = replay.world_mut().resource_mut::<Session<Yard>>();
    assert!(session.game().unwrap().goals > 0);
    session.playback().unwrap().set_speed(0.0);
    session.playback().unwrap().seek(end.tick()).unwrap();
    replay.update();
    assert_eq!(simulation(&replay).world().hash(), end.hash());
    assert_eq!(kept::<&str>(&replay), kept::<&str>(&live));
    let starts =
        |app| Vec::from_iter(kept::<CollisionStart>(app).iter().map(|start| (start.objects, start.point)).take(20));
    assert_eq!(starts(&replay), starts(&live));

    for tick in [0, 200, 201, 190] {
        replay.world_mut().resource_mut::<Session<Yard>>().playback().unwrap().seek(tick).unwrap();
        replay.update();
        for (id, (.., drawn)) in entities(&mut replay) {
            assert_near(drawn, simulation(&replay).world().object(id).unwrap().position().to_bevy().into(), 0.001);
        }
    }
}
