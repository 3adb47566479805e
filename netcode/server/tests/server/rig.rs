//! A small game, and players who are run until something holds.

use std::thread;
use std::time::{Duration, Instant};

use lockjoint_netcode::quic::{Connection, Invite, Key, QuicError, RoomId};
use lockjoint_netcode::server::{Ending, Server, ServerEvent, ServerSettings};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Game, Host, HostSettings, Tick};
use lockjoint_sim::World;
use serde::{Deserialize, Serialize};

pub const PATIENCE: Duration = Duration::from_secs(90);

/// It adds up its inputs. Its commands only take room.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sum(pub u64);

impl Game for Sum {
    const ID: &'static str = "sum";
    type Input = u8;
    type Command = Vec<u8>;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        self.0 += tick.inputs().iter().map(|held| u64::from(held.input)).sum::<u64>();
    }
}

pub fn server(settings: ServerSettings) -> Server {
    Server::bind("127.0.0.1:0", &Key::generate().unwrap(), settings).unwrap()
}

pub fn quick(players: u8) -> HostSettings {
    HostSettings::new(players).seats(8).countdown(Duration::from_millis(100))
}

pub fn simulating(settings: HostSettings) -> Host<Sum> {
    Host::new(World::new(), Sum(0), (), settings).unwrap()
}

pub struct Member {
    pub client: Client<Sum>,
    pub connection: Connection,
    pub last_event: Option<ClientEvent<()>>,
    pub error: Option<QuicError>,
    started: Instant,
}

impl Member {
    /// If it opens a relay, the sum starts here.
    pub fn join(invite: &Invite, sum: u64) -> Self {
        let client = Client::with_world(&World::new(), &Sum(sum), &(), ClientSettings::new()).unwrap();
        Self {
            client,
            connection: Connection::open(invite).unwrap(),
            last_event: None,
            error: None,
            started: Instant::now(),
        }
    }

    pub fn tick(&self) -> u64 {
        self.client.confirmed_world().map_or(0, |world| world.tick())
    }

    pub fn sum(&self) -> u64 {
        self.client.game().unwrap().0
    }

    pub fn has_finished(&self) -> bool {
        self.last_event == Some(ClientEvent::Finished)
    }
}

#[track_caller]
pub fn until(members: &mut [Member], mut done: impl FnMut(&mut [Member]) -> bool) {
    let began = Instant::now();
    while !done(members) {
        assert!(
            began.elapsed() < PATIENCE,
            "{:?}",
            Vec::from_iter(members.iter().map(|it| (&it.last_event, &it.error)))
        );
        for Member { client, connection, last_event, error, started } in &mut *members {
            *error = connection.update(started.elapsed(), client, |_| 1).err().or(error.take());
            *last_event = std::iter::from_fn(|| client.poll_event()).last().or(last_event.take());
        }
        thread::sleep(Duration::from_millis(4));
    }
}

#[track_caller]
pub fn play_out(members: &mut [Member]) {
    until(members, |members| members.iter().all(|member| member.client.is_finished()));
}

#[track_caller]
pub fn next_closed(server: &Server) -> (RoomId, Ending) {
    let Ok(Some(ServerEvent::RoomClosed(room, why))) = server.next_event(PATIENCE) else { panic!("no room closed") };
    (room, why)
}

#[track_caller]
pub fn metric(server: &Server, name: &str) -> f64 {
    let text = server.metrics().unwrap();
    text.lines().find_map(|line| line.strip_prefix(&format!("lockjoint_{name} "))).unwrap().parse().unwrap()
}
