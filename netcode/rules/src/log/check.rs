//! Comparing confirmed states between machines. A check covers every tick of a span, so a difference that heals
//! before the span ends is still found.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::limits::CHECKS_PER_SECOND;
use crate::player::PlayerId;
use crate::time::Pace;

/// How far back a check can be judged: 17 s at the highest tick rate.
const KEPT_TICKS: usize = 4096;

/// A client's confirmed state differed from the host's, or under a relay from the majority's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The machine's first player. `None` for a spectator.
    pub player: Option<PlayerId>,
    /// The first state that differs comes after this tick.
    pub after: u64,
    /// It comes no later than this tick.
    pub by: u64,
    /// Whether a relay's vote was tied, as it always is between two players. The machines differed, and nobody can know
    /// which was wrong.
    pub tied: bool,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.player {
            Some(player) => write!(f, "player {player}")?,
            None => f.write_str("a spectator")?,
        }
        let (other, doubt) = match self.tied {
            true => ("another machine", "; the vote was tied, so the relay cannot know which is wrong"),
            false => ("the host", ""),
        };
        write!(f, " parted from {other} between ticks {} and {}{doubt}", self.after, self.by)
    }
}

pub fn hash_bytes(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// The hashes of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hashes {
    pub world: u64,
    pub game: u64,
}

/// A digest of the `span` states up to and including `tick`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub tick: u64,
    pub span: u64,
    pub digest: [u8; 8],
}

impl Check {
    /// Checks end on multiples of this many ticks, and on the last.
    pub fn interval(pace: Pace) -> u64 {
        (pace.0 / CHECKS_PER_SECOND).into()
    }

    /// The last tick before the span.
    pub fn after(&self) -> u64 {
        self.tick.saturating_sub(self.span)
    }

    pub fn blame(&self, player: Option<PlayerId>) -> Desync {
        Desync { player, after: self.after(), by: self.tick, tied: false }
    }
}

/// A machine's hash of each state since the last that it knows to be right, from which another finds where they part.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dispute {
    pub after: u64,
    terms: Vec<[u8; 8]>,
}

impl Dispute {
    /// Whether it is of a size that a history can give, and ends by `tick`.
    pub fn fits(&self, tick: u64) -> bool {
        self.terms.len() <= KEPT_TICKS && self.after.saturating_add(self.terms.len() as u64) <= tick
    }

    pub fn blame(&self, player: Option<PlayerId>) -> Desync {
        Desync { player, after: self.after, by: self.after + self.terms.len() as u64, tied: false }
    }
}

/// Running sums of recent states' hashes, from which the digest of any span is one subtraction.
#[derive(Clone)]
pub struct History {
    tick: u64,
    sums: VecDeque<u64>,
    /// Where the last check that was issued ended.
    issued: u64,
}

impl History {
    pub fn new(tick: u64) -> Self {
        Self { tick, sums: VecDeque::from([0]), issued: tick }
    }

    /// Adds the next state.
    pub fn push(&mut self, hashes: Hashes) {
        self.tick += 1;
        let term = hash_bytes([self.tick, hashes.world, hashes.game].map(u64::to_le_bytes).as_flattened());
        self.sums.push_back(self.sums[self.sums.len() - 1].wrapping_add(term));
        if self.sums.len() > KEPT_TICKS {
            self.sums.pop_front();
        }
    }

    /// A check of the states since the last one, if there are any and the tick is a multiple of `interval`.
    pub fn issue(&mut self, interval: u64) -> Option<Check> {
        if self.tick == self.issued || !self.tick.is_multiple_of(interval) {
            return None;
        }
        let span = self.tick - std::mem::replace(&mut self.issued, self.tick);
        Some(Check { tick: self.tick, span, digest: self.digest(self.tick, span)? })
    }

    /// `None` if the span is not all here.
    pub fn agrees(&self, check: &Check) -> Option<bool> {
        Some(self.digest(check.tick, check.span)? == check.digest)
    }

    /// The states after `after` and up to `by`, as far as they are here.
    pub fn dispute(&self, after: u64, by: u64) -> Dispute {
        let after = after.max(self.tick + 1 - self.sums.len() as u64);
        Dispute { after, terms: (after + 1..=by).map_while(|tick| self.digest(tick, 1)).collect() }
    }

    /// The first state that differs. `None` if none does, or if that cannot be told from what is here.
    pub fn first_difference(&self, dispute: &Dispute) -> Option<u64> {
        let mut tick = dispute.after;
        for &term in &dispute.terms {
            tick = tick.checked_add(1)?;
            if self.digest(tick, 1)? != term {
                return Some(tick);
            }
        }
        None
    }

    fn digest(&self, tick: u64, span: u64) -> Option<[u8; 8]> {
        let sum = |tick: u64| self.sums.iter().rev().nth(usize::try_from(self.tick.checked_sub(tick)?).ok()?);
        Some(sum(tick)?.wrapping_sub(*sum(tick.checked_sub(span)?)?).to_le_bytes())
    }
}
