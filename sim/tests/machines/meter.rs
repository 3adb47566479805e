//! Mechanical energy and the gaps at joints, from a model that shares no code with the engine.
//!
//! It takes shapes, masses and joints as they were given, and then reads only poses, velocities and joints' angles and speeds.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use lockjoint_sim::{BodyKind, Drive, Fx, Geometry, Joint, JointAxis, JointId, JointKind, ObjectId, Shape, World};

use crate::rig::*;
use crate::support::*;

/// The integrals of 1, r and r rᵀ over a solid.
#[derive(Clone, Copy)]
struct Moments {
    volume: f64,
    first: DVec3,
    second: DMat3,
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

impl Moments {
    /// A solid that is symmetric about the origin, by the mean squares of its coordinates.
    fn centred(volume: f64, squares: DVec3) -> Self {
        Self { volume, first: DVec3::ZERO, second: DMat3::from_diagonal(squares * volume) }
    }

    fn of(shape: &Shape) -> Self {
        match shape.geometry() {
            Geometry::Cuboid { size, .. } => Self::centred(real(size).element_product(), real(size).powf(2.0) / 12.0),
            Geometry::Sphere { radius, .. } => Self::sphere(radius.to_f64()),
            Geometry::Cylinder { radius, height, .. } => Self::cylinder(radius.to_f64(), height.to_f64()),
            Geometry::Capsule { radius, height, .. } => {
                // Each half ball is moved out by `half`, and had its centroid 3r/8 from its flat face.
                let (radius, half) = (radius.to_f64(), height.to_f64() / 2.0 - radius.to_f64());
                let mut ends = Self::sphere(radius);
                ends.second.y_axis.y += ends.volume * half * (half + 0.75 * radius);
                ends.and(Self::cylinder(radius, 2.0 * half))
            }
            Geometry::Hull(hull) => {
                let fans =
                    hull.polygons().flat_map(|face| face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
                let triangles = fans.map(|corners| corners.map(|corner| real(hull.vertices()[corner as usize])));
                triangles.map(Self::tetrahedron).reduce(Self::and).unwrap()
            }
            Geometry::Compound(compound) => {
                let parts = compound.parts().iter().map(|(shape, pose)| {
                    let Self { volume, first, second } = Self::of(shape);
                    let (turn, shift) = (DMat3::from_quat(real_turn(pose.rotation)), real(pose.position));
                    let first = turn * first;
                    let moved = outer(first, shift) + outer(shift, first) + outer(shift, shift) * volume;
                    Self { volume, first: first + shift * volume, second: turn * second * turn.transpose() + moved }
                });
                parts.reduce(Self::and).unwrap()
            }
            _ => panic!("a surface has no mass"),
        }
    }

    /// Between the origin and a triangle. It counts as negative if the triangle faces the origin.
    fn tetrahedron([a, b, c]: [DVec3; 3]) -> Self {
        let (volume, sum) = (a.cross(b).dot(c) / 6.0, a + b + c);
        let squares: DMat3 = [a, b, c, sum].map(|point| outer(point, point)).iter().sum();
        Self { volume, first: sum * volume / 4.0, second: squares * (volume / 20.0) }
    }

    fn sphere(radius: f64) -> Self {
        Self::centred(4.0 / 3.0 * PI * radius.powi(3), DVec3::splat(radius * radius / 5.0))
    }

    fn cylinder(radius: f64, height: f64) -> Self {
        let across = radius * radius / 4.0;
        Self::centred(PI * radius * radius * height, DVec3::new(across, height * height / 12.0, across))
    }

    fn and(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, first: self.first + other.first, second: self.second + other.second }
    }
}

struct Mass {
    id: ObjectId,
    mass: f64,
    weight: DVec3,
    centre: DVec3,
    /// The mean of r rᵀ about the centre. The inertia tensor is mass × (trace − spread).
    spread: DMat3,
}

impl Mass {
    fn energy(&self, world: &World) -> f64 {
        let object = world.object(self.id).unwrap();
        let rotation = real_turn(object.rotation());
        let spin = rotation.inverse() * real(object.angular_velocity()).map(f64::to_radians);
        let trace = self.spread.x_axis.x + self.spread.y_axis.y + self.spread.z_axis.z;
        let turning = trace * spin.length_squared() - spin.dot(self.spread * spin);
        let centre = real(object.position()) + rotation * self.centre;
        self.mass * (real(object.velocity()).length_squared() + turning) / 2.0 - self.weight.dot(centre)
    }
}

/// A joint, with its far end and its axis in the frame of its partner.
struct Tie {
    id: JointId,
    joint: Joint,
    far: DVec3,
    axis: DVec3,
}

impl Tie {
    /// From the far end to the anchor, in the partner's frame.
    fn span(&self, world: &World) -> DVec3 {
        let anchor = Frame::of(world, Some(self.id.object)).outward(real(self.joint.anchor));
        Frame::of(world, self.joint.to).inward(anchor) - self.far
    }

    fn length(&self) -> f64 {
        self.joint.length.map_or(1.0, Fx::to_f64)
    }

    fn energy(&self, world: &World) -> f64 {
        let sprung = self.joint.motor.and_then(|motor| Some((motor.drive, motor.stiffness?.to_f64())));
        if self.joint.kind != JointKind::Spring && sprung.is_none() {
            return 0.0;
        }
        let Some(reading) = world.joint_reading(self.id.clone()) else { return 0.0 };
        // A substep moves bodies at their new velocities, so those belong to half a substep before their positions.
        let rate = world.settings().tick_rate;
        let since = reading.speed().unwrap().to_f64() / f64::from(2 * rate * 240_u32.div_ceil(rate).max(2));
        let (stiffness, stretch) = match sprung {
            None => (self.joint.stiffness.map_or(50.0, Fx::to_f64), self.span(world).length() - self.length()),
            Some((Drive::Target(target), stiffness)) => {
                // A hinge's stiffness is in N·m a degree, and its work in N·m times radians.
                let unit = if self.joint.kind == JointKind::Hinge { PI / 180.0 } else { 1.0 };
                (stiffness * unit, (reading.position().unwrap() - target).to_f64())
            }
            Some(_) => panic!("the model has no springy ball joint"),
        };
        stiffness * (stretch - since).powi(2) / 2.0
    }

    fn gap(&self, world: &World) -> f64 {
        let span = self.span(world);
        match self.joint.kind {
            JointKind::Spring | JointKind::Gear => 0.0,
            JointKind::SixDof => {
                let own = real_turn(self.joint.zero.unwrap().rotation).inverse() * span;
                DVec3::from_array(
                    [0, 1, 2].map(|at| if self.joint.axes.contains_key(&JointAxis::ALL[at]) { 0.0 } else { own[at] }),
                )
                .length()
            }
            JointKind::Rope => span.length() - self.length(),
            JointKind::Slider => span.reject_from(self.axis).length(),
            _ => span.length(),
        }
    }
}

/// Measures a world that keeps the objects that it had when the meter was made.
pub struct Meter {
    masses: Vec<Mass>,
    ties: Vec<Tie>,
}

impl Meter {
    /// The world's joints must be at their zeros.
    pub fn new(world: &World) -> Self {
        let (mut masses, mut ties) = (Vec::new(), Vec::new());
        for (id, object) in world.objects().map(|object| (object.id(), object.to_object())) {
            if object.kind == BodyKind::Dynamic {
                let Moments { volume, first, second } = Moments::of(&object.shape);
                let (mass, centre) = (object.mass.map_or(object.density.to_f64() * volume, Fx::to_f64), first / volume);
                let weight = real(world.settings().gravity) * mass * object.gravity_scale.to_f64();
                masses.push(Mass { id, mass, weight, centre, spread: second / volume - outer(centre, centre) });
            }
            let named = object.joints.iter().map(|(name, joint)| (JointId::from((id, name.as_str())), joint));
            for (joint_id, joint) in object.joint.iter().map(|joint| (id.into(), joint)).chain(named) {
                let (own, other) = (Frame::of(world, Some(id)), Frame::of(world, joint.to));
                let far = joint.to_anchor.map_or(other.inward(own.outward(real(joint.anchor))), real);
                let axis = other.rotation.inverse() * own.rotation * joint.axis.map_or(DVec3::Y, real);
                ties.push(Tie { id: joint_id, joint: joint.clone(), far, axis });
            }
        }
        Self { masses, ties }
    }

    /// Joules of motion, of height above the origin, and in the springs that have not broken.
    pub fn energy(&self, world: &World) -> f64 {
        let springs: f64 = self.ties.iter().map(|tie| tie.energy(world)).sum();
        springs + self.masses.iter().map(|mass| mass.energy(world)).sum::<f64>()
    }

    /// Of all the dynamic bodies, in newtons.
    pub fn weight(&self) -> f64 {
        self.masses.iter().map(|mass| mass.weight.length()).sum()
    }

    /// The most metres that any joint is open, or any rope stretched.
    pub fn gap(&self, world: &World) -> f64 {
        most(self.ties.iter().map(|tie| tie.gap(world)))
    }
}

/// The most joules that the world has above its present energy after any of the next ticks.
pub fn energy_gained(world: &mut World, ticks: u32) -> f64 {
    let meter = Meter::new(world);
    let start = meter.energy(world);
    most((0..ticks).map(|_| meter.energy(world.run(1)))) - start
}

/// The widest that any joint opens in the next ticks.
pub fn widest_gap(world: &mut World, ticks: u32) -> f64 {
    let meter = Meter::new(world);
    most((0..ticks).map(|_| meter.gap(world.run(1))))
}

/// How far a series ever climbs above the least that it has been.
pub fn greatest_rise(series: &[f64]) -> f64 {
    most(series.iter().scan(f64::MAX, |least, &value| {
        *least = least.min(value);
        Some(value - *least)
    }))
}
