use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::hulls::fixed;
use super::length;
use crate::math::tests::{any_rotation, cases, real, vector_within};
use crate::math::{Aabb, Fx, Mat3, Pose, Rng, Vec3};
use crate::shape::{Convex, Geometry, Shape, Triangle};
use crate::{fx, vec3};

pub(super) fn triangles(shape: &Shape, bounds: &Aabb) -> BTreeMap<u32, Triangle> {
    let mut found = BTreeMap::new();
    shape.pieces(bounds, |index, piece, _| {
        let Convex::Triangle(triangle) = piece else { panic!("not a triangle") };
        assert!(found.insert(index, *triangle).is_none());
    });
    found
}

fn all(shape: &Shape) -> Vec<Triangle> {
    triangles(shape, &Aabb { min: Vec3::splat(Fx::MIN), max: Vec3::splat(Fx::MAX) }).into_values().collect()
}

/// A mesh in which no two triangles share an index.
fn soup(corners: &[[Vec3; 3]]) -> Shape {
    let indices: Vec<_> = (0..corners.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Shape::mesh(corners.concat(), indices).unwrap()
}

/// A heightfield, and the triangles that it should have.
fn terrain(rng: &mut Rng, scale: Fx) -> (Shape, Vec<[Vec3; 3]>) {
    let (columns, rows) = (2 + rng.below(10) as i32, 2 + rng.below(10) as i32);
    let heights: Vec<Fx> = (0..columns * rows).map(|_| rng.between(-scale, scale) / 4).collect();
    let at = |x: i32, z: i32| {
        let y = heights[(z * columns + x) as usize];
        Vec3::new(scale * 2 * x / (columns - 1) - scale, y, scale * 4 * z / (rows - 1) - scale * 2)
    };
    let cell = |(x, z)| [[at(x, z), at(x, z + 1), at(x + 1, z)], [at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)]];
    let corners = (0..rows - 1).flat_map(|z| (0..columns - 1).map(move |x| (x, z))).flat_map(cell).collect();
    (Shape::heightfield(heights, columns as u32, [scale * 2, scale * 4]).unwrap(), corners)
}

/// A mesh, heightfield or compound, and the box around each of its pieces.
fn any_shape(rng: &mut Rng, scale: Fx) -> (Shape, Vec<Aabb>) {
    let centres: Vec<Vec3> = (0..=rng.below(100)).map(|_| vector_within(rng, scale)).collect();
    let (shape, corners) = match rng.below(3) {
        0 => {
            let (field, _) = terrain(rng, scale);
            let corners = all(&field).iter().map(|triangle| triangle.corners).collect();
            (field, corners)
        }
        1 => {
            let corners: Vec<_> =
                centres.iter().map(|&at| [0; 3].map(|_| at + vector_within(rng, scale / 3))).collect();
            (soup(&corners), corners)
        }
        _ => {
            let part = Shape::cylinder(scale / 8, scale / 2);
            let poses: Vec<Pose> = centres.iter().map(|&at| Pose::new(at, any_rotation(rng))).collect();
            let boxes = poses.iter().map(|pose| part.bounds(&Mat3::from_quat(pose.rotation)).moved(pose.position));
            return (Shape::compound(poses.iter().map(|&pose| (part.clone(), pose))).unwrap(), boxes.collect());
        }
    };
    (shape, corners.into_iter().map(Aabb::of).collect())
}

/// The fraction of `travel` at which `from` first meets `bounds`.
fn meeting(from: &Aabb, travel: Vec3, bounds: &Aabb) -> Option<f64> {
    let (low, high, travel) = (real(bounds.min - from.max), real(bounds.max - from.min), real(travel));
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in 0..3 {
        if travel[axis] != 0.0 {
            let (a, b) = (low[axis] / travel[axis], high[axis] / travel[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter)
}

#[test]
fn a_box_finds_the_pieces_that_it_overlaps_and_no_distant_ones_in_one_order() {
    cases(100, |rng| {
        let scale = length(rng) * 40;
        let (shape, boxes) = any_shape(rng, scale);
        let visited = |bounds: &Aabb| {
            let mut found = Vec::new();
            shape.pieces(bounds, |index, _, _| found.push(index as usize));
            found
        };
        let order = visited(&shape.local_bounds());
        assert_eq!(order.len(), boxes.len());
        for _ in 0..20 {
            let touching = Aabb::of([boxes[rng.below(boxes.len() as u64) as usize].max]);
            for bounds in [touching, Aabb::around(vector_within(rng, scale), vector_within(rng, scale / 2).abs())] {
                let found = visited(&bounds);
                assert!((0..boxes.len()).all(|n| !boxes[n].overlaps(&bounds) || found.contains(&n)));
                assert!(found.iter().all(|&n| boxes[n].grown(fx!(0.0001)).overlaps(&bounds)));
                assert!(order.iter().filter(|n| found.contains(n)).eq(&found));
            }
        }
    });
}

#[test]
fn a_moving_box_or_ray_meets_every_piece_on_its_way_and_may_stop_at_the_first() {
    let mut hits = 0;
    cases(100, |rng| {
        let scale = length(rng) * 40;
        let (shape, boxes) = any_shape(rng, scale);
        for _ in 0..30 {
            let distance = [Fx::ZERO, scale, scale * 3, fx!(1000000), fx!(500000000)][rng.below(5) as usize];
            let back = vector_within(rng, distance).map(|part| if rng.below(3) == 0 { Fx::ZERO } else { part });
            let half = if rng.below(2) == 0 { Vec3::ZERO } else { vector_within(rng, scale / 4).abs() };
            let (from, travel) = (Aabb::around(vector_within(rng, scale) + back, half), back * fx!(-2));
            let times: Vec<_> = boxes.iter().map(|bounds| meeting(&from, travel, bounds)).collect();
            let (mut found, mut first) = (alloc::vec![0; boxes.len()], 1.0_f64);
            shape.pieces_along(&from, travel, |index, _, _| {
                found[index as usize] += 1;
                Fx::ONE
            });
            assert!(times.iter().zip(&found).all(|(time, &visits)| visits == 1 || visits == 0 && time.is_none()));
            shape.pieces_along(&from, travel, |index, _, _| {
                first = first.min(times[index as usize].unwrap_or(1.0));
                Fx::from_f64(first)
            });
            assert_eq!(first, times.iter().flatten().copied().fold(1.0, f64::min));
            hits += u32::from(first < 1.0);
        }
    });
    assert!(hits > 1000, "{hits}");
}

#[test]
fn a_heightfield_and_a_mesh_with_repeated_vertices_both_know_the_triangle_across_each_edge() {
    cases(30, |rng| {
        let scale = length(rng) * 4;
        let (field, corners) = terrain(rng, scale);
        let found = all(&field);
        assert_eq!(found.len(), corners.len());
        for (triangle, expected) in found.iter().zip(&corners) {
            assert!((0..3).all(|n| real(triangle.corners[n]).abs_diff_eq(real(expected[n]), 1e-9)));
            let [a, b, c] = triangle.corners.map(real);
            assert!(real(triangle.normal).abs_diff_eq((b - a).cross(c - a).normalize(), 1e-8));
            for edge in 0..3 {
                let ends = [triangle.corners[edge], triangle.corners[(edge + 1) % 3]];
                let across =
                    |other: &&Triangle| *other != triangle && ends.iter().all(|end| other.corners.contains(end));
                assert_eq!(triangle.beyond[edge], found.iter().find(across).map(|other| other.normal));
            }
        }
        assert_eq!(all(&soup(&found.iter().map(|triangle| triangle.corners).collect::<Vec<_>>())), found);
    });
}

#[test]
fn where_a_wall_stands_on_a_seam_the_floor_in_front_adjoins_the_wall() {
    let (a, b) = (Vec3::ZERO, Vec3::Z);
    let found = all(&soup(&[[a, b, Vec3::X], [b, a, -Vec3::X], [b, a, Vec3::Y]]));
    assert_eq!([found[0].normal, found[1].normal, found[2].normal], [Vec3::Y, Vec3::Y, Vec3::X]);
    assert_eq!([0, 1, 2].map(|n| found[n].beyond[0]), [Some(Vec3::X), Some(Vec3::Y), Some(Vec3::Y)]);
}

#[test]
fn the_back_of_a_two_sided_triangle_is_not_its_neighbour() {
    let found = all(&soup(&[[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::Y, Vec3::X]]));
    assert_eq!([found[0].beyond, found[1].beyond], [[None; 3]; 2]);
}

#[test]
fn triangles_with_no_area_are_dropped_and_a_tiny_one_is_kept() {
    let tiny = |axis: Vec3| fixed(real(axis) * 1e-9);
    let vertices = [Vec3::ZERO, Vec3::Z, Vec3::X, vec3!(2, 0, 0), Vec3::X, tiny(Vec3::Z), tiny(Vec3::X)];
    let shape = Shape::mesh(vertices, [[0, 0, 1], [0, 1, 2], [0, 2, 3], [1, 2, 4], [0, 5, 6]]).unwrap();
    assert!(matches!(shape.geometry(), Geometry::Mesh(mesh) if mesh.triangles() == [[0, 1, 2], [0, 5, 6]]));
    assert!(all(&shape).iter().map(|triangle| triangle.normal).eq([Vec3::Y; 2]));
}

#[test]
fn thousands_of_copies_of_one_triangle_are_all_found() {
    assert_eq!(all(&soup(&[[Vec3::X, Vec3::Y, Vec3::Z]; 3000])).len(), 3000);
}
