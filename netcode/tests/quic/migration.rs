//! Players whose host quits or is lost.

use std::net::UdpSocket;
use std::time::Duration;

use lockjoint_netcode::quic::{Invite, Listener, Player};
use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{ClientEvent, ClientSettings, Host, HostSettings, PlayerId};

use crate::games::{LAMP, Noise, Yard, bot, link, open, yard};
use crate::rig::client;
use crate::router::Router;

const FRAME: Duration = Duration::from_micros(16_667);
const THREE_SECONDS: u32 = 180;

struct Machine {
    player: Player<Yard>,
    seat: Option<PlayerId>,
    events: Vec<ClientEvent<Noise>>,
    replay: Buffer,
}

/// The machines are in the order in which they joined.
struct Party {
    machines: Vec<Machine>,
    routers: Vec<Router>,
    now: Duration,
}

impl Party {
    /// A player who hosts, and this many who join and stand by.
    fn of(joiners: usize) -> Self {
        let host = Host::new(yard(), Yard::default(), LAMP, HostSettings::new(1).seats(8)).unwrap();
        let mut party = Self { machines: Vec::new(), routers: Vec::new(), now: Duration::ZERO };
        party.add(Player::hosting(Listener::bind("127.0.0.1:0").unwrap(), host, client(ClientSettings::new())));
        (0..joiners).for_each(|_| party.join());
        party
    }

    fn invite(&self) -> Invite {
        self.machines.iter().find_map(|machine| machine.player.invite()).unwrap().clone()
    }

    fn join(&mut self) {
        self.add(Player::join(&self.invite(), client(ClientSettings::new())).unwrap());
    }

    fn join_with(&mut self, standby: Option<Listener>) {
        self.add(Player::join_with(&self.invite(), client(ClientSettings::new()), standby).unwrap());
    }

    fn add(&mut self, mut player: Player<Yard>) {
        let replay = Buffer::new();
        player.client_mut().record(Recording::new(replay.clone())).unwrap();
        self.machines.push(Machine { player, seat: None, events: Vec::new(), replay });
        self.until(|party| party.machines.last().unwrap().events.contains(&ClientEvent::Started));
        self.frames(30);
        let machine = self.machines.last_mut().unwrap();
        machine.seat = machine.player.client().player();
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME;
            self.routers.iter_mut().for_each(|router| router.forward(self.now));
            for Machine { player, events, .. } in &mut self.machines {
                player.update(self.now, bot).unwrap();
                let all = std::iter::from_fn(|| player.client_mut().poll_event());
                events.extend(all.filter(|event| !matches!(event, ClientEvent::Game(_))));
            }
        }
    }

    /// Gives the number of frames that it took.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        for frames in 0..3000 {
            if done(self) {
                return frames;
            }
            self.frames(1);
        }
        panic!("{:#?}", Vec::from_iter(self.machines.iter().map(|machine| (&machine.player, &machine.events))));
    }

    fn confirmed_ticks(&self) -> impl Iterator<Item = u64> {
        self.machines.iter().map(|machine| machine.player.client().confirmed_world().unwrap().tick())
    }

    /// Takes out the first machine, which hosts.
    fn remove_host(&mut self) -> Player<Yard> {
        let player = self.machines.remove(0).player;
        assert!(player.host().is_some());
        player
    }

    /// Gives the frames from when a machine knows of the loss until all have confirmed several ticks of the new host.
    #[track_caller]
    fn until_resumed(&mut self) -> u32 {
        self.until(|party| party.machines.iter().any(|machine| machine.player.client().is_interrupted()));
        let last = self.confirmed_ticks().max().unwrap();
        let frames = self.until(|party| party.confirmed_ticks().all(|tick| tick > last + 5));
        println!("play went on after {frames} frames");
        frames
    }

    fn hosts(&self) -> Vec<usize> {
        (0..self.machines.len()).filter(|&at| self.machines[at].player.host().is_some()).collect()
    }

    /// Plays on, ends the session, and checks that everyone kept their seat and has the same world and a sound replay.
    #[track_caller]
    fn finish(&mut self, host: usize) {
        self.frames(90);
        assert_eq!(self.hosts(), [host]);
        let count = self.machines.len();
        let running = self.machines[host].player.host_mut().unwrap();
        assert_eq!(running.players().count(), count);
        running.finish();
        let hash = running.world().hash();
        self.until(|party| party.machines.iter().all(|machine| machine.player.client().is_finished()));
        for Machine { player, seat, events, replay } in &self.machines {
            assert_eq!(events.last(), Some(&ClientEvent::Finished));
            assert_eq!((player.client().player(), player.client().world().unwrap().hash()), (*seat, hash));
            assert!(open(&replay.bytes()).verify(|_| {}).unwrap().agrees());
        }
    }
}

#[test]
fn a_host_that_quits_hands_over_and_a_newcomer_joins_by_the_new_invite() {
    let mut party = Party::of(3);
    let invite = party.invite();
    assert!(party.remove_host().close().is_finished());
    assert!(party.until_resumed() <= THREE_SECONDS);
    assert_ne!(party.invite(), invite);
    party.join();
    party.finish(0);
}

#[test]
fn the_one_player_who_is_left_goes_on_alone() {
    let mut party = Party::of(1);
    party.remove_host().close();
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.finish(0);
}

#[test]
fn a_host_that_is_dropped_is_replaced() {
    let mut party = Party::of(3);
    drop(party.remove_host());
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.finish(0);
}

#[test]
fn a_host_that_falls_silent_is_replaced() {
    let mut party = Party::of(3);
    let _frozen = party.remove_host();
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.finish(0);
}

#[test]
fn a_session_outlives_three_hosts_in_a_row() {
    let mut party = Party::of(4);
    let _frozen = party.remove_host();
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.frames(60);
    party.remove_host().close();
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.frames(60);
    drop(party.remove_host());
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.finish(0);
}

#[test]
fn a_successor_is_reached_in_time_over_a_slow_and_lossy_link() {
    for seed in 0..4 {
        let (mut party, mut standby) = (Party::of(0), Listener::bind("127.0.0.1:0").unwrap());
        party.routers.push(Router::new(standby.local_address(), link(100, 10, 5), seed));
        standby.advertise(&party.routers[0].address()).unwrap();
        party.join_with(Some(standby));
        party.join_with(None);
        drop(party.remove_host());
        assert!(party.until_resumed() <= THREE_SECONDS);
        party.finish(0);
    }
}

#[test]
fn a_successor_that_cannot_be_reached_is_passed_over_and_follows_the_next() {
    let nowhere = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut behind_a_router = Listener::bind("127.0.0.1:0").unwrap();
    behind_a_router.advertise(&nowhere.local_addr().unwrap().to_string()).unwrap();
    let mut party = Party::of(0);
    party.join_with(Some(behind_a_router));
    (0..3).for_each(|_| party.join());
    drop(party.remove_host());
    party.until_resumed();
    party.finish(1);
}

#[test]
fn a_player_who_does_not_stand_by_follows_one_who_does() {
    let mut party = Party::of(0);
    party.join_with(None);
    party.join();
    party.remove_host().close();
    assert!(party.until_resumed() <= THREE_SECONDS);
    party.finish(1);
}

#[test]
fn a_host_that_quits_with_nobody_standing_by_ends_the_session() {
    let mut party = Party::of(0);
    party.join_with(None);
    party.remove_host().close();
    party.frames(10);
    assert_eq!(party.machines[0].events.last(), Some(&ClientEvent::Finished));
}

#[test]
fn a_player_who_joins_on_loopback_stands_by_only_there() {
    let mut party = Party::of(1);
    party.remove_host().close();
    party.until_resumed();
    let address: std::net::SocketAddr = party.invite().address().parse().unwrap();
    assert!(address.ip().is_loopback());
    // A wildcard would hold the port on every address.
    #[cfg(target_os = "linux")]
    UdpSocket::bind(("127.0.0.2", address.port())).unwrap();
}
