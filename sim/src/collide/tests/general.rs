//! Every pair with a cylinder, a hull or a triangle in it, against the model.
//!
//! The model does not search for the answer. It checks the proof: no gap is wider than the one between two points of
//! the solids, and none narrower than the one along a direction.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use glam::DVec3;

use super::model::Piece;
use super::pairs::any_tilt;
use crate::collide::manifold::Point;
use crate::collide::pair::between;
use crate::collide::{Footing, Separation, separation};
use crate::math::tests::{cases, real, vector_within};
use crate::math::{Fx, Pose, Quat, Rng, Vec3};
use crate::shape::{Convex, Shape, Triangle};
use crate::{fx, vec3};

pub const MARGIN: Fx = fx!(0.02);

#[derive(Debug)]
pub enum Any {
    Solid(Shape),
    Flat(Triangle),
}

impl Any {
    pub fn new(rng: &mut Rng, kind: u64, size: Fx) -> Self {
        let extents = Vec3::ZERO.map(|_| rng.between(size / 4, size));
        let half = extents / 2;
        let hull = |points: Vec<Vec3>| Shape::hull(&points).unwrap();
        let tips = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
        Self::Solid(match kind {
            0 => Shape::sphere(half.x),
            1 => Shape::capsule(half.min_element(), extents.max_element()),
            2 => Shape::cuboid(extents),
            3 | 4 => Shape::cylinder(half.x, extents.y),
            5 | 6 => {
                let count = [0, 6, 20, 60][rng.below(4) as usize];
                let more = (0..count).filter_map(|_| vector_within(rng, Fx::ONE).normalize());
                hull(tips.chain(more).map(|point| point.scale(half)).collect())
            }
            7 => {
                let sides = [3, 4, 6, 40][rng.below(4) as usize];
                let turn = |side| Quat::from_axis_angle(Vec3::Y, fx!(360) * side / sides);
                let rim = (0..sides).flat_map(|side| [1, -1].map(|y| turn(side).rotate(Vec3::X) + Vec3::Y * y));
                hull(rim.map(|point| point.scale(half)).collect())
            }
            _ => {
                let corners = [vec3!(-1, 0, -0.5), vec3!(0.2, 0, 1), vec3!(1, 0, -0.5)].map(|at| at.scale(half));
                return Self::Flat(Triangle { corners, normal: Vec3::Y, beyond: [None; 3] });
            }
        })
    }

    pub fn convex(&self) -> Convex<'_> {
        match self {
            Self::Solid(shape) => shape.as_convex().unwrap(),
            Self::Flat(triangle) => Convex::Triangle(triangle),
        }
    }
}

#[derive(Debug)]
pub struct Case {
    pub a: Any,
    pub b: Any,
    pub pose: Pose,
}

impl Case {
    /// A pair whose gap is about `gap`, found by sliding A along a random ray.
    pub fn near(rng: &mut Rng, kinds: [u64; 2], sizes: [Fx; 2], gap: Fx) -> Self {
        let (a, b) = (Any::new(rng, kinds[0], sizes[0]), Any::new(rng, kinds[1], sizes[1]));
        let (rotation, ray) = (any_tilt(rng), vector_within(rng, Fx::ONE).normalize().unwrap());
        let mut case = Self { a, b, pose: Pose::new(ray * (sizes[0] + sizes[1] + MARGIN * 2), rotation) };
        for _ in 0..8 {
            let found = case.separation();
            case.pose.position -= ray * ((found.gap - gap) / found.normal.dot(ray).max(fx!(0.05)));
        }
        case
    }

    pub fn separation(&self) -> Separation {
        separation(&self.a.convex(), &self.b.convex(), &self.pose)
    }

    pub fn pieces(&self) -> (Piece, Piece) {
        (Piece::new(self.a.convex(), &self.pose), Piece::new(self.b.convex(), &Pose::IDENTITY))
    }

    /// `slack` is for the points, and for the normal of an overlap. The gap along the normal is held more tightly.
    fn fault_in_separation(&self, rng: &mut Rng, slack: f64) -> Option<String> {
        let ((a, b), found) = (self.pieces(), self.separation());
        let (gap, normal) = (found.gap.to_f64(), real(found.normal));
        let (off_a, off_b) = (a.height_of(real(found.on_a)), b.height_of(real(found.on_b)));
        // On a curve, a gap that is right to 60 nm leaves the normal in doubt by a square root of that.
        let curve = if a.disc + b.disc > 0.0 { (1.2e-7 * (gap.abs() + a.radius + b.radius)).sqrt() } else { 0.0 };
        let mut nearby = |spread| (normal + real(vector_within(rng, spread))).normalize();
        let tries: Vec<DVec3> = (0..60).map(|i| nearby([fx!(0.01), fx!(0.3), fx!(100)][i % 3])).collect();
        let directions = tries.into_iter().chain(a.face_normals().map(|normal| -normal)).chain(b.face_normals());
        let widest = directions.map(|direction| a.gap_along(&b, direction)).fold(f64::MIN, f64::max);
        let fault = if (normal.length() - 1.0).abs() > 1e-8 {
            "the normal is not a unit vector".into()
        } else if (a.gap_along(&b, normal) - gap).abs() > slack / 4.0 {
            format!("the gap along the normal is {}", a.gap_along(&b, normal))
        } else if widest > gap + slack {
            format!("there is a gap of {widest}")
        } else if off_a.abs().max(off_b.abs()) > slack + curve {
            format!("the points are {off_a} from A and {off_b} from B")
        } else {
            return None;
        };
        Some(format!("{fault}\n  {found:?}"))
    }

    /// Whether A is level with a face of B and past its rim. It may then be given the face's normal, or no contact.
    pub fn skims(&self) -> bool {
        let ((a, b), normal) = (self.pieces(), real(self.separation().normal));
        b.face_normals().any(|face| a.gap_along(&b, face).abs() <= 0.005 && face.dot(normal) < 0.99999)
    }

    fn fault_in_manifold(&self, slack: f64) -> Option<String> {
        let ((a, b), gap) = (self.pieces(), self.separation().gap.to_f64());
        let found = between(self.a.convex(), self.b.convex(), &self.pose, MARGIN, Footing::Loose);
        let normal = real(found.normal);
        let behind =
            matches!(self.b, Any::Flat(_)) && self.pose.position.y.min(self.separation().normal.y) <= fx!(0.001);
        let off = |point: &Point| {
            let on_b = point.on_a - found.normal * point.gap;
            a.height_of(real(point.on_a)).abs().max(b.height_of(real(on_b)).abs())
        };
        // The far end of a leaning capsule, or of the line along two cylinders, is not quite on the surface.
        let lean =
            if found.points().len() > 1 { 0.3 * a.radius.max(b.radius) + 0.002 * a.disc.min(b.disc) } else { 0.0 };
        let fault = if self.skims() || behind {
            return None;
        } else if found.points().is_empty() {
            (gap < MARGIN.to_f64() - slack).then(|| String::from("nothing was found"))?
        } else if (found.least_gap().to_f64() - gap).abs() > slack {
            "the least gap is wrong".into()
        } else if a.gap_along(&b, normal) < gap - slack {
            format!("the gap along the normal is {}", a.gap_along(&b, normal))
        } else {
            let wrong = found.points().iter().find(|point| point.gap > MARGIN || off(point) > slack + lean)?;
            format!("a point is {} off", off(wrong))
        };
        Some(format!("{fault}, at a gap of {gap}\n  {found:?}"))
    }
}

pub fn check(count: u32, mut fault: impl FnMut(&mut Rng) -> (Case, Option<String>)) {
    let mut faults = Vec::new();
    cases(count, |rng| {
        let (case, fault) = fault(rng);
        faults.extend(fault.map(|fault| format!("{fault}\n  {case:?}")));
    });
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults[..faults.len().min(5)].join("\n"));
}

fn check_sizes(count: u32, sizes: [Fx; 2]) {
    let (small, large) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
    let precision = 4e-6 + 1e-5 * small.to_f64() + 1e-8 * large.to_f64();
    check(count, |rng| {
        let depth = (small / 32).min(fx!(0.1));
        let gap =
            [rng.between(-depth, MARGIN * 3 / 2), rng.between(-depth, depth) / 64, Fx::ZERO][rng.below(3) as usize];
        let mut kinds = [rng.below(8), 3 + rng.below(7)];
        if kinds[1] < 8 && rng.below(2) == 0 {
            kinds.reverse();
        }
        let case = Case::near(rng, kinds, sizes, gap);
        let slack = 3.0 * (small.to_f64() / 128.0).min(0.0005) + 4e-5 + precision;
        let fault = case.fault_in_separation(rng, precision).or_else(|| case.fault_in_manifold(slack));
        (case, fault)
    });
}

#[test]
fn everyday_pieces_match_the_model() {
    check_sizes(3_000, [fx!(2), fx!(2)]);
}

#[test]
fn centimetre_pieces_match_the_model() {
    check_sizes(1_000, [fx!(0.01), fx!(0.02)]);
}

#[test]
fn hundred_metre_pieces_match_the_model() {
    check_sizes(1_000, [fx!(100), fx!(100)]);
}

#[test]
fn a_small_piece_on_a_huge_one_matches_the_model() {
    check_sizes(1_000, [fx!(0.05), fx!(20000)]);
}

#[test]
fn deeply_overlapping_pieces_are_given_a_short_way_out() {
    check(1_500, |rng| {
        let [a, b] = [0; 2].map(|_| (rng.below(9), fx!(2))).map(|(kind, size)| Any::new(rng, kind, size));
        // Many of these are concentric, or share a plane or a line.
        let position = vector_within(rng, fx!(0.1)).map(|part| part * rng.below(2) as i32);
        let case = Case { a, b, pose: Pose::new(position, any_tilt(rng)) };
        let ((a, b), found) = (case.pieces(), case.separation());
        let (gap, along) = (found.gap.to_f64(), a.gap_along(&b, real(found.normal)));
        let directions = a.face_normals().map(|normal| -normal).chain(b.face_normals());
        let widest = directions.map(|direction| a.gap_along(&b, direction)).fold(f64::MIN, f64::max);
        let wrong = (gap - along).abs() > 1e-5 || gap < widest - 0.1 * widest.abs() - 1e-5;
        (case, wrong.then(|| format!("{found:?}: {along} along the normal, and {widest} at best")))
    });
}

#[test]
fn the_widest_distances_between_pieces_do_not_overflow() {
    check(1_000, |rng| {
        let sizes = [fx!(0.01), fx!(1), fx!(20000)];
        let [a, b] =
            [0; 2].map(|_| (rng.below(9), rng.below(3))).map(|(kind, i)| Any::new(rng, kind, sizes[i as usize]));
        let pose = Pose::new(vector_within(rng, fx!(20000)) + vec3!(60000, 0, 0), any_tilt(rng));
        for far in [vec3!(2e9, -2e9, 2e9), vec3!(2e8, -2e8, 2e8)] {
            let far = Pose::new(far, pose.rotation);
            assert!(between(a.convex(), b.convex(), &far, MARGIN, Footing::Loose).points().is_empty());
            assert!(separation(&a.convex(), &b.convex(), &far).gap > fx!(3e8));
        }
        let case = Case { a, b, pose };
        let fault = case.fault_in_separation(rng, 1.0);
        (case, fault)
    });
}
