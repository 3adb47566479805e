//! Where two runs part, and how.

use std::fmt;

use lockjoint_sim::Difference;

use super::fields::FieldChange;
use super::record::Record;

/// The first thing that differs between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The starting state, or the session's config. For replays of one session, the first state of an overlap.
    Start,
    /// The log: an input, a command, a join, a leave or an edit from the host.
    Input,
    /// The log was the same, but other edits were made to the world.
    Edit,
    /// The edits were the same, but the game's own state differs.
    Game,
    /// All of that was the same, but the step gave another world.
    Physics,
    /// One run goes on after the other has ended.
    Length,
}

impl Cause {
    /// The variant's name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Input => "input",
            Self::Edit => "edit",
            Self::Game => "game",
            Self::Physics => "physics",
            Self::Length => "length",
        }
    }

    pub(crate) fn between(a: &Record, b: &Record) -> Option<Self> {
        let stages = [
            (a.entry != b.entry, Self::Input),
            (a.edits_hash != b.edits_hash, Self::Edit),
            (a.after.game != b.after.game, Self::Game),
            (a.after.world != b.after.world, Self::Physics),
        ];
        stages.into_iter().find_map(|(differs, cause)| differs.then_some(cause))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which states a [`Divergence`]'s changes were read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// Those of the tick itself: after its edits, or for [`Cause::Physics`] after its step.
    Exact,
    /// The same moment, with at least one side read from the states that a [`Level::Full`](super::Level::Full) replay
    /// stores.
    Full,
    /// Those could not be rebuilt here, so the keyframe at this later tick. The difference may have spread by then. For
    /// [`Cause::Game`] it is the next tick at which the game's state is stored, which is often sooner.
    Keyframe(u64),
    /// There were no two states to compare.
    Missing,
}

/// The first tick at which two runs part.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The tick whose inputs, edits or step differ. The states before it agree, unless the cause is the start.
    pub tick: u64,
    /// What differs first.
    pub cause: Cause,
    /// What differs in the worlds.
    pub changes: Vec<Difference>,
    /// What differs in the game's own state. Empty if the replays store that for other ticks only, and no game is attached.
    pub game_changes: Vec<FieldChange>,
    /// Where the changes were read.
    pub evidence: Evidence,
    /// The tick on one side, if it has one.
    pub a: Option<Record>,
    /// The tick on the other.
    pub b: Option<Record>,
}

impl Divergence {
    pub(crate) fn new(tick: u64, cause: Cause, a: Option<Record>, b: Option<Record>) -> Self {
        Self { tick, cause, changes: Vec::new(), game_changes: Vec::new(), evidence: Evidence::Missing, a, b }
    }
}
