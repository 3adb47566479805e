//! Components that describe the starting world, with the names and units of Avian's: metres, kilograms, seconds and radians.
//!
//! They are read once, by the host, as a session starts. To change the world after that, the rules edit it.

mod bake;
mod body;
mod collider;
#[cfg(feature = "mesh")]
mod constructor;
mod fault;
mod joint;
mod placement;
mod sites;

pub(crate) use bake::bake;
pub use body::{
    AngularDamping, AngularVelocity, CenterOfMass, CharacterController, ColliderDensity, CollisionLayers, Friction,
    Gravity, GravityScale, LinearDamping, LinearVelocity, LockedAxes, Mass, Properties, Restitution, RigidBody, Sensor,
    SleepingDisabled, SweptCcd, TickRate, VehicleWheel,
};
pub use collider::Collider;
#[cfg(feature = "mesh")]
pub(crate) use constructor::construct_colliders;
#[cfg(feature = "mesh")]
pub use constructor::{ColliderConstructor, ColliderConstructorHierarchy};
pub use joint::{CustomJoint, DistanceJoint, FixedJoint, PrismaticJoint, RevoluteJoint, SphericalJoint};
pub(crate) use placement::{Placement, reflected};
pub(crate) use sites::{Mark, Site, find_sites};
