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
    keys: Vec<u32>,
    starts: Vec<u32>,
    /// Contacts by index, a batch at a time. Unused lanes hold [`Self::IDLE`].
    order: Vec<u32>,
}

impl Colouring {
    pub const IDLE: u32 = u32::MAX;

    /// Takes each contact's two bodies and number of points. Body 0 is the one that never moves.
    pub fn arrange(&mut self, bodies: usize, contacts: impl Iterator<Item = ([u32; 2], u8)>) {
        self.used.clear();
        self.used.resize(bodies, (0, TRACKED));
        self.keys.clear();
        self.starts.clear();
        for (pair, points) in contacts {
            let [a, b] = pair.map(|body| self.used[body as usize]);
            let lowest = (a.0 | b.0).trailing_ones();
            let colour = if lowest < TRACKED { lowest } else { a.1.max(b.1) };
            for body in pair.into_iter().filter(|&body| body > 0) {
                let (colours, next) = &mut self.used[body as usize];
                (*colours, *next) = (*colours | 1_u64.unbounded_shl(colour), (*next).max(colour + 1));
            }
            let key = colour as usize * SIZES + usize::from(points - 1);
            self.starts.resize(self.starts.len().max((colour as usize + 1) * SIZES), 0);
            self.starts[key] += 1;
            self.keys.push(key as u32);
        }
        let mut end = 0_u32;
        for colour in self.starts.chunks_mut(SIZES) {
            colour.iter_mut().for_each(|start| (*start, end) = (end, end + *start));
            end = end.next_multiple_of(LANES as u32);
        }
        self.order.clear();
        self.order.resize(end as usize, Self::IDLE);
        for (contact, &key) in self.keys.iter().enumerate() {
            self.order[self.starts[key as usize] as usize] = contact as u32;
            self.starts[key as usize] += 1;
        }
    }

    pub fn batches(&self) -> &[[u32; LANES]] {
        self.order.as_chunks().0
    }
}
