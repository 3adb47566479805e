//! A scene's objects in the `f32` types of Rapier and Parry, for the other engines and for measuring accuracy.

use lockjoint_sim::{Fx, Geometry, Heightfield, Joint, Object, Shape, Vec3};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Pose, Rotation, SharedShape, Vector};

pub fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array().map(Fx::to_f32))
}

pub fn radians(degrees: Fx) -> f32 {
    degrees.to_radians().to_f32()
}

pub fn isometry(pose: lockjoint_sim::Pose) -> Pose {
    Pose::from_parts(vector(pose.position), Rotation::from_array(pose.rotation.to_array().map(Fx::to_f32)))
}

pub fn pose(object: &Object) -> Pose {
    isometry(lockjoint_sim::Pose::new(object.position, object.rotation))
}

/// The density that gives the object its mass.
pub fn density(object: &Object) -> f32 {
    let volume = || solids(&object.shape).iter().map(|(_, solid)| solid.mass_properties(1.0).mass()).sum::<f32>();
    object.mass.map_or(object.density.to_f32(), |mass| mass.to_f32() / volume())
}

/// A compound's parts, or else the shape itself.
pub fn parts(shape: &Shape) -> Vec<(Pose, Shape)> {
    match shape.geometry() {
        Geometry::Compound(whole) => whole.parts().iter().map(|(part, at)| (isometry(*at), part.clone())).collect(),
        _ => vec![(Pose::IDENTITY, shape.clone())],
    }
}

/// Those parts, as Parry's shapes.
pub fn solids(shape: &Shape) -> Vec<(Pose, SharedShape)> {
    parts(shape).iter().map(|(at, part)| (*at, solid(part))).collect()
}

fn solid(shape: &Shape) -> SharedShape {
    let points = |points: &[Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    match shape.geometry() {
        Geometry::Cuboid { size, .. } => {
            let half = vector(size / 2);
            SharedShape::cuboid(half.x, half.y, half.z)
        }
        Geometry::Sphere { radius, .. } => SharedShape::ball(radius.to_f32()),
        Geometry::Capsule { radius, height, .. } => {
            SharedShape::capsule_y((height / 2 - radius).to_f32(), radius.to_f32())
        }
        Geometry::Hull(hull) => SharedShape::convex_hull(&points(hull.vertices())).expect("the points have volume"),
        Geometry::Mesh(mesh) => {
            SharedShape::trimesh(points(mesh.vertices()), mesh.triangles().to_vec()).expect("the mesh is sound")
        }
        Geometry::Heightfield(field) => heightfield(&field),
        other => unreachable!("no benchmark scene has {other:?}"),
    }
}

/// Parry stores a column at a time, and cuts each cell along the same diagonal as Lockjoint.
fn heightfield(field: &Heightfield) -> SharedShape {
    let (heights, columns, [x, z]) = (field.heights(), field.columns() as usize, field.size().map(Fx::to_f32));
    let by_column = (0..columns).flat_map(|column| heights[column..].iter().step_by(columns).map(|y| y.to_f32()));
    SharedShape::heightfield(Array2::new(heights.len() / columns, columns, by_column.collect()), Vector::new(x, 1.0, z))
}

pub fn joints(object: &Object) -> impl Iterator<Item = &Joint> {
    object.joint.iter().chain(object.joints.values())
}

/// A joint's frame on the other body and on its own, with `axis` of each along the joint's axis. `in_other` is the object's
/// starting pose in the other's frame.
pub fn joint_frames(joint: &Joint, in_other: Pose, axis: Vector) -> [Pose; 2] {
    let turn = Rotation::from_rotation_arc(axis, vector(joint.axis.unwrap_or(Vec3::Y)).normalize());
    let on_own = Pose::from_parts(vector(joint.anchor), turn);
    let on_other = in_other * on_own;
    [Pose::from_parts(joint.to_anchor.map_or(on_other.translation, vector), on_other.rotation), on_own]
}

/// A spring's length, stiffness and damping.
pub fn spring(joint: &Joint) -> [f32; 3] {
    [joint.length, joint.stiffness, joint.damping]
        .map(|value| value.expect("a scene's springs give all three").to_f32())
}
