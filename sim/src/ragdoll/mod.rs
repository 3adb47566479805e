//! Ragdolls: jointed capsules that are made from a skeleton, posed by motors, and swapped with a character. Each verb is one
//! ordinary edit.

mod skeleton;
mod swap;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use self::skeleton::turn_up_to;
pub use self::skeleton::{Bone, Skeleton};
use crate::edit::Edit;
use crate::error::{Error, require};
use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::{AxisOptions, Joint, JointAxis, JointKind, Motor};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::Object;
use crate::range::{check_rotation, unit};
use crate::world::World;

/// The name of the root's joint that keeps it upright.
const UPRIGHT: &str = "upright";

/// The objects that a [`Skeleton`] became. Keep it in the game's state, which rolls back with the world.
///
/// ```
/// use lockjoint_sim::{Object, Pose, Ragdoll, Shape, Skeleton, Spawner, World, fx, vec3};
///
/// let mut world = World::new();
/// world.spawn(Object::new(Shape::cuboid(vec3!(9, 1, 9))).at(vec3!(0, -0.5, 0)))?;
/// let doll = Ragdoll::spawn(&mut world, Spawner::SCENE, &Skeleton::new(Skeleton::person())?, Pose::IDENTITY)?;
/// doll.hold(&mut world, &[], fx!(200))?;
/// doll.keep_upright(&mut world, fx!(200))?;
/// (0..60).for_each(|_| world.step());
/// assert!(world.object(doll.part("head").unwrap()).unwrap().position().y > fx!(1.65));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ragdoll {
    /// Each bone's name, its object, and that object's rotation in the skeleton at rest. The root is first.
    parts: Vec<(String, ObjectId, Quat)>,
    /// The character that it stands in for, with the `gravity_scale` and `collide` that that had.
    character: Option<(ObjectId, Fx, bool)>,
}

impl Ragdoll {
    /// Spawns a limp one, with the skeleton's origin at `pose`.
    ///
    /// # Errors
    ///
    /// The pose is out of range, or the world is full.
    pub fn spawn(world: &mut World, spawner: Spawner, skeleton: &Skeleton, pose: Pose) -> Result<Self, Error> {
        check_rotation(pose.rotation, "rotation")?;
        world.apply(&Edit::SpawnGroup(spawner, skeleton.objects(pose))).map(|ids| Self::of(skeleton, ids))
    }

    fn of(skeleton: &Skeleton, ids: Vec<ObjectId>) -> Self {
        let part = |((_, part), id): (&(_, Object), _)| (part.name.clone().unwrap_or_default(), id, part.rotation);
        Self { parts: skeleton.parts.iter().zip(ids).map(part).collect(), character: None }
    }

    /// The object of the bone with this name.
    pub fn part(&self, name: &str) -> Option<ObjectId> {
        self.parts.iter().find(|part| part.0 == name).map(|part| part.1)
    }

    /// Every bone's object, in the skeleton's order.
    pub fn parts(&self) -> impl Iterator<Item = ObjectId> {
        self.parts.iter().map(|part| part.1)
    }

    fn root(&self) -> Result<ObjectId, Error> {
        self.parts().next().ok_or(Error::Invalid { property: "bones", rule: "must not be empty" })
    }

    /// Has motors take it to a pose and hold that, each with at most `torque` N·m. At 0 it goes limp.
    ///
    /// A pose turns bones from their rest against their parents, about the skeleton's axes. A bone that it leaves out goes to its
    /// rest, and a hinge takes the part of the turn that is about its axis. Joints that have broken are passed over.
    ///
    /// # Errors
    ///
    /// The pose names a bone that it does not have, or holds an invalid rotation.
    pub fn hold(&self, world: &mut World, pose: &[(&str, Quat)], torque: Fx) -> Result<(), Error> {
        for (name, turn) in pose {
            require(self.part(name).is_some(), "pose", "must name only bones of the ragdoll")?;
            check_rotation(*turn, "pose")?;
        }
        let drive = |(name, id, rest): &(String, ObjectId, Quat)| {
            let turn = pose.iter().find(|it| it.0 == name).map_or(Quat::IDENTITY, |it| unit(it.1));
            let (sine, cosine) = (rest.unrotate(turn.vector()) * if turn.w < Fx::ZERO { -1 } else { 1 }, turn.w.abs());
            let mut joint = world.joint(*id)?;
            let motor = match joint.kind {
                JointKind::Ball => Motor::rotation(Quat::from_xyzw(sine.x, sine.y, sine.z, cosine)),
                JointKind::Hinge => {
                    let axis = joint.axis.and_then(Vec3::normalize).unwrap_or(Vec3::Y);
                    Motor::target(sine.dot(axis).atan2(cosine).to_degrees() * 2)
                }
                _ => return None,
            };
            (joint.motor, joint.force) = (torque > Fx::ZERO).then_some((motor, torque)).unzip();
            Some(Edit::UpdateJoint((*id).into(), Box::new(joint)))
        };
        let edits = self.parts.iter().skip(1).filter_map(drive).collect();
        world.apply(&Edit::Batch(edits)).map(drop)
    }

    /// Has the world right its root against gravity, with at most `torque` N·m about each level axis. It stays free to move and to
    /// turn about up. At 0 the help ends. This is the root's joint `upright`.
    ///
    /// # Errors
    ///
    /// The root has been removed.
    pub fn keep_upright(&self, world: &mut World, torque: Fx) -> Result<(), Error> {
        let root = self.root()?;
        let id = JointId::from((root, UPRIGHT));
        if torque <= Fx::ZERO {
            return world.clear_joint(id);
        }
        let position = world.object(root).ok_or(Error::NoSuchObject(root))?.position();
        let up = (-world.settings().gravity).normalize().unwrap_or(Vec3::Y);
        // A zero that is kept makes a repeated call change nothing.
        let position = world.joint(id.clone()).and_then(|joint| joint.zero).map_or(position, |zero| zero.position);
        let options = |axis| match axis {
            JointAxis::Rx | JointAxis::Rz => AxisOptions::default().motor(Motor::target(Fx::ZERO)).force(torque),
            _ => AxisOptions::default(),
        };
        let joint = JointAxis::ALL.into_iter().fold(Joint::six_dof(), |joint, axis| joint.free(axis, options(axis)));
        world.set_joint(id, joint.zero(Pose::new(position, turn_up_to(up))))
    }
}
