//! The narrow phase for one pair: keep its manifolds if the two have barely moved (Box3D's contact recycling), or else
//! make new ones and hand the old impulses on.

use alloc::vec::Vec;

use super::manifolds::{NarrowPhase, relation, turn_between};
use crate::broadphase::Side;
use crate::constants::SLOP;
use crate::math::{Fx, Vec3};
use crate::solver::num::fine::each;
use crate::solver::num::quick;
use crate::solver::{ContactConstraint, ContactJacobian};
use crate::state::{Contact, Impulses, Reference};

/// A jacobian that was out of date, for the caller to keep.
#[derive(Clone, Default)]
pub(crate) struct Built {
    pub constraint: u32,
    /// The pair's `neighbour`, and which of the pair's contacts this is.
    pub neighbour: u32,
    pub rank: u32,
    pub jacobian: ContactJacobian,
}

/// The contacts of the pairs seen so far, in order.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub contacts: Vec<Contact>,
    pub contact_constraints: Vec<ContactConstraint>,
    pub built: Vec<Built>,
    narrow_phase: NarrowPhase,
}

/// A pair whose bounds overlap.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub a: Side<'a>,
    pub b: Side<'a>,
    /// Their bodies. B has none if it does not move.
    pub bodies: (u32, Option<u32>),
    /// B's place among A's neighbours.
    pub neighbour: u32,
    /// Its contacts in the last tick.
    pub last: &'a [Contact],
}

impl Findings {
    /// Adds the pair's contacts. `cached` gives the jacobians that it had, with their indices, in the order of its contacts.
    #[inline]
    pub fn renew<'a>(&mut self, pair: &Pair, mut cached: impl Iterator<Item = (u32, &'a ContactJacobian)>) {
        let now = relation(pair.a, pair.b);
        let Some(turn) = pair.barely_moved(&now) else { return self.refresh(pair, now) };
        let (a, b) = (pair.a.definition, pair.b.definition);
        for (rank, last) in (0..).zip(pair.last) {
            if last.count == 0 {
                self.contacts.push(*last);
                continue;
            }
            let moved = quick::sub(now.offset, last.reference.offset);
            match cached
                .next()
                .filter(|(_, jacobian)| jacobian.reference == last.reference && jacobian.stamps == [a.stamp, b.stamp])
            {
                Some((index, jacobian)) => self.add(
                    pair,
                    Contact { count: jacobian.count, ..*last },
                    index,
                    constrain(pair, jacobian, moved, turn),
                ),
                None => {
                    let Some(found) = self.narrow_phase.recall(a, b, &last.reference) else { continue };
                    let built = self.built.push_mut(Built {
                        constraint: self.contact_constraints.len() as u32,
                        neighbour: pair.neighbour,
                        rank,
                        ..Built::default()
                    });
                    built.jacobian.build(a, b, last.reference, found);
                    let (count, constraint) = (built.jacobian.count, constrain(pair, &built.jacobian, moved, turn));
                    self.add(pair, Contact { count, ..*last }, 0, constraint);
                }
            }
        }
    }

    fn refresh(&mut self, pair: &Pair, now: Reference) {
        self.narrow_phase.find(pair.a, pair.b, now);
        let (a, b) = (pair.a.id, pair.b.id);
        let blank = Contact {
            a,
            b,
            reference: now,
            count: 0,
            touching: false,
            spots: Default::default(),
            impulses: Impulses::default(),
        };
        // A fast pair that missed may only have missed in that direction, so the next tick has to look again.
        if self.narrow_phase.found.is_empty() && now.reach == 0 {
            self.contacts.push(blank);
        }
        let (touching, mut taken) = (pair.last.iter().any(|last| last.touching), 0_u32);
        for rank in 0..self.narrow_phase.found.len() {
            let (reference, found) = &self.narrow_phase.found[rank];
            let built = Built {
                constraint: self.contact_constraints.len() as u32,
                neighbour: pair.neighbour,
                rank: rank as u32,
                ..Built::default()
            };
            let jacobian = &mut self.built.push_mut(built).jacobian;
            jacobian.build(pair.a.definition, pair.b.definition, *reference, found);
            let mut contact =
                Contact { reference: *reference, count: jacobian.count, touching, spots: jacobian.spots, ..blank };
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
            let constraint = constrain(pair, jacobian, quick::sub(now.offset, reference.offset), Vec3::ZERO);
            self.add(pair, contact, 0, constraint);
        }
    }

    #[inline(always)]
    fn add(&mut self, pair: &Pair, mut contact: Contact, jacobian: u32, mut constraint: ContactConstraint) {
        // A touch ends further out than it begins, so that it does not flicker.
        let near = if contact.touching { const { Fx::from_bits(2 * SLOP.to_bits()) } } else { SLOP };
        contact.touching = constraint.gaps[..contact.count.into()].iter().any(|&gap| gap <= near);
        (constraint.contact, constraint.jacobian, (constraint.a, constraint.b)) =
            (self.contacts.len() as u32, jacobian, pair.bodies);
        self.contact_constraints.push(constraint);
        self.contacts.push(contact);
    }
}

impl Pair<'_> {
    /// If its manifolds still serve: A's turn since they were made, about its own axes, in radians.
    #[inline(always)]
    fn barely_moved(&self, now: &Reference) -> Option<Vec3> {
        let then = &self.last.last()?.reference;
        if (then.reach, then.stamp) != (now.reach, now.stamp) || then.part >= Reference::AHEAD {
            return None;
        }
        let between = turn_between(then.turn, now.turn);
        let turn = Vec3::from_array(each!(|axis| Fx::from_bits(
            i64::from(between[axis]) * if between[3] < 0 { -8 } else { 8 }
        )));
        let (a, b) = (self.a.definition, self.b.definition);
        let moved = quick::spread(quick::sub(now.offset, then.offset)) + quick::mul(quick::spread(turn), a.reach);
        (moved < a.recycle_distance.min(b.recycle_distance)).then_some(turn)
    }
}

#[inline]
fn constrain(Pair { a, b, .. }: &Pair, jacobian: &ContactJacobian, moved: Vec3, turn: Vec3) -> ContactConstraint {
    jacobian.constraint([a.definition, b.definition], b.place.turned_axes(), moved, turn)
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
    fn inherit(&mut self, last: &Self) {
        self.impulses = Impulses { normal: [0; 4], ..last.impulses };
        for (old, impulse) in last.spots.iter().zip(last.impulses.normal).take(last.count.into()) {
            let nearest = (0..self.count.into()).min_by_key(|&index| distance(&self.spots[index], old)).unwrap_or(0);
            self.impulses.normal[nearest] = self.impulses.normal[nearest].saturating_add(impulse);
        }
    }
}
