//! A host and clients wired by hand, for what a simulated session does not do: relays, pauses, drift, damage and
//! connections that are made again.

use std::cell::Cell;
use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{
    Client, ClientEvent, ClientSettings, Game, Host, HostEvent, HostSettings, MAX_PACKET_BYTES, Packet, PeerId,
    PlayerId, Role, View,
};
use lockjoint_sim::World;

use crate::games::{Tally, noise};

pub const FRAME: Duration = Duration::from_micros(16_667);

thread_local! {
    /// The station that is running, or `None` for the host. A game that reads it is not deterministic.
    pub static RUNNING: Cell<Option<usize>> = const { Cell::new(None) };
}

pub struct Station<G: Game> {
    pub client: Client<G>,
    pub peer: PeerId,
    pub up: Link,
    pub down: Link,
    pub events: Vec<ClientEvent<G::Event>>,
    pub paused: bool,
    /// How its clock runs, in thousandths of the host's.
    pub speed: u32,
}

impl<G: Game> Station<G> {
    pub fn set_link(&mut self, conditions: Conditions) {
        self.up.set_conditions(conditions);
        self.down.set_conditions(conditions);
    }

    /// Its events other than the game's and the commands'.
    pub fn story(&self) -> Vec<ClientEvent<G::Event>> {
        let is_plain = |event: &&ClientEvent<_>| !matches!(event, ClientEvent::Game(_) | ClientEvent::Command { .. });
        self.events.iter().filter(is_plain).cloned().collect()
    }

    pub fn has_finished(&self) -> bool {
        matches!(self.events.last(), Some(ClientEvent::Finished))
    }
}

pub struct Rig<R: Role = Tally, G: Game = Tally> {
    pub host: Host<R>,
    pub host_paused: bool,
    pub events: Vec<HostEvent<R::Event>>,
    pub stations: Vec<Station<G>>,
    pub now: Duration,
    pub frame: Duration,
    /// What is delivered before each real packet.
    pub damage: fn(&Packet) -> Vec<Vec<u8>>,
    pub damaged_packets: u64,
    pub link: Conditions,
    bot: fn(&View<'_, G>) -> G::Input,
    seed: u64,
    connections: u64,
}

impl Rig {
    pub fn new(players: u8, ticks: u64, link: Conditions, seed: u64) -> Self {
        let mut rig = Self::hosting(HostSettings::new(players).ticks(ticks), link, seed);
        (0..players).for_each(|index| _ = rig.join(ClientSettings::new().seat(PlayerId::new(index))));
        rig
    }

    pub fn hosting(settings: HostSettings, link: Conditions, seed: u64) -> Self {
        Self::around(Host::new(World::new(), Tally(0), (), settings.session(seed)).unwrap(), noise, link, seed)
    }
}

impl<R: Role, G: Game> Rig<R, G> {
    pub fn around(host: Host<R>, bot: fn(&View<'_, G>) -> G::Input, link: Conditions, seed: u64) -> Self {
        Self {
            host,
            host_paused: false,
            events: Vec::new(),
            stations: Vec::new(),
            now: Duration::ZERO,
            frame: FRAME,
            damage: |_| Vec::new(),
            damaged_packets: 0,
            link,
            bot,
            seed,
            connections: 0,
        }
    }

    fn connect(&mut self) -> (PeerId, Link, Link) {
        let (peer, seed) = (PeerId(self.connections), self.seed << 8 | self.connections);
        self.connections += 1;
        (peer, Link::new(self.link, seed), Link::new(self.link, !seed))
    }

    /// Gives the new station's number.
    pub fn add(&mut self, client: Client<G>) -> usize {
        let (peer, up, down) = self.connect();
        self.stations.push(Station { client, peer, up, down, events: Vec::new(), paused: false, speed: 1000 });
        self.stations.len() - 1
    }

    pub fn join(&mut self, settings: ClientSettings) -> usize {
        self.add(Client::new(settings).unwrap())
    }

    /// Gives a station a new connection. What was on its way on the old one is lost, and the host is not told.
    pub fn redial(&mut self, station: usize) {
        let (connection, station) = (self.connect(), &mut self.stations[station]);
        (station.peer, station.up, station.down) = connection;
        station.client.reconnect();
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += self.frame;
            if !self.host_paused {
                self.run_host();
            }
            self.run_clients();
        }
    }

    #[track_caller]
    pub fn until(&mut self, is_reached: impl Fn(&Self) -> bool) {
        let deadline = self.now + Duration::from_secs(600);
        while !is_reached(self) {
            assert!(self.now < deadline, "seed {}: it never happened", self.seed);
            self.frames(1);
        }
    }

    #[track_caller]
    pub fn until_tick(&mut self, tick: u64) {
        self.until(|rig| rig.host.tick() >= tick);
    }

    /// Plays to the end, and checks that everyone who got there is in the same state. A paused station is left behind.
    #[track_caller]
    pub fn play_out(&mut self) {
        self.until(|rig| rig.host.is_finished() && rig.stations.iter().all(|it| it.paused || it.client.is_finished()));
        let end = |station: &Station<G>| {
            let world = station.client.world().unwrap();
            (world.tick(), world.hash(), postcard::to_allocvec(station.client.game().unwrap()).unwrap())
        };
        let ends = Vec::from_iter(self.stations.iter().filter(|station| station.has_finished()).map(end));
        assert!(ends.iter().all(|end| *end == ends[0] && end.0 == self.host.tick()), "seed {}", self.seed);
    }

    #[track_caller]
    pub fn finish(&mut self) {
        self.play_out();
        assert!(!self.events.iter().any(|event| matches!(event, HostEvent::Desync { .. })));
    }

    #[track_caller]
    pub fn finish_together(&mut self) {
        self.finish();
        assert!(self.stations.iter().all(Station::has_finished));
    }

    fn run_host(&mut self) {
        RUNNING.set(None);
        for station in &mut self.stations {
            while let Some(packet) = station.up.poll(self.now) {
                for bytes in (self.damage)(&packet) {
                    assert!(self.host.handle_packet(self.now, station.peer, packet.channel, &bytes).is_err());
                    self.damaged_packets += 1;
                }
                let _ = self.host.handle_packet(self.now, station.peer, packet.channel, &packet.bytes);
            }
        }
        self.host.handle_time(self.now);
        while let Some((peer, packet)) = self.host.poll_packet() {
            assert!(packet.bytes.len() <= MAX_PACKET_BYTES && peer != PeerId::LOCAL);
            if let Some(station) = self.stations.iter_mut().find(|station| station.peer == peer) {
                station.down.send(self.now, packet);
            }
        }
        self.events.extend(std::iter::from_fn(|| self.host.poll_event()));
    }

    fn run_clients(&mut self) {
        for (number, station) in self.stations.iter_mut().enumerate().filter(|(_, station)| !station.paused) {
            RUNNING.set(Some(number));
            let Station { client, up, down, events, speed, .. } = station;
            let own_time = self.now * *speed / 1000;
            while let Some(packet) = down.poll(self.now).filter(|_| !client.is_finished()) {
                for bytes in (self.damage)(&packet) {
                    assert!(client.handle_packet(own_time, packet.channel, &bytes).is_err());
                    self.damaged_packets += 1;
                }
                let _ = client.handle_packet(own_time, packet.channel, &packet.bytes);
            }
            client.handle_time(own_time, self.bot);
            while let Some(packet) = client.poll_packet() {
                assert!(packet.bytes.len() <= MAX_PACKET_BYTES);
                up.send(self.now, packet);
            }
            events.extend(std::iter::from_fn(|| client.poll_event()));
        }
        RUNNING.set(None);
    }
}
