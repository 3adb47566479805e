//! A body's velocity and mass, from its extension.

use glam::{DMat3, DVec3};
use lockjoint_sim::{BodyKind, Fx, Object};

use crate::diagnostic::Reason;
use crate::gltf::physics::{Dialect, Motion};
use crate::transform::{Frame, fixed};

/// `frame` and `scale` are those of the body's node.
pub fn apply(
    object: &mut Object,
    (motion, dialect): (&Motion, Dialect),
    (frame, scale): (Frame, DMat3),
    warnings: &mut Vec<String>,
) -> Reason<()> {
    let mirror = DVec3::new(if scale.determinant() < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    let [mut linear, mut angular] = [motion.linear_velocity, motion.angular_velocity].map(DVec3::from);
    if dialect == Dialect::Khr {
        // They are in the node's axes. A mirror also reverses the sense of a turn.
        (linear, angular) = (frame.rotation * (linear * mirror), frame.rotation * (angular * mirror * mirror.x));
    }
    if object.kind == BodyKind::Static {
        let is_moving = [linear, angular] != [DVec3::ZERO; 2];
        warnings.extend(is_moving.then(|| "its velocity is left out, because it is static".into()));
        return Ok(());
    }
    (object.velocity, object.angular_velocity) = (fixed(linear), fixed(angular.map(f64::to_degrees)));
    if object.kind != BodyKind::Dynamic {
        return Ok(());
    }
    object.gravity_scale = Fx::from_f64(motion.gravity_factor.unwrap_or(1.0));
    match (motion.mass, dialect) {
        // Zero stands for infinity.
        (Some(0.0), Dialect::Khr) if motion.inertia_diagonal.is_some() && linear == DVec3::ZERO => {
            object.locked_position = [true; 3];
        }
        (Some(0.0), Dialect::Khr) => {
            warnings.push("its mass is infinite, so it becomes kinematic".into());
            object.kind = BodyKind::Kinematic;
            return Ok(());
        }
        (None, Dialect::Omi) => object.mass = Some(Fx::ONE),
        (mass, _) => object.mass = mass.map(Fx::from_f64),
    }
    if motion.center_of_mass.is_some()
        || motion.inertia_diagonal.is_some()
        || motion.inertia_tensor.is_some()
        || motion.inertia_orientation.is_some()
    {
        warnings.push("its centre of mass and inertia are not imported".into());
    }
    Ok(())
}
