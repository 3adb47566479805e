//! How a command ends: the exit codes, and errors worded for the person who typed it.

use std::any::Any;
use std::fmt::Display;
use std::path::Path;

use lockjoint_netcode::replay::ReplayError;
use lockjoint_sim::scene::Diagnostic;

use crate::console::printable;

/// Scripts rely on these numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Agreed = 0,
    Diverged = 1,
    BadInput = 2,
    OtherVersion = 3,
    NothingFound = 4,
}

impl Exit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agreed => "agreed",
            Self::Diverged => "diverged",
            Self::BadInput => "unreadable",
            Self::OtherVersion => "other version",
            Self::NothingFound => "nothing found",
        }
    }

    /// Over many files the lowest code that is not zero wins.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Agreed || other == Self::Agreed { self.max(other) } else { self.min(other) }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    /// Ready for the terminal.
    pub message: String,
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| payload.downcast_ref().copied())
        .unwrap_or("no message")
}

impl Failure {
    pub fn new(reason: impl Display) -> Self {
        Self { exit: Exit::BadInput, message: format!("error: {}", printable(reason)) }
    }

    pub fn about(path: &Path, reason: impl Display) -> Self {
        Self::new(format_args!("{}: {reason}", path.display()))
    }

    pub fn of_replay(file: impl Display, error: &ReplayError) -> Self {
        let failure = Self::new(format_args!("{file}: {error}"));
        match error {
            ReplayError::OtherSimulation { recorded, current, .. } if recorded < current => failure
                .help("this is a change of version and not a desync: after `upgrade`, `view` and `inspect` show it as it was played")
                .help("if it is only a test, `accept` plays its inputs again into a new match, and keeps the original")
                .exit(Exit::OtherVersion),
            ReplayError::OtherSimulation { .. } => {
                failure.help("this is a change of version and not a desync: a later release can check it").exit(Exit::OtherVersion)
            }
            ReplayError::OtherRules { .. } => failure
                .help("this is a change of version and not a desync: `accept` records it again and shows what moved")
                .exit(Exit::OtherVersion),
            ReplayError::NotReproduced { .. } => failure.help("`verify` says why").exit(Exit::Diverged),
            ReplayError::NeedsGame { .. } => {
                failure.help("use the game's own binary, which `lockjoint_replay::run_game` gives these commands")
            }
            _ => failure,
        }
    }

    /// For a panic that was caught, which a game's own code can raise in any command that plays a replay.
    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        Self::new(format_args!("the command panicked: {}", panic_message(payload)))
            .help("run it again with RUST_BACKTRACE=1 to see whether that was in the game's code or in Lockjoint's")
    }

    pub fn note(self, note: impl Display) -> Self {
        Self { message: format!("{}\n note: {}", self.message, printable(note)), ..self }
    }

    pub fn help(self, help: impl Display) -> Self {
        Self { message: format!("{}\n help: {}", self.message, printable(help)), ..self }
    }

    pub fn exit(self, exit: Exit) -> Self {
        Self { exit, ..self }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { exit: Exit::BadInput, message: diagnostic.render() }
    }
}

#[cfg(test)]
mod tests {
    use super::Exit::*;
    use super::Failure;

    #[test]
    fn a_panics_message_is_passed_on_as_text() {
        for failure in [Failure::of_panic(&"no\nbutton"), Failure::of_panic(&String::from("no\nbutton"))] {
            assert!(failure.message.starts_with("error: the command panicked: no\\nbutton\n"), "{}", failure.message);
        }
    }

    #[test]
    fn the_lowest_code_that_is_not_zero_wins() {
        assert_eq!(Agreed.and(Agreed), Agreed);
        assert_eq!(Agreed.and(OtherVersion).and(Agreed), OtherVersion);
        assert_eq!(OtherVersion.and(Diverged).and(BadInput), Diverged);
    }
}
