//! Moves bodies through one tick, given their contacts and joints. It keeps buffers between ticks, and no state.
//!
//! [`contact`], [`joint`] and [`wheel`] describe each constraint once, as rows. [`iterate`] solves every island's rows in SIMD lanes
//! and measures how well it did, and [`direct`] takes the tick again for the islands where that was not well enough.

mod batches;
mod body;
mod clock;
mod contact;
mod direct;
mod glide;
mod iterate;
mod joint;
pub(crate) mod num;
mod rolling;
mod springs;
mod wheel;

pub(crate) use self::batches::IslandBatches;
pub(crate) use self::body::{Body, struck};
pub(crate) use self::clock::Clock;
use self::contact::kinematic_speeds;
pub(crate) use self::contact::{ContactConstraint, ContactJacobian};
use self::direct::Direct;
pub(crate) use self::glide::let_glide;
use self::iterate::{Iterated, Remembered};
use self::joint::Prepared;
pub(crate) use self::joint::{Drive, JointConstraint, Partner, apply_drag};
pub(crate) use self::num::simd::{Simd, tuned};
pub(crate) use self::springs::SlicedAudit;
use self::springs::SpringAudit;
pub(crate) use self::wheel::{Mounted, Surface, WheelConstraint, turn_wheel};
use crate::constants::{IMPACT_RATE, LANE_JOINT_RATE};
use crate::sets::Groups;
use crate::state::Contact;
use crate::threads::Threads;

/// Whole islands. The solve updates `bodies`, `contacts`, `joints` and `wheels` in place.
pub(crate) struct Work<'a> {
    pub bodies: &'a mut [Body],
    pub contacts: &'a mut [Contact],
    pub contact_constraints: &'a [ContactConstraint],
    pub jacobians: &'a [ContactJacobian],
    pub joints: &'a mut [JointConstraint],
    pub wheels: &'a mut [WheelConstraint],
}

#[derive(Clone, Default)]
struct Solver {
    prepared: Prepared,
    iterated: Iterated,
    direct: Direct,
    springs: SpringAudit,
    /// By island.
    joints: Groups,
    contacts: Groups,
    wheels: Groups,
}

impl Solver {
    fn solve(
        &mut self,
        clock: &Clock,
        (simd, threads): (Simd, Threads),
        remembered: &[Option<Remembered>],
        mut work: Work,
    ) {
        let Self { prepared, iterated, direct, springs, joints, contacts, wheels } = self;
        prepared.prepare(clock, work.bodies, work.joints);
        let islands = work.bodies.len();
        if prepared.any_needs_inertia() {
            joints.arrange(islands, work.joints.iter().map(|joint| work.bodies[joint.body as usize].island).zip(0..));
            for (_, joints) in joints.iter() {
                if !joint::bound_loads(prepared, &work, joints) {
                    direct.weigh_loads(clock, prepared, &work, joints);
                }
            }
        }
        springs.open(clock, prepared, &work);
        let is_brief = clock.rate == IMPACT_RATE || clock.rate > LANE_JOINT_RATE && !work.joints.is_empty();
        if !is_brief {
            iterated.solve(clock, (simd, threads), (prepared, remembered), &work);
        }
        let residuals = iterated.residuals();
        if is_brief || residuals.refuses_any() {
            let island = |body: u32| work.bodies[body as usize].island;
            let refused = |&(island, _): &(u32, u32)| is_brief || residuals.refuses(island);
            joints.arrange(islands, work.joints.iter().map(|joint| island(joint.body)).zip(0..).filter(refused));
            contacts.arrange(
                islands,
                work.contact_constraints.iter().map(|contact| island(contact.a)).zip(0..).filter(refused),
            );
            wheels.arrange(islands, work.wheels.iter().map(|wheel| island(wheel.a)).zip(0..).filter(refused));
            for island in 0..islands as u32 {
                let constraints = [joints.get(island), contacts.get(island), wheels.get(island)];
                if constraints.iter().any(|list| !list.is_empty()) {
                    let softness = if is_brief { None } else { residuals.excess(island) };
                    if !direct.solve(clock, prepared, &mut work, constraints, softness) {
                        residuals.settle_for(island);
                    }
                }
            }
        }
        if !is_brief {
            iterated.finish(clock, (simd, threads), prepared, &mut work);
        }
        springs.close(clock, prepared, &mut work);
        // A kinematic body has to stay at its start until here, for the islands that it moves.
        work.bodies.iter_mut().filter(|body| body.is_pending()).for_each(|body| body.fly(clock));
    }
}

/// Takes a body through a step with nothing to hold it.
pub(crate) fn fly(body: &mut Body, clock: &Clock) {
    body.fly(clock);
}
