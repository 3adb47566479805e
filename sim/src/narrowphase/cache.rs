//! Keeps each contact's Jacobian for as long as its pair stays near. A Jacobian says what it was built from, so one that
//! another pair left behind is merely out of date.

use alloc::vec::Vec;
use core::ops::Deref;
use core::slice::Iter;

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

/// A Jacobian that was out of date, for the caller to keep.
#[derive(Clone, Default)]
pub(crate) struct Built {
    pub constraint: u32,
    /// The pair's `neighbour`, and which of the pair's contacts this is.
    pub neighbour: u32,
    pub rank: u32,
    pub jacobian: ContactJacobian,
}

/// A list of them. Its places are used again as they are, since building a Jacobian writes all of it.
#[derive(Clone, Default)]
pub(crate) struct Builds {
    places: Vec<Built>,
    len: usize,
}

impl Builds {
    /// Adds one, and gives the Jacobian to build.
    #[inline(always)]
    pub(super) fn add(&mut self, constraint: u32, neighbour: u32, rank: u32) -> &mut ContactJacobian {
        if self.len == self.places.len() {
            self.places.push(Built::default());
        }
        let built = &mut self.places[self.len];
        (built.constraint, built.neighbour, built.rank, self.len) = (constraint, neighbour, rank, self.len + 1);
        &mut built.jacobian
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl Deref for Builds {
    type Target = [Built];

    #[inline(always)]
    fn deref(&self) -> &[Built] {
        &self.places[..self.len]
    }
}

impl<'a> IntoIterator for &'a Builds {
    type Item = &'a Built;
    type IntoIter = Iter<'a, Built>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
