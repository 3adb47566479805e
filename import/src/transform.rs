//! glTF's transforms can scale, shear and mirror, and a body's cannot. This splits one into a pose and the rest.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use lockjoint_sim::{Fx, Pose, Quat, Vec3};

use crate::diagnostic::Reason;

/// Exporters compute in `f32`. Relative differences below this are their rounding.
pub const NOISE: f64 = 1e-6;

pub fn compose(translation: [f64; 3], turn: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Reason<DAffine3> {
    let scale = scale.map_or(DVec3::ONE, DVec3::from);
    Ok(DAffine3::from_scale_rotation_translation(scale, rotation(turn)?, translation.into()))
}

pub fn rotation(xyzw: Option<[f64; 4]>) -> Reason<DQuat> {
    let unit = xyzw.map_or(DQuat::IDENTITY, DQuat::from_array).normalize();
    if unit.is_normalized() { Ok(unit) } else { Err("its rotation is not a quaternion of length 1".into()) }
}

/// A position and a rotation.
#[derive(Clone, Copy)]
pub struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

    pub fn of(Pose { position, rotation: Quat { x, y, z, w } }: Pose) -> Self {
        Self { position: float(position), rotation: DQuat::from_array([x, y, z, w].map(Fx::to_f64)).normalize() }
    }

    /// Splits `transform` into a frame and the scale that comes before it, by Gram-Schmidt. A mirror goes into the scale's X.
    pub fn split(transform: DAffine3) -> (Self, DMat3) {
        let matrix = transform.matrix3;
        let DMat3 { x_axis, y_axis, z_axis } = matrix;
        let x = if matrix.determinant() < 0.0 { -x_axis } else { x_axis };
        let x = x.try_normalize().or_else(|| y_axis.cross(z_axis).try_normalize()).unwrap_or(DVec3::X);
        let upright = Some(y_axis.reject_from_normalized(x)).filter(|rest| rest.length() > NOISE * y_axis.length());
        let y =
            upright.unwrap_or_else(|| z_axis.cross(x)).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        let basis = DMat3::from_cols(x, y, x.cross(y));
        let frame = Self { position: transform.translation, rotation: DQuat::from_mat3(&basis).normalize() };
        (frame, tidy(basis.transpose() * matrix))
    }

    /// `inner`, which is given in this frame, in the frame around it.
    pub fn after(self, inner: Self) -> Self {
        Self { position: self.position + self.rotation * inner.position, rotation: self.rotation * inner.rotation }
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    pub fn relative_to(self, outer: Self) -> Self {
        let back = outer.rotation.conjugate();
        Self { position: back * (self.position - outer.position), rotation: back * self.rotation }
    }

    pub fn to_pose(self) -> Pose {
        // q and −q are one rotation, and equal shapes must get equal bits.
        let lead = self.rotation.to_array().into_iter().rfind(|part| part.abs() > NOISE).unwrap_or(1.0);
        let [x, y, z, w] = (self.rotation * lead.signum()).to_array().map(Fx::from_f64);
        Pose::new(fixed(self.position), Quat::from_xyzw(x, y, z, w))
    }
}

/// Takes the rounding out of a scale, so that instances which differ only by it share a shape.
fn tidy(scale: DMat3) -> DMat3 {
    let column = |column: DVec3| {
        column.map(|value| {
            if value.abs() <= NOISE * column.length() {
                return 0.0;
            }
            let four_digits = 10_f64.powi(3 - value.abs().log10().floor() as i32);
            let round = (value * four_digits).round() / four_digits;
            if (round - value).abs() <= NOISE * value.abs() { round } else { f64::from(value as f32) }
        })
    };
    DMat3::from_cols(column(scale.x_axis), column(scale.y_axis), column(scale.z_axis))
}

/// Which axis `direction` lies along, and whether it points backward.
pub fn along_axis(direction: DVec3) -> Option<(usize, bool)> {
    let axis = direction.abs().max_position();
    (direction.abs().element_sum() - direction[axis].abs() < 10.0 * NOISE).then_some((axis, direction[axis] < 0.0))
}

pub fn fixed(vector: DVec3) -> Vec3 {
    Vec3::from_array(vector.to_array().map(Fx::from_f64))
}

pub fn float(vector: Vec3) -> DVec3 {
    vector.to_array().map(Fx::to_f64).into()
}
