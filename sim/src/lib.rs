//! Deterministic 3D physics with joints, in I32F32 fixed point.

#![no_std]
#![deny(clippy::float_arithmetic)]

extern crate alloc;
#[cfg(feature = "scene")]
extern crate std;

mod character;
mod collide;
mod constants;
mod draw;
mod edit;
mod error;
mod hash;
mod id;
pub mod ik;
mod joint;
mod math;
mod object;
mod query;
mod range;
#[cfg(feature = "scene")]
pub mod scene;
mod sets;
mod settings;
mod shape;
mod snapshot;
mod solver;
mod state;
mod tagged;
mod threads;
mod world;

pub use character::{Character, Ground, Intent, Stride};
pub use constants::SIMULATION_VERSION;
pub use draw::{Drawing, Line, LineKind};
pub use edit::Edit;
pub use error::Error;
pub use id::{JointId, ObjectId, Spawner};
pub use joint::{Drive, Joint, JointKind, Motor};
pub use math::{Fx, ParseFxError, Pose, Quat, Rng, Vec3};
pub use object::{BodyKind, Object, Property, Value};
pub use query::Hit;
pub use settings::Settings;
pub use shape::{Compound, Geometry, Heightfield, Hull, Mesh, Shape, ShapeError};
pub use snapshot::{Changes, Difference, Snapshot, SnapshotError};
pub use state::{Touch, TouchKind};
pub use world::{Filter, JointReading, ObjectRef, World};
