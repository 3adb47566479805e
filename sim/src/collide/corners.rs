//! The corners of a polygon that is being cut, kept on the stack.

use core::ops::Deref;

use crate::math::Vec3;

/// Up to `MOST` corners, in order.
#[derive(Clone, Copy)]
pub(super) struct Corners<const MOST: usize> {
    corners: [Vec3; MOST],
    len: usize,
}

impl<const MOST: usize> Corners<MOST> {
    pub const EMPTY: Self = Self { corners: [Vec3::ZERO; MOST], len: 0 };

    /// Rounding can dent a sliver so that a cut adds two corners. One that does not fit is then a near duplicate.
    #[inline]
    pub fn push(&mut self, corner: Vec3) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            *slot = corner;
            self.len += 1;
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Gives the corners, and leaves room for what a cut makes of them.
    #[inline]
    pub fn take(&mut self) -> Self {
        let all = *self;
        self.clear();
        all
    }

    /// `keep` is given each corner's place, and the corner.
    #[inline]
    pub fn retain(&mut self, keep: impl Fn(usize, Vec3) -> bool) {
        for index in 0..core::mem::take(&mut self.len) {
            if keep(index, self.corners[index]) {
                self.push(self.corners[index]);
            }
        }
    }
}

impl<const MOST: usize> Deref for Corners<MOST> {
    type Target = [Vec3];

    #[inline]
    fn deref(&self) -> &[Vec3] {
        &self.corners[..self.len]
    }
}
