//! A joint of an awake body during one tick: what the solvers are given, and what they hand back.

use super::Form;
use crate::constants::{BREAK_RATE, MAX_FORCE};
use crate::joint::{Aim, JointDef, hinge_side};
use crate::math::quick;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::range::clamp_each;
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock};
use crate::state::Reaction;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Partner {
    Body(u32),
    /// The world, or an object that does not move.
    Fixed(Pose),
}

/// As in a [`Body`], what most passes read comes first, and saves them looking at its [`JointDef`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct JointConstraint {
    pub body: u32,
    /// Its place among the body's joints.
    pub held: u32,
    /// And among those of the tick, with the reused ones. It keeps that in a batch.
    pub place: u32,
    pub(in crate::solver) form: Form,
    /// Whether B is dynamic.
    two_sided: bool,
    pub(in crate::solver) breakable: bool,
    pub drags: bool,
    /// After the solve: whether it broke.
    pub broken: bool,
    pub partner: Partner,
    /// From the last tick, and after the solve from this one.
    pub reaction: Reaction,
    /// After the solve: a hinge's angle, from the whole turns that it began the tick with.
    pub angle: Option<Fx>,
}

/// A joint's geometry at the start of a tick, in the frames of its bodies' centres of mass. A fixed B is taken to be at
/// its anchor, and not turned.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::solver) struct Ends {
    pub anchors: [Vec3; 2],
    pub frames: [Quat; 2],
    /// From B's centre to A's.
    pub offset: Vec3,
    /// As [`Frames::target`](super::Frames::target).
    pub target: Quat,
    /// As [`Frames::reach`](super::Frames::reach).
    pub reach: [Fx; 3],
}

/// A joint's stress after a substep under this load. It rises to a steady load in 1 / [`BREAK_RATE`] seconds, so a blow counts
/// by its impulse however the substeps cut it up.
pub(in crate::solver) fn stress_after(clock: &Clock, stress: Fx, load: Scaled) -> Fx {
    // In a short substep, a blow's load is past the range of an `Fx`.
    let share = clock.substep_seconds * BREAK_RATE;
    let (added, load) = (load.times(share), load.times(Fx::ONE));
    if load > stress { (stress + added).min(load) } else { stress - (stress - load) * share }
}

impl JointConstraint {
    #[inline]
    pub fn new(body: u32, held: u32, def: &JointDef, partner: Partner, reaction: Reaction, bodies: &[Body]) -> Self {
        Self {
            body,
            held,
            place: 0,
            form: Form::of(def),
            two_sided: matches!(partner, Partner::Body(other) if bodies[other as usize].dynamic),
            breakable: def.break_force.is_some() || def.break_torque.is_some(),
            drags: def.drag > Fx::ZERO,
            broken: false,
            partner,
            reaction,
            angle: None,
        }
    }

    #[inline]
    pub fn def<'a>(&self, bodies: &'a [Body]) -> &'a JointDef {
        &bodies[self.body as usize].definition.held[self.held as usize].def
    }

    /// The same joint, where its bodies have other indices.
    pub(in crate::solver) fn between(&self, a: u32, b: u32) -> Self {
        Self { body: a, partner: self.moving_partner().map_or(self.partner, |_| Partner::Body(b)), ..*self }
    }

    pub fn partner_pose(&self, bodies: &[Body]) -> Pose {
        match self.partner {
            Partner::Body(body) => bodies[body as usize].motion.pose,
            Partner::Fixed(pose) => pose,
        }
    }

    /// B, if it is dynamic or a kinematic body on the move.
    #[inline]
    pub(in crate::solver) fn moving_partner(&self) -> Option<u32> {
        if let Partner::Body(body) = self.partner { Some(body) } else { None }
    }

    #[inline]
    pub fn dynamic_partner(&self) -> Option<u32> {
        self.moving_partner().filter(|_| self.two_sided)
    }

    #[inline(always)]
    pub(in crate::solver) fn ends(&self, bodies: &[Body]) -> Ends {
        if self.form == Form::Locks {
            return Ends::default();
        }
        let (def, a) = (self.def(bodies), &bodies[self.body as usize]);
        let about_centre =
            |body: &Body, frame: &Pose| body.definition.centre.map_or(*frame, |at| frame.relative_to(&at));
        let own = about_centre(a, &def.frame_a);
        let (far, offset) = match &self.partner {
            &Partner::Body(b) => {
                let b = &bodies[b as usize];
                (about_centre(b, &def.frame_b), quick::sub(a.centre.position, b.centre.position))
            }
            Partner::Fixed(pose) => {
                let far = pose.after(&def.frame_b);
                (Pose::new(Vec3::ZERO, far.rotation), a.centre.position - far.position)
            }
        };
        Ends {
            anchors: [own.position, far.position],
            frames: [own.rotation, far.rotation],
            offset,
            target: if let Some(Aim::Rotation(target)) = def.aim { target } else { Quat::IDENTITY },
            reach: [def.reach.twist[0], def.reach.twist[1], def.reach.detour],
        }
    }

    /// A hinge's angle to within a quarter turn, on the side of half a turn that its readings put it. For a ball, the
    /// middle of its twist.
    #[inline]
    pub(in crate::solver) fn rough_angle(&self, bodies: &[Body]) -> Fx {
        if self.form != Form::Hinge {
            return if self.form.turns() { self.def(bodies).reach.middle() } else { Fx::ZERO };
        } else if let Some(angle) = self.angle {
            // An earlier slice of this step may have taken it past half a turn.
            return angle;
        }
        let [a, b] = [bodies[self.body as usize].motion.pose, self.partner_pose(bodies)].map(|pose| pose.rotation);
        Fx::PI * Fx::HALF * hinge_side(self.def(bodies), a, b)
    }

    /// Takes the tick's mean force and torque, and a hinge's angle.
    #[inline]
    pub(in crate::solver) fn report(&mut self, [force, torque]: [Vec3; 2], angle: Fx, direct: bool) {
        (self.reaction.force, self.reaction.torque) = (clamp_each(force, MAX_FORCE), clamp_each(torque, MAX_FORCE));
        (self.reaction.direct, self.angle) = (direct, (self.form == Form::Hinge).then_some(angle));
    }
}
