//! How two bodies move through a step. Time t runs from 0 to 1, and paths are followed to second order in it.

use crate::math::fine::Rotation;
use crate::math::quick::{self, mul, rotation};
use crate::math::{Fx, Pose, Quat, Vec3};

/// A body's way through a step, along the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Course {
    /// Its centre is moved by travel · t + bend · t (t − 1).
    pub travel: Vec3,
    pub bend: Vec3,
    /// It is turned by turn · t + twist · t (t − 1), as an axis times radians.
    pub turn: Vec3,
    pub twist: Vec3,
    /// From its centre to a point that it swings about. Its centre then takes an arc to the same end.
    pub arm: Vec3,
}

/// A [`Course`] in the frame of a pair.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trajectory {
    pub(super) centre: Vec3,
    pivot: Vec3,
    /// The pivot's.
    travel: Vec3,
    pub(super) bend: Vec3,
    turn: Vec3,
    twist: Vec3,
}

/// Both bodies' trajectories, in the frame that B's shape has at the start of the step.
#[derive(Debug)]
pub(crate) struct Passage {
    pub(super) a: Trajectory,
    pub(super) b: Trajectory,
    /// Of A's centre, less B's.
    pub(super) travel: Vec3,
    /// The most that their surfaces stray from that straight way.
    pub(super) swing: Fx,
    /// The most that any gap can change.
    pub(super) reach: Fx,
    /// How far the two may slide before a manifold that is made now is no longer right, if they need not be exact.
    pub(super) leeway: Fx,
}

/// How far A can come toward B in a step, in the frame that B's shape has at its start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    /// Of A's centre, less B's.
    pub travel: Vec3,
    /// The most that their surfaces stray from that straight way.
    pub stray: Fx,
}

impl Drift {
    /// The most that a gap along this direction, from B toward A, can close.
    #[inline(always)]
    pub fn closing(&self, normal: Vec3) -> Fx {
        self.stray - quick::dot(normal, self.travel).min(Fx::ZERO)
    }
}

#[inline(always)]
fn parabola(straight: Vec3, bend: Vec3, t: Fx) -> Vec3 {
    if t == Fx::ONE { straight } else { quick::add(quick::times(straight, t), quick::times(bend, mul(t, t - Fx::ONE))) }
}

/// Most parts of most courses are zero.
#[inline(always)]
fn unless_zero(part: Vec3, change: &impl Fn(Vec3) -> Vec3) -> Vec3 {
    if part == Vec3::ZERO { part } else { change(part) }
}

impl Course {
    pub fn straight(travel: Vec3) -> Self {
        Self { travel, ..Self::default() }
    }

    /// The same, but swinging about a point at this `arm` that itself goes straight by `travel`.
    pub fn about(arm: Vec3, turn: Vec3, travel: Vec3) -> Self {
        Self { travel: travel + arm - quick::rotate(rotation(turn), arm), turn, arm, ..Self::default() }
    }

    /// In a frame where its centre starts at `centre`, and which `inward` turns the world's directions to.
    #[inline(always)]
    pub fn seen(&self, centre: Vec3, inward: impl Fn(Vec3) -> Vec3) -> Trajectory {
        let (travel, bend) = (unless_zero(self.travel, &inward), unless_zero(self.bend, &inward));
        let (turn, twist) = (unless_zero(self.turn, &inward), unless_zero(self.twist, &inward));
        if self.arm == Vec3::ZERO {
            return Trajectory { centre, pivot: centre, travel, bend, turn, twist };
        }
        let arm = inward(self.arm);
        let travel = travel + quick::rotate(rotation(turn), arm) - arm;
        Trajectory { centre, pivot: centre + arm, travel, bend, turn, twist }
    }
}

impl Trajectory {
    /// Takes a point from where it starts to where it is at `t`.
    pub fn at(&self, t: Fx) -> Pose {
        let (moved, turned) = (parabola(self.travel, self.bend, t), self.turned(t));
        if turned == Vec3::ZERO {
            return Pose::new(moved, Quat::IDENTITY);
        }
        let rotation = rotation(turned);
        Pose::new(self.pivot + moved - quick::rotate(rotation, self.pivot), rotation)
    }

    #[inline(always)]
    pub(super) fn turned(&self, t: Fx) -> Vec3 {
        parabola(self.turn, self.twist, t)
    }

    #[inline(always)]
    pub(super) fn turns(&self) -> bool {
        quick::size(self.turn) | quick::size(self.twist) != 0
    }

    /// How far its centre has gone.
    #[inline(always)]
    pub(super) fn moved(&self, t: Fx) -> Vec3 {
        if self.pivot == self.centre { parabola(self.travel, self.bend, t) } else { self.swung(t) }
    }

    #[inline(never)]
    fn swung(&self, t: Fx) -> Vec3 {
        let lever = self.centre - self.pivot;
        parabola(self.travel, self.bend, t) + quick::rotate(rotation(self.turned(t)), lever) - lever
    }

    /// The most radians that it would turn in a step at any moment's rate, and how much of that is its twist.
    #[inline]
    fn rates(&self) -> [Fx; 2] {
        let twist = quick::length_bound(self.twist);
        [quick::length_bound(self.turn) + twist, twist]
    }
}

impl Passage {
    #[inline(always)]
    pub fn new(a: Trajectory, b: Trajectory, [swing, reach, leeway]: [Fx; 3]) -> Self {
        let travel = quick::sub(a.moved(Fx::ONE), b.moved(Fx::ONE));
        Self { a, b, travel, swing, reach: reach.min(quick::length_bound(travel) + swing), leeway }
    }

    /// Takes a pose that goes with A from where it starts to where B sees it at `t`.
    pub(super) fn carry(&self, start: &Pose, t: Fx) -> Pose {
        let (a, b) = (&self.a, &self.b);
        let (mut lever, mut turned) = (quick::sub(start.position, a.pivot), Rotation::of(start.rotation));
        if a.turns() {
            let turn = Rotation::by(a.turned(t));
            turned = turn.after(turned);
            if lever != Vec3::ZERO {
                lever = turn.rotate(lever);
            }
        }
        let moved = parabola(quick::sub(a.travel, b.travel), quick::sub(a.bend, b.bend), t);
        let mut position = quick::add(quick::add(a.pivot, moved), lever);
        if b.turns() {
            let back = Rotation::by(b.turned(t)).inverse();
            (position, turned) = (quick::add(b.pivot, back.rotate(quick::sub(position, b.pivot))), back.after(turned));
        }
        Pose::new(position, turned.rounded())
    }

    /// The most that A comes nearer to a plane of B's that has this normal.
    #[inline]
    pub(super) fn closing(&self, normal: Vec3) -> Fx {
        let bend = quick::spread(quick::sub(self.a.bend, self.b.bend));
        self.reach.min(self.swing - quick::dot(normal, self.travel).min(Fx::ZERO)) + bend / 4
    }

    /// Whether two pieces that begin this `gap` apart along `normal` are sure to stay apart.
    #[inline]
    pub(super) fn keeps_apart(&self, gap: Fx, normal: Vec3) -> bool {
        // Past a radian, a swing no longer bounds how far one piece of a body goes.
        gap > self.closing(normal) && self.angle() < Fx::HALF
    }

    /// The most that either body turns about any axis.
    #[inline]
    pub(super) fn angle(&self) -> Fx {
        quick::abs(self.a.turn).max(quick::abs(self.b.turn)).max_element()
    }

    /// The most by which a contact's row at this point can be off the straight line between its ends.
    pub(super) fn slack(&self, point: Vec3) -> Fx {
        let turning =
            |it: &Trajectory| mul(quick::dot(it.turn, it.turn), quick::length_bound(quick::sub(point, it.pivot)));
        quick::abs(quick::sub(self.a.bend, self.b.bend)).max_element() / 4 + turning(&self.a) + turning(&self.b)
    }

    /// Half a bound on the acceleration of any point of a ball that goes with one body, as the other body sees it.
    /// The ball is A's if `of_a`.
    pub(super) fn curvature(&self, of_a: bool, centre: Vec3, radius: Fx) -> Fx {
        let (own, frame) = if of_a { (&self.a, &self.b) } else { (&self.b, &self.a) };
        let ([spin, own_twist], [whirl, frame_twist]) = (own.rates(), frame.rates());
        let between = |from: Vec3, to: Vec3| quick::length_bound(quick::sub(to, from));
        let bend = quick::spread(quick::sub(own.bend, frame.bend));
        let lever = between(own.pivot, centre) + radius;
        let mut most = (spin * spin + own_twist * 2) * lever + bend * 2;
        if whirl > Fx::ZERO {
            let speed = between(frame.travel, own.travel) + bend + spin * lever;
            let distance = between(frame.pivot, centre) + radius + speed;
            most += whirl * speed * 2 + (whirl * whirl + frame_twist * 2) * distance;
        }
        most / 2
    }
}
