//! Shapes, which never change and may be shared by any number of objects, worlds and threads.

use lockjoint_sim::{self as sim, Fx, Geometry, Materials, Shape};

use crate::math::{Pose, Vec3};
use crate::pointer::{In, Maybe, Out};
use crate::properties::Material;
use crate::registry::Registry;
use crate::row::to_sim;
use crate::status::{Result, Status, give, give_borrowed, run};

/// A shape. An object keeps its own reference, so the handle may be destroyed once the object is spawned.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ShapeId {
    pub bits: u64,
}

static SHAPES: Registry<Shape> = Registry::new("shape");

impl ShapeId {
    pub fn new(shape: Shape) -> Self {
        Self { bits: SHAPES.add(shape) }
    }

    pub fn get(self) -> Result<Shape> {
        SHAPES.read(self.bits, |shape| Ok(shape.clone()))
    }
}

/// The types of shape.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ShapeKind {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Hull,
    Compound,
    Mesh,
    Heightfield,
}

/// One part of a compound.
#[repr(C)]
pub struct Part {
    pub shape: ShapeId,
    /// In the compound's frame.
    pub pose: Pose,
    /// What it has in place of its object's own. Zeros leave it as the object is.
    pub material: Material,
}

/// What each triangle of a mesh, or each cell of a heightfield, is made of.
#[repr(C)]
pub struct Surface {
    pub materials: In<Material>,
    pub materials_count: usize,
    /// An index into `materials` for each triangle, or for each cell row by row. 65535 makes a cell a hole.
    pub indices: In<u16>,
    pub indices_count: usize,
}

/// What a shape is, for drawing it. Fields that its kind does not have are zero.
#[repr(C)]
pub struct ShapeInfo {
    pub kind: ShapeKind,
    /// A box's whole size, or a heightfield's along X and Z.
    pub size: Vec3,
    pub radius: Fx,
    pub height: Fx,
    /// A hull's or a mesh's.
    pub vertices: In<Vec3>,
    pub vertices_count: usize,
    /// Three for each triangle of a hull or a mesh.
    pub indices: In<u32>,
    pub indices_count: usize,
    /// A heightfield's, row by row.
    pub heights: In<Fx>,
    pub heights_count: usize,
    pub columns: u32,
    /// Where each part of a compound is.
    pub parts: In<Pose>,
    pub parts_count: usize,
}

fn points(list: &In<Vec3>, count: usize, name: &str) -> Result<Vec<sim::Vec3>> {
    Ok(list.list(count, name)?.iter().map(|point| point.sim()).collect())
}

fn materials(surface: &Maybe<Surface>) -> Result<Materials> {
    if surface.is_null() {
        return Ok(Materials::default());
    }
    let surface = surface.get("surface")?;
    let list = surface.materials.list(surface.materials_count, "materials")?.iter().map(|it| to_sim(it, "materials"));
    Ok(Materials::new(list.collect::<Result<Vec<_>>>()?, surface.indices.list(surface.indices_count, "indices")?))
}

/// A box of this whole size. Like the next three, it is checked when an object is given it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_box(size: Vec3, out: Out<ShapeId>) -> Status {
    give(out, || Ok(ShapeId::new(Shape::cuboid(size.sim()))))
}

/// A sphere.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_sphere(radius: Fx, out: Out<ShapeId>) -> Status {
    give(out, || Ok(ShapeId::new(Shape::sphere(radius))))
}

/// A capsule along Y. Its height includes its caps.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_capsule(radius: Fx, height: Fx, out: Out<ShapeId>) -> Status {
    give(out, || Ok(ShapeId::new(Shape::capsule(radius, height))))
}

/// A cylinder along Y.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_cylinder(radius: Fx, height: Fx, out: Out<ShapeId>) -> Status {
    give(out, || Ok(ShapeId::new(Shape::cylinder(radius, height))))
}

/// The convex hull of some points.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_hull(vertices: In<Vec3>, vertices_count: usize, out: Out<ShapeId>) -> Status {
    give(out, || Ok(ShapeId::new(Shape::hull(&points(&vertices, vertices_count, "vertices")?)?)))
}

/// Several convex shapes as one.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_compound(parts: In<Part>, parts_count: usize, out: Out<ShapeId>) -> Status {
    give(out, || {
        let part = |part: &Part| Ok((part.shape.get()?, part.pose.sim(), to_sim(&part.material, "material")?));
        let parts = parts.list(parts_count, "parts")?.iter().map(part).collect::<Result<Vec<_>>>()?;
        let shape = if parts.iter().all(|part| part.2 == sim::Material::default()) {
            Shape::compound(parts.into_iter().map(|(shape, pose, _)| (shape, pose)))
        } else {
            Shape::compound_with_materials(parts)
        };
        Ok(ShapeId::new(shape?))
    })
}

/// Triangles, by three indices each. The surface may be null.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_mesh(
    vertices: In<Vec3>,
    vertices_count: usize,
    indices: In<u32>,
    indices_count: usize,
    surface: Maybe<Surface>,
    out: Out<ShapeId>,
) -> Status {
    give(out, || {
        let (triangles, []) = indices.list(indices_count, "indices")?.as_chunks::<3>() else {
            return Err(Status::Invalid.because("`indices` must hold three for each triangle"));
        };
        let vertices = points(&vertices, vertices_count, "vertices")?;
        Ok(ShapeId::new(Shape::mesh_with_materials(vertices, triangles, materials(&surface)?)?))
    })
}

/// A grid of heights, in rows of `columns` along X, which spans this size. The surface may be null.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_heightfield(
    heights: In<Fx>,
    heights_count: usize,
    columns: u32,
    size_x: Fx,
    size_z: Fx,
    surface: Maybe<Surface>,
    out: Out<ShapeId>,
) -> Status {
    give(out, || {
        let heights = heights.list(heights_count, "heights")?;
        Ok(ShapeId::new(Shape::heightfield_with_materials(heights, columns, [size_x, size_z], materials(&surface)?)?))
    })
}

/// Frees a handle.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_destroy(shape: ShapeId) -> Status {
    run(|| SHAPES.remove(shape.bits).map(drop))
}

/// What a shape is.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_get_info(shape: ShapeId, out: Out<ShapeInfo>) -> Status {
    give_borrowed(out, |given| {
        let (mut size, mut round, mut columns) = (sim::Vec3::ZERO, [Fx::ZERO; 2], 0);
        let (mut vertices, mut indices, mut heights, mut parts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let kind;
        match shape.get()?.geometry() {
            Geometry::Cuboid { size: whole, .. } => (kind, size) = (ShapeKind::Box, whole),
            Geometry::Sphere { radius, .. } => (kind, round) = (ShapeKind::Sphere, [radius, Fx::ZERO]),
            Geometry::Capsule { radius, height, .. } => (kind, round) = (ShapeKind::Capsule, [radius, height]),
            Geometry::Cylinder { radius, height, .. } => (kind, round) = (ShapeKind::Cylinder, [radius, height]),
            Geometry::Hull(hull) => {
                (kind, vertices) = (ShapeKind::Hull, hull.vertices().into());
                for polygon in hull.polygons() {
                    indices.extend(polygon[1..].windows(2).flat_map(|edge| [polygon[0], edge[0], edge[1]]));
                }
            }
            Geometry::Compound(compound) => {
                (kind, parts) = (ShapeKind::Compound, compound.parts().iter().map(|part| part.1.into()).collect());
            }
            Geometry::Mesh(mesh) => {
                (kind, vertices, indices) = (ShapeKind::Mesh, mesh.vertices().into(), mesh.triangles().concat());
            }
            Geometry::Heightfield(field) => {
                (kind, heights, columns) = (ShapeKind::Heightfield, field.heights().into(), field.columns());
                [size.x, size.z] = field.size();
            }
            _ => return Err(Status::Invalid.because("this library has no name for the shape's kind")),
        }
        let (vertices, vertices_count) = given.list(vertices.into_iter().map(Vec3::from));
        let ((indices, indices_count), (heights, heights_count)) = (given.list(indices), given.list(heights));
        let ((parts, parts_count), [radius, height], size) = (given.list(parts), round, size.into());
        Ok(ShapeInfo {
            kind,
            size,
            radius,
            height,
            vertices,
            vertices_count,
            indices,
            indices_count,
            heights,
            heights_count,
            columns,
            parts,
            parts_count,
        })
    })
}

/// A new handle to one part of a compound, which the caller destroys.
#[unsafe(no_mangle)]
pub extern "C" fn lj_shape_get_part(shape: ShapeId, index: usize, out: Out<ShapeId>) -> Status {
    give(out, || match shape.get()?.geometry() {
        Geometry::Compound(compound) if index < compound.parts().len() => {
            Ok(ShapeId::new(compound.parts()[index].0.clone()))
        }
        _ => Err(Status::NotFound.because(format_args!("the shape has no part {index}"))),
    })
}
