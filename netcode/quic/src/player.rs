//! All that a player's machine runs: its client, and a host whenever the session's is here.

use std::fmt;
use std::time::Duration;

use lockjoint_rules::{Playable, View};
use lockjoint_session::{Client, Destination, Host};

use super::dial::Target;
use super::{Connection, Invite, Listener, QuicError, ServerKey, udp};

/// One player's machine in a session that outlives its host. When the player who hosts quits or is lost, one of the
/// others takes over, and the rest follow it.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use lockjoint_netcode::quic::{Listener, Player};
/// use lockjoint_netcode::{Client, ClientSettings, Host, HostSettings};
/// # use lockjoint_netcode::{Game, Tick};
/// # use lockjoint_sim::World;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct MyGame;
/// # impl Game for MyGame {
/// #     const ID: &'static str = "my-game";
/// #     type Input = bool;
/// #     type Command = ();
/// #     type Config = ();
/// #     type Event = ();
/// #     fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
/// # }
///
/// let listener = Listener::bind("127.0.0.1:0")?;
/// let invite = listener.invite().clone();
/// let host = Host::new(World::new(), MyGame, (), HostSettings::new(2).ticks(10))?;
/// let mut ann = Player::hosting(listener, host, Client::new(ClientSettings::new())?);
/// let mut bob = Player::<MyGame>::join(&invite, Client::new(ClientSettings::new())?)?;
///
/// let started = Instant::now();
/// while !bob.client().is_finished() {
///     ann.update(started.elapsed(), |_view| true)?;
///     bob.update(started.elapsed(), |_view| false)?;
///     std::thread::sleep(Duration::from_millis(4));
/// }
/// assert_eq!(bob.client().world().map(World::tick), Some(10));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Player<G: Playable + ?Sized> {
    client: Client<G>,
    connection: Connection,
    /// Where the others reach this machine. `None` if it does not stand by.
    listener: Option<Listener>,
    hosted: Option<Hosted<G>>,
    /// The client's count of redirections when this machine last became the host, or tried to.
    turn: u64,
}

struct Hosted<G: Playable + ?Sized> {
    host: Host<G>,
    /// What the client calls it.
    destination: Destination,
}

impl<G: Playable + ?Sized> Player<G> {
    /// Runs a new `host` behind `listener`, and plays in its session with a new `client`.
    pub fn hosting(listener: Listener, host: Host<G>, client: Client<G>) -> Self {
        let hosted = Some(Hosted { host, destination: Destination::Host });
        Self { client, connection: Connection::local(), listener: Some(listener), hosted, turn: 0 }
    }

    /// Joins with a new `client`, and stands by to take over.
    ///
    /// For that it opens a free port: on loopback if the host is there, and else on every network. The others are told
    /// the address from which this machine reaches the host. If the host is behind a server, this machine stands by
    /// behind the same one. It blocks only if the invite holds a name to look up.
    ///
    /// # Errors
    ///
    /// As [`Connection::open`] and [`Listener::bind`].
    pub fn join(invite: &Invite, client: Client<G>) -> Result<Self, QuicError> {
        let target = Target::look_up(invite)?;
        if let Some(server) = target.server() {
            return Self::joining(target, client, Some(Listener::via(&ServerKey(server))?));
        }
        let mut listener = Listener::bind(udp::facing(target.address()))?;
        if let Some(own) = udp::source_toward(target.address()) {
            listener.advertise(&own.to_string())?;
        }
        Self::joining(target, client, Some(listener))
    }

    /// As [`join`](Self::join), but it stands by behind this listener, such as one on a port that a router forwards. With
    /// `None` it never hosts, and still follows whoever does.
    ///
    /// # Errors
    ///
    /// As [`Connection::open`], or the listener [advertises](Listener::advertise) a name that cannot be looked up.
    pub fn join_with(invite: &Invite, client: Client<G>, standby: Option<Listener>) -> Result<Self, QuicError> {
        Self::joining(Target::look_up(invite)?, client, standby)
    }

    fn joining(target: Target, mut client: Client<G>, listener: Option<Listener>) -> Result<Self, QuicError> {
        let address = listener.as_ref().map(Listener::standby_address).transpose()?;
        client.set_standby(address.as_deref()).expect("an invite to an IP address is under 300 bytes");
        Ok(Self { client, connection: Connection::to(target)?, listener, hosted: None, turn: 0 })
    }

    /// The machine's whole frame. It calls `input` as [`Client::handle_time`] does, and never blocks. Call it every
    /// frame, with the time since any fixed moment, and then drain the client's events. A host's events can be drained
    /// too, and are dropped at the next call if they are not.
    ///
    /// # Errors
    ///
    /// As [`Connection::update`]. A host's server may also [refuse it](Listener::poll_refusal), which ends nothing.
    pub fn update(&mut self, now: Duration, input: impl FnMut(&View<'_, G>) -> G::Input) -> Result<(), QuicError> {
        self.hosted.take_if(|hosted| hosted.host.is_finished() && self.client.redirections() != self.turn);
        if let (Some(listener), Some(Hosted { host, .. })) = (&mut self.listener, &mut self.hosted) {
            while host.poll_event().is_some() {}
            listener.receive(now, host);
            host.handle_time(now);
        }
        self.exchange(now);
        let outcome = self.connection.update(now, &mut self.client, input);
        self.take_over();
        self.exchange(now);
        match (&mut self.listener, &mut self.hosted) {
            (Some(listener), Some(Hosted { host, .. })) => listener.send(now, host),
            (Some(listener), None) => listener.stand_by(now),
            (None, _) => {}
        }
        let refusal = self.listener.as_mut().filter(|_| self.hosted.is_some()).and_then(Listener::poll_refusal);
        outcome.and(refusal.map_or(Ok(()), Err))
    }

    fn exchange(&mut self, now: Duration) {
        if let Some(hosted) = self.hosted.as_mut().filter(|hosted| hosted.destination == *self.client.destination()) {
            hosted.host.exchange(now, &mut self.client);
        }
    }

    fn take_over(&mut self) {
        let is_turn = *self.client.destination() == Destination::Own && self.client.redirections() != self.turn;
        if is_turn && self.hosted.is_none() && self.listener.is_some() {
            self.turn = self.client.redirections();
            // A client that is unfit to host goes on to the next successor by itself.
            self.hosted = self.client.take_over().ok().map(|host| Hosted { host, destination: Destination::Own });
        }
    }

    /// The client, which stays the same whoever hosts.
    pub fn client(&self) -> &Client<G> {
        &self.client
    }

    /// The client, for its events and commands.
    pub fn client_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }

    /// The host, while this machine runs one. A successor's is there from when it starts to gather the others, and goes
    /// again if too few come.
    pub fn host(&self) -> Option<&Host<G>> {
        self.hosted.as_ref().map(|hosted| &hosted.host)
    }

    /// The host, for its events and decisions, while this machine runs one.
    pub fn host_mut(&mut self) -> Option<&mut Host<G>> {
        self.hosted.as_mut().map(|hosted| &mut hosted.host)
    }

    /// As [`Connection::is_forwarded`].
    pub fn is_forwarded(&self) -> bool {
        self.connection.is_forwarded()
    }

    /// What a newcomer needs to join, while this machine runs a host. Each machine has its own.
    pub fn invite(&self) -> Option<&Invite> {
        self.hosted.as_ref().and(self.listener.as_ref()).map(Listener::invite)
    }

    /// Whether it runs a host that the invite [leads to by now](Listener::is_reachable).
    pub fn is_reachable(&self) -> bool {
        self.hosted.is_some() && self.listener.as_ref().is_some_and(Listener::is_reachable)
    }

    /// Leaves. A host hands the session over if anyone stands by, and else ends it. It blocks for up to 2 s while the
    /// others hear of it, and gives the client back, for its last events and its recording.
    pub fn close(mut self) -> Client<G> {
        let now = self.connection.time();
        if self.host_mut().is_some_and(Host::hand_over) {
            self.exchange(now);
        }
        self.client.leave();
        self.exchange(now);
        if let (Some(listener), Some(Hosted { mut host, .. })) = (self.listener, self.hosted) {
            listener.close(&mut host);
        }
        self.connection.close(&mut self.client);
        self.client
    }
}

impl<G: Playable + ?Sized> fmt::Debug for Player<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player").field("client", &self.client).field("host", &self.host()).finish_non_exhaustive()
    }
}
