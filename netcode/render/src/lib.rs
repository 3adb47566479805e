//! Poses to draw. Nothing here is read by the simulation, so it may follow each machine's own clock.
//!
//! Ticks and frames do not line up, and a rollback moves objects at a stroke. A [`Smoother`] hides both:
//!
//! ```
//! use std::time::Duration;
//!
//! use lockjoint_netcode::render::Smoother;
//! use lockjoint_netcode::{Client, Game};
//! # use lockjoint_sim::{ObjectId, Pose};
//! # fn add_sprite(_: ObjectId) {}
//! # fn remove_sprite(_: ObjectId) {}
//! # fn place_sprite(_: ObjectId, _: Pose) {}
//!
//! fn draw<G: Game>(smoother: &mut Smoother, now: Duration, client: &Client<G>) {
//!     let changes = smoother.update(now, client);
//!     changes.removed.iter().copied().for_each(remove_sprite);
//!     changes.spawned.iter().copied().for_each(add_sprite);
//!     for &id in changes.spawned.iter().chain(&changes.moved) {
//!         place_sprite(id, smoother.pose(id).expect("it is in the world"));
//!     }
//! }
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod blend;
mod constraint;
mod joints;
mod mechanism;
mod picture;
mod smoother;

pub use smoother::Smoother;
