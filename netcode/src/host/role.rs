//! The two kinds of host, and what differs between them.

use super::hub::Hub;
use super::relay::Jury;
use super::simulation::Simulation;
use crate::game::Game;

/// What a [`Host`](crate::Host) does with the log: any [`Game`] simulates it, and [`Relay`] only passes it on. A
/// transport that is generic over this serves both.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Role {
    /// What [`HostEvent::Game`](crate::HostEvent::Game) carries.
    type Event;
    #[doc(hidden)]
    type Referee: Referee<Self::Event>;
}

/// The [`Role`] of a host that does not simulate and needs no game's code. See [`Host::relay`](crate::Host::relay).
#[derive(Debug)]
pub enum Relay {}

impl<G: Game> Role for G {
    type Event = G::Event;
    type Referee = Simulation<G>;
}

impl Role for Relay {
    type Event = std::convert::Infallible;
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
