//! Convex parts that move as one body.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::check::{at_most, within_range};
use super::moments::{Lump, Solid, Spread, combine};
use super::shared::{Digest, known_by_digest};
use super::tree::Tree;
use super::{Geometry, Material, Materials, Shape, ShapeError};
use crate::math::{Aabb, Fx, Mat3, Pose, Quat, Vec3};

/// The parts of a [`Shape::compound`].
#[derive(Clone)]
pub struct Compound(Arc<Data>);
known_by_digest!(Compound);

struct Data {
    digest: Digest,
    parts: Vec<(Shape, Pose)>,
    tree: Tree,
    solid: Solid,
    materials: Materials,
}

impl Shape {
    /// Boxes, spheres, capsules, cylinders and hulls of one density, each at a pose in the object's frame.
    ///
    /// A compound among them gives its own parts. Where parts overlap, each counts toward the mass.
    ///
    /// # Errors
    ///
    /// There are no parts or more than 4,096, a part is a mesh or heightfield or is not a valid shape, a rotation is
    /// all zeros, or the whole is over 20 km long or reaches further than that from the origin.
    pub fn compound(parts: impl IntoIterator<Item = (Shape, Pose)>) -> Result<Self, ShapeError> {
        Self::compound_with_materials(parts.into_iter().map(|(shape, pose)| (shape, pose, Material::default())))
    }

    /// A [`Self::compound`] whose parts each have a material, with a density of their own if they need one.
    ///
    /// # Errors
    ///
    /// As for a compound, or a material's value is out of range.
    pub fn compound_with_materials(
        parts: impl IntoIterator<Item = (Shape, Pose, Material)>,
    ) -> Result<Self, ShapeError> {
        let (mut flat, mut materials) = (Vec::new(), Vec::new());
        for (shape, pose, material) in parts {
            let pose = settled(pose)?;
            if let Geometry::Compound(inner) = &shape.0 {
                for ((part, within), index) in inner.parts().iter().zip(0..) {
                    let both = Pose::new(pose.transform(within.position), pose.rotation * within.rotation);
                    flat.push((part.clone(), settled(both)?));
                    materials.push(shape.material(index).unwrap_or(&material).or(&material));
                }
            } else {
                shape.as_convex().ok_or(ShapeError::PartNotConvex)?;
                shape.check(false)?;
                flat.push((shape, pose));
                materials.push(material);
            }
            at_most(flat.len(), Compound::MAX_PARTS, "parts")?;
        }
        let boxes = part_bounds(&flat, Quat::IDENTITY);
        let bounds = boxes.iter().copied().reduce(|a, b| a.union(&b)).ok_or(ShapeError::NoParts)?;
        within_range(&bounds)?;
        let keys: Vec<_> = flat.iter().map(|(part, pose)| (part.key(), pose)).collect();
        let materials = Materials::of_each(materials).checked(flat.len())?;
        let digest = Digest::of("compound", &keys).with(&materials);
        let data =
            Data { digest, tree: Tree::new(boxes), solid: solid(&flat, bounds, |_| None), parts: flat, materials };
        Ok(Self(Geometry::Compound(Compound(Arc::new(data)))))
    }
}

fn settled(pose: Pose) -> Result<Pose, ShapeError> {
    let rotation = if pose.rotation.is_unit() { Some(pose.rotation) } else { pose.rotation.normalize() };
    Ok(Pose::new(pose.position, rotation.ok_or(ShapeError::PartRotation)?))
}

/// The box around each part, along the axes that `frame` turns to.
fn part_bounds(parts: &[(Shape, Pose)], frame: Quat) -> Vec<Aabb> {
    let around = |(part, pose): &(Shape, Pose)| {
        let seen = pose.relative_to(&Pose::new(Vec3::ZERO, frame));
        part.tight_bounds(&Mat3::from_quat(seen.rotation)).moved(seen.position)
    };
    parts.iter().map(around).collect()
}

/// With `density` for every part, its volume is in proportion to its mass.
fn solid(parts: &[(Shape, Pose)], bounds: Aabb, density: impl Fn(usize) -> Option<Fx>) -> Solid {
    let lump = |(at, (part, pose)): (usize, &(Shape, Pose))| {
        let frame = part.mass_frame().unwrap_or(Pose::IDENTITY);
        let spread = Spread::of_gyration(part.gyration(), pose.rotation * frame.rotation);
        let volume = density(at).map_or_else(|| part.volume(), |density| part.weigh(density));
        Lump { volume, centre: pose.transform(frame.position), spread }
    };
    let lumps: Vec<Lump> = parts.iter().enumerate().map(lump).collect();
    let (volume, frame, gyration) = combine(&lumps, &bounds);
    let (mut reach, mut core) = (Fx::EPSILON, (frame.position, Fx::ZERO));
    for ((part, pose), lump) in parts.iter().zip(&lumps) {
        reach = reach.max((lump.centre - frame.position).length() + part.reach());
        let (centre, radius) = part.core();
        if radius > core.1 {
            core = (pose.transform(centre), radius);
        }
    }
    let principal = part_bounds(parts, frame.rotation).iter().fold(Aabb::of([]), |all, part| all.union(part));
    Solid { volume, frame, gyration, reach, bounds, thickness: principal.size().min_element(), core }
}

impl Compound {
    /// The most parts that a compound may have.
    pub(crate) const MAX_PARTS: u32 = 4096;

    /// Each convex part, with its pose in the object's frame.
    pub fn parts(&self) -> &[(Shape, Pose)] {
        &self.0.parts
    }

    #[inline]
    pub(super) fn materials(&self) -> &Materials {
        &self.0.materials
    }

    /// If any part has a density of its own: the solid when the rest have `density`. Its volume is its mass, with 32 fraction
    /// bits.
    pub(super) fn weighted(&self, density: Fx) -> Option<Solid> {
        let Data { parts, solid: even, materials, .. } = &*self.0;
        let is_uneven = materials.list().iter().any(|material| material.density.is_some());
        is_uneven.then(|| solid(parts, even.bounds, |at| materials.list()[at].density.or(Some(density))))
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.0.tree
    }

    pub(super) fn solid(&self) -> &Solid {
        &self.0.solid
    }
}
