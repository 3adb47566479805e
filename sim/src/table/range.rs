//! The values that a row allows.

use crate::constants::{MAX_COEFFICIENT, MAX_NAME_BYTES, MAX_POSITION, MAX_SPEED, MAX_TEXT_BYTES};
use crate::math::{Fx, Vec3};
use crate::range::{no_longer, within};

/// It bounds a number, a vector's length, the bytes of a text, or the items of a list.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub least: Option<Fx>,
    pub most: Option<Fx>,
    /// Whether it bounds each part of a vector instead.
    pub is_box: bool,
    /// What a refusal says.
    pub rule: &'static str,
}

impl Range {
    pub const ANY: Self = Self { least: None, most: None, is_box: false, rule: "" };
    pub const POSITIVE: Self = Self { least: Some(Fx::EPSILON), rule: "must be above 0", ..Self::ANY };
    pub const SHARE: Self = Self::between(Fx::ZERO, Fx::ONE, "must be from 0 to 1");
    pub const COEFFICIENT: Self = Self::between(Fx::ZERO, MAX_COEFFICIENT, "must be from 0 to 10,000");
    pub const POSITION: Self = Self::each_within(MAX_POSITION, "must be within ±1e9 m");
    pub const VELOCITY: Self = Self::at_most(MAX_SPEED, "must be at most 400 m/s");
    pub const NAME: Self = Self::at_most(Fx::from_int(MAX_NAME_BYTES as i32), "must be named in at most 1,024 bytes");
    pub const TEXT: Self = Self::at_most(Fx::from_int(MAX_TEXT_BYTES as i32), "must be at most 1 MiB of text");

    pub const fn between(least: Fx, most: Fx, rule: &'static str) -> Self {
        Self { least: Some(least), ..Self::at_most(most, rule) }
    }

    pub const fn at_most(most: Fx, rule: &'static str) -> Self {
        Self { most: Some(most), rule, ..Self::ANY }
    }

    /// For a number, or each part of a vector.
    pub const fn each_within(most: Fx, rule: &'static str) -> Self {
        Self { is_box: true, ..Self::between(Fx::from_bits(-most.to_bits()), most, rule) }
    }

    #[inline]
    pub fn holds(&self, number: Fx) -> bool {
        self.least.is_none_or(|least| least <= number) && self.most.is_none_or(|most| number <= most)
    }

    pub fn holds_count(&self, count: u64) -> bool {
        self.holds(i32::try_from(count).map_or(Fx::MAX, Fx::from_int))
    }

    #[inline]
    pub fn holds_vector(&self, vector: Vec3) -> bool {
        self.most.is_none_or(|most| if self.is_box { within(vector, most) } else { no_longer(vector, most) })
    }
}
