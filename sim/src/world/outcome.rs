//! The phases of a tick after the solve: broken joints, sleep, and the new frame.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::step::{Cursor, Tick};
use super::store::Store;
use crate::constants::SLEEP_SPEED;
use crate::id::{JointId, ObjectId};
use crate::joint::{Measure, turns_after};
use crate::math::Fx;
use crate::object::Motion;
use crate::range::no_longer;
use crate::settings::Settings;
use crate::solver::{Body, Tie};
use crate::state::{Dormant, Entry, Frame, Mover, Rest, Strain, TouchKind};

/// Radians. Past this, the last rounding of a pose could put a hinge on the other side of half a turn.
const NEARLY_HALF_A_TURN: Fx = Fx::from_ratio(3141, 1000);

/// Every save keeps a frame, so its lists grow by an eighth and not by doubling.
fn reserve<T>(empty: &mut Vec<T>, len: usize) {
    if empty.capacity() < len {
        empty.reserve_exact(len + len / 8);
    }
}

impl Tick {
    /// Stores loads and turn counts, and removes the joints that broke.
    #[inline(never)]
    pub fn settle_joints(&mut self, store: &mut Store, predicted: &[Strain], frame: &mut Frame) {
        reserve(&mut frame.strains, self.ties.len().max(predicted.len()));
        let (mut ties, mut predicted) = (Cursor(&self.ties), Cursor(predicted));
        for (at, body) in (0..).zip(&self.bodies).filter(|(_, body)| body.has_joints) {
            if body.is_reused() {
                frame.strains.extend(predicted.run(body.id, |strain| strain.object).iter().copied());
                continue;
            }
            let (first, mut changed) = (frame.strains.len(), None);
            for tie in ties.run(at, |tie| tie.body) {
                if tie.lasting {
                    frame.strains.push(tie.strain);
                    continue;
                }
                let (link, turns) = (tie.link(&self.bodies), turns(tie, &self.bodies));
                let bears = |limit: Option<Fx>, load| limit.is_none_or(|limit| no_longer(load, limit));
                let holds = bears(link.break_force, tie.strain.force) && bears(link.break_torque, tie.strain.torque);
                frame.strains.extend(holds.then_some(tie.strain));
                if holds && turns == link.turns {
                    continue;
                }
                let (name, joint) = body.definition.stored.joints[tie.held as usize].clone();
                let object = changed.get_or_insert_with(|| body.definition.to_object(&body.motion));
                object.put_joint(name.as_deref(), holds.then_some(joint.turns(turns)));
                frame.broken.extend((!holds).then_some(JointId { object: body.id, name }));
            }
            if frame.strains.len() > first + 1 {
                frame.strains[first..].sort_unstable_by_key(Strain::joint);
            }
            if let Some(object) = changed {
                store.redefine(body.id, object);
            }
        }
    }

    /// Counts how long each body has been calm, and marks the islands that cannot sleep yet.
    #[inline(never)]
    pub fn watch_calm(&mut self, settings: &Settings, frame: &Frame) {
        // Pushing out of overlap moves a body and leaves it no speed, so the distance counts too.
        let (enough, near) = (settings.sleep_ticks(), SLEEP_SPEED * 2 / settings.tick_rate as i32);
        self.restless.clear();
        self.restless.resize(self.bodies.len(), !settings.sleep);
        if !settings.sleep {
            return;
        }
        // A body that has just lost a support has had no time to start falling.
        let ended =
            frame.touches.iter().filter(|touch| touch.kind == TouchKind::Ended).flat_map(|touch| [touch.a, touch.b]);
        for id in ended.chain(frame.broken.iter().map(|joint| joint.object)) {
            if let Ok(at) = self.bodies.binary_search_by_key(&id, |body| body.id) {
                self.bodies[at].driven = true;
            }
        }
        for body in &mut self.bodies {
            if body.is_reused() {
                self.restless[body.island as usize] = true;
                continue;
            }
            let definition = &body.definition;
            let may_sleep = definition.can_sleep && body.dynamic && !body.driven;
            let slow =
                || no_longer(body.motion.velocity, SLEEP_SPEED) && no_longer(body.spin * definition.reach, SLEEP_SPEED);
            body.calm = if may_sleep && slow() && no_longer(body.moved, near) {
                body.calm.saturating_add(1).min(enough)
            } else {
                0
            };
            self.restless[body.island as usize] |= body.calm < enough;
        }
    }

    /// Puts the bodies that stay awake in the frame, and moves the rest, with their carry-over, out of it.
    #[inline(never)]
    pub fn publish(&mut self, store: &mut Store, frame: &mut Frame) {
        reserve(&mut frame.movers, self.bodies.len());
        let tick_seconds = store.state.settings.tick_seconds();
        let mut asleep: BTreeMap<ObjectId, Dormant> = BTreeMap::new();
        let mut island_of: Vec<(ObjectId, ObjectId)> = Vec::new();
        for (body, &(id, slot)) in self.bodies.iter().zip(&self.slots) {
            store.index.slots[slot as usize].body = None;
            if self.restless[body.island as usize] {
                frame.movers.push(Mover { id, motion: body.motion, calm: body.calm });
                if body.can_meet {
                    store.index.follow(slot, &body.motion, tick_seconds);
                } else {
                    store.index.set_pose(slot, &body.motion.pose);
                }
                continue;
            }
            let island = self.bodies[body.island as usize].id;
            asleep.entry(island).or_default().members.push(id);
            island_of.push((id, island));
            let (definition, motion) =
                (store.index.slots[slot as usize].definition.clone(), Motion::at(body.motion.pose));
            store.set_entry(id, Some(Entry { definition, rest: Some(Rest { motion, island: Some(island) }) }));
        }
        if asleep.is_empty() {
            return;
        }
        let island_of = |id| island_of.binary_search_by_key(&id, |found| found.0).ok().map(|at| island_of[at].1);
        frame.contacts.retain(|contact| {
            let island = island_of(contact.a).and_then(|island| asleep.get_mut(&island));
            island.map(|island| island.contacts.extend((contact.count > 0).then_some(contact))).is_none()
        });
        frame.strains.retain(|strain| {
            let island = island_of(strain.object).and_then(|island| asleep.get_mut(&island));
            island.map(|island| island.strains.push(*strain)).is_none()
        });
        asleep.into_iter().for_each(|(id, island)| store.state.set_dormant(id, Some(Arc::new(island))));
    }
}

/// A hinge's whole turns, to go with the angle that its bodies' final poses give.
#[inline]
fn turns(tie: &Tie, bodies: &[Body]) -> i32 {
    let Some(wrapped) = tie.wrapped.filter(|wrapped| wrapped.abs() > NEARLY_HALF_A_TURN) else { return tie.turns };
    let partner = tie.partner_pose(bodies);
    turns_after(
        tie.turns,
        wrapped,
        Measure::new(tie.link(bodies), &bodies[tie.body as usize].motion.pose, &partner).position,
    )
}
