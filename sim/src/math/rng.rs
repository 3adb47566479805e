//! Random numbers that can be saved, rolled back and repeated on any machine.

use serde::{Deserialize, Serialize};

use super::Fx;

/// A seeded generator (SplitMix64) for game state. It is predictable, so it is no source of secrets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rng {
    state: u64,
}

impl Rng {
    /// A generator whose whole sequence follows from `seed`.
    pub const fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// The next 64 random bits.
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A whole number from 0 up to but not including `limit`, or 0 if `limit` is 0. No value's chance is off by more
    /// than 2^-64.
    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.next_u64()) * u128::from(limit)) >> 64) as u64
    }

    /// A number from 0 up to but not including 1.
    pub fn fraction(&mut self) -> Fx {
        self.between(Fx::ZERO, Fx::ONE)
    }

    /// A number from the lesser bound up to but not including the greater, or the bound if they are equal.
    pub fn between(&mut self, low: Fx, high: Fx) -> Fx {
        let offset = self.below(low.to_bits().abs_diff(high.to_bits()));
        Fx::from_bits(low.min(high).to_bits().saturating_add_unsigned(offset))
    }
}
