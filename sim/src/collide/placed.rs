//! A convex piece in the frame of a pair, known by how far it reaches in each direction.
//!
//! A sphere or a capsule is a point or a segment, its core, grown by a radius. Any other piece is its own core.

use super::axis::signed;
use crate::math::{Aabb, Fx, Mat3, Vec3};
use crate::shape::{Convex, Hull, Triangle};

/// Up to this many vertices, trying them all is quicker than climbing along edges.
const FEW_VERTICES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub convex: Convex<'a>,
    pub origin: Vec3,
    /// `None` if the piece is in its own frame.
    pub axes: Option<&'a Mat3>,
}

impl<'a> Placed<'a> {
    #[inline]
    pub fn home(convex: Convex<'a>) -> Self {
        Self { convex, origin: Vec3::ZERO, axes: None }
    }

    #[inline]
    pub fn new(convex: Convex<'a>, origin: Vec3, axes: &'a Mat3) -> Self {
        Self { convex, origin, axes: Some(axes) }
    }

    /// Turns a direction from the piece's own frame to the pair's.
    #[inline]
    pub fn outward(&self, direction: Vec3) -> Vec3 {
        self.axes.map_or(direction, |axes| turned([axes.row(0), axes.row(1), axes.row(2)], direction))
    }

    /// Turns a direction from the pair's frame to the piece's own.
    #[inline]
    pub fn inward(&self, direction: Vec3) -> Vec3 {
        self.axes.map_or(direction, |axes| turned([axes.x, axes.y, axes.z], direction))
    }

    /// Takes a point from the piece's own frame to the pair's.
    #[inline]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.axes.map_or(point, |_| self.origin + self.outward(point))
    }

    /// The axis of a capsule or a cylinder.
    #[inline]
    pub fn spine(&self) -> Vec3 {
        self.axes.map_or(Vec3::Y, |axes| axes.y)
    }

    /// How far the surface is from the core.
    #[inline]
    pub fn radius(&self) -> Fx {
        match self.convex {
            Convex::Sphere { radius } | Convex::Capsule { radius, .. } => radius,
            _ => Fx::ZERO,
        }
    }

    /// A point inside.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        match self.convex {
            Convex::Hull(hull) => self.place(hull.centre()),
            Convex::Triangle(triangle) => self.place(triangle.corners.into_iter().sum::<Vec3>() / 3),
            _ => self.origin,
        }
    }

    /// Half the thickness, which tolerances follow. A triangle sets none.
    #[inline]
    pub fn half_thickness(&self) -> Fx {
        match self.convex {
            Convex::Cuboid { half } => half.min_element(),
            Convex::Sphere { radius } | Convex::Capsule { radius, .. } => radius,
            Convex::Cylinder { radius, half_height } => radius.min(half_height),
            Convex::Hull(hull) => hull.half_thickness(),
            Convex::Triangle(_) => Fx::MAX,
        }
    }

    /// How far the surface reaches from [`Placed::centre`].
    pub fn reach(&self) -> Fx {
        match self.convex {
            Convex::Cuboid { half } => half.length(),
            Convex::Sphere { radius } => radius,
            Convex::Capsule { radius, half_spine } => radius + half_spine,
            Convex::Cylinder { radius, half_height } => Vec3::new(radius, half_height, Fx::ZERO).length(),
            Convex::Hull(hull) => hull.reach(),
            Convex::Triangle(Triangle { corners: [a, b, c], .. }) => (b - a).length() + (c - a).length(),
        }
    }

    /// The point of the core that is farthest along the unit vector `direction`.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let own = || self.inward(direction);
        self.place(match &self.convex {
            Convex::Sphere { .. } => return self.origin,
            Convex::Capsule { half_spine, .. } => {
                return self.origin + self.spine() * signed(*half_spine, self.spine().dot(direction));
            }
            Convex::Cuboid { half } => {
                let own = own();
                Vec3::new(signed(half.x, own.x), signed(half.y, own.y), signed(half.z, own.z))
            }
            Convex::Cylinder { radius, half_height } => {
                let own = own();
                Vec3 { y: signed(*half_height, own.y), ..radial(own) * *radius }
            }
            Convex::Hull(hull) => hull.vertices()[farthest_vertex(hull, own()) as usize],
            Convex::Triangle(triangle) => triangle.corners[farthest(&triangle.corners, own())],
        })
    }

    /// The point of the surface that is farthest along the unit vector `direction`.
    #[inline]
    pub fn extreme(&self, direction: Vec3) -> Vec3 {
        let (point, radius) = (self.support(direction), self.radius());
        if radius == Fx::ZERO { point } else { point + direction * radius }
    }

    /// How far this is beyond `other` along the unit vector `direction`.
    #[inline]
    pub fn gap_along(&self, other: &Self, direction: Vec3) -> Fx {
        (self.support(-direction) - other.support(direction)).dot(direction) - self.radius() - other.radius()
    }

    pub fn bounds(&self) -> Aabb {
        let around = |low: Vec3, high: Vec3| Aabb { min: self.origin + low, max: self.origin + high };
        match self.convex {
            Convex::Sphere { radius } => around(Vec3::ZERO, Vec3::ZERO).grown(radius),
            Convex::Capsule { radius, half_spine } => {
                let (top, bottom) = (self.spine() * half_spine, self.spine() * -half_spine);
                around(top.min(bottom), top.max(bottom)).grown(radius)
            }
            Convex::Cuboid { half } if self.axes.is_none() => around(-half, half),
            _ => self.bounds_of_extremes(),
        }
    }

    fn bounds_of_extremes(&self) -> Aabb {
        let along = |sign: i32| {
            Vec3::new(self.extreme(Vec3::X * sign).x, self.extreme(Vec3::Y * sign).y, self.extreme(Vec3::Z * sign).z)
        };
        Aabb { min: along(-1), max: along(1) }
    }
}

/// The unit vector at right angles to Y that is nearest to `direction`.
#[inline]
pub(super) fn radial(direction: Vec3) -> Vec3 {
    Vec3 { y: Fx::ZERO, ..direction }.normalize().unwrap_or(Vec3::X)
}

/// The exact dot product, with 64 fraction bits. Neither vector may be longer than 2^30.
#[inline]
pub(super) fn dot_wide(a: Vec3, b: Vec3) -> i128 {
    a.x.mul_wide(b.x).wrapping_add(a.y.mul_wide(b.y)).wrapping_add(a.z.mul_wide(b.z))
}

/// The dot products of unit `rows` with a vector no longer than a shape, which cannot overflow.
#[inline(always)]
fn turned([x, y, z]: [Vec3; 3], v: Vec3) -> Vec3 {
    let part = |row: Vec3| Fx::from_bits((dot_wide(row, v).wrapping_add(1 << 31) >> 32) as i64);
    Vec3::new(part(x), part(y), part(z))
}

/// Which of a few `points` of a shape is farthest along the unit vector `direction`.
#[inline]
pub(super) fn farthest(points: &[Vec3], direction: Vec3) -> usize {
    // The index rides in the low bits of the height, so that there is no branch to mispredict.
    const INDEX: i64 = FEW_VERTICES as i64 - 1;
    let keys = points.iter().zip(0..).map(|(&point, index)| (dot_wide(point, direction) >> 22) as i64 & !INDEX | index);
    (keys.fold(i64::MIN, i64::max) & INDEX) as usize
}

/// Which vertex is farthest along `direction`.
pub(super) fn farthest_vertex(hull: &Hull, direction: Vec3) -> u32 {
    let vertices = hull.vertices();
    if vertices.len() <= FEW_VERTICES {
        return farthest(vertices, direction) as u32;
    }
    let height = |vertex: u32| (dot_wide(vertices[vertex as usize], direction), vertex);
    let starts = (0..vertices.len() as u32).step_by(vertices.len() / 8);
    let mut best = starts.map(height).max().unwrap_or_default();
    // Every move is upward, so no vertex is visited twice.
    loop {
        match neighbours(hull, best.1).map(|(_, vertex)| height(vertex)).max() {
            Some(next) if next.0 > best.0 => best = next,
            _ => return best.1,
        }
    }
}

/// Each edge at `vertex`, with the vertex at its other end.
#[inline]
pub(super) fn neighbours(hull: &Hull, vertex: u32) -> impl Iterator<Item = (u32, u32)> {
    hull.edges_at(vertex).iter().map(move |&edge| {
        let [one, other] = hull.edges()[edge as usize].vertices;
        (edge, one ^ other ^ vertex)
    })
}
