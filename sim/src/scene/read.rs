//! A whole scene: its settings, the ids of its objects, the starting world, then the events.

use std::path::PathBuf;
use std::prelude::rust_2024::*;

use super::diagnostic::{Fault, Result};
use super::events::{self, Event};
use super::files::{Files, Source};
use super::json::{self, Node};
use super::names::Names;
use super::object::{Reader, object_fields, set_fields};
use super::spawn::{self, Ids};
use crate::constants::MAX_OBJECTS;
use crate::table::Typed;
use crate::{Edit, Error, ObjectId, Settings, Snapshot, World};

pub(super) struct Contents {
    pub start: Snapshot,
    pub events: Vec<Event>,
    pub warnings: Vec<Fault>,
    pub files: Vec<PathBuf>,
}

pub(super) fn scene(text: &str, source: Option<Source>) -> Result<Contents> {
    let root = json::parse(text)?;
    let keys = ["world", "shapes", "objects", "events", "$schema"];
    let scene = Node { key: "scene", value: &root }.fields("a scene", &keys)?;
    let mut world = scene.optional("world", empty_world)?.unwrap_or_default();
    let list = scene.required("objects", "[ ... ]")?;
    let items = list.items("a list, [ ... ]")?;
    if items.len() > MAX_OBJECTS as usize {
        return Err(list.refused(&Error::Full));
    }
    let objects = items.map(object_fields).collect::<Result<Vec<_>>>()?;
    let timeline = scene.optional("events", events::timeline)?.unwrap_or_default();

    let mut ids = Ids::given_in(objects.iter().copied().chain(timeline.iter().filter_map(|entry| entry.spawn)))?;
    let mut reader = Reader::with_files(Files::of_scene(source, text));
    scene.optional("shapes", |node| reader.name_shapes(node))?;
    spawn::insert(&mut reader, &mut ids, &mut world, list, &objects)?;
    let start = world.save();
    let events = events::rehearse(&mut reader, &mut ids, &mut world, &timeline)?;
    Ok(Contents { start, events, warnings: reader.warnings, files: reader.files.found.into_iter().collect() })
}

pub(super) fn set(world: &World, id: ObjectId, text: &str) -> Result<Edit> {
    let root = json::parse(text)?;
    let node = Node { key: "set", value: &root };
    let object = world.object(id).ok_or_else(|| node.refused(&Error::NoSuchObject(id)))?;
    let mut reader = Reader::default();
    reader.names = Names::of(world);
    events::set(&mut reader, id, object.kind(), set_fields(node)?)
}

fn empty_world(node: Node) -> Result<World> {
    let settings = Settings::from_datum(Reader::default().datum(node, Settings::FORM)?).unwrap_or_default();
    World::with_settings(settings).map_err(|error| node.refused(&error))
}
