//! What each triangle, cell or part of a shape is made of.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::check::at_most;
use super::{Geometry, Shape, ShapeError};
use crate::error::Error;
use crate::math::Fx;
use crate::table::{Range, Typed, record};

record! {
    /// What some pieces of a shape are made of. Whatever it leaves out is their object's.
    pub struct Material as MaterialField {
        /// For the game: to choose a footstep's sound, or a tyre's mark.
        Name name: Option<String> = None, "", Range::NAME;
        /// In place of the object's friction.
        Friction friction: Option<Fx> = None, "", Range::COEFFICIENT, friction(Fx);
        /// In place of the object's restitution.
        Restitution restitution: Option<Fx> = None, "", Range::SHARE, restitution(Fx);
        /// In place of the object's density. Only a compound's part has any use for it.
        Density density: Option<Fx> = None, "kg/m³", Range::POSITIVE, density(Fx);
    }
}

impl Material {
    /// One that has only a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// With what it leaves out taken from `other`.
    pub(super) fn or(&self, other: &Self) -> Self {
        Self {
            name: self.name.clone().or_else(|| other.name.clone()),
            friction: self.friction.or(other.friction),
            restitution: self.restitution.or(other.restitution),
            density: self.density.or(other.density),
        }
    }
}

/// A list of materials, and which of them each triangle, cell or part has. The default is none at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Materials {
    list: Vec<Material>,
    indices: Vec<u16>,
    /// By material: the first that a contact cannot tell from it.
    #[serde(skip)]
    alike: Vec<u16>,
}

impl Materials {
    /// The index of a cell or triangle that is not there: a cave's mouth in a heightfield.
    pub const HOLE: u16 = u16::MAX;
    pub(crate) const MAX: u32 = 4096;

    /// `indices` has a place in `list`, or [`Self::HOLE`], for each triangle of a mesh or each cell of a heightfield.
    pub fn new(list: impl Into<Vec<Material>>, indices: impl Into<Vec<u16>>) -> Self {
        Self { list: list.into(), indices: indices.into(), alike: Vec::new() }
    }

    /// The materials.
    pub fn list(&self) -> &[Material] {
        &self.list
    }

    /// The index for each triangle, cell or part. A mesh keeps only those of the triangles that it keeps.
    pub fn indices(&self) -> &[u16] {
        &self.indices
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.indices.is_empty()
    }

    /// For a compound's parts, of which there are at most [`Self::MAX`].
    pub(super) fn of_each(materials: Vec<Material>) -> Self {
        if materials.iter().all(|material| *material == Material::default()) {
            return Self::default();
        }
        Self::new(materials, Vec::new()).numbered()
    }

    fn numbered(self) -> Self {
        Self { indices: (0..self.list.len() as u16).collect(), ..self }
    }

    /// Checks them for a shape with so many triangles, cells or parts.
    pub(super) fn checked(mut self, pieces: usize) -> Result<Self, ShapeError> {
        if self.is_empty() {
            return Ok(self);
        }
        at_most(self.list.len(), Self::MAX, "materials")?;
        if self.indices.len() != pieces {
            return Err(ShapeError::MaterialCount { given: self.indices.len() as u32, needed: pieces as u32 });
        }
        let is_unknown = |&&index: &&u16| index != Self::HOLE && usize::from(index) >= self.list.len();
        if let Some(&index) = self.indices.iter().find(is_unknown) {
            return Err(ShapeError::NoSuchMaterial(index));
        }
        let mut first = BTreeMap::new();
        self.alike.clear();
        for (material, index) in self.list.iter().zip(0..) {
            if let Err(Error::Invalid { property, rule }) = material.check("material", &Range::ANY) {
                return Err(ShapeError::Material { property, rule });
            }
            self.alike.push(*first.entry((material.friction, material.restitution)).or_insert(index));
        }
        Ok(self)
    }

    pub(super) fn retain(&mut self, mut kept: impl Iterator<Item = bool>) {
        self.indices.retain(|_| kept.next().unwrap_or(false));
    }

    #[inline]
    pub(super) fn is_hole(&self, at: usize) -> bool {
        self.indices.get(at) == Some(&Self::HOLE)
    }
}

impl Shape {
    /// The materials of a mesh, heightfield or compound that has any.
    #[inline]
    pub fn materials(&self) -> Option<&Materials> {
        let materials = match &self.0 {
            Geometry::Compound(compound) => compound.materials(),
            Geometry::Mesh(mesh) => mesh.materials(),
            Geometry::Heightfield(field) => field.materials(),
            _ => return None,
        };
        (!materials.is_empty()).then_some(materials)
    }

    /// What a piece is made of. It counts as [`Hit::piece`](crate::Hit::piece) does.
    pub fn material(&self, piece: u32) -> Option<&Material> {
        let materials = self.materials()?;
        materials.list.get(usize::from(*materials.indices.get(self.cell_of(piece))?))
    }

    /// A heightfield's cell has two triangles.
    #[inline]
    fn cell_of(&self, piece: u32) -> usize {
        (piece >> u32::from(self.is_heightfield())) as usize
    }

    /// How a piece rubs and bounces: the index of the first material that does so in the same way, or 0 if there are none.
    #[inline]
    pub(crate) fn finish(&self, piece: u32) -> u16 {
        let of = |it: &Materials| it.alike.get(usize::from(it.indices[self.cell_of(piece)])).copied();
        self.materials().and_then(of).unwrap_or(0)
    }
}
