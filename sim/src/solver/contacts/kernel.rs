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

use crate::constants::{BOUNCE_PASSES, IMPACT_PASSES};
use crate::math::rsqrt_mantissa;
use crate::solver::lanes::{Eight, LANES, ONE, Row, narrow};

/// An island's unit of speed is chosen so that nothing in it starts the tick at more than 2^21 units.
pub const SPEED_BITS: u32 = 21;
/// These leave room to grow within the tick, and keep every sum in a row inside 32 bits.
pub const SPEED_LIMIT: i32 = 1 << 26;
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
    pub normal: [Row; 3],
    pub tangents: [[Row; 3]; 2],
    /// The speeds along them that friction aims for.
    pub slip: [Row; 2],
    pub share: Row,
    pub friction: Row,
    pub restitution: Row,
    /// The limit on pushing out, and the least approach that bounces, in each lane's unit.
    pub push_out: Row,
    pub bounce: Row,
    /// The two tangents, then the twist about the normal.
    pub rubs: [Line; 3],
    pub points: [Point; 4],
    /// What forces add to the speed along the normal in a substep.
    pub fall: Row,
    /// The sum of the normal impulses over the tick.
    pub total: Row,
    pub count: usize,
    /// Whether any lane has restitution.
    pub bounces: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// j_a, j_b, 1/K, and a normal row's distance from the centre of friction over the twist row's arm.
    pub coefficients: [Row; 8],
    pub impulse: Row,
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub line: Line,
    /// At the start of the tick and now, as the speed that would close it in one substep.
    pub first_gap: Row,
    pub gap: Row,
    /// The speed along the normal when the pair met.
    pub first_speed: Row,
    /// The greatest impulse of the tick.
    pub peak: Row,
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

#[inline(always)]
pub fn gather<L: Eight>(token: L::Token, rows: [&Row; LANES]) -> [L; 8] {
    let mut loaded = [L::splat(token, 0); LANES];
    for lane in 0..LANES {
        loaded[lane] = L::load(token, rows[lane]);
    }
    L::transpose(loaded)
}

#[inline(always)]
fn clamp<L: Eight>(token: L::Token, value: L, limit: L) -> L {
    value.min(limit).max(L::splat(token, 0) - limit)
}

#[inline(always)]
fn dot<L: Eight>(token: L::Token, rows: &[Row], values: &[L]) -> L::Wide {
    let x = values[0].mul_wide(L::load(token, &rows[0]));
    x + values[1].mul_wide(L::load(token, &rows[1])) + values[2].mul_wide(L::load(token, &rows[2]))
}

impl<L: Eight> Pair<L> {
    #[inline(always)]
    fn gather(token: L::Token, batch: &Batch, bodies: &[Row]) -> Self {
        let (mut a, mut b) = ([&bodies[0]; LANES], [&bodies[0]; LANES]);
        for lane in 0..LANES {
            (a[lane], b[lane]) = (&bodies[batch.a[lane] as usize], &bodies[batch.b[lane] as usize]);
        }
        Self { a: gather(token, a), b: gather(token, b) }
    }

    #[inline(always)]
    fn scatter(self, token: L::Token, batch: &Batch, bodies: &mut [Row]) {
        let (a, b, limit) = (L::transpose(self.a), L::transpose(self.b), L::splat(token, SPEED_LIMIT));
        for lane in 0..LANES {
            bodies[batch.a[lane] as usize] = clamp(token, a[lane], limit).store();
            bodies[batch.b[lane] as usize] = clamp(token, b[lane], limit).store();
        }
    }

    /// n·(v_a − v_b).
    #[inline(always)]
    fn along(&self, token: L::Token, direction: &[Row; 3]) -> L {
        L::narrow(dot(token, direction, &[self.a[0] - self.b[0], self.a[1] - self.b[1], self.a[2] - self.b[2]]))
    }

    /// j_a·w_a − j_b·w_b.
    #[inline(always)]
    fn about(&self, token: L::Token, line: &Line) -> L {
        L::narrow(dot(token, &line.coefficients[..3], &self.a[3..]) - dot(token, &line.coefficients[3..], &self.b[3..]))
    }

    /// The part of an impulse that goes to v.
    #[inline(always)]
    fn push(&mut self, token: L::Token, share: L, direction: &[Row; 3], impulse: L) {
        for (axis, part) in direction.iter().enumerate() {
            let change = impulse.times(L::load(token, part));
            let on_a = change.times(share);
            self.a[axis] = self.a[axis] + on_a;
            self.b[axis] = self.b[axis] - (change - on_a);
        }
    }

    /// The part of an impulse that goes to w.
    #[inline(always)]
    fn turn(&mut self, token: L::Token, share: L, line: &Line, impulse: L) {
        let on_a = impulse.times(share);
        let on_b = impulse - on_a;
        for axis in 0..3 {
            self.a[3 + axis] = self.a[3 + axis] + on_a.times(L::load(token, &line.coefficients[axis]));
            self.b[3 + axis] = self.b[3 + axis] - on_b.times(L::load(token, &line.coefficients[3 + axis]));
        }
    }

    /// Sets a row's impulse, turns the bodies by the change, and gives the change.
    #[inline(always)]
    fn settle(&mut self, token: L::Token, share: L, line: &mut Line, impulse: L) -> L {
        let change = impulse - L::load(token, &line.impulse);
        line.impulse = impulse.store();
        self.turn(token, share, line, change);
        change
    }
}

/// The impulse that would take a row's `speed` to zero.
#[inline(always)]
fn stopping<L: Eight>(token: L::Token, line: &Line, speed: L) -> L {
    L::load(token, &line.impulse) - speed.times(L::load(token, &line.coefficients[6]))
}

/// Notes how fast each point approaches, and adds the last tick's impulses to `warmth`.
#[inline(always)]
pub fn begin<L: Eight>(token: L::Token, batch: &mut Batch, [bodies, pushes]: [&[Row]; 2], warmth: &mut [Row]) {
    batch.total = Row::default();
    batch.bounces = L::load(token, &batch.restitution).positive_lanes() != 0;
    if batch.bounces {
        let fall = Pair::<L>::gather(token, batch, pushes).along(token, &batch.normal);
        batch.fall = fall.store();
        let pair = Pair::<L>::gather(token, batch, bodies);
        let linear = pair.along(token, &batch.normal) + fall;
        for point in &mut batch.points[..batch.count] {
            point.first_speed = (linear + pair.about(token, &point.line)).store();
        }
    }
    let mut pair = Pair::<L>::gather(token, batch, warmth);
    let (share, mut total) = (L::load(token, &batch.share), L::splat(token, 0));
    for point in &batch.points[..batch.count] {
        let impulse = L::load(token, &point.line.impulse);
        pair.turn(token, share, &point.line, impulse);
        total = total + impulse;
    }
    pair.push(token, share, &batch.normal, total);
    for (index, line) in batch.rubs.iter().enumerate() {
        pair.turn(token, share, line, L::load(token, &line.impulse));
        if let Some(tangent) = batch.tangents.get(index) {
            pair.push(token, share, tangent, L::load(token, &line.impulse));
        }
    }
    pair.scatter(token, batch, warmth);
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
            let (speed, gap) = (linear + added + pair.about(token, &point.line), L::load(token, &point.gap));
            // An open gap may close within the substep, and no further. One that has only just closed is still rigid.
            let impulse = match softness {
                Some(Softness { rate, firmness }) => {
                    let push_out = gap.times(L::splat(token, rate)).max(zero - L::load(token, &batch.push_out));
                    let rigid = stopping(token, &point.line, speed + gap.max(push_out));
                    (gap + L::splat(token, ROUNDING)).if_positive(rigid, rigid.times(L::splat(token, firmness)))
                }
                None => stopping(token, &point.line, speed + gap.max(zero)),
            };
            let impulse = impulse.max(zero).min(L::splat(token, IMPULSE_LIMIT));
            let impulse = unsettled.if_positive(impulse, L::load(token, &point.line.impulse));
            point.peak = impulse.max(L::load(token, &point.peak)).store();
            let change = pair.settle(token, share, &mut point.line, impulse);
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
pub fn push_apart<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Row], softness: Softness) {
    let mut pair = Pair::<L>::gather(token, batch, bodies);
    press(token, batch, &mut pair, Some(softness));
    pair.scatter(token, batch, bodies);
}

/// The pass after they move: it takes out the speed that pushing apart put in, and applies friction.
#[inline(always)]
pub fn relax<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Row], moved: &[Row]) {
    let moved = Pair::<L>::gather(token, batch, moved);
    let linear = moved.along(token, &batch.normal);
    for point in &mut batch.points[..batch.count] {
        point.gap = (L::load(token, &point.first_gap) + linear + moved.about(token, &point.line)).store();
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
    rub(token, batch, &mut pair);
    pair.scatter(token, batch, bodies);
}

/// Coulomb friction at the centre of the manifold: a disc of sliding impulses, and a twist about the normal.
#[inline(always)]
fn rub<L: Eight>(token: L::Token, batch: &mut Batch, pair: &mut Pair<L>) {
    let (zero, most) = (L::splat(token, 0), L::splat(token, IMPULSE_LIMIT));
    let (share, friction) = (L::load(token, &batch.share), L::load(token, &batch.friction));
    let (mut pressure, mut leverage) = (zero, zero.mul_wide(zero));
    for point in &batch.points[..batch.count] {
        let impulse = L::load(token, &point.line.impulse);
        pressure = pressure + impulse;
        leverage = leverage + impulse.mul_wide(L::load(token, &point.line.coefficients[7]));
    }
    batch.total = (L::load(token, &batch.total) + pressure).min(L::splat(token, 1 << 30)).store();
    let [first, second, twist] = &mut batch.rubs;
    let limit = L::narrow(leverage).min(most).times(friction).min(most);
    let impulse = clamp(token, stopping(token, twist, pair.about(token, twist)), limit);
    pair.settle(token, share, twist, impulse);

    let limit = pressure.min(most).times(friction).min(most);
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

/// After the last substep: points that struck hard enough leave at their share of the speed they came with.
#[inline(always)]
pub fn bounce<L: Eight>(token: L::Token, batch: &mut Batch, bodies: &mut [Row]) {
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
            let lacking = approach.times(restitution) - (linear + added + pair.about(token, &point.line));
            let impulse = *total + lacking.times(L::load(token, &point.line.coefficients[6]));
            let change = struck.if_positive(impulse.max(zero).min(L::splat(token, IMPULSE_LIMIT)), zero) - *total;
            pair.turn(token, share, &point.line, change);
            (*total, added) = (*total + change, added + change);
        }
    }
    batch.total = (L::load(token, &batch.total) + added).store();
    pair.push(token, share, &batch.normal, added);
    pair.scatter(token, batch, bodies);
}
