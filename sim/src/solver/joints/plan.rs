//! The order in which a mechanism's equations are eliminated. It follows from how the joints connect and nothing else.
//!
//! Joints that share a dynamic body are coupled. Eliminating the least coupled first creates no new coupling in a
//! tree, and little in a mechanism with a few loops. A dense net or lattice would cost too much, so it is split into
//! layers that are each a forest: every layer is solved exactly, and the layers are iterated.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::constants::FACTOR_BUDGET;
use crate::sets::Sets;

/// One joint, as the plan sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub a: u32,
    /// `None` if the far end is not dynamic.
    pub b: Option<u32>,
    /// Its rows, in threes.
    pub blocks: u8,
    pub grip: Grip,
}

/// Of the joints in a loop, one with the loosest grip is taken to close it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grip {
    /// A weld between two slices of one body.
    Seam,
    /// Locked axes. They have no position to return to, so they must not give.
    Lock,
    Rigid,
    Rope,
    Spring,
}

/// A block of the matrix below its diagonal.
#[derive(Clone, Copy, Debug)]
pub struct Below {
    pub row: u32,
    /// Bit 2i + j is set if side i of the row's joint is the same dynamic body as side j of the column's.
    pub shared: u8,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub edges: Vec<Edge>,
    /// By joint: the first of its consecutive blocks, and whether it closes a loop.
    pub joints: Vec<(u32, bool)>,
    pub has_loops: bool,
    /// Blocks. Nothing in the matrix couples one layer to another.
    pub layers: Vec<Range<usize>>,
    /// By block: its part of `below`, which is in row order.
    pub columns: Vec<Range<usize>>,
    pub below: Vec<Below>,
    /// For each two blocks of each column in turn: the one in `below` that their product is taken from.
    pub updates: Vec<u32>,
}

impl Edge {
    pub fn bodies(&self) -> impl Iterator<Item = u32> {
        [self.a].into_iter().chain(self.b)
    }
}

/// Each joint in order of elimination, with the later ones that it is then coupled to.
type Elimination = Vec<(usize, BTreeSet<usize>)>;

impl Plan {
    /// No body may have more than a few joints.
    pub fn new(edges: &[Edge]) -> Self {
        let mut by_grip: Vec<usize> = (0..edges.len()).collect();
        by_grip.sort_by_key(|&joint| edges[joint].grip);
        let ground = edges.iter().flat_map(Edge::bodies).max().map_or(0, |last| last + 1);
        let mut sets = Sets::default();
        sets.reset(ground as usize + 1);
        let mut plan = Self { edges: edges.to_vec(), joints: vec![(0, false); edges.len()], ..Self::default() };
        for &joint in by_grip.iter().filter(|&&joint| edges[joint].grip != Grip::Spring) {
            plan.joints[joint].1 = !sets.unite(edges[joint].a, edges[joint].b.unwrap_or(ground));
            plan.has_loops |= plan.joints[joint].1;
        }
        let budget = FACTOR_BUDGET.0 * edges.iter().map(|edge| u64::from(edge.blocks)).sum::<u64>() + FACTOR_BUDGET.1;
        match eliminate(edges, &by_grip, budget) {
            Some(order) => plan.add_layer(edges, &order),
            None => {
                for layer in forests(edges, &by_grip, ground as usize) {
                    plan.add_layer(edges, &eliminate(edges, &layer, u64::MAX).unwrap_or_default());
                }
            }
        }
        plan
    }

    pub fn is_exact(&self) -> bool {
        self.layers.len() <= 1
    }

    fn add_layer(&mut self, edges: &[Edge], order: &Elimination) {
        let start = self.columns.len();
        let mut end = start as u32;
        for &(joint, _) in order {
            self.joints[joint].0 = end;
            end += u32::from(edges[joint].blocks);
        }
        let blocks_of =
            |plan: &Self, joint: usize| plan.joints[joint].0..plan.joints[joint].0 + u32::from(edges[joint].blocks);
        for (joint, later) in order {
            let mut rows = Vec::new();
            for &other in later.iter().chain([joint]) {
                let [mine, theirs] = [*joint, other].map(|joint| [Some(edges[joint].a), edges[joint].b]);
                let shared = (0..4)
                    .map(|bit| u8::from(mine[bit % 2].is_some() && mine[bit % 2] == theirs[bit / 2]) << bit)
                    .sum();
                rows.extend(blocks_of(self, other).map(|row| Below { row, shared }));
            }
            rows.sort_by_key(|below| below.row);
            for own in 1..=edges[*joint].blocks {
                let from = self.below.len();
                self.below.extend(&rows[own.into()..]);
                self.columns.push(from..self.below.len());
            }
        }
        for column in &self.columns[start..] {
            let rows = &self.below[column.clone()];
            for (index, lower) in rows.iter().enumerate() {
                for upper in &rows[..index] {
                    let target = self.columns[upper.row as usize].clone();
                    self.updates.push(
                        (target.start + self.below[target].partition_point(|below| below.row < lower.row)) as u32,
                    );
                }
            }
        }
        self.layers.push(start..end as usize);
    }
}

/// Minimum-degree ordering of `joints`, or `None` if factoring them would take more than `budget` block updates.
fn eliminate(edges: &[Edge], joints: &[usize], mut budget: u64) -> Option<Elimination> {
    let mut at_body: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for &joint in joints {
        edges[joint].bodies().for_each(|body| at_body.entry(body).or_default().push(joint));
    }
    let mut coupled: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for &joint in joints {
        let others = edges[joint].bodies().flat_map(|body| &at_body[&body]).copied();
        coupled.insert(joint, others.filter(|&other| other != joint).collect());
    }
    let mut queue: BTreeSet<(usize, usize)> = coupled.iter().map(|(&joint, others)| (others.len(), joint)).collect();
    let mut order = Elimination::new();
    while let Some((_, joint)) = queue.pop_first() {
        let later = coupled.remove(&joint)?;
        let height = later.iter().chain([&joint]).map(|&other| u64::from(edges[other].blocks)).sum::<u64>();
        budget = budget.checked_sub(u64::from(edges[joint].blocks) * height * height / 2)?;
        for &other in &later {
            let theirs = coupled.get_mut(&other)?;
            queue.remove(&(theirs.len(), other));
            theirs.remove(&joint);
            theirs.extend(later.iter().filter(|&&third| third != other));
            queue.insert((theirs.len(), other));
        }
        order.push((joint, later));
    }
    Some(order)
}

/// Deals `joints` into forests, of which the first spans them.
fn forests(edges: &[Edge], joints: &[usize], bodies: usize) -> Vec<Vec<usize>> {
    let (mut layers, mut left, mut sets) = (Vec::new(), joints.to_vec(), Sets::default());
    while !left.is_empty() {
        sets.reset(bodies);
        let layer;
        (layer, left) = left.iter().partition(|&&joint| edges[joint].b.is_none_or(|b| sets.unite(edges[joint].a, b)));
        layers.push(layer);
    }
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ball(a: u32, b: Option<u32>) -> Edge {
        Edge { a, b, blocks: 1, grip: Grip::Rigid }
    }

    #[test]
    fn a_chain_tied_at_both_ends_has_one_loop_and_no_fill() {
        let edges: Vec<_> = (0..500_u32).map(|link| ball(link, link.checked_sub(1))).chain([ball(499, None)]).collect();
        let plan = Plan::new(&edges);
        assert!(plan.is_exact());
        assert_eq!((plan.below.len(), plan.updates.len()), (500, 0));
        assert_eq!(plan.joints.iter().filter(|joint| joint.1).count(), 1);
    }

    #[test]
    fn a_lattice_costs_in_proportion_to_its_joints() {
        let neighbours = |cell: u32| {
            [1, 12, 144].into_iter().filter(move |step| !(cell / step).is_multiple_of(12)).map(move |step| cell - step)
        };
        let lattice: Vec<_> =
            (0..1728).flat_map(|cell| neighbours(cell).map(move |other| ball(cell, Some(other)))).collect();
        let plan = Plan::new(&lattice);
        assert!(!plan.is_exact() && plan.columns.len() == lattice.len());
        assert!(plan.updates.len() < 10 * lattice.len());
    }
}
