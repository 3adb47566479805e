//! Box3D as an engine to be measured, with its default settings on one thread. It has no state to save and restore
//! for a rollback, so only its steps are timed.
//!
//! This is the only unsafe code here. Its ids are plain values that C trusts, so they never leave this module, and the id
//! of a destroyed body is forgotten at once.
#![allow(unsafe_code)]

mod joints;
mod shapes;

use std::collections::BTreeMap;
use std::sync::Mutex;

use boxddd_sys::ffi::*;
use lockjoint_sim::{BodyKind, Drive, Fx, Object, ObjectId};
use rapier3d::prelude::{Pose, Rotation, Vector};

use super::{Contender, SERVO_RATE};
use crate::floats::{self, pose, radians, vector};
use crate::scenes::{Event, Scene};

const SUBSTEPS: i32 = 4;

/// Box3D keeps its worlds in one global array, and takes no lock to claim or free a place in it.
static WORLDS: Mutex<()> = Mutex::new(());

pub struct Box3d<'a> {
    scene: &'a Scene,
    tick: u64,
    world: b3WorldId,
    /// By our id. The first is a static body that stands for the world.
    bodies: Vec<Option<b3BodyId>>,
    /// Hinges whose motors have a target, in radians. Box3D's own target is a spring with no torque limit, so these are
    /// speed motors that are steered before each step.
    servos: BTreeMap<ObjectId, (b3JointId, f32)>,
    /// Shapes point into these, so they are dropped after the world is destroyed.
    surfaces: shapes::Surfaces,
}

fn b3_vector(v: Vector) -> b3Vec3 {
    b3Vec3 { x: v.x, y: v.y, z: v.z }
}

fn from_b3(v: b3Vec3) -> Vector {
    Vector::new(v.x, v.y, v.z)
}

fn b3_transform(pose: Pose) -> b3Transform {
    let rotation = pose.rotation.normalize();
    b3Transform { p: b3_vector(pose.translation), q: b3Quat { v: b3_vector(rotation.xyz()), s: rotation.w } }
}

fn from_b3_transform(b3Transform { p, q }: b3Transform) -> Pose {
    Pose::from_parts(from_b3(p), Rotation::from_xyzw(q.v.x, q.v.y, q.v.z, q.s))
}

impl<'a> Box3d<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut bodies = vec![None; scene.ids as usize + 1];
        // SAFETY: the definitions start from Box3D's defaults, the lock is held, and the world's id is checked before use.
        let world = unsafe {
            let _lock = WORLDS.lock();
            let (gravity, sleep) = (b3_vector(vector(scene.settings.gravity)), scene.settings.sleep);
            let world = b3CreateWorld(&b3WorldDef { gravity, enableSleep: sleep, ..b3DefaultWorldDef() });
            assert!(b3World_IsValid(world), "Box3D has no room for another world");
            bodies[0] = Some(b3CreateBody(world, &b3DefaultBodyDef()));
            world
        };
        let mut box3d = Self { scene, tick: 0, world, bodies, servos: BTreeMap::new(), surfaces: Default::default() };
        scene.objects.iter().for_each(|(id, object)| box3d.add(*id, object));
        box3d
    }

    fn body(&self, id: u64) -> b3BodyId {
        self.bodies[id as usize].expect("the object exists")
    }

    fn add(&mut self, id: ObjectId, object: &Object) {
        let at = b3_transform(pose(object));
        // SAFETY: the world and the bodies in `self.bodies` are alive, and `self.surfaces` outlives the world.
        unsafe {
            let definition = b3BodyDef {
                type_: match object.kind {
                    BodyKind::Dynamic => b3BodyType_b3_dynamicBody,
                    BodyKind::Kinematic => b3BodyType_b3_kinematicBody,
                    _ => b3BodyType_b3_staticBody,
                },
                position: at.p,
                rotation: at.q,
                linearVelocity: b3_vector(vector(object.velocity)),
                angularVelocity: b3_vector(vector(object.angular_velocity.map(Fx::to_radians))),
                enableSleep: object.can_sleep,
                ..b3DefaultBodyDef()
            };
            let body = b3CreateBody(self.world, &definition);
            self.bodies[id.get() as usize] = Some(body);
            shapes::attach(body, object, &mut self.surfaces);
            for ours in floats::joints(object) {
                let joint = joints::create(self.world, [self.body(ours.to.map_or(0, ObjectId::get)), body], ours);
                if let Some(Drive::Target(degrees)) = ours.motor.map(|motor| motor.drive) {
                    self.servos.insert(id, (joint, radians(degrees)));
                }
            }
        }
    }

    fn apply(&mut self, id: ObjectId, event: &Event) {
        match event {
            Event::Spawn(object) => self.add(id, object),
            Event::Remove => {
                let body = self.bodies[id.get() as usize].take().expect("the object exists");
                // SAFETY: the body was alive. Its joints go with it, and Box3D can be asked about any joint's id.
                unsafe {
                    b3DestroyBody(body);
                    self.servos.retain(|_, (joint, _)| b3Joint_IsValid(*joint));
                }
            }
            // SAFETY: the body is alive.
            Event::Velocity(velocity) => unsafe {
                b3Body_SetLinearVelocity(self.body(id.get()), b3_vector(vector(*velocity)))
            },
            Event::MotorTarget(degrees) => {
                self.servos.get_mut(&id).expect("its hinge has a target").1 = radians(*degrees)
            }
        }
    }
}

impl Contender for Box3d<'_> {
    fn advance(&mut self) {
        let scene = self.scene;
        scene.events_at(self.tick).for_each(|(id, event)| self.apply(id, event));
        // SAFETY: the world is alive, and each servo is a live revolute joint in it.
        unsafe {
            for &(hinge, target) in self.servos.values() {
                b3RevoluteJoint_SetMotorSpeed(hinge, SERVO_RATE * (target - b3RevoluteJoint_GetAngle(hinge)));
            }
            b3World_Step(self.world, 1.0 / scene.settings.tick_rate as f32, SUBSTEPS);
        }
        self.tick += 1;
    }

    fn pose(&self, id: ObjectId) -> Option<Pose> {
        // SAFETY: the body is alive.
        self.bodies[id.get() as usize].map(|body| from_b3_transform(unsafe { b3Body_GetTransform(body) }))
    }

    #[cfg(test)]
    fn mass(&self, id: ObjectId) -> f32 {
        // SAFETY: the body is alive.
        unsafe { b3Body_GetMass(self.body(id.get())) }
    }
}

impl Drop for Box3d<'_> {
    fn drop(&mut self) {
        let _lock = WORLDS.lock();
        // SAFETY: the lock is held, and nothing uses the world afterwards.
        unsafe { b3DestroyWorld(self.world) }
    }
}
