//! What is passed over or estimated, against the model or a search that takes no shortcut.

use super::general::Any;
use super::model::Solid;
use super::pairs::any_tilt;
use crate::collide::approach::Approach;
use crate::collide::box_box::widest_gap;
use crate::collide::placed::Placed;
use crate::collide::sieve::may_reach;
use crate::collide::{Course, Drift, Encounter, Footing, Passage, separation};
use crate::fx;
use crate::math::tests::{any_rotation, cases, real, vector_within};
use crate::math::{Fx, Mat3, Pose, Rng, Vec3};
use crate::shape::{Convex, Shape, Triangle};

fn any_boxes(rng: &mut Rng) -> ([Shape; 2], Pose) {
    let boxes = [0; 2].map(|_| Shape::cuboid(Vec3::ZERO.map(|_| rng.between(fx!(0.2), fx!(2)))));
    (boxes, Pose::new(vector_within(rng, fx!(2)), any_tilt(rng)))
}

fn any_drift(rng: &mut Rng, size: Fx) -> Drift {
    Drift { travel: vector_within(rng, size), stray: rng.between(Fx::ZERO, size / 4) }
}

fn times() -> impl Iterator<Item = Fx> {
    (0..=16).map(|step| Fx::from_ratio(step, 16))
}

/// Both bodies travel and turn. A starts at `centre`, and no point of either is further than `reach` from its own.
fn any_passage(rng: &mut Rng, centre: Vec3, reach: Fx) -> Passage {
    let [a, b] = [0; 2].map(|_| {
        let turn = vector_within(rng, fx!(0.4)) * rng.below(2) as i32;
        Course { turn, bend: vector_within(rng, fx!(0.05)), ..Course::straight(vector_within(rng, fx!(0.5))) }
    });
    let swing = (a.turn.length() + b.turn.length()) * reach;
    Passage::new(a.seen(centre, |it| it), b.seen(Vec3::ZERO, |it| it), [swing, Fx::MAX, Fx::ZERO])
}

#[test]
fn the_widest_gap_of_two_boxes_is_their_depth_or_most_of_their_distance() {
    cases(5_000, |rng| {
        let ([a, b], pose) = any_boxes(rng);
        let (gap, normal) = widest_gap([a.half_extents(), b.half_extents()], &pose).unwrap();
        let (gap, a, b) = (gap.to_f64(), Solid::new(&a, &pose), Solid::new(&b, &Pose::IDENTITY));
        let truth = a.gap(&b);
        assert!((a.gap_along(&b, real(normal)) - gap).abs() < 1e-6, "{gap} along {normal}");
        // Edges within 0.06° of parallel give no axis.
        assert!(gap < truth + 1e-6 && gap > truth.min(truth / 1.74) - 0.002, "{gap} for {truth}");
    });
}

#[test]
fn boxes_lose_their_points_only_if_a_drift_cannot_bring_them_together() {
    let mut dropped = 0;
    cases(5_000, |rng| {
        let (([a, b], pose), drift) = (any_boxes(rng), any_drift(rng, fx!(0.6)));
        let encounter = Encounter { a: &a, b: &b, pose, margin: fx!(1.5), footing: Footing::Firm };
        let found = encounter.manifold_within(&drift);
        if found != encounter.manifold() {
            let at = |t: Fx| Solid::new(&a, &Pose::new(pose.position + drift.travel * t, pose.rotation));
            let least = times().map(|t| at(t).gap(&Solid::new(&b, &Pose::IDENTITY))).fold(f64::MAX, f64::min);
            assert!(found.is_empty() && least > drift.stray.to_f64() - 1e-6, "{least} for {drift:?}");
            dropped += 1;
        }
    });
    assert!(dropped > 300, "{dropped}");
}

#[test]
fn no_triangle_that_a_piece_drifts_near_is_passed_over() {
    let mut passed_over = 0;
    cases(4_000, |rng| {
        let (size, kind) = ([fx!(0.02), fx!(1), fx!(100)][rng.below(3) as usize], rng.below(8));
        let (piece, drift) = (Any::new(rng, kind, size), any_drift(rng, size / 2));
        let wide = size * [1, 1, 50][rng.below(3) as usize];
        let corners = [size, wide, wide].map(|size| vector_within(rng, size));
        let normal = ((corners[1] - corners[0]).cross(corners[2] - corners[0])).normalize().unwrap();
        let (triangle, rotation) = (Triangle { corners, normal, beyond: [None; 3] }, any_rotation(rng));
        let (start, axes) = (vector_within(rng, size), Mat3::from_quat(rotation));
        if !may_reach(&Placed::new(piece.convex(), start, &axes), &drift, &corners) {
            for pose in times().map(|t| Pose::new(start + drift.travel * t, rotation)) {
                assert!(separation(&piece.convex(), &Convex::Triangle(&triangle), &pose).gap > drift.stray);
            }
            passed_over += 1;
        }
    });
    assert!(passed_over > 1_000, "{passed_over}");
}

#[test]
fn a_passage_carries_a_pose_as_its_two_trajectories_do() {
    cases(2_000, |rng| {
        let (centre, t) = (vector_within(rng, fx!(3)), rng.between(Fx::ZERO, Fx::ONE));
        let passage = any_passage(rng, centre, Fx::ONE);
        let start = Pose::new(centre + vector_within(rng, Fx::ONE) * rng.below(2) as i32, any_rotation(rng));
        let (got, want) = (passage.carry(&start, t), passage.a.at(t).after(&start).relative_to(&passage.b.at(t)));
        for point in [Vec3::ZERO, Vec3::X, Vec3::Y] {
            assert!((got.transform(point) - want.transform(point)).length() < fx!(1e-7));
        }
    });
}

#[test]
fn a_sweep_finds_every_meeting_that_sampling_does() {
    let mut counts = [0; 2];
    cases(3_000, |rng| {
        let [a, b] = [0; 2].map(|_| rng.below(3).max(rng.below(4))).map(|kind| Any::new(rng, kind, Fx::ONE));
        let pose = Pose::new(vector_within(rng, Fx::ONE), any_rotation(rng));
        let passage = any_passage(rng, pose.position, fx!(0.87));
        let approach = Approach { a: a.convex(), b: b.convex(), pose: &pose, part: None, passage: &passage };
        let gap_at = |t: Fx| separation(&a.convex(), &b.convex(), &approach.pose_at(t)).gap;
        let met = approach.first_within(Fx::ZERO, Fx::ONE, approach.sight(&pose).1, |pose| Some(approach.sight(pose)));
        let until = met.map_or(Fx::MAX, |(t, _)| t);
        assert!(times().filter(|&t| t < until).all(|t| gap_at(t) > Fx::ZERO), "{a:?} {b:?} {pose:?}");
        assert!(met.is_none_or(|(t, _)| gap_at(t) < fx!(0.001)), "{a:?} {b:?} {pose:?}");
        counts[usize::from(met.is_some())] += u32::from(until > Fx::ZERO);
    });
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}
