//! What a stream says between entries.

use lockjoint_rules::CommandId;
use lockjoint_rules::log::{Check, Dispute};
use serde::{Deserialize, Serialize};

use super::{LoggedCommand, Profile, Roster};
use crate::desync::Repair;

/// A reader skips notes that it does not know, so new ones go last.
#[derive(Serialize, Deserialize)]
pub(crate) enum Note {
    /// Going up, the client's digest of confirmed states. Coming down, the right one.
    Check(Check),
    /// Up: the client has caught up with the log, and can be put in it.
    Ready,
    /// Down: from this tick on, the client's seats in the log are its own and not an earlier player's.
    Seated(u64),
    /// Up: the next entry is for this tick.
    SkipTo(u64),
    /// Down: the host vetoed a command, for this reason.
    Vetoed(CommandId, String),
    /// Down: a command went into this tick, which the client has been spared by a snapshot.
    Logged(CommandId, u64),
    /// Up: the client disagrees with a check, and wants a state to repair itself from.
    Dispute(Dispute),
    /// Down: a relay wants the state that settles another client's dispute, or else one for a joiner.
    Fetch(Option<Dispute>),
    /// The state that a dispute or a fetch asked for cannot be had.
    Declined,
    /// Up: the dispute is over, and later checks start afresh.
    Repaired(Option<Repair>),
    /// Down: the log is over.
    End,
    /// Down: the last hashes are settled, and the client may go.
    Done,
    /// Down: if the client differs from the coming check of this tick, a relay cannot know which side is wrong.
    Tied(u64),
    /// Down: a machine has differed from this check, and a relay cannot know which side is wrong.
    Contested(Check),
    /// Up: the client differed from this check, and an earlier connection may not have carried the news.
    Differed(Check),
    /// Up: the state that was fetched is over the relay's limit.
    TooLarge,
    /// Up: the client's names, choices, readiness or address have changed.
    Profile(Profile),
    /// Down: who is in the session.
    Roster(Roster),
    /// Down, for a successor: commands that are in the log, which their senders may not know.
    Commands(Vec<LoggedCommand>),
    /// Down: the log is over, and another round follows.
    RoundEnd,
    /// Down: the last hashes are settled, and the client should ask for its seats in that round.
    NextRound,
}

impl Note {
    pub(super) const VARIANTS: u64 = 21;
}
