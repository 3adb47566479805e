//! Eight joints of one form in lanes: measuring them and building their rows.

mod checks;
mod springs;

use alloc::vec::Vec;

use super::bounded::Bounded;
use super::row::Row;
use super::stage::{Fixed, Lane};
use crate::constants::{JOINT_TOLERANCE, LOOP_CORRECTION, LOOP_SHORTFALL};
use crate::math::fine::each;
use crate::solver::joint::{Axis, Form, Frames, Jacobian, MAX_ROWS, Winding};
use crate::solver::num::format::{Coefficient, Format, Position, Weight, excess};
use crate::solver::num::lanes::{Eight, LANES, Lanes, ONE, Octet};
use crate::solver::num::real::{Matrix, Quaternion, Vector, add, axes, dot, inward, sub};

#[derive(Clone, Copy)]
pub struct Batch<L: Lanes> {
    pub form: Form,
    pub closes_loop: bool,
    /// The side that hangs from the other.
    pub child: usize,
    /// Whether B moves in any lane.
    pub moves: bool,
    /// Whether any lane has a spring.
    pub sprung: bool,
    pub slots: [[u32; LANES]; 2],
    pub first_row: usize,
    pub count: usize,
    /// How many of its rows lock a point: the first three, or none. They are most of the work, and are written out.
    pub points: usize,
    pub shares: [L; 2],
    anchors: [Vector<L>; 2],
    frames: [Quaternion<L>; 2],
    target: Quaternion<L>,
    reach: Vector<L>,
    offset: Vector<L>,
    sigma: L,
    /// By side: σ over the radii of gyration, negated for B, for linear rows and for angular ones.
    lever_weights: [Vector<L>; 2],
    turn_weights: [Vector<L>; 2],
    /// By side: each of the first of those times the lever's other two parts.
    levers: [[L; 6]; 2],
    /// These and the next four are for the linear rows and the angular ones.
    rate: [L; 2],
    far: [L; 2],
    bearable: [L; 2],
    /// The mean impulse, in the world's frame.
    pub loads: [Vector<L>; 2],
    /// For a joint that closes a loop: the most that a row was out, and the speed that stands for how far it yields.
    pub errors: [L; 2],
    pub yields: [L; 2],
    rotations: [Matrix<L>; 2],
    pub axes: [Axis<L>; MAX_ROWS],
    pub winding: Winding<L>,
    /// Above zero in the lanes that failed.
    pub fault: L,
}

impl<L: Eight> Batch<L> {
    pub fn blank(zero: L) -> Self {
        Self {
            form: Form::default(),
            closes_loop: false,
            child: 0,
            moves: false,
            sprung: false,
            slots: [[0; LANES]; 2],
            first_row: 0,
            count: 0,
            points: 0,
            shares: [zero; 2],
            anchors: [[zero; 3]; 2],
            frames: [[zero; 4]; 2],
            target: [zero; 4],
            reach: [zero; 3],
            offset: [zero; 3],
            sigma: zero,
            lever_weights: [[zero; 3]; 2],
            turn_weights: [[zero; 3]; 2],
            levers: [[zero; 6]; 2],
            rate: [zero; 2],
            far: [zero; 2],
            bearable: [zero; 2],
            loads: [[zero; 3]; 2],
            errors: [zero; 2],
            yields: [zero; 2],
            rotations: [[[zero; 3]; 3]; 2],
            axes: [Axis { direction: [zero; 3], position: zero }; MAX_ROWS],
            winding: Winding::new(zero),
            fault: zero,
        }
    }

    /// Takes up the joints that its `form` and `slots` are set for, and adds their rows to `rows` and `bounded`.
    #[inline(always)]
    pub fn fill(
        &mut self,
        fixed: [&Fixed; LANES],
        lanes: &[Lane; LANES],
        rows: &mut Vec<Row<L>>,
        bounded: &mut Vec<Bounded<L>>,
    ) {
        let (token, zero, kinds) = (self.fault.token(), self.fault.constant(0), self.form.rows());
        macro_rules! columns {
            ($lanes:ident.$field:ident) => {{
                let mut octets = [&$lanes[0].$field; LANES];
                for (octet, lane) in octets.iter_mut().zip($lanes.iter()) {
                    *octet = &lane.$field;
                }
                L::columns(token, octets)
            }};
        }
        let sides = |all: [L; LANES]| [[all[0], all[1], all[2]], [all[3], all[4], all[5]]];
        let (anchors, levers) = (columns!(fixed.anchors), columns!(fixed.lever_weights));
        (self.anchors, self.shares) = (sides(anchors), [anchors[6], anchors[7]]);
        (self.lever_weights, self.sigma) = (sides(levers), levers[6]);
        let [x, y, z, rate, far, bearable, ..] = columns!(lanes.linear);
        (self.offset, self.rate[0], self.far[0], self.bearable[0]) = ([x, y, z], rate, far, bearable);
        if self.form.turns() {
            let ([a, b, c, d, e, f, g, h], [x, y, z, w, p, q, r, _]) = (columns!(fixed.frames), columns!(fixed.target));
            (self.frames, self.target, self.reach) = ([[a, b, c, d], [e, f, g, h]], [x, y, z, w], [p, q, r]);
            self.turn_weights = sides(columns!(fixed.turn_weights));
            let [rate, far, bearable, angle, ..] = columns!(lanes.angular);
            (self.rate[1], self.far[1], self.bearable[1], self.winding) = (rate, far, bearable, Winding::new(angle));
        }
        if self.closes_loop || self.form.is_bounded() {
            self.loads = sides(columns!(lanes.loads));
        }
        (self.moves, self.first_row, self.count) = (self.slots[1] != [0; LANES], rows.len(), kinds.len());
        self.points = if kinds[0].jacobian == Jacobian::Point(0) && !kinds[0].bounded { 3 } else { 0 };
        (self.errors, self.yields, self.fault, self.sprung) = ([zero; 2], [zero; 2], zero, false);
        for (index, &kind) in kinds.iter().enumerate() {
            let (active, g) = (zero.constant(1), [[zero; 6]; 2]);
            let (firm, [target, compliance, impulse, expected]) =
                (if self.closes_loop { zero } else { active }, [zero; 4]);
            rows.push(Row {
                kind,
                g,
                active,
                target,
                compliance,
                impulse,
                tallied: zero,
                expected,
                firm,
                bounded: bounded.len(),
            });
            if kind.bounded {
                self.sprung |= bounded.push_mut(Bounded::new(token, lanes, index)).is_sprung();
            }
        }
        self.set_lever(0, self.anchors[0]);
        self.set_lever(1, self.anchors[1]);
    }

    #[inline(always)]
    pub fn rows<'a>(&self, all: &'a mut [Row<L>]) -> &'a mut [Row<L>] {
        &mut all[self.first_row..][..self.count]
    }

    #[inline(always)]
    fn set_lever(&mut self, side: usize, lever: Vector<L>) {
        for (at, factor) in self.levers[side].iter_mut().enumerate() {
            let product = self.lever_weights[side][at / 2].mul_wide(lever[(at / 2 + 1 + at % 2) % 3]);
            *factor = L::narrow_by(product, const { excess::<Weight, Position, Coefficient>() });
        }
    }

    /// Finds where its rows stand, when the bodies are at these poses.
    #[inline(always)]
    pub fn measure(&mut self, token: L::Token, poses: &[Octet]) {
        let (a, b) = (L::gather(token, poses, &self.slots[0]), L::gather(token, poses, &self.slots[1]));
        let rotations = [[a[0], a[1], a[2], a[3]], [b[0], b[1], b[2], b[3]]];
        self.rotations = [axes(token, rotations[0]), axes(token, rotations[1])];
        let levers = each!(|axis| L::narrow(
            dot(&self.rotations[0][axis], &self.anchors[0]) - dot(&self.rotations[1][axis], &self.anchors[1])
        ));
        let gap = add(&add(&self.offset, &sub(&[a[4], a[5], a[6]], &[b[4], b[5], b[6]])), &levers);
        let frames =
            Frames { context: token, gap, rotations, frames: &self.frames, target: &self.target, reach: &self.reach };
        self.form.measure(&frames, &mut self.winding, &mut self.axes);
        if self.form.slides() {
            self.set_lever(1, add(&self.anchors[1], &inward(&self.rotations[1], &gap)));
        }
    }

    /// After the first [`Self::measure`]: starts from the last tick's loads.
    #[inline(always)]
    pub fn warm_start(&mut self, rows: &mut [Row<L>], bounded: &mut [Bounded<L>]) {
        for (row, axis) in
            self.rows(rows).iter_mut().zip(&self.axes).filter(|(row, _)| row.kind.bounded || self.closes_loop)
        {
            let load = &self.loads[row.kind.group()];
            row.impulse = match row.kind.jacobian {
                Jacobian::Point(axis) => load[usize::from(axis % 3)],
                Jacobian::Linear | Jacobian::Angular => L::narrow(dot(load, &axis.direction)),
            };
            if row.kind.bounded {
                bounded[row.bounded].guess(axis.position, row.impulse);
            }
        }
        self.loads = [[self.fault.constant(0); 3]; 2];
    }

    /// The speed that covers a distance in a substep.
    #[inline(always)]
    fn covering(&self, group: usize, distance: L) -> L {
        distance.within(self.far[group]).scaled::<Weight>(self.rate[group])
    }

    /// Works out g and the targets for a substep. The impulses that it starts with go to `kicks`.
    #[inline(always)]
    pub fn build(
        &mut self,
        token: L::Token,
        rows: &mut [Row<L>],
        bounded: &mut [Bounded<L>],
        moved: &[Octet],
        kicks: &mut [Octet],
    ) {
        let zero = L::splat(token, 0);
        let correction =
            zero.constant(if self.closes_loop { Coefficient::of(LOOP_CORRECTION) as i32 } else { ONE / 2 });
        let (rows, warm) = (self.rows(rows), self.closes_loop || self.form.is_bounded());
        if let Some(point) = rows.first_chunk_mut().filter(|_| self.points > 0) {
            self.aim_point(point, 0, self.sigma);
            if self.moves {
                self.aim_point(point, 1, zero - self.sigma);
            }
        }
        for (row, axis) in rows.iter_mut().zip(&self.axes).skip(self.points) {
            self.aim(row, axis);
        }
        if self.sprung {
            self.remember(token, rows, bounded, moved);
        }
        for (row, &Axis { position, .. }) in rows.iter_mut().zip(&self.axes) {
            let group = row.kind.group();
            row.tallied = zero;
            if !self.closes_loop {
                row.impulse = zero;
            }
            if row.kind.bounded {
                let bounded = &mut bounded[row.bounded];
                let room = [position - bounded.limits[0], bounded.limits[1] - position];
                let [below, above] = [room[0].max(room[0].times(correction)), room[1].max(room[1].times(correction))];
                let reaching = [zero - self.covering(group, below), self.covering(group, above)];
                bounded.aim(reaching, self.covering(group, position - bounded.start));
                row.impulse = row.impulse + bounded.engage(row);
            } else {
                row.expected = position - position.times(correction);
                row.target = self.covering(group, row.expected - position);
            }
        }
        if warm {
            let mut starting = [zero; MAX_ROWS];
            for (start, row) in starting.iter_mut().zip(&*rows) {
                *start = row.impulse;
            }
            self.apply(token, rows, &starting, kicks);
        }
    }

    /// The turning part of a linear row that points along `n` in the body's own frame.
    #[inline(always)]
    fn turning(&self, side: usize, n: &Vector<L>) -> Vector<L> {
        let levers = &self.levers[side];
        each!(|i| L::narrow(levers[2 * i].mul_wide(n[(i + 2) % 3]) - levers[2 * i + 1].mul_wide(n[(i + 1) % 3])))
    }

    #[inline(always)]
    fn aim_point(&self, rows: &mut [Row<L>; 3], side: usize, sigma: L) {
        each!(|axis| {
            let g = &mut rows[axis].g[side];
            (g[axis], [g[3], g[4], g[5]]) = (sigma, self.turning(side, &self.rotations[side][axis]));
        });
    }

    /// For a row that is not one of the `points`.
    #[inline(always)]
    fn aim(&self, row: &mut Row<L>, axis: &Axis<L>) {
        for side in 0..1 + usize::from(self.moves) {
            let (g, n) = (&mut row.g[side], inward(&self.rotations[side], &axis.direction));
            if row.kind.jacobian == Jacobian::Angular {
                [g[3], g[4], g[5]] = each!(|i| n[i].times(self.turn_weights[side][i]));
            } else {
                let sigma = if side == 0 { self.sigma } else { self.sigma.constant(0) - self.sigma };
                [g[0], g[1], g[2]] = each!(|part| axis.direction[part].times(sigma));
                [g[3], g[4], g[5]] = self.turning(side, &n);
            }
        }
    }

    /// Adds an impulse on each row to both bodies' `speeds`.
    #[inline(always)]
    pub fn apply(&self, token: L::Token, rows: &[Row<L>], impulses: &[L; MAX_ROWS], speeds: &mut [Octet]) {
        let zero = L::splat(token, 0);
        let mut any = [false; MAX_ROWS];
        for (any, impulse) in any.iter_mut().zip(&impulses[..rows.len()]) {
            *any = impulse.size().any_positive();
        }
        for side in (0..1 + usize::from(self.moves)).filter(|_| any != [false; MAX_ROWS]) {
            let (mut z, mut sums) = (L::gather(token, speeds, &self.slots[side]), [zero.mul_wide(zero); 6]);
            for (index, row) in rows.iter().enumerate().filter(|&(index, _)| any[index]) {
                row.spread(side, impulses[index], &mut sums);
            }
            for (z, sum) in z.iter_mut().zip(sums) {
                *z = *z + L::narrow(sum).times(self.shares[side]);
            }
            L::scatter(z, speeds, &self.slots[side]);
        }
    }

    /// Has each bounded row check its state against the `speeds`, and is above zero where one changed.
    #[inline(always)]
    pub fn revise(
        &self,
        token: L::Token,
        rows: &mut [Row<L>],
        bounded: &mut [Bounded<L>],
        speeds: &[Octet],
        kicks: &mut [Octet],
    ) -> L {
        self.adjust(
            token,
            rows,
            speeds,
            kicks,
            #[inline(always)]
            |row, speed| {
                let bounded = &mut bounded[row.bounded];
                let changed = bounded.revise(row.impulse, speed);
                [bounded.engage(row), changed]
            },
        )
    }

    /// Calls `change` with each bounded row and its speed. That gives an impulse to add, and a mark, of which this
    /// gives the greatest.
    #[inline(always)]
    fn adjust(
        &self,
        token: L::Token,
        rows: &mut [Row<L>],
        speeds: &[Octet],
        kicks: &mut [Octet],
        mut change: impl FnMut(&mut Row<L>, L) -> [L; 2],
    ) -> L {
        let (a, b) = (L::gather(token, speeds, &self.slots[0]), L::gather(token, speeds, &self.slots[1]));
        let (rows, mut changed) = (self.rows(rows), L::splat(token, 0));
        let mut impulses = [changed; MAX_ROWS];
        for (row, impulse) in rows.iter_mut().zip(&mut impulses).filter(|(row, _)| row.kind.bounded) {
            let [added, mark] = change(row, L::narrow(row.speed(0, &a) + row.speed(1, &b)));
            (*impulse, row.impulse, changed) = (added, row.impulse + added, changed.max(mark));
        }
        self.apply(token, rows, &impulses, kicks);
        changed
    }

    /// For joints that close loops: above zero where the last sweep had much to do.
    #[inline(always)]
    pub fn is_short(&self) -> L {
        let near = self.fault.constant(Position::of(LOOP_SHORTFALL) as i32);
        let linear = self.yields[0] - self.covering(0, near);
        if self.form.turns() { linear.max(self.yields[1] - self.covering(1, near)) } else { linear }
    }

    /// Before the bodies move: notes where the limits that hold should leave their rows.
    #[inline(always)]
    pub fn expect(&self, rows: &mut [Row<L>], bounded: &[Bounded<L>]) {
        for (row, axis) in self.rows(rows).iter_mut().zip(&self.axes).filter(|(row, _)| row.kind.bounded) {
            let (Bounded { limits: [min, max], at_limit, .. }, half) =
                (bounded[row.bounded], axis.position.constant(ONE / 2));
            let (low, high) =
                (min.min(min + (axis.position - min).times(half)), max.max(max + (axis.position - max).times(half)));
            row.expected = at_limit.if_positive(high, low);
        }
    }

    /// Rows are linear and motion is not, so a fast turn opens a joint. This aims each row that far short, for taking the
    /// substep again (the SHAKE method), and is above zero where that is worth doing.
    #[inline(always)]
    pub fn aim_projection(&self, rows: &mut [Row<L>]) -> L {
        let (zero, mut worst) = (self.fault.constant(0), self.fault.constant(0));
        for (row, axis) in self.rows(rows).iter_mut().zip(&self.axes) {
            let drift = row.firm.if_positive(axis.position - row.expected, zero);
            row.target = row.target - self.covering(row.kind.group(), drift);
            worst = worst.max(drift.size() - zero.constant(Position::of(JOINT_TOLERANCE) as i32));
        }
        worst
    }
}
