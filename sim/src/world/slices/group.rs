//! Some islands, taken through one step in slices. They work on copies, and change nothing until they hand back.

use alloc::vec::Vec;

use super::Start;
use super::ledger::{Ledger, Waypoint};
use crate::broadphase::{Place, Side};
use crate::constants::{
    DIRECT_WORK, IMPACT_RATE, LANE_JOINT_RATE, MAX_PARTNERS, SLICE_BUDGET, SLICE_COST, SURGE_SLICE,
};
use crate::id::ObjectId;
use crate::math::quick;
use crate::math::{Fx, Vec3};
use crate::narrowphase::{Findings, Jacobians, Neighbour, Subject};
use crate::range::unit;
use crate::solver::{Body, Clock, ContactJacobian, SlicedAudit, fly};
use crate::state::{Contact, Mover, WheelState};
use crate::threads::Threads;
use crate::world::course::{place_of, place_taken};
use crate::world::step::Tick;
use crate::world::strays::Stray;

/// Seconds: as long as an impact takes.
const INSTANT: Fx = Fx::from_ratio(1, IMPACT_RATE as i64);

/// What a slice came near that is not in its group.
#[derive(Clone, Default)]
pub(super) struct Outside {
    /// Bodies of the step.
    pub awake: Vec<u32>,
    /// Islands.
    pub asleep: Vec<ObjectId>,
    /// One body is near more objects than it may touch.
    pub crowded: bool,
}

#[derive(Clone, Default)]
pub(super) struct Group {
    /// Bodies of the step, in order. Those of `part`, and the next two lists, go with them.
    pub members: Vec<u32>,
    /// At the start of the slice.
    pub(super) movers: Vec<Mover>,
    pub(super) places: Vec<Place>,
    pub outside: Outside,
    /// As [`SLICE_BUDGET`].
    pub budget: usize,
    /// Whether it passes over all that moves or sleeps.
    alone: bool,
    pub(super) part: Tick,
    pub(super) found: Findings,
    /// By constraint: its Jacobian, and the least approach that makes an impact.
    pub(super) jacobians: Vec<ContactJacobian>,
    pub(super) thresholds: Vec<Fx>,
    /// In order: the contacts of the last impact, and of this one, with their approaches.
    pub(super) struck: Vec<(u32, Fx)>,
    pub(super) striking: Vec<(u32, Fx)>,
    /// The contacts that a solve works on, and those of the last slice, whose impulses are for the step's own substeps.
    pub(super) solved: Vec<Contact>,
    last: Vec<Contact>,
    last_wheels: Vec<WheelState>,
    /// For one member: each neighbour's id, its slot, and its place among the members.
    neighbours: Vec<(ObjectId, u32, Option<u32>)>,
    pub(super) ledger: Ledger,
    audit: SlicedAudit,
}

impl Outside {
    fn is_empty(&self) -> bool {
        self.awake.is_empty() && self.asleep.is_empty() && !self.crowded
    }
}

impl Group {
    pub fn holds(&self, id: ObjectId) -> bool {
        self.part.slots.binary_search_by_key(&id, |slot| slot.0).is_ok()
    }

    /// Tells whether it got to the end of the step without reaching anything outside.
    pub fn retake(&mut self, tick: &Tick, start: Start) -> bool {
        self.begin(tick, start, false);
        let partners =
            self.members.iter().flat_map(|&at| tick.bodies[at as usize].definition.partners().map(move |id| (id, at)));
        let moving = partners.filter_map(|(id, at)| tick.roster().body_of(id, at));
        self.outside.awake.extend(moving.filter(|at| self.members.binary_search(at).is_err()));
        if !self.outside.is_empty() {
            return false;
        }
        self.take_bodies(start, start.clock, true);
        self.part.find_joints(&start.store.index, start.last_reactions, start.simd, Threads::default());
        self.ledger.open(&self.movers, &self.part.joints);
        let is_sprung = self.audit.open(start.clock, &self.part.bodies, &self.part.joints);
        let surges = self.part.slots.iter().any(|&(_, slot)| start.store.index.slots[slot as usize].place.surges);
        let arrived = self.advance(start, start.clock.tick_seconds, if surges { SURGE_SLICE } else { Fx::MAX });
        if arrived && is_sprung {
            self.check_springs(start.clock);
        }
        arrived
    }

    fn check_springs(&mut self, clock: &Clock) {
        let Self { audit, ledger, movers, .. } = self;
        audit.bodies.iter_mut().zip(&*movers).for_each(|(body, end)| arrive(body, end));
        audit.joints.iter_mut().zip(ledger.joints()).for_each(|(joint, end)| *joint = end);
        audit.close(clock);
        movers.iter_mut().zip(&audit.bodies).for_each(|(mover, body)| mover.motion = body.motion);
        ledger.set_angles(&audit.joints);
    }

    /// Puts a body back to where it was at this share of the step. If it `goes_on`, it takes the rest among static objects.
    pub fn put_back(&mut self, at: u32, (share, goes_on): (Fx, bool), tick: &mut Tick, start: Start) {
        self.members.clear();
        self.members.push(at);
        self.begin(tick, start, true);
        let (body, clock) = (&mut tick.bodies[at as usize], start.clock);
        let course = place_taken(body, &start.store.index.slots[self.part.slots[0].1 as usize].place, clock).course;
        let (path, left) = (course.seen(Vec3::ZERO, |direction| direction), Fx::ONE - share);
        let (motion, origin) = (&mut self.movers[0].motion, body.centre.position);
        *motion = body.motion;
        motion.pose.position -= origin;
        motion.pose = path.at(share).after(&motion.pose.relative_to(&path.at(Fx::ONE)));
        (motion.pose.position, motion.pose.rotation) = (motion.pose.position + origin, unit(motion.pose.rotation));
        // It has not fallen the rest of the way, and would otherwise have been lifted for nothing.
        if let Some(down) = body.push.normalize() {
            let (speed, work) = (motion.velocity.dot(down), (body.push * clock.rate).dot(course.travel * left));
            let slower = (speed * speed - work.max(Fx::ZERO) * 2).max(Fx::ZERO).sqrt() * speed.signum();
            motion.velocity -= down * (speed - slower);
        }
        self.ledger.open(&self.movers, &[]);
        self.budget = SLICE_BUDGET / 16;
        if goes_on {
            self.advance(start, clock.tick_seconds * left, Fx::MAX);
        }
        arrive(body, &self.movers[0]);
    }

    fn begin(&mut self, tick: &Tick, Start { store, last_contacts, last_wheels, .. }: Start, alone: bool) {
        self.members.sort_unstable();
        self.members.dedup();
        self.outside.awake.clear();
        self.outside.asleep.clear();
        (self.outside.crowded, self.alone) = (false, alone);
        self.part.slots.clear();
        self.part.slots.extend(self.members.iter().map(|&at| tick.slots[at as usize]));
        self.part.bodies.clear();
        self.part.bodies.extend(self.members.iter().map(|&at| tick.bodies[at as usize].clone()));
        self.movers.clear();
        self.movers.extend(self.part.slots.iter().filter_map(|&(id, _)| store.state.mover(id)));
        self.last.clear();
        self.last_wheels.clear();
        for &(id, _) in &self.part.slots {
            let own = &last_contacts[last_contacts.partition_point(|contact| contact.a < id)..];
            self.last.extend(own.iter().take_while(|contact| contact.a == id));
            self.last_wheels.extend_from_slice(WheelState::of(last_wheels, id));
        }
    }

    /// Makes `part`'s bodies those that a slice begins with.
    pub(super) fn take_bodies(&mut self, Start { store, .. }: Start, clock: &Clock, loaded: bool) {
        for ((body, mover), &(id, slot)) in self.part.bodies.iter_mut().zip(&self.movers).zip(&self.part.slots) {
            let load = store.state.loads.get(id).filter(|_| loaded);
            body.take(mover, &store.index.slots[slot as usize].definition, load, clock);
        }
    }

    pub(super) fn spend(&mut self) {
        let work = self.members.len() + self.part.contact_constraints.len() + 2 * self.part.joints.len();
        self.budget = self.budget.saturating_sub(SLICE_COST + work + self.part.solver.take_spent() / DIRECT_WORK);
    }

    /// Goes on for these seconds, with a `first` slice of at most those. When the budget has run out it takes them all at once,
    /// and if something would then sink, not at all.
    fn advance(&mut self, start: Start, mut left: Fx, first: Fx) -> bool {
        // The next slice, what it was before an impact cut it short, and whether it has had to be halved.
        let (mut span, mut before, mut halved) = (left.min(first), Fx::ZERO, false);
        while left >= INSTANT {
            let is_last = self.budget == 0;
            let clock = Clock::slice(start.settings, if is_last { left } else { span.min(left) });
            if !self.find_contacts(start, &clock) {
                return false;
            }
            let wait = self.next_impact(&clock).filter(|_| !is_last);
            if wait.is_some_and(|wait| wait <= INSTANT) && self.strike_all(start, &clock) {
                continue;
            } else if let Some(wait) = wait.filter(|&wait| wait > Fx::ZERO).map(|wait| wait.max(INSTANT))
                && wait < clock.tick_seconds
            {
                (span, before) = (wait, before.max(span));
                self.spend();
                continue;
            }
            self.solve(start, &clock);
            let sank = self.sank(start, &clock);
            if !self.outside.is_empty() {
                return false;
            } else if sank && is_last {
                self.ledger.hold_all();
                break;
            } else if sank && clock.tick_seconds > INSTANT * 2 {
                (span, halved) = (clock.tick_seconds / 2, true);
                continue;
            }
            self.accept(start, &clock);
            left -= clock.tick_seconds;
            span = if core::mem::take(&mut halved) { clock.tick_seconds } else { (clock.tick_seconds * 2).max(before) };
            before = Fx::ZERO;
        }
        true
    }

    /// Lists the static objects and other members that a member at this place may meet, and notes what else it may.
    fn list_neighbours(&mut self, at: usize, place: &Place, Start { store, .. }: Start) {
        let Self { members, neighbours, outside, part, alone, .. } = self;
        let (slot, index) = (&store.index.slots[part.slots[at].1 as usize], &store.index);
        neighbours.clear();
        index.each_met(slot, &place.bounds, |other| match (other.body, other.island) {
            _ if !other.place.bounds.overlaps(&place.bounds) => {}
            (None, None) => neighbours.extend(index.slot_of(other.id).map(|slot| (other.id, slot, None))),
            _ if *alone => {}
            (Some(body), _) => outside.awake.extend(members.binary_search(&body).is_err().then_some(body)),
            (None, Some(island)) => {
                let touches = part.narrow_phase.would_touch(Side { place, ..slot.side() }, other.side());
                outside.asleep.extend(touches.then_some(island));
            }
        });
        outside.crowded |= neighbours.len() > MAX_PARTNERS;
        for (member, (other, theirs)) in (0..).zip(part.bodies.iter().zip(&self.places)) {
            let is_near = member as usize != at && theirs.bounds.overlaps(&place.bounds);
            if is_near && slot.definition.meets(slot.id, &other.definition, other.id) {
                neighbours.push((other.id, part.slots[member as usize].1, Some(member)));
            }
        }
        neighbours.sort_unstable();
    }

    /// Tells whether it found only its own.
    fn find_contacts(&mut self, start @ Start { store, .. }: Start, clock: &Clock) -> bool {
        self.take_bodies(start, clock, true);
        self.places.clear();
        for (at, body) in (0..).zip(&self.part.bodies) {
            let place =
                place_of(body, &store.index.slots[self.part.slots[at as usize].1 as usize].place, clock, Fx::ZERO);
            let arc = (body.has_joints && !self.alone).then(|| self.part.arc_of(at, &place, clock));
            self.places.push(arc.flatten().unwrap_or(place));
        }
        self.found.clear();
        self.part.wheels.clear();
        for at in 0..self.members.len() {
            if !self.part.bodies[at].dynamic || !self.part.bodies[at].definition.can_touch() {
                continue;
            }
            self.list_neighbours(at, &{ self.places[at] }, start);
            let (Self { part, places, neighbours, found, last, last_wheels, .. }, slots) =
                (&mut *self, &store.index.slots);
            let (id, slot) = part.slots[at];
            let others = neighbours.iter().map(|&(_, slot, body)| {
                let side = slots[slot as usize].side();
                (body, body.map_or(side, |body| Side { place: &places[body as usize], ..side }))
            });
            let neighbour = |(body, side)| Neighbour { side, body, place: 0, tag: None };
            let own = last.partition_point(|contact| contact.a < id)..last.partition_point(|contact| contact.a <= id);
            let side = Side { place: &places[at], ..slots[slot as usize].side() };
            let subject = Subject { side, body: at as u32, last: &last[own] };
            found.renew_around(
                subject,
                others.clone().filter(|(_, side)| side.id > id || !side.definition.is_dynamic()).map(neighbour),
                &Jacobians::default(),
            );
            part.wheels.add((clock, &mut part.bodies), (at as u32, side), WheelState::of(last_wheels, id), others);
        }
        self.jacobians.clear();
        self.jacobians.extend(self.found.built.iter().map(|built| built.jacobian.clone()));
        (0..).zip(&mut self.found.contact_constraints).for_each(|(at, constraint)| constraint.jacobian = at);
        self.part.contact_constraints.clone_from(&self.found.contact_constraints);
        self.solved.clone_from(&self.found.contacts);
        self.solved.iter_mut().for_each(|it| it.impulses = it.impulses.rescaled(start.clock.rate, clock.rate));
        self.outside.is_empty()
    }

    fn solve(&mut self, start: Start, clock: &Clock) {
        self.ledger.list_joints(&mut self.part.joints);
        self.part.find_islands();
        self.part.solve(&self.jacobians, clock, start.simd, Threads::default(), &mut self.solved);
        self.spend();
    }

    /// After a solve: whether any member sank into something.
    fn sank(&mut self, start @ Start { store, .. }: Start, clock: &Clock) -> bool {
        (0..self.members.len()).any(|at| {
            let body = &self.part.bodies[at];
            let stray = (body.dynamic && body.definition.can_touch()).then(|| Stray::of(body, &self.places[at], clock));
            let Some(stray) = stray.flatten() else { return false };
            self.list_neighbours(at, &stray.place, start);
            let own = store.index.slots[self.part.slots[at].1 as usize].side();
            self.neighbours.iter().any(|&(_, slot, member)| {
                let other = store.index.slots[slot as usize].side();
                let taken = |at: u32| place_taken(&self.part.bodies[at as usize], &self.places[at as usize], clock);
                let other = Side { place: &member.map_or(*other.place, taken), ..other };
                stray.concerns(other) && (stray.sank(own, other).is_some() || stray.may_have_sunk(own, other))
            })
        })
    }

    fn accept(&mut self, start: Start, clock: &Clock) {
        // A blow in a brief slice would be a huge load to start the next from.
        let is_guide = clock.rate <= LANE_JOINT_RATE;
        self.note(start, clock, is_guide);
        for (body, mover) in self.part.bodies.iter_mut().zip(&mut self.movers) {
            body.note_habit(mover, clock);
            (mover.motion, mover.habit) = (body.motion, body.habit);
        }
        self.ledger.note_waypoints(&self.movers);
        self.part.wheels.roll(clock, &mut self.part.bodies);
        self.last_wheels.clone_from(&self.part.wheels.states);
        self.last.clone_from(&self.solved);
        for (last, found) in self.last.iter_mut().zip(&self.found.contacts) {
            let solved = last.impulses.rescaled(clock.rate, start.clock.rate);
            last.impulses =
                if is_guide || solved.pressure() <= found.impulses.pressure() { solved } else { found.impulses };
        }
    }

    /// Gives the step's bodies and joints their results, and adds their contacts and waypoints to these.
    pub fn hand_back(
        &mut self,
        tick: &mut Tick,
        start: Start,
        contacts: &mut Vec<Contact>,
        waypoints: &mut Vec<Waypoint>,
    ) {
        let (store, mut island) = (start.store, None);
        for (member, &at) in self.members.iter().enumerate() {
            let body = &mut tick.bodies[at as usize];
            if !body.dynamic {
                continue;
            } else if self.ledger.was_held(member) {
                arrive(body, &self.movers[member]);
                body.driven = true;
                waypoints.extend(self.ledger.waypoints_of(member, at).filter(|_| store.index.has_sensors()));
            } else if let Some(mover) = store.state.mover(body.id) {
                // What touched nothing flies as it would alone.
                body.take(mover, &self.part.bodies[member].definition, store.state.loads.get(body.id), start.clock);
                fly(body, start.clock);
            }
            (body.island, body.habit.strayed) = (*island.get_or_insert(at), true);
        }
        tick.wheels.adopt(&self.last_wheels);
        for result in self.ledger.joints() {
            let key = (self.members[result.body as usize], result.held);
            if let Ok(at) = tick.joints.binary_search_by_key(&key, |joint| (joint.body, joint.held)) {
                let joint = &mut tick.joints[at];
                (joint.reaction, joint.angle, joint.broken) = (result.reaction, result.angle, result.broken);
            }
        }
        self.ledger.settle(&mut self.last, |id, [point, normal]| {
            let Some(slot) = store.index.slot_of(id).map(|slot| &store.index.slots[slot as usize]) else {
                return [point, normal];
            };
            let moved = slot.body.map_or(Vec3::ZERO, |at| tick.bodies[at as usize].went());
            [point - slot.place.centre - moved, normal].map(|it| slot.place.axes.apply_transposed(it))
        });
        contacts.extend_from_slice(&self.last);
    }
}

fn arrive(body: &mut Body, end: &Mover) {
    body.motion = end.motion;
    let axes = quick::axes(body.definition.centre_at(&end.motion.pose).rotation);
    (body.moved, body.spin) = (body.went(), quick::inward(&axes, quick::radians(end.motion.angular_velocity)));
}
