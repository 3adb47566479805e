//! Hosts that are reached through a server. On loopback every punch succeeds; `routers` has those that do not.

use std::time::Duration;

use lockjoint_netcode::quic::{Endpoint, Invite, Key, Listener, Player, QuicError, ServerKey};
use lockjoint_netcode::{ClientEvent, ClientSettings, Host, HostSettings};
use lockjoint_sim::World;

use crate::games::{LAMP, Noise, Yard, bot, yard};
use crate::rig::{client, large_world};

const FRAME: Duration = Duration::from_micros(16_667);

pub struct Machine {
    pub player: Player<Yard>,
    pub home: usize,
    pub events: Vec<ClientEvent<Noise>>,
    pub errors: Vec<QuicError>,
    /// The most frames in a row in which it confirmed no tick, and how many it is at.
    pub longest_wait: u32,
    wait: (u32, Option<u64>),
}

/// A server, and players' machines. The first hosts.
pub struct Party {
    pub server: Option<Endpoint>,
    pub key: ServerKey,
    pub machines: Vec<Machine>,
    now: Duration,
    /// Moves this thread to a home's network.
    enter: Box<dyn Fn(usize)>,
}

impl Party {
    pub fn new(mut server: Endpoint, enter: impl Fn(usize) + 'static) -> Self {
        let key = server.forward(8).to_string().parse().unwrap();
        Self { server: Some(server), key, machines: Vec::new(), now: Duration::ZERO, enter: Box::new(enter) }
    }

    fn on_loopback() -> Self {
        Self::new(Endpoint::bind("127.0.0.1:0", &Key::from_bytes([1; 32])).unwrap(), drop)
    }

    pub fn host(&mut self, world: World) {
        (self.enter)(0);
        let host = Host::new(world, Yard::default(), LAMP, HostSettings::new(1).seats(8)).unwrap();
        self.add(0, Player::hosting(Listener::via(&self.key).unwrap(), host, client(ClientSettings::new())));
        self.frames(20);
    }

    pub fn invite(&self) -> Invite {
        self.machines.iter().find_map(|machine| machine.player.invite()).unwrap().to_string().parse().unwrap()
    }

    pub fn dial(&mut self, home: usize, invite: &Invite) {
        (self.enter)(home);
        self.add(home, Player::join(invite, client(ClientSettings::new())).unwrap());
    }

    pub fn join(&mut self, home: usize) {
        self.dial(home, &self.invite());
        self.until(|party| party.last().events.contains(&ClientEvent::Started));
    }

    fn add(&mut self, home: usize, player: Player<Yard>) {
        self.machines.push(Machine {
            player,
            home,
            events: Vec::new(),
            errors: Vec::new(),
            longest_wait: 0,
            wait: (0, None),
        });
    }

    pub fn last(&self) -> &Machine {
        self.machines.last().unwrap()
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME;
            for Machine { player, home, events, errors, longest_wait, wait } in &mut self.machines {
                (self.enter)(*home);
                errors.extend(player.update(self.now, bot).err());
                let all = std::iter::from_fn(|| player.client_mut().poll_event());
                events.extend(all.filter(|event| !matches!(event, ClientEvent::Game(_))));
                let tick = player.client().confirmed_world().map(|world| world.tick());
                *wait = (if tick == wait.1 { wait.0 + 1 } else { 0 }, tick);
                *longest_wait = wait.0.max(*longest_wait);
            }
            if let Some(server) = &mut self.server {
                server.receive(self.now);
                server.send(self.now);
            }
        }
    }

    /// Gives the number of frames that it took.
    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        let frames = (0..3000).find(|_| {
            self.frames(1);
            done(self)
        });
        frames
            .unwrap_or_else(|| panic!("{:?}", Vec::from_iter(self.machines.iter().map(|it| (&it.events, &it.errors)))))
    }

    /// What the server passes on in two seconds, and the longest that the last machine waits in them.
    pub fn watch(&mut self) -> (u64, u32) {
        let forwarded = |party: &Self| party.server.as_ref().map_or(0, |server| server.counts().forwarded_bytes);
        let before = forwarded(self);
        self.machines.iter_mut().for_each(|machine| machine.longest_wait = 0);
        self.frames(120);
        (forwarded(self) - before, self.last().longest_wait)
    }

    /// The first machine goes, and another takes over.
    pub fn lose_host(&mut self) {
        (self.enter)(self.machines[0].home);
        self.machines.remove(0);
        let frames =
            self.until(|party| party.machines.iter().all(|machine| machine.events.contains(&ClientEvent::Reconnected)));
        // Nobody had to wait for a timeout.
        assert!(frames < 120, "{frames}");
        println!("a takeover in {frames} frames");
        self.machines.iter_mut().for_each(|machine| machine.events.clear());
    }

    /// Ends the session, and checks that all got there in one state.
    #[track_caller]
    pub fn finish(&mut self) {
        self.frames(60);
        self.machines.iter_mut().find_map(|machine| machine.player.host_mut()).unwrap().finish();
        self.until(|party| party.machines.iter().all(|machine| machine.player.client().is_finished()));
        let hash = |machine: &Machine| machine.player.client().world().map(World::hash);
        for machine in &self.machines {
            assert_eq!((machine.events.last(), hash(machine)), (Some(&ClientEvent::Finished), hash(self.last())));
            assert!(
                machine.errors.is_empty() && !machine.events.contains(&ClientEvent::Interrupted),
                "{:?}",
                machine.errors
            );
        }
    }

    fn sessions(&self) -> usize {
        self.server.as_ref().unwrap().counts().forwarded_sessions
    }
}

#[test]
fn play_starts_through_the_server_and_then_spares_it() {
    let mut party = Party::on_loopback();
    party.host(large_world());
    party.dial(1, &party.invite());
    party.frames(1);
    assert!(party.last().player.is_forwarded());
    party.until(|party| party.last().events.contains(&ClientEvent::Started));
    party.frames(120);
    assert_eq!((party.last().player.is_forwarded(), party.watch().0), (false, 0));
    party.finish();
}

#[test]
fn a_direct_path_outlives_the_server_and_the_invite_works_again_when_that_is_back() {
    let mut party = Party::on_loopback();
    party.host(yard());
    party.join(1);
    party.frames(120);
    let address = party.server.take().unwrap().local_address();
    assert!((0..10).all(|_| party.watch().1 <= 1));

    party.server = Some(Endpoint::bind(address, &Key::from_bytes([1; 32])).unwrap());
    assert_eq!(party.server.as_mut().unwrap().forward(8), party.key);
    party.until(|party| party.sessions() == 1);
    party.join(2);
    party.finish();
}

#[test]
fn the_session_moves_to_a_player_who_has_no_key_and_a_newcomer_finds_it_there() {
    let mut party = Party::on_loopback();
    party.host(yard());
    let first = party.invite();
    (1..3).for_each(|home| party.join(home));
    party.frames(120);
    party.lose_host();
    party.join(3);
    assert!(party.invite() != first && party.sessions() == 1);

    party.dial(4, &first);
    party.until(|party| party.last().player.client().is_finished());
    assert!(matches!(party.machines.pop().unwrap().errors[..], [QuicError::NotAtServer]));
    party.finish();
    party.machines.clear();
    party.until(|party| party.server.as_ref().unwrap().poll_timeout().is_none());
    assert_eq!((party.sessions(), party.server.unwrap().counts().connections), (0, 0));
}

#[test]
fn a_host_is_told_why_a_server_will_not_have_it() {
    let mut party = Party::on_loopback();
    let stranger = Endpoint::bind("127.0.0.1:0", &Key::from_bytes([2; 32])).unwrap().forward(1);
    party.server.as_mut().unwrap().forward(1);
    party.host(yard());
    party.host(yard());
    party.key = stranger.with_address(party.key.address()).unwrap();
    party.host(yard());
    let errors = Vec::from_iter(party.machines.iter().map(|machine| machine.errors.first()));
    assert!(matches!(errors[..], [None, Some(QuicError::ServerFull), Some(QuicError::WrongServer)]), "{errors:?}");
}

#[test]
fn a_host_that_falls_silent_is_forgotten_after_its_grace_and_comes_back_by_itself() {
    let mut party = Party::on_loopback();
    party.host(yard());
    let frozen = party.machines.pop().unwrap();
    let frames = party.until(|party| party.sessions() == 0);
    assert!((44 * 60..46 * 60).contains(&frames), "{frames}");
    party.machines.push(frozen);
    party.until(|party| party.sessions() == 1);
    assert!(party.machines[0].errors.is_empty());
}
