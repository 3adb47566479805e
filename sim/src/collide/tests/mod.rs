#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

mod model;
mod pairs;
mod poses;
mod tree;
