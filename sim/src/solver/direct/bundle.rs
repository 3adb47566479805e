//! Rows whose impulses share a bound on their length: friction, rolling resistance, or a ball joint's motor.
//!
//! With p what the rows would give unbounded, the impulse is p within the bound b, and b p / |p| past it. There it is b / |p|
//! times as stiff across p, and not at all along it. So friction is the same in every direction.

use core::array::from_fn;
use core::ops::Range;

use super::cholesky::Six;
use super::row::{Model, Row, by_unit, share};
use crate::math::{Fx, Vec3};
use crate::solver::num::format::{Format, Unit};

type Triple = [i64; 3];

#[derive(Clone, Debug, Default)]
pub struct Bundle {
    pub rows: Range<usize>,
    pub bound: i64,
    /// If it is at its bound: the direction of p, as a [`Unit`].
    pub radial: Option<Triple>,
    /// The direction and slope of the row that the matrix has had taken out for that.
    pub assembled: Option<(Triple, i64)>,
}

pub fn length(v: Triple) -> i64 {
    Vec3::from_array(v.map(Fx::from_bits)).length().to_bits()
}

fn dot(v: Triple, unit: Triple) -> i64 {
    (0..3).map(|at| by_unit(v[at], unit[at])).fold(0, i64::saturating_add)
}

impl Bundle {
    #[inline(always)]
    pub fn each(&self, rows: &[Row], value: impl Fn(&Row) -> i64) -> Triple {
        from_fn(|at| rows[self.rows.clone()].get(at).map_or(0, &value))
    }

    /// The length of `p`, if that is past the bound.
    #[inline(always)]
    fn beyond(&self, p: Triple) -> Option<i64> {
        (p.iter().fold(0, |sum: i64, part| sum.saturating_add(part.abs())) > self.bound)
            .then(|| length(p))
            .filter(|&size| size > self.bound)
    }

    /// Sets its rows' impulses and slopes for their present speeds.
    pub fn linearise(&mut self, rows: &mut [Row], model: Model) {
        let (p, first) = (self.each(rows, Row::unbounded), rows[self.rows.start]);
        let beyond =
            if self.bound == 0 || model != Model::Exact && self.radial.is_none() { None } else { self.beyond(p) };
        let kept = beyond.map_or(if self.bound == 0 { 0 } else { Unit::ONE }, |size| share(self.bound, size));
        let mut slope = by_unit(first.stiffness, kept);
        self.radial = beyond
            .filter(|_| model != Model::Viscous)
            .map(|_| Vec3::from_array(p.map(Fx::from_bits)).normalize().unwrap_or_default().to_array().map(Unit::of));
        // A matrix that is nearly right serves as well, and saves factoring again.
        if let (Some(radial), Some((old, old_slope))) = (self.radial, self.assembled)
            && dot(radial, old) > Unit::ONE / 64 * 63
            && (old_slope / 2..old_slope.saturating_mul(2)).contains(&slope)
        {
            (self.radial, slope) = (Some(old), old_slope);
        }
        for (row, p) in rows[self.rows.clone()].iter_mut().zip(p) {
            (row.impulse, row.slope) = (by_unit(p, kept), slope);
        }
    }

    /// The g of a row along `direction`.
    pub fn along(&self, rows: &[Row], direction: Triple) -> [Six; 2] {
        from_fn(|side| from_fn(|at| dot(self.each(rows, |row| row.g[side][at]), direction)))
    }

    /// Its true impulses after this share of the step, and by how much they exceed those that the step took them to be.
    #[inline]
    pub fn after(&self, rows: &[Row], step: i64) -> [Triple; 2] {
        let (mut changes, first) = (self.each(rows, |row| by_unit(row.change, step)), &rows[self.rows.start]);
        let unbounded = self.each(rows, Row::unbounded);
        let mut p: Triple = from_fn(|at| unbounded[at] - by_unit(changes[at], first.stiffness));
        if let Some(kept) = self.beyond(p).map(|size| share(self.bound, size)) {
            p = p.map(|part| by_unit(part, kept));
        }
        if let Some(radial) = self.radial {
            let along = dot(changes, radial);
            changes = from_fn(|at| changes[at].saturating_sub(by_unit(along, radial[at])));
        }
        let impulses = self.each(rows, |row| row.impulse);
        [p, from_fn(|at| (p[at] - impulses[at]).saturating_add(by_unit(changes[at], first.slope)))]
    }
}
