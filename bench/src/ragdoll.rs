//! The ragdoll that the scenes and the party game share: 11 bodies, on ball joints and hinges with limits.

use lockjoint_sim::{Fx, Joint, Object, ObjectId, Shape, Vec3, fx, vec3};

/// One that stands on `origin`, with ids from `first`. The order is pelvis, chest and head, and then upper arm,
/// forearm, thigh and shin for each side.
pub fn ragdoll(first: u64, origin: Vec3) -> Vec<(ObjectId, Object)> {
    let cone = |swing: i32| Joint::ball().swing(swing.into()).limits(fx!(-30), fx!(30));
    let hinge = |min: i32, max: i32| Joint::hinge().axis(Vec3::X).limits(min.into(), max.into());
    let pelvis = ObjectId::new(first);
    let mut parts = vec![(pelvis, Object::new(Shape::cuboid(vec3!(0.32, 0.2, 0.2))).at(origin + Vec3::Y).dynamic())];
    let mut part = |shape, x: Fx, y: Fx, pivot_y: Fx, joint: Joint| {
        let (id, position) = (ObjectId::new(first + parts.len() as u64), origin + Vec3::new(x, y, Fx::ZERO));
        parts.push((id, Object::new(shape).at(position).dynamic().joint(joint.anchor(Vec3::Y * (pivot_y - y)))));
        id
    };
    let chest = part(Shape::cuboid(vec3!(0.36, 0.4, 0.2)), Fx::ZERO, fx!(1.32), fx!(1.11), cone(30).to(pelvis));
    part(Shape::sphere(fx!(0.11)), Fx::ZERO, fx!(1.66), fx!(1.54), cone(35).to(chest));
    for side in [-1, 1] {
        let (bone, x) = (Shape::capsule(fx!(0.05), fx!(0.3)), fx!(0.26) * side);
        let arm = part(bone.clone(), x, fx!(1.35), fx!(1.5), cone(70).to(chest));
        part(bone, x, fx!(1.05), fx!(1.2), hinge(-130, 0).to(arm));
        let x = fx!(0.1) * side;
        let thigh = part(Shape::capsule(fx!(0.07), fx!(0.44)), x, fx!(0.67), fx!(0.89), cone(50).to(pelvis));
        part(Shape::capsule(fx!(0.06), fx!(0.44)), x, fx!(0.23), fx!(0.45), hinge(0, 130).to(thigh));
    }
    parts
}
