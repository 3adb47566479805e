//! The track of poses: where every object is at every tick, to 1 cm, in a form that needs no simulation to read.
//!
//! A chunk of track covers the same ticks as one chunk of ticks, and holds only what changed in them. So a state is the
//! keyframe before it with the track's chunks since then applied. `docs/formats.md` has the layout.

mod append;
mod curve;
mod passage;
mod reader;
mod writer;

pub use reader::Track;
pub(super) use writer::TrackWriter;

// The sections of a chunk.
const TICK: u8 = 1;
const OBJECTS: u8 = 2;
const PATHS: u8 = 3;
const FIRST_UNKNOWN: u8 = 4;
