//! One object's entity.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use lockjoint_netcode::render::Smoother;
use lockjoint_sim as sim;
use lockjoint_sim::{ObjectId, ObjectRef, Pose, Shape, Snapshot, fx};

use super::{Mirrored, ObjectShape};
use crate::authoring::{Placement, reflected};
use crate::convert::ToBevy;

/// Takes poses into the frame of an entity's parent, which is taken to stay where it is.
#[derive(Clone, Copy)]
pub(super) struct ParentFrame {
    inverse: Affine3A,
    unturn: Quat,
    /// -1 for each axis that it mirrors.
    signs: DVec3,
}

impl ParentFrame {
    pub fn new(parent: &Placement) -> Self {
        let (inverse, unturn) =
            (parent.inverse().unwrap_or_default().as_affine3a(), parent.rotation.inverse().as_quat());
        Self { inverse, unturn, signs: parent.scale().signum() }
    }

    fn local(&self, position: sim::Vec3, rotation: Quat) -> (Vec3, Quat) {
        let rotation = reflected((self.unturn * rotation).as_dquat(), self.signs).as_quat();
        (self.inverse.transform_point3(position.to_bevy()), rotation)
    }
}

/// What an entity's `Transform` counts from.
#[derive(Clone)]
pub(super) enum Basis {
    World,
    Parent(Box<ParentFrame>),
    /// Its object is mounted on an ancestor's, so it keeps the `Transform` that it has.
    Mount,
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
    basis: Basis,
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
    pub fn authored(entity: Entity, basis: Basis, wheels: Vec<ShownWheel>) -> Self {
        Self {
            entity,
            basis,
            wheels,
            origin: Origin::Authored,
            #[cfg(debug_assertions)]
            has_warned: false,
        }
    }

    pub fn spawn(world: &mut World) -> Self {
        Self {
            origin: Origin::Spawned(None),
            ..Self::authored(world.spawn(Transform::IDENTITY).id(), Basis::World, Vec::new())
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
            self.set_pose(entity.get_mut(), object.pose());
        }
        if self.is_other(object) {
            self.origin = Origin::Spawned(object.name().map(Into::into));
            match object.name() {
                Some(name) => entity.insert(Name::new(name.to_owned())),
                None => entity.remove::<Name>(),
            };
        }
        let Ok(mut entity) = world.get_entity_mut(self.entity) else { return };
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
    fn local(&self, pose: Pose) -> Option<(Vec3, Quat)> {
        match &self.basis {
            Basis::World => Some((pose.position.to_bevy(), pose.rotation.to_bevy())),
            Basis::Parent(frame) => Some(frame.local(pose.position, pose.rotation.to_bevy())),
            Basis::Mount => None,
        }
    }

    #[inline]
    fn set_pose(&self, transform: Option<Mut<'_, Transform>>, pose: Pose) {
        if let Some((mut transform, local)) = transform.zip(self.local(pose)) {
            (transform.translation, transform.rotation) = local;
        }
    }

    pub fn place(&self, world: &mut World, id: ObjectId, smoother: &Smoother, state: &Snapshot) {
        if let Some(pose) = smoother.pose(id) {
            self.set_pose(world.get_mut(self.entity), pose);
        }
        if !self.wheels.is_empty()
            && let Some(body) = state.object(id).map(|vehicle| vehicle.pose())
        {
            for (wheel, reading) in self.wheels.iter().zip(state.wheels(id)) {
                let turn = (body.rotation.conjugate() * reading.pose.rotation).to_bevy() * wheel.rest;
                let local = wheel.frame.local(body.untransform(reading.pose.position), turn);
                if let Some(mut transform) = world.get_mut::<Transform>(wheel.entity) {
                    (transform.translation, transform.rotation) = local;
                }
            }
        }
    }

    /// A descendant that mirrors an object follows that one. An observer may despawn any of them meanwhile.
    pub fn set_enabled(&self, world: &mut World, is_enabled: bool) {
        if is_enabled && world.get::<Disabled>(self.entity).is_none() {
            return;
        }
        let mut open = vec![self.entity];
        while let Some(entity) = open.pop() {
            let children = world.get::<Children>(entity).into_iter().flatten();
            open.extend(children.filter(|&&child| world.get::<Mirrored>(child).is_none()));
            match world.get_entity_mut(entity) {
                Ok(mut entity) if is_enabled => _ = entity.remove::<Disabled>(),
                Ok(mut entity) => _ = entity.insert(Disabled),
                Err(_) => {}
            }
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
        self.local(pose).is_some_and(|local| local != (transform.translation, transform.rotation))
            && !std::mem::replace(&mut self.has_warned, true)
    }
}
