//! Sets an island up for the direct solver: orders its bodies, and picks the scale of every row.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::Direct;
use super::body::Mover;
use super::contact::Manifold;
use super::gear::{Gear, geared};
use super::joint::Joint;
use super::ordering::Ordering;
use super::row::{CUT, NONE, RowScale};
use super::wheel::Wheel;
use crate::constants::{FACTOR_BUDGET, STIFFNESS_BITS};
use crate::math::{Fx, Vec3, quick};
use crate::sets::Sets;
use crate::solver::joint::{Drive, Form, Prepared};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

/// The most that the system is divided by, as a power of 4. A body's own mass then still has 8 bits in the matrix.
const MOST_HEADROOM: i32 = 26;

/// A constraint between two of the island's bodies.
#[derive(Clone, Copy, Debug)]
struct Edge {
    ends: [u32; 2],
    is_contact: bool,
    load: Scaled,
    kept: bool,
}

#[derive(Clone, Default)]
pub struct Graph {
    members: Vec<u32>,
    /// By body: its place among the members, and later its rank. It is [`NONE`] for every body between islands.
    places: Vec<u32>,
    edges: Vec<Edge>,
    sets: Sets,
    /// By rank: a bound on its diagonal entries.
    stiffness: Vec<Scaled>,
}

/// What every row's stiffness is measured against, in the island's heaviest mass and in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    pub heaviest: Scaled,
    /// The whole island's mass, with as much again as its springs and forces can act like.
    pub mass: Scaled,
    /// No lever in it is much longer.
    pub size: Scaled,
}

impl Bulk {
    /// For rows that carry force, or torque.
    pub fn stiffness(&self, group: usize) -> Scaled {
        (if group == 0 { self.mass } else { self.mass * self.size.squared() }).shifted(STIFFNESS_BITS)
    }
}

impl Graph {
    fn place(&mut self, body: u32) -> u32 {
        if self.places[body as usize] == NONE {
            self.places[body as usize] = self.members.len() as u32;
            self.members.push(body);
        }
        self.places[body as usize]
    }

    fn add(&mut self, a: u32, b: Option<u32>, is_contact: bool, load: impl FnOnce() -> Scaled) {
        let a = self.place(a);
        if let Some(b) = b.map(|b| self.place(b)) {
            self.edges.push(Edge { ends: [a, b], is_contact, load: load(), kept: true });
        }
    }

    /// Orders all of it if that is within the budget. If not, it keeps the joints and a forest of the most loaded contacts,
    /// and if that is not either, a forest of both.
    fn order(&mut self, ordering: &mut Ordering) {
        for attempt in 0..3 {
            if attempt > 0 {
                self.edges.sort_unstable_by_key(|edge| (edge.is_contact, Reverse(edge.load), edge.ends));
                self.sets.reset(self.members.len());
                for edge in &mut self.edges {
                    edge.kept = self.sets.unite(edge.ends[0], edge.ends[1]) || attempt == 1 && !edge.is_contact;
                }
            }
            let kept = self.edges.iter().filter(|edge| edge.kept).map(|edge| edge.ends);
            if ordering.plan(self.members.len(), kept, FACTOR_BUDGET) {
                break;
            }
        }
        self.members.iter().zip(&ordering.ranks).for_each(|(&body, &rank)| self.places[body as usize] = rank);
    }

    /// The ranks of a constraint's bodies, and its block.
    fn locate(&self, ordering: &Ordering, a: u32, b: Option<u32>) -> ([u32; 2], u32) {
        let ranks = [self.places[a as usize], b.map_or(NONE, |b| self.places[b as usize])];
        (ranks, if ranks[1] == NONE { NONE } else { ordering.block(ranks[0], ranks[1]).unwrap_or(CUT) })
    }

    /// The scale for some `rows` between these bodies, to whose speeds an impulse adds at most `mobilities`.
    fn scale<const N: usize>(
        &mut self,
        wanted: Scaled,
        ranks: [u32; N],
        mobilities: [Scaled; N],
        rows: usize,
    ) -> RowScale {
        let scale = RowScale::new(wanted, mobilities[1..].iter().fold(mobilities[0], |sum, &part| sum + part));
        for (rank, mobility) in ranks.into_iter().zip(mobilities).filter(|&(rank, _)| rank != NONE) {
            let total = &mut self.stiffness[rank as usize];
            *total = *total + mobility * Scaled::new(rows as u64, 2 * scale.order);
        }
        scale
    }
}

/// The gears among these joints, each with the two that it couples.
fn gears<'a>(work: &'a Work, joints: &'a [u32]) -> impl Iterator<Item = (u32, [u32; 2])> {
    let gears = joints.iter().filter(|&&index| work.joints[index as usize].form == Form::Gear);
    gears.filter_map(|&index| Some((index, geared(&work.joints[index as usize], work, joints)?)))
}

impl Direct {
    #[inline(never)]
    pub(super) fn load(
        &mut self,
        clock: &Clock,
        prepared: &Prepared,
        work: &Work,
        constraints @ [joints, contacts, wheels]: [&[u32]; 3],
    ) {
        let Self { graph, system, movers, .. } = self;
        graph.places.resize(work.bodies.len(), NONE);
        graph.members.clear();
        graph.edges.clear();
        for joint in joints.iter().map(|&joint| &work.joints[joint as usize]) {
            graph.add(joint.body, joint.dynamic_partner(), false, || {
                Scaled::of(quick::spread(joint.reaction.force / 4))
            });
        }
        for (_, pair) in gears(work, joints) {
            let [ours, theirs] =
                pair.map(|joint| &work.joints[joint as usize]).map(|it| [Some(it.body), it.dynamic_partner()]);
            for (a, b) in ours.into_iter().flatten().flat_map(|a| theirs.map(|b| (a, b))).filter(|&(a, b)| Some(a) != b)
            {
                graph.add(a, b, false, Scaled::default);
            }
        }
        for constraint in contacts.iter().map(|&contact| &work.contact_constraints[contact as usize]) {
            let (a, b) = (&work.bodies[constraint.a as usize], constraint.dynamic_partner(work.bodies));
            let pressure = Scaled::of(work.contacts[constraint.contact as usize].impulses.pressure());
            graph.add(constraint.a, b, true, || {
                pressure * a.reduced_mass(&work.bodies[b.unwrap_or(constraint.a) as usize])
            });
        }
        for wheel in wheels.iter().map(|&wheel| &work.wheels[wheel as usize]) {
            let load =
                || Scaled::of(wheel.outcome.impulses[0] * wheel.share) * Scaled::of(work.bodies[wheel.a as usize].mass);
            graph.add(wheel.a, wheel.b, true, load);
        }
        graph.order(&mut system.ordering);

        let heaviest = graph.members.iter().map(|&body| work.bodies[body as usize].mass).fold(Fx::EPSILON, Fx::max);
        movers.clear();
        system.speeds.clear();
        for index in system.ordering.order.iter().map(|&member| graph.members[member as usize]) {
            let body = &work.bodies[index as usize];
            system
                .speeds
                .push(movers.push_mut(Mover::new(index, body, heaviest)).scaled(body.motion.velocity, body.spin));
        }
        system.geometric.resize(movers.len(), [0; 6]);
        let bodies = movers.iter().map(|mover| &work.bodies[mover.body as usize]);
        system.damping.clear();
        if bodies.clone().any(|body| body.damped) {
            system.damping.extend(bodies.map(|body| body.damping(clock)));
        }
        let bulk = self.bulk(clock, prepared, work, joints, heaviest);
        self.add_constraints(clock, prepared, work, constraints, &bulk);
        self.graph.members.iter().for_each(|&body| self.graph.places[body as usize] = NONE);
    }

    fn bulk(&self, clock: &Clock, prepared: &Prepared, work: &Work, joints: &[u32], heaviest: Fx) -> Bulk {
        let bodies = self.graph.members.iter().map(|&body| &work.bodies[body as usize]);
        let origin = bodies.clone().next().map_or(Vec3::ZERO, |body| body.centre.position);
        let reaches =
            bodies.clone().map(|body| (body.centre.position - origin).abs().max_element() + body.definition.reach);
        let levers = joints
            .iter()
            .map(|&joint| work.joints[joint as usize].def(work.bodies).frame_a.position.abs().max_element());
        let size = Scaled::of(reaches.fold(Fx::ZERO, Fx::max) + levers.fold(Fx::ZERO, Fx::max));
        let mut mass: Scaled =
            bodies.map(|body| Scaled::of(body.mass) * Scaled::of(Fx::ONE + quick::spread(body.push))).sum();
        for &joint in joints {
            let kinds = work.joints[joint as usize].form.rows().iter().filter(|kind| kind.bounded);
            for (bounds, kind) in prepared.of(joint).iter().zip(kinds) {
                if let Drive::Spring { stiffness, damping, .. } = bounds.drive {
                    let like = (stiffness * clock.substep + damping) * clock.substep;
                    mass = mass + if kind.group() == 0 { like } else { like / size.squared() };
                }
            }
        }
        Bulk { heaviest: Scaled::of(heaviest), mass: mass / Scaled::of(heaviest), size }
    }

    fn add_constraints(
        &mut self,
        clock: &Clock,
        prepared: &Prepared,
        work: &Work,
        [joints, contacts, wheels]: [&[u32]; 3],
        bulk: &Bulk,
    ) {
        let Self { graph, system, movers, .. } = self;
        graph.stiffness.clear();
        graph.stiffness.resize(movers.len(), Scaled::ONE);
        self.joints.clear();
        for &index in joints.iter().filter(|&&index| work.joints[index as usize].form != Form::Gear) {
            let source = &work.joints[index as usize];
            let (ranks, block) = graph.locate(&system.ordering, source.body, source.dynamic_partner());
            let joint = self.joints.push_mut(Joint::new(index, ranks, block, work));
            joint.measure(movers);
            for group in 0..2 {
                let kinds = source.form.rows().iter().filter(|kind| kind.group() == group);
                let rows = kinds.map(|kind| if kind.bounded { 3 } else { 1 }).sum();
                joint.scales[group] =
                    graph.scale(bulk.stiffness(group), ranks, joint.mobilities(clock, work, movers, group), rows);
            }
        }
        self.gears.clear();
        for (index, pair) in gears(work, joints) {
            let places =
                pair.map(|index| self.joints.iter().position(|joint| joint.index == index).unwrap_or_default());
            let gear = self.gears.push_mut(Gear::new(index, places, &self.joints, work));
            let [(one, [a, b], [p, q]), (other, [c, d], [r, s])] = gear.joints.map(|(place, factor)| {
                let (joint, square) = (&self.joints[place], Scaled::of(factor.abs().max(Fx::EPSILON)).squared());
                let mobilities = joint.mobilities(clock, work, movers, joint.free_group());
                (bulk.stiffness(joint.free_group()) / square, joint.ranks, mobilities.map(|mobility| mobility * square))
            });
            // A body that is on both sides counts up to twice.
            gear.scale = graph.scale(one.max(other), [a, b, c, d], [p, q, r, s], 2);
        }
        self.manifolds.clear();
        for &index in contacts {
            let source = &work.contact_constraints[index as usize];
            let (ranks, block) = graph.locate(&system.ordering, source.a, source.dynamic_partner(work.bodies));
            let mobilities = Manifold::mobilities(source, work, ranks, movers);
            let scale = graph.scale(bulk.stiffness(0), ranks, mobilities, Manifold::row_count(source));
            self.manifolds.push(Manifold::new(index, ranks, block, scale));
        }
        self.wheels.clear();
        for (index, source) in wheels.iter().map(|&index| (index, &work.wheels[index as usize])) {
            let (ranks, block) = graph.locate(&system.ordering, source.a, source.b);
            let scale = graph.scale(bulk.stiffness(0), ranks, Wheel::mobilities(source, ranks, movers), Wheel::ROWS);
            self.wheels.push(Wheel::new(index, source, ranks, block, scale));
        }
        let stiffest = graph.stiffness.iter().max().map_or(0, |stiffness| stiffness.magnitude());
        system.headroom = ((stiffest + 1) / 2).min(MOST_HEADROOM);
        system.rows.clear();
        system.bundles.clear();
        system.wide.clear();
        self.roles.clear();
        for joint in &mut self.joints {
            joint.add_rows(clock, prepared, work, movers, bulk, system, &mut self.roles);
        }
        self.manifolds.iter_mut().for_each(|manifold| manifold.add_rows(clock, work, movers, system));
        self.wheels.iter_mut().for_each(|wheel| wheel.add_rows(movers, system));
        self.gears.iter_mut().for_each(|gear| gear.add_row(clock, work, &self.joints, bulk.heaviest, system));
    }
}
