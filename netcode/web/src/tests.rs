//! The dialler against a real relay, on a virtual clock, with links that the test opens, cuts and closes.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use lockjoint_rules::{Game, Tick};
use lockjoint_session::{Client, ClientEvent, ClientSettings, Host, HostSettings, Packet, PeerId, Reason, Relay};
use lockjoint_sim::World;
use lockjoint_transport::CloseCode;

use crate::dialler::Dialler;
use crate::link::Link;
use crate::{BrowserInvite, WebError};

const SECRET: [u8; 16] = [5; 16];

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Idle<const VERSION: u32>;

impl<const VERSION: u32> Game for Idle<VERSION> {
    const ID: &'static str = "idle";
    const RULES_VERSION: u32 = VERSION;
    type Input = bool;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

#[derive(Default)]
struct Wire {
    is_established: bool,
    is_cut: bool,
    is_finished: bool,
    up: VecDeque<Packet>,
    down: VecDeque<Packet>,
    end: Option<(u32, String)>,
}

impl Link for Rc<RefCell<Wire>> {
    fn was_established(&self) -> bool {
        self.borrow().is_established
    }

    fn read(&mut self) -> Option<Packet> {
        self.borrow_mut().down.pop_front()
    }

    fn write(&mut self, packet: Packet) {
        self.borrow_mut().up.push_back(packet);
    }

    fn finish(&mut self) {
        self.borrow_mut().is_finished = true;
    }

    fn end(&self) -> Option<(u32, String)> {
        self.borrow().end.clone()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Handshakes {
    Succeed,
    Fail,
    Hang,
}

struct Rig {
    now: Duration,
    handshakes: Handshakes,
    /// One for each dial. Its place is its peer id.
    wires: Rc<RefCell<Vec<Rc<RefCell<Wire>>>>>,
    host: Host<Relay>,
    client: Client<Idle<1>>,
    dialler: Dialler,
    errors: Vec<WebError>,
}

fn client<const VERSION: u32>() -> Client<Idle<VERSION>> {
    Client::with_world(&World::new(), &Idle, &(), ClientSettings::new()).unwrap()
}

impl Rig {
    fn new(handshakes: Handshakes) -> Self {
        let wires = Rc::new(RefCell::new(Vec::new()));
        let dialled = wires.clone();
        let dial = move |_: &BrowserInvite| {
            let wire = Rc::<RefCell<Wire>>::default();
            dialled.borrow_mut().push(wire.clone());
            Ok(Box::new(wire) as Box<dyn Link>)
        };
        let dialler = Dialler::open(&BrowserInvite::new("127.0.0.1:1", SECRET, &[]), Box::new(dial)).unwrap();
        let host = Host::relay(HostSettings::new(1)).unwrap();
        // A page's clock is not at zero when it joins.
        Self { now: Duration::from_secs(100), handshakes, wires, host, client: client(), dialler, errors: Vec::new() }
    }

    fn serve(&mut self) {
        let wires = self.wires.borrow();
        for (peer, wire) in (1..).zip(wires.iter()) {
            let mut wire = wire.borrow_mut();
            if !wire.is_established && !wire.is_cut {
                (wire.is_established, wire.is_cut) =
                    (self.handshakes == Handshakes::Succeed, self.handshakes != Handshakes::Succeed);
                wire.end = (self.handshakes == Handshakes::Fail).then(Default::default);
                assert_eq!(wire.up.pop_front().unwrap().bytes, SECRET);
            }
            for packet in std::mem::take(&mut wire.up).into_iter().filter(|_| !wire.is_cut) {
                let _ = self.host.handle_packet(self.now, PeerId(peer), packet.channel, &packet.bytes);
            }
        }
        self.host.handle_time(self.now);
        while let Some((peer, packet)) = self.host.poll_packet() {
            let mut wire = wires[peer.0 as usize - 1].borrow_mut();
            if !wire.is_cut {
                wire.down.push_back(packet);
            }
        }
    }

    /// Gives the client's events.
    fn run(&mut self, seconds: u32) -> Vec<ClientEvent<()>> {
        for _ in 0..seconds * 50 {
            self.now += Duration::from_millis(20);
            self.errors.extend(self.dialler.update(self.now, &mut self.client, |_| false).err());
            self.serve();
        }
        std::iter::from_fn(|| self.client.poll_event()).collect()
    }

    fn playing() -> Self {
        let mut rig = Self::new(Handshakes::Succeed);
        assert_eq!(rig.run(2), [ClientEvent::Connected, ClientEvent::Started]);
        rig
    }

    fn dials(&self) -> usize {
        self.wires.borrow().len()
    }

    fn wire(&self) -> Rc<RefCell<Wire>> {
        self.wires.borrow().last().unwrap().clone()
    }
}

#[test]
fn a_healthy_connection_is_dialled_once() {
    let mut rig = Rig::playing();
    assert_eq!((rig.run(20), rig.dials()), (vec![], 1));
}

#[test]
fn handshakes_are_tried_at_growing_gaps_until_the_timeout_gives_one_error() {
    for (handshakes, dials) in [(Handshakes::Fail, 6), (Handshakes::Hang, 3)] {
        let mut rig = Rig::new(handshakes);
        assert_eq!(rig.run(20), [ClientEvent::Disconnected(Reason::TimedOut)]);
        assert_eq!((rig.dials(), rig.errors), (dials, vec![WebError::NoAnswer("127.0.0.1:1".into())]));
    }
}

#[test]
fn a_failed_handshake_does_not_lose_the_request_for_a_seat() {
    let mut rig = Rig::new(Handshakes::Fail);
    rig.run(1);
    rig.handshakes = Handshakes::Succeed;
    assert_eq!(rig.run(3), [ClientEvent::Connected, ClientEvent::Started]);
}

#[test]
fn the_seat_is_regained_after_a_silence_or_a_close_and_some_failed_dials() {
    for end in [None, Some((CloseCode::Done as u32, String::new()))] {
        let mut rig = Rig::playing();
        rig.wire().borrow_mut().is_cut = true;
        (rig.wire().borrow_mut().end, rig.handshakes) = (end, Handshakes::Hang);
        assert_eq!(rig.run(17), [ClientEvent::Interrupted]);
        rig.handshakes = Handshakes::Succeed;
        assert_eq!(rig.run(6), [ClientEvent::Reconnected]);
        assert!(rig.errors.is_empty() && rig.client.confirmed_world().unwrap().tick() + 5 > rig.host.tick());
    }
}

#[test]
fn a_refusal_ends_the_client_at_once_with_its_reason() {
    let protocol = || Some(WebError::Protocol("why".into()));
    for (code, error) in [
        (CloseCode::WrongSecret as u32, Some(WebError::WrongSecret)),
        (CloseCode::WrongOrigin as u32, Some(WebError::WrongOrigin)),
        (CloseCode::Full as u32, Some(WebError::Full)),
        (CloseCode::Violation as u32, protocol()),
        (99, protocol()),
        (CloseCode::Gone as u32, None),
    ] {
        for mut rig in [Rig::new(Handshakes::Hang), Rig::playing()] {
            rig.wire().borrow_mut().end = Some((code, "why".into()));
            assert_eq!(rig.run(1), [ClientEvent::Disconnected(Reason::Lost)]);
            assert_eq!((rig.dials(), rig.errors), (1, Vec::from_iter(error.clone())));
        }
    }
}

#[test]
fn a_room_of_another_version_is_told_by_the_client_and_not_dialled_again() {
    let (mut rig, mut other) = (Rig::new(Handshakes::Succeed), client::<2>());
    rig.host.exchange(rig.now, &mut other);
    assert_eq!(rig.run(5), [ClientEvent::Disconnected(Reason::OtherRules)]);
    assert_eq!((rig.dials(), rig.errors), (1, vec![]));
}

#[test]
fn closing_gives_up_the_seat() {
    let mut rig = Rig::playing();
    let wire = rig.wire();
    rig.dialler.close(&mut rig.client);
    for packet in &wire.borrow().up {
        rig.host.handle_packet(rig.now, PeerId(1), packet.channel, &packet.bytes).unwrap();
    }
    assert!(wire.borrow().is_finished);
    rig.host.handle_time(rig.now + Duration::from_secs(1));
    assert_eq!(rig.host.players().count(), 0);
}
