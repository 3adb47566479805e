//! One character's tick. It reads the world as it stands, finds where the capsule should end, and only then edits.

use alloc::vec::Vec;

use super::around::Around;
use super::flight::Flight;
use super::ground::Ground;
use super::movers::velocity_at;
use super::planes::{Plane, Planes};
use super::push::Push;
use super::{Intent, SLIDES, Stride};
use crate::Hit;
use crate::constants::{MAX_POSITION, MAX_SPEED};
use crate::edit::Edit;
use crate::id::ObjectId;
use crate::island::{Action, Finish};
use crate::math::{Fx, Vec3, quick};
use crate::object::{Character, GROUNDED, PERSON, Property, Value};
use crate::range::{clamp_each, clamp_length, within};
use crate::settings::Settings;
use crate::shape::Geometry;
use crate::world::{ObjectRef, World};

/// Metres a second. A character that leaves its ground faster than this has been thrown, and is not held to it.
const LAUNCH_SPEED: Fx = Fx::from_int(3);
/// A cosine this far under the limit's still counts, so that a slope of exactly the limit is walkable.
const SLOPE_TOLERANCE: Fx = Fx::from_ratio(1, 10_000);
/// Metres. A smaller difference in position is rounding, and is not worth an edit.
pub(super) const ROUNDING: Fx = Fx::from_ratio(1, 1_000_000);

pub(super) struct Walker<'a> {
    pub world: &'a World,
    pub rules: &'a Character,
    pub own: ObjectRef<'a>,
    pub mass: Fx,
    /// Whether the solver carries out its move, and whether that runs into something that moves.
    pub is_dynamic: bool,
    pub met_body: bool,
    /// A dynamic body that pressed on it hard enough to crush it in the last step.
    pub crusher: Option<ObjectId>,
    pub radius: Fx,
    /// From the capsule's centre to that of either end.
    pub half_spine: Fx,
    pub up: Vec3,
    /// The cosine of the steepest walkable slope.
    least_upness: Fx,
    pub gravity: Vec3,
    /// Ticks a second.
    pub rate: i32,
    /// As far as it has got.
    pub position: Vec3,
    pub around: Around<'a>,
    pub pushes: Vec<Push>,
    pub stride: Stride,
}

/// Whether it is a character in the step that has no mass.
pub(super) fn is_massless(object: &ObjectRef<'_>) -> bool {
    object.definition().gait.as_ref().is_some_and(|gait| !gait.has_mass)
}

impl<'a> Walker<'a> {
    /// `None` unless it is a capsule.
    pub fn new(world: &'a World, settings: &Settings, rules: &'a Character, own: ObjectRef<'a>) -> Option<Self> {
        let Geometry::Capsule { radius, height } = own.shape().geometry() else { return None };
        let gait = own.definition().gait.as_deref();
        let mut walker = Self {
            world,
            rules,
            own,
            mass: if is_massless(&own) { PERSON } else { own.mass() },
            is_dynamic: gait.is_some_and(|gait| gait.has_mass),
            met_body: false,
            crusher: None,
            radius,
            half_spine: height / 2 - radius,
            up: own.rotation().rotate(Vec3::Y),
            // A rotation holds the cosine of half its angle, and is quicker to find.
            least_upness: quick::rotation(Vec3::X * rules.max_slope.to_radians() * 2).w - SLOPE_TOLERANCE,
            gravity: settings.gravity * gait.map_or(own.definition().gravity_scale, |gait| gait.gravity_scale),
            rate: settings.tick_rate as i32,
            position: own.position(),
            around: Around::default(),
            pushes: Vec::new(),
            stride: Stride::default(),
        };
        walker.look_around();
        Some(walker)
    }

    /// For [`Character::drive`].
    pub fn act(mut self, intent: Intent) -> (Vec<Edit>, Stride) {
        let velocity = self.find_way(intent);
        (self.edits(velocity), self.stride)
    }

    /// For the step. It also tells whether the answer depends on more than what is [around](Around).
    pub fn plan(mut self, intent: Intent, pull: Option<Vec3>) -> (Action, Stride, bool) {
        let action = if self.is_dynamic {
            self.plan_with_mass(intent, pull)
        } else {
            let velocity = self.find_way(intent);
            let start = self.start(velocity).unwrap_or(self.own.position());
            let finish = Finish::Exactly(clamp_each(start + velocity / self.rate, MAX_POSITION), velocity);
            Action { start, velocity, finish, ..Action::default() }
        };
        let Stride { ground, squeezed, jumped, .. } = self.stride;
        let action = Action { forces: self.forces().collect(), grounded: ground.is_some(), squeezed, jumped, ..action };
        (action, self.stride, self.around.looked_further.get())
    }

    /// Goes to where a kinematic capsule should end, and gives its velocity.
    fn find_way(&mut self, intent: Intent) -> Vec3 {
        let (wanted, before) = (self.level(intent.velocity), self.own.velocity());
        let lead = self.recover();
        let velocity = match self.footing(before) {
            Some(ground) => {
                let carry = self.carry(&ground);
                let old = self.level(before - carry);
                let own = old + clamp_length(wanted - old, self.rules.acceleration / self.rate);
                self.stride.jumped = intent.jump > Fx::ZERO;
                if self.stride.jumped {
                    let rise = self.along(own, ground.normal).dot(self.up).max(Fx::ZERO) + intent.jump;
                    // Velocities in flight are those of the middle of each tick, so positions lie on the parabola.
                    self.take_flight(carry + own + self.up * rise + self.gravity / (2 * self.rate), wanted)
                } else {
                    self.weigh_on(&ground, carry, before);
                    self.cross_ground(ground, own, Fx::ONE, wanted)
                }
            }
            None => self.take_flight(self.steer_in_air(before, wanted) + self.gravity / self.rate, wanted),
        };
        clamp_length(self.give_way(velocity + lead, wanted), MAX_SPEED)
    }

    /// The ground that it stood on, if that is still there and it has not been thrown off.
    fn footing(&mut self, velocity: Vec3) -> Option<Ground> {
        if !Character::is_grounded(&self.own) {
            return None;
        }
        let behind = (-velocity.dot(self.up)).max(Fx::ZERO) / self.rate;
        let (drop, ground) = self.ground_below(self.snap_reach() + behind)?;
        let leaving = velocity - self.carry(&ground);
        (leaving.dot(ground.normal).min(leaving.dot(self.up)) <= LAUNCH_SPEED).then(|| {
            self.sink(drop);
            ground
        })
    }

    /// Flies, and walks for what is left of the tick if it lands. Gives its velocity.
    pub fn take_flight(&mut self, velocity: Vec3, wanted: Vec3) -> Vec3 {
        match self.fly(clamp_length(velocity, MAX_SPEED)) {
            Flight::Aloft(velocity) => velocity,
            Flight::Landed { ground, velocity, share } => {
                let relative = velocity - self.carry(&ground);
                self.stride.landed = Some((-relative.dot(ground.normal)).max(Fx::ZERO));
                self.cross_ground(ground, self.level(relative), share, wanted)
            }
        }
    }

    /// Walks at `own` over the ground for a share of the tick, and then goes where the ground goes. Gives its velocity.
    pub fn cross_ground(&mut self, mut ground: Ground, own: Vec3, share: Fx, wanted: Vec3) -> Vec3 {
        let own = self.stroll(&mut ground, own, share, wanted);
        self.stride.ground = self.keep_to_ground(&ground, own);
        let ground = self.stride.ground.unwrap_or(ground);
        self.along(own, ground.normal) + self.ride(&ground, share)
    }

    /// The step moves a kinematic object at its velocity, which is also all that the next tick knows of its motion. So
    /// whatever else moved it (a step, a snap, a wall met halfway) becomes a change of where it starts from.
    fn start(&self, velocity: Vec3) -> Option<Vec3> {
        let start = clamp_each(self.position - velocity / self.rate, MAX_POSITION);
        (!within(start - self.own.position(), ROUNDING)).then_some(start)
    }

    fn edits(&self, velocity: Vec3) -> Vec<Edit> {
        let (own, grounded) = (self.own, Value::Bool(self.stride.ground.is_some()));
        let changes = [
            (own.data(GROUNDED) != Some(&grounded)).then(|| Property::Data(GROUNDED.into(), Some(grounded))),
            self.start(velocity).map(Property::Position),
            (velocity != own.velocity()).then_some(Property::Velocity(velocity)),
        ];
        let forces = self.forces().map(|(id, force, point)| Edit::Force(id, force, point));
        changes.into_iter().flatten().map(|property| Edit::Set(own.id(), property)).chain(forces).collect()
    }

    /// `vector` without its part along up.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// A level vector, raised or lowered to lie in a walkable plane.
    pub fn along(&self, level: Vec3, normal: Vec3) -> Vec3 {
        level - self.up * (level.dot(normal) / normal.dot(self.up))
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_upness
    }

    /// Whether layers and joints let the two collide.
    pub fn is_solid(&self, other: ObjectRef<'_>) -> bool {
        let (own, theirs) = (self.own.definition(), other.definition());
        let tied = theirs.shuns(self.own.id()) || own.shuns(other.id());
        other.id() != self.own.id() && own.layers & theirs.mask != 0 && theirs.layers & own.mask != 0 && !tied
    }

    /// Moves until something that it may not `pass` is in the way. Gives that, and the share of `travel` left.
    pub fn advance(&mut self, travel: Vec3, pass: &[ObjectId]) -> Option<(Hit, Fx)> {
        let length = travel.length();
        let hit = (length > Fx::ZERO).then(|| self.sweep(self.position, travel, |id| !pass.contains(&id))).flatten();
        let done = hit.map_or(Fx::ONE, |hit| (hit.distance / length).min(Fx::ONE));
        self.position += travel * done;
        hit.map(|hit| (hit, Fx::ONE - done))
    }

    /// Is moved by something else, along whatever is in the way. Gives how far it went.
    pub fn slide(&mut self, mut travel: Vec3, pass: &[ObjectId]) -> Vec3 {
        let (start, drive, mut planes) = (self.position, travel * self.rate, Planes::default());
        for _ in 0..SLIDES {
            let Some((hit, left)) = self.advance(planes.deflect(travel), pass) else { break };
            travel *= left;
            self.bump(&hit, hit.normal, drive);
            planes.add(Plane { normal: hit.normal, speed: Fx::ZERO });
        }
        self.position - start
    }

    /// The velocity of the point that was hit.
    pub fn velocity_of(&self, hit: &Hit) -> Vec3 {
        self.world.object(hit.object).map_or(Vec3::ZERO, |object| velocity_at(&object, hit.point))
    }
}
