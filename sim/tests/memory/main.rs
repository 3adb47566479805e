//! What a world allocates and holds. These tests are apart from the rest because they replace the allocator.

#![allow(clippy::disallowed_types)]

#[path = "../engine/scenes.rs"]
#[expect(dead_code)]
mod scenes;
#[path = "../engine/support.rs"]
#[expect(dead_code)]
mod support;

mod idlers;
#[cfg(feature = "scene")]
mod names;
mod size;
mod steady;
