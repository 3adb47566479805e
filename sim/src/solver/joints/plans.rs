//! The plans made so far, so that each arrangement of joints is ordered once.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::plan::{Edge, Plan};

/// The plans are dropped when they hold this many joints more than are in use.
const SPARE_JOINTS: usize = 10_000;

#[derive(Clone, Default)]
pub struct Plans {
    all: Vec<Arc<Plan>>,
    numbers: BTreeMap<Vec<Edge>, u32>,
    joints: usize,
}

impl Plans {
    /// The number of the plan for these edges. It holds until the next [`Self::trim`].
    pub fn find(&mut self, edges: &[Edge]) -> u32 {
        self.numbers.get(edges).copied().unwrap_or_else(|| {
            self.joints += edges.len();
            self.numbers.insert(edges.to_vec(), self.all.len() as u32);
            self.all.push(Arc::new(Plan::new(edges)));
            self.all.len() as u32 - 1
        })
    }

    pub fn get(&self, number: u32) -> &Arc<Plan> {
        &self.all[number as usize]
    }

    pub fn trim(&mut self, joints_in_use: usize) {
        if self.joints > joints_in_use + SPARE_JOINTS {
            *self = Self::default();
        }
    }
}
