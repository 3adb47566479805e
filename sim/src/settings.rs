//! What applies to a whole world.

use crate::constants::{LEAST_STEP_RATE, MAX_GRAVITY, MIN_SUBSTEPS, SLEEP_TIME_DIVISOR, SUBSTEP_RATE, TICK_RATES};
use crate::error::Error;
use crate::math::{Fx, Vec3};
use crate::table::{Range, Typed, record};

const TICK_RATE: Range = Range::between(
    Fx::from_int(*TICK_RATES.start() as i32),
    Fx::from_int(*TICK_RATES.end() as i32),
    "must be from 20 to 240",
);
const GRAVITY: Range = Range::at_most(MAX_GRAVITY, "must be at most 10,000 m/s²");

record! {
    /// A world's settings. They are part of its state.
    #[derive(Copy)]
    pub struct Settings as Setting {
        /// Steps a second, from 20 to 240. 60 by default.
        TickRate tick_rate: u32 = 60, "", TICK_RATE, tick_rate(u32);
        /// The acceleration of a falling body. 9.81 m/s² along −Y by default.
        Gravity gravity: Vec3 = Vec3::new(Fx::ZERO, crate::fx!(-9.81), Fx::ZERO), "m/s²", GRAVITY, gravity(Vec3);
        /// Whether islands at rest fall asleep. They do by default.
        Sleep sleep: bool = true, "", Range::ANY, sleep(bool);
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Typed::check(self, "world", &Range::ANY)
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
