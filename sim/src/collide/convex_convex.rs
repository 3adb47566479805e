//! Any convex piece against any other. Their separation gives a normal, and the features that lead along it the points.

use super::axis::face_normal;
use super::feature::Feature;
use super::gjk::{Separation, within_limit};
use super::manifold::Manifold;
use super::overlay::overlay;
use super::placed::Placed;
use super::tolerance::{self, Footing, NOISE};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::shape::Convex;

/// A face within about 8° of the normal is tried in its place.
const NEARLY: Fx = fx!(0.99);
/// Directions whose cosine is below this are roughly at right angles.
pub(super) const SQUARE: Fx = fx!(0.25);

/// B is in its own frame.
pub(super) fn collide(a: &Placed, b: &Placed, margin: Fx, footing: Footing) -> Manifold {
    let Some(found) = within_limit(a, b, a.centre() - b.centre(), margin) else { return Manifold::EMPTY };
    let thickness = a.half_thickness().min(b.half_thickness());
    match skimmed_face(a, b, &found, footing.level(thickness)) {
        // A could pass over the face or down beside it, and any normal would block one of those ways.
        Some((face, _)) if face.dot(found.normal) < SQUARE => Manifold::SKIMMED,
        Some((face, gap)) if found.gap > Fx::ZERO || gap >= found.gap - tolerance::preference(thickness) => {
            let (rim, mut manifold) = (along(a, b, &found, thickness, margin), Manifold::new(face));
            // A round side meets the face below its axis. Any other lever would take its rolling for closing.
            let is_round = matches!(a.convex, Convex::Cylinder { .. }) && a.spine().dot(face).abs() < SQUARE;
            let lower = if is_round { (rim.normal - face) * Feature::leading(a, -face).bend() } else { Vec3::ZERO };
            rim.points().iter().for_each(|point| manifold.push(point.on_a + lower, point.gap));
            manifold.skims = true;
            manifold
        }
        _ => along(a, b, &found, thickness, margin),
    }
}

/// A face of B that A is level with and is about to slide onto, as from one flush tile to the next, and A's gap from it.
fn skimmed_face(a: &Placed, b: &Placed, found: &Separation, level: Fx) -> Option<(Vec3, Fx)> {
    if found.gap < -level {
        return None;
    }
    let mut best: Option<(Vec3, Fx)> = None;
    let mut offer = |normal: Vec3, offset: Fx| {
        if normal.dot(found.on_b) >= offset - level {
            let gap = a.extreme(-normal).dot(normal) - offset;
            if gap.abs() <= level && best.is_none_or(|best| normal.dot(found.normal) < best.0.dot(found.normal)) {
                best = Some((normal, gap));
            }
        }
    };
    match b.convex {
        Convex::Cuboid { half } => (0..3).for_each(|axis| offer(face_normal(axis, found.on_b[axis]), half[axis])),
        Convex::Hull(hull) if hull.faces().len() <= TILE_FACES => {
            hull.faces().iter().for_each(|face| offer(face.normal, face.offset));
        }
        _ => {}
    }
    // A body that is over the face, however little, is not crossing its rim.
    let crossing = |&(normal, gap): &(Vec3, Fx)| {
        let cosine = normal.dot(found.normal);
        cosine < SQUARE || (cosine < Fx::ONE - NOISE && gap <= NOISE && matches!(b.convex, Convex::Cuboid { .. }))
    };
    best.filter(crossing)
}

/// A hull with more faces than this is not a floor tile.
const TILE_FACES: usize = 12;

/// The manifold of two pieces with the separation `found`.
pub(super) fn along(a: &Placed, b: &Placed, found: &Separation, thickness: Fx, margin: Fx) -> Manifold {
    if matches!(a.convex, Convex::Sphere { .. }) || matches!(b.convex, Convex::Sphere { .. }) {
        return Manifold::of_ball(found.on_a, Fx::ZERO, found.normal, found.gap);
    }
    let skin = tolerance::preference(thickness);
    let reaches = |manifold: &Manifold| manifold.least_gap() <= found.gap + skin + NOISE;
    let (of_a, of_b) = (Feature::leading(a, -found.normal), Feature::leading(b, found.normal));
    // A face's own normal is exact, and steady while the pair rocks.
    for face in [of_b.normal, of_a.normal.map(|normal| -normal)].into_iter().flatten() {
        let cosine = face.dot(found.normal);
        if cosine > NEARLY && a.gap_along(b, face) >= found.gap - skin {
            let manifold = if face == found.normal {
                overlay(&of_a, &of_b, face, skin, margin)
            } else {
                overlay(&Feature::leading(a, -face), &Feature::leading(b, face), face, skin, margin)
            };
            if reaches(&manifold) {
                return manifold;
            }
        }
    }
    let mut manifold = overlay(&of_a, &of_b, found.normal, skin, margin);
    if manifold.least_gap() > found.gap + skin / 4 + NOISE {
        manifold.include(found.on_a, found.gap);
    }
    manifold
}
