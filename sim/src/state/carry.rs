//! What one step leaves for the next beyond objects' properties.

use serde::{Deserialize, Serialize};

use crate::hash::hash_words;
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Quat, Vec3};

/// One manifold of a pair that touches, or nearly does. `a` is dynamic, and the lower id if both are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub a: ObjectId,
    pub b: ObjectId,
    pub reference: Reference,
    /// Points in the manifold. With none, the pair is remembered only so that it need not be tested every tick.
    pub count: u8,
    pub touching: bool,
    /// Roughly where the points are on the smaller body, for handing their impulses on to the next manifold.
    pub spots: [[i8; 3]; 4],
    pub impulses: Impulses,
}

/// All that a pair's manifold is made from. The manifold itself is a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reference {
    /// A's centre in B's frame. For a dynamic body that is the frame of its centre of mass and principal axes.
    pub offset: Vec3,
    /// A's rotation in B's frame, in Q30.
    pub turn: [i32; 4],
    /// How much further than usual the manifold looks, in steps of up to half the pair's margin.
    pub reach: u16,
    /// Which of the manifolds there it is, from 0, or from [`Self::FLEETING`].
    pub part: u8,
    /// Tells whether the two shapes and masses are still the same.
    pub stamp: u32,
}

/// Per substep, as the change that they make to the pair's relative velocity, in units of 2^`shift` least bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Impulses {
    pub shift: u8,
    /// If the direct solver found them: log₂ of how many times stiffer it had the contact than its bodies are heavy.
    pub stiffness: Option<u8>,
    /// Ticks until the direct solver is tried again on an island that took it too long.
    pub backoff: u8,
    pub normal: [i32; 4],
    /// In the frame that its manifold turns with, which is usually B's.
    pub friction: [i32; 3],
    pub twist: i32,
    /// Of rolling resistance, about the world's axes.
    pub rolling: [i32; 3],
    /// Along the normal, over the whole tick, with any bounce.
    pub total: i32,
}

/// A joint's mean load over the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reaction {
    pub object: ObjectId,
    pub key: u32,
    pub force: Vec3,
    pub torque: Vec3,
    /// For a joint that can break: the size of its force, and of its torque, over about the last 1 / `BREAK_RATE` seconds.
    /// For a gear, which cannot: how far it has slipped ahead, and behind.
    pub stress: [Fx; 2],
    /// Whether the direct solver found them.
    pub direct: bool,
}

impl Reference {
    /// The first part of manifolds that do not follow from a pose, and so serve for one step only.
    pub const FLEETING: u8 = 8;

    pub fn pose(&self) -> Pose {
        let [x, y, z, w] = self.turn.map(|part| Fx::from_bits(i64::from(part) << 2));
        Pose::new(self.offset, Quat::from_xyzw(x, y, z, w))
    }
}

impl Impulses {
    pub const MAX_SHIFT: u8 = 30;
    /// The bits of the largest count that changing the unit leaves.
    const COUNT_BITS: u32 = 29;

    /// The sum of those along the normal in the last substep.
    #[inline]
    pub fn pressure(&self) -> Fx {
        Fx::from_bits(self.normal.iter().map(|&part| i64::from(part.max(0))).sum::<i64>().min(1 << 32) << self.shift)
    }

    pub fn speed_change(&self) -> Fx {
        Fx::from_bits(i64::from(self.total) << self.shift)
    }

    /// The same forces, for substeps at another rate. [`Self::speed_change`] stays as it is.
    pub fn rescaled(&self, from_rate: i32, to_rate: i32) -> Self {
        if from_rate == to_rate { *self } else { self.recounted([from_rate, to_rate], self.speed_change()) }
    }

    /// With this for its [`Self::speed_change`].
    pub fn with_total(self, speed: Fx) -> Self {
        self.recounted([1, 1], speed)
    }

    /// With each impulse times a ratio, and this total, in the finest unit that holds them all.
    fn recounted(&self, [times, over]: [i32; 2], total: Fx) -> Self {
        let bits = |part: i32| (i128::from(part) << self.shift) * i128::from(times) / i128::from(over);
        let (parts, total) = (
            self.normal.into_iter().chain(self.friction).chain([self.twist]).chain(self.rolling),
            total.to_bits().into(),
        );
        let size = parts.map(bits).chain([total]).fold(1, |size, part| size | part.unsigned_abs());
        let shift = (size.ilog2() + 1).saturating_sub(Self::COUNT_BITS).min(Self::MAX_SHIFT.into());
        let most = 1 << Self::COUNT_BITS;
        let count = |bits: i128| ((bits + (1 << shift >> 1)) >> shift).clamp(-most, most) as i32;
        let part = |part: i32| count(bits(part));
        Self {
            shift: shift as u8,
            normal: self.normal.map(part),
            friction: self.friction.map(part),
            twist: part(self.twist),
            rolling: self.rolling.map(part),
            total: count(total),
            ..*self
        }
    }
}

fn pack(low: i32, high: i32) -> u64 {
    u64::from(low as u32) | u64::from(high as u32) << 32
}

pub(super) fn words(v: Vec3) -> [u64; 3] {
    v.to_array().map(|part| part.to_bits() as u64)
}

impl Contact {
    #[inline]
    pub fn pair(&self) -> (ObjectId, ObjectId) {
        (self.a, self.b)
    }

    #[inline]
    pub fn key(&self) -> (ObjectId, ObjectId, u8) {
        (self.a, self.b, self.reference.part)
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let Self { a, b, reference, count, touching, spots, impulses } = *self;
        let Reference { offset, turn, reach, part, stamp } = reference;
        let Impulses { shift, stiffness, backoff, normal, friction, twist, rolling, total } = impulses;
        let [x, y, z] = words(offset);
        let spots = spots.map(|[x, y, z]| i32::from_le_bytes([x as u8, y as u8, z as u8, 0]));
        // Few contacts have any, and a longer record is slower to hash.
        let rolling =
            if rolling == [0; 3] { 0 } else { hash_words([pack(rolling[0], rolling[1]), pack(rolling[2], 0)]) };
        hash_words([
            a.get(),
            b.get(),
            x,
            y,
            z,
            pack(turn[0], turn[1]),
            pack(turn[2], turn[3]),
            pack(
                i32::from(reach)
                    | i32::from_le_bytes([0, 0, stiffness.map_or(0, |bits| bits.wrapping_add(1)), backoff]),
                stamp as i32,
            ),
            pack(i32::from_le_bytes([count, touching.into(), shift, part]), total),
            pack(spots[0], spots[1]),
            pack(spots[2], spots[3]),
            pack(normal[0], normal[1]),
            pack(normal[2], normal[3]),
            pack(friction[0], friction[1]),
            pack(friction[2], twist),
            rolling,
        ])
    }
}

impl Reaction {
    #[inline]
    pub fn joint(&self) -> (ObjectId, u32) {
        (self.object, self.key)
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let Self { object, key, force, torque, stress, direct } = *self;
        let ([a, b, c], [d, e, f]) = (words(force), words(torque));
        hash_words([
            object.get(),
            pack(key as i32, direct.into()),
            a,
            b,
            c,
            d,
            e,
            f,
            stress[0].to_bits() as u64,
            stress[1].to_bits() as u64,
        ])
    }
}
