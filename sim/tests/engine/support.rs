//! Short ways to build a world, run it, and read it in `f64`.

use glam::{DQuat, DVec3};
use lockjoint_sim::{Edit, Fx, Object, ObjectId, Quat, Settings, Shape, Vec3, World};

pub const G: f64 = 9.81;

/// The first object given to [`world`], which is the one that most tests watch.
pub const IT: ObjectId = id(1);
pub const OTHER: ObjectId = id(2);

pub const fn id(number: u64) -> ObjectId {
    ObjectId::new(number)
}

pub fn n(value: impl Into<f64>) -> Fx {
    Fx::from_f64(value.into())
}

pub fn v(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Vec3 {
    Vec3::new(n(x), n(y), n(z))
}

pub fn real(vector: Vec3) -> DVec3 {
    DVec3::from_array(vector.to_array().map(Fx::to_f64))
}

pub fn turn(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Quat {
    Quat::from_euler(v(x, y, z))
}

pub fn block(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Object {
    Object::new(Shape::cuboid(v(x, y, z)))
}

/// A dynamic cube. [`ball`] and [`capsule`] are dynamic too, and a [`block`] is static.
pub fn cube(side: impl Into<f64> + Copy) -> Object {
    block(side, side, side).dynamic()
}

pub fn ball(radius: impl Into<f64>) -> Object {
    Object::new(Shape::sphere(n(radius))).dynamic()
}

pub fn capsule(radius: impl Into<f64>, height: impl Into<f64>) -> Object {
    Object::new(Shape::capsule(n(radius), n(height))).dynamic()
}

/// Its top is the plane y = 0.
pub fn ground() -> Object {
    block(400, 2, 400).at(v(0, -1, 0))
}

pub fn numbered(objects: impl IntoIterator<Item = Object>) -> Vec<(ObjectId, Object)> {
    (1..).map(id).zip(objects).collect()
}

/// A world of these objects, under the ids 1, 2, 3 and so on.
#[track_caller]
pub fn world_with(settings: Settings, objects: impl IntoIterator<Item = Object>) -> World {
    let mut world = World::with_settings(settings).unwrap();
    world.apply(&Edit::Insert(numbered(objects))).unwrap();
    world
}

#[track_caller]
pub fn world(objects: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default(), objects)
}

#[track_caller]
pub fn weightless(objects: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default().gravity(Vec3::ZERO), objects)
}

#[track_caller]
pub fn sleepless(objects: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default().sleep(false), objects)
}

/// One object at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
    pub asleep: bool,
    joint: Option<f64>,
}

impl Body {
    /// The angle, offset or span of its unnamed joint.
    pub fn joint(&self) -> f64 {
        self.joint.expect("the object has no joint with a position")
    }

    /// A point of the body, in the world's frame.
    pub fn point(&self, x: f64, y: f64, z: f64) -> DVec3 {
        self.position + self.rotation * DVec3::new(x, y, z)
    }
}

pub trait Watch {
    fn run(&mut self, ticks: u32) -> &mut Self;

    fn body(&self, id: ObjectId) -> Body;

    /// [`IT`], some ticks from now.
    fn after(&mut self, ticks: u32) -> Body {
        self.run(ticks).body(IT)
    }

    /// [`IT`] after each of the next ticks.
    fn track(&mut self, ticks: u32) -> Vec<Body> {
        (0..ticks).map(|_| self.after(1)).collect()
    }
}

impl Watch for World {
    fn run(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| self.step());
        self
    }

    fn body(&self, id: ObjectId) -> Body {
        let object = self.object(id).expect("the object has gone");
        Body {
            position: real(object.position()),
            rotation: DQuat::from_array(object.rotation().to_array().map(Fx::to_f64)),
            velocity: real(object.velocity()),
            spin: real(object.angular_velocity()).map(f64::to_radians),
            asleep: object.is_asleep(),
            joint: self.joint_reading(id).and_then(|reading| reading.position()).map(Fx::to_f64),
        }
    }
}

pub fn highest(path: &[Body], measure: impl Fn(&Body) -> f64) -> f64 {
    path.iter().map(measure).fold(f64::MIN, f64::max)
}

/// Seconds between the downward zero crossings of a signal sampled at 60 Hz.
pub fn period(path: &[Body], signal: impl Fn(&Body) -> f64) -> f64 {
    let samples = path.windows(2).enumerate().map(|(tick, pair)| (tick as f64, signal(&pair[0]), signal(&pair[1])));
    let crossings: Vec<_> = samples.filter(|&(_, a, b)| a > 0.0 && b <= 0.0).map(|(t, a, b)| t + a / (a - b)).collect();
    assert!(crossings.len() > 2, "it does not oscillate");
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64 / 60.0
}

#[track_caller]
pub fn near(got: f64, want: impl Into<f64>, within: impl Into<f64>, what: &str) {
    let (want, within) = (want.into(), within.into());
    assert!((got - want).abs() <= within, "{what}: {got:.6}, wanted {want:.6} within {within:.6}");
}

#[track_caller]
pub fn near_vector(got: DVec3, want: [f64; 3], within: f64, what: &str) {
    assert!(got.distance(want.into()) <= within, "{what}: {got:.6}, wanted {want:.6?} within {within:.6}");
}

#[track_caller]
pub fn at_most(got: f64, limit: impl Into<f64>, what: &str) {
    let limit = limit.into();
    assert!(got <= limit, "{what}: {got:.6}, wanted at most {limit:.6}");
}

/// Fails unless the two worlds have the same bytes, and names the first properties that differ.
#[track_caller]
pub fn assert_same(a: &World, b: &World) {
    let (a, b) = (a.save(), b.save());
    if a.to_bytes() != b.to_bytes() || a.hash() != b.hash() {
        panic!("at tick {}: {:?}", a.tick(), a.differences(&b).iter().take(3).collect::<Vec<_>>());
    }
}

/// How many seeded cases to try. `PROPTEST_CASES` asks for more of them.
pub fn cases(usual: usize) -> usize {
    std::env::var("PROPTEST_CASES").map_or(usual, |count| count.parse().unwrap())
}
