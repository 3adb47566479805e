//! The authored entities, and which of the host's objects each is for.

use std::collections::{BTreeMap, HashMap};

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{Fx, ObjectId, Snapshot, fx};

use super::shown::{Basis, ParentFrame, Shown, ShownWheel};
use crate::authoring::{Mark, Placement, RigidBody, Site};

/// Two machines' floats put one authored entity no further apart than this.
const ROUNDING: Fx = fx!(0.01);

pub(super) struct Level {
    sites: Vec<(Mark, Shown)>,
    unclaimed: BTreeMap<Mark, usize>,
    /// What the mirror changes, as it was authored.
    transforms: Vec<(Entity, Transform)>,
    parents: Vec<(Entity, ChildOf)>,
}

impl Level {
    /// A site is taken out of its parent if it is within another site, since each follows its own object, or if that parent would
    /// distort it as it turns.
    pub fn new(world: &mut World, sites: Vec<Site>) -> Self {
        let entities = EntityHashSet::from_iter(sites.iter().map(|site| site.entity));
        let moved = sites.iter().flat_map(|site| site.wheels.iter().chain([&site.entity]));
        let transforms = moved.filter_map(|&entity| Some((entity, *world.get::<Transform>(entity)?))).collect();
        let (mut shown, mut nested) = (Vec::new(), Vec::new());
        for Site { entity, placement, mark, wheels, carrier, .. } in sites {
            let parent = |entity: &Entity| world.get::<ChildOf>(*entity).map(ChildOf::parent);
            let is_nested = std::iter::successors(parent(&entity), parent).any(|it| entities.contains(&it));
            let moves = world.get::<RigidBody>(entity).is_some_and(|&kind| kind != RigidBody::Static);
            let basis = match (parent(&entity), Placement::of_parent(world, entity)) {
                _ if carrier.is_some() => Basis::Mount,
                (None, _) => Basis::World,
                (Some(parent), frame) if is_nested || frame.inverse().is_none() || moves && !frame.is_even() => {
                    nested.push((entity, parent, placement));
                    Basis::World
                }
                (_, frame) => Basis::Parent(ParentFrame::new(&frame).into()),
            };
            let wheel = |entity| ShownWheel {
                entity,
                frame: ParentFrame::new(&Placement::of_parent(world, entity).within(&placement)),
                rest: Placement::of(world, entity).within(&placement).rotation.as_quat(),
            };
            shown.push((mark, Shown::authored(entity, basis, wheels.into_iter().map(wheel).collect())));
        }
        for (entity, _, placement) in &nested {
            if let Ok(mut entity) = world.get_entity_mut(*entity) {
                entity.insert(placement.transform()).remove::<ChildOf>();
            }
        }
        let parents = nested.into_iter().map(|(entity, parent, _)| (entity, ChildOf(parent))).collect();
        let mut level = Self { sites: shown, unclaimed: BTreeMap::new(), transforms, parents };
        level.unclaim();
        level
    }

    pub fn unclaim(&mut self) {
        self.unclaimed = self.sites.iter().enumerate().map(|(at, (mark, _))| (mark.clone(), at)).collect();
    }

    /// The sites of those objects that have one. Exact matches are made first.
    pub fn claim<'a>(&mut self, ids: impl Iterator<Item = &'a ObjectId>, state: &Snapshot) -> HashMap<ObjectId, usize> {
        let (mut claimed, mut inexact) = (HashMap::new(), Vec::new());
        for (id, mark) in ids.filter_map(|&id| Some((id, Mark::read(&state.object(id)?)?))) {
            match self.unclaimed.remove(&mark) {
                Some(at) => _ = claimed.insert(id, at),
                None => inexact.push((id, mark)),
            }
        }
        for (id, mark) in inexact {
            let bound = |by: Fx| Mark { place: mark.place.map(|part| part + by), rank: 0, name: mark.name.clone() };
            let distance = |it: &Mark| (sim::Vec3::from_array(it.place) - sim::Vec3::from_array(mark.place)).length();
            let near = self.unclaimed.range(bound(-ROUNDING)..=bound(ROUNDING)).map(|(it, _)| it);
            let nearest = near.filter(|it| distance(it) <= ROUNDING).min_by_key(|it| (distance(it), it.rank)).cloned();
            claimed.extend(nearest.and_then(|it| self.unclaimed.remove(&it)).map(|at| (id, at)));
        }
        claimed
    }

    pub fn shown(&self, at: usize) -> Shown {
        self.sites[at].1.clone()
    }

    /// The host's level lacks these, or its rules removed them before this machine joined.
    pub fn disable_unclaimed(&self, world: &mut World) {
        self.unclaimed.values().for_each(|&at| self.sites[at].1.set_enabled(world, false));
    }

    pub fn restore(self, world: &mut World) {
        self.sites.iter().for_each(|(_, shown)| shown.set_enabled(world, true));
        world.try_insert_batch(self.transforms).ok();
        for (entity, parent) in self.parents {
            match (world.get_entity(parent.parent()).is_ok(), world.get_entity_mut(entity)) {
                (true, Ok(mut entity)) => _ = entity.insert(parent),
                (false, Ok(entity)) => entity.despawn(),
                (_, Err(_)) => {}
            }
        }
    }
}
