//! Finds what a vehicle's wheels stand on.
//!
//! Each wheel is lowered from the top of its travel, at the place that it is about to reach. So it meets a kerb in the step
//! that takes it there, at any speed.

use crate::broadphase::{Place, Side};
use crate::collide::Descent;
use crate::constants::STEEPEST_GROUND;
use crate::math::{Fx, Mat3, Vec3, quick};
use crate::object::Mount;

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
    /// The same with the way that the strut is expected to sink. The ground with the most is the one that counts.
    height: Fx,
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

    /// The highest of these objects under a wheel, with the caller's mark for it. Of equals, the first.
    #[inline]
    pub fn ground<'b, T>(
        &self,
        mount: &Mount,
        others: impl Iterator<Item = (T, Side<'b>)>,
    ) -> Option<(T, Side<'b>, Foothold)> {
        let mut highest: Option<(T, Side, Foothold)> = None;
        for (mark, other) in others.filter(|(_, other)| other.place.bounds.overlaps(&self.side.place.bounds)) {
            if let Some(found) = self.lower(mount, other)
                && highest.as_ref().is_none_or(|(.., best)| found.height > best.height)
            {
                highest = Some((mark, other, found));
            }
        }
        highest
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
        let facing = |side| quick::dot(quick::outward(&theirs.axes, side), quick::outward(&self.axes, landing.normal));
        if other.definition.one_way().is_some_and(|side| facing(side) < STEEPEST_GROUND) {
            return None;
        }
        let (ahead, compression) = (Vec3 { y: Fx::ZERO, ..way }, top - landing.distance);
        Some(Foothold { ahead, compression, normal: landing.normal, piece: landing.piece, height: compression - way.y })
    }
}

/// Whether any wheel of a `vehicle` would take the object `wanted` for its ground, of all these that it meets.
pub(crate) fn would_stand_on<'a>(vehicle: Side, wanted: Side, others: impl Iterator<Item = Side<'a>> + Clone) -> bool {
    let Some(chassis) = vehicle.definition.chassis() else { return false };
    let struts = Struts::of(vehicle);
    chassis.mounts.iter().filter(|mount| struts.lower(mount, wanted).is_some()).any(|mount| {
        let ground = struts.ground(mount, others.clone().map(|other| ((), other)));
        ground.is_some_and(|(_, ground, _)| ground.id == wanted.id)
    })
}
