//! Recording a session or a plain run, and playing, checking and comparing what was recorded.
//!
//! A replay holds the edits that the game made, so all of this works without the game's code.
//! [`Replay::attach_game`] adds that code, and with it a check of the game's own logic. It also holds a [`Track`] of
//! poses, from which it can be watched under any later simulation.
//!
//! ```
//! use lockjoint_netcode::replay::{Buffer, Recorder, Recording, Replay};
//! use lockjoint_sim::{Object, Shape, World, fx};
//!
//! let mut world = World::new();
//! world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic())?;
//! let file = Buffer::new();
//! let mut recorder = Recorder::start(Recording::new(file.clone()), &world)?;
//! for _ in 0..100 {
//!     world.step();
//!     recorder.record_tick(&[], &world)?;
//! }
//! recorder.finish()?;
//!
//! let mut replay = Replay::from_bytes(file.bytes())?;
//! assert!(replay.verify(|_| {})?.agrees());
//! replay.seek(100)?;
//! assert_eq!(replay.world().hash(), world.hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod audit;
mod buffer;
mod chunk;
mod compare;
mod counts;
mod cursor;
mod divergence;
mod error;
mod explain;
mod fields;
mod format1;
mod game_states;
mod handover;
mod header;
mod index;
mod keyframe;
mod playback;
mod player;
mod recent;
mod record;
mod recorder;
mod rerecord;
mod session_recorder;
mod shapes;
mod splice;
mod track;
mod trim;
mod verify;
mod writer;

pub use audit::Correction;
pub use buffer::Buffer;
pub use compare::Comparison;
pub use divergence::{Cause, Divergence, Evidence};
pub use error::ReplayError;
pub use fields::FieldChange;
pub use handover::Handover;
pub use header::{Header, Level, RecordedBy};
pub use index::{Ending, Resync, ResyncKind, Summary};
pub use lockjoint_rules::GameId;
pub use playback::Replay;
pub use record::Record;
pub use recorder::{Recorder, Recording};
pub use track::Track;
pub use trim::{Trim, Trimmed};
pub use verify::Verification;

/// For Lockjoint's sessions. It changes freely.
#[doc(hidden)]
pub mod internal {
    pub use crate::fields::field_changes;
    pub use crate::header::Origin;
    pub use crate::session_recorder::{SessionRecorder, Stopped};
}

#[cfg(test)]
mod tests;
