//! Numbers over time, stored exactly and only as they change. `page/track.js` reads this.
//!
//! A sample is LEB128 numbers: the ticks since the last sample, a bit for each value that changed, and each such change
//! as twice its size, plus 1 if it is negative. Everything starts from zero.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Serialize, Serializer};

pub struct Track<const N: usize> {
    tick: u64,
    values: [i64; N],
    bytes: Vec<u8>,
}

impl<const N: usize> Default for Track<N> {
    fn default() -> Self {
        Self { tick: 0, values: [0; N], bytes: Vec::new() }
    }
}

impl<const N: usize> Track<N> {
    /// Those of the last sample.
    pub fn values(&self) -> &[i64; N] {
        &self.values
    }

    /// As [`Self::push`], unless the values are those of the last sample.
    pub fn set(&mut self, tick: u64, values: [i64; N]) -> usize {
        if values == self.values { 0 } else { self.push(tick, values) }
    }

    /// Adds a sample at a later tick, and gives what that adds to the page.
    pub fn push(&mut self, tick: u64, values: [i64; N]) -> usize {
        let before = self.text_bytes();
        let changes: [i128; N] = std::array::from_fn(|at| i128::from(values[at]) - i128::from(self.values[at]));
        self.write((tick - self.tick).into());
        self.write(changes.iter().rev().fold(0, |mask, &change| mask << 1 | u128::from(change != 0)));
        for change in changes.into_iter().filter(|&change| change != 0) {
            self.write(change.unsigned_abs() << 1 | u128::from(change < 0));
        }
        (self.tick, self.values) = (tick, values);
        self.text_bytes() - before
    }

    fn text_bytes(&self) -> usize {
        self.bytes.len().div_ceil(3) * 4
    }

    fn write(&mut self, mut number: u128) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

/// Sets the first tracks of a list, which grows as needed, and gives what that adds to the page.
pub fn set_each<const N: usize>(tracks: &mut Vec<Track<N>>, tick: u64, all: impl Iterator<Item = [i64; N]>) -> usize {
    let mut bytes = 0;
    for (at, values) in all.enumerate() {
        if at == tracks.len() {
            tracks.push(Track::default());
            bytes += r#""","#.len();
        }
        bytes += tracks[at].set(tick, values);
    }
    bytes
}

impl<const N: usize> Serialize for Track<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.bytes))
    }
}
