//! Rolling resistance beside the lanes. Few contacts have any, so those are swept one by one, after friction.

use alloc::vec::Vec;

use super::bodies::SPEED_LIMIT;
use super::contact_kernel::{Batch, IMPULSE_LIMIT};
use super::friction::within_ball;
use crate::math::fine::each;
use crate::solver::contact::project;
use crate::solver::num::format::{Coefficient, product};
use crate::solver::num::lanes::{LANES, Octet, narrow};
use crate::solver::rolling::Rolling;

#[derive(Clone, Copy)]
pub struct Roller {
    pub constraint: u32,
    pub slots: [u32; 2],
    pub share: i32,
    pub rolling: Rolling,
    pub impulses: [i32; 3],
    /// The batch and the lane of its contact.
    pub place: (usize, usize),
}

/// In the order of their contacts.
#[derive(Clone, Default)]
pub struct Rollers(pub Vec<Roller>);

impl Roller {
    fn turn(&self, speeds: &mut [Octet], impulses: [i32; 3]) {
        let on_a = impulses.map(|impulse| narrow(i64::from(impulse) * i64::from(self.share)));
        for (side, impulses) in [on_a, each!(|at| on_a[at] - impulses[at])].into_iter().enumerate() {
            for (axis, w) in speeds[self.slots[side] as usize][3..6].iter_mut().enumerate() {
                let added = project(each!(|at| self.rolling.rows[at][3 * side + axis]), impulses);
                *w = w.saturating_add(added).clamp(-SPEED_LIMIT, SPEED_LIMIT);
            }
        }
    }
}

impl Rollers {
    /// Finds their contacts among the `members` of the batches, and adds the last tick's impulses to `warm_start`.
    pub fn begin(&mut self, members: &[[u32; LANES]], warm_start: &mut [Octet]) {
        if self.0.is_empty() {
            return;
        }
        for (at, member) in members.as_flattened().iter().enumerate() {
            if let Ok(found) = self.0.binary_search_by_key(member, |roller| roller.constraint) {
                self.0[found].place = (at / LANES, at % LANES);
            }
        }
        self.0.iter().for_each(|roller| roller.turn(warm_start, roller.impulses));
    }

    #[inline(never)]
    pub fn sweep(&mut self, batches: &[Batch], speeds: &mut [Octet]) {
        for roller in &mut self.0 {
            let (batch, lane, last) = (&batches[roller.place.0], roller.place.1, roller.impulses);
            let pressure = batch.points[..batch.count].iter().map(|point| i64::from(point.row.impulse[lane])).sum();
            let limit = product::<Coefficient, Coefficient, Coefficient>(pressure, roller.rolling.coefficient);
            let [a, b] = roller.slots.map(|slot| each!(|axis| speeds[slot as usize][3 + axis]));
            let stopping = each!(|at| {
                let row = &roller.rolling.rows[at];
                let speed = project([row[0], row[1], row[2]], a).wrapping_sub(project([row[3], row[4], row[5]], b));
                last[at].wrapping_sub(narrow(i64::from(speed) * i64::from(row[6])))
            });
            roller.impulses = within_ball(stopping, limit.min(IMPULSE_LIMIT.into()) as i32);
            roller.turn(speeds, each!(|at| roller.impulses[at] - last[at]));
        }
    }
}
