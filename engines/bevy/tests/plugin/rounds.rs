//! How sessions and rounds begin and end.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use lockjoint_bevy::CommandSettled;
use lockjoint_bevy::netcode::{ClientSettings, CommandOutcome, HostSettings};
use lockjoint_bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rig::*;

/// Notes each command with its player.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Diary(Vec<(u8, u32)>);

impl Game for Diary {
    const ID: &'static str = "diary";
    type Input = ();
    type Command = u32;
    type Config = u8;
    type Event = ();

    fn tick(&mut self, _: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        self.0.extend(tick.commands().iter().map(|sent| (sent.player.index(), sent.command)));
    }
}

fn start(mode: Mode) -> StartSession<Diary> {
    StartSession::with_config(mode, 7, |_| Diary::default())
}

/// An app in which a ball drops onto the floor.
fn dropping(start: StartSession<Diary>) -> (App, Entity) {
    let mut app = app::<Diary>();
    floor(app.world_mut());
    let ball = (RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 2.0, 0.0));
    let ball = app.insert_resource(start).world_mut().spawn(ball).id();
    keep::<CollisionStart>(&mut app);
    keep::<CollisionEnd>(&mut app);
    (app, ball)
}

fn session(app: &mut App) -> Mut<'_, Session<Diary>> {
    app.world_mut().resource_mut()
}

fn touches(app: &App) -> [usize; 2] {
    [kept::<CollisionStart>(app).len(), kept::<CollisionEnd>(app).len()]
}

#[test]
fn rounds_and_the_end_are_the_same_alone_and_hosted() {
    for mode in [Mode::Alone, Mode::SyncTest, Mode::HostOver(network(0, 0.0).host())] {
        let folder = tempfile::tempdir().unwrap();
        let (mut app, ball) = dropping(start(mode).record(folder.path().join("match.ljr")));
        run_to(&mut app, 90);
        assert_eq!(touches(&app), [1, 0]);

        let world = session(&mut app).starting_world().unwrap();
        session(&mut app).next_round(world, &Diary(vec![(9, 9)])).unwrap();
        assert!((0..120).any(|_| (app.update(), simulation(&app).tick() < 10).1));
        assert!(place(&app, ball).y > 1.9 && touches(&app) == [1, 1]);
        run_to(&mut app, 90);
        assert_eq!((touches(&app), session(&mut app).config()), ([2, 1], Some(7)));
        assert!(session(&mut app).game().unwrap().0 == [(9, 9)] && kept::<SessionEnded>(&app).is_empty());

        session(&mut app).finish().unwrap();
        run(&mut app, 60);
        assert!(state(&app) == SessionState::Ended && matches!(kept(&app), [SessionEnded { error: None, .. }]));
        drop(app);

        for name in ["match.ljr", "match-2.ljr"] {
            let (mut replay, _) = dropping(start(Mode::Replay(folder.path().join(name))));
            run(&mut replay, 150);
            assert!(touches(&replay) == [1, 0] && matches!(kept(&replay), [SessionEnded { error: None, .. }]));
            for (tick, told) in [(0, [1, 1]), (60, [2, 1])] {
                session(&mut replay).playback().unwrap().seek(tick).unwrap();
                replay.update();
                assert_eq!(touches(&replay), told);
            }
        }
    }
}

#[test]
fn a_command_that_an_end_outruns_is_refused_under_an_id_of_its_own() {
    for mode in [Mode::Alone, Mode::SyncTest] {
        let (mut app, _) = dropping(start(mode));
        keep::<CommandSettled>(&mut app);
        run_to(&mut app, 10);
        let first = session(&mut app).send_command(&1).unwrap();
        session(&mut app).next_round(SimWorld::new(), &Diary::default()).unwrap();
        run(&mut app, 120);
        let second = session(&mut app).send_command(&2).unwrap();
        run(&mut app, 30);
        let third = session(&mut app).send_command(&3).unwrap();
        session(&mut app).finish().unwrap();
        run(&mut app, 60);
        let told = kept::<CommandSettled>(&app).iter().map(|it| (it.0, matches!(it.1, CommandOutcome::Confirmed(_))));
        assert_eq!(Vec::from_iter(told), [(first, false), (second, true), (third, false)]);
        assert!(first < second && second < third);
    }
}

#[test]
fn a_session_with_no_network_ends_after_its_ticks_and_waits_for_nobody() {
    for mode in [Mode::Alone, Mode::SyncTest] {
        let (mut app, _) = dropping(start(mode).host(HostSettings::new(4).ticks(40)));
        run(&mut app, 120);
        assert_eq!((state(&app), simulation(&app).tick()), (SessionState::Ended, 40));
    }
}

#[test]
fn each_local_player_makes_a_choice_and_sends_commands() {
    let (mut app, _) = dropping(start(Mode::Alone).client(ClientSettings::new().players(2).ready(false)));
    run(&mut app, 10);
    let second = session(&mut app).players()[1];
    session(&mut app).choose(second, &3).unwrap();
    session(&mut app).set_ready(true);
    run_to(&mut app, 10);
    session(&mut app).send_command_as(second, &4).unwrap();
    run(&mut app, 10);
    assert_eq!(session(&mut app).game().unwrap().0, [(1, 3), (1, 4)]);
}

#[test]
fn a_long_frame_in_the_lobby_does_not_drop_the_hosts_own_player() {
    let (mut app, _) = dropping(start(Mode::HostOver(network(0, 0.0).host())).host(HostSettings::new(2)));
    run(&mut app, 5);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(40))).update();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    run(&mut app, 5);
    assert!(state(&app) == SessionState::Lobby && session(&mut app).lobby()[0].is_present);
}

#[test]
fn a_host_that_draws_two_frames_a_second_keeps_the_game_at_full_speed() {
    let network = network(40, 0.0);
    let (mut host, _) = dropping(start(Mode::HostOver(network.host())));
    let (mut guest, _) = dropping(start(Mode::JoinOver(network.connect())));
    host.insert_resource(TimeUpdateStrategy::ManualDuration(30 * FRAME));
    let mut play = |frames| {
        for _ in 0..frames {
            host.update();
            run(&mut guest, 30);
        }
        [&host, &guest].map(|app| simulation(app).tick())
    };
    let (before, after) = (play(20), play(20));
    assert!([0, 1].iter().all(|&at| (after[at] - before[at]).abs_diff(600) <= 30), "{before:?} to {after:?}");
}

#[test]
fn a_join_that_fails_leaves_the_last_replay_and_makes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.ljr", "new.ljr"].map(|name| folder.path().join(name));
    std::fs::write(&old, "a match").unwrap();
    for file in [&old, &new] {
        let (mut app, _) = dropping(start(Mode::JoinOver(network(0, 0.0).connect())).record(file));
        run(&mut app, 700);
        assert_eq!(state(&app), SessionState::Ended);
    }
    assert!(std::fs::read(old).unwrap() == b"a match" && !new.exists());

    let (mut app, _) = dropping(start(Mode::Alone).record(folder.path().join("no folder/match.ljr")));
    run(&mut app, 2);
    assert!(kept::<SessionEnded>(&app)[0].error.as_ref().unwrap().contains("no folder"));
}

#[test]
fn a_restart_enters_play_again_however_long_the_frames_are() {
    #[derive(Resource, Default)]
    struct Entries(u32);
    let (mut app, _) = dropping(start(Mode::Alone));
    app.init_resource::<Entries>().add_systems(OnEnter(SessionState::Playing), |mut it: ResMut<Entries>| it.0 += 1);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(200)));
    run(&mut app, 5);
    run(app.insert_resource(start(Mode::Alone)), 5);
    assert_eq!(app.world().resource::<Entries>().0, 2);
}

#[test]
fn a_guest_takes_over_from_a_host_that_leaves_and_starts_the_next_round() {
    let play_until = |apps: &mut [&mut App], is_done: &dyn Fn(&App) -> bool| {
        for _ in 0..10_000 {
            apps.iter_mut().for_each(|app| app.insert_resource(TimeUpdateStrategy::Automatic).update());
            if is_done(apps[0]) {
                return;
            }
            std::thread::sleep(Duration::from_millis(3));
        }
        panic!("{:?}", kept::<SessionEnded>(apps[0]));
    };
    let (mut host, _) = dropping(start(Mode::Host("127.0.0.1:0".into())));
    play_until(&mut [&mut host], &|host| simulation(host).tick() > 45);
    let (mut guest, ball) = dropping(start(Mode::Join(session(&mut host).invite().unwrap())));
    keep::<InviteReady>(&mut guest);
    play_until(&mut [&mut guest, &mut host], &|guest| {
        state(guest) == SessionState::Playing && simulation(guest).tick() > 150
    });
    assert!(touches(&guest) == [1, 0] && session(&mut guest).finish().is_err());

    let tick = simulation(&guest).tick();
    std::thread::scope(|scope| {
        let leaving = host.world_mut().remove_resource::<Session<Diary>>();
        scope.spawn(|| drop(leaving));
        play_until(&mut [&mut guest], &|it| !kept::<InviteReady>(it).is_empty() && simulation(it).tick() > tick + 60);
    });
    let world = session(&mut guest).starting_world().unwrap();
    session(&mut guest).next_round(world, &Diary::default()).unwrap();
    play_until(&mut [&mut guest], &|guest| place(guest, ball).y > 1.9);
}
