//! A joint as users set it and read it back. [`JointDef`] is the same joint, settled for the solver.

mod ball;
mod check;
mod def;
mod measure;
mod motor;
mod six_dof;
mod zero;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::ball::Reach;
pub(crate) use self::def::{Aim, JointDef, Spring};
pub(crate) use self::measure::{Measure, hinge_side, total_angle, turns_after};
pub use self::motor::{Drive, Motor};
pub(crate) use self::six_dof::Axes;
pub use self::six_dof::{AxisOptions, JointAxis};
use self::zero::ReadBack;
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3};
use crate::tagged::tagged_fields;

/// The type of a joint, by what it leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Turning about the axis.
    Hinge,
    /// Moving along the axis.
    Slider,
    /// All turning about the anchor.
    Ball,
    /// Nothing.
    Weld,
    /// Everything, while the two ends are within the length.
    Rope,
    /// Everything, pulled toward the length.
    Spring,
    /// Everything, but the object's unnamed hinge or slider keeps in step with that of `to`.
    Gear,
    /// The axes that it names.
    SixDof,
}

impl JointKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Hinge, Self::Slider, Self::Ball, Self::Weld, Self::Rope, Self::Spring, Self::Gear, Self::SixDof];

    /// The kind's `type` in scene files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hinge => "hinge",
            Self::Slider => "slider",
            Self::Ball => "ball",
            Self::Weld => "weld",
            Self::Rope => "rope",
            Self::Spring => "spring",
            Self::Gear => "gear",
            Self::SixDof => "six_dof",
        }
    }

    /// Whether its limits and its motor count in metres.
    pub(crate) const fn is_linear(self) -> bool {
        matches!(self, Self::Slider | Self::Rope | Self::Spring)
    }

    /// Whether it ties two separate points together, as a rope and a spring do.
    pub(crate) const fn spans(self) -> bool {
        matches!(self, Self::Rope | Self::Spring)
    }
}

/// A joint: a property of the object that it holds. An option left at `None` takes its default.
///
/// ```
/// use lockjoint_sim::{Joint, Motor, Object, Shape, World, fx, vec3};
///
/// let mut world = World::new();
/// let gate = world.spawn(Object::new(Shape::cuboid(vec3!(2, 1, 0.1))))?;
/// world.set_joint(gate, Joint::hinge().anchor(vec3!(-1, 0, 0)).motor(Motor::target(fx!(90))))?;
/// for _ in 0..120 {
///     world.step();
/// }
/// let angle = world.joint_reading(gate).and_then(|reading| reading.position()).unwrap();
/// assert!((angle - fx!(90)).abs() < fx!(0.01));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joint {
    /// The type.
    pub kind: JointKind,
    /// The other object, or `None` for the world. A static or kinematic one is not pulled.
    pub to: Option<ObjectId>,
    /// The joint's point, in the object's own frame.
    pub anchor: Vec3,
    /// In the object's own frame, of any length. Up by default, or if its length is zero.
    pub axis: Option<Vec3>,
    /// The lower limit, from the zero: degrees, or metres on a slider. On a ball it limits twist about the axis.
    pub min: Option<Fx>,
    /// The upper limit. A hinge counts whole turns: 720 is two.
    pub max: Option<Fx>,
    /// Half the angle of the cone that a ball's axis stays in, in degrees.
    pub swing: Option<Fx>,
    /// What drives the joint. On a rope it is a winch.
    pub motor: Option<Motor>,
    /// The motor's ceiling, in N·m or N. Unlimited by default; at 0 or less the motor does nothing.
    pub force: Option<Fx>,
    /// A rope's reach or a spring's rest length. 1 m by default.
    pub length: Option<Fx>,
    /// A spring's stiffness. 50 N/m by default.
    pub stiffness: Option<Fx>,
    /// A spring's damping. 5 N·s/m by default.
    pub damping: Option<Fx>,
    /// The rate at which the motion that the joint leaves free decays, per second. 0 by default, but 6 on a ball with both
    /// a cone and a twist limit, which is a ragdoll's joint and should come to rest. A weld or a gear has none.
    pub drag: Option<Fx>,
    /// The far end of a rope or spring, in the frame of `to`. By default, where the anchor is at the zero.
    pub to_anchor: Option<Vec3>,
    /// Whether the two objects collide. By default they do on a rope or spring, and otherwise not.
    pub collide: Option<bool>,
    /// The force, in N, past which the joint is removed.
    pub break_force: Option<Fx>,
    /// The torque, in N·m, past which the joint is removed.
    pub break_torque: Option<Fx>,
    /// The object's pose in the frame of `to` that limits and targets count from. When a joint is set without one,
    /// the world records the present pose here. So it does when a joint from [`World::joint`](crate::World::joint) is
    /// set with another `to` and the zero that it came with.
    pub zero: Option<Pose>,
    /// A hinge's whole turns from its zero. The world keeps the count.
    pub turns: i32,
    /// The torque or force that a hinge, slider or ball resists its free motion with, in N·m or N.
    pub friction: Option<Fx>,
    /// How far a gear's object moves for each degree or metre that `to` does. 1 by default.
    pub ratio: Option<Fx>,
    /// The axes that a six-degree-of-freedom joint does not lock.
    pub axes: BTreeMap<JointAxis, AxisOptions>,
    pub(crate) read_back: ReadBack,
}

tagged_fields! { Joint, JointOption:
    /// Ties the joint to another object.
    To to: Option<ObjectId> as ObjectId,
    /// Sets the joint's point.
    Anchor anchor: Vec3 as Vec3,
    /// Sets the axis.
    Axis axis: Option<Vec3> as Vec3,
    /// Sets the lower limit.
    Min min: Option<Fx> as Fx,
    /// Sets the upper limit.
    Max max: Option<Fx> as Fx,
    /// Sets a ball's cone.
    Swing swing: Option<Fx> as Fx,
    /// Sets the motor.
    Motor motor: Option<Motor> as Motor,
    /// Sets the motor's ceiling.
    Force force: Option<Fx> as Fx,
    /// Sets a rope's reach or a spring's rest length.
    Length length: Option<Fx> as Fx,
    /// Sets a spring's stiffness.
    Stiffness stiffness: Option<Fx> as Fx,
    /// Sets a spring's damping.
    Damping damping: Option<Fx> as Fx,
    /// Sets the far end of a rope or spring.
    ToAnchor to_anchor: Option<Vec3> as Vec3,
    /// Sets whether the two objects collide.
    Collide collide: Option<bool> as bool,
    /// Sets the force that breaks the joint.
    BreakForce break_force: Option<Fx> as Fx,
    /// Sets the torque that breaks the joint.
    BreakTorque break_torque: Option<Fx> as Fx,
    Zero zero: Option<Pose>,
    /// Sets a hinge's whole turns.
    Turns turns: i32 as i32,
    /// Sets how fast its free motion decays.
    Drag drag: Option<Fx> as Fx,
    ReadBack read_back: ReadBack,
    /// Sets the torque or force that resists its free motion.
    Friction friction: Option<Fx> as Fx,
    /// Sets a gear's ratio.
    Ratio ratio: Option<Fx> as Fx,
    Axes axes: BTreeMap<JointAxis, AxisOptions>,
}

impl Joint {
    /// A joint to the world at the object's origin, with every option at its default.
    pub const fn new(kind: JointKind) -> Self {
        Self {
            kind,
            to: None,
            anchor: Vec3::ZERO,
            axis: None,
            min: None,
            max: None,
            swing: None,
            motor: None,
            force: None,
            length: None,
            stiffness: None,
            damping: None,
            drag: None,
            to_anchor: None,
            collide: None,
            break_force: None,
            break_torque: None,
            zero: None,
            turns: 0,
            friction: None,
            ratio: None,
            axes: BTreeMap::new(),
            read_back: ReadBack(None),
        }
    }

    /// Leaves turning about the axis free.
    pub const fn hinge() -> Self {
        Self::new(JointKind::Hinge)
    }

    /// Leaves moving along the axis free.
    pub const fn slider() -> Self {
        Self::new(JointKind::Slider)
    }

    /// Leaves all turning about the anchor free.
    pub const fn ball() -> Self {
        Self::new(JointKind::Ball)
    }

    /// Leaves nothing free.
    pub const fn weld() -> Self {
        Self::new(JointKind::Weld)
    }

    /// Keeps its two ends within a length.
    pub const fn rope() -> Self {
        Self::new(JointKind::Rope)
    }

    /// Pulls its two ends toward a length.
    pub const fn spring() -> Self {
        Self::new(JointKind::Spring)
    }

    /// Keeps the object's unnamed hinge or slider in step with that of `to`.
    pub fn gear(to: ObjectId, ratio: Fx) -> Self {
        Self::new(JointKind::Gear).to(to).ratio(ratio)
    }

    /// Locks each axis that is not then set [`free`](Self::free).
    pub const fn six_dof() -> Self {
        Self::new(JointKind::SixDof)
    }

    /// Unlocks an axis of a six-degree-of-freedom joint.
    #[must_use]
    pub fn free(mut self, axis: JointAxis, options: AxisOptions) -> Self {
        self.axes.insert(axis, options);
        self
    }

    /// Sets both limits.
    #[must_use]
    pub fn limits(self, min: Fx, max: Fx) -> Self {
        self.min(min).max(max)
    }
}

impl Serialize for Joint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut options = self.tags(&Self::new(self.kind));
        options.extend(self.read_back.0.map(|_| JointOption::ReadBack(self.read_back)));
        (self.kind, options).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Joint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (kind, options) = <(JointKind, Vec<JointOption>)>::deserialize(deserializer)?;
        Ok(Self::new(kind).with_tags(options))
    }
}
