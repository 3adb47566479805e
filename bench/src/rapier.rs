//! Rapier as an engine to be measured, with its default solver.
//!
//! Where there is a choice, it gets the cheaper one: static objects are colliders with no body, its hash covers only
//! poses and velocities, and its bytes are in the same compact encoding as ours.

use lockjoint_sim::{BodyKind, Geometry, Joint, JointKind, Object, ObjectId, Vec3};
use rapier3d::prelude::*;
use twox_hash::XxHash3_64;

use crate::level::Hit;
use crate::measure::Engine;
use crate::scenes::Scene;

/// All that a rollback must bring back.
#[derive(Clone, Default, serde::Serialize)]
pub struct State {
    #[serde(skip)]
    tick: u64,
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
    /// By our id. Static objects have the world's fixed body.
    handles: Vec<RigidBodyHandle>,
    pipeline: PhysicsPipeline,
    state: State,
}

impl<'a> Rapier<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut state = State::default();
        let world = state.bodies.insert(RigidBodyBuilder::fixed());
        let mut handles = vec![world];
        for (id, object) in &scene.objects {
            if object.kind == BodyKind::Static {
                state.colliders.insert(collider(object).position(pose(object)).user_data(id.get().into()));
                handles.push(world);
                continue;
            }
            let sleeps = scene.settings.sleep && object.can_sleep;
            let body = state.bodies.insert(RigidBodyBuilder::dynamic().pose(pose(object)).can_sleep(sleeps));
            state.colliders.insert_with_parent(collider(object), body, &mut state.bodies);
            if let Some(ours) = &object.joint {
                let other = handles[ours.to.map_or(0, ObjectId::get) as usize];
                let in_other = state.bodies[other].position().inverse() * pose(object);
                state.joints.insert(other, body, joint(ours, in_other), true);
            }
            handles.push(body);
        }
        Self { scene, handles, pipeline: PhysicsPipeline::new(), state }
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
        &mut self.state.bodies[self.handles[id as usize]]
    }
}

fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array().map(|part| part.to_f32()))
}

fn pose(object: &Object) -> Pose {
    let rotation = Rotation::from_array(object.rotation.to_array().map(|part| part.to_f32()));
    Pose::from_parts(vector(object.position), rotation)
}

fn collider(object: &Object) -> ColliderBuilder {
    let shape = match object.shape.geometry() {
        Geometry::Cuboid { size, .. } => {
            let half = vector(size / 2);
            ColliderBuilder::cuboid(half.x, half.y, half.z)
        }
        Geometry::Sphere { radius, .. } => ColliderBuilder::ball(radius.to_f32()),
        Geometry::Capsule { radius, height, .. } => {
            ColliderBuilder::capsule_y((height / 2 - radius).to_f32(), radius.to_f32())
        }
        Geometry::Hull(hull) => {
            let points: Vec<_> = hull.vertices().iter().map(|&point| vector(point)).collect();
            ColliderBuilder::convex_hull(&points).expect("the points have volume")
        }
        Geometry::Mesh(mesh) => {
            let vertices = mesh.vertices().iter().map(|&point| vector(point)).collect();
            ColliderBuilder::trimesh(vertices, mesh.triangles().to_vec()).expect("the mesh is sound")
        }
        other => unreachable!("no benchmark scene has {other:?}"),
    };
    let groups = if object.collide { InteractionGroups::all() } else { InteractionGroups::none() };
    shape.density(object.density.to_f32()).friction(object.friction.to_f32()).collision_groups(groups)
}

/// `in_other` is the object's pose in the frame of what it is joined to. Rapier's joints turn about their frames' X.
fn joint(ours: &Joint, in_other: Pose) -> GenericJoint {
    let axis = vector(ours.axis.unwrap_or(Vec3::Y)).normalize();
    let frame = Pose::from_parts(vector(ours.anchor), Rotation::from_rotation_arc(Vector::X, axis));
    let locked = match ours.kind {
        JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
        JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        other => unreachable!("no benchmark scene has a {} joint", other.name()),
    };
    let mut joint = GenericJointBuilder::new(locked).local_frame1(in_other * frame).local_frame2(frame);
    if let Some((min, max)) = ours.min.zip(ours.max) {
        joint = joint.limits(JointAxis::AngX, [min, max].map(|degrees| degrees.to_radians().to_f32()));
    }
    if let Some(swing) = ours.swing {
        let cone = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        joint = joint.coupled_axes(cone).limits(JointAxis::AngY, [0.0, swing.to_radians().to_f32()]);
    }
    joint.contacts_enabled(false).build()
}

impl Engine for Rapier<'_> {
    type Saved = State;

    fn step(&mut self) {
        let (kicks, now) = (&self.scene.kicks, self.state.tick);
        let due = &kicks[kicks.partition_point(|(tick, ..)| *tick < now)..];
        for &(_, id, velocity) in due.iter().take_while(|(tick, ..)| *tick == now) {
            self.body(id.get()).set_linvel(vector(velocity), true);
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
        let bodies = (0..).zip(self.handles.iter().map(|&handle| &self.state.bodies[handle]));
        bodies.filter(|(_, body)| body.is_dynamic() && !body.is_sleeping()).map(|(id, _)| id).collect()
    }

    fn nudge(&mut self, id: u64) {
        let body = self.body(id);
        body.apply_impulse(Vector::Y * body.mass() / 10.0, true);
    }

    fn snapshot_bytes(&self) -> usize {
        postcard::to_allocvec(&self.state).expect("Rapier's state serialises").len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A third of a second is enough for chains to swing and piles to land, and too little for chaos.
    #[test]
    fn both_engines_are_given_the_same_scenes() {
        for (name, build) in crate::scenes::ALL {
            let scene = build();
            let (mut ours, mut theirs) = (scene.world(), Rapier::new(&scene));
            for _ in 0..20 {
                ours.step();
                theirs.step();
            }
            for object in ours.objects().filter(|object| object.kind() == BodyKind::Dynamic) {
                let body = theirs.body(object.id().get());
                let gap = body.translation().distance(vector(object.position()));
                assert!(gap < 0.05, "{name}: object {} is {gap} m apart", object.id());
                assert!((body.mass() / object.mass().to_f32() - 1.0).abs() < 1e-4, "{name}: mass of {}", object.id());
            }
        }
    }
}
