//! The axes of a six-degree-of-freedom joint: as users give them, and settled for the solver.
//!
//! Its turn is three angles in a row, as in a gimbal. They follow the order of an object's rotation: about Z, then X, then Y.
//! But a locked one goes in the middle, which changes no motion, and keeps the gimbal from ever locking.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::array::from_fn;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Aim, Joint, JointDef, JointKind, Motor, Spring};
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};
use crate::tagged::tagged_fields;

/// Radians: how far short of a whole turn a range ends, so that its two limits are never taken for each other.
const SEAM: Fx = Fx::from_ratio(1, 250);

/// One way in which an object can move, in the axes that it had at its joint's zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum JointAxis {
    /// Along X.
    X,
    /// Along Y.
    Y,
    /// Along Z.
    Z,
    /// About X.
    Rx,
    /// About Y.
    Ry,
    /// About Z.
    Rz,
}

impl JointAxis {
    /// All six.
    pub const ALL: [Self; 6] = [Self::X, Self::Y, Self::Z, Self::Rx, Self::Ry, Self::Rz];

    /// Its key in scene files.
    pub const fn name(self) -> &'static str {
        ["x", "y", "z", "rx", "ry", "rz"][self as usize]
    }

    /// The joint that has this one motion.
    pub(super) fn kind(self) -> JointKind {
        if self < Self::Rx { JointKind::Slider } else { JointKind::Hinge }
    }
}

/// What holds one axis of a six-degree-of-freedom joint, as on a slider or a hinge. By default nothing does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AxisOptions {
    /// The lower limit: metres, or degrees within ±180.
    pub min: Option<Fx>,
    /// The upper limit.
    pub max: Option<Fx>,
    /// What drives it.
    pub motor: Option<Motor>,
    /// The motor's ceiling, in N or N·m.
    pub force: Option<Fx>,
}

tagged_fields! { AxisOptions, AxisOption:
    /// Sets the lower limit.
    Min min: Option<Fx> as Fx,
    /// Sets the upper limit.
    Max max: Option<Fx> as Fx,
    /// Sets the motor.
    Motor motor: Option<Motor> as Motor,
    /// Sets the motor's ceiling.
    Force force: Option<Fx> as Fx,
}

impl AxisOptions {
    /// Sets both limits.
    #[must_use]
    pub fn limits(self, min: Fx, max: Fx) -> Self {
        self.min(min).max(max)
    }

    /// The slider or hinge that has these options.
    pub(super) fn to_joint(self, axis: JointAxis) -> Joint {
        Joint { min: self.min, max: self.max, motor: self.motor, force: self.force, ..Joint::new(axis.kind()) }
    }
}

impl Serialize for AxisOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tags(&Self::default()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AxisOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::default().with_tags(Vec::deserialize(deserializer)?))
    }
}

/// An axis that is not locked, counted the way that the joint's frame points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FreeAxis {
    pub min: Option<Fx>,
    pub max: Option<Fx>,
    pub aim: Option<Aim>,
    pub spring: Option<Spring>,
    pub force: Option<Fx>,
}

#[derive(Clone, Debug)]
pub(crate) struct Axes {
    /// Along the X, Y and Z of the joint's frame, and then about them: the inner angle, the middle and the outer.
    pub free: [Option<FreeAxis>; 6],
    /// For each axis of that frame: which of the object's it is, and 1 or −1.
    sources: [(usize, i32); 3],
}

impl Axes {
    /// With the joint's frame.
    pub(super) fn settle(joint: &Joint) -> (Box<Self>, Quat) {
        let is_locked = |axis: usize| !joint.axes.contains_key(&JointAxis::ALL[3 + axis]);
        let order = match (is_locked(0), is_locked(1), is_locked(2)) {
            (false, _, true) => [0, 2, 1],
            (false, true, false) => [2, 1, 0],
            _ => [2, 0, 1],
        };
        let (half, root) = (Fx::HALF, Fx::HALF.sqrt());
        let cycle =
            [Quat::IDENTITY, Quat::from_xyzw(half, half, half, half), Quat::from_xyzw(-half, -half, -half, half)];
        let swap = if order[1] == (order[0] + 1) % 3 {
            Quat::IDENTITY
        } else {
            Quat::from_xyzw(root, Fx::ZERO, Fx::ZERO, root)
        };
        let basis = cycle[order[0]] * swap;
        let sources =
            from_fn(|at| (order[at], basis.rotate([Vec3::X, Vec3::Y, Vec3::Z][at])[order[at]].signum().to_int()));
        let free = from_fn(|at| {
            let (source, sign) = sources[at % 3];
            let axis = JointAxis::ALL[at / 3 * 3 + source];
            joint.axes.get(&axis).map(|options| FreeAxis::settle(options.to_joint(axis), sign))
        });
        (Box::new(Self { free, sources }), basis)
    }

    /// For the inner angle and the outer: the one that each is measured within half a turn of.
    pub(super) fn middles(&self) -> [Fx; 2] {
        [3, 5].map(|at| match self.free[at] {
            Some(FreeAxis { min: Some(min), max: Some(max), .. }) => (min + max) * Fx::HALF,
            Some(FreeAxis { aim: Some(Aim::Target(target)), .. }) => target,
            _ => Fx::ZERO,
        })
    }

    /// Metres and degrees by [`JointAxis`], given where A's joint frame is in B's.
    pub fn positions(&self, pose: &Pose) -> [Fx; 6] {
        let Mat3 { x, y, z } = Mat3::from_quat(pose.rotation);
        let level = Vec3::new(x.x, x.y, Fx::ZERO).length();
        let angles = [y.z.atan2(z.z), (-x.z).atan2(level), x.y.atan2(x.x)].map(Fx::to_degrees);
        let mut positions = [Fx::ZERO; 6];
        for (at, (source, sign)) in self.sources.into_iter().enumerate() {
            (positions[source], positions[3 + source]) = (pose.position[at] * sign, angles[at] * sign);
        }
        positions
    }
}

impl FreeAxis {
    fn settle(mut joint: Joint, sign: i32) -> Self {
        let turns = joint.kind == JointKind::Hinge && (joint.min.is_some() || joint.max.is_some());
        if turns {
            (joint.min, joint.max) = (joint.min.or(Some(Fx::from_int(-180))), joint.max.or(Some(Fx::from_int(180))));
        }
        let JointDef { mut min, mut max, aim, spring, force, .. } = JointDef::settle(&joint);
        if turns && min.zip(max).is_some_and(|(min, max)| max - min > (Fx::PI - SEAM) * 2) {
            (min, max) = (min.map(|min| min + SEAM), max.map(|max| max - SEAM));
        }
        let [min, max] = if sign < 0 { [max, min] } else { [min, max] }.map(|limit| limit.map(|limit| limit * sign));
        let aim = aim.map(|aim| match aim {
            Aim::Speed(speed) => Aim::Speed(speed * sign),
            Aim::Target(target) => Aim::Target((target * sign).max(min.unwrap_or(Fx::MIN)).min(max.unwrap_or(Fx::MAX))),
            other => other,
        });
        Self { min, max, aim, spring, force }
    }
}
