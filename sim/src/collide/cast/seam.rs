//! Keeps a moving shape from catching on the edges that a mesh's triangles share.

use super::SLACK;
use crate::collide::Separation;
use crate::math::{Fx, Vec3};
use crate::shape::Triangle;

/// A sine under 2^-10 is flat.
const FLAT: Fx = Fx::from_bits(1 << 22);

/// The normal of the whole surface where it touches the shape whose middle is given, or `None` if the contact belongs
/// to a neighbouring triangle.
///
/// A normal that leans over an edge, into the triangle beyond, shows that that one is nearer: the edge is then no
/// obstacle. The face still is, if the shape is in a valley between the two.
pub(super) fn normal(triangle: &Triangle, near: &Separation, middle: Vec3) -> Option<Vec3> {
    let mut normal = near.normal;
    for (index, beyond) in triangle.beyond.iter().enumerate() {
        let (start, end) = (triangle.corners[index], triangle.corners[(index + 1) % 3]);
        let Some((beyond, along)) = beyond.zip((end - start).normalize()) else { continue };
        let onward = along.cross(beyond);
        let on_edge = along.cross(triangle.normal).dot(near.on_b - start) >= -SLACK;
        if !on_edge || near.normal.dot(onward) <= FLAT {
            continue;
        }
        let behind = |normal: Vec3| normal.dot(middle - start) < Fx::ZERO;
        normal = if behind(triangle.normal) { -triangle.normal } else { triangle.normal };
        let in_valley = behind(triangle.normal) == behind(beyond) && normal.dot(onward) >= -FLAT;
        if !in_valley && near.normal.dot(normal) < Fx::ONE - FLAT {
            return None;
        }
    }
    Some(normal)
}
