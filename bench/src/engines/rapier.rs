//! Rapier as an engine to be measured, with its default solver.
//!
//! Where there is a choice, it gets the cheaper one: static objects are colliders with no body, a body that collides with
//! nothing has no collider, its hash covers only poses and velocities, and its bytes are in the same compact encoding as ours.

mod vehicles;
mod walkers;

use lockjoint_measure::Engine;
use lockjoint_sim::{BodyKind, Drive, Fx, Joint, JointKind, Object, ObjectId, Vec3};
use rapier3d::prelude::*;
use twox_hash::XxHash3_64;

pub use self::vehicles::RapierVehicles;
pub use self::walkers::RapierWalkers;
use super::{Contender, SERVO_RATE};
use crate::floats::{self, joint_frames, pose, radians, vector};
use crate::level::Hit;
use crate::scenes::{Event, Scene};

/// In N·m·s. A Rapier motor is a spring and damper, and with this much damping only its torque limit holds it back.
const MOTOR_DAMPING: f32 = 1e5;

/// All that a rollback must bring back.
#[derive(Clone, Default, serde::Serialize)]
pub struct State {
    #[serde(skip)]
    tick: u64,
    /// By our id. Static objects have the world's fixed body.
    #[serde(skip)]
    handles: Vec<RigidBodyHandle>,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    ccd: CCDSolver,
}

pub struct Rapier<'a> {
    scene: &'a Scene,
    pipeline: PhysicsPipeline,
    state: State,
}

impl<'a> Rapier<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut state = State { handles: vec![RigidBodyHandle::invalid(); scene.ids as usize + 1], ..State::default() };
        state.handles[0] = state.bodies.insert(RigidBodyBuilder::fixed());
        let mut rapier = Self { scene, pipeline: PhysicsPipeline::new(), state };
        scene.objects.iter().for_each(|(id, object)| rapier.add(*id, object));
        rapier
    }

    fn add(&mut self, id: ObjectId, object: &Object) {
        let State { handles, bodies, colliders, joints, .. } = &mut self.state;
        let parts = floats::solids(&object.shape).into_iter().map(|(at, shape)| (at, collider(shape, object)));
        let body = match object.kind {
            BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
            BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            _ => {
                for (at, part) in parts {
                    colliders.insert(part.position(pose(object) * at).user_data(id.get().into()));
                }
                handles[id.get() as usize] = handles[0];
                return;
            }
        };
        let body = body.pose(pose(object)).can_sleep(self.scene.settings.sleep && object.can_sleep);
        let body = body.linvel(vector(object.velocity)).angvel(vector(object.angular_velocity.map(Fx::to_radians)));
        let body = bodies.insert(body);
        for (at, part) in parts {
            if object.collide {
                colliders.insert_with_parent(part.position(at), body, bodies);
            } else {
                bodies[body].set_additional_mass_properties(part.build().mass_properties(), true);
            }
        }
        for ours in floats::joints(object) {
            let other = handles[ours.to.map_or(0, ObjectId::get) as usize];
            joints.insert(other, body, joint(ours, bodies[other].position().inverse() * pose(object)), true);
        }
        handles[id.get() as usize] = body;
    }

    fn remove(&mut self, id: ObjectId) {
        let State { handles, islands, bodies, colliders, joints, multibody_joints, soft_bodies, .. } = &mut self.state;
        bodies.remove(handles[id.get() as usize], islands, colliders, joints, multibody_joints, soft_bodies, true);
    }

    fn aim(&mut self, id: ObjectId, degrees: Fx) {
        let State { handles, joints, .. } = &mut self.state;
        let body = handles[id.get() as usize];
        let held = joints.attached_joints(body).find(|(_, second, ..)| *second == body).map(|(_, _, handle, _)| handle);
        let joint = held.and_then(|handle| joints.get_mut(handle, true)).expect("the object has a hinge");
        drive(&mut joint.data, Drive::Target(degrees));
    }

    pub fn rays(rays: &[(Vec3, Vec3)]) -> Vec<Ray> {
        rays.iter().map(|&(origin, direction)| Ray::new(vector(origin), vector(direction))).collect()
    }

    /// What each ray hits first, among static objects. It finds a normal too, as ours does.
    pub fn hits(&self, rays: &[Ray], reach: Real) -> Vec<Hit> {
        let State { broad_phase, narrow_phase, bodies, colliders, .. } = &self.state;
        let queries =
            broad_phase.as_query_pipeline(narrow_phase.query_dispatcher(), bodies, colliders, QueryFilter::default());
        let hits = rays.iter().map(|ray| std::hint::black_box(queries.cast_ray_and_get_normal(ray, reach, true)));
        hits.map(|hit| hit.map(|(handle, hit)| (colliders[handle].user_data as u64, hit.time_of_impact))).collect()
    }

    fn body(&mut self, id: u64) -> &mut RigidBody {
        &mut self.state.bodies[self.state.handles[id as usize]]
    }
}

fn collider(shape: SharedShape, object: &Object) -> ColliderBuilder {
    let [layers, mask] = [object.layers, object.mask].map(Group::from_bits_retain);
    let collider = ColliderBuilder::new(shape).density(floats::density(object)).friction(object.friction.to_f32());
    let collider = collider.friction_combine_rule(CoefficientCombineRule::GeometricMean);
    collider.collision_groups(InteractionGroups::new(layers, mask, InteractionTestMode::And))
}

/// `in_other` is the object's pose in the frame of what it is joined to. Rapier's joints move about their frames' X.
fn joint(ours: &Joint, in_other: Pose) -> GenericJoint {
    let limits = ours.min.zip(ours.max).map(<[Fx; 2]>::from);
    let mut joint = match ours.kind {
        JointKind::Hinge => GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES),
        JointKind::Ball => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
        JointKind::Slider => GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES),
        JointKind::Spring => {
            let [length, stiffness, damping] = floats::spring(ours);
            SpringJoint::new(length, stiffness, damping).data
        }
        other => unreachable!("no benchmark scene has a {} joint", other.name()),
    };
    let [on_other, on_own] = joint_frames(ours, in_other, Vector::X);
    joint.set_local_frame1(on_other).set_local_frame2(on_own).set_contacts_enabled(false);
    if let Some(limits) = limits {
        match ours.kind {
            JointKind::Slider => joint.set_limits(JointAxis::LinX, limits.map(Fx::to_f32)),
            _ => joint.set_limits(JointAxis::AngX, limits.map(radians)),
        };
    }
    if let Some(swing) = ours.swing {
        joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        joint.set_limits(JointAxis::AngY, [0.0, radians(swing)]);
    }
    if let Some((motor, torque)) = ours.motor.zip(ours.force) {
        joint
            .set_motor_model(JointAxis::AngX, MotorModel::ForceBased)
            .set_motor_max_force(JointAxis::AngX, torque.to_f32());
        drive(&mut joint, motor.drive);
    }
    joint
}

fn drive(hinge: &mut GenericJoint, drive: Drive) {
    match drive {
        Drive::Speed(speed) => hinge.set_motor_velocity(JointAxis::AngX, radians(speed), MOTOR_DAMPING),
        Drive::Target(angle) => {
            hinge.set_motor_position(JointAxis::AngX, radians(angle), SERVO_RATE * MOTOR_DAMPING, MOTOR_DAMPING)
        }
        other => unreachable!("no benchmark scene has {other:?}"),
    };
}

impl Contender for Rapier<'_> {
    fn advance(&mut self) {
        self.step();
    }

    fn pose(&self, id: ObjectId) -> Option<Pose> {
        self.state.bodies.get(self.state.handles[id.get() as usize]).map(|body| *body.position())
    }

    #[cfg(test)]
    fn mass(&self, id: ObjectId) -> f32 {
        self.state.bodies[self.state.handles[id.get() as usize]].mass()
    }
}

impl Engine for Rapier<'_> {
    type Saved = State;

    fn step(&mut self) {
        let scene = self.scene;
        for (id, event) in scene.events_at(self.state.tick) {
            match event {
                Event::Spawn(object) => self.add(id, object),
                Event::Remove => self.remove(id),
                Event::Velocity(velocity) => self.body(id.get()).set_linvel(vector(*velocity), true),
                Event::MotorTarget(degrees) => self.aim(id, *degrees),
            }
        }
        let state = &mut self.state;
        self.pipeline.step(
            vector(self.scene.settings.gravity),
            &IntegrationParameters::default(),
            &mut state.islands,
            &mut state.broad_phase,
            &mut state.narrow_phase,
            &mut state.bodies,
            &mut state.colliders,
            &mut state.joints,
            &mut state.multibody_joints,
            &mut state.soft_bodies,
            &mut state.ccd,
            &(),
            &(),
        );
        state.tick += 1;
    }

    fn save(&self) -> State {
        self.state.clone()
    }

    fn restore(&mut self, saved: &State) {
        self.state = saved.clone();
        // A pipeline carries state from step to step that a save does not hold.
        self.pipeline = PhysicsPipeline::new();
    }

    fn hash(&self) -> u64 {
        let mut bytes = Vec::with_capacity(13 * size_of::<Real>() * self.state.bodies.len());
        for (_, body) in self.state.bodies.iter() {
            let vectors = [body.translation(), body.linvel(), body.angvel()].map(|v| v.to_array());
            for part in vectors.as_flattened().iter().chain(&body.rotation().to_array()) {
                bytes.extend(part.to_le_bytes());
            }
        }
        XxHash3_64::oneshot(&bytes)
    }

    fn awake(&self) -> Vec<u64> {
        let bodies = (0..).zip(self.state.handles.iter().map(|&handle| self.state.bodies.get(handle)));
        bodies
            .filter(|(_, body)| body.is_some_and(|body| body.is_dynamic() && !body.is_sleeping()))
            .map(|(id, _)| id)
            .collect()
    }

    fn nudge(&mut self, id: u64) {
        if let Some(body) = self.state.bodies.get_mut(self.state.handles[id as usize]) {
            body.apply_impulse(Vector::Y * body.mass() / 10.0, true);
        }
    }

    fn snapshot_bytes(&self) -> usize {
        postcard::to_allocvec(&self.state).expect("Rapier's state serialises").len()
    }
}
