use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::f64::consts::TAU;

use glam::DVec3;

use super::length;
use crate::math::tests::{BIT, any_rotation, cases, real, vector_within};
use crate::math::{Aabb, Fx, Rng, Vec3};
use crate::shape::{Geometry, Hull, Shape, ShapeError};
use crate::{fx, vec3};

pub(super) fn fixed(point: DVec3) -> Vec3 {
    Vec3::from_array(point.to_array().map(Fx::from_f64))
}

pub(super) fn on_sphere(rng: &mut Rng, radius: Fx, count: u32) -> Vec<Vec3> {
    (0..count).map(|_| vector_within(rng, Fx::ONE).normalize().unwrap() * radius).collect()
}

pub(super) fn prism(sides: u32, radius: f64, height: f64) -> Vec<Vec3> {
    let rim = (0..sides).map(|side| (TAU * f64::from(side) / f64::from(sides)).sin_cos());
    rim.flat_map(|(x, z)| [-0.5, 0.5].map(|y| fixed(DVec3::new(x * radius, y * height, z * radius)))).collect()
}

/// The points of a lattice that fills a box about the origin.
pub(super) fn lattice(size: Vec3, cells: i32) -> Vec<Vec3> {
    let side = cells + 1;
    let at = |cell: [i32; 3]| Vec3::from_array([0, 1, 2].map(|axis| size[axis] / cells * cell[axis])) - size / 2;
    (0..side.pow(3)).map(|n| at([n % side, n / side % side, n / side / side])).collect()
}

/// Builds the hull, and checks that it is closed and convex and holds every point to within what merging may cost.
#[track_caller]
pub(super) fn sound_hull(points: &[Vec3]) -> Hull {
    let Geometry::Hull(hull) = Shape::hull(points).unwrap().geometry() else { panic!("not a hull") };
    let size = Aabb::of(points.iter().copied()).size().max_element().to_f64();
    let slack = (size / 10_000.0).min(0.001);
    let given: BTreeSet<_> = points.iter().map(|point| point.to_array()).collect();
    assert!(hull.vertices().iter().all(|vertex| given.contains(&vertex.to_array())));
    let points: Vec<DVec3> = points.iter().copied().map(real).collect();
    let mut runs = BTreeSet::new();
    for ((index, face), corners) in (0..).zip(hull.faces()).zip(hull.polygons()) {
        let (normal, offset) = (real(face.normal), face.offset.to_f64());
        assert!((normal.length() - 1.0).abs() < 8.0 * BIT);
        let outside = points.iter().map(|point| normal.dot(*point) - offset).fold(0.0, f64::max);
        assert!(outside <= slack, "a point is {outside} m outside a hull of {size} m");
        let at = |n: usize| real(hull.vertices()[corners[n % corners.len()] as usize]);
        let mut area = 0.0;
        for n in 0..corners.len() {
            assert!((normal.dot(at(n)) - offset).abs() <= slack, "a face is not flat");
            assert!(normal.cross(at(n + 2) - at(n)).normalize().dot(at(n + 1) - at(n)) <= slack, "a face is dented");
            assert!(runs.insert((corners[n], corners[(n + 1) % corners.len()], index)));
            area += (at(n) - at(0)).cross(at(n + 1) - at(0)).dot(normal);
        }
        assert!(area > 0.0, "a face runs clockwise");
    }
    for edge in hull.edges() {
        let ([from, to], [left, right]) = (edge.vertices, edge.faces);
        assert!(left != right && runs.remove(&(from, to, left)) && runs.remove(&(to, from, right)));
    }
    assert!(runs.is_empty(), "the surface is open");
    assert_eq!(hull.vertices().len() + hull.faces().len(), hull.edges().len() + 2);
    hull
}

fn counts(hull: &Hull) -> [usize; 3] {
    [hull.vertices().len(), hull.edges().len(), hull.faces().len()]
}

#[test]
fn a_hull_of_any_cloud_is_closed_and_convex_and_holds_its_points() {
    cases(300, |rng| {
        let (size, rotation, count) = (Vec3::ZERO.map(|_| length(rng)), any_rotation(rng), 4 + rng.below(60) as u32);
        let cloud = match rng.below(2) {
            0 => on_sphere(rng, Fx::HALF, count),
            _ => (0..count).map(|_| vector_within(rng, Fx::HALF)).collect(),
        };
        let offset = vector_within(rng, fx!(50));
        sound_hull(&cloud.iter().map(|point| rotation.rotate(point.scale(size)) + offset).collect::<Vec<_>>());
    });
}

#[test]
fn a_lattice_with_repeats_gives_a_plain_box_however_it_is_turned() {
    cases(150, |rng| {
        let (points, rotation) = (lattice(Vec3::ZERO.map(|_| length(rng)), 3).repeat(2), any_rotation(rng));
        assert_eq!(counts(&sound_hull(&points)), [8, 12, 6]);
        let turned: Vec<Vec3> = points.iter().map(|&point| rotation.rotate(point)).collect();
        assert_eq!(counts(&sound_hull(&turned)), [8, 12, 6], "{:?}", points[0]);
    });
}

#[test]
fn a_prism_keeps_whole_faces_when_its_points_were_rounded_to_six_decimals() {
    cases(40, |rng| {
        let (sides, rotation) = (3 + rng.below(40) as usize, any_rotation(rng));
        let rounded = |point| fixed((real(rotation.rotate(point)) * 1e6).round() / 1e6);
        let points: Vec<Vec3> = prism(sides as u32, 0.5, 0.8).into_iter().map(rounded).collect();
        assert_eq!(counts(&sound_hull(&points)), [2 * sides, 3 * sides, sides + 2]);
    });
}

#[test]
fn merging_does_not_wear_away_a_finely_curved_or_rough_surface() {
    sound_hull(&prism(1000, 1.0, 0.5));
    cases(12, |rng| {
        let (squash, noise) = (Vec3::new(fx!(1), length(rng) / 100, fx!(1)), length(rng) / 100_000);
        sound_hull(&on_sphere(rng, fx!(10), 300).iter().map(|point| point.scale(squash)).collect::<Vec<_>>());
        sound_hull(&lattice(vec3!(1, 2, 3), 5).iter().map(|&at| at + vector_within(rng, noise)).collect::<Vec<_>>());
    });
}

#[test]
fn a_hull_is_the_same_in_any_order_and_when_built_again_from_its_corners() {
    cases(50, |rng| {
        let mut points = [on_sphere(rng, fx!(0.8), 30), lattice(vec3!(1, 1, 1), 2)].concat();
        let (shape, hull) = (Shape::hull(&points), sound_hull(&points));
        points.sort_by_cached_key(|_| rng.next_u64());
        assert_eq!(Shape::hull(&points), shape);
        let again = sound_hull(hull.vertices());
        assert!(again.vertices() == hull.vertices() && again.polygons().eq(hull.polygons()));
        assert_eq!((again.solid().frame, again.solid().gyration), (hull.solid().frame, hull.solid().gyration));
    });
}

#[test]
fn points_with_no_volume_are_refused() {
    let line: Vec<Vec3> = (0..9).map(|n| vec3!(1, 2, 3) * Fx::from_int(n)).collect();
    let plane: Vec<Vec3> = line.iter().flat_map(|&point| [point, point + vec3!(0.3, -1, 0.7)]).collect();
    for points in [&[][..], &[Vec3::X; 9], &[Vec3::X, Vec3::Y, Vec3::Z], &line, &plane] {
        assert_eq!(Shape::hull(points), Err(ShapeError::NoVolume));
    }
}

#[test]
fn points_that_only_rounding_lifts_out_of_a_plane_are_refused() {
    cases(100, |rng| {
        let (rotation, size) = (any_rotation(rng), length(rng));
        let mut flat = |_| rotation.rotate(vector_within(rng, size).scale(vec3!(1, 0, 1)));
        assert_eq!(Shape::hull(&(0..12).map(&mut flat).collect::<Vec<_>>()), Err(ShapeError::NoVolume));
    });
}
