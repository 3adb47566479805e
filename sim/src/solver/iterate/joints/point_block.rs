//! The steps of [`elimination`](super::elimination) for the three rows that hold a point, with which most joints begin.
//!
//! They are always active, and row i has only the i-th of its linear parts, so they are written out with no loop or branch.
//! Each function takes a batch's own rows and pivots, and works on the first three.

use super::pivot::{Mobility, Pivot, each_of_six, gain, inverse_roots, loop_compliance, triangle};
use super::row::{Row, Speeds};
use crate::math::fine::each;
use crate::solver::num::format::{Format, Gain, InverseRoot};
use crate::solver::num::lanes::Eight;

/// g·z, for the row along `axis`.
#[inline(always)]
fn speed<L: Eight>(g: &[L; 6], axis: usize, z: &[L]) -> L::Wide {
    g[axis].mul_wide(z[axis]) + g[3].mul_wide(z[3]) + g[4].mul_wide(z[4]) + g[5].mul_wide(z[5])
}

/// Adds one side's s g P gᵀ to the lower triangle of S, and leaves g P in the `pivots`, if given. No `mobility` is the identity.
#[inline(always)]
pub fn couple<L: Eight>(
    rows: &[Row<L>],
    (side, share): (usize, L),
    mobility: Option<&Mobility<L>>,
    block: &mut [L; 6],
    mut pivots: Option<&mut [Pivot<L>]>,
) {
    let (rows, zero) = (&rows[..3], share.constant(0));
    let g = each!(|axis| &rows[axis].g[side]);
    macro_rules! add_row {
        ($i:ident, $answer:expr) => {{
            let answer = $answer;
            each!(|j| if j <= $i {
                block[triangle($i, j)] = block[triangle($i, j)] + L::narrow(speed(g[j], j, &answer)).times(share);
            });
            if let Some(pivots) = &mut pivots {
                pivots[$i].gain = answer;
            }
        }};
    }
    match mobility {
        Some(p) => {
            each!(|i| add_row!(i, each_of_six!(|at| L::narrow(g[i][i].mul_wide(p.get(i, at)) + p.times(g[i], 3, at)))))
        }
        None => each!(|i| add_row!(i, each_of_six!(|at| if at == i || at >= 3 { g[i][at] } else { zero }))),
    };
}

/// Turns S into L, and gives the least square of its diagonal.
#[inline(always)]
pub fn decompose<L: Eight>(rows: &mut [Row<L>], block: &[L; 6], pivots: &mut [Pivot<L>], closes_loop: bool) -> L {
    let ([mut a, ba, mut b, ca, cb, mut c], pivots) = (*block, &mut pivots[..3]);
    if closes_loop {
        let added = [loop_compliance(a), loop_compliance(b), loop_compliance(c)];
        each!(|axis| rows[axis].compliance = added[axis]);
        [a, b, c] = [a + added[0], b + added[1], c + added[2]];
    }
    pivots[0].inverse = inverse_roots(a);
    let [ba, ca] = [ba.scaled::<InverseRoot>(pivots[0].inverse), ca.scaled::<InverseRoot>(pivots[0].inverse)];
    let b = b - ba.times(ba);
    pivots[1].inverse = inverse_roots(b);
    let cb = (cb - ca.times(ba)).scaled::<InverseRoot>(pivots[1].inverse);
    let c = c - L::narrow(ca.mul_wide(ca) + cb.mul_wide(cb));
    pivots[2].inverse = inverse_roots(c);
    [pivots[1].lower[0], pivots[2].lower[0], pivots[2].lower[1]] = [ba, ca, cb];
    a.min(b).min(c)
}

/// Turns g P into W, and takes s Wᵀ W from the parent's mobility. If that was `untouched`, some of W is zero.
#[inline(always)]
pub fn fold<L: Eight>(pivots: &mut [Pivot<L>], share: L, mobility: &mut Mobility<L>, untouched: bool) {
    if untouched {
        fold_sparse::<L, true>(pivots, share, mobility)
    } else {
        fold_sparse::<L, false>(pivots, share, mobility)
    }
}

#[inline(always)]
fn fold_sparse<L: Eight, const SPARSE: bool>(pivots: &mut [Pivot<L>], share: L, mobility: &mut Mobility<L>) {
    let ([a, b, c, ..], zero) = (pivots, share.constant(0)) else { return };
    each_of_six!(|at| {
        let x = if SPARSE && (at == 1 || at == 2) { zero } else { gain(a.gain[at], a.inverse) };
        let y = if SPARSE && at == 2 { zero } else { gain(b.gain[at] - b.lower[0].scaled::<Gain>(x), b.inverse) };
        let z = gain(c.gain[at] - L::narrow_by(c.lower[0].mul_wide(x) + c.lower[1].mul_wide(y), Gain::BITS), c.inverse);
        [a.gain[at], b.gain[at], c.gain[at]] = [x, y, z];
        [a.shared_gain[at], b.shared_gain[at], c.shared_gain[at]] = each!(|row| [x, y, z][row].scaled::<Gain>(share));
    });
    mobility.take([&a.shared_gain, &b.shared_gain, &c.shared_gain], [&a.gain, &b.gain, &c.gain]);
}

/// Finds y in the lanes that are `chosen`, and gives the largest shortfall. Only rows that close a loop are `compliant`.
#[inline(always)]
pub fn reduce<L: Eight>(rows: &[Row<L>], pivots: &mut [Pivot<L>], z: &[Speeds<L>; 2], chosen: L, compliant: bool) -> L {
    let (rows, pivots) = (&rows[..3], &mut pivots[..3]);
    let [a, b, c] = each!(|axis| {
        let row = &rows[axis];
        let speed = speed(&row.g[0], axis, &z[0]) + speed(&row.g[1], axis, &z[1]);
        let speed = if compliant { speed + row.compliance.mul_wide(row.impulse) } else { speed };
        chosen.if_positive(row.target - L::narrow(speed), chosen.constant(0))
    });
    let x = a.scaled::<InverseRoot>(pivots[0].inverse);
    let y = (b - x.times(pivots[1].lower[0])).scaled::<InverseRoot>(pivots[1].inverse);
    let taken = L::narrow(x.mul_wide(pivots[2].lower[0]) + y.mul_wide(pivots[2].lower[1]));
    [pivots[0].value, pivots[1].value, pivots[2].value] = [x, y, (c - taken).scaled::<InverseRoot>(pivots[2].inverse)];
    a.size().max(b.size()).max(c.size())
}

/// Adds s Wᵀ y to the parent's speeds.
#[inline(always)]
pub fn pass_on<L: Eight>(pivots: &[Pivot<L>], z: &mut Speeds<L>) {
    let pivots = &pivots[..3];
    each_of_six!(|at| {
        let [a, b, c] = each!(|row| pivots[row].shared_gain[at].mul_wide(pivots[row].value));
        z[at] = z[at] + L::narrow(a + b + c);
    });
}

/// Turns y into p, and adds that to the rows' impulses.
#[inline(always)]
pub fn substitute<L: Eight>(rows: &mut [Row<L>], pivots: &mut [Pivot<L>]) {
    let (rows, pivots) = (&mut rows[..3], &mut pivots[..3]);
    let z = pivots[2].value.scaled::<InverseRoot>(pivots[2].inverse);
    let y = (pivots[1].value - z.times(pivots[2].lower[1])).scaled::<InverseRoot>(pivots[1].inverse);
    let taken = L::narrow(y.mul_wide(pivots[1].lower[0]) + z.mul_wide(pivots[2].lower[0]));
    let added = [(pivots[0].value - taken).scaled::<InverseRoot>(pivots[0].inverse), y, z];
    each!(|axis| (pivots[axis].value, rows[axis].impulse) = (added[axis], rows[axis].impulse + added[axis]));
}

/// One side's gᵀ p.
#[inline(always)]
pub fn spread<L: Eight>(rows: &[Row<L>], pivots: &[Pivot<L>], side: usize) -> [L::Wide; 6] {
    let (rows, pivots) = (&rows[..3], &pivots[..3]);
    each_of_six!(|at| if at < 3 {
        rows[at % 3].g[side][at].mul_wide(pivots[at % 3].value)
    } else {
        let [a, b, c] = each!(|row| rows[row].g[side][at].mul_wide(pivots[row].value));
        a + b + c
    })
}
