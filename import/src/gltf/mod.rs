//! Reading glTF: only the parts that bear on physics, and no images.
//!
//! The `gltf` crate is not used, because it panics on a wrong index or length, and rounds transforms to `f32`.

mod accessor;
mod buffers;
mod container;
mod document;
mod folder;
mod mesh;
pub mod physics;
mod support;

pub use buffers::Buffers;
pub use container::parse;
pub use document::{Document, Extras, Node, item};
pub use folder::Folder;
pub use mesh::{instances, read_triangles, triangle_count};
pub use support::check_support;
