//! Bones end to end, described by hand or read from a world's joints.

use core::fmt;

use super::bone::{self, Bone, MAX_BONES};
use super::limb::{Limb, LimbPose};
use super::{follow, search};
use crate::constants::MAX_LEVER;
use crate::error::{Error, require};
use crate::id::JointId;
use crate::joint::{Joint, Motor};
use crate::math::{Pose, Quat, Vec3};
use crate::range::{check_position, check_rotation, unit, within};
use crate::world::World;

const DEFAULT_RETRIES: u8 = 8;

/// Up to 32 bones end to end, each on a hinge or a ball with that joint's limits. It holds one pose, which
/// [`reach`](Self::reach) and [`follow`](Self::follow) change.
///
/// ```
/// use lockjoint_sim::ik::Chain;
/// use lockjoint_sim::{Joint, Pose, fx, vec3};
///
/// let mut tail = Chain::new(Pose::IDENTITY)?;
/// for _ in 0..6 {
///     tail.push(&Joint::ball().swing(fx!(30)), vec3!(0, 0.5, 0))?;
/// }
/// assert!(tail.reach(vec3!(1.5, 1, 1)));
/// assert!((tail.tip() - vec3!(1.5, 1, 1)).length() < fx!(0.0001));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Chain {
    root: Pose,
    bones: [Bone; MAX_BONES],
    count: usize,
    retries: u8,
}

impl Chain {
    /// A chain with no bones, whose first joint will be at `root`.
    ///
    /// # Errors
    ///
    /// The root is beyond ±1e9 m, or its rotation is a zero quaternion.
    pub fn new(root: Pose) -> Result<Self, Error> {
        check_position(root.position, "position")?;
        check_rotation(root.rotation, "rotation")?;
        let root = Pose::new(root.position, unit(root.rotation));
        Ok(Self { root, bones: [Bone::NONE; MAX_BONES], count: 0, retries: DEFAULT_RETRIES })
    }

    /// The chain that these joints make, from the root outward: each is tied `to` the object of the one before. `tip`
    /// is the point that reaches, in the last object's own frame.
    ///
    /// Each bone starts at its motor's target, or where it stands if it has none. So a chain that is read anew in
    /// every tick goes on from its last answer, and the world holds all that a rollback needs.
    ///
    /// # Errors
    ///
    /// There are no joints, one is missing or is not tied to the one before, or [`Chain::push`] would refuse it.
    pub fn from_joints(
        world: &World,
        joints: impl IntoIterator<Item = impl Into<JointId>>,
        tip: Vec3,
    ) -> Result<Self, Error> {
        let pose_of = |id| world.object(id).map(|object| object.pose()).ok_or(Error::NoSuchObject(id));
        let read = |id: JointId| {
            let (object, pose) = (id.object, pose_of(id.object)?);
            Ok::<_, Error>((object, pose.rotation, world.joint(id).ok_or(Error::NoSuchJoint(object))?))
        };
        let mut joints = joints.into_iter().map(|id| read(id.into()));
        let none = Error::Invalid { property: "joints", rule: "must hold at least one joint" };
        let (mut object, mut rotation, mut joint) = joints.next().ok_or(none)??;
        let base = joint.to.map_or(Ok(Pose::IDENTITY), pose_of)?;
        let mut chain = Self::new(Pose::new(base.transform(joint.far_end()), base.rotation))?;
        let mut parent = base.rotation;
        loop {
            let next = joints.next().transpose()?;
            let end = next.as_ref().map_or(tip, |(.., next)| next.far_end());
            chain.add(&joint, end - joint.anchor, Some(parent.conjugate() * rotation))?;
            let Some(next) = next else { return Ok(chain) };
            require(next.2.to == Some(object), "to", "must be the object before it in the chain")?;
            parent = rotation;
            (object, rotation, joint) = next;
        }
    }

    /// Adds a bone that turns on `joint`, at the end of the last. `span` runs from that joint to the bone's other end,
    /// in the bone's own frame, which at the zero is turned as the bone before it is.
    ///
    /// The joint's axis, limits and the rotation of its `zero` count; its `to` and `anchor` do not. The bone starts at
    /// its motor's target, or else at its zero.
    ///
    /// # Errors
    ///
    /// The joint is not a valid hinge or ball, the span is over 20 km, or the chain has 32 bones. It is then unchanged.
    pub fn push(&mut self, joint: &Joint, span: Vec3) -> Result<(), Error> {
        joint.check()?;
        self.add(joint, span, None)
    }

    fn add(&mut self, joint: &Joint, span: Vec3, present: Option<Quat>) -> Result<(), Error> {
        require(self.count < MAX_BONES, "joints", "must be at most 32 in a chain")?;
        require(within(span, MAX_LEVER), "span", "must be at most 20 km")?;
        self.bones[self.count] = Bone::new(joint, span, present)?;
        self.count += 1;
        Ok(())
    }

    /// How many other starting poses [`reach`](Self::reach) tries when the present one leads nowhere. 8 by default.
    /// With 0 the chain never jumps to another pose, and may stick at a limit or when it is dead straight.
    #[must_use]
    pub fn retries(self, retries: u8) -> Self {
        Self { retries, ..self }
    }

    fn bones(&self) -> &[Bone] {
        &self.bones[..self.count]
    }

    /// Bends the chain, from its present pose and within its limits, to bring the tip to `target` or as near as the
    /// search gets. Tells whether it is there, to within 2^-16 of the chain's length. A target beyond that length
    /// is first pulled in to it.
    pub fn reach(&mut self, target: Vec3) -> bool {
        let target = self.root.untransform(target);
        search::reach(&mut self.bones[..self.count], target, self.retries)
    }

    /// The limb that has the lengths of the first two bones.
    ///
    /// # Errors
    ///
    /// There are fewer than two bones, or [`Limb::with_bones`] refuses them.
    pub fn limb(&self) -> Result<Limb, Error> {
        require(self.count >= 2, "joints", "must be at least two in a limb")?;
        Limb::with_bones(self.bones[0].span.length(), self.bones[1].span.length())
    }

    /// Poses the first two bones as a solved limb, as far as their joints allow. A third takes the hand's frame: it
    /// points along that frame's +Z, with its own +Y as near the frame's as it can be. A lone bone points at the hand.
    pub fn follow(&mut self, limb: &LimbPose) {
        follow::follow(&mut self.bones[..self.count], self.root.rotation, limb);
    }

    /// Where the first joint is.
    pub fn root(&self) -> Vec3 {
        self.root.position
    }

    /// Where the end of the last bone is.
    pub fn tip(&self) -> Vec3 {
        self.root.transform(bone::tip(self.bones()))
    }

    /// Each bone's frame: at its joint, and turned as the bone is.
    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        bone::joints(self.bones()).zip(self.bones()).map(|((position, parent), bone)| {
            Pose::new(self.root.transform(position), self.root.rotation * parent * bone.rotation)
        })
    }

    /// For each joint, the motor that holds it in this pose, counted from the joint's zero. A springy motor keeps its
    /// stiffness and damping.
    pub fn motors(&self) -> impl Iterator<Item = Motor> {
        self.bones().iter().map(|bone| bone.motor)
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain").field("root", &self.root).field("bones", &self.bones()).finish_non_exhaustive()
    }
}
