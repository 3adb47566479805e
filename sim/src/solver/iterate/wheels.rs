//! Wheels beside the lanes: swept one vehicle at a time, in 64 bits, before each substep's contacts.
//!
//! A wheel's impulses are small beside its vehicle's speed, and an island's unit would round them coarsely. So each vehicle
//! keeps the part that its lanes have yet to be given. Wheels start from their own last impulses, and are no part of the
//! contacts' warm start.

use alloc::vec::Vec;
use core::ops::Range;

use super::bodies::{SPEED_LIMIT, SolverBodies, widen};
use super::residual::Residuals;
use crate::constants::{BOTTOMING_SPEED, KEPT_PUSH_OUT, ROLLING_TOLERANCE_BITS, WHEEL_PASSES, WHEEL_TOLERANCE};
use crate::math::quick::{self, mul};
use crate::math::{Fx, Vec3};
use crate::solver::Work;
use crate::solver::num::format::SpeedUnit;
use crate::solver::num::scaled::Scaled;
use crate::solver::wheel::{WheelConstraint, WheelOutcome, WheelRow};

/// A body's v and w.
type Speeds = [Vec3; 2];

#[derive(Clone)]
struct Vehicle {
    slot: usize,
    island: u32,
    unit: SpeedUnit,
    wheels: Range<usize>,
    /// What its wheels' impulses add to its speeds in a substep, and what rounding has yet to add.
    kick: Speeds,
    owed: Speeds,
    /// Whether a wheel has been loaded, and whether one has met its stop.
    loaded: bool,
    bottomed: bool,
}

#[derive(Clone, Copy)]
struct Swept {
    /// Of a dynamic ground, or 0.
    slot: usize,
    /// The spring's row steps to `kept` times its impulse, plus `step` times the speed that it lacks.
    kept: Fx,
    step: Fx,
    outcome: WheelOutcome,
}

#[derive(Clone, Default)]
pub struct Wheels {
    vehicles: Vec<Vehicle>,
    /// By wheel.
    swept: Vec<Swept>,
}

#[inline(always)]
fn speed_of(row: &WheelRow, side: usize, [v, w]: &Speeds) -> Fx {
    Fx::from_bits(
        (quick::dot_wide(row.direction, *v).wrapping_add(quick::dot_wide(row.turning[side], *w)) >> 32) as i64,
    )
}

#[inline(always)]
fn push(row: &WheelRow, side: usize, impulse: Fx, [v, w]: &mut Speeds) {
    *v = quick::add(*v, quick::times(row.direction, impulse));
    *w = quick::add(*w, quick::times(row.turning[side], impulse));
}

#[inline(always)]
fn sum(a: &Speeds, b: &Speeds) -> Speeds {
    [quick::add(a[0], b[0]), quick::add(a[1], b[1])]
}

#[inline(always)]
fn difference(a: &Speeds, b: &Speeds) -> Speeds {
    [quick::sub(a[0], b[0]), quick::sub(a[1], b[1])]
}

/// Adds to a slot's speeds, and gives what was too fine for them.
#[inline(always)]
fn deposit(bodies: &mut SolverBodies, slot: usize, unit: SpeedUnit, mut change: Speeds) -> Speeds {
    let (speeds, unpushed) = (&mut bodies.speeds[slot], &mut bodies.unpushed[slot]);
    for at in 0..6 {
        let part = &mut change[at / 3][at % 3];
        let count = unit.count(*part, SPEED_LIMIT);
        *part -= unit.speed(count);
        let speed = speeds[at].saturating_add(count).clamp(-SPEED_LIMIT, SPEED_LIMIT);
        (speeds[at], unpushed[at]) = (speed, unpushed[at].wrapping_add(speed.wrapping_sub(speeds[at])));
    }
    change
}

/// A wheel's two bodies while it is solved. The second counts only if it is dynamic.
struct Pair<'a> {
    wheel: &'a WheelConstraint,
    own: &'a mut Speeds,
    ground: Speeds,
    substep: i32,
}

impl Pair<'_> {
    #[inline(always)]
    fn speed(&self, at: usize) -> Fx {
        let row = &self.wheel.rows[at];
        let own = speed_of(row, 0, self.own) + row.carried + row.carried_step * self.substep;
        if self.wheel.b.is_some() { own - speed_of(row, 1, &self.ground) } else { own }
    }

    #[inline(always)]
    fn push(&mut self, at: usize, impulse: Fx) {
        let row = &self.wheel.rows[at];
        if self.wheel.b.is_some() {
            let own = mul(impulse, self.wheel.share);
            push(row, 0, own, self.own);
            push(row, 1, own - impulse, &mut self.ground);
        } else if impulse != Fx::ZERO {
            push(row, 0, impulse, self.own);
        }
    }
}

impl Swept {
    /// One step for each row. It gives how far that left the vehicle's other wheels short, and whether the stop pushed.
    #[inline(always)]
    fn solve(&mut self, pair: &mut Pair) -> (Fx, bool) {
        let (wheel, WheelOutcome { depth, impulses: [last, x, y], .. }) = (pair.wheel, self.outcome);
        let (speed, response) = (pair.speed(0), wheel.rows[0].response);
        let sprung = mul(last, self.kept) + mul(wheel.spring_target(depth) - speed, self.step);
        let lacking = (depth - wheel.stop).min(KEPT_PUSH_OUT) - speed;
        let stopped = lacking > mul(sprung.max(Fx::ZERO) - last, response);
        let load = if stopped { last + lacking / response } else { sprung }.clamp(Fx::ZERO, wheel.most);
        pair.push(0, load - last);
        let speeds = [pair.speed(1), pair.speed(2)];
        let ([along, across], kept) = wheel.tyre.grip(load, [x, y], speeds);
        pair.push(1, along - x);
        pair.push(2, across - y);
        (self.outcome.impulses, self.outcome.speeds) = ([load, along, across], speeds);
        let normal = mul(load - last, if stopped { Fx::ONE } else { self.kept });
        let unfelt = Fx::from_bits(speeds[0].abs().to_bits() >> ROLLING_TOLERANCE_BITS);
        (normal.abs() + (along - x).abs() + mul(across - y, kept).abs() - unfelt, stopped)
    }
}

impl Vehicle {
    /// Works on one of its wheels, with the vehicle at the speeds `own`.
    #[inline(always)]
    fn with<T>(
        &self,
        (wheel, slot): (&WheelConstraint, usize),
        (own, substep): (&mut Speeds, i32),
        bodies: &mut SolverBodies,
        work: impl FnOnce(&mut Pair) -> T,
    ) -> T {
        let ground = if slot == 0 { Speeds::default() } else { widen(self.unit, &bodies.speeds[slot]) };
        let mut pair = Pair { wheel, own, ground, substep };
        let result = work(&mut pair);
        if slot != 0 && pair.ground != ground {
            deposit(bodies, slot, self.unit, difference(&pair.ground, &ground));
            bodies.hold(slot);
        }
        result
    }

    /// Gives its wheels the depths that they have after so many substeps.
    #[inline(always)]
    fn sink(&self, wheels: &[WheelConstraint], swept: &mut [Swept], bodies: &SolverBodies, substeps: i32) {
        let travel = widen(self.unit, &bodies.travel[self.slot]);
        for (wheel, swept) in wheels[self.wheels.clone()].iter().zip(&mut swept[self.wheels.clone()]) {
            let mut parted = speed_of(&wheel.rows[0], 0, &travel) + wheel.rows[0].carried * substeps;
            if swept.slot != 0 {
                parted -= speed_of(&wheel.rows[0], 1, &widen(self.unit, &bodies.travel[swept.slot]));
            }
            swept.outcome.depth = wheel.outcome.depth - parted;
        }
    }
}

impl Wheels {
    pub fn fill(&mut self, work: &Work, bodies: &SolverBodies) {
        self.vehicles.clear();
        self.swept.clear();
        for wheels in work.wheels.chunk_by(|one, other| one.a == other.a) {
            let (first, island, mut kick) =
                (self.swept.len(), work.bodies[wheels[0].a as usize].island, Speeds::default());
            for wheel in wheels {
                let response = Scaled::of(wheel.rows[0].response);
                let step = wheel.firmness / (Scaled::ONE + wheel.firmness * response);
                let [kept, step] = [step * response, step].map(|it| it.times(Fx::ONE));
                self.swept.push(Swept {
                    slot: wheel.b.map_or(0, |b| bodies.slot(b)),
                    kept,
                    step,
                    outcome: wheel.outcome,
                });
                for (row, impulse) in wheel.rows.iter().zip(wheel.outcome.impulses) {
                    push(row, 0, mul(impulse, wheel.share), &mut kick);
                }
            }
            self.vehicles.push(Vehicle {
                slot: bodies.slot(wheels[0].a),
                island,
                unit: bodies.unit(island),
                wheels: first..self.swept.len(),
                kick,
                owed: Speeds::default(),
                loaded: false,
                bottomed: false,
            });
        }
    }

    /// Applies the last substep's impulses again.
    #[inline(never)]
    pub fn warm_start(&mut self, wheels: &[WheelConstraint], bodies: &mut SolverBodies) {
        for vehicle in &mut self.vehicles {
            vehicle.owed = deposit(bodies, vehicle.slot, vehicle.unit, sum(&vehicle.owed, &vehicle.kick));
            for at in vehicle.wheels.clone().filter(|&at| self.swept[at].slot != 0) {
                let Swept { slot, outcome, .. } = self.swept[at];
                vehicle.with((&wheels[at], slot), (&mut Speeds::default(), 0), bodies, |pair| {
                    (0..3).for_each(|row| pair.push(row, outcome.impulses[row]))
                });
            }
        }
    }

    #[inline(never)]
    pub fn sweep(&mut self, wheels: &[WheelConstraint], bodies: &mut SolverBodies, substep: i32) {
        for vehicle in &mut self.vehicles {
            if substep > 0 {
                vehicle.sink(wheels, &mut self.swept, bodies, substep);
            }
            let rounded = widen(vehicle.unit, &bodies.speeds[vehicle.slot]);
            let before = sum(&rounded, &vehicle.owed);
            let mut own = before;
            for _ in 0..WHEEL_PASSES {
                let mut worst = Fx::ZERO;
                for at in vehicle.wheels.clone() {
                    let swept = &mut self.swept[at];
                    let (short, stopped) =
                        vehicle.with((&wheels[at], swept.slot), (&mut own, substep), bodies, |pair| swept.solve(pair));
                    let WheelOutcome { depth, impulses: [load, ..], .. } = swept.outcome;
                    vehicle.bottomed |= stopped && load > Fx::ZERO || depth - wheels[at].stop > BOTTOMING_SPEED;
                    (vehicle.loaded, worst) = (vehicle.loaded || load > Fx::ZERO, worst.max(short));
                }
                if worst <= WHEEL_TOLERANCE {
                    break;
                }
            }
            vehicle.kick = sum(&vehicle.kick, &difference(&own, &before));
            vehicle.owed = deposit(bodies, vehicle.slot, vehicle.unit, difference(&own, &rounded));
        }
    }

    /// After the substeps: notes the islands whose wheels a sweep cannot do justice to. It sees only a wheel's own two bodies,
    /// and nothing that holds them.
    pub fn measure(&mut self, substeps: i32, work: &Work, bodies: &mut SolverBodies, residuals: &mut Residuals) {
        for vehicle in &self.vehicles {
            vehicle.sink(work.wheels, &mut self.swept, bodies, substeps);
            if !vehicle.loaded {
                continue;
            }
            bodies.hold(vehicle.slot);
            let (wheels, residual) = (&work.wheels[vehicle.wheels.clone()], residuals.of(vehicle.island));
            let is_held = bodies.touching.contains(&vehicle.slot);
            residual.coupled |= vehicle.bottomed || is_held || wheels.iter().any(|wheel| wheel.b.is_some());
            residual.failed |=
                bodies.speeds[vehicle.slot].iter().any(|speed| speed.unsigned_abs() >= SPEED_LIMIT as u32 / 2);
            (residual.constraints, residual.powered) = (residual.constraints + 1, true);
        }
    }

    /// Gives the wheels of the islands that are not refused their results, and their vehicles the velocity that is owed. It
    /// comes before the bodies arrive.
    pub fn finish(&self, work: &mut Work, residuals: &Residuals) {
        for vehicle in self.vehicles.iter().filter(|vehicle| !residuals.refuses(vehicle.island)) {
            vehicle.wheels.clone().for_each(|at| work.wheels[at].outcome = self.swept[at].outcome);
            if vehicle.loaded {
                work.bodies[work.wheels[vehicle.wheels.start].a as usize].motion.velocity += vehicle.owed[0];
            }
        }
    }
}
