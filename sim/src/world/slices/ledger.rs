//! Adds a step's slices up to what one step reports: each joint's mean load, and each touch with its impulse.

use alloc::vec::Vec;

use super::Start;
use super::group::Group;
use crate::constants::MAX_FORCE;
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3};
use crate::range::clamp_each;
use crate::solver::{Clock, JointConstraint};
use crate::state::{Contact, Impulses, Mover, Reaction, Reference};

/// Where a body was at the start of the step, or at the end of a slice.
#[derive(Clone, Copy)]
pub(in crate::world) struct Waypoint {
    pub body: u32,
    slice: u32,
    pub pose: Pose,
}

/// A pair that touched in some slice.
#[derive(Clone, Copy)]
struct Touched {
    pair: (ObjectId, ObjectId),
    /// As [`Impulses::speed_change`].
    total: Fx,
    /// If it began in this step: its point and normal in the world.
    began: Option<[Vec3; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// By member: whether a contact, a joint or a wheel has acted on it.
    held: Vec<bool>,
    /// As the next slice starts them, each with its mean force and torque so far.
    joints: Vec<(JointConstraint, [Vec3; 2])>,
    /// In order.
    touched: Vec<Touched>,
    /// Each member's, slice after slice.
    poses: Vec<Pose>,
}

impl Waypoint {
    pub(super) fn key(&self) -> (u32, u32) {
        (self.body, self.slice)
    }
}

impl Ledger {
    pub fn open(&mut self, movers: &[Mover], joints: &[JointConstraint]) {
        self.held.clear();
        self.held.resize(movers.len(), false);
        self.joints.clear();
        self.joints.extend(joints.iter().map(|&joint| (joint, [Vec3::ZERO; 2])));
        for body in joints.iter().flat_map(|joint| [Some(joint.body), joint.dynamic_partner()]).flatten() {
            self.held[body as usize] = true;
        }
        self.touched.clear();
        self.poses.clear();
        self.note_waypoints(movers);
    }

    /// For a group that was stopped short of the end of the step.
    pub fn hold_all(&mut self) {
        self.held.fill(true);
    }

    pub fn was_held(&self, member: usize) -> bool {
        self.held[member]
    }

    /// Those that have not broken.
    pub fn list_joints(&self, into: &mut Vec<JointConstraint>) {
        into.clear();
        into.extend(self.joints.iter().map(|&(joint, _)| joint).filter(|joint| !joint.broken));
    }

    /// As the whole step leaves them.
    pub fn joints(&self) -> impl Iterator<Item = JointConstraint> {
        self.joints.iter().map(|&(mut joint, loads)| {
            let [force, torque] = loads.map(|load| clamp_each(load, MAX_FORCE));
            joint.reaction = Reaction { force, torque, ..joint.reaction };
            joint
        })
    }

    pub fn set_angles(&mut self, joints: &[JointConstraint]) {
        self.joints.iter_mut().zip(joints).for_each(|((joint, _), from)| joint.angle = from.angle);
    }

    pub fn note_waypoints(&mut self, movers: &[Mover]) {
        self.poses.extend(movers.iter().map(|mover| mover.motion.pose));
    }

    /// A member's, which is this body of the step.
    pub fn waypoints_of(&self, member: usize, body: u32) -> impl Iterator<Item = Waypoint> {
        (0..).zip(self.poses[member..].iter().step_by(self.held.len())).map(move |(slice, &pose)| Waypoint {
            body,
            slice,
            pose,
        })
    }

    /// Gives the last slice's `contacts` the whole step's impulses, and the touches that began in it. `locate` takes a point
    /// and a normal from the world's frame to an object's.
    pub fn settle(&self, contacts: &mut Vec<Contact>, locate: impl Fn(ObjectId, [Vec3; 2]) -> [Vec3; 2]) {
        let count = contacts.len();
        contacts.iter_mut().for_each(|contact| contact.impulses.total = 0);
        for &Touched { pair: pair @ (a, b), total, began } in &self.touched {
            let at = contacts[..count].partition_point(|contact| contact.pair() < pair);
            let contact = if contacts[..count].get(at).is_some_and(|contact| contact.pair() == pair) {
                &mut contacts[at]
            } else if began.is_some() {
                let (reference, spots, impulses) = Default::default();
                contacts.push_mut(Contact { a, b, reference, count: 0, touching: true, spots, impulses })
            } else {
                continue;
            };
            contact.impulses = Impulses::with_total(contact.impulses, total);
            if let Some(place) = began {
                (contact.touching, contact.reference) = (true, Reference::fleeting(0, locate(b, place)));
            }
        }
    }
}

impl Group {
    /// Enters what a solve found. Its joints' loads start the next slice only if it `is_guide` to that.
    pub(super) fn note(
        &mut self,
        Start { store, last_contacts, clock: whole, .. }: Start,
        clock: &Clock,
        is_guide: bool,
    ) {
        let (Self { part, ledger, solved, places, found, .. }, share) = (self, clock.tick_seconds / whole.tick_seconds);
        for result in &part.joints {
            let key = |joint: &JointConstraint| (joint.body, joint.held);
            let Ok(at) = ledger.joints.binary_search_by_key(&key(result), |(joint, _)| key(joint)) else { continue };
            let (joint, [force, torque]) = &mut ledger.joints[at];
            (*force, *torque) = (*force + result.reaction.force * share, *torque + result.reaction.torque * share);
            let guide = if is_guide { result.reaction } else { joint.reaction };
            joint.reaction = Reaction { stress: result.reaction.stress, ..guide };
            (joint.angle, joint.broken) = (result.angle, result.broken);
        }
        for wheel in &part.wheels.constraints {
            [wheel.a].into_iter().chain(wheel.b).for_each(|body| ledger.held[body as usize] = true);
        }
        for constraint in &part.contact_constraints {
            let contact = &solved[constraint.contact as usize];
            let (pair, total) = (contact.pair(), contact.impulses.speed_change());
            // Even a load that it only starts from moves its bodies.
            let acted = total > Fx::ZERO || found.contacts[constraint.contact as usize].impulses.pressure() > Fx::ZERO;
            [constraint.a].into_iter().chain(constraint.b).for_each(|body| ledger.held[body as usize] |= acted);
            if !contact.touching {
                continue;
            }
            let at = ledger.touched.binary_search_by_key(&pair, |touched| touched.pair).unwrap_or_else(|at| {
                ledger.touched.insert(at, Touched { pair, total: Fx::ZERO, began: None });
                at
            });
            let before = last_contacts[last_contacts.partition_point(|last| last.pair() < pair)..].iter();
            let touched = &mut ledger.touched[at];
            if touched.total == Fx::ZERO && !before.take_while(|last| last.pair() == pair).any(|last| last.touching) {
                let Some(b) = store.index.slot_of(contact.b).map(|slot| &store.index.slots[slot as usize]) else {
                    continue;
                };
                let place = constraint.b.map_or(&b.place, |b| &places[b as usize]);
                let found = part.narrow_phase.locate(
                    &part.bodies[constraint.a as usize].definition,
                    &b.definition,
                    &contact.reference,
                );
                touched.began =
                    found.map(|[point, normal]| [place.centre + place.axes.apply(point), place.axes.apply(normal)]);
            }
            touched.total += total;
        }
    }
}
