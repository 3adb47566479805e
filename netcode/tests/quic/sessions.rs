//! What a session must live through, over QUIC.

use std::net::UdpSocket;

use lockjoint_netcode::quic::{Connection, Listener, QuicError};
use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostEvent, HostSettings, Reason};
use lockjoint_sim::{Edit, Property};

use crate::games::{CRATE, LAMP, Yard, bot, link, open, yard};
use crate::rig::{Rig, client, cut, founder, large_world, wifi};

#[test]
fn players_on_a_terrible_link_are_not_held_back_by_congestion_control() {
    let mut rig = Rig::dedicated(HostSettings::new(4).ticks(1800), 4, link(200, 20, 15));
    rig.finish_with_host();
    for station in &rig.stations {
        let figures = station.client.statistics();
        println!("{figures:?}");
        assert!(figures.stalls <= 10 && figures.late_inputs <= 54, "{figures:?}");
    }
}

#[test]
fn nothing_that_a_session_says_can_be_read_on_the_wire() {
    let mut rig = Rig::dedicated(HostSettings::new(1).ticks(60), 1, wifi());
    rig.until_tick(10);
    rig.stations[0].client.send_command(&Edit::Set(CRATE, Property::Name(Some("the treasure".into())))).unwrap();
    rig.finish_with_host();
    assert_eq!(rig.host.world().object(CRATE).unwrap().name(), Some("the treasure"));
    let seen = &rig.stations[0].router.seen;
    assert!(!seen.iter().any(|packet| packet.windows(8).any(|bytes| bytes == b"treasure")));
    assert!(seen.iter().all(|packet| packet.len() <= 1200));
}

#[test]
fn the_host_plays_and_others_join_late_to_play_and_to_watch() {
    let mut rig = Rig::dedicated(HostSettings::new(2).seats(4).ticks(300), 1, wifi());
    rig.local = Some(client(ClientSettings::new()));
    rig.until_tick(100);
    rig.join(client(ClientSettings::new().players(2)), wifi());
    rig.join(client(ClientSettings::new().spectator()), wifi());
    rig.until_tick(290);
    assert_eq!(rig.host.game().avatars.len(), 4);
    rig.finish_with_host();
    assert_eq!(rig.local.unwrap().world().unwrap().hash(), rig.host.world().hash());
    assert_eq!(rig.stations[0].client.statistics().stalls, 0);
}

#[test]
fn a_large_world_arrives_faster_than_one_burst_a_frame_would_bring_it() {
    let world = large_world();
    let mut rig = Rig::new(Host::new(world, Yard::default(), LAMP, HostSettings::new(1).ticks(10)).unwrap());
    rig.join(client(ClientSettings::new()), link(50, 0, 0));
    let frames = rig.until(|rig| rig.stations[0].client.world().is_some());
    let bytes = rig.stations[0].client.statistics().bytes_received;
    println!("{bytes} bytes in {frames} frames");
    assert!(bytes > 300_000 && u64::from(frames) < bytes / 12_000, "{bytes} bytes in {frames} frames");
    rig.finish_with_host();
}

#[test]
fn players_behind_routers_meet_at_a_relay_which_then_serves_another_session() {
    let relay = || Host::relay(HostSettings::new(2).seats(3).ticks(240)).unwrap();
    let mut rig = Rig::new(relay());
    for world in [large_world(), yard()] {
        rig.join(founder(&world), wifi());
        rig.until(|rig| rig.host.players().count() == 1);
        rig.join(client(ClientSettings::new()), wifi());
        rig.until_tick(60);
        rig.join(client(ClientSettings::new()), wifi());
        rig.finish();
        assert!(rig.stations.iter().all(|station| station.client.world().unwrap().len() > world.len()));
        rig.host = relay();
        rig.stations.clear();
    }
}

#[test]
fn play_resumes_within_a_second_of_the_end_of_an_outage_of_any_length() {
    for seconds in [1, 4, 8] {
        let mut rig = Rig::dedicated(HostSettings::new(2).ticks(150 + 60 * seconds), 2, wifi());
        rig.until_tick(30);
        rig.stations[1].router.set_link(cut());
        rig.until_tick(30 + 60 * seconds);
        rig.stations[1].router.set_link(wifi());
        let frames = rig.until(|rig| rig.stations[1].client.confirmed_world().unwrap().tick() + 10 > rig.host.tick());
        assert!(frames <= 60, "{frames} frames after {seconds} s");
        rig.finish_with_host();
    }
}

#[test]
fn a_player_who_was_cut_off_for_twenty_seconds_dials_back_into_the_same_seat() {
    let mut rig = Rig::dedicated(HostSettings::new(2).seats(3).ticks(1600), 2, wifi());
    let file = Buffer::new();
    rig.stations[1].client.record(Recording::new(file.clone())).unwrap();
    rig.until_tick(60);
    let seat = rig.stations[1].client.player();
    rig.stations[1].router.set_link(cut());
    rig.until_tick(1260);
    assert!(rig.stations[1].client.is_interrupted());
    rig.stations[1].router.set_link(wifi());
    rig.finish_with_host();

    assert_eq!(rig.stations[1].client.player(), seat);
    assert_eq!(rig.count(|event| matches!(event, HostEvent::Connected { .. })), 2);
    assert_eq!(rig.count(|event| matches!(event, HostEvent::Reconnected { .. })), 1);
    assert_eq!(rig.stations[0].client.statistics().stalls, 0);
    assert!(open(&file.bytes()).verify(|_| {}).unwrap().agrees());
}

#[test]
fn a_router_that_changes_its_port_interrupts_nobody() {
    let mut rig = Rig::dedicated(HostSettings::new(1).ticks(200), 1, wifi());
    rig.until_tick(60);
    let _abandoned = rig.stations[0].router.rebind();
    rig.finish_with_host();
    assert_eq!(rig.count(|event| matches!(event, HostEvent::Interrupted { .. } | HostEvent::Reconnected { .. })), 0);
    assert_eq!(rig.stations[0].client.statistics().stalls, 0);
}

#[test]
fn a_restarted_game_takes_its_seat_back_with_its_ticket() {
    let mut rig = Rig::dedicated(HostSettings::new(2).ticks(200), 2, wifi());
    rig.until_tick(60);
    let crashed = rig.stations.remove(0);
    rig.join(client(ClientSettings::new().ticket(crashed.client.ticket().unwrap())), wifi());
    rig.finish_with_host();
    assert_eq!(rig.stations[1].client.player(), crashed.client.player());
}

#[test]
fn a_desync_is_repaired() {
    let mut rig = Rig::dedicated(HostSettings::new(2).ticks(300), 1, wifi());
    // This build of the game pushes the lamp in tick 100.
    let mut faulty = Client::<Yard<1>>::new(ClientSettings::new()).unwrap();
    let mut connection = Connection::open(rig.listener.as_ref().unwrap().invite()).unwrap();
    while !faulty.is_finished() {
        connection.update(rig.now, &mut faulty, bot).unwrap();
        rig.frames(1);
    }
    connection.update(rig.now, &mut faulty, bot).unwrap();
    rig.finish_with_host();
    assert_eq!(faulty.world().unwrap().hash(), rig.host.world().hash());
    assert_eq!(rig.count(|event| matches!(event, HostEvent::Repaired { .. })), 1);
}

#[test]
fn a_client_that_is_turned_away_hears_why_through_heavy_loss() {
    let mut rig = Rig::dedicated(HostSettings::new(1), 1, wifi());
    rig.until_tick(1);
    (0..4).for_each(|_| rig.join(client(ClientSettings::new()), link(50, 10, 20)));
    rig.until(|rig| rig.stations[1..].iter().all(|station| station.client.is_finished()));
    for station in &rig.stations[1..] {
        assert_eq!((&station.events[..], station.errors.len()), (&[ClientEvent::Disconnected(Reason::NoSeat)][..], 0));
    }
}

#[test]
fn clients_hear_at_once_of_a_listener_that_is_dropped_and_keep_whole_replays() {
    let mut rig = Rig::dedicated(HostSettings::new(1), 1, link(50, 0, 0));
    let file = Buffer::new();
    rig.stations[0].client.record(Recording::new(file.clone())).unwrap();
    rig.until_tick(100);
    rig.listener = None;
    rig.frames(5);
    assert_eq!(rig.stations[0].events.last(), Some(&ClientEvent::Disconnected(Reason::Lost)));
    assert_eq!(rig.stations[0].client.world().unwrap().hash(), rig.host.world().hash());
    assert!(open(&file.bytes()).verify(|_| {}).unwrap().agrees());
}

#[test]
fn a_host_that_vanishes_without_a_word_is_given_up_with_a_whole_replay() {
    let mut rig = Rig::dedicated(HostSettings::new(1), 1, wifi());
    let file = Buffer::new();
    rig.stations[0].client.record(Recording::new(file.clone())).unwrap();
    rig.until_tick(100);
    rig.stations[0].router.set_link(cut());
    rig.until(|rig| rig.stations[0].client.is_finished());
    assert_eq!(rig.stations[0].events.last(), Some(&ClientEvent::Disconnected(Reason::TimedOut)));
    assert!(open(&file.bytes()).verify(|_| {}).unwrap().agrees());
}

#[test]
fn an_address_where_nothing_answers_is_named_once() {
    let mut rig = Rig::dedicated(HostSettings::new(1), 1, cut());
    rig.until(|rig| rig.stations[0].client.is_finished());
    rig.frames(10);
    let station = &rig.stations[0];
    assert!(matches!(&station.errors[..], [QuicError::NoAnswer(address)] if *address == station.router.address()));
}

#[test]
fn a_client_that_starts_while_the_way_is_blocked_gets_in_once_it_opens() {
    let mut rig = Rig::dedicated(HostSettings::new(1).ticks(10), 1, cut());
    rig.frames(300);
    rig.stations[0].router.set_link(wifi());
    rig.finish_with_host();
}

#[test]
fn a_packet_size_over_a_datagram_still_works() {
    let mut rig = Rig::dedicated(HostSettings::new(1).ticks(90).packet_bytes(8000), 0, wifi());
    rig.join(client(ClientSettings::new().packet_bytes(8000)), wifi());
    rig.until_tick(10);
    rig.stations[0].client.send_command(&Edit::Set(CRATE, Property::Script(Some("-".repeat(5000))))).unwrap();
    rig.finish_with_host();
    assert_eq!(rig.host.world().object(CRATE).unwrap().script().map(str::len), Some(5000));
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    assert!(matches!(Listener::bind(taken.local_addr().unwrap()), Err(QuicError::Socket(_))));
}
