//! Short ways to build cylinders, hulls, compounds, meshes and heightfields.

use lockjoint_sim::{Object, Pose, Rng, Shape, Vec3};

use crate::support::*;

pub fn cylinder(radius: f64, height: f64) -> Object {
    Object::new(Shape::cylinder(n(radius), n(height))).dynamic()
}

pub fn hull(points: impl IntoIterator<Item = Vec3>) -> Object {
    Object::new(Shape::hull(&points.into_iter().collect::<Vec<_>>()).unwrap()).dynamic()
}

/// A metre cube, from points that repeat and lie in its faces.
pub fn cube_hull() -> Object {
    let steps = [-0.5, 0.0, 0.5];
    hull(steps.into_iter().flat_map(|x| steps.into_iter().flat_map(move |y| [-0.5, 0.5, 0.5].map(|z| v(x, y, z)))))
}

pub fn prism(sides: i32, radius: f64, height: f64) -> Object {
    let spoke = |side| turn(0, 360.0 * f64::from(side) / f64::from(sides), 0).rotate(v(radius, 0, 0));
    hull((0..sides).flat_map(|side| [-0.5, 0.5].map(|y| spoke(side) + v(0, y * height, 0))))
}

pub fn rock(rng: &mut Rng) -> Object {
    hull(
        (0..16)
            .filter_map(|_| Vec3::ZERO.map(|_| rng.between(n(-1), n(1))).normalize())
            .map(|at| at.scale(v(0.4, 0.25, 0.3))),
    )
}

pub fn compound(parts: impl IntoIterator<Item = (Object, Vec3)>) -> Object {
    let parts = parts.into_iter().map(|(part, at)| (part.shape, Pose::new(at, part.rotation)));
    Object::new(Shape::compound(parts).unwrap())
}

/// One of each convex shape, a metre tall.
pub fn solids() -> [Object; 5] {
    [cube(1), ball(0.5), capsule(0.25, 1), cylinder(0.5, 1.0), cube_hull()]
}

/// A mesh of quadrilaterals, each anticlockwise from the front.
pub fn quads(quads: impl IntoIterator<Item = [Vec3; 4]>) -> Object {
    let vertices: Vec<_> = quads.into_iter().flatten().collect();
    let triangles = (0..vertices.len() as u32).step_by(4).flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]]);
    Object::new(Shape::mesh(vertices, triangles.collect::<Vec<_>>()).unwrap())
}

/// A mesh that follows a profile in X and Y, from -4 to 4 along Z in strips of a metre.
pub fn extruded(profile: &[[f64; 2]]) -> Object {
    quads(profile.windows(2).flat_map(|ends| {
        let ([x, y], [far_x, far_y]) = (ends[0], ends[1]);
        (-4..4).map(move |z| [v(x, y, z), v(x, y, z + 1), v(far_x, far_y, z + 1), v(far_x, far_y, z)])
    }))
}

pub fn grid(cells: i32) -> Object {
    let range = || -cells / 2..cells / 2;
    quads(range().flat_map(|x| range().map(move |z| [v(x, 0, z), v(x, 0, z + 1), v(x + 1, 0, z + 1), v(x + 1, 0, z)])))
}

pub fn terrain(cells: u32, mut height: impl FnMut(f64, f64) -> f64) -> Object {
    let place = |index: u32| f64::from(index) - f64::from(cells) / 2.0;
    let heights = (0..(cells + 1).pow(2)).map(|at| n(height(place(at % (cells + 1)), place(at / (cells + 1)))));
    Object::new(Shape::heightfield(heights.collect::<Vec<_>>(), cells + 1, [n(cells); 2]).unwrap())
}
