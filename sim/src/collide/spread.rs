//! Choosing the four points of a patch that hold a body best.

use alloc::vec::Vec;

use super::manifold::{Manifold, Point};
use super::placed::dot_wide;
use super::segment::exceeds;
use crate::fx;
use crate::math::{Fx, Vec3};

/// Points this much farther off than the nearest are not bearing weight, and are chosen only after those that are...
const CLEAR: Fx = fx!(0.005);
/// ...unless a margin beyond this shows that they could close within the step.
const RESTING_MARGIN: Fx = fx!(0.02);
/// A slight slope that settles which point of a level patch counts as deepest, so that noise does not.
const SLOPE: Vec3 = Vec3::new(Fx::from_bits(1 << 19), Fx::from_bits(3 << 16), Fx::from_bits(5 << 16));

/// The deepest point, the one farthest from it, and the two that add the most area. A point that would widen the patch
/// by less than `skin` is left out.
pub(super) fn spread(normal: Vec3, points: &[Point], skin: Fx, margin: Fx) -> Manifold {
    let mut manifold = Manifold::new(normal);
    if points.len() < 2 {
        points.iter().for_each(|point| manifold.push(point.on_a, point.gap));
        return manifold;
    }
    let least = points.iter().fold(Fx::MAX, |least, point| least.min(point.gap));
    let deepest = points.iter().filter(|point| point.gap <= least + skin / 2);
    let Some(&first) = deepest.min_by_key(|point| point.gap + (point.on_a - points[0].on_a).dot(SLOPE)) else {
        return manifold;
    };
    manifold.push(first.on_a, first.gap);

    // The point with the best score, if that is `enough`.
    let bearing = least.max(Fx::ZERO) + CLEAR + (margin - RESTING_MARGIN).max(Fx::ZERO);
    let mut choose = |enough: i128, score: &dyn Fn(Vec3) -> i128| {
        let ranked = points.iter().map(|point| (point, score(point.on_a - first.on_a)));
        let useful = ranked.filter(|&(_, score)| score > enough);
        let (point, _) = useful.max_by_key(|&(point, score)| (point.gap <= bearing, score))?;
        manifold.push(point.on_a, point.gap);
        Some(point.on_a - first.on_a)
    };
    let sideways = |offset: Vec3| offset.cross(normal);
    let skin = skin.max(Fx::EPSILON * 16);
    let Some(second) = choose(skin.mul_wide(skin), &|offset| sideways(offset).length_squared_wide() as i128) else {
        return manifold;
    };
    // The offset to the right of an edge, times its length.
    let right_of = |from: Vec3, to: Vec3| {
        let out = sideways(to - from);
        let base = dot_wide(from, out);
        move |offset: Vec3| dot_wide(offset, out) - base
    };
    let (side, enough) = (right_of(Vec3::ZERO, second), skin.mul_wide(second.length()));
    let Some(third) = choose(enough, &|offset| side(offset).abs()) else {
        // Along a line, the ends beyond those two are the ones that could come down next.
        choose(enough, &|offset| dot_wide(offset - second, second));
        choose(enough, &|offset| -dot_wide(offset, second));
        return manifold;
    };
    let (a, b) = if side(third) > 0 { (second, Vec3::ZERO) } else { (Vec3::ZERO, second) };
    let sides = [right_of(a, b), right_of(b, third), right_of(third, a)];
    choose(enough, &|offset| sides[0](offset).max(sides[1](offset)).max(sides[2](offset)));
    manifold
}

/// A second manifold for the near `points` that `chosen` does not hold. Its own hold all that lie in a plane with them, but
/// a rock on a ridge can come down on a point between them.
pub(super) fn left_out(chosen: &Manifold, points: &mut Vec<Point>, skin: Fx) -> Manifold {
    let (normal, first, near) = (chosen.normal, chosen.points()[0], chosen.least_gap().max(Fx::ZERO) + CLEAR);
    // Where it is across the patch, raised by its gap.
    let raised = |point: &Point| {
        let offset = point.on_a - first.on_a;
        offset + normal * (point.gap - first.gap - offset.dot(normal))
    };
    let side = |at: usize| chosen.points().get(at).and_then(|point| raised(point).normalize());
    let (along, across) = (side(1), side(1).zip(side(2)).and_then(|(one, other)| one.cross(other).normalize()));
    // The way up from the plane or the line of its own.
    let up = across.or(along.and_then(|along| along.cross(normal).cross(along).normalize()));
    let is_under = |point: &Point| up.is_some_and(|up| raised(point).dot(up) * up.dot(normal).signum() < -skin / 4);
    let is_bent = chosen.least_gap() > -CLEAR / 2 && points.iter().any(|point| point.gap <= near && is_under(point));
    let is_new = |point: &Point| chosen.points().iter().all(|other| exceeds(other.on_a - point.on_a, skin * 4));
    points.retain(|point| is_bent && point.gap <= near && is_new(point));
    let mut rest = spread(normal, points, skin, Fx::ZERO);
    rest.shift = chosen.shift;
    rest
}
