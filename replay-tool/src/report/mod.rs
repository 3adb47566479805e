//! States and differences put into words, tables and JSON.

pub mod advice;
mod around;
pub mod changes;
pub mod chosen;
pub mod diagnostic;
pub mod divergence;
mod edits;
pub mod next;
pub mod session;
pub mod spread;
pub mod state;
mod table;
pub mod timeline;

use lockjoint_sim::Fx;
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
pub use table::Table;

/// A number in JSON: the shortest decimal that reads back to the same bits. A float could not carry it.
pub struct Exact(pub Fx);

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.0.to_string()).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

/// "1 tick", "2 ticks".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A number of ticks as time: "3.62 s".
pub fn seconds(ticks: u64, tick_rate: u32) -> String {
    format!("{:.2} s", ticks as f64 / f64::from(tick_rate))
}
