//! What a session tells its engine.

use std::fmt;

use lockjoint_netcode::{AnyEvent, CommandId, CommandOutcome, Repair};
use lockjoint_sim::Touch;

/// Something that happened in a session. Each is told once, however often its tick was played.
#[derive(Debug)]
pub enum Event {
    /// A touch began or ended, as [`Client::poll_touch`](lockjoint_netcode::Client::poll_touch) tells it.
    Touch(Touch),
    /// The rules emitted this.
    Effect(AnyEvent),
    /// An effect that was told from a guess did not happen.
    Cancelled(AnyEvent),
    /// One of this machine's commands is settled.
    Command(CommandId, CommandOutcome),
    /// A machine desynced, and has been put right.
    Desync(DesyncReport),
    /// Something for the log went wrong, and the session goes on.
    Warning(String),
    /// The session is over, and why if it was cut short.
    Ended(Option<String>),
}

/// Where a machine desynced, and how to see more. `Display` gives both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DesyncReport {
    /// The tick, and each object and property that was wrong.
    pub repair: Repair,
    /// The `lockjoint` command that shows it once the session is over. `None` if nothing is being recorded.
    pub command: Option<String>,
}

impl fmt::Display for DesyncReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "desync: {}", self.repair)?;
        self.command.iter().try_for_each(|command| write!(f, "\nto see it, end the session and run: {command}"))
    }
}
