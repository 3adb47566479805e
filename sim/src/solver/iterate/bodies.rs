//! The one velocity of each body in lanes.
//!
//! A body is six numbers: its velocity v, and w, its spin about its own axes times its radii of gyration. Its energy is
//! then ½ m (v² + w²), and the coefficients of its rows are near 1 at any mass and size. Each island counts them in a unit
//! of its own, so a slow island keeps its precision beside a fast one.

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use super::damping::Damping;
use super::residual::Residuals;
use crate::constants::{PUSH_OUT_SPEED, SLOWEST_SCALE};
use crate::math::fine::{Axes, Rotation, bits, each, vector};
use crate::math::{Fx, Pose, Quat, Vec3, quick};
use crate::solver::num::format::SpeedUnit;
use crate::solver::num::lanes::{LANES, Octet};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock, Work, kinematic_speeds};
use crate::state::Impulses;

/// An island's unit of speed is chosen so that nothing in it starts the tick at more than 2^21 units.
const SPEED_BITS: u32 = 21;
/// This leaves room to grow within the tick, and keeps every sum in a row inside 32 bits.
pub const SPEED_LIMIT: i32 = 1 << 26;

/// Radians, in bits. A body that turns less in a tick has much the same axes at its end.
const SLIGHT_TURN: u64 = 1 << 24;
/// Past this, contacts say little about an uneven body's axes, and turning its spin would set a rod spinning about its length.
const WILD_TURN: u64 = 1 << 32;

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub struct SolverBody {
    pub body: u32,
    /// A kinematic body has a slot for each constraint that needs one, in that constraint's island.
    pub island: u32,
    /// At the start of the tick: v and w.
    speeds: [Vec3; 2],
}

/// Each list of octets has one for each slot: v, w and two spare. Slot 0 is everything that does not move.
#[derive(Clone, Default)]
pub struct SolverBodies {
    /// By body. It is 0 unless the body is dynamic and has a constraint.
    slots: Vec<u32>,
    pub members: Vec<Option<SolverBody>>,
    /// The slots of A and B, by joint and by contact.
    pub of_joints: Vec<[u32; 2]>,
    pub of_contacts: Vec<[u32; 2]>,
    /// Whether any contact has rolling resistance.
    pub any_rolls: bool,
    /// The slots of jointed bodies with no contact, and then with some. Each range is a whole number of batches.
    pub free: Range<usize>,
    pub touching: Range<usize>,
    /// By island: the OR of the sizes of its speeds and impulses.
    sizes: Vec<u64>,
    spare_bits: u32,
    /// By body: whether it has a joint, and a contact or a wheel.
    held: Vec<[bool; 2]>,
    pub speeds: Vec<Octet>,
    pub first_speeds: Vec<Octet>,
    /// What forces add in a substep.
    pub pushes: Vec<Octet>,
    /// The sum of the speeds at which the substeps were taken.
    pub travel: Vec<Octet>,
    /// The speeds without this substep's contact impulses.
    pub unpushed: Vec<Octet>,
    /// The most that contacts have added or taken in any substep.
    pub pushed: Vec<Octet>,
    pub damping: Damping,
}

#[inline]
fn narrow(unit: SpeedUnit, [v, w]: [Vec3; 2]) -> Octet {
    let [a, b, c, d, e, f] = [v.x, v.y, v.z, w.x, w.y, w.z].map(|part| unit.count(part, SPEED_LIMIT));
    [a, b, c, d, e, f, 0, 0]
}

/// What torques add to w in a substep.
#[inline]
fn twist(body: &Body) -> Vec3 {
    if body.twist == Vec3::ZERO { Vec3::ZERO } else { quick::scale(body.twist, body.definition.inertia.gyration) }
}

#[inline]
pub fn widen(unit: SpeedUnit, speeds: &Octet) -> [Vec3; 2] {
    [0, 3].map(|from| Vec3::from_array(from_fn(|axis| unit.speed(speeds[from + axis]))))
}

/// Contacts gave a body this `spin` about the axes that it began the tick with. This is the same about its new `axes`,
/// scaled to keep the energy of `w` if its moments differ.
#[inline]
fn turned_spin(body: &Body, spin: Vec3, w: Vec3, axes: &Axes) -> Vec3 {
    let world = bits(quick::outward(&body.axes, spin));
    let spin = vector(axes.inward(&each!(|axis| world[axis] << 2)));
    if !body.tumbles {
        return spin;
    }
    // 2 / (1 + x) is 1 / √x to second order, and never more.
    let [had, has] = [w, quick::scale(spin, body.definition.inertia.gyration)].map(Scaled::square_of);
    if had == has { spin } else { (had.shifted(1) / (had + has)).times_each(spin) }
}

/// A rod's spin about its own axis hardly changes how that axis turns. So it is solved in axes that do not spin with it.
#[inline]
fn is_rod(body: &Body) -> bool {
    body.definition.axial && body.definition.inertia.axial_ratio() < Fx::HALF
}

/// A rod's rotation after this turn, and its `spin` about its new axes. Its axis circles its angular momentum.
fn rolled(body: &Body, turn: Vec3, spin: Vec3) -> (Rotation, Vec3) {
    let circling = quick::mul(turn.y, body.definition.inertia.axial_ratio());
    let roll = Rotation::of(Quat::IDENTITY).turned(Vec3::Y * (turn.y - circling));
    let spin = vector(roll.axes().inward(&each!(|axis| bits(spin)[axis] << 2)));
    (Rotation::of(body.centre.rotation).turned(Vec3 { y: circling, ..turn }).after(roll), spin)
}

impl SolverBodies {
    #[inline]
    pub fn unit(&self, island: u32) -> SpeedUnit {
        SpeedUnit((self.sizes[island as usize].ilog2() + 1 - self.spare_bits).min(Impulses::MAX_SHIFT.into()))
    }

    /// A slot's velocity: what it began with, plus what lanes added. So the part too fine for its unit is not lost.
    #[inline]
    pub fn velocity(&self, slot: usize, unit: SpeedUnit, began: Vec3) -> Vec3 {
        let (first, last) = (&self.first_speeds[slot], &self.speeds[slot]);
        quick::add(began, Vec3::from_array(from_fn(|axis| unit.speed(last[axis].wrapping_sub(first[axis])))))
    }

    /// That of a dynamic body with a constraint.
    #[inline]
    pub fn slot(&self, body: u32) -> usize {
        self.slots[body as usize] as usize
    }

    /// Notes that something other than a contact has pushed a slot, so that it is not left to fly.
    #[inline]
    pub fn hold(&mut self, slot: usize) {
        self.pushed[slot][LANES - 1] = 1;
    }

    /// Whether either of a contact's bodies has a joint.
    #[inline]
    pub fn has_joints(&self, slots: &[u32; 2]) -> bool {
        slots.iter().any(|&slot| self.touching.contains(&(slot as usize)))
    }

    /// Gives every body with a constraint a slot.
    #[inline(always)]
    pub fn assign(&mut self, clock: &Clock, work: &Work) {
        let bodies = &*work.bodies;
        self.slots.clear();
        self.slots.resize(bodies.len(), 0);
        self.sizes.clear();
        self.sizes.resize(bodies.len(), SLOWEST_SCALE.to_bits() as u64);
        // The sum of a tick's speeds has to fit as well.
        self.spare_bits = SPEED_BITS - (clock.substeps as u32).div_ceil(4).next_power_of_two().ilog2();
        self.members.clear();
        self.members.push(None);
        self.assign_jointed(clock, work);
        self.of_contacts.clear();
        self.any_rolls = false;
        for constraint in work.contact_constraints {
            let a = &bodies[constraint.a as usize];
            let slot = self.slot_of(clock, bodies, constraint.a, true);
            let other = constraint.b.map_or(0, |b| match &bodies[b as usize] {
                body if body.dynamic => self.slot_of(clock, bodies, b, true),
                body => self.add(b, a.island, kinematic_speeds(a, body)),
            });
            self.of_contacts.push([slot, other]);
            self.any_rolls |= constraint.rolling > Fx::ZERO;
            if constraint.is_conveyed() {
                let [along, across] = constraint.conveyed();
                self.sizes[a.island as usize] |= (along.abs() + across.abs()).to_bits() as u64;
            }
            let Impulses { shift, normal, friction: [x, y, z], twist, .. } =
                work.contacts[constraint.contact as usize].impulses;
            let size = normal.into_iter().chain([x, y, z, twist]).fold(0, |size, part| size | part.unsigned_abs());
            self.sizes[a.island as usize] |= u64::from(size) << shift | PUSH_OUT_SPEED.to_bits() as u64;
        }
        for wheel in &*work.wheels {
            [wheel.a].into_iter().chain(wheel.b).for_each(|body| _ = self.slot_of(clock, bodies, body, true));
            let size = quick::size(Vec3::from_array(wheel.outcome.impulses));
            self.sizes[bodies[wheel.a as usize].island as usize] |= size | PUSH_OUT_SPEED.to_bits() as u64;
        }
        self.narrow_all(clock, bodies);
    }

    fn assign_jointed(&mut self, clock: &Clock, Work { bodies, joints, contact_constraints, wheels, .. }: &Work) {
        self.of_joints.clear();
        (self.free, self.touching) = (1..1, 1..1);
        if joints.is_empty() {
            return;
        }
        self.held.clear();
        self.held.resize(bodies.len(), [false; 2]);
        for constraint in *contact_constraints {
            self.held[constraint.a as usize][1] = true;
            self.held[constraint.b.unwrap_or(constraint.a) as usize][1] = true;
        }
        for body in wheels.iter().flat_map(|wheel| [wheel.a, wheel.b.unwrap_or(wheel.a)]) {
            self.held[body as usize][1] = true;
        }
        for joint in joints.iter() {
            self.held[joint.body as usize][0] = true;
            self.held[joint.dynamic_partner().unwrap_or(joint.body) as usize][0] = true;
            let kinematic = joint.moving_partner().filter(|_| joint.dynamic_partner().is_none());
            // Its radii of gyration are taken as 1 m.
            let slot = kinematic.map_or(0, |b| {
                let body = &bodies[b as usize];
                self.add(b, bodies[joint.body as usize].island, [body.motion.velocity, body.spin])
            });
            self.of_joints.push([0, slot]);
        }
        for touches in [false, true] {
            for body in 0..bodies.len() as u32 {
                if self.held[body as usize] == [true, touches] {
                    self.slot_of(clock, bodies, body, false);
                }
            }
            self.members.resize((self.members.len() - 1).next_multiple_of(LANES) + 1, None);
            let end = self.members.len();
            (self.free, self.touching) = if touches { (1..self.free.end, self.free.end..end) } else { (1..end, 0..0) };
        }
        for (slots, joint) in self.of_joints.iter_mut().zip(joints.iter()) {
            *slots =
                [self.slots[joint.body as usize], joint.dynamic_partner().map_or(slots[1], |b| self.slots[b as usize])];
        }
    }

    /// A body that is `unjointed` is not turned until the tick ends, so it takes all its gyroscopic torque now.
    #[inline(always)]
    fn slot_of(&mut self, clock: &Clock, bodies: &[Body], index: u32, unjointed: bool) -> u32 {
        if self.slots[index as usize] == 0 {
            let body = &bodies[index as usize];
            let inertia = &body.definition.inertia;
            let forces = quick::size(body.push) | quick::size(twist(body));
            self.sizes[body.island as usize] |= forces * clock.substeps as u64;
            let spin = if unjointed && body.tumbles && !is_rod(body) {
                inertia.tumble(body.spin, clock.tick_seconds)
            } else {
                body.spin
            };
            self.slots[index as usize] =
                self.add(index, body.island, [body.motion.velocity, quick::scale(spin, inertia.gyration)]);
        }
        self.slots[index as usize]
    }

    #[inline]
    fn add(&mut self, body: u32, island: u32, speeds: [Vec3; 2]) -> u32 {
        self.sizes[island as usize] |= quick::size(speeds[0]) | quick::size(speeds[1]);
        self.members.push(Some(SolverBody { body, island, speeds }));
        self.members.len() as u32 - 1
    }

    #[inline(always)]
    fn narrow_all(&mut self, clock: &Clock, bodies: &[Body]) {
        self.damping.clear();
        for octets in [&mut self.speeds, &mut self.pushes, &mut self.travel, &mut self.unpushed, &mut self.pushed] {
            octets.clear();
            octets.resize(self.members.len(), Octet::default());
        }
        for (slot, member) in self.members.iter().enumerate() {
            let Some(SolverBody { body, island, speeds }) = *member else { continue };
            let (unit, body) = (self.unit(island), &bodies[body as usize]);
            self.speeds[slot] = narrow(unit, speeds);
            self.pushes[slot] = narrow(unit, [body.push, twist(body)]);
            if body.damped {
                self.damping.add(clock, body, slot, slot < self.touching.end);
            }
        }
        self.first_speeds.clone_from(&self.speeds);
    }

    /// Takes what the substeps need, for another thread.
    pub fn copy_speeds(&mut self, from: &Self) {
        self.speeds.clone_from(&from.speeds);
        self.pushes.clone_from(&from.pushes);
        self.damping.clone_from(&from.damping);
        for octets in [&mut self.travel, &mut self.unpushed, &mut self.pushed] {
            octets.clear();
            octets.resize(from.speeds.len(), Octet::default());
        }
    }

    /// Takes back what that thread made of these slots.
    pub fn adopt_speeds(&mut self, copy: &Self, slots: &[u32]) {
        let own = [&mut self.speeds, &mut self.travel, &mut self.unpushed, &mut self.pushed];
        for (own, copy) in own.into_iter().zip([&copy.speeds, &copy.travel, &copy.unpushed, &copy.pushed]) {
            slots.iter().for_each(|&slot| own[slot as usize] = copy[slot as usize]);
        }
    }

    /// Moves the bodies that have only contacts to the end of the tick, in a run of them that starts at `first`. One that no
    /// contact pushed is left to fly.
    #[inline(always)]
    pub fn finish(&self, clock: &Clock, first: usize, bodies: &mut [Body], residuals: &Residuals) {
        for (body, slot) in bodies.iter_mut().zip(self.slots[first..].iter().map(|&slot| slot as usize)) {
            if slot < self.touching.end {
                continue;
            }
            let island = body.island;
            let pushed = self.pushed[slot] != Octet::default() || self.speeds[slot] != self.unpushed[slot];
            if !pushed || residuals.refuses(island) {
                continue;
            }
            let (unit, per_gyration) = (self.unit(island), body.definition.inertia.inverse_gyration);
            let (velocity, [_, w]) = (self.velocity(slot, unit, body.motion.velocity), widen(unit, &self.speeds[slot]));
            let [moved, turned] = widen(unit, &self.travel[slot]).map(|sum| quick::times(sum, clock.substep_seconds));
            let Pose { position, rotation } = body.centre;
            let turn = quick::scale(turned, per_gyration);
            let (spin, is_rod) = (quick::scale(w, per_gyration), is_rod(body) && quick::size(turn) > SLIGHT_TURN / 16);
            let (rotation, mut spin) =
                if is_rod { rolled(body, turn, spin) } else { (Rotation::of(rotation).turned(turn), spin) };
            let axes = rotation.axes();
            if !is_rod && quick::size(turn) > SLIGHT_TURN && !(body.tumbles && quick::size(turn) >= WILD_TURN) {
                spin = turned_spin(body, spin, w, &axes);
            }
            body.arrive(Pose::new(quick::add(position, moved), rotation.to_quat()), velocity, Some((spin, &axes)));
        }
    }
}
