//! Answers that no replay holds, hashed by subject so that a difference names its cause.

use std::collections::BTreeMap;

use lockjoint_sim::{Fx, Quat, Rng, Vec3, fx};
use serde::Serialize;
use twox_hash::XxHash3_64;

#[derive(Default)]
pub struct Probe {
    /// How many answers each subject has, and their `postcard` bytes.
    subjects: BTreeMap<&'static str, (u32, Vec<u8>)>,
}

impl Probe {
    pub fn note(&mut self, subject: &'static str, answer: impl Serialize) {
        let (count, bytes) = self.subjects.entry(subject).or_default();
        *count += 1;
        bytes.extend(postcard::to_allocvec(&answer).unwrap());
    }

    pub fn report(&self) -> String {
        let line = |(subject, (count, bytes)): (_, &(_, Vec<u8>))| {
            format!("{:016x} {count:5} {subject}\n", XxHash3_64::oneshot(bytes))
        };
        self.subjects.iter().map(line).collect()
    }
}

pub fn vector_within(rng: &mut Rng, limit: Fx) -> Vec3 {
    Vec3::ZERO.map(|_| rng.between(-limit, limit))
}

pub fn any_rotation(rng: &mut Rng) -> Quat {
    Quat::from_euler(vector_within(rng, fx!(180)))
}
