//! Bodies linked by joints, which are solved together: setting them up for a tick, and reading them back.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::block::Block;
use super::factor::Factor;
use super::freedom::{Freedom, Mode, Units};
use super::hold::{Hold, across};
use super::layout::Layout;
use super::part::{Part, Speeds};
use super::plan::Plan;
use super::{Partner, Tie};
use crate::constants::MAX_FORCE;
use crate::joint::{JointKind, Link};
use crate::math::{Fx, Pose, Vec3};
use crate::range::clamp_each;
use crate::solver::contacts::Contacts;
use crate::solver::fine::Rotation;
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock};

/// What a mechanism reads during a tick.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub clock: &'a Clock,
    pub bodies: &'a [Body],
    pub ties: &'a [Tie],
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn link(&self, tie: Option<usize>) -> &'a Link {
        tie.map_or(&Link::SEAM, |tie| self.ties[tie].link(self.bodies))
    }
}

/// Only buffers are kept from one tick to the next.
#[derive(Clone, Default)]
pub struct Mechanism {
    pub(super) plan: Arc<Plan>,
    pub(super) units: Units,
    /// The dynamic bodies, then their further slices, then one for each far end that is not.
    pub(super) parts: Vec<Part>,
    pub(super) bodies: usize,
    pub(super) dynamic: usize,
    /// Whether any of them has a contact.
    pub(super) touches: bool,
    pub(super) holds: Vec<Hold>,
    pub(super) blocks: Vec<Block>,
    pub(super) freedoms: Vec<Freedom>,
    pub(super) factor: Factor,
    /// By part: its speeds before the joints acted, after they did, and after the last tightening that helped.
    pub(super) unheld: Vec<Speeds>,
    pub(super) solved: Vec<Speeds>,
    pub(super) best: Vec<Speeds>,
}

impl Mechanism {
    /// `joints` are its ties.
    pub fn load(&mut self, scene: Scene, contacts: &Contacts, layout: &Layout, joints: &[u32], plan: &Arc<Plan>) {
        let Scene { clock, bodies, ties } = scene;
        let heaviest = layout.parts.iter().map(|part| bodies[part.0 as usize].mass).fold(Fx::EPSILON, Fx::max);
        let substep = Scaled::ONE / Scaled::new(clock.rate as u64, 0);
        self.units = Units { heaviest: Scaled::of(heaviest), substep, newton: substep / Scaled::of(heaviest) };
        self.plan.clone_from(plan);
        let load = |part: &mut Part, (body, slices): (u32, u32)| {
            part.load(body, &bodies[body as usize], slices, heaviest, contacts, clock)
        };
        self.parts.resize_with(layout.parts.len(), Part::default);
        self.parts.iter_mut().zip(&layout.parts).for_each(|(part, &source)| load(part, source));
        (self.bodies, self.dynamic) = (layout.bodies, layout.parts.len());
        self.touches = layout.parts.iter().any(|part| contacts.seat(part.0).is_taken());
        self.blocks.resize(plan.columns.len(), Block::default());
        self.holds.clear();
        self.freedoms.clear();
        for (index, (edge, &(first_block, closes_loop))) in layout.edges.iter().zip(&plan.joints).enumerate() {
            let joint = joints.get(index).map(|&joint| joint as usize);
            let (link, tie) = (scene.link(joint), joint.map(|joint| &ties[joint]));
            let about_centre = |part: Option<u32>, frame: Pose| {
                let centre = part.and_then(|part| bodies[layout.parts[part as usize].0 as usize].definition.centre);
                centre
                    .filter(|_| tie.is_some() && link.locks.is_none())
                    .map_or(frame, |centre| frame.relative_to(&centre))
            };
            let frames = [about_centre(Some(edge.a), link.frame_a), about_centre(edge.b, link.frame_b)];
            let mut anchors = [frames[0].position, frames[1].position];
            let b = match (edge.b, tie.map(|tie| &tie.partner)) {
                (None, Some(&Partner::Body(body))) => {
                    let mut part = Part::default();
                    load(&mut part, (body, 1));
                    self.add_part(part)
                }
                (None, Some(Partner::Fixed(pose))) => {
                    // Held to one fixed axis, or to none, a body feels no gyroscopic torque.
                    let turns_freely =
                        link.locks.is_some_and(|[_, about]| about.iter().filter(|&&locked| locked).count() < 2);
                    self.parts[edge.a as usize].tumbles &=
                        link.kind == JointKind::Ball || link.kind.spans() || turns_freely;
                    self.add_part(Part::fixed(Pose::new(
                        pose.transform(core::mem::take(&mut anchors[1])),
                        pose.rotation,
                    )))
                }
                (b, _) => b.unwrap_or(edge.a),
            };
            let impulse = |load: Vec3| if load == Vec3::ZERO { load } else { self.units.newton.times_each(load) };
            let hold = self.holds.push_mut(Hold {
                tie: joint,
                parts: [edge.a, b],
                first_block: first_block as usize,
                block_count: edge.blocks.into(),
                closes_loop,
                anchors,
                frames: [Rotation::of(frames[0].rotation), Rotation::of(frames[1].rotation)],
                levers: anchors,
                across: [across(anchors[0]), across(anchors[1])],
                turns: link.turns,
                last: tie.map(|tie| [impulse(tie.strain.force), impulse(tie.strain.torque)]).unwrap_or_default(),
                ..Hold::default()
            });
            hold.lay_out(
                link,
                tie.map_or(0, |tie| tie.strain.modes),
                edge.b.is_some(),
                &mut self.blocks,
                &mut self.freedoms,
            );
            hold.measure(|| link, &self.parts, &mut self.blocks);
            if self.touches && link.kind == JointKind::Ball && link.drag > Fx::ZERO && link.aim.is_none() {
                hold.drag(&mut self.parts, edge.b.is_some(), link.drag, clock);
            }
        }
        self.stiffen(clock);
    }

    fn add_part(&mut self, part: Part) -> u32 {
        self.parts.push(part);
        self.parts.len() as u32 - 1
    }

    /// Ends the tick.
    pub fn unload(&mut self, clock: &Clock, bodies: &mut [Body], ties: &mut [Tie], contacts: &Contacts) {
        for part in &mut self.parts[..self.bodies] {
            let body = &mut bodies[part.body as usize];
            if self.touches {
                part.collect(body, contacts);
            }
            let [velocity, spin] = part.motion();
            if body.definition.locks == [[false; 3]; 2] {
                body.arrive(part.pose(), velocity, Some((spin, &part.axes)));
            } else {
                body.arrive_locked(part.pose(), velocity, spin, &part.axes);
            }
        }
        let busy =
            self.freedoms.iter().any(|freedom| freedom.has_somewhere_to_go(&self.blocks[freedom.block], &self.parts));
        bodies[self.parts[0].body as usize].driven |= busy || self.parts[self.dynamic..].iter().any(|part| part.moves);
        let newtons = self.units.heaviest * Scaled::new((clock.rate / clock.substeps) as u64, 0);
        for hold in &self.holds {
            let Some(tie) = hold.tie.map(|tie| &mut ties[tie]) else { break };
            let load = |sum: Vec3| if sum == Vec3::ZERO { sum } else { clamp_each(newtons.times_each(sum), MAX_FORCE) };
            (tie.strain.force, tie.strain.torque) = (load(hold.sums[0]), load(hold.sums[1]));
            let kept = self.freedoms[hold.first_freedom..][..hold.kept_modes].iter().rev();
            tie.strain.modes = kept.fold(0, |modes, freedom| modes << Mode::BITS | freedom.mode as u8);
            tie.turns = hold.turns;
            tie.wrapped = hold.wrapped;
        }
    }
}
