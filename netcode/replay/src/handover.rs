//! Which session fixed each tick of a match whose host changed, and where two replays of it stop sharing a log.

use lockjoint_sim::stored::{Sections, put_value};

use super::chunk::Flaw;

/// A point at which another host took the match over, under a new session id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handover {
    /// The first tick whose inputs the new host fixed. The state at this tick is the last that the old host made.
    pub tick: u64,
    /// The session's id from then on.
    pub session: u64,
}

const TICK: u8 = 1;
const SESSION: u8 = 2;
const FIRST_UNKNOWN: u8 = 3;

impl Handover {
    pub(crate) fn write(&self) -> Vec<u8> {
        let mut out = Vec::new();
        put_value(&mut out, TICK, &self.tick);
        put_value(&mut out, SESSION, &self.session);
        out
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        let sections = Sections::read(bytes, FIRST_UNKNOWN)?;
        Ok(Self { tick: sections.value(TICK)?, session: sections.value(SESSION)? })
    }
}

/// The sessions that a replay has followed.
#[derive(Clone)]
pub(crate) struct Lineage {
    first: Option<u64>,
    /// In rising order of tick. Each changes the id.
    pub handovers: Vec<Handover>,
}

impl Lineage {
    pub fn new(first: Option<u64>) -> Self {
        Self { first, handovers: Vec::new() }
    }

    /// It supersedes whatever was known of its tick and later ones.
    pub fn push(&mut self, handover: Handover) {
        self.handovers.truncate(self.handovers.partition_point(|earlier| earlier.tick < handover.tick));
        if self.session_at(handover.tick) != Some(handover.session) {
            self.handovers.push(handover);
        }
    }

    fn session_at(&self, tick: u64) -> Option<u64> {
        let passed = &self.handovers[..self.handovers.partition_point(|handover| handover.tick <= tick)];
        passed.last().map(|handover| handover.session).or(self.first)
    }

    /// The tick from which the two follow different sessions. A difference that is over by the tick `from` does not
    /// count, since someone who joins late need not know of every earlier host.
    pub fn fork(&self, other: &Self, from: u64) -> Option<u64> {
        let mut ticks = Vec::from_iter(self.handovers.iter().chain(&other.handovers).map(|handover| handover.tick));
        ticks.sort_unstable();
        let mut fork = None;
        for tick in ticks {
            if fork.is_some() && tick > from {
                break;
            }
            fork = (self.session_at(tick) != other.session_at(tick)).then(|| fork.unwrap_or(tick));
        }
        fork
    }
}
