//! A player's character, and what the controls make it do. Changing a rule here changes `Playground`'s `RULES_VERSION`.

use lockjoint_netcode::PlayerId;
use lockjoint_sim::{
    BodyKind, Character, Edit, Error, Filter, Fx, Hit, Intent, Joint, JointId, ObjectId, ObjectRef, Property, Quat,
    Vec3, World, fx, vec3,
};
use serde::{Deserialize, Serialize};

use super::Controls;

const RADIUS: Fx = fx!(0.35);
const HEIGHT: Fx = fx!(1.7);
/// With the stick at its end, in m/s.
const TOP_SPEED: Fx = fx!(5);
const JUMP_SPEED: Fx = fx!(4.5);
/// From the avatar's centre to the surface of a thing that it can grab or shove.
const REACH: Fx = fx!(1.2);
/// A tether's stiffness and damping for each kilogram that it tows, and the most kilograms that it is made for.
const TETHER_STIFFNESS: Fx = fx!(40);
const TETHER_DAMPING: Fx = fx!(8);
const TETHER_MASS: Fx = fx!(40);
/// Nothing holds a character back, so a tether snaps under the force of this many metres of stretch.
const TETHER_STRETCH: Fx = fx!(3);
/// A shove adds this speed to a light thing, and this impulse to a heavy one.
const SHOVE_SPEED: Fx = fx!(5);
const MAX_SHOVE_IMPULSE: Fx = fx!(120);
/// An avatar that falls this far below where it arrived starts again.
const MAX_FALL: Fx = fx!(50);

/// A player's character.
#[derive(Clone, Serialize, Deserialize)]
pub struct Avatar {
    /// Its capsule in the world.
    pub body: ObjectId,
    /// How many times it has taken hold of something.
    pub grabs: u32,
    /// How many times it has shoved something.
    pub shoves: u32,
    home: Vec3,
    /// What it last grabbed. The tether is a joint of that object, because an object with a joint is dynamic.
    grabbed: Option<ObjectId>,
    /// Buttons act when they go down.
    before: Controls,
}

impl Avatar {
    /// Players drop in on a sunflower's spiral, which keeps any number of them apart.
    pub(crate) fn arrive(world: &mut World, player: PlayerId, centre: Vec3) -> Result<Self, Error> {
        let seat = i32::from(player.index());
        let outward = Quat::from_axis_angle(Vec3::Y, fx!(137.5) * seat).rotate(Vec3::X);
        let home = centre + outward * Fx::from_int(12 + seat).sqrt() + vec3!(0, 1, 0);
        let capsule = Character::capsule(RADIUS, HEIGHT).at(home).named(format!("player {seat}"));
        let body = world.spawn_as(player.spawner(), capsule)?;
        Ok(Self { body, grabs: 0, shoves: 0, home, grabbed: None, before: Controls::default() })
    }

    fn tether(&self, thing: ObjectId) -> JointId {
        (thing, format!("tether {}", self.body).as_str()).into()
    }

    /// The thing at the end of its tether.
    pub fn held(&self, world: &World) -> Option<ObjectId> {
        self.grabbed.filter(|&thing| world.joint(self.tether(thing)).is_some())
    }

    pub(crate) fn act(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.before, controls);
        let Some(position) = world.object(self.body).map(|body| body.position()) else { return Ok(()) };
        let fallen = position.y < self.home.y - MAX_FALL;
        if let Some(thing) = self.held(world).filter(|_| fallen || !controls.grab) {
            world.clear_joint(self.tether(thing))?;
        }
        if fallen {
            let back =
                [Property::Position(self.home), Property::Velocity(Vec3::ZERO)].map(|to| Edit::Set(self.body, to));
            return world.apply(&Edit::Batch(back.into())).map(drop);
        }
        let [x, z] = controls.stick.map(|part| TOP_SPEED * i32::from(part) / 127);
        let jump = if controls.jump && !before.jump { JUMP_SPEED } else { Fx::ZERO };
        Character::new().drive(world, self.body, Intent::walk(Vec3::new(x, Fx::ZERO, z)).jump(jump))?;

        let (grabs, shoves) = (controls.grab && !before.grab, controls.shove && !before.shove);
        let Some(hit) = (grabs || shoves).then(|| within_reach(world, position, None)).flatten() else { return Ok(()) };
        let thing = world.object(hit.object).ok_or(Error::NoSuchObject(hit.object))?;
        let (mass, anchor) = (thing.mass(), thing.pose().untransform(hit.point));
        if grabs {
            let towed = mass.min(TETHER_MASS);
            let spring = Joint::spring().to(self.body).anchor(anchor).to_anchor(Vec3::ZERO).length(REACH);
            let spring = spring.stiffness(TETHER_STIFFNESS * towed).damping(TETHER_DAMPING * towed);
            world.set_joint(self.tether(hit.object), spring.break_force(TETHER_STIFFNESS * towed * TETHER_STRETCH))?;
            (self.grabbed, self.grabs) = (Some(hit.object), self.grabs.saturating_add(1));
        }
        if shoves {
            let away = vec3!(0, 0.5, 0) - hit.normal;
            world.apply_impulse_at(hit.object, away * (mass * SHOVE_SPEED).min(MAX_SHOVE_IMPULSE), hit.point)?;
            self.shoves = self.shoves.saturating_add(1);
        }
        Ok(())
    }
}

/// The nearest point that an avatar can reach on a dynamic object: on any, or `only` on this one.
pub(crate) fn within_reach(world: &World, from: Vec3, only: Option<ObjectId>) -> Option<Hit> {
    let wanted = |object: ObjectRef<'_>| object.kind() == BodyKind::Dynamic && only.is_none_or(|id| id == object.id());
    world.closest_point(from, REACH, Filter::new().only(&wanted))
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::{Object, Settings, Shape};

    use super::*;

    const GRAB: Controls = Controls { stick: [0, 0], grab: true, shove: false, jump: false };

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
    fn a_tether_to_a_thing_that_cannot_follow_snaps() {
        let (mut world, mut avatar, cube) = beside_a_cube(fx!(1));
        world.set_joint(cube, Joint::weld()).unwrap();
        play(&mut world, &mut avatar, Controls { stick: [-127, 0], ..GRAB }, 120);
        assert_eq!((avatar.held(&world), avatar.grabs), (None, 1));
    }

    #[test]
    fn a_held_button_jumps_once() {
        let mut world = World::new();
        world.spawn(Object::new(Shape::cuboid(vec3!(20, 1, 20))).at(vec3!(0, -0.5, 0))).unwrap();
        let mut avatar = Avatar::arrive(&mut world, PlayerId::new(0), Vec3::ZERO).unwrap();
        play(&mut world, &mut avatar, Controls::default(), 30);
        // The jump lasts 55 ticks.
        for grounded in [false, true, true] {
            play(&mut world, &mut avatar, Controls { jump: true, ..Controls::default() }, 30);
            assert_eq!(Character::is_grounded(&world.object(avatar.body).unwrap()), grounded);
        }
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
