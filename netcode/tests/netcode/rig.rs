//! A host and clients wired by hand, for what a simulated session does not do: pauses, drift and damage.

use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostEvent, HostSettings, Packet, PeerId, PlayerId};
use lockjoint_sim::World;

use crate::games::{Tally, noise};

pub const FRAME: Duration = Duration::from_micros(16_667);

pub struct Station {
    pub client: Client<Tally>,
    pub up: Link,
    pub down: Link,
    pub events: Vec<ClientEvent<()>>,
    pub paused: bool,
    /// How its clock runs, in thousandths of the host's.
    pub speed: u32,
}

pub struct Rig {
    pub host: Host<Tally>,
    pub host_paused: bool,
    pub events: Vec<HostEvent<()>>,
    pub stations: Vec<Station>,
    pub now: Duration,
    /// What is delivered before each real packet.
    pub damage: fn(&Packet) -> Vec<Vec<u8>>,
    pub damaged_packets: u64,
}

impl Rig {
    pub fn new(players: u8, ticks: u64, link: Conditions, seed: u64) -> Self {
        let station = |index: u8| Station {
            client: Client::new(ClientSettings::new().seat(PlayerId::new(index))).unwrap(),
            up: Link::new(link, seed << 8 | u64::from(index)),
            down: Link::new(link, !(seed << 8 | u64::from(index))),
            events: Vec::new(),
            paused: false,
            speed: 1000,
        };
        Self {
            host: Host::new(World::new(), Tally(0), (), HostSettings::new(players).ticks(ticks).session(seed)).unwrap(),
            host_paused: false,
            events: Vec::new(),
            stations: (0..players).map(station).collect(),
            now: Duration::ZERO,
            damage: |_| Vec::new(),
            damaged_packets: 0,
        }
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME;
            if !self.host_paused {
                self.run_host();
            }
            self.run_clients();
        }
    }

    pub fn until_tick(&mut self, tick: u64) {
        while self.host.tick() < tick {
            self.frames(1);
        }
    }

    /// Plays to the end, and checks that everyone who got there agrees with the host.
    pub fn finish(&mut self) {
        while !(self.host.is_finished() && self.stations.iter().all(|station| station.client.is_finished())) {
            self.frames(1);
        }
        for station in self.stations.iter().filter(|station| station.events.contains(&ClientEvent::Finished)) {
            assert_eq!(station.client.game(), Some(self.host.game()));
        }
        assert!(!self.events.iter().any(|event| matches!(event, HostEvent::Desync(_))));
    }

    #[track_caller]
    pub fn finish_together(&mut self) {
        self.finish();
        self.stations.iter().for_each(|station| assert_eq!(station.events.last(), Some(&ClientEvent::Finished)));
    }

    fn run_host(&mut self) {
        for (station, peer) in self.stations.iter_mut().zip((0..).map(PeerId)) {
            while let Some(packet) = station.up.poll(self.now) {
                for bytes in (self.damage)(&packet) {
                    assert!(self.host.handle_packet(self.now, peer, packet.channel, &bytes).is_err());
                    self.damaged_packets += 1;
                }
                let _ = self.host.handle_packet(self.now, peer, packet.channel, &packet.bytes);
            }
        }
        self.host.handle_time(self.now);
        while let Some((peer, packet)) = self.host.poll_packet() {
            self.stations[peer.0 as usize].down.send(self.now, packet);
        }
        self.events.extend(std::iter::from_fn(|| self.host.poll_event()));
    }

    fn run_clients(&mut self) {
        for Station { client, up, down, events, speed, .. } in
            self.stations.iter_mut().filter(|station| !station.paused)
        {
            let own_time = self.now * *speed / 1000;
            while let Some(packet) = down.poll(self.now).filter(|_| !client.is_finished()) {
                for bytes in (self.damage)(&packet) {
                    assert!(client.handle_packet(own_time, packet.channel, &bytes).is_err());
                    self.damaged_packets += 1;
                }
                let _ = client.handle_packet(own_time, packet.channel, &packet.bytes);
            }
            client.handle_time(own_time, noise);
            while let Some(packet) = client.poll_packet() {
                up.send(self.now, packet);
            }
            events.extend(std::iter::from_fn(|| client.poll_event()));
        }
    }
}
