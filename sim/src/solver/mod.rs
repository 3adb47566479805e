//! Moves bodies through one tick, given their contacts and joints. It keeps buffers between ticks, and no state.

mod body;
mod contacts;
mod fine;
mod joints;
mod lanes;
mod lots;
mod pace;
mod quick;
mod rolling;
mod scaled;
mod simd;

pub(crate) use self::body::{Body, Clock, struck};
use self::contacts::{Contacts, Pass};
pub(crate) use self::contacts::{Coupling, Findings, Meeting, Pair, Patch, Place, Side};
use self::joints::Joints;
pub(crate) use self::joints::{Partner, Tie};
pub(crate) use self::lots::Lots;
use self::pace::Paces;
pub(crate) use self::rolling::resist_rolling;
pub(crate) use self::simd::Simd;
use crate::state::Contact;

/// Whole islands. The solve updates `bodies`, `contacts` and `ties` in place.
pub(crate) struct Work<'a> {
    pub bodies: &'a mut [Body],
    pub contacts: &'a mut [Contact],
    pub couplings: &'a [Coupling],
    pub patches: &'a [Patch],
    pub ties: &'a mut [Tie],
}

#[derive(Clone, Default)]
struct Solver {
    contacts: Contacts,
    joints: Joints,
    paces: Paces,
}

impl Solver {
    fn solve(&mut self, clock: &Clock, simd: Simd, mut work: Work) {
        let used = self.paces.assign(clock, &mut work);
        // A kinematic body is at pace 0 and has to stay at its start for the islands that it moves.
        for pace in (0..u8::BITS as u8).rev().filter(|pace| used >> pace & 1 == 1) {
            self.solve_at(&clock.at_pace(pace), simd, &mut work);
        }
    }

    /// Takes the islands that go at the clock's pace through the tick.
    fn solve_at(&mut self, clock: &Clock, simd: Simd, work: &mut Work) {
        let Self { contacts, joints, .. } = self;
        joints.group(clock, work.bodies, work.ties);
        contacts.prepare(clock, work, |body| joints.holds(body), simd);
        joints.begin(clock, simd, work.bodies, work.ties, contacts);
        for substep in 0..clock.substeps {
            contacts.run(simd, Pass::Warm);
            joints.pull(clock, work.bodies, work.ties, contacts, substep == 0);
            contacts.run(simd, Pass::PushApart);
            joints.advance(clock, work.bodies, work.ties, contacts);
            contacts.run(simd, Pass::Relax);
        }
        contacts.run(simd, Pass::Bounce);
        joints.finish(clock, work.bodies, work.ties, contacts);
        for (index, body) in (0..).zip(work.bodies.iter_mut()) {
            if body.pace == clock.pace && !joints.holds(index) {
                contacts.finish_body(clock, index, body);
            }
        }
        contacts.finish(clock, work.couplings, work.contacts);
    }
}
