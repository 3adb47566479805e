//! How two bodies move through a step. Time t runs from 0 to 1, and paths are followed to second order in it.

use core::cell::OnceCell;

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
    bend: Vec3,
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
    /// [`Self::at`] the end, and each one's [`Trajectory::rates`].
    end: OnceCell<Pose>,
    rates: OnceCell<[[Fx; 2]; 2]>,
}

#[inline]
fn parabola(straight: Vec3, bend: Vec3, t: Fx) -> Vec3 {
    if t == Fx::ONE { straight } else { quick::add(quick::times(straight, t), quick::times(bend, mul(t, t - Fx::ONE))) }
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
    #[inline]
    pub fn seen(&self, centre: Vec3, inward: impl Fn(Vec3) -> Vec3) -> Trajectory {
        let [travel, bend, turn, twist, arm] = [self.travel, self.bend, self.turn, self.twist, self.arm]
            .map(|part| if part == Vec3::ZERO { part } else { inward(part) });
        let travel = if arm == Vec3::ZERO { travel } else { travel + quick::rotate(rotation(turn), arm) - arm };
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

    #[inline]
    pub(super) fn turned(&self, t: Fx) -> Vec3 {
        parabola(self.turn, self.twist, t)
    }

    /// How far its centre has gone.
    #[inline]
    pub(super) fn moved(&self, t: Fx) -> Vec3 {
        if self.pivot == self.centre {
            parabola(self.travel, self.bend, t)
        } else {
            self.at(t).transform(self.centre) - self.centre
        }
    }

    /// The most radians that it would turn in a step at any moment's rate, and how much of that is its twist.
    #[inline]
    fn rates(&self) -> [Fx; 2] {
        let twist = self.twist.length();
        [self.turn.length() + twist, twist]
    }
}

impl Passage {
    #[inline]
    pub fn new(a: Trajectory, b: Trajectory, [swing, reach, leeway]: [Fx; 3]) -> Self {
        let travel = a.moved(Fx::ONE) - b.moved(Fx::ONE);
        let reach = reach.min(travel.length() + swing);
        Self { a, b, travel, swing, reach, leeway, end: OnceCell::new(), rates: OnceCell::new() }
    }

    /// Takes a point that goes with A from where it starts to where B sees it at `t`.
    pub(super) fn at(&self, t: Fx) -> Pose {
        let at = || match (self.a.at(t), self.b.at(t)) {
            (a, b) if b.rotation == Quat::IDENTITY => Pose::new(quick::sub(a.position, b.position), a.rotation),
            (a, b) => quick::relative(&a, &b),
        };
        if t == Fx::ONE { *self.end.get_or_init(at) } else { at() }
    }

    /// The most that A comes nearer to a plane of B's that has this normal.
    #[inline]
    pub(super) fn closing(&self, normal: Vec3) -> Fx {
        let bend = quick::spread(quick::sub(self.a.bend, self.b.bend));
        self.reach.min(self.swing - quick::dot(normal, self.travel).min(Fx::ZERO)) + bend / 4
    }

    /// The most that either body turns about any axis.
    #[inline]
    pub(super) fn angle(&self) -> Fx {
        self.a.turn.abs().max(self.b.turn.abs()).max_element()
    }

    /// The most by which a contact's row at this point can be off the straight line between its ends.
    pub(super) fn slack(&self, point: Vec3) -> Fx {
        let turning = |it: &Trajectory| {
            if it.turn == Vec3::ZERO { Fx::ZERO } else { quick::dot(it.turn, it.turn) * (point - it.pivot).length() }
        };
        (self.a.bend - self.b.bend).abs().max_element() / 4 + turning(&self.a) + turning(&self.b)
    }

    /// Half a bound on the acceleration of any point of a ball that goes with one body, as the other body sees it.
    /// The ball is A's if `of_a`.
    pub(super) fn curvature(&self, of_a: bool, centre: Vec3, radius: Fx) -> Fx {
        let [a, b] = *self.rates.get_or_init(|| [self.a.rates(), self.b.rates()]);
        let ((own, [spin, own_twist]), (frame, [whirl, frame_twist])) =
            if of_a { ((&self.a, a), (&self.b, b)) } else { ((&self.b, b), (&self.a, a)) };
        let bend = quick::spread(quick::sub(own.bend, frame.bend));
        let lever = (centre - own.pivot).length() + radius;
        let mut most = (spin * spin + own_twist * 2) * lever + bend * 2;
        if whirl > Fx::ZERO {
            let speed = (own.travel - frame.travel).length() + bend + spin * lever;
            let distance = (centre - frame.pivot).length() + radius + speed;
            most += whirl * speed * 2 + (whirl * whirl + frame_twist * 2) * distance;
        }
        most / 2
    }
}
