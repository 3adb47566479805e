//! Puts a tick's joints, and their bodies, into batches.

use alloc::vec::Vec;

use super::batch::Batch;
use super::elimination::Plan;
use super::motion::{self, AT_REST, Movers};
use super::pivot::Pivot;
use super::stage::{Fixed, Lane, Source};
use super::{Entry, JointBatches, Member};
use crate::growth;
use crate::joint::JointKind;
use crate::solver::iterate::bodies::SolverBody;
use crate::solver::iterate::residual::Residuals;
use crate::solver::num::lanes::{Eight, LANES, Octet};

fn reset<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
    list.clear();
    list.resize(len, value);
}

impl<L: Eight> JointBatches<L> {
    #[inline(never)]
    pub fn fill(&mut self, token: L::Token, source: Source, residuals: &mut Residuals) {
        let Source { work, bodies, forest, .. } = source;
        self.rows.clear();
        self.bounded.clear();
        self.movers.clear();
        if work.joints.is_empty() {
            return self.entries.clear();
        }
        let slots = bodies.touching.end;
        // All but slot 0 of these are written before they are read.
        self.poses.resize(slots, AT_REST);
        self.estimates.resize(slots, Octet::default());
        self.mobilities.iter_mut().for_each(|octets| octets.resize(slots, Octet::default()));
        reset(&mut self.kicks, slots, Octet::default());
        reset(&mut self.folded, slots, false);
        reset(&mut self.mechanisms, slots, 0);
        reset(&mut self.unfolded, 1, 0);
        for flags in [&mut self.disturbed, &mut self.looped, &mut self.marked] {
            reset(flags, work.bodies.len(), false);
        }
        self.fill_movers(token, source, residuals);

        let key = |&joint: &u32| {
            let branch = forest.branches[joint as usize];
            (branch.level, work.joints[joint as usize].form, branch.flipped)
        };
        let (mut lanes, mut count) = ([Lane::default(); LANES], 0);
        for joints in forest.order.chunk_by(|a, b| key(a) == key(b)).flat_map(|alike| alike.chunks(LANES)) {
            if count == self.entries.len() {
                let (zero, members) = (L::splat(token, 0), [Member::default(); LANES]);
                growth::push(
                    &mut self.entries,
                    Entry { batch: Batch::blank(zero), plan: Plan::default(), members, len: 0, chosen: zero },
                );
            }
            self.enrol(count, joints, source, residuals);
            self.fill_entry(token, count, source, &mut lanes, residuals);
            count += 1;
        }
        self.entries.truncate(count);
        self.moved.clear();
        if self.entries.iter().any(|entry| entry.batch.sprung) {
            self.moved.extend_from_slice(&bodies.speeds[..slots]);
        }
        self.trees = self.entries.partition_point(|entry| !entry.batch.closes_loop);
        growth::make_room(&mut self.pivots, self.rows.len());
        self.pivots.resize(self.pivots.len().max(self.rows.len()), Pivot::new(L::splat(token, 0)));
    }

    /// Gives an entry these joints, and notes what they make of their mechanisms and islands.
    fn enrol(&mut self, at: usize, joints: &[u32], source: Source, residuals: &mut Residuals) {
        let (Source { work, bodies, forest, prepared, .. }, entry) = (source, &mut self.entries[at]);
        let (Entry { batch, plan, members, len, .. }, branch) = (entry, forest.branches[joints[0] as usize]);
        (batch.form, batch.slots) = (work.joints[joints[0] as usize].form, [[0; LANES]; 2]);
        (batch.closes_loop, batch.child, *len) = (branch.closes_loop, branch.flipped.into(), joints.len());
        for (lane, &index) in joints.iter().enumerate() {
            let (mechanism, ends) = (forest.branches[index as usize].mechanism, bodies.of_joints[index as usize]);
            let (joint, residual) =
                (&work.joints[index as usize], residuals.of(work.bodies[mechanism as usize].island));
            (residual.constraints, residual.lively) = (residual.constraints + 1, true);
            residual.grounded |= ends[1] == 0 && joint.form.looseness() == 0;
            residual.powered |= prepared.of(index).iter().any(|bounds| bounds.drive.is_powered())
                || ends[1] > 0 && joint.dynamic_partner().is_none();
            (members[lane].joint, members[lane].mechanism) = (index, mechanism);
            self.disturbed[mechanism as usize] |=
                batch.closes_loop || ends[0].max(ends[1]) as usize >= bodies.touching.start;
            self.looped[mechanism as usize] |= batch.closes_loop && joint.def(work.bodies).kind != JointKind::Spring;
            for (slots, end) in batch.slots.iter_mut().zip(ends) {
                (slots[lane], self.mechanisms[end as usize]) = (end, mechanism);
            }
        }
        for (untouched, slots) in plan.untouched.iter_mut().zip(&batch.slots) {
            *untouched = batch.closes_loop || !slots.iter().any(|&slot| self.folded[slot as usize]);
            if !*untouched {
                self.unfolded.extend(slots.iter().filter(|&&slot| slot > 0 && !self.folded[slot as usize]));
            }
        }
        batch.slots[1 - batch.child].iter().for_each(|&parent| self.folded[parent as usize] |= parent > 0);
    }

    fn fill_entry(
        &mut self,
        token: L::Token,
        at: usize,
        source: Source,
        lanes: &mut [Lane; LANES],
        residuals: &mut Residuals,
    ) {
        let (Entry { batch, members, len, .. }, idle) = (&mut self.entries[at], Fixed::default());
        let mut fixed = [&idle; LANES];
        for ((member, lane), fixed) in members[..*len].iter_mut().zip(&mut *lanes).zip(&mut fixed) {
            let remembered = source.remembered[source.work.joints[member.joint as usize].place as usize].as_ref();
            match remembered
                .and_then(|it| it.fixed.as_ref())
                .and_then(|it| Some((it, source.stage(member.joint, it, lane)?)))
            {
                Some(staged) => (*fixed, member.scale) = staged,
                None => {
                    (*lane, member.scale) = Default::default();
                    residuals.of(source.work.bodies[member.mechanism as usize].island).failed = true;
                }
            }
        }
        lanes[*len..].fill(Lane::default());
        let rows = self.rows.len() + batch.form.rows().len();
        growth::make_room(&mut self.rows, rows);
        in_lanes!(token, {
            batch.fill(fixed, lanes, &mut self.rows, &mut self.bounded);
            batch.measure(token, &self.poses);
            batch.warm_start(&mut self.rows, &mut self.bounded);
        });
    }

    fn fill_movers(&mut self, token: L::Token, Source { clock, work, bodies, .. }: Source, residuals: &mut Residuals) {
        for first in (bodies.free.start..bodies.touching.end).step_by(LANES) {
            let mut staged = [[AT_REST; LANES], [Octet::default(); LANES]];
            for (lane, member) in bodies.members[first..][..LANES].iter().enumerate() {
                let Some(SolverBody { body, island, .. }) = *member else { continue };
                match motion::stage(clock, &work.bodies[body as usize], bodies.unit(island)) {
                    Some(octets) => [staged[0][lane], staged[1][lane]] = octets,
                    None => residuals.of(island).failed = true,
                }
            }
            let touching = first >= bodies.touching.start;
            in_lanes!(
                token,
                self.movers.push(Movers::new(token, first, touching, &staged, &bodies.speeds, &mut self.poses))
            );
        }
    }
}
