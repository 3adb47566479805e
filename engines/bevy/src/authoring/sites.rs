//! Which authored entities are objects. Every machine finds its own, to mirror the host's objects with.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{Fx, Object, ObjectRef, Value};

use super::body::{RigidBody, Sensor, VehicleWheel, inherited};
use super::collider::Collider;
use super::placement::Placement;

/// The keys of an object's `data` that say which entity it was baked from.
const NAME: &str = "bevy.name";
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
        object.data.extend(self.name.clone().map(|name| (NAME.into(), Value::Text(name))));
        object.data.insert(PLACE.into(), sim::Vec3::from_array(self.place).into());
        object.data.extend((self.rank > 0).then(|| (RANK.into(), Fx::from_int(self.rank).into())));
    }

    pub fn read(object: &ObjectRef<'_>) -> Option<Self> {
        let Some(Value::Vector(place)) = object.data(PLACE).filter(|_| object.id().get() < LEVEL_IDS) else {
            return None;
        };
        let rank = if let Some(Value::Number(rank)) = object.data(RANK) { rank.to_int() } else { 0 };
        let name = if let Some(Value::Text(name)) = object.data(NAME) { Some(name.clone()) } else { None };
        Some(Self { name, place: place.to_array(), rank })
    }
}

/// In the order of their marks, which the order of spawning changes only among twins that are alike in shape and pose.
pub(crate) fn find_sites(world: &mut World) -> Vec<Site> {
    let mut query = world.query_filtered::<Entity, Or<(With<RigidBody>, With<Collider>)>>();
    let mut sites = Vec::new();
    for entity in query.iter(world) {
        let body = body_of(world, entity).filter(|&body| world.get(body) != Some(&RigidBody::Static));
        let is_site = match body {
            Some(body) => body == entity || is_mounted(world, entity, body),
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
    let siblings = Siblings::new(world);
    sites.sort_by_cached_key(|site| (site.mark.clone(), looks(world, site), siblings.lineage(world, site.entity)));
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

/// Whether it is a sensor under a body that is not one.
fn is_mounted(world: &World, entity: Entity, body: Entity) -> bool {
    inherited::<Sensor>(world, entity).is_some() && world.get::<Sensor>(body).is_none()
}

/// What tells twins apart, coarsely enough that machines agree on it.
fn looks(world: &World, site: &Site) -> impl Ord + use<> {
    let coarse = |part: f64| (part * 1e3).round() as i64;
    let outline = site.colliders.first().and_then(|&entity| world.get(entity)).map(Collider::outline);
    (
        inherited::<Sensor>(world, site.entity).is_some(),
        world.get::<RigidBody>(site.entity).map(|&kind| kind as u8),
        outline.map(|(kind, size)| (kind, size.as_dvec3().to_array().map(coarse))),
        site.placement.affine.matrix3.to_cols_array().map(coarse),
    )
}

/// Each child's place among its parent's.
pub(super) struct Siblings(EntityHashMap<usize>);

impl Siblings {
    pub fn new(world: &mut World) -> Self {
        Self(world.query::<&Children>().iter(world).flat_map(|children| children.iter().zip(0..)).collect())
    }

    /// Its root's number, and the place of each entity on the way down.
    pub fn lineage(&self, world: &World, entity: Entity) -> Vec<usize> {
        let Some(parent) = world.get::<ChildOf>(entity).map(ChildOf::parent) else {
            return vec![entity.index_u32() as usize];
        };
        let mut lineage = self.lineage(world, parent);
        lineage.extend(self.0.get(&entity));
        lineage
    }
}

fn gather(world: &World, parent: Entity, site: &mut Site) {
    for &child in world.get::<Children>(parent).into_iter().flatten() {
        let own = world.entity(child);
        if own.contains::<VehicleWheel>() {
            site.wheels.push(child);
        } else if !own.contains::<RigidBody>() {
            let is_part = own.contains::<Collider>() && !is_mounted(world, child, site.entity);
            site.colliders.extend(is_part.then_some(child));
            gather(world, child, site);
        }
    }
}
