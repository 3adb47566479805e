//! Makes flush pieces one surface, whatever their shapes and whichever objects they belong to.
//!
//! A body on one tile is near the rim and the side of the next, and a contact with either would trip it. But that tile lies
//! wholly under the plane that already holds the body, so it cannot be met in any other direction. Its contact is made
//! again along that plane's normal. Contacts that then share a plane are merged, as those of one slab would be.

use super::feature::Feature;
use super::manifold::Manifold;
use super::manifolds::{Found, Manifolds, Piece};
use super::overlay::overlay;
use super::placed::Placed;
use super::tolerance::{self, Footing};
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::shape::{Convex, Shape};

/// The cosine of 0.03°.
const PARALLEL: Fx = Fx::from_bits(Fx::ONE.to_bits() - 600);

/// Where a manifold has B's surface.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    point: Vec3,
}

impl Plane {
    fn height(&self, point: Vec3) -> Fx {
        (point - self.point).dot(self.normal)
    }
}

impl Manifolds {
    /// The frame of one source in that of another.
    fn frame(&self, of: u32, within: u32) -> Option<Pose> {
        let pose = |source: u32| &self.sources[source as usize].pose;
        (of != within).then(|| pose(within).after(&Pose::IDENTITY.relative_to(pose(of))))
    }

    fn plane(&self, of: &Found, within: u32) -> Option<Plane> {
        let (manifold, first) = (&of.manifold, of.manifold.points().first()?);
        let (normal, point) = (manifold.normal, first.on_a - manifold.normal * first.gap + manifold.shift);
        Some(self.frame(of.source, within).map_or(Plane { normal, point }, |frame| Plane {
            normal: frame.rotation.rotate(normal),
            point: frame.transform(point),
        }))
    }

    /// Tells whether one source hid anything of another's. `shape_of` gives each source's shape.
    pub fn hide_seams<'a>(&mut self, a: &Shape, shape_of: impl Fn(u32) -> &'a Shape) -> bool {
        // A heightfield knows all its own edges.
        if self.found.len() < 2 || self.sources.len() == 1 && shape_of(0).is_heightfield() {
            return false;
        }
        self.waiting.clear();
        self.waiting.extend(self.found.iter().zip(0..).map(|(found, index)| (found.manifold.least_gap(), index)));
        self.waiting.sort_unstable();
        let mut across = false;
        // Of two that could hide each other, the farther goes.
        for at in (0..self.waiting.len()).rev() {
            let victim = &self.found[self.waiting[at].1 as usize];
            // A source's own pieces come first, so that other sources make a difference only where they are needed.
            let covers = [true, false].into_iter().flat_map(|own| {
                let covers = self.waiting.iter().map(|&(_, index)| &self.found[index as usize]);
                covers.filter(move |cover| (cover.source == victim.source) == own).take(Self::CAPACITY * 2)
            });
            let mut hidden = covers.filter_map(|cover| Some((cover.source, self.under(victim, cover, a, &shape_of)?)));
            if let Some((cover, manifold)) = hidden.next() {
                let victim = &mut self.found[self.waiting[at].1 as usize];
                victim.manifold = manifold;
                self.sources[victim.source as usize].outcome.lasting &= cover == victim.source;
                across |= cover != victim.source;
            }
        }
        across
    }

    /// If `cover` holds A off the piece that `victim` is with: what is left of that contact.
    fn under<'a>(
        &self,
        victim: &Found,
        cover: &Found,
        a: &Shape,
        shape_of: impl Fn(u32) -> &'a Shape,
    ) -> Option<Manifold> {
        let differs = |it: &Plane| {
            victim.manifold.skims && !cover.manifold.skims || it.normal.dot(victim.manifold.normal) < PARALLEL
        };
        let plane = self.plane(cover, victim.source).filter(differs)?;
        let (source, normal) = (&self.sources[victim.source as usize], plane.normal);
        let (other, part) = match victim.other {
            Piece::Solid(index) => shape_of(victim.source).piece(index)?,
            Piece::Triangle(index) => (Convex::Triangle(&self.triangles[index as usize]), None),
        };
        let part = part.map(|part| (part.position, Mat3::from_quat(part.rotation)));
        let other = part.as_ref().map_or(Placed::home(other), |(origin, axes)| Placed::new(other, *origin, axes));
        if plane.height(other.extreme(normal)) > Footing::Firm.level(source.thickness) {
            return None;
        }
        let (own, part) = a.piece(victim.own)?;
        let pose = part.map_or(source.pose, |part| source.pose.after(part));
        let axes = Mat3::from_quat(pose.rotation);
        let own = Placed::new(own, pose.position, &axes);
        let sunk = cover.manifold.least_gap().min(Fx::ZERO) - tolerance::level(source.thickness);
        if plane.height(own.extreme(-normal)) < sunk {
            return None;
        }
        let face = Feature::leading(&other, normal);
        Some(if face.normal.is_some_and(|face| face.dot(normal) >= PARALLEL) {
            overlay(
                &Feature::leading(&own, -normal),
                &face,
                normal,
                tolerance::preference(source.thickness),
                source.margin,
            )
        } else {
            Manifold::EMPTY
        })
    }

    /// Gives all the manifolds in one plane to the first source that is about as near as any, among sources that are
    /// `alike`. Tells whether there were any.
    pub fn join_planes(&mut self, alike: impl Fn(u32, u32) -> bool) -> bool {
        let mut any = false;
        for at in 0..self.found.len() {
            let lender = self.found[at];
            let Some(plane) = self.plane(&lender, lender.source) else { continue };
            let flush = Footing::Firm.level(self.sources[lender.source as usize].thickness);
            let level = self.found.iter().filter(|other| {
                let is_level =
                    |it: Plane| it.normal.dot(plane.normal) >= PARALLEL && plane.height(it.point).abs() <= flush;
                (other.source == lender.source || alike(other.source, lender.source))
                    && self.plane(other, lender.source).is_some_and(is_level)
            });
            let least = level.clone().map(|other| other.manifold.least_gap()).fold(Fx::MAX, Fx::min);
            let owner = level.filter(|other| other.manifold.least_gap() <= least + flush / 2).map(|it| it.source).min();
            let Some((owner, frame)) = owner.and_then(|it| Some((it, self.frame(lender.source, it)?))) else {
                continue;
            };
            let (outcome, lent) = (&mut self.sources[lender.source as usize].outcome, &lender.manifold);
            let lent = (lent.least_gap(), [lent.middle(), lent.normal]);
            outcome.lent = outcome.lent.into_iter().chain([lent]).min_by_key(|&(gap, _)| gap);
            (outcome.lasting, any) = (false, true);
            self.sources[owner as usize].outcome.lasting = false;
            self.found[at].manifold.leave(&frame);
            self.found[at].source = owner;
        }
        any
    }
}
