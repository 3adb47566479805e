use std::cell::Cell;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use lockjoint_bevy::netcode::{ClientSettings, CommandOutcome, HostSettings};
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::{CommandSettled, Desynced, NetworkStats};
use serde::{Deserialize, Serialize};

use crate::rig::*;

/// Adds up each seat's inputs and all commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tally {
    sums: [u32; 3],
    commands: u32,
}

impl Game for Tally {
    const ID: &'static str = "tally";
    type Input = u8;
    type Command = u32;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        tick.inputs().iter().for_each(|held| self.sums[usize::from(held.player.index())] += u32::from(held.input));
        self.commands += tick.commands().iter().map(|sent| sent.command).sum::<u32>();
    }

    fn guess(_: &u8) -> u8 {
        0
    }
}

fn tally(mode: Mode, change: impl FnOnce(StartSession<Tally>) -> StartSession<Tally>) -> App {
    let mut app = app::<Tally>();
    app.insert_resource(change(StartSession::new(mode, Tally::default())));
    app
}

fn session(app: &mut App) -> Mut<'_, Session<Tally>> {
    app.world_mut().resource_mut()
}

#[test]
fn every_press_of_each_local_player_counts_once_at_any_frame_rate() {
    for millis in [3, 16, 70, 240] {
        let mut app = tally(Mode::Alone, |start| start.client(ClientSettings::new().players(2)));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(millis)));
        run_to(&mut app, 5);
        for _ in 0..50 {
            let mut inputs = app.world_mut().resource_mut::<LocalInputs<Tally>>();
            (inputs[0], inputs[1]) = (inputs[0] + 1, inputs[1] + 2);
            app.update();
        }
        run(&mut app, 20);
        assert_eq!(session(&mut app).game().unwrap().sums, [50, 100, 0], "at {millis} ms");
        let totals = app.world().resource::<NetworkStats>().totals;
        assert_eq!((totals.late_inputs, totals.rollbacks, totals.stalls), (0, 0, 0), "at {millis} ms");
    }
}

#[test]
fn pausing_virtual_time_stops_a_lone_session_and_not_a_hosted_one() {
    for (mode, ticks) in [(Mode::Alone, 0), (Mode::HostOver(network(0, 0.0).host()), 30)] {
        let mut app = tally(mode, |start| start);
        run_to(&mut app, 30);
        let before = simulation(&app).tick();
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        run(&mut app, 30);
        assert!((simulation(&app).tick() - before).abs_diff(ticks) <= ticks / 10);
    }
}

#[test]
fn a_command_runs_once_and_its_sender_hears() {
    let mut app = tally(Mode::SyncTest, |start| start);
    keep::<CommandSettled>(&mut app);
    run_to(&mut app, 10);
    let id = session(&mut app).send_command(&7).unwrap();
    run(&mut app, 40);
    assert!(matches!(kept(&app), [CommandSettled(settled, CommandOutcome::Confirmed(_))] if *settled == id));
    assert_eq!(session(&mut app).game().unwrap().commands, 7);
}

#[test]
fn a_sync_test_finds_state_that_is_not_rolled_back_and_keeps_the_replay() {
    thread_local!(static OUTSIDE: Cell<u32> = const { Cell::new(0) });
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Leaky<const IS_OUTSIDE: bool> {
        total: u32,
        #[serde(skip)]
        skipped: u32,
    }
    impl<const IS_OUTSIDE: bool> Game for Leaky<IS_OUTSIDE> {
        const ID: &'static str = "leaky";
        type Input = ();
        type Command = ();
        type Config = ();
        type Event = ();

        fn tick(&mut self, _: &mut SimWorld, _: &mut Tick<'_, Self>) {
            self.skipped += 1;
            self.total += if IS_OUTSIDE { OUTSIDE.replace(OUTSIDE.get() + 1) } else { self.skipped };
        }
    }
    fn check<const IS_OUTSIDE: bool>() {
        let mut app = app::<Leaky<IS_OUTSIDE>>();
        app.insert_resource(StartSession::new(Mode::SyncTest, Leaky::<IS_OUTSIDE>::default()));
        keep::<Desynced>(&mut app);
        run(&mut app, 120);
        let report = kept::<Desynced>(&app)[0].clone();
        drop(app);
        assert!(report.to_string().contains("game.total"), "{}", *report);
        std::fs::remove_file(&shlex::split(report.command.as_ref().unwrap()).unwrap()[2]).unwrap();
    }
    check::<true>();
    check::<false>();
}

#[test]
fn a_lobby_waits_for_its_players_and_a_new_round_puts_the_level_back() {
    let network = network(60, 0.0);
    let mut apps = [
        tally(Mode::HostOver(network.host()), |start| start.host(HostSettings::new(2))),
        tally(Mode::JoinOver(network.connect()), |start| start.client(ClientSettings::new().ready(false))),
    ];
    let balls = apps.each_mut().map(|app| app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(1.0))).id());
    let play = |apps: &mut [App; 2]| {
        (0..120).for_each(|_| apps.iter_mut().for_each(App::update));
        (apps.each_ref().map(state), place(&apps[1], balls[1]).y)
    };
    assert_eq!(play(&mut apps), ([SessionState::Lobby; 2], 0.0));
    assert_eq!(Vec::from_iter(session(&mut apps[0]).lobby().iter().map(|it| it.is_ready)), [true, false]);
    session(&mut apps[1]).set_ready(true);
    let (states, height) = play(&mut apps);
    assert!(states == [SessionState::Playing; 2] && height < -2.0);

    assert!(session(&mut apps[1]).next_round(SimWorld::new(), &Tally::default()).is_err());
    let world = session(&mut apps[0]).starting_world().unwrap();
    session(&mut apps[0]).next_round(world, &Tally { commands: 5, ..default() }).unwrap();
    assert_eq!(play(&mut apps), ([SessionState::Lobby; 2], 0.0));
    assert!(session(&mut apps[1]).game().unwrap().commands == 5 && simulation(&apps[1]).object(balls[1]).is_some());
}

#[test]
fn a_session_that_cannot_start_says_why_and_another_can_follow() {
    for (mode, expected) in [
        (Mode::Join("nonsense".into()), "invite"),
        (Mode::Replay("no such file.ljr".into()), "no such file.ljr"),
        (Mode::Host("not an address".into()), "address"),
    ] {
        let mut app = tally(mode, |start| start);
        run(&mut app, 2);
        let why = kept::<SessionEnded>(&app)[0].error.clone().unwrap();
        assert!(state(&app) == SessionState::Ended && why.contains(expected), "{why}");
        app.insert_resource(StartSession::new(Mode::Alone, Tally::default()));
        run_to(&mut app, 5);
        assert_eq!(state(&app), SessionState::Playing);
    }
}

#[test]
fn a_player_and_a_spectator_come_in_by_an_invite_over_udp() {
    let mut host =
        tally(Mode::Host("127.0.0.1:0".into()), |start| start.host(HostSettings::new(2).spectators(1).ticks(60)));
    keep::<InviteReady>(&mut host);
    run(&mut host, 3);
    let [InviteReady(invite)] = kept(&host) else { panic!("one invite") };
    let [guest, spectator] =
        ["join", "spectate"].map(|word| tally(Mode::from_args([word, invite]).unwrap(), |start| start));
    let mut apps = [host, guest, spectator];
    for app in &mut apps {
        app.insert_resource(TimeUpdateStrategy::Automatic);
        app.add_systems(ReadInputs, |mut inputs: ResMut<LocalInputs<Tally>>| inputs[0] = 1);
    }
    for _ in 0..10_000 {
        apps.iter_mut().for_each(App::update);
        if apps.iter().all(|app| state(app) == SessionState::Ended) {
            break;
        }
        std::thread::sleep(Duration::from_millis(3));
    }
    let ends = apps.each_mut().map(|app| (session(app).players().len(), session(app).game().unwrap().sums));
    let sums = ends[0].1;
    assert_eq!(ends, [(1, sums), (1, sums), (0, sums)]);
    assert!(sums[0] > 0 && sums[1] > 0 && sums[2] == 0);
}
