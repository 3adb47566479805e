//! Triangle meshes, and which triangles meet at each edge.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::check::{at_most, within_range};
use super::exact::Area;
use super::shared::{Digest, known_by_digest};
use super::tree::Tree;
use super::{Geometry, Materials, Shape, ShapeError, Triangle};
use crate::fx;
use crate::math::fine::each;
use crate::math::{Aabb, Fx, Vec3};

/// No triangle lies across the edge.
const OPEN: u32 = u32::MAX;
/// Marks a neighbour that is wound the other way.
const FLIPPED: u32 = 1 << 31;
/// Of the triangles on one edge, only so many are considered as neighbours.
const CROWD: usize = 16;

/// The triangles of a [`Shape::mesh`].
#[derive(Clone)]
pub struct Mesh(Arc<Data>);
known_by_digest!(Mesh);

struct Data {
    digest: Digest,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    neighbours: Vec<[u32; 3]>,
    tree: Tree,
    bounds: Aabb,
    materials: Materials,
}

impl Shape {
    /// A surface for a static or kinematic body. Each triangle is three indices of `vertices`, counter-clockwise
    /// from outside.
    ///
    /// Triangles with no area are dropped. Vertices at one position count as one, so bodies slide over the seam.
    ///
    /// # Errors
    ///
    /// An index is out of range, no triangle has area, there are more than 2,000,000 triangles or 6,000,000 vertices,
    /// or the mesh is over 20 km long or reaches further than that from the origin.
    pub fn mesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Result<Self, ShapeError> {
        Self::mesh_with_materials(vertices, triangles, Materials::default())
    }

    /// A [`Self::mesh`] with a material for each triangle.
    ///
    /// # Errors
    ///
    /// As for a mesh, or the materials do not fit it.
    pub fn mesh_with_materials(
        vertices: impl Into<Vec<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
        materials: Materials,
    ) -> Result<Self, ShapeError> {
        let (vertices, mut triangles): (Vec<Vec3>, Vec<[u32; 3]>) = (vertices.into(), triangles.into());
        at_most(vertices.len(), Mesh::MAX_VERTICES, "vertices")?;
        at_most(triangles.len(), Mesh::MAX_TRIANGLES, "triangles")?;
        for (triangle, indices) in (0..).zip(&triangles) {
            if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
                return Err(ShapeError::IndexOutOfRange { triangle, index, vertices: vertices.len() as u32 });
            }
        }
        if triangles.is_empty() {
            return Err(ShapeError::NoTriangles);
        }
        let corners = |indices: &[u32; 3]| indices.map(|index| vertices[index as usize]);
        let bounds = Aabb::of(triangles.iter().flat_map(corners));
        within_range(&bounds)?;
        let mut materials = materials.checked(triangles.len())?;
        let is_kept = |(at, indices)| !materials.is_hole(at) && Area::of(corners(indices)).magnitude() != 0;
        let kept: Vec<bool> = triangles.iter().enumerate().map(is_kept).collect();
        materials.retain(kept.iter().copied());
        let mut kept = kept.into_iter();
        triangles.retain(|_| kept.next() == Some(true));
        if triangles.is_empty() {
            return Err(ShapeError::NoTriangles);
        }
        let normals: Vec<Vec3> = triangles.iter().map(|indices| Area::of(corners(indices)).normal()).collect();
        Ok(Self(Geometry::Mesh(Mesh(Arc::new(Data {
            digest: Digest::of("mesh", &(&vertices, &triangles)).with(&materials),
            neighbours: neighbours(&vertices, &triangles, &normals),
            tree: Tree::new(triangles.iter().map(|indices| Aabb::of(corners(indices)))),
            bounds: Aabb::of(triangles.iter().flat_map(corners)),
            vertices,
            triangles,
            normals,
            materials,
        })))))
    }
}

impl Mesh {
    /// The most triangles that a mesh may have.
    pub(crate) const MAX_TRIANGLES: u32 = 2_000_000;
    /// The most vertices that a mesh may have.
    pub(crate) const MAX_VERTICES: u32 = 3 * Self::MAX_TRIANGLES;

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The triangles that have area, in the order given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    #[inline(always)]
    pub(super) fn corners(&self, index: u32) -> [Vec3; 3] {
        let corners = &self.0.triangles[index as usize];
        each!(|at| self.0.vertices[corners[at] as usize])
    }

    #[inline]
    pub(super) fn triangle(&self, index: u32) -> Triangle {
        let (normals, others) = (&self.0.normals, &self.0.neighbours[index as usize]);
        let beyond = each!(|at| (others[at] != OPEN).then(|| facing(normals, others[at])));
        Triangle { corners: self.corners(index), normal: normals[index as usize], beyond }
    }

    #[inline]
    pub(super) fn materials(&self) -> &Materials {
        &self.0.materials
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.0.tree
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.0.bounds
    }
}

#[inline]
fn facing(normals: &[Vec3], neighbour: u32) -> Vec3 {
    let normal = normals[(neighbour & !FLIPPED) as usize];
    if neighbour & FLIPPED == 0 { normal } else { -normal }
}

/// For each vertex, the first one at its position.
fn weld(vertices: &[Vec3]) -> Vec<u32> {
    let mut order: Vec<([Fx; 3], u32)> = vertices.iter().map(|vertex| vertex.to_array()).zip(0..).collect();
    order.sort_unstable();
    let mut first = alloc::vec![0; vertices.len()];
    for same in order.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, vertex)| first[vertex as usize] = same[0].1);
    }
    first
}

/// The triangle across each edge. Where several meet, it is the first that one reaches by turning about the edge
/// through the space in front. One that is wound the other way counts only if there is no other.
fn neighbours(vertices: &[Vec3], triangles: &[[u32; 3]], normals: &[Vec3]) -> Vec<[u32; 3]> {
    let welded = weld(vertices);
    // Edge `3 t + i` runs from corner `i` of triangle `t` to the next.
    let ends = |edge: u32| [edge, edge + 1].map(|end| welded[triangles[edge as usize / 3][end as usize % 3] as usize]);
    let keyed = |edge: u32| {
        let [a, b] = ends(edge);
        (u64::from(a.min(b)) << 32 | u64::from(a.max(b)), edge)
    };
    let mut edges: Vec<(u64, u32)> = (0..3 * triangles.len() as u32).map(keyed).collect();
    edges.sort_unstable();
    let mut neighbours = alloc::vec![[OPEN; 3]; triangles.len()];
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        for &(_, edge) in shared {
            let ([from, to], normal) = (ends(edge), normals[edge as usize / 3]);
            let others = shared.iter().take(CROWD).filter(|other| other.1 != edge);
            let others = others.map(|&(_, other)| (other / 3) | if ends(other)[0] == from { FLIPPED } else { 0 });
            // The back of a two-sided triangle, or a copy of it, is no neighbour.
            let others = others.filter(|&other| normal.dot(facing(normals, other)) > fx!(-0.999999));
            let rank = |&other: &u32| {
                let along = (vertices[to as usize] - vertices[from as usize]).normalize().unwrap_or(Vec3::X);
                let beyond = facing(normals, other);
                let bend = Fx::ONE - normal.dot(beyond);
                (other & FLIPPED, if normal.cross(beyond).dot(along) < Fx::ZERO { -bend } else { bend })
            };
            let chosen = if shared.len() <= 2 { others.min() } else { others.min_by_key(rank) };
            neighbours[edge as usize / 3][edge as usize % 3] = chosen.unwrap_or(OPEN);
        }
    }
    neighbours
}
