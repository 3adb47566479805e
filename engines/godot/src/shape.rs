//! `LockjointShape`.

use std::collections::HashMap;

use godot::prelude::*;
use lockjoint_sim::{Fx, Geometry, Material, Shape, Vec3};

use crate::convert::{self, drawn_pose, drawn_vector, expected, list, number, record, vector};
use crate::guard::Answer;
use crate::table;

/// A solid or a surface, in fixed point. It never changes, and objects can share one.
#[derive(GodotClass)]
#[class(no_init)]
pub struct LockjointShape {
    shape: Shape,
}

/// Null where it was refused.
pub type Made = Answer<Option<Gd<LockjointShape>>>;

pub fn wrap(shape: Shape) -> Made {
    Ok(Some(Gd::from_object(LockjointShape { shape })))
}

pub fn read(value: &Variant) -> Answer<Shape> {
    let shape = value.try_to::<Gd<LockjointShape>>().map_err(|_| expected("a LockjointShape", value))?;
    Ok(shape.bind().shape.clone())
}

#[godot_api]
impl LockjointShape {
    /// A box with these full extents.
    #[func(rename = box)]
    fn cuboid(size: Variant) -> Made {
        wrap(Shape::cuboid(vector(&size)?))
    }

    /// A ball.
    #[func]
    fn sphere(radius: Variant) -> Made {
        wrap(Shape::sphere(number(&radius)?))
    }

    /// A capsule along Y, `height` from tip to tip.
    #[func]
    fn capsule(radius: Variant, height: Variant) -> Made {
        wrap(Shape::capsule(number(&radius)?, number(&height)?))
    }

    /// A cylinder along Y.
    #[func]
    fn cylinder(radius: Variant, height: Variant) -> Made {
        wrap(Shape::cylinder(number(&radius)?, number(&height)?))
    }

    /// The least convex solid around an Array of points.
    #[func]
    fn hull(points: Variant) -> Made {
        wrap(Shape::hull(&list(&points, vector)?)?)
    }

    /// A surface, from three corners for each triangle. They go clockwise as seen from the front, as in Godot's meshes.
    #[func]
    fn mesh(faces: Variant) -> Made {
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let corners = Vec::from_iter(list(&faces, vector)?.into_iter().map(|corner| {
            *known.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        }));
        let (triangles, []) = corners.as_chunks() else { return Err("a triangle needs three corners".into()) };
        wrap(Shape::mesh(vertices, Vec::from_iter(triangles.iter().map(|&[a, b, c]| [a, c, b])))?)
    }

    /// Terrain, centred on the origin: rows from −Z to +Z, each of `columns` heights from −X to +X.
    #[func]
    fn heightfield(heights: Variant, columns: Variant, width: Variant, depth: Variant) -> Made {
        wrap(Shape::heightfield(
            list(&heights, number)?,
            convert::whole(&columns)?,
            [number(&width)?, number(&depth)?],
        )?)
    }

    /// Solids that move as one. Each is a Dictionary of a `shape`, and any `position`, `rotation` and `material`.
    #[func]
    fn compound(parts: Variant) -> Made {
        let parts = list(&parts, |part| {
            let (mut shape, mut pose, mut material) = (None, lockjoint_sim::Pose::IDENTITY, Material::default());
            convert::entries(part, |key, value| {
                match key {
                    "shape" => shape = Some(read(value)?),
                    "position" => pose.position = vector(value)?,
                    "rotation" => pose.rotation = convert::rotation(value)?,
                    "material" => material = table::amended(&material, value)?,
                    _ => return Err(convert::unknown_key(["shape", "position", "rotation", "material"])),
                }
                Ok(())
            })?;
            Ok((shape.ok_or("a part needs a `shape`")?, pose, material))
        })?;
        wrap(Shape::compound_with_materials(parts)?)
    }

    /// Whether the two are the same.
    #[func]
    fn equals(&self, other: Variant) -> Answer<bool> {
        Ok(self.shape == read(&other)?)
    }

    /// What to draw, in floats: a `type`, with a box's `size`, a `radius` and a `height`, a compound's `parts` and their
    /// `poses`, or else `faces` that go clockwise.
    #[func]
    fn describe(&self) -> VarDictionary {
        describe(&self.shape)
    }
}

fn describe(shape: &Shape) -> VarDictionary {
    let round =
        |kind, radius: Fx, height: Fx| record!("type": kind, "radius": radius.to_f64(), "height": height.to_f64());
    let faces = |kind, vertices: &[Vec3], triangles: Vec<[u32; 3]>| {
        let corners = triangles.into_iter().flat_map(|[a, b, c]| [a, c, b]);
        record!("type": kind, "faces": PackedVector3Array::from_iter(corners.map(|at| drawn_vector(vertices[at as usize]))))
    };
    match shape.geometry() {
        Geometry::Cuboid { size, .. } => record!("type": "box", "size": drawn_vector(size)),
        Geometry::Sphere { radius, .. } => round("sphere", radius, radius + radius),
        Geometry::Capsule { radius, height, .. } => round("capsule", radius, height),
        Geometry::Cylinder { radius, height, .. } => round("cylinder", radius, height),
        Geometry::Hull(hull) => {
            let fans = hull.polygons().flat_map(|loop_| loop_[1..].windows(2).map(|edge| [loop_[0], edge[0], edge[1]]));
            faces("hull", hull.vertices(), fans.collect())
        }
        Geometry::Mesh(mesh) => faces("mesh", mesh.vertices(), mesh.triangles().to_vec()),
        Geometry::Heightfield(field) => {
            let (columns, [width, depth]) = (field.columns(), field.size());
            let rows = field.heights().len() as u32 / columns;
            let along = |at: u32, count: u32| Fx::from_ratio(at.into(), (count - 1).into()) - Fx::HALF;
            let place =
                |(at, &y)| Vec3::new(along(at % columns, columns) * width, y, along(at / columns, rows) * depth);
            let is_hole = |cell: usize| {
                shape.materials().and_then(|it| it.indices().get(cell)) == Some(&lockjoint_sim::Materials::HOLE)
            };
            let cells = (0..(rows - 1) * columns).filter(|at| at % columns < columns - 1).enumerate();
            let triangles = cells
                .filter(|&(cell, _)| !is_hole(cell))
                .flat_map(|(_, at)| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]);
            faces("heightfield", &Vec::from_iter((0..).zip(field.heights()).map(place)), triangles.collect())
        }
        Geometry::Compound(compound) => record! {
            "type": "compound",
            "parts": Array::<VarDictionary>::from_iter(compound.parts().iter().map(|(part, _)| describe(part))),
            "poses": Array::<Transform3D>::from_iter(compound.parts().iter().map(|(_, pose)| drawn_pose(*pose))),
        },
        _ => record!("type": "unknown"),
    }
}
