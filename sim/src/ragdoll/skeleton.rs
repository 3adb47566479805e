//! Bones, and the capsules and joints that they become.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::error::{Error, require};
use crate::id::ObjectId;
use crate::joint::{Joint, JointKind};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::Object;
use crate::range::{check_position, unit};
use crate::shape::Shape;
use crate::{fx, vec3};

/// A capsule between two points of a [`Skeleton`] at rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bone {
    /// No other bone may have it.
    pub name: String,
    /// The end at which it is jointed, and the other. They are the capsule's tips.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: Fx,
    /// In kilograms.
    pub mass: Fx,
    /// An earlier bone, and the ball, hinge or weld to it. The joint's `axis` is in the skeleton's frame, and by default lies
    /// along the bone. Only the first bone has none.
    pub parent: Option<(String, Joint)>,
}

impl Bone {
    /// A bone with no parent.
    pub fn new(name: impl Into<String>, ends: [Vec3; 2], radius: Fx, mass: Fx) -> Self {
        Self { name: name.into(), ends, radius, mass, parent: None }
    }

    /// Sets [`parent`](field@Self::parent).
    #[must_use]
    pub fn parent(self, name: impl Into<String>, joint: Joint) -> Self {
        Self { parent: Some((name.into(), joint)), ..self }
    }

    /// At rest. The root keeps the skeleton's axes, so that its +Y is up however it lies.
    fn to_object(&self) -> Result<Object, Error> {
        let [from, to] = self.ends;
        self.ends.iter().try_for_each(|&end| check_position(end, "ends"))?;
        let along = (to - from).normalize().ok_or(Error::Invalid { property: "ends", rule: "must differ" })?;
        let (shape, turn) = (Shape::capsule(self.radius, (to - from).length().max(self.radius * 2)), turn_up_to(along));
        let object = match self.parent {
            Some(_) => Object::new(shape).rotated(turn),
            None if along.y.abs() == Fx::ONE => Object::new(shape),
            None => Object::new(Shape::compound(vec![(shape, Pose::new(Vec3::ZERO, turn))])?),
        };
        Ok(object.named(self.name.as_str()).at(from + (to - from) / 2).mass(self.mass).dynamic())
    }
}

/// The shortest turn from +Y to a unit vector.
pub(super) fn turn_up_to(way: Vec3) -> Quat {
    let halfway = Quat::from_xyzw(way.z, Fx::ZERO, -way.x, Fx::ONE + way.y);
    halfway.normalize().unwrap_or(Quat::from_xyzw(Fx::ONE, Fx::ZERO, Fx::ZERO, Fx::ZERO))
}

/// What a [`Ragdoll`](super::Ragdoll) is made from. At rest it stands on its origin, with +Y up and +Z forward.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skeleton {
    /// At rest, each under its place in the list, counted from 1.
    pub(super) parts: Vec<(ObjectId, Object)>,
}

impl Skeleton {
    /// A skeleton of these bones, of which the first is the root.
    ///
    /// # Errors
    ///
    /// A bone is invalid. [`Error::object`] gives its place in the list, counted from 1.
    pub fn new(bones: impl IntoIterator<Item = Bone>) -> Result<Self, Error> {
        let mut skeleton = Self { parts: Vec::new() };
        for (label, bone) in (1..).map(ObjectId::new).zip(bones) {
            let part = skeleton.part(bone).map_err(|error| error.within(label))?;
            skeleton.parts.push((label, part));
        }
        require(!skeleton.parts.is_empty(), "bones", "must not be empty").map(|()| skeleton)
    }

    fn part(&self, bone: Bone) -> Result<Object, Error> {
        let find = |name: &str| self.parts.iter().find(|(_, part)| part.name.as_deref() == Some(name)).map(|it| it.0);
        require(find(&bone.name).is_none(), "name", "must not be that of another bone")?;
        let mut object = bone.to_object()?;
        object.check()?;
        let to = bone.parent.as_ref().and_then(|(name, _)| find(name));
        require(to.is_some() || self.parts.is_empty() && bone.parent.is_none(), "parent", "must be an earlier bone")?;
        if let Some((_, mut joint)) = bone.parent {
            let is_limb = matches!(joint.kind, JointKind::Ball | JointKind::Hinge | JointKind::Weld);
            require(is_limb, "type", "must be ball, hinge or weld for a bone")?;
            (joint.to, joint.anchor) = (to, object.rotation.unrotate(bone.ends[0] - object.position));
            joint.axis = joint.axis.and_then(Vec3::normalize).map(|axis| object.rotation.unrotate(axis));
            joint.check()?;
            object.joint = Some(joint);
        }
        Ok(object)
    }

    /// The bones of a person of 1.8 m and 70 kg, arms down, to use or to change. They are `pelvis`, `chest` and `head`, and a
    /// `left` and a `right` `arm`, `forearm`, `thigh`, `shin` and `foot`, as in `left arm`. Left is +X.
    pub fn person() -> Vec<Bone> {
        let cone = |swing: i32| Joint::ball().swing(Fx::from_int(swing)).limits(fx!(-30), fx!(30));
        let bend = |min: i32, max: i32| Joint::hinge().axis(Vec3::X).limits(Fx::from_int(min), Fx::from_int(max));
        let upright = |name: &str, x: Fx, heights: [Fx; 2], radius: Fx, mass: i32| {
            Bone::new(name, heights.map(|y| Vec3::new(x, y, Fx::ZERO)), radius, Fx::from_int(mass))
        };
        let mut bones = vec![
            upright("pelvis", Fx::ZERO, [fx!(0.9), fx!(1.16)], fx!(0.12), 11),
            upright("chest", Fx::ZERO, [fx!(1.16), fx!(1.54)], fx!(0.14), 20).parent("pelvis", cone(30)),
            upright("head", Fx::ZERO, [fx!(1.54), fx!(1.8)], fx!(0.1), 5).parent("chest", cone(40)),
        ];
        for (side, sign) in [("left", 1), ("right", -1)] {
            let [arm, forearm, thigh, shin, foot] =
                ["arm", "forearm", "thigh", "shin", "foot"].map(|it| format!("{side} {it}"));
            let (shoulder, hip) = (fx!(0.23) * sign, fx!(0.1) * sign);
            let sole = [vec3!(0, 0.04, -0.1), vec3!(0, 0.04, 0.18)].map(|end| end + Vec3::X * hip);
            bones.extend([
                upright(&arm, shoulder, [fx!(1.5), fx!(1.2)], fx!(0.05), 2).parent("chest", cone(100)),
                upright(&forearm, shoulder, [fx!(1.2), fx!(0.85)], fx!(0.045), 2).parent(arm, bend(-140, 0)),
                upright(&thigh, hip, [fx!(0.93), fx!(0.49)], fx!(0.075), 8).parent("pelvis", cone(70)),
                upright(&shin, hip, [fx!(0.49), fx!(0.05)], fx!(0.06), 4).parent(thigh, bend(0, 140)),
                Bone::new(foot, sole, fx!(0.04), Fx::ONE).parent(shin, Joint::weld()),
            ]);
        }
        bones
    }

    /// Its parts at rest, with its origin at `pose`, as [`Edit::SpawnGroup`](crate::Edit::SpawnGroup) takes them.
    pub fn objects(&self, pose: Pose) -> Vec<(ObjectId, Object)> {
        let pose = Pose::new(pose.position, unit(pose.rotation));
        let placed =
            |part: &Object| part.clone().at(pose.transform(part.position)).rotated(unit(pose.rotation * part.rotation));
        self.parts.iter().map(|(label, part)| (*label, placed(part))).collect()
    }
}
