//! A gear: one row over the free motions of two hinges or sliders, whose positions are x and whose Jacobians are J.
//!
//! ```text
//! C = slip + Δx_a − ratio · Δx_b
//! J = J_a − ratio · J_b
//! ```
//!
//! That spans up to four bodies, so only this solver takes it. Δ counts from the start of the tick, and `slip` is the C that the
//! last tick ended with. So it is exact over any number of turns, and can be engaged wherever the two stand.

use core::array::from_fn;

use super::body::Mover;
use super::joint::{Joint, close};
use super::row::{CUT, LIMIT, NONE, Row, RowScale, State};
use super::system::System;
use super::wide::WideRow;
use crate::math::{Fx, Vec3};
use crate::solver::joint::{Form, JointConstraint};
use crate::solver::num::format::{Format, Public};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

/// Metres or radians. A gear that is forced further than this skips.
const MOST_SLIP: Fx = Fx::HALF;

#[derive(Clone, Debug)]
pub struct Gear {
    index: u32,
    /// The two joints, by their places in the solver's list, with what each one's position counts for.
    pub joints: [(usize, Fx); 2],
    pub scale: RowScale,
    /// Its place among the wide rows.
    wide: usize,
    /// The N·s, or N·m·s, of an impulse.
    unit: Scaled,
    starts: [Fx; 2],
    slip: Fx,
    /// Its impulses over the tick.
    sum: i64,
}

/// The unnamed joints of a gear's two objects, if they are hinges or sliders. Otherwise it does nothing.
pub fn geared(gear: &JointConstraint, work: &Work, joints: &[u32]) -> Option<[u32; 2]> {
    let unnamed = |body: u32| {
        let is_it = |joint: &JointConstraint| {
            (joint.body, joint.held) == (body, 0) && matches!(joint.form, Form::Hinge | Form::Slider)
        };
        let found = joints.iter().copied().find(|&joint| is_it(&work.joints[joint as usize]));
        found.filter(|_| work.bodies[body as usize].definition.stored.joints[0].0.is_none())
    };
    Some([unnamed(gear.body)?, unnamed(gear.dynamic_partner()?)?])
}

impl Gear {
    pub fn new(index: u32, places: [usize; 2], joints: &[Joint], work: &Work) -> Self {
        let (source, [a, b]) = (&work.joints[index as usize], places.map(|place| &joints[place]));
        // The user's ratio counts degrees.
        let ratio = source.def(work.bodies).ratio;
        let ratio = match [a.free_group(), b.free_group()] {
            [1, 0] => ratio.to_radians(),
            [0, 1] => ratio.to_degrees(),
            _ => ratio,
        };
        Self {
            index,
            joints: [(places[0], Fx::ONE), (places[1], -ratio)],
            scale: RowScale::default(),
            wide: 0,
            unit: Scaled::ONE,
            starts: [a, b].map(|joint| joint.free_axis().position),
            slip: source.reaction.stress[0] - source.reaction.stress[1],
            sum: 0,
        }
    }

    pub fn add_row(&mut self, clock: &Clock, work: &Work, joints: &[Joint], heaviest: Scaled, system: &mut System) {
        self.scale.headroom = system.headroom;
        (self.unit, self.wide) = (self.scale.impulse() * heaviest, system.wide.len());
        let (own, reaction) = (&joints[self.joints[0].0], &work.joints[self.index as usize].reaction);
        let load = [reaction.force, reaction.torque][own.free_group()].dot(Vec3::from_array(own.free_axis().direction));
        let impulse = (clock.substep / self.unit).shifted(-(Public::BITS as i32)).times_bits(load.to_bits());
        let ranks = self.joints.map(|(joint, _)| joints[joint].ranks);
        system.wide.push(WideRow::new(system.rows.len(), ranks, &system.ordering));
        let row = self.scale.row([NONE; 2], NONE);
        system.rows.push(Row {
            impulse: impulse.clamp(-LIMIT, LIMIT),
            state: State::Active,
            low: -LIMIT,
            high: LIMIT,
            ..row
        });
    }

    fn position(&self, joints: &[Joint]) -> Fx {
        let moved = self
            .joints
            .iter()
            .zip(self.starts)
            .map(|(&(joint, factor), start)| (joints[joint].free_axis().position - start) * factor);
        self.slip + moved.sum::<Fx>()
    }

    /// Before the joints' own rows, which take their kinematic partners through the substep.
    pub fn build(&self, clock: &Clock, joints: &[Joint], movers: &[Mover], system: &mut System) {
        let (wide, mut carried) = (&mut system.wide[self.wide], Fx::ZERO);
        let row = &mut system.rows[wide.row];
        for (half, &(joint, factor)) in wide.halves.iter_mut().zip(&self.joints) {
            let (g, speed) = joints[joint].aim_free(movers, self.scale, factor);
            (half.g, carried) = (g, carried + speed * factor);
            if half.block == CUT {
                half.soften_if_cut(system.headroom);
                row.stiffness = row.stiffness.min(half.stiffness);
            }
        }
        (row.carried, row.speed) = (self.scale.speed(carried), wide.speed_at(&system.speeds));
        row.first_speed = row.speed;
        close(clock, row, (self.scale, joints[self.joints[0].0].free_group()), self.position(joints));
    }

    pub fn tally(&mut self, system: &System) {
        self.sum = self.sum.saturating_add(system.rows[system.wide[self.wide].row].impulse);
    }

    pub fn finish(&self, clock: &Clock, joints: &[Joint], work: &mut Work) {
        let (source, own) = (&mut work.joints[self.index as usize], &joints[self.joints[0].0]);
        let per_tick = Scaled::new(clock.rate as u64, Public::BITS as i32) / Scaled::new(clock.substeps as u64, 0);
        let load = Vec3::from_array(own.free_axis().direction) * (self.unit * per_tick).times(Fx::from_bits(self.sum));
        source.report(from_fn(|group| if group == own.free_group() { load } else { Vec3::ZERO }), Fx::ZERO, true);
        let slip = self.position(joints);
        source.reaction.stress = [slip, -slip].map(|part| part.clamp(Fx::ZERO, MOST_SLIP));
    }
}
