//! Has contacts look as far ahead as a motor can move a body in this tick.
//!
//! The search for contacts goes by the speeds that bodies begin the tick with. A motor can reach its own speed within a
//! substep, so a flipper that starts from rest would pass through the ball in front of it.

use super::gather::place_of;
use super::step::Tick;
use crate::broadphase::Index;
use crate::constants::{MAX_LEVER, SLOP};
use crate::island::Roster;
use crate::joint::{Aim, JointDef, JointKind, Measure, total_angle};
use crate::math::{Fx, Pose, Vec3, quick};
use crate::solver::{Body, Clock, Drive};

/// How many joints away a body still counts as carried by a motor, as a foot is by a hip.
const CARRIED_JOINTS: usize = 6;

/// How much further than its present speed a motor may take its body in a tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surge {
    body: u32,
    /// Radians about `pivot`, or with none, metres.
    way: Fx,
    pivot: Option<Vec3>,
}

impl Tick {
    #[inline(never)]
    pub fn expect_motors(&mut self, index: &mut Index, clock: &Clock) {
        let Self { bodies, slots, surges, .. } = self;
        let roster = Roster { bodies, slots };
        surges.clear();
        for (at, body) in (0..).zip(roster.bodies).filter(|(_, body)| body.motored && body.dynamic) {
            for def in body.definition.held.iter().map(|held| &held.def).filter(|def| def.aim.is_some()) {
                let partner = def.to.and_then(|id| match roster.body_of(id, at).map(|at| &bodies[at as usize]) {
                    Some(other) => Some((&other.motion.pose, Some(other))),
                    None => Some((index.slots[index.slot_of(id)? as usize].pose(), None)),
                });
                surges.extend(Surge::of(def, (at, body), partner, clock));
            }
        }
        if surges.is_empty() {
            return;
        }
        for (at, (body, &(_, slot))) in (0..).zip(bodies.iter().zip(&*slots)).filter(|(_, (body, _))| body.can_meet) {
            let motored = carriers(roster, at).filter(|&carrier| bodies[carrier as usize].motored);
            let reach: Fx = motored.map(|carrier| reach_of(surges, carrier, body)).sum();
            if reach > SLOP {
                index.set_place(slot, place_of(body, &index.slots[slot as usize].place, clock, reach.min(MAX_LEVER)));
            }
        }
    }
}

/// A dynamic body, the one that its first joint ties it to, and so on.
fn carriers(roster: Roster, first: u32) -> impl Iterator<Item = u32> {
    let next = move |&at: &u32| roster.body_of(roster.bodies[at as usize].definition.held.first()?.def.to?, at);
    let chain = core::iter::successors(Some(first), next);
    chain.take_while(move |&at| roster.bodies[at as usize].dynamic).take(CARRIED_JOINTS)
}

/// How far the surges of a `carrier`'s motors may move any point of `body`.
fn reach_of(surges: &[Surge], carrier: u32, body: &Body) -> Fx {
    let own = surges[surges.partition_point(|surge| surge.body < carrier)..].iter();
    let radius = |pivot: Vec3| (body.centre.position - pivot).length() + body.definition.sweep;
    own.take_while(|surge| surge.body == carrier).map(|surge| surge.way * surge.pivot.map_or(Fx::ONE, radius)).sum()
}

impl Surge {
    /// A spring gathers speed gradually, and is not looked at.
    fn of(
        def: &JointDef,
        (at, body): (u32, &Body),
        partner: Option<(&Pose, Option<&Body>)>,
        clock: &Clock,
    ) -> Option<Self> {
        let turns = !def.kind.is_linear();
        let aim = def.aim.filter(|_| def.spring.is_none())?;
        let (far, other) = partner.unwrap_or((&Pose::IDENTITY, None));
        let measure = || Measure::new(def, &body.motion.pose, far);
        let approach = |way: Fx| Drive::approaching(way, None, None).wanted_speed();
        let wanted = match aim {
            Aim::Speed(speed) => speed,
            Aim::Target(target) => approach(target - total_angle(measure().position, def.turns)),
            Aim::Spin(spin) => spin.length(),
            Aim::Rotation(_) => def.route(body.motion.pose.rotation, far.rotation)?.map(approach).length(),
        };
        let motion = |body: &Body| if turns { quick::outward(&body.axes, body.spin) } else { body.motion.velocity };
        let axis = match def.kind {
            JointKind::Rope => measure().gap.normalize().filter(|_| wanted < Fx::ZERO)?,
            _ => body.motion.pose.rotation.rotate(def.frame_a.rotation.rotate(Vec3::X)),
        };
        let relative = motion(body) - other.map_or(Vec3::ZERO, motion);
        let speed = if def.kind == JointKind::Ball { relative.length() } else { axis.dot(relative) };
        // The search already covers the present speed, and for turning, that speed the other way.
        let mut gain = if turns || wanted * speed >= Fx::ZERO { wanted.abs() - speed.abs() } else { wanted.abs() };
        if let Some(force) = def.force {
            let per_mass = if turns { body.definition.inertia.inverse_gyration.max_element() } else { Fx::ONE };
            gain = gain.min(force * clock.tick_seconds / body.mass * per_mass * per_mass);
        }
        let way = (gain * clock.tick_seconds).min(if turns { Fx::ONE } else { Fx::MAX });
        (way > SLOP / 4).then(|| Self {
            body: at,
            way,
            pivot: turns.then(|| body.motion.pose.transform(def.frame_a.position)),
        })
    }
}
