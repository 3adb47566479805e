//! Carries out edits to objects. Each checks everything before it changes anything.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::joints::{change_kind, tie};
use super::store::Store;
use crate::constants::{MAX_FORCE, MAX_OBJECTS};
use crate::edit::{Edit, flattened};
use crate::error::Error;
use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::Joint;
use crate::math::Vec3;
use crate::object::{BodyKind, Definition, Motion, Object, Property};
use crate::range::{check_position, clamp_each, unit};
use crate::settings::Settings;
use crate::solver::struck;
use crate::state::Load;

type Group = BTreeMap<ObjectId, Object>;

impl Store {
    /// Adds the ids of the objects that it makes to `spawned`.
    pub fn apply(&mut self, edit: &Edit, spawned: &mut Vec<ObjectId>) -> Result<(), Error> {
        match edit {
            Edit::Spawn(spawner, object) => {
                let id = self.next_id(*spawner, 0)?;
                self.insert([(id, Object::clone(object))].into(), |error, _| error).map(|()| spawned.push(id))
            }
            Edit::SpawnGroup(spawner, objects) => self.spawn_group(*spawner, objects, spawned),
            Edit::Insert(objects) => {
                self.insert(by_id(objects.iter().cloned())?, Error::within)?;
                spawned.extend(objects.iter().map(|(id, _)| id));
                Ok(())
            }
            Edit::Remove(id) => self.with_mounted(*id).into_iter().try_for_each(|part| self.remove(part)),
            Edit::Set(id, property) => self.set(*id, property),
            Edit::Carry(id, pose) => self.carry(*id, pose),
            Edit::CarryMechanism(id, pose) => self.all_or_nothing(|store| store.carry_mechanism(*id, pose)),
            Edit::Impulse(id, impulse, point) => self.strike(*id, *impulse, *point, Vec3::ZERO),
            Edit::AngularImpulse(id, impulse) => self.strike(*id, Vec3::ZERO, None, *impulse),
            Edit::Force(id, force, point) => self.push(*id, self.load(*id, *force, *point, Vec3::ZERO)?),
            Edit::Torque(id, torque) => self.push(*id, self.load(*id, Vec3::ZERO, None, *torque)?),
            Edit::SetJoint(id, joint) => self.set_joint(id, joint),
            Edit::UpdateJoint(id, joint) => self.update_joint(id, |old| old.clone_from(joint)),
            Edit::SetMotor(id, motor) => self.update_joint(id, |joint| joint.motor = *motor),
            Edit::ClearJoint(id) => self.clear_joint(id),
            Edit::Settings(settings) => self.set_settings(settings),
            Edit::Reset(objects) => self.all_or_nothing(|store| {
                store.restore(&store.state.emptied());
                store.apply(&Edit::Insert(objects.clone()), spawned)
            }),
            Edit::Batch(edits) => self.all_or_nothing(|store| store.apply_batch(edits, spawned)),
        }
    }

    /// A velocity that a batch sets stands, even if the batch goes on to change the object's kind.
    fn apply_batch(&mut self, edits: &[Edit], spawned: &mut Vec<ObjectId>) -> Result<(), Error> {
        let mut given = BTreeSet::new();
        for edit in flattened(edits) {
            let changed = match edit {
                Edit::Set(id, Property::Kind(_)) | Edit::SetJoint(JointId { object: id, .. }, _) => {
                    given.get(id).copied()
                }
                _ => None,
            };
            let kept = changed.and_then(|id| Some((id, self.state.object(id)?.1.velocity)));
            self.apply(edit, spawned)?;
            kept.map_or(Ok(()), |(id, velocity)| self.set(id, &Property::Velocity(velocity)))?;
            if let Edit::Set(id, Property::Velocity(_)) = edit {
                given.insert(*id);
            }
        }
        Ok(())
    }

    pub fn all_or_nothing(&mut self, change: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let before = self.state.clone();
        change(self).inspect_err(|_| self.restore(&before))
    }

    fn next_id(&self, spawner: Spawner, skipped: usize) -> Result<ObjectId, Error> {
        spawner.id(self.state.count(spawner) + 1 + skipped as u64).ok_or(Error::Full)
    }

    fn spawn_group(
        &mut self,
        spawner: Spawner,
        objects: &[(ObjectId, Object)],
        spawned: &mut Vec<ObjectId>,
    ) -> Result<(), Error> {
        let ids = (0..objects.len()).map(|place| self.next_id(spawner, place)).collect::<Result<Vec<_>, _>>()?;
        let by_label = by_id(objects.iter().map(|(label, _)| *label).zip(ids.iter().copied()))?;
        let mut group = Group::new();
        for (&id, (label, object)) in ids.iter().zip(objects) {
            let mut object = object.clone();
            object.all_joints_mut().for_each(Joint::drop_stale_zero);
            for partner in object.all_joints_mut().filter_map(|joint| joint.to.as_mut()) {
                // An id that is not a label must not come to mean a member by chance.
                let outsider = self.state.entries().get(*partner).map(|_| *partner);
                *partner =
                    by_label.get(partner).copied().or(outsider).ok_or(Error::NoSuchPartner(*partner).within(*label))?;
            }
            group.insert(id, object);
        }
        self.insert(group, |error, id| error.within(objects[ids.partition_point(|&other| other < id)].0))?;
        spawned.extend(ids);
        Ok(())
    }

    /// `blame` says which object an error is about.
    fn insert(&mut self, mut group: Group, blame: impl Fn(Error, ObjectId) -> Error) -> Result<(), Error> {
        if self.state.len() as usize + group.len() > MAX_OBJECTS as usize {
            return Err(Error::Full);
        }
        for (&id, object) in &mut group {
            if object.must_be_dynamic() {
                object.kind = BodyKind::Dynamic;
            }
            let free = id.split().is_some() && self.state.entries().get(id).is_none();
            if free { object.check() } else { Err(Error::UnusableId(id)) }.map_err(|error| blame(error, id))?;
            object.rotation = unit(object.rotation);
        }
        let poses: BTreeMap<_, _> = group.iter().map(|(&id, object)| (id, Motion::of(object).pose)).collect();
        let pose_of = |partner: Option<ObjectId>| {
            partner.and_then(|id| poses.get(&id).copied()).or_else(|| self.pose_of(partner))
        };
        for (&id, object) in &mut group {
            object
                .all_joints_mut()
                .try_for_each(|joint| tie(joint, id, &poses[&id], pose_of))
                .map_err(|error| blame(error, id))?;
        }
        // Members crowd each other, so one may be refused when others are already in.
        let alone = group.len() == 1;
        let put_all = |store: &mut Self| {
            for (id, object) in group {
                let (motion, definition) = (Motion::of(&object), Definition::new(object));
                if let Err(error) = store.check_room(id, &definition, &motion.pose) {
                    // Last first, so that each comes off the end of its neighbours' lists.
                    poses.range(..id).rev().for_each(|(&member, _)| store.delete(member));
                    return Err(blame(error, id));
                }
                id.split().inspect(|&(spawner, count)| store.state.count_to(spawner, count));
                store.put(id, Arc::new(definition), motion);
            }
            Ok(())
        };
        if alone { put_all(self) } else { self.all_or_nothing(put_all) }?;
        poses.into_keys().for_each(|id| self.disturb(id));
        Ok(())
    }

    fn remove(&mut self, id: ObjectId) -> Result<(), Error> {
        self.get(id)?;
        self.disturb(id);
        for holder in self.index.holders_of(id) {
            let mut object = self.object(holder)?;
            object.joint.take_if(|joint| joint.to == Some(id));
            object.joints.retain(|_, joint| joint.to != Some(id));
            self.redefine(holder, object);
        }
        self.delete(id);
        Ok(())
    }

    fn set(&mut self, id: ObjectId, property: &Property) -> Result<(), Error> {
        let (definition, old) = self.get(id)?;
        property.check()?;
        let mut motion = old;
        match *property {
            Property::Position(position) => motion.pose.position = position,
            Property::Rotation(rotation) => motion.pose.rotation = unit(rotation),
            Property::Velocity(velocity) => motion.velocity = velocity,
            Property::AngularVelocity(spin) => motion.angular_velocity = spin,
            Property::Controls(controls) => {
                if controls != definition.controls() {
                    self.wake(id);
                    self.put(id, Arc::new(definition.with_controls(controls)), motion);
                }
                return Ok(());
            }
            _ => {
                let mut object = definition.to_object(&motion);
                match *property {
                    Property::Kind(kind) => change_kind(&mut object, kind),
                    Property::Character(Some(_)) => change_kind(&mut object, BodyKind::Dynamic),
                    _ => {}
                }
                object.set(property.clone());
                object.check()?;
                if property.is_physical() {
                    return self.replace(id, object);
                }
                self.redefine(id, object);
                return Ok(());
            }
        }
        if motion.pose == old.pose && definition.is_dynamic() && motion != old {
            // The step will see whether the new velocity is calm.
            self.rouse(id);
            self.put(id, definition, motion);
        } else if motion != old {
            self.relocate(id, &motion.pose, |store| store.swap(id, definition, motion))?;
        }
        Ok(())
    }

    /// Replaces an object with a checked one, and wakes what that affects.
    pub fn replace(&mut self, id: ObjectId, object: Object) -> Result<(), Error> {
        let (motion, definition) = (Motion::of(&object), Definition::new(object));
        if self.state.object(id).is_none_or(|(old, was)| !old.definition.is_same(&definition) || *was != motion) {
            self.swap(id, Arc::new(definition), motion)?;
        }
        Ok(())
    }

    fn swap(&mut self, id: ObjectId, definition: Arc<Definition>, motion: Motion) -> Result<(), Error> {
        let room = |it: &Definition, motion: &Motion| (motion.pose, it.stamp, it.layers, it.mask, it.sensor);
        if self.state.object(id).is_none_or(|(old, was)| room(&old.definition, was) != room(&definition, &motion)) {
            self.check_room(id, &definition, &motion.pose)?;
        }
        self.disturb(id);
        self.put(id, definition, motion);
        self.disturb(id);
        Ok(())
    }

    /// From the object's centre to a point.
    fn lever(&self, id: ObjectId, point: Option<Vec3>) -> Result<Vec3, Error> {
        let centre = self.get(id).map(|(definition, motion)| definition.centre_at(&motion.pose).position)?;
        let point = point.unwrap_or(centre);
        check_position(point, "at").map(|()| point - centre)
    }

    /// A push at a point, as one at the centre and a turn about it.
    pub fn load(&self, id: ObjectId, force: Vec3, point: Option<Vec3>, torque: Vec3) -> Result<Load, Error> {
        let force = clamp_each(force, MAX_FORCE);
        Ok(Load { force, torque: clamp_each(torque + self.lever(id, point)?.cross(force), MAX_FORCE) })
    }

    fn strike(&mut self, id: ObjectId, impulse: Vec3, point: Option<Vec3>, angular: Vec3) -> Result<(), Error> {
        let (lever, (definition, motion)) = (self.lever(id, point)?, self.get(id)?);
        if definition.is_dynamic() && [impulse, angular] != [Vec3::ZERO; 2] {
            self.wake(id);
            let motion = struck(&definition, &motion, clamp_each(impulse, MAX_FORCE), lever, angular);
            self.put(id, definition, motion);
        }
        Ok(())
    }

    fn push(&mut self, id: ObjectId, load: Load) -> Result<(), Error> {
        if self.get(id)?.0.is_dynamic() && load != Load::default() {
            self.wake(id);
            self.add_load(id, load);
        }
        Ok(())
    }

    /// For an awake dynamic body.
    pub fn add_load(&mut self, id: ObjectId, load: Load) {
        let old = self.state.loads.get(id).copied().unwrap_or_default();
        let [force, torque] = [old.force + load.force, old.torque + load.torque].map(|sum| clamp_each(sum, MAX_FORCE));
        self.state.loads.insert(id, Load { force, torque });
    }

    fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        settings.check()?;
        if self.state.settings != *settings {
            self.state.settings = *settings;
            let islands = self.state.dormant().iter().map(|(id, _)| id);
            let all: Vec<_> = islands.chain(self.state.movers().map(|mover| mover.id)).collect();
            all.into_iter().for_each(|id| self.wake(id));
        }
        Ok(())
    }
}

fn by_id<T>(items: impl Iterator<Item = (ObjectId, T)>) -> Result<BTreeMap<ObjectId, T>, Error> {
    let mut map = BTreeMap::new();
    for (id, item) in items {
        if map.insert(id, item).is_some() {
            return Err(Error::UnusableId(id).within(id));
        }
    }
    Ok(map)
}
