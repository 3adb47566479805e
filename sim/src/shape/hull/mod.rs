//! Convex hulls of points.

mod extremes;
mod merge;
mod wrap;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::check::{at_most, within_range};
use super::exact::Area;
use super::moments::{Lump, Solid, Spread, combine};
use super::shared::{Digest, known_by_digest};
use super::{Geometry, Shape, ShapeError};
use crate::math::{Aabb, Fx, Vec3};
use merge::Polygon;
use wrap::Facet;

/// The corners and faces of a [`Shape::hull`].
#[derive(Clone)]
pub struct Hull(Arc<Data>);
known_by_digest!(Hull);

struct Data {
    digest: Digest,
    /// The points that it was read from, if they are not its corners.
    stored: Option<Vec<Vec3>>,
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
    /// By face.
    loops: Lists<u32>,
    edges: Vec<HullEdge>,
    /// By vertex.
    spokes: Lists<Spoke>,
    leaders: Option<extremes::Leaders>,
    solid: Solid,
}

/// The plane of the points `p` with `normal · p = offset`. The normal is of unit length and points out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub normal: Vec3,
    pub offset: Fx,
}

/// The loop of `faces[0]` runs from `vertices[0]` to `vertices[1]`, and that of `faces[1]` runs back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HullEdge {
    pub vertices: [u32; 2],
    pub faces: [u32; 2],
}

/// An edge, as seen from one of its ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spoke {
    /// The vertex at its other end, and the unit vector toward that, in Q30.
    pub to: u32,
    pub direction: [i32; 3],
    pub faces: [u32; 2],
}

/// Short lists, end to end, so that reading one misses the cache once.
struct Lists<T> {
    /// With one more for the end.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    fn of(lists: impl IntoIterator<Item = Vec<T>>) -> Self {
        let mut all = Self { starts: alloc::vec![0], items: Vec::new() };
        for list in lists {
            all.items.extend(list);
            all.starts.push(all.items.len() as u32);
        }
        all
    }

    #[inline]
    fn get(&self, at: usize) -> &[T] {
        &self.items[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

impl Shape {
    /// The least convex solid around `points`, which may repeat, lie inside it and come in any order.
    ///
    /// ```
    /// use lockjoint_sim::{Shape, ShapeError, Vec3};
    ///
    /// assert!(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).is_ok());
    /// assert_eq!(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y]), Err(ShapeError::NoVolume));
    /// ```
    ///
    /// # Errors
    ///
    /// The points lie in one plane, there are more than 65,536, or the hull is over 20 km long or reaches further than
    /// that from the origin.
    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        at_most(points.len(), Hull::MAX_POINTS, "points")?;
        let mut points = points.to_vec();
        points.sort_unstable_by_key(|point| point.to_array());
        points.dedup();
        if points.len() < 4 {
            return Err(ShapeError::NoVolume);
        }
        within_range(&Aabb::of(points.iter().copied()))?;
        // The last round sees only the corners, so a hull that is built again from them is the same.
        loop {
            let facets = wrap::wrap(&points).ok_or(ShapeError::NoVolume)?;
            let polygons = merge::merge(&points, &facets).ok_or(ShapeError::NoVolume)?;
            let mut faces_at = alloc::vec![0_u32; points.len()];
            polygons.iter().flat_map(|polygon| &polygon.corners).for_each(|&corner| faces_at[corner as usize] += 1);
            if faces_at.iter().all(|&faces| faces >= 3) {
                return Ok(Self(Geometry::Hull(Hull::new(points, &facets, polygons))));
            }
            points = points.into_iter().zip(faces_at).filter(|&(_, faces)| faces >= 3).map(|(at, _)| at).collect();
        }
    }

    /// The hull of points that were stored as one's corners. Another release may have chosen other corners than this one
    /// would, so the hull keeps the points, and with them the digest by which its file names it.
    pub(super) fn stored_hull(points: Vec<Vec3>) -> Result<Self, ShapeError> {
        let mut shape = Self::hull(&points)?;
        if let Geometry::Hull(Hull(data)) = &mut shape.0
            && let Some(data) = Arc::get_mut(data).filter(|data| data.vertices != points)
        {
            (data.digest, data.stored) = (Digest::of("hull", &points), Some(points));
        }
        Ok(shape)
    }
}

impl Hull {
    /// The most points that a hull may be built from.
    pub(crate) const MAX_POINTS: u32 = 65_536;

    fn new(vertices: Vec<Vec3>, facets: &[Facet], polygons: Vec<Polygon>) -> Self {
        let (mut faces, mut edges, mut open) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (face, Polygon { normal, corners }) in (0..).zip(&polygons) {
            let offset = corners.iter().map(|&corner| normal.dot(vertices[corner as usize])).fold(Fx::MIN, Fx::max);
            faces.push(Face { normal: *normal, offset });
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                match open.remove(&(to, from)) {
                    Some(other) => edges.push(HullEdge { vertices: [to, from], faces: [other, face] }),
                    None => _ = open.insert((from, to), face),
                }
            }
        }
        let (digest, solid) = (Digest::of("hull", &vertices), solid(&vertices, facets, &faces));
        let loops = Lists::of(polygons.into_iter().map(|polygon| polygon.corners));
        let (mut spokes, leaders) = (alloc::vec![Vec::new(); vertices.len()], extremes::leaders(&vertices));
        for &HullEdge { vertices: [one, other], faces } in &edges {
            for (from, to) in [(one, other), (other, one)] {
                let along = (vertices[to as usize] - vertices[from as usize]).normalize().unwrap_or_default();
                let direction = along.to_array().map(|part| (part.to_bits() / 4) as i32);
                spokes[from as usize].push(Spoke { to, direction, faces });
            }
        }
        let spokes = Lists::of(spokes);
        Self(Arc::new(Data { digest, stored: None, vertices, faces, loops, edges, spokes, leaders, solid }))
    }

    /// The corners, in order of x, then y, then z.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    pub(super) fn stored_points(&self) -> &[Vec3] {
        self.0.stored.as_deref().unwrap_or(self.vertices())
    }

    /// Each face as indices of [`Hull::vertices`], counter-clockwise from outside.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.faces().len()).map(|face| self.face_loop(face))
    }

    #[inline]
    pub(crate) fn faces(&self) -> &[Face] {
        &self.0.faces
    }

    #[inline]
    pub(crate) fn face_loop(&self, face: usize) -> &[u32] {
        self.0.loops.get(face)
    }

    #[inline]
    pub(crate) fn edges(&self) -> &[HullEdge] {
        &self.0.edges
    }

    #[inline]
    pub(crate) fn spokes(&self, vertex: u32) -> &[Spoke] {
        self.0.spokes.get(vertex as usize)
    }

    /// A point well inside.
    #[inline]
    pub(crate) fn centre(&self) -> Vec3 {
        self.0.solid.core.0
    }

    /// How far the nearest face is from [`Hull::centre`].
    #[inline]
    pub(crate) fn half_thickness(&self) -> Fx {
        self.0.solid.core.1
    }

    /// How far the farthest vertex is from [`Hull::centre`].
    #[inline]
    pub(crate) fn reach(&self) -> Fx {
        self.0.solid.reach
    }

    pub(super) fn solid(&self) -> &Solid {
        &self.0.solid
    }
}

fn solid(vertices: &[Vec3], facets: &[Facet], faces: &[Face]) -> Solid {
    let (apex, bounds) = (vertices[0], Aabb::of(vertices.iter().copied()));
    let lump = |facet: &Facet| {
        let [a, b, c] = facet.corners.map(|corner| vertices[corner as usize]);
        let centre = (apex + a + b + c) / 4;
        let spread = Spread::of_tetrahedron([apex, a, b, c].map(|corner| corner - centre));
        Lump { volume: Area::of([a, b, c]).height(a - apex).0 / (6 << 8), centre, spread }
    };
    let (volume, frame, gyration) = combine(&facets.iter().map(lump).collect::<Vec<_>>(), &bounds);
    let reach = vertices.iter().map(|&vertex| (vertex - frame.position).length()).fold(Fx::EPSILON, Fx::max);
    let thickness = Aabb::of(vertices.iter().map(|&vertex| frame.untransform(vertex))).size().min_element();
    let inside = faces.iter().map(|face| face.offset - face.normal.dot(frame.position)).fold(Fx::MAX, Fx::min);
    Solid { volume, frame, gyration, reach, bounds, thickness, core: (frame.position, inside.max(Fx::ZERO)) }
}
