//! What each kind of joint asks of its two bodies, as rows. Both solvers read this one description.
//!
//! A row is one constraint equation. It has a direction n and a position C, and with levers r from each body's centre its
//! speed is dC/dt = J (v, ω):
//!
//! ```text
//! linear    n·(v_a − v_b) + (r_a × n)·ω_a − (r_b × n)·ω_b
//! angular   n·(ω_a − ω_b)
//! ```
//!
//! A locked row keeps C at zero. A bounded row has [`Bounds`]: limits on C, and a motor or a spring. A kind of joint is a
//! file that lists its rows and measures them with the shared [`parts`]. The solvers reach it through [`Form`].

mod ball;
mod constraint;
mod distance;
mod drag;
mod friction;
mod hinge;
mod load;
mod locks;
mod parts;
mod prepare;
mod six_dof;
mod slider;
mod weld;
mod winch;

pub(super) use self::constraint::{Ends, stress_after};
pub(crate) use self::constraint::{JointConstraint, Partner};
pub(crate) use self::drag::apply_drag;
pub(super) use self::load::bound_loads;
pub(super) use self::parts::limit::Limits;
pub(crate) use self::parts::motor::Drive;
use self::parts::motor::Goal;
pub(super) use self::parts::spring::Tuning;
pub(super) use self::parts::{Axis, Frames, Winding};
pub(super) use self::prepare::{Bounds, Prepared};
use super::num::real::Real;
use crate::constants::SHORTEST_ROPE;
use crate::joint::{JointDef, JointKind, Spring};
use crate::math::Fx;

/// The most rows that a joint has.
pub(super) const MAX_ROWS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Jacobian {
    /// Linear, along this one of the world's axes.
    Point(u8),
    Linear,
    Angular,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RowKind {
    pub jacobian: Jacobian,
    pub bounded: bool,
}

impl RowKind {
    const fn locked(jacobian: Jacobian) -> Self {
        Self { jacobian, bounded: false }
    }

    const fn bounded(jacobian: Jacobian) -> Self {
        Self { jacobian, bounded: true }
    }

    /// 0 for a row that carries force, and 1 for one that carries torque.
    #[inline(always)]
    pub fn group(self) -> usize {
        usize::from(self.jacobian == Jacobian::Angular)
    }
}

/// What a joint's options ask of one bounded row.
#[derive(Clone, Copy, Debug, Default)]
struct Rule {
    limits: Limits,
    goal: Option<Goal>,
    spring: Option<Spring>,
    /// The ceiling, and whether it is one of three rows whose motors share that.
    force: Option<Fx>,
    shared: bool,
}

/// Joints of one form have the same rows, so they can go side by side in lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    Ball(ball::Options),
    Hinge,
    Slider,
    #[default]
    Weld,
    Distance,
    Locks,
    SixDof(six_dof::Free),
    Friction(friction::Motion),
    /// Its one row is over four bodies, and [the direct solver's](super::direct) to make.
    Gear,
}

impl Form {
    /// [`Self::number`] is below this.
    pub const COUNT: usize = 10 + friction::Motion::COUNT + six_dof::Free::COUNT;

    #[inline]
    fn of(def: &JointDef) -> Self {
        match def.kind {
            _ if def.friction_of.is_some() => Self::Friction(friction::Motion::of(def)),
            JointKind::SixDof => def.axes.as_deref().map_or(Self::Weld, |axes| Self::SixDof(six_dof::Free::of(axes))),
            JointKind::Gear => Self::Gear,
            JointKind::Ball => Self::Ball(ball::Options::of(def)),
            JointKind::Hinge => Self::Hinge,
            JointKind::Slider => Self::Slider,
            JointKind::Weld if def.locks.is_some() => Self::Locks,
            JointKind::Weld => Self::Weld,
            JointKind::Rope if def.max.is_some_and(|length| length < SHORTEST_ROPE) => Self::Ball(Default::default()),
            JointKind::Rope | JointKind::Spring => Self::Distance,
        }
    }

    #[inline]
    pub fn number(self) -> u32 {
        match self {
            Self::Hinge => 0,
            Self::Slider => 1,
            Self::Weld => 2,
            Self::Distance => 3,
            Self::Locks => 4,
            Self::Ball(options) => 5 + options.number(),
            Self::Gear => 9,
            Self::Friction(motion) => 10 + motion as u32,
            Self::SixDof(free) => 10 + friction::Motion::COUNT as u32 + free.number(),
        }
    }

    #[inline]
    pub fn rows(self) -> &'static [RowKind] {
        match self {
            Self::Ball(options) => options.rows(),
            Self::Hinge => &hinge::ROWS,
            Self::Slider => &slider::ROWS,
            Self::Weld => &weld::ROWS,
            Self::Distance => &distance::ROWS,
            Self::Locks => &locks::ROWS,
            Self::SixDof(free) => free.rows(),
            Self::Friction(motion) => motion.rows(),
            Self::Gear => &const { [RowKind::locked(Jacobian::Linear)] },
        }
    }

    #[inline]
    fn rule(self, def: &JointDef, row: usize) -> Rule {
        match self {
            Self::Ball(options) => options.rule(def, row),
            Self::Hinge => hinge::rule(def),
            Self::Slider | Self::Distance => Rule::of(def),
            Self::Weld | Self::Gear => Rule::default(),
            Self::Locks => locks::rule(def, row),
            Self::SixDof(free) => free.rule(def, row),
            Self::Friction(motion) => motion.rule(def),
        }
    }

    /// Sets the direction and position of each of its rows. A [`Jacobian::Point`] row's direction is left as it is.
    #[inline(always)]
    pub fn measure<R: Real>(self, frames: &Frames<R>, winding: &mut Winding<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
        match self {
            Self::Ball(options) => options.measure(frames, winding, axes),
            Self::Hinge => hinge::measure(frames, winding, axes),
            Self::Slider => slider::measure(frames, axes),
            Self::Weld => weld::measure(frames, axes),
            Self::Distance => distance::measure(frames, axes),
            Self::Locks => locks::measure(frames, axes),
            Self::SixDof(free) => free.measure(frames, axes),
            Self::Friction(motion) => motion.measure(frames, axes),
            Self::Gear => {}
        }
    }

    /// Whether its rows need the turn of its frames.
    #[inline(always)]
    pub fn turns(self) -> bool {
        matches!(self, Self::Friction(_)) || self.rows().iter().any(|row| row.jacobian == Jacobian::Angular)
    }

    /// Whether it has bounded rows. Those come last.
    #[inline(always)]
    pub fn is_bounded(self) -> bool {
        self.rows().last().is_some_and(|row| row.bounded)
    }

    /// Where joints make a loop, one of the loosest is left to close it.
    pub fn looseness(self) -> u8 {
        match self {
            Self::Ball(_) | Self::Hinge | Self::Slider | Self::Weld => 0,
            Self::SixDof(free) => u8::from(free.counts()[0] == 3),
            Self::Distance => 1,
            Self::Locks | Self::Friction(_) | Self::Gear => 2,
        }
    }

    /// Whether its rows act on B wherever A's anchor has gone, and not at B's own.
    #[inline(always)]
    pub fn slides(self) -> bool {
        matches!(self, Self::Slider | Self::SixDof(_) | Self::Friction(friction::Motion::Sliding))
    }
}

impl Rule {
    /// For a joint with one free motion.
    fn of(def: &JointDef) -> Self {
        let (limits, goal) = (Limits { min: def.min, max: def.max }, def.aim.and_then(Goal::of));
        Self { limits, goal, spring: def.spring, force: def.force, shared: false }
    }
}
