//! Players' machines that can each reach the others, and any of which can come to host.

use crate::rig::RUNNING;
use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use lockjoint_netcode::replay::{Buffer, Level, Recording};
use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{
    Client, ClientEvent, ClientSettings, CommandId, CommandOutcome, Destination, Host, HostEvent, HostSettings, Packet,
    PeerId, Role,
};

use crate::games::{noise, open};
use crate::rig::FRAME;
use crate::shaky::Shaky;

/// A host of either kind.
pub trait Hosting: Any {
    /// Gives what it sends.
    fn frame(
        &mut self,
        now: Duration,
        own: &mut Client<Shaky>,
        arrived: Vec<(PeerId, Packet)>,
    ) -> Vec<(PeerId, Packet)>;
    /// Its session and tick, unless it has yet to take over or is finished.
    fn claim(&self) -> Option<(u64, u64)>;
    fn is_finished(&self) -> bool;
    fn hand_over(&mut self) -> bool;
    fn finish(&mut self);
    fn found_desync(&self) -> bool;
}

struct Hosted<R: Role> {
    host: Host<R>,
    events: Vec<HostEvent<R::Event>>,
    has_session: bool,
}

impl<R: Role + 'static> Hosting for Hosted<R> {
    fn frame(
        &mut self,
        now: Duration,
        own: &mut Client<Shaky>,
        arrived: Vec<(PeerId, Packet)>,
    ) -> Vec<(PeerId, Packet)> {
        arrived.into_iter().for_each(|(peer, it)| _ = self.host.handle_packet(now, peer, it.channel, &it.bytes));
        self.host.exchange(now, own);
        self.host.handle_time(now);
        self.host.exchange(now, own);
        while let Some(event) = self.host.poll_event() {
            self.has_session |= matches!(event, HostEvent::TookOver { .. });
            self.events.push(event);
        }
        std::iter::from_fn(|| self.host.poll_packet()).collect()
    }

    fn claim(&self) -> Option<(u64, u64)> {
        (self.has_session && !self.is_finished()).then(|| (self.host.session(), self.host.tick()))
    }

    fn is_finished(&self) -> bool {
        self.host.is_finished()
    }

    fn hand_over(&mut self) -> bool {
        self.host.hand_over()
    }

    fn finish(&mut self) {
        self.host.finish();
    }

    fn found_desync(&self) -> bool {
        self.events.iter().any(|event| matches!(event, HostEvent::Desync { .. }))
    }
}

/// A connection that a machine has dialled. What it sends waits until the other end has a host, as a handshake would.
struct Call {
    to: usize,
    peer: PeerId,
    up: Link,
    down: Link,
    /// Which of that machine's hosts took it.
    answered_by: Option<u32>,
}

pub struct Node {
    pub client: Client<Shaky>,
    pub host: Option<Box<dyn Hosting>>,
    hosts_made: u32,
    /// The machine that it first dialled, and the last redirection that it followed.
    first_host: usize,
    followed: u64,
    call: Option<Call>,
    pub link: Conditions,
    /// Machines on different sides cannot reach each other.
    pub side: u8,
    pub is_dead: bool,
    pub events: Vec<ClientEvent<()>>,
    pub file: Buffer,
    pub commands: BTreeMap<CommandId, u32>,
    /// The hash of each state that it was seen to have confirmed.
    confirmed: BTreeMap<u64, u64>,
}

impl Node {
    pub fn is_playing(&self) -> bool {
        !self.is_dead && !self.client.is_finished()
    }

    pub fn claim(&self) -> Option<(u64, u64)> {
        self.host.as_ref().filter(|_| !self.is_dead)?.claim()
    }
}

pub struct Mesh {
    pub nodes: Vec<Node>,
    pub now: Duration,
    pub tick_rate: u32,
    pub allows_desyncs: bool,
    link: Conditions,
    calls: u64,
    commands: u32,
}

impl Mesh {
    /// Machine 0 hosts and plays.
    pub fn new(
        settings: HostSettings,
        own: ClientSettings,
        (relays, tick_rate): (bool, u32),
        link: Conditions,
        seed: u64,
    ) -> Self {
        let mut mesh = Self {
            nodes: Vec::new(),
            now: Duration::ZERO,
            tick_rate,
            allows_desyncs: false,
            link,
            calls: seed << 20,
            commands: 0,
        };
        let (world, game, settings) = (Shaky::world(tick_rate), Shaky::default(), settings.session(seed));
        mesh.add(Client::with_world(&world, &game, &(), own).unwrap(), 0);
        mesh.nodes[0].host = Some(match relays {
            true => Box::new(Hosted { host: Host::relay(settings).unwrap(), events: Vec::new(), has_session: true }),
            false => Box::new(Hosted {
                host: Host::new(world, game, (), settings).unwrap(),
                events: Vec::new(),
                has_session: true,
            }),
        });
        mesh.frames(1);
        mesh
    }

    pub fn join(&mut self, settings: ClientSettings, stands_by: bool, host: usize) -> usize {
        let settings = if stands_by { settings.standby([self.nodes.len() as u8]) } else { settings };
        self.add(Client::new(settings).unwrap(), host)
    }

    fn add(&mut self, mut client: Client<Shaky>, first_host: usize) -> usize {
        let (file, number) = (Buffer::new(), self.nodes.len());
        client.record(Recording::new(file.clone()).level(Level::Inputs)).unwrap();
        let call = (first_host != number).then(|| self.dial(first_host));
        self.nodes.push(Node {
            client,
            host: None,
            hosts_made: 0,
            first_host,
            followed: 0,
            call,
            link: self.link,
            side: 0,
            is_dead: false,
            events: Vec::new(),
            file,
            commands: BTreeMap::new(),
            confirmed: BTreeMap::new(),
        });
        number
    }

    fn dial(&mut self, to: usize) -> Call {
        self.calls += 1;
        let [up, down] = [self.calls, !self.calls].map(|seed| Link::new(self.link, seed));
        Call { to, peer: PeerId(self.calls), up, down, answered_by: None }
    }

    /// A machine's host, which must simulate, and what has happened on it.
    pub fn hosted(&mut self, number: usize) -> (&mut Host<Shaky>, &[HostEvent<()>]) {
        let host: &mut dyn Any = self.nodes[number].host.as_deref_mut().unwrap();
        let Hosted { host, events, .. } = host.downcast_mut().unwrap();
        (host, events)
    }

    /// Gives a machine a new connection to the same host, and gives the old one's id.
    pub fn redial(&mut self, number: usize) -> PeerId {
        let old = self.nodes[number].call.take().unwrap();
        self.nodes[number].call = Some(self.dial(old.to));
        self.nodes[number].client.reconnect();
        old.peer
    }

    pub fn send_command(&mut self, number: usize) {
        self.commands += 1;
        let node = &mut self.nodes[number];
        node.commands.extend(node.client.send_command(&self.commands).map(|id| (id, self.commands)));
    }

    pub fn seconds(&mut self, seconds: u32) {
        self.frames(seconds * self.tick_rate);
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME * (60 / self.tick_rate);
            (0..self.nodes.len()).for_each(|number| self.run(number));
            let mut sessions = Vec::from_iter(self.nodes.iter().filter_map(Node::claim).map(|claim| claim.0));
            sessions.sort();
            assert!(sessions.is_sorted_by(|a, b| a < b), "two hosts claim one session");
        }
    }

    /// Gives the time that it took.
    #[track_caller]
    pub fn until(&mut self, is_reached: impl Fn(&Self) -> bool) -> Duration {
        let started = self.now;
        while !is_reached(self) {
            assert!(self.now - started < Duration::from_secs(120), "it never happened");
            self.frames(1);
        }
        self.now - started
    }

    fn run(&mut self, number: usize) {
        if self.nodes[number].is_dead {
            return;
        }
        let (now, sides) = (self.now, Vec::from_iter(self.nodes.iter().map(|node| node.side)));
        RUNNING.set(Some(number));
        let Node { client, call, link, side, .. } = &mut self.nodes[number];
        if let Some(call) = call {
            let link = if sides[call.to] == *side { *link } else { link.loss_percent(100.0) };
            [&mut call.up, &mut call.down].into_iter().for_each(|way| way.set_conditions(link));
            while let Some(packet) = call.down.poll(now) {
                let redirections = client.redirections();
                let _ = client.handle_packet(now, packet.channel, &packet.bytes);
                if client.redirections() != redirections {
                    break;
                }
            }
        }
        client.handle_time(now, noise);
        RUNNING.set(None);
        self.follow(number);
        let Node { client, call, events, confirmed, .. } = &mut self.nodes[number];
        if let Some(call) = call {
            std::iter::from_fn(|| client.poll_packet()).for_each(|packet| call.up.send(now, packet));
        }
        while let Some(event) = client.poll_event() {
            if event == ClientEvent::NextRound {
                confirmed.clear();
            }
            events.push(event);
        }
        if let Some(world) = client.confirmed_world().filter(|_| !self.allows_desyncs) {
            assert_eq!(
                *confirmed.entry(world.tick()).or_insert(world.hash()),
                world.hash(),
                "a confirmed tick changed"
            );
        }
        self.run_host(number);
        self.follow(number);
    }

    fn follow(&mut self, number: usize) {
        let node = &mut self.nodes[number];
        if std::mem::replace(&mut node.followed, node.client.redirections()) == node.followed {
            return;
        }
        let to = match node.client.destination() {
            Destination::Host => Some(node.first_host),
            Destination::Successor(address) => Some(address[0].into()),
            Destination::Own => None,
        };
        let host = to.is_none().then(|| node.client.take_over().ok()).flatten();
        node.host = host.map(|host| Box::new(Hosted { host, events: Vec::new(), has_session: false }) as _);
        node.hosts_made += 1;
        self.nodes[number].call = to.map(|to| self.dial(to));
    }

    fn run_host(&mut self, number: usize) {
        let (now, made) = (self.now, self.nodes[number].hosts_made);
        let Some(mut host) = self.nodes[number].host.take() else { return };
        let is_its = |call: &&mut Call| call.to == number && call.answered_by.is_none_or(|by| by == made);
        let mut arrived = Vec::new();
        for call in self.nodes.iter_mut().filter_map(|node| node.call.as_mut()).filter(is_its) {
            while let Some(packet) = call.up.poll(now) {
                arrived.push((call.peer, packet));
                call.answered_by = Some(made);
            }
        }
        for (peer, packet) in host.frame(now, &mut self.nodes[number].client, arrived) {
            if let Some(call) =
                self.nodes.iter_mut().filter_map(|node| node.call.as_mut()).find(|call| call.peer == peer)
            {
                call.down.send(now, packet);
            }
        }
        assert!(self.allows_desyncs || !host.found_desync());
        self.nodes[number].host = Some(host);
    }

    /// Ends every match, and checks each machine that was still in one against that match's log. Gives how many of the
    /// commands were settled.
    #[track_caller]
    pub fn finish(&mut self) -> usize {
        let playing = Vec::from_iter((0..self.nodes.len()).filter(|&at| self.nodes[at].is_playing()));
        self.nodes.iter_mut().filter_map(|node| node.host.as_mut()).for_each(|host| host.finish());
        self.until(|mesh| !mesh.nodes.iter().any(Node::is_playing));
        let mut settled = 0;
        for node in playing.iter().map(|&at| &self.nodes[at]) {
            assert!(matches!(node.events.last(), Some(ClientEvent::Finished)), "{:?}", node.events.last());
            let mut replay = open(&node.file.bytes());
            replay.attach_game::<Shaky>().unwrap();
            assert!(replay.verify(|_| {}).unwrap().agrees());
            for other in self.nodes.iter().filter(|other| other.client.session() == node.client.session()) {
                assert!(
                    node.confirmed.iter().all(|(tick, hash)| other.confirmed.get(tick).is_none_or(|it| it == hash))
                );
            }
            for other in playing.iter().map(|&at| &self.nodes[at]) {
                let comparison = replay.compare(&open(&other.file.bytes())).unwrap();
                assert!(comparison.divergence.is_none());
                assert_eq!(comparison.fork.is_none(), other.client.session() == node.client.session());
            }
            settled += node.check_commands();
        }
        settled
    }
}

impl Node {
    /// Each ran once or was vetoed, and its sender was told which.
    fn check_commands(&self) -> usize {
        let (mut ran, mut waiting) = (BTreeMap::new(), self.commands.clone());
        for record in open(&self.file.bytes()).records().map(Result::unwrap) {
            for serial in record.commands().map(|sent| postcard::from_bytes::<u32>(sent.command).unwrap()) {
                assert!(!Shaky::is_forbidden(serial) && ran.insert(serial, record.tick()).is_none(), "{serial}");
            }
        }
        for event in &self.events {
            let ClientEvent::Command { id, outcome, .. } = event else { continue };
            let serial = waiting.remove(id).unwrap();
            match outcome {
                CommandOutcome::Vetoed(_) => assert!(Shaky::is_forbidden(serial), "{serial}"),
                CommandOutcome::Confirmed(tick) => assert_eq!(ran[&serial], *tick),
                CommandOutcome::Unseen(_) => assert!(!ran.contains_key(&serial)),
                other => panic!("{other:?}"),
            }
        }
        assert!(waiting.is_empty(), "{waiting:?}");
        self.commands.len()
    }
}

/// A failure shows what each machine went through.
impl Drop for Mesh {
    fn drop(&mut self) {
        for (number, node) in self.nodes.iter().enumerate().filter(|_| std::thread::panicking()) {
            let story = node.events.iter().filter(|event| !matches!(event, ClientEvent::Command { .. }));
            println!("machine {number}, dead {}, {:?}: {:?}", node.is_dead, node.claim(), Vec::from_iter(story));
        }
    }
}
