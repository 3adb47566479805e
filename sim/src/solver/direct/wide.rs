//! A row over two pairs of bodies. Its law is an ordinary [`Row`] with no bodies, and its g is held here.

use super::cholesky::{Matrix, Six};
use super::ordering::Ordering;
use super::row::{CUT, LIMIT, NONE, Row, by_unit};
use super::system::add_outer;

#[derive(Clone, Debug)]
pub struct WideRow {
    pub row: usize,
    /// Of these only the bodies, the block and g count. The two may have a body in common.
    pub halves: [Row; 2],
    /// By a side of the first half and one of the second: the block between them.
    blocks: [[u32; 2]; 2],
}

impl WideRow {
    /// If the factor lacks any of its blocks, it is cut from them all.
    pub fn new(row: usize, ranks: [[u32; 2]; 2], ordering: &Ordering) -> Self {
        let block =
            |a: u32, b: u32| if a == b || a.max(b) == NONE { NONE } else { ordering.block(a, b).unwrap_or(CUT) };
        let (blocks, own) = (ranks[0].map(|a| ranks[1].map(|b| block(a, b))), ranks.map(|[a, b]| block(a, b)));
        let is_cut = blocks.as_flattened().contains(&CUT) || own.contains(&CUT);
        let half = |at: usize| Row { bodies: ranks[at], block: if is_cut { CUT } else { own[at] }, ..Row::default() };
        Self { row, halves: [half(0), half(1)], blocks }
    }

    pub fn speed_at(&self, speeds: &[Six]) -> i64 {
        (self.halves[0].speed_at(speeds) + self.halves[1].speed_at(speeds)).clamp(-LIMIT, LIMIT)
    }

    /// As [`Matrix::assemble`].
    pub fn assemble(&self, matrix: &mut Matrix, slope: i64, sign: i32) {
        let ([first, second], mask) = (&self.halves, i64::from(sign >> 1));
        self.halves.iter().for_each(|half| matrix.assemble(half, &half.g, slope, sign));
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|_| slope != 0 && first.block != CUT) {
            let ([a, b], g) =
                ([first.bodies[i], second.bodies[j]], [first.g[i].map(|part| by_unit(part, slope)), second.g[j]]);
            if let Some((used, block)) = matrix.below.get_mut(self.blocks[i][j] as usize) {
                let later = usize::from(b > a);
                add_outer(block, &g[later], &g[1 - later], false, mask);
                *used = used.wrapping_add_signed(sign);
            } else if a == b && a != NONE {
                (0..2).for_each(|at| add_outer(&mut matrix.diagonal[a as usize], &g[at], &g[1 - at], true, mask));
            }
        }
    }
}
