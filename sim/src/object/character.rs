//! The rules that a character moves by.

use super::{Object, Value};
use crate::constants::MAX_GRAVITY;
use crate::math::Fx;
use crate::shape::Shape;
use crate::table::{Range, record};

/// The keys in `data` that say whether a character stands, and whether it is being crushed.
pub(crate) const GROUNDED: &str = "character.grounded";
pub(crate) const SQUEEZED: &str = "character.squeezed";
/// The key that marks a driven capsule while a joint makes it dynamic. It holds the capsule's own `locked_rotation`, as 0 or 1.
pub(crate) const HELD: &str = "character.held";
/// Kilograms.
pub(crate) const PERSON: Fx = Fx::from_int(70);

const SLOPE: Range = Range::between(Fx::ZERO, Fx::from_int(80), "must be from 0 to 80 degrees");
const HEIGHT: Range = Range::between(Fx::ZERO, Fx::from_int(100), "must be from 0 to 100 m");
const ACCELERATION: Range = Range::between(Fx::ZERO, MAX_GRAVITY, "must be from 0 to 10,000 m/s²");
const STRENGTH: Range = Range { least: Some(Fx::ZERO), rule: "must not be negative", ..Range::ANY };

record! {
    /// The rules that a character moves by. As an object's [`character`](field@Object::character), they have the step drive it by
    /// its [`Controls`](crate::Controls). A game can instead [drive](Self::drive) a kinematic capsule by them itself.
    ///
    /// ```
    /// use lockjoint_sim::{Character, Controls, Object, Property, Shape, World, fx, vec3};
    ///
    /// let mut world = World::new();
    /// world.spawn(Object::new(Shape::cuboid(vec3!(40, 1, 40))).at(vec3!(0, -0.5, 0)))?;
    /// world.spawn(Object::new(Shape::cuboid(vec3!(1, 3, 40))).at(vec3!(3.5, 1.5, 0)))?;
    /// let hero = Character::capsule(fx!(0.3), fx!(1.8)).character(Character::new());
    /// let hero = world.spawn(hero.at(vec3!(0, 0.9, 0)))?;
    ///
    /// world.set(hero, Property::Controls(Controls::default().walk(vec3!(4, 0, 0))))?;
    /// (0..60).for_each(|_| world.step());
    /// // It stands against the wall.
    /// assert!((world.object(hero).unwrap().position().x - fx!(2.7)).abs() < fx!(0.005));
    /// # Ok::<(), lockjoint_sim::Error>(())
    /// ```
    #[derive(Copy)]
    pub struct Character as Rule {
        /// The steepest ground that it stands on.
        MaxSlope max_slope: Fx = Character::new().max_slope, "degrees", SLOPE;
        /// The highest step that it walks up.
        StepHeight step_height: Fx = Character::new().step_height, "m", HEIGHT;
        /// The deepest step that it walks down without falling.
        SnapDistance snap_distance: Fx = Character::new().snap_distance, "m", HEIGHT;
        /// How quickly it starts, stops and turns on the ground.
        Acceleration acceleration: Fx = Character::new().acceleration, "m/s²", ACCELERATION;
        /// How quickly it steers in the air.
        AirAcceleration air_acceleration: Fx = Character::new().air_acceleration, "m/s²", ACCELERATION;
        /// The most force that it pushes or pulls with.
        Strength strength: Fx = Character::new().strength, "N", STRENGTH;
    }
}

/// What a step needs to know of an object that it drives as a character.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gait {
    pub rules: Character,
    /// Without a mass it goes where its sweeps take it, and the solver sees a body too heavy to move and free of gravity.
    pub has_mass: bool,
    pub gravity_scale: Fx,
}

/// A record's own setters are not `const`.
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
        /// The most force that it pushes or pulls with. 600 by default.
        strength(newtons);
    }

    /// A kinematic capsule of 70 kg, with its origin in the middle. Give it a [`character`](Object::character), or
    /// [drive](Self::drive) it.
    pub fn capsule(radius: Fx, height: Fx) -> Object {
        Object::new(Shape::capsule(radius, height)).kinematic().mass(PERSON).data(GROUNDED, Value::Bool(false))
    }
}
