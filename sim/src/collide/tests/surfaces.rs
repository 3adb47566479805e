//! Meshes and compounds, against the convex shapes that they imitate.

use alloc::format;
use alloc::vec::Vec;

use super::general::{Any, Case, MARGIN, check};
use super::pairs::any_tilt;
use crate::collide::{Manifold, Manifolds, manifolds, separation};
use crate::math::tests::{cases, real, vector_within};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::shape::{Geometry, Shape};
use crate::{fx, vec3};

fn contacts(a: &Shape, b: &Shape, pose: &Pose) -> Manifolds {
    let mut found = Manifolds::default();
    manifolds(a, b, pose, MARGIN, &mut found);
    found
}

fn least_gap(found: &Manifolds) -> Fx {
    found.first().map_or(Fx::MAX, Manifold::least_gap)
}

fn solid(any: &Any) -> &Shape {
    let Any::Solid(shape) = any else { unreachable!() };
    shape
}

/// The surface of a hull, with each face cut into a fan about its middle.
fn surface(hull: &Shape) -> Shape {
    let Geometry::Hull(hull) = hull.geometry() else { unreachable!() };
    let (mut vertices, mut triangles) = (hull.vertices().to_vec(), Vec::new());
    for face in hull.polygons() {
        let middle = vertices.len() as u32;
        vertices.push(face.iter().map(|&corner| vertices[corner as usize]).sum::<Vec3>() / face.len() as i32);
        triangles.extend((0..face.len()).map(|at| [middle, face[at], face[(at + 1) % face.len()]]));
    }
    Shape::mesh(vertices, triangles).unwrap()
}

#[test]
fn the_surface_of_a_hull_holds_off_what_the_hull_would() {
    check(1_500, |rng| {
        let (kinds, gap) = ([rng.below(8), 5 + rng.below(3)], rng.between(fx!(-0.015), fx!(0.015)));
        let case = Case::near(rng, kinds, [fx!(1), fx!(3)], gap);
        let (want, found) = (case.separation(), contacts(solid(&case.a), &surface(solid(&case.b)), &case.pose));
        let (a, b) = case.pieces();
        // Merging may turn a normal by 2.5°.
        let is_way_out = |manifold: &Manifold| {
            a.gap_along(&b, real(manifold.normal)) > (want.gap.min(Fx::ZERO) - fx!(0.03)).to_f64()
        };
        let wrong = if want.gap > MARGIN || case.skims() {
            least_gap(&found) < want.gap - fx!(0.006)
        } else {
            (least_gap(&found) - want.gap).abs() > fx!(0.002) || !found.iter().any(is_way_out)
        };
        (case, wrong.then(|| format!("{want:?}\n  {:?}", &found[..])))
    });
}

#[test]
fn a_flat_floor_pushes_only_upward_and_in_one_manifold() {
    let floor = Shape::heightfield([Fx::ZERO; 41 * 41], 41, [fx!(10); 2]).unwrap();
    cases(1_000, |rng| {
        let (kind, rotation) = (rng.below(8), any_tilt(rng));
        let any = Any::new(rng, kind, fx!(1));
        let slab = Shape::cuboid(vec3!(10, 2, 10));
        let over = separation(&any.convex(), &slab.as_convex().unwrap(), &Pose::new(Vec3::Y * 3, rotation));
        let gap = rng.between(fx!(-0.05), fx!(0.015));
        // Many are exactly over a seam.
        let place = vector_within(rng, fx!(2)).map(|part| if rng.below(2) == 0 { part.round() } else { part });
        let pose = Pose::new(Vec3 { y: fx!(2) - over.gap + gap, ..place }, rotation);
        let found = contacts(solid(&any), &floor, &pose);
        // A tip that has sunk in beside a seam counts as little deeper than it is wide.
        let most = if gap < fx!(-0.005) { fx!(-0.005) } else { gap } + fx!(0.001);
        let right =
            found.len() == 1 && found[0].normal == Vec3::Y && (gap - fx!(0.0005)..most).contains(&least_gap(&found));
        assert!(right, "{gap}: {any:?} {pose:?} {:?}", &found[..]);
    });
}

#[test]
fn a_box_on_many_triangles_stands_on_its_corners() {
    let floor = Shape::heightfield([Fx::ZERO; 41 * 41], 41, [fx!(10); 2]).unwrap();
    for degrees in (0..90).step_by(5) {
        let pose = Pose::new(vec3!(0.13, 0.5, 0.31), Quat::from_axis_angle(Vec3::Y, degrees.into()));
        let found = contacts(&Shape::cuboid(vec3!(1, 1, 1)), &floor, &pose);
        let corners = found[0].points().iter().filter(|point| pose.untransform(point.on_a).length() > fx!(0.866));
        assert_eq!(corners.count(), 4, "{degrees}: {:?}", &found[..]);
    }
}

#[test]
fn compounds_are_as_near_as_their_nearest_parts() {
    cases(300, |rng| {
        let [a, b] = [0; 2].map(|_| {
            let part = |_| {
                let kind = rng.below(8);
                (solid(&Any::new(rng, kind, fx!(0.6))).clone(), Pose::new(vector_within(rng, fx!(0.8)), any_tilt(rng)))
            };
            (0..4).map(part).collect::<Vec<_>>()
        });
        let pose = Pose::new(vector_within(rng, fx!(0.5)), any_tilt(rng));
        let gap = |(a, at): &(Shape, Pose), (b, on): &(Shape, Pose)| {
            let relative = Pose::new(pose.transform(at.position), pose.rotation * at.rotation).relative_to(on);
            least_gap(&contacts(a, b, &relative))
        };
        let want = a.iter().flat_map(|a| b.iter().map(|b| gap(a, b))).min().unwrap();
        let found = contacts(&Shape::compound(a).unwrap(), &Shape::compound(b).unwrap(), &pose);
        assert!((least_gap(&found) - want).abs() < fx!(0.0005), "{want}: {:?}", &found[..]);
    });
}

#[test]
fn a_ball_in_a_cage_keeps_the_eight_nearest_bars() {
    let bar = |index: i32| {
        let out = Quat::from_axis_angle(Vec3::Y, fx!(18) * index).rotate(Vec3::X);
        (Shape::sphere(fx!(0.1)), Pose::new(out * (fx!(1.1) + fx!(0.0005) * index), Quat::IDENTITY))
    };
    let found = contacts(&Shape::sphere(Fx::ONE), &Shape::compound((0..20).map(bar)).unwrap(), &Pose::IDENTITY);
    let gaps: Vec<_> = found.iter().map(|manifold| (manifold.least_gap() * 2000).round().to_int()).collect();
    assert_eq!(gaps, [0, 1, 2, 3, 4, 5, 6, 7]);
}
