//! A row that is not simply locked: it has limits, a motor or a spring.
//!
//! Such a row is in one [`Mode`] at a time. After each solve it checks that the result agrees with its mode, and if
//! not changes mode, and the mechanism is solved again.

use super::block::{Block, IMPULSE_LIMIT};
use super::part::Part;
use crate::constants::{
    JOINT_TOLERANCE, MAX_SPEED, MOTOR_ARRIVED, MOTOR_BRAKING, MOTOR_CRUISE, MOTOR_GIVE_BITS, MOTOR_RATE, SPRING_SETTLED,
};
use crate::joint::Spring;
use crate::math::Fx;
use crate::solver::Clock;
use crate::solver::scaled::Scaled;

/// A spring whose own response is below 2^-10 of a rigid row's is applied as a plain force.
const EXPLICIT_BITS: i32 = 10;
/// Far beyond any body's speed, and within what a row can hold.
const FASTEST: Fx = Fx::from_int(1 << 18);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The motor has its way, or there is none.
    #[default]
    Free,
    /// The motor is at its ceiling, one way or the other.
    Pushing,
    Pulling,
    /// A limit holds.
    AtMin,
    AtMax,
}

impl Mode {
    pub const BITS: u32 = 3;

    pub fn from_bits(bits: u8) -> Self {
        let all = [Self::Free, Self::Pushing, Self::Pulling, Self::AtMin, Self::AtMax];
        all.get(usize::from(bits % (1 << Self::BITS))).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Speed(Fx),
    Target(Fx),
}

/// What the joint asks of the row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub min: Option<Fx>,
    pub max: Option<Fx>,
    pub goal: Option<Goal>,
    pub spring: Option<Spring>,
    pub force: Option<Scaled>,
    /// The most speed at which a limit that was passed is restored.
    pub restoring: Fx,
    pub closes_loop: bool,
    /// Whether another row may oppose its motor.
    pub contested: bool,
    /// Whether it is one of three rows that share `force`.
    pub shares_force: bool,
}

impl Rules {
    pub fn is_rigid_motor(&self) -> bool {
        self.goal.is_some() && self.spring.is_none()
    }
}

/// A mechanism's units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Units {
    pub heaviest: Scaled,
    pub substep: Scaled,
    /// The λ of one newton over a substep.
    pub newton: Scaled,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Freedom {
    pub block: usize,
    pub row: usize,
    pub rules: Rules,
    pub mode: Mode,
    /// The deceleration that a motor with a ceiling can count on.
    braking: Option<Fx>,
    /// The speeds that would reach the limits in this substep.
    low: Fx,
    high: Fx,
    /// A limit cannot pull, so speed spent on restoring it would stay as a bounce. This much is left to tightening.
    deferred: Fx,
    /// The motor's speed and give if it is a row, or else the impulse that stands for it.
    speed: Option<Fx>,
    give: i64,
    constant: i64,
    ceiling: i64,
    limit_give: i64,
}

/// The speed that takes out half of `error` in a substep, or `most`.
#[inline]
pub fn restoring_speed(error: Fx, most: Fx, clock: &Clock) -> Fx {
    let error = error.to_bits().clamp(-1 << 32, 1 << 32);
    Fx::from_bits((-error * i64::from(clock.rate) / 2).max(-most.to_bits()).min(most.to_bits()))
}

impl Freedom {
    pub fn new(block: usize, row: usize, rules: Rules, mode: Mode) -> Self {
        Self { block, row, rules, mode, ..Self::default() }
    }

    /// How far a rigid motor is from its target.
    fn way_left(&self, block: &Block) -> Option<Fx> {
        match self.rules.goal {
            Some(Goal::Target(target)) if self.rules.spring.is_none() => Some(target - block.positions[self.row]),
            _ => None,
        }
    }

    /// A spring may never reach its target, so it counts for as long as it is moving at all.
    pub fn has_somewhere_to_go(&self, block: &Block, parts: &[Part]) -> bool {
        if self.rules.spring.is_some() {
            return block.speed(self.row, parts).abs() > SPRING_SETTLED;
        }
        matches!(self.rules.goal, Some(Goal::Speed(speed)) if speed != Fx::ZERO)
            || self.way_left(block).is_some_and(|way| way.abs() > MOTOR_ARRIVED)
    }

    /// Whether it has to know what it is moving, to stop in time.
    pub fn needs_inertia(&self, block: &Block) -> bool {
        self.rules.force.is_some() && self.way_left(block).is_some_and(|way| way.abs() > MOTOR_ARRIVED / 4)
    }

    /// Takes the inertia in kg, or kg·m².
    pub fn set_inertia(&mut self, inertia: Scaled) {
        let shares = if self.rules.shares_force { Fx::from_ratio(4, 7) } else { Fx::ONE };
        self.braking = self.rules.force.map(|force| (force / inertia).times(MOTOR_BRAKING * shares));
    }

    /// With a deceleration a to hand, v = √(2 a x + (a/k)²) − a/k closes the way x at the rate k when near, and never
    /// asks for more than a.
    fn approach(&self, way: Fx) -> Fx {
        let distance = way.abs().min(Fx::from_int(10_000));
        let mut speed = (distance * MOTOR_RATE).min(distance * MOTOR_CRUISE.0 + MOTOR_CRUISE.1);
        if let Some(braking) = self.braking.filter(|&braking| braking < Fx::from_int(50_000)) {
            let knee = braking / MOTOR_RATE;
            speed = speed
                .min(crate::math::sqrt_wide((2 * braking.mul_wide(distance) + knee.mul_wide(knee)) as u128) - knee);
        }
        speed.min(MAX_SPEED) * way.signum()
    }

    /// Works out this substep's bounds, after the block was built as if the row were locked.
    pub fn prepare(&mut self, block: &mut Block, parts: &[Part], units: &Units, clock: &Clock) {
        let (row, rules) = (self.row, self.rules);
        let position = block.positions[row];
        self.deferred = Fx::ZERO;
        let mut reaching = |room: Fx| {
            if room >= Fx::ZERO {
                return room * clock.rate;
            }
            let speed = restoring_speed(room, rules.restoring, clock);
            let kept = if rules.closes_loop { speed } else { speed.min(JOINT_TOLERANCE * clock.rate) };
            self.deferred = speed - kept;
            -kept
        };
        self.low = rules.min.map_or(Fx::MIN, |min| -reaching(position - min));
        self.high = rules.max.map_or(Fx::MAX, |max| reaching(max - position));
        if rules.closes_loop {
            let past = position - position.max(rules.min.unwrap_or(Fx::MIN)).min(rules.max.unwrap_or(Fx::MAX));
            block.soften(parts, row, past);
        }
        (self.speed, self.constant, self.limit_give) = (None, 0, block.give[row]);
        self.give = if rules.contested { block.response(row) >> MOTOR_GIVE_BITS } else { 0 };
        match (rules.goal, rules.spring) {
            (Some(Goal::Target(target)), Some(spring)) => self.stretch(spring, position - target, block, parts, units),
            (Some(Goal::Target(target)), None) => self.speed = Some(self.approach(target - position)),
            (Some(Goal::Speed(speed)), _) => self.speed = Some(speed),
            (None, _) => {}
        }
        self.ceiling = match rules.force {
            Some(force) if !rules.shares_force || self.speed.is_none() => {
                block.held_impulse(row, units.newton * force, Fx::ONE)
            }
            _ => i64::MAX,
        };
        self.constant = self.constant.clamp(-self.ceiling, self.ceiling);
        self.mode = match self.mode {
            Mode::Pushing | Mode::Pulling if self.speed.is_none() || self.ceiling == i64::MAX => Mode::Free,
            Mode::AtMin if self.low < -MAX_SPEED => Mode::Free,
            Mode::AtMax if self.high > MAX_SPEED => Mode::Free,
            Mode::Free => self.limit_passed(self.speed.filter(|_| rules.spring.is_none())).unwrap_or(Mode::Free),
            mode => mode,
        };
    }

    /// A spring gives the impulse −h k x − γ u, with γ = h (θ h k + c). θ = 0 keeps its energy exactly and θ = 1 is
    /// stable at any stiffness, so θ = (h ω)², up to 1.
    fn stretch(&mut self, spring: Spring, extension: Fx, block: &mut Block, parts: &[Part], units: &Units) {
        let (row, h) = (self.row, units.substep);
        let per_impulse = block.scale(row).squared() / units.heaviest;
        let response = Scaled::new(block.response(row) as u64, -60) * per_impulse;
        let (stiffness, damping) = (Scaled::of(spring.stiffness), Scaled::of(spring.damping));
        let drag = (h * h * stiffness * response).min(Scaled::ONE) * h * stiffness + damping;
        if (h * drag * response).shifted(EXPLICIT_BITS) < Scaled::ONE {
            let pull = block.held_impulse(row, units.newton * stiffness, extension);
            self.constant = -(pull + block.held_impulse(row, units.newton * drag, block.speed(row, parts)))
                .clamp(-IMPULSE_LIMIT, IMPULSE_LIMIT);
        } else {
            let give = Scaled::ONE / (h * drag * per_impulse);
            let bits = (give.magnitude() + 3).clamp(0, 40) / 2;
            block.shrink(row, bits as u32);
            self.give = give.shifted(-2 * bits).times_bits(1 << 60).max(block.response(row) >> MOTOR_GIVE_BITS);
            self.limit_give >>= 2 * bits;
            self.speed = Some(-(stiffness / drag).times(extension).clamp(-FASTEST, FASTEST));
        }
    }

    /// The speed by which the row is to be moved without keeping it.
    pub fn deferred(&self) -> Fx {
        match self.mode {
            Mode::AtMin => self.deferred,
            Mode::AtMax => -self.deferred,
            _ => Fx::ZERO,
        }
    }

    fn limit_passed(&self, speed: Option<Fx>) -> Option<Mode> {
        let speed = speed?;
        (speed < self.low).then_some(Mode::AtMin).or((speed > self.high).then_some(Mode::AtMax))
    }

    /// Sets the row up for its mode.
    pub fn engage(&self, block: &mut Block, parts: &mut [Part]) {
        let row = self.row;
        let (target, give, impulse) = match self.mode {
            Mode::AtMin => (Some(self.low), self.limit_give, 0),
            Mode::AtMax => (Some(self.high), self.limit_give, 0),
            Mode::Pushing => (None, 0, self.ceiling),
            Mode::Pulling => (None, 0, -self.ceiling),
            Mode::Free => (self.speed, self.give, self.constant),
        };
        (block.active[row], block.firm[row]) = (target.is_some(), matches!(self.mode, Mode::AtMin | Mode::AtMax));
        (block.targets[row], block.give[row]) = (target.unwrap_or_default(), give);
        if target.is_none() && impulse != block.impulses[row] {
            let mut change = [0; 3];
            change[row] = impulse.wrapping_sub(block.impulses[row]);
            block.apply(&change, parts);
        }
    }

    /// The impulse that the motor would give at this speed.
    fn effort(&self, block: &Block, speed: Fx) -> i64 {
        let Some(wanted) = self.speed else { return self.constant };
        let lacking = i128::from(block.scaled_speed(self.row, (wanted - speed).clamp(-FASTEST, FASTEST))) << 60;
        let effort = lacking.checked_div(self.give.into()).unwrap_or(lacking);
        effort.clamp((-self.ceiling).into(), self.ceiling.into()) as i64
    }

    /// Changes mode if the solve disagrees with it, and tells whether it did. Letting go needs `may_let_go`, so that
    /// the last passes end with no limit broken.
    pub fn revise(&mut self, block: &Block, parts: &[Part], may_let_go: bool) -> bool {
        let (impulse, old) = (block.impulses[self.row], self.mode);
        let saturated =
            (impulse > self.ceiling).then_some(Mode::Pushing).or((impulse < -self.ceiling).then_some(Mode::Pulling));
        self.mode = match old {
            Mode::AtMin if may_let_go && impulse < self.effort(block, self.low) => saturated.unwrap_or(Mode::Free),
            Mode::AtMax if may_let_go && impulse > self.effort(block, self.high) => saturated.unwrap_or(Mode::Free),
            Mode::AtMin | Mode::AtMax => old,
            Mode::Free => saturated.or_else(|| self.limit_passed(Some(block.speed(self.row, parts)))).unwrap_or(old),
            Mode::Pushing | Mode::Pulling => {
                let speed = block.speed(self.row, parts);
                let eased = may_let_go && self.effort(block, speed) != impulse;
                if eased { Mode::Free } else { self.limit_passed(Some(speed)).unwrap_or(old) }
            }
        };
        self.mode != old
    }
}

/// Holds the three rows of a ball's motor to one ceiling: if their impulse is too long, each gets its part of the
/// ceiling in that direction. Tells whether it did.
pub fn share_force(rows: &mut [Freedom], block: &Block, units: &Units) -> bool {
    let Some(force) = rows[0].rules.force.filter(|_| rows.iter().any(|row| row.ceiling == i64::MAX)) else {
        return false;
    };
    let share = units.newton * force / Scaled::of(block.total().length());
    let exceeded = share < Scaled::ONE;
    for freedom in rows.iter_mut().filter(|row| exceeded && row.ceiling == i64::MAX) {
        freedom.ceiling = share.times_bits(block.impulses[freedom.row].saturating_abs());
    }
    exceeded
}
