//! Lists the joints of a tick's bodies, with their partners and last loads.

use alloc::vec::Vec;
use core::ops::Range;

use super::index::Index;
use super::step::{AHEAD, Cursor, LEAST_LIGHT_SHARE, Tick};
use crate::math::{Pose, Vec3};
use crate::solver::{Partner, Simd, Tie};
use crate::state::Strain;
use crate::threads::Threads;

impl Tick {
    #[inline(never)]
    pub fn find_ties(&mut self, index: &Index, last: &[Strain], simd: Simd, threads: Threads) {
        let (mut runs, bodies) = (core::mem::take(&mut self.tie_runs), self.bodies.len());
        let count = threads.shares(last.len() / LEAST_LIGHT_SHARE);
        runs.resize_with(runs.len().max(count), Default::default);
        for (at, run) in runs[..count].iter_mut().enumerate() {
            run.0 = bodies * at / count..bodies * (at + 1) / count;
        }
        // The first run writes straight into the list that is wanted.
        core::mem::swap(&mut runs[0].1, &mut self.ties);
        threads.each(&mut runs[..count], |(bodies, ties)| self.list_ties(bodies.clone(), index, last, simd, ties));
        core::mem::swap(&mut runs[0].1, &mut self.ties);
        runs[1..count].iter().for_each(|(_, ties)| self.ties.extend_from_slice(ties));
        self.tie_runs = runs;
    }

    fn list_ties(&self, bodies: Range<usize>, index: &Index, last: &[Strain], simd: Simd, ties: &mut Vec<Tie>) {
        ties.clear();
        let Some(&(first, _)) = self.slots.get(bodies.start) else { return };
        let mut last = Cursor(&last[last.partition_point(|strain| strain.object < first)..]);
        let jointed = |at: usize| self.bodies.get(at).filter(|body| body.has_joints && !body.is_reused());
        for (at, body) in bodies.filter_map(|at| Some((at as u32, jointed(at)?))) {
            jointed(at as usize + 2 * AHEAD).inspect(|later| simd.prefetch(&later.definition.held));
            jointed(at as usize + AHEAD).inspect(|later| simd.prefetch(&later.definition.held[0]));
            let own = last.run(body.id, |strain| strain.object);
            for (place, held) in (0..).zip(&body.definition.held) {
                let unloaded =
                    Strain { object: body.id, key: held.key, force: Vec3::ZERO, torque: Vec3::ZERO, modes: 0 };
                let strain =
                    own.binary_search_by_key(&held.key, |strain| strain.key).map_or(unloaded, |found| own[found]);
                let partner =
                    held.link.to.and_then(|id| self.body_of(id, at)).map(Partner::Body).unwrap_or_else(|| {
                        let slot = held.link.to.and_then(|id| index.slot_of(id));
                        Partner::Fixed(slot.map_or(Pose::IDENTITY, |slot| *index.slots[slot as usize].pose()))
                    });
                ties.push(Tie::new(at, place, &held.link, partner, strain, &self.bodies));
            }
        }
    }
}
