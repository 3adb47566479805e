//! Looking for the next host, when the one that a player ran may be lost.
//!
//! Every client tries the same successors in the same order, and in between the old host, which may only have been out of
//! reach. A successor gathers the longest log that anyone has confirmed, and goes on from there.

use std::sync::Arc;

use lockjoint_rules::Playable;
use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::runner::Runner;
use lockjoint_rules::time::Micros;
use lockjoint_sim::World;

use super::Client;
use super::connect::{Dial, Phase};
use super::event::ClientEvent;
use super::play::{Course, Play};
use crate::desync::{Archive, Epilogue, StateTransfer};
use crate::error::{Error, invalid};
use crate::limits::{CANDIDACY_TIME, DIAL_TIME};
use crate::tail::Tail;
use crate::wire::{Connection, LoggedCommand, Roster, Side, Welcome};

/// Whom a client's packets are for.
#[derive(Clone, PartialEq, Eq)]
pub enum Destination {
    /// The host that it first dialled.
    Host,
    /// The machine that [stands by](crate::ClientSettings::standby) at this address.
    Successor(Vec<u8>),
    /// This machine, which should [take over](Client::take_over).
    Own,
}

/// An address may hold a secret.
impl std::fmt::Debug for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Host => "Host",
            Self::Successor(_) => "Successor(..)",
            Self::Own => "Own",
        })
    }
}

/// What a client keeps of the log, for whoever hosts next.
#[derive(Clone)]
pub(crate) struct Heritage {
    pub tail: Tail,
    /// Those from before the tail.
    pub commands: Vec<LoggedCommand>,
}

/// What is known of the host.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loss {
    /// It has given this connection up, or the transport has made another.
    Unlikely,
    Silent,
    Gone,
    HandedOver,
}

pub(super) struct Search {
    loss: Loss,
    order: Vec<Destination>,
    /// How many have been tried.
    tried: usize,
    /// When to move on.
    until: Option<Micros>,
    /// To a successor that has answered, and is gathering the others.
    pub candidate: Option<Connection>,
}

/// All that a new host starts from.
pub(crate) struct Inheritance {
    pub world: World,
    pub runner: Runner,
    pub archive: Archive,
    pub heritage: Heritage,
    pub roster: Roster,
    pub welcome: Welcome,
    pub loss: Loss,
    pub round_had_ended: bool,
    /// Whether every successor has been tried once already.
    pub is_last_resort: bool,
    /// No other candidacy has the same.
    pub candidacy: [u64; 2],
}

impl Play {
    pub(super) fn take_roster(&mut self, roster: Roster) -> Result<(), Malformed> {
        roster.check()?;
        let (tick, kept) = (self.timeline.confirmed_tick(), self.heritage.take());
        self.heritage = roster.succession.as_ref().map(|succession| {
            let kept_ticks = succession.kept_ticks.min(self.pace.ticks(crate::limits::MAX_TAIL_SECONDS));
            kept.unwrap_or_else(|| Heritage { tail: Tail::new(tick, kept_ticks), commands: Vec::new() })
        });
        self.roster = roster;
        Ok(())
    }
}

impl<G: Playable + ?Sized> Client<G> {
    /// `None` if nobody could take over for this client.
    pub(super) fn plan_search(&self, loss: Loss) -> Option<Search> {
        let (succession, own) = (self.play.as_ref()?.roster.succession.as_ref()?, self.welcome.as_ref()?.machine);
        succession.machines.iter().find(|machine| machine.id == own && !self.settings.reconnect_window.is_zero())?;
        let host = match loss {
            Loss::Unlikely => return None,
            Loss::Silent => Some(self.home.clone()),
            Loss::Gone | Loss::HandedOver => None,
        };
        let successors = succession
            .successors
            .iter()
            .map(|(id, address)| if *id == own { Destination::Own } else { Destination::Successor(address.clone()) });
        let order = Vec::from_iter(successors.flat_map(|successor| [Some(successor), host.clone()]).flatten());

        Some(Search { loss, order, tried: 0, until: None, candidate: None })
    }

    /// Says hello to the next in the search, and whether there is a search.
    pub(super) fn try_next(&mut self) -> bool {
        let Some(search) = self.phase.search() else { return false };
        let next = search.order[search.tried % search.order.len()].clone();
        (search.tried, search.until, search.candidate) = (search.tried + 1, None, None);
        self.packets.clear();
        (self.destination, self.redirections) = (next.clone(), self.redirections + 1);
        self.out.tell(ClientEvent::Redirected(next));
        self.say_hello();
        true
    }

    /// The transport has lost the one that is being tried. One that had not answered still has its whole turn, since it may
    /// not know of the loss yet.
    pub(super) fn take_refusal(&mut self) {
        if self.phase.search().is_some_and(|search| search.candidate.is_some()) {
            self.try_next();
        }
    }

    pub(super) fn watch_search(&mut self, now: Micros) {
        let Some(search) = self.phase.search() else { return };
        if now >= *search.until.get_or_insert(now + DIAL_TIME) {
            self.try_next();
        }
    }

    /// A successor has answered, whose log ends at `from`. It is sent the rest.
    pub(super) fn meet_candidate(&mut self, welcome: &Welcome, from: u64) {
        let (Some(search), Some(play)) = (self.phase.search(), &self.play) else { return };
        let mut wire =
            Connection::new(Side::Client, welcome.lineage.session(), welcome.epoch, self.settings.packet_bytes);
        if welcome.lineage.round == play.lineage.round && from < play.timeline.confirmed_tick() {
            let Some(heritage) = play.heritage.as_ref().filter(|heritage| heritage.tail.covers(from)) else {
                self.try_next();
                return;
            };
            let entries =
                heritage.tail.entries().skip_while(|&(tick, _)| tick < from).map(|(_, entry)| Arc::clone(entry));
            let bytes = Epilogue { verdicts: Vec::new(), entries: entries.collect() }.write();
            wire.upload(StateTransfer { tick: from, bytes: bytes.into() });
        }
        (search.candidate, search.until) = (Some(wire), Some(self.heard_at + CANDIDACY_TIME + DIAL_TIME / 2));
    }

    pub(crate) fn inheritance(&self) -> Result<Inheritance, Error> {
        let (Phase::Dialling(Dial { search: Some(search), .. }), Destination::Own, Some(play), Some(welcome)) =
            (&self.phase, &self.destination, &self.play, &self.welcome)
        else {
            return Err(Error::Invalid("it is not this client's turn to take over"));
        };
        let unfit = || Error::Invalid("this client's state is in doubt, so another must take over");
        let (state, runner) = (play.timeline.confirmed.state(), &play.timeline.runner);
        Ok(Inheritance {
            archive: play.audit.sound_archive().ok_or_else(unfit)?.clone(),
            heritage: play.heritage.clone().ok_or_else(unfit)?,
            world: self.settings.world_from(&state.world),
            runner: Runner::open(&runner.rules, &state.game, &runner.config).map_err(invalid)?,
            roster: play.roster.clone(),
            // The last welcome may be to a round whose world has yet to come.
            welcome: Welcome { lineage: play.lineage.clone(), tick_rate: play.pace.0, ..welcome.clone() },
            round_had_ended: play.course == Course::RoundOver,
            loss: search.loss,
            is_last_resort: search.tried > search.order.len(),
            candidacy: [welcome.machine, self.attempts ^ welcome.epoch << 32],
        })
    }
}
