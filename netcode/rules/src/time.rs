//! Session time, in which tick `N` is due at `N` ÷ the tick rate.

use std::time::Duration;

use lockjoint_sim::{Settings, World};

use crate::bytes::Malformed;

/// Wide enough for any `Duration` and any tick.
pub type Micros = i128;

pub const SECOND: Micros = 1_000_000;
const MILLISECOND: Micros = 1_000;

pub fn micros(time: Duration) -> Micros {
    time.as_micros() as Micros
}

/// Cut to what it can hold.
pub fn duration(time: Micros) -> Duration {
    Duration::from_micros(time.clamp(0, u64::MAX.into()) as u64)
}

/// A time as datagrams carry it: milliseconds, modulo 65,536.
pub fn stamp(time: Micros) -> u16 {
    time.div_euclid(MILLISECOND) as u16
}

/// The time within 32 s of `near` that has this stamp.
pub fn unstamp(stamped: u16, near: Micros) -> Micros {
    (near.div_euclid(MILLISECOND) + Micros::from(stamped.wrapping_sub(stamp(near)) as i16)) * MILLISECOND
}

/// A place in the session in millionths of a tick, in which whole ticks are exact at any rate.
#[derive(Clone, Copy)]
pub struct Position(pub i128);

impl Position {
    pub const TICK: i128 = SECOND;

    /// How many ticks are due by here, tick 0 among them.
    pub fn due(self) -> u64 {
        (self.0.div_euclid(Self::TICK) + 1).clamp(0, u64::MAX.into()) as u64
    }
}

/// Ticks a second. Never 0, since it comes from a world's settings.
#[derive(Clone, Copy)]
pub struct Pace(pub u32);

impl Pace {
    /// A rate that came from another machine.
    pub fn checked(tick_rate: u32) -> Result<Self, Malformed> {
        let mut settings = Settings::default();
        settings.tick_rate = tick_rate;
        World::with_settings(settings).map(|_| Self(tick_rate)).map_err(|_| Malformed("the tick rate is out of range"))
    }

    /// The ticks in so many seconds.
    pub fn ticks(self, seconds: u64) -> u64 {
        seconds.saturating_mul(self.0.into())
    }

    /// How long `ticks` take, rounded down.
    pub fn time_of(self, ticks: u64) -> Micros {
        Micros::from(ticks) * SECOND / Micros::from(self.0)
    }

    /// How many ticks are due by `time`, tick 0 among them.
    pub fn due_by(self, time: Micros) -> u64 {
        self.position(time).due()
    }

    pub fn position(self, time: Micros) -> Position {
        Position(time * Micros::from(self.0))
    }

    /// The longest gap between datagrams. Over one tick, so that a side that sends every tick adds none.
    pub fn heartbeat(self) -> Micros {
        self.time_of(3) / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_reads_back_across_the_wrap_and_below_zero() {
        for time in [-70_000_000, -1_000, 0, 65_535_000, 65_536_000, 86_400_000_000] {
            for error in [-32_000_000, -1, 0, 32_000_000] {
                assert_eq!(unstamp(stamp(time), time + error), time);
            }
        }
    }
}
