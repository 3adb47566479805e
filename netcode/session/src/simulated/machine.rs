//! A simulated client and its way to the host.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use lockjoint_rules::{Game, MAX_PLAYERS, PlayerId, View, rules_of};
use lockjoint_sim::{Rng, Snapshot};

use super::faults::Faults;
use super::link::{Conditions, Link};
use super::plan::{Change, Plan};
use super::report::ClientReport;
use crate::client::{Client, ClientEvent, ClientSettings};
use crate::error::{Error, Reason};
use crate::wire::PeerId;

pub(super) struct Machine<G: Game> {
    pub player: PlayerId,
    pub client: Client<G>,
    pub faults: Faults,
    pub up: Link,
    pub down: Link,
    /// Of those two, outside an outage.
    conditions: [Conditions; 2],
    outages: Vec<Range<u64>>,
    is_cut_off: bool,
    /// The host's tick at which it is switched on, until it has been.
    pub joins_at: Option<u64>,
    /// How long after the host's frame its own comes.
    phase: Duration,
    /// What its clock reads when the host's reads 0.
    epoch: Duration,
    pub events: Vec<ClientEvent<G::Event>>,
    pub disconnected: Option<Reason>,
    /// Each client in this seat has another.
    pub peer: PeerId,
    /// Those that are still to come.
    changes: VecDeque<(u64, Change)>,
    settings: ClientSettings,
    /// Its own frame rate, and the frames that it has drawn at that.
    frames: Option<(u32, u64)>,
    /// Why an earlier client's recording failed.
    failure: Option<Error>,
}

impl<G: Game> Machine<G> {
    pub fn new(player: PlayerId, plan: &Plan, tick_rate: u32, rng: &mut Rng) -> Result<Self, Error> {
        let outages = plan.outages.iter().filter(|(whose, _)| *whose == player);
        let (faults, settings) = (Faults::default(), plan.clients.clone().players(1).seat(player));
        let changes = plan.changes.iter().filter(|(_, whose, _)| *whose == player);
        Ok(Self {
            player,
            client: Client::offering(faults.around(rules_of::<G>()), None, settings.clone())?,
            faults,
            up: Link::new(plan.link, rng.next_u64()),
            down: Link::new(plan.link, rng.next_u64()),
            conditions: [plan.link; 2],
            outages: outages.map(|(_, ticks)| ticks.clone()).collect(),
            is_cut_off: false,
            joins_at: plan.joins.get(&player).copied(),
            phase: Duration::from_micros(rng.below((1_000_000 / tick_rate).into())),
            epoch: Duration::from_micros(rng.below(1 << 40)),
            events: Vec::new(),
            disconnected: None,
            peer: PeerId(player.index().into()),
            changes: changes.map(|&(tick, _, change)| (tick, change)).collect(),
            settings,
            frames: plan.frame_rates.get(&player).map(|&rate| (rate, 0)),
            failure: None,
        })
    }

    pub fn set_link(&mut self, conditions: [Conditions; 2]) {
        self.conditions = conditions;
        for (link, usual) in [&mut self.up, &mut self.down].into_iter().zip(conditions) {
            link.set_conditions(if self.is_cut_off { usual.loss_percent(100.0) } else { usual });
        }
    }

    /// Follows the plan, now that the host has started and is at `tick`.
    pub fn reach(&mut self, tick: u64) {
        self.joins_at.take_if(|joins_at| *joins_at <= tick);
        self.is_cut_off = self.outages.iter().any(|ticks| ticks.contains(&tick));
        self.set_link(self.conditions);
    }

    /// Leaves or refills the seat, if that is due. The host is at `tick`, and may have the seat `free`.
    pub fn change(&mut self, tick: u64, is_free: bool) {
        // A player's last commands keep a seat for a little longer.
        let was_early = self.disconnected == Some(Reason::NoSeat);
        match self
            .changes
            .pop_front_if(|(due, change)| *due <= tick && (*change == Change::Leave || is_free && !self.is_cut_off))
        {
            Some((_, Change::Leave)) => self.client.leave(),
            None if !was_early => {}
            _ => {
                let rules = self.faults.around(rules_of::<G>());
                let client =
                    Client::offering(rules, None, self.settings.clone()).expect("the first had these settings");
                let recorded = std::mem::replace(&mut self.client, client).finish_recording();
                self.failure = self.failure.take().or(recorded.err().map(Error::from));
                (self.peer.0, self.disconnected) = (self.peer.0 + u64::from(MAX_PLAYERS), None);
                let [up, down] = [0, 1]
                    .map(|way| Link::new(Conditions::new(), self.epoch.as_micros() as u64 ^ self.peer.0 << 1 ^ way));
                (self.up, self.down) = (up, down);
                self.set_link(self.conditions);
            }
        }
    }

    /// Draws the frames that begin during one of the host's.
    pub fn run(&mut self, hosts: Range<Duration>, mut bot: impl FnMut(&View<'_, G>) -> G::Input) {
        self.events.clear();
        if self.frames.is_none() {
            self.draw(hosts.start + self.phase, &mut bot);
        }
        while let Some((rate, drawn)) = self.frames
            && let now = self.phase + Duration::from_secs(drawn) / rate
            && now < hosts.end
        {
            self.frames = Some((rate, drawn + 1));
            self.draw(now, &mut bot);
        }
    }

    fn draw(&mut self, now: Duration, bot: impl FnMut(&View<'_, G>) -> G::Input) {
        if self.joins_at.is_some() {
            return;
        }
        while let Some(packet) = self.down.poll(now) {
            // A datagram that is damaged, or overtakes the handshake, is refused, as it should be.
            let _ = self.client.handle_packet(self.epoch + now, packet.channel, &packet.bytes);
        }
        self.client.handle_time(self.epoch + now, bot);
        while let Some(packet) = self.client.poll_packet() {
            self.up.send(now, packet);
        }
        let confirmed = self.client.confirmed_world().map_or(0, Snapshot::tick);
        self.faults.settle(confirmed, self.client.is_interrupted());
        while let Some(event) = self.client.poll_event() {
            if let ClientEvent::Disconnected(reason) = &event {
                self.disconnected = Some(reason.clone());
            }
            self.events.push(event);
        }
    }

    pub fn finish(mut self) -> Result<ClientReport, Error> {
        self.client.finish_recording()?;
        self.failure.take().map_or(Ok(()), Err)?;
        let (tick, hash) = self.client.confirmed_world().map_or((0, 0), |world| (world.tick(), world.hash()));
        Ok(ClientReport {
            player: self.player,
            tick,
            hash,
            statistics: self.client.statistics(),
            disconnected: self.disconnected,
            fault_planted: self.faults.any_took_effect(),
        })
    }
}
