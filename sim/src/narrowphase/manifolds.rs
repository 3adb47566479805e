//! A pair's manifolds in this step, each with what it can be made again from.

use alloc::vec::Vec;

use crate::broadphase::{Place, Side};
use crate::collide::{Drift, Encounter, Footing, Manifold, Manifolds, Outcome, Overlap, Passage, Trajectory};
use crate::constants::{MAX_PAIR_OFFSET, SLOP};
use crate::math::fine::each;
use crate::math::{Fx, Mat3, Pose, Vec3, quick};
use crate::object::Definition;
use crate::range::clamp_each;
use crate::shape::Shape;
use crate::state::Reference;

/// Buffers for finding manifolds.
#[derive(Clone, Default)]
pub(crate) struct NarrowPhase {
    /// In the frame of B's centre.
    pub(super) found: Vec<Manifold>,
    /// Whether those follow from the pair's [`Reference`] alone.
    pub(super) lasting: bool,
    /// As [`Outcome::lent`].
    pub(super) lent: Option<(Fx, [Vec3; 2])>,
    pieces: Manifolds,
}

/// `from`⁻¹ · `to`, for rotations in Q30.
#[inline(always)]
pub(super) fn turn_between(from: [i32; 4], to: [i32; 4]) -> [i32; 4] {
    let ([ax, ay, az, aw], [bx, by, bz, bw]) = (from.map(i64::from), to.map(i64::from));
    let round = |part: i64| ((part + (1 << 29)) >> 30) as i32;
    [
        round(aw * bx - ax * bw - ay * bz + az * by),
        round(aw * by - ay * bw - az * bx + ax * bz),
        round(aw * bz - az * bw - ax * by + ay * bx),
        round(aw * bw + ax * bx + ay * by + az * bz),
    ]
}

/// A moving pair looks further ahead in steps of 2 to this power of least bits, so that slow ones keep their manifolds.
#[inline(always)]
fn step_bits(a: &Definition, b: &Definition) -> u32 {
    (a.margin.min(b.margin).to_bits() | 2).ilog2() - 1
}

/// At least as much as any gap between the two can change in this step.
#[inline(always)]
pub(super) fn motion(a: Side, b: Side) -> Fx {
    let travel = quick::sub(a.place.course.travel, b.place.course.travel);
    let most = quick::length_bound(travel) + a.place.swing + b.place.swing;
    let [rider, carrier] = if a.definition.reach > b.definition.reach { [b, a] } else { [a, b] };
    let is_carried = carrier.place.swing > rider.definition.met * 2 && a.place.even && b.place.even;
    if is_carried { most.min(motion_on(rider, carrier)) } else { most }
}

/// The same, from how one moves as the other sees it. That is little for two that turn together.
#[inline]
fn motion_on(rider: Side, carrier: Side) -> Fx {
    let (own, frame) = (&rider.place.course, &carrier.place.course);
    let (travel, arm) = (quick::sub(own.travel, frame.travel), quick::sub(rider.place.centre, carrier.place.centre));
    let slip = quick::length_bound(quick::sub(travel, quick::cross(frame.turn, arm)));
    let turn = quick::mul(quick::length_bound(quick::sub(own.turn, frame.turn)), rider.definition.sweep);
    slip + turn + quick::mul(quick::spread(frame.turn), quick::spread(travel) / 2)
}

/// Two bodies that lie in a heap and do not bounce may meet on a plane that is as old as one that they would keep.
#[inline(always)]
fn leeway(a: Side, b: Side) -> Fx {
    let is_heaped = a.place.held && b.place.held && !(a.definition.may_bounce() || b.definition.may_bounce());
    if is_heaped { a.definition.recycle_distance.min(b.definition.recycle_distance) } else { Fx::ZERO }
}

/// Whether a gap that counts as open may close in this `motion`, and somewhere else than where it is now.
#[inline(always)]
pub(super) fn may_close(a: Side, b: Side, gap: Fx, motion: Fx) -> bool {
    gap <= motion && motion > leeway(a, b)
}

/// Whether their bounding spheres stay further apart than their margin.
#[inline(always)]
pub(super) fn are_clear(a: Side, b: Side, motion: Fx) -> bool {
    let margin = a.definition.margin.min(b.definition.margin);
    let (range, offset) =
        (a.definition.reach + b.definition.reach + margin, quick::sub(a.place.centre, b.place.centre));
    let is_beyond = |range: Fx| quick::dot_wide(offset, offset) > range.mul_wide(range);
    is_beyond(range + motion) || motion > margin && is_beyond(range) && pass_clear([a.place, b.place], offset, range)
}

/// Whether two centres that begin `offset` apart stay further apart than `range`.
#[inline(never)]
fn pass_clear([a, b]: [&Place; 2], offset: Vec3, range: Fx) -> bool {
    let sway = |place: &Place| if place.even { Fx::ZERO } else { place.swing };
    let range = range + sway(a) + sway(b) + quick::spread(quick::sub(a.course.bend, b.course.bend)) / 4;
    let travel = quick::sub(a.course.travel, b.course.travel);
    let closing = -quick::dot(offset, travel);
    let share = if closing > Fx::ZERO { (closing / quick::dot(travel, travel)).min(Fx::ONE) } else { Fx::ZERO };
    let nearest = quick::add(offset, quick::times(travel, share));
    quick::dot_wide(nearest, nearest) > range.mul_wide(range)
}

/// How the pair stands now, and its [`motion`].
#[inline(always)]
pub(super) fn relation(a: Side, b: Side) -> (Reference, Fx) {
    let motion = motion(a, b);
    (relation_in(a, b, motion), motion)
}

#[inline(always)]
pub(super) fn relation_in(a: Side, b: Side, motion: Fx) -> Reference {
    let (from, to) = (b.place, a.place);
    Reference {
        offset: clamp_each(quick::inward(&from.axes, quick::sub(to.centre, from.centre)), MAX_PAIR_OFFSET),
        turn: turn_between(from.turn, to.turn),
        reach: (motion.to_bits() >> step_bits(a.definition, b.definition)).min(u16::MAX.into()) as u16,
        part: 0,
        stamp: Reference::stamp_of(a.definition, b.definition),
    }
}

/// A reference counts between centres of mass, and an encounter between the shapes' own frames.
#[inline(always)]
pub(super) fn encounter<'a>(a: &'a Definition, b: &'a Definition, reference: &Reference) -> Encounter<'a> {
    let mut pose = reference.pose();
    if let Some(origin) = &a.origin {
        pose = quick::after(&pose, origin);
    }
    Encounter {
        a: a.shape(),
        b: b.shape(),
        pose: b.centre.as_ref().map_or(pose, |centre| quick::after(centre, &pose)),
        margin: a.margin.min(b.margin) + Fx::from_bits(i64::from(reference.reach) << step_bits(a, b)),
        footing: if b.is_dynamic() { Footing::Loose } else { Footing::Firm },
    }
}

/// The axes of an object's shape.
#[inline(always)]
fn shape_axes(side: Side) -> Mat3 {
    let Some(centre) = &side.definition.centre else { return side.place.axes };
    let rows = quick::rows(&quick::axes(centre.rotation));
    let [x, y, z] = each!(|axis| quick::outward(&side.place.axes, rows[axis]));
    Mat3 { x, y, z }
}

#[inline(always)]
fn seen(side: Side, centre: Vec3, axes: &Mat3) -> Trajectory {
    side.place.course.seen(
        centre,
        #[inline(always)]
        |direction| quick::inward(axes, direction),
    )
}

fn passage(a: Side, b: Side, now: &Reference, motion: Fx) -> Passage {
    let (frame, axes) = (b.definition.centre.as_ref(), shape_axes(b));
    let centres = frame.map_or([now.offset, Vec3::ZERO], |frame| [frame.transform(now.offset), frame.position]);
    let bounds = [a.place.swing + b.place.swing, motion, leeway(a, b)];
    Passage::new(seen(a, centres[0], &axes), seen(b, centres[1], &axes), bounds)
}

/// Their passage, unless they move too little to close any gap that counts as open.
#[inline(always)]
pub(super) fn passage_if_any(a: Side, b: Side, now: &Reference, motion: Fx) -> Option<Passage> {
    (motion > a.definition.met.min(b.definition.met)).then(|| passage(a, b, now, motion))
}

/// How near they can come, with this much to spare.
#[inline(always)]
fn drift(a: Side, b: Side, spare: Fx) -> Drift {
    let (own, other) = (&a.place.course, &b.place.course);
    let bend = Fx::from_bits(quick::spread(quick::sub(own.bend, other.bend)).to_bits() / 4);
    let travel = quick::inward(&b.place.axes, quick::sub(own.travel, other.travel));
    let travel = b.definition.centre.as_ref().map_or(travel, |centre| quick::rotate(centre.rotation, travel));
    Drift { travel, stray: a.place.swing + b.place.swing + bend + spare }
}

/// The share of the step at which two objects first overlap in this way, as they follow their courses.
pub(crate) fn first_overlap(a: Side, b: Side, overlap: Overlap) -> Option<Fx> {
    let (now, motion) = relation(a, b);
    encounter(a.definition, b.definition, &now).first_overlap(&passage(a, b, &now, motion), overlap)
}

/// The same for a ball that goes with A, given by its centre in A's own frame and its radius.
pub(crate) fn first_overlap_of_ball(a: Side, (centre, radius): (Vec3, Fx), b: Side, overlap: Overlap) -> Option<Fx> {
    let ((now, motion), ball) = (relation(a, b), Shape::sphere(radius));
    let whole = encounter(a.definition, b.definition, &now);
    let pose = Pose::new(whole.pose.transform(centre), whole.pose.rotation);
    Encounter { a: &ball, pose, ..whole }.first_overlap(&passage(a, b, &now, motion), overlap)
}

impl Reference {
    #[inline(always)]
    pub(crate) fn stamp_of(a: &Definition, b: &Definition) -> u32 {
        (a.stamp ^ b.stamp.rotate_left(1)) as u32
    }

    /// For a contact that cannot be made again from a pose. It keeps only what a touch reports: a point and a normal in B's
    /// frame.
    pub(crate) fn fleeting(part: u8, [point, normal]: [Vec3; 2]) -> Self {
        let [x, y, z] = normal.to_array().map(|part| ((part.to_bits() + 2) >> 2) as i32);
        let offset = clamp_each(point, MAX_PAIR_OFFSET);
        Self { offset, turn: [x, y, z, 0], reach: 0, part: Self::FLEETING | part, stamp: 0 }
    }
}

impl NarrowPhase {
    /// Takes the manifolds that `pieces` has merged for a source.
    pub(super) fn take(&mut self, b: &Definition, pieces: Option<&Manifolds>, outcome: Outcome) {
        self.found.clear();
        self.found.extend_from_slice(pieces.unwrap_or(&self.pieces));
        self.centre_on(b);
        (self.lasting, self.lent) = (outcome.lasting, outcome.lent);
    }

    #[inline(always)]
    fn take_one(&mut self, b: &Definition, found: &Manifold, lasting: bool) {
        self.found.clear();
        if !found.is_empty() {
            self.found.push(*found);
            self.centre_on(b);
        }
        (self.lasting, self.lent) = (lasting, None);
    }

    /// Takes what was found from the frame of B's shape to that of its centre.
    #[inline(always)]
    fn centre_on(&mut self, b: &Definition) {
        if let Some(centre) = &b.centre {
            self.found.iter_mut().for_each(|found| found.enter(centre));
        }
    }

    /// The manifold that a lasting contact was made from, unless the contact was never real.
    pub(crate) fn recall(&mut self, a: &Definition, b: &Definition, reference: &Reference) -> Option<&Manifold> {
        let encounter = encounter(a, b, reference);
        if a.convex && b.convex {
            self.take_one(b, &encounter.manifold(), true);
        } else {
            let outcome = self.pieces.find(&encounter, None);
            self.take(b, None, outcome);
        }
        self.found.get(usize::from(reference.part))
    }

    /// A contact's point and normal, in the frame of B's centre.
    pub(crate) fn locate(&mut self, a: &Definition, b: &Definition, reference: &Reference) -> Option<[Vec3; 2]> {
        if reference.part >= Reference::FLEETING {
            return Some([reference.offset, reference.pose().rotation.vector()]);
        }
        self.recall(a, b, reference).map(|found| [found.middle(), found.normal])
    }

    /// Whether the pair would have contact points in this step.
    pub(crate) fn would_touch(&mut self, a: Side, b: Side) -> bool {
        let (now, motion) = relation(a, b);
        self.find(a, b, &now, motion);
        !self.found.is_empty()
    }

    #[inline(never)]
    pub(super) fn find(&mut self, a: Side, b: Side, now: &Reference, motion: Fx) {
        let encounter = encounter(a.definition, b.definition, now);
        if !(a.definition.convex && b.definition.convex) {
            let outcome = self.pieces.find(&encounter, passage_if_any(a, b, now, motion).as_ref());
            return self.take(b.definition, None, outcome);
        }
        // What stays well clear would only join two islands.
        let (margin, met) = (a.definition.margin.min(b.definition.margin), a.definition.met.min(b.definition.met));
        let drift = drift(a, b, margin);
        let found = if now.reach > 0 { encounter.manifold_within(&drift) } else { encounter.manifold() };
        let gap = found.least_gap();
        let closing = if found.is_empty() { Fx::ZERO } else { drift.closing(found.normal) };
        let looks_ahead = if found.is_empty() {
            found.skims && motion > SLOP
        } else {
            gap > met && may_close(a, b, gap, motion) && (found.skims || gap - met <= closing - margin)
        };
        if looks_ahead && let Some(later) = &encounter.look_ahead(&found, &passage(a, b, now, motion)) {
            return self.take_one(b.definition, later, false);
        }
        self.take_one(b.definition, if now.reach > 0 && gap > closing { &Manifold::EMPTY } else { &found }, true);
    }
}
