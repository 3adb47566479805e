//! Frames, builders and checks that several subjects share.

use glam::{DQuat, DVec3};
use lockjoint_sim::{BodyKind, Filter, Fx, Joint, JointKind, Object, ObjectId, Quat, Settings, Shape, Vec3, World};

use crate::scenes::to_previous;
use crate::support::*;

pub fn fixed(vector: DVec3) -> Vec3 {
    v(vector.x, vector.y, vector.z)
}

pub fn fixed_turn(turn: DQuat) -> Quat {
    Quat::from_xyzw(n(turn.x), n(turn.y), n(turn.z), n(turn.w)).normalize().unwrap()
}

pub fn real_turn(turn: Quat) -> DQuat {
    DQuat::from_array(turn.to_array().map(Fx::to_f64))
}

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    /// An object's frame, or the world's for `None`.
    pub fn of(world: &World, id: Option<ObjectId>) -> Self {
        id.map(|id| world.object(id).unwrap()).map_or_else(Self::default, |object| Self {
            position: real(object.position()),
            rotation: real_turn(object.rotation()),
        })
    }

    pub fn outward(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    pub fn inward(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }
}

/// The greatest of some values, of which there must be one.
pub fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).expect("nothing was measured")
}

pub fn top_speed(path: &[Body]) -> f64 {
    highest(path, |body| body.velocity.length())
}

pub fn bodies(world: &World) -> Vec<Body> {
    let dynamic = world.objects().filter(|object| object.kind() == BodyKind::Dynamic);
    dynamic.map(|object| world.body(object.id())).collect()
}

/// The furthest that any body is from where it is now, some ticks later.
pub fn furthest_move(world: &mut World, ticks: u32) -> f64 {
    let start = bodies(world);
    most(start.iter().zip(bodies(world.run(ticks))).map(|(start, end)| start.position.distance(end.position)))
}

pub fn at_rate(rate: u32) -> Settings {
    Settings::default().tick_rate(rate)
}

/// A slack rope on [`IT`] moves nothing, but lanes cannot reach this one's end.
pub fn solved_directly(world: &World) -> World {
    let mut world = world.clone();
    world.set_joint((IT, "idle"), Joint::rope().anchor(v(9, 0, 0)).length(n(1000))).unwrap();
    world
}

/// A world as it is, and with [`IT`]'s island sent to the direct solver.
pub fn both_solvers(world: World) -> [(&'static str, World); 2] {
    [("directly", solved_directly(&world)), ("as it comes", world)]
}

/// Gathers what missed its mark over many cases, and then fails with all of it.
#[derive(Default)]
pub struct Misses(Vec<String>);

impl Misses {
    pub fn near(&mut self, got: f64, want: impl Into<f64>, within: f64, what: &str) {
        let want = want.into();
        if got.is_nan() || (got - want).abs() > within {
            self.0.push(format!("{what}: {got:.5}, wanted {want:.5} within {within:.5}"));
        }
    }

    pub fn at_most(&mut self, got: f64, limit: f64, what: &str) {
        self.near(got.max(limit), limit, 0.0, what);
    }

    #[track_caller]
    pub fn assert_none(self) {
        assert!(self.0.is_empty(), "{} missed:\n{}", self.0.len(), self.0.join("\n"));
    }
}

/// Static, along Y.
pub fn cylinder(radius: f64, height: f64) -> Object {
    Object::new(Shape::cylinder(n(radius), n(height)))
}

/// A hinge about Z, this far along the object's X.
pub fn pin(x: f64) -> Joint {
    Joint::hinge().axis(Vec3::Z).anchor(v(x, 0, 0))
}

/// A ball of radius 0.25 m as [`IT`], on twenty colliding links of 1 kg and 25 cm. They run from the origin, where the
/// first is pinned to the world, in the direction `along`.
pub fn loaded_chain(along: DVec3, load: f64) -> Vec<Object> {
    let rotation = fixed_turn(DQuat::from_rotation_arc(DVec3::Y, along));
    let links = (0..20).map(|i| {
        let joint = to_previous(Joint::ball().anchor(v(0, -0.125, 0)), i + 2, 2);
        capsule(0.04, 0.25).mass(n(1)).at(fixed(along * (f64::from(i) + 0.5) / 4.0)).rotated(rotation).joint(joint)
    });
    let hook = Joint::ball().to(id(21)).anchor(fixed(along * -0.25));
    [ball(0.25).mass(n(load)).at(fixed(along * 5.25)).joint(hook)].into_iter().chain(links).collect()
}

/// Moves objects as one rigid body: turned about the origin, and then shifted.
pub fn placed(objects: Vec<Object>, rotation: Quat, shift: Vec3) -> impl Iterator<Item = Object> {
    objects.into_iter().map(move |object| {
        let (position, turned) = (rotation.rotate(object.position) + shift, rotation * object.rotation);
        object.at(position).rotated(turned)
    })
}

/// Fails if two objects that can push on each other overlap.
#[track_caller]
pub fn assert_no_overlap(world: &World) {
    let shuns = |object: &Object, other: ObjectId| {
        object.joint.iter().chain(object.joints.values()).any(|joint| {
            let spans = matches!(joint.kind, JointKind::Rope | JointKind::Spring);
            joint.to == Some(other) && !joint.collide.unwrap_or(spans)
        })
    };
    for own in world.objects().filter(|object| object.kind() == BodyKind::Dynamic) {
        let object = own.to_object();
        for id in world.overlaps(own.shape(), own.pose(), Filter::new().except(own.id())) {
            let other = world.object(id).unwrap().to_object();
            let meet = object.collide && other.collide && !shuns(&object, id) && !shuns(&other, own.id());
            assert!(!meet, "{} {:?} overlaps {id} {:?}", own.id(), object.name, other.name);
        }
    }
}

/// Writes the world as a scene file, if this environment variable gives a path.
pub fn write_if_asked(variable: &str, world: &World) {
    if let Some(path) = std::env::var_os(variable) {
        std::fs::write(path, lockjoint_sim::scene::to_json(world)).unwrap();
    }
}
