//! Coulomb friction and rolling resistance in the direct solver. Their rows are in the factor. Friction's are those of a
//! [`Patch`], and move with the centre of pressure.

use core::array::from_fn;
use core::ops::Range;

use super::cholesky::Six;
use super::grip::Grip;
use super::row::{LIMIT, Row};
use super::system::System;
use crate::constants::{FRICTION_TOLERANCE_BITS, IMPACT_TOLERANCE_BITS};
use crate::math::fine::each;
use crate::solver::contact::{Footprint, Patch};

/// The bits of the largest pressure that a [`Footprint`] takes.
const PRESSURE_BITS: u32 = 26;

#[derive(Clone, Debug, Default)]
pub struct Friction {
    /// The rows of its points. Two tangents and the twist come next, and then any for rolling.
    points: Range<usize>,
    sliding: Grip,
    rolling: Option<Grip>,
    footprint: Footprint,
    patch: Patch,
    /// The g and the carried speed of the rows at the fixed centre.
    g: [[Six; 2]; 3],
    carried: [i64; 3],
    /// The speeds that the tangents aim for, and what each substep adds to those.
    slip: [i64; 3],
    slip_step: [i64; 3],
}

impl Friction {
    pub fn new(
        points: Range<usize>,
        (sliding, rolling): (i64, Option<i64>),
        footprint: Footprint,
        [along, across]: [i64; 2],
        system: &mut System,
    ) -> Self {
        Self {
            sliding: Grip::new(points.end, sliding, system),
            rolling: rolling.map(|coefficient| Grip::new(points.end + 3, coefficient, system)),
            footprint,
            patch: Patch::FIXED,
            g: Default::default(),
            carried: each!(|at| system.rows[points.end + at].carried),
            slip: [-along / 2, -across / 2, 0],
            slip_step: [along, across, 0],
            points,
        }
    }

    fn grips(&self) -> impl Iterator<Item = &Grip> {
        core::iter::once(&self.sliding).chain(&self.rolling)
    }

    fn pressure(&self, rows: &[Row]) -> i64 {
        rows[self.points.clone()].iter().map(|row| row.impulse.clamp(0, LIMIT)).sum()
    }

    /// As its points are now pressed, or with no pressure, as if evenly.
    fn pressed_patch(&self, rows: &[Row]) -> Patch {
        let (rows, Some(size)) = (&rows[self.points.clone()], self.pressure(rows).checked_ilog2()) else {
            return self.footprint.under(from_fn(|at| (at < self.points.len()).into()));
        };
        let dropped = (size + 1).saturating_sub(PRESSURE_BITS);
        self.footprint
            .under(from_fn(|at| rows.get(at).map_or(0, |row| (row.impulse.clamp(0, LIMIT) >> dropped) as i32)))
    }

    /// Its impulses along the tangents and about the normal, at the fixed centre.
    pub fn impulses(&self, rows: &[Row]) -> [i64; 3] {
        self.patch.fixed_impulses(each!(|at| rows[self.points.end + at].impulse)).map(|part| part.clamp(-LIMIT, LIMIT))
    }

    /// Makes its rows those of `patch`.
    fn move_to(&mut self, patch: Patch, system: &mut System) {
        let bound = self.sliding.bound(self.pressure(&system.rows));
        let (impulses, carried) = (patch.own_impulses(self.impulses(&system.rows), bound), patch.speeds(self.carried));
        let rows = &mut system.rows[self.sliding.rows.clone()];
        for (side, part) in (0..2).flat_map(|side| (3..6).map(move |part| (side, part))) {
            let g = patch.speeds(each!(|at| self.g[at][side][part]));
            rows.iter_mut().zip(g).for_each(|(row, g)| row.g[side][part] = g);
        }
        for (at, row) in rows.iter_mut().enumerate() {
            (row.impulse, row.carried) = (impulses[at], carried[at].clamp(-LIMIT, LIMIT));
            (row.target, row.speed) =
                ((self.slip[at] - row.carried).clamp(-LIMIT, LIMIT), row.speed_at(&system.speeds));
        }
        self.patch = patch;
    }

    /// After its rows were built at the fixed centre. `guess` is as for [`Grip::build`].
    pub fn build(&mut self, system: &mut System, guess: Option<i64>) {
        self.slip = each!(|at| (self.slip[at] + self.slip_step[at]).clamp(-LIMIT, LIMIT));
        if self.points.len() > 1 {
            self.g = each!(|at| system.rows[self.points.end + at].g);
            self.move_to(self.pressed_patch(&system.rows), system);
            self.sliding.ease(&mut system.rows);
        } else {
            let rows = system.rows[self.sliding.rows.clone()].iter_mut();
            rows.zip(self.slip).for_each(|(row, slip)| row.target = (slip - row.carried).clamp(-LIMIT, LIMIT));
        }
        let pressure = self.pressure(&system.rows);
        self.grips().for_each(|grip| grip.build(system, pressure, guess));
    }

    /// Moves its rows if the pressure has moved by ρ / 2^`bits`, and tells whether it did.
    fn follow_patch(&mut self, system: &mut System, bits: u32) -> bool {
        let patch = (self.points.len() > 1).then(|| self.pressed_patch(&system.rows));
        let Some(patch) = patch.filter(|patch| !patch.is_near(&self.patch, bits)) else { return false };
        self.move_to(patch, system);
        system.stale = true;
        true
    }

    /// Follows the pressure, and tells whether that calls for another solve. `lenience` is log₂ of the tolerances to allow.
    pub fn follow(&mut self, system: &mut System, lenience: u32) -> bool {
        let pressure = self.pressure(&system.rows);
        let lags = self.grips().fold(false, |any, grip| any | grip.follow(system, pressure, lenience));
        // A shift alone can wait for the next substep.
        if lags && self.follow_patch(system, FRICTION_TOLERANCE_BITS) {
            self.sliding.track(system, pressure, false);
        }
        lags
    }

    /// As [`Grip::track`].
    pub fn track(&mut self, system: &mut System, wary: bool) -> bool {
        let (moved, pressure) = (self.follow_patch(system, IMPACT_TOLERANCE_BITS), self.pressure(&system.rows));
        self.grips().fold(moved, |any, grip| any | grip.track(system, pressure, wary))
    }
}
