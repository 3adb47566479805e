//! A character controller: a capsule that finds its way by sweeps. [`Character::drive`] carries that out by ordinary edits,
//! and the step by itself.

mod around;
mod crush;
mod dynamic;
mod effort;
mod flight;
mod ground;
mod movers;
mod one_way;
mod planes;
mod push;
mod recover;
mod step;
mod stroll;
mod walker;

use alloc::vec::Vec;

pub use self::ground::Ground;
use self::walker::Walker;
use super::grip::release;
use crate::Hit;
use crate::constants::{CHARACTER_SKIN as SKIN, MAX_SPEED};
use crate::error::{Error, require};
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::{BodyKind, Character, GROUNDED, HELD, SQUEEZED, Value};
use crate::range::no_longer;
use crate::table::{Range, Typed};
use crate::world::{ObjectRef, World};

/// Metres. Sweeps are good to half of this, so a smaller correction would only be noise.
const GRAIN: Fx = Fx::from_ratio(2, 10_000);
/// Most surfaces that one move may meet. What is left of it after that is dropped.
const SLIDES: usize = 6;

/// What a character tries to do in one tick. The default is to stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Intent {
    velocity: Vec3,
    jump: Fx,
}

/// What came of an [`Intent`]. It holds for the state after the next step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stride {
    /// What it stands on.
    pub ground: Option<Ground>,
    /// Whether it jumped.
    pub jumped: bool,
    /// If it landed, how fast it met the ground, in m/s.
    pub landed: Option<Fx>,
    /// Degrees that the ground turned about the character's up. Add them to its facing.
    pub turn: Fx,
    /// What stopped or pushed it, in the order met, once for each object. The ground is not listed.
    pub bumps: Vec<Hit>,
    /// Whether it is inside something and has no room to get out.
    pub squeezed: bool,
}

impl Intent {
    /// To move at this velocity over the ground, in m/s. The part along the character's up is ignored.
    pub const fn walk(velocity: Vec3) -> Self {
        Self { velocity, jump: Fx::ZERO }
    }

    /// Also to leave the ground at this speed, if it stands. 0 is no jump.
    #[must_use]
    pub const fn jump(self, speed: Fx) -> Self {
        Self { jump: speed, ..self }
    }
}

impl Character {
    /// Whether this object is a character that stands on something.
    pub fn is_grounded(object: &ObjectRef<'_>) -> bool {
        object.data(GROUNDED) == Some(&Value::Bool(true))
    }

    /// Whether the last step found this character crushed. [`Self::drive`] tells that in its [`Stride`] instead.
    pub fn is_squeezed(object: &ObjectRef<'_>) -> bool {
        object.data(SQUEEZED) == Some(&Value::Bool(true))
    }

    /// Works out a kinematic capsule's move for this tick, and makes the edits with which the next step carries it out. Call it
    /// once before every step, after setting the velocities of platforms. It does nothing while a joint holds the capsule.
    ///
    /// # Errors
    ///
    /// The object is not a kinematic capsule, or a rule or the intent is out of range. The world is as it was.
    pub fn drive(&self, world: &mut World, id: ObjectId, intent: Intent) -> Result<Stride, Error> {
        self.check(intent)?;
        let object = world.object(id).ok_or(Error::NoSuchObject(id))?;
        if let Some(properties) = release(object.data(HELD)) {
            if object.definition().held.iter().any(|held| held.def.locks.is_none()) {
                return Ok(Stride::default());
            }
            // Its joint broke, or what held it has gone.
            properties.into_iter().try_for_each(|property| world.set(id, property))?;
        }
        let object = world.object(id).ok_or(Error::NoSuchObject(id))?;
        require(object.kind() == BodyKind::Kinematic, "kinematic", "must be true for a character")?;
        let walker = Walker::new(world, &world.settings(), self, object);
        let (edits, stride) =
            walker.ok_or(Error::Invalid { property: "shape", rule: "must be a capsule for a character" })?.act(intent);
        // Only the first edit can be refused, when `data` is full.
        edits.iter().try_for_each(|edit| world.apply(edit).map(drop))?;
        Ok(stride)
    }

    fn check(&self, intent: Intent) -> Result<(), Error> {
        Typed::check(self, "character", &Range::ANY)?;
        require((Fx::ZERO..=MAX_SPEED).contains(&intent.jump), "jump", "must be from 0 to 400 m/s")?;
        require(no_longer(intent.velocity, MAX_SPEED), "velocity", "must be at most 400 m/s")
    }
}
