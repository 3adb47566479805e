//! Contacts during one tick: bodies are narrowed to 32 bits, solved in batches, and widened again.

mod kernel;
mod meeting;
mod pair;
mod passes;
mod patch;
mod place;
mod schedule;

use alloc::vec::Vec;
use core::array::from_fn;

use self::kernel::{GAP_LIMIT, IMPULSE_LIMIT, SPEED_BITS, SPEED_LIMIT, Softness};
pub(crate) use self::meeting::Meeting;
pub(crate) use self::pair::{Findings, Pair, Stance};
pub(crate) use self::passes::Pass;
use self::passes::{Lane, Narrowed, Outcome};
pub(crate) use self::patch::Patch;
use self::patch::{coefficient, project};
pub(crate) use self::place::{Place, Side};
use super::fine::Rotation;
use super::lanes::{Row, narrow};
use super::{Body, Clock, Simd, quick};
use crate::constants::{BOUNCE_SPEED, CONTACT_DAMPING, CONTACT_HERTZ, PUSH_OUT_SPEED};
use crate::math::{Fx, Pose, Vec3};
use crate::state::{Contact, Impulses};

/// A contact with points, by the indices of its parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coupling {
    pub contact: u32,
    pub patch: u32,
    pub a: u32,
    /// `None` if B does not move.
    pub b: Option<u32>,
    pub stance: Stance,
}

/// A body's place among the narrowed ones, and its island's unit of speed: 2^`shift` least bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seat {
    /// 0 if the body touches nothing.
    index: u32,
    shift: u32,
}

#[derive(Clone, Default)]
pub(super) struct Contacts {
    /// By body.
    seats: Vec<Seat>,
    /// By island: the OR of the sizes of its speeds and impulses.
    sizes: Vec<u64>,
    /// By seat, before narrowing: v and w.
    wide: Vec<[Vec3; 2]>,
    narrowed: Narrowed,
}

impl Seat {
    pub fn is_taken(self) -> bool {
        self.index > 0
    }

    #[inline]
    fn narrow_one(self, value: Fx, limit: i32) -> i32 {
        (((value.to_bits() >> (self.shift - 1)) + 1) >> 1).clamp((-limit).into(), limit.into()) as i32
    }

    #[inline]
    fn narrow(self, [v, w]: [Vec3; 2]) -> Row {
        [v.x, v.y, v.z, w.x, w.y, w.z, Fx::ZERO, Fx::ZERO].map(|part| self.narrow_one(part, SPEED_LIMIT))
    }

    #[inline]
    fn widen(self, row: &Row) -> [Vec3; 2] {
        [0, 3].map(|from| Vec3::from_array(from_fn(|axis| Fx::from_bits(i64::from(row[from + axis]) << self.shift))))
    }
}

impl Contacts {
    pub fn seat(&self, body: u32) -> Seat {
        self.seats[body as usize]
    }

    /// Narrows the bodies in contact and fills the batches. Joints apply forces to the bodies that are `jointed`.
    pub fn prepare(&mut self, clock: &Clock, work: &super::Work, jointed: impl Fn(u32) -> bool, simd: Simd) {
        let super::Work { bodies, couplings, contacts, patches, .. } = work;
        self.seats.clear();
        self.seats.resize(bodies.len(), Seat::default());
        self.sizes.clear();
        self.sizes.resize(bodies.len(), PUSH_OUT_SPEED.to_bits() as u64);
        self.wide.clear();
        self.wide.push([Vec3::ZERO; 2]);
        self.narrowed.lanes.clear();
        self.narrowed.rows.clear();
        for (index, coupling) in (0..).zip(*couplings) {
            let a = &bodies[coupling.a as usize];
            if a.pace != clock.pace {
                continue;
            }
            let seats = [Some(coupling.a), coupling.b]
                .map(|index| index.map_or(0, |index| self.sit(clock, bodies, index, a, &jointed)));
            let Impulses { shift, normal, friction: [x, y, z], twist, .. } =
                contacts[coupling.contact as usize].impulses;
            let size =
                normal.into_iter().chain([x, y, z, twist]).fold(0, |size, impulse| size | impulse.unsigned_abs());
            self.sizes[a.island as usize] |= u64::from(size) << shift >> clock.pace;
            self.narrowed.lanes.push(Lane {
                seats,
                coupling: index,
                patch: coupling.patch,
                count: coupling.stance.count,
            });
        }
        self.narrowed.reset(self.wide.len(), softness(clock));
        // The sum of a tick's speeds has to fit as well.
        let spare_bits = SPEED_BITS - (clock.substeps as u32).div_ceil(4).next_power_of_two().ilog2();
        for index in 0..self.narrowed.lanes.len() {
            let coupling = &couplings[self.narrowed.lanes[index].coupling as usize];
            let size = self.sizes[bodies[coupling.a as usize].island as usize];
            let shift = (size.ilog2() + 1 - spare_bits).min((Impulses::MAX_SHIFT - clock.pace).into());
            for (body, seat) in [Some(coupling.a), coupling.b].into_iter().zip(self.narrowed.lanes[index].seats) {
                let Some(body) = body.filter(|&body| self.seats[body as usize].shift == 0) else { continue };
                let (seat, state) = (Seat { index: seat, shift }, &bodies[body as usize]);
                self.narrowed.speeds[seat.index as usize] = seat.narrow(self.wide[seat.index as usize]);
                if state.dynamic {
                    self.seats[body as usize] = seat;
                    if !jointed(body) {
                        let twist = quick::scale(state.twist, state.definition.inertia.gyration);
                        self.narrowed.pushes[seat.index as usize] = seat.narrow([state.push, twist]);
                    }
                }
            }
            let last = &contacts[coupling.contact as usize].impulses;
            let rows = self.narrowed.rows.push_mut(lane_rows(clock, Seat { index: 0, shift }, &coupling.stance, last));
            if let Some(b) = coupling
                .b
                .map(|b| &bodies[b as usize])
                .filter(|b| coupling.stance.count > 2 && quick::size(b.spin) > 1 << 27)
            {
                let [x, y, z, ..] =
                    Seat { index: 0, shift }.narrow([chord(clock, &bodies[coupling.a as usize], b), Vec3::ZERO]);
                [rows[3][2], rows[3][3]] =
                    [1, 2].map(|tangent| project(coupling.stance.directions[tangent], [x, y, z]));
            }
        }
        self.narrowed.fill(simd, patches);
    }

    /// Gives a body its seat. A kinematic one gets a seat for each contact, holding its motion at `a`'s origin.
    #[inline]
    fn sit(&mut self, clock: &Clock, bodies: &[Body], index: u32, a: &Body, jointed: impl Fn(u32) -> bool) -> u32 {
        if self.seats[index as usize].is_taken() {
            return self.seats[index as usize].index;
        }
        let (body, seat) = (&bodies[index as usize], self.wide.len() as u32);
        let (inertia, size) = (&body.definition.inertia, &mut self.sizes[a.island as usize]);
        let [v, w] = if body.dynamic {
            self.seats[index as usize].index = seat;
            *size |= (quick::size(body.push) | quick::size(quick::scale(body.twist, inertia.gyration)))
                * clock.substeps as u64;
            let tumbles = inertia.is_uneven() && !jointed(index);
            let spin = if tumbles { inertia.tumble(body.spin, clock.tick_seconds) } else { body.spin };
            [body.motion.velocity, quick::scale(spin, inertia.gyration)]
        } else {
            let lever = a.centre.position - body.centre.position;
            [body.motion.velocity + body.axes.apply(body.spin).cross(lever), body.spin * a.definition.reach]
        };
        *size |= quick::size(v) | quick::size(w);
        self.wide.push([v, w]);
        seat
    }

    pub fn run(&mut self, simd: Simd, pass: Pass) {
        self.narrowed.run(simd, pass);
    }

    /// Tells the contacts of a change that joints made to a body, and gives what to [`Self::collect`] against.
    #[inline]
    pub fn deposit(&mut self, seat: Seat, wide: [Vec3; 2]) -> Row {
        let row = seat.narrow(wide);
        self.narrowed.replace(seat.index as usize, row);
        row
    }

    pub fn speeds(&self, seat: Seat) -> Row {
        self.narrowed.speeds[seat.index as usize]
    }

    /// What contacts have added to a body's v and w since `mark`, which moves up to now.
    #[inline]
    pub fn collect(&self, seat: Seat, mark: &mut Row) -> Option<[Vec3; 2]> {
        let (now, before) = (self.speeds(seat), *mark);
        *mark = now;
        (now != before).then(|| seat.widen(&from_fn(|part| now[part].wrapping_sub(before[part]))))
    }

    /// Moves a body with no joints to the end of the tick. One that no contact pushed flies as if it had none.
    #[inline]
    pub fn finish_body(&self, clock: &Clock, index: u32, body: &mut Body) {
        let seat = self.seat(index);
        if !self.narrowed.was_pushed(seat.index as usize) {
            return body.fly(clock);
        }
        let per_gyration = body.definition.inertia.inverse_gyration;
        let [velocity, w] = seat.widen(&self.speeds(seat));
        let [moved, turned] =
            seat.widen(&self.narrowed.travel[seat.index as usize]).map(|sum| quick::times(sum, clock.substep_seconds));
        let Pose { position, rotation } = body.centre;
        let rotation = Rotation::of(rotation).turned(quick::scale(turned, per_gyration));
        let spin = (quick::scale(w, per_gyration), &rotation.axes());
        body.arrive(Pose::new(quick::add(position, moved), rotation.to_quat()), velocity, Some(spin));
    }

    /// Stores the impulses for the next tick to start from.
    pub fn finish(&mut self, clock: &Clock, couplings: &[Coupling], contacts: &mut [Contact]) {
        self.narrowed.collect();
        for (lane, outcome) in self.narrowed.lanes.iter().zip(&self.narrowed.outcomes) {
            let coupling = &couplings[lane.coupling as usize];
            let (contact, [first, second]) = (&mut contacts[coupling.contact as usize], coupling.stance.tangents);
            let Outcome { normal, rubs: [along, across, twist], total, pressed } = *outcome;
            contact.touching |= pressed;
            let friction = from_fn(|axis| {
                narrow(i64::from(along) * i64::from(first[axis]) + i64::from(across) * i64::from(second[axis]))
            });
            contact.impulses = Impulses {
                shift: self.seat(coupling.a).shift as u8 + clock.pace,
                normal,
                friction,
                twist,
                total: total >> clock.pace,
            };
        }
    }
}

/// What changes from tick to tick in one lane of a batch, in the order that [`Narrowed::fill`] reads it.
#[inline]
fn lane_rows(clock: &Clock, unit: Seat, stance: &Stance, last: &Impulses) -> [Row; 4] {
    let rescale = |impulse: i32| {
        ((i64::from(impulse) << last.shift) >> (unit.shift + u32::from(clock.pace)))
            .clamp((-IMPULSE_LIMIT).into(), IMPULSE_LIMIT.into()) as i32
    };
    let ([n, first, second], friction) = (stance.directions, last.friction.map(rescale));
    let gaps = stance.gaps.map(|gap| unit.narrow_one(gap * clock.rate, GAP_LIMIT));
    let normal: [i32; 4] =
        from_fn(|point| if point < usize::from(stance.count) { rescale(last.normal[point]).max(0) } else { 0 });
    let [along, across] = stance.tangents.map(|tangent| project(tangent, friction));
    let twist = if stance.count > 1 { rescale(last.twist) } else { 0 };
    let [push_out, bounce] = [PUSH_OUT_SPEED, BOUNCE_SPEED].map(|speed| (speed.to_bits() >> unit.shift) as i32);
    [
        [n[0], n[1], n[2], first[0], first[1], first[2], stance.share, stance.friction],
        [second[0], second[1], second[2], along, across, twist, stance.restitution, 0],
        [gaps[0], gaps[1], gaps[2], gaps[3], normal[0], normal[1], normal[2], normal[3]],
        [push_out, bounce, 0, 0, 0, 0, 0, 0],
    ]
}

/// Two bodies that turn as one move along arcs, and rows that are fixed for a tick would send them along tangents: a
/// box would creep off a turntable. This is what the chord adds to their relative velocity.
fn chord(clock: &Clock, a: &Body, b: &Body) -> Vec3 {
    let spin = quick::outward(&b.axes, b.spin);
    (spin * (clock.tick_seconds * Fx::HALF)).cross(spin.cross(a.centre.position - b.centre.position))
}

/// With x = ωh, an implicit spring of damping ratio ζ corrects x / (2ζ + x) of its error in a substep, and its impulse
/// is k / (1 + k) of a rigid contact's, where k = x (2ζ + x).
fn softness(clock: &Clock) -> Softness {
    let x = Fx::PI * (2 * CONTACT_HERTZ) / (clock.rate >> clock.pace);
    let damped = x + Fx::from_int(2 * CONTACT_DAMPING);
    Softness { rate: coefficient(x / damped), firmness: coefficient(x * damped / (Fx::ONE + x * damped)) }
}
