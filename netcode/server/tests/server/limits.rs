//! The limits on rooms, connections, memory and time.

use std::time::Duration;

use lockjoint_netcode::quic::QuicError;
use lockjoint_netcode::server::{Ending, ServerError, ServerSettings};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Reason};
use lockjoint_sim::{Object, Rng, Shape, Vec3, World, fx};

use crate::rig::*;

#[test]
fn an_empty_room_expires_and_makes_way_and_one_with_a_player_does_not() {
    let server = server(ServerSettings::new().rooms(2).idle_time(Duration::from_secs(3)));
    let [kept, empty] = [(); 2].map(|()| server.open_relay(quick(2)).unwrap());
    assert!(matches!(server.open_relay(quick(1)), Err(ServerError::Full)));
    let mut members = [Member::join(&kept.invite, 0)];
    until(&mut members, |_| server.rooms().len() < 2);
    assert_eq!((next_closed(&server), server.rooms()[0].id), ((empty.id, Ending::Expired), kept.id));
    server.open_relay(quick(1)).unwrap();
}

#[test]
fn an_address_has_so_many_connections_in_all_rooms_until_one_goes() {
    let server = server(ServerSettings::new().connections_per_address(2));
    let rooms = [(); 3].map(|()| server.open_relay(quick(1)).unwrap());
    let mut members = Vec::from_iter(rooms[..2].iter().map(|room| Member::join(&room.invite, 0)));
    until(&mut members, |members| members.iter().all(|member| member.tick() > 0));
    members.push(Member::join(&rooms[2].invite, 0));
    until(&mut members, |members| members[2].client.is_finished());
    assert!(matches!(members[2].error, Some(QuicError::Full)));

    members.truncate(1);
    until(&mut members, |_| metric(&server, "connections") == 1.0);
    members.push(Member::join(&rooms[2].invite, 0));
    until(&mut members, |members| members[1].tick() > 0);
}

/// Keeps the log growing as fast as a client may.
fn shout(member: &mut Member) {
    let _ = member.client.send_command(&vec![7; 1000]);
}

#[test]
fn a_room_whose_log_outgrows_either_limit_is_closed_and_a_modest_one_is_not() {
    for settings in [ServerSettings::new().room_bytes(256 << 10), ServerSettings::new().memory_bytes(256 << 10)] {
        let server = server(settings);
        let [loud, modest] = [(); 2].map(|()| server.open_relay(quick(1).reconnect_window(Duration::ZERO)).unwrap());
        let mut members = [&loud, &modest].map(|room| Member::join(&room.invite, 0));
        let mut shouts = 0;
        until(&mut members, |members| {
            // One a tick, so that none waits at the host.
            if shouts < members[0].tick() {
                shouts += 1;
                shout(&mut members[0]);
            }
            members[0].client.is_finished()
        });
        assert!(matches!(&members[0].error, Some(QuicError::Protocol(why)) if why.contains("the room holds more")));
        assert_eq!((next_closed(&server), members[1].client.is_finished()), ((loud.id, Ending::TooLarge), false));
        // With nobody connected, only the room's going can have the server count again.
        drop(members);
        server.close_room(modest.id);
        until(&mut [], |_| metric(&server, "held_bytes") + metric(&server, "players") == 0.0);
        server.open_relay(quick(1)).unwrap();
    }
}

#[test]
fn a_client_that_stops_reading_is_disconnected_before_its_room_is_over_the_limit() {
    let server = server(ServerSettings::new().room_bytes(1 << 20));
    // The log is kept for 25 s, and one client's share of it is 64 KiB a second.
    let settings = quick(3).timeout(Duration::from_secs(20)).reconnect_window(Duration::ZERO);
    let room = server.open_relay(settings).unwrap();
    let mut members = [(); 3].map(|()| Member::join(&room.invite, 0));
    until(&mut members, |members| members.iter().all(|member| member.tick() > 0));
    until(&mut members[..1], |members| {
        shout(&mut members[0]);
        metric(&server, "slow_clients_total") > 0.0
    });
    let tick = members[0].tick();
    until(&mut members[..1], |members| members[0].tick() > tick + 10);
}

#[test]
fn a_world_that_is_over_a_quarter_of_a_rooms_memory_is_refused_with_the_reason() {
    let (server, mut world, mut rng) = (server(ServerSettings::new().room_bytes(64 << 10)), World::new(), Rng::new(1));
    for _ in 0..1000 {
        world
            .spawn(
                Object::new(Shape::sphere(fx!(1)))
                    .at(Vec3::from_array([(); 3].map(|()| rng.between(fx!(0), fx!(9000))))),
            )
            .unwrap();
    }
    let room = server.open_relay(quick(1)).unwrap();
    let mut members = vec![Member::join(&room.invite, 0)];
    members[0].client = Client::with_world(&world, &Sum(0), &(), ClientSettings::new()).unwrap();
    until(&mut members, |members| members[0].tick() > 0);
    members.push(Member::join(&room.invite, 0));
    until(&mut members, |members| members[1].client.is_finished());
    assert_eq!(members[1].last_event, Some(ClientEvent::Disconnected(Reason::TooLarge)));
}
