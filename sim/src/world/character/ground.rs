//! What a character can stand on, and keeping it there.

use super::walker::Walker;
use super::{GRAIN, SKIN};
use crate::id::ObjectId;
use crate::math::{Aabb, Fx, Vec3};
use crate::world::ObjectRef;
use crate::{Filter, Hit};

/// Metres past a contact, and above and below it, in which to look for the face that it is on the edge of.
const INSET: Fx = Fx::from_ratio(2, 1000);
const WINDOW: Fx = Fx::from_ratio(2, 100);
/// The least upward part of a contact's normal for the capsule to be over an edge, not beside it.
const OVER_EDGE: Fx = Fx::from_ratio(2, 100);
/// The cosine within which two normals are those of one face.
const SAME_FACE: Fx = Fx::from_ratio(99_999, 100_000);
/// Metres down a steep slope within which a second surface holds the capsule.
const WEDGE_REACH: Fx = Fx::from_ratio(1, 1000);

/// Where a character stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// What it stands on.
    pub object: ObjectId,
    /// Where they meet, before the step.
    pub point: Vec3,
    /// Of the surface. On the edge of a step, it is that of the tread.
    pub normal: Vec3,
}

impl Walker<'_> {
    /// The ground at a contact. The normal of a contact with an edge says nothing of the face beyond, so a ray asks.
    pub fn ground_at(&self, hit: &Hit) -> Option<Ground> {
        let upness = hit.normal.dot(self.up);
        if upness < OVER_EDGE {
            return None;
        }
        let face = self
            .level(hit.normal)
            .normalize()
            .filter(|_| upness < SAME_FACE)
            .and_then(|outward| self.face_below(hit.point - outward * INSET + self.up * WINDOW, WINDOW * 2));
        let normal = face.or(self.is_walkable(hit.normal).then_some(hit.normal))?;
        Some(Ground { object: hit.object, point: hit.point, normal })
    }

    /// The normal of the first surface under a point, if it is walkable.
    fn face_below(&self, from: Vec3, reach: Fx) -> Option<Vec3> {
        let start = Aabb::around(from, Vec3::splat(WINDOW));
        self.around.covers(&start.union(&start.moved(self.up * -reach)));
        let test = |other: ObjectRef<'_>| self.is_solid(other);
        let hit = self.world.cast_ray(from, -self.up, reach, Filter::new().only(&test))?;
        (!hit.inside && self.is_walkable(hit.normal)).then_some(hit.normal)
    }

    pub fn sweep_down(&self, reach: Fx) -> Option<Hit> {
        self.sweep(self.position, self.up * -reach, |_| true)
    }

    /// How far down the ground is, and what it is.
    pub fn ground_below(&self, reach: Fx) -> Option<(Fx, Ground)> {
        let hit = self.sweep_down(reach)?;
        Some((hit.distance, self.ground_at(&hit).or_else(|| self.wedge(&hit))?))
    }

    /// A steep slope is ground where the capsule cannot slide down it: at its foot, and in a gully.
    fn wedge(&self, steep: &Hit) -> Option<Ground> {
        let downhill = (steep.normal * steep.normal.dot(self.up) - self.up).normalize()?;
        let travel = (downhill + steep.normal / 100) * WEDGE_REACH;
        let other = self.sweep(self.position - self.up * steep.distance, travel, |_| true)?;
        self.ground_at(&other).or_else(|| {
            let crease = steep.normal.cross(other.normal).normalize().unwrap_or(Vec3::ZERO);
            let normal = (self.up - crease * crease.dot(self.up)).normalize()?;
            let holds = self.level(steep.normal).dot(other.normal) < Fx::ZERO && self.is_walkable(normal);
            holds.then_some(Ground { object: steep.object, point: steep.point, normal })
        })
    }

    pub fn snap_reach(&self) -> Fx {
        self.rules.snap_distance + SKIN
    }

    /// Goes down, and says whether that was worth doing.
    pub fn sink(&mut self, drop: Fx) -> bool {
        if drop > GRAIN {
            self.position -= self.up * drop;
        }
        drop > GRAIN
    }

    /// How far a point is above the plane of the ground.
    pub fn height_over(&self, ground: &Ground, point: Vec3) -> Fx {
        (point - ground.point).dot(ground.normal) / ground.normal.dot(self.up)
    }

    /// After a walk at `own` from `old`: goes down to the ground, if that is near.
    pub fn keep_to_ground(&mut self, old: &Ground, own: Vec3) -> Option<Ground> {
        let (drop, ground) = self.ground_below(self.snap_reach())?;
        if self.height_over(old, ground.point) < -self.snap_reach() || self.runs_off(&ground, drop, own) {
            return None;
        }
        // Where two faces meet, the next tick has to find the same one that this tick's velocity follows.
        let again = self.sink(drop).then(|| self.ground_below(self.snap_reach())).flatten();
        Some(again.map_or(ground, |(_, ground)| ground))
    }

    /// A capsule follows an edge round only while gravity could hold it to that curve, or there is a step below.
    fn runs_off(&self, ground: &Ground, drop: Fx, own: Vec3) -> bool {
        let foot = self.position - self.up * (self.half_spine + drop);
        let Some(outward) = (foot - ground.point).normalize() else { return false };
        let past_edge = outward.dot(ground.normal) < SAME_FACE && (outward - ground.normal).dot(own) > Fx::ZERO;
        let is_void = |from: Vec3| self.face_below(from, self.height_over(ground, from) + self.snap_reach()).is_none();
        past_edge
            && own.dot(own) > self.gravity.length() * self.radius
            && is_void(foot)
            // On treads that are narrower than its radius, its middle is already past the next one.
            && (!self.is_dynamic || is_void(foot - self.level(foot - ground.point) / 2))
    }
}
