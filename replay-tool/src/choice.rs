//! The objects that `--object` names.

use std::collections::BTreeSet;

use lockjoint_sim::{ObjectId, World};

use crate::failure::{Failure, Result};

#[derive(clap::Args, Default)]
pub struct Choice {
    /// Only the objects with this name or id. It may be given again
    #[arg(long = "object", value_name = "O")]
    pub names: Vec<String>,
}

fn answers_to(wanted: &str, id: ObjectId, name: Option<&str>) -> bool {
    name == Some(wanted) || wanted.parse() == Ok(id.get())
}

impl Choice {
    pub const ALL: &Self = &Self { names: Vec::new() };

    pub fn is_all(&self) -> bool {
        self.names.is_empty()
    }

    pub fn has(&self, id: ObjectId, name: Option<&str>) -> bool {
        self.is_all() || self.names.iter().any(|wanted| answers_to(wanted, id, name))
    }

    /// Those of a world, without going through them all.
    pub fn ids(&self, world: &World) -> BTreeSet<ObjectId> {
        let by_id = self.names.iter().filter_map(|name| world.object(ObjectId::new(name.parse().ok()?)));
        by_id.chain(self.names.iter().flat_map(|name| world.named(name))).map(|object| object.id()).collect()
    }

    /// Refuses a name that none of these objects answers to.
    pub fn require<'a>(&self, objects: impl Iterator<Item = (ObjectId, Option<&'a str>)>, when: &str) -> Result<()> {
        let objects = Vec::from_iter(objects);
        match self.names.iter().find(|wanted| !objects.iter().any(|&(id, name)| answers_to(wanted, id, name))) {
            Some(name) => Err(Failure::new(format_args!("no object has the name or id `{name}` {when}"))
                .help("`inspect FILE --tick T` lists the objects")),
            None => Ok(()),
        }
    }

    pub fn require_in(&self, worlds: &[&World]) -> Result<()> {
        let objects = worlds.iter().flat_map(|world| world.objects()).map(|object| (object.id(), object.name()));
        self.require(objects, &format!("at tick {}", worlds[0].tick()))
    }

    pub fn label(&self) -> String {
        self.names.join(", ")
    }
}
