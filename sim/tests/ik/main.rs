//! Inverse kinematics against formulas in `f64`, and against real jointed arms.

#![allow(clippy::disallowed_types)]

mod random;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

mod arms;
mod chains;
mod figures;
mod limbs;
