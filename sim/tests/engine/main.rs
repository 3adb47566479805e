//! The engine through its public API. Right answers come from theory, worked out in `f64`.

#![allow(clippy::disallowed_types)]

mod random;
mod scenes;
mod solids;
mod support;

mod bodies;
mod contacts;
mod crowds;
mod drag;
mod edits;
mod flight;
mod games;
mod golden;
mod joint_strain;
mod joint_verbs;
mod joint_zero;
mod joints;
mod levels;
mod machines;
mod motors;
mod promises;
mod range;
mod reuse;
mod sensors;
mod sleep;
mod snapshots;
#[cfg(feature = "parallel")]
mod threads;
mod touches;
mod tunnelling;
