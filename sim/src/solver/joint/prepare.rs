//! Settles, once a tick and for either solver, what each bounded row is to do.

use alloc::vec::Vec;

use super::parts::motor::Goal;
use super::{Axis, Drive, Form, Frames, Jacobian, JointConstraint, Limits, MAX_ROWS, Partner, Rule, Winding, winch};
use crate::constants::{MOTOR_ARRIVED, SPRING_SETTLED};
use crate::joint::JointKind;
use crate::math::{Fx, Quat, Vec3, quick};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock, Work};

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub limits: Limits,
    pub drive: Drive,
    /// The drive's ceiling, and whether it shares that with the rows beside it.
    pub force: Option<Fx>,
    pub shared: bool,
    /// Whether it is a winch's, which cannot push.
    pub only_pulls: bool,
    /// Where a row with a target stands at the start of the tick.
    pub start: Fx,
    /// A spring's speed then.
    pub speed: Fx,
    /// The length of the route that it takes with them, if it has to steer round limits.
    route: Option<Fx>,
}

impl Bounds {
    /// Whether its motor has to know what it is moving, to stop in time.
    pub fn needs_inertia(&self) -> bool {
        self.force.is_some() && matches!(self.drive, Drive::Motor { way, .. } if way.abs() > MOTOR_ARRIVED / 4)
    }

    /// Whether it is a spring that is damped because it seems too stiff for the substep.
    pub fn is_stifled(&self) -> bool {
        matches!(self.drive, Drive::Spring { tuning, .. } if tuning.stifled)
    }

    /// Takes the inertia in kg, or kg·m².
    pub fn set_inertia(&mut self, inertia: Scaled) {
        if let (Drive::Motor { way, .. }, Some(force)) = (self.drive, self.force) {
            // Three rows that share a ceiling can each count on 1/√3 of it.
            let force = if self.shared { force * const { Fx::from_ratio(4, 7) } } else { force };
            self.drive = Drive::approaching(way, self.route, Some(Scaled::of(force) / inertia));
        }
    }

    /// The same for an upper bound, if that slows the motor by under a sixteenth. Tells whether it is so.
    pub fn set_light_inertia(&mut self, most: Scaled) -> bool {
        let mut braked = *self;
        braked.set_inertia(most);
        let is_light = braked.drive.wanted_speed().abs() * 16 >= self.drive.wanted_speed().abs() * 15;
        if is_light {
            *self = braked;
        }
        is_light
    }

    /// Whether it keeps its island awake, having ended the tick at `position`. A spring may never reach its target, so
    /// it counts for as long as it moves at all.
    pub fn has_somewhere_to_go(&self, position: Fx, clock: &Clock) -> bool {
        match self.drive {
            _ if self.only_pulls => winch::is_reeling_in(&self.drive),
            Drive::Off | Drive::Still => false,
            Drive::Motor { speed, way, .. } => way.abs() > MOTOR_ARRIVED || way == Fx::ZERO && speed != Fx::ZERO,
            Drive::Spring { .. } => (position - self.start).abs() > SPRING_SETTLED * clock.tick_seconds,
        }
    }
}

#[derive(Clone, Default)]
pub struct Prepared {
    bounds: Vec<Bounds>,
    /// By body: how many springs it has. It is empty if there are none.
    springs: Vec<u32>,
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
        !self.springs.is_empty()
    }

    pub fn any_needs_inertia(&self) -> bool {
        self.bounds.iter().any(Bounds::needs_inertia)
    }

    #[inline(never)]
    pub fn prepare(&mut self, clock: &Clock, bodies: &mut [Body], joints: &[JointConstraint]) {
        self.bounds.clear();
        self.firsts.clear();
        self.springs.clear();
        for joint in joints {
            self.firsts.push(self.bounds.len() as u32);
            if joint.form.is_bounded() {
                if self.springs.is_empty() && joint.def(bodies).spring.is_some() {
                    self.count_springs(bodies, joints);
                }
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

    /// Tunes the spring in this place among a joint's bounds for the `mobility` that the joints leave its row, if that is
    /// less than it had.
    pub fn retune(
        &mut self,
        clock: &Clock,
        work: &Work,
        (index, place): (u32, usize),
        angular: bool,
        mobility: Scaled,
    ) {
        let joint = &work.joints[index as usize];
        let crowd = [Some(joint.body), joint.dynamic_partner()].map(|end| self.springs_on(end));
        let row = joint.form.rows().len() - self.of(index).len() + place;
        let spring = joint.form.rule(joint.def(work.bodies), row).spring;
        let (mobility, drive) = (mobility * crowd[0].max(crowd[1]), &mut self.of_mut(index)[place].drive);
        if let (Drive::Spring { extension, tuning, .. }, Some(spring)) = (*drive, spring) {
            *drive = Drive::spring(
                spring,
                angular,
                extension,
                [mobility.min(tuning.mobility), tuning.mobility],
                clock.substep,
            );
        }
    }

    fn springs_on(&self, body: Option<u32>) -> Scaled {
        Scaled::new(body.map_or(0, |body| self.springs[body as usize].into()), 0)
    }

    fn count_springs(&mut self, bodies: &[Body], joints: &[JointConstraint]) {
        self.springs.resize(bodies.len(), 0);
        for joint in joints.iter().filter(|joint| joint.form.is_bounded() && joint.def(bodies).spring.is_some()) {
            [joint.body].into_iter().chain(joint.dynamic_partner()).for_each(|end| self.springs[end as usize] += 1);
        }
    }

    fn add(&mut self, clock: &Clock, bodies: &[Body], joint: &JointConstraint) {
        let (def, mut measured) = (joint.def(bodies), None);
        let route = joint.route(bodies);
        let (rows, length) = (joint.form.rows(), route.map(Vec3::length));
        for (row, kind) in rows.iter().enumerate().filter(|(_, kind)| kind.bounded) {
            let (rule, [mut start, mut speed]) = (joint.form.rule(def, row), [Fx::ZERO; 2]);
            let only_pulls = def.kind == JointKind::Rope;
            let drive = match rule.goal {
                None => Drive::Off,
                Some(goal) if only_pulls => {
                    start = joint.measure(bodies).axes[row].position;
                    winch::drive(goal, start)
                }
                Some(Goal::Still) => Drive::Still,
                Some(Goal::Speed(speed)) => Drive::Motor { speed, gain: Fx::ZERO, way: Fx::ZERO },
                Some(Goal::Target(target)) => {
                    let measured = measured.get_or_insert_with(|| joint.measure(bodies));
                    start = measured.axes[row].position;
                    if let Some(spring) = rule.spring {
                        // Each of a body's springs counts on its share of the mass.
                        let [a, b] = joint.mobilities(bodies, measured, row);
                        speed = joint.speed_of(bodies, measured, row);
                        let mobility =
                            a * self.springs_on(Some(joint.body)) + b * self.springs_on(joint.dynamic_partner());
                        Drive::spring(spring, kind.group() == 1, start - target, [mobility; 2], clock.substep)
                    } else {
                        let way = route.map_or(target - start, |route| route[row + 3 - rows.len()]);
                        Drive::approaching(way, length, None)
                    }
                }
            };
            let Rule { limits, force, shared, .. } = rule;
            self.bounds.push(Bounds { limits, drive, force, shared, only_pulls, start, speed, route: length });
        }
    }
}

impl JointConstraint {
    /// Held to one axis of the world, or to none, a body feels no gyroscopic torque.
    fn has_fixed_axis(&self, bodies: &[Body]) -> bool {
        match self.form {
            Form::Hinge | Form::Slider | Form::Weld => true,
            Form::Ball(_) | Form::Distance | Form::Friction(_) | Form::Gear => false,
            Form::SixDof(free) => free.counts()[1] <= 1,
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
            reach: &ends.reach,
        };
        self.form.measure(&frames, &mut Winding::new(self.rough_angle(bodies)), &mut axes);
        levers[1] += if self.form.slides() { gap } else { Vec3::ZERO };
        Measured { axes, levers }
    }

    /// As [`JointDef::route`](crate::joint::JointDef::route), for a ball whose motor has limits to steer by.
    #[inline]
    fn route(&self, bodies: &[Body]) -> Option<Vec3> {
        let def = self.def(bodies);
        let steers = matches!(self.form, Form::Ball(options) if options.steers()) && def.spring.is_none();
        steers
            .then(|| def.route(bodies[self.body as usize].motion.pose.rotation, self.partner_pose(bodies).rotation))?
    }

    /// The position and the speed of each of its bounded rows.
    pub(in crate::solver) fn bounded_rows(&self, bodies: &[Body]) -> impl Iterator<Item = [Fx; 2]> {
        let (measured, rows) = (self.measure(bodies), self.form.rows().iter().enumerate());
        rows.filter(|(_, kind)| kind.bounded)
            .map(move |(row, _)| [measured.axes[row].position, self.speed_of(bodies, &measured, row)])
    }

    /// By side, if it moves: the body, and the row's parts for its travel, and for its turning in its own frame.
    #[inline(always)]
    fn sides<'a>(&self, bodies: &'a [Body], measured: &Measured, row: usize) -> [Option<(&'a Body, Vec3, Vec3)>; 2] {
        let (direction, jacobian) = (Vec3::from_array(measured.axes[row].direction), self.form.rows()[row].jacobian);
        let side = |body: u32, lever: Vec3| {
            let (body, turns) = (&bodies[body as usize], jacobian == Jacobian::Angular);
            let (along, about) = if turns { (Vec3::ZERO, direction) } else { (direction, lever.cross(direction)) };
            (body, along, quick::inward(&body.axes, about))
        };
        [Some(side(self.body, measured.levers[0])), self.moving_partner().map(|b| side(b, measured.levers[1]))]
    }

    fn speed_of(&self, bodies: &[Body], measured: &Measured, row: usize) -> Fx {
        let speed = |(body, along, about): (&Body, _, _)| {
            quick::dot(along, body.motion.velocity) + quick::dot(about, body.spin)
        };
        let [a, b] = self.sides(bodies, measured, row);
        a.map_or(Fx::ZERO, speed) - b.map_or(Fx::ZERO, speed)
    }

    /// By side: what an impulse adds to a row's speed.
    fn mobilities(&self, bodies: &[Body], measured: &Measured, row: usize) -> [Scaled; 2] {
        let mobility = |(body, along, about): (&Body, Vec3, Vec3)| {
            let inertia = &body.definition.inertia;
            let square = if self.form == Form::Hinge && self.dynamic_partner().is_none() {
                // It can turn only about the hinge's axis.
                let arm = measured.levers[0].cross(Vec3::from_array(measured.axes[row].direction));
                Scaled::ONE / (Scaled::square_of(about.scale(inertia.gyration)) + Scaled::square_of(arm))
            } else {
                Scaled::square_of(along) + Scaled::square_of(about.scale(inertia.inverse_gyration))
            };
            square / Scaled::of(body.mass)
        };
        let [a, b] = self.sides(bodies, measured, row);
        [a, b].map(|side| side.filter(|side| side.0.dynamic).map_or(Scaled::default(), mobility))
    }
}
