//! Saying which entity kept a level from being baked.

use std::fmt::Display;

use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::Fx;

use crate::convert::ToFixed;

pub(super) fn blame(world: &World, entity: Entity, why: impl Display) -> String {
    match world.get::<Name>(entity) {
        Some(name) => format!("entity {entity} ({:?}): {why}", name.as_str()),
        None => format!("entity {entity}: {why}"),
    }
}

/// Converting would turn NaN into 0.
pub(super) fn number(value: f32, what: &str) -> Result<Fx, String> {
    if value.is_nan() { Err(format!("its {what} is not a number")) } else { Ok(value.to_fixed()) }
}

pub(super) fn vector(value: Vec3, what: &str) -> Result<sim::Vec3, String> {
    Ok(sim::Vec3::new(number(value.x, what)?, number(value.y, what)?, number(value.z, what)?))
}

/// Rounded to a ten-thousandth, so that the `f32` nearest to π is 180° and no more.
pub(super) fn degrees(radians: f32, what: &str) -> Result<Fx, String> {
    number(radians, what).map(|_| Fx::from_f64((f64::from(radians).to_degrees() * 1e4).round() / 1e4))
}
