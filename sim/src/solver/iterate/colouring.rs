//! Sorts contacts into batches whose lanes share no dynamic body.
//!
//! Each contact, in id order, takes the lowest colour that neither of its bodies has used. That depends on its own
//! island alone, and contacts of one colour give the same result in any order or grouping.

use alloc::vec::Vec;

use crate::solver::num::lanes::LANES;

/// Colours that are tracked one by one. A body that needs more takes ever higher ones.
const TRACKED: u32 = u64::BITS;
/// Within a colour, pairs with the same number of points go together, since a batch costs as much as its largest.
const SIZES: usize = 4;

#[derive(Clone, Default)]
pub struct Colouring {
    /// For each body: the colours it has, and the next one above those tracked.
    used: Vec<(u64, u32)>,
    /// By contact: its colour times [`SIZES`], plus its points less one.
    keys: Vec<u32>,
}

impl Colouring {
    /// Takes each contact's two bodies and number of points. Body 0 is the one that never moves.
    pub fn colour(&mut self, bodies: usize, contacts: impl Iterator<Item = ([u32; 2], u8)>) {
        self.used.clear();
        self.used.resize(bodies, (0, TRACKED));
        self.keys.clear();
        for (pair, points) in contacts {
            let [a, b] = pair.map(|body| self.used[body as usize]);
            let lowest = (a.0 | b.0).trailing_ones();
            let colour = if lowest < TRACKED { lowest } else { a.1.max(b.1) };
            for body in pair.into_iter().filter(|&body| body > 0) {
                let (colours, next) = &mut self.used[body as usize];
                (*colours, *next) = (*colours | 1_u64.unbounded_shl(colour), (*next).max(colour + 1));
            }
            self.keys.push(colour * SIZES as u32 + u32::from(points - 1));
        }
    }

    /// By contact.
    pub fn colours(&self) -> impl Iterator<Item = usize> {
        self.keys.iter().map(|&key| key as usize / SIZES)
    }
}

/// Some of the contacts, by colour.
#[derive(Clone, Default)]
pub struct Order {
    /// By key: where its contacts end.
    ends: Vec<u32>,
    /// Contacts by index, a batch at a time. Unused lanes hold [`Self::IDLE`].
    lanes: Vec<u32>,
}

impl Order {
    pub const IDLE: u32 = u32::MAX;

    pub fn arrange(&mut self, Colouring { keys, .. }: &Colouring, contacts: &[u32]) {
        self.ends.clear();
        for key in contacts.iter().map(|&contact| keys[contact as usize] as usize) {
            if key >= self.ends.len() {
                self.ends.resize((key + 1).next_multiple_of(SIZES), 0);
            }
            self.ends[key] += 1;
        }
        let mut end = 0_u32;
        for colour in self.ends.chunks_mut(SIZES) {
            colour.iter_mut().for_each(|start| (*start, end) = (end, end + *start));
            end = end.next_multiple_of(LANES as u32);
        }
        self.lanes.clear();
        self.lanes.resize(end as usize, Self::IDLE);
        for &contact in contacts {
            let next = &mut self.ends[keys[contact as usize] as usize];
            (self.lanes[*next as usize], *next) = (contact, *next + 1);
        }
    }

    pub fn batches(&self) -> &[[u32; LANES]] {
        self.lanes.as_chunks().0
    }

    /// How many batches have a lower colour.
    pub fn before(&self, colour: usize) -> usize {
        self.ends[..self.ends.len().min(colour * SIZES)].last().map_or(0, |&end| (end as usize).div_ceil(LANES))
    }
}
