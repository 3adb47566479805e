//! Where an object's mass lies: as its shape and densities have it, unless the object says otherwise.

use super::{BodyKind, Object};
use crate::error::{Error, require};
use crate::math::{Fx, Pose, Quat, Vec3, sqrt_wide};
use crate::shape::Distribution;

/// How many times a given radius of gyration may be less, and more, than the one that the shape has.
const GYRATION_RATIOS: [i32; 2] = [10, 100];
/// How many of the shape's bounding radii a given centre may be from the shape's own.
const CENTRE_REACHES: i32 = 2;

impl Object {
    /// What it would have as a dynamic body.
    pub(crate) fn distribution(&self) -> Distribution {
        let own = self.shape.distribution(self.density);
        if self.centre_of_mass.is_none() && self.inertia.is_none() {
            return own;
        }
        let frame = own.frame.unwrap_or(Pose::IDENTITY);
        let centre = self.centre_of_mass.unwrap_or(frame.position);
        let given = Pose::new(centre, if self.inertia.is_some() { Quat::IDENTITY } else { frame.rotation });
        Distribution {
            frame: (given != Pose::IDENTITY).then_some(given),
            gyration: self.inertia.map_or(own.gyration, |moments| gyration(moments, self.effective_mass())),
            reach: own.reach + (centre - frame.position).length(),
        }
    }

    /// For an object whose mass has been checked.
    pub(super) fn check_distribution(&self) -> Result<(), Error> {
        if self.kind != BodyKind::Dynamic || self.centre_of_mass.is_none() && self.inertia.is_none() {
            return Ok(());
        }
        let (own, given) = (self.shape.distribution(self.density), self.distribution());
        let rule = "must be within twice the shape's radius of the shape's own centre";
        require(given.reach <= own.reach * (CENTRE_REACHES + 1), "centre_of_mass", rule)?;
        let [less, more] = GYRATION_RATIOS;
        let fits = given.gyration.min_element() >= own.gyration.min_element() / less
            && given.gyration.max_element() <= own.gyration.max_element() * more;
        require(fits, "inertia", "must be from a hundredth to 10,000 times what this shape has at this mass")
    }
}

/// sqrt(moment / mass) for each axis.
fn gyration(moments: Vec3, mass: Fx) -> Vec3 {
    let mass = u128::from(mass.to_bits().max(1).unsigned_abs());
    moments.map(|moment| sqrt_wide((u128::from(moment.to_bits().max(0).unsigned_abs()) << 64) / mass))
}
