//! One object's entity.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine3A;
use bevy::prelude::*;
use lockjoint_netcode::render::Smoother;
use lockjoint_sim::{ObjectId, ObjectRef, Pose, Shape, Snapshot, fx};

use super::{Mirrored, ObjectShape};
use crate::authoring::Placement;
use crate::convert::ToBevy;

/// Takes poses into the frame of an entity's parent, which is taken to stay where it is.
#[derive(Clone, Copy)]
pub(super) struct ParentFrame(Affine3A, Quat);

impl ParentFrame {
    pub fn new(parent: &Placement) -> Self {
        Self(parent.affine.inverse().as_affine3a(), parent.rotation.inverse().as_quat())
    }

    fn local(&self, pose: Pose) -> (Vec3, Quat) {
        (self.0.transform_point3(pose.position.to_bevy()), self.1 * pose.rotation.to_bevy())
    }
}

#[derive(Clone, Copy)]
pub(super) struct ShownWheel {
    pub entity: Entity,
    /// From the vehicle's frame.
    pub frame: ParentFrame,
    /// How it is turned in that frame before it has steered or rolled.
    pub rest: Quat,
}

#[derive(Clone)]
pub(super) struct Shown {
    pub entity: Entity,
    frame: Option<Box<ParentFrame>>,
    wheels: Vec<ShownWheel>,
    origin: Origin,
    #[cfg(debug_assertions)]
    has_warned: bool,
}

#[derive(Clone)]
enum Origin {
    Authored,
    /// With its object's name.
    Spawned(Option<Box<str>>),
}

impl Shown {
    pub fn authored(entity: Entity, frame: Option<ParentFrame>, wheels: Vec<ShownWheel>) -> Self {
        Self {
            entity,
            frame: frame.map(Box::new),
            wheels,
            origin: Origin::Authored,
            #[cfg(debug_assertions)]
            has_warned: false,
        }
    }

    pub fn spawn(world: &mut World) -> Self {
        Self {
            origin: Origin::Spawned(None),
            ..Self::authored(world.spawn(Transform::IDENTITY).id(), None, Vec::new())
        }
    }

    pub fn is_spawned(&self) -> bool {
        matches!(self.origin, Origin::Spawned(_))
    }

    pub fn is_other(&self, object: &ObjectRef<'_>) -> bool {
        matches!(&self.origin, Origin::Spawned(name) if name.as_deref() != object.name())
    }

    /// Brings all but its pose up to date. The game may have despawned the entity, and then it stays away.
    pub fn dress(&mut self, world: &mut World, object: &ObjectRef<'_>, state: &Snapshot, is_back: bool) {
        let Ok(mut entity) = world.get_entity_mut(self.entity) else { return };
        let is_new = !entity.contains::<Mirrored>();
        if is_new {
            // Those who observe the new components see it in its place.
            self.set_pose(&mut entity, object.pose());
        }
        if self.is_other(object) {
            self.origin = Origin::Spawned(object.name().map(Into::into));
            match object.name() {
                Some(name) => entity.insert(Name::new(name.to_owned())),
                None => entity.remove::<Name>(),
            };
        }
        let is_reshaped = self.is_spawned() && entity.get::<ObjectShape>().is_none_or(|it| it.0 != *object.shape());
        let (shape, mirrored) = (ObjectShape(object.shape().clone()), Mirrored(object.id()));
        match (is_reshaped, is_new) {
            (true, true) => _ = entity.insert((shape, mirrored)),
            (true, false) => _ = entity.insert(shape),
            (false, true) => _ = entity.insert(mirrored),
            (false, false) => {}
        }
        if is_back || is_new {
            self.set_enabled(world, true);
        }
        if self.is_spawned() && world.get_entity(self.entity).is_ok() {
            self.spawn_wheels(world, object.id(), state);
        }
    }

    fn spawn_wheels(&mut self, world: &mut World, id: ObjectId, state: &Snapshot) {
        let readings = state.wheels(id);
        for spare in self.wheels.drain(readings.len().min(self.wheels.len())..) {
            world.try_despawn(spare.entity).ok();
        }
        for wheel in &readings[self.wheels.len()..] {
            let shape = ObjectShape(Shape::cylinder(wheel.radius, wheel.radius * fx!(0.7)));
            let entity = world.spawn((Transform::IDENTITY, Name::new("wheel"), ChildOf(self.entity), shape)).id();
            let (frame, rest) = (ParentFrame::new(&Placement::IDENTITY), Quat::from_rotation_arc(Vec3::Y, Vec3::X));
            self.wheels.push(ShownWheel { entity, frame, rest });
        }
    }

    #[inline]
    fn local(&self, pose: Pose) -> (Vec3, Quat) {
        self.frame.as_ref().map_or_else(|| (pose.position.to_bevy(), pose.rotation.to_bevy()), |it| it.local(pose))
    }

    fn set_pose(&self, entity: &mut EntityWorldMut<'_>, pose: Pose) {
        if let Some(mut transform) = entity.get_mut::<Transform>() {
            (transform.translation, transform.rotation) = self.local(pose);
        }
    }

    pub fn place(&self, world: &mut World, id: ObjectId, smoother: &Smoother, state: &Snapshot) {
        if let Some((mut transform, pose)) = world.get_mut::<Transform>(self.entity).zip(smoother.pose(id)) {
            (transform.translation, transform.rotation) = self.local(pose);
        }
        if !self.wheels.is_empty()
            && let Some(body) = state.object(id).map(|vehicle| vehicle.pose())
        {
            for (wheel, reading) in self.wheels.iter().zip(state.wheels(id)) {
                let turn = body.rotation.conjugate() * reading.pose.rotation;
                let (translation, rotation) =
                    wheel.frame.local(Pose::new(body.untransform(reading.pose.position), turn));
                if let Some(mut transform) = world.get_mut::<Transform>(wheel.entity) {
                    (transform.translation, transform.rotation) = (translation, rotation * wheel.rest);
                }
            }
        }
    }

    pub fn set_enabled(&self, world: &mut World, is_enabled: bool) {
        match world.get_entity_mut(self.entity) {
            Ok(mut entity) if is_enabled && entity.contains::<Disabled>() => {
                entity.remove_recursive::<Children, Disabled>();
            }
            Ok(mut entity) if !is_enabled => _ = entity.insert_recursive::<Children>(Disabled),
            _ => {}
        }
    }

    pub fn release(&self, world: &mut World) {
        match world.get_entity_mut(self.entity) {
            Ok(entity) if self.is_spawned() => entity.despawn(),
            Ok(mut entity) => _ = entity.remove::<Mirrored>(),
            Err(_) => {}
        }
    }

    #[cfg(debug_assertions)]
    pub fn is_first_moved(&mut self, pose: Pose, transform: &Transform) -> bool {
        self.local(pose) != (transform.translation, transform.rotation)
            && !std::mem::replace(&mut self.has_warned, true)
    }
}
