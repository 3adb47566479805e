//! Finds what a vehicle's wheels stand on.
//!
//! Each wheel is lowered from the top of its travel, at the place that it is about to reach. So it meets a kerb in the step
//! that takes it there, at any speed.

use crate::broadphase::{Place, Side};
use crate::collide::Descent;
use crate::constants::{HELD_ONE_WAY_COSINE, ONE_WAY_COSINE};
use crate::math::{Fx, Mat3, Vec3, quick};
use crate::object::Mount;
use crate::state::WheelState;

/// A loose body is litter if it is lighter than a vehicle by this factor.
const LITTER_SHARE: i32 = 10;
/// The cosine of 22°. A wheel that presses litter more squarely than this onto the ground pins it there by friction.
const PINNED: Fx = Fx::from_ratio(927, 1000);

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
    ///
    /// A wheel has one ground. The rim of a light loose body would shoot out from under it and leave it with none, so that
    /// gives way to anything firmer.
    #[inline]
    pub fn ground<'b, T>(
        &self,
        mount: &Mount,
        last: Option<&WheelState>,
        others: impl Iterator<Item = (T, Side<'b>)>,
    ) -> Option<(T, Side<'b>, Foothold)> {
        let mut highest: [Option<(T, Side, Foothold)>; 2] = [None, None];
        for (mark, other) in others.filter(|(_, other)| other.place.bounds.overlaps(&self.side.place.bounds)) {
            let highest = &mut highest[usize::from(self.is_litter(other))];
            if let Some(found) = self.lower(mount, other)
                && highest.as_ref().is_none_or(|(.., best)| found.height > best.height)
                && self.is_solid(mount, last, other, &found)
            {
                *highest = Some((mark, other, found));
            }
        }
        match highest {
            [Some(firm), Some(loose)] => {
                let is_pinned = quick::dot(firm.2.normal, loose.2.normal) >= PINNED;
                Some(if is_pinned && loose.2.height > firm.2.height { loose } else { firm })
            }
            [firm, loose] => firm.or(loose),
        }
    }

    #[inline]
    fn is_litter(&self, Side { definition, .. }: Side) -> bool {
        definition.is_dynamic()
            && definition.held.is_empty()
            && definition.mass < self.side.definition.mass / LITTER_SHARE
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
        Some(Foothold { ahead, compression, normal: landing.normal, piece: landing.piece, height: compression - way.y })
    }
}

/// Whether any wheel of a `vehicle` would take the object `wanted` for its ground, of all these that it meets.
pub(crate) fn would_stand_on<'a>(vehicle: Side, wanted: Side, others: impl Iterator<Item = Side<'a>> + Clone) -> bool {
    let Some(chassis) = vehicle.definition.chassis() else { return false };
    let struts = Struts::of(vehicle);
    chassis.mounts.iter().filter(|mount| struts.lower(mount, wanted).is_some()).any(|mount| {
        let ground = struts.ground(mount, None, others.clone().map(|other| ((), other)));
        ground.is_some_and(|(_, ground, _)| ground.id == wanted.id)
    })
}
