//! Random shapes, each with a model of itself that knows only the distance to a point. It shares nothing with the engine.

use glam::{DAffine3, DQuat, DVec2, DVec3};
use lockjoint_sim::{Fx, Pose, Quat, Rng, Shape, Vec3};

use crate::support::*;

#[derive(Clone, Debug)]
enum Solid {
    /// A radius around a spine of this half length.
    Round(f64, f64),
    Cylinder(f64, f64),
    /// Wound outward.
    Polyhedron(Vec<[DVec3; 3]>),
    Triangle([DVec3; 3]),
}

#[derive(Clone, Debug)]
pub struct Piece {
    solid: Solid,
    frame: DAffine3,
    inverse: DAffine3,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub shape: Shape,
    pub pose: Pose,
    pub pieces: Vec<Piece>,
}

fn affine(pose: Pose) -> DAffine3 {
    let rotation = DQuat::from_array(pose.rotation.to_array().map(Fx::to_f64)).normalize();
    DAffine3::from_rotation_translation(rotation, real(pose.position))
}

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize()
}

fn to_triangle(corners @ [a, b, c]: [DVec3; 3], p: DVec3) -> f64 {
    let (edges, up) = ([(a, b), (b, c), (c, a)], normal(corners));
    if edges.iter().all(|&(from, to)| (to - from).cross(p - from).dot(up) >= 0.0) {
        return up.dot(p - a).abs();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        p.distance(from.lerp(to, ((p - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
}

/// Every three points that have all the others behind them.
fn wrap(points: &[Vec3]) -> Solid {
    let (points, mut faces): (Vec<_>, Vec<_>) = (points.iter().map(|&point| real(point)).collect(), Vec::new());
    for (i, &a) in points.iter().enumerate() {
        for (j, &b) in points[..i].iter().enumerate() {
            let both_ways = points[..j].iter().flat_map(|&c| [[a, b, c], [a, c, b]]);
            faces.extend(both_ways.filter(|&face| points.iter().all(|&p| normal(face).dot(p - a) < 1e-12)));
        }
    }
    Solid::Polyhedron(faces)
}

impl Piece {
    fn new(solid: Solid, frame: DAffine3) -> Self {
        Self { solid, frame, inverse: frame.inverse() }
    }

    /// Negative inside.
    pub fn distance(&self, point: DVec3) -> f64 {
        let p = self.inverse.transform_point3(point);
        match self.solid {
            Solid::Round(radius, half) => p.distance(DVec3::Y * p.y.clamp(-half, half)) - radius,
            Solid::Cylinder(radius, half) => {
                let out = DVec2::new(p.x.hypot(p.z) - radius, p.y.abs() - half);
                out.max(DVec2::ZERO).length() + out.max_element().min(0.0)
            }
            Solid::Polyhedron(ref faces) => {
                let height = faces.iter().map(|&face| normal(face).dot(p - face[0])).fold(f64::MIN, f64::max);
                if height < 0.0 {
                    height
                } else {
                    faces.iter().map(|&face| to_triangle(face, p)).fold(f64::MAX, f64::min)
                }
            }
            Solid::Triangle(corners) => to_triangle(corners, p),
        }
    }

    /// The least distance along a segment. Distance to a convex piece is convex, so a ternary search finds it.
    pub fn clearance(&self, mut from: DVec3, mut to: DVec3) -> f64 {
        for _ in 0..55 {
            let (early, late) = (from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0));
            let (first, second) = (self.distance(early), self.distance(late));
            if first - from.distance(to) > 1.0 {
                return 1.0;
            }
            if first < second { to = late } else { from = early }
        }
        self.distance(from)
    }

    /// Some balls, many of no size, that lie within the piece and touch its surface.
    pub fn balls(&self) -> Vec<(DVec3, f64)> {
        let mut balls: Vec<_> = match self.solid {
            Solid::Round(radius, half) => [-half, 0.0, half].map(|y| (DVec3::Y * y, radius)).into(),
            Solid::Cylinder(radius, half) => (0..10)
                .map(|k| {
                    (
                        DVec3::new(
                            f64::from(k).cos() * radius,
                            half * f64::from(k % 2 * 2 - 1),
                            f64::from(k).sin() * radius,
                        ),
                        0.0,
                    )
                })
                .collect(),
            Solid::Polyhedron(ref faces) => faces.iter().flatten().map(|&corner| (corner, 0.0)).collect(),
            Solid::Triangle(corners) => corners.map(|corner| (corner, 0.0)).into(),
        };
        balls.sort_by(|a, b| a.0.to_array().partial_cmp(&b.0.to_array()).unwrap());
        balls.dedup();
        balls.into_iter().map(|(centre, radius)| (self.frame.transform_point3(centre), radius)).collect()
    }
}

impl Model {
    pub fn distance(&self, point: DVec3) -> f64 {
        self.pieces.iter().map(|piece| piece.distance(point)).fold(f64::MAX, f64::min)
    }

    pub fn clearance(&self, from: DVec3, to: DVec3) -> f64 {
        self.pieces.iter().map(|piece| piece.clearance(from, to)).fold(f64::MAX, f64::min)
    }

    pub fn balls(&self) -> impl Iterator<Item = (DVec3, f64)> {
        self.pieces.iter().flat_map(Piece::balls)
    }
}

pub struct Dice(pub Rng);

/// Sphere, capsule, cylinder, box, hull; then compound, mesh, heightfield.
pub const KINDS: u64 = 8;
pub const MOVABLE_KINDS: u64 = 6;
const CONVEX_KINDS: u64 = 5;

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::new(seed))
    }

    pub fn number(&mut self, low: f64, high: f64) -> Fx {
        self.0.between(n(low), n(high))
    }

    pub fn vector(&mut self, size: f64) -> Vec3 {
        Vec3::ZERO.map(|_| self.number(-size, size))
    }

    pub fn pose(&mut self, size: f64) -> Pose {
        let angles = if self.0.below(4) == 0 { Vec3::ZERO } else { self.vector(180.0) };
        Pose::new(self.vector(size), Quat::from_euler(angles))
    }

    /// A shape a metre or two across, within `size` of the origin.
    pub fn model(&mut self, kind: u64, size: f64) -> Model {
        let pose = self.pose(size);
        let (shape, solids): (_, Vec<_>) = match kind {
            ..CONVEX_KINDS => {
                let (shape, solid) = self.convex(kind);
                (shape, vec![(solid, Pose::IDENTITY)])
            }
            5 => {
                let parts = [0; 3].map(|_| (self.0.below(CONVEX_KINDS), self.pose(0.8)));
                let parts = parts.map(|(kind, pose)| (self.convex(kind), pose));
                let shape = Shape::compound(parts.clone().map(|((shape, _), pose)| (shape, pose))).unwrap();
                (shape, parts.map(|((_, solid), pose)| (solid, pose)).into())
            }
            _ => {
                let heights: Vec<_> = (0..16).map(|_| self.number(-0.6, 0.6)).collect();
                let (vertices, triangles) = grid(4, Fx::ONE, |at| heights[at]);
                let solid = |corners: &[u32; 3]| Solid::Triangle(corners.map(|at| real(vertices[at as usize])));
                let solids = triangles.iter().map(|corners| (solid(corners), Pose::IDENTITY)).collect();
                (if kind == 6 { Shape::mesh(vertices, triangles).unwrap() } else { field(4, Fx::ONE, heights) }, solids)
            }
        };
        let pieces = solids.into_iter().map(|(solid, part)| Piece::new(solid, affine(pose) * affine(part))).collect();
        Model { shape, pose, pieces }
    }

    fn convex(&mut self, kind: u64) -> (Shape, Solid) {
        let half = Vec3::ZERO.map(|_| self.number(0.1, 0.9));
        let (radius, length) = (half.x.to_f64(), half.y.to_f64());
        match kind {
            0 => (Shape::sphere(half.x), Solid::Round(radius, 0.0)),
            1 => (Shape::capsule(half.x, (half.x + half.y) * 2), Solid::Round(radius, length)),
            2 => (Shape::cylinder(half.x, half.y * 2), Solid::Cylinder(radius, length)),
            3 => {
                let sign = |bit: i32| bit % 2 * 2 - 1;
                let corners: Vec<_> = (0..8).map(|k| half.scale(v(sign(k), sign(k / 2), sign(k / 4)))).collect();
                (Shape::cuboid(half * 2), wrap(&corners))
            }
            _ => {
                let points = [0; 8].map(|_| self.vector(0.9));
                (Shape::hull(&points).unwrap(), wrap(&points))
            }
        }
    }
}

/// A square of `side` by `side` points, centred and cut into triangles as a heightfield is.
pub fn grid(side: u32, spacing: Fx, height: impl Fn(usize) -> Fx) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let along = |index: u32| spacing * (2 * index as i32 + 1 - side as i32) / 2;
    let vertices = (0..side * side).map(|at| Vec3::new(along(at % side), height(at as usize), along(at / side)));
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    (vertices.collect(), cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]).collect())
}

pub fn field(side: u32, spacing: Fx, heights: Vec<Fx>) -> Shape {
    Shape::heightfield(heights, side, [spacing * (side as i32 - 1); 2]).unwrap()
}

pub fn at(position: Vec3) -> Pose {
    Pose::new(position, Quat::IDENTITY)
}

pub const ANY: lockjoint_sim::Filter<'static> = lockjoint_sim::Filter::new();
