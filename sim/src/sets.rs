//! Partitions of small integers, for islands and mechanisms.

use alloc::vec::Vec;

/// Disjoint sets. Each is known by its least member, so the order of uniting does not show.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sets {
    parents: Vec<u32>,
}

impl Sets {
    pub fn reset(&mut self, len: usize) {
        self.parents.clear();
        self.parents.extend(0..len as u32);
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize];
            let above = self.parents[parent as usize];
            if above == parent {
                return parent;
            }
            self.parents[member as usize] = above;
            member = above;
        }
    }

    /// By member: the least of its set.
    pub fn roots(&mut self) -> &[u32] {
        for member in 0..self.parents.len() {
            self.parents[member] = self.parents[self.parents[member] as usize];
        }
        &self.parents
    }

    /// Whether the two were apart.
    #[inline]
    pub fn unite(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
        a != b
    }
}

/// Items sorted by a small key, keeping their order within each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Groups {
    /// By key: where its items start, with one more for the end.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Groups {
    /// Takes (key, item) pairs, with keys below `keys`.
    pub fn arrange(&mut self, keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) {
        self.starts.clear();
        self.starts.resize(keys + 2, 0);
        pairs.clone().for_each(|(key, _)| self.starts[key as usize + 2] += 1);
        (2..keys + 2).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.items.resize(self.starts[keys + 1] as usize, 0);
        for (key, item) in pairs {
            let next = &mut self.starts[key as usize + 1];
            self.items[*next as usize] = item;
            *next += 1;
        }
        self.starts.pop();
    }

    /// Every item, in the order of their keys.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    pub fn get(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }

    /// The keys that have items, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u32])> {
        (0..self.starts.len().saturating_sub(1) as u32)
            .map(|key| (key, self.get(key)))
            .filter(|(_, items)| !items.is_empty())
    }
}
