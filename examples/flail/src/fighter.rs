//! A player's ball and the weight on its rope, and what the keys do to them.

use lockjoint_netcode::PlayerId;
use lockjoint_sim::{Error, Fx, Joint, Object, ObjectId, Property, Quat, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

/// In newtons.
const PUSH: Fx = fx!(130);
/// The rope's lengths, and how fast it is wound in, in metres a tick.
const LONG: Fx = fx!(2.4);
const SHORT: Fx = fx!(1.1);
const WINDING: Fx = fx!(0.05);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Keys {
    /// Each is -1, 0 or 1.
    pub x: i8,
    pub z: i8,
    pub wind: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fighter {
    pub body: ObjectId,
    pub weight: ObjectId,
    /// Who last struck it, and in which tick.
    pub struck: Option<(PlayerId, u64)>,
}

impl Fighter {
    /// Drops a ball onto the level, with a weight on a rope.
    pub fn enter(world: &mut World, player: PlayerId) -> Result<Self, Error> {
        let outward = Quat::from_axis_angle(Vec3::Y, fx!(137.5) * i32::from(player.index())).rotate(-Vec3::X);
        let place = outward * fx!(4.5) + vec3!(0, 2, 0);
        let ball = |radius, mass| {
            Object::new(Shape::sphere(radius)).mass(mass).restitution(fx!(0.4)).rolling_resistance(fx!(0.08))
        };
        let body = ball(fx!(0.55), fx!(10)).at(place).linear_damping(fx!(1.5)).dynamic();
        let body = world.spawn_as(player.spawner(), body)?;
        let rope = Joint::rope().to(body).to_anchor(Vec3::ZERO).length(LONG);
        let weight = ball(fx!(0.35), fx!(7)).at(place + outward.cross(Vec3::Y) * 2).joint(rope);
        let weight = world.spawn_as(player.spawner(), weight)?;
        Ok(Self { body, weight, struck: None })
    }

    pub fn leave(&self, world: &mut World) -> Result<(), Error> {
        world.remove(self.weight)?;
        world.remove(self.body)
    }

    pub fn steer(&self, world: &mut World, keys: Keys) -> Result<(), Error> {
        // An input comes from another machine, so the game bounds it.
        let heading = Vec3::from_array([keys.x, 0, keys.z].map(|part| Fx::from_int(part.signum().into())));
        if let Some(heading) = heading.normalize() {
            world.apply_force(self.body, heading * PUSH)?;
        }
        // A rope collides with nothing, so a weight that went over the edge would hang under the deck for good.
        if let Some((body, weight)) = world.object(self.body).zip(world.object(self.weight))
            && body.position().y > Fx::ZERO
            && weight.position().y < body.position().y - fx!(1.5)
        {
            let (above, velocity) = (body.position() + Vec3::Y - body.position() / 8, body.velocity());
            world.set(self.weight, Property::Position(above))?;
            world.set(self.weight, Property::Velocity(velocity))?;
        }
        // A shorter rope whirls faster.
        let length = world.joint(self.weight).and_then(|rope| rope.length).unwrap_or(LONG);
        let wanted = (length + if keys.wind { -WINDING } else { WINDING }).clamp(SHORT, LONG);
        if wanted != length {
            world.update_joint(self.weight, |rope| rope.length = Some(wanted))?;
        }
        Ok(())
    }
}
