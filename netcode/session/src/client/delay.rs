//! The input delay. Inputs follow the clock whatever it is, so a change only moves the world that is shown: no input is
//! lost or repeated, and the host need not know.

use lockjoint_rules::time::{Micros, Pace, Position};

use super::settings::ClientSettings;

/// While the delay changes, the world runs one part in this many slow or fast.
const SLEW_ONE_IN: i128 = 10;
/// An adaptive delay lets one tick in this many be predicted deeper than was asked for.
const OUTLIERS_ONE_IN: usize = 10;

pub(super) struct Delay {
    pace: Pace,
    /// What the link asks for, in ticks.
    wanted: u64,
    /// In the units of a [`Position`], and when it was last moved.
    applied: Option<(i128, Micros)>,
    /// How far the clock was past the log at each tick of this second.
    gaps: Vec<u64>,
    /// The least that lockstep needs, in ticks.
    pub buffer: u64,
    /// What the world has yet to make up of the clock's leaps.
    leap: i128,
}

impl Delay {
    pub fn new(pace: Pace) -> Self {
        Self { pace, wanted: 0, applied: None, gaps: Vec::new(), buffer: 0, leap: 0 }
    }

    pub fn target(&self, settings: &ClientSettings) -> u32 {
        let most = settings.adaptive_delay.map_or(0, |(most, _)| most);
        (self.wanted.min(most.into()) as u32).max(settings.input_delay)
    }

    /// Adapts once a second. It falls only by two ticks or more, so that a link on the edge does not make it waver.
    pub fn observe(&mut self, gap: u64, settings: &ClientSettings) {
        let Some((_, depth)) = settings.adaptive_delay else { return };
        self.gaps.push(gap);
        if self.gaps.len() as u64 >= self.pace.ticks(1) {
            let outliers = self.gaps.len() / OUTLIERS_ONE_IN;
            let wanted = self.gaps.select_nth_unstable_by(outliers, |a, b| b.cmp(a)).1.saturating_sub(depth.into());
            if wanted + 1 != self.wanted || wanted <= u64::from(settings.input_delay) {
                self.wanted = wanted;
            }
            self.gaps.clear();
        }
    }

    /// Keeps the world where it was when the clock leaps.
    pub fn absorb(&mut self, leap: Position) {
        self.leap += leap.0;
    }

    /// In whole ticks.
    pub fn applied(&self) -> u64 {
        self.applied.map_or(0, |(applied, _)| (applied / Position::TICK) as u64)
    }

    /// Raises it at once.
    pub fn raise_to(&mut self, ticks: u64) {
        self.applied.iter_mut().for_each(|(applied, _)| *applied = (i128::from(ticks) * Position::TICK).max(*applied));
    }

    /// The place to show when the clock is at `clock`.
    pub fn apply(&mut self, now: Micros, clock: Position, settings: &ClientSettings) -> Position {
        let target = i128::from(u64::from(self.target(settings)).max(self.buffer)) * Position::TICK;
        let (applied, moved_at) = self.applied.get_or_insert((target, now));
        let most = self.pace.position(now - std::mem::replace(moved_at, now)).0.max(0) / SLEW_ONE_IN;
        *applied += (target - *applied).clamp(-most, most);
        self.leap = (self.leap - most * SLEW_ONE_IN / super::clock::SLEW_ONE_IN).max(0);
        Position(clock.0 - *applied - self.leap)
    }
}
