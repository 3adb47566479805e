//! The benchmark scenes, as lists of objects and timed events that any of the engines can load.

mod heaps;
mod jointed;
mod terrain;

use lockjoint_sim::{Edit, Fx, Motor, Object, ObjectId, Property, Rng, Settings, Shape, Vec3, World, fx, vec3};

pub use heaps::sleepers;
pub use terrain::{fleet, level, walkers};

pub type Builder = fn() -> Scene;

pub const ALL: [(&str, Builder); 12] = [
    ("chains", jointed::chains),
    ("pile", heaps::pile),
    ("pyramid", heaps::pyramid),
    ("sleepy", heaps::sleepy),
    ("blast", heaps::blast),
    ("hulls", heaps::hulls),
    ("washer", heaps::washer),
    ("arena", jointed::arena),
    ("tangle", jointed::tangle),
    ("rain", terrain::rain),
    ("cars", terrain::cars),
    ("net", jointed::net),
];

/// Those that are measured at ten times their size. All twelve would take many minutes.
pub const SCALED: [&str; 5] = ["chains", "pile", "pyramid", "sleepy", "arena"];

#[cfg(test)]
pub fn named(wanted: &str) -> Scene {
    ALL.iter().find(|(name, _)| *name == wanted).expect("there is such a scene").1()
}

/// What happens to an object before a tick's step.
#[derive(Clone)]
pub enum Event {
    Spawn(Box<Object>),
    Remove,
    Velocity(Vec3),
    /// For the motor of its unnamed hinge, in degrees.
    MotorTarget(Fx),
}

pub struct Scene {
    pub settings: Settings,
    /// Those that are there from the start, in id order. A joint's `to` comes before its object.
    pub objects: Vec<(ObjectId, Object)>,
    /// In order of tick.
    pub events: Vec<(u64, ObjectId, Event)>,
    /// Ids run from 1 to this, and include those of objects that are spawned later.
    pub ids: u64,
    rng: Rng,
}

impl Scene {
    /// With sleep turned off.
    fn empty() -> Self {
        let settings = Settings::default().sleep(false);
        Self { settings, objects: Vec::new(), events: Vec::new(), ids: 0, rng: Rng::new(1) }
    }

    fn floor() -> Self {
        let mut scene = Self::empty();
        scene.add(Object::new(Shape::cuboid(vec3!(400, 2, 400))).at(vec3!(0, -1, 0)));
        scene
    }

    fn next_id(&mut self) -> ObjectId {
        self.ids += 1;
        ObjectId::new(self.ids)
    }

    fn add(&mut self, object: Object) -> ObjectId {
        let id = self.next_id();
        self.objects.push((id, object));
        id
    }

    /// Events of one tick happen in the order in which they were scheduled.
    fn schedule(&mut self, tick: u64, id: ObjectId, event: Event) {
        self.events.insert(self.events.partition_point(|(other, ..)| *other <= tick), (tick, id, event));
    }

    /// A random vector with each component within ±`reach`'s.
    fn jitter(&mut self, reach: Vec3) -> Vec3 {
        reach.map(|part| self.rng.between(-part, part))
    }

    /// A random unit vector, with every direction as likely.
    fn direction(&mut self) -> Vec3 {
        let points = std::iter::repeat_with(|| self.jitter(Vec3::splat(Fx::ONE)));
        points.filter(|point| point.length() <= Fx::ONE).find_map(Vec3::normalize).expect("the points never end")
    }

    /// Copies of the whole scene, 500 m apart.
    pub fn times(&self, copies: i32) -> Self {
        let mut all = Self { settings: self.settings, ..Self::empty() };
        for copy in 0..copies {
            let before = all.ids;
            let renumbered = |id: ObjectId| ObjectId::new(before + id.get());
            let moved = |object: &Object| {
                let mut object = object.clone().at(object.position + cell(500 * copy, 0, 0));
                let joints = object.joint.iter_mut().chain(object.joints.values_mut());
                joints.for_each(|joint| joint.to = joint.to.map(renumbered));
                object
            };
            all.objects.extend(self.objects.iter().map(|(id, object)| (renumbered(*id), moved(object))));
            all.events.extend(self.events.iter().map(|(tick, id, event)| match event {
                Event::Spawn(object) => (*tick, renumbered(*id), Event::Spawn(Box::new(moved(object)))),
                other => (*tick, renumbered(*id), other.clone()),
            }));
            all.ids += self.ids;
        }
        all.events.sort_by_key(|&(tick, ..)| tick);
        all
    }

    pub fn events_at(&self, now: u64) -> impl Iterator<Item = (ObjectId, &Event)> {
        let due = &self.events[self.events.partition_point(|(tick, ..)| *tick < now)..];
        due.iter().take_while(move |(tick, ..)| *tick == now).map(|(_, id, event)| (*id, event))
    }

    pub fn world(&self) -> World {
        let mut world = World::with_settings(self.settings).expect("the settings are in range");
        world.apply(&Edit::Insert(self.objects.clone())).expect("the objects are in range");
        world
    }

    /// The events, as Lockjoint takes them.
    pub fn edits(&self) -> Vec<(u64, Edit)> {
        let edit = |id: ObjectId, event: &Event| match event {
            Event::Spawn(object) => Edit::Insert(vec![(id, Object::clone(object))]),
            Event::Remove => Edit::Remove(id),
            Event::Velocity(velocity) => Edit::Set(id, Property::Velocity(*velocity)),
            Event::MotorTarget(degrees) => Edit::SetMotor(id.into(), Some(Motor::target(*degrees))),
        };
        self.events.iter().map(|(tick, id, event)| (*tick, edit(*id, event))).collect()
    }
}

fn cell(x: i32, y: i32, z: i32) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

fn body(shape: Shape, position: Vec3) -> Object {
    Object::new(shape).at(position).dynamic()
}

/// A box, a sphere and a capsule in turn, each half a metre long.
fn mixed(index: i32) -> Shape {
    match index % 3 {
        0 => Shape::cuboid(Vec3::splat(fx!(0.5))),
        1 => Shape::sphere(fx!(0.25)),
        _ => Shape::capsule(fx!(0.125), fx!(0.5)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_world_accepts_every_event() {
        for (name, build) in ALL {
            let (scene, doubled) = (build(), build().times(2));
            for scene in [scene, doubled] {
                let mut world = scene.world();
                for (tick, edit) in scene.edits() {
                    world.apply(&edit).unwrap_or_else(|error| panic!("{name}, tick {tick}: {error}"));
                }
            }
        }
    }

    /// Between them, these have joints to the world, named joints, and every kind of event but a removal.
    #[test]
    fn each_copy_of_a_scene_moves_as_the_original_does() {
        for scene in ["chains", "arena", "net", "rain", "cars"].map(named) {
            let doubled = scene.times(2);
            let (mut world, edits) = (doubled.world(), doubled.edits());
            for tick in 0..70 {
                edits.iter().filter(|edit| edit.0 == tick).for_each(|(_, edit)| _ = world.apply(edit).unwrap());
                world.step();
            }
            let velocities: Vec<_> = world.objects().map(|object| object.velocity()).collect();
            let (first, second) = velocities.split_at(velocities.len() / 2);
            assert!(first == second && first.iter().any(|&velocity| velocity != Vec3::ZERO));
        }
    }
}
