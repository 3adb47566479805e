//! Sorts joints into trees and the rest, and orders each tree from its leaves to its root.
//!
//! The world counts as one body, so a mechanism that is tied to it twice has a loop. Every choice looks only at the
//! mechanism's own bodies and joints, in their own order.

use alloc::vec::Vec;

use crate::sets::{Groups, Sets};
use crate::solver::JointConstraint;
use crate::solver::joint::Form;

/// One joint's part in the forest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Branch {
    pub closes_loop: bool,
    /// Whether B hangs from A, and not A from B.
    pub flipped: bool,
    /// Joints of one level share no body, and those of a tree need only the levels before theirs.
    pub level: u32,
    /// The first body of its mechanism.
    pub mechanism: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// How many of its tree's joints are left on it, and the XOR of their indices.
    degree: u32,
    joints: u32,
    /// The first level at which it is free.
    ready: u32,
    /// How many joints lie between it and the world, or its mechanism's first body.
    depth: u32,
    /// A bit for each of the first levels at which a joint that closes a loop holds it.
    colours: u32,
}

#[derive(Clone, Default)]
pub struct Forest {
    /// By joint.
    pub branches: Vec<Branch>,
    /// The joints by level, with those that can share a batch together. Trees come before loops.
    pub order: Vec<u32>,
    /// By body, and last the world.
    nodes: Vec<Node>,
    sets: Sets,
    groups: Groups,
    queue: Vec<u32>,
    /// The graph that all this is for.
    graph: Vec<([u32; 2], Form)>,
}

fn ends(joint: &JointConstraint, world: u32) -> [u32; 2] {
    [joint.body, joint.dynamic_partner().unwrap_or(world)]
}

impl Forest {
    #[inline(never)]
    pub fn plant(&mut self, bodies: usize, joints: &[JointConstraint]) {
        let graph = joints.iter().map(|joint| (ends(joint, u32::MAX), joint.form));
        if graph.clone().eq(self.graph.iter().copied()) {
            return;
        }
        self.graph.clear();
        self.graph.extend(graph);
        self.branches.clear();
        self.order.clear();
        if joints.is_empty() {
            return;
        }
        let world = bodies as u32;
        self.branches.resize(joints.len(), Branch::default());
        self.nodes.clear();
        self.nodes.resize(bodies + 1, Node::default());
        self.sets.reset(bodies);
        joints.iter().for_each(|joint| _ = self.sets.unite(joint.body, joint.dynamic_partner().unwrap_or(joint.body)));
        let roots = self.sets.roots();
        self.branches.iter_mut().zip(joints).for_each(|(branch, joint)| branch.mechanism = roots[joint.body as usize]);

        self.order.extend(0..joints.len() as u32);
        if self.span(world, joints) {
            self.rank(world, joints);
            self.span(world, joints);
        }
        let levels = self.peel(world, joints);
        let levels = self.colour(world, joints, levels);

        let kind =
            |joint: u32| joints[joint as usize].form.number() * 2 + u32::from(self.branches[joint as usize].flipped);
        self.groups.arrange(Form::COUNT * 2, (0..joints.len() as u32).map(|joint| (kind(joint), joint)));
        self.order.copy_from_slice(self.groups.items());
        self.groups
            .arrange(levels as usize, self.order.iter().map(|&joint| (self.branches[joint as usize].level, joint)));
        self.order.copy_from_slice(self.groups.items());
    }

    /// Takes joints into the trees in `order`, and tells whether any was left out.
    fn span(&mut self, world: u32, joints: &[JointConstraint]) -> bool {
        self.sets.reset(world as usize + 1);
        let mut any = false;
        for &joint in &self.order {
            let [a, b] = ends(&joints[joint as usize], world);
            self.branches[joint as usize].closes_loop = !self.sets.unite(a, b);
            any |= self.branches[joint as usize].closes_loop;
        }
        any
    }

    /// Orders the joints so that trees get the firm ones that lead most directly to the world, as loads do.
    fn rank(&mut self, world: u32, joints: &[JointConstraint]) {
        let Self { nodes, groups, queue, order, .. } = self;
        let firm = (0..).zip(joints).filter(|(_, joint)| joint.form.looseness() == 0);
        groups.arrange(nodes.len(), firm.flat_map(|(index, joint)| ends(joint, world).map(|end| (end, index))));
        for first in [world].into_iter().chain(0..world) {
            queue.clear();
            queue.extend((nodes[first as usize].depth == 0).then_some(first));
            nodes[first as usize].depth = nodes[first as usize].depth.max(1);
            let mut next = 0;
            while let Some(&node) = queue.get(next) {
                next += 1;
                for other in groups.get(node).iter().flat_map(|&joint| ends(&joints[joint as usize], world)) {
                    if nodes[other as usize].depth == 0 {
                        nodes[other as usize].depth = nodes[node as usize].depth + 1;
                        queue.push(other);
                    }
                }
            }
        }
        order.sort_unstable_by_key(|&index| {
            let joint = &joints[index as usize];
            (joint.form.looseness(), ends(joint, world).map(|end| nodes[end as usize].depth).iter().sum::<u32>(), index)
        });
    }

    /// Takes leaves off the trees until none is left, and gives the number of levels.
    fn peel(&mut self, world: u32, joints: &[JointConstraint]) -> u32 {
        let Self { nodes, branches, .. } = self;
        for (index, joint) in (0..).zip(joints).filter(|&(index, _)| !branches[index as usize].closes_loop) {
            for end in ends(joint, world) {
                nodes[end as usize].degree += 1;
                nodes[end as usize].joints ^= index;
            }
        }
        let mut levels = 0;
        for first in (0..world).rev() {
            let mut leaf = first;
            while leaf != world && leaf >= first && nodes[leaf as usize].degree == 1 {
                let Node { joints: index, ready, .. } = core::mem::take(&mut nodes[leaf as usize]);
                let [a, b] = ends(&joints[index as usize], world);
                let (branch, parent) = (&mut branches[index as usize], a ^ b ^ leaf);
                let node = &mut nodes[parent as usize];
                (branch.flipped, branch.level) =
                    (leaf == b, if parent == world { ready } else { ready.max(node.ready) });
                (node.degree, node.joints, node.ready) = (node.degree - 1, node.joints ^ index, branch.level + 1);
                (leaf, levels) = (parent, levels.max(branch.level + 1));
            }
        }
        levels
    }

    /// Gives each joint that closes a loop the lowest level, from `first`, that its bodies have free.
    fn colour(&mut self, world: u32, joints: &[JointConstraint], first: u32) -> u32 {
        let mut levels = first;
        self.nodes.iter_mut().for_each(|node| node.ready = u32::BITS);
        for (joint, branch) in joints.iter().zip(&mut self.branches).filter(|(_, branch)| branch.closes_loop) {
            let [a, b] = ends(joint, world).map(|end| self.nodes[end as usize]);
            let lowest = (a.colours | b.colours).trailing_ones();
            let colour = if lowest < u32::BITS { lowest } else { a.ready.max(b.ready) };
            for end in ends(joint, world).into_iter().filter(|&end| end != world) {
                let node = &mut self.nodes[end as usize];
                (node.colours, node.ready) = (node.colours | 1_u32.unbounded_shl(colour), node.ready.max(colour + 1));
            }
            branch.level = first + colour;
            levels = levels.max(branch.level + 1);
        }
        levels
    }
}
