//! Coulomb friction in lanes: two tangents and a twist, under the one bound of a [`Patch`].
//!
//! Every lane first tries the impulses that would stop it. Only those that come near the bound are then taken one by one.

use super::contact_kernel::{Batch, IMPULSE_LIMIT, Pair, stopping};
use crate::constants::{LEAST_PATCH, TWIST_LAG};
use crate::math::fine::{bits, each, vector};
use crate::math::quick::{self, mul};
use crate::math::{Fx, rsqrt_mantissa};
use crate::solver::contact::{Footprint, Patch};
use crate::solver::num::format::{Coefficient, Format, PowerOfTwo, Response};
use crate::solver::num::lanes::{Eight, LANES, ONE, Octet, narrow};

/// The most impulse that friction gives under this pressure.
#[inline(always)]
fn grip<L: Eight>(token: L::Token, batch: &Batch, pressure: L) -> L {
    let pressure = pressure.min(L::load(token, &batch.most_pressure));
    let raised = pressure.scaled::<PowerOfTwo>(L::load(token, &batch.friction_power));
    raised.times(L::load(token, &batch.friction)).min(L::splat(token, IMPULSE_LIMIT))
}

/// How fast the pair slips along a tangent, beyond what it should.
#[inline(always)]
fn slip<L: Eight>(token: L::Token, batch: &Batch, pair: &Pair<L>, at: usize) -> L {
    pair.along(token, &batch.tangents[at]) + pair.about(token, &batch.friction_rows[at])
        - L::load(token, &batch.slip[at])
}

#[inline(always)]
pub fn apply_friction<L: Eight>(token: L::Token, batch: &mut Batch, pair: &mut Pair<L>) {
    let (zero, share) = (L::splat(token, 0), L::load(token, &batch.share));
    let mut pressure = zero;
    for point in &batch.points[..batch.count] {
        pressure = pressure + L::load(token, &point.row.impulse);
    }
    batch.total = (L::load(token, &batch.total) + pressure).min(L::splat(token, 1 << 30)).store();
    let (limit, mut last) =
        (grip(token, batch, pressure), each!(|at| L::load(token, &batch.friction_rows[at].impulse)));
    let (mut spin, mut twist) = (zero, zero);
    if batch.count > 1 {
        let row = &mut batch.friction_rows[2];
        spin = pair.about(token, row);
        twist = limit.if_positive(stopping(token, row, spin).within(L::splat(token, IMPULSE_LIMIT)), zero);
        pair.settle(token, share, row, twist);
    }
    let mut x = stopping(token, &batch.friction_rows[0], slip(token, batch, pair, 0));
    let mut y = stopping(token, &batch.friction_rows[1], slip(token, batch, pair, 1));
    let relaxation = L::load(token, &batch.relaxation);
    if relaxation.any_positive() {
        let forgotten = [last[0].times(relaxation), last[1].times(relaxation)];
        (x, y) = (x - forgotten[0], y - forgotten[1]);
        (last[0], last[1]) = (last[0] - forgotten[0], last[1] - forgotten[1]);
    }
    (x, y) = (limit.if_positive(x, zero), limit.if_positive(y, zero));
    let (over, [.., twists, radius]) = (x.size() + y.size() - limit, &batch.friction_rows[2].coefficients);
    let strained = over.max(twist.size() + over.min(zero).times(L::load(token, radius)));
    if strained.any_positive() {
        let (mut tried, limits) = ([x.store(), y.store(), twist.store()], limit.store());
        let wide = strained.min(L::load(token, twists));
        let mut points = strained.positive_lanes() & !wide.positive_lanes();
        while let Some(lane) = next(&mut points) {
            [tried[0][lane], tried[1][lane]] = within_ball([tried[0][lane], tried[1][lane]], limits[lane]);
        }
        if wide.any_positive() {
            // The twist that was tried is taken back, to see how those lanes slipped without it.
            pair.settle(token, share, &mut batch.friction_rows[2], wide.if_positive(last[2], twist));
            let speeds = [slip(token, batch, pair, 0).store(), slip(token, batch, pair, 1).store(), spin.store()];
            slide(batch, wide.positive_lanes(), &mut tried, [&each!(|at| last[at].store()), &speeds], &limits);
            pair.settle(token, share, &mut batch.friction_rows[2], L::load(token, &tried[2]));
        }
        (x, y) = (L::load(token, &tried[0]), L::load(token, &tried[1]));
    }
    let change = pair.settle(token, share, &mut batch.friction_rows[0], x);
    pair.push(token, share, &batch.tangents[0], change);
    let change = pair.settle(token, share, &mut batch.friction_rows[1], y);
    pair.push(token, share, &batch.tangents[1], change);
}

/// Takes the lowest of a set of lanes.
#[inline(always)]
fn next(lanes: &mut u32) -> Option<usize> {
    let lane = (*lanes != 0).then_some(lanes.trailing_zeros() as usize % LANES);
    *lanes &= lanes.wrapping_sub(1);
    lane
}

/// Where the impulses that were `tried` are past the bound, steps from the `last` ones instead. The step is the same for all
/// three rows, so that friction comes to oppose the slip and not some skew of it.
#[inline(never)]
fn slide(batch: &Batch, mut lanes: u32, tried: &mut [Octet; 3], [last, speeds]: [&[Octet; 3]; 2], limits: &Octet) {
    while let Some(lane) = next(&mut lanes) {
        let ([ratio, share, even], limit) =
            (each!(|at| batch.friction_rows[at].coefficients[7][lane]), i64::from(limits[lane]));
        let of = |rows: &[Octet; 3]| each!(|at| i64::from(rows[at][lane]));
        let [x, y, twist] = of(tried);
        // Most are within the bound of the patch under even pressure, which is quicker to test.
        let (room, even) = ((limit * limit - x * x).saturating_sub(y * y), i128::from(even));
        if room >= 0 && i128::from(twist * twist) << (2 * Coefficient::BITS) <= i128::from(room) * even * even {
            continue;
        }
        let (mut arms, mut pressures) = ([0; 4], [0; 4]);
        for (at, point) in batch.points[..batch.count].iter().enumerate() {
            (arms[at], pressures[at]) = (point.row.coefficients[7][lane], point.row.impulse[lane]);
        }
        let patch = Footprint { arms, share }.under(pressures);
        if room >= 0 && patch.own_impulses([x, y, twist], limit + 1)[2].pow(2) <= room {
            continue;
        }
        let Patch { arms: [a, b], radius } = patch;
        let response = Response::to_fx(ratio.into()).max(mul(radius, radius)) + mul(a, a) + mul(b, b);
        let step =
            mul(Coefficient::to_fx(batch.friction_rows[2].coefficients[6][lane].into()), quick::inverse(response));
        let (last, speeds) = (patch.own_impulses(of(last), limit), patch.speeds(of(speeds)));
        let stepped = each!(|at| held(last[at] - mul(Fx::from_bits(speeds[at]), step).to_bits(), 1 << 30));
        let mut own = within_ball(stepped, limits[lane]);
        if i64::from(own[2].abs()) > limit / 4 && radius > LEAST_PATCH {
            own = eased(last, own, limits[lane]);
        }
        let impulses = patch.fixed_impulses(each!(|at| own[at].into()));
        for at in 0..3 {
            tried[at][lane] = held(impulses[at], IMPULSE_LIMIT);
        }
    }
}

/// On a body that spins, friction moves the centre of pressure, which then slips sideways and turns the friction. Followed a
/// substep late, that grows into a whirl. So the more of the `limit` goes to twisting, the less of the way from the `last`
/// impulses to the `wanted` ones is taken. They keep their size.
#[cold]
fn eased(last: [i64; 3], wanted: [i32; 3], limit: i32) -> [i32; 3] {
    let lag = Fx::from_ratio(wanted[2].abs().into(), limit.max(1).into()).min(Fx::ONE) * TWIST_LAG[0];
    let (last, wanted) = (vector(last), vector(wanted.map(i64::from)));
    // Twisting that reverses has come to rest in between.
    let lag = if (last.z < Fx::ZERO) == (wanted.z < Fx::ZERO) { lag } else { Fx::ZERO };
    let direction = (wanted + (last - wanted) * lag).normalize().unwrap_or_default();
    bits(direction * wanted.length()).map(|part| part as i32)
}

#[inline(always)]
fn held(value: i64, limit: i32) -> i32 {
    value.clamp((-limit).into(), limit.into()) as i32
}

/// `v`, shortened to `radius` if it is longer.
#[inline(always)]
pub fn within_ball<const N: usize>(mut v: [i32; N], radius: i32) -> [i32; N] {
    let mut square = 0;
    for part in v {
        square += u64::from(part.unsigned_abs()).pow(2);
    }
    let half_shift = square.max(1).leading_zeros() / 2;
    // 1 / √square in Q(62 − half_shift), and then radius / √square as a coefficient.
    let inverse = rsqrt_mantissa(square.max(1) << (2 * half_shift)) >> 32;
    let factor = ((inverse * u64::from(radius.unsigned_abs())) >> (34 - half_shift)).min(ONE as u64) as i64;
    for part in &mut v {
        *part = narrow(i64::from(*part) * factor);
    }
    v
}
