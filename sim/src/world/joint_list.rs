//! Lists the joints of a tick's bodies, with their partners and last loads.

use alloc::vec::Vec;
use core::ops::Range;

use super::step::{AHEAD, LEAST_LIGHT_SHARE, Tick};
use crate::broadphase::Index;
use crate::cursor::Cursor;
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointConstraint, Partner, Simd};
use crate::state::Reaction;
use crate::threads::Threads;

/// The joints that one thread found, and how many its bodies have, with those that are reused.
#[derive(Clone, Default)]
pub(super) struct JointRun {
    joints: Vec<JointConstraint>,
    places: u32,
}

impl Tick {
    #[inline(never)]
    pub fn find_joints(&mut self, index: &Index, last: &[Reaction], simd: Simd, threads: Threads) {
        let (mut runs, bodies) = (core::mem::take(&mut self.joint_runs), self.bodies.len());
        let count = threads.shares(last.len() / LEAST_LIGHT_SHARE);
        runs.resize_with(runs.len().max(count), Default::default);
        // The first run writes straight into the list that is wanted.
        core::mem::swap(&mut runs[0].joints, &mut self.joints);
        threads.each(runs[..count].iter_mut().enumerate(), |(at, run)| {
            self.list_joints(bodies * at / count..bodies * (at + 1) / count, index, last, simd, run)
        });
        core::mem::swap(&mut runs[0].joints, &mut self.joints);
        let mut before = runs[0].places;
        for run in &runs[1..count] {
            run.joints.iter().for_each(|&joint| self.joints.push_mut(joint).place += before);
            before += run.places;
        }
        self.joint_runs = runs;
    }

    fn list_joints(
        &self,
        bodies: Range<usize>,
        index: &Index,
        last: &[Reaction],
        simd: Simd,
        JointRun { joints, places }: &mut JointRun,
    ) {
        joints.clear();
        *places = 0;
        let Some(&(first, _)) = self.slots.get(bodies.start) else { return };
        let mut last = Cursor(&last[last.partition_point(|reaction| reaction.object < first)..]);
        let jointed = |at: usize| self.bodies.get(at).filter(|body| body.has_joints);
        for (at, body) in bodies.filter_map(|at| Some((at as u32, jointed(at)?))) {
            jointed(at as usize + 2 * AHEAD).inspect(|later| simd.prefetch(&later.definition.held));
            let first = core::mem::replace(places, *places + body.definition.held.len() as u32);
            if body.is_reused() {
                continue;
            }
            jointed(at as usize + AHEAD).inspect(|later| simd.prefetch(&later.definition.held[0]));
            let own = last.run(body.id, |reaction| reaction.object);
            for (place, held) in (0..).zip(&body.definition.held) {
                let unloaded = Reaction {
                    object: body.id,
                    key: held.key,
                    force: Vec3::ZERO,
                    torque: Vec3::ZERO,
                    stress: [Fx::ZERO; 2],
                    direct: false,
                };
                let reaction =
                    own.binary_search_by_key(&held.key, |reaction| reaction.key).map_or(unloaded, |found| own[found]);
                let partner =
                    held.def.to.and_then(|id| self.roster().body_of(id, at)).map(Partner::Body).unwrap_or_else(|| {
                        let slot = held.def.to.and_then(|id| index.slot_of(id));
                        Partner::Fixed(slot.map_or(Pose::IDENTITY, |slot| *index.slots[slot as usize].pose()))
                    });
                let joint = JointConstraint::new(at, place, &held.def, partner, reaction, &self.bodies);
                joints.push_mut(joint).place = first + place;
            }
        }
    }
}
