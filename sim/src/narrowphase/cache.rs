//! Keeps each contact's Jacobian for as long as its pair stays near. A Jacobian says what it was built from, so one that
//! another pair left behind is merely out of date.

use alloc::vec::Vec;

use crate::broadphase::Near;
use crate::growth;
use crate::solver::ContactJacobian;

/// A pair's tag in the broad phase is the index of its first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Jacobians {
    pub all: Vec<ContactJacobian>,
    /// By Jacobian: the one for its pair's next contact.
    next: Vec<Option<u32>>,
    free: Vec<u32>,
}

impl Jacobians {
    /// Those of the pair with this tag, with their indices.
    #[inline]
    pub fn of(&self, tag: Option<u32>) -> impl Iterator<Item = (u32, &ContactJacobian)> {
        let mut last = None;
        core::iter::from_fn(move || {
            let index = last.map_or(tag, |last: u32| self.next[last as usize])?;
            last = Some(index);
            Some((index, &self.all[index as usize]))
        })
    }

    /// Stores the one for a pair's contact of this rank, and gives its index.
    pub fn set(&mut self, near: &mut Near, rank: u32, jacobian: &ContactJacobian) -> u32 {
        let mut index = *near.tag.get_or_insert_with(|| self.take());
        for _ in 0..rank {
            let next = self.next[index as usize].unwrap_or_else(|| self.take());
            (self.next[index as usize], index) = (Some(next), next);
        }
        self.all[index as usize].clone_from(jacobian);
        index
    }

    /// Frees those of the pair with this tag.
    pub fn release(&mut self, tag: u32) {
        let mut next = Some(tag);
        while let Some(index) = next {
            self.free.push(index);
            next = self.next[index as usize].take();
        }
    }

    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            growth::push(&mut self.all, ContactJacobian::default());
            self.next.push(None);
            self.all.len() as u32 - 1
        })
    }
}
