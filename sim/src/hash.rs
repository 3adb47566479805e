//! XXH3 of values, the same on any byte order.

use alloc::vec::Vec;

use serde::Serialize;
use twox_hash::XxHash3_64;

/// A value's `postcard` bytes.
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T, out: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, out).expect("state holds only types that postcard can write")
}

pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Hashes any value by its stored bytes.
pub(crate) fn hash_of<T: Serialize + ?Sized>(value: &T) -> u64 {
    match postcard::to_slice(value, &mut [0; 256]) {
        Ok(bytes) => hash_bytes(bytes),
        Err(_) => hash_bytes(&encode(value, Vec::new())),
    }
}

/// Hashes a fixed record without encoding it, for the parts of the state that change every tick.
#[inline]
pub(crate) fn hash_words<const N: usize>(words: [u64; N]) -> u64 {
    XxHash3_64::oneshot(words.map(u64::to_le_bytes).as_flattened())
}
