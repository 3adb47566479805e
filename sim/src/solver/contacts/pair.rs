//! The narrow phase for one pair: keep its manifolds if the two have barely moved (Box3D's contact recycling), or else
//! make new ones and hand the old impulses on.

use alloc::vec::Vec;

use super::Coupling;
use super::meeting::{Meeting, relation, turn_between};
use super::patch::{Patch, coefficient, project};
use super::place::Side;
use crate::constants::SLOP;
use crate::math::{Fx, Vec3};
use crate::solver::fine::each;
use crate::solver::lanes::POINT;
use crate::solver::quick;
use crate::state::{Contact, Impulses, Reference};

/// What the solver needs for a contact in this tick, beyond its patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub gaps: [Fx; 4],
    /// The patch's directions in the world's frame.
    pub directions: [[i32; 3]; 3],
    /// The two tangents in B's frame, and the patch's count and share, so that only the kernel has to read the patch.
    pub tangents: [[i32; 3]; 2],
    pub count: u8,
    pub share: i32,
    pub friction: i32,
    pub restitution: i32,
    pub rolling: Fx,
}

/// A patch that was out of date, for the caller to keep.
#[derive(Clone, Default)]
pub(crate) struct Built {
    pub coupling: u32,
    /// The pair's tag, and which of the pair's contacts this is.
    pub tag: u32,
    pub rank: u32,
    pub patch: Patch,
}

/// The contacts of the pairs seen so far, in order.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub contacts: Vec<Contact>,
    pub couplings: Vec<Coupling>,
    pub built: Vec<Built>,
    meeting: Meeting,
}

/// A pair whose bounds overlap.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub a: Side<'a>,
    pub b: Side<'a>,
    /// Their bodies. B has none if it does not move.
    pub bodies: (u32, Option<u32>),
    pub tag: u32,
    /// Its contacts in the last tick.
    pub last: &'a [Contact],
}

impl Findings {
    /// Adds the pair's contacts. `cached` gives the patches that it had, with their indices, in the order of its contacts.
    #[inline]
    pub fn renew<'a>(&mut self, pair: &Pair, mut cached: impl Iterator<Item = (u32, &'a Patch)>) {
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
                .filter(|(_, patch)| patch.reference == last.reference && patch.stamps == [a.stamp, b.stamp])
            {
                Some((index, patch)) => {
                    self.add(pair, Contact { count: patch.count, ..*last }, index, stance(pair, patch, moved, turn))
                }
                None => {
                    let Some(found) = self.meeting.recall(a, b, &last.reference) else { continue };
                    let built = self.built.push_mut(Built {
                        coupling: self.couplings.len() as u32,
                        tag: pair.tag,
                        rank,
                        ..Built::default()
                    });
                    built.patch.build(a, b, last.reference, found);
                    let (count, stance) = (built.patch.count, stance(pair, &built.patch, moved, turn));
                    self.add(pair, Contact { count, ..*last }, 0, stance);
                }
            }
        }
    }

    fn refresh(&mut self, pair: &Pair, now: Reference) {
        self.meeting.find(pair.a, pair.b, now);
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
        if self.meeting.found.is_empty() && now.reach == 0 {
            self.contacts.push(blank);
        }
        let (touching, mut taken) = (pair.last.iter().any(|last| last.touching), 0_u32);
        for rank in 0..self.meeting.found.len() {
            let (reference, found) = &self.meeting.found[rank];
            let built =
                Built { coupling: self.couplings.len() as u32, tag: pair.tag, rank: rank as u32, ..Built::default() };
            let patch = &mut self.built.push_mut(built).patch;
            patch.build(pair.a.definition, pair.b.definition, *reference, found);
            let mut contact =
                Contact { reference: *reference, count: patch.count, touching, spots: patch.spots, ..blank };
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
            let stance = stance(pair, patch, quick::sub(now.offset, reference.offset), Vec3::ZERO);
            self.add(pair, contact, 0, stance);
        }
    }

    #[inline(always)]
    fn add(&mut self, pair: &Pair, mut contact: Contact, patch: u32, stance: Stance) {
        // A touch ends further out than it begins, so that it does not flicker.
        let near = if contact.touching { const { Fx::from_bits(2 * SLOP.to_bits()) } } else { SLOP };
        contact.touching = stance.gaps[..contact.count.into()].iter().any(|&gap| gap <= near);
        self.couplings.push(Coupling {
            contact: self.contacts.len() as u32,
            patch,
            a: pair.bodies.0,
            b: pair.bodies.1,
            stance,
        });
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

/// Each gap is the patch's, plus its row's Jacobian times the small way that A has moved and turned since.
#[inline]
fn stance(Pair { a, b, .. }: &Pair, patch: &Patch, moved: Vec3, turn: Vec3) -> Stance {
    let normal = Vec3::from_array(each!(|axis| Fx::from_bits(i64::from(patch.directions[0][axis]) << (32 - POINT))));
    let linear = quick::dot(normal, moved).to_bits();
    let turn = quick::scale(turn, a.definition.inertia.gyration).to_array();
    let turn = each!(|axis| turn[axis].to_bits() as i32);
    let mut gaps = [Fx::ZERO; 4];
    for ((gap, built), row) in gaps.iter_mut().zip(patch.gaps).zip(&patch.points).take(patch.count.into()) {
        *gap = Fx::from_bits(built.to_bits() + linear + i64::from(project([row[0], row[1], row[2]], turn)));
    }
    let mut directions = patch.directions;
    if b.place.turn != [0, 0, 0, 1 << 30] {
        let rows = quick::rows(&b.place.axes);
        let rows = each!(|row| each!(|axis| (rows[row].to_array()[axis].to_bits() >> (32 - POINT)) as i32));
        directions = each!(|direction| each!(|row| project(rows[row], directions[direction])));
    }
    let (a, b) = (a.definition, b.definition);
    Stance {
        gaps,
        directions,
        tangents: [patch.directions[1], patch.directions[2]],
        count: patch.count,
        share: patch.share,
        friction: (quick::mul(a.friction_root, b.friction_root).to_bits() >> (32 - POINT)).min(i32::MAX.into()) as i32,
        restitution: coefficient(a.restitution.max(b.restitution)),
        rolling: a.rolling_resistance.max(b.rolling_resistance),
    }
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
