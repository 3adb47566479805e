//! Choosing the four points of a patch that hold a body best.

use super::manifold::{Manifold, Point};
use super::placed::dot_wide;
use crate::fx;
use crate::math::{Fx, Vec3};

/// Points this much farther off than the nearest are not bearing weight, and are chosen only after those that are.
const CLEAR: Fx = fx!(0.005);
/// A slight slope that settles which point of a level patch counts as deepest, so that noise does not.
const SLOPE: Vec3 = Vec3::new(Fx::from_bits(1 << 19), Fx::from_bits(3 << 16), Fx::from_bits(5 << 16));

/// The deepest point, the one farthest from it, and the two that add the most area. A point that would widen the patch
/// by less than `skin` is left out.
pub(super) fn spread(normal: Vec3, points: &[Point], skin: Fx) -> Manifold {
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
    let bearing = least.max(Fx::ZERO) + CLEAR;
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
    let Some(third) = choose(enough, &|offset| side(offset).abs()) else { return manifold };
    let (a, b) = if side(third) > 0 { (second, Vec3::ZERO) } else { (Vec3::ZERO, second) };
    let sides = [right_of(a, b), right_of(b, third), right_of(third, a)];
    choose(enough, &|offset| sides[0](offset).max(sides[1](offset)).max(sides[2](offset)));
    manifold
}
