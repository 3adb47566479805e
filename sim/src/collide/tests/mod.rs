#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

mod general;
mod model;
mod pairs;
mod poses;
mod surfaces;
