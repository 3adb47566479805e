//! Limits, motors and springs in lanes: which of them holds a row, and when that changes.

use super::row::{ROW_LIMIT, Row};
use super::stage::Lane;
use crate::constants::{JOINT_TOLERANCE, SPRING_TOLERANCE};
use crate::solver::num::format::{Coefficient, Format, Position};
use crate::solver::num::lanes::{Eight, LANES, ONE};

/// Units of speed or impulse by which rounding can seem to put a row past a bound.
const ROUNDING: i32 = 32;

/// A row with limits and a drive. At any time it is at a limit, or its drive is at a ceiling, or the drive has its way.
#[derive(Clone, Copy)]
pub struct Bounded<L> {
    pub limits: [L; 2],
    /// What the drive wants at the position `start`, and half the share of the way from there that is taken off that.
    wanted_at_start: L,
    gain: L,
    pub start: L,
    compliance: L,
    /// The most that the drive pulls with, and pushes with.
    ceiling: L,
    push: L,
    pub part: L,
    /// Above zero for a weak spring. What it wants is then an impulse, less `damping` times the row's speed, and it takes the
    /// share `relaxation` of any change in that.
    weak: L,
    damping: L,
    relaxation: L,
    /// A spring also wants `memory` times the speed that the row had before the substep.
    memory: L,
    before: L,
    /// For this substep: the speeds that would reach the limits, the one wanted, and the drive's least and most impulse.
    reaching: [L; 2],
    wanted: L,
    range: [L; 2],
    /// −1 at the lower and 1 at the upper, or 0.
    pub at_limit: L,
    at_ceiling: L,
}

impl<L: Eight> Bounded<L> {
    #[inline(always)]
    pub fn new(token: L::Token, lanes: &[Lane; LANES], row: usize) -> Self {
        let [min, max, wanted_at_start, gain, start, compliance, ceiling, part] =
            L::columns(token, lanes.each_ref().map(|lane| &lane.bounds[row][0]));
        let [weak, damping, relaxation, memory, zero, push, ..] =
            L::columns(token, lanes.each_ref().map(|lane| &lane.bounds[row][1]));
        let (limits, reaching, range) = ([min, max], [zero; 2], [zero; 2]);
        let (wanted, at_limit, at_ceiling) = (zero, zero, zero);
        Self {
            limits,
            wanted_at_start,
            gain,
            start,
            compliance,
            ceiling,
            push,
            part,
            weak,
            damping,
            relaxation,
            memory,
            before: zero,
            reaching,
            wanted,
            range,
            at_limit,
            at_ceiling,
        }
    }

    /// A guess from the last tick's mean `impulse`.
    #[inline(always)]
    pub fn guess(&mut self, position: L, impulse: L) {
        let (zero, one, near) =
            (impulse.constant(0), impulse.constant(1), impulse.constant(Position::of(JOINT_TOLERANCE) as i32));
        let low = impulse.min(self.limits[0] + near - position).if_positive(zero - one, zero);
        self.at_limit = (zero - impulse).min(position + near - self.limits[1]).if_positive(one, low);
        let strained = impulse.size() - self.ceiling.times(impulse.constant(ONE / 8 * 7));
        let slack = (self.ceiling - self.push).min(impulse + one).if_positive(one, zero);
        self.at_ceiling = strained.if_positive(impulse.if_positive(one, zero - one), slack);
    }

    #[inline(always)]
    pub fn is_sprung(&self) -> bool {
        self.weak.max(self.memory.size()).any_positive()
    }

    /// Before [`Self::aim`], for a spring: takes the speed that the row has before any force acts.
    #[inline(always)]
    pub fn remember(&mut self, speed: L) {
        self.before = speed;
    }

    /// Starts a substep, given the speeds that would reach the limits, and the one that would have come this far from `start`.
    #[inline(always)]
    pub fn aim(&mut self, reaching: [L; 2], gone: L) {
        self.reaching = reaching;
        let half = gone.times(self.gain).within(gone.constant(2 * ROW_LIMIT));
        self.wanted =
            (self.wanted_at_start - half - half + self.before.times(self.memory)).within(gone.constant(ROW_LIMIT));
        let force = self.force(self.before);
        let least = gone.constant(0) - self.ceiling;
        self.range = [self.weak.if_positive(force, least), self.weak.if_positive(force, self.push)];
    }

    /// A weak spring's impulse, if the row ends the substep at this speed.
    #[inline(always)]
    fn force(&self, speed: L) -> L {
        (self.wanted - speed.times(self.damping)).within(self.ceiling)
    }

    /// Brings a weak spring's impulse toward the one for this `speed`, and gives the change.
    #[inline(always)]
    pub fn follow(&mut self, speed: L) -> L {
        let (zero, miss) = (speed.constant(0), self.force(speed) - self.range[0]);
        let tolerance = (speed - self.before).size().times(zero.constant(Coefficient::of(SPRING_TOLERANCE) as i32));
        let matters = (self.weak - self.at_limit.size()).min(miss.size() - tolerance - zero.constant(2));
        let change = matters.if_positive(miss.times(self.relaxation), zero);
        self.range = [self.range[0] + change, self.range[1] + change];
        change
    }

    /// Sets the row up for its state, and gives what has to be added to its impulse outside the solve.
    #[inline(always)]
    pub fn engage(&self, row: &mut Row<L>) -> L {
        let (zero, one) = (row.impulse.constant(0), row.impulse.constant(1));
        row.firm = self.at_limit.size();
        row.active = row.firm.if_positive(one, (self.range[1] - self.range[0]).min(one - self.at_ceiling.size()));
        row.target = row.firm.if_positive(self.at_limit.if_positive(self.reaching[1], self.reaching[0]), self.wanted);
        row.compliance = row.firm.if_positive(zero, self.compliance);
        row.active.if_positive(zero, self.at_ceiling.if_positive(self.range[1], self.range[0]) - row.impulse)
    }

    /// Changes state where the solve disagrees with it, and is above zero there.
    #[inline(always)]
    pub fn revise(&mut self, impulse: L, speed: L) -> L {
        let (zero, one, slack) = (speed.constant(0), speed.constant(1), speed.constant(ROUNDING));
        let (over, under) = (impulse - self.range[1] - slack, self.range[0] - impulse - slack);
        // Above zero if the drive would give more than this impulse, at that speed.
        let eager = self.wanted - speed - self.compliance.times(impulse);
        let lifts_off = under.max((zero - over - slack - slack).min(eager - slack));
        let drops_off = over.max((zero - under - slack - slack).min(zero - eager - slack));
        let released = self.at_limit.if_positive(drops_off, lifts_off);
        let saturated = over.if_positive(one, under.if_positive(zero - one, zero));
        let eased = self.at_ceiling.if_positive(zero - eager, eager).min(self.range[1] - self.range[0]) - slack;
        let at_ceiling = self.at_ceiling.size().if_positive(eased.if_positive(zero, self.at_ceiling), saturated);
        let passed = (speed - self.reaching[1] - slack)
            .if_positive(one, (self.reaching[0] - speed - slack).if_positive(zero - one, zero));
        let (held, before) = (self.at_limit.size(), [self.at_limit, self.at_ceiling]);
        let free = (at_ceiling - self.at_ceiling).size().if_positive(zero, passed);
        self.at_limit = held.if_positive(released.if_positive(zero, self.at_limit), free);
        self.at_ceiling = held.if_positive(released.if_positive(saturated, self.at_ceiling), at_ceiling);
        (self.at_limit - before[0]).size().max((self.at_ceiling - before[1]).size())
    }
}
