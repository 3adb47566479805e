//! The listener's guards, against callers that a `Connection` would never be. All sockets are on loopback, and the
//! clock is virtual.

use std::net::UdpSocket;
use std::time::Duration;

use lockjoint_rules::{Game, Tick};
use lockjoint_session::{Channel, Client, ClientSettings, Host, HostSettings, MAX_PACKET_BYTES, Packet};
use lockjoint_sim::{Rng, World};

use super::clock::Clock;
use super::dial::Attempt;
use super::limits::{ADMISSION_TIME, MAX_QUEUED_BYTES, MAX_UNAUTHENTICATED_PER_ADDRESS};
use super::{Connection, Endpoint, Invite, Key, Listener, QuicError, config};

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

struct Rig {
    listener: Listener,
    host: Host<Idle>,
    server: Option<Endpoint>,
    attempts: Vec<Attempt>,
    clock: Clock,
}

impl Rig {
    fn new() -> Self {
        let host = Host::new(World::new(), Idle, (), HostSettings::new(2)).unwrap();
        Self {
            listener: Listener::bind("127.0.0.1:0").unwrap(),
            host,
            server: None,
            attempts: Vec::new(),
            clock: Clock::new(),
        }
    }

    fn dial(&mut self, secret: &[u8]) -> &mut Attempt {
        let config = config::client(self.listener.invite().fingerprint).unwrap();
        self.attempts
            .push(Attempt::dial(self.clock.instant(), self.listener.local_address(), &config, secret).unwrap());
        self.attempts.last_mut().unwrap()
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            let now = self.clock.advance(self.clock.time() + FRAME);
            for attempt in &mut self.attempts {
                attempt.receive(now);
                attempt.transmit(now);
            }
            self.listener.update(self.clock.time(), &mut self.host);
            if let Some(server) = &mut self.server {
                server.receive(self.clock.time());
                server.send(self.clock.time());
            }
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
    let mut rig = Rig::new();
    let mut invite = rig.listener.invite().clone();
    invite.secret[15] ^= 1;
    assert!(matches!(rig.join(&invite), Err(QuicError::WrongSecret)));
    assert_eq!(rig.host.poll_event(), None);
    invite.secret[15] ^= 1;
    rig.join(&invite).unwrap();
    assert!(rig.host.poll_event().is_some());
}

#[test]
fn a_fingerprint_that_is_one_bit_off_is_refused_though_the_secret_is_right() {
    let mut rig = Rig::new();
    let mut invite = rig.listener.invite().clone();
    invite.fingerprint[31] ^= 1;
    assert!(matches!(rig.join(&invite), Err(QuicError::WrongHost)));
    rig.frames(20);
    assert_eq!(rig.host.poll_event(), None);
}

/// A server could pass a caller's packets to a host of its own, and knows no more than the pass.
#[test]
fn a_server_that_leads_a_caller_to_another_host_is_found_out_and_its_pass_opens_no_room() {
    let mut server = Endpoint::bind("127.0.0.1:0", &Key::generate().unwrap()).unwrap();
    let (key, mut rig) = (server.forward(1), Rig::new());
    rig.listener = Listener::via(&key).unwrap();
    rig.server = Some(server);
    rig.frames(20);
    let (real, meant) = (rig.listener.invite().clone(), Listener::via(&key).unwrap().invite().clone());
    let (_, pass) = real.via.unwrap();
    assert!(matches!(rig.join(&key.0.behind(meant.fingerprint, meant.secret, pass)), Err(QuicError::WrongHost)));
    assert!(matches!(rig.join(&key.0.behind(real.fingerprint, pass, pass)), Err(QuicError::WrongSecret)));
    assert_eq!(rig.host.poll_event(), None);
    rig.join(&real).unwrap();
}

#[test]
fn nothing_but_the_whole_secret_is_let_in() {
    let mut rig = Rig::new();
    let (secret, now) = (rig.listener.invite().secret, rig.clock.instant());
    for shown in [&[], &secret[..15], &[&secret[..], &[0]].concat(), &hello().bytes] {
        let link = &mut rig.dial(shown).link;
        link.write(now, Packet::new(Channel::Reliable, secret.into()));
        link.write(now, hello());
    }
    rig.frames(20);
    assert!(rig.attempts.iter().all(|attempt| attempt.link.is_closed() && attempt.link.failure.is_some()));
    assert_eq!(rig.host.poll_event(), None);
}

#[test]
fn a_caller_that_never_asks_for_a_seat_is_hung_up_on() {
    let mut rig = Rig::new();
    rig.dial(&rig.listener.invite().secret.clone());
    rig.frames(ADMISSION_TIME.div_duration_f64(FRAME) as u32 - 10);
    assert!(rig.attempts[0].link.was_established() && !rig.attempts[0].link.is_closed());
    rig.frames(20);
    assert!(rig.attempts[0].link.is_closed());
}

#[test]
fn handshakes_from_one_address_are_limited_and_the_rest_get_their_turn() {
    let mut rig = Rig::new();
    for _ in 0..MAX_UNAUTHENTICATED_PER_ADDRESS + 5 {
        rig.dial(&rig.listener.invite().secret.clone());
    }
    let established = |rig: &Rig| rig.attempts.iter().filter(|attempt| attempt.link.was_established()).count();
    rig.frames(10);
    assert_eq!(established(&rig), MAX_UNAUTHENTICATED_PER_ADDRESS);
    rig.frames(100);
    assert_eq!(established(&rig), MAX_UNAUTHENTICATED_PER_ADDRESS + 5);
}

#[test]
fn a_message_announced_as_too_long_ends_that_connection_with_the_reason() {
    let mut rig = Rig::new();
    let now = rig.clock.instant();
    let link = &mut rig.dial(&rig.listener.invite().secret.clone()).link;
    link.write(now, hello());
    link.queue(((MAX_PACKET_BYTES as u32 + 1) << 1).to_le_bytes().into());
    rig.frames(20);
    assert!(matches!(&rig.attempts[0].link.failure, Some(QuicError::Protocol(why)) if why.contains("size limit")));
    rig.join(&rig.listener.invite().clone()).unwrap();
}

#[test]
fn a_flood_of_packets_that_the_host_refuses_ends_that_connection_with_the_reason() {
    for (messages, is_flood) in [(10_000, false), (40_000, true)] {
        let mut rig = Rig::new();
        let now = rig.clock.instant();
        let link = &mut rig.dial(&rig.listener.invite().secret.clone()).link;
        link.write(now, hello());
        // Four zeros are an empty message, which fails its checksum.
        link.queue(vec![0; 4 * messages]);
        rig.frames(200);
        let failure = &rig.attempts[0].link.failure;
        assert_eq!(matches!(failure, Some(QuicError::Protocol(why)) if why.contains("no use")), is_flood);
        assert_eq!(rig.host.players().count(), usize::from(!is_flood));
        rig.join(&rig.listener.invite().clone()).unwrap();
    }
}

#[test]
fn a_queue_that_is_never_taken_closes_its_link() {
    let mut rig = Rig::new();
    let now = rig.clock.instant();
    let link = &mut rig.dial(&[]).link;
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
    let (mut rig, mut rng) = (Rig::new(), Rng::new(1));
    let noisy = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in (0..2000).step_by(7) {
        let mut bytes: Vec<u8> = (0..length).map(|_| rng.next_u64() as u8).collect();
        // Half of them begin as a handshake of QUIC version 1 does.
        if let Some(head) = bytes.first_chunk_mut().filter(|_| length % 2 == 0) {
            *head = [0xc0, 0, 0, 0, 1, 8];
        }
        noisy.send_to(&bytes, rig.listener.local_address()).unwrap();
        rig.frames(1);
    }
    assert_eq!(rig.host.poll_event(), None);
    rig.join(&rig.listener.invite().clone()).unwrap();
}
