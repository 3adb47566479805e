//! Why a replay could not be written, read or played.

use std::io;

use lockjoint_rules::Part;

/// Why a replay could not be written, read or played. A replay that plays but disagrees is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(io::Error),
    /// The bytes do not begin as a replay does.
    #[error("this is not a replay")]
    NotAReplay,
    /// It has a later format version, or a tag, a required section or a required chunk that is unknown here.
    #[error("this replay needs a newer version of Lockjoint")]
    #[non_exhaustive]
    NewerFormat {},
    /// It stops before its end mark, as after a crash or a full disk.
    #[error("the replay is cut short: {}", whole(*.whole_until))]
    #[non_exhaustive]
    Cut {
        /// The last state that can still be reached.
        whole_until: Option<u64>,
    },
    /// A checksum fails, or the contents make no sense.
    #[error("the replay is damaged ({why}): {}", whole(*.whole_until))]
    #[non_exhaustive]
    Damaged {
        /// The last state that was read before the damage.
        whole_until: Option<u64>,
        /// What is wrong.
        why: &'static str,
    },
    /// A part of it is over one of the format's limits. A recorder gives this too, in place of writing such a part.
    #[error("the replay is too large: {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// The limit, in words.
        limit: &'static str,
    },
    /// It has no track of poses, or one that ends too soon.
    #[error("the replay has no track of poses at tick {tick}")]
    #[non_exhaustive]
    NoTrack {
        /// The tick asked for.
        tick: u64,
    },
    /// It was recorded under other physics, so it cannot be expected to agree.
    #[error("it was recorded under simulation version {recorded}, and this is version {current}")]
    #[non_exhaustive]
    OtherSimulation {
        /// The replay's version.
        recorded: u32,
        /// This build's.
        current: u32,
    },
    /// It was recorded under other rules of the same game.
    #[error("it was recorded under version {recorded} of the game's rules, and this is version {current}")]
    #[non_exhaustive]
    OtherRules {
        /// The replay's version.
        recorded: u32,
        /// The game's.
        current: u32,
    },
    /// It is of another game, or of none.
    #[error("it is not a replay of `{expected}`")]
    #[non_exhaustive]
    OtherGame {
        /// The game that was offered.
        expected: String,
    },
    /// The game has the replay's id and rules version, but its types do not read what is stored.
    #[error("{why}: if its types have changed, raise its rules version")]
    #[non_exhaustive]
    OtherTypes {
        /// What could not be read.
        why: &'static str,
    },
    /// A stored value does not fit the game's present types.
    #[error("its {part} does not fit the game's types: {why}")]
    #[non_exhaustive]
    Unconvertible {
        /// What the value is.
        part: Part,
        /// What does not fit.
        why: String,
    },
    /// No object has that name or id in the ticks that were asked for.
    #[error("no object has the name or id `{name}` from tick {first} to {last}")]
    #[non_exhaustive]
    NoSuchObject {
        /// What was asked for.
        name: String,
        /// The first state that was searched.
        first: u64,
        /// The last.
        last: u64,
    },
    /// Only the game's code can do this, and no game is attached.
    #[error("this has to be played from its inputs, which needs the game's own code")]
    #[non_exhaustive]
    NeedsGame {},
    /// It does not hold that tick.
    #[error("there is no tick {tick}: the replay runs from tick {first} to {last}")]
    #[non_exhaustive]
    NoSuchTick {
        /// The tick asked for.
        tick: u64,
        /// The first state held.
        first: u64,
        /// The last.
        last: u64,
    },
    /// The machine that recorded was away at that tick.
    #[error("there is no tick {tick}: the machine that recorded was away between ticks {from} and {to}")]
    #[non_exhaustive]
    InGap {
        /// The tick asked for.
        tick: u64,
        /// The last state before the gap.
        from: u64,
        /// The first after it.
        to: u64,
    },
    /// Playing a tick here did not give the recorded hash. [`Replay::verify`](super::Replay::verify) says why.
    #[error("tick {tick} does not play here as it was recorded")]
    #[non_exhaustive]
    NotReproduced {
        /// The tick that was played.
        tick: u64,
    },
    /// A recorder was given a world that is not one step past the last.
    #[error("the recorder expected the state at tick {expected}, and was given tick {given}")]
    #[non_exhaustive]
    OutOfOrder {
        /// The tick that comes next.
        expected: u64,
        /// The world's.
        given: u64,
    },
    /// The client was never seated, so there was no state to record.
    #[error("the player never reached the session, so nothing was recorded")]
    NothingRecorded,
    /// Recording it again would wipe out the evidence of a desync.
    #[error("it holds a desync, and recording it again would hide that")]
    #[non_exhaustive]
    HoldsDesync {},
}

/// The limit that something is over. On its way out of a recorder it travels in an [`io::Error`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct TooLarge(pub &'static str);

impl From<TooLarge> for io::Error {
    fn from(limit: TooLarge) -> Self {
        Self::other(limit)
    }
}

impl From<io::Error> for ReplayError {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Io, |TooLarge(limit)| Self::TooLarge { limit })
    }
}

fn whole(until: Option<u64>) -> String {
    until.map_or_else(|| "no tick of it is whole".into(), |tick| format!("it is whole up to tick {tick}"))
}
