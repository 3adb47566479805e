use alloc::vec;
use alloc::vec::Vec;

use super::hulls::{lattice, on_sphere, prism, sound_hull};
use super::surfaces::triangles;
use crate::math::{Aabb, Fx, Pose, Quat, Rng, Vec3};
use crate::shape::{Compound, Geometry, Heightfield, Hull, Mesh, Shape, ShapeError};
use crate::{Error, Object, World, fx, vec3};

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

#[test]
fn bad_geometry_is_refused_with_the_reason() {
    use ShapeError::*;
    let (ball, zeros) = (Shape::sphere(Fx::ONE), Quat::from_xyzw(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO));
    let part = |shape: &Shape, position, rotation| Shape::compound([(shape.clone(), Pose::new(position, rotation))]);
    let field = |count, columns, size| Shape::heightfield(vec![Fx::ZERO; count], columns, [size, Fx::ONE]);
    let (least, most) = (Vec3::splat(Fx::MIN), Vec3::splat(Fx::MAX));
    for (built, reason) in [
        (Shape::mesh(CORNERS, [[0, 1, 2], [0, 3, 1]]), IndexOutOfRange { triangle: 1, index: 3, vertices: 3 }),
        (Shape::mesh(CORNERS, []), NoTriangles),
        (Shape::mesh(CORNERS, [[0, 1, 1]]), NoTriangles),
        (Shape::mesh([least, most, Vec3::X], [[0, 1, 2]]), TooLarge(Fx::MAX)),
        (Shape::mesh(CORNERS.map(|at| at + vec3!(30000, 0, 0)), [[0, 1, 2]]), TooFar(fx!(30001))),
        (Shape::hull(&lattice(vec3!(20002, 1, 1), 1)), TooLarge(fx!(20002))),
        (Shape::hull(&[least, most, Vec3::X, Vec3::Y]), TooLarge(Fx::MAX)),
        (field(4, 0, fx!(1)), NotAGrid),
        (field(4, 1, fx!(1)), NotAGrid),
        (field(4, 4, fx!(1)), NotAGrid),
        (field(5, 2, fx!(1)), NotAGrid),
        (field(4, 2, Fx::MIN), NotPositive("size")),
        (field(4, 2, fx!(0.0005)), TooFine(fx!(0.0005))),
        (field(4, 2, Fx::MAX), TooLarge(Fx::MAX)),
        (Shape::heightfield([Fx::MIN; 4], 2, [Fx::ONE; 2]), TooFar(Fx::MAX)),
        (Shape::compound([]), NoParts),
        (part(&field(4, 2, fx!(1)).unwrap(), Vec3::ZERO, Quat::IDENTITY), PartNotConvex),
        (part(&Shape::cylinder(fx!(1), fx!(0)), Vec3::ZERO, Quat::IDENTITY), NotPositive("height")),
        (part(&ball, Vec3::ZERO, zeros), PartRotation),
        (part(&ball, most, Quat::IDENTITY), TooFar(Fx::MAX)),
    ] {
        assert_eq!(built, Err(reason));
    }
}

#[test]
fn a_shape_that_only_a_static_body_may_have_is_refused_on_a_dynamic_one() {
    let tilt = Quat::from_euler(vec3!(20, 30, 40));
    let foil: Vec<Vec3> = lattice(vec3!(1, 0.0005, 2), 1).into_iter().map(|corner| tilt.rotate(corner)).collect();
    let refusal = |shape: Result<Shape, ShapeError>| {
        let (mut world, object) = (World::new(), Object::new(shape.unwrap()));
        world.spawn(object.clone()).unwrap();
        let Err(Error::Shape(reason)) = world.spawn(object.dynamic()) else { panic!("not refused for its shape") };
        assert_eq!(world.len(), 1);
        reason
    };
    assert_eq!(refusal(Shape::mesh(CORNERS, [[0, 1, 2]])), ShapeError::NotSolid);
    assert_eq!(refusal(Shape::heightfield([Fx::ZERO; 4], 2, [Fx::ONE; 2])), ShapeError::NotSolid);
    assert_eq!(refusal(Shape::hull(&lattice(vec3!(101, 1, 1), 1))), ShapeError::DynamicSize(fx!(101)));
    assert!(matches!(refusal(Shape::hull(&foil)), ShapeError::TooThin(_)));
}

/// Each input has another fault, which only a look at its content would find.
#[test]
fn too_much_input_is_refused_before_it_is_read() {
    fn over<T: Clone>(item: T, limit: u32) -> Vec<T> {
        vec![item; limit as usize + 1]
    }
    let too_many = |what, limit| Err(ShapeError::TooMany { what, limit });
    assert_eq!(Shape::hull(&over(Vec3::X, Hull::MAX_POINTS)), too_many("points", 65_536));
    assert_eq!(Shape::mesh(CORNERS, over([9; 3], Mesh::MAX_TRIANGLES)), too_many("triangles", 2_000_000));
    let heights = over(Fx::MAX, Heightfield::MAX_HEIGHTS);
    assert_eq!(Shape::heightfield(heights, 2, [Fx::ONE; 2]), too_many("heights", 4097 * 4097));
    let endless = core::iter::repeat((Shape::sphere(Fx::ONE), Pose::IDENTITY));
    assert_eq!(Shape::compound(endless), too_many("parts", Compound::MAX_PARTS));
}

#[test]
fn the_largest_and_farthest_solids_weigh_what_they_should() {
    let corners: Vec<Vec3> = lattice(Vec3::splat(fx!(20000)), 1).iter().map(|&at| at + vec3!(10000, 0, 0)).collect();
    let hull = Shape::hull(&corners).unwrap();
    for (shape, copies) in [(Shape::compound(vec![(hull.clone(), Pose::IDENTITY); 4096]).unwrap(), 4096), (hull, 1)] {
        let mass = shape.mass(Fx::EPSILON).to_f64() / Fx::EPSILON.to_f64();
        assert!((mass / f64::from(copies) / 8e12 - 1.0).abs() < 1e-9);
        assert!((shape.gyration().x.to_f64() - 20000.0 / 6_f64.sqrt()).abs() < 0.001);
    }
}

fn hill(x: u32, z: u32) -> Fx {
    Fx::from_ratio(((x * 7 + z * 13) % 32).into(), 64)
}

/// Checks a square of 1 m cells that has a cell's middle at `middle`.
fn look_at_one_cell(shape: &Shape, middle: Vec3) {
    assert_eq!(triangles(shape, &Aabb::around(middle, vec3!(0.1, 1, 0.1))).len(), 2);
    let mut visits = 0;
    shape.pieces_along(&Aabb::of([middle + vec3!(0, 50, 0)]), vec3!(0, -100, 0), |_, _, _| {
        visits += 1;
        Fx::ONE
    });
    assert_eq!(visits, 2);
}

#[test]
#[ignore = "slow"]
fn a_mesh_of_a_million_triangles_builds() {
    let at = |x: u32, z: u32| Vec3::new(Fx::from_int(x as i32), hill(x, z), Fx::from_int(z as i32));
    let vertices: Vec<Vec3> = (0..1001 * 501).map(|n| at(n % 1001, n / 1001)).collect();
    let cells = (0..1001 * 500).filter(|n| n % 1001 < 1000);
    let indices: Vec<_> = cells.flat_map(|n| [[n, n + 1001, n + 1], [n + 1, n + 1001, n + 1002]]).collect();
    let shape = Shape::mesh(vertices, indices).unwrap();
    assert!(matches!(shape.geometry(), Geometry::Mesh(mesh) if mesh.triangles().len() == 1_000_000));
    look_at_one_cell(&shape, vec3!(700.5, 0, 300.5));
}

#[test]
#[ignore = "slow"]
fn a_heightfield_of_2049_points_a_side_builds() {
    let heights: Vec<Fx> = (0..2049 * 2049).map(|n| hill(n % 2049, n / 2049)).collect();
    look_at_one_cell(&Shape::heightfield(heights, 2049, [fx!(2048); 2]).unwrap(), vec3!(1023.5, 0, -300.5));
}

#[test]
#[ignore = "slow"]
fn a_hull_of_ten_thousand_points_on_a_sphere_builds() {
    let shape = Shape::hull(&on_sphere(&mut Rng::new(1), Fx::ONE, 10_000)).unwrap();
    assert!((shape.mass(Fx::ONE).to_f64() / (4.0 / 3.0 * core::f64::consts::PI) - 0.997).abs() < 0.003);
    assert!(matches!(shape.geometry(), Geometry::Hull(hull) if hull.vertices().len() > 9_000));
}

#[test]
#[ignore = "slow"]
fn a_hull_of_ten_thousand_points_on_two_rims_or_in_a_lattice_builds() {
    sound_hull(&prism(5000, 1.0, 0.5));
    assert_eq!(sound_hull(&lattice(vec3!(1, 2, 3), 21)).vertices().len(), 8);
}
