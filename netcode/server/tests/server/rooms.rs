//! Rooms share nothing, and end as they should.

use std::net::UdpSocket;
use std::sync::mpsc;
use std::time::Duration;

use lockjoint_netcode::quic::{Key, QuicError};
use lockjoint_netcode::server::{Ending, Server, ServerError, ServerEvent, ServerSettings};
use lockjoint_netcode::{ClientEvent, Reason};
use lockjoint_sim::Rng;

use crate::rig::*;

#[test]
fn relays_and_rooms_that_simulate_each_play_their_own_session() {
    let server = server(ServerSettings::new());
    let relay = || server.open_relay(quick(2).ticks(40)).unwrap();
    let rooms = [relay(), relay(), server.open(simulating(quick(2).ticks(40)), |_| {}).unwrap()];
    let mut members = [0, 1, 2, 0, 1, 2].map(|room| Member::join(&rooms[room].invite, 1000 * (room as u64 + 1)));
    play_out(&mut members);
    for (room, start) in [1000, 2000, 0].into_iter().enumerate() {
        let [one, other] = [&members[room], &members[room + 3]];
        assert!(one.has_finished() && other.has_finished() && one.sum() == other.sum());
        assert!((start + 1..=start + 80).contains(&one.sum()), "{}", one.sum());
    }
    let mut closed = [(); 3].map(|()| next_closed(&server));
    closed.sort_by_key(|(id, _)| rooms.iter().position(|room| room.id == *id));
    assert_eq!(closed, rooms.map(|room| (room.id, Ending::Finished)));
    assert!(server.rooms().is_empty() && metric(&server, "tick_lateness_seconds_count") > 20.0);
}

#[test]
fn a_room_that_hangs_one_that_panics_and_noise_on_the_port_leave_another_to_play() {
    let (server, (release, held)) = (server(ServerSettings::new()), mpsc::channel::<()>());
    let hung = server.open(simulating(quick(1)), move |host| _ = (host.tick() > 5).then(|| held.recv())).unwrap();
    let broken = server.open(simulating(quick(1)), |host| assert!(host.tick() < 5, "a fault in the game")).unwrap();
    let sound = server.open_relay(quick(1).ticks(90)).unwrap();
    let mut members = [&hung, &broken, &sound].map(|room| Member::join(&room.invite, 0));
    let (noisy, mut rng) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Rng::new(1));
    until(&mut members, |members| {
        for _ in 0..20 {
            // It begins as a handshake of QUIC version 1 does.
            let noise = [0xc0, 0, 0, 0, 1, 8].into_iter().chain((0..1200).map(|_| rng.next_u64() as u8));
            noisy.send_to(&Vec::from_iter(noise), server.local_address()).unwrap();
        }
        members[1..].iter().all(|member| member.client.is_finished())
    });
    assert!(members[0].tick() < 30 && members[2].has_finished());
    assert_eq!(members[1].last_event, Some(ClientEvent::Disconnected(Reason::Lost)));
    let closed = [(); 2].map(|()| next_closed(&server));
    assert!(closed.contains(&(broken.id, Ending::Panicked)) && closed.contains(&(sound.id, Ending::Finished)));

    assert!(server.close_room(hung.id));
    assert_eq!(next_closed(&server), (hung.id, Ending::Closed));
    drop(release);
}

#[test]
fn closing_a_room_ends_its_session_in_good_order_and_then_its_invite() {
    let server = server(ServerSettings::new());
    for room in [server.open_relay(quick(2)).unwrap(), server.open(simulating(quick(2)), |_| {}).unwrap()] {
        let mut members = [(); 2].map(|()| Member::join(&room.invite, 0));
        until(&mut members, |members| members[0].tick() > 10);
        assert!(server.rooms().iter().any(|each| each.id == room.id && each.players == 2 && each.tick > 10));
        assert_eq!([(); 2].map(|()| server.close_room(room.id)), [true, false]);
        play_out(&mut members);
        assert!(members.iter().all(|member| member.has_finished() && member.sum() == members[0].sum()));
        assert_eq!(next_closed(&server), (room.id, Ending::Closed));

        let mut late = [Member::join(&room.invite, 0)];
        play_out(&mut late);
        assert!(matches!(late[0].error, Some(QuicError::WrongSecret)));
    }
    assert_eq!(metric(&server, r#"refusals_total{reason="secret"}"#), 2.0);
}

#[test]
fn an_invite_holds_when_the_first_player_leaves_the_lobby() {
    let server = server(ServerSettings::new());
    let room = server.open_relay(quick(2).ticks(10)).unwrap();
    let mut early = [Member::join(&room.invite, 1 << 40)];
    until(&mut early, |members| members[0].client.player().is_some());
    early[0].client.leave();
    until(&mut early, |_| metric(&server, "connections") == 0.0);
    let mut members = [(); 2].map(|()| Member::join(&room.invite, 0));
    play_out(&mut members);
    assert!(members.iter().all(|member| member.has_finished() && member.sum() <= 20));
}

#[test]
fn a_drain_closes_empty_rooms_opens_none_and_waits_for_a_session() {
    let server = server(ServerSettings::new());
    let [empty, busy] = [(); 2].map(|()| server.open_relay(quick(1).ticks(180)).unwrap());
    let mut members = [Member::join(&busy.invite, 0)];
    until(&mut members, |members| members[0].tick() > 0);
    server.drain(Duration::MAX);
    assert!(matches!(server.open_relay(quick(1)), Err(ServerError::Stopping)));
    play_out(&mut members);
    assert_eq!((members[0].has_finished(), members[0].tick()), (true, 180));
    assert_eq!([(); 2].map(|()| next_closed(&server)), [(empty.id, Ending::Closed), (busy.id, Ending::Finished)]);
    assert_eq!(server.next_event(PATIENCE).unwrap(), Some(ServerEvent::Drained));
    assert!(matches!(server.next_event(PATIENCE), Err(ServerError::Stopping)));
}

#[test]
fn a_drain_that_runs_out_of_patience_ends_the_session_in_good_order() {
    let server = server(ServerSettings::new());
    let mut members = [Member::join(&server.open_relay(quick(1)).unwrap().invite, 0)];
    until(&mut members, |members| members[0].tick() > 0);
    server.drain(Duration::from_millis(200));
    play_out(&mut members);
    assert!(members[0].has_finished() && next_closed(&server).1 == Ending::Closed);
}

#[test]
fn a_stored_key_gives_the_same_key_for_hosts_and_never_the_same_room() {
    let start = || {
        let server =
            Server::bind("127.0.0.1:0", &Key::from_bytes([7; 32]), ServerSettings::new().advertise("example.com:9"))
                .unwrap();
        (server.key().to_string(), server.open_relay(quick(1)).unwrap())
    };
    let [(key, room), (same, other)] = [start(), start()];
    assert!(key == same && room.invite != other.invite);
    assert_eq!([room.invite.address(), room.browser_invite.address()], ["example.com:9"; 2]);
}
