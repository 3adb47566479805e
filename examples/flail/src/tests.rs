//! A whole match between bots, with no window and no sockets.

use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Plan, Session};
use lockjoint_netcode::{ClientEvent, EventStatus, GameEvent, PlayerId, View};
use lockjoint_sim::{Fx, Vec3};

use crate::fighter::Keys;
use crate::rules::{Command, Flail, News, Phase};

const PLAYERS: [PlayerId; 3] = [PlayerId::new(0), PlayerId::new(1), PlayerId::new(2)];

/// Charges at the next player.
fn bot(view: &View<'_, Flail>) -> Keys {
    let place =
        |seat: u8| Some(view.world.object(view.game.contestants.get(&PlayerId::new(seat))?.fighter.body)?.position());
    let seat = view.player.index();
    let way = place(seat).zip(place((seat + 1) % 3)).map_or(Vec3::ZERO, |(from, to)| to - from);
    let [x, _, z] = way.to_array().map(|part| i8::from(part > Fx::HALF) - i8::from(part < -Fx::HALF));
    Keys { x, z, wind: view.tick % 120 < 60 }
}

/// Plays a frame, and notes each round that a client began.
fn advance(session: &mut Session<Flail>, loads: &mut [Vec<(u8, EventStatus)>; 3]) -> bool {
    let goes_on = session.advance(bot);
    for (player, loads) in PLAYERS.into_iter().zip(loads) {
        for event in session.client_events(player) {
            if let ClientEvent::Game(GameEvent { event: News::RoundBegan(round), status, .. }) = *event {
                loads.push((round, status));
            }
        }
    }
    goes_on
}

#[test]
fn a_match_is_three_rounds_on_two_levels_and_each_machine_loads_each_once() {
    let (world, game) = Flail::start().unwrap();
    let link = Conditions::new().round_trip(Duration::from_millis(150)).loss_percent(5.0);
    let mut session = Session::new(world, game, (), Plan::new(3, 10_000).link(link)).unwrap();
    let (mut levels, mut loads, mut result) = (Vec::new(), Default::default(), None);
    while levels.len() < 4 {
        assert!(advance(&mut session, &mut loads), "a match cannot last this long");
        let (world, game) = (session.host().world(), session.host().game());
        let level = world.objects().filter_map(|object| object.name()).last().map(String::from);
        levels.push((game.round, level.unwrap()));
        levels.dedup();
        if game.is_done(world.tick()) {
            result = Some(game.clone());
        }
        if world.tick() == 100 {
            session.client_mut(PLAYERS[1]).send_command(&Command::Wear(5)).unwrap();
            session.client_mut(PLAYERS[2]).send_command(&Command::BeginRound(2)).unwrap();
        }
    }
    // With nobody to call a lobby, as at a relay, a second match has begun.
    assert_eq!(
        levels,
        [(0, "bar"), (1, "wrecking ball"), (2, "bar"), (0, "bar")].map(|(round, name)| (round, name.into()))
    );
    assert!(session.host().game().contestants.values().all(|each| each.rounds_won == 0));
    let result = result.unwrap();
    assert!(matches!(result.phase, Phase::MatchOver { .. }));
    assert!((1..=3).contains(&result.contestants.values().map(|each| each.rounds_won).sum::<i32>()));
    assert_eq!(Vec::from_iter(result.contestants.values().map(|each| each.colour)), [0, 5, 2]);

    for _ in 0..60 {
        assert!(advance(&mut session, &mut loads));
    }
    // A load that ran on a guess would have been told as predicted.
    assert_eq!(loads, [[1, 2, 0].map(|round| (round, EventStatus::Confirmed)); 3]);
    session.host_mut().finish();
    while session.advance(bot) {}
    let report = session.finish().unwrap();
    assert_eq!(report.desyncs, []);
    assert!(report.clients.iter().all(|client| client.hash == report.hash && client.statistics.rollbacks > 100));
}
