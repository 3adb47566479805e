//! Shapes in floats, and how they become the simulation's.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use bevy::math::{DAffine3, DMat3, DVec3};
use bevy::prelude::*;
use lockjoint_sim::{Fx, Pose, Shape};

use super::placement::{Placement, TOLERANCE};
use crate::convert::ToFixed;

/// A stretched round shape becomes a hull, with this many corners around it.
const SIDES: u32 = 16;

/// The shape that an entity collides with. The scale of its `Transform` applies. Clones share their data.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Collider(Arc<Form>);

#[derive(Debug)]
enum Form {
    Cuboid(Vec3),
    /// A sphere, or a capsule with this much length between its caps.
    Round {
        radius: f32,
        length: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Hull(Vec<Vec3>),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
    Heightfield(Vec<Vec<f32>>, Vec3),
    Compound(Vec<(Transform, Collider)>),
    Exact(Shape),
}

impl Collider {
    /// A box with these full lengths.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Self(Form::Cuboid(Vec3::new(x_length, y_length, z_length)).into())
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A capsule along Y. As in Bevy's `Capsule3d`, `length` leaves out its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self(Form::Round { radius, length }.into())
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self(Form::Cylinder { radius, height }.into())
    }

    /// The least convex solid around the points.
    pub fn convex_hull(points: Vec<Vec3>) -> Self {
        Self(Form::Hull(points).into())
    }

    /// A one-sided surface, for a static or kinematic body. Triangles are counter-clockwise from the front.
    pub fn trimesh(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Self {
        Self(Form::Mesh(vertices, indices).into())
    }

    /// Terrain that is `scale.x` by `scale.z` and centred. `heights[x][z]` is multiplied by `scale.y`.
    pub fn heightfield(heights: Vec<Vec<f32>>, scale: Vec3) -> Self {
        Self(Form::Heightfield(heights, scale).into())
    }

    /// Solids that move as one, each with its position and rotation.
    pub fn compound(parts: Vec<(Vec3, Quat, Self)>) -> Self {
        let place = |(at, turn, part)| (Transform::from_translation(at).with_rotation(turn), part);
        Self(Form::Compound(parts.into_iter().map(place).collect()).into())
    }

    /// Its kind and its size or count of parts, which put most colliders in an order.
    pub(super) fn outline(&self) -> (u8, Vec3) {
        let count = |count: usize| Vec3::splat(count as f32);
        match *self.0 {
            Form::Cuboid(size) => (0, size),
            Form::Round { radius, length } => (1, Vec3::new(radius, length, 0.0)),
            Form::Cylinder { radius, height } => (2, Vec3::new(radius, height, 0.0)),
            Form::Hull(ref points) => (3, count(points.len())),
            Form::Mesh(_, ref triangles) => (4, count(triangles.len())),
            Form::Heightfield(_, size) => (5, size),
            Form::Compound(ref parts) => (6, count(parts.len())),
            Form::Exact(_) => (7, Vec3::ZERO),
        }
    }
}

/// It cannot be scaled.
impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self(Form::Exact(shape).into())
    }
}

impl From<Cuboid> for Collider {
    fn from(cuboid: Cuboid) -> Self {
        Self(Form::Cuboid(cuboid.size()).into())
    }
}

impl From<Sphere> for Collider {
    fn from(sphere: Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<Capsule3d> for Collider {
    fn from(capsule: Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<Cylinder> for Collider {
    fn from(cylinder: Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

/// Builds shapes, and builds only one for all the clones of a collider that are scaled alike.
#[derive(Default)]
pub(super) struct Shapes(HashMap<(*const Form, [i64; 9]), Shape>);

impl Shapes {
    /// The solids or surfaces of a collider that is placed so within its body.
    pub fn parts(&mut self, collider: &Collider, placement: &Placement) -> Result<Vec<(Shape, Pose)>, String> {
        if let Form::Compound(parts) = &*collider.0 {
            let parts = parts.iter().map(|(local, part)| self.parts(part, &placement.then(local).check()?));
            return Ok(parts.collect::<Result<Vec<_>, _>>()?.concat());
        }
        let stretch = placement.stretch();
        let key = (Arc::as_ptr(&collider.0), stretch.to_cols_array().map(|part| (part * 1e9).round() as i64));
        let shape = self.0.get(&key).map_or_else(|| build(&collider.0, stretch), |shape| Ok(shape.clone()))?;
        self.0.insert(key, shape.clone());
        Ok(vec![(shape, placement.pose())])
    }
}

fn build(form: &Form, stretch: DMat3) -> Result<Shape, String> {
    let signed = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    let (scale, slack) = (signed.abs(), TOLERANCE * signed.abs().max_element());
    let is_square = stretch.abs_diff_eq(DMat3::from_diagonal(signed), slack);
    let is_round = is_square && (scale.x - scale.z).abs() <= slack;
    let length = |length: f32, scale: f64| finite(DVec3::splat(f64::from(length) * scale)).map(|it| it.x);
    let affine = DAffine3::from_mat3(stretch);
    let placed = |points: &mut dyn Iterator<Item = DVec3>| -> Result<Vec<_>, String> {
        points.map(|point| finite(affine.transform_point3(point))).collect()
    };
    let hull = |points: &mut dyn Iterator<Item = DVec3>| Shape::hull(&placed(points)?).map_err(|why| why.to_string());
    match *form {
        Form::Cuboid(size) if is_square => Ok(Shape::cuboid(finite(size.as_dvec3() * scale)?)),
        Form::Cuboid(size) => {
            let side = |corner: u32| DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
            hull(&mut (0..8).map(|corner| side(corner) * size.as_dvec3()))
        }
        Form::Round { radius, length: between } if is_round && (scale.x - scale.y).abs() <= slack => {
            let (radius, between) = (length(radius, scale.x)?, length(between, scale.y)?);
            Ok(if between == Fx::ZERO { Shape::sphere(radius) } else { Shape::capsule(radius, between + radius * 2) })
        }
        Form::Round { radius, length } => hull(&mut (0..=SIDES / 4).flat_map(|step| {
            let (sin, cos) = (2.0 * PI * f64::from(step) / f64::from(SIDES)).sin_cos();
            rings(f64::from(radius) * cos, f64::from(length) / 2.0 + f64::from(radius) * sin)
        })),
        Form::Cylinder { radius, height } if is_round => {
            Ok(Shape::cylinder(length(radius, scale.x)?, length(height, scale.y)?))
        }
        Form::Cylinder { radius, height } => hull(&mut rings(radius.into(), f64::from(height) / 2.0)),
        Form::Hull(ref points) => hull(&mut points.iter().map(|it| it.as_dvec3())),
        Form::Mesh(ref vertices, ref triangles) => {
            let wound = |&[a, b, c]: &[u32; 3]| if stretch.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
            let vertices = placed(&mut vertices.iter().map(|it| it.as_dvec3()))?;
            Shape::mesh(vertices, Vec::from_iter(triangles.iter().map(wound))).map_err(|why| why.to_string())
        }
        Form::Heightfield(ref heights, size) if is_square && signed == scale => {
            heightfield(heights, size.as_dvec3() * scale)
        }
        Form::Heightfield(..) => Err("a heightfield cannot be sheared or mirrored".into()),
        Form::Exact(ref shape) if stretch.abs_diff_eq(DMat3::IDENTITY, TOLERANCE) => Ok(shape.clone()),
        Form::Exact(_) => Err("a collider that was made from a `Shape` cannot be scaled".into()),
        Form::Compound(_) => unreachable!("a compound is taken apart first"),
    }
}

/// Two circles about Y, at `height` above and below the origin.
fn rings(radius: f64, height: f64) -> impl Iterator<Item = DVec3> {
    (0..SIDES).flat_map(move |side| {
        let (sin, cos) = (TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
        [height, -height].map(|y| DVec3::new(radius * cos, y, radius * sin))
    })
}

fn heightfield(heights: &[Vec<f32>], size: DVec3) -> Result<Shape, String> {
    let rows = heights.first().map_or(0, Vec::len);
    if heights.iter().any(|column| column.len() != rows) {
        return Err("the rows of its heightfield differ in length".into());
    }
    let by_row = (0..rows).flat_map(|z| heights.iter().map(move |column| f64::from(column[z]) * size.y));
    let by_row = by_row.map(|height| Ok(finite(DVec3::splat(height))?.y)).collect::<Result<Vec<_>, String>>()?;
    let size = finite(size)?;
    Shape::heightfield(by_row, heights.len() as u32, [size.x, size.z]).map_err(|why| why.to_string())
}

fn finite(value: DVec3) -> Result<lockjoint_sim::Vec3, String> {
    value.is_finite().then(|| value.to_fixed()).ok_or_else(|| "its collider has a number that is not finite".into())
}
