//! An ordered map from ids whose copies share everything that they have in common.
//!
//! It is a 16-way Patricia trie. Its shape follows from its keys alone, a copy costs one count, and two versions are
//! compared in time proportional to what differs.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::id::ObjectId;

const DIGIT_BITS: u32 = 4;
const WIDTH: usize = 1 << DIGIT_BITS;

#[derive(Debug, Default)]
pub(crate) enum Map<V> {
    #[default]
    Empty,
    Leaf(Arc<(ObjectId, V)>),
    Branch(Arc<Branch<V>>),
}

/// At least two children, whose keys agree with `prefix` above the digit at `shift`.
#[derive(Debug)]
pub(crate) struct Branch<V> {
    prefix: u64,
    shift: u32,
    children: [Map<V>; WIDTH],
}

impl<V> Clone for Map<V> {
    fn clone(&self) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Leaf(leaf) => Self::Leaf(leaf.clone()),
            Self::Branch(branch) => Self::Branch(branch.clone()),
        }
    }
}

impl<V> Clone for Branch<V> {
    fn clone(&self) -> Self {
        Self { prefix: self.prefix, shift: self.shift, children: self.children.clone() }
    }
}

impl<V> Branch<V> {
    fn digit(&self, key: u64) -> usize {
        (key >> self.shift) as usize % WIDTH
    }

    fn covers(&self, key: u64) -> bool {
        (key ^ self.prefix) >> self.shift >> DIGIT_BITS == 0
    }
}

impl<V> Map<V> {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&V> {
        let mut node = self;
        loop {
            match node {
                Self::Empty => return None,
                Self::Leaf(leaf) => return (leaf.0 == id).then_some(&leaf.1),
                Self::Branch(branch) => node = &branch.children[branch.digit(id.get())],
            }
        }
    }

    pub fn insert(&mut self, id: ObjectId, value: V) {
        let key = id.get();
        let other = match self {
            Self::Branch(branch) if branch.covers(key) => {
                let digit = branch.digit(key);
                return Arc::make_mut(branch).children[digit].insert(id, value);
            }
            Self::Branch(branch) => branch.prefix,
            Self::Leaf(leaf) => leaf.0.get(),
            Self::Empty => key,
        };
        let leaf = Self::Leaf(Arc::new((id, value)));
        *self = if other == key {
            leaf
        } else {
            let shift = (other ^ key).ilog2() / DIGIT_BITS * DIGIT_BITS;
            let mut branch = Branch { prefix: key, shift, children: [const { Self::Empty }; WIDTH] };
            branch.children[branch.digit(other)] = core::mem::take(self);
            branch.children[branch.digit(key)] = leaf;
            Self::Branch(Arc::new(branch))
        };
    }

    pub fn remove(&mut self, id: ObjectId) {
        match self {
            Self::Leaf(leaf) if leaf.0 == id => *self = Self::Empty,
            Self::Branch(branch) if branch.covers(id.get()) => {
                let digit = branch.digit(id.get());
                let children = &mut Arc::make_mut(branch).children;
                children[digit].remove(id);
                let mut left = children.iter_mut().filter(|child| !child.is_empty());
                if let (Some(only), None) = (left.next(), left.next()) {
                    *self = core::mem::take(only);
                }
            }
            _ => {}
        }
    }

    /// In id order.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &V)> {
        const DEPTH: usize = (u64::BITS / DIGIT_BITS) as usize + 1;
        let mut levels: [&[Self]; DEPTH] = [&[]; DEPTH];
        levels[0] = core::slice::from_ref(self);
        let mut depth = 0;
        core::iter::from_fn(move || {
            loop {
                match levels[depth].split_off_first() {
                    None => depth = depth.checked_sub(1)?,
                    Some(Self::Empty) => {}
                    Some(Self::Leaf(leaf)) => return Some((leaf.0, &leaf.1)),
                    Some(Self::Branch(branch)) => {
                        depth += 1;
                        levels[depth] = &branch.children;
                    }
                }
            }
        })
    }

    /// Calls `found`, in no set order, with each id whose value the two maps do not share.
    pub fn diff<'a>(&'a self, other: &'a Self, found: &mut impl FnMut(ObjectId, Option<&'a V>, Option<&'a V>)) {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) if Arc::ptr_eq(a, b) => {}
            (Self::Branch(a), Self::Branch(b)) if Arc::ptr_eq(a, b) => {}
            (Self::Leaf(a), Self::Leaf(b)) if a.0 == b.0 => found(a.0, Some(&a.1), Some(&b.1)),
            (Self::Branch(a), Self::Branch(b)) if a.shift == b.shift && a.covers(b.prefix) => {
                a.children.iter().zip(&b.children).for_each(|(a, b)| a.diff(b, found));
            }
            (Self::Branch(a), b) if b.lies_under(a) => {
                let digit = a.digit(b.any_key());
                for (index, child) in a.children.iter().enumerate() {
                    if index == digit { child.diff(b, found) } else { child.each(|id, a| found(id, Some(a), None)) }
                }
            }
            (a, Self::Branch(b)) if a.lies_under(b) => {
                let digit = b.digit(a.any_key());
                for (index, child) in b.children.iter().enumerate() {
                    if index == digit { a.diff(child, found) } else { child.each(|id, b| found(id, None, Some(b))) }
                }
            }
            (a, b) => {
                a.each(|id, a| found(id, Some(a), None));
                b.each(|id, b| found(id, None, Some(b)));
            }
        }
    }

    /// The ids whose values differ, in order.
    pub fn changed(&self, other: &Self) -> Vec<ObjectId>
    where
        V: PartialEq,
    {
        let mut ids = Vec::new();
        self.diff(other, &mut |id, a, b| ids.extend((a != b).then_some(id)));
        ids.sort_unstable();
        ids
    }

    fn each<'a>(&'a self, mut visit: impl FnMut(ObjectId, &'a V)) {
        if !self.is_empty() {
            self.iter().for_each(|(id, value)| visit(id, value));
        }
    }

    fn any_key(&self) -> u64 {
        match self {
            Self::Empty => 0,
            Self::Leaf(leaf) => leaf.0.get(),
            Self::Branch(branch) => branch.prefix,
        }
    }

    fn lies_under(&self, above: &Branch<V>) -> bool {
        match self {
            Self::Empty => false,
            Self::Leaf(leaf) => above.covers(leaf.0.get()),
            Self::Branch(branch) => branch.shift < above.shift && above.covers(branch.prefix),
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::math::Rng;

    #[test]
    fn every_version_agrees_with_a_btree_map_and_diffs_against_every_other() {
        let mut rng = Rng::new(1);
        let (mut map, mut model) = (Map::Empty, BTreeMap::new());
        let mut versions = Vec::new();
        for step in 0..3000_u64 {
            let roll = rng.next_u64();
            let id = ObjectId::new((roll % 40) << [0, 3, 40, 58][(roll >> 8) as usize % 4]);
            if (roll >> 16) % 100 < [80, 15][step as usize / 500 % 2] {
                map.insert(id, step);
                model.insert(id, step);
            } else {
                map.remove(id);
                model.remove(&id);
            }
            assert_eq!(map.get(id), model.get(&id));
            if step % 37 == 0 {
                versions.push((map.clone(), model.clone()));
            }
        }
        for (map, model) in &versions {
            assert!(map.iter().eq(model.iter().map(|(id, value)| (*id, value))));
            for (other, other_model) in &versions {
                let ids: BTreeSet<_> = model.keys().chain(other_model.keys()).copied().collect();
                let differing = ids.into_iter().filter(|id| model.get(id) != other_model.get(id));
                assert!(differing.eq(map.changed(other)));
            }
        }
    }
}
