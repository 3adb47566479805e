//! One replay's contacts over time. `page/contacts.js` reads them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use lockjoint_sim::{ContactPair, ContactPoint, Fx, ObjectId, World};
use serde::{Serialize, Serializer};

use super::track::{self, Track};

/// A point's numbers are kept in thousandths. They only place it, and exact ones would take four times the room.
const PARTS: i128 = 1000;
/// The punctuation of a pair.
const ENTRY_BYTES: usize = r#"["","","",[]],"#.len();

#[derive(Default)]
pub struct Contacts {
    pairs: BTreeMap<[ObjectId; 2], Pair>,
    /// Those of the last state.
    touching: BTreeSet<[ObjectId; 2]>,
}

#[derive(Default)]
struct Pair {
    /// How many points it has, plus 1 so that 0 can mean apart; and the bits of its impulse.
    track: Track<2>,
    /// Each one's place, its normal, and its share of the impulse.
    points: Vec<Track<7>>,
}

impl Contacts {
    /// Gives what the state adds to the page. There is no `world` if its contacts are not known. `is_still` tells of an
    /// object that rests as it did in the last state.
    pub fn add(&mut self, tick: u64, world: Option<&World>, is_still: impl Fn(ObjectId) -> bool) -> usize {
        let (mut parted, mut bytes) = (mem::take(&mut self.touching), 0);
        for found in world.into_iter().flat_map(World::contacts) {
            let ids = [found.a(), found.b()];
            self.touching.insert(ids);
            if parted.remove(&ids) && ids.into_iter().all(&is_still) {
                continue;
            }
            let pair = self.pairs.entry(ids).or_insert_with(|| {
                bytes += ENTRY_BYTES + ids.iter().map(|id| id.get().to_string().len()).sum::<usize>();
                Pair::default()
            });
            bytes += pair.add(tick, &found);
        }
        for ids in parted {
            bytes += self.pairs.get_mut(&ids).map_or(0, |pair| pair.track.set(tick, [0; 2]));
        }
        bytes
    }
}

impl Pair {
    fn add(&mut self, tick: u64, found: &ContactPair) -> usize {
        let (points, whole) = (found.points(), found.impulse());
        let sample = |&ContactPoint { point: p, normal: n, impulse, .. }: &ContactPoint| {
            let share = if whole > Fx::ZERO { impulse / whole } else { Fx::ZERO };
            [p.x, p.y, p.z, n.x, n.y, n.z, share].map(thousandths)
        };
        self.track.set(tick, [points.len() as i64 + 1, whole.to_bits()])
            + track::set_each(&mut self.points, tick, points.iter().map(sample))
    }
}

/// To the nearest.
fn thousandths(number: Fx) -> i64 {
    let one = i128::from(Fx::ONE.to_bits());
    (i128::from(number.to_bits()) * PARTS + one / 2).div_euclid(one) as i64
}

impl Serialize for Contacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.pairs
                .iter()
                .map(|([a, b], Pair { track, points })| (a.get().to_string(), b.get().to_string(), track, points)),
        )
    }
}
