//! Seating, leaving, timeouts and damaged packets.

use lockjoint_netcode::replay::{Buffer, Ending, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{
    Channel, Client, ClientEvent, ClientSettings, Game, Host, HostEvent, HostSettings, Packet, PeerId, PlayerId,
    Reason, Ticket,
};
use lockjoint_sim::World;

use crate::games::{LAMP, PLAYERS, Tally, Yard, assert_agreed, bot, link, ms, open, session, yard};
use crate::rig::Rig;

/// What a client is told when it asks `host` for a seat.
fn knock<G: Game>(host: &mut Host<Yard>, peer: u64, settings: ClientSettings) -> Result<Vec<PlayerId>, Reason> {
    let mut client = Client::<G>::new(settings).unwrap();
    let hello = client.poll_packet().unwrap();
    host.handle_packet(ms(0), PeerId(peer), hello.channel, &hello.bytes).unwrap();
    host.handle_time(ms(0));
    while let Some((to, answer)) = host.poll_packet() {
        if to == PeerId(peer) {
            client.handle_packet(ms(0), answer.channel, &answer.bytes).unwrap();
        }
    }
    match client.poll_event() {
        Some(ClientEvent::Connected) => Ok(client.players().into()),
        Some(ClientEvent::Disconnected(reason)) => Err(reason),
        _ => panic!("no answer"),
    }
}

#[test]
fn a_client_that_cannot_play_is_told_why() {
    let host = &mut Host::new(yard(), Yard::default(), LAMP, HostSettings::new(2).spectators(1)).unwrap();
    let any = ClientSettings::new;
    assert_eq!(knock::<Tally>(host, 1, any()), Err(Reason::OtherGame));
    assert_eq!(knock::<Yard<0, 2>>(host, 2, any()), Err(Reason::OtherRules));
    assert_eq!(knock::<Yard>(host, 3, any().seat(PLAYERS[1])), Ok(vec![PLAYERS[1]]));
    assert_eq!(knock::<Yard>(host, 4, any().seat(PLAYERS[1])), Err(Reason::NoSeat));
    assert_eq!(knock::<Yard>(host, 20, any().players(2)), Err(Reason::NoSeat));
    assert_eq!(knock::<Yard>(host, 21, any().ticket(Ticket::from_bytes([0; 16]))), Err(Reason::NotHeld));
    assert_eq!(knock::<Yard>(host, 22, any().spectator()), Ok(vec![]));
    assert_eq!(knock::<Yard>(host, 23, any().spectator()), Err(Reason::NoSeat));
    assert_eq!(knock::<Yard>(host, 5, any()), Ok(vec![PLAYERS[0]]));
    assert_eq!(knock::<Yard>(host, 6, any()), Err(Reason::NoSeat));
    host.handle_disconnect(PeerId(5));
    assert_eq!(knock::<Yard>(host, 7, any()), Ok(vec![PLAYERS[0]]));
    host.finish();
    assert_eq!(knock::<Yard>(host, 8, any()), Err(Reason::Ended));
}

#[test]
fn settings_out_of_range_are_refused() {
    let plans = [
        Plan::new(0, 1),
        Plan::new(65, 1),
        Plan::new(1, u64::MAX),
        Plan::new(1, 9).join(PLAYERS[1], 1),
        Plan::new(1, 9).join(PLAYERS[0], 9),
        Plan::new(1, 9).outage(PLAYERS[0], 5..10),
        Plan::new(1, 1).clients(ClientSettings::new().adaptive_delay(241, 1)),
        Plan::new(1, 1).clients(ClientSettings::new().window(601)),
        Plan::new(1, 1).clients(ClientSettings::new().input_delay(241)),
        Plan::new(1, 1).clients(ClientSettings::new().packet_bytes(63)),
    ];
    assert!(plans.into_iter().all(|plan| Session::new(World::new(), Tally(0), (), plan).is_err()));
    assert!(Host::new(World::new(), Tally(0), (), HostSettings::new(1).countdown(ms(21_000))).is_err());
}

#[test]
fn sessions_of_no_ticks_and_of_one_end_properly_and_a_later_start_keeps_its_tick() {
    for ticks in [0, 1, 2, 50] {
        let mut world = yard();
        (0..77).for_each(|_| world.step());
        let plan = Plan::new(2, ticks).link(link(50, 10, 5));
        let report = Session::new(world, <Yard>::default(), LAMP, plan).unwrap().run(bot).unwrap();
        assert_agreed(&report);
        assert_eq!(report.tick, 77 + ticks);
    }
}

#[test]
fn a_player_who_leaves_before_the_first_tick_was_never_there() {
    let mut session = session(Plan::new(3, 60).link(link(100, 0, 0)));
    while session.host().players().count() < 3 {
        session.advance(bot);
    }
    session.client_mut(PLAYERS[1]).leave();
    while session.advance(bot) {
        assert!(!session.host().game().avatars.contains_key(&PLAYERS[1]));
    }
    assert_eq!(session.client(PLAYERS[2]).game().unwrap().avatars.len(), 2);
}

#[test]
fn a_link_that_carries_nothing_ends_in_timeouts() {
    let report = session(Plan::new(2, 10).link(link(50, 0, 100))).run(bot).unwrap();
    assert!(report.clients.iter().all(|client| client.disconnected == Some(Reason::TimedOut)));
}

#[test]
fn a_player_who_vanishes_is_dropped_and_nobody_waits() {
    let mut rig = Rig::new(3, 2700, link(80, 10, 5), 1);
    rig.until_tick(100);
    rig.stations[1].up.set_conditions(link(80, 0, 100));
    rig.finish();
    let timed_out = |event: &HostEvent<()>| matches!(event, HostEvent::Disconnected { reason: Reason::TimedOut, .. });
    assert_eq!(rig.events.iter().filter(|event| timed_out(event)).count(), 1);
    assert_eq!(rig.stations[1].events.last(), Some(&ClientEvent::Disconnected(Reason::TimedOut)));
    for station in [&rig.stations[0], &rig.stations[2]] {
        assert!(station.client.statistics().stalls == 0 && station.events.last() == Some(&ClientEvent::Finished));
    }
}

#[test]
fn a_removed_player_gets_the_message_and_it_stays_text() {
    let mut rig = Rig::new(2, 100, link(80, 10, 5), 1);
    rig.until_tick(30);
    rig.host.remove(rig.host.peer_of(PLAYERS[0]).unwrap(), "bye\x1b[2J");
    rig.finish();
    let Some(ClientEvent::Disconnected(reason)) = rig.stations[0].events.last() else { panic!("still playing") };
    assert_eq!(reason.to_string(), r"removed by the host: bye\u{1b}[2J");
}

#[test]
fn when_the_host_vanishes_a_client_is_told_and_its_replay_is_whole() {
    let (mut rig, file) = (Rig::new(1, 900, link(80, 10, 0), 1), Buffer::new());
    rig.stations[0].client.record(Recording::new(file.clone())).unwrap();
    rig.until_tick(100);
    rig.host_paused = true;
    rig.frames(610);
    assert_eq!(rig.stations[0].events.last(), Some(&ClientEvent::Interrupted));
    rig.frames(1800);
    assert_eq!(rig.stations[0].events.last(), Some(&ClientEvent::Disconnected(Reason::TimedOut)));
    assert_eq!(rig.stations[0].client.game(), Some(rig.host.game()));
    let summary = *open(&file.bytes()).summary();
    assert_eq!((summary.last_tick, summary.ending), (100, Ending::Finished));
}

fn every_cut_and_flip(packet: &Packet) -> Vec<Vec<u8>> {
    let cuts = (0..packet.bytes.len()).map(|length| packet.bytes[..length].to_vec());
    let flips = (0..packet.bytes.len() * 8).map(|bit| {
        let mut bytes = packet.bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    cuts.chain(flips).collect()
}

#[test]
fn every_cut_and_bit_flip_of_every_packet_is_refused_and_changes_nothing() {
    let [clean, damaged] = [|_: &Packet| Vec::new(), every_cut_and_flip].map(|damage| {
        let mut rig = Rig::new(2, 120, link(80, 20, 10), 5);
        rig.damage = damage;
        rig.finish_together();
        rig
    });
    assert!(damaged.damaged_packets > 100_000);
    assert_eq!((clean.now, clean.host.game(), &clean.events), (damaged.now, damaged.host.game(), &damaged.events));
    for (a, b) in clean.stations.iter().zip(&damaged.stations) {
        assert_eq!((a.client.statistics(), &a.events), (b.client.statistics(), &b.events));
    }
}

#[test]
fn a_datagram_counts_only_for_its_own_session_player_and_direction() {
    let [mut rig, mut other] = [1, 2].map(|seed| Rig::new(2, 100, link(100, 0, 0), seed));
    rig.until_tick(20);
    other.until_tick(20);
    let Packet { channel, bytes, .. } = rig.stations[0].up.poll(rig.now + ms(50)).unwrap();
    assert_eq!(channel, Channel::Unreliable);
    assert!(other.host.handle_packet(rig.now, PeerId(0), channel, &bytes).is_err());
    assert!(rig.host.handle_packet(rig.now, PeerId(1), channel, &bytes).is_err());
    assert!(rig.host.handle_packet(rig.now, PeerId(9), channel, &bytes).is_err());
    assert!(rig.stations[0].client.handle_packet(rig.now, channel, &bytes).is_err());
    assert!(rig.host.handle_packet(rig.now, PeerId(0), channel, &bytes).is_ok());
}

#[test]
fn a_session_keeps_the_pace_of_any_tick_rate() {
    for tick_rate in [20, 144, 240] {
        let mut settings = lockjoint_sim::Settings::default();
        settings.tick_rate = tick_rate;
        let (world, plan) = (World::with_settings(settings).unwrap(), Plan::new(3, 600).link(link(40, 5, 1)));
        let report = Session::new(world, Tally(0), (), plan).unwrap().run(crate::games::noise).unwrap();
        assert_agreed(&report);
        assert!(
            report.clients.iter().all(|client| client.statistics.stalls == 0 && client.statistics.late_inputs <= 3)
        );
    }
}
