//! Finds what a vehicle's wheels stand on.
//!
//! Each wheel is lowered from the top of its travel, at the place that it is about to reach. So it meets a kerb in the step
//! that takes it there, at any speed.

use alloc::vec::Vec;

use crate::broadphase::{Place, Side};
use crate::collide::Descent;
use crate::constants::{
    HELD_ONE_WAY_COSINE, LITTER_DIVISOR, ONE_WAY_COSINE, PINNED_COSINE, STEEPEST_GROUND, STUCK_DIVISOR,
    TYRE_GIVE_DIVISOR,
};
use crate::math::{Fx, Mat3, Vec3, quick};
use crate::object::Mount;
use crate::state::WheelState;

/// A vehicle at the start of a step.
#[derive(Clone, Copy)]
pub(crate) struct Struts<'a> {
    side: Side<'a>,
    /// Its own axes. Every strut lies along their Y.
    pub axes: Mat3,
}

/// The ground that a wheel comes to in a step. Its vectors are in the vehicle's own axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foothold {
    /// How far the strut is expected to move over the ground, square to itself.
    pub ahead: Vec3,
    /// The metres that the spring would be compressed by there. It is below zero if the wheel is clear.
    pub compression: Fx,
    pub normal: Vec3,
    /// The triangle or part of the ground's shape.
    pub piece: u32,
    /// The least Y of a normal that the wheel may press along without shooting the ground out.
    pub steepest: Fx,
    /// The same with the way that the strut is expected to sink. The ground with the most is the one that counts.
    height: Fx,
}

/// An object that a wheel comes to, with the caller's mark for it.
#[derive(Clone, Copy)]
pub(crate) struct Met<'a, T> {
    pub mark: T,
    pub side: Side<'a>,
    pub foothold: Foothold,
}

/// A lighter body in a wheel's way, which the wheel pushes along its ground.
#[derive(Clone, Copy)]
pub(crate) struct Chock<'a, T> {
    pub met: Met<'a, T>,
    /// The way in which it pushes the wheel back, in the vehicle's own axes, and how far the two overlap that way.
    pub level: Vec3,
    pub overlap: Fx,
    /// Of its slope. A push of more than this times the spring's force would lift the wheel.
    pub tangent: Fx,
}

impl<T> Met<'_, T> {
    #[inline]
    fn higher(self, other: Self) -> Self {
        if other.foothold.height > self.foothold.height { other } else { self }
    }
}

/// How far a point at this lever from its centre is expected to move.
#[inline]
fn travel_at(place: &Place, lever: Vec3) -> Vec3 {
    let course = &place.course;
    if course.turn == Vec3::ZERO { course.travel } else { quick::add(course.travel, quick::cross(course.turn, lever)) }
}

#[inline]
fn own_axes(Side { definition, place, .. }: Side) -> Mat3 {
    if definition.centre.is_some() { quick::axes(place.pose().rotation) } else { place.axes }
}

impl<'a> Struts<'a> {
    #[inline]
    pub fn of(side: Side<'a>) -> Self {
        Self { side, axes: own_axes(side) }
    }

    /// What a wheel comes to among these objects. Its ground is the highest, and of equals the first.
    ///
    /// A steep part of a lighter body would shoot out from under the wheel, and leave it with no ground for the rest of the step.
    /// So where there is firmer ground that is a [`Chock`], until it turns out not to give way.
    #[inline]
    pub fn footing<'b, T: Copy>(
        &self,
        mount: &Mount,
        last: Option<&WheelState>,
        others: impl Iterator<Item = (T, Side<'b>)>,
    ) -> Option<(Met<'b, T>, Option<Chock<'b, T>>)> {
        let (mut firm, mut loose) = (None, Vec::new());
        for (mark, side) in others.filter(|(_, other)| other.place.bounds.overlaps(&self.side.place.bounds)) {
            let found = self.lower(mount, side).filter(|found| self.is_solid(mount, last, side, found));
            let Some(met) = found.map(|foothold| Met { mark, side, foothold }) else { continue };
            if side.definition.is_dynamic() && side.definition.mass < self.side.definition.mass {
                loose.push(met);
            } else {
                firm = Some(firm.map_or(met, |best: Met<T>| best.higher(met)));
            }
        }
        match firm {
            Some(firm) if !loose.is_empty() => Some(self.among_loose(mount, last, firm, &loose)),
            _ => firm.or_else(|| loose.into_iter().reduce(Met::higher)).map(|ground| (ground, None)),
        }
    }

    fn among_loose<'b, T: Copy>(
        &self,
        mount: &Mount,
        last: Option<&WheelState>,
        firm: Met<'b, T>,
        loose: &[Met<'b, T>],
    ) -> (Met<'b, T>, Option<Chock<'b, T>>) {
        let is_pinned = |met: &Met<T>| quick::dot(firm.foothold.normal, met.foothold.normal) >= PINNED_COSINE;
        let mut ground = loose.iter().copied().filter(is_pinned).fold(firm, Met::higher);
        if self.is_litter(ground.side, firm.foothold.normal, mount.wheel.radius) {
            ground.foothold.steepest = PINNED_COSINE.min(ground.foothold.normal.y);
        }
        let (up, radius) = (ground.foothold.normal, mount.wheel.radius);
        let met = loose.iter().copied().filter(|met| !self.is_litter(met.side, up, radius)).fold(ground, Met::higher);
        let Foothold { ahead, normal, height, .. } = met.foothold;
        let Some(level) = quick::unit(normal - up * normal.dot(up)).filter(|_| met.side.id != ground.side.id) else {
            return (ground, None);
        };
        // Along the normal: where the wheel is going to be, and where it is now.
        let (sine, later) = (level.dot(normal), (height - ground.foothold.height) * normal.y);
        let now = later + level.dot(ahead) * sine;
        let was_met = last.is_none_or(|last| last.touched().any(|id| id == met.side.id));
        let (slop, run) = (radius / STUCK_DIVISOR, level.dot(ground.foothold.ahead));
        let gives_way = (level.dot(ahead) - run).abs() > run.abs() / 2 + slop;
        let bears = |last: &WheelState| {
            let sprung = mount.wheel.stiffness * last.compression;
            last.ground == Some(met.side.id) && last.forces[0] * self.side.definition.mass > sprung / 4
        };
        if now.min(later) > slop && (was_met && !gives_way || last.is_some_and(bears)) {
            return (met, None);
        }
        (ground, Some(Chock { met, level, overlap: now / sine, tangent: sine / normal.y }))
    }

    /// Whether a tyre gives round it, as it lies on ground with the normal `up`.
    fn is_litter(&self, other: Side, up: Vec3, radius: Fx) -> bool {
        let (definition, up) = (other.definition, quick::inward(&own_axes(other), quick::outward(&self.axes, up)));
        // It is as high as it would be lying flat, so a long plank that rocks stays litter.
        let upright =
            up.map(|part| if part * part > Fx::ONE - PINNED_COSINE * PINNED_COSINE { part.abs() } else { Fx::ZERO });
        definition.is_dynamic()
            && definition.held.is_empty()
            && definition.mass < self.side.definition.mass / LITTER_DIVISOR
            && definition.shape().local_bounds().size().dot(upright) <= radius / TYRE_GIVE_DIVISOR
    }

    /// A one-way object takes a wheel that was clear of it on its solid side, and keeps one that it has.
    #[inline]
    fn is_solid(&self, mount: &Mount, last: Option<&WheelState>, other: Side, found: &Foothold) -> bool {
        let Some(side) = other.definition.one_way() else { return true };
        let facing = quick::dot(quick::outward(&other.place.axes, side), quick::outward(&self.axes, found.normal));
        let is_held = last.is_some_and(|last| last.ground == Some(other.id));
        let climbed = (-quick::dot(found.ahead, found.normal) / found.normal.y).max(Fx::ZERO);
        let reached = last.map_or(mount.wheel.travel, |last| last.compression.max(Fx::ZERO));
        facing >= if is_held { HELD_ONE_WAY_COSINE } else { ONE_WAY_COSINE }
            && (is_held || found.compression <= reached + climbed + self.side.definition.margin)
    }

    #[inline]
    fn lower(&self, Mount { wheel, position }: &Mount, other: Side) -> Option<Foothold> {
        let (own, theirs) = (self.side.place, other.place);
        let lever = quick::outward(&own.axes, *position);
        let from_theirs = quick::add(quick::sub(own.centre, theirs.centre), lever);
        let way = quick::inward(&self.axes, quick::sub(travel_at(own, lever), travel_at(theirs, from_theirs)));
        let top = wheel.travel + way.y.max(Fx::ZERO);
        let start = quick::add(lever, quick::outward(&self.axes, Vec3 { y: top, ..way }));
        let mut descent = Descent {
            start: quick::add(quick::sub(own.centre, theirs.pose().position), start),
            axes: self.axes,
            radius: wheel.radius,
            length: wheel.travel + way.y.abs() + self.side.definition.margin,
        };
        if other.definition.centre.is_some() || theirs.turned_axes().is_some() {
            let (frame, Mat3 { x, y, z }) = (own_axes(other), self.axes);
            let [start, x, y, z] = [descent.start, x, y, z].map(|it| quick::inward(&frame, it));
            (descent.start, descent.axes) = (start, Mat3 { x, y, z });
        }
        let landing = descent.onto(other.definition.shape())?;
        let (ahead, compression) = (Vec3 { y: Fx::ZERO, ..way }, top - landing.distance);
        Some(Foothold {
            ahead,
            compression,
            normal: landing.normal,
            piece: landing.piece,
            steepest: STEEPEST_GROUND,
            height: compression - way.y,
        })
    }
}

/// Whether any wheel of a `vehicle` would stand on the object `wanted` or push it, of all these that it meets.
pub(crate) fn would_stand_on<'a>(vehicle: Side, wanted: Side, others: impl Iterator<Item = Side<'a>> + Clone) -> bool {
    let Some(chassis) = vehicle.definition.chassis() else { return false };
    let struts = Struts::of(vehicle);
    chassis.mounts.iter().filter(|mount| struts.lower(mount, wanted).is_some()).any(|mount| {
        let footing = struts.footing(mount, None, others.clone().map(|other| ((), other)));
        footing.is_some_and(|(ground, chock)| {
            ground.side.id == wanted.id || chock.is_some_and(|it| it.met.side.id == wanted.id)
        })
    })
}
