//! A listener, and clients that each reach it through a router. Everyone runs 60 frames a second.

use std::time::Duration;

use lockjoint_netcode::quic::{Connection, Listener, QuicError};
use lockjoint_netcode::simulated::Conditions;
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostEvent, HostSettings, Role};
use lockjoint_sim::{Fx, Object, Rng, Shape, Vec3, World, fx};

use crate::games::{LAMP, Noise, Yard, bot, link, yard};
use crate::router::Router;

/// Routers forward this many times a frame.
const SLICES: u32 = 4;
const SLICE: Duration = Duration::from_micros(4_167);

pub struct Station {
    pub client: Client<Yard>,
    pub connection: Connection,
    pub router: Router,
    pub events: Vec<ClientEvent<Noise>>,
    pub errors: Vec<QuicError>,
}

pub struct Rig<R: Role> {
    pub host: Host<R>,
    /// `None` once the host has gone.
    pub listener: Option<Listener>,
    pub events: Vec<HostEvent<R::Event>>,
    /// A client on the host's machine.
    pub local: Option<Client<Yard>>,
    pub stations: Vec<Station>,
    pub now: Duration,
}

pub fn client(settings: ClientSettings) -> Client<Yard> {
    Client::new(settings).unwrap()
}

pub fn wifi() -> Conditions {
    link(50, 10, 1)
}

pub fn cut() -> Conditions {
    link(50, 10, 100)
}

pub fn founder(world: &World) -> Client<Yard> {
    Client::with_world(world, &Yard::default(), &LAMP, ClientSettings::new()).unwrap()
}

/// The yard, and static balls far above it. Their random places keep a snapshot from compressing.
pub fn large_world() -> World {
    let (mut world, mut rng) = (yard(), Rng::new(1));
    for _ in 0..20_000 {
        let place = Vec3::from_array([(); 3].map(|()| rng.between(fx!(100), fx!(9000))));
        world.spawn(Object::new(Shape::sphere(Fx::ONE)).at(place)).unwrap();
    }
    world
}

impl Rig<Yard> {
    /// A dedicated host, and this many players on their way to it.
    pub fn dedicated(settings: HostSettings, players: u8, link: Conditions) -> Self {
        let mut rig = Self::new(Host::new(yard(), Yard::default(), LAMP, settings).unwrap());
        (0..players).for_each(|_| rig.join(client(ClientSettings::new()), link));
        rig
    }

    #[track_caller]
    pub fn finish_with_host(&mut self) {
        assert_eq!(self.finish(), self.host.world().hash());
    }
}

impl<R: Role> Rig<R> {
    pub fn new(host: Host<R>) -> Self {
        let listener = Listener::bind("127.0.0.1:0").ok();
        Self { host, listener, events: Vec::new(), local: None, stations: Vec::new(), now: Duration::ZERO }
    }

    pub fn join(&mut self, client: Client<Yard>, link: Conditions) {
        let listener = self.listener.as_ref().unwrap();
        let router = Router::new(listener.local_address(), link, self.stations.len() as u64);
        let text = listener.invite().with_address(&router.address()).unwrap().to_string();
        let connection = Connection::open(&text.parse().unwrap()).unwrap();
        self.stations.push(Station { client, connection, router, events: Vec::new(), errors: Vec::new() });
    }

    pub fn frames(&mut self, count: u32) {
        for slice in 0..count * SLICES {
            self.now += SLICE;
            match slice % SLICES {
                0 => self.run_host(),
                2 => self.run_clients(),
                _ => {}
            }
            self.stations.iter_mut().for_each(|station| station.router.forward(self.now));
        }
    }

    fn run_host(&mut self) {
        let Some(listener) = &mut self.listener else { return };
        listener.update(self.now, &mut self.host);
        self.events.extend(std::iter::from_fn(|| self.host.poll_event()));
        if let Some(client) = &mut self.local {
            client.handle_time(self.now, bot);
            self.host.exchange(self.now, client);
        }
    }

    fn run_clients(&mut self) {
        for Station { client, connection, events, errors, .. } in &mut self.stations {
            errors.extend(connection.update(self.now, client, bot).err());
            events.extend(
                std::iter::from_fn(|| client.poll_event()).filter(|event| !matches!(event, ClientEvent::Game(_))),
            );
        }
    }

    /// Gives the number of frames that it took.
    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        for frames in 0..6000 {
            if done(self) {
                return frames;
            }
            self.frames(1);
        }
        panic!(
            "at tick {}: {:?}",
            self.host.tick(),
            Vec::from_iter(self.stations.iter().map(|each| (&each.events, &each.errors)))
        );
    }

    #[track_caller]
    pub fn until_tick(&mut self, tick: u64) {
        self.until(|rig| rig.host.tick() >= tick);
    }

    /// Plays to the end, checks that every client got there in the same state, and gives its hash.
    #[track_caller]
    pub fn finish(&mut self) -> u64 {
        self.until(|rig| rig.host.is_finished() && rig.stations.iter().all(|station| station.client.is_finished()));
        let hash = self.stations[0].client.world().unwrap().hash();
        for station in &self.stations {
            assert_eq!(station.events.last(), Some(&ClientEvent::Finished), "{:?}", station.errors);
            assert_eq!(
                station.client.world().map(|world| (world.tick(), world.hash())),
                Some((self.host.tick(), hash))
            );
            assert!(station.errors.is_empty());
        }
        hash
    }

    pub fn count(&self, is_wanted: impl Fn(&HostEvent<R::Event>) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(event)).count()
    }
}
