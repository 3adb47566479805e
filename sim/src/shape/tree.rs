//! A tree of boxes over the pieces of one shape, built once by the surface area heuristic.

use alloc::vec::Vec;

use super::slab::{Coarse, Sweep};
use crate::math::{Aabb, Fx, Vec3};

/// Marks a child as a piece's index rather than a node's.
const LEAF: u32 = 1 << 31;
const BINS: usize = 16;
/// Below this depth nodes are halved, so no path is longer than `DEEPEST`.
const HALVING_DEPTH: usize = 36;
const DEEPEST: usize = 64;

struct Node {
    bounds: [Coarse; 2],
    children: [u32; 2],
}

pub(super) struct Tree {
    nodes: Vec<Node>,
    root: (Coarse, u32),
}

type Item = (Coarse, u32);

impl Tree {
    /// Over at least one box.
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut items: Vec<Item> = boxes.into_iter().map(|bounds| Coarse::new(&bounds)).zip(LEAF..).collect();
        let mut nodes = Vec::with_capacity(items.len() - 1);
        let root = build(&mut nodes, &mut items, 0);
        Self { nodes, root }
    }

    pub fn within(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        let bounds = Coarse::new(bounds);
        let (mut stack, mut waiting) = ([self.root.1; DEEPEST], usize::from(self.root.0.overlaps(&bounds)));
        while waiting > 0 {
            waiting -= 1;
            let at = stack[waiting];
            if at & LEAF != 0 {
                visit(at & !LEAF);
                continue;
            }
            let node = &self.nodes[at as usize];
            for side in [1, 0] {
                stack[waiting] = node.children[side];
                waiting += usize::from(node.bounds[side].overlaps(&bounds));
            }
        }
    }

    pub fn along(&self, from: &Aabb, travel: Vec3, mut visit: impl FnMut(u32) -> Fx) {
        let mut sweep = Sweep::new(from, travel);
        if sweep.enters(&self.root.0).is_none() {
            return;
        }
        let (mut stack, mut waiting, mut at) = ([(0_u32, 0_i32); DEEPEST], 0, self.root.1);
        loop {
            if at & LEAF != 0 {
                sweep.stop_at(visit(at & !LEAF));
            } else {
                let Node { bounds, children } = &self.nodes[at as usize];
                let times = [sweep.enters(&bounds[0]), sweep.enters(&bounds[1])];
                if let [Some(first), Some(second)] = times {
                    let near = usize::from(second < first);
                    stack[waiting] = (children[1 - near], first.max(second) as i32);
                    (waiting, at) = (waiting + 1, children[near]);
                    continue;
                } else if times != [None, None] {
                    at = children[usize::from(times[0].is_none())];
                    continue;
                }
            }
            let Some(next) = stack[..waiting].iter().rposition(|&(_, time)| sweep.still_wants(time.into())) else {
                return;
            };
            (waiting, at) = (next, stack[next].0);
        }
    }
}

fn build(nodes: &mut Vec<Node>, items: &mut [Item], depth: usize) -> Item {
    if let [only] = items {
        return *only;
    }
    let at = nodes.len();
    nodes.push(Node { bounds: [Coarse::EMPTY; 2], children: [0; 2] });
    let (left, right) = {
        let count = split(items, depth);
        items.split_at_mut(count)
    };
    let (left, right) = (build(nodes, left, depth + 1), build(nodes, right, depth + 1));
    nodes[at] = Node { bounds: [left.0, right.0], children: [left.1, right.1] };
    (left.0.union(&right.0), at as u32)
}

fn centre(Coarse([min, max]): &Coarse) -> [i32; 3] {
    [min[0].midpoint(max[0]), min[1].midpoint(max[1]), min[2].midpoint(max[2])]
}

/// Moves the first child's items to the front and counts them. Their order before does not affect which they are.
fn split(items: &mut [Item], depth: usize) -> usize {
    let Coarse([low, high]) = items.iter().fold(Coarse::EMPTY, |all, item| all.union(&Coarse([centre(&item.0); 2])));
    let span = |axis: usize| u64::from(high[axis].abs_diff(low[axis]));
    let axis = (0..3).max_by_key(|&axis| span(axis)).unwrap_or(0);
    if items.len() <= 2 || depth >= HALVING_DEPTH || span(axis) == 0 {
        items.select_nth_unstable_by_key(items.len() / 2, |item| (centre(&item.0)[axis], item.1));
        return items.len() / 2;
    }
    let scale = ((BINS as u64) << 40) / (span(axis) + 1);
    let bin = |Coarse([min, max]): &Coarse| {
        ((u64::from(min[axis].midpoint(max[axis]).abs_diff(low[axis])) * scale) >> 40) as usize
    };
    let mut bins = [(Coarse::EMPTY, 0); BINS];
    for (bounds, _) in &*items {
        let bin = &mut bins[bin(bounds)];
        *bin = (bin.0.union(bounds), bin.1 + 1);
    }
    let (mut before, mut all) = ([0; BINS], (Coarse::EMPTY, 0));
    for (index, bin) in bins.iter().enumerate().filter(|(_, bin)| bin.1 > 0) {
        before[index] = cost(&all);
        all = (all.0.union(&bin.0), all.1 + bin.1);
    }
    let (mut best, mut all) = ((u128::MAX, 0), (Coarse::EMPTY, 0));
    for (index, bin) in bins.iter().enumerate().skip(1).rev().filter(|(_, bin)| bin.1 > 0) {
        all = (all.0.union(&bin.0), all.1 + bin.1);
        best = best.min((before[index] + cost(&all), index));
    }
    let mut count = 0;
    for index in 0..items.len() {
        if bin(&items[index].0) < best.1 {
            items.swap(count, index);
            count += 1;
        }
    }
    count
}

/// Half a box's surface, times the pieces in it.
fn cost(&(Coarse([min, max]), count): &(Coarse, u32)) -> u128 {
    let side = |axis: usize| u128::from(max[axis].abs_diff(min[axis])) + 1;
    (side(0) * side(1) + side(1) * side(2) + side(2) * side(0)) * u128::from(count)
}
