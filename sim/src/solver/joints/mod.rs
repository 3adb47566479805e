//! Joints during one tick: grouped into mechanisms, each of which is solved exactly.
//!
//! Those that 32 bits can hold go side by side in a [`batch`]. The rest are each a 64-bit [`Mechanism`].

mod batch;
mod block;
mod factor;
mod freedom;
mod gauge;
mod hold;
mod layout;
mod mechanism;
mod motors;
mod part;
mod plan;
mod plans;
mod substep;

use alloc::vec::Vec;

use self::batch::{Batches, Roll};
use self::layout::Layout;
use self::mechanism::{Mechanism, Scene};
use self::plan::Grip;
use self::plans::Plans;
use super::contacts::Contacts;
use super::{Body, Clock, Simd};
use crate::joint::{JointKind, Link};
use crate::math::{Fx, Pose};
use crate::sets::{Groups, Sets};
use crate::state::Strain;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Partner {
    Body(u32),
    /// The world, or an object that does not move.
    Fixed(Pose),
}

/// A joint of an awake body.
///
/// As in a [`Body`], what most passes read comes first, and saves them looking at its [`Link`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Tie {
    pub body: u32,
    /// Its place among the body's joints.
    pub held: u32,
    /// How many blocks it has, and how firmly it holds.
    outline: (u8, Grip),
    two_sided: bool,
    hinge: bool,
    /// Whether a [`batch`] can hold it.
    narrow: bool,
    /// Whether it can neither break nor count turns.
    pub lasting: bool,
    pub partner: Partner,
    /// From the last tick, and after the solve from this one.
    pub strain: Strain,
    /// After the solve: a hinge's whole turns, and its angle within them.
    pub turns: i32,
    pub wrapped: Option<Fx>,
}

impl Tie {
    #[inline]
    pub fn new(body: u32, held: u32, link: &Link, partner: Partner, strain: Strain, bodies: &[Body]) -> Self {
        let (two_sided, kinematic) = match partner {
            Partner::Body(other) => (bodies[other as usize].dynamic, !bodies[other as usize].dynamic),
            Partner::Fixed(_) => (false, false),
        };
        let (outline, hinge) = (hold::outline(link), link.kind == JointKind::Hinge);
        let (narrow, lasting) =
            (batch::suits(link) && !kinematic, !hinge && link.break_force.is_none() && link.break_torque.is_none());
        Self {
            body,
            held,
            outline,
            two_sided,
            hinge,
            narrow,
            lasting,
            partner,
            strain,
            turns: link.turns,
            wrapped: None,
        }
    }

    #[inline]
    pub fn link<'a>(&self, bodies: &'a [Body]) -> &'a Link {
        &bodies[self.body as usize].definition.held[self.held as usize].link
    }

    pub fn partner_pose(&self, bodies: &[Body]) -> Pose {
        match self.partner {
            Partner::Body(body) => bodies[body as usize].motion.pose,
            Partner::Fixed(pose) => pose,
        }
    }

    #[inline]
    pub fn dynamic_partner(&self) -> Option<u32> {
        match self.partner {
            Partner::Body(body) if self.two_sided => Some(body),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Joints {
    sets: Sets,
    /// By body: whether it has joints.
    jointed: Vec<bool>,
    /// By the first body of each mechanism.
    members: Groups,
    ties: Groups,
    /// By island, once one is needed.
    masses: Vec<Fx>,
    layout: Layout,
    plans: Plans,
    batches: Batches,
    /// The first bodies of the mechanisms that need 64 bits.
    wide: Vec<u32>,
    /// The first `touching` are mechanisms that have contacts, and so go through the substeps side by side.
    mechanisms: Vec<Mechanism>,
    touching: usize,
}

impl Joints {
    #[inline(never)]
    pub fn group(&mut self, clock: &Clock, bodies: &[Body], ties: &[Tie]) {
        self.sets.reset(bodies.len());
        self.jointed.clear();
        self.jointed.resize(bodies.len(), false);
        let paced = (0..).zip(ties).filter(|(_, tie)| bodies[tie.body as usize].pace == clock.pace);
        for (_, tie) in paced.clone() {
            let other = tie.dynamic_partner().unwrap_or(tie.body);
            self.sets.unite(tie.body, other);
            (self.jointed[tie.body as usize], self.jointed[other as usize]) = (true, true);
        }
        let roots = self.sets.roots();
        let jointed = (0..bodies.len() as u32).filter(|&body| self.jointed[body as usize]);
        self.members.arrange(bodies.len(), jointed.map(|body| (roots[body as usize], body)));
        self.ties.arrange(bodies.len(), paced.map(|(index, tie)| (roots[tie.body as usize], index)));
        self.masses.clear();
        self.plans.trim(ties.len());
    }

    pub fn holds(&self, body: u32) -> bool {
        self.jointed[body as usize]
    }

    /// Sets every mechanism up. One that touches nothing is taken through the whole tick at once.
    #[inline(never)]
    pub fn begin(&mut self, clock: &Clock, simd: Simd, bodies: &mut [Body], ties: &mut [Tie], contacts: &mut Contacts) {
        let Self { members, ties: joints, layout, plans, batches, wide, .. } = self;
        wide.clear();
        for (root, members) in members.iter() {
            let joints = joints.get(root);
            if members.iter().all(|&body| !contacts.seat(body).is_taken())
                && joints.iter().all(|&joint| ties[joint as usize].narrow)
            {
                layout.arrange(bodies.len(), ties, members, joints);
                let number = plans.find(&layout.edges);
                if !plans.get(number).has_loops && layout.parts.len() == members.len() {
                    batches.waiting.push((number, root));
                    continue;
                }
            }
            wide.push(root);
        }
        batches.solve(Roll { clock, plans, members, joints }, simd, bodies, ties, wide);

        self.touching = 0;
        for &root in &self.wide {
            let joints = self.ties.get(root);
            self.layout.arrange(bodies.len(), ties, self.members.get(root), joints);
            let number = self.plans.find(&self.layout.edges);
            if self.mechanisms.len() == self.touching {
                self.mechanisms.push(Mechanism::default());
            }
            let (mechanism, scene) = (&mut self.mechanisms[self.touching], Scene { clock, bodies, ties });
            mechanism.load(scene, contacts, &self.layout, joints, self.plans.get(number));
            if mechanism.touches {
                if self.masses.is_empty() {
                    self.masses.resize(bodies.len(), Fx::ZERO);
                    bodies.iter().for_each(|body| self.masses[body.island as usize] += body.mass);
                }
                mechanism.limit_motors(scene, self.masses[bodies[root as usize].island as usize]);
                self.touching += 1;
                continue;
            }
            for substep in 0..clock.substeps {
                mechanism.pull(scene, contacts, substep == 0);
                mechanism.advance(scene, contacts);
            }
            mechanism.unload(clock, bodies, ties, contacts);
        }
    }

    #[inline(never)]
    pub fn pull(&mut self, clock: &Clock, bodies: &[Body], ties: &[Tie], contacts: &mut Contacts, first_substep: bool) {
        for mechanism in &mut self.mechanisms[..self.touching] {
            mechanism.pull(Scene { clock, bodies, ties }, contacts, first_substep);
        }
    }

    #[inline(never)]
    pub fn advance(&mut self, clock: &Clock, bodies: &[Body], ties: &[Tie], contacts: &mut Contacts) {
        for mechanism in &mut self.mechanisms[..self.touching] {
            mechanism.advance(Scene { clock, bodies, ties }, contacts);
        }
    }

    #[inline(never)]
    pub fn finish(&mut self, clock: &Clock, bodies: &mut [Body], ties: &mut [Tie], contacts: &Contacts) {
        for mechanism in &mut self.mechanisms[..self.touching] {
            mechanism.unload(clock, bodies, ties, contacts);
        }
    }
}
