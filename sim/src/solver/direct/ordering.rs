//! The order in which bodies are eliminated, and which blocks of the factor that fills.
//!
//! Bodies with the fewest neighbours go first, so a tree fills nothing. It is worked out afresh for each tick, because
//! contacts change the graph too often for a cache.

use alloc::vec::Vec;
use core::ops::Range;

#[derive(Clone, Default)]
pub struct Ordering {
    /// The bodies in order, and each one's rank in that.
    pub order: Vec<u32>,
    pub ranks: Vec<u32>,
    /// By rank, with one more for the end: its column's first block below the diagonal.
    starts: Vec<u32>,
    /// By block: the rank of its row. They rise within a column.
    pub rows: Vec<u32>,
    /// For each column, and each pair of its blocks: the block that their product is taken from.
    pub updates: Vec<u32>,
    /// By body. The lists only grow, so that they keep their room.
    neighbours: Vec<Vec<u32>>,
    pending: Vec<u32>,
}

const UNRANKED: u32 = u32::MAX;

impl Ordering {
    #[inline]
    pub fn column(&self, rank: usize) -> Range<usize> {
        self.starts[rank] as usize..self.starts[rank + 1] as usize
    }

    /// The block between two ranks, if the factor has one.
    #[inline]
    pub fn block(&self, a: u32, b: u32) -> Option<u32> {
        let column = self.column(a.min(b) as usize);
        self.rows[column.clone()].binary_search(&a.max(b)).ok().map(|at| (column.start + at) as u32)
    }

    /// Orders a graph, unless factoring it would take more than `budget` products of blocks.
    pub fn plan(&mut self, bodies: usize, edges: impl Iterator<Item = [u32; 2]>, budget: usize) -> bool {
        self.neighbours.resize_with(self.neighbours.len().max(bodies), Vec::new);
        self.neighbours[..bodies].iter_mut().for_each(Vec::clear);
        for [a, b] in edges {
            self.neighbours[a as usize].push(b);
            self.neighbours[b as usize].push(a);
        }
        for list in &mut self.neighbours[..bodies] {
            list.sort_unstable();
            list.dedup();
        }
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(bodies, UNRANKED);
        let mut cost = 0;
        while self.order.len() < bodies {
            let left = (0..bodies).filter(|&body| self.ranks[body] == UNRANKED);
            let fewest = left.map(|body| self.neighbours[body].len()).min().unwrap_or(0);
            for first in (0..bodies as u32).rev() {
                self.pending.push(first);
                while let Some(body) = self.pending.pop() {
                    let degree = self.neighbours[body as usize].len();
                    if self.ranks[body as usize] == UNRANKED && degree <= fewest.max(1) {
                        cost += degree * degree.saturating_sub(1) / 2;
                        if cost > budget {
                            self.pending.clear();
                            return false;
                        }
                        self.eliminate(body);
                    }
                }
            }
        }
        self.lay_out();
        true
    }

    /// Joins the body's neighbours to each other. Those that are left as leaves go next.
    fn eliminate(&mut self, body: u32) {
        self.ranks[body as usize] = self.order.len() as u32;
        self.order.push(body);
        let own = core::mem::take(&mut self.neighbours[body as usize]);
        for &other in &own {
            let list = &mut self.neighbours[other as usize];
            _ = list.binary_search(&body).map(|at| list.remove(at));
            for &joined in own.iter().filter(|&&joined| joined != other) {
                _ = list.binary_search(&joined).map_err(|at| list.insert(at, joined));
            }
            self.pending.extend((list.len() <= 1).then_some(other));
        }
        self.neighbours[body as usize] = own;
    }

    fn lay_out(&mut self) {
        self.starts.clear();
        self.rows.clear();
        for &body in &self.order {
            let start = self.rows.len();
            self.starts.push(start as u32);
            self.rows.extend(self.neighbours[body as usize].iter().map(|&other| self.ranks[other as usize]));
            self.rows[start..].sort_unstable();
        }
        self.starts.push(self.rows.len() as u32);
        self.updates.clear();
        for rank in 0..self.order.len() {
            let column = self.column(rank);
            for lower in column.clone() {
                for upper in column.start..lower {
                    self.updates.push(self.block(self.rows[upper], self.rows[lower]).unwrap_or_default());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_fills_nothing_and_a_lattice_can_be_over_the_budget() {
        let mut ordering = Ordering::default();
        assert!(ordering.plan(100, (1..100).map(|body| [body, body * 7 % 100 % body]), 0));
        assert_eq!((ordering.rows.len(), ordering.updates.len()), (99, 0));
        let grid = || {
            (0..100)
                .flat_map(|at| [(at % 10 < 9).then_some([at, at + 1]), (at < 90).then_some([at, at + 10])])
                .flatten()
        };
        assert!(!ordering.plan(100, grid(), 500) && ordering.plan(100, grid(), 3000));
        assert!(grid().all(|[a, b]| ordering.block(ordering.ranks[a as usize], ordering.ranks[b as usize]).is_some()));
    }
}
