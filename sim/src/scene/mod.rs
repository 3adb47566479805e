//! Scene files: a world and timed events, as JSON that people write.
//!
//! ```
//! use lockjoint_sim::scene::Scene;
//!
//! let scene: Scene = r#"{
//!     "world": { "gravity": [0, 0, 0] },
//!     "objects": [{ "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "dynamic": true, "mass": 2 }],
//!     "events": [{ "tick": 10, "object": "ball", "impulse": [6, 0, 0] }],
//! }"#
//! .parse()?;
//! let mut world = scene.world();
//! while world.tick() < 70 {
//!     for event in scene.events_at(world.tick()) {
//!         world.apply(event.edit())?;
//!     }
//!     world.step();
//! }
//! // One second at 3 m/s.
//! assert_eq!(world.named("ball").next().unwrap().position().x.round().to_int(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod diagnostic;
mod events;
mod files;
mod heightmap;
mod joint;
mod json;
mod material;
mod names;
mod obj;
mod object;
mod polygon;
mod read;
mod schema;
mod shape;
mod shared;
mod spawn;
mod table;
mod text;
mod write;

use std::io;
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;
use std::str::FromStr;

pub use diagnostic::Diagnostic;
pub use events::Event;
pub use schema::schema;
pub use write::{joint_to_json, properties_to_json, property_to_json, shape_to_json, to_json};

use self::files::Source;
use crate::{Edit, ObjectId, Snapshot, World};

/// Reads the map of a `set` event, such as `{ "motor": { "target": 90 } }`, as an edit of one object of a running
/// world. It is for scripts and editors, so that keys and errors mean there what they do in a file. The world may still
/// refuse the edit.
///
/// # Errors
///
/// There is no such object, or the text is not a map that a `set` event could hold for it.
pub fn read_set(world: &World, object: ObjectId, json: &str) -> Result<Edit, Diagnostic> {
    read::set(world, object, json).map_err(|fault| fault.error_in("<set>", json))
}

/// As [`to_json`], for text that is to be stored: it has been read back, so it is known to load.
///
/// # Errors
///
/// The world passes one of a scene file's limits, such as that on its size.
pub fn try_to_json(world: &World) -> Result<String, Diagnostic> {
    let json = to_json(world);
    let refusal = match files::check_size(json.len() as u64) {
        Ok(()) => json.parse::<Scene>().err().map(|error| error.reason().to_string()),
        Err(error) => Some(error.to_string()),
    };
    match refusal {
        Some(reason) => {
            Err(Diagnostic::about("<scene>", std::format!("a scene of this world would not load: {reason}")))
        }
        None => Ok(json),
    }
}

/// A starting world and what happens to it later.
#[derive(Clone)]
pub struct Scene {
    start: Snapshot,
    events: Vec<Event>,
    warnings: Vec<Diagnostic>,
    files: Vec<PathBuf>,
}

impl Scene {
    /// Reads a scene file in UTF-8 or UTF-16. Files that it names are looked for beside it.
    ///
    /// # Errors
    ///
    /// The file or one that it names cannot be read, or is not a valid scene. The diagnostic is of the first fault.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let file = path.display().to_string();
        let text = text::scene(text::read(path, &file)?, &file)?;
        let mut scene = Self::of_text(&file, &text, path.parent().map(Source::Folder))?;
        scene.files.insert(0, path.canonicalize().unwrap_or_else(|_| path.into()));
        Ok(scene)
    }

    /// Reads a scene file's bytes, for an engine that has its own asset store. Messages call the scene `name`.
    ///
    /// `fetch` is asked once for each file that the scene names. The path is as written, with `/` between folders, and counts from the
    /// scene's folder. It may hold `..`, so the store decides what may be read.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read(name: &str, bytes: Vec<u8>, fetch: impl Fn(&str) -> io::Result<Vec<u8>>) -> Result<Self, Diagnostic> {
        files::check_size(bytes.len() as u64).map_err(|error| Diagnostic::about(name, error.to_string()))?;
        Self::of_text(name, &text::scene(bytes, name)?, Some(Source::Store(&fetch)))
    }

    fn of_text(file: &str, text: &str, source: Option<Source>) -> Result<Self, Diagnostic> {
        let contents = read::scene(text, source).map_err(|fault| fault.error_in(file, text))?;
        let warnings = contents.warnings.into_iter().map(|fault| fault.warning_in(file, text)).collect();
        Ok(Self { start: contents.start, events: contents.events, warnings, files: contents.files })
    }

    /// A new world in the scene's starting state.
    pub fn world(&self) -> World {
        World::from(&self.start)
    }

    /// Every event, by tick and then in the order of the file.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The events to apply to state `tick`, before stepping it.
    pub fn events_at(&self, tick: u64) -> &[Event] {
        let from_tick = &self.events[self.events.partition_point(|event| event.tick() < tick)..];
        &from_tick[..from_tick.partition_point(|event| event.tick() == tick)]
    }

    /// What was accepted but is probably a mistake: the first 20 such places.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The files that were read, each once and with links followed: the scene's own, then the scripts and meshes that it
    /// names. A scene that was not [loaded](Self::load) has none.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

/// Reads a scene from text. Such a scene has no folder, so it cannot name other files.
impl FromStr for Scene {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        Self::of_text("<scene>", text.trim_start_matches('\u{feff}'), None)
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("hash", &self.start.hash()).field("events", &self.events.len()).finish()
    }
}
