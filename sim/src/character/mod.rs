//! A character controller: a kinematic capsule that is moved by sweeps, and changes the world only by ordinary edits.

mod around;
mod flight;
mod ground;
mod movers;
mod planes;
mod push;
mod recover;
mod stroll;
mod walker;

use alloc::vec::Vec;

pub use self::ground::Ground;
use self::walker::Walker;
use crate::Hit;
use crate::constants::{MAX_GRAVITY, MAX_SPEED};
use crate::error::{Error, require};
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::{BodyKind, Object, Value};
use crate::range::no_longer;
use crate::shape::{Geometry, Shape};
use crate::world::{ObjectRef, World};

/// The key in `data` that says whether a character stands, and so also marks an object as one.
const GROUNDED: &str = "character.grounded";
/// Metres that a character keeps from everything. It is under the 5 mm within which bodies count as touching.
const SKIN: Fx = Fx::from_ratio(4, 1000);
/// Metres. Sweeps are good to half of this, so a smaller correction would only be noise.
const GRAIN: Fx = Fx::from_ratio(2, 10_000);
/// Most surfaces that one move may meet. What is left of it after that is dropped.
const SLIDES: usize = 6;

/// The rules that a character moves by. It holds no state, so one can serve any number of characters.
///
/// ```
/// use lockjoint_sim::{Character, Intent, Object, Shape, World, fx, vec3};
///
/// let mut world = World::new();
/// world.spawn(Object::new(Shape::cuboid(vec3!(40, 1, 40))).at(vec3!(0, -0.5, 0)))?;
/// world.spawn(Object::new(Shape::cuboid(vec3!(1, 3, 40))).at(vec3!(3.5, 1.5, 0)))?;
/// let hero = world.spawn(Character::capsule(fx!(0.3), fx!(1.8)).at(vec3!(0, 0.9, 0)))?;
///
/// for _ in 0..60 {
///     Character::new().drive(&mut world, hero, Intent::walk(vec3!(4, 0, 0)))?;
///     world.step();
/// }
/// // It stands against the wall.
/// assert!((world.object(hero).unwrap().position().x - fx!(2.7)).abs() < fx!(0.005));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    max_slope: Fx,
    step_height: Fx,
    snap_distance: Fx,
    acceleration: Fx,
    air_acceleration: Fx,
    strength: Fx,
}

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

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($unit:ident);)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub const fn $name(self, $unit: Fx) -> Self {
            Self { $name: $unit, ..self }
        }
    )*};
}

impl Character {
    /// The default rules, which suit a person.
    pub const fn new() -> Self {
        Self {
            max_slope: Fx::from_int(45),
            step_height: Fx::from_ratio(3, 10),
            snap_distance: Fx::from_ratio(3, 10),
            acceleration: Fx::from_int(60),
            air_acceleration: Fx::from_int(10),
            strength: Fx::from_int(600),
        }
    }

    setters! {
        /// The steepest ground that it stands on, up to 80. 45 by default.
        max_slope(degrees);
        /// The highest step that it walks up. 0.3 by default.
        step_height(metres);
        /// The deepest step that it walks down without falling. 0.3 by default.
        snap_distance(metres);
        /// How quickly it starts, stops and turns on the ground. 60 by default.
        acceleration(metres_per_second_squared);
        /// How quickly it steers in the air. 10 by default.
        air_acceleration(metres_per_second_squared);
        /// The most force that it pushes bodies with. 600 by default.
        strength(newtons);
    }

    /// An object to spawn and then [drive](Self::drive): a kinematic capsule of 70 kg, with its origin in the middle.
    pub fn capsule(radius: Fx, height: Fx) -> Object {
        Object::new(Shape::capsule(radius, height)).kinematic().mass(Fx::from_int(70)).data(GROUNDED, false)
    }

    /// Whether this object is a character that stands on something.
    pub fn is_grounded(object: &ObjectRef<'_>) -> bool {
        object.data(GROUNDED) == Some(&Value::Bool(true))
    }

    /// Works out the object's move for this tick, and makes the edits with which the next step carries it out. Call it
    /// once before every step, after setting the velocities of platforms.
    ///
    /// # Errors
    ///
    /// The object is not a kinematic capsule, or a rule or the intent is out of range. The world is as it was.
    pub fn drive(&self, world: &mut World, id: ObjectId, intent: Intent) -> Result<Stride, Error> {
        self.check(intent)?;
        let object = world.object(id).ok_or(Error::NoSuchObject(id))?;
        require(object.kind() == BodyKind::Kinematic, "kinematic", "must be true for a character")?;
        let Geometry::Capsule { radius, height } = object.shape().geometry() else {
            return Err(Error::Invalid { property: "shape", rule: "must be a capsule for a character" });
        };
        let (edits, stride) = Walker::new(world, self, object, radius, height).act(intent);
        // Only the first edit can be refused, when `data` is full.
        edits.iter().try_for_each(|edit| world.apply(edit).map(drop))?;
        Ok(stride)
    }

    fn check(&self, intent: Intent) -> Result<(), Error> {
        let up_to = |value: Fx, most: Fx, name, rule| require((Fx::ZERO..=most).contains(&value), name, rule);
        up_to(self.max_slope, Fx::from_int(80), "max_slope", "must be from 0 to 80 degrees")?;
        for (value, name) in [(self.step_height, "step_height"), (self.snap_distance, "snap_distance")] {
            up_to(value, Fx::from_int(100), name, "must be from 0 to 100 m")?;
        }
        for (value, name) in [(self.acceleration, "acceleration"), (self.air_acceleration, "air_acceleration")] {
            up_to(value, MAX_GRAVITY, name, "must be from 0 to 10,000 m/s²")?;
        }
        up_to(self.strength, Fx::MAX, "strength", "must not be negative")?;
        up_to(intent.jump, MAX_SPEED, "jump", "must be from 0 to 400 m/s")?;
        require(no_longer(intent.velocity, MAX_SPEED), "velocity", "must be at most 400 m/s")
    }
}

impl Default for Character {
    fn default() -> Self {
        Self::new()
    }
}
