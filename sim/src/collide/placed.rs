//! A convex piece in the frame of a pair, known by how far it reaches in each direction.
//!
//! A sphere or a capsule is a point or a segment, its core, grown by a radius. Any other piece is its own core.

use super::axis::signed;
pub(super) use crate::math::quick::dot_wide;
use crate::math::{Aabb, Fx, Mat3, Vec3, quick};
use crate::shape::{Convex, Triangle};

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
        self.axes.map_or(direction, |axes| quick::outward(axes, direction))
    }

    /// Turns a direction from the pair's frame to the piece's own.
    #[inline]
    pub fn inward(&self, direction: Vec3) -> Vec3 {
        self.axes.map_or(direction, |axes| quick::inward(axes, direction))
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

    /// At least how far the surface reaches from [`Placed::centre`].
    #[inline]
    pub fn reach(&self) -> Fx {
        match self.convex {
            Convex::Cuboid { half } => quick::length_bound(half),
            Convex::Sphere { radius } => radius,
            Convex::Capsule { radius, half_spine } => radius + half_spine,
            Convex::Cylinder { radius, half_height } => quick::length_bound(Vec3::new(radius, half_height, Fx::ZERO)),
            Convex::Hull(hull) => hull.reach(),
            Convex::Triangle(&Triangle { corners: [a, b, c], .. }) => quick::spread(b - a) + quick::spread(c - a),
        }
    }

    /// The point of the core that is farthest along the unit vector `direction`.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let own = || self.inward(direction);
        self.place(match &self.convex {
            Convex::Sphere { .. } => return self.origin,
            Convex::Capsule { half_spine, .. } => {
                return self.origin
                    + quick::times(self.spine(), signed(*half_spine, quick::dot(self.spine(), direction)));
            }
            Convex::Cuboid { half } => {
                let own = own();
                Vec3::new(signed(half.x, own.x), signed(half.y, own.y), signed(half.z, own.z))
            }
            Convex::Cylinder { radius, half_height } => {
                let own = own();
                Vec3 { y: signed(*half_height, own.y), ..radial(own) * *radius }
            }
            Convex::Hull(hull) => hull.vertices()[hull.farthest(own()) as usize],
            Convex::Triangle(triangle) => triangle.corners[farthest(&triangle.corners, own())],
        })
    }

    /// The point of the surface that is farthest along the unit vector `direction`.
    #[inline]
    pub fn extreme(&self, direction: Vec3) -> Vec3 {
        let (point, radius) = (self.support(direction), self.radius());
        if radius == Fx::ZERO { point } else { point + quick::times(direction, radius) }
    }

    /// How far the surface reaches along the unit vector `direction`, for a piece in its own frame.
    #[inline(always)]
    pub fn extent(&self, direction: Vec3) -> Fx {
        debug_assert!(self.axes.is_none());
        match &self.convex {
            Convex::Sphere { radius } => *radius,
            Convex::Capsule { radius, half_spine } => *radius + quick::mul(*half_spine, direction.y.abs()),
            Convex::Cuboid { half } => quick::dot(*half, quick::abs(direction)),
            _ => quick::dot(self.support(direction), direction),
        }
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
                let half = quick::times(quick::abs(self.spine()), half_spine);
                around(-half, half).grown(radius)
            }
            Convex::Cuboid { half } => {
                let half = self.axes.map_or(half, |axes| quick::extents(axes, half));
                around(-half, half)
            }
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
    quick::unit(Vec3 { y: Fx::ZERO, ..direction }).unwrap_or(Vec3::X)
}

/// Which of a triangle's corners is farthest along the unit vector `direction`.
#[inline]
pub(super) fn farthest(corners: &[Vec3; 3], direction: Vec3) -> usize {
    // The index rides in the low bits of the height, so that there is no branch to mispredict.
    const INDEX: i64 = 3;
    let key = |at: usize| (dot_wide(corners[at], direction) >> 22) as i64 & !INDEX | at as i64;
    (key(0).max(key(1)).max(key(2)) & INDEX) as usize
}
