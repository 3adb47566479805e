//! A body's properties.

use bevy::prelude::*;
use lockjoint_sim::{BodyKind, Character, Material, Object, Property, Settings, Wheel};

use super::fault::{degrees, number, vector};
use crate::convert::ToBevy;

/// What moves a body. The [`Collider`](super::Collider)s of a moving body's descendants are part of it. Any other collider is a
/// static object of its own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
pub enum RigidBody {
    /// Forces, contacts and joints.
    #[default]
    Dynamic,
    /// Nothing but the rules.
    Static,
    /// Its velocities alone.
    Kinematic,
}

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($ty:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Component, Clone, Copy, Debug, PartialEq)]
        pub struct $name(pub $ty);
    )*};
}

values! {
    /// In kilograms. Without it, the mass follows from the density. If a body's colliders have theirs, they add up.
    Mass(f32);
    /// In kg/m³. It is 1,000 by default, where Avian's is 1.
    ColliderDensity(f32);
    /// In the body's frame, in place of its shape's.
    CenterOfMass(Vec3);
    /// 0.5 by default. Two bodies' are mixed by geometric mean.
    Friction(f32);
    /// From 0, the default, to 1. The larger of two bodies' counts.
    Restitution(f32);
    /// The velocity that it starts with. For the present one, ask the [`Simulation`](crate::Simulation).
    LinearVelocity(Vec3);
    /// The spin that it starts with, in radians a second.
    AngularVelocity(Vec3);
    /// The rate at which its velocity decays, per second.
    LinearDamping(f32);
    /// The rate at which its spin decays, per second.
    AngularDamping(f32);
    /// Multiplies gravity.
    GravityScale(f32);
}

impl Friction {
    /// With this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

impl Restitution {
    /// With this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

/// The collider pushes nothing, and reports what enters and leaves it. Under a moving body, it is an object that is mounted on it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sensor;

/// The body is swept against moving ones even in a crowd of over 128. Every body is swept against static ones.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct SweptCcd;

/// The body never sleeps.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct SleepingDisabled;

/// Two colliders meet if each one's `memberships` share a bit with the other's `filters`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionLayers {
    /// The layers that it is on.
    pub memberships: u32,
    /// The layers that it meets.
    pub filters: u32,
}

impl CollisionLayers {
    /// From two sets of bits.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

/// The world's axes along or about which a body cannot move.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LockedAxes {
    translation: [bool; 3],
    rotation: [bool; 3],
}

macro_rules! locks {
    ($($name:ident: $field:ident[$axis:literal],)*) => {$(
        /// Locks that as well.
        #[must_use]
        pub const fn $name(mut self) -> Self {
            self.$field[$axis] = true;
            self
        }
    )*};
}

impl LockedAxes {
    /// It cannot move along any.
    pub const TRANSLATION_LOCKED: Self = Self { translation: [true; 3], ..Self::new() };
    /// It cannot turn.
    pub const ROTATION_LOCKED: Self = Self { rotation: [true; 3], ..Self::new() };

    /// Nothing is locked.
    pub const fn new() -> Self {
        Self { translation: [false; 3], rotation: [false; 3] }
    }

    locks! {
        lock_translation_x: translation[0], lock_translation_y: translation[1], lock_translation_z: translation[2],
        lock_rotation_x: rotation[0], lock_rotation_y: rotation[1], lock_rotation_z: rotation[2],
    }
}

/// Any other properties of the object, in the simulation's own types and units. They are set last.
#[derive(Component, Clone, Debug, Default)]
pub struct Properties(pub Vec<Property>);

/// Makes a capsule a character, which the rules steer through its `Controls`. With a [`Mass`], blows and joints move it too.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(RigidBody)]
pub struct CharacterController {
    /// The steepest ground that it stands on, in radians.
    pub max_slope: f32,
    /// The highest step that it walks up.
    pub step_height: f32,
    /// The deepest step that it walks down without falling.
    pub snap_distance: f32,
    /// How quickly it starts, stops and turns on the ground.
    pub acceleration: f32,
    /// How quickly it steers in the air.
    pub air_acceleration: f32,
    /// The most force that it pushes with.
    pub strength: f32,
}

impl Default for CharacterController {
    fn default() -> Self {
        let person = Character::new();
        Self {
            max_slope: person.max_slope.to_bevy().to_radians(),
            step_height: person.step_height.to_bevy(),
            snap_distance: person.snap_distance.to_bevy(),
            acceleration: person.acceleration.to_bevy(),
            air_acceleration: person.air_acceleration.to_bevy(),
            strength: person.strength.to_bevy(),
        }
    }
}

/// On a dynamic body's descendant: a wheel, which makes that body a vehicle. The rules drive it through its `Controls`, toward
/// its +Z.
///
/// Place the entity at the wheel's centre with its spring fully extended. It then rises, steers and rolls with the wheel.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct VehicleWheel {
    /// Of its tyre.
    pub radius: f32,
    /// How far it can rise.
    pub travel: f32,
    /// Of its spring, in N/m.
    pub stiffness: f32,
    /// Of its damper, in N·s/m.
    pub damping: f32,
    /// Its friction against a surface of friction 1.
    pub grip: f32,
    /// Whether the controls' `torque` turns it.
    pub driven: bool,
    /// Whether the controls' `steer` turns it.
    pub steers: bool,
}

/// It suits a quarter of a car of 1,200 kg.
impl Default for VehicleWheel {
    fn default() -> Self {
        let Wheel { radius, travel, stiffness, damping, grip, driven, steers, .. } = Wheel::default();
        let [radius, travel, stiffness, damping, grip] =
            [radius, travel, stiffness, damping, grip].map(ToBevy::to_bevy);
        Self { radius, travel, stiffness, damping, grip, driven, steers }
    }
}

impl VehicleWheel {
    pub(super) fn to_wheel(self) -> Result<Wheel, String> {
        Ok(Wheel::default()
            .radius(number(self.radius, "radius")?)
            .travel(number(self.travel, "travel")?)
            .stiffness(number(self.stiffness, "stiffness")?)
            .damping(number(self.damping, "damping")?)
            .grip(number(self.grip, "grip")?)
            .driven(self.driven)
            .steers(self.steers))
    }
}

/// The acceleration of a falling body. Without this resource it is the scene's, or 9.81 m/s² downward.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

/// Ticks a second, from 20 to 240. Without this resource it is the scene's, or 60.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickRate(pub u32);

pub(super) fn settings(world: &World, mut settings: Settings) -> Result<Settings, String> {
    if let Some(Gravity(gravity)) = world.get_resource() {
        settings.gravity = vector(*gravity, "`Gravity`")?;
    }
    settings.tick_rate = world.get_resource().map_or(settings.tick_rate, |&TickRate(rate)| rate);
    Ok(settings)
}

/// The component of an entity or of its nearest ancestor that has one, looking no further than its body.
pub(super) fn inherited<C: Component>(world: &World, entity: Entity) -> Option<&C> {
    let parent = world.get::<ChildOf>(entity).filter(|_| world.get::<RigidBody>(entity).is_none());
    world.get(entity).or_else(|| inherited(world, parent?.parent()))
}

pub(super) fn material(world: &World, entity: Entity) -> Result<Material, String> {
    let mut material = Material::default();
    material.friction = inherited(world, entity).map(|&Friction(it)| number(it, "friction")).transpose()?;
    material.restitution = inherited(world, entity).map(|&Restitution(it)| number(it, "restitution")).transpose()?;
    material.density = inherited(world, entity).map(|&ColliderDensity(it)| number(it, "density")).transpose()?;
    Ok(material)
}

/// Gives `object` all that the components of `entity` say, but for its shape, pose, wheels and joints.
pub(super) fn describe(world: &World, entity: Entity, object: &mut Object) -> Result<(), String> {
    let (own, material) = (world.entity(entity), material(world, entity)?);
    object.name = own.get::<Name>().map(ToString::to_string);
    object.kind = match own.get() {
        Some(RigidBody::Dynamic) => BodyKind::Dynamic,
        Some(RigidBody::Kinematic) => BodyKind::Kinematic,
        Some(RigidBody::Static) | None => object.kind,
    };
    object.friction = material.friction.unwrap_or(object.friction);
    object.restitution = material.restitution.unwrap_or(object.restitution);
    object.density = material.density.unwrap_or(object.density);
    object.sensor = inherited::<Sensor>(world, entity).is_some();
    object.continuous = own.contains::<SweptCcd>();
    object.can_sleep = !own.contains::<SleepingDisabled>();
    if let Some(&CollisionLayers { memberships, filters }) = inherited(world, entity) {
        (object.layers, object.mask) = (memberships, filters);
    }
    if let Some(&LockedAxes { translation, rotation }) = own.get() {
        (object.locked_position, object.locked_rotation) = (translation, rotation);
    }

    macro_rules! copy {
        ($($component:ident($value:ident) => $field:ident = $converted:expr;)*) => {$(
            if let Some(&$component($value)) = own.get() {
                object.$field = $converted(stringify!($field))?.into();
            }
        )*};
    }
    copy! {
        Mass(it) => mass = |what| number(it, what);
        CenterOfMass(it) => centre_of_mass = |what| vector(it, what);
        LinearVelocity(it) => velocity = |what| vector(it, what);
        AngularVelocity(it) => angular_velocity = |what| vector(it.map(f32::to_degrees), what);
        LinearDamping(it) => linear_damping = |what| number(it, what);
        AngularDamping(it) => angular_damping = |what| number(it, what);
        GravityScale(it) => gravity_scale = |what| number(it, what);
    }
    if let Some(rules) = own.get::<CharacterController>() {
        let character = Character::new()
            .max_slope(degrees(rules.max_slope, "max_slope")?)
            .step_height(number(rules.step_height, "step_height")?)
            .snap_distance(number(rules.snap_distance, "snap_distance")?)
            .acceleration(number(rules.acceleration, "acceleration")?)
            .air_acceleration(number(rules.air_acceleration, "air_acceleration")?)
            .strength(number(rules.strength, "strength")?);
        object.character = Some(character);
    }
    own.get::<Properties>().into_iter().flat_map(|all| all.0.clone()).for_each(|property| object.set(property));
    Ok(())
}
