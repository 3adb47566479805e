//! Makes a moving pair's manifold where its two pieces will meet.
//!
//! The solver takes a manifold as a plane. Made where the pieces are now, that plane would stop a body at a face or corner
//! that it is going to pass, and would send a ball off another in the wrong direction. So a manifold that is about to close is
//! made again at the time of impact, or dropped if there is none. Its gaps are then carried back along its own rows to the
//! start of the step, so the solver closes them at that same time.

use super::approach::Approach;
use super::convex_triangle::is_convex_edge;
use super::course::Passage;
use super::manifold::Manifold;
use super::placed::{Placed, dot_wide};
use super::simplex::across;
use super::tolerance;
use crate::fx;
use crate::math::{Fx, Mat3, Pose, Vec3, quick};
use crate::shape::Convex;

/// Radians in a step. With less turning than this, the points that lead now are those that will meet.
const SLIGHT_TURN: Fx = fx!(0.1);

/// How the rows of a manifold that is made now would fare.
#[derive(Clone, Copy, PartialEq)]
enum Outlook {
    Open,
    /// One closes, very near where it is or on the same flat face.
    Lands,
    Closes,
}

impl Approach<'_> {
    /// What to use in place of `now`, the manifold at the start of the step, if it will not do. That is in the frame of B's
    /// shape, as the result is. `make` gives the manifold, in the frame of B's piece, for any pose of A's there. If `now` is `partial`, it may lack the points of A that will meet.
    pub fn look_ahead(
        &self,
        now: &Manifold,
        partial: bool,
        mut make: impl FnMut(&Pose) -> Manifold,
    ) -> Option<Manifold> {
        if now.is_empty() {
            let (t, pose) = self.first_unseen(now.normal)?;
            return Some(self.carried_back(make(&pose), t))
                .filter(|found| !found.is_empty())
                .or_else(|| self.on_plane());
        }
        let (least, touch) = (now.least_gap(), tolerance::preference(self.thickness()));
        if least <= touch || least > self.passage.reach && !partial {
            return None;
        }
        if !partial && !now.skims && self.passage.keeps_apart(least - touch, now.normal) {
            return None;
        }
        let outlook = self.outlook(now, touch.max(self.passage.leeway));
        if outlook != Outlook::Closes && !partial && self.passage.angle() < SLIGHT_TURN {
            return None;
        }
        let own = || self.part.map_or(now.normal, |part| quick::rotate(part.rotation.conjugate(), now.normal));
        let (normal, mut last) = (if now.skims { self.sight(&self.pose_at(Fx::ZERO)).1 } else { own() }, None);
        let met = self.first_within(Fx::ZERO, Fx::ONE, normal, |pose| {
            if matches!(self.b, Convex::Triangle(_)) {
                return Some(self.sight(pose));
            }
            let (_, found) = last.insert((*pose, make(pose)));
            if found.skims {
                return Some(self.sight(pose));
            }
            (!found.is_empty()).then(|| (found.least_gap(), found.normal))
        });
        let Some((t, pose)) = met else { return (outlook != Outlook::Open).then_some(Manifold::EMPTY) };
        Some(self.carried_back(last.filter(|last| last.0 == pose).map_or_else(|| make(&pose), |last| last.1), t))
    }

    /// When pieces meet that give no manifold now, though they are near: A is level with B's rim, or not yet over a triangle.
    /// From a triangle, they are `apart` along this direction.
    fn first_unseen(&self, apart: Vec3) -> Option<(Fx, Pose)> {
        let (start, level) = (self.pose_at(Fx::ZERO), tolerance::level(self.thickness()));
        if self.passage.reach <= level * 2 {
            return None;
        }
        let normal = if let Convex::Triangle(triangle) = &self.b {
            let (corner, normal) = (triangle.corners[0], triangle.normal);
            let own = quick::rotate(start.rotation.conjugate(), normal);
            let (piece, height) = (Placed::home(self.a), quick::dot(start.position - corner, normal));
            let gap = height - piece.extent(-own);
            if height + quick::dot(piece.centre(), own) < Fx::ZERO || gap > self.passage.closing(normal) + level {
                return None;
            } else if gap >= -level || !(0..3).any(|edge| is_convex_edge(triangle, edge)) {
                // What slides along its plane is held by the triangles that it is over.
                let depth = gap.min(Fx::ZERO) - tolerance::preference(self.thickness());
                self.close_plane((Fx::ZERO, start), normal, depth, Fx::ONE)?;
            }
            apart
        } else {
            self.sight(&start).1
        };
        self.first_within(Fx::ZERO, Fx::ONE, normal, |pose| Some(self.sight(pose))).filter(|&(t, _)| t > Fx::ZERO)
    }

    /// A piece that follows a hollow surface touches the next triangle at an edge, which gives no manifold. It is held by the
    /// triangle's plane.
    fn on_plane(&self) -> Option<Manifold> {
        let Convex::Triangle(triangle) = &self.b else { return None };
        let (axes, normal) = (Mat3::from_quat(self.pose.rotation), triangle.normal);
        let lowest = Placed::new(self.a, self.pose.position, &axes).extreme(-normal);
        let gap = quick::dot(lowest - triangle.corners[0], normal);
        (gap >= -tolerance::level(self.thickness()))
            .then(|| Manifold::of_ball(lowest, Fx::ZERO, normal, gap.max(Fx::ZERO)))
    }

    /// How far the row at a point of A, and one of B, takes them to have moved apart by `t`.
    #[inline(always)]
    fn way(&self, t: Fx, [lever_a, lever_b]: [Vec3; 2], travel: Vec3) -> Vec3 {
        let Passage { a, b, .. } = self.passage;
        quick::add(travel, quick::sub(quick::cross(a.turned(t), lever_a), quick::cross(b.turned(t), lever_b)))
    }

    fn outlook(&self, now: &Manifold, touch: Fx) -> Outlook {
        let (passage, normal, mut outlook) = (self.passage, now.normal, Outlook::Open);
        let slack = passage.slack(now.points()[0].on_a);
        // A row closes by n · (travel + turn_a × lever_a − turn_b × lever_b), which is linear in its place.
        let (a, b, first) = (&passage.a, &passage.b, now.points()[0].on_a);
        let (turn_a, turn_b) = (a.turned(Fx::ONE), b.turned(Fx::ONE));
        let at_first = self.way(Fx::ONE, [quick::sub(first, a.centre), quick::sub(first, b.centre)], passage.travel);
        let (turn, tilt) = (quick::sub(turn_a, turn_b), quick::cross(normal, quick::sub(turn_a, turn_b)));
        let first_closing = -quick::dot(normal, at_first);
        for point in now.points() {
            let offset = quick::sub(point.on_a, first);
            let closing = first_closing - quick::dot(offset, tilt);
            if closing + slack < point.gap {
                continue;
            }
            let across = quick::times(normal, point.gap);
            let way = quick::add(at_first, quick::add(quick::cross(turn, offset), quick::cross(turn_b, across)));
            let share = if closing > point.gap { point.gap / closing } else { Fx::ONE };
            let (on_b, aside) = (point.on_a - across, quick::times(way + quick::times(normal, closing), share));
            if now.skims || aside.abs().max_element() > touch && !self.is_on_face(normal, [on_b, on_b + aside]) {
                return Outlook::Closes;
            }
            outlook = Outlook::Lands;
        }
        outlook
    }

    /// Whether two points of the plane with this normal are on one face of B, or of a surface that goes on from it.
    fn is_on_face(&self, normal: Vec3, points: [Vec3; 2]) -> bool {
        let (normal, points) = self.part.map_or((normal, points), |part| {
            (part.rotation.unrotate(normal), points.map(|point| part.untransform(point)))
        });
        match &self.b {
            Convex::Cuboid { half } => {
                let room = *half + normal.abs() - Vec3::splat(tolerance::NOISE);
                normal.abs().max_element() == Fx::ONE
                    && points.iter().all(|point| (room - point.abs()).min_element() > Fx::ZERO)
            }
            Convex::Triangle(triangle) if triangle.normal == normal => (0..3).all(|edge| {
                let [from, to] = [edge, edge + 1].map(|corner| triangle.corners[corner % 3]);
                dot_wide(points[1] - from, across(to - from, normal)) < 0 || !is_convex_edge(triangle, edge)
            }),
            _ => false,
        }
    }

    /// A manifold of the time `t`, as the solver needs it at the start of the step.
    fn carried_back(&self, mut found: Manifold, t: Fx) -> Manifold {
        let (a, b, frame) = (&self.passage.a, &self.passage.b, self.passage.b.at(t));
        found.leave(&self.part.map_or(frame, |part| quick::after(&frame, part)));
        let (moved, normal, mut back) = ([a.moved(t), b.moved(t)], found.normal, Manifold::new(found.normal));
        for point in found.points() {
            let (on_a, on_b) = (point.on_a - moved[0], point.on_a - quick::times(normal, point.gap) - moved[1]);
            let way = self.way(t, [on_a - a.centre, on_b - b.centre], moved[0] - moved[1]);
            let gap = (point.gap - quick::dot(normal, way)).max(Fx::ZERO);
            if back.is_empty() {
                back.shift = on_b - (on_a - quick::times(normal, gap));
            }
            back.push(on_a, gap);
        }
        back.skims = found.skims;
        back
    }
}
