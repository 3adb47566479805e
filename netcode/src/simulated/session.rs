//! A dedicated host and a client for each player, joined by links and run on a virtual clock.

use std::time::Duration;

use lockjoint_sim::{ObjectId, Rng, World};

use super::link::{Conditions, Link};
use super::report::{ClientReport, Report};
use crate::bytes::encode;
use crate::client::{Client, ClientEvent, ClientSettings, Fault};
use crate::error::{Error, Reason, valid};
use crate::game::{Game, View};
use crate::host::{Host, HostEvent, HostSettings};
use crate::log::{Desync, hash_bytes};
use crate::player::PlayerId;
use crate::replay::Recording;
use crate::wire::PeerId;

/// A shade under a whole number of frames, so that rounding never leaves a host's frame without its tick.
const COUNTDOWN: Duration = Duration::from_micros(999_990);

/// What to simulate.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plan {
    players: u8,
    ticks: u64,
    link: Conditions,
    seed: u64,
    clients: ClientSettings,
}

impl Plan {
    /// A session of 1 to 64 players that lasts `ticks`, over perfect links.
    pub fn new(players: u8, ticks: u64) -> Self {
        Self { players, ticks, link: Conditions::new(), seed: 0, clients: ClientSettings::new() }
    }

    /// The link between the host and each player.
    pub fn link(self, link: Conditions) -> Self {
        Self { link, ..self }
    }

    /// Decides the links' chances and the machines' clocks. 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The settings of every client.
    pub fn clients(self, clients: ClientSettings) -> Self {
        Self { clients, ..self }
    }
}

/// A client and its way to the host.
struct Machine<G: Game> {
    player: PlayerId,
    client: Client<G>,
    up: Link,
    down: Link,
    /// How long after the host's frame its own comes.
    phase: Duration,
    /// What its clock reads when the host's reads 0.
    epoch: Duration,
    events: Vec<ClientEvent<G::Event>>,
    disconnected: Option<Reason>,
}

/// A whole session in one process. Every machine draws one frame a tick, out of step with the others, and looks at the
/// network only then.
pub struct Session<G: Game> {
    host: Host<G>,
    host_events: Vec<HostEvent<G::Event>>,
    machines: Vec<Machine<G>>,
    tick_rate: u32,
    frames: u64,
    ticks: std::ops::Range<u64>,
    desyncs: Vec<Desync>,
}

impl<G: Game> Session<G> {
    /// A session that is about to connect. Its id follows from the arguments, so that a repeated run gives the same
    /// replays.
    pub fn new(mut world: World, game: G, config: G::Config, plan: Plan) -> Result<Self, Error> {
        let Plan { players, ticks, link, seed, clients } = plan;
        let (tick_rate, first_tick) = (world.settings().tick_rate, world.tick());
        let identity = encode(&(G::ID, world.hash(), &game, &config, players, ticks, link.words(), seed));
        world.set_simd(clients.simd);
        let host = Host::new(
            world,
            game,
            config,
            HostSettings::new(players).countdown(COUNTDOWN).ticks(ticks).session(hash_bytes(&identity)),
        )?;

        let mut rng = Rng::new(seed);
        let machine = |player| {
            Ok(Machine {
                player,
                client: Client::new(clients.clone().seat(player))?,
                up: Link::new(link, rng.next_u64()),
                down: Link::new(link, rng.next_u64()),
                phase: Duration::from_micros(rng.below((1_000_000 / tick_rate).into())),
                epoch: Duration::from_micros(rng.below(1 << 40)),
                events: Vec::new(),
                disconnected: None,
            })
        };
        let machines = (0..players).map(PlayerId::new).map(machine).collect::<Result<_, Error>>()?;
        let ticks = first_tick..first_tick + ticks;
        Ok(Self { host, host_events: Vec::new(), machines, tick_rate, frames: 0, ticks, desyncs: Vec::new() })
    }

    fn machine(&mut self, player: PlayerId) -> Result<&mut Machine<G>, Error> {
        self.machines.get_mut(usize::from(player.index())).ok_or(Error::Invalid("the session has no such player"))
    }

    /// Records on one player's machine.
    pub fn record(&mut self, player: PlayerId, recording: Recording) -> Result<(), Error> {
        Ok(self.machine(player)?.client.record(recording)?)
    }

    /// Adds one least bit to the object's `velocity.x` after the game's own edits at `tick`, on this player's machine
    /// alone. Its replay holds that as an edit. Call this before the player has predicted that tick.
    pub fn plant_fault(&mut self, player: PlayerId, tick: u64, object: ObjectId) -> Result<(), Error> {
        valid(self.ticks.contains(&tick), "the fault's tick is outside the session")?;
        self.machine(player)?.client.faults().push(Fault { tick, object, planted: false });
        Ok(())
    }

    /// Changes one player's link from now on: `up` to the host, and `down` from it.
    pub fn set_link(&mut self, player: PlayerId, up: Conditions, down: Conditions) -> Result<(), Error> {
        let machine = self.machine(player)?;
        machine.up.set_conditions(up);
        machine.down.set_conditions(down);
        Ok(())
    }

    /// Runs one frame on every machine, with `bot` choosing the inputs. Says whether there is more to do.
    pub fn advance(&mut self, bot: impl FnMut(&View<'_, G>) -> G::Input) -> bool {
        self.advance_with(bot, Host::handle_time)
    }

    /// Like [`advance`](Self::advance), with `handle_time` called in place of [`Host::handle_time`], so that the host
    /// can run scripts or queue edits after each tick.
    pub fn advance_with(
        &mut self,
        mut bot: impl FnMut(&View<'_, G>) -> G::Input,
        handle_time: impl FnOnce(&mut Host<G>, Duration),
    ) -> bool {
        let now = Duration::from_micros(self.frames * 1_000_000 / u64::from(self.tick_rate));
        self.frames += 1;
        self.run_host(now, handle_time);
        for machine in &mut self.machines {
            machine.run(now + machine.phase, &mut bot);
        }
        // A lobby that has lost a player would wait for ever.
        if self.machines.iter().any(|machine| machine.disconnected.is_some()) {
            let present = self.machines.iter().filter(|machine| !machine.client.is_finished());
            if present.map(|machine| machine.player).eq(self.host.players()) {
                self.host.start();
            }
        }
        !(self.host.is_finished() && self.machines.iter().all(|machine| machine.client.is_finished()))
    }

    fn run_host(&mut self, now: Duration, handle_time: impl FnOnce(&mut Host<G>, Duration)) {
        for (machine, peer) in self.machines.iter_mut().zip((0..).map(PeerId)) {
            while let Some(packet) = machine.up.poll(now) {
                // A datagram that outlives its connection is refused, as it should be.
                let _ = self.host.handle_packet(now, peer, packet.channel, &packet.bytes);
            }
        }
        handle_time(&mut self.host, now);
        while let Some((PeerId(index), packet)) = self.host.poll_packet() {
            self.machines[index as usize].down.send(now, packet);
        }
        self.host_events.clear();
        while let Some(event) = self.host.poll_event() {
            if let HostEvent::Desync(desync) = event {
                self.desyncs.push(desync);
            }
            self.host_events.push(event);
        }
    }

    /// Advances to the end, and finishes.
    pub fn run(mut self, mut bot: impl FnMut(&View<'_, G>) -> G::Input) -> Result<Report, Error> {
        while self.advance(&mut bot) {}
        self.finish()
    }

    /// Finishes every recording, and reports how things stand.
    pub fn finish(mut self) -> Result<Report, Error> {
        let hosts_recording = self.host.finish_recording();
        let clients = Vec::from_iter(self.machines.into_iter().map(Machine::finish));
        hosts_recording?;
        let clients = clients.into_iter().collect::<Result<_, _>>()?;
        Ok(Report { tick: self.host.tick(), hash: self.host.world().hash(), desyncs: self.desyncs, clients })
    }

    /// The host.
    pub fn host(&self) -> &Host<G> {
        &self.host
    }

    /// The host, to queue edits or record.
    pub fn host_mut(&mut self) -> &mut Host<G> {
        &mut self.host
    }

    /// What happened on the host in the last frame.
    pub fn host_events(&self) -> &[HostEvent<G::Event>] {
        &self.host_events
    }

    /// One player's client. Panics if the plan has no such player.
    pub fn client(&self, player: PlayerId) -> &Client<G> {
        &self.machines[usize::from(player.index())].client
    }

    /// One player's client, to send commands or leave. Panics if the plan has no such player.
    pub fn client_mut(&mut self, player: PlayerId) -> &mut Client<G> {
        &mut self.machines[usize::from(player.index())].client
    }

    /// What happened on one client in the last frame. Panics if the plan has no such player.
    pub fn client_events(&self, player: PlayerId) -> &[ClientEvent<G::Event>] {
        &self.machines[usize::from(player.index())].events
    }
}

impl<G: Game> Machine<G> {
    fn run(&mut self, now: Duration, bot: impl FnMut(&View<'_, G>) -> G::Input) {
        while let Some(packet) = self.down.poll(now) {
            // A datagram that overtakes the handshake is refused, as it should be.
            let _ = self.client.handle_packet(self.epoch + now, packet.channel, &packet.bytes);
        }
        self.client.handle_time(self.epoch + now, bot);
        while let Some(packet) = self.client.poll_packet() {
            self.up.send(now, packet);
        }
        self.events.clear();
        while let Some(event) = self.client.poll_event() {
            if let ClientEvent::Disconnected(reason) = &event {
                self.disconnected = Some(reason.clone());
            }
            self.events.push(event);
        }
    }

    fn finish(mut self) -> Result<ClientReport, Error> {
        self.client.finish_recording()?;
        let (tick, hash) = self.client.confirmed_world().map_or((0, 0), |world| (world.tick(), world.hash()));
        Ok(ClientReport {
            player: self.player,
            tick,
            hash,
            statistics: self.client.statistics(),
            disconnected: self.disconnected,
            fault_planted: self.client.faults().iter().any(|fault| fault.planted),
        })
    }
}
