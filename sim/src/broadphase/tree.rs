//! A binary tree of bounding boxes, kept tight and roughly balanced as leaves come and go.
//!
//! Its layout depends on the order of insertion, and so does the order of a query's results. Callers sort them.

use alloc::vec::Vec;

use crate::math::{Aabb, Fx};

const NONE: u32 = u32::MAX;
/// How far two siblings' heights may differ. Strict balance forces swaps that pair boxes from far apart.
const LEAN: u32 = 6;
/// A tree this high has over a million leaves, and a query holds at most one node for each level.
const STACK: usize = 64;

#[derive(Clone, Debug)]
struct Node {
    bounds: Aabb,
    /// A leaf holds its item in both.
    children: [u32; 2],
    parent: u32,
    /// 0 for a leaf.
    height: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    free: Vec<u32>,
    root: Option<u32>,
}

impl Tree {
    /// Adds `item`, and returns the leaf by which to remove it.
    pub fn insert(&mut self, bounds: Aabb, item: u32) -> u32 {
        let leaf = self.allocate(Node { bounds, children: [item; 2], parent: NONE, height: 0 });
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return leaf;
        };
        while self.node(sibling).height > 0 {
            // Growing a child costs every query that then enters it. Its size breaks ties, so that a small box does
            // not follow the ground into its subtree.
            let cost = |child: u32| {
                let old = &self.node(child).bounds;
                old.union(&bounds).girth() - old.girth() + (old.girth() >> 10)
            };
            let [left, right] = self.node(sibling).children;
            sibling = if cost(left) <= cost(right) { left } else { right };
        }
        let above = self.node(sibling).parent;
        let branch = self.allocate(Node { bounds, children: [sibling, leaf], parent: above, height: 0 });
        self.replace_child(above, sibling, branch);
        self.node_mut(sibling).parent = branch;
        self.node_mut(leaf).parent = branch;
        self.repair_from(branch);
        leaf
    }

    /// Removes a leaf that `insert` returned.
    pub fn remove(&mut self, leaf: u32) {
        self.free.push(leaf);
        let branch = self.node(leaf).parent;
        if branch == NONE {
            self.root = None;
            return;
        }
        self.free.push(branch);
        let Node { children: [left, right], parent: above, .. } = *self.node(branch);
        self.replace_child(above, branch, if left == leaf { right } else { left });
        self.repair_from(above);
    }

    /// Calls `found` with each item whose bounds overlap `bounds`. Returns how many nodes it entered.
    #[inline]
    pub fn query(&self, bounds: &Aabb, mut found: impl FnMut(u32)) -> u32 {
        let Some(root) = self.root.filter(|&root| self.node(root).bounds.overlaps(bounds)) else { return 0 };
        let (mut stack, mut len, mut entered) = ([root; STACK], 1, 0);
        while len > 0 {
            len -= 1;
            entered += 1;
            let node = self.node(stack[len]);
            if node.height == 0 {
                found(node.children[0]);
                continue;
            }
            for child in node.children {
                stack[len] = child;
                len += usize::from(self.node(child).bounds.overlaps(bounds));
            }
        }
        entered
    }

    /// Visits items from near to far, roughly. `distance` gives the least distance to anything within some bounds, if
    /// there is one, and `visit` gives the greatest that is still of interest.
    #[inline]
    pub fn search(&self, mut limit: Fx, distance: impl Fn(&Aabb) -> Option<Fx>, mut visit: impl FnMut(u32) -> Fx) {
        let measure = |index: u32| distance(&self.node(index).bounds).map(|distance| (distance, index));
        let mut stack = [(Fx::ZERO, NONE); STACK];
        let (mut len, mut next) = (0, self.root.and_then(measure));
        loop {
            let Some((_, index)) = next.filter(|next| next.0 <= limit) else {
                let Some(top) = usize::checked_sub(len, 1) else { return };
                (len, next) = (top, Some(stack[top]));
                continue;
            };
            let node = self.node(index);
            next = if node.height == 0 {
                limit = visit(node.children[0]);
                None
            } else {
                match (measure(node.children[0]), measure(node.children[1])) {
                    (Some(left), Some(right)) => {
                        let (near, far) = if left.0 <= right.0 { (left, right) } else { (right, left) };
                        (stack[len], len) = (far, len + 1);
                        Some(near)
                    }
                    (left, right) => left.or(right),
                }
            };
        }
    }

    #[inline]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        if let Some(index) = self.free.pop() {
            *self.node_mut(index) = node;
            return index;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = Some(new);
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    /// Restores balance, bounds and heights from `index` up, as far as anything changes.
    fn repair_from(&mut self, mut index: u32) {
        while index != NONE {
            let Node { bounds, height, parent, .. } = *self.node(index);
            self.rotate(index);
            self.refit(index);
            if self.node(index).height == height && self.node(index).bounds == bounds {
                return;
            }
            index = parent;
        }
    }

    /// Swaps a child with one of its sibling's children, if that makes the bounds tighter or balance needs it.
    fn rotate(&mut self, index: u32) {
        let Node { children: [left, right], height: old_height, .. } = *self.node(index);
        let height = |node: u32| self.node(node).height;
        let mut most_saved = if height(left).abs_diff(height(right)) > LEAN { i64::MIN } else { 0 };
        let mut best = None;
        for (sinking, branch) in [(left, right), (right, left)] {
            let Node { children: [first, second], ref bounds, height: 1.., .. } = *self.node(branch) else { continue };
            for (rising, staying) in [(first, second), (second, first)] {
                let saved = bounds.girth() - self.node(staying).bounds.union(&self.node(sinking).bounds).girth();
                let below = height(staying).max(height(sinking)) + 1;
                // While no height changes by more than one, a single swap is enough to balance the parent.
                if saved > most_saved
                    && height(staying).abs_diff(height(sinking)).max(below.abs_diff(height(rising))) <= LEAN
                    && (below.max(height(rising)) + 1).abs_diff(old_height) <= 1
                {
                    (most_saved, best) = (saved, Some((sinking, branch, rising)));
                }
            }
        }
        if let Some((sinking, branch, rising)) = best {
            self.replace_child(index, sinking, rising);
            self.replace_child(branch, rising, sinking);
            self.refit(branch);
        }
    }

    fn refit(&mut self, index: u32) {
        let [left, right] = self.node(index).children.map(|child| self.node(child));
        debug_assert!(left.height.abs_diff(right.height) <= LEAN);
        let (bounds, height) = (left.bounds.union(&right.bounds), left.height.max(right.height) + 1);
        let node = self.node_mut(index);
        (node.bounds, node.height) = (bounds, height);
    }
}

#[cfg(test)]
mod tests;
