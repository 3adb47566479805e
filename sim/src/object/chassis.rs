//! A vehicle's wheels, with what follows from them worked out once.

use alloc::vec::Vec;

use super::{Vehicle, Wheel};
use crate::constants::MIN_WHEEL_RADIUS;
use crate::math::{Aabb, Fx, Mat3, Pose, Vec3, quick};

#[derive(Clone, Debug)]
pub(crate) struct Chassis {
    pub mounts: Vec<Mount>,
    /// The middle and half the size of a box around every wheel's travel, in the frame that the solver works in.
    extent: [Vec3; 2],
    /// The middle of the wheels that do not steer, or of all if they all do. The vehicle turns about a point abreast of it.
    pivot: Vec3,
    /// Along Z, from there to the furthest steered wheel.
    wheelbase: Fx,
}

#[derive(Clone, Debug)]
pub(crate) struct Mount {
    pub wheel: Wheel,
    /// Its centre when it is fully extended, in the frame that the solver works in.
    pub position: Vec3,
}

impl Chassis {
    /// `origin` is the vehicle's own frame, as the solver's sees it. With no wheels there is none.
    pub fn new(Vehicle { wheels }: &Vehicle, origin: Option<Pose>) -> Option<Self> {
        let origin = origin.unwrap_or(Pose::IDENTITY);
        let mounts =
            Vec::from_iter(wheels.iter().map(|&wheel| Mount { wheel, position: origin.transform(wheel.position) }));
        let up = origin.rotation.rotate(Vec3::Y);
        let swept = |Mount { wheel, position }: &Mount| {
            Aabb::of([*position, *position + up * wheel.travel]).grown(wheel.radius)
        };
        let bounds = mounts.iter().map(swept).reduce(|all, one| all.union(&one))?;
        let all_steer = wheels.iter().all(|wheel| wheel.steers);
        let fixed = wheels.iter().filter(|wheel| all_steer || !wheel.steers);
        let pivot = fixed.clone().fold(Vec3::ZERO, |sum, wheel| sum + wheel.position) / fixed.count() as i32;
        let steered = wheels.iter().filter(|wheel| wheel.steers);
        let wheelbase = steered.map(|wheel| (wheel.position.z - pivot.z).abs()).fold(Fx::ZERO, Fx::max);
        Some(Self { mounts, extent: [bounds.centre(), bounds.size() / 2], pivot, wheelbase })
    }

    /// Around every wheel's travel, when the solver's frame has this centre and these axes.
    pub fn bounds(&self, centre: Vec3, axes: &Mat3) -> Aabb {
        Aabb::around(quick::add(centre, quick::outward(axes, self.extent[0])), quick::extents(axes, self.extent[1]))
    }

    /// The sine and cosine of a steering angle in degrees.
    #[inline]
    pub fn steering(degrees: Fx) -> (Fx, Fx) {
        // A rotation holds those of half its angle, and is quick to find.
        let twice = quick::rotation(quick::radians(Vec3::new(degrees * 2, Fx::ZERO, Fx::ZERO)));
        (twice.x, twice.w)
    }

    /// The way that a wheel rolls in the vehicle's frame, given the sine and cosine of the angle that is steered. That is the
    /// angle of a wheel on the centre line, and the rest aim at the same centre of turning (Ackermann steering).
    #[inline]
    pub fn heading(&self, wheel: &Wheel, (sine, cosine): (Fx, Fx)) -> Vec3 {
        if !wheel.steers || sine == Fx::ZERO {
            return Vec3::Z;
        } else if self.wheelbase < MIN_WHEEL_RADIUS {
            return Vec3::new(sine, Fx::ZERO, cosine);
        }
        let offset = wheel.position - self.pivot;
        quick::unit(Vec3::new(sine * offset.z, Fx::ZERO, cosine * self.wheelbase - sine * offset.x)).unwrap_or(Vec3::Z)
    }
}
