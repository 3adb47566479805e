//! Moves bodies through one tick, given their contacts and joints. It keeps buffers between ticks, and no state.
//!
//! [`contact`] and [`joint`] describe each constraint once, as rows. [`iterate`] solves every island's rows in SIMD lanes
//! and measures how well it did, and [`direct`] takes the tick again for the islands where that was not well enough.

mod batches;
mod body;
mod contact;
mod direct;
mod iterate;
mod joint;
pub(crate) mod num;
mod rolling;
mod springs;

pub(crate) use self::batches::IslandBatches;
pub(crate) use self::body::{Body, Clock, struck};
use self::contact::kinematic_speeds;
pub(crate) use self::contact::{ContactConstraint, ContactJacobian};
use self::direct::Direct;
use self::iterate::Iterated;
use self::joint::Prepared;
pub(crate) use self::joint::{Drive, JointConstraint, Partner, apply_drag};
pub(crate) use self::num::simd::Simd;
pub(crate) use self::rolling::resist_rolling;
use self::springs::SpringAudit;
use crate::sets::Groups;
use crate::state::Contact;

/// Whole islands. The solve updates `bodies`, `contacts` and `joints` in place.
pub(crate) struct Work<'a> {
    pub bodies: &'a mut [Body],
    pub contacts: &'a mut [Contact],
    pub contact_constraints: &'a [ContactConstraint],
    pub jacobians: &'a [ContactJacobian],
    pub joints: &'a mut [JointConstraint],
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
}

impl Solver {
    fn solve(&mut self, clock: &Clock, simd: Simd, mut work: Work) {
        let Self { prepared, iterated, direct, springs, joints, contacts } = self;
        prepared.prepare(clock, work.bodies, work.joints);
        let islands = work.bodies.len();
        if prepared.any_needs_inertia() {
            joints.arrange(islands, work.joints.iter().map(|joint| work.bodies[joint.body as usize].island).zip(0..));
            for (_, joints) in joints.iter() {
                if joints.iter().any(|&joint| prepared.of(joint).iter().any(joint::Bounds::needs_inertia)) {
                    direct.weigh_loads(clock, prepared, &work, joints);
                }
            }
        }
        springs.open(clock, prepared, &work);
        iterated.solve(clock, simd, prepared, &work);
        let residuals = iterated.residuals();
        if residuals.refuses_any() {
            let (island, refused) =
                (|body: u32| work.bodies[body as usize].island, |&(island, _): &(u32, u32)| residuals.refuses(island));
            joints.arrange(islands, work.joints.iter().map(|joint| island(joint.body)).zip(0..).filter(refused));
            contacts.arrange(
                islands,
                work.contact_constraints.iter().map(|contact| island(contact.a)).zip(0..).filter(refused),
            );
            for island in 0..islands as u32 {
                let constraints = [joints.get(island), contacts.get(island)];
                if residuals.refuses(island)
                    && !direct.solve(clock, prepared, &mut work, constraints, residuals.excess(island))
                {
                    residuals.settle_for(island);
                }
            }
        }
        iterated.finish(clock, simd, prepared, &mut work);
        springs.close(clock, prepared, &mut work);
        // A kinematic body has to stay at its start until here, for the islands that it moves.
        work.bodies.iter_mut().filter(|body| body.is_pending()).for_each(|body| body.fly(clock));
    }
}
