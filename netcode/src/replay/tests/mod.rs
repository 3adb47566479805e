//! Tests that need to write what only a session writes, or to see inside the file.

mod format;
mod resyncs;
mod shapes;
