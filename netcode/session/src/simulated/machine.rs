//! A simulated client and its way to the host.

use std::ops::Range;
use std::time::Duration;

use lockjoint_rules::{Game, PlayerId, View, rules_of};
use lockjoint_sim::{Rng, Snapshot};

use super::faults::Faults;
use super::link::{Conditions, Link};
use super::plan::Plan;
use super::report::ClientReport;
use crate::client::{Client, ClientEvent};
use crate::error::{Error, Reason};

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
}

impl<G: Game> Machine<G> {
    pub fn new(player: PlayerId, plan: &Plan, tick_rate: u32, rng: &mut Rng) -> Result<Self, Error> {
        let outages = plan.outages.iter().filter(|(whose, _)| *whose == player);
        let faults = Faults::default();
        Ok(Self {
            player,
            client: Client::offering(
                faults.around(rules_of::<G>()),
                None,
                plan.clients.clone().players(1).seat(player),
            )?,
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

    /// `frame` is when the host's began.
    pub fn run(&mut self, frame: Duration, bot: impl FnMut(&View<'_, G>) -> G::Input) {
        if self.joins_at.is_some() {
            return;
        }
        let now = frame + self.phase;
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
        self.events.clear();
        while let Some(event) = self.client.poll_event() {
            if let ClientEvent::Disconnected(reason) = &event {
                self.disconnected = Some(reason.clone());
            }
            self.events.push(event);
        }
    }

    pub fn finish(mut self) -> Result<ClientReport, Error> {
        self.client.finish_recording()?;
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
