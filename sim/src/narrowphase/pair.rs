//! The narrow phase for one pair: keep its manifolds if the two have barely moved (Box3D's contact recycling), or else
//! make new ones and hand the old impulses on.

use alloc::vec::Vec;

use super::cache::{Builds, Jacobians};
use super::manifolds::{NarrowPhase, are_clear, may_close, motion, relation_in, turn_between};
use crate::broadphase::Side;
use crate::collide::Manifolds;
use crate::constants::SLOP;
use crate::id::ObjectId;
use crate::math::fine::each;
use crate::math::{Fx, Vec3, quick};
use crate::object::Definition;
use crate::solver::{ContactConstraint, ContactJacobian};
use crate::state::{Contact, Impulses, Reference};

/// A normal with less than this along each free axis lies along the locked ones.
const LOCKED_WAY: Fx = Fx::from_ratio(1, 256);

/// The contacts of the pairs seen so far, in order.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub contacts: Vec<Contact>,
    pub contact_constraints: Vec<ContactConstraint>,
    pub built: Builds,
    pub(super) narrow_phase: NarrowPhase,
    /// The static and kinematic objects that the present body has points with, in order, and its manifolds with them all.
    pub(super) surfaces: Vec<ObjectId>,
    pub(super) welded: Manifolds,
}

/// An object whose bounds overlap a body's.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour<'a> {
    pub side: Side<'a>,
    /// It has none if it does not move.
    pub body: Option<u32>,
    /// Its place among that body's neighbours, and the tag of the pair's Jacobians.
    pub place: u32,
    pub tag: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub a: Side<'a>,
    pub body: u32,
    pub b: Neighbour<'a>,
    /// Its contacts in the last step.
    pub last: &'a [Contact],
}

impl Findings {
    /// Adds the pair's contacts, and tells whether they were made afresh.
    #[inline(always)]
    pub(super) fn renew(&mut self, pair: &Pair, jacobians: &Jacobians) -> bool {
        let motion = motion(pair.a, pair.b.side);
        if are_clear(pair.a, pair.b.side, motion) {
            return false;
        }
        let (now, marks) = (relation_in(pair.a, pair.b.side, motion), self.marks());
        if let Some(turn) = pair.barely_moved(&now)
            && self.recycle(pair, &now, (turn, motion), jacobians)
        {
            return false;
        }
        self.truncate(marks);
        self.narrow_phase.find(pair.a, pair.b.side, &now, motion);
        self.add_found(pair, &now);
        true
    }

    /// Adds its last contacts again, unless one that was made with a gap may be about to close: its plane may not be where
    /// the two will meet.
    #[inline(always)]
    fn recycle(&mut self, pair: &Pair, now: &Reference, (turn, motion): (Vec3, Fx), jacobians: &Jacobians) -> bool {
        let (a, b, mut cached) = (pair.a.definition, pair.b.side.definition, jacobians.of(pair.b.tag));
        for (rank, last) in (0..).zip(pair.last) {
            if last.count == 0 {
                self.contacts.push(*last);
                continue;
            }
            let is_current =
                |(_, it): &(u32, &ContactJacobian)| it.reference == last.reference && it.stamps == [a.stamp, b.stamp];
            let (index, jacobian) = if let Some(cached) = cached.next().filter(is_current) {
                cached
            } else {
                let Some(found) = self.narrow_phase.recall(a, b, &last.reference) else { continue };
                let jacobian = self.built.add(self.contact_constraints.len() as u32, pair.b.place, rank);
                jacobian.build(a, b, last.reference, found);
                (0, &*jacobian)
            };
            let constraint = constrain(pair, jacobian, quick::sub(now.offset, last.reference.offset), turn);
            let count = usize::from(jacobian.count);
            if least(&jacobian.gaps[..count]) > a.met.min(b.met)
                && may_close(pair.a, pair.b.side, least(&constraint.gaps[..count]), motion)
            {
                return false;
            }
            self.add(pair, last, index, constraint);
        }
        true
    }

    /// Adds contacts for the manifolds that the narrow phase has found.
    #[inline(never)]
    pub(super) fn add_found(&mut self, pair: &Pair, now: &Reference) {
        let (a, b) = (pair.a, pair.b.side);
        if a.definition.one_way().or(b.definition.one_way()).is_some() {
            self.narrow_phase.let_pass([a, b], now, pair.last.iter().any(|last| last.impulses.total > 0));
        }
        let lasting = self.narrow_phase.lasting;
        let blank = Contact {
            a: a.id,
            b: b.id,
            reference: *now,
            count: 0,
            touching: false,
            spots: Default::default(),
            impulses: Impulses::default(),
        };
        let (touching, mut taken) = (pair.last.iter().any(|last| last.touching), 0_u32);
        if self.narrow_phase.found.is_empty() {
            if let Some((_, place)) = self.narrow_phase.lent.filter(|&(gap, _)| gap <= pair.slop(touching)) {
                let reference = Reference::fleeting(0, place);
                self.contacts.push(Contact { reference, touching: true, ..blank });
            } else if lasting && now.reach == 0 {
                // A fast pair that missed may only have missed in that direction, so the next step has to look again.
                self.contacts.push(blank);
            }
        }
        for rank in 0..self.narrow_phase.found.len() as u8 {
            let (found, mut reference) =
                (&self.narrow_phase.found[usize::from(rank)], Reference { part: rank, ..*now });
            let jacobian = self.built.add(self.contact_constraints.len() as u32, pair.b.place, rank.into());
            jacobian.build(a.definition, b.definition, reference, found);
            if !lasting {
                reference = Reference::fleeting(rank, [found.middle(), found.normal]);
                jacobian.reference = reference;
            }
            let mut contact = Contact { reference, count: jacobian.count, touching, spots: jacobian.spots, ..blank };
            let mut free = (0..u32::BITS).zip(pair.last).filter(|(at, last)| taken >> at & 1 == 0 && last.count > 0);
            let nearest = if pair.last.len() > 1 {
                free.min_by_key(|(_, last)| distance(&last.middle(), &contact.middle()))
            } else {
                free.next()
            };
            if let Some((at, last)) = nearest {
                contact.inherit(last);
                taken |= 1 << at;
            }
            let constraint = constrain(pair, jacobian, Vec3::ZERO, Vec3::ZERO);
            self.add(pair, &contact, 0, constraint);
        }
    }

    #[inline(always)]
    fn add(&mut self, pair: &Pair, contact: &Contact, jacobian: u32, mut constraint: ContactConstraint) {
        let near = pair.slop(contact.touching);
        let touching = constraint.gaps[..constraint.count.into()].iter().any(|&gap| gap <= near);
        (constraint.contact, constraint.jacobian, constraint.a, constraint.b) =
            (self.contacts.len() as u32, jacobian, pair.body, pair.b.body);
        self.contacts.extend_from_slice(core::slice::from_ref(contact));
        if let Some(contact) = self.contacts.last_mut() {
            (contact.count, contact.touching) = (constraint.count, touching);
        }
        self.contact_constraints.push(constraint);
    }
}

impl Pair<'_> {
    /// How near counts as touching. A touch ends further out than it begins, so that it does not flicker.
    #[inline(always)]
    fn slop(&self, touching: bool) -> Fx {
        let slop = SLOP.min(self.a.definition.recycle_distance).min(self.b.side.definition.recycle_distance);
        Fx::from_bits(slop.to_bits() << u32::from(touching))
    }

    /// If its manifolds still serve: A's turn since they were made, about its own axes, in radians.
    #[inline(always)]
    fn barely_moved(&self, now: &Reference) -> Option<Vec3> {
        let then = &self.last.last()?.reference;
        if (then.reach, then.stamp) != (now.reach, now.stamp) || then.part >= Reference::FLEETING {
            return None;
        }
        let between = turn_between(then.turn, now.turn);
        let turn = Vec3::from_array(each!(|axis| Fx::from_bits(
            i64::from(between[axis]) * if between[3] < 0 { -8 } else { 8 }
        )));
        let (a, b) = (self.a.definition, self.b.side.definition);
        let shift = quick::sub(now.offset, then.offset);
        let moved = quick::length_bound(shift) + quick::mul(quick::length_bound(turn), a.reach);
        (moved < a.recycle_distance.min(b.recycle_distance)).then_some(turn)
    }
}

#[inline(always)]
fn constrain(
    &Pair { a, b: Neighbour { side: b, .. }, .. }: &Pair,
    jacobian: &ContactJacobian,
    moved: Vec3,
    turn: Vec3,
) -> ContactConstraint {
    let frame = if jacobian.follows_a { a.place } else { b.place };
    let mut constraint = jacobian.constraint([a.definition, b.definition], frame.turned_axes(), moved, turn);
    if a.definition.surface.is_some() || b.definition.surface.is_some() {
        constraint.meet_surfaces(jacobian, [a.definition, b.definition], [&a.place.axes, &b.place.axes]);
    }
    if a.definition.locks[0] != [false; 3] {
        forgive_overlap(&mut constraint, [a.definition, b.definition]);
    }
    constraint
}

/// Pushing against a lock would part nothing, and would only add friction.
#[cold]
fn forgive_overlap(constraint: &mut ContactConstraint, pair: [&Definition; 2]) {
    let normal = constraint.normal();
    let is_held =
        |it: &&Definition| !it.is_dynamic() || (0..3).all(|axis| it.locks[0][axis] || normal[axis].abs() < LOCKED_WAY);
    if pair.iter().all(is_held) {
        constraint.gaps = constraint.gaps.map(|gap| gap.max(Fx::ZERO));
    }
}

#[inline(always)]
fn least(gaps: &[Fx]) -> Fx {
    gaps.iter().copied().fold(Fx::MAX, Fx::min)
}

fn distance(one: &[i8; 3], other: &[i8; 3]) -> i32 {
    (0..3).map(|axis| (i32::from(one[axis]) - i32::from(other[axis])).pow(2)).sum()
}

impl Contact {
    fn middle(&self) -> [i8; 3] {
        let spots = &self.spots[..self.count.into()];
        each!(|axis| (spots.iter().map(|spot| i32::from(spot[axis])).sum::<i32>() / i32::from(self.count)) as i8)
    }

    /// Gives each of the last manifold's impulses to the nearest new point, which keeps their sum.
    pub(super) fn inherit(&mut self, last: &Self) {
        self.impulses = Impulses { normal: [0; 4], ..last.impulses };
        for (old, impulse) in last.spots.iter().zip(last.impulses.normal).take(last.count.into()) {
            let nearest = (0..self.count.into()).min_by_key(|&index| distance(&self.spots[index], old)).unwrap_or(0);
            self.impulses.normal[nearest] = self.impulses.normal[nearest].saturating_add(impulse);
        }
    }
}
