//! The two kinds of host, and what differs between them.

use std::convert::Infallible;

use lockjoint_rules::{AnyEvent, Playable};

use super::hub::Hub;
use super::relay::Quorum;
use super::simulation::Simulation;

/// What a [`Host`](crate::Host) does with the log: any [`Playable`], such as a game, simulates it, and [`Relay`] only passes
/// it on. A transport that is generic over this serves both. It is sealed.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Role: Shows<Self::Event> {
    /// What [`HostEvent::Game`](crate::HostEvent::Game) carries.
    type Event;
}

/// The [`Role`] of a host that does not simulate and needs no game's code. See [`Host::relay`](crate::Host::relay).
#[derive(Debug)]
pub enum Relay {}

impl<G: Playable + ?Sized> Role for G {
    type Event = G::Event;
}

impl Role for Relay {
    type Event = Infallible;
}

/// The private half of a [`Role`].
pub(super) trait Shows<E> {
    fn show(event: AnyEvent) -> E;
}

impl<G: Playable + ?Sized> Shows<G::Event> for G {
    fn show(event: AnyEvent) -> G::Event {
        G::show_event(event)
    }
}

impl Shows<Infallible> for Relay {
    fn show(_: AnyEvent) -> Infallible {
        unreachable!("a relay runs no game")
    }
}

/// Who says which state is right.
pub(super) enum Authority {
    Simulation(Box<Simulation>),
    Quorum(Quorum),
}

impl Authority {
    /// Drafts the next tick and publishes it.
    pub fn fix_tick(&mut self, hub: &mut Hub) {
        match self {
            Self::Simulation(simulation) => simulation.fix_tick(hub),
            Self::Quorum(_) => {
                let entry = hub.draft(|_| None);
                hub.publish(entry.into());
            }
        }
    }

    /// Takes the checks that have arrived.
    pub fn hear_checks(&mut self, hub: &mut Hub) {
        match self {
            Self::Simulation(simulation) => simulation.hear_checks(hub),
            Self::Quorum(quorum) => quorum.hear_checks(hub),
        }
    }

    /// Finds states for those who need them.
    pub fn serve(&mut self, hub: &mut Hub) {
        match self {
            Self::Simulation(simulation) => simulation.serve(hub),
            Self::Quorum(quorum) => quorum.serve(hub),
        }
    }

    /// The log is about to end.
    pub fn finish(&mut self, hub: &mut Hub) {
        if let Self::Simulation(simulation) = self {
            simulation.finish(hub);
        }
    }
}
