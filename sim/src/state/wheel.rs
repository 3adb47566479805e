//! What one step leaves for the next of a vehicle's wheel.

use serde::{Deserialize, Serialize};

use super::carry::words;
use crate::hash::hash_words;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WheelState {
    pub vehicle: ObjectId,
    /// Its place among the vehicle's wheels.
    pub index: u8,
    /// What it stood on, or was about to, and the normal there in the world.
    pub ground: Option<ObjectId>,
    pub normal: Vec3,
    /// A lighter body that it pushed along the ground, or was about to.
    pub chock: Option<ObjectId>,
    /// Metres from fully extended.
    pub compression: Fx,
    /// Along the normal, the way that it rolls, and across that: the ground's force on it, over the vehicle's mass.
    pub forces: [Fx; 3],
    /// Radians within half a turn, radians a second, and the metres a second at which its tread slides. They move no body.
    pub angle: Fx,
    pub spin: Fx,
    pub slip: Fx,
}

impl WheelState {
    /// Fully extended, and still.
    pub fn new(vehicle: ObjectId, index: u8) -> Self {
        let [compression, angle, spin, slip] = [Fx::ZERO; 4];
        Self {
            vehicle,
            index,
            ground: None,
            normal: Vec3::ZERO,
            chock: None,
            compression,
            forces: [Fx::ZERO; 3],
            angle,
            spin,
            slip,
        }
    }

    #[inline]
    pub fn key(&self) -> (ObjectId, u8) {
        (self.vehicle, self.index)
    }

    /// The objects that it may have pressed on.
    #[inline]
    pub fn touched(&self) -> impl Iterator<Item = ObjectId> + use<> {
        self.ground.into_iter().chain(self.chock)
    }

    /// Those of one vehicle, from a list that is in order.
    pub fn of(all: &[Self], vehicle: ObjectId) -> &[Self] {
        let own = &all[all.partition_point(|wheel| wheel.vehicle < vehicle)..];
        &own[..own.partition_point(|wheel| wheel.vehicle == vehicle)]
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let Self { vehicle, index, ground, normal, chock, compression, forces, angle, spin, slip } = *self;
        let ([a, b, c], [d, e, f]) = (words(normal), words(Vec3::from_array(forces)));
        let [g, h, i, j] = [compression, angle, spin, slip].map(|part| part.to_bits() as u64);
        let tag = u64::from(index) | u64::from(ground.is_some()) << 8 | u64::from(chock.is_some()) << 9;
        let [ground, chock] = [ground, chock].map(|id| id.map_or(0, ObjectId::get));
        hash_words([vehicle.get(), tag, ground, chock, a, b, c, d, e, f, g, h, i, j])
    }
}
