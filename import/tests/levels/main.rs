//! Levels that are written here, imported, and then simulated or probed.

mod bodies;
mod concave;
mod exporters;
mod file;
mod joints;
mod mass;
mod materials;
mod refusals;
mod saving;
mod shapes;
mod suffixes;
