//! Random scenes and edits. Each object and each edit grows from a seed of its own, so proptest can shrink a failure
//! by dropping them one at a time.

mod characters;
mod vehicles;

use std::collections::BTreeSet;

use lockjoint_sim::{
    AxisOptions, BodyKind, Drive, Edit, Fx, Joint, JointAxis, JointId, JointKind, Motor, Object, ObjectId, Pose,
    Property, Quat, Rng, Settings, Shape, Spawner, Vec3, World,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

mod surfaces;

/// The same cases on every run. `PROPTEST_CASES` asks for more of them.
pub fn config() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 48 };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Debug)]
pub struct Story {
    settings: u64,
    objects: Vec<u64>,
    /// An edit, and how many ticks follow it.
    edits: Vec<(u64, u32)>,
}

pub fn story() -> impl Strategy<Value = Story> {
    let seed = || any::<u64>().no_shrink();
    let edits = vec((seed(), prop_oneof![6 => 0..6_u32, 1 => 30..50_u32]), 1..24);
    (seed(), vec(seed(), 1..16), edits).prop_map(|(settings, objects, edits)| Story { settings, objects, edits })
}

/// Where and how a story is played.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stage {
    pub origin: Vec3,
    /// 0 or 1. Stories on different lanes have interleaved ids and their own spawners, and share only the ground.
    pub lane: u8,
    /// Draws many values from the ends of the stated range, and some from beyond them.
    pub extreme: bool,
}

impl Stage {
    pub fn ground(self) -> Object {
        block(20_000, 2, 20_000).at(self.origin - Vec3::Y)
    }
}

impl Story {
    pub fn settings(&self, stage: Stage) -> Settings {
        let mut dice = self.dice(self.settings, stage);
        let gravity = dice.pick([v(0, -G, 0), v(0, -G, 0), v(1, -5, 2), Vec3::ZERO])
            * dice.pick([1, 1 + 999 * i32::from(stage.extreme)]);
        Settings::default().tick_rate(dice.pick([60, 60, 20, 144, 240])).gravity(gravity).sleep(!dice.one_in(6))
    }

    pub fn objects(&self, stage: Stage) -> Vec<(ObjectId, Object)> {
        let object = |(index, &seed)| {
            let mut dice = self.dice(seed, stage);
            let own = dice.id(index as u64);
            let mut object = dice.object(own);
            // A level must load, and a joint's partner has to be within 20 km. Edits go farther.
            object.position = stage.origin + (object.position - stage.origin).map(|part| part.clamp(n(-2000), n(2000)));
            (own, object)
        };
        self.objects.iter().enumerate().map(object).collect()
    }

    /// The ground, under id 1, and the story's objects.
    pub fn level(&self, stage: Stage) -> Vec<(ObjectId, Object)> {
        [vec![(IT, stage.ground())], self.objects(stage)].concat()
    }

    pub fn world(&self, stage: Stage) -> World {
        let mut world = World::with_settings(self.settings(stage)).unwrap();
        world.apply(&Edit::Insert(self.level(stage))).unwrap();
        world
    }

    /// For each tick, the edits that come before its step.
    pub fn script(&self, stage: Stage) -> Vec<Vec<Edit>> {
        let mut script = vec![Vec::new()];
        for &(seed, ticks) in &self.edits {
            script.last_mut().unwrap().push(self.dice(seed, stage).edit());
            script.extend((0..ticks).map(|_| Vec::new()));
        }
        script
    }

    fn dice(&self, seed: u64, stage: Stage) -> Dice {
        Dice { rng: Rng::new(seed), stage, objects: self.objects.len() as u64 }
    }
}

/// Plays one tick of a script. Returns the places of the edits that were refused, as many are meant to be.
pub fn play(world: &mut World, edits: &[Edit]) -> BTreeSet<usize> {
    let refused = (0..edits.len()).filter(|&place| world.apply(&edits[place]).is_err()).collect();
    world.step();
    refused
}

struct Dice {
    rng: Rng,
    stage: Stage,
    objects: u64,
}

impl Dice {
    fn one_in(&mut self, odds: u64) -> bool {
        self.rng.below(odds) == 0
    }

    fn pick<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.below(N as u64) as usize].clone()
    }

    fn maybe<T>(&mut self, odds: u64, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(odds).then(|| make(self))
    }

    /// A number in the `usual` range or, on an extreme stage, often at or between the ends of the `allowed` one.
    fn number(&mut self, usual: [f64; 2], allowed: [f64; 2]) -> Fx {
        if self.stage.extreme && self.one_in(2) {
            let between = Fx::from_bits(self.rng.next_u64() as i64 >> self.rng.below(64));
            return self.pick([n(allowed[0]), n(allowed[1]), between.clamp(n(allowed[0]), n(allowed[1]))]);
        }
        self.rng.between(n(usual[0]), n(usual[1]))
    }

    fn vector(&mut self, usual: f64, allowed: f64) -> Vec3 {
        Vec3::ZERO.map(|_| self.number([-usual, usual], [-allowed, allowed]))
    }

    fn place(&mut self) -> Vec3 {
        let place = if self.one_in(6) { self.vector(2.0, 1e9) } else { self.vector(2.0, 0.0) + v(0, 2, 0) };
        self.stage.origin + place
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_euler(self.maybe(2, |dice| dice.vector(180.0, 180.0)).unwrap_or_default())
    }

    fn id(&self, index: u64) -> ObjectId {
        id(2 + 2 * index + u64::from(self.stage.lane))
    }

    fn any_id(&mut self) -> ObjectId {
        let index = self.rng.below(self.objects);
        self.id(index)
    }

    fn convex(&mut self, size: Vec3) -> Shape {
        match self.rng.below(7) {
            0 | 1 => Shape::cuboid(size),
            2 => Shape::sphere(size.x / 2),
            3 => Shape::capsule(size.min_element() / 2, size.max_element()),
            4 => Shape::cylinder(size.x / 2, size.y),
            _ => {
                // The tips keep it as thick as a body must be. Its centre of mass is not at its origin.
                let tips = [v(-1, -1, -1), v(1, 1, -1), v(1, -1, 1), v(-1, 1, 1), v(1, 1, 1)];
                let more = (0..self.rng.below(12)).map(|_| Vec3::ZERO.map(|_| self.rng.between(n(-1), n(1))));
                let points: Vec<_> = tips.into_iter().chain(more).map(|point| point.scale(size / 2)).collect();
                Shape::hull(&points).unwrap()
            }
        }
    }

    /// A shape that a dynamic body may have.
    fn shape(&mut self) -> Shape {
        let size = Vec3::ZERO.map(|_| self.number([0.2, 1.5], [0.01, 100.0]));
        if !self.one_in(6) {
            return self.convex(size);
        }
        let size = size.map(|part| part.clamp(n(0.05), n(20)));
        let parts =
            (0..=self.rng.below(4)).map(|_| (self.convex(size), Pose::new(self.vector(0.6, 20.0), self.rotation())));
        Shape::compound(parts.collect::<Vec<_>>()).unwrap()
    }

    /// Rough ground, or a soup of triangles that share some of their edges.
    fn surface(&mut self) -> Shape {
        if self.one_in(2) {
            let heights: Vec<_> = (0..30).map(|_| self.number([-0.5, 0.5], [-5000.0, 5000.0])).collect();
            return Shape::heightfield(heights, 5, [0; 2].map(|_| self.number([3.0, 8.0], [0.1, 10_000.0]))).unwrap();
        }
        let corners = [v(-3, 0, -3), v(0, 0, 3), v(3, 0, -3)];
        let vertices: Vec<_> = corners.into_iter().chain((0..5).map(|_| self.vector(3.0, 5000.0))).collect();
        let triangles = (0..10).map(|_| [0; 3].map(|_| self.rng.below(8) as u32));
        Shape::mesh(vertices, triangles.chain([[0, 1, 2]]).collect::<Vec<_>>()).unwrap()
    }

    fn kind(&mut self) -> BodyKind {
        self.maybe(4, |dice| dice.pick([BodyKind::Static, BodyKind::Kinematic])).unwrap_or(BodyKind::Dynamic)
    }

    fn object(&mut self, own: ObjectId) -> Object {
        let mut object = Object::new(self.shape()).at(self.place()).rotated(self.rotation()).kind(self.kind());
        object.mass = Some(self.number([1.0, 50.0], [1e-4, 1e9]));
        object.velocity = self.maybe(2, |dice| dice.vector(3.0, 230.0)).unwrap_or_default();
        // Fast enough to be swept.
        object.velocity *= self.maybe(8, |dice| if dice.stage.extreme { 1 } else { 60 }).unwrap_or(1);
        object.angular_velocity = self.maybe(3, |dice| dice.vector(300.0, 11_500.0)).unwrap_or_default();
        object.friction = self.number([0.0, 1.0], [0.0, 1e4]);
        object.restitution = self.maybe(4, |dice| dice.number([0.0, 1.0], [0.0, 1.0])).unwrap_or_default();
        object.linear_damping = self.maybe(2, |dice| dice.number([0.0, 20.0], [0.0, 1e4])).unwrap_or_default();
        object.angular_damping = self.maybe(2, |dice| dice.number([0.0, 20.0], [0.0, 1e4])).unwrap_or_default();
        object.gravity_scale = self.maybe(8, |dice| dice.number([-1.0, 2.0], [-1e4, 1e4])).unwrap_or(Fx::ONE);
        object.joint = self.maybe(3, |dice| dice.joint(own));
        object.joints.extend(self.maybe(8, |dice| ("second".into(), dice.joint(own))));
        // Left to chance, a gear would seldom have two hinges to couple.
        if let Some(to) = Some(self.any_id()).filter(|&to| to != own && self.one_in(8)) {
            object = object.joint(Joint::hinge()).named_joint("gear", Joint::gear(to, self.pick([n(-2), n(0.5)])));
        }
        // A joint makes its object dynamic.
        if object.kind != BodyKind::Dynamic && object.joint.is_none() && object.joints.is_empty() && !self.one_in(3) {
            object.shape = self.surface();
        }
        self.vary_surface(&mut object);
        object.rolling_resistance = self.maybe(6, |dice| dice.number([0.0, 0.2], [0.0, 1.0])).unwrap_or_default();
        (object.locked_position, object.locked_rotation) =
            self.maybe(8, |dice| (dice.axes(), dice.axes())).unwrap_or_default();
        (object.layers, object.mask) = self.maybe(8, Self::layers).unwrap_or((object.layers, object.mask));
        if self.one_in(5) {
            object = self.character(object);
        }
        if let Some((vehicle, controls)) = self.maybe(4, |dice| (dice.vehicle(), dice.driving())) {
            object = object.vehicle(vehicle).controls(controls);
        }
        object = object.collide(!self.one_in(12)).can_sleep(!self.one_in(12)).sensor(self.one_in(10));
        object.continuous(self.one_in(10)).mounted(self.one_in(3))
    }

    fn layers(&mut self) -> (u32, u32) {
        (self.pick([1, 2, 3]), self.pick([1, 2, 3]))
    }

    fn axes(&mut self) -> [bool; 3] {
        [0; 3].map(|_| self.one_in(2))
    }

    fn motor(&mut self, kind: JointKind) -> Motor {
        let [usual, fastest] = if kind == JointKind::Slider { [2.0, 400.0] } else { [400.0, 20_000.0] };
        let target = match kind {
            JointKind::Ball => Motor::rotation(self.rotation()),
            _ => Motor::target(self.number([-usual, usual], [-3e9, 3e9])),
        };
        let spring = target.spring(self.number([0.0, 200.0], [0.0, 3e9]), self.number([0.0, 20.0], [0.0, 3e9]));
        let speed = Motor::speed(self.number([-usual, usual], [-fastest, fastest]));
        let spin = if kind == JointKind::Ball { Motor::spin(self.vector(200.0, 11_500.0)) } else { speed };
        self.pick([target, spring, speed, spin, Motor::speed(Fx::ZERO)])
    }

    fn axis(&mut self, axis: JointAxis) -> AxisOptions {
        let (kind, [usual, allowed]) =
            if axis < JointAxis::Rx { (JointKind::Slider, [1.0, 3e9]) } else { (JointKind::Hinge, [90.0, 180.0]) };
        let ([a, b], mut options) =
            ([0; 2].map(|_| self.number([-usual, usual], [-allowed, allowed])), AxisOptions::default());
        (options.min, options.max) = (self.maybe(2, |_| a.min(b)), self.maybe(2, |_| a.max(b)));
        options.motor = self.maybe(3, |dice| dice.motor(kind));
        if let Some(Drive::Target(target)) = options.motor.as_mut().map(|motor| &mut motor.drive) {
            *target = a;
        }
        options.force = self.maybe(2, |dice| dice.number([0.0, 500.0], [-3e9, 3e9]));
        options
    }

    fn joint(&mut self, own: ObjectId) -> Joint {
        let kind = JointKind::ALL[self.rng.below(JointKind::ALL.len() as u64) as usize];
        let mut joint = Joint::new(kind).anchor(self.vector(0.7, 7_000.0));
        let partner = Some(self.any_id()).filter(|&partner| partner != own);
        joint.to = self.pick([None, Some(IT), partner, partner, partner]);
        joint.collide = self.maybe(4, |dice| dice.one_in(2));
        joint.break_force = self.maybe(6, |dice| dice.number([0.0, 2000.0], [0.0, 3e9]));
        joint.drag =
            self.maybe(6, |dice| dice.number([0.0, 10.0], [0.0, 10_000.0])).filter(|_| joint.kind != JointKind::Weld);
        joint.break_torque = self.maybe(12, |dice| dice.number([0.0, 2000.0], [0.0, 3e9]));
        if matches!(kind, JointKind::Hinge | JointKind::Slider | JointKind::Ball) {
            let usual = if kind == JointKind::Slider { 1.0 } else { 90.0 };
            let allowed = if kind == JointKind::Ball { 180.0 } else { 3e9 };
            let [a, b] = [0; 2].map(|_| self.number([-usual, usual], [-allowed, allowed]));
            (joint.min, joint.max) = (self.maybe(2, |_| a.min(b)), self.maybe(2, |_| a.max(b)));
            joint.axis = self.maybe(2, |dice| dice.vector(1.0, 3e9));
            joint.motor = self.maybe(2, |dice| dice.motor(kind));
            joint.force = self.maybe(2, |dice| dice.number([0.0, 500.0], [-3e9, 3e9]));
            joint.friction = self.maybe(5, |dice| dice.number([0.0, 100.0], [0.0, 3e9]));
        } else if kind == JointKind::Gear {
            // It needs a partner, and only the ground is sure to be there.
            joint.to = partner.or(Some(IT));
            joint.ratio = Some(self.number([0.1, 4.0], [0.001, 10_000.0]) * self.pick([1, -1]));
            (joint.break_force, joint.break_torque, joint.drag) = Default::default();
        } else if kind == JointKind::SixDof {
            joint.axes =
                JointAxis::ALL.into_iter().filter_map(|axis| self.maybe(2, |dice| (axis, dice.axis(axis)))).collect();
        } else if kind != JointKind::Weld {
            joint.length = Some(self.number([0.0, 2.0], [0.0, 20_000.0]));
            joint.to_anchor =
                self.maybe(2, |dice| if joint.to.is_some() { dice.vector(1.0, 20_000.0) } else { dice.place() });
        }
        match kind {
            JointKind::Ball => joint.swing = self.maybe(2, |dice| dice.number([0.0, 120.0], [0.0, 180.0])),
            JointKind::Hinge if self.one_in(6) => joint.turns = self.number([-2.0, 2.0], [-3e9, 3e9]).to_int(),
            JointKind::Rope if self.one_in(2) => {
                let (length, speed) =
                    (self.number([0.0, 3.0], [0.0, 20_000.0]), self.number([-2.0, 2.0], [-400.0, 400.0]));
                joint.motor = Some(self.pick([Motor::target(length), Motor::speed(speed)]));
                joint.force = self.maybe(2, |dice| dice.number([0.0, 900.0], [-3e9, 3e9]));
            }
            JointKind::Spring => {
                joint = joint
                    .stiffness(self.number([0.0, 900.0], [0.0, 3e9]))
                    .damping(self.number([0.0, 30.0], [0.0, 3e9]));
            }
            _ => (),
        }
        joint
    }

    fn property(&mut self) -> Property {
        if self.one_in(8) {
            return self.surface_property();
        }
        match self.rng.below(18) {
            0 => Property::Position(self.place()),
            1 => Property::Rotation(self.rotation()),
            2 => Property::Velocity(self.vector(5.0, 300.0)),
            3 => Property::AngularVelocity(self.vector(500.0, 15_000.0)),
            4 => Property::Kind(self.pick([BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic])),
            5 => Property::Shape(self.maybe(4, Self::surface).unwrap_or_else(|| self.shape())),
            6 => Property::Mass(self.maybe(2, |dice| dice.number([1.0, 50.0], [-1.0, 1e9]))),
            7 => Property::Friction(self.number([0.0, 1.0], [-3e9, 3e9])),
            8 => Property::Collide(self.one_in(2)),
            9 => Property::Mask(self.pick([0, 1])),
            10 => self.pick([Property::CanSleep, Property::Sensor, Property::Continuous])(self.one_in(2)),
            11 => Property::Layers(self.layers().0),
            12 => self.pick([Property::LockedPosition, Property::LockedRotation])(self.axes()),
            13 => Property::RollingResistance(self.number([0.0, 0.2], [-1.0, 2.0])),
            14 | 15 => Property::Controls(self.character_controls()),
            16 => Property::Character(self.maybe(2, Self::character_rules)),
            _ => Property::Data("score".into(), self.maybe(2, |dice| dice.vector(9.0, 3e9).into())),
        }
    }

    fn edit(&mut self) -> Edit {
        let (object, spawner) = (self.any_id(), Spawner::player(self.stage.lane));
        let joint = JointId { object, name: self.maybe(4, |_| "second".into()) };
        let point = self.maybe(2, Self::place);
        match self.rng.below(21) {
            0 => Edit::Spawn(spawner, Box::new(self.object(id(0)))),
            1 => Edit::SpawnGroup(spawner, (0..2).map(|i| (self.id(i), self.object(self.id(i)))).collect()),
            2 => Edit::Remove(object),
            3 => Edit::Carry(object, Pose::new(self.place(), self.rotation())),
            4 | 5 => Edit::Impulse(object, self.vector(80.0, 3e9), point),
            6 => Edit::AngularImpulse(object, self.vector(10.0, 3e9)),
            7 => Edit::Force(object, self.vector(2000.0, 3e9), point),
            8 => Edit::Torque(object, self.vector(300.0, 3e9)),
            9 | 10 => Edit::SetJoint(joint, Box::new(self.joint(object))),
            11 => Edit::UpdateJoint(joint, Box::new(self.joint(object))),
            12 => Edit::SetMotor(joint, self.maybe(2, |dice| dice.motor(JointKind::Slider))),
            13 => Edit::ClearJoint(joint),
            14 => Edit::Batch((0..3).map(|_| self.edit()).collect()),
            15 => Edit::CarryMechanism(object, Pose::new(self.place(), self.rotation())),
            16 => Edit::Set(object, self.vehicle_property()),
            _ => Edit::Set(object, self.property()),
        }
    }
}
