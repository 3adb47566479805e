//! Every pair of shapes, at random sizes and poses near contact, against the model.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::manifold;
use super::model::Solid;
use crate::collide::Manifold;
use crate::math::tests::{any_rotation, cases, real, vector_within};
use crate::math::{Fx, Pose, Quat, Rng, Vec3};
use crate::shape::{Geometry, Shape};
use crate::{fx, vec3};

const MARGIN: Fx = fx!(0.02);

#[derive(Debug)]
struct Case {
    a: Shape,
    b: Shape,
    pose: Pose,
}

fn any_shape(rng: &mut Rng, kind: u64, size: Fx) -> Shape {
    let extents = Vec3::ZERO.map(|_| rng.between(size / 8, size));
    match kind {
        0 => Shape::sphere(extents.x / 2),
        1 => Shape::capsule(extents.min_element() / 2, extents.max_element()),
        _ => Shape::cuboid(extents),
    }
}

/// Any rotation, or quarter turns, or quarter turns that are off by a little: levels are mostly the last two.
pub fn any_tilt(rng: &mut Rng) -> Quat {
    let square = Quat::from_euler(Vec3::ZERO.map(|_| fx!(90) * rng.below(4) as i32));
    let degrees = Fx::from_bits(1 << (4 + rng.below(32)));
    match rng.below(5) {
        0 => square,
        1 => Quat::from_axis_angle(Vec3::Y, rng.between(fx!(0), fx!(360))) * square,
        2 => Quat::from_axis_angle(vector_within(rng, Fx::ONE), degrees) * square,
        _ => any_rotation(rng),
    }
}

impl Case {
    /// A pair whose gap is about `gap`, found by sliding A along a random ray.
    fn near(rng: &mut Rng, [size_a, size_b]: [Fx; 2], gap: Fx) -> Self {
        let kinds = [rng.below(4), rng.below(4)];
        let (a, b) = (any_shape(rng, kinds[0], size_a), any_shape(rng, kinds[1], size_b));
        let (rotation, ray) = (any_tilt(rng), vector_within(rng, Fx::ONE).normalize().unwrap());
        let (mut low, mut high) = (Fx::ZERO, size_a + size_b + MARGIN * 2);
        for _ in 0..40 {
            let middle = (low + high) / 2;
            let least = manifold(&a, &b, &Pose::new(ray * middle, rotation), Fx::ONE).least_gap();
            *(if least < gap { &mut low } else { &mut high }) = middle;
        }
        Self { a, b, pose: Pose::new(ray * (low + rng.between(-gap, gap) / 4), rotation) }
    }

    fn solids(&self) -> (Solid, Solid) {
        (Solid::new(&self.a, &self.pose), Solid::new(&self.b, &Pose::IDENTITY))
    }

    /// Half the thinner shape's thickness. Tolerances follow it.
    fn thickness(&self) -> f64 {
        self.a.half_extents().min(self.b.half_extents()).min_element().to_f64()
    }

    /// Whether a shape is level with a box's face while it is past, or all but past, the rim. Such a pair may be given
    /// the face's normal, or no contact, so that it does not catch.
    fn skims(&self) -> bool {
        let (a, b) = self.solids();
        let level = (self.a.reach().max(self.b.reach()).to_f64() / 8.0).min(0.005) + 1e-6;
        let faces = |shape: &Shape, gaps| matches!(shape.geometry(), Geometry::Cuboid { .. }).then_some(gaps);
        let gaps: Vec<_> =
            [faces(&self.a, a.face_gaps(&b)), faces(&self.b, b.face_gaps(&a))].into_iter().flatten().collect();
        let near = gaps.as_flattened().iter().filter(|gap| **gap >= -level).count();
        near >= gaps.len() && gaps.as_flattened().iter().any(|gap| gap.abs() <= level)
    }

    fn fault(&self, found: &Manifold) -> Option<String> {
        let (a, b) = self.solids();
        let (gap, normal) = (a.gap(&b), real(found.normal));
        let slack = 3.0 * (self.thickness() / 64.0).min(0.0005) + 4e-5;
        if found.points().is_empty() {
            return (gap < MARGIN.to_f64() - slack && !self.skims()).then(|| format!("missed a gap of {gap}"));
        } else if (found.least_gap().to_f64() - gap).abs() > slack {
            return Some(format!("the gap is {gap}"));
        } else if (normal.length() - 1.0).abs() > 1e-8 {
            return Some("the normal is not a unit vector".into());
        }
        let skims = gap > 0.0 && self.skims();
        // The two ends of a lying capsule share one normal, though each may face up to 8° away from it.
        let lean = match (self.a.geometry(), self.b.geometry()) {
            (Geometry::Capsule { radius, .. }, _) | (_, Geometry::Capsule { radius, .. })
                if found.points().len() > 1 =>
            {
                0.15 * (radius + MARGIN).to_f64()
            }
            _ => 0.0,
        };
        if !skims && a.gap_along(&b, normal) < gap - slack {
            return Some(format!("the gap is {gap}, but {} along the normal", a.gap_along(&b, normal)));
        }
        found.points().iter().filter(|_| !skims).find_map(|point| {
            let off_a = a.distance_to(real(point.on_a));
            let off_b = b.distance_to(real(point.on_a - found.normal * point.gap));
            let wrong = point.gap > MARGIN || off_a.abs().max(off_b.abs()) > slack + lean;
            wrong.then(|| format!("a point is {off_a} from A and {off_b} from B"))
        })
    }
}

fn check_sizes(count: u32, sizes: [Fx; 2]) {
    let mut faults = Vec::new();
    cases(count, |rng| {
        let depth = (sizes[0].min(sizes[1]) / 32).min(fx!(0.1));
        let gap = [rng.between(-depth, MARGIN * 3 / 2), rng.between(-depth, depth) / 64][rng.below(2) as usize];
        let case = Case::near(rng, sizes, gap);
        let found = manifold(&case.a, &case.b, &case.pose, MARGIN);
        faults.extend(case.fault(&found).map(|fault| format!("{fault}\n  {case:?}\n  {found:?}")));
    });
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults[..faults.len().min(5)].join("\n"));
}

#[test]
fn everyday_shapes_match_the_model() {
    check_sizes(6_000, [fx!(2), fx!(2)]);
}

#[test]
#[ignore = "slow"]
fn three_hundred_thousand_pairs_match_the_model() {
    check_sizes(200_000, [fx!(2), fx!(2)]);
    check_sizes(50_000, [fx!(0.01), fx!(0.02)]);
    check_sizes(50_000, [fx!(100), fx!(100)]);
}

#[test]
fn centimetre_shapes_match_the_model() {
    check_sizes(2_000, [fx!(0.01), fx!(0.02)]);
}

#[test]
fn hundred_metre_shapes_match_the_model() {
    check_sizes(2_000, [fx!(100), fx!(100)]);
}

#[test]
fn a_small_shape_on_a_huge_one_matches_the_model_either_way_round() {
    check_sizes(1_000, [fx!(0.05), fx!(20000)]);
    check_sizes(1_000, [fx!(20000), fx!(0.05)]);
}

#[test]
fn deeply_overlapping_shapes_are_given_the_shortest_way_out() {
    cases(4_000, |rng| {
        let [a, b] = [rng.below(3), rng.below(3)].map(|kind| any_shape(rng, kind, fx!(2)));
        // Many of these are concentric, or share a plane or a line.
        let position = vector_within(rng, fx!(0.1)).map(|part| part * rng.below(2) as i32);
        let case = Case { a, b, pose: Pose::new(position, any_tilt(rng)) };
        let (found, (a, b)) = (manifold(&case.a, &case.b, &case.pose, MARGIN), case.solids());
        let gap = a.gap(&b);
        assert!(a.gap_along(&b, real(found.normal)) > gap - 0.002, "{gap}: {case:?} {found:?}");
        assert!((gap - 0.002..0.0).contains(&found.least_gap().to_f64()), "{gap}: {case:?} {found:?}");
    });
}

#[test]
fn the_widest_margins_and_distances_do_not_overflow() {
    cases(3_000, |rng| {
        let sizes = [Fx::from_bits(16), fx!(0.01), fx!(20000)];
        let [a, b] =
            [0; 2].map(|_| (rng.below(3), rng.below(3))).map(|(kind, i)| any_shape(rng, kind, sizes[i as usize]));
        let pose = Pose::new(vector_within(rng, fx!(20000)), any_tilt(rng));
        let gap = Solid::new(&a, &pose).gap(&Solid::new(&b, &Pose::IDENTITY));
        let least = manifold(&a, &b, &pose, fx!(40000)).least_gap().to_f64();
        assert!(gap < 0.0 || (least - gap).abs() < 0.01, "{least} for {gap}: {a:?} {b:?} {pose:?}");
        assert!(manifold(&a, &b, &Pose::new(vec3!(2e9, -2e9, 2e9), pose.rotation), MARGIN).points().is_empty());
    });
}
