//! The wheels of a step's vehicles, or of a slice's: their ground and rows before the solve, and their carry-over after it.

use alloc::vec::Vec;

use super::step::Tick;
use crate::broadphase::{Index, Side, Slot};
use crate::constants::SLEEP_SPEED;
use crate::cursor::Cursor;
use crate::math::{Vec3, quick};
use crate::narrowphase::{Foothold, Struts, would_stand_on};
use crate::object::Chassis;
use crate::solver::{Body, Clock, Mounted, Surface, WheelConstraint, turn_wheel};
use crate::state::WheelState;

/// Both lists are in the order of their vehicles, and then of their wheels. A wheel's ground comes before its chock.
#[derive(Clone, Default)]
pub(super) struct Wheels {
    pub states: Vec<WheelState>,
    pub constraints: Vec<WheelConstraint>,
}

/// What a tyre finds at a foothold on this `ground`, which is this `body` if it moves.
#[inline]
fn surface_at(ground: Side, body: Option<u32>, foothold: &Foothold) -> Surface {
    let definition = ground.definition;
    let [root, _] = definition.coefficients(definition.shape().finish(foothold.piece));
    Surface {
        body,
        friction: root * root,
        rolling_resistance: definition.rolling_resistance,
        velocity: quick::outward(&ground.place.axes, definition.surface_velocity()),
    }
}

/// Whether a wheel of either of two neighbours would stand on the other, were both awake.
#[inline]
pub(super) fn would_carry(index: &Index, one: &Slot, other: &Slot) -> bool {
    let stands = |vehicle: &Slot, ground: &Slot| {
        let near = vehicle.near.iter().map(|near| index.slots[near.slot as usize].side());
        would_stand_on(vehicle.side(), ground.side(), near)
    };
    index.has_vehicles() && (stands(one, other) || stands(other, one))
}

impl Wheels {
    pub fn clear(&mut self) {
        self.states.clear();
        self.constraints.clear();
    }

    /// Adds the wheels of the body `at`, if it has any. It meets these `others`, in id order, each with its body if it moves.
    #[inline]
    pub fn add<'a>(
        &mut self,
        (clock, bodies): (&Clock, &mut [Body]),
        (at, side): (u32, Side),
        last: &[WheelState],
        others: impl Iterator<Item = (Option<u32>, Side<'a>)> + Clone,
    ) {
        let Some(chassis) = side.definition.chassis() else { return };
        let (struts, controls) = (Struts::of(side), side.definition.controls());
        let steer = Chassis::steering(controls.steer);
        for (index, mount) in (0..).zip(&chassis.mounts) {
            let (last, fresh) = (last.get(usize::from(index)), WheelState::new(side.id, index));
            let footing = side.definition.can_touch().then(|| struts.footing(mount, last, others.clone())).flatten();
            let (state, WheelState { angle, spin, .. }) = (self.states.len() as u32, *last.unwrap_or(&fresh));
            let next = self.states.push_mut(WheelState { angle, spin, ..fresh });
            let Some((ground, chock)) = footing else { continue };
            (next.ground, next.chock) = (Some(ground.side.id), chock.map(|chock| chock.met.side.id));
            let heading = chassis.heading(&mount.wheel, steer);
            let mounted = Mounted { body: at, axes: &struts.axes, mount, heading, controls: &controls, state, last };
            let (body, surface) = (ground.mark, surface_at(ground.side, ground.mark, &ground.foothold));
            self.constraints.push(WheelConstraint::new(clock, bodies, mounted, &ground.foothold, &surface));
            self.constraints.extend(chock.and_then(|chock| WheelConstraint::against(clock, bodies, mounted, &chock)));
            let is_moving = body.is_some_and(|ground| !bodies[ground as usize].dynamic);
            bodies[at as usize].driven |= is_moving || surface.velocity != Vec3::ZERO;
        }
    }

    /// After the solve: brings the carry-over up to date, and keeps awake the vehicles whose wheels turn.
    #[inline(never)]
    pub fn roll(&mut self, clock: &Clock, bodies: &mut [Body]) {
        let (mut constraints, mut next) = (Cursor(&self.constraints), 0);
        for states in self.states.chunk_by_mut(|one, other| one.vehicle == other.vehicle) {
            let first = next;
            next += states.len() as u32;
            let Ok(at) = bodies.binary_search_by_key(&states[0].vehicle, |body| body.id) else { continue };
            let (body, controls) = (&bodies[at], bodies[at].definition.controls());
            let Some(chassis) = body.definition.chassis().filter(|_| !body.is_reused()) else { continue };
            let mut driven = false;
            for ((place, state), mount) in (first..).zip(states).zip(&chassis.mounts) {
                let (wheel, constraint) = (&mount.wheel, constraints.seek(place, |constraint| constraint.state));
                constraint.inspect(|constraint| constraint.carry_over(clock, wheel.travel, state));
                turn_wheel(clock, (wheel, &controls, body.mass), constraint, state);
                driven |= wheel.driven && controls.torque.abs() > controls.brake;
                driven |= state.spin.abs() * wheel.radius > SLEEP_SPEED[0];
            }
            bodies[at].driven |= driven;
        }
    }

    /// Takes the carry-over of some whole vehicles, as slices left it.
    pub fn adopt(&mut self, results: &[WheelState]) {
        for result in results {
            if let Ok(at) = self.states.binary_search_by_key(&result.key(), WheelState::key) {
                self.states[at] = *result;
            }
        }
    }
}

impl Tick {
    /// `predicted` are the wheels that an earlier prediction of this tick ended with.
    #[inline(never)]
    pub fn find_wheels(&mut self, index: &Index, [last, predicted]: [&[WheelState]; 2], clock: &Clock) {
        self.wheels.clear();
        if !index.has_vehicles() {
            return;
        }
        let (mut last, mut predicted) = (Cursor(last), Cursor(predicted));
        for (at, &(id, slot)) in (0..).zip(&self.slots) {
            if self.bodies[at as usize].is_reused() {
                self.wheels.states.extend_from_slice(predicted.run(id, |wheel| wheel.vehicle));
                continue;
            }
            let slot = &index.slots[slot as usize];
            let near = slot.near.iter().map(|near| &index.slots[near.slot as usize]);
            let others = near.filter(|other| other.island.is_none()).map(|other| (other.body, other.side()));
            self.wheels.add((clock, &mut self.bodies), (at, slot.side()), last.run(id, |wheel| wheel.vehicle), others);
        }
    }
}
