//! The move of a character with a mass. Its sweeps find the way over the level, and the solver then takes it along that way
//! as a dynamic body, so that whatever moves meets it there with its real momentum.

use alloc::vec::Vec;

use super::effort::Burdens;
use super::ground::Ground;
use super::walker::{ROUNDING, Walker};
use super::{Intent, SKIN};
use crate::constants::{HANGING_SHARE, LIFT_OFF_SPEED, MAX_POSITION, MAX_SPEED};
use crate::island::{Action, Finish};
use crate::math::{Fx, Vec3};
use crate::object::Character;
use crate::range::{clamp_each, clamp_length, within};

impl Walker<'_> {
    pub fn plan_with_mass(&mut self, intent: Intent, pull: Option<Vec3>) -> Action {
        let (start, before, wanted) = (self.position, self.own.velocity(), self.level(intent.velocity));
        let touching = if self.may_be_pressed() { self.overlaps() } else { Vec::new() };
        if let Some(velocity) = self.escape(&touching, wanted) {
            let finish = Finish::Exactly(clamp_each(self.position, MAX_POSITION), velocity);
            return Action { start, velocity, finish, ..Action::default() };
        }
        let burdens = Burdens::new(&touching, pull);
        let hangs = pull.is_some_and(|pull| -pull.dot(self.up) < self.gravity.dot(self.up) * self.mass * HANGING_SHARE);
        let Some((drop, ground)) = self.stance(before).filter(|_| !hangs) else {
            let [steered, _] = self.exert(self.steer_in_air(before, wanted) - before, wanted, &burdens);
            let share = if Character::is_grounded(&self.own) { self.rate * 2 } else { self.rate };
            return self.leap(before + steered, share, wanted, &burdens);
        };
        let (carry, is_loose) = (self.carry(&ground), self.body(ground.object).is_some());
        // Its weight and its fall go through the solver if anything else could feel them.
        let bears_down = is_loose || burdens.any();
        let fall = (before - carry).dot(ground.normal);
        let kept = if bears_down { ground.normal * fall } else { Vec3::ZERO };
        self.stride.landed = (-fall > LIFT_OFF_SPEED).then_some(-fall);
        let old = self.level(before - carry - kept);
        let [change, against] =
            self.exert(clamp_length(wanted - old, self.rules.acceleration / self.rate), wanted, &burdens);
        // It pushes by a force. A sudden change of velocity would be a blow, which friction could not hold.
        let (own, effort) =
            (old + change - against, self.brace(&burdens, change, wanted) + against * self.mass * self.rate);
        self.push_off(&ground, change - against, effort, intent.jump);
        self.stride.jumped = intent.jump > Fx::ZERO;
        if self.stride.jumped {
            let rise = self.along(own, ground.normal).dot(self.up).max(Fx::ZERO) + intent.jump;
            return self.leap(carry + own + self.up * rise, self.rate * 2, wanted, &burdens);
        }
        self.sink(drop);
        let planned = self.cross_ground(ground, own, Fx::ONE, wanted);
        if self.met_body || self.stride.ground.is_none() && bears_down {
            (self.position, self.stride.ground) = (start, self.met_body.then_some(ground));
            let velocity = clamp_length(self.along(own, ground.normal) + carry + ground.normal * fall, MAX_SPEED);
            self.stand_on(&ground, effort);
            return Action { start, velocity, ..Action::default() };
        }
        let action = self.follow(start, planned);
        if bears_down {
            self.position = start;
            self.stand_on(&ground, effort);
            let finish = match action.finish {
                Finish::Snap(from, by) => Finish::Snap(from + kept / self.rate, by),
                other => other,
            };
            return Action { velocity: clamp_length(action.velocity + kept, MAX_SPEED), finish, ..action };
        }
        self.hover();
        action
    }

    /// The ground at its feet and the drop to that, unless it is leaving.
    fn stance(&self, velocity: Vec3) -> Option<(Fx, Ground)> {
        let (drop, ground) = self.ground_below(SKIN * 2)?;
        let leaving = velocity - self.carry(&ground);
        let normals = [ground.normal, self.up, self.bearing(&ground)];
        normals.iter().any(|&normal| leaving.dot(normal) <= LIFT_OFF_SPEED).then_some((drop, ground))
    }

    /// Flies, with one over `share` of a second's gravity: half a step's at take-off, so that its positions lie on the parabola. A
    /// flight that anything else could feel is left to the solver.
    fn leap(&mut self, velocity: Vec3, share: i32, wanted: Vec3, burdens: &Burdens) -> Action {
        let start = self.position;
        if !burdens.any() {
            let planned = self.take_flight(velocity + self.gravity / share, wanted);
            if !self.met_body && self.stride.ground.is_none_or(|ground| self.body(ground.object).is_none()) {
                self.hover();
                return self.follow(start, planned);
            }
        }
        self.stride.ground = None;
        Action { start, velocity: clamp_length(velocity, MAX_SPEED), ..Action::default() }
    }

    /// The solver moves it in a straight line at the velocity that it ends with. What else took it from `start` to where it
    /// is now comes before that if it is upward, and after if it is downward, so that the line passes over steps and slopes.
    fn follow(&self, start: Vec3, velocity: Vec3) -> Action {
        let velocity = clamp_length(velocity, MAX_SPEED);
        let (straight, mut action) = (start + velocity / self.rate, Action { start, velocity, ..Action::default() });
        match self.position - straight {
            rest if within(rest, ROUNDING) => {}
            rest if rest.dot(self.up) > Fx::ZERO => action.start = clamp_each(start + rest, MAX_POSITION),
            rest => action.finish = Finish::Snap(straight, rest),
        }
        action
    }
}
