//! Colliders from meshes and glTF scenes, which a session waits for.

use std::collections::HashMap;

use bevy::asset::{RecursiveDependencyLoadState, UntypedAssetId};
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceSpawner};

use super::collider::Collider;
use super::fault::blame;

/// Makes an entity's [`Collider`] from its `Mesh3d`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[require(Transform)]
pub enum ColliderConstructor {
    /// Its triangles, for a static or kinematic body.
    TrimeshFromMesh,
    /// The least convex solid around it.
    ConvexHullFromMesh,
}

/// Gives a [`Collider`] to each descendant that has a `Mesh3d` and no collider. Put it beside a glTF scene's `WorldAssetRoot`.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct ColliderConstructorHierarchy {
    default: Option<ColliderConstructor>,
    named: HashMap<String, Option<ColliderConstructor>>,
}

impl ColliderConstructorHierarchy {
    /// With this for every mesh, or with `None` only for those that are named.
    pub fn new(default: impl Into<Option<ColliderConstructor>>) -> Self {
        Self { default: default.into(), named: HashMap::new() }
    }

    /// Uses another for the entity with this `Name`, and for its descendants.
    #[must_use]
    pub fn with_constructor_for_name(mut self, name: &str, constructor: ColliderConstructor) -> Self {
        self.named.insert(name.into(), Some(constructor));
        self
    }

    /// Leaves out the entity with this `Name`, and its descendants.
    #[must_use]
    pub fn without_constructor_for_name(mut self, name: &str) -> Self {
        self.named.insert(name.into(), None);
        self
    }

    /// Lists the meshes under `entity`, and says whether every scene there has been spawned.
    fn gather(&self, world: &World, entity: Entity, above: Option<ColliderConstructor>, jobs: &mut Jobs) -> Loaded {
        let own = world.entity(entity);
        let named = own.get::<Name>().and_then(|name| self.named.get(name.as_str()));
        let constructor = named.copied().unwrap_or(above);
        if own.contains::<Mesh3d>() && !own.contains::<Collider>() && !own.contains::<ColliderConstructor>() {
            jobs.extend(constructor.map(|constructor| (entity, constructor)));
        }
        let mut is_ready = true;
        if let Some(scene) = own.get::<WorldAssetRoot>() {
            check_load(world, scene.id().untyped()).map_err(|why| blame(world, entity, why))?;
            let instance = own.get::<WorldInstance>().zip(world.get_resource::<WorldInstanceSpawner>());
            is_ready = instance.is_some_and(|(instance, spawner)| spawner.instance_is_ready(**instance));
        }
        for &child in own.get::<Children>().into_iter().flatten() {
            if world.get::<Self>(child).is_none() {
                is_ready &= self.gather(world, child, constructor, jobs)?;
            }
        }
        Ok(is_ready)
    }
}

type Jobs = Vec<(Entity, ColliderConstructor)>;
/// Whether all has loaded, or why it never will.
type Loaded = Result<bool, String>;

impl Collider {
    /// The triangles of a mesh. `None` if it is not made of triangles, or its data is only on the GPU.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Option<Self> {
        // A mesh repeats a corner for each normal, and those count against the limit on vertices.
        let (mut vertices, mut places) = (Vec::new(), HashMap::new());
        let mut index = |corner: Vec3| {
            *places.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let corners = positions(mesh)?;
        let triangles = match mesh.try_indices_option().ok()? {
            Some(_) => mesh.triangles().ok()?.map(|triangle| triangle.vertices.map(&mut index)).collect(),
            None if mesh.primitive_topology() == bevy::mesh::PrimitiveTopology::TriangleList => {
                corners.as_chunks().0.iter().map(|triangle: &[Vec3; 3]| triangle.map(&mut index)).collect()
            }
            None => return None,
        };
        Some(Self::trimesh(vertices, triangles))
    }

    /// The least convex solid around a mesh. `None` if its data is only on the GPU.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Option<Self> {
        positions(mesh).map(Self::convex_hull)
    }
}

fn positions(mesh: &Mesh) -> Option<Vec<Vec3>> {
    Some(mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?.iter().copied().map(Vec3::from).collect())
}

fn check_load(world: &World, asset: UntypedAssetId) -> Result<(), String> {
    match world.get_resource::<AssetServer>().and_then(|server| server.get_recursive_dependency_load_state(asset)) {
        Some(RecursiveDependencyLoadState::Failed(error)) => Err(error.to_string()),
        _ => Ok(()),
    }
}

/// Inserts the colliders that constructors ask for, once all of their meshes have loaded.
pub(crate) fn construct_colliders(world: &mut World) -> Loaded {
    let mut single = world.query_filtered::<(Entity, &ColliderConstructor), Without<Collider>>();
    let mut jobs = Jobs::from_iter(single.iter(world).map(|(entity, constructor)| (entity, *constructor)));
    let mut is_ready = true;
    for (root, hierarchy) in world.query::<(Entity, &ColliderConstructorHierarchy)>().iter(world) {
        is_ready &= hierarchy.gather(world, root, hierarchy.default, &mut jobs)?;
    }

    let mut meshes = Vec::new();
    for &(entity, _) in &jobs {
        let fault = |why: String| blame(world, entity, why);
        let handle =
            world.get::<Mesh3d>(entity).ok_or_else(|| fault("a `ColliderConstructor` needs a `Mesh3d`".into()))?;
        check_load(world, handle.id().untyped()).map_err(fault)?;
        meshes.extend(world.get_resource::<Assets<Mesh>>().and_then(|all| Some((handle.id(), all.get(handle)?))));
    }
    if !is_ready || meshes.len() < jobs.len() {
        return Ok(false);
    }

    let (mut made, mut colliders) = (HashMap::new(), Vec::new());
    for ((entity, constructor), (id, mesh)) in jobs.into_iter().zip(meshes) {
        let collider = made.entry((id, constructor)).or_insert_with(|| match constructor {
            ColliderConstructor::TrimeshFromMesh => Collider::trimesh_from_mesh(mesh),
            ColliderConstructor::ConvexHullFromMesh => Collider::convex_hull_from_mesh(mesh),
        });
        let why = "its mesh is not made of triangles, or its `RenderAssetUsages` leave out the main world";
        colliders.push((entity, collider.clone().ok_or_else(|| blame(world, entity, why))?));
    }
    world.insert_batch(colliders);
    Ok(true)
}
