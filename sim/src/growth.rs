//! Growth for lists of large items, where doubling would leave much memory idle.

use alloc::vec::Vec;

/// Sees to it that a list can hold this many, with an eighth to spare if it has to grow.
#[inline]
pub(crate) fn make_room<T>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        list.reserve_exact(len + len / 8 - list.len());
    }
}

/// As [`Vec::push_mut`], with that growth.
#[inline]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) -> &mut T {
    make_room(list, list.len() + 1);
    list.push_mut(item)
}
