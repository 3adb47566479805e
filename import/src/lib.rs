//! Bakes a glTF level, `.gltf` or `.glb`, into a Lockjoint [`World`].
//!
//! It reads `KHR_physics_rigid_bodies`, OMI's physics extensions and Godot's name suffixes, and makes any other mesh static
//! ground. It computes with floats, so two machines may get different bits. Import on one, and store the result as a scene or
//! send it as the host's starting world.
//!
//! ```no_run
//! let level = lockjoint_import::Importer::default().load("track.glb")?;
//! level.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
//! std::fs::write("track.json", lockjoint_sim::scene::try_to_json(&level.world)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `decompose` splits a dynamic body's concave mesh into hulls. Without it, the body gets one hull and a warning.

#![warn(missing_debug_implementations, unnameable_types)]

mod body;
mod collider;
mod diagnostic;
mod filter;
mod gltf;
mod inertia;
mod joint;
mod level;
mod limits;
mod marks;
mod material;
mod motion;
mod plan;
mod shape;
mod suffix;
mod transform;
mod tree;
mod unread;

use std::io;
use std::path::Path;

pub use diagnostic::{Diagnostic, Node};
pub use level::Level;
#[cfg(doc)]
use lockjoint_sim::World;

use crate::gltf::{Buffers, Folder};
use crate::plan::Plan;
use crate::tree::Tree;

/// How to import a level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Importer {
    marked_only: bool,
}

impl Importer {
    /// If true, a mesh is solid only where an extension or a suffix says so, as in Godot.
    #[must_use]
    pub fn marked_only(self, marked_only: bool) -> Self {
        Self { marked_only }
    }

    /// Imports a file. Its buffers are read only from under its own folder, once links have been followed.
    ///
    /// # Errors
    ///
    /// The file or a buffer cannot be read, is not valid glTF, passes a limit, or holds a body that no world can.
    pub fn load(self, path: impl AsRef<Path>) -> Result<Level, Diagnostic> {
        let (mut folder, bytes) = Folder::open(path.as_ref()).map_err(|error| format!("cannot read it: {error}"))?;
        let mut level = self.read(&bytes, |path, length| folder.read(path, length))?;
        level.files = folder.files;
        Ok(level)
    }

    /// Imports a file's bytes, for an engine that has its own asset store.
    ///
    /// `fetch` is asked for each external buffer that is needed, with how many bytes are wanted from its start. The path is
    /// relative to the level's folder, decoded, with `/` between folders, and is never a URL and never has `..`.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read(self, bytes: &[u8], fetch: impl FnMut(&str, u64) -> io::Result<Vec<u8>>) -> Result<Level, Diagnostic> {
        let (document, binary) = gltf::parse(bytes)?;
        let mut level = Level::new(gltf::check_support(&document)?);
        let tree = Tree::of(&document)?;
        let buffers = Buffers::new(&document, binary, Box::new(fetch));
        let plan = Plan::of(&buffers, &tree, self.marked_only, &mut level)?;
        unread::warn_of_properties(&document, &plan, &mut level);
        let objects = body::spawn_all(&buffers, &plan, &mut level)?;
        joint::tie_all(&document, &tree, &plan, &objects, &mut level)?;
        Ok(level)
    }
}

/// Runs the manual's example as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../../docs/levels.md")]
struct Manual;
