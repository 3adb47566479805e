//! Two bones, solved by formula.

use super::frame::{facing, first_square_to, square_to};
use crate::constants::MAX_LEVER;
use crate::error::{Error, require};
use crate::math::{Fx, Pose, Vec3, sqrt_wide};

const SHORTEST_BONE: Fx = Fx::from_ratio(1, 1000);
/// The share of its length at which a limb stops when its target is out of reach.
const PULLED_IN: Fx = Fx::from_ratio(99, 100);
const DOWN: Vec3 = Vec3::new(Fx::ZERO, Fx::from_int(-1), Fx::ZERO);

/// An arm or a leg: two bones that meet at an elbow.
///
/// ```
/// use lockjoint_sim::ik::Limb;
/// use lockjoint_sim::{Vec3, fx, vec3};
///
/// let arm = Limb::new(fx!(10))?.solve(Vec3::ZERO, vec3!(0, 0, 8), -Vec3::Y);
/// assert_eq!(arm.elbow(), vec3!(0, -3, 4));
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limb {
    upper: Fx,
    lower: Fx,
    ease: Option<Fx>,
    up: Vec3,
}

/// A solved [`Limb`]: three frames, in the frame that the shoulder and the target were given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LimbPose {
    /// At the shoulder, with +Z toward the elbow and −Y as near the bend as it can be.
    pub upper: Pose,
    /// At the elbow, with +Z toward the hand and −Y as near the bend as it can be.
    pub lower: Pose,
    /// At the hand, with +Z away from the elbow and +Y as near up as it can be.
    pub hand: Pose,
    /// The way that the elbow sticks out: a unit vector, square to the line from the shoulder to the target.
    pub side: Vec3,
}

impl LimbPose {
    /// Where the shoulder is.
    pub fn shoulder(&self) -> Vec3 {
        self.upper.position
    }

    /// Where the elbow is.
    pub fn elbow(&self) -> Vec3 {
        self.lower.position
    }

    /// Where the hand is: exactly the target, unless that is too far, too close or eased.
    pub fn hand(&self) -> Vec3 {
        self.hand.position
    }
}

impl Limb {
    /// Two equal bones of this total length.
    ///
    /// # Errors
    ///
    /// As [`Limb::with_bones`].
    pub fn new(length: Fx) -> Result<Self, Error> {
        Self::with_bones(length / 2, length / 2)
    }

    /// Bones of these lengths.
    ///
    /// # Errors
    ///
    /// A bone is shorter than 1 mm or longer than 20 km.
    pub fn with_bones(upper: Fx, lower: Fx) -> Result<Self, Error> {
        let fits = |bone| (SHORTEST_BONE..=MAX_LEVER).contains(&bone);
        require(fits(upper) && fits(lower), "length", "must be from 1 mm to 20 km for each bone")?;
        Ok(Self { upper, lower, ease: None, up: Vec3::Y })
    }

    /// Straightens smoothly over the last `share` of the limb's length, such as 0.05, so that the elbow does not pop.
    /// The hand falls behind the target there, and is at full reach once the target is three shares beyond it.
    ///
    /// A share of 0 or less straightens at once. One that would begin before the limb can unfold begins there.
    #[must_use]
    pub fn ease(self, share: Fx) -> Self {
        Self { ease: Some(share), ..self }
    }

    /// The direction that the hand's +Y keeps near, of any length. +Y by default.
    #[must_use]
    pub fn up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// Puts the hand on `target`, with the elbow toward `bend`, which is a direction of any length.
    ///
    /// - A target out of reach is pulled in to 0.99 of the length, unless the limb [eases](Self::ease).
    /// - One closer than the bones' difference is pushed out to that, and the limb folds flat.
    /// - One on the shoulder counts as lying square to the bend, as near +Z as it can, or else at +X.
    /// - A bend that is zero or along the limb is replaced by −Y, or by −Z if that too is along it.
    pub fn solve(&self, shoulder: Vec3, target: Vec3, bend: Vec3) -> LimbPose {
        let offset = target - shoulder;
        let axis =
            offset.normalize().unwrap_or_else(|| first_square_to(bend.normalize().unwrap_or(DOWN), [Vec3::Z, Vec3::X]));
        let (bend, side) = square_to(axis, bend).map(|side| (bend, side)).unwrap_or_else(|| {
            let side = first_square_to(axis, [DOWN, -Vec3::Z]);
            (side, side)
        });

        let wanted = offset.length();
        let distance = self.distance_for(wanted);
        let hand = if distance == wanted { offset } else { axis * distance };
        let (along, height) = self.elbow_for(distance);
        let elbow = axis * along + side * height;

        // A bone that lies along the bend turns its −Y to the outside of the elbow.
        let frame = |bone: Vec3| facing(bone, [-bend, bone.cross(axis.cross(side))]);
        let forearm = hand - elbow;
        let lower = frame(forearm);
        LimbPose {
            upper: Pose::new(shoulder, frame(elbow)),
            lower: Pose::new(shoulder + elbow, lower),
            hand: Pose::new(shoulder + hand, facing(forearm, [self.up, lower.rotate(Vec3::Y)])),
            side,
        }
    }

    /// How far from the shoulder the hand goes, for a target at this distance.
    fn distance_for(&self, wanted: Fx) -> Fx {
        let (folded, length) = ((self.upper - self.lower).abs(), self.upper + self.lower);
        let Some(share) = self.ease else {
            return if wanted > length { length * PULLED_IN } else { wanted }.max(folded);
        };
        // The elbow's height goes as the root of the reach that is left. At x into a zone w wide, w (1 − x / 4w)⁴ is
        // left: that starts at the target's own speed, and its root comes smoothly to rest.
        let zone = (length * share).clamp(Fx::ZERO, length - folded);
        let into = wanted - (length - zone);
        if into <= Fx::ZERO {
            return wanted.max(folded);
        }
        let rest = (Fx::ONE - into / (zone * 4)).max(Fx::ZERO);
        length - zone * rest * rest * rest * rest
    }

    /// The elbow's distance along the limb and from it. With bones a and b, x² + h² = a² and (d − x)² + h² = b², so
    /// x = d / 2 + (a² − b²) / 2d.
    fn elbow_for(&self, distance: Fx) -> (Fx, Fx) {
        let (a, b) = (self.upper, self.lower);
        let lead = (a + b).mul_wide(a - b).checked_div(distance.to_bits().into()).unwrap_or(0);
        let along = (distance + Fx::narrow(lead)) / 2;
        (along, sqrt_wide((a + along).mul_wide(a - along).max(0) as u128))
    }
}
