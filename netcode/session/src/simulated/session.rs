//! A dedicated host and a client for each player, joined by links and run on a virtual clock.

use std::fmt;
use std::time::Duration;

use lockjoint_recording::Recording;
use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::{Desync, hash_bytes};
use lockjoint_rules::{Game, PlayerId, View, storable};
use lockjoint_sim::{ObjectId, Rng, World};

use super::link::Conditions;
use super::machine::Machine;
use super::plan::Plan;
use super::report::Report;
use crate::client::{Client, ClientEvent};
use crate::desync::Repair;
use crate::error::{Error, valid};
use crate::host::{Host, HostEvent, HostSettings};

/// A shade under a whole number of frames, so that rounding never leaves a host's frame without its tick.
const COUNTDOWN: Duration = Duration::from_micros(999_990);

/// A whole session in one process. By default every machine draws one frame a tick, out of step with the others. It looks at
/// the network only then.
pub struct Session<G: Game> {
    host: Host<G>,
    host_events: Vec<HostEvent<G::Event>>,
    machines: Vec<Machine<G>>,
    tick_rate: u32,
    frames: u64,
    ticks: std::ops::Range<u64>,
    desyncs: Vec<Desync>,
    repairs: Vec<Repair>,
}

impl<G: Game> Session<G> {
    /// A session that is about to connect. Its id follows from the arguments, so that a repeated run gives the same
    /// replays.
    ///
    /// # Errors
    ///
    /// The plan or its client settings are out of range, or [`Host::new`] refuses the game.
    pub fn new(mut world: World, game: G, config: G::Config, mut plan: Plan) -> Result<Self, Error> {
        let Plan { players, ticks, link, seed, ref joins, ref outages, .. } = plan;
        let (tick_rate, span) = (world.settings().tick_rate, world.tick()..world.tick().saturating_add(ticks));
        plan.check(&span)?;
        storable::write_start(&game, &config)?;
        let mut identity =
            encode(&(G::ID, world.hash(), &game, &config, players, ticks, link.words(), seed, joins, outages));
        if !plan.changes.is_empty() || !plan.frame_rates.is_empty() || plan.waits {
            identity.extend(encode(&(&plan.changes, &plan.frame_rates, plan.waits)));
        }
        let cut_off = outages.iter().fold(0_u64, |sum, (_, ticks)| sum.saturating_add(ticks.end - ticks.start));
        let window = plan.clients.reconnect_window.saturating_add(Duration::from_secs(cut_off) / tick_rate);
        let settings = HostSettings::new(players - joins.len() as u8).seats(players).reconnect_window(window);
        let settings =
            settings.wait_for_inputs(plan.waits).countdown(COUNTDOWN).ticks(ticks).session(hash_bytes(&identity));
        plan.clients.reconnect_window = window;
        world.set_simd(plan.clients.simd);
        let host = Host::new(world, game, config, settings)?;

        let mut rng = Rng::new(seed);
        let machines = (0..players).map(|index| Machine::new(PlayerId::new(index), &plan, tick_rate, &mut rng));
        Ok(Self {
            host,
            host_events: Vec::new(),
            machines: machines.collect::<Result<_, _>>()?,
            tick_rate,
            frames: 0,
            ticks: span,
            desyncs: Vec::new(),
            repairs: Vec::new(),
        })
    }

    fn machine(&mut self, player: PlayerId) -> Result<&mut Machine<G>, Error> {
        self.machines.get_mut(usize::from(player.index())).ok_or(Error::Invalid("the session has no such player"))
    }

    /// Records on one player's machine.
    ///
    /// # Errors
    ///
    /// The plan has no such player, or [`Client::record`] fails.
    pub fn record(&mut self, player: PlayerId, recording: Recording) -> Result<(), Error> {
        Ok(self.machine(player)?.client.record(recording)?)
    }

    /// Adds one least bit to the object's `velocity.x` after the game's own edits at `tick`, on this player's machine
    /// alone. Its replay holds that as an edit. Call this before the player has predicted that tick.
    ///
    /// # Errors
    ///
    /// The plan has no such player, or the tick is outside the session.
    pub fn plant_fault(&mut self, player: PlayerId, tick: u64, object: ObjectId) -> Result<(), Error> {
        valid(self.ticks.contains(&tick), "the fault's tick is outside the session")?;
        self.machine(player)?.faults.add(tick, object);
        Ok(())
    }

    /// Changes one player's link from now on: `up` to the host, and `down` from it.
    ///
    /// # Errors
    ///
    /// The plan has no such player.
    pub fn set_link(&mut self, player: PlayerId, up: Conditions, down: Conditions) -> Result<(), Error> {
        self.machine(player)?.set_link([up, down]);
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
        self.frame(handle_time, |machines, now| {
            machines.iter_mut().for_each(|machine| machine.run(now.clone(), &mut bot))
        })
    }

    /// Like [`advance_with`](Self::advance_with), with the clients shared among the threads of the current `rayon` pool.
    /// The result is the same, as long as what `bot` does for one player does not depend on what it has done for another.
    #[cfg(feature = "parallel")]
    pub fn advance_in_parallel(
        &mut self,
        bot: impl Fn(&View<'_, G>) -> G::Input + Sync,
        handle_time: impl FnOnce(&mut Host<G>, Duration),
    ) -> bool {
        use rayon::prelude::*;
        self.frame(handle_time, |machines, now| {
            machines.par_iter_mut().for_each(|machine| machine.run(now.clone(), &bot))
        })
    }

    fn frame(
        &mut self,
        handle_time: impl FnOnce(&mut Host<G>, Duration),
        run_clients: impl FnOnce(&mut [Machine<G>], std::ops::Range<Duration>),
    ) -> bool {
        let [now, next] =
            [0, 1].map(|ahead| Duration::from_micros((self.frames + ahead) * 1_000_000 / u64::from(self.tick_rate)));
        self.frames += 1;
        self.run_host(now, handle_time);
        for machine in &mut self.machines {
            if self.host.is_finished() {
                machine.reach(u64::MAX);
            } else if self.host.tick() > self.ticks.start {
                machine.reach(self.host.tick());
                machine.change(self.host.tick(), self.host.peer_of(machine.player).is_none());
            }
        }
        run_clients(&mut self.machines, now..next);
        // A lobby that has lost a player would wait for ever.
        if self.machines.iter().any(|machine| machine.disconnected.is_some()) {
            let present =
                self.machines.iter().filter(|machine| machine.joins_at.is_none() && !machine.client.is_finished());
            if present.map(|machine| machine.player).eq(self.host.players()) {
                self.host.start();
            }
        }
        !(self.host.is_finished() && self.machines.iter().all(|machine| machine.client.is_finished()))
    }

    fn run_host(&mut self, now: Duration, handle_time: impl FnOnce(&mut Host<G>, Duration)) {
        for machine in &mut self.machines {
            while let Some(packet) = machine.up.poll(now) {
                // A datagram that is damaged, or outlives its connection, is refused, as it should be.
                let _ = self.host.handle_packet(now, machine.peer, packet.channel, &packet.bytes);
            }
        }
        handle_time(&mut self.host, now);
        while let Some((peer, packet)) = self.host.poll_packet() {
            if let Some(machine) = self.machines.iter_mut().find(|machine| machine.peer == peer) {
                machine.down.send(now, packet);
            }
        }
        self.host_events.clear();
        while let Some(event) = self.host.poll_event() {
            match &event {
                HostEvent::Desync { desync, .. } => self.desyncs.push(*desync),
                HostEvent::Repaired { repair, .. } => self.repairs.push(repair.clone()),
                _ => {}
            }
            self.host_events.push(event);
        }
    }

    /// Advances to the end, and finishes.
    ///
    /// # Errors
    ///
    /// As [`finish`](Self::finish).
    pub fn run(mut self, mut bot: impl FnMut(&View<'_, G>) -> G::Input) -> Result<Report, Error> {
        while self.advance(&mut bot) {}
        self.finish()
    }

    /// Finishes every recording, and reports how things stand.
    ///
    /// # Errors
    ///
    /// A recording failed. A desync is not an error: the report holds it.
    pub fn finish(mut self) -> Result<Report, Error> {
        let hosts_recording = self.host.finish_recording();
        let clients = Vec::from_iter(self.machines.into_iter().map(Machine::finish));
        hosts_recording?;
        let clients = clients.into_iter().collect::<Result<_, _>>()?;
        let (tick, hash) = (self.host.tick(), self.host.world().hash());
        Ok(Report { tick, hash, desyncs: self.desyncs, repairs: self.repairs, clients })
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

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("host", &self.host).field("ticks", &self.ticks).finish_non_exhaustive()
    }
}
