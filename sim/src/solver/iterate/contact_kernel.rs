//! The contact solver's inner loop: eight pairs at a time, in 32-bit integers.
//!
//! A body is six numbers: its velocity v, and w, its body-frame spin times its radii of gyration, so that its energy is
//! ½ m (v² + w²). A row along the direction n at the lever r has the Jacobian (n, j), with j = (r × n) / gyration, and
//! no part of j exceeds 2 on a box or a ball; it is held to 8. An impulse p counts in velocity: the change that it makes to the
//! pair's relative v. With the shares s_a = m_b / (m_a + m_b) and s_b = 1 − s_a:
//!
//! ```text
//! speed along the row   u = n·(v_a − v_b) + j_a·w_a − j_b·w_b
//! response              K = du/dp = 1 + s_a j_a² + s_b j_b², from 1 to about 10 at any size or mass
//! applying p            (v_a, w_a) += s_a p (n, j_a);  (v_b, w_b) −= s_b p (n, j_b)
//! ```
//!
//! Closures and library adapters are avoided here: they would be compiled without the caller's SIMD instructions.

use super::bodies::SPEED_LIMIT;
use super::friction::apply_friction;
use crate::constants::{BOUNCE_PASSES, CONTACT_DAMPING, CONTACT_HERTZ, IMPACT_PASSES};
use crate::math::Fx;
use crate::solver::Clock;
use crate::solver::num::format::{Coefficient, Format};
use crate::solver::num::lanes::{Eight, LANES, ONE, Octet};

/// These keep every sum in a row inside 32 bits.
pub const IMPULSE_LIMIT: i32 = 1 << 26;
pub const GAP_LIMIT: i32 = 1 << 29;
/// Units by which a gap that closed exactly can seem to overlap.
const ROUNDING: i32 = 16;

/// Eight pairs that share no dynamic body. Unused lanes and points are all zero, and so do nothing.
#[derive(Clone, Default)]
#[repr(align(32))]
pub struct Batch {
    pub a: [u32; LANES],
    pub b: [u32; LANES],
    pub normal: [Octet; 3],
    pub tangents: [[Octet; 3]; 2],
    /// The speeds along them that friction aims for, and what each substep adds to those.
    pub slip: [Octet; 2],
    pub slip_step: [Octet; 2],
    pub share: Octet,
    /// Friction is this coefficient times this power of two, which is 1 unless it is over 8.
    pub friction: Octet,
    pub friction_power: Octet,
    /// [`IMPULSE_LIMIT`] over that power.
    pub most_pressure: Octet,
    pub restitution: Octet,
    /// The share of its sliding impulses that a rolling contact forgets in a substep.
    pub relaxation: Octet,
    /// The limit on pushing out, the least change of impulse that is an impact, and the least approach that bounces, in each
    /// lane's unit.
    pub push_out: Octet,
    pub impact: Octet,
    pub bounce: Octet,
    /// A point that is clear, and closes more slowly than this, is settling.
    pub settling: Octet,
    /// The two tangents, then the twist about the normal.
    pub friction_rows: [Row; 3],
    pub points: [Point; 4],
    /// What forces add to the speed along the normal in a substep.
    pub fall: Octet,
    /// The sum of the normal impulses over the tick.
    pub total: Octet,
    /// How far it fell short, as the speed that would make that up in a substep. See [`measure`].
    pub residual: Octet,
    /// What bouncing added to the impulses.
    pub rebound: Octet,
    pub count: usize,
    /// Whether any lane has restitution.
    pub bounces: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    /// j_a, j_b, 1/K, and a part of the manifold's [`Footprint`](crate::solver::contact::Footprint).
    pub coefficients: [Octet; 8],
    pub impulse: Octet,
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub row: Row,
    /// At the start of the tick and now, as the speed that would close it in one substep.
    pub first_gap: Octet,
    pub gap: Octet,
    /// The speed along the normal when the pair met.
    pub first_speed: Octet,
    /// The greatest impulse of the tick.
    pub peak: Octet,
}

/// A contact as a stiff, overdamped spring (Catto's soft step), as coefficients.
#[derive(Clone, Copy, Default)]
pub struct Softness {
    /// The share of an overlap that is pushed out in a substep.
    pub rate: i32,
    /// The share of the rigid impulse that is kept.
    pub firmness: i32,
}

/// The two bodies of each lane.
pub struct Pair<L> {
    a: [L; 8],
    b: [L; 8],
}

impl Softness {
    /// With x = ωh, an implicit spring of damping ratio ζ corrects x / (2ζ + x) of its error in a substep, and its impulse
    /// is k / (1 + k) of a rigid contact's, where k = x (2ζ + x).
    pub fn new(clock: &Clock) -> Self {
        let x = Fx::PI * (2 * CONTACT_HERTZ) / clock.rate;
        let damped = x + Fx::from_int(2 * CONTACT_DAMPING);
        let [rate, firmness] =
            [x / damped, x * damped / (Fx::ONE + x * damped)].map(|share| Coefficient::of(share) as i32);
        Self { rate, firmness }
    }
}

#[inline(always)]
fn dot<L: Eight>(token: L::Token, rows: &[Octet], values: &[L]) -> L::Wide {
    let x = values[0].mul_wide(L::load(token, &rows[0]));
    x + values[1].mul_wide(L::load(token, &rows[1])) + values[2].mul_wide(L::load(token, &rows[2]))
}

impl<L: Eight> Pair<L> {
    #[inline(always)]
    fn gather(token: L::Token, batch: &Batch, bodies: &[Octet]) -> Self {
        Self { a: L::gather(token, bodies, &batch.a), b: L::gather(token, bodies, &batch.b) }
    }

    #[inline(always)]
    fn scatter(self, token: L::Token, batch: &Batch, bodies: &mut [Octet]) {
        let (a, b, limit) = (L::transpose(self.a), L::transpose(self.b), L::splat(token, SPEED_LIMIT));
        for lane in 0..LANES {
            bodies[batch.a[lane] as usize] = a[lane].within(limit).store();
            bodies[batch.b[lane] as usize] = b[lane].within(limit).store();
        }
    }

    /// n·(v_a − v_b).
    #[inline(always)]
    pub fn along(&self, token: L::Token, direction: &[Octet; 3]) -> L {
        L::narrow(dot(token, direction, &[self.a[0] - self.b[0], self.a[1] - self.b[1], self.a[2] - self.b[2]]))
    }

    /// j_a·w_a − j_b·w_b.
    #[inline(always)]
    pub fn about(&self, token: L::Token, row: &Row) -> L {
        L::narrow(dot(token, &row.coefficients[..3], &self.a[3..]) - dot(token, &row.coefficients[3..], &self.b[3..]))
    }

    /// The part of an impulse that goes to v.
    #[inline(always)]
    pub fn push(&mut self, token: L::Token, share: L, direction: &[Octet; 3], impulse: L) {
        for (axis, part) in direction.iter().enumerate() {
            let change = impulse.times(L::load(token, part));
            let on_a = change.times(share);
            self.a[axis] = self.a[axis] + on_a;
            self.b[axis] = self.b[axis] - (change - on_a);
        }
    }

    /// The part of an impulse that goes to w.
    #[inline(always)]
    fn turn(&mut self, token: L::Token, share: L, row: &Row, impulse: L) {
        let on_a = impulse.times(share);
        let on_b = impulse - on_a;
        for axis in 0..3 {
            self.a[3 + axis] = self.a[3 + axis] + on_a.times(L::load(token, &row.coefficients[axis]));
            self.b[3 + axis] = self.b[3 + axis] - on_b.times(L::load(token, &row.coefficients[3 + axis]));
        }
    }

    /// Sets a row's impulse, turns the bodies by the change, and gives the change.
    #[inline(always)]
    pub fn settle(&mut self, token: L::Token, share: L, row: &mut Row, impulse: L) -> L {
        let change = impulse - L::load(token, &row.impulse);
        row.impulse = impulse.store();
        self.turn(token, share, row, change);
        change
    }
}

/// The impulse that would take a row's `speed` to zero.
#[inline(always)]
pub fn stopping<L: Eight>(token: L::Token, row: &Row, speed: L) -> L {
    L::load(token, &row.impulse) - speed.times(L::load(token, &row.coefficients[6]))
}

/// Notes how fast each point approaches, and adds the last tick's impulses to `warm_start`.
#[inline(always)]
pub fn begin<L: Eight>(token: L::Token, batch: &mut Batch, [bodies, pushes]: [&[Octet]; 2], warm_start: &mut [Octet]) {
    (batch.total, batch.rebound) = Default::default();
    for (slip, step) in batch.slip.iter_mut().zip(&batch.slip_step) {
        *slip = L::load(token, step).times(L::splat(token, ONE / 2)).store();
    }
    batch.bounces = L::load(token, &batch.restitution).positive_lanes() != 0;
    if batch.bounces {
        let fall = Pair::<L>::gather(token, batch, pushes).along(token, &batch.normal);
        batch.fall = fall.store();
        let pair = Pair::<L>::gather(token, batch, bodies);
        let linear = pair.along(token, &batch.normal) + fall;
        for point in &mut batch.points[..batch.count] {
            point.first_speed = (linear + pair.about(token, &point.row)).store();
        }
    }
    let mut pair = Pair::<L>::gather(token, batch, warm_start);
    let (share, mut total) = (L::load(token, &batch.share), L::splat(token, 0));
    for point in &batch.points[..batch.count] {
        let impulse = L::load(token, &point.row.impulse);
        pair.turn(token, share, &point.row, impulse);
        total = total + impulse;
    }
    pair.push(token, share, &batch.normal, total);
    for (index, row) in batch.friction_rows.iter().enumerate() {
        pair.turn(token, share, row, L::load(token, &row.impulse));
        if let Some(tangent) = batch.tangents.get(index) {
            pair.push(token, share, tangent, L::load(token, &row.impulse));
        }
    }
    pair.scatter(token, batch, warm_start);
}

/// Stops approach. With `softness`, overlap is also pushed out.
#[inline(always)]
fn press<L: Eight>(token: L::Token, batch: &mut Batch, pair: &mut Pair<L>, softness: Option<Softness>) {
    let (zero, share) = (L::splat(token, 0), L::load(token, &batch.share));
    let (linear, mut added) = (pair.along(token, &batch.normal), zero);
    // Lanes in which an impact has just moved a point's impulse a long way go round again, so that its points agree.
    let (impact, mut unsettled) = (L::load(token, &batch.impact), L::splat(token, 1));
    let settling = L::load(token, &batch.settling);
    for _ in 0..IMPACT_PASSES {
        let mut largest = zero;
        for point in &mut batch.points[..batch.count] {
            let (speed, gap) = (linear + added + pair.about(token, &point.row), L::load(token, &point.gap));
            // An open gap may close within the substep, and no further. One that has only just closed is still rigid.
            let impulse = match softness {
                Some(Softness { rate, firmness }) => {
                    let push_out = gap.times(L::splat(token, rate)).max(zero - L::load(token, &batch.push_out));
                    let rigid = stopping(token, &point.row, speed + gap.max(push_out));
                    (gap + L::splat(token, ROUNDING)).if_positive(rigid, rigid.times(L::splat(token, firmness)))
                }
                // A point that is clear, and more than settling, is left for the next substep or the next step to stop.
                None => {
                    let engaged = L::load(token, &point.row.impulse).max(L::splat(token, ROUNDING) - gap);
                    let engaged = engaged.max(speed + settling);
                    engaged.if_positive(stopping(token, &point.row, speed + gap.max(zero)), zero)
                }
            };
            let impulse = impulse.max(zero).min(L::splat(token, IMPULSE_LIMIT));
            let impulse = unsettled.if_positive(impulse, L::load(token, &point.row.impulse));
            point.peak = impulse.max(L::load(token, &point.peak)).store();
            let change = pair.settle(token, share, &mut point.row, impulse);
            (added, largest) = (added + change, largest.max(change).max(zero - change));
        }
        unsettled = largest - impact;
        if unsettled.positive_lanes() == 0 {
            break;
        }
    }
    pair.push(token, share, &batch.normal, added);
}

/// The pass before bodies move.
#[inline(always)]
pub fn push_apart<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Octet], softness: Softness) {
    let mut pair = Pair::<L>::gather(token, batch, bodies);
    press(token, batch, &mut pair, Some(softness));
    pair.scatter(token, batch, bodies);
}

/// The pass after they move: it takes out the speed that pushing apart put in, and applies friction.
#[inline(always)]
pub fn relax<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Octet], moved: &[Octet]) {
    let moved = Pair::<L>::gather(token, batch, moved);
    let linear = moved.along(token, &batch.normal);
    for point in &mut batch.points[..batch.count] {
        point.gap = (L::load(token, &point.first_gap) + linear + moved.about(token, &point.row)).store();
    }
    if batch.bounces {
        let mut peak = L::splat(token, 0);
        for point in &batch.points[..batch.count] {
            peak = peak.max(L::load(token, &point.peak));
        }
        let fall = peak.if_positive(L::splat(token, 0), L::load(token, &batch.fall));
        for point in &mut batch.points[..batch.count] {
            point.first_speed = (L::load(token, &point.first_speed) + fall).store();
        }
    }
    let mut pair = Pair::<L>::gather(token, batch, bodies);
    press(token, batch, &mut pair, None);
    apply_friction(token, batch, &mut pair);
    pair.scatter(token, batch, bodies);
    for (slip, step) in batch.slip.iter_mut().zip(&batch.slip_step) {
        *slip = (L::load(token, slip) + L::load(token, step)).store();
    }
}

/// After the last substep: the more of how far a point sank in this tick, and how far a lasting load would make it sink.
/// A contact that sees only its own two bodies yields by about its impulse times the substep.
#[inline(always)]
pub fn measure<L: Eight>(token: L::Token, batch: &mut Batch, substeps: i32) {
    let zero = L::splat(token, 0);
    let (mut sunk, mut last) = (zero, zero);
    for point in &batch.points[..batch.count] {
        let (real, fall) = (
            L::load(token, &point.row.coefficients[6]),
            L::load(token, &point.first_gap).min(zero) - L::load(token, &point.gap),
        );
        sunk = sunk.max(real.if_positive(fall, zero));
        last = last + L::load(token, &point.row.impulse);
    }
    // A blow shows in the last substep or in the earlier ones, and a load in both.
    let earlier = match substeps - 1 {
        0 => last,
        others => (L::load(token, &batch.total) - last).times(L::splat(token, ONE / others)),
    };
    batch.residual = sunk.times(L::splat(token, ONE / 4)).max(last.min(earlier)).store();
}

/// Swaps the impulses of the points, and then those of friction, with these.
#[inline(always)]
fn exchange<L: Eight>(token: L::Token, batch: &mut Batch, impulses: &mut [L; 7]) {
    for (at, impulse) in impulses.iter_mut().enumerate() {
        let row = if at < 4 { &mut batch.points[at].row } else { &mut batch.friction_rows[at - 4] };
        (row.impulse, *impulse) = (impulse.store(), L::load(token, &row.impulse));
    }
}

/// After the last substep: points that struck hard enough leave at their share of the speed they came with.
#[inline(always)]
pub fn bounce<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Octet]) {
    if !batch.bounces {
        return;
    }
    let restitution = L::load(token, &batch.restitution);
    let mut pair = Pair::<L>::gather(token, batch, bodies);
    let (zero, share) = (L::splat(token, 0), L::load(token, &batch.share));
    let (linear, mut added) = (pair.along(token, &batch.normal), zero);
    // The impulses of a bounce are kept apart, since they are no guide to the next tick's.
    let mut totals = [zero; 4];
    for _ in 0..BOUNCE_PASSES {
        for (point, total) in batch.points[..batch.count].iter().zip(&mut totals) {
            let approach = zero - L::load(token, &point.first_speed);
            let struck = (approach - L::load(token, &batch.bounce)).min(L::load(token, &point.peak)).min(restitution);
            let lacking = approach.times(restitution) - (linear + added + pair.about(token, &point.row));
            let impulse = *total + lacking.times(L::load(token, &point.row.coefficients[6]));
            let change = struck.if_positive(impulse.max(zero).min(L::splat(token, IMPULSE_LIMIT)), zero) - *total;
            pair.turn(token, share, &point.row, change);
            (*total, added) = (*total + change, added + change);
        }
    }
    batch.rebound = added.store();
    pair.push(token, share, &batch.normal, added);
    if added.any_positive() {
        // Friction may use those impulses as it did the ones that stopped the pair.
        let mut impulses = [totals[0], totals[1], totals[2], totals[3], zero, zero, zero];
        exchange(token, batch, &mut impulses);
        apply_friction(token, batch, &mut pair);
        exchange(token, batch, &mut impulses);
    }
    pair.scatter(token, batch, bodies);
}
