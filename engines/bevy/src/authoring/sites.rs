//! Which authored entities are objects. Every machine finds its own, to mirror the host's objects with.

use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{Fx, Object, ObjectRef, Value};

use super::body::{RigidBody, Sensor, VehicleWheel};
use super::collider::Collider;
use super::placement::Placement;

/// The keys of an object's `data` that say which entity it was baked from.
const PLACE: &str = "bevy.place";
const RANK: &str = "bevy.rank";
/// The ids of a level's objects are below this. What the rules spawn has others, even if it is a copy.
const LEVEL_IDS: u64 = 1 << 40;

/// An entity that becomes an object.
pub(crate) struct Site {
    pub entity: Entity,
    pub placement: Placement,
    pub mark: Mark,
    /// Itself, if it has a collider, and the descendants whose colliders are part of it.
    pub colliders: Vec<Entity>,
    pub wheels: Vec<Entity>,
    /// For a sensor under a moving body, that body.
    pub carrier: Option<Entity>,
}

/// What tells a site from the others on any machine. An entity's own number would not: it depends on when assets arrived.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub name: Option<String>,
    pub place: [Fx; 3],
    /// Among the sites with the same name and place.
    pub rank: i32,
}

impl Mark {
    pub fn write(&self, object: &mut Object) {
        object.data.insert(PLACE.into(), sim::Vec3::from_array(self.place).into());
        object.data.extend((self.rank > 0).then(|| (RANK.into(), Fx::from_int(self.rank).into())));
    }

    pub fn read(object: &ObjectRef<'_>) -> Option<Self> {
        let Some(Value::Vector(place)) = object.data(PLACE).filter(|_| object.id().get() < LEVEL_IDS) else {
            return None;
        };
        let rank = if let Some(Value::Number(rank)) = object.data(RANK) { rank.to_int() } else { 0 };
        Some(Self { name: object.name().map(Into::into), place: place.to_array(), rank })
    }
}

/// In the order of their marks, which the order of spawning changes only among twins.
pub(crate) fn find_sites(world: &mut World) -> Vec<Site> {
    let mut query = world.query_filtered::<Entity, Or<(With<RigidBody>, With<Collider>)>>();
    let mut sites = Vec::new();
    for entity in query.iter(world) {
        let body = body_of(world, entity).filter(|&body| world.get(body) != Some(&RigidBody::Static));
        let is_site = match body {
            Some(body) => body == entity || world.get::<Sensor>(entity).is_some(),
            None => world.get::<Collider>(entity).is_some(),
        };
        if is_site {
            let placement = Placement::of(world, entity);
            let name = world.get::<Name>(entity).map(ToString::to_string);
            let mark = Mark { name, place: placement.pose().position.to_array(), rank: 0 };
            let colliders = Vec::from_iter(world.get::<Collider>(entity).map(|_| entity));
            let carrier = body.filter(|&body| body != entity);
            let mut site = Site { entity, placement, mark, colliders, wheels: Vec::new(), carrier };
            if body == Some(entity) {
                gather(world, entity, &mut site);
            }
            sites.push(site);
        }
    }
    sites.sort_by_cached_key(|site| {
        (site.mark.clone(), world.get::<Sensor>(site.entity).is_some(), lineage(world, site.entity))
    });
    for at in 1..sites.len() {
        let (last, mark) = (&sites[at - 1].mark, &sites[at].mark);
        sites[at].mark.rank = if (&last.name, last.place) == (&mark.name, mark.place) { last.rank + 1 } else { 0 };
    }
    sites
}

/// The entity itself or its nearest ancestor that is a body.
pub(super) fn body_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<RigidBody>(entity).map(|_| entity).or_else(|| body_of(world, world.get::<ChildOf>(entity)?.parent()))
}

/// Its root's number, and the place of each entity on the way down among its siblings.
pub(super) fn lineage(world: &World, entity: Entity) -> Vec<usize> {
    let Some(parent) = world.get::<ChildOf>(entity).map(ChildOf::parent) else {
        return vec![entity.index_u32() as usize];
    };
    let mut lineage = lineage(world, parent);
    lineage.extend(world.get::<Children>(parent).and_then(|children| children.iter().position(|it| it == entity)));
    lineage
}

fn gather(world: &World, parent: Entity, site: &mut Site) {
    for &child in world.get::<Children>(parent).into_iter().flatten() {
        let own = world.entity(child);
        if own.contains::<VehicleWheel>() {
            site.wheels.push(child);
        } else if !own.contains::<RigidBody>() {
            site.colliders.extend((own.contains::<Collider>() && !own.contains::<Sensor>()).then_some(child));
            gather(world, child, site);
        }
    }
}
