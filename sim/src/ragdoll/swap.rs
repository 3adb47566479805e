//! From a character to a ragdoll and back. The character keeps its id, and waits where it fell, touching nothing.

use alloc::vec::Vec;

use super::{Ragdoll, Skeleton};
use crate::constants::{CHARACTER_SKIN, MAX_SPEED};
use crate::edit::Edit;
use crate::error::Error;
use crate::id::{ObjectId, Spawner};
use crate::math::{Fx, Pose, Vec3};
use crate::object::{Controls, Object, Property};
use crate::range::clamp_length;
use crate::world::{Filter, ObjectRef, World};

fn character(world: &World, id: ObjectId) -> Result<Object, Error> {
    let object = world.object(id).ok_or(Error::NoSuchObject(id))?.to_object();
    object.character.map(|_| object).ok_or(Error::Invalid { property: "character", rule: "must be set" })
}

/// From its middle to its top.
fn half_height(character: &Object) -> Vec3 {
    character.rotation.rotate(Vec3::Y * character.shape.half_extents().y)
}

impl Ragdoll {
    /// Puts a limp ragdoll in the place of a [character](field@Object::character), standing on its feet and facing as it does. The
    /// parts share its velocity, layers and `gravity_scale`, and its mass in the skeleton's proportions.
    ///
    /// # Errors
    ///
    /// The object is not a character, a part would be too light, or the world is full.
    pub fn from_character(
        world: &mut World,
        spawner: Spawner,
        skeleton: &Skeleton,
        id: ObjectId,
    ) -> Result<Self, Error> {
        let own = character(world, id)?;
        let mut parts = skeleton.objects(Pose::new(own.position - half_height(&own), own.rotation));
        let whole: Fx = parts.iter().filter_map(|(_, part)| part.mass).sum();
        for (_, part) in &mut parts {
            part.mass = part.mass.map(|mass| own.mass.map_or(mass, |own| own * (mass / whole)));
            (part.velocity, part.gravity_scale) = (own.velocity, own.gravity_scale);
            (part.layers, part.mask, part.collide) = (own.layers, own.mask, own.collide);
        }
        let waiting = [
            Property::Collide(false),
            Property::GravityScale(Fx::ZERO),
            Property::Velocity(Vec3::ZERO),
            Property::Controls(Controls::default()),
        ];
        let edits = waiting.map(|it| Edit::Set(id, it)).into_iter().chain([Edit::SpawnGroup(spawner, parts)]);
        let ids = world.apply(&Edit::Batch(edits.collect()))?;
        Ok(Self { character: Some((id, own.gravity_scale, own.collide)), ..Self::of(skeleton, ids) })
    }

    /// Removes it, and brings back the character that it was made [from](Self::from_character), with its mean velocity. That is
    /// centred on the root, or as much higher as it takes to stand on what is below. Gives the character's id.
    ///
    /// # Errors
    ///
    /// It was not made from a character, or that or its root has been removed.
    pub fn to_character(&self, world: &mut World) -> Result<ObjectId, Error> {
        let rule = "must be what the ragdoll was made from";
        let (id, gravity_scale, collide) = self.character.ok_or(Error::Invalid { property: "character", rule })?;
        let (own, root) = (character(world, id)?, self.root()?);
        let middle = world.object(root).ok_or(Error::NoSuchObject(root))?.position();
        let parts = Vec::from_iter(self.parts().filter_map(|part| world.object(part)));
        let whole: Fx = parts.iter().map(ObjectRef::mass).sum();
        let velocity = parts.iter().fold(Vec3::ZERO, |sum, part| sum + part.velocity() * (part.mass() / whole));

        let is_solid = |other: ObjectRef<'_>| {
            other.definition().mask & own.layers != 0 && self.parts().all(|part| part != other.id())
        };
        let (rise, filter) = (half_height(&own), Filter::new().mask(own.mask).only(&is_solid));
        let hit = world.sweep_shape(&own.shape, Pose::new(middle + rise, own.rotation), -rise, CHARACTER_SKIN, filter);
        let position = hit.map_or(middle, |hit| middle + rise - own.rotation.rotate(Vec3::Y * hit.distance));

        let back = [
            Property::Position(position),
            Property::Velocity(clamp_length(velocity, MAX_SPEED)),
            Property::GravityScale(gravity_scale),
            Property::Collide(collide),
        ];
        let edits = parts.iter().map(|part| Edit::Remove(part.id())).chain(back.map(|it| Edit::Set(id, it))).collect();
        world.apply(&Edit::Batch(edits)).map(|_| id)
    }
}
