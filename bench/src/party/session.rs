//! The party game in a rollback session, on a virtual clock, with one client's work timed by the wall clock.
//!
//! The other seven players share a second client on a link of the same kind. The host sends the timed client what it would
//! send with seven clients, and the run takes a quarter of the time.

use std::error::Error;
use std::time::{Duration, Instant};

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Client, ClientSettings, Host, HostEvent, HostSettings, PeerId, Statistics};
use lockjoint_sim::World;

use super::game::{Bot, PLAYERS, Party, yard};

/// Twenty seconds.
pub const TICKS: u64 = 1200;
const ROUND_TRIP: Duration = Duration::from_millis(150);
const JITTER: Duration = Duration::from_millis(10);
const LOSS_PERCENT: f64 = 1.0;

pub struct Played {
    /// The timed client's work in each frame, from when it chose its first input until the host finished.
    pub frames: Vec<Duration>,
    pub statistics: Statistics,
    /// The host's, at the end.
    pub world: World,
}

struct Machine {
    client: Client<Party>,
    up: Link,
    down: Link,
    is_playing: bool,
}

impl Machine {
    fn new(players: u8) -> Result<Self, Box<dyn Error>> {
        let conditions = Conditions::new().round_trip(ROUND_TRIP).jitter(JITTER).loss_percent(LOSS_PERCENT);
        let [up, down] = [0, 1].map(|way| Link::new(conditions, 2 * u64::from(players) + way));
        Ok(Self { client: Client::new(ClientSettings::new().players(players))?, up, down, is_playing: false })
    }

    /// All that a game's loop asks of its client in one frame.
    fn frame(&mut self, now: Duration, bots: &mut [Bot]) {
        while let Some(packet) = self.down.poll(now) {
            // A datagram that overtakes the handshake is refused, as it should be.
            let _ = self.client.handle_packet(now, packet.channel, &packet.bytes);
        }
        self.client.handle_time(now, |view| {
            self.is_playing = true;
            bots[usize::from(view.player.index())].input(view)
        });
        while let Some(packet) = self.client.poll_packet() {
            self.up.send(now, packet);
        }
        while self.client.poll_event().is_some() {}
    }
}

/// Every machine has one frame for each tick, so all the work that a tick brings falls in one frame.
pub fn play(ticks: u64) -> Result<Played, Box<dyn Error>> {
    let world = yard();
    let tick_rate = u64::from(world.settings().tick_rate);
    let settings = HostSettings::new(PLAYERS).ticks(ticks).session(1).countdown(Duration::from_millis(990));
    let mut host = Host::new(world, Party::default(), (), settings)?;
    let mut machines = [Machine::new(1)?, Machine::new(PLAYERS - 1)?];
    let mut bots = Vec::from_iter((0..PLAYERS.into()).map(Bot::new));
    let mut frames = Vec::new();
    // Connecting and the countdown take under two seconds.
    for frame in 0..ticks + 10 * tick_rate {
        let now = Duration::from_micros(frame * 1_000_000 / tick_rate);
        for (machine, peer) in machines.iter_mut().zip((0..).map(PeerId)) {
            while let Some(packet) = machine.up.poll(now) {
                let _ = host.handle_packet(now, peer, packet.channel, &packet.bytes);
            }
        }
        host.handle_time(now);
        while let Some((PeerId(peer), packet)) = host.poll_packet() {
            machines[peer as usize].down.send(now, packet);
        }
        while let Some(event) = host.poll_event() {
            if matches!(event, HostEvent::Desync { .. }) {
                return Err("the party's machines disagree".into());
            }
        }
        let [timed, others] = &mut machines;
        if host.tick() == ticks && host.players().count() == usize::from(PLAYERS) {
            return Ok(Played { frames, statistics: timed.client.statistics(), world: host.world().clone() });
        }
        others.frame(now, &mut bots);
        let started = Instant::now();
        timed.frame(now, &mut bots);
        frames.extend(timed.is_playing.then_some(started.elapsed()));
    }
    Err("the party did not reach its end with every player".into())
}
