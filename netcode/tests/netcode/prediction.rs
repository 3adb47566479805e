//! Prediction, rollback, input delay and lockstep, and what a game is told about them.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_netcode::replay::Level;
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, EventStatus, HostEvent};
use lockjoint_sim::World;

use crate::games::{Noise, PLAYERS, Stick, Tally, Yard, assert_agreed, bot, link, open, recorded, session, stick};

#[test]
fn four_players_agree_over_a_bad_link() {
    let bad = link(150, 30, 10).duplicate_percent(5.0).reorder_percent(5.0);
    let (report, files) = recorded(session(Plan::new(4, 400).link(bad).seed(3)), Level::Edits);
    assert_agreed(&report);
    assert!(report.clients.iter().map(|client| client.statistics.rollbacks).sum::<u64>() > 100);
    for file in &files {
        let mut replay = open(file);
        replay.attach_game::<Yard>().unwrap();
        let verified = replay.verify(|_| {}).unwrap();
        assert!(verified.agrees() && verified.logic_checked);
        replay.seek(400).unwrap();
        assert_eq!((verified.last_tick, verified.host_hashes, replay.world().hash()), (400, 14, report.hash));
        assert!(replay.compare(&open(&files[0])).unwrap().divergence.is_none());
    }
}

#[test]
fn the_same_seed_gives_the_same_replays_and_another_does_not() {
    let play = |seed| recorded(session(Plan::new(3, 60).link(link(80, 30, 10)).seed(seed)), Level::Edits);
    assert_eq!(play(1), play(1));
    assert_ne!(play(1).0, play(2).0);
}

#[test]
fn the_result_does_not_depend_on_the_link_the_delay_or_the_window_while_inputs_are_on_time() {
    let hash = |round_trip, settings| {
        let report = session(Plan::new(2, 150).link(link(round_trip, 0, 0)).clients(settings)).run(bot).unwrap();
        assert_agreed(&report);
        assert!(report.clients.iter().all(|client| client.statistics.late_inputs == 0));
        report.hash
    };
    let lockstep = hash(0, ClientSettings::new().window(0));
    assert_eq!(hash(300, ClientSettings::new().input_delay(0).simd(false)), lockstep);
    // The window is always full here, so every correction arrives during a stall.
    assert_eq!(hash(300, ClientSettings::new().window(3)), lockstep);
}

#[test]
fn a_window_of_zero_never_shows_a_guess() {
    let mut session = session(Plan::new(2, 200).link(link(100, 20, 10)).clients(ClientSettings::new().window(0)));
    while session.advance(bot) {
        let client = session.client(PLAYERS[0]);
        assert_eq!(client.world().map(|world| world.hash()), client.confirmed_world().map(|world| world.hash()));
    }
    let report = session.finish().unwrap();
    assert_agreed(&report);
    assert!(report.clients.iter().all(|client| client.statistics.rollbacks == 0));
}

#[test]
fn an_input_acts_after_exactly_the_input_delay() {
    for delay in [0, 2, 6] {
        let plan = Plan::new(1, 100).link(link(200, 0, 0)).clients(ClientSettings::new().input_delay(delay));
        let report = session(plan).run(|view| {
            assert!(view.tick < 10 || view.tick == view.world.tick() + u64::from(delay));
            bot(view)
        });
        assert_eq!(report.unwrap().clients[0].statistics.rollbacks, 0, "a lone player's guesses are all right");
    }
}

#[test]
fn a_delay_that_covers_the_link_leaves_nothing_to_roll_back() {
    let plan = Plan::new(2, 200).link(link(60, 0, 0)).clients(ClientSettings::new().input_delay(10));
    let report = session(plan).run(bot).unwrap();
    assert!(report.clients.iter().all(|client| client.statistics.rollbacks + client.statistics.stalls == 0));
}

#[test]
fn every_event_is_announced_once_and_settled_once_and_the_confirmed_ones_are_the_hosts() {
    let mut session = session(Plan::new(3, 400).link(link(200, 30, 10)));
    let (mut hosts, mut confirmed, mut open, mut seen) = (Vec::new(), Vec::new(), BTreeMap::new(), BTreeSet::new());
    let (mut running, mut own_throws_predicted) = (true, 0);
    while running {
        running = session.advance(bot);
        for event in session.host_events() {
            if let HostEvent::Game { tick, event, .. } = event {
                hosts.push((*tick, event.clone()));
            }
        }
        for event in session.client_events(PLAYERS[0]) {
            let ClientEvent::Game(news) = event else { continue };
            assert_eq!(news.is_new, seen.insert(news.id));
            if news.status == EventStatus::Predicted {
                assert!(news.is_new && open.insert(news.id, news.event.clone()).is_none());
                own_throws_predicted += usize::from(news.event == Noise::Threw(PLAYERS[0]));
            } else {
                assert_eq!(open.remove(&news.id), (!news.is_new).then(|| news.event.clone()));
            }
            if news.status == EventStatus::Confirmed {
                confirmed.push((news.tick, news.event.clone()));
            }
        }
    }
    assert!(open.is_empty() && hosts.len() > 20);
    assert_eq!(confirmed, hosts);
    assert_eq!(own_throws_predicted, (1..400).filter(|&tick| stick(PLAYERS[0], tick).throw).count());
}

#[test]
fn a_throw_that_misses_its_tick_is_cancelled_and_never_repeats() {
    let mut session = session(Plan::new(1, 200).link(link(100, 0, 0)));
    let mut statuses = Vec::new();
    while session.advance(|view| Stick { throw: view.tick == 60, ..Default::default() }) {
        let up = if (50..80).contains(&session.host().tick()) { 100 } else { 0 };
        session.set_link(PLAYERS[0], link(100, 0, up), link(100, 0, 0)).unwrap();
        for event in session.client_events(PLAYERS[0]) {
            statuses.extend(match event {
                ClientEvent::Game(news) if news.event == Noise::Threw(PLAYERS[0]) => Some(news.status),
                _ => None,
            });
        }
    }
    assert_eq!(statuses, [EventStatus::Predicted, EventStatus::Cancelled]);
    assert_eq!(session.host().game().throws, 0);
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn a_renderer_that_follows_the_changes_always_matches_the_world() {
    let mut session = session(Plan::new(3, 300).link(link(200, 30, 10)));
    let (mut drawn, mut removals) = (BTreeMap::new(), 0);
    while session.advance(bot) {
        let changes = session.client_mut(PLAYERS[1]).poll_changes();
        let Some(world) = session.client(PLAYERS[1]).world() else { continue };
        removals += changes.removed.len();
        changes.removed.iter().for_each(|id| assert!(drawn.remove(id).is_some()));
        for &id in changes.spawned.iter().chain(&changes.moved) {
            assert_eq!(drawn.insert(id, world.object(id).unwrap().pose()).is_none(), changes.spawned.contains(&id));
        }
        assert_eq!(drawn, world.objects().map(|object| (object.id(), object.pose())).collect());
    }
    assert!(removals > 5);
}

#[test]
fn a_correction_that_arrives_while_the_window_is_full_is_taken() {
    let mut session = session(Plan::new(2, 200).link(link(300, 30, 5)).clients(ClientSettings::new().window(4)));
    let standing = |client: &Client<Yard>| {
        let depth = client.world().zip(client.confirmed_world()).map(|(shown, sure)| shown.tick() - sure.tick());
        (depth.unwrap_or(0), client.statistics().rollbacks)
    };
    let (mut before, mut corrections) = ((0, 0), 0);
    while session.advance(bot) {
        let now = standing(session.client(PLAYERS[0]));
        assert!(now.0 <= 4);
        corrections += u32::from(std::mem::replace(&mut before, now) == (4, now.1.wrapping_sub(1)));
    }
    assert!(corrections > 10);
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn when_every_guess_is_wrong_at_300_ms_no_guessed_hash_is_compared() {
    let session = Session::new(World::new(), Tally(0), (), Plan::new(3, 200).link(link(300, 0, 0))).unwrap();
    let report = session.run(|view| [view.tick as u8, view.player.index(), 1, 1]).unwrap();
    assert_agreed(&report);
    // Each state's hash depends on every input, so any predicted one would have been a desync.
    let statistics = report.clients.iter().map(|client| client.statistics);
    assert!(statistics.into_iter().all(|it| it.rollbacks >= 195 && it.deepest_rollback >= 18 && it.stalls == 0));
}

#[test]
fn a_mispredicted_spawn_with_a_joint_is_rolled_back_and_later_ids_agree() {
    let mut session = session(Plan::new(2, 200).link(link(100, 0, 0)));
    let mut predicted = Vec::new();
    while session.advance(|view| Stick { throw: view.player == PLAYERS[0] && view.tick % 60 == 0, ..Stick::default() })
    {
        let up = if (50..70).contains(&session.host().tick()) { 100 } else { 0 };
        session.set_link(PLAYERS[0], link(100, 0, up), link(100, 0, 0)).unwrap();
        let client = session.client(PLAYERS[0]);
        let pebble = client.game().and_then(|game| game.pebbles.get(&PLAYERS[0]).copied());
        assert!(pebble.is_none_or(|pebble| client.world().unwrap().joint(pebble).is_some()));
        predicted.push(pebble);
    }
    predicted.dedup();
    let [None, Some(lost), None, Some(second), Some(third)] = predicted[..] else { panic!("{predicted:?}") };
    assert!(lost == second && session.host().game().pebbles[&PLAYERS[0]] == third);
    assert_agreed(&session.finish().unwrap());
}
