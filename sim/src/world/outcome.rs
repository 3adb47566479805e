//! The phases of a tick after the solve: broken joints, and the new frame.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::step::{AHEAD, Tick};
use super::store::Store;
use crate::cursor::Cursor;
use crate::growth::make_room;
use crate::id::{JointId, ObjectId};
use crate::joint::Measure;
use crate::math::Fx;
use crate::object::Motion;
use crate::solver::{Body, JointConstraint, Simd};
use crate::state::{Dormant, Entry, Frame, Mover, Reaction, Rest, WheelState};

/// Radians. Past this, the last rounding of a pose could put a hinge on the other side of half a turn.
const NEARLY_HALF_A_TURN: Fx = Fx::from_ratio(3141, 1000);

impl Tick {
    /// Stores loads and turn counts, and removes the joints that broke.
    #[inline(never)]
    pub fn settle_joints(&mut self, store: &mut Store, predicted: &[Reaction], frame: &mut Frame) {
        make_room(&mut frame.reactions, self.joints.len().max(predicted.len()));
        let (mut joints, mut predicted) = (Cursor(&self.joints), Cursor(predicted));
        for (at, body) in (0..).zip(&self.bodies).filter(|(_, body)| body.has_joints) {
            if body.is_reused() {
                frame.reactions.extend(predicted.run(body.id, |reaction| reaction.object).iter().copied());
                continue;
            }
            let (first, mut changed) = (frame.reactions.len(), None);
            for joint in joints.run(at, |joint| joint.body) {
                if joint.angle.is_none() && !joint.broken {
                    frame.reactions.push(joint.reaction);
                    continue;
                }
                let (def, turns, holds) = (joint.def(&self.bodies), turns(joint, &self.bodies), !joint.broken);
                frame.reactions.extend(holds.then_some(joint.reaction));
                if holds && turns == def.turns {
                    continue;
                }
                let (name, stored) = body.definition.stored.joints[joint.held as usize].clone();
                let object = changed.get_or_insert_with(|| body.definition.to_object(&body.motion));
                object.put_joint(name.as_deref(), holds.then_some(stored.turns(turns)));
                frame.broken.extend((!holds).then_some(JointId { object: body.id, name }));
            }
            if frame.reactions.len() > first + 1 {
                frame.reactions[first..].sort_unstable_by_key(Reaction::joint);
            }
            if let Some(object) = changed {
                store.redefine(body.id, object);
            }
        }
    }

    /// Puts the bodies that stay awake in the frame, and moves the rest, with their carry-over, out of it.
    #[inline(never)]
    pub fn publish(&mut self, store: &mut Store, simd: Simd, frame: &mut Frame) {
        make_room(&mut frame.movers, self.bodies.len());
        frame.wheels.clone_from(&self.wheels.states);
        let tick_seconds = store.state.settings.tick_seconds();
        let mut asleep: BTreeMap<ObjectId, Dormant> = BTreeMap::new();
        let mut island_of: Vec<(ObjectId, ObjectId)> = Vec::new();
        for (at, (body, &(id, slot))) in self.bodies.iter().zip(&self.slots).enumerate() {
            if let Some((later, &(_, slot))) = self.bodies.get(at + AHEAD).zip(self.slots.get(at + AHEAD)) {
                simd.prefetch(&later.motion);
                simd.prefetch(store.index.slots[slot as usize].pose());
            }
            store.index.slots[slot as usize].body = None;
            if self.restless[body.island as usize] {
                frame.movers.push(Mover { id, motion: body.motion, habit: body.habit });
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
            island
                .map(|island| island.contacts.extend((contact.count > 0 || contact.touching).then_some(contact)))
                .is_none()
        });
        frame.reactions.retain(|reaction| {
            let island = island_of(reaction.object).and_then(|island| asleep.get_mut(&island));
            island.map(|island| island.reactions.push(*reaction)).is_none()
        });
        frame.wheels.retain(|wheel| {
            let island = island_of(wheel.vehicle).and_then(|island| asleep.get_mut(&island));
            island.map(|island| island.wheels.push(WheelState { spin: Fx::ZERO, slip: Fx::ZERO, ..*wheel })).is_none()
        });
        asleep.into_iter().for_each(|(id, island)| store.state.set_dormant(id, Some(Arc::new(island))));
    }
}

/// A hinge's whole turns, to go with the angle that its bodies' final poses give.
#[inline]
fn turns(joint: &JointConstraint, bodies: &[Body]) -> i32 {
    let def = joint.def(bodies);
    let Some(angle) = joint.angle.filter(|angle| angle.abs() > NEARLY_HALF_A_TURN) else { return def.turns };
    let wrapped = Measure::new(def, &bodies[joint.body as usize].motion.pose, &joint.partner_pose(bodies)).position;
    def.turns.saturating_add(((angle - wrapped) / (Fx::PI * 2)).round().to_int())
}
