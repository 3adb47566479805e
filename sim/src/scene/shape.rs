//! The value of a `shape` key.

use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::{Diagnostic, Result, nearest, quoted};
use super::files::{File, Kind};
use super::json::{Fields, Node};
use super::names::NAMES_SEARCHED;
use super::object::Reader;
use super::{files, heightmap, obj};
use crate::{
    Compound, Fx, Geometry, Heightfield, Hull, Material, Materials, Mesh, Pose, Quat, Shape, ShapeError, Vec3,
};

const TYPES: [&str; 8] = ["box", "sphere", "capsule", "cylinder", "hull", "compound", "mesh", "heightfield"];
const KEYS: [&str; 13] = [
    "type",
    "size",
    "radius",
    "height",
    "points",
    "parts",
    "vertices",
    "triangles",
    "file",
    "heights",
    "scale",
    "materials",
    "material_of",
];
const POINTS: &str = "a list of points, [[x, y, z], ...]";

impl<'a> Reader<'a> {
    /// Reads the map `shapes`. A compound's parts may name the entries before it.
    pub fn name_shapes(&mut self, node: Node<'a>) -> Result<()> {
        for entry in node.map()?.iter() {
            let shape = self.spelled_shape(entry)?;
            shape.check(false).map_err(|error| entry.fault(error.to_string()))?;
            self.shapes.insert(entry.key, shape);
        }
        Ok(())
    }

    /// A shape, or the name of one.
    pub fn shape(&mut self, node: Node) -> Result<Shape> {
        let Some(name) = node.text().ok().filter(|_| !self.shapes.is_empty()) else { return self.spelled_shape(node) };
        self.shapes.get(name).cloned().ok_or_else(|| {
            let fault = node.fault(format!("no shape is named {}", quoted(name)));
            match nearest(name, self.shapes.keys().copied().take(NAMES_SEARCHED)) {
                Some(near) => fault.help(format!("did you mean {}?", quoted(near))),
                None => fault.help("add it to `shapes`, before any compound there that uses it"),
            }
        })
    }

    fn spelled_shape(&mut self, node: Node) -> Result<Shape> {
        let shape = self.new_shape(node)?;
        let Some(digest) = shape.digest() else { return Ok(shape) };
        Ok(self.distinct.entry(digest).or_insert(shape).clone())
    }

    fn new_shape(&mut self, node: Node) -> Result<Shape> {
        let map = node.map().map_err(|fault| fault.help(r#"a shape is like { "type": "box", "size": [1, 1, 1] }"#))?;
        let named = match map.get("type") {
            Some(named) => named,
            None => node.fields("a shape", &KEYS)?.required("type", r#""box", "sphere" or "capsule""#)?,
        };
        match named.word()?.as_str() {
            "box" => {
                Ok(Shape::cuboid(node.fields("a box", &["type", "size"])?.required("size", "[1, 1, 1]")?.vector()?))
            }
            "sphere" => {
                Ok(Shape::sphere(node.fields("a sphere", &["type", "radius"])?.required("radius", "0.5")?.number()?))
            }
            "capsule" => upright(node, "a capsule", Shape::capsule),
            "cylinder" => upright(node, "a cylinder", Shape::cylinder),
            "hull" => self.hull(node.fields("a hull", &["type", "points", "file", "scale"])?),
            "compound" => self.compound(node.fields("a compound", &["type", "parts"])?),
            "mesh" => self.mesh(
                node.fields("a mesh", &["type", "vertices", "triangles", "file", "scale", "materials", "material_of"])?,
            ),
            "heightfield" => {
                self.heightfield(node.fields(
                    "a heightfield",
                    &["type", "heights", "size", "file", "height", "materials", "material_of"],
                )?)
            }
            other => Err(named.fault(format!("there is no shape {}", quoted(other))).choose_from(other, &TYPES)),
        }
    }

    fn compound(&mut self, fields: Fields) -> Result<Shape> {
        let node = fields.required("parts", r#"[{ "shape": { ... }, "position": [0, 1, 0] }]"#)?;
        let parts = list(node, "a list, [ ... ]", Compound::MAX_PARTS, |part| self.part(part))?;
        placed(node, Shape::compound_with_materials(parts))
    }

    fn part(&mut self, node: Node) -> Result<(Shape, Pose, Material)> {
        let fields =
            node.fields("a part", &["shape", "position", "rotation", "name", "friction", "restitution", "density"])?;
        let given = fields.required("shape", r#"{ "type": "box", "size": [1, 1, 1] }"#)?;
        let shape = self.shape(given)?;
        // Its parts would be copied, so a few words could stand for gigabytes.
        if given.text().is_ok() && matches!(shape.geometry(), Geometry::Compound(_)) {
            return Err(given.fault("a part cannot name a compound").help("list that compound's parts here"));
        }
        // A compound of this part alone refuses what the whole would, and the fault then points at the part.
        placed(given, Shape::compound([(shape.clone(), Pose::IDENTITY)]))?;
        let position = fields.optional("position", Node::vector)?.unwrap_or(Vec3::ZERO);
        let rotation = fields.optional("rotation", |node| self.rotation(node))?.unwrap_or(Quat::IDENTITY);
        Ok((shape, Pose::new(position, rotation), self.material(fields)?))
    }

    fn hull(&mut self, fields: Fields) -> Result<Shape> {
        let scale = scale(fields)?;
        match (fields.get("file"), fields.get("points")) {
            (Some(_), Some(_)) => Err(fields.node.fault("a hull needs either `file` or `points`")),
            (Some(node), None) => self.shape_from_file(fields, node, &files::OBJ, |_, file| {
                let model = obj::load(file).map_err(|error| node.fault(error.to_string()))?;
                Shape::hull(&scaled(model.vertices, scale))
                    .map_err(|error| node.fault(obj::refusal(file, &error).to_string()))
            }),
            (None, _) => {
                let node = fields.required("points", "[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]")?;
                placed(node, Shape::hull(&scaled(list(node, POINTS, Hull::MAX_POINTS, Node::vector)?, scale)))
            }
        }
    }

    fn mesh(&mut self, fields: Fields) -> Result<Shape> {
        match (fields.get("file"), fields.get("vertices").or(fields.get("triangles"))) {
            (Some(node), None) => {
                self.shape_from_file(fields, node, &files::OBJ, |it, file| it.mesh_file(fields, node, file))
            }
            (None, Some(_)) => self.listed_mesh(fields),
            _ => Err(fields.node.fault("a mesh needs either `file`, or `vertices` and `triangles`")),
        }
    }

    /// Builds a shape from the file that `node` names, unless the same words have built it before.
    fn shape_from_file(
        &mut self,
        fields: Fields,
        node: Node,
        kind: &Kind,
        build: impl FnOnce(&mut Self, &File) -> Result<Shape>,
    ) -> Result<Shape> {
        let file = self.files.find(node, kind)?;
        let key = (file.path.clone(), self.files.spelling(fields.node));
        if let Some(shape) = self.from_files.get(&key) {
            return Ok(shape.clone());
        }
        let shape = build(self, &file)?;
        self.from_files.insert(key, shape.clone());
        Ok(shape)
    }

    fn mesh_file(&mut self, fields: Fields, node: Node, file: &File) -> Result<Shape> {
        let scale = scale(fields)?;
        let model = obj::load(file).map_err(|error| node.fault(error.to_string()))?;
        if model.triangles.is_empty() {
            let reason = "the file has no faces; a mesh file must be Wavefront OBJ";
            return Err(node.fault(Diagnostic::about(&file.name, reason.into()).to_string()));
        }
        let materials = match fields.get("material_of") {
            Some(_) => self.materials(fields, model.triangles.len())?,
            None => self.picked_materials(fields, &model)?,
        };
        scaled_mesh(model.vertices, model.triangles, scale, materials)
            .map_err(|error| node.fault(obj::refusal(file, &error).to_string()))
    }

    fn listed_mesh(&mut self, fields: Fields) -> Result<Shape> {
        const TRIANGLES: &str = "a list of triangles, [[0, 1, 2], ...]";
        let points = fields.required("vertices", "[[0, 0, 0], [0, 0, 1], [1, 0, 0]]")?;
        let faces = fields.required("triangles", "[[0, 1, 2]]")?;
        let triangles = list(faces, TRIANGLES, Mesh::MAX_TRIANGLES, triangle)?;
        let materials = self.materials(fields, triangles.len())?;
        scaled_mesh(list(points, POINTS, Mesh::MAX_VERTICES, Node::vector)?, triangles, scale(fields)?, materials)
            .or_else(|error| {
                let blamed = match error {
                    ShapeError::IndexOutOfRange { triangle, .. } => faces.items(TRIANGLES)?.nth(triangle as usize),
                    ShapeError::NoTriangles => Some(faces),
                    ShapeError::MaterialCount { .. } => fields.get("material_of"),
                    _ => None,
                };
                placed(blamed.unwrap_or(points), Err(error))
            })
    }

    fn heightfield(&mut self, fields: Fields) -> Result<Shape> {
        match (fields.get("file"), fields.get("heights"), fields.get("height")) {
            (Some(node), None, _) => self.shape_from_file(fields, node, &files::PNG, |it, file| {
                let white = fields.required("height", "50")?.number()?;
                let grid = heightmap::load(file, white).map_err(|error| node.fault(error.to_string()))?;
                it.terrain(fields, node, grid)
            }),
            (None, _, None) => {
                let node = fields.required("heights", "[[0, 0], [0, 1]]")?;
                self.terrain(fields, node, listed_heights(node)?)
            }
            _ => Err(fields.node.fault("a heightfield needs either `file` and `height`, or `heights`")),
        }
    }

    /// `node` gave the heights.
    fn terrain(&mut self, fields: Fields, node: Node, (heights, columns): (Vec<Fx>, u32)) -> Result<Shape> {
        let size = fields.required("size", "[100, 100]")?;
        let rows = heights.len().checked_div(columns as usize).unwrap_or(0);
        let materials = self.materials(fields, rows.saturating_sub(1) * (columns as usize).saturating_sub(1))?;
        let built =
            Shape::heightfield_with_materials(heights, columns, size.numbers("two numbers, [x, z]")?, materials);
        let blamed = match built {
            Err(ShapeError::NotPositive(_) | ShapeError::TooFine(_)) => size,
            Err(ShapeError::NotAGrid) => node,
            Err(ShapeError::MaterialCount { .. }) => fields.get("material_of").unwrap_or(node),
            _ => fields.node,
        };
        placed(blamed, built)
    }
}

fn upright(node: Node, what: &str, build: fn(Fx, Fx) -> Shape) -> Result<Shape> {
    let fields = node.fields(what, &["type", "radius", "height"])?;
    Ok(build(fields.required("radius", "0.25")?.number()?, fields.required("height", "1")?.number()?))
}

/// One factor, or one for each axis. One below zero mirrors.
fn scale(fields: Fields) -> Result<Vec3> {
    let Some(node) = fields.get("scale") else { return Ok(Vec3::splat(Fx::ONE)) };
    let scale = if node.is_list() { node.vector()? } else { Vec3::splat(node.number()?) };
    if scale.abs().min_element() == Fx::ZERO {
        return Err(node.fault("a scale must not be 0 on any axis"));
    }
    Ok(scale)
}

fn scaled(mut points: Vec<Vec3>, scale: Vec3) -> Vec<Vec3> {
    points.iter_mut().for_each(|point| *point = point.scale(scale));
    points
}

fn scaled_mesh(
    vertices: Vec<Vec3>,
    mut triangles: Vec<[u32; 3]>,
    scale: Vec3,
    materials: Materials,
) -> Result<Shape, ShapeError> {
    // A mirror would turn every face inward.
    if scale.to_array().iter().filter(|&&factor| factor < Fx::ZERO).count() % 2 == 1 {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Shape::mesh_with_materials(scaled(vertices, scale), triangles, materials)
}

fn triangle(node: Node) -> Result<[u32; 3]> {
    const WANTED: &str = "three indices of `vertices` for each triangle";
    let mut items = node.items(WANTED)?;
    match [items.next(), items.next(), items.next(), items.next()] {
        [Some(a), Some(b), Some(c), None] => Ok([a.integer()?, b.integer()?, c.integer()?]),
        _ => Err(node.mismatch(WANTED)),
    }
}

/// With how many a row has.
fn listed_heights(node: Node) -> Result<(Vec<Fx>, u32)> {
    const ROWS: &str = "a list of rows, each a list of numbers";
    let rows = node.items(ROWS)?.len();
    let columns = node.items(ROWS)?.next().map_or(Ok(0), |row| row.items(ROWS).map(|row| row.len()))?;
    at_most(node, rows.saturating_mul(columns), Heightfield::MAX_HEIGHTS)?;
    let mut heights = Vec::new();
    for row in node.items(ROWS)? {
        let items = row.items(ROWS)?;
        if items.len() != columns {
            return Err(row.fault(format!("this row has {} heights, but the first has {columns}", items.len())));
        }
        for item in items {
            heights.push(item.number()?);
        }
    }
    Ok((heights, columns as u32))
}

/// Reads each item of a list. One that is too long is refused unread.
fn list<'a, T>(node: Node<'a>, wanted: &str, limit: u32, read: impl FnMut(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
    let items = node.items(wanted)?;
    at_most(node, items.len(), limit)?;
    items.map(read).collect()
}

fn at_most(node: Node, count: usize, limit: u32) -> Result<()> {
    if count > limit as usize {
        return Err(node.fault(format!("a shape may have at most {limit} {}, and this one has {count}", node.key)));
    }
    Ok(())
}

fn placed(node: Node, built: Result<Shape, ShapeError>) -> Result<Shape> {
    built.map_err(|error| node.fault(error.to_string()))
}
