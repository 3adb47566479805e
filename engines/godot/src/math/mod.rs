//! Fixed-point types for GDScript. Each calls the simulation's own arithmetic.

mod number;
mod rotation;
mod vector;

pub use number::Number;
pub use rotation::Rotation;
pub use vector::Vector;
