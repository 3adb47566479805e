//! Random mechanisms that nothing drives, above the ground and among thrown bodies.
//!
//! Every joint starts closed and within its limits, and no two objects overlap. So all the energy that a scene will ever
//! be entitled to is in its motion, its height and its springs.

use glam::{DQuat, DVec3};
use lockjoint_sim::{
    AxisOptions, Edit, Filter, Joint, JointAxis, JointKind, Motor, Object, Pose, Quat, Rng, Shape, World,
};

use crate::rig::*;
use crate::support::*;

/// Metres: the range of a body's longest side.
const SIZES: [f64; 2] = [0.0101, 10.0];
/// Within what the engine takes for a force or a stiffness.
const STRONGEST: f64 = 1e9;
/// Each later part of a ragdoll, by the part that holds it and whether it is an elbow or a knee.
const LIMBS: [(usize, bool); 10] = [
    (0, false),
    (1, false),
    (1, false),
    (3, true),
    (1, false),
    (5, true),
    (0, false),
    (7, true),
    (0, false),
    (9, true),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Chain,
    Tree,
    Loop,
    Ragdoll,
}

pub struct Trial {
    pub world: World,
    /// Metres: the size of a typical body.
    pub scale: f64,
    pub summary: String,
}

pub fn trial(seed: u64) -> Trial {
    let mut yard = Yard::new(seed);
    let layout = yard.pick([Layout::Chain, Layout::Tree, Layout::Loop, Layout::Ragdoll]);
    let count = if layout == Layout::Ragdoll { LIMBS.len() + 1 } else { 3 + yard.below(9) };
    yard.mechanism(layout, count);
    if yard.one_in(3) {
        let (layout, count) = (yard.pick([Layout::Chain, Layout::Tree, Layout::Loop]), 2 + yard.below(5));
        yard.mechanism(layout, count);
    }
    (0..yard.below(3)).for_each(|_| yard.obstacle());
    (0..=yard.below(3)).for_each(|_| yard.throw());

    let any_rate = 20 + yard.below(221) as u32;
    let rate = yard.pick([20, 30, 60, 60, 120, 240, any_rate]);
    let (scale, ratio) = (yard.scale, yard.ratio);
    let summary = format!("{layout:?}, {} objects of {scale:.3} m, masses to {ratio} : 1, {rate} Hz", yard.parts.len());
    let settings = at_rate(rate).sleep(yard.one_in(2));
    Trial { world: world_with(settings, yard.parts.into_iter().map(|part| part.object)), scale, summary }
}

struct Part {
    object: Object,
    frame: Frame,
    /// Its length along its own Y, which is its longest side.
    size: f64,
    /// Zero if it is static.
    mass: f64,
}

struct Yard {
    rng: Rng,
    scale: f64,
    /// The most that one body outweighs another.
    ratio: f64,
    /// The greatest restitution.
    bounce: f64,
    /// The ground is first. A part's id is one more than its index.
    parts: Vec<Part>,
    /// The parts without their joints, to ask where there is room.
    taken: World,
}

impl Yard {
    fn new(seed: u64) -> Self {
        let mut yard =
            Self { rng: Rng::new(seed), scale: 1.0, ratio: 1.0, bounce: 0.0, parts: Vec::new(), taken: World::new() };
        yard.scale = yard.spread(SIZES[0], SIZES[1]);
        yard.ratio = yard.pick([1.0, 10.0, 100.0, 1000.0, 10_000.0, 10_000.0]);
        yard.bounce = yard.pick([0.0, 0.0, 0.5, 1.0]);
        let ground = yard.surface(block(2000, 100, 2000).at(v(0, -50, 0)));
        yard.add(Part { object: ground, frame: Frame::default(), size: 0.0, mass: 0.0 });
        yard
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.below(limit as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)]
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.fraction().to_f64()
    }

    /// Even in the logarithm.
    fn spread(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// From 0 to 1, and often at one end.
    fn share(&mut self) -> f64 {
        let within = self.between(0.0, 1.0);
        self.pick([0.0, 1.0, within, within])
    }

    fn direction(&mut self) -> DVec3 {
        let (y, bearing) = (self.between(-1.0, 1.0), self.between(0.0, std::f64::consts::TAU));
        (DVec3::new(bearing.cos(), 0.0, bearing.sin()) * (1.0 - y * y).sqrt()).with_y(y)
    }

    /// Metres a second: what a fall through about one body's length gives.
    fn pace(&self) -> f64 {
        (G * self.scale).sqrt()
    }

    fn surface(&mut self, object: Object) -> Object {
        object.friction(n(self.share())).restitution(n(self.share() * self.bounce))
    }

    fn shape(&mut self, size: f64) -> Shape {
        let [x, z] = [0; 2].map(|_| size * self.between(0.15, 1.0));
        match self.below(10) {
            0..=2 => Shape::cuboid(v(x, size, z)),
            3 | 4 => Shape::sphere(n(size / 2.0)),
            5 | 6 => Shape::capsule(n(x * 0.45), n(size)),
            7 => Shape::cylinder(n(x / 2.0), n(size)),
            8 => {
                let (half, x, z) = (size / 2.0, (x + size) / 4.0, (z + size) / 4.0);
                Shape::hull(&[v(0, half, 0), v(x, -half, z), v(-x, -half, z), v(0, -half, -z)]).unwrap()
            }
            _ => {
                // A mallet, whose centre of mass is not at its origin.
                let handle = (Shape::cuboid(v(0.2 * size, 0.7 * size, 0.2 * size)), v(0, -0.15 * size, 0));
                let head = (Shape::cuboid(v(x, 0.3 * size, z)), v(0.1 * x, 0.35 * size, 0));
                Shape::compound([handle, head].map(|(shape, at)| (shape, Pose::new(at, Quat::IDENTITY)))).unwrap()
            }
        }
    }

    /// A body at the origin, with its length along `along`.
    fn body(&mut self, along: DVec3) -> Part {
        let variety = if self.one_in(10) { 10.0 } else { 1.6 };
        let size = (self.scale * self.spread(1.0 / variety, variety)).clamp(SIZES[0], SIZES[1]);
        let mass = (30.0 * self.scale.powi(3)).max(2e-4) * self.ratio.powf(self.share());
        let rotation = DQuat::from_rotation_arc(DVec3::Y, along) * DQuat::from_rotation_y(self.between(-3.0, 3.0));
        let object = Object::new(self.shape(size)).dynamic().mass(n(mass)).rotated(fixed_turn(rotation));
        Part { object: self.surface(object), frame: Frame { position: DVec3::ZERO, rotation }, size, mass }
    }

    fn add(&mut self, part: Part) -> usize {
        let stand_in = Object::new(part.object.shape.clone()).at(part.object.position).rotated(part.object.rotation);
        self.parts.push(part);
        self.taken.apply(&Edit::Insert(vec![(id(self.parts.len() as u64), stand_in)])).unwrap();
        self.parts.len() - 1
    }

    /// Adds the part at `position` if there is room, and gives its index.
    fn try_add(&mut self, mut part: Part, position: DVec3) -> Option<usize> {
        (part.frame.position, part.object.position) = (position, fixed(position));
        let pose = Pose::new(part.object.position, part.object.rotation);
        let clear = position.y > 0.0 && self.taken.overlaps(&part.object.shape, pose, Filter::new()).is_empty();
        clear.then(|| self.add(part))
    }

    /// Tries until there is room. Each try is given a factor, growing from 1, by which to stand further off.
    fn find_room(&mut self, mut attempt: impl FnMut(&mut Self, f64) -> Option<usize>) -> usize {
        (0..400).find_map(|tries| attempt(self, 1.03_f64.powi(tries))).expect("there is no room")
    }

    fn mechanism(&mut self, layout: Layout, count: usize) {
        let hung = self.one_in(if layout == Layout::Ragdoll { 6 } else { 2 });
        let mut heading = self.direction();
        let root = self.find_room(|yard, room| {
            let height = yard.between(0.5, if hung { count as f64 } else { 2.0 });
            let position = (yard.direction() * 2.0).with_y(height) * yard.scale * room;
            let part = yard.body(heading);
            yard.try_add(part, position)
        });
        if hung {
            let Part { frame, size, .. } = self.parts[root];
            self.tie(root, None, frame.position - heading * size / 2.0, None);
        }
        for (i, own) in (root + 1..root + count).enumerate() {
            let (parent, wander) = match layout {
                Layout::Chain => (own - 1, 0.5),
                Layout::Loop => (own - 1, 1.5),
                Layout::Tree => (root + self.below(i + 1), 3.0),
                Layout::Ragdoll => (root + LIMBS[i].0, if LIMBS[i].1 { 0.5 } else { 3.0 }),
            };
            let mut pivot = DVec3::ZERO;
            self.find_room(|yard, room| {
                heading = (heading + yard.direction() * wander * room).normalize_or(DVec3::Y);
                let Part { frame, size, .. } = yard.parts[parent];
                pivot = frame.position + heading * size * 0.52 * room;
                let part = yard.body(heading);
                let position = pivot + heading * part.size * 0.52;
                yard.try_add(part, position)
            });
            self.tie(own, Some(parent), pivot, (layout == Layout::Ragdoll).then(|| LIMBS[i].1));
        }
        if layout == Layout::Loop {
            let last = root + count - 1;
            for closing in 0..=self.below(3) {
                let own = if closing == 0 { last } else { root + 1 + self.below(count - 1) };
                let to = Some(root + self.below((own - root).div_ceil(2))).filter(|_| !(hung && self.one_in(2)));
                let far = to.map_or(self.parts[own].frame.position + self.direction() * self.scale, |to| {
                    self.parts[to].frame.position
                });
                self.tie(own, to, self.parts[own].frame.position.midpoint(far), None);
            }
        }
        if !hung {
            let velocity = self.direction() * self.pace() * self.between(0.0, 2.0);
            let spin = self.direction() * self.pace() / self.scale * self.between(0.0, 0.5);
            let middle = self.parts[root].frame.position;
            for Part { object, frame, .. } in &mut self.parts[root..] {
                object.velocity = fixed(velocity + spin.cross(frame.position - middle));
                object.angular_velocity = fixed(spin.map(f64::to_degrees));
            }
        }
    }

    /// Joins a part to another, or to the world, at `pivot`. A ragdoll's `limb` is a hinge if true, and else a ball.
    fn tie(&mut self, own: usize, to: Option<usize>, pivot: DVec3, limb: Option<bool>) {
        let Part { frame, mass, .. } = self.parts[own];
        let other_mass = to.map_or(mass, |to| self.parts[to].mass);
        let masses = [mass.min(other_mass), mass.max(other_mass)];
        let (low, high) = (-self.share(), self.share());
        let (axis, swing) = (fixed(self.direction()), n(self.between(5.0, 120.0)));
        let hinge = Joint::hinge().axis(axis);
        let slider = Joint::slider().axis(axis);
        let kind = limb.map_or_else(|| self.below(15), |bends| if bends { 1 } else { 6 });
        let mut joint = match kind {
            0 => self.resisted(hinge, masses, true),
            1 => hinge.limits(n(low * 130.0), n(high * 130.0)),
            2 => self.resisted(hinge.limits(n(low * 90.0), n(high * 90.0)), masses, true),
            3 | 4 => Joint::ball(),
            5 => Joint::ball().swing(swing),
            6 => Joint::ball().swing(swing).limits(n(low * 45.0), n(high * 45.0)),
            7 => self.brake(Joint::ball(), masses, self.scale),
            8 => self.resisted(slider.limits(n(low * self.scale), n(high * self.scale)), masses, false),
            9 => Joint::weld(),
            10 if self.one_in(3) => self.resisted(slider, masses, false),
            10 => Joint::rope(),
            13 => self.six_dof(),
            14 => {
                let friction = n(STRONGEST.min(self.pick(masses) * G * self.scale * self.spread(0.01, 3.0)));
                [hinge, Joint::ball()][self.below(2)].clone().friction(friction)
            }
            _ => Joint::spring(),
        };
        joint = joint.anchor(fixed(frame.inward(pivot)));
        joint.to = to.map(|to| id(to as u64 + 1));
        if matches!(joint.kind, JointKind::Rope | JointKind::Spring) {
            let near = frame.position.lerp(pivot, self.share() * 0.9);
            let other = to.map_or_else(Frame::default, |to| self.parts[to].frame);
            let far = if to.is_some() { pivot.lerp(other.position, self.between(0.3, 1.0)) } else { pivot };
            joint = joint.anchor(fixed(frame.inward(near))).to_anchor(fixed(other.inward(far)));
            joint = if joint.kind == JointKind::Rope {
                joint.length(n(near.distance(far) * (1.000_001 + self.share())))
            } else {
                let (stiffness, damping, wound) = self.spring(masses);
                let length = near.distance(far) * (1.0 + 0.4 * wound * (low + high));
                joint.length(n(length)).stiffness(n(stiffness)).damping(n(damping))
            };
        }
        if self.one_in(6) {
            // Two parts that had passed through each other would be left deep in overlap by the break.
            joint = joint.collide(true);
            let force = self.pick(masses) * G * self.spread(0.5, 100.0);
            joint = match self.one_in(3) {
                true => joint.break_torque(n(STRONGEST.min(force * self.scale))),
                false => joint.break_force(n(STRONGEST.min(force))),
            };
        } else if self.one_in(5) {
            joint = joint.collide(true);
        }
        let is_hinged =
            |part: usize| self.parts[part].object.joint.as_ref().is_some_and(|it| it.kind == JointKind::Hinge);
        let can_mesh = joint.kind == JointKind::Hinge && self.parts[own].object.joint.is_none();
        let mate = (1..own).rev().find(|&part| can_mesh && is_hinged(part)).filter(|_| self.one_in(4));
        let gear = mate.map(|mate| Joint::gear(id(mate as u64 + 1), n(self.pick([-3.0, -1.0, 0.5]))).collide(true));
        let object = &mut self.parts[own].object;
        object.joints.extend(gear.map(|gear| ("gear".into(), gear)));
        match object.joint {
            None => object.joint = Some(joint),
            Some(_) => drop(object.joints.insert(format!("loop {}", object.joints.len()), joint)),
        }
    }

    /// It turns about at most two axes, so its gimbal never locks, and moves along at most one.
    fn six_dof(&mut self) -> Joint {
        let (along, locked) = (self.below(6), 3 + self.below(3));
        let free = (0..6).filter(|&axis| if axis < 3 { axis == along } else { axis != locked });
        free.fold(Joint::six_dof(), |joint, axis| {
            let [low, high] =
                [-self.share(), self.share()].map(|share| n(share * if axis < 3 { self.scale } else { 100.0 }));
            let options = if axis >= 3 && self.one_in(2) {
                AxisOptions::default()
            } else {
                AxisOptions::default().limits(low, high)
            };
            joint.free(JointAxis::ALL[axis], options)
        })
    }

    /// N/m, N·s/m, and 1 if the spring may start wound up or else 0. One that suits the heavier body starts at rest,
    /// or it would fire the lighter past the engine's top speed.
    fn spring(&mut self, masses: [f64; 2]) -> (f64, f64, f64) {
        let stiff = self.one_in(3);
        let mass = masses[usize::from(stiff)];
        let rate = self.pace() / self.scale * self.spread(0.5, if stiff { 30.0 } else { 6.0 });
        let ratio = self.pick([0.0, 0.0, 0.05, 1.0]);
        (STRONGEST.min(mass * rate * rate), STRONGEST.min(2.0 * ratio * mass * rate), f64::from(!stiff))
    }

    fn brake(&mut self, joint: Joint, masses: [f64; 2], lever: f64) -> Joint {
        let force = STRONGEST.min(self.pick(masses) * G * lever * self.spread(0.05, 5.0));
        let joint = joint.motor(Motor::speed(n(0)));
        if self.one_in(4) { joint } else { joint.force(n(force)) }
    }

    /// A hinge or slider that is left free, braked, or sprung toward its zero.
    fn resisted(&mut self, joint: Joint, masses: [f64; 2], turns: bool) -> Joint {
        match self.below(4) {
            0 => self.brake(joint, masses, if turns { self.scale } else { 1.0 }),
            1 => {
                let (stiffness, damping, _) = self.spring(masses);
                let unit = if turns { (self.scale * self.scale / 4.0).to_radians() } else { 1.0 };
                joint.motor(Motor::target(n(0)).spring(n(stiffness * unit), n(damping * unit)))
            }
            _ => joint,
        }
    }

    /// Where some dynamic part is.
    fn target(&mut self) -> DVec3 {
        let places: Vec<_> = self.parts.iter().filter(|part| part.mass > 0.0).map(|part| part.frame.position).collect();
        places[self.below(places.len())]
    }

    /// A static shape, most often below a part.
    fn obstacle(&mut self) {
        self.find_room(|yard, room| {
            let along = yard.direction();
            let part = yard.body(along);
            let object = yard.surface(Object::new(part.object.shape.clone()).rotated(part.object.rotation));
            let position = yard.target() + (yard.direction() * 1.5 * room - DVec3::Y) * yard.scale;
            yard.try_add(Part { object, mass: 0.0, ..part }, position)
        });
    }

    fn throw(&mut self) {
        self.find_room(|yard, room| {
            let (along, from) = (yard.direction(), yard.direction());
            let mut part = yard.body(along);
            let speed = if yard.one_in(8) { yard.between(5.0, 30.0) } else { yard.pace() * yard.spread(1.0, 6.0) };
            let spin = yard.direction() * yard.share() * 3.0 * yard.pace() / part.size.max(yard.scale);
            part.object = part.object.velocity(fixed(-from * speed)).angular_velocity(fixed(spin.map(f64::to_degrees)));
            let position = yard.target() + from * (yard.scale + part.size) * yard.between(0.6, 1.5) * room;
            yard.try_add(part, position)
        });
    }
}
