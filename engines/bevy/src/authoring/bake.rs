//! Turns the authored entities into the starting world.

use std::collections::{BTreeMap, HashMap};

use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{BodyKind, Edit, Fx, Geometry, Joint, Material, Object, ObjectId, Pose, Shape, Vehicle, fx};

use super::body::{self, Mass, RigidBody, VehicleWheel};
use super::collider::{Collider, Shapes};
use super::fault::{blame, number};
use super::joint::{Definition, find_joints};
use super::placement::Placement;
use super::sites::{Siblings, Site, body_of};

/// Adds the sites to `level`, under the ids after its last.
pub(crate) fn bake(world: &mut World, sites: &[Site], mut level: sim::World) -> Result<sim::World, String> {
    let settings = body::settings(world, level.settings())?;
    if settings != level.settings() {
        level.apply(&Edit::Settings(settings)).map_err(|why| why.to_string())?;
    }
    let first = level.objects().map(|object| object.id().get()).max().unwrap_or(0) + 1;
    let ids = HashMap::from_iter(sites.iter().zip(first..).map(|(site, id)| (site.entity, ObjectId::new(id))));
    let (mut objects, mut shapes) = (BTreeMap::new(), Shapes::default());
    for site in sites {
        objects.insert(ids[&site.entity], object(world, site, &ids, &mut shapes)?);
    }

    let (mut joints, siblings) = (find_joints(world), Siblings::new(world));
    joints.sort_by_cached_key(|(on, _)| siblings.lineage(world, *on));
    for (on, joint) in joints {
        tie(world, on, &joint, &ids, &mut objects).map_err(|why| blame(world, on, why))?;
    }
    level.apply(&Edit::Insert(objects.into_iter().collect())).map_err(|error| {
        let site = error.object().and_then(|id| sites.get(id.get().checked_sub(first)? as usize));
        let why = if let sim::Error::InObject(_, inner) = &error { inner } else { &error };
        site.map_or_else(|| error.to_string(), |site| blame(world, site.entity, why))
    })?;
    Ok(level)
}

fn object(world: &World, site: &Site, ids: &HashMap<Entity, ObjectId>, shapes: &mut Shapes) -> Result<Object, String> {
    let fault = |why| blame(world, site.entity, why);
    let (pose, own) =
        (site.placement.check().map_err(fault)?.pose(), body::material(world, site.entity).map_err(fault)?);
    let within = |entity| Ok::<_, String>(Placement::of(world, entity).check()?.within(&site.placement));
    let is_weighed_by_parts = world.get(site.entity) == Some(&RigidBody::Dynamic)
        && site.colliders.iter().any(|&entity| entity != site.entity && world.get::<Mass>(entity).is_some());
    let mut parts = Vec::new();
    for &entity in &site.colliders {
        let mut add = || {
            let collider = world.get::<Collider>(entity).expect("a site lists only colliders");
            let mut material = Some(body::material(world, entity)?).filter(|it| *it != own).unwrap_or_default();
            let made = shapes.parts(collider, &within(entity)?)?;
            if let Some(&Mass(mass)) = world.get(entity).filter(|_| is_weighed_by_parts) {
                material.density = Some(density(number(mass, "mass")?, &made).map_err(|why| why.to_string())?);
            }
            parts.extend(made.into_iter().map(|(shape, pose)| (shape, pose, material.clone())));
            Ok(())
        };
        add().map_err(|why: String| blame(world, entity, why))?;
    }

    let mut object = if site.colliders.is_empty() {
        Object::new(Shape::sphere(fx!(0.1))).collide(false)
    } else {
        Object::new(join(parts).map_err(|why| fault(why.to_string()))?)
    };
    (object.position, object.rotation) = (pose.position, pose.rotation);
    if let Some(carrier) = site.carrier {
        object = object.mass(fx!(0.001)).gravity_scale(fx!(0)).joint(Joint::weld().to(ids[&carrier])).mounted(true);
    }
    let wheels = site.wheels.iter().map(|&entity| {
        let wheel = world.get::<VehicleWheel>(entity).expect("a site lists only wheels").to_wheel();
        wheel.and_then(|wheel| Ok(wheel.at(within(entity)?.pose().position))).map_err(|why| blame(world, entity, why))
    });
    object.vehicle = Some(Vehicle::new(wheels.collect::<Result<Vec<_>, _>>()?)).filter(|it| !it.wheels.is_empty());
    body::describe(world, site.entity, &mut object).map_err(fault)?;
    if is_weighed_by_parts && site.colliders.contains(&site.entity) {
        object.mass = None;
    }
    site.mark.write(&mut object);
    Ok(object)
}

/// That at which these solids have this mass between them.
fn density(mass: Fx, solids: &[(Shape, Pose)]) -> Result<Fx, sim::Error> {
    const TRIAL: Fx = fx!(1000);
    let (mut scales, mut found) = (sim::World::new(), Fx::ZERO);
    for (shape, _) in solids {
        let id = scales.spawn(Object::new(shape.clone()).dynamic().density(TRIAL).collide(false))?;
        found += scales.object(id).map_or(Fx::ZERO, |solid| solid.mass());
    }
    Ok(mass * TRIAL / found)
}

/// One shape of all the parts. A compound holds only solids, so meshes are merged.
fn join(parts: Vec<(Shape, Pose, Material)>) -> Result<Shape, sim::ShapeError> {
    let is_centred = |pose: &Pose| pose.position.length().max(pose.rotation.vector().length()) < fx!(0.000001);
    if let [(shape, pose, material)] = &parts[..]
        && is_centred(pose)
        && *material == Material::default()
    {
        return Ok(shape.clone());
    }
    let (mut vertices, mut triangles, mut materials, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (shape, pose, material) in &parts {
        let Geometry::Mesh(mesh) = shape.geometry() else { return Shape::compound_with_materials(parts) };
        triangles.extend(mesh.triangles().iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
        vertices.extend(mesh.vertices().iter().map(|&vertex| pose.transform(vertex)));
        indices.resize(triangles.len(), materials.len() as u16);
        materials.push(material.clone());
    }
    Shape::mesh_with_materials(vertices, triangles, sim::Materials::new(materials, indices))
}

fn tie(
    world: &World,
    on: Entity,
    definition: &Definition,
    ids: &HashMap<Entity, ObjectId>,
    objects: &mut BTreeMap<ObjectId, Object>,
) -> Result<(), String> {
    let entities = [definition.body1, Some(definition.body2)];
    // A static body with no collider of its own is no object, and stands for the world.
    let find = |entity: Entity| match ids.get(&entity) {
        None if body_of(world, entity) != Some(entity) => Err(format!("its joint ties {entity}, which is not a body")),
        id => Ok(id.copied()),
    };
    let ends = [entities[0].map(find).transpose()?.flatten(), find(definition.body2)?];
    let is_dynamic = |end: Option<ObjectId>| end.is_some_and(|id| objects[&id].kind == BodyKind::Dynamic);
    let swapped = !is_dynamic(ends[1]);
    let (own, other) = if swapped { (ends[0], ends[1]) } else { (ends[1], ends[0]) };
    let own = own.filter(|_| is_dynamic(own)).ok_or("its joint ties no dynamic body")?;

    let placed = |entity: Option<Entity>| entity.map_or(Placement::IDENTITY, |entity| Placement::of(world, entity));
    let mut joint = definition.to_joint(entities.map(placed), swapped, other.is_some())?;
    joint.to = other;
    let object = objects.get_mut(&own).expect("every id has an object");
    let name = world.get::<Name>(on).filter(|_| world.get::<RigidBody>(on).is_none()).map(ToString::to_string);
    match name {
        None if object.joint.is_none() => object.joint = Some(joint),
        name => {
            let name = name.unwrap_or_default();
            let mut names =
                (1..).map(|nth| if nth == 1 && !name.is_empty() { name.clone() } else { format!("{name}#{nth}") });
            let free = names.find(|name| !object.joints.contains_key(name)).expect("the names never end");
            object.joints.insert(free, joint);
        }
    }
    Ok(())
}
