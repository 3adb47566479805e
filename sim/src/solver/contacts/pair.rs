//! The narrow phase for one pair: keep its manifold if the two have barely moved (Box3D's contact recycling), or else
//! make a new one and hand the old impulses on.

use super::lanes::POINT;
use super::patch::{Patch, coefficient, project};
use crate::collide::{Aabb, Manifold, manifold};
use crate::constants::{ADVANCES, MARGIN_STEP, MAX_PAIR_OFFSET, SLOP, SPECULATIVE_MARGIN};
use crate::id::ObjectId;
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::object::Definition;
use crate::range::clamp_each;
use crate::solver::{Body, Clock, quick};
use crate::state::{Contact, Impulses, Reference};

/// Where an object is and how it may move in this tick, in the forms that finding contacts needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    /// Around all that it may touch in this tick.
    pub bounds: Aabb,
    pub pose: Pose,
    axes: Mat3,
    /// The rotation in Q30.
    turn: [i32; 4],
    pub travel: Vec3,
    /// How far turning may move its surface.
    swing: Fx,
}

impl Place {
    pub fn resting(definition: &Definition, pose: &Pose) -> Self {
        Self::new(definition, pose, Mat3::from_quat(pose.rotation), Vec3::ZERO, Fx::ZERO)
    }

    #[inline]
    pub fn moving(body: &Body, clock: &Clock) -> Self {
        let angle = quick::mul(quick::spread(body.spin), clock.tick_seconds).min(Fx::ONE);
        let swing = quick::mul(angle, body.definition.sweep);
        Self::new(&body.definition, &body.motion.pose, body.axes, body.travel(clock), swing)
    }

    #[inline]
    fn new(definition: &Definition, pose: &Pose, axes: Mat3, travel: Vec3, swing: Fx) -> Self {
        const MARGIN: Fx = Fx::from_bits(SPECULATIVE_MARGIN.to_bits() / 2);
        let half = quick::add(definition.shape().rotated_half_extents(&axes), Vec3::splat(swing + MARGIN));
        let Aabb { min, max } = Aabb::around(pose.position, half);
        let bounds =
            Aabb { min: quick::add(min, travel.min(Vec3::ZERO)), max: quick::add(max, travel.max(Vec3::ZERO)) };
        let turn = pose.rotation.to_array().map(|part| ((part.to_bits() + 2) >> 2) as i32);
        Self { bounds, pose: *pose, axes, turn, travel, swing }
    }
}

/// One object of a pair whose bounds overlap.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub id: ObjectId,
    pub definition: &'a Definition,
    pub place: &'a Place,
}

/// What the solver needs for a contact in this tick, beyond its patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub gaps: [Fx; 4],
    /// The patch's directions in the world's frame.
    pub directions: [[i32; 3]; 3],
    pub friction: i32,
    pub restitution: i32,
}

/// `from`⁻¹ · `to`, for rotations in Q30.
#[inline]
fn turn_between(from: [i32; 4], to: [i32; 4]) -> [i32; 4] {
    let ([ax, ay, az, aw], [bx, by, bz, bw]) = (from.map(i64::from), to.map(i64::from));
    let parts = [
        aw * bx - ax * bw - ay * bz + az * by,
        aw * by - ay * bw - az * bx + ax * bz,
        aw * bz - az * bw - ax * by + ay * bx,
        aw * bw + ax * bx + ay * by + az * bz,
    ];
    parts.map(|part| ((part + (1 << 29)) >> 30) as i32)
}

fn steps(distance: Fx) -> u16 {
    (distance.to_bits() / MARGIN_STEP.to_bits()).min(u16::MAX.into()) as u16
}

/// How the pair stands now.
#[inline]
fn relation(a: Side, b: Side) -> Reference {
    let (from, to) = (b.place, a.place);
    let stamp = a.definition.stamp ^ b.definition.stamp.rotate_left(1);
    Reference {
        offset: clamp_each(
            quick::inward(&from.axes, quick::sub(to.pose.position, from.pose.position)),
            MAX_PAIR_OFFSET,
        ),
        turn: turn_between(from.turn, to.turn),
        reach: steps(quick::spread(quick::sub(to.travel, from.travel)) + to.swing + from.swing),
        stamp: stamp as u32,
    }
}

fn manifold_at(a: Side, b: Side, reference: &Reference) -> Manifold {
    let margin = SPECULATIVE_MARGIN + MARGIN_STEP * i32::from(reference.reach);
    manifold(a.definition.shape(), b.definition.shape(), &reference.pose(), margin)
}

/// The manifold of a pair, and the pose that it was made at.
///
/// A pair that is still far apart is moved along its path to where it meets. Otherwise a fast body would be stopped
/// by the plane of a face or corner that it is in fact going to pass.
fn meeting(a: Side, b: Side, now: Reference) -> (Reference, Manifold) {
    let (mut reference, mut found) = (now, manifold_at(a, b, &now));
    let swing = a.place.swing + b.place.swing;
    let mut path = None;
    for _ in 0..ADVANCES {
        let Some(gap) = found.points().iter().map(|point| point.gap).min() else { break };
        let clear = gap - swing - SPECULATIVE_MARGIN;
        if clear <= Fx::ZERO {
            break;
        }
        let left = path.get_or_insert_with(|| quick::inward(&b.place.axes, a.place.travel - b.place.travel));
        let closing = -quick::dot(found.normal, *left);
        if closing < clear {
            return (reference, Manifold::EMPTY);
        }
        let advance = *left * ((gap - swing - SLOP) / closing).min(Fx::ONE);
        *left -= advance;
        reference.offset = clamp_each(reference.offset + advance, MAX_PAIR_OFFSET);
        reference.reach = steps(quick::spread(*left) + swing);
        found = manifold_at(a, b, &reference);
    }
    (reference, found)
}

/// Whether the pair would have contact points in this tick.
pub(crate) fn would_touch(a: Side, b: Side) -> bool {
    !meeting(a, b, relation(a, b)).1.points().is_empty()
}

/// A's turn since `reference`, about its own axes, in radians.
#[inline]
fn turn_since(reference: &Reference, now: &Reference) -> Vec3 {
    let [x, y, z, w] = turn_between(reference.turn, now.turn);
    Vec3::from_array([x, y, z].map(|part| Fx::from_bits(i64::from(if w < 0 { -part } else { part }) << 3)))
}

/// The pair's contact in this tick, given the last tick's. If it has points, it comes with its stance, and with whether
/// its patch had to be built in `fresh` because the `cached` one would not do.
#[inline]
pub(crate) fn renew(
    a: Side,
    b: Side,
    last: Option<&Contact>,
    cached: Option<&Patch>,
    fresh: &mut Patch,
) -> (Contact, Option<(Stance, bool)>) {
    let now = relation(a, b);
    let (one, other) = (a.definition, b.definition);
    let kept =
        last.filter(|last| (last.reference.reach, last.reference.stamp) == (now.reach, now.stamp)).and_then(|last| {
            let turn = turn_since(&last.reference, &now);
            let moved = quick::spread(quick::sub(now.offset, last.reference.offset))
                + quick::mul(quick::spread(turn), one.reach);
            (moved < one.recycle_distance.min(other.recycle_distance)).then_some((last, turn))
        });
    let (mut contact, turn, cached) = match kept {
        Some((last, _)) if last.count == 0 => return (*last, None),
        Some((last, turn)) => {
            let cached =
                cached.filter(|patch| patch.reference == last.reference && patch.stamps == [one.stamp, other.stamp]);
            if cached.is_none() {
                fresh.build(one, other, last.reference, &manifold_at(a, b, &last.reference));
            }
            (Contact { count: cached.unwrap_or(fresh).count, ..*last }, turn, cached)
        }
        None => {
            let (reference, found) = meeting(a, b, now);
            let reference = if found.points().is_empty() { now } else { reference };
            let mut contact = Contact {
                a: a.id,
                b: b.id,
                reference,
                count: found.points().len() as u8,
                touching: false,
                spots: Default::default(),
                impulses: Impulses::default(),
            };
            if contact.count > 0 {
                fresh.build(one, other, reference, &found);
                contact.spots = fresh.spots;
                last.inspect(|last| contact.inherit(last));
            }
            (contact, Vec3::ZERO, None)
        }
    };
    if contact.count == 0 {
        return (Contact { touching: false, ..contact }, None);
    }
    let stance = stance(a, b, cached.unwrap_or(fresh), quick::sub(now.offset, contact.reference.offset), turn);
    // A touch ends further out than it begins, so that it does not flicker.
    let near = if contact.touching { SLOP * 2 } else { SLOP };
    contact.touching = stance.gaps[..contact.count.into()].iter().any(|&gap| gap <= near);
    (contact, Some((stance, cached.is_none())))
}

/// Each gap is the patch's, plus its row's Jacobian times the small way that A has moved and turned since.
#[inline]
fn stance(a: Side, b: Side, patch: &Patch, moved: Vec3, turn: Vec3) -> Stance {
    let normal = Vec3::from_array(patch.directions[0].map(|part| Fx::from_bits(i64::from(part) << (32 - POINT))));
    let linear = quick::dot(normal, moved).to_bits();
    let turn = quick::scale(turn, a.definition.inertia.gyration).to_array().map(|part| part.to_bits() as i32);
    let mut gaps = [Fx::ZERO; 4];
    for ((gap, built), row) in gaps.iter_mut().zip(patch.gaps).zip(&patch.points).take(patch.count.into()) {
        *gap = Fx::from_bits(built.to_bits() + linear + i64::from(project([row[0], row[1], row[2]], turn)));
    }
    let axes = quick::rows(&b.place.axes).map(|row| row.to_array().map(|part| (part.to_bits() >> (32 - POINT)) as i32));
    let friction = quick::mul(a.definition.friction_root, b.definition.friction_root);
    Stance {
        gaps,
        directions: patch.directions.map(|direction| axes.map(|row| project(row, direction))),
        friction: (friction.to_bits() >> (32 - POINT)).min(i32::MAX.into()) as i32,
        restitution: coefficient(a.definition.restitution.max(b.definition.restitution)),
    }
}

impl Contact {
    /// A fast pair that missed may only have missed in that direction, so the next tick has to look again.
    #[inline]
    pub fn is_worth_keeping(&self) -> bool {
        self.count > 0 || self.reference.reach == 0
    }

    /// Gives each of the last manifold's impulses to the nearest new point, which keeps their sum.
    fn inherit(&mut self, last: &Self) {
        self.touching = last.touching;
        self.impulses = Impulses { normal: [0; 4], ..last.impulses };
        for (old, impulse) in last.spots.iter().zip(last.impulses.normal).take(last.count.into()) {
            let distance =
                |new: &[i8; 3]| (0..3).map(|axis| (i32::from(new[axis]) - i32::from(old[axis])).pow(2)).sum::<i32>();
            let nearest = (0..self.count.into()).min_by_key(|&index| distance(&self.spots[index])).unwrap_or(0);
            self.impulses.normal[nearest] = self.impulses.normal[nearest].saturating_add(impulse);
        }
    }
}
