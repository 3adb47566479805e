//! The two kinds of host, and what differs between them.

use super::hub::Hub;
use super::relay::Jury;
use super::simulation::Simulation;
use crate::game::Game;

/// What a [`Host`](crate::Host) does with the log: any [`Game`] simulates it, and [`Relay`] only passes it on. A
/// transport that is generic over this serves both. It is sealed: to get another role, implement [`Game`].
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Role: Refereed<Self::Event> {
    /// What [`HostEvent::Game`](crate::HostEvent::Game) carries.
    type Event;
}

/// The [`Role`] of a host that does not simulate and needs no game's code. See [`Host::relay`](crate::Host::relay).
#[derive(Debug)]
pub enum Relay {}

impl<G: Game> Role for G {
    type Event = G::Event;
}

impl Role for Relay {
    type Event = std::convert::Infallible;
}

/// The private half of a [`Role`].
pub(super) trait Refereed<E> {
    type Referee: Referee<E>;
}

impl<G: Game> Refereed<G::Event> for G {
    type Referee = Simulation<G>;
}

impl Refereed<std::convert::Infallible> for Relay {
    type Referee = Jury;
}

pub(super) trait Referee<E> {
    /// Drafts the next tick and publishes it.
    fn fix_tick(&mut self, hub: &mut Hub<E>);
    /// Takes the checks that have arrived.
    fn hear_checks(&mut self, hub: &mut Hub<E>);
    /// Finds states for those who need them.
    fn serve(&mut self, hub: &mut Hub<E>);
    /// The log is about to end.
    fn finish(&mut self, hub: &mut Hub<E>);
}
