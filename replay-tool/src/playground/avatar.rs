//! A player's ball, and what the controls make it do. Changing a rule here changes `Playground`'s `RULES_VERSION`.

use lockjoint_netcode::PlayerId;
use lockjoint_sim::{
    BodyKind, Edit, Error, Fx, Geometry, Joint, Object, ObjectId, ObjectRef, Property, Quat, Shape, Vec3, World, fx,
    vec3,
};
use serde::{Deserialize, Serialize};

use super::Controls;

const RADIUS: Fx = fx!(0.45);
const MASS: Fx = fx!(70);
/// With the stick at its end, in m/s.
const TOP_SPEED: Fx = fx!(5);
/// Acceleration per m/s still to gain, and its ceiling in m/s².
const STEERING_GAIN: Fx = fx!(6);
const MAX_ACCELERATION: Fx = fx!(20);
/// From the avatar's centre to the surface of a thing that it can grab or shove.
pub const REACH: Fx = fx!(1.2);
/// A shove adds this speed to a light thing, and this impulse to a heavy one.
const SHOVE_SPEED: Fx = fx!(5);
const MAX_SHOVE_IMPULSE: Fx = fx!(120);
/// An avatar that falls this far below where it arrived starts again.
const MAX_FALL: Fx = fx!(50);

#[derive(Clone, Serialize, Deserialize)]
pub struct Avatar {
    pub body: ObjectId,
    pub grabs: u32,
    pub shoves: u32,
    home: Vec3,
    /// Buttons act when they go down.
    before: Controls,
}

impl Avatar {
    /// Players drop in on a sunflower's spiral, which keeps any number of them apart.
    pub fn arrive(world: &mut World, player: PlayerId, centre: Vec3) -> Result<Self, Error> {
        let seat = i32::from(player.index());
        let outward = Quat::from_axis_angle(Vec3::Y, fx!(137.5) * seat).rotate(Vec3::X);
        let home = centre + outward * Fx::from_int(12 + seat).sqrt() + vec3!(0, 1, 0);
        let ball = Object::new(Shape::sphere(RADIUS)).at(home).dynamic().mass(MASS).named(format!("player {seat}"));
        let body = world.spawn_as(player.spawner(), ball)?;
        Ok(Self { body, grabs: 0, shoves: 0, home, before: Controls::default() })
    }

    /// The thing at the end of its rope.
    pub fn held(&self, world: &World) -> Option<ObjectId> {
        world.joint(self.body)?.to
    }

    pub fn act(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.before, controls);
        let Some(body) = world.object(self.body) else { return Ok(()) };
        let (position, velocity) = (body.position(), body.velocity());
        if position.y < self.home.y - MAX_FALL {
            let back =
                [Property::Position(self.home), Property::Velocity(Vec3::ZERO)].map(|to| Edit::Set(self.body, to));
            world.clear_joint(self.body)?;
            return world.apply(&Edit::Batch(back.into())).map(drop);
        }
        // With the stick let go the ball rolls freely, and may sleep.
        if controls.stick != [0, 0] {
            world.apply_force(self.body, steering(controls.stick, velocity) * MASS)?;
        }
        if before.grab && !controls.grab {
            world.clear_joint(self.body)?;
        }
        let (grabs, shoves) = (controls.grab && !before.grab, controls.shove && !before.shove);
        let Some(thing) = (grabs || shoves).then(|| self.within_reach(world, position)).flatten() else {
            return Ok(());
        };
        if grabs {
            world.set_joint(self.body, Joint::rope().to(thing.id).to_anchor(thing.local_point).length(REACH))?;
            self.grabs = self.grabs.saturating_add(1);
        }
        if shoves {
            let away = (thing.point - position).normalize().unwrap_or(Vec3::X) + vec3!(0, 0.5, 0);
            let strength = (thing.mass * SHOVE_SPEED).min(MAX_SHOVE_IMPULSE);
            world.apply_impulse_at(thing.id, away * strength, thing.point)?;
            self.shoves = self.shoves.saturating_add(1);
        }
        Ok(())
    }

    /// The nearest dynamic object; of equals, the one with the lowest id.
    fn within_reach(&self, world: &World, from: Vec3) -> Option<Thing> {
        let others = world.objects().filter(|object| object.kind() == BodyKind::Dynamic && object.id() != self.body);
        let things = others.map(|object| Thing::seen_from(&object, from));
        things.filter(|thing| thing.distance <= REACH).min_by_key(|thing| thing.distance)
    }
}

fn steering(stick: [i8; 2], velocity: Vec3) -> Vec3 {
    let [x, z] = stick.map(|part| TOP_SPEED * i32::from(part) / 127);
    let wanted = Vec3::new(x - velocity.x, Fx::ZERO, z - velocity.z) * STEERING_GAIN;
    wanted.normalize().unwrap_or(Vec3::ZERO) * wanted.length().min(MAX_ACCELERATION)
}

/// An object, and its point that is nearest to an avatar.
pub struct Thing {
    id: ObjectId,
    mass: Fx,
    local_point: Vec3,
    point: Vec3,
    pub distance: Fx,
}

impl Thing {
    pub fn seen_from(object: &ObjectRef, from: Vec3) -> Self {
        let local = object.pose().untransform(from);
        // Each shape is a box, a segment or a point, grown by a radius.
        let (half, radius) = match object.shape().geometry() {
            Geometry::Cuboid { size } => (size / 2, Fx::ZERO),
            Geometry::Capsule { radius, height } => (Vec3::Y * (height / 2 - radius), radius),
            Geometry::Sphere { radius } => (Vec3::ZERO, radius),
            _ => (Vec3::ZERO, Fx::ZERO),
        };
        let core = local.min(half).max(-half);
        let local_point = core + (local - core).normalize().unwrap_or(Vec3::ZERO) * radius;
        let (point, distance) = (object.pose().transform(local_point), (local - local_point).length());
        Self { id: object.id(), mass: object.mass(), local_point, point, distance }
    }
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::Settings;

    use super::*;

    const GRAB: Controls = Controls { stick: [0, 0], grab: true, shove: false };

    /// No gravity, and a 10 kg cube whose near face is `gap` from the avatar's centre along X.
    fn beside_a_cube(gap: Fx) -> (World, Avatar, ObjectId) {
        let mut world = World::with_settings(Settings::default().gravity(Vec3::ZERO)).unwrap();
        let avatar = Avatar::arrive(&mut world, PlayerId::new(0), Vec3::ZERO).unwrap();
        let cube = Object::new(Shape::cuboid(vec3!(1, 1, 1))).at(avatar.home + Vec3::X * (gap + Fx::HALF));
        let cube = world.spawn(cube.dynamic().mass(fx!(10))).unwrap();
        (world, avatar, cube)
    }

    fn play(world: &mut World, avatar: &mut Avatar, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            avatar.act(world, controls).unwrap();
            world.step();
        }
    }

    #[test]
    fn a_grabbed_thing_is_towed_at_top_speed_until_the_button_is_let_go() {
        let (mut world, mut avatar, cube) = beside_a_cube(fx!(1));
        play(&mut world, &mut avatar, Controls { stick: [-127, 0], ..GRAB }, 120);
        assert_eq!((avatar.held(&world), avatar.grabs), (Some(cube), 1));
        assert!((world.object(avatar.body).unwrap().velocity().x + TOP_SPEED).abs() < fx!(0.2));
        assert!(world.object(cube).unwrap().position().x < avatar.home.x - fx!(5));
        play(&mut world, &mut avatar, Controls::default(), 1);
        assert_eq!(avatar.held(&world), None);
    }

    #[test]
    fn a_thing_out_of_reach_is_left_alone() {
        let (mut world, mut avatar, cube) = beside_a_cube(REACH + fx!(0.01));
        play(&mut world, &mut avatar, Controls { shove: true, ..GRAB }, 1);
        assert_eq!((avatar.held(&world), world.object(cube).unwrap().velocity()), (None, Vec3::ZERO));
    }

    #[test]
    fn a_held_button_shoves_once() {
        let (mut world, mut avatar, cube) = beside_a_cube(fx!(0.8));
        play(&mut world, &mut avatar, Controls { shove: true, ..Controls::default() }, 3);
        assert_eq!(avatar.shoves, 1);
        assert!((world.object(cube).unwrap().velocity().x - SHOVE_SPEED).abs() < fx!(0.001));
    }

    #[test]
    fn an_avatar_that_falls_off_the_world_comes_back() {
        let mut world = World::new();
        let mut avatar = Avatar::arrive(&mut world, PlayerId::new(3), Vec3::ZERO).unwrap();
        // 10 s of free fall is 490 m.
        play(&mut world, &mut avatar, Controls::default(), 600);
        assert!(world.object(avatar.body).unwrap().position().y > -MAX_FALL);
    }
}
