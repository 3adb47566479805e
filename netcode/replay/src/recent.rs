//! A map that forgets what has not been used lately, so that its size is bounded.

use std::collections::BTreeMap;

/// Two generations. When the newer has reached its weight, the older is dropped.
pub(crate) struct Recent<K, V, const WEIGHT: u64> {
    newer: BTreeMap<K, (V, u64)>,
    older: BTreeMap<K, (V, u64)>,
    weight: u64,
}

impl<K, V, const WEIGHT: u64> Default for Recent<K, V, WEIGHT> {
    fn default() -> Self {
        Self { newer: BTreeMap::new(), older: BTreeMap::new(), weight: 0 }
    }
}

impl<K: Ord + Copy, V: Clone, const WEIGHT: u64> Recent<K, V, WEIGHT> {
    pub fn get(&mut self, key: K) -> Option<V> {
        if let Some((value, weight)) = self.older.remove(&key) {
            self.insert(key, value, weight);
        }
        self.newer.get(&key).map(|(value, _)| value.clone())
    }

    pub fn insert(&mut self, key: K, value: V, weight: u64) {
        if self.weight >= WEIGHT {
            (self.older, self.weight) = (std::mem::take(&mut self.newer), 0);
        }
        self.weight += weight;
        self.newer.insert(key, (value, weight));
    }
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn what_is_in_use_stays_and_the_rest_is_bounded() {
        let mut recent = Recent::<u32, u32, 10>::default();
        for key in 0..1000 {
            recent.insert(key, key + 1, 1);
            assert_eq!(recent.get(0), Some(1));
            assert!(recent.newer.len() + recent.older.len() <= 20);
        }
        assert_eq!((recent.get(1), recent.get(992)), (None, Some(993)));
    }
}
