//! The engine through its public API. Right answers come from theory, worked out in `f64`.

#![allow(clippy::disallowed_types)]

mod random;
mod scenes;
mod solids;
mod solvers;
mod support;

mod bodies;
mod contact_points;
mod contacts;
mod crowds;
mod damping;
mod drag;
mod edits;
mod excerpts;
mod flight;
mod friction;
mod games;
mod ghosts;
mod golden;
mod impacts;
mod joint_strain;
mod joint_verbs;
mod joint_zero;
mod joints;
mod landing;
mod levels;
mod machines;
mod motors;
mod mounts;
mod promises;
mod range;
mod rest;
mod restitution;
mod reuse;
mod rolling;
mod scales;
mod seams;
mod sensors;
mod sleep;
mod snapshots;
#[cfg(feature = "parallel")]
mod threads;
mod touches;
mod tracks;
mod tunnelling;
