//! The two phases of a step that drive characters: before the bodies are gathered, and after the solve.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::walker::Walker;
use super::{Intent, Stride};
use crate::constants::{MAX_POSITION, SNAP_TOLERANCE};
use crate::id::ObjectId;
use crate::island::{Action, Finish, Plan, Seen};
use crate::math::{Fx, Vec3};
use crate::object::{Definition, GROUNDED, Motion, Property, SQUEEZED, Value};
use crate::range::{clamp_each, no_longer};
use crate::settings::Settings;
use crate::world::step::Tick;
use crate::world::store::Store;
use crate::world::{ObjectRef, World};

fn seen(object: &ObjectRef<'_>) -> Seen {
    (object.id, object.entry.definition.clone(), *object.motion)
}

fn is_as_seen(object: &ObjectRef<'_>, (id, definition, motion): &Seen) -> bool {
    object.id == *id && object.motion == motion && object.definition().is_same(definition)
}

impl World {
    /// What a [character](field@crate::Object::character) sets out to do in the next step, as things stand. Asking changes nothing,
    /// and costs about as much as the move. Other objects have none.
    pub fn stride(&self, id: ObjectId) -> Option<Stride> {
        let (walker, intent) = self.walker(id, &self.settings().steps().1)?;
        Some(walker.plan(intent, self.pull_on(id)).1)
    }

    fn walker(&self, id: ObjectId, settings: &Settings) -> Option<(Walker<'_>, Intent)> {
        let own = self.object(id)?;
        let (gait, controls) = (own.definition().gait.as_deref()?, own.definition().controls());
        let mut walker = Walker::new(self, settings, &gait.rules, own)?;
        walker.crusher = walker.find_crusher();
        Some((walker, Intent::walk(controls.walk).jump(controls.jump)))
    }

    /// The force of every joint on it or to it in the last step, if there is any such joint.
    fn pull_on(&self, id: ObjectId) -> Option<Vec3> {
        let Store { state, index, .. } = &self.store;
        let mut pull = None;
        for holder in index.holders_of(id).into_iter().chain([id]) {
            for held in state.entries().get(holder).iter().flat_map(|entry| &entry.definition.held) {
                if held.def.locks.is_none() && (holder == id || held.def.to == Some(id)) {
                    let force = state.reaction(holder, held.key).map_or(Vec3::ZERO, |reaction| reaction.force);
                    *pull.get_or_insert(Vec3::ZERO) += if holder == id { force } else { -force };
                }
            }
        }
        pull
    }

    /// Sets each awake character going, in id order. One that finds everything as an earlier prediction of this step did takes
    /// its plan from that.
    #[inline(never)]
    pub(in crate::world) fn drive_characters(&mut self, settings: &Settings, step: u32) -> Vec<Arc<Plan>> {
        let mut plans = Vec::new();
        for id in Vec::from_iter(self.store.index.awake_characters.iter().copied()) {
            let Some(plan) = self.plan(id, settings, step) else { continue };
            self.store.begin(id, &plan.action);
            plans.push(plan);
        }
        plans
    }

    fn plan(&self, id: ObjectId, settings: &Settings, step: u32) -> Option<Arc<Plan>> {
        let ((walker, intent), pull) = (self.walker(id, settings)?, self.pull_on(id));
        let old = self.predictions.of(&self.store.state, step).and_then(|prediction| prediction.plan_of(id));
        let is_same_around = |then: &Vec<Seen>| {
            then.len() == walker.around.objects().len()
                && walker.around.objects().zip(then).all(|(now, then)| is_as_seen(now, then))
        };
        let repeats = |old: &&Arc<Plan>| {
            is_as_seen(&walker.own, &old.own)
                && (old.pull, old.crusher) == (pull, walker.crusher)
                && old.around.as_ref().is_some_and(is_same_around)
        };
        if let Some(old) = old.filter(repeats) {
            return Some(old.clone());
        }
        let (own, around) =
            (seen(&walker.own), self.predictions.are_kept().then(|| walker.around.objects().map(seen).collect()));
        let crusher = walker.crusher;
        let (action, _, looked_further) = walker.plan(intent, pull);
        Some(Arc::new(Plan { own, pull, crusher, around: around.filter(|_| !looked_further), action }))
    }
}

impl Store {
    /// The lighter bodies that are held by nothing but one rigid joint to a character. They take its steps with it, or each step
    /// would tear that joint open.
    fn props_of(&self, id: ObjectId) -> Vec<ObjectId> {
        let definition = |id| self.state.entries().get(id).map(|entry| &*entry.definition);
        let is_prop = |prop: &Definition| {
            matches!(&prop.held[..], [held] if !held.def.kind.spans())
                && definition(id).is_some_and(|own| prop.mass < own.mass)
        };
        let mut props = self.index.holders_of(id);
        props.retain(|&prop| definition(prop).is_some_and(is_prop) && self.index.holders_of(prop).is_empty());
        props
    }

    /// None of it restarts a wait for sleep, but for the wish to walk.
    fn begin(&mut self, id: ObjectId, action: &Action) {
        let Ok((mut definition, mut motion)) = self.get(id) else { return };
        let (controls, is_set) = (definition.controls(), |key| definition.data(key) == Some(&Value::Bool(true)));
        let flags = [(GROUNDED, action.grounded), (SQUEEZED, action.squeezed)];
        let changed = Vec::from_iter(flags.into_iter().filter(|&(key, flag)| is_set(key) != flag));
        if action.jumped || !changed.is_empty() {
            let mut object = definition.to_object(&Motion::NONE);
            object.controls.jump = if action.jumped { Fx::ZERO } else { controls.jump };
            for (key, flag) in changed {
                object.set(Property::Data(key.into(), Some(flag.into())));
                if object.check().is_err() {
                    // The game has filled its `data`.
                    object.set(Property::Data(key.into(), None));
                }
            }
            definition = Arc::new(Definition::new(object));
        }
        let shift = action.start - motion.pose.position;
        for prop in if shift == Vec3::ZERO { Vec::new() } else { self.props_of(id) } {
            self.rouse(prop);
            let Ok((definition, mut motion)) = self.get(prop) else { continue };
            motion.pose.position = clamp_each(motion.pose.position + shift, MAX_POSITION);
            self.put(prop, definition, motion);
        }
        (motion.pose.position, motion.velocity) = (action.start, action.velocity);
        self.put(id, definition, motion);
        if controls.walk != Vec3::ZERO {
            self.wake(id);
        }
        for &(other, force, point) in &action.forces {
            self.rouse(other);
            if let Ok(load) = self.load(other, force, point, Vec3::ZERO) {
                self.add_load(other, load);
            }
        }
    }
}

impl Tick {
    #[inline(never)]
    pub(in crate::world) fn finish_characters(&mut self, store: &Store, plans: &[Arc<Plan>]) {
        for plan in plans {
            let id = plan.own.0;
            match plan.action.finish {
                Finish::Solved => {}
                Finish::Exactly(position, velocity) => _ = self.amend(id, |_| Some((position, velocity))),
                Finish::Snap(from, by) => {
                    let lowered = |it: &Motion| (clamp_each(it.pose.position + by, MAX_POSITION), it.velocity);
                    if self.amend(id, |it| no_longer(it.pose.position - from, SNAP_TOLERANCE).then(|| lowered(it))) {
                        store.props_of(id).into_iter().for_each(|prop| _ = self.amend(prop, |it| Some(lowered(it))));
                    }
                }
            }
        }
    }

    /// May give a solved body another position and velocity, and tells whether it did. A reused one has them already.
    fn amend(&mut self, id: ObjectId, new: impl Fn(&Motion) -> Option<(Vec3, Vec3)>) -> bool {
        let body =
            self.roster().body_of(id, 0).map(|at| &mut self.bodies[at as usize]).filter(|body| !body.is_reused());
        let Some((new, body)) = body.and_then(|body| Some((new(&body.motion)?, body))) else { return false };
        (body.motion.pose.position, body.motion.velocity) = new;
        body.moved = body.went();
        true
    }
}
