//! Late joiners, spectators, several players at one machine, and a host that plays.

use std::time::Duration;

use lockjoint_netcode::replay::{Level, Recording};
use lockjoint_netcode::simulated::Plan;
use lockjoint_netcode::{
    Channel, Client, ClientEvent, ClientSettings, CommandOutcome, Error, Host, HostEvent, HostSettings, PeerId,
    PlayerId, Reason,
};
use lockjoint_sim::{Edit, Property};

use crate::games::{CRATE, LAMP, PLAYERS, Yard, assert_agreed, bot, link, noise, open, recorded, session, yard};
use crate::rig::Rig;

pub fn yard_rig(settings: HostSettings) -> Rig<Yard, Yard> {
    Rig::around(Host::new(yard(), Yard::default(), LAMP, settings).unwrap(), bot, link(80, 10, 2), 1)
}

#[test]
fn a_late_joiner_reaches_the_same_bits_and_nobody_waits() {
    let plan = Plan::new(3, 400).link(link(100, 0, 10)).join(PLAYERS[2], 200);
    let (report, files) = recorded(session(plan), Level::Edits);
    assert_agreed(&report);
    assert!(report.clients.iter().all(|client| client.statistics.stalls == 0));

    let (founder, mut joiner) = (open(&files[0]), open(&files[2]));
    let joined = founder.records().map(Result::unwrap).find(|record| record.joined().eq([PLAYERS[2]]));
    assert!((200..260).contains(&joined.unwrap().tick()));
    joiner.attach_game::<Yard>().unwrap();
    assert!(joiner.verify(|_| {}).unwrap().agrees());
    let compared = founder.compare(&joiner).unwrap();
    assert!(compared.divergence.is_none() && compared.first_tick >= 180 && compared.last_tick == 400);
}

#[test]
fn a_session_can_start_empty() {
    let report = session(Plan::new(1, 100).link(link(50, 0, 0)).join(PLAYERS[0], 20)).run(bot).unwrap();
    assert_agreed(&report);
}

#[test]
fn a_world_of_megabytes_arrives_in_pieces_while_the_others_play() {
    let mut world = yard();
    for key in ["a", "b", "c"] {
        world.set(CRATE, Property::Data(key.into(), Some("x".repeat(1_000_000).into()))).unwrap();
    }
    let host = Host::new(world, <Yard>::default(), LAMP, HostSettings::new(1).seats(3).ticks(400)).unwrap();
    let mut rig = Rig::around(host, bot::<Yard>, link(80, 10, 2), 1);
    rig.join(ClientSettings::new());
    rig.until_tick(50);
    let (joiner, small) = (rig.join(ClientSettings::new()), rig.join(ClientSettings::new().snapshot_bytes(2_000_000)));
    // Within one round trip of the first piece, no more than a window of them can come.
    rig.until(|rig| rig.stations[joiner].client.statistics().bytes_received > 10_000);
    rig.frames(3);
    assert!(rig.stations[joiner].client.statistics().bytes_received < 530_000);
    rig.finish();

    assert_eq!(rig.stations[joiner].story(), [ClientEvent::Connected, ClientEvent::Started, ClientEvent::Finished]);
    let refusal = Reason::Violation("the snapshot is over the size limit".into());
    assert_eq!(rig.stations[small].story(), [ClientEvent::Disconnected(refusal)]);
    assert_eq!(rig.stations[0].client.statistics().stalls, 0);
    assert!(rig.host.game().avatars.keys().eq(&PLAYERS[..2]));
}

#[test]
fn a_seat_that_was_left_goes_to_a_newcomer_who_inherits_nothing() {
    let mut rig = yard_rig(HostSettings::new(2).ticks(200));
    [0, 1].into_iter().for_each(|seat| _ = rig.join(ClientSettings::new().seat(PLAYERS[seat])));
    rig.until_tick(61);
    let earlier = rig.stations[1].client.send_command(&Edit::Remove(CRATE)).unwrap();
    rig.frames(2);
    rig.stations[1].client.leave();
    rig.until(|rig| rig.host.game().avatars.len() == 1);

    // Its log starts at tick 60, and so holds the earlier player's command, under the id that its own will have.
    let newcomer = rig.join(ClientSettings::new());
    rig.until(|rig| rig.stations[newcomer].client.world().is_some());
    assert_eq!(rig.stations[newcomer].client.send_command(&Edit::Remove(LAMP)).unwrap(), earlier);
    rig.finish();
    let told = rig.stations[newcomer].events.iter().filter_map(|event| match event {
        ClientEvent::Command { outcome, .. } => Some(outcome.clone()),
        _ => None,
    });
    assert!(told.eq([CommandOutcome::Vetoed("that stays".into())]));
    assert_eq!((rig.stations[newcomer].client.player(), rig.host.game().avatars.len()), (Some(PLAYERS[1]), 2));
}

#[test]
fn spectators_follow_the_game_without_being_in_it() {
    let mut rig = yard_rig(HostSettings::new(1).ticks(600));
    let early = rig.join(ClientSettings::new().spectator());
    rig.frames(60);
    assert_eq!(rig.host.tick(), 0);
    rig.join(ClientSettings::new());
    rig.until_tick(100);
    let (late, file) = (rig.join(ClientSettings::new().spectator()), lockjoint_netcode::replay::Buffer::new());
    rig.stations[late].client.record(Recording::new(file.clone())).unwrap();
    rig.until_tick(400);
    assert!(matches!(rig.stations[late].client.send_command(&Edit::Remove(CRATE)), Err(Error::Invalid(_))));
    for _ in 0..100 {
        rig.frames(1);
        let client = &rig.stations[early].client;
        assert!(client.world().unwrap().tick() <= client.confirmed_world().unwrap().tick() + 3, "it guesses little");
    }
    rig.finish_together();
    assert!(rig.host.game().avatars.len() == 1 && rig.stations[late].client.players().is_empty());
    assert!(open(&file.bytes()).verify(|_| {}).unwrap().agrees());
}

#[test]
fn a_spectator_that_goes_silent_costs_nobody_anything() {
    let mut rig = Rig::new(2, 2700, link(80, 10, 0), 1);
    let spectator = rig.join(ClientSettings::new().spectator());
    rig.until_tick(100);
    rig.stations[spectator].paused = true;
    rig.until_tick(2600);
    assert!(!rig.host.has_peer(rig.stations[spectator].peer));
    rig.finish();
    for statistics in rig.stations[..2].iter().map(|station| station.client.statistics()) {
        assert_eq!((statistics.stalls, statistics.late_inputs), (0, 0));
    }
}

#[test]
fn players_who_share_a_machine_play_as_if_each_had_their_own() {
    let play = |parties: &[u8]| {
        let mut rig = Rig::hosting(HostSettings::new(4).ticks(200), link(100, 0, 0), 1);
        parties.iter().for_each(|&players| _ = rig.join(ClientSettings::new().players(players)));
        rig.finish_together();
        (rig.host.game().0, rig.stations[0].client.statistics().rollbacks)
    };
    let [apart, couples, together] = [&[1, 1, 1, 1][..], &[3, 1], &[4]].map(play);
    assert!(apart.0 == couples.0 && apart.0 == together.0);
    assert!(apart.1 > 0 && together.1 == 0);
}

#[test]
fn each_player_at_a_machine_sends_their_own_commands_and_they_leave_together() {
    let mut rig = yard_rig(HostSettings::new(3).ticks(150));
    rig.link = link(100, 0, 0);
    [2, 1].into_iter().for_each(|players| _ = rig.join(ClientSettings::new().players(players)));
    rig.until_tick(30);
    let client = &mut rig.stations[0].client;
    assert_eq!(client.players(), &PLAYERS[..2]);
    assert!(client.send_command_as(PLAYERS[2], &Edit::Remove(CRATE)).is_err());
    let [second, first] = [1, 0].map(|seat| client.send_command_as(PLAYERS[seat], &Edit::Remove(CRATE)).unwrap());
    rig.until_tick(80);
    let told = Vec::from_iter(rig.stations[0].events.iter().filter_map(|event| match event {
        ClientEvent::Command { id, outcome, .. } => Some((*id, matches!(outcome, CommandOutcome::Confirmed(_)))),
        _ => None,
    }));
    assert_eq!(told, [(first, true), (second, false)], "commands run in order of player");
    rig.stations[0].client.leave();
    rig.finish();
    assert!(rig.host.game().avatars.keys().eq(&PLAYERS[2..]));
}

#[test]
fn sixty_four_players_can_trickle_in_and_the_next_is_turned_away() {
    let mut rig = Rig::hosting(HostSettings::new(1).seats(64).ticks(200), link(60, 10, 1), 1);
    for _ in 0..22 {
        rig.join(ClientSettings::new().players(3));
        rig.frames(6);
    }
    rig.join(ClientSettings::new());
    rig.until_tick(190);
    assert!(rig.host.players().eq((0..64).map(PlayerId::new)));
    rig.finish();
    assert_eq!(rig.stations[21].story(), [ClientEvent::Disconnected(Reason::NoSeat)]);
    assert!(rig.stations.iter().all(|station| station.client.statistics().stalls == 0));
}

#[test]
fn the_host_can_play_too() {
    let mut rig = Rig::hosting(HostSettings::new(2).ticks(300), link(100, 10, 2), 1);
    let mut own = Client::new(ClientSettings::new()).unwrap();
    rig.join(ClientSettings::new());
    while !own.is_finished() || !rig.host.is_finished() {
        rig.frames(1);
        rig.host.exchange(rig.now, &mut own);
        own.handle_time(rig.now, noise);
    }
    rig.finish_together();
    assert!(rig.events.iter().any(|event| matches!(event, HostEvent::Connected { peer: PeerId::LOCAL, .. })));
    assert_eq!(own.game(), Some(rig.host.game()));
    let statistics = own.statistics();
    assert!(statistics.stalls + statistics.late_inputs == 0 && statistics.deepest_rollback <= 2, "{statistics:?}");
}

#[test]
fn a_client_that_stays_connected_and_never_loads_the_world_loses_its_seat() {
    for reconnects in [false, true] {
        let mut host = Host::new(yard(), <Yard>::default(), LAMP, HostSettings::new(1)).unwrap();
        let mut client = Client::<Yard>::new(ClientSettings::new()).unwrap();
        let (mut dropped_at, mut is_welcomed) = (None, false);
        for second in 0..100 {
            let now = Duration::from_secs(second);
            if reconnects && second % 20 == 19 {
                client.reconnect();
                is_welcomed = false;
            }
            client.handle_time(now, bot);
            while let Some(packet) = client.poll_packet() {
                let _ = host.handle_packet(now, PeerId(0), packet.channel, &packet.bytes);
            }
            host.handle_time(now);
            // It gets its welcome and every datagram, but no piece of the world.
            while let Some((_, packet)) = host.poll_packet() {
                let is_gone = !host.has_peer(PeerId(0));
                if packet.channel == Channel::Unreliable || is_gone || !std::mem::replace(&mut is_welcomed, true) {
                    let _ = client.handle_packet(now, packet.channel, &packet.bytes);
                }
            }
            dropped_at = dropped_at.or((host.players().count() == 0).then_some(second));
        }
        assert!(dropped_at.is_some_and(|second| (61..=65).contains(&second)), "{dropped_at:?}");
        assert_eq!(client.poll_event(), Some(ClientEvent::Disconnected(Reason::NotLoaded)));
    }
}

#[test]
fn a_large_world_is_given_time_to_arrive() {
    let mut world = yard();
    world.set(CRATE, Property::Data("a".into(), Some("x".repeat(1_000_000).into()))).unwrap();
    let settings = HostSettings::new(1).ticks(10).load_timeout(Duration::from_millis(100));
    let mut rig =
        Rig::around(Host::new(world, <Yard>::default(), LAMP, settings).unwrap(), bot::<Yard>, link(400, 0, 0), 1);
    rig.join(ClientSettings::new());
    rig.finish_together();
}
