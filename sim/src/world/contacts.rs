//! Reads back the last step's contacts: which pairs touch, where, and how hard they pressed.

use alloc::vec::Vec;

use super::{ObjectRef, World};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::narrowphase::NarrowPhase;
use crate::object::Definition;
use crate::state::{Contact, Reference, Touch, TouchKind};

/// Two objects that touched in the last step. From [`World::contacts`].
#[derive(Clone, Debug)]
pub struct ContactPair<'a> {
    /// As the solver has them: the first is dynamic.
    objects: [ObjectRef<'a>; 2],
    manifolds: Vec<Contact>,
    step_seconds: Fx,
}

/// One place where a [`ContactPair`] touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Where it is, in the world.
    pub point: Vec3,
    /// The unit normal there, from [`ContactPair::a`] toward [`ContactPair::b`].
    pub normal: Vec3,
    /// Its part of [`ContactPair::impulse`], in N·s.
    pub impulse: Fx,
}

impl World {
    /// The pairs that touched in the last step, in id order. A sleeping pair keeps what it bore when it fell asleep.
    ///
    /// They are part of the state, so every machine reads the same, before and after a restore.
    ///
    /// ```
    /// use lockjoint_sim::{Object, Shape, World, fx, vec3};
    ///
    /// let mut world = World::new();
    /// world.spawn(Object::new(Shape::cuboid(vec3!(9, 1, 9))))?;
    /// world.spawn(Object::new(Shape::cuboid(vec3!(1, 1, 1))).at(vec3!(0, 1, 0)).dynamic().mass(fx!(10)))?;
    /// (0..60).for_each(|_| world.step());
    ///
    /// let pair = world.contacts().next().unwrap();
    /// let newtons = pair.impulse() * 60;
    /// assert!((newtons - fx!(98.1)).abs() < fx!(0.1));
    /// assert_eq!(pair.points().len(), 4);
    /// # Ok::<(), lockjoint_sim::Error>(())
    /// ```
    pub fn contacts(&self) -> impl Iterator<Item = ContactPair<'_>> {
        let state = &self.store.state;
        let (awake, asleep) = (state.contacts(), state.dormant().iter().flat_map(|(_, island)| &island.contacts));
        let mut touching = Vec::from_iter(awake.iter().chain(asleep).filter(|contact| contact.touching));
        touching.sort_by_key(|contact| (contact.a.min(contact.b), contact.a.max(contact.b), contact.key()));
        let step_seconds = state.settings.steps().1.tick_seconds();
        let pairs = touching.chunk_by(|one, other| one.pair() == other.pair()).filter_map(|manifolds| {
            let objects = [self.object(manifolds[0].a)?, self.object(manifolds[0].b)?];
            let manifolds = manifolds.iter().map(|&&contact| contact).collect();
            Some(ContactPair { objects, manifolds, step_seconds }).filter(ContactPair::is_current)
        });
        Vec::from_iter(pairs).into_iter()
    }

    /// The touches and sensors' overlaps that have begun and not ended, in id order. Each is a `Began` or an `Entered`, with no
    /// point, normal or impulse.
    pub fn open_touches(&self) -> Vec<Touch> {
        let inside = self.store.state.inside().iter().flat_map(|(a, others)| others.iter().map(move |&b| (a, b)));
        let entered = inside.filter(|(a, b)| a < b).map(|(a, b)| Touch::between(a, b, TouchKind::Entered));
        let began = self.contacts().map(|pair| Touch::between(pair.a(), pair.b(), TouchKind::Began));
        let mut open = Vec::from_iter(began.chain(entered));
        open.sort_unstable_by_key(Touch::key);
        open
    }
}

impl ContactPair<'_> {
    /// The lower id.
    pub fn a(&self) -> ObjectId {
        self.objects[0].id.min(self.objects[1].id)
    }

    /// The higher id.
    pub fn b(&self) -> ObjectId {
        self.objects[0].id.max(self.objects[1].id)
    }

    /// How hard they pressed on each other in the step, in N·s. It is along the normals, and leaves out friction.
    pub fn impulse(&self) -> Fx {
        self.manifolds.iter().map(|contact| contact.impulses.speed_change()).sum::<Fx>() * self.reduced_mass()
    }

    /// Up to four points for each patch, where the step found them. This repeats the pair's collision test.
    ///
    /// A patch's impulse is shared among its points as its load was at the end of the step. A patch has only its middle
    /// if it bounced, was met during the step, or was merged with another across a seam. After an impact, one patch may
    /// be given the whole pair's impulse.
    pub fn points(&self) -> Vec<ContactPoint> {
        let [first, second] = self.objects.map(|object| &*object.entry.definition);
        let (frame, mass, mut narrow_phase) = (self.frame(), self.reduced_mass(), NarrowPhase::default());
        let mut points = Vec::new();
        let mut add = |[point, normal]: [Vec3; 2], impulse| {
            let normal = frame.rotation.rotate(if self.objects[1].id == self.a() { normal } else { -normal });
            points.push(ContactPoint { point: frame.transform(point), normal, impulse });
        };
        for Contact { reference, impulses, .. } in &self.manifolds {
            let impulse = impulses.speed_change() * mass;
            let loads = impulses.normal.map(|load| i64::from(load.max(0)));
            let whole: i64 = loads.iter().sum();
            if reference.part >= Reference::FLEETING || whole == 0 && impulse > Fx::ZERO {
                narrow_phase.locate(first, second, reference).into_iter().for_each(|middle| add(middle, impulse));
            } else if let Some(manifold) = narrow_phase.recall(first, second, reference) {
                for (point, load) in manifold.points().iter().zip(loads) {
                    let on_second = point.on_a - manifold.normal * point.gap + manifold.shift;
                    add([on_second, manifold.normal], impulse * Fx::from_ratio(load, whole.max(1)));
                }
            }
        }
        points
    }

    /// Whether no edit since the step has changed what its manifolds were made from.
    fn is_current(&self) -> bool {
        let [first, second] = self.objects.map(|object| &*object.entry.definition);
        let fits = |it: &Reference| it.part >= Reference::FLEETING || it.stamp == Reference::stamp_of(first, second);
        first.is_dynamic() && self.manifolds.iter().all(|contact| fits(&contact.reference))
    }

    fn reduced_mass(&self) -> Fx {
        let [first, second] = self.objects.map(|object| &*object.entry.definition);
        reduced_mass(first, second)
    }

    /// Manifolds are in the frame of the second object's centre, as that was turned when the step began. Taking back the
    /// step's turn keeps the point of a rolling wheel under it.
    fn frame(&self) -> Pose {
        let second = self.objects[1];
        let (centre, spin) = (second.entry.definition.centre_at(&second.pose()), second.angular_velocity());
        let back = Quat::from_axis_angle(spin, -spin.length() * self.step_seconds);
        Pose::new(centre.position, back * centre.rotation)
    }
}

/// What turns a change in a pair's relative speed into an impulse. `a` is dynamic.
pub(super) fn reduced_mass(a: &Definition, b: &Definition) -> Fx {
    let (one, other) = (a.mass, b.mass);
    if b.is_dynamic() { one.min(other) * (one.max(other) / (one + other)) } else { one }
}
