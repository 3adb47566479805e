//! The properties of an object that a step does not rewrite, with all that follows from them worked out once.
//!
//! A definition is immutable and shared between a world and its saves.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::surface::Surface;
use super::{BodyKind, Chassis, Controls, Gait, Inertia, Motion, Object, Property, Value};
use crate::collide::meeting_gap;
use crate::constants::{RECYCLE_DISTANCE, RECYCLE_DIVISOR, SPECULATIVE_MARGINS};
use crate::hash::hash_of;
use crate::id::ObjectId;
use crate::joint::{Joint, JointDef};
use crate::math::{Fx, Pose, Vec3, quick};
use crate::shape::{Distribution, Geometry, Shape};

/// An object in bytes: only the properties that differ from their defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub shape: Shape,
    pub properties: Vec<Property>,
    pub joints: Vec<(Option<String>, Joint)>,
}

impl Stored {
    /// Takes a bulky shape by its digest, so the cost does not grow with the shape.
    pub fn hash(&self) -> u64 {
        hash_of(&(self.shape.key(), &self.properties, &self.joints))
    }

    pub fn to_object(&self) -> Object {
        let mut object = Object::new(self.shape.clone());
        self.properties.iter().for_each(|property| object.set(property.clone()));
        self.joints.iter().for_each(|(name, joint)| object.put_joint(name.as_deref(), Some(joint.clone())));
        object
    }
}

/// One of the object's joints, in the order of [`Stored::joints`], or after them, one that stands for a joint's friction or for
/// its locked axes.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    /// Ties the joint to its carry-over. It outlasts changes of motor and limits, but not a new zero.
    pub key: u32,
    pub def: JointDef,
}

fn free_key(held: &[Held], mut key: u32) -> u32 {
    while held.iter().any(|other| other.key == key) {
        key = key.wrapping_add(1);
    }
    key
}

/// The fields are in the order that keeps what every tick reads in the fewest cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Definition {
    pub kind: BodyKind,
    pub can_sleep: bool,
    pub sensor: bool,
    pub continuous: bool,
    pub convex: bool,
    /// Whether it is round about its own Y, so that spin about that moves no surface.
    pub axial: bool,
    /// Whether any of its joints has a motor that is not a spring.
    pub motored: bool,
    /// Along, then about, each of the world's axes. All false unless it is dynamic.
    pub locks: [[bool; 3]; 2],
    /// Both zero if the object touches nothing.
    pub layers: u32,
    pub mask: u32,
    /// Covers all that a contact's rows depend on.
    pub stamp: u64,
    /// The bounding radius, from the frame that the solver works in.
    pub reach: Fx,
    /// How far it may move against a neighbour before their manifold is made again.
    pub recycle_distance: Fx,
    /// How near a neighbour has to be for the two to have contact points at rest. The less of their margins counts.
    pub margin: Fx,
    /// The gap at which it has met a neighbour, for finding the time of an impact. The less of the two counts.
    pub met: Fx,
    /// Square roots multiply to the geometric mean.
    pub friction_root: Fx,
    pub restitution: Fx,
    pub rolling_resistance: Fx,
    /// `None` if it is plain.
    pub surface: Option<Box<Surface>>,
    pub mass: Fx,
    /// How far the surface can move toward a neighbour per radian turned: nothing for a sphere.
    pub sweep: Fx,
    pub gravity_scale: Fx,
    pub linear_damping: Fx,
    pub angular_damping: Fx,
    pub held: Vec<Held>,
    /// They act only while it is dynamic, which [`Self::chassis`] sees to.
    pub wheels: Option<Box<Chassis>>,
    /// A dynamic body's centre of mass and principal axes in its own frame, unless they are that frame. The solver
    /// works in these.
    pub centre: Option<Pose>,
    pub inertia: Inertia,
    /// Its own frame, as seen from `centre`.
    pub origin: Option<Pose>,
    pub inverse_reach: Fx,
    /// Of half its thinnest side.
    pub inverse_thickness: Fx,
    /// A ball that lies inside it.
    pub core: (Vec3, Fx),
    pub gait: Option<Box<Gait>>,
    /// The object that it is mounted on.
    pub mount: Option<ObjectId>,
    pub stored: Stored,
    pub hash: u64,
}

impl Definition {
    /// From a checked object. Its motion is left out.
    pub fn new(mut object: Object) -> Self {
        Motion::NONE.write_to(&mut object);
        let mut stored = object.to_stored();
        stored.properties.shrink_to_fit();
        stored.joints.shrink_to_fit();
        let mut held: Vec<Held> = Vec::with_capacity(stored.joints.len());
        for (name, joint) in &stored.joints {
            // The zero's position and `to` are left out: they would make the key depend on place and on ids.
            let key = hash_of(&(name, joint.kind, joint.anchor, joint.zero.map(|zero| zero.rotation))) as u32;
            held.push(Held { key: free_key(&held, key), def: JointDef::settle(joint) });
        }
        for (at, (_, joint)) in stored.joints.iter().enumerate() {
            let Some(def) = held[at].def.friction(joint, held[at].key) else { continue };
            held.push(Held { key: free_key(&held, !held[at].key), def });
        }
        let gait = object.character.map(|rules| Gait {
            rules,
            has_mass: object.mass.is_some(),
            gravity_scale: object.gravity_scale,
        });
        if let Some(gait) = gait {
            // It stays upright, and its legs do the work of friction.
            (object.locked_rotation, object.friction) = ([true; 3], Fx::ZERO);
            object.gravity_scale = if gait.has_mass { object.gravity_scale } else { Fx::ZERO };
        }
        let (shape, mass) = (&object.shape, object.effective_mass());
        let dynamic = object.kind == BodyKind::Dynamic;
        let Distribution { frame, gyration, reach } =
            if dynamic { object.distribution() } else { shape.distribution(object.density) };
        let reach = reach + frame.filter(|_| !dynamic).map_or(Fx::ZERO, |frame| frame.position.length());
        let stamp = hash_of(&(shape.key(), dynamic.then_some(mass)));
        let is_as_shaped = (frame, gyration) == (shape.mass_frame(), shape.gyration());
        let locks = if dynamic { [object.locked_position, object.locked_rotation] } else { Default::default() };
        if locks.as_flattened().contains(&true) {
            held.push(Held { key: free_key(&held, 0), def: JointDef { locks: Some(locks), ..JointDef::SEAM } });
        }
        let origin = frame.filter(|_| dynamic).map(|frame| Pose::IDENTITY.relative_to(&frame));
        Self {
            hash: stored.hash(),
            stored,
            motored: held.iter().any(|held| held.def.aim.is_some() && held.def.spring.is_none()),
            held,
            kind: object.kind,
            stamp: if is_as_shaped { stamp } else { hash_of(&(stamp, frame, gyration)) },
            surface: Surface::of(&object, frame.filter(|_| dynamic)).map(Box::new),
            mass,
            inertia: Inertia::new(gyration),
            reach,
            inverse_reach: reach.recip(),
            inverse_thickness: shape.half_extents().min_element().recip(),
            recycle_distance: RECYCLE_DISTANCE.min(reach / RECYCLE_DIVISOR),
            margin: (reach / 2).clamp(SPECULATIVE_MARGINS[0], SPECULATIVE_MARGINS[1]),
            met: meeting_gap(shape),
            axial: matches!(shape.geometry(), Geometry::Capsule { .. } | Geometry::Cylinder { .. })
                && frame.is_none()
                && gyration.x == gyration.z,
            sweep: match shape.geometry() {
                Geometry::Sphere { .. } if frame.is_none() => Fx::ZERO,
                _ => reach,
            },
            friction_root: object.friction.sqrt(),
            restitution: object.restitution,
            linear_damping: object.linear_damping,
            angular_damping: object.angular_damping,
            gravity_scale: object.gravity_scale,
            layers: if object.collide { object.layers } else { 0 },
            mask: if object.collide { object.mask } else { 0 },
            can_sleep: object.can_sleep,
            sensor: object.sensor,
            continuous: object.continuous,
            rolling_resistance: object.rolling_resistance,
            locks,
            centre: frame.filter(|_| dynamic),
            origin,
            wheels: object.vehicle.as_ref().and_then(|vehicle| Chassis::new(vehicle, origin)).map(Box::new),
            convex: shape.as_convex().is_some(),
            core: shape.core(),
            gait: gait.map(Box::new),
            mount: object.joint.as_ref().and_then(|joint| joint.to).filter(|_| object.mounted),
        }
    }

    pub fn controls(&self) -> Controls {
        let given =
            |property: &Property| if let Property::Controls(controls) = property { Some(*controls) } else { None };
        self.stored.properties.iter().find_map(given).unwrap_or_default()
    }

    /// Players set these in most ticks, and nothing else here follows from them.
    pub fn with_controls(&self, controls: Controls) -> Self {
        let mut new = self.clone();
        match new.stored.properties.iter_mut().find(|property| matches!(property, Property::Controls(_))) {
            Some(old) if controls != Controls::default() => *old = Property::Controls(controls),
            _ => new.stored = self.stored.to_object().controls(controls).to_stored(),
        }
        Self { hash: new.stored.hash(), ..new }
    }

    pub fn to_object(&self, motion: &Motion) -> Object {
        let mut object = self.stored.to_object();
        motion.write_to(&mut object);
        object
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.stored.shape
    }

    /// At least how far its surface can move for each radian that it turns about its origin.
    #[inline]
    pub fn radius(&self) -> Fx {
        self.sweep + self.centre.map_or(Fx::ZERO, |centre| quick::spread(centre.position))
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Its wheels, if they act.
    #[inline]
    pub fn chassis(&self) -> Option<&Chassis> {
        self.wheels.as_deref().filter(|_| self.is_dynamic())
    }

    /// Whether a step moves it, unless it sleeps.
    pub fn moves_with(&self, motion: &Motion) -> bool {
        self.is_dynamic() || self.kind == BodyKind::Kinematic && !motion.is_still()
    }

    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        core::ptr::eq(self, other) || self.hash == other.hash && self.stored == other.stored
    }

    pub fn name(&self) -> Option<&str> {
        match self.stored.properties.first() {
            Some(Property::Name(name)) => name.as_deref(),
            _ => None,
        }
    }

    pub fn script(&self) -> Option<&str> {
        self.stored.properties.iter().find_map(|property| match property {
            Property::Script(source) => source.as_deref(),
            _ => None,
        })
    }

    pub fn data(&self, key: &str) -> Option<&Value> {
        self.stored.properties.iter().find_map(|property| match property {
            Property::Data(found, value) if found == key => value.as_ref(),
            _ => None,
        })
    }

    /// The joint with this name, as it was set and as it is solved.
    pub fn joint(&self, name: Option<&str>) -> Option<(&Joint, &Held)> {
        let index = self.stored.joints.binary_search_by(|(other, _)| other.as_deref().cmp(&name)).ok()?;
        Some((&self.stored.joints[index].1, &self.held[index]))
    }

    /// The objects that its joints are tied to.
    pub fn partners(&self) -> impl Iterator<Item = ObjectId> {
        self.held.iter().filter_map(|held| held.def.to)
    }

    #[inline]
    pub fn can_meet(&self) -> bool {
        self.layers != 0
    }

    /// Whether anything could push on it.
    #[inline]
    pub fn can_touch(&self) -> bool {
        self.can_meet() && self.mask != 0 && !self.sensor
    }

    /// Whether it has the same partners as `other`, and [`Self::meets`] the same objects.
    pub fn meets_as(&self, other: &Self) -> bool {
        let tie = |held: &Held| (held.def.to, held.def.collide);
        (self.kind, self.layers, self.mask, self.sensor) == (other.kind, other.layers, other.mask, other.sensor)
            && self.held.iter().map(tie).eq(other.held.iter().map(tie))
    }

    #[inline]
    fn shares_layers(&self, other: &Self) -> bool {
        self.layers & other.mask != 0 && other.layers & self.mask != 0
    }

    pub fn senses(&self, visitor: &Self, visitor_id: ObjectId) -> bool {
        self.sensor
            && !visitor.sensor
            && visitor.kind != BodyKind::Static
            && self.shares_layers(visitor)
            && self.mount != Some(visitor_id)
    }

    /// The frame that the solver works in, when the object is at `pose`.
    #[inline]
    pub fn centre_at(&self, pose: &Pose) -> Pose {
        self.centre.map_or(*pose, |centre| pose.after(&centre))
    }

    /// Whether one of its joints keeps it from touching that object.
    #[inline]
    pub fn shuns(&self, other: ObjectId) -> bool {
        self.held.iter().any(|held| held.def.to == Some(other) && !held.def.collide)
    }

    /// Whether layers, kinds and joints let the two objects touch.
    pub fn meets(&self, id: ObjectId, other: &Self, other_id: ObjectId) -> bool {
        self.shares_layers(other)
            && !(self.sensor || other.sensor)
            && (self.is_dynamic() || other.is_dynamic())
            && !self.shuns(other_id)
            && !other.shuns(id)
    }
}
