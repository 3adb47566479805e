//! One collider or trigger shape, with its indices looked up and each extension's defaults filled in.

use glam::{DAffine3, DVec3};

use crate::diagnostic::{Reason, quoted};
use crate::gltf::physics::{self, Dialect, Whole};
use crate::gltf::{Document, item};
use crate::shape::{Geometry, Primitive};
use crate::transform::Frame;
use crate::tree::{Tree, descendants};

pub struct Collider {
    pub node: usize,
    pub frame: Frame,
    pub geometry: Geometry,
    /// Takes the geometry to the frame.
    pub baked: DAffine3,
    pub material: Option<(Dialect, Whole)>,
    pub filter: Option<(Dialect, Whole)>,
}

impl Collider {
    pub fn new(node: usize, transform: DAffine3, geometry: Geometry) -> Self {
        let (frame, scale) = Frame::split(transform);
        Self { node, frame, geometry, baked: DAffine3::from_mat3(scale), material: None, filter: None }
    }

    pub fn with_options(self, options: &physics::Collider, dialect: Dialect) -> Self {
        let [material, filter] = [options.physics_material, options.collision_filter].map(|it| Some((dialect, it?)));
        Self { material, filter, ..self }
    }

    /// Gives a mesh or plane its body's frame, since no compound can hold it at an offset.
    pub fn rebase(&mut self, body: Frame) {
        if !matches!(self.geometry, Geometry::Primitive(_)) {
            let Frame { position, rotation } = self.frame.relative_to(body);
            (self.frame, self.baked) = (body, DAffine3::from_rotation_translation(rotation, position) * self.baked);
        }
    }
}

/// A collider's geometry, and the nodes that it takes meshes from.
pub struct Source {
    pub geometry: Geometry,
    pub nodes: Vec<usize>,
}

/// `None` if it has no shape, or one that is left out with a warning.
pub fn source(
    document: &Document,
    tree: &Tree,
    collider: &physics::Collider,
    dialect: Dialect,
    warnings: &mut Vec<String>,
) -> Reason<Option<Source>> {
    let given = collider.geometry.as_ref();
    let convex = given.is_some_and(|given| given.convex_hull);
    let geometry = match (given.and_then(|it| it.shape).or(collider.shape), given.map(|it| (it.mesh, it.node))) {
        (Some(index), _) => {
            let shape = item(&document.extensions.shapes(dialect).shapes, index, "shape")?;
            let geometry = implicit(shape, dialect)?;
            warnings.extend(geometry.is_none().then(|| match shape.kind.as_str() {
                "" => "its shape is left out, because the file gives it no type, as Godot does for a height map or a world boundary".into(),
                kind => format!("a shape of type {} is not imported", quoted(kind)),
            }));
            geometry
        }
        (_, Some((Some(mesh), _))) => Some(Geometry::mesh(mesh, convex)),
        (_, Some((_, Some(root)))) => return subtree(document, tree, root, convex).map(Some),
        (_, Some(_)) => return Err("its geometry has no `shape`, `mesh` or `node`".into()),
        (_, None) => None,
    };
    Ok(geometry.map(|geometry| Source { geometry, nodes: Vec::new() }))
}

/// The meshes of `root` and of all under it, in its frame.
fn subtree(document: &Document, tree: &Tree, root: Whole, convex: bool) -> Reason<Source> {
    item(&document.nodes, root, "node")?;
    let (mut meshes, mut path) = (Vec::new(), Vec::<(usize, DAffine3)>::new());
    let nodes = Vec::from_iter(descendants(document, &[root.0], |_| true));
    for &node in &nodes {
        while path.pop_if(|(above, _)| Some(*above) != tree.parents[node]).is_some() {}
        let transform = path.last().map_or(DAffine3::IDENTITY, |&(_, above)| above * tree.local[node]);
        path.push((node, transform));
        meshes.extend(document.nodes[node].mesh.map(|mesh| (mesh, transform)));
    }
    if meshes.is_empty() {
        return Err(format!("its geometry is node {}, which has no mesh", document.node(root.0)));
    }
    Ok(Source { geometry: Geometry::Meshes { meshes, convex }, nodes })
}

fn implicit(shape: &physics::Shape, dialect: Dialect) -> Reason<Option<Geometry>> {
    let it = shape.nested.as_ref().unwrap_or(&shape.flat);
    let lengths =
        [it.radius, it.height, it.size_x, it.size_z].into_iter().flatten().chain(it.size.into_iter().flatten());
    if lengths.chain(it.radius_top).chain(it.radius_bottom).any(|length| length < 0.0) {
        return Err(format!("its shape of type {} has a negative size", quoted(&shape.kind)));
    }
    let [radius, capsule_height, cylinder_height] = match dialect {
        Dialect::Khr => [0.25, 0.5, 0.5],
        Dialect::Omi => [0.5, 1.0, 2.0],
    };
    let radii = [it.radius_bottom, it.radius_top].map(|end| end.or(it.radius).unwrap_or(radius));
    let primitive = match shape.kind.as_str() {
        "box" => Primitive::Cuboid(it.size.map_or(DVec3::ONE, DVec3::from)),
        "sphere" => Primitive::Capsule { spine: 0.0, radii: [it.radius.unwrap_or(0.5); 2] },
        // With `radius`, as Godot writes it, the height is from tip to tip. Otherwise it is between the two centres.
        "capsule" => match it.radius {
            Some(radius) => Primitive::Capsule { spine: (it.height.unwrap_or(2.0) - 2.0 * radius).max(0.0), radii },
            None => Primitive::Capsule { spine: it.height.unwrap_or(capsule_height), radii },
        },
        "cylinder" => Primitive::Cylinder { height: it.height.unwrap_or(cylinder_height), radii },
        "plane" => return Ok(Some(Geometry::Plane { size: [it.size_x, it.size_z], double_sided: it.double_sided })),
        "convex" | "hull" | "trimesh" => {
            let mesh = it.mesh.ok_or("its shape names no mesh")?;
            return Ok(Some(Geometry::mesh(mesh, shape.kind != "trimesh")));
        }
        _ => return Ok(None),
    };
    Ok(Some(Geometry::Primitive(primitive)))
}
