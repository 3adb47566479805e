//! The shortest move that parts two overlapping cores (van den Bergen's expanding polytope).
//!
//! The answer is the best direction tried, with the true depth along it, so it parts the two even if the search is cut
//! short.

use super::axis::signed;
use super::gjk::Separation;
use super::placed::{Placed, dot_wide};
use super::simplex::{Corner, Simplex, across, tangents, witness};
use crate::math::{Fx, Vec3};

const MOST_CORNERS: usize = 40;
/// Euler's formula.
const MOST_FACES: usize = 2 * MOST_CORNERS - 4;

#[derive(Clone, Copy, Default)]
struct Face {
    /// Anticlockwise about `normal`.
    corners: [u8; 3],
    /// A unit vector into the polytope.
    normal: Vec3,
    /// Where the plane is along `normal`: at most zero, since the origin is inside.
    gap: Fx,
}

struct Polytope {
    corners: [Corner; MOST_CORNERS],
    faces: [Face; MOST_FACES],
    face_count: usize,
}

/// `simplex` holds the origin, to within `tolerance`. If several ways out are free, the one nearest `guess` is taken.
pub(super) fn deepest(a: &Placed, b: &Placed, mut simplex: Simplex, guess: Vec3, tolerance: Fx) -> Separation {
    let touch = simplex.corners().len().min(3);
    while simplex.corners().len() < 4 {
        let normal = clear_of(simplex.corners(), guess);
        let corner = Corner::lowest(a, b, normal);
        if (corner.at - simplex.corners()[0].at).dot(normal) >= -tolerance {
            return Separation::new(corner.at.dot(normal), normal, witness(&simplex.corners()[..touch], Vec3::ZERO));
        }
        simplex.push(corner);
    }

    let mut polytope = Polytope::new(simplex.corners());
    let (mut best, mut face) = ((Fx::MIN, guess), polytope.faces[0]);
    for index in 4..=MOST_CORNERS {
        let Some(&nearest) = polytope.faces[..polytope.face_count].iter().max_by_key(|face| face.gap) else { break };
        face = nearest;
        let corner = Corner::lowest(a, b, face.normal);
        let gap = corner.at.dot(face.normal);
        if gap >= best.0 {
            best = (gap, face.normal);
        }
        if face.gap - best.0 <= tolerance || !polytope.grow(index, corner, tolerance) {
            break;
        }
    }
    let on_a = if best.0 == Fx::MIN || face.gap - best.0 > tolerance * 4096 {
        best.0 = Corner::lowest(a, b, best.1).at.dot(best.1);
        a.support(-best.1)
    } else {
        polytope.witness(face, tolerance)
    };
    Separation::new(best.0, best.1, on_a)
}

/// A unit vector at right angles to one, two or three `corners`, as near to `guess` as it can be.
fn clear_of(corners: &[Corner], guess: Vec3) -> Vec3 {
    let beside = |along: Vec3| {
        let nearest = across(along, across(guess, along)).normalize();
        nearest.unwrap_or_else(|| tangents(guess)[0])
    };
    match corners {
        [a, b] => beside(b.at - a.at),
        [a, b, c] => across(b.at - a.at, c.at - a.at).normalize().map_or(guess, |unit| signed(unit, unit.dot(guess))),
        _ => guess,
    }
}

impl Polytope {
    fn new(tetrahedron: &[Corner]) -> Self {
        let mut this =
            Self { corners: [Corner::default(); MOST_CORNERS], faces: [Face::default(); MOST_FACES], face_count: 0 };
        this.corners[..4].copy_from_slice(tetrahedron);
        let [a, b, c] = [1, 2, 3].map(|index| tetrahedron[index].at - tetrahedron[0].at);
        if dot_wide(across(a, b), c) < 0 {
            this.corners.swap(1, 2);
        }
        for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            this.add_face(corners);
        }
        this
    }

    fn add_face(&mut self, corners: [u8; 3]) -> bool {
        let [a, b, c] = corners.map(|index| self.corners[usize::from(index)].at);
        let (Some(normal), Some(slot)) = (across(b - a, c - a).normalize(), self.faces.get_mut(self.face_count)) else {
            return false;
        };
        *slot = Face { corners, normal, gap: normal.dot(a) };
        self.face_count += 1;
        true
    }

    /// Replaces the faces that `corner` is outside of with a cone from it. Fails if there is no room, or no area.
    fn grow(&mut self, index: usize, corner: Corner, tolerance: Fx) -> bool {
        let Some(slot) = self.corners.get_mut(index) else { return false };
        *slot = corner;
        // Bit `to` of `edges[from]` stands for an edge of a removed face. One without its reverse is on the horizon.
        let mut edges = [0_u64; MOST_CORNERS];
        let mut at = 0;
        while at < self.face_count {
            let face = self.faces[at];
            if face.normal.dot(corner.at) < face.gap - tolerance / 4 {
                for side in 0..3 {
                    edges[usize::from(face.corners[side])] |= 1 << face.corners[(side + 1) % 3];
                }
                self.face_count -= 1;
                self.faces[at] = self.faces[self.face_count];
            } else {
                at += 1;
            }
        }
        for from in 0..index {
            let mut ends = edges[from];
            while ends != 0 {
                let to = ends.trailing_zeros() as usize;
                ends &= ends - 1;
                if edges[to] >> from & 1 == 0 && !self.add_face([from, to, index].map(|corner| corner as u8)) {
                    return false;
                }
            }
        }
        true
    }

    /// The deepest point of A. A flat side may be cut into several faces, and only one of them is under the origin.
    fn witness(&self, nearest: Face, tolerance: Fx) -> Vec3 {
        let corners = |face: &Face| face.corners.map(|index| self.corners[usize::from(index)]);
        let holds = |face: &&Face| {
            let at = corners(face).map(|corner| corner.at);
            (0..3).all(|side| dot_wide(across(at[side], at[(side + 1) % 3]), face.normal) >= 0)
        };
        let level = self.faces[..self.face_count].iter().filter(|face| {
            face.gap >= nearest.gap - tolerance && face.normal.dot(nearest.normal) > Fx::ONE - Fx::from_bits(1 << 12)
        });
        let face = core::iter::once(&nearest).chain(level).find(holds).unwrap_or(&nearest);
        witness(&corners(face), face.normal * face.gap)
    }
}
