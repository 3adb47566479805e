//! The poses that games depend on: resting, stacking, crossing, and sliding over seams.

use alloc::vec::Vec;

use super::manifold;
use crate::collide::Manifold;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::shape::Shape;
use crate::{fx, vec3};

const CUBE: Shape = Shape::cuboid(vec3!(1, 1, 1));
const FLOOR: Shape = Shape::cuboid(vec3!(10, 1, 10));
const LOG: Shape = Shape::capsule(fx!(0.25), fx!(2.5));

fn contact(a: &Shape, b: &Shape, position: Vec3, degrees: Vec3) -> Manifold {
    manifold(a, b, &Pose::new(position, Quat::from_euler(degrees)), fx!(0.02))
}

#[track_caller]
fn assert_points(found: &Manifold, normal: Vec3, want: &[Vec3]) {
    let near = |a: Vec3, b: Vec3| (a - b).length() < fx!(1e-6);
    assert!(near(found.normal, normal) && found.points().len() == want.len(), "{found:?}");
    assert!(want.iter().all(|&want| found.points().iter().any(|point| near(point.on_a, want))), "{found:?}");
}

fn rectangle([left, right]: [Fx; 2], y: Fx, [back, front]: [Fx; 2]) -> [Vec3; 4] {
    [(left, back), (left, front), (right, back), (right, front)].map(|(x, z)| Vec3::new(x, y, z))
}

#[test]
fn a_box_on_a_face_rests_on_the_corners_of_the_shared_area() {
    let whole = [fx!(-0.5), fx!(0.5)];
    for below in [CUBE, FLOOR] {
        assert_points(&contact(&CUBE, &below, Vec3::Y, Vec3::ZERO), Vec3::Y, &rectangle(whole, Fx::HALF, whole));
    }
    assert_points(&contact(&FLOOR, &CUBE, Vec3::Y, Vec3::ZERO), Vec3::Y, &rectangle(whole, Fx::HALF, whole));
    let overhanging = contact(&CUBE, &CUBE, vec3!(0.3, 1, -0.1), Vec3::ZERO);
    assert_points(&overhanging, Vec3::Y, &rectangle([fx!(-0.2), fx!(0.5)], Fx::HALF, [fx!(-0.5), fx!(0.4)]));
}

#[test]
fn a_twisted_box_keeps_four_points_that_surround_its_centre() {
    for degrees in 1..90 {
        let found = contact(&CUBE, &CUBE, Vec3::Y, Vec3::Y * degrees);
        let mut points: Vec<_> = found.points().iter().map(|point| Vec3 { y: Fx::ZERO, ..point.on_a }).collect();
        points.sort_by_key(|point| point.x.atan2(point.z));
        let room = |i: usize| points[i].cross(points[(i + 1) % 4]).y / (points[i] - points[(i + 1) % 4]).length();
        assert!(points.len() == 4 && (0..4).all(|i| room(i) > fx!(0.3)), "{degrees}: {found:?}");
    }
}

#[test]
fn a_box_on_its_edge_has_two_points_and_crossed_edges_have_one() {
    let diagonal = Fx::HALF.sqrt();
    let on_edge = contact(&CUBE, &FLOOR, Vec3::Y * (diagonal + Fx::HALF), vec3!(0, 0, 45));
    assert_points(&on_edge, Vec3::Y, &[vec3!(0, 0.5, 0.5), vec3!(0, 0.5, -0.5)]);

    let ridge = Pose::new(Vec3::ZERO, Quat::from_euler(vec3!(0, 0, 45)));
    let above = Pose::new(Vec3::Y * diagonal * 2, Quat::from_euler(vec3!(45, 0, 0)));
    let crossed = manifold(&CUBE, &CUBE, &above.relative_to(&ridge), fx!(0.001));
    assert_eq!(crossed.normal.map(Fx::round), vec3!(1, 1, 0));
    assert!(crossed.points().iter().all(|point| (point.on_a - vec3!(0.5, 0.5, 0)).length() < fx!(0.002)));
    assert!(crossed.least_gap().abs() < fx!(1e-6));
}

#[test]
fn a_lying_capsule_rests_on_both_ends_of_the_shared_line() {
    let lying = vec3!(0, 0, 90);
    assert_points(&contact(&LOG, &FLOOR, vec3!(0, 0.75, 0), lying), Vec3::Y, &[vec3!(-1, 0.5, 0), vec3!(1, 0.5, 0)]);
    assert_points(&contact(&LOG, &CUBE, vec3!(0, 0.75, 0), lying), Vec3::Y, &[vec3!(-0.5, 0.5, 0), vec3!(0.5, 0.5, 0)]);
    let beside = contact(&LOG, &LOG, vec3!(0.5, 0.5, 0), Vec3::ZERO);
    assert_points(&beside, Vec3::X, &[vec3!(0.25, -0.5, 0), vec3!(0.25, 1, 0)]);
}

#[test]
fn a_standing_or_crossing_capsule_has_one_point() {
    assert_points(&contact(&LOG, &FLOOR, vec3!(1, 1.75, 2), Vec3::ZERO), Vec3::Y, &[vec3!(1, 0.5, 2)]);
    assert_points(&contact(&LOG, &LOG, vec3!(0.2, 0.3, 0.5), vec3!(0, 0, 90)), Vec3::Z, &[vec3!(0, 0.3, 0.25)]);
}

#[test]
fn nothing_that_slides_onto_a_flush_tile_is_pushed_back() {
    let sliders =
        [(CUBE, fx!(0.5), 0), (Shape::sphere(fx!(0.5)), fx!(0.5), 0), (LOG, fx!(1.25), 0), (LOG, fx!(0.25), 90)];
    for (shape, height, roll) in sliders {
        for (sunk, yaw) in
            [fx!(0), fx!(0.0002), fx!(0.002)].into_iter().flat_map(|sunk| [0, 20, 45].map(|yaw| (sunk, yaw)))
        {
            for millimetres in 5_000..6_400 {
                let position = Vec3::new(Fx::from_ratio(-millimetres, 1000), Fx::HALF + height - sunk, Fx::ZERO);
                let found = contact(&shape, &FLOOR, position, Vec3::Y * yaw + Vec3::Z * roll);
                // A round shape that has sunk in does meet the rim, but at no steeper a slope than its depth gives.
                let slope = if shape == CUBE { Fx::ZERO } else { (sunk * 8).sqrt() };
                let level = found.normal.x.abs() <= slope + fx!(1e-4);
                assert!(found.points().is_empty() || level, "{shape:?} at {position}, {yaw}°: {found:?}");
            }
        }
    }
}

#[test]
fn a_step_that_is_not_flush_does_stop_a_box() {
    let found = contact(&CUBE, &FLOOR, vec3!(-5.51, 0.98, 0), Vec3::ZERO);
    assert_points(
        &found,
        -Vec3::X,
        &[fx!(0.48), fx!(0.5)].map(|y| [-1, 1].map(|z| Vec3::new(fx!(-5.01), y, Fx::HALF * z))).concat(),
    );
}
