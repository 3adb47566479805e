//! Chooses the shapes that a saved scene lists once, in `shapes`: those with bulky data that it would otherwise repeat.

use std::collections::BTreeMap;
use std::format;
use std::prelude::rust_2024::*;

use crate::shape::Digest;
use crate::{Geometry, Shape, World};

#[derive(Default)]
pub(super) struct Shared {
    /// Each compound comes after its parts.
    pub listed: Vec<(String, Shape)>,
    places: BTreeMap<Digest, usize>,
}

impl Shared {
    pub fn of(world: &World) -> Self {
        let (mut uses, mut distinct) = (BTreeMap::new(), Vec::new());
        world.objects().for_each(|object| count(object.shape(), &mut uses, &mut distinct));
        let mut shared = Self::default();
        for (digest, shape) in distinct.into_iter().filter(|(digest, _)| uses[digest] > 1) {
            shared.places.insert(digest, shared.listed.len());
            shared.listed.push((format!("shape{}", shared.listed.len() + 1), shape));
        }
        shared
    }

    pub fn name_of(&self, shape: &Shape) -> Option<&str> {
        Some(&self.listed[*self.places.get(&shape.digest()?)?].0)
    }
}

fn count(shape: &Shape, uses: &mut BTreeMap<Digest, u32>, distinct: &mut Vec<(Digest, Shape)>) {
    let Some(digest) = shape.digest() else { return };
    if *uses.entry(digest).and_modify(|uses| *uses += 1).or_insert(1) == 1 {
        if let Geometry::Compound(compound) = shape.geometry() {
            compound.parts().iter().for_each(|(part, _)| count(part, uses, distinct));
        }
        distinct.push((digest, shape.clone()));
    }
}
