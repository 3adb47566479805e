//! Settles, once a tick and for either solver, what each bounded row is to do.

use alloc::vec::Vec;

use super::parts::motor::Goal;
use super::{Axis, Drive, Form, Frames, Jacobian, JointConstraint, Limits, MAX_ROWS, Partner, Winding};
use crate::constants::{MOTOR_ARRIVED, SPRING_SETTLED};
use crate::math::{Fx, Quat, Vec3};
use crate::solver::num::quick;
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock};

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub limits: Limits,
    pub drive: Drive,
    /// The drive's ceiling, and whether it shares that with the rows beside it.
    pub force: Option<Fx>,
    pub shared: bool,
    /// Where a row with a target stands at the start of the tick.
    pub start: Fx,
}

impl Bounds {
    /// Whether its motor has to know what it is moving, to stop in time.
    pub fn needs_inertia(&self) -> bool {
        self.force.is_some() && matches!(self.drive, Drive::Motor { way, .. } if way.abs() > MOTOR_ARRIVED / 4)
    }

    /// Takes the inertia in kg, or kg·m².
    pub fn set_inertia(&mut self, inertia: Scaled) {
        if let (Drive::Motor { way, .. }, Some(force)) = (self.drive, self.force) {
            // Three rows that share a ceiling can each count on 1/√3 of it.
            let force = if self.shared { force * const { Fx::from_ratio(4, 7) } } else { force };
            self.drive = Drive::approaching(way, Some(Scaled::of(force) / inertia));
        }
    }

    /// Whether it keeps its island awake, having ended the tick at `position`. A spring may never reach its target, so
    /// it counts for as long as it moves at all.
    pub fn has_somewhere_to_go(&self, position: Fx, clock: &Clock) -> bool {
        match self.drive {
            Drive::Off | Drive::Still => false,
            Drive::Motor { speed, way, .. } => way.abs() > MOTOR_ARRIVED || way == Fx::ZERO && speed != Fx::ZERO,
            Drive::Spring { .. } => (position - self.start).abs() > SPRING_SETTLED * clock.tick_seconds,
        }
    }
}

#[derive(Clone, Default)]
pub struct Prepared {
    bounds: Vec<Bounds>,
    /// By joint, with one more for the end: its first bounds.
    firsts: Vec<u32>,
}

/// A joint's rows at the start of the tick.
struct Measured {
    axes: [Axis<Fx>; MAX_ROWS],
    /// In the world's frame.
    levers: [Vec3; 2],
}

impl Prepared {
    /// One for each of the joint's bounded rows, in order.
    #[inline]
    pub fn of(&self, joint: u32) -> &[Bounds] {
        &self.bounds[self.firsts[joint as usize] as usize..self.firsts[joint as usize + 1] as usize]
    }

    pub fn of_mut(&mut self, joint: u32) -> &mut [Bounds] {
        &mut self.bounds[self.firsts[joint as usize] as usize..self.firsts[joint as usize + 1] as usize]
    }

    pub fn any_spring(&self) -> bool {
        self.bounds.iter().any(|bounds| matches!(bounds.drive, Drive::Spring { .. }))
    }

    pub fn any_needs_inertia(&self) -> bool {
        self.bounds.iter().any(Bounds::needs_inertia)
    }

    #[inline(never)]
    pub fn prepare(&mut self, clock: &Clock, bodies: &mut [Body], joints: &[JointConstraint]) {
        self.bounds.clear();
        self.firsts.clear();
        for joint in joints {
            self.firsts.push(self.bounds.len() as u32);
            if joint.form.is_bounded() {
                self.add(clock, bodies, joint);
            }
            if joint.dynamic_partner().is_none() {
                let tumbles = matches!(joint.partner, Partner::Body(_)) || !joint.has_fixed_axis(bodies);
                let body = &mut bodies[joint.body as usize];
                body.tumbles &= tumbles;
                body.driven |= joint.moving_partner().is_some();
            }
        }
        self.firsts.push(self.bounds.len() as u32);
    }

    fn add(&mut self, clock: &Clock, bodies: &[Body], joint: &JointConstraint) {
        let (def, mut measured) = (joint.def(bodies), None);
        for (row, kind) in joint.form.rows().iter().enumerate().filter(|(_, kind)| kind.bounded) {
            let (rule, mut start) = (joint.form.rule(def, row), Fx::ZERO);
            let drive = match rule.goal {
                None => Drive::Off,
                Some(Goal::Still) => Drive::Still,
                Some(Goal::Speed(speed)) => Drive::Motor { speed, gain: Fx::ZERO, way: Fx::ZERO },
                Some(Goal::Target(target)) => {
                    let measured = measured.get_or_insert_with(|| joint.measure(bodies));
                    start = measured.axes[row].position;
                    def.spring.map_or_else(
                        || Drive::approaching(target - start, None),
                        |spring| {
                            let (speed, mobility) = joint.motion_of(bodies, measured, row, kind.jacobian);
                            Drive::spring(
                                spring,
                                kind.jacobian == Jacobian::Angular,
                                [start - target, speed],
                                mobility,
                                clock.substep,
                            )
                        },
                    )
                }
            };
            self.bounds.push(Bounds { limits: rule.limits, drive, force: def.force, shared: rule.shared, start });
        }
    }
}

impl JointConstraint {
    /// Held to one axis of the world, or to none, a body feels no gyroscopic torque.
    fn has_fixed_axis(&self, bodies: &[Body]) -> bool {
        match self.form {
            Form::Hinge | Form::Slider | Form::Weld => true,
            Form::Ball(_) | Form::Distance => false,
            Form::Locks => self.def(bodies).locks.is_some_and(|[_, about]| about.iter().filter(|&&it| it).count() > 1),
        }
    }

    fn measure(&self, bodies: &[Body]) -> Measured {
        let (ends, a) = (self.ends(bodies), &bodies[self.body as usize]);
        let b = self.moving_partner().map(|b| &bodies[b as usize]);
        let mut levers = [
            quick::outward(&a.axes, ends.anchors[0]),
            b.map_or(Vec3::ZERO, |b| quick::outward(&b.axes, ends.anchors[1])),
        ];
        let (gap, mut axes) = (ends.offset + levers[0] - levers[1], [Axis::default(); MAX_ROWS]);
        let frames = Frames {
            context: (),
            gap: gap.to_array(),
            rotations: [a.centre.rotation, b.map_or(Quat::IDENTITY, |b| b.centre.rotation)].map(Quat::to_array),
            frames: &ends.frames.map(Quat::to_array),
            target: &ends.target.to_array(),
        };
        self.form.measure(&frames, &mut Winding::new(self.rough_angle(bodies)), &mut axes);
        levers[1] += if self.form.slides() { gap } else { Vec3::ZERO };
        Measured { axes, levers }
    }

    /// The position and the speed of its last row, which is the free one of a joint that has one.
    pub(in crate::solver) fn last_row(&self, bodies: &[Body]) -> [Fx; 2] {
        let (measured, row) = (self.measure(bodies), self.form.rows().len() - 1);
        [measured.axes[row].position, self.motion_of(bodies, &measured, row, self.form.rows()[row].jacobian).0]
    }

    /// A row's speed, and what an impulse adds to that.
    fn motion_of(&self, bodies: &[Body], measured: &Measured, row: usize, jacobian: Jacobian) -> (Fx, Scaled) {
        let direction = Vec3::from_array(measured.axes[row].direction);
        let side = |body: u32, lever: Vec3| {
            let body = &bodies[body as usize];
            let (along, about) = if jacobian == Jacobian::Angular {
                (Vec3::ZERO, direction)
            } else {
                (direction, lever.cross(direction))
            };
            let about = quick::inward(&body.axes, about);
            let turning = about.scale(body.definition.inertia.inverse_gyration);
            let square = Scaled::square_of(along) + Scaled::square_of(turning);
            let mobility = if body.dynamic { square / Scaled::of(body.mass) } else { Scaled::default() };
            (along.dot(body.motion.velocity) + about.dot(body.spin), mobility)
        };
        let (a, b) = (side(self.body, measured.levers[0]), self.moving_partner().map(|b| side(b, measured.levers[1])));
        b.map_or(a, |b| (a.0 - b.0, a.1 + b.1))
    }
}
