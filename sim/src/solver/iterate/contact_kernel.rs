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
use crate::constants::{BOUNCE_PASSES, CONTACT_DAMPING, CONTACT_HERTZ, IMPACT_PASSES};
use crate::math::{Fx, rsqrt_mantissa};
use crate::solver::Clock;
use crate::solver::num::format::{Coefficient, Format, PowerOfTwo};
use crate::solver::num::lanes::{Eight, LANES, ONE, Octet, narrow};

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
    /// The speeds along them that friction aims for.
    pub slip: [Octet; 2],
    pub share: Octet,
    /// Friction is this coefficient times this [`PowerOfTwo`], which is 1 unless it is over 8.
    pub friction: Octet,
    pub friction_power: Octet,
    /// [`IMPULSE_LIMIT`] over that power.
    pub most_pressure: Octet,
    pub restitution: Octet,
    /// The share of its sliding impulses that a rolling contact forgets in a substep.
    pub relaxation: Octet,
    /// The limit on pushing out, and the least approach that bounces, in each lane's unit.
    pub push_out: Octet,
    pub bounce: Octet,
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
    /// j_a, j_b, 1/K, and a normal row's distance from the centre of friction over the twist row's arm.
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
struct Pair<L> {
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
    fn along(&self, token: L::Token, direction: &[Octet; 3]) -> L {
        L::narrow(dot(token, direction, &[self.a[0] - self.b[0], self.a[1] - self.b[1], self.a[2] - self.b[2]]))
    }

    /// j_a·w_a − j_b·w_b.
    #[inline(always)]
    fn about(&self, token: L::Token, row: &Row) -> L {
        L::narrow(dot(token, &row.coefficients[..3], &self.a[3..]) - dot(token, &row.coefficients[3..], &self.b[3..]))
    }

    /// The part of an impulse that goes to v.
    #[inline(always)]
    fn push(&mut self, token: L::Token, share: L, direction: &[Octet; 3], impulse: L) {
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
    fn settle(&mut self, token: L::Token, share: L, row: &mut Row, impulse: L) -> L {
        let change = impulse - L::load(token, &row.impulse);
        row.impulse = impulse.store();
        self.turn(token, share, row, change);
        change
    }
}

/// The impulse that would take a row's `speed` to zero.
#[inline(always)]
fn stopping<L: Eight>(token: L::Token, row: &Row, speed: L) -> L {
    L::load(token, &row.impulse) - speed.times(L::load(token, &row.coefficients[6]))
}

/// Notes how fast each point approaches, and adds the last tick's impulses to `warm_start`.
#[inline(always)]
pub fn begin<L: Eight>(token: L::Token, batch: &mut Batch, [bodies, pushes]: [&[Octet]; 2], warm_start: &mut [Octet]) {
    (batch.total, batch.rebound) = Default::default();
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
    let (impact, mut unsettled) = (L::load(token, &batch.bounce).times(L::splat(token, ONE / 4)), L::splat(token, 1));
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
                None => stopping(token, &point.row, speed + gap.max(zero)),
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
}

/// The most impulse that friction gives under this pressure.
#[inline(always)]
fn grip<L: Eight>(token: L::Token, batch: &Batch, pressure: L) -> L {
    let pressure = pressure.min(L::load(token, &batch.most_pressure));
    let raised = pressure.scaled::<PowerOfTwo>(L::load(token, &batch.friction_power));
    raised.times(L::load(token, &batch.friction)).min(L::splat(token, IMPULSE_LIMIT))
}

/// Coulomb friction at the centre of the manifold: a disc of sliding impulses, and a twist about the normal.
#[inline(always)]
fn apply_friction<L: Eight>(token: L::Token, batch: &mut Batch, pair: &mut Pair<L>) {
    let (zero, share) = (L::splat(token, 0), L::load(token, &batch.share));
    let (mut pressure, mut leverage) = (zero, zero.mul_wide(zero));
    for point in &batch.points[..batch.count] {
        let impulse = L::load(token, &point.row.impulse);
        pressure = pressure + impulse;
        leverage = leverage + impulse.mul_wide(L::load(token, &point.row.coefficients[7]));
    }
    batch.total = (L::load(token, &batch.total) + pressure).min(L::splat(token, 1 << 30)).store();
    let (most_twist, limit) = (grip(token, batch, L::narrow(leverage)), grip(token, batch, pressure));
    let [first, second, twist] = &mut batch.friction_rows;
    let impulse = stopping(token, twist, pair.about(token, twist)).within(most_twist);
    pair.settle(token, share, twist, impulse);

    let mut x = stopping(
        token,
        first,
        pair.along(token, &batch.tangents[0]) + pair.about(token, first) - L::load(token, &batch.slip[0]),
    );
    let mut y = stopping(
        token,
        second,
        pair.along(token, &batch.tangents[1]) + pair.about(token, second) - L::load(token, &batch.slip[1]),
    );
    let relaxation = L::load(token, &batch.relaxation);
    if relaxation.any_positive() {
        x = x - L::load(token, &first.impulse).times(relaxation);
        y = y - L::load(token, &second.impulse).times(relaxation);
    }
    (x, y) = (limit.if_positive(x, zero), limit.if_positive(y, zero));
    let mut sliding = (x.max(zero - x) + y.max(zero - y) - limit).positive_lanes();
    if sliding != 0 {
        let (mut xs, mut ys, limits) = (x.store(), y.store(), limit.store());
        while sliding != 0 {
            let lane = sliding.trailing_zeros() as usize % LANES;
            sliding &= sliding - 1;
            [xs[lane], ys[lane]] = within_disc(xs[lane], ys[lane], limits[lane]);
        }
        (x, y) = (L::load(token, &xs), L::load(token, &ys));
    }
    let change = pair.settle(token, share, first, x);
    pair.push(token, share, &batch.tangents[0], change);
    let change = pair.settle(token, share, second, y);
    pair.push(token, share, &batch.tangents[1], change);
}

#[inline(always)]
fn within_disc(x: i32, y: i32, radius: i32) -> [i32; 2] {
    let square = (u64::from(x.unsigned_abs()).pow(2) + u64::from(y.unsigned_abs()).pow(2)).max(1);
    let half_shift = square.leading_zeros() / 2;
    // 1 / √square in Q(62 − half_shift), and then radius / √square as a coefficient.
    let inverse = rsqrt_mantissa(square << (2 * half_shift)) >> 32;
    let factor = ((inverse * u64::from(radius.unsigned_abs())) >> (34 - half_shift)).min(ONE as u64) as i64;
    [narrow(i64::from(x) * factor), narrow(i64::from(y) * factor)]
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
    let earlier = (L::load(token, &batch.total) - last).times(L::splat(token, ONE / (substeps - 1)));
    batch.residual = sunk.times(L::splat(token, ONE / 4)).max(last.min(earlier)).store();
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
    (batch.total, batch.rebound) = ((L::load(token, &batch.total) + added).store(), added.store());
    pair.push(token, share, &batch.normal, added);
    pair.scatter(token, batch, bodies);
}
