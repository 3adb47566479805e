//! A person in a level, and levels made of boxes, a mesh or a heightfield.

use glam::DVec3;
use lockjoint_sim::{Character, Controls, Intent, Object, ObjectId, Property, Settings, Shape, Stride, World};

use crate::support::*;

pub const RADIUS: f64 = 0.3;
pub const HEIGHT: f64 = 1.8;
pub const SKIN: f64 = 0.004;
/// From the capsule's axis to a wall that it stands against.
pub const CLEAR: f64 = RADIUS + SKIN;
pub const MM: f64 = 0.001;

/// A character with its feet here.
pub fn person(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Object {
    Character::capsule(n(RADIUS), n(HEIGHT)).at(v(x, y.into() + HEIGHT / 2.0 + SKIN, z))
}

/// The same, driven by the step.
pub fn walker(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Object {
    person(x, y, z).character(Character::new())
}

pub fn massless(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Object {
    let mut object = walker(x, y, z);
    object.mass = None;
    object
}

pub fn going(x: impl Into<f64>, z: impl Into<f64>) -> Controls {
    Controls::default().walk(v(x, 0, z))
}

pub fn steer(world: &mut World, id: ObjectId, controls: Controls) {
    world.set(id, Property::Controls(controls)).unwrap();
}

/// The skin's width under the bottom of the capsule.
pub fn feet(body: &Body) -> DVec3 {
    body.position - DVec3::Y * (HEIGHT / 2.0 + SKIN)
}

pub fn walk(x: impl Into<f64>, z: impl Into<f64>) -> Intent {
    Intent::walk(v(x, 0, z))
}

pub fn stand() -> Intent {
    Intent::default()
}

/// The character after one tick.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The skin's width under the bottom of the capsule.
    pub feet: DVec3,
    pub velocity: DVec3,
    pub stride: Stride,
}

impl Moment {
    pub fn stands(&self) -> bool {
        self.stride.ground.is_some()
    }
}

/// The character is [`IT`].
pub struct Rig {
    pub world: World,
    pub rules: Character,
}

impl Rig {
    pub fn new(person: Object, level: impl IntoIterator<Item = Object>) -> Self {
        Self::with(Settings::default(), person, level)
    }

    pub fn with(settings: Settings, person: Object, level: impl IntoIterator<Item = Object>) -> Self {
        Self { world: world_with(settings, [person].into_iter().chain(level)), rules: Character::new() }
    }

    pub fn tick(&mut self, intent: Intent) -> Moment {
        let stride = self.rules.drive(&mut self.world, IT, intent).unwrap();
        let body = self.world.after(1);
        assert_eq!(Character::is_grounded(&self.world.object(IT).unwrap()), stride.ground.is_some());
        Moment { feet: feet(&body), velocity: body.velocity, stride }
    }

    pub fn path(&mut self, intent: Intent, ticks: u32) -> Vec<Moment> {
        (0..ticks).map(|_| self.tick(intent)).collect()
    }

    pub fn after(&mut self, intent: Intent, ticks: u32) -> Moment {
        self.path(intent, ticks).pop().unwrap()
    }

    /// Once it has found its feet.
    pub fn settled(mut self) -> Self {
        assert!(self.after(stand(), 30).stands());
        self
    }
}

pub fn most(path: &[Moment], measure: impl Fn(&Moment) -> f64) -> f64 {
    path.iter().map(measure).fold(f64::MIN, f64::max)
}

#[derive(Clone, Copy, Debug)]
pub enum Made {
    Boxes,
    Mesh,
    Heightfield,
}

pub const EVERY_WAY: [Made; 3] = [Made::Boxes, Made::Mesh, Made::Heightfield];
/// A heightfield has no upright faces.
pub const WITH_RISERS: [Made; 2] = [Made::Boxes, Made::Mesh];

/// Ground with this outline in X and Y, 40 m wide. For a heightfield, the corners must be at whole metres of X.
pub fn terrain(made: Made, outline: &[(f64, f64)]) -> Vec<Object> {
    match made {
        Made::Boxes => outline.windows(2).map(|ends| slab(ends[0], ends[1])).collect(),
        Made::Mesh => {
            let vertices: Vec<_> = outline.iter().flat_map(|&(x, y)| [v(x, y, -20), v(x, y, 20)]).collect();
            let strips = (0..outline.len() as u32 - 1).map(|at| 2 * at);
            let triangles: Vec<_> = strips.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]).collect();
            vec![Object::new(Shape::mesh(vertices, triangles).unwrap())]
        }
        Made::Heightfield => {
            let (first, last) = (outline[0].0, outline[outline.len() - 1].0);
            let row: Vec<_> = (first as i32..=last as i32).map(|x| n(height_of(outline, x.into()))).collect();
            let shape = Shape::heightfield(row.repeat(41), row.len() as u32, [n(last - first), n(40)]).unwrap();
            vec![Object::new(shape).at(v((first + last) / 2.0, 0, 0))]
        }
    }
}

fn height_of(outline: &[(f64, f64)], x: f64) -> f64 {
    let [(x0, y0), (x1, y1)] = *outline.array_windows().find(|[_, end]| x <= end.0).unwrap();
    y0 + (y1 - y0) * (x - x0) / (x1 - x0)
}

/// A thin box whose top runs between two points.
fn slab((x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> Object {
    let (angle, half) = ((y1 - y0).atan2(x1 - x0), 0.025);
    let centre = v((x0 + x1) / 2.0 + half * angle.sin(), (y0 + y1) / 2.0 - half * angle.cos(), 0);
    block((x1 - x0).hypot(y1 - y0), 2.0 * half, 40).at(centre).rotated(turn(0, 0, angle.to_degrees()))
}

pub fn tan(degrees: f64) -> f64 {
    degrees.to_radians().tan()
}

/// Level to x = 2, a slope to x = 6, and level again.
pub fn hill(made: Made, degrees: f64) -> Vec<Object> {
    let top = 4.0 * tan(degrees);
    terrain(made, &[(-20.0, 0.0), (2.0, 0.0), (6.0, top), (30.0, top)])
}

/// A step up, or down, at x = 2.
pub fn ledge(made: Made, height: f64) -> Vec<Object> {
    terrain(made, &[(-20.0, 0.0), (2.0, 0.0), (2.0, height), (30.0, height)])
}

/// A wall 4 m high, whose face passes through (x, 0, 0) and looks along −X until it is turned.
pub fn wall(x: f64, degrees: f64) -> Object {
    let rotation = turn(0, degrees, 0);
    block(1, 4, 60).at(v(x, 2, 0) + rotation.rotate(v(0.5, 0, 0))).rotated(rotation)
}
