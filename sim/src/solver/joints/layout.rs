//! A mechanism as a graph of parts and joints.
//!
//! All the joints of one body are coupled, so factoring n of them would cost n³. A hub is therefore cut into slices of
//! equal mass, in the same place and welded in a row, with a few joints each. That moves exactly as the hub does, at a
//! cost in proportion to n.

use alloc::vec::Vec;

use super::Tie;
use super::plan::{Edge, Grip};
use crate::constants::HUB_JOINTS;

#[derive(Clone, Default)]
pub struct Layout {
    /// By part: its body, and how many slices that has. Each body's first slice comes before any other.
    pub parts: Vec<(u32, u32)>,
    pub bodies: usize,
    /// One for each tie, in order, and then the welds between slices.
    pub edges: Vec<Edge>,
    /// By body of the tick: its first part.
    places: Vec<u32>,
    /// By first part: its joints, and then the part that takes the next of them with how many that has.
    degrees: Vec<u32>,
    open: Vec<(u32, u32)>,
    seams: Vec<Edge>,
}

impl Layout {
    /// `bodies` is how many the tick has.
    pub fn arrange(&mut self, bodies: usize, ties: &[Tie], members: &[u32], joints: &[u32]) {
        self.places.resize(bodies, 0);
        (0..).zip(members).for_each(|(place, &body)| self.places[body as usize] = place);
        self.edges.clear();
        self.edges.extend(joints.iter().map(|&joint| {
            let (tie, place) = (&ties[joint as usize], |body: u32| self.places[body as usize]);
            let (blocks, grip) = tie.outline;
            Edge { a: place(tie.body), b: tie.dynamic_partner().map(place), blocks, grip }
        }));
        self.bodies = members.len();
        self.parts.clear();
        self.parts.extend(members.iter().map(|&body| (body, 1)));
        if joints.len() > HUB_JOINTS.0 as usize {
            self.slice_hubs();
        }
    }

    fn slice_hubs(&mut self) {
        self.degrees.clear();
        self.degrees.resize(self.bodies, 0);
        self.edges.iter().flat_map(Edge::bodies).for_each(|part| self.degrees[part as usize] += 1);
        if self.degrees.iter().all(|&degree| degree <= HUB_JOINTS.0) {
            return;
        }
        self.open.clear();
        self.open.extend((0..self.bodies as u32).map(|part| (part, 0)));
        for end in self.edges.iter_mut().flat_map(|edge| [Some(&mut edge.a), edge.b.as_mut()]).flatten() {
            let (first, degree) = (*end as usize, self.degrees[*end as usize]);
            if degree <= HUB_JOINTS.0 {
                continue;
            }
            self.parts[first].1 = degree.div_ceil(HUB_JOINTS.1);
            let (slice, held) = &mut self.open[first];
            if *held == HUB_JOINTS.1 {
                self.seams.push(Edge { a: self.parts.len() as u32, b: Some(*slice), blocks: 2, grip: Grip::Seam });
                (*slice, *held) = (self.parts.len() as u32, 0);
                self.parts.push(self.parts[first]);
            }
            (*end, *held) = (*slice, *held + 1);
        }
        self.edges.append(&mut self.seams);
    }
}
