//! Takes a step again, in slices, for the small islands whose contacts were not enough for it.
//!
//! Each slice finds its own contacts, and ends at the next impact. So a ball bounces where and when it should, a blow passes
//! along a row, and a body that is turned aside keeps the rest of its step. The islands that a slice reaches join in, and
//! the step starts over for them all.
//!
//! A large island costs too much for that. If one of its bodies sank into something static, that body alone goes on in
//! slices from there.

mod group;
mod impact;
mod ledger;

use alloc::vec::Vec;

use self::group::Group;
pub(super) use self::ledger::Waypoint;
use super::course::place_taken;
use super::step::Tick;
use super::store::Store;
use super::strays::Stray;
use crate::broadphase::{Side, Slot};
use crate::constants::{HEAP_CONTACTS, MAX_SLICED_BODIES, SLICE_BUDGET, WAKE_ROUNDS};
use crate::id::ObjectId;
use crate::math::Fx;
use crate::settings::Settings;
use crate::solver::{Clock, Simd};
use crate::state::{Contact, Reaction, WheelState};

/// What the step began with.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub clock: &'a Clock,
    pub simd: Simd,
    pub last_contacts: &'a [Contact],
    pub last_reactions: &'a [Reaction],
    pub last_wheels: &'a [WheelState],
}

/// Why a step has had to begin again so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Attempt {
    reached_reused: bool,
    wakes: u32,
}

impl Attempt {
    pub fn may_reuse(self) -> bool {
        !self.reached_reused
    }
}

/// A body whose step may have to be taken again.
#[derive(Clone, Copy)]
struct Suspect {
    body: u32,
    sunk: Option<Sinking>,
}

/// The share of the step at which a body sank into something that it has to be kept out of, whatever its island's size, and
/// whether that is static.
type Sinking = (Fx, bool);

#[derive(Clone, Copy, Default, PartialEq)]
enum Outcome {
    #[default]
    Untried,
    Retaken,
    /// Its group grew too large, or has to wait for another to wake.
    Refused,
    /// Its group reached an island that was reused.
    Outdated,
}

/// By body.
#[derive(Clone, Copy, Default)]
struct Member {
    /// The next in a ring of the bodies that are solved together.
    next: u32,
    /// For the first of an island: its bodies.
    size: u32,
    /// Its own contacts that pressed.
    pressed: u32,
    outcome: Outcome,
}

/// Only buffers are kept from one step to the next.
#[derive(Clone, Default)]
pub(super) struct Slicer {
    group: Group,
    suspects: Vec<Suspect>,
    members: Vec<Member>,
    /// The contacts and waypoints of the bodies that have been retaken.
    contacts: Vec<Contact>,
    waypoints: Vec<Waypoint>,
    sleepers: Vec<ObjectId>,
}

impl Slicer {
    /// In the order of their bodies, and then of time.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    pub fn wake_reached(&mut self, store: &mut Store) {
        self.sleepers.drain(..).for_each(|island| _ = store.wake_island(island));
    }

    /// After the solve. If it reaches an island that was asleep or reused, it tells that the step has to begin again.
    #[inline(never)]
    pub fn retake(
        &mut self,
        tick: &mut Tick,
        start: Start,
        attempt: &mut Attempt,
        contacts: &mut Vec<Contact>,
    ) -> bool {
        self.members.clear();
        self.contacts.clear();
        self.waypoints.clear();
        self.find_suspects(tick, start, contacts);
        for at in 0..self.suspects.len() {
            let Suspect { body, sunk } = self.suspects[at];
            if self.members[body as usize].outcome == Outcome::Untried {
                self.retake_around(body, tick, start, attempt.wakes < WAKE_ROUNDS);
            }
            match (self.members[body as usize].outcome, sunk) {
                (Outcome::Outdated, _) => {
                    attempt.reached_reused = true;
                    self.sleepers.clear();
                    return false;
                }
                (Outcome::Refused, Some(sunk)) => self.group.put_back(body, sunk, tick, start),
                _ => {}
            }
        }
        if !self.sleepers.is_empty() {
            attempt.wakes += 1;
            return false;
        }
        if self.members.iter().any(|member| member.outcome == Outcome::Retaken) {
            let outcome = |id| tick.roster().body_of(id, 0).map(|at| self.members[at as usize].outcome);
            contacts.retain(|contact| outcome(contact.a) != Some(Outcome::Retaken));
            contacts.extend_from_slice(&self.contacts);
            contacts.sort_unstable_by_key(Contact::key);
            self.waypoints.sort_unstable_by_key(Waypoint::key);
        }
        true
    }

    fn count_islands(&mut self, tick: &Tick, contacts: &[Contact]) {
        if !self.members.is_empty() {
            return;
        }
        self.members.extend((0..tick.bodies.len() as u32).map(|next| Member { next, ..Member::default() }));
        for (at, body) in tick.bodies.iter().enumerate() {
            let first = &mut self.members[body.island as usize];
            first.size += 1;
            self.members[at].next = core::mem::replace(&mut first.next, at as u32);
        }
        for constraint in &tick.contact_constraints {
            for body in [constraint.a].into_iter().chain(constraint.dynamic_partner(&tick.bodies)) {
                self.members[body as usize].pressed +=
                    u32::from(contacts[constraint.contact as usize].impulses.total > 0);
            }
        }
    }

    fn find_suspects(&mut self, tick: &mut Tick, start @ Start { store, clock, .. }: Start, contacts: &[Contact]) {
        self.suspects.clear();
        for at in 0..tick.bodies.len() {
            let (body, slot) = (&mut tick.bodies[at], &store.index.slots[tick.slots[at].1 as usize]);
            if body.is_reused() || !body.dynamic || !body.can_meet {
                continue;
            }
            let found = Stray::of(body, &slot.place, clock).filter(|_| body.definition.can_touch());
            body.habit.strayed = found.is_some_and(|stray| stray.left_bounds(body));
            let Some(stray) = found else { continue };
            self.count_islands(tick, contacts);
            let body = &tick.bodies[at];
            let is_small = self.members[body.island as usize].size as usize <= MAX_SLICED_BODIES;
            let (sunk, any) = first_sinking(tick, start, slot, &stray, is_small);
            // Far from its path, it may have been stopped by a contact that it would never have reached.
            let is_lost = stray.swerved && self.members[body.island as usize].size <= HEAP_CONTACTS
                || !body.has_joints && stray.error > body.definition.reach;
            let is_doubtful = is_lost && self.members[at].pressed > 1;
            if sunk.is_some() || is_small && (any || is_doubtful) {
                self.suspects.push(Suspect { body: at as u32, sunk });
            }
        }
        tick.note_swings(&store.index, contacts);
        for &body in &tick.bouncing {
            self.count_islands(tick, contacts);
            self.suspects.push(Suspect { body, sunk: None });
        }
    }

    /// Retakes a body's island, with every other that it turns out to reach, and notes the outcome for them all.
    fn retake_around(&mut self, body: u32, tick: &mut Tick, start: Start, may_wake: bool) {
        let Self { group, members, sleepers, .. } = self;
        group.members.clear();
        group.outside.awake.clear();
        group.outside.awake.push(body);
        group.budget = SLICE_BUDGET;
        let outcome = loop {
            group.outside.awake.sort_unstable();
            let awake = || group.outside.awake.iter().map(|&at| at as usize);
            if awake().any(|at| tick.bodies[at].is_reused()) {
                break Outcome::Outdated;
            }
            let is_large = |at: usize| members[tick.bodies[at].island as usize].size as usize > MAX_SLICED_BODIES;
            if awake().any(|at| members[at].outcome == Outcome::Refused || is_large(at)) {
                break Outcome::Refused;
            }
            for &first in &group.outside.awake {
                let next = |&at: &u32| Some(members[at as usize].next).filter(|&next| next != first);
                if !group.members.contains(&first) && group.members.len() <= MAX_SLICED_BODIES {
                    group.members.extend(core::iter::successors(Some(first), next));
                }
            }
            if group.members.len() > MAX_SLICED_BODIES {
                break Outcome::Refused;
            } else if group.retake(tick, start) {
                break Outcome::Retaken;
            } else if group.outside.awake.is_empty() {
                sleepers.extend(group.outside.asleep.iter().filter(|_| may_wake));
                break Outcome::Refused;
            }
        };
        members[body as usize].outcome = outcome;
        let own = || group.members.iter().copied().filter(|&at| tick.bodies[at as usize].dynamic);
        if outcome == Outcome::Retaken {
            for (at, next) in own().zip(own().cycle().skip(1)) {
                (members[at as usize].next, members[at as usize].outcome) = (next, outcome);
            }
            self.contacts.retain(|contact| !self.group.holds(contact.a));
            self.waypoints.retain(|waypoint| self.group.members.binary_search(&waypoint.body).is_err());
            return self.group.hand_back(tick, start, &mut self.contacts, &mut self.waypoints);
        }
        for at in group.members.iter().map(|&at| at as usize) {
            if tick.bodies[at].dynamic && members[at].outcome != Outcome::Retaken {
                // That it was left as it was depends on all that the group came near.
                (members[at].outcome, tick.bodies[at].habit.strayed) = (outcome, true);
            }
        }
    }
}

/// When a body first sank into something static, or if it is `continuous` into anything. And whether it
/// sank into anything at all, which is asked only if its island is small.
fn first_sinking(
    tick: &Tick,
    Start { store, clock, .. }: Start,
    slot: &Slot,
    stray: &Stray,
    is_small: bool,
) -> (Option<Sinking>, bool) {
    let (mut first, mut any) = (None, false);
    store.index.each_met(slot, &stray.place.bounds, |other| {
        let is_static = other.body.is_none() && other.island.is_none();
        let is_firm = is_static || slot.definition.continuous;
        if (is_firm || is_small && !any) && stray.concerns(other.side()) {
            // A character and its props are moved again after this, and a reused one already has been.
            let is_character = |id| store.state.entries().get(id).is_some_and(|it| it.definition.gait.is_some());
            let solved = other
                .body
                .filter(|_| other.definition.gait.is_none() && !other.definition.partners().any(is_character));
            let place = solved.map_or(other.place, |at| place_taken(&tick.bodies[at as usize], &other.place, clock));
            let other = Side { place: &place, ..other.side() };
            let sunk = stray.sank(slot.side(), other);
            first = first.into_iter().chain(sunk.filter(|_| is_firm).map(|share| (share, is_static))).min();
            any = any || sunk.is_some() || is_small && stray.may_have_sunk(slot.side(), other);
        }
    });
    (first, any)
}
