//! Reading objects and joints.

use crate::id::{JointId, ObjectId};
use crate::joint::{JointAxis, JointKind, Measure};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::{BodyKind, Controls, Definition, Motion, Object, Value};
use crate::shape::Shape;
use crate::snapshot::Snapshot;
use crate::state::{Entry, State};

/// An object in a world, borrowed.
#[derive(Clone, Copy, Debug)]
pub struct ObjectRef<'a> {
    pub(super) id: ObjectId,
    pub(super) entry: &'a Entry,
    pub(super) motion: &'a Motion,
}

impl Snapshot {
    /// The object with this id, as it was in this state.
    pub fn object(&self, id: ObjectId) -> Option<ObjectRef<'_>> {
        self.0.object(id).map(|(entry, motion)| ObjectRef { id, entry, motion })
    }

    /// Every object of this state, in id order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        self.0
            .entries()
            .iter()
            .filter_map(|(id, entry)| Some(ObjectRef { id, entry, motion: self.0.motion(id, entry)? }))
    }
}

impl<'a> ObjectRef<'a> {
    /// Its id.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    pub(crate) fn definition(&self) -> &'a Definition {
        &self.entry.definition
    }

    /// Its name.
    pub fn name(&self) -> Option<&'a str> {
        self.entry.definition.name()
    }

    /// Its geometry.
    pub fn shape(&self) -> &'a Shape {
        self.entry.definition.shape()
    }

    /// What a vehicle or a character is being told to do.
    pub fn controls(&self) -> Controls {
        self.entry.definition.controls()
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.entry.definition.kind
    }

    /// Of its origin, in metres.
    pub fn position(&self) -> Vec3 {
        self.motion.pose.position
    }

    /// Its orientation.
    pub fn rotation(&self) -> Quat {
        self.motion.pose.rotation
    }

    /// Its position and rotation.
    pub fn pose(&self) -> Pose {
        self.motion.pose
    }

    /// Of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.motion.velocity
    }

    /// In degrees a second, in the world's frame.
    pub fn angular_velocity(&self) -> Vec3 {
        self.motion.angular_velocity
    }

    /// In kilograms: as given, or else from its density.
    pub fn mass(&self) -> Fx {
        self.entry.definition.mass
    }

    /// In the world. For an object that is not dynamic it is the origin, which a kinematic one turns about.
    pub fn centre_of_mass(&self) -> Vec3 {
        self.entry.definition.centre_at(&self.motion.pose).position
    }

    /// Whether it is a dynamic body in a sleeping island.
    pub fn is_asleep(&self) -> bool {
        self.entry.rest.is_some_and(|rest| rest.island.is_some())
    }

    /// One of the game's own properties.
    pub fn data(&self, key: &str) -> Option<&'a Value> {
        self.entry.definition.data(key)
    }

    /// Its script's source text.
    pub fn script(&self) -> Option<&'a str> {
        self.entry.definition.script()
    }

    /// A copy of all its properties.
    pub fn to_object(&self) -> Object {
        self.entry.definition.to_object(self.motion)
    }
}

/// Where a joint stands, how fast it moves, and what it carried in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointReading {
    position: Option<Fx>,
    wrapped_angle: Option<Fx>,
    speed: Option<Fx>,
    axes: Option<[Fx; 6]>,
    force: Vec3,
    torque: Vec3,
}

impl JointReading {
    pub(super) fn new(state: &State, id: &JointId) -> Option<Self> {
        let (entry, a) = state.object(id.object)?;
        let (_, held) = entry.definition.joint(id.name.as_deref())?;
        let partner = held.def.to.and_then(|id| state.object(id));
        let b = match partner {
            Some((partner, motion)) if partner.rest.is_none() => *motion,
            _ => partner.map_or(Motion::NONE, |(_, motion)| Motion::at(motion.pose)),
        };
        let measure = Measure::new(&held.def, &a.pose, &b.pose);
        let speed_at = |entry: Option<&Entry>, motion: &Motion, lever: Vec3| {
            let centre = entry.and_then(|entry| entry.definition.centre).unwrap_or_default().position;
            motion.velocity
                + motion.angular_velocity.map(Fx::to_radians).cross(lever - motion.pose.rotation.rotate(centre))
        };
        let speed_along = |direction: Vec3, lever_b| {
            direction.dot(
                speed_at(Some(entry), a, measure.lever_a) - speed_at(partner.map(|partner| partner.0), &b, lever_b),
            )
        };
        let wrapped_angle = (held.def.kind == JointKind::Hinge).then(|| measure.position.to_degrees());
        let (position, speed) = match held.def.kind {
            JointKind::Hinge => Some((
                measure.position.to_degrees() + Fx::from_int(360) * held.def.turns,
                measure.axis.dot(a.angular_velocity - b.angular_velocity),
            )),
            JointKind::Slider => Some((measure.position, speed_along(measure.axis, measure.lever_b + measure.gap))),
            JointKind::Rope | JointKind::Spring => {
                Some((measure.position, speed_along(measure.gap.normalize().unwrap_or_default(), measure.lever_b)))
            }
            JointKind::Ball | JointKind::Weld | JointKind::Gear | JointKind::SixDof => None,
        }
        .unzip();
        let axes = held.def.axes.as_ref().map(|axes| {
            let frame = b.pose.rotation * held.def.frame_b.rotation;
            let rotation = frame.conjugate() * a.pose.rotation * held.def.frame_a.rotation;
            axes.positions(&Pose::new(frame.unrotate(measure.gap), rotation))
        });
        let friction = entry.definition.held.iter().filter(|other| other.def.friction_of == Some(held.key));
        let reactions = friction.chain([held]).filter_map(|held| state.reaction(id.object, held.key));
        let (force, torque) = reactions.fold((Vec3::ZERO, Vec3::ZERO), |sum, it| (sum.0 + it.force, sum.1 + it.torque));
        Some(Self { position, wrapped_angle, speed, axes, force, torque })
    }

    /// A hinge's total angle in degrees, a slider's offset, or a rope's or spring's span. Other kinds have none.
    pub fn position(&self) -> Option<Fx> {
        self.position
    }

    /// Where a six-degree-of-freedom joint stands on one axis: metres, or degrees within ±180.
    pub fn axis_position(&self, axis: JointAxis) -> Option<Fx> {
        self.axes.map(|axes| axes[axis as usize])
    }

    /// A hinge's angle within ±180°.
    pub fn wrapped_angle(&self) -> Option<Fx> {
        self.wrapped_angle
    }

    /// How fast [`Self::position`] is changing, per second.
    pub fn speed(&self) -> Option<Fx> {
        self.speed
    }

    /// The mean force on the object over the last step, in N and the world's frame. Motors, limits and friction count.
    pub fn force(&self) -> Vec3 {
        self.force
    }

    /// The mean torque on the object about its anchor, in N·m.
    pub fn torque(&self) -> Vec3 {
        self.torque
    }
}
