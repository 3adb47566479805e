//! The listener's guards, against callers that a `Connection` would never be. All sockets are on loopback, and the
//! clock is virtual.

use std::net::UdpSocket;
use std::time::Duration;

use lockjoint_rules::{Game, Tick};
use lockjoint_session::{Channel, Client, ClientSettings, Host, HostSettings, MAX_PACKET_BYTES, Packet};
use lockjoint_sim::{Rng, World};

use super::connection::Call;
use super::limits::{ADMISSION_TIME, MAX_QUEUED_BYTES, MAX_STRANGERS_PER_ADDRESS};
use super::socket::Clock;
use super::{Connection, Invite, Listener, QuicError, config};

const FRAME: Duration = Duration::from_millis(10);

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Idle;

impl Game for Idle {
    const ID: &'static str = "idle";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

struct Door {
    listener: Listener,
    host: Host<Idle>,
    calls: Vec<Call>,
    clock: Clock,
}

impl Door {
    fn new() -> Self {
        let host = Host::new(World::new(), Idle, (), HostSettings::new(2)).unwrap();
        Self { listener: Listener::bind("127.0.0.1:0").unwrap(), host, calls: Vec::new(), clock: Clock::new() }
    }

    fn dial(&mut self, secret: &[u8]) -> &mut Call {
        let config = config::client(self.listener.invite().fingerprint).unwrap();
        self.calls.push(Call::dial(self.clock.instant(), self.listener.local_address(), &config, secret).unwrap());
        self.calls.last_mut().unwrap()
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            let now = self.clock.advance(self.clock.time() + FRAME);
            for call in &mut self.calls {
                call.receive(now);
                call.link.transmit(now, &mut call.socket);
            }
            self.listener.update(self.clock.time(), &mut self.host);
        }
    }

    /// Runs a real client until it has a world.
    fn join(&mut self, invite: &Invite) -> Result<(), QuicError> {
        let (mut client, mut connection) =
            (Client::<Idle>::new(ClientSettings::new()).unwrap(), Connection::open(invite)?);
        while client.world().is_none() {
            assert!(!client.is_finished());
            connection.update(self.clock.time(), &mut client, |_| ()).inspect_err(|_| assert!(client.is_finished()))?;
            self.frames(1);
        }
        Ok(())
    }
}

fn hello() -> Packet {
    Client::<Idle>::new(ClientSettings::new()).unwrap().poll_packet().unwrap()
}

#[test]
fn a_secret_that_is_one_bit_off_is_refused_and_the_host_never_hears_of_it() {
    let mut door = Door::new();
    let mut invite = door.listener.invite().clone();
    invite.secret[15] ^= 1;
    assert!(matches!(door.join(&invite), Err(QuicError::WrongSecret)));
    assert_eq!(door.host.poll_event(), None);
    invite.secret[15] ^= 1;
    door.join(&invite).unwrap();
    assert!(door.host.poll_event().is_some());
}

#[test]
fn a_fingerprint_that_is_one_bit_off_is_refused_though_the_secret_is_right() {
    let mut door = Door::new();
    let mut invite = door.listener.invite().clone();
    invite.fingerprint[31] ^= 1;
    assert!(matches!(door.join(&invite), Err(QuicError::WrongHost)));
    door.frames(20);
    assert_eq!(door.host.poll_event(), None);
}

#[test]
fn nothing_but_the_whole_secret_opens_the_door() {
    let mut door = Door::new();
    let (secret, now) = (door.listener.invite().secret, door.clock.instant());
    for shown in [&[], &secret[..15], &[&secret[..], &[0]].concat(), &hello().bytes] {
        let link = &mut door.dial(shown).link;
        link.write(now, Packet::new(Channel::Reliable, secret.into()));
        link.write(now, hello());
    }
    door.frames(20);
    assert!(door.calls.iter().all(|call| call.link.is_closed() && call.link.failure.is_some()));
    assert_eq!(door.host.poll_event(), None);
}

#[test]
fn a_caller_that_never_asks_for_a_seat_is_hung_up_on() {
    let mut door = Door::new();
    door.dial(&door.listener.invite().secret.clone());
    door.frames(ADMISSION_TIME.div_duration_f64(FRAME) as u32 - 10);
    assert!(door.calls[0].link.was_established() && !door.calls[0].link.is_closed());
    door.frames(20);
    assert!(door.calls[0].link.is_closed());
}

#[test]
fn handshakes_from_one_address_are_limited_and_the_rest_get_their_turn() {
    let mut door = Door::new();
    for _ in 0..MAX_STRANGERS_PER_ADDRESS + 5 {
        door.dial(&door.listener.invite().secret.clone());
    }
    let established = |door: &Door| door.calls.iter().filter(|call| call.link.was_established()).count();
    door.frames(10);
    assert_eq!(established(&door), MAX_STRANGERS_PER_ADDRESS);
    door.frames(100);
    assert_eq!(established(&door), MAX_STRANGERS_PER_ADDRESS + 5);
}

#[test]
fn a_message_announced_as_too_long_ends_that_connection_with_the_reason() {
    let mut door = Door::new();
    let now = door.clock.instant();
    let link = &mut door.dial(&door.listener.invite().secret.clone()).link;
    link.write(now, hello());
    link.queue(((MAX_PACKET_BYTES as u32 + 1) << 1).to_le_bytes().into());
    door.frames(20);
    assert!(matches!(&door.calls[0].link.failure, Some(QuicError::Protocol(why)) if why.contains("size limit")));
    door.join(&door.listener.invite().clone()).unwrap();
}

#[test]
fn a_flood_of_packets_that_the_host_refuses_ends_that_connection_with_the_reason() {
    for (messages, is_flood) in [(10_000, false), (40_000, true)] {
        let mut door = Door::new();
        let now = door.clock.instant();
        let link = &mut door.dial(&door.listener.invite().secret.clone()).link;
        link.write(now, hello());
        // Four zeros are an empty message, which fails its checksum.
        link.queue(vec![0; 4 * messages]);
        door.frames(200);
        let failure = &door.calls[0].link.failure;
        assert_eq!(matches!(failure, Some(QuicError::Protocol(why)) if why.contains("no use")), is_flood);
        assert_eq!(door.host.players().count(), usize::from(!is_flood));
        door.join(&door.listener.invite().clone()).unwrap();
    }
}

#[test]
fn a_queue_that_is_never_taken_closes_its_link() {
    let mut door = Door::new();
    let now = door.clock.instant();
    let link = &mut door.dial(&[]).link;
    let mut queued = 0;
    while link.is_open() {
        link.write(now, Packet::new(Channel::Reliable, vec![0; MAX_PACKET_BYTES]));
        queued += MAX_PACKET_BYTES;
    }
    assert!(queued.abs_diff(MAX_QUEUED_BYTES) < 2 * MAX_PACKET_BYTES);
    assert!(matches!(&link.failure, Some(QuicError::Protocol(why)) if why.contains("not taken")));
}

#[test]
fn noise_on_the_port_does_no_harm() {
    let (mut door, mut rng) = (Door::new(), Rng::new(1));
    let noisy = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in (0..2000).step_by(7) {
        let mut bytes: Vec<u8> = (0..length).map(|_| rng.next_u64() as u8).collect();
        // Half of them begin as a handshake of QUIC version 1 does.
        if let Some(head) = bytes.first_chunk_mut().filter(|_| length % 2 == 0) {
            *head = [0xc0, 0, 0, 0, 1, 8];
        }
        noisy.send_to(&bytes, door.listener.local_address()).unwrap();
        door.frames(1);
    }
    assert_eq!(door.host.poll_event(), None);
    door.join(&door.listener.invite().clone()).unwrap();
}
