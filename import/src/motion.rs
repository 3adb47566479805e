//! A body's velocity, mass and inertia, from its extension.

use glam::{DMat3, DVec3};
use lockjoint_sim::{BodyKind, Fx, Object, Property};

use crate::diagnostic::Reason;
use crate::gltf::physics::{Dialect, Motion};
use crate::transform::{self, Frame, along_axis, fixed};

/// Products of inertia below this share of the largest moment are left out without a warning.
const SLIGHT_PRODUCT: f64 = 0.001;

/// `frame` and `scale` are those of the body's node. Returns what a world may refuse for this shape, and the body can do without.
pub fn apply(
    object: &mut Object,
    (motion, dialect): (&Motion, Dialect),
    (frame, scale): (Frame, DMat3),
    warnings: &mut Vec<String>,
) -> Reason<Vec<Property>> {
    let mirror = DVec3::new(if scale.determinant() < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    let [mut linear, mut angular] = [motion.linear_velocity, motion.angular_velocity].map(DVec3::from);
    if dialect == Dialect::Khr {
        // They are in the node's axes. A mirror also reverses the sense of a turn.
        (linear, angular) = (frame.rotation * (linear * mirror), frame.rotation * (angular * mirror * mirror.x));
    }
    if object.kind == BodyKind::Static {
        let is_moving = [linear, angular] != [DVec3::ZERO; 2];
        warnings.extend(is_moving.then(|| "its velocity is left out, because it is static".into()));
        return Ok(Vec::new());
    }
    (object.velocity, object.angular_velocity) = (fixed(linear), fixed(angular.map(f64::to_degrees)));
    if object.kind == BodyKind::Dynamic {
        object.gravity_scale = Fx::from_f64(motion.gravity_factor.unwrap_or(1.0));
        set_mass(object, motion, dialect, warnings);
    }
    if object.kind != BodyKind::Dynamic {
        return Ok(Vec::new());
    }
    let axes = DMat3::from_diagonal(mirror) * DMat3::from_quat(transform::rotation(motion.inertia_orientation)?);
    let tensor = match motion.inertia_diagonal.map(DVec3::from) {
        Some(mut moments) => {
            if dialect == Dialect::Khr {
                moments = lock_infinite(object, moments, DMat3::from_quat(frame.rotation) * axes, warnings);
            }
            Some(axes * DMat3::from_diagonal(moments) * axes.transpose())
        }
        None => motion.inertia_tensor.as_ref().map(DMat3::from_cols_array),
    };
    let inertia = tensor.filter(|&tensor| tensor != DMat3::ZERO).map(|tensor| {
        let moments = tensor.diagonal();
        if !tensor.abs_diff_eq(DMat3::from_diagonal(moments), SLIGHT_PRODUCT * moments.max_element()) {
            warnings.push("its inertia's axes are slanted, and only the moments about its own are kept".into());
        }
        Property::Inertia(Some(fixed(moments)))
    });
    let centre = motion.center_of_mass.map(|centre| Property::CentreOfMass(Some(fixed(scale * DVec3::from(centre)))));
    Ok(centre.into_iter().chain(inertia).collect())
}

fn set_mass(object: &mut Object, motion: &Motion, dialect: Dialect, warnings: &mut Vec<String>) {
    match (motion.mass, dialect) {
        // Zero stands for infinity.
        (Some(0.0), Dialect::Khr) if motion.inertia_diagonal.is_some() && motion.linear_velocity == [0.0; 3] => {
            warnings.push("its mass is infinite, so its position is locked".into());
            object.locked_position = [true; 3];
        }
        (Some(0.0), Dialect::Khr) => {
            warnings.push("its mass is infinite, so it becomes kinematic".into());
            object.kind = BodyKind::Kinematic;
        }
        (None, Dialect::Omi) => object.mass = Some(Fx::ONE),
        (mass, _) => object.mass = mass.map(Fx::from_f64),
    }
}

/// A moment of zero stands for infinity. `axes` are in the world. Returns moments that are all finite, or all zero.
fn lock_infinite(object: &mut Object, moments: DVec3, axes: DMat3, warnings: &mut Vec<String>) -> DVec3 {
    let infinite = Vec::from_iter((0..3).filter(|&axis| moments[axis] == 0.0));
    let finite = (0..3).find(|axis| !infinite.contains(axis));
    match (&infinite[..], finite) {
        ([], _) => {}
        (_, None) => object.locked_rotation = [true; 3],
        (&[axis], _) if let Some((locked, _)) = along_axis(axes.col(axis)) => object.locked_rotation[locked] = true,
        ([_, _], Some(axis)) if let Some((free, _)) = along_axis(axes.col(axis)) => {
            object.locked_rotation = [0, 1, 2].map(|axis| axis != free);
        }
        _ => warnings.push("its infinite inertia is left out, because only the world's axes can be locked".into()),
    }
    moments.map(|moment| if moment == 0.0 { moments.max_element() } else { moment })
}
