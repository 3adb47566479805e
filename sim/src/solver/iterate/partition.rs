//! Divides the contacts of a large island among threads, with no change to any bit.
//!
//! Each share takes the contacts of one slab of space, and has its own copy of the speeds. A pass goes through the colours
//! in stages, all shares together. A body on a border is handed from one share to the next between stages, so it meets its
//! contacts in the order that one thread would give it.
//!
//! The first share also takes whatever is not coloured, or not worth a stage: joints, rolling resistance and the thin
//! colours at the end. Those colours make up the last stage.

use alloc::vec::Vec;
use core::array::from_fn;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::bodies::SolverBodies;
use super::colouring::Colouring;
use crate::math::Fx;
use crate::solver::Work;
use crate::solver::num::lanes::Octet;
use crate::threads::Threads;

/// Contacts that are worth a thread, and those of one colour in one share that are worth a stage.
const LEAST_SHARE: usize = 384;
const LEAST_STAGE: usize = 8;
const MOST_SHARES: usize = 16;
/// Stages are bits of a `u32`.
const MOST_STAGES: usize = 32;
/// Slabs are cut where this many sampled contacts divide evenly.
const SAMPLES: usize = 256;

/// A body's speeds on their way to another share: within a pass, and at its end. The end of one pass is read while the
/// next is under way. Stages order the accesses.
#[derive(Default)]
#[repr(align(64))]
struct Mailbox([[AtomicI32; 8]; 2]);

/// It holds nothing from one tick to the next.
impl Clone for Mailbox {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Default)]
pub struct Partition {
    pub shares: usize,
    /// In one pass.
    pub stages: usize,
    slabs: Vec<Slab>,
    /// These two are by slot.
    regions: Vec<u8>,
    mailboxes: Vec<Mailbox>,
}

#[derive(Clone, Default)]
#[repr(align(128))]
struct Slab {
    contacts: Vec<u32>,
    /// By slot: the stages in which they touch that body.
    touches: Vec<u32>,
}

/// One share's part in it.
#[derive(Clone, Default)]
pub struct Share {
    pub contacts: Vec<u32>,
    /// Those that its contacts touch.
    pub slots: Vec<u32>,
    /// By stage: the slots to take before it, and to give after it, each with its place in the mailbox. One more list of
    /// takes ends the pass.
    takes: Vec<Vec<(u32, usize)>>,
    gives: Vec<Vec<(u32, usize)>>,
}

impl Partition {
    pub fn divide(&mut self, threads: Threads, work: &Work, bodies: &SolverBodies, colouring: &Colouring) {
        (self.shares, self.stages) =
            (threads.at_once(work.contact_constraints.len() / LEAST_SHARE).min(MOST_SHARES), 1);
        if self.shares > 1 && !(work.wheels.is_empty() && self.try_dividing(threads, work, bodies, colouring)) {
            (self.shares, self.stages) = (1, 1);
        }
    }

    /// Tells whether the other shares get enough to do.
    fn try_dividing(&mut self, threads: Threads, work: &Work, bodies: &SolverBodies, colouring: &Colouring) -> bool {
        let mut counts = [0; MOST_STAGES];
        colouring.colours().for_each(|colour| counts[colour.min(MOST_STAGES - 1)] += 1);
        let last = counts[..MOST_STAGES - 1].iter().take_while(|&&count| count >= LEAST_STAGE * self.shares).count();
        self.stages = last + 1;
        self.cut_slabs(work, bodies);
        self.mailboxes.resize_with(self.mailboxes.len().max(bodies.speeds.len()), Mailbox::default);
        self.slabs.resize_with(self.shares, Slab::default);
        threads.each(self.slabs.iter_mut().enumerate(), |(number, Slab { contacts, touches })| {
            contacts.clear();
            touches.clear();
            touches.resize(bodies.speeds.len(), 0);
            for ((contact, slots), colour) in (0..).zip(&bodies.of_contacts).zip(colouring.colours()) {
                let rolls = bodies.any_rolls && work.contact_constraints[contact as usize].rolling > Fx::ZERO;
                let is_first = rolls || colour >= last || bodies.has_joints(slots);
                if number == if is_first { 0 } else { self.regions[slots[0] as usize].into() } {
                    contacts.push(contact);
                    let stages = 1 << colour.min(last) | u32::from(rolls) << last;
                    slots.iter().for_each(|&slot| touches[slot as usize] |= stages);
                }
            }
        });
        bodies.of_contacts.len() - self.slabs[0].contacts.len() >= LEAST_SHARE / 2
    }

    /// Cuts across the axis along which the contacts are spread furthest.
    fn cut_slabs(&mut self, work: &Work, bodies: &SolverBodies) {
        let place = |slot: u32| {
            bodies.members[slot as usize]
                .map_or([Fx::ZERO; 3], |member| work.bodies[member.body as usize].centre.position.to_array())
        };
        let contacts = &bodies.of_contacts;
        let samples: [[Fx; 3]; SAMPLES] = from_fn(|at| place(contacts[at * contacts.len() / SAMPLES][0]));
        let spread = |&axis: &usize| -> Fx {
            let pairs = samples.iter().zip(&samples[SAMPLES / 2..]).chain(samples.iter().zip(&samples[1..]));
            pairs.map(|(one, other)| (one[axis] - other[axis]).abs()).sum()
        };
        let axis = (0..3).max_by_key(spread).unwrap_or_default();
        let mut along = samples.map(|sample| sample[axis]);
        along.sort_unstable();
        let cuts: [Fx; MOST_SHARES] = from_fn(|at| along[at.min(self.shares - 1) * SAMPLES / self.shares]);
        self.regions.clear();
        self.regions.extend((0..bodies.members.len() as u32).map(|slot| {
            let along = place(slot)[axis];
            cuts[1..self.shares].iter().filter(|&&cut| cut <= along).count() as u8
        }));
    }

    /// Works out the share with this number.
    pub fn plan(&self, number: usize, bodies: &SolverBodies, Share { contacts, slots, takes, gives }: &mut Share) {
        contacts.clear();
        slots.clear();
        takes.iter_mut().chain(&mut *gives).for_each(Vec::clear);
        if self.shares == 1 {
            contacts.extend(0..bodies.of_contacts.len() as u32);
            return slots.extend(bodies.touching.start as u32..bodies.speeds.len() as u32);
        }
        takes.resize_with(takes.len().max(self.stages + 1), Vec::new);
        gives.resize_with(takes.len(), Vec::new);
        contacts.extend_from_slice(&self.slabs[number].contacts);
        for slot in bodies.touching.start..bodies.speeds.len() {
            let own = self.slabs[number].touches[slot];
            if own == 0 {
                continue;
            }
            slots.push(slot as u32);
            let all = self.slabs.iter().fold(0, |all, slab| all | slab.touches[slot]);
            let (mut left, mut is_here) = (if all == own { 0 } else { all }, true);
            while left != 0 {
                let stage = left.trailing_zeros() as usize;
                left &= left - 1;
                let is_own = own >> stage & 1 == 1;
                if is_own && !is_here {
                    takes[stage].push((slot as u32, 0));
                }
                if is_own && (left == 0 || own >> left.trailing_zeros() & 1 == 0) {
                    gives[stage].push((slot as u32, usize::from(left == 0)));
                }
                is_here = is_own;
            }
            takes[self.stages].extend((!is_here).then_some((slot as u32, 1)));
        }
    }

    /// Before a stage. The stage after the last is the end of the pass.
    pub fn take(&self, share: &Share, stage: usize, speeds: &mut [Octet]) {
        for &(slot, place) in share.takes.get(stage).into_iter().flatten() {
            speeds[slot as usize] = self.mailboxes[slot as usize].0[place].each_ref().map(|part| part.load(Relaxed));
        }
    }

    /// After a stage.
    pub fn give(&self, share: &Share, stage: usize, speeds: &[Octet]) {
        for &(slot, place) in share.gives.get(stage).into_iter().flatten() {
            let parts = self.mailboxes[slot as usize].0[place].iter().zip(speeds[slot as usize]);
            parts.for_each(|(part, speed)| part.store(speed, Relaxed));
        }
    }
}
