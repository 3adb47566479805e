//! A server in a fleet.

use std::time::{Duration, Instant};

use lockjoint_netcode::server::{Agones, ServerSettings};

use crate::agones_mock::{self, GameServer};
use crate::rig::*;

#[test]
fn a_server_is_ready_while_it_is_empty_and_allocated_while_it_is_not() {
    let (port, fleet) = agones_mock::start(GameServer { rooms: Some([0, 1]), asleep_for: 3, ..GameServer::default() });
    let mut agones = Agones::at(port).grace(Duration::ZERO);
    assert!(agones.address(Duration::ZERO, || false).is_err());
    let address = agones.address(PATIENCE, || false).unwrap();
    let server = server(ServerSettings::new().rooms(5).advertise(address));
    let mut reported = || {
        agones.report(&server).unwrap();
        let fleet = fleet.lock().unwrap();
        (fleet.state, fleet.rooms.unwrap(), fleet.health_pings > 0)
    };
    assert_eq!(reported(), ("Ready", [0, 5], true));
    let rooms = [(); 2].map(|()| server.open_relay(quick(1)).unwrap());
    assert_eq!((reported(), rooms[0].invite.address()), (("Allocated", [2, 5], true), "203.0.113.7:7654"));
    rooms.iter().for_each(|room| assert!(server.close_room(room.id)));
    assert_eq!(reported(), ("Ready", [0, 5], true));
    agones.shut_down().unwrap();
    assert_eq!(fleet.lock().unwrap().state, "Shutdown");
}

#[test]
fn an_allocation_that_brings_no_room_is_undone_only_after_its_grace() {
    let (port, fleet) = agones_mock::start(GameServer { rooms: Some([0, 1]), ..GameServer::default() });
    let (grace, server) = (Duration::from_secs(3), server(ServerSettings::new()));
    let mut agones = Agones::at(port).grace(grace);
    agones.report(&server).unwrap();
    *fleet.lock().unwrap() =
        GameServer { state: "Allocated", rooms: Some([1, 200]), allocations: 1, ..GameServer::default() };
    let allocated = Instant::now();
    until(&mut [], |_| {
        agones.report(&server).unwrap();
        let fleet = fleet.lock().unwrap();
        assert!([("Allocated", Some([1, 200])), ("Ready", Some([0, 200]))].contains(&(fleet.state, fleet.rooms)));
        fleet.state == "Ready"
    });
    assert!(allocated.elapsed() >= grace);
}

#[test]
fn a_fleet_with_no_counter_is_named_as_the_fault_and_gets_the_rest() {
    let (port, fleet) = agones_mock::start(GameServer::default());
    let error = Agones::at(port).report(&server(ServerSettings::new())).unwrap_err();
    assert!(error.to_string().contains("rooms Counter not found"), "{error}");
    assert_eq!(*fleet.lock().unwrap(), GameServer { state: "Ready", health_pings: 1, ..GameServer::default() });
}
