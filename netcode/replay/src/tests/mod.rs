//! Tests that need to write what only a session writes, or to see inside the file.

mod format;
mod frozen;
mod handovers;
mod limits;
mod names;
mod resyncs;
mod shapes;
mod track;
mod verdicts;
