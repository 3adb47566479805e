//! Inertia that a file leaves to the engine: moments that it gives as 0, and that of an axis whose drive is an acceleration.

use glam::DVec3;
use lockjoint_sim::{BodyKind, Edit, Object, ObjectRef, Vec3, World};

use crate::transform::{Frame, fixed, float};

/// With the body's own in place of each moment that is 0.
pub fn completed(body: &ObjectRef, moments: Vec3) -> Vec3 {
    let (given, rotation) = (float(moments), Frame::of(body.pose()).rotation);
    let each = |axis: usize| if given[axis] == 0.0 { moment(body, rotation * DVec3::AXES[axis]) } else { given[axis] };
    fixed([0, 1, 2].map(each).into())
}

/// Along the X, Y and Z of `frame`, and then about them: the two bodies' masses or moments, in series.
pub fn effective(bodies: &[ObjectRef], frame: Frame, axis: usize) -> f64 {
    let direction = frame.rotation * DVec3::AXES[axis % 3];
    let inertia = |body: &ObjectRef| {
        let (mass, lever) = (body.mass().to_f64(), float(body.centre_of_mass()) - frame.position);
        if axis < 3 { mass } else { moment(body, direction) + mass * lever.cross(direction).length_squared() }
    };
    bodies.iter().filter(|body| body.kind() == BodyKind::Dynamic).map(|body| inertia(body).recip()).sum::<f64>().recip()
}

/// About its centre of mass, found by giving a copy an angular impulse.
fn moment(body: &ObjectRef, direction: DVec3) -> f64 {
    let mut copy: Object = body.to_object().angular_velocity(Vec3::ZERO).locked_rotation([false; 3]);
    (copy.joint, copy.joints) = Default::default();
    // Small enough to keep the least body below the top speed.
    let impulse = body.mass().to_f64() / 1000.0;
    let mut world = World::new();
    let spin = world.spawn(copy).ok().and_then(|id| {
        world.apply(&Edit::AngularImpulse(id, fixed(direction * impulse))).ok()?;
        Some(float(world.object(id)?.angular_velocity()).dot(direction).to_radians())
    });
    spin.map_or(0.0, |spin| impulse / spin)
}
