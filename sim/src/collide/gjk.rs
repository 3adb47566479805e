//! The distance between any two convex pieces (Gilbert, Johnson and Keerthi), or how deeply they overlap.

use super::axis::signed;
use super::epa;
use super::placed::{Placed, dot_wide, radial};
use super::simplex::{Corner, Simplex, across, witness};
use super::tolerance::precision;
use crate::math::{Fx, Pose, Vec3, quick};
use crate::shape::{Convex, Triangle};

/// Flat pieces take about five steps. A cylinder's rim gains a bit of direction in each.
const MOST_STEPS: u32 = 48;
/// Metres along an axis. Pieces that are farther apart are as good as points, and products of their offsets could wrap.
const FAR: Fx = Fx::from_int(1 << 28);
/// Below this cosine, 2^-20, a normal is at right angles to a cylinder's axis.
const SIDEWAYS: Fx = Fx::from_bits(1 << 12);
/// Metres from its corners, and from its surface.
const SMALL_TRIANGLE: Fx = Fx::from_int(16);
const CLEAR_OF_TRIANGLE: Fx = Fx::from_ratio(1, 64);

/// Where two convex pieces are nearest, or the shortest move that parts them. All is in B's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Separation {
    /// Negative where they overlap.
    pub gap: Fx,
    /// A unit vector from B toward A.
    pub normal: Vec3,
    pub on_a: Vec3,
    pub on_b: Vec3,
}

impl Separation {
    #[inline]
    pub(super) fn new(gap: Fx, normal: Vec3, on_a: Vec3) -> Self {
        Self { gap, normal, on_a, on_b: on_a - quick::times(normal, gap) }
    }
}

/// A triangle counts as a solid with no thickness and two sides.
pub(crate) fn separation(a: &Convex, b: &Convex, a_in_b: &Pose) -> Separation {
    let axes = quick::axes(a_in_b.rotation);
    let (a, b) = (Placed::new(*a, a_in_b.position, &axes), Placed::home(*b));
    within_limit(&a, &b, a.centre() - b.centre(), Fx::MAX).unwrap_or_else(|| {
        let normal = a.origin.normalize().unwrap_or(Vec3::Y);
        Separation { gap: a.gap_along(&b, normal), normal, on_a: a.extreme(-normal), on_b: b.extreme(normal) }
    })
}

/// The separation, unless the gap is wider than `limit`. `guess` is a likely direction for the normal.
pub(super) fn within_limit(a: &Placed, b: &Placed, guess: Vec3, limit: Fx) -> Option<Separation> {
    if (a.origin - b.origin).abs().max_element() > FAR {
        return None;
    }
    let found = match (&a.convex, &b.convex) {
        (&Convex::Sphere { radius }, &Convex::Cylinder { radius: other, half_height }) => {
            let (gap, normal) = from_cylinder(b.inward(a.origin - b.origin), other, half_height);
            let normal = b.outward(normal);
            Separation::new(gap - radius, normal, a.origin - normal * radius)
        }
        (Convex::Cylinder { .. }, Convex::Sphere { .. }) => {
            let found = within_limit(b, a, -guess, limit)?;
            Separation::new(found.gap, -found.normal, found.on_b)
        }
        (&Convex::Sphere { radius }, Convex::Triangle(triangle))
            if b.axes.is_none()
                && let Some((distance, normal)) = from_triangle(a.origin, triangle) =>
        {
            Separation::new(distance - radius, normal, a.origin - quick::times(normal, radius))
        }
        (Convex::Cylinder { .. }, _) | (_, Convex::Cylinder { .. }) => with_cylinder(a, b, guess, limit)?,
        _ => between_cores(a, b, guess, limit)?,
    };
    (found.gap <= limit).then_some(found)
}

/// A cylinder's side is that of the capsule around it, whose normals are exact.
fn with_cylinder(a: &Placed, b: &Placed, guess: Vec3, limit: Fx) -> Option<Separation> {
    let outer = between_cores(&rounded(a), &rounded(b), guess, limit)?;
    // How far a point of the side is from the nearer cap.
    let room = |piece: &Placed, point: Vec3| match piece.convex {
        Convex::Cylinder { half_height, .. } => (piece.spine().dot(outer.normal).abs() < SIDEWAYS)
            .then(|| (half_height - piece.spine().dot(point - piece.origin).abs()).max(Fx::ZERO)),
        _ => Some(Fx::MAX),
    };
    let room = room(a, outer.on_a).min(room(b, outer.on_b));
    if room.is_some_and(|room| room >= -outer.gap * 2) {
        return Some(outer);
    }
    let inner = between_cores(a, b, outer.normal, limit)?;
    Some(if room.is_some() && outer.gap >= inner.gap - precision(inner.on_a) { outer } else { inner })
}

fn rounded<'a>(piece: &Placed<'a>) -> Placed<'a> {
    let Convex::Cylinder { radius, half_height } = piece.convex else { return *piece };
    Placed { convex: Convex::Capsule { radius, half_spine: half_height }, ..*piece }
}

/// The gap and normal from an upright cylinder to `point`.
fn from_cylinder(point: Vec3, radius: Fx, half_height: Fx) -> (Fx, Vec3) {
    let (out, up) = (radial(point), signed(Vec3::Y, point.y));
    let (beside, above) = (out.dot(point) - radius, point.y.abs() - half_height);
    if beside.min(above) > Fx::ZERO {
        let offset = Vec3::new(beside, above, Fx::ZERO);
        let shares = offset.normalize().unwrap_or(Vec3::Y);
        (offset.length(), out * shares.x + up * shares.y)
    } else if beside > above {
        (beside, out)
    } else {
        (above, up)
    }
}

/// The distance and normal from a triangle to `point`, unless it is so near, or the triangle so large, that rounding would show.
fn from_triangle(point: Vec3, Triangle { corners, normal, .. }: &Triangle) -> Option<(Fx, Vec3)> {
    let offsets = corners.map(|corner| quick::sub(point, corner));
    if offsets.iter().any(|&offset| quick::spread(offset) > SMALL_TRIANGLE) {
        return None;
    }
    let from_edge = |edge: usize| {
        let (offset, along) = (offsets[edge], quick::sub(offsets[edge], offsets[(edge + 1) % 3]));
        let unit = (dot_wide(offset, across(along, *normal)) > 0).then(|| quick::unit(along))??;
        Some(quick::sub(offset, quick::times(unit, quick::dot(offset, unit).clamp(Fx::ZERO, quick::dot(along, unit)))))
    };
    let (distance, normal) = match (0..3).filter_map(from_edge).min_by_key(|offset| offset.length_squared_wide()) {
        Some(offset) => quick::unit(offset).map(|normal| (quick::dot(offset, normal), normal))?,
        None => {
            let height = quick::dot(offsets[0], *normal);
            (height.abs(), signed(*normal, height))
        }
    };
    (distance > CLEAR_OF_TRIANGLE).then_some((distance, normal))
}

fn between_cores(a: &Placed, b: &Placed, guess: Vec3, limit: Fx) -> Option<Separation> {
    let radii = a.radius() + b.radius();
    let cores = nearest(a, b, quick::unit(guess).unwrap_or(Vec3::Y), limit + radii)?;
    Some(Separation::new(cores.gap - radii, cores.normal, cores.on_a - quick::times(cores.normal, a.radius())))
}

fn nearest(a: &Placed, b: &Placed, mut normal: Vec3, limit: Fx) -> Option<Separation> {
    let (mut simplex, mut distance) = (Simplex::default(), Fx::MAX);
    // The gap along any direction is a lower bound, and the distance to the simplex an upper one.
    let (mut widest, mut tolerance) = ((Fx::MIN, normal), Fx::ZERO);
    for _ in 0..MOST_STEPS {
        let corner = Corner::lowest(a, b, normal);
        let gap = quick::dot(corner.at, normal);
        if gap > limit {
            return None;
        } else if gap >= widest.0 {
            widest = (gap, normal);
        }
        tolerance = tolerance.max(precision(corner.at));
        if distance - widest.0 <= tolerance {
            break;
        }
        match simplex.advance(corner) {
            // Only rounding can keep the simplex from coming nearer.
            Some((_, next)) if next > distance + tolerance => break,
            Some((toward, next)) if next > tolerance => (normal, distance) = (toward, next),
            _ => return Some(epa::deepest(a, b, simplex, widest.1, tolerance)),
        }
    }
    Some(Separation::new(widest.0, widest.1, witness(simplex.corners(), quick::times(normal, distance))))
}
