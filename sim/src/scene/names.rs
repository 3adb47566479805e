//! Which objects exist at a point in a scene, so that a reference by name or id can be checked and resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::format;

use super::diagnostic::{Result, nearest, quoted};
use super::json::Node;
use crate::{ObjectId, World};

/// Suggestions compare against this many names at most, so that an error in a huge scene comes at once.
pub(super) const NAMES_SEARCHED: usize = 5_000;

#[derive(Default)]
pub(super) struct Names<'a> {
    by_id: BTreeMap<ObjectId, Option<&'a str>>,
    by_name: BTreeSet<(&'a str, ObjectId)>,
    /// A running world, whose objects stand in for the two lists.
    world: Option<&'a World>,
}

impl<'a> Names<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { world: Some(world), ..Self::default() }
    }

    /// The objects of `world` that bear on one reference, and some `others` to suggest. Listing them all would make each
    /// edit cost as much as a load.
    fn bearing_on(node: Node, world: &'a World, others: usize) -> Self {
        let mut names = Self::default();
        let by_id = node.integer().ok().and_then(|id| world.object(ObjectId::new(id)));
        let by_name = node.text().ok().map(|name| world.named(name).take(2).chain(world.objects().take(others)));
        by_name.into_iter().flatten().chain(by_id).for_each(|object| names.set(object.id(), object.name()));
        names
    }

    /// Adds an object, or renames it.
    pub fn set(&mut self, id: ObjectId, name: Option<&'a str>) {
        self.remove(id);
        self.by_id.insert(id, name);
        self.by_name.extend(name.map(|name| (name, id)));
    }

    pub fn remove(&mut self, id: ObjectId) {
        if let Some(Some(name)) = self.by_id.remove(&id) {
            self.by_name.remove(&(name, id));
        }
    }

    /// Text is a name, or failing that an id in quotes.
    pub fn resolve(&self, node: Node) -> Result<ObjectId> {
        if let Some(world) = self.world {
            let among = |others| Self::bearing_on(node, world, others).resolve(node);
            return among(0).or_else(|_| among(NAMES_SEARCHED));
        }
        let by_id = node.integer().ok().map(ObjectId::new);
        let existing = by_id.filter(|id| self.by_id.contains_key(id));
        let Ok(name) = node.text() else {
            let id = by_id.ok_or_else(|| node.mismatch("an object's name or id"))?;
            return existing.ok_or_else(|| node.fault(format!("no object has the id {}", id.get())).help(LIFETIME));
        };
        let mut matches = self.by_name.range((name, ObjectId::new(0))..).take_while(|(other, _)| *other == name);
        match (matches.next(), matches.next()) {
            (Some(&(_, id)), None) => Ok(id),
            (Some((_, a)), Some((_, b))) => Err(node
                .fault(format!("several objects are named {}, such as ids {} and {}", quoted(name), a.get(), b.get()))
                .help("rename one, or refer to it by its `id`")),
            (None, _) => existing.ok_or_else(|| {
                let fault = node.fault(format!("no object is named {}", quoted(name)));
                match nearest(name, self.by_name.iter().take(NAMES_SEARCHED).map(|(name, _)| *name)) {
                    Some(near) => fault.help(format!("did you mean {}?", quoted(near))),
                    None => fault.help(LIFETIME),
                }
            }),
        }
    }
}

const LIFETIME: &str = "refer to one of `objects`, or to one spawned by an earlier event, that has not been removed";
