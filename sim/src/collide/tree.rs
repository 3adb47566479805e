//! The broad phase's index: a binary tree of bounding boxes, kept in AVL balance as leaves come and go.
//!
//! Its layout depends on the order of insertion, and so does the order of a query's results. Callers sort them.

use alloc::vec::Vec;

use super::Aabb;

const NONE: u32 = u32::MAX;
/// An AVL tree of 2^32 nodes is under 47 high, and a query holds at most one node for each level.
const STACK: usize = 48;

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
                4 * old.union(&bounds).girth() - 3 * old.girth()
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

    /// Swaps the shorter child with one of the taller's children, if balance needs it or the bounds get tighter.
    fn rotate(&mut self, index: u32) {
        let height = |node: u32| self.node(node).height;
        let [left, right] = self.node(index).children;
        let (short, tall) = if height(left) <= height(right) { (left, right) } else { (right, left) };
        if height(tall) == height(short) {
            return;
        }
        // Only a child as tall as its sibling can move up and leave the tree in balance.
        let [first, second] = self.node(tall).children;
        let cost = |staying: u32| self.node(staying).bounds.union(&self.node(short).bounds).girth();
        let rank = |staying: u32| (height(staying), cost(staying));
        let (rising, staying) = if rank(second) <= rank(first) { (first, second) } else { (second, first) };
        if height(tall) > height(short) + 1 || cost(staying) < self.node(tall).bounds.girth() {
            self.replace_child(index, short, rising);
            self.replace_child(tall, rising, short);
            self.refit(tall);
        }
    }

    fn refit(&mut self, index: u32) {
        let [left, right] = self.node(index).children.map(|child| self.node(child));
        let (bounds, height) = (left.bounds.union(&right.bounds), left.height.max(right.height) + 1);
        let node = self.node_mut(index);
        (node.bounds, node.height) = (bounds, height);
    }
}
