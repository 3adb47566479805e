//! Explaining and repairing a desync.
//!
//! A client that disagrees with a check sends its hash of each state in question. A witness, which is the simulating
//! host or a client of the majority, finds the first that differs and sends its own state at that tick. That one
//! snapshot is the evidence and the cure: the client compares it with its own, and plays the log again from there.

mod archive;
mod epilogue;
mod report;
mod transfer;

pub(crate) use archive::Archive;
pub(crate) use epilogue::Epilogue;
pub use report::{Repair, WrongValue};
pub(crate) use transfer::{Contents, StateTransfer};
