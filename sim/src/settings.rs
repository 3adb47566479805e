//! What applies to a whole world.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::constants::{LEAST_STEP_RATE, MAX_GRAVITY, MIN_SUBSTEPS, SLEEP_TIME_DIVISOR, SUBSTEP_RATE, TICK_RATES};
use crate::error::{Error, require};
use crate::math::{Fx, Vec3};
use crate::range::no_longer;
use crate::tagged::tagged_fields;

/// A world's settings. They are part of its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Steps a second, from 20 to 240. 60 by default.
    pub tick_rate: u32,
    /// In m/s². 9.81 along −Y by default.
    pub gravity: Vec3,
    /// Whether islands at rest fall asleep. They do by default.
    pub sleep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tick_rate: 60, gravity: Vec3::new(Fx::ZERO, crate::fx!(-9.81), Fx::ZERO), sleep: true }
    }
}

tagged_fields! { Settings, Setting:
    /// Sets the steps a second.
    TickRate tick_rate: u32 as u32,
    /// Sets gravity.
    Gravity gravity: Vec3 as Vec3,
    /// Sets whether islands at rest fall asleep.
    Sleep sleep: bool as bool,
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        require(TICK_RATES.contains(&self.tick_rate), "tick_rate", "must be from 20 to 240")?;
        require(no_longer(self.gravity, MAX_GRAVITY), "gravity", "must be at most 10,000 m/s²")
    }

    /// How many steps a tick takes, and the settings that each of those runs under.
    pub(crate) fn steps(&self) -> (u32, Self) {
        let steps = LEAST_STEP_RATE.div_ceil(self.tick_rate);
        (steps, Self { tick_rate: self.tick_rate * steps, ..*self })
    }

    pub(crate) fn substeps(&self) -> u32 {
        SUBSTEP_RATE.div_ceil(self.tick_rate).max(MIN_SUBSTEPS)
    }

    pub(crate) fn tick_seconds(&self) -> Fx {
        Fx::from_ratio(1, self.tick_rate.into())
    }

    pub(crate) fn sleep_ticks(&self) -> u8 {
        self.tick_rate.div_ceil(SLEEP_TIME_DIVISOR) as u8
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tags(&Self::default()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::default().with_tags(Vec::deserialize(deserializer)?))
    }
}
