//! Deterministic 3D physics with joints, made for rollback. It computes in fixed point, so two worlds that start alike
//! and get the same edits hold the same bits on any machine.
//!
//! Units are metres, kilograms, seconds and degrees. +Y is up, and the axes are right-handed.
//!
//! ```
//! use lockjoint_sim::{Object, Shape, World, fx, vec3};
//!
//! let mut world = World::new();
//! world.spawn(Object::new(Shape::cuboid(vec3!(10, 1, 10))).at(vec3!(0, -0.5, 0)))?;
//! let ball = world.spawn(Object::new(Shape::sphere(fx!(0.5))).dynamic().at(vec3!(0, 3, 0)))?;
//!
//! let start = world.save();
//! (0..120).for_each(|_| world.step());
//! assert!((world.object(ball).unwrap().position().y - fx!(0.5)).abs() < fx!(0.001));
//!
//! world.restore(&start);
//! assert_eq!(world.object(ball).unwrap().position().y, fx!(3));
//! # Ok::<(), lockjoint_sim::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Describe a body | [`Object`], [`Shape`], [`Joint`], [`Motor`] |
//! | Change a world | [`World::spawn`], [`World::set`] and the other verbs, or any [`Edit`] through [`World::apply`] |
//! | Read it | [`World::object`], [`World::touches`], [`World::joint_reading`] |
//! | Ask what is where | [`World::cast_ray`], [`World::cast_shape`], [`World::overlaps`], [`World::closest_point`] |
//! | Roll back, store and compare | [`World::save`], [`World::restore`], [`World::hash`], [`Snapshot`] |
//! | Drive a car | [`Vehicle`], [`Controls`], [`World::wheels`] |
//! | Move a player or a limb | [`Character`], [`Ragdoll`], [`ik`] |
//! | Compute in game code | [`Fx`], [`Vec3`], [`Quat`], [`Rng`], [`fx!`], [`vec3!`] |
//! | Draw | [`Fx::to_f32`], the `mint` conversions of vectors and quaternions, [`World::draw`] |
//!
//! # Features
//!
//! None changes a simulated bit. With none, the crate is `no_std` and needs only `alloc`.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | Choosing SIMD instructions at run time |
//! | `scene` | yes | The module `scene`, which reads and writes JSON scene files |
//! | `parallel` | no | `World::set_parallel`, which steps on a `rayon` pool |
//!
//! # Other crates' types
//!
//! The API names three other crates: `serde` 1 to store values, `mint` 0.5 to hand vectors to a renderer, and `fixed` 1,
//! whose `I32F32` converts to and from [`Fx`].

#![no_std]
#![deny(clippy::float_arithmetic)]
#![warn(missing_debug_implementations, unnameable_types)]

extern crate alloc;
#[cfg(any(feature = "scene", feature = "parallel"))]
extern crate std;

mod broadphase;
mod collide;
mod constants;
mod cursor;
mod draw;
mod edit;
mod error;
#[doc(hidden)]
pub mod excerpt;
mod growth;
mod hash;
mod id;
pub mod ik;
mod island;
mod joint;
mod math;
mod narrowphase;
mod object;
mod query;
mod ragdoll;
mod range;
#[cfg(feature = "scene")]
pub mod scene;
mod sets;
mod settings;
mod shape;
mod snapshot;
mod solver;
mod state;
#[doc(hidden)]
pub mod stored;
#[doc(hidden)]
pub mod table;
mod tagged;
mod threads;
mod world;

pub use constants::SIMULATION_VERSION;
pub use draw::{Drawing, Line, LineKind};
pub use edit::Edit;
pub use error::Error;
pub use id::{JointId, ObjectId, Spawner};
pub use joint::{AxisOptions, Drive, Joint, JointAxis, JointKind, Motor};
pub use math::{Fx, ParseFxError, Pose, Quat, Rng, Vec3};
pub use object::{BodyKind, Character, Controls, Object, Property, Value, Vehicle, Wheel};
pub use query::Hit;
pub use ragdoll::{Bone, Ragdoll, Skeleton};
pub use settings::Settings;
pub use shape::{Compound, Geometry, Heightfield, Hull, Material, Materials, Mesh, Shape, ShapeError};
pub use snapshot::{Changes, Difference, Snapshot, SnapshotError};
pub use state::{Touch, TouchKind};
pub use world::{
    ContactPair, ContactPoint, Filter, Ground, Intent, JointReading, ObjectRef, Stride, WheelReading, World,
};
