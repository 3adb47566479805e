//! Which objects a query may find.

use core::fmt;

use super::{ObjectRef, World};
use crate::broadphase::Slot;
use crate::id::ObjectId;

/// Which objects a query may find. By default, all but sensors. One with `collide` off is never found.
///
/// ```
/// use lockjoint_sim::{BodyKind, Filter, Fx, Object, ObjectRef, Shape, Vec3, World, fx, vec3};
///
/// let mut world = World::new();
/// let ball = Object::new(Shape::sphere(fx!(1)));
/// let player = world.spawn(ball.clone().dynamic())?;
/// let barrel = world.spawn(ball.clone().at(vec3!(5, 0, 0)).dynamic())?;
/// let rock = world.spawn(ball.at(vec3!(10, 0, 0)))?;
/// let first = |filter| world.cast_ray(Vec3::ZERO, Vec3::X, Fx::MAX, filter).map(|hit| hit.object);
///
/// assert_eq!(first(Filter::new().except(player)), Some(barrel));
/// let fixed = |object: ObjectRef| object.kind() == BodyKind::Static;
/// assert_eq!(first(Filter::new().only(&fixed)), Some(rock));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Filter<'a> {
    mask: u32,
    sensors: bool,
    except: Option<ObjectId>,
    test: Option<&'a dyn Fn(ObjectRef<'_>) -> bool>,
}

impl<'a> Filter<'a> {
    /// Every object but sensors.
    pub const fn new() -> Self {
        Self { mask: u32::MAX, sensors: false, except: None, test: None }
    }

    /// Only objects on one of these layers. Their own masks play no part.
    pub const fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets whether sensors are found too.
    pub const fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    /// Leaves out one object, usually the one that asks. A second call replaces the first; for more, use [`Self::only`].
    pub const fn except(self, id: ObjectId) -> Self {
        Self { except: Some(id), ..self }
    }

    /// Only objects that pass this test. A second call replaces the first.
    ///
    /// Which objects it is asked about, and in what order, can differ between machines. Its answer must follow from the
    /// object, and the game must learn nothing from its being called.
    pub const fn only(self, test: &'a dyn Fn(ObjectRef<'_>) -> bool) -> Self {
        Self { test: Some(test), ..self }
    }

    #[inline]
    pub(super) fn admits(&self, world: &World, slot: &Slot) -> bool {
        slot.definition.layers & self.mask != 0
            && (self.sensors || !slot.definition.sensor)
            && self.except != Some(slot.id)
            && self.test.is_none_or(|test| world.object(slot.id).is_some_and(test))
    }
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mask, sensors, except, .. } = self;
        f.debug_struct("Filter")
            .field("mask", mask)
            .field("sensors", sensors)
            .field("except", except)
            .finish_non_exhaustive()
    }
}
