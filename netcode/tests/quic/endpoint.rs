//! Many rooms on one port, stored keys, wildcard addresses and timeouts.

use std::collections::BTreeMap;
use std::time::Duration;

use lockjoint_netcode::quic::{Connection, Endpoint, Invite, Key, Listener, QuicError, RoomId};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostSettings, Reason};

use crate::games::{LAMP, Noise, Yard, bot, yard};
use crate::rig::{Rig, client, wifi};

const FRAME: Duration = Duration::from_micros(16_667);

struct Member {
    client: Client<Yard>,
    connection: Connection,
    last_event: Option<ClientEvent<Noise>>,
    error: Option<QuicError>,
}

/// A server that runs only the rooms that its endpoint names, and its clients.
struct Server {
    endpoint: Endpoint,
    hosts: BTreeMap<RoomId, Host<Yard>>,
    members: Vec<Member>,
    now: Duration,
}

impl Server {
    fn bind(address: &str) -> Self {
        let endpoint = Endpoint::bind(address, &Key::generate().unwrap()).unwrap();
        Self { endpoint, hosts: BTreeMap::new(), members: Vec::new(), now: Duration::ZERO }
    }

    fn open(&mut self, room: u64, settings: HostSettings) -> Invite {
        self.hosts.insert(RoomId(room), Host::new(yard(), Yard::default(), LAMP, settings).unwrap());
        self.endpoint.open_room(RoomId(room))
    }

    fn join(&mut self, invite: &Invite) {
        let (client, connection) = (client(ClientSettings::new()), Connection::open(invite).unwrap());
        self.members.push(Member { client, connection, last_event: None, error: None });
    }

    fn serve(&mut self) {
        self.endpoint.receive(self.now);
        for room in self.endpoint.ready_rooms() {
            self.endpoint.update_room(self.now, room, self.hosts.get_mut(&room).unwrap());
        }
        self.endpoint.send(self.now);
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME;
            for Member { client, connection, last_event, error } in &mut self.members {
                *error = connection.update(self.now, client, bot).err().or(error.take());
                *last_event = std::iter::from_fn(|| client.poll_event()).last().or(last_event.take());
            }
            self.serve();
        }
    }

    #[track_caller]
    fn assert_finished_in(&self, member: usize, room: u64) {
        assert_eq!(self.members[member].last_event, Some(ClientEvent::Finished));
        assert_eq!(self.members[member].client.world().unwrap().hash(), self.hosts[&RoomId(room)].world().hash());
    }
}

#[test]
fn each_invite_leads_to_its_own_room() {
    let mut server = Server::bind("127.0.0.1:0");
    let invites = [1, 2, 3].map(|room| server.open(room, HostSettings::new(room as u8).ticks(30 * room)));
    let rooms = [3, 1, 2, 3, 2, 3];
    rooms.iter().for_each(|&room| server.join(&invites[room as usize - 1]));
    server.frames(240);
    rooms.iter().enumerate().for_each(|(member, &room)| server.assert_finished_in(member, room));
}

#[test]
fn closing_a_room_ends_its_clients_and_its_invite_and_no_others() {
    let mut server = Server::bind("127.0.0.1:0");
    let invites = [0, 1].map(|room| server.open(room, HostSettings::new(1).ticks(90)));
    invites.iter().for_each(|invite| server.join(invite));
    server.frames(90);
    server.endpoint.close_room(RoomId(0));
    server.join(&invites[0]);
    server.frames(120);
    assert_eq!(server.members[0].last_event, Some(ClientEvent::Disconnected(Reason::Lost)));
    server.assert_finished_in(1, 1);
    assert!(matches!(server.members[2].error, Some(QuicError::WrongSecret)));
}

#[test]
fn callers_past_the_limit_on_connections_are_refused() {
    let mut server = Server::bind("127.0.0.1:0");
    server.endpoint.set_max_connections(1);
    let invite = server.open(0, HostSettings::new(2));
    for _ in 0..2 {
        server.join(&invite);
        server.frames(20);
    }
    assert!(matches!([&server.members[0].error, &server.members[1].error], [None, Some(QuicError::Full)]));
}

/// Only Linux has all of 127.0.0.0/8 on its loopback interface. A client there sends from 127.0.0.1.
#[cfg(target_os = "linux")]
#[test]
fn a_wildcard_of_either_family_answers_both_from_the_address_that_was_dialled() {
    let has_ipv6 = std::net::UdpSocket::bind("[::1]:0").is_ok();
    let addresses = &["127.0.0.1", "127.0.0.2", "::ffff:127.0.0.3", "::1"][..3 + usize::from(has_ipv6)];
    for wildcard in ["0.0.0.0:0", "[::]:0"] {
        let mut server = Server::bind(wildcard);
        let invite = server.open(0, HostSettings::new(addresses.len() as u8).ticks(10));
        addresses.iter().for_each(|address| server.join(&invite.with_address(address).unwrap()));
        server.frames(120);
        (0..addresses.len()).for_each(|member| server.assert_finished_in(member, 0));
    }
}

#[test]
fn a_stored_key_gives_the_invite_that_it_always_has() {
    let mut endpoint = Endpoint::bind("127.0.0.1:0", &Key::from_bytes([7; 32])).unwrap();
    let invite = endpoint.open_room(RoomId(5)).with_address("example.com:4000").unwrap();
    assert_eq!(
        invite.to_string(),
        "lockjoint1_ghlsu44e3wd43neamwecedqrf2ur7w6dpokqxeknf7j5e2tm7465alyytu7t4wcgxoghbd7smcgimzlymfwxa3dffzrw63j2\
         gqydamf4pvtuu"
    );
}

#[test]
fn a_listener_that_restarts_with_its_key_keeps_its_invite_and_soon_answers_its_old_clients() {
    let key = Key::generate().unwrap();
    let mut rig = Rig::dedicated(HostSettings::new(1), 0, wifi());
    rig.listener = Some(Listener::with_key("127.0.0.1:0", &key).unwrap());
    rig.join(client(ClientSettings::new()), wifi());
    rig.until_tick(30);

    // It is killed, so its farewell is not sent.
    rig.stations[0].router.set_link(crate::rig::cut());
    let (address, invite) = rig.listener.take().map(|old| (old.local_address(), old.invite().clone())).unwrap();
    rig.frames(1);
    rig.stations[0].router.set_link(wifi());
    rig.listener = Some(Listener::with_key(address, &Key::from_bytes(key.to_bytes())).unwrap());
    assert_eq!(*rig.listener.as_ref().unwrap().invite(), invite);
    // A new endpoint numbers its peers afresh, so it needs a new host, which knows nothing of this client's seat.
    rig.host = Host::new(yard(), Yard::default(), LAMP, HostSettings::new(1)).unwrap();
    let frames = rig.until(|rig| rig.stations[0].client.is_finished());
    assert!(frames < 60 && rig.stations[0].errors.is_empty(), "{frames} frames, {:?}", rig.stations[0].errors);

    rig.stations.clear();
    rig.join(client(ClientSettings::new()), wifi());
    rig.until_tick(10);
}

#[test]
fn ends_that_wake_only_for_their_timeouts_and_their_sockets_play_a_session_on_time() {
    let mut server = Server::bind("127.0.0.1:0");
    let invite = server.open(0, HostSettings::new(1).ticks(120));
    let (mut client, mut connection) = (client(ClientSettings::new()), Connection::open(&invite).unwrap());
    let is_readable = |socket: &std::net::UdpSocket| socket.peek(&mut [0; 2000]).is_ok();
    let (mut client_due, mut wakes) = (Some(Duration::ZERO), 0);
    while !client.is_finished() {
        let is_due = |time: Option<Duration>| time.is_some_and(|time| time <= server.now);
        if is_due(client_due) || connection.socket().is_some_and(is_readable) {
            connection.update(server.now, &mut client, bot).unwrap();
            client_due = connection.poll_timeout(&client);
        } else if is_due(server.endpoint.poll_timeout()) || server.endpoint.sockets().any(is_readable) {
            server.serve();
        } else {
            server.now = client_due.into_iter().chain(server.endpoint.poll_timeout()).min().unwrap();
            continue;
        }
        wakes += 1;
        assert!(wakes < 3000, "they never sleep, at {:?}", server.now);
    }
    println!("{wakes} wakes in {:?}", server.now);
    let figures = client.statistics();
    assert_eq!((client.world().unwrap().tick(), figures.late_inputs, figures.stalls), (120, 0, 0));
    // A second's countdown, and two of play.
    assert!(server.now < Duration::from_millis(3300), "{:?}", server.now);
}

#[test]
fn an_endpoint_asks_for_no_polling_once_its_connections_are_over() {
    let mut server = Server::bind("127.0.0.1:0");
    assert_eq!(server.endpoint.poll_timeout(), None);
    let invite = server.open(0, HostSettings::new(1).ticks(10));
    server.join(&invite);
    server.frames(30);
    assert!(server.endpoint.poll_timeout().is_some_and(|time| time > server.now));
    server.frames(120);
    server.assert_finished_in(0, 0);
    assert_eq!(server.endpoint.poll_timeout(), None);
}
