//! When two convex pieces that travel and turn first come within some gap of each other (conservative advancement).
//!
//! They cannot meet before a plane between them closes. Its gap is the least of many smooth functions of time, none of which
//! curves up faster than a known bound. So the gap lies above the chord between any two samples, less that bound's parabola,
//! and time can safely go on to where this lower bound closes. When the plane has closed, a new one is found.

use super::box_box;
use super::course::Passage;
use super::gjk::separation;
use super::placed::Placed;
use super::tolerance;
use crate::math::{Fx, Pose, Vec3, quick, sqrt_wide};
use crate::shape::Convex;

/// The most planes in a search, and steps along each. A search that runs out of planes takes the pieces to have met.
const PLANES: u32 = 16;
const STEPS: u32 = 24;

/// A piece of A and a piece of B.
#[derive(Clone, Copy)]
pub(super) struct Approach<'a> {
    pub a: Convex<'a>,
    pub b: Convex<'a>,
    /// Each piece's frame in that of B's shape, at the start of the step.
    pub pose: &'a Pose,
    pub part: Option<&'a Pose>,
    pub passage: &'a Passage,
}

/// The gap and the normal of two pieces, from A's pose in B's frame.
pub(super) type Sighting = (Fx, Vec3);

impl Approach<'_> {
    /// The thinner piece's half thickness.
    #[inline]
    pub fn thickness(&self) -> Fx {
        Placed::home(self.a).half_thickness().min(Placed::home(self.b).half_thickness())
    }

    /// A's piece in the frame of B's.
    pub fn pose_at(&self, t: Fx) -> Pose {
        let pose = if t == Fx::ZERO { *self.pose } else { self.passage.carry(self.pose, t) };
        self.part.map_or(pose, |part| quick::relative(&pose, part))
    }

    /// The gap is along the normal. Between boxes that are apart, it may be less than their distance.
    pub fn sight(&self, pose: &Pose) -> Sighting {
        if let (&Convex::Cuboid { half }, &Convex::Cuboid { half: other }) = (&self.a, &self.b)
            && let Some(found) = box_box::widest_gap([half, other], pose)
        {
            return found;
        }
        let found = separation(&self.a, &self.b, pose);
        (found.gap, found.normal)
    }

    /// The first time up to `limit` at which their gap is about `target`, and A's pose then. `normal` is a plane to begin
    /// with. `look` may end the search by giving nothing.
    pub fn first_within(
        &self,
        target: Fx,
        limit: Fx,
        mut normal: Vec3,
        mut look: impl FnMut(&Pose) -> Option<Sighting>,
    ) -> Option<(Fx, Pose)> {
        let (mut now, near) = ((Fx::ZERO, self.pose_at(Fx::ZERO)), target + tolerance::arrival(self.thickness()));
        for plane in 0..PLANES {
            let (before, gap);
            (before, now) = (now.0, self.close_plane(now, normal, target, limit)?);
            if plane > 0 && now.0 == before {
                break;
            }
            (gap, normal) = look(&now.1)?;
            if gap <= near {
                break;
            }
        }
        Some(now)
    }

    /// Goes on from a time and its pose until the plane with this normal has closed to `target`, if it does by `limit`.
    pub fn close_plane(
        &self,
        (mut t, mut pose): (Fx, Pose),
        normal: Vec3,
        target: Fx,
        limit: Fx,
    ) -> Option<(Fx, Pose)> {
        let (a, b) = (Placed::home(self.a), Placed::home(self.b));
        let arrival = tolerance::arrival(self.thickness());
        let spare_along = |pose: &Pose, normal: Vec3| {
            let own = || quick::rotate(pose.rotation.conjugate(), normal);
            let depth = if let Convex::Sphere { radius } = self.a { radius } else { a.extent(-own()) };
            quick::dot(pose.position, normal) - depth - b.extent(normal) - target - arrival / 2
        };
        let (mut spare, mut span) = (spare_along(&pose, normal), limit - t);
        let outward = || self.part.map_or(normal, |part| quick::rotate(part.rotation, normal));
        if spare <= arrival / 2 {
            return Some((t, pose));
        } else if t == Fx::ZERO && self.passage.keeps_apart(spare, outward()) {
            return None;
        }
        // The plane goes with the larger piece, whose face it is likely to be.
        let with_a = self.passage.a.turns() && !matches!(self.b, Convex::Triangle(_)) && a.reach() > b.reach();
        let centre = |piece: &Placed, frame: &Pose| {
            if piece.centre() == Vec3::ZERO { frame.position } else { frame.transform(piece.centre()) }
        };
        let curvature = if with_a {
            self.passage.curvature(false, self.part.map_or(b.centre(), |part| centre(&b, part)), b.reach())
        } else {
            self.passage.curvature(true, centre(&a, self.pose), a.reach())
        };
        let own = with_a.then(|| quick::rotate(pose.rotation.conjugate(), normal));
        let spare_at = |pose: &Pose| spare_along(pose, own.map_or(normal, |own| quick::rotate(pose.rotation, own)));
        for _ in 0..STEPS {
            if spare <= arrival / 2 {
                break;
            }
            span = span.min(limit - t);
            let end = self.pose_at(t + span);
            let left = spare_at(&end);
            match first_root(spare, left, curvature * span * span) {
                None if t + span >= limit => return None,
                None => (t, pose, spare, span) = (t + span, end, left, span * 2),
                Some(share) => {
                    t += span * share;
                    pose = self.pose_at(t);
                    (spare, span) = (spare_at(&pose), span * (share * 2).clamp(Fx::ONE / 4, Fx::ONE));
                }
            }
        }
        Some((t, pose))
    }
}

/// The first s up to 1 at which `from` + (`to` − `from`) s − `bulge` s (1 − s) is zero. `from` is above zero.
fn first_root(from: Fx, to: Fx, bulge: Fx) -> Option<Fx> {
    let fall = from + bulge - to;
    let square = fall.mul_wide(fall).saturating_sub(bulge.mul_wide(from).saturating_mul(4));
    let root = (fall > Fx::ZERO && square >= 0).then(|| from * 2 / (fall + sqrt_wide(square.unsigned_abs())));
    root.filter(|&root| root < Fx::ONE)
}
